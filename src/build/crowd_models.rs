//! The models of one crowd: their size, and the clips that each plays in each state.

use std::ops::RangeInclusive;

use ae3d_data::Figure;

use super::figures::LoadedFigure;
use super::scene::Scene;
use crate::Error;
use crate::scene::behaviour::{BehaviourNode, StateNode};
use crate::scene::nodes::{CrowdNode, SceneNodes};
use crate::sim::crowd::{Gait, Variant};

/// A clip's own pace is the default speed, within what a crowd can do anything with.
const PACES: RangeInclusive<f32> = 0.4..=4.0;
const RADII: RangeInclusive<f32> = 0.02..=4.0;
/// The radius of a person, which densities are reckoned in, and the height of the zombie that has it.
pub(super) const PERSON_RADIUS: f32 = 0.2;
pub(super) const PERSON_HEIGHT: f32 = 1.78;
/// The keys of a crowd's `clips` that no state has to name.
const WALK: &str = "walk";
const IDLE: &str = "idle";
const DEATH: &str = "death";
/// The clip in place of which a weapon with a projectile plays `shoot`.
const ATTACK: &str = "attack";
/// A weapon's clip is fitted to its time between attacks, but plays no slower than this.
const SLOWEST_ATTACK: f32 = 1.5;

/// One of a crowd's models.
pub(super) struct CrowdModel<'a> {
    pub kind: u8,
    pub loaded: &'a LoadedFigure,
    pub height: f32,
}

/// All of a crowd's models. There is at least one.
pub(super) struct CrowdModels<'a>(Vec<CrowdModel<'a>>);

impl<'a> CrowdModels<'a> {
    pub fn new(models: Vec<CrowdModel<'a>>) -> Self {
        Self(models)
    }

    pub fn iter(&self) -> impl Iterator<Item = &CrowdModel<'a>> {
        self.0.iter()
    }

    pub fn first(&self) -> &CrowdModel<'a> {
        &self.0[0]
    }

    /// The radius of the widest body, to a centimetre.
    pub fn radius(&self) -> f32 {
        let metres =
            self.iter().map(|model| model.loaded.radius * model.scale()).fold(0.0, f32::max);
        ((metres * 100.0).round() / 100.0).clamp(*RADII.start(), *RADII.end())
    }

    pub fn are_built_in(&self) -> bool {
        self.iter().all(|model| model.loaded.is_built_in)
    }

    /// The height of the tallest.
    pub fn height(&self) -> f32 {
        self.iter().map(|model| model.height).fold(0.0, f32::max)
    }

    /// How many people's worth of ground one figure takes, at its own radius or at one that is given; at least 1.
    pub fn bulk(&self, radius: Option<f32>) -> f32 {
        let width = (radius.unwrap_or(self.radius()) / PERSON_RADIUS).max(1.0);
        width * width
    }

    /// Refuses a part that none of them has, and warns of each clip that is asked for in vain.
    pub fn check(
        &self,
        scene: &Scene,
        crowd: &CrowdNode,
        warnings: &mut Vec<String>,
    ) -> Result<(), Error> {
        let figures = || self.iter().map(|model| &*model.loaded.figure);
        let names = figures().map(|figure| figure.name.as_str()).collect::<Vec<_>>().join(" or ");
        let mut unmatched = self.first().loaded.figure.unmatched.iter();
        if let Some(part) = unmatched.find(|part| figures().all(|it| it.unmatched.contains(part))) {
            let problem = format_args!(
                "there is no part \"{part}\" in {names}; `ae3d inspect` lists their parts"
            );
            return Err(scene.file.error(problem));
        }

        if crowd.light.is_some() && figures().all(|figure| figure.glow().is_none()) {
            let problem = format_args!(
                "a crowd's `light` shines from an emissive material, and there is none in {names}"
            );
            return Err(scene.file.error(problem));
        }

        let is_missing = |clip: &&String| figures().all(|figure| find_clip(figure, clip).is_none());
        let mut warn = |key: String, clip: &str| {
            let file = &scene.file.name;
            warnings.push(format!(
                "{file}: {key} is `{clip}`, which {names} does not have, so it plays its walk"
            ));
        };
        for (key, clips) in &crowd.clips {
            clips.iter().filter(is_missing).for_each(|clip| warn(format!("clips.{key}"), clip));
        }
        // The built-in behaviour is meant for any figure, whatever clips it has.
        let behaviour = scene.nodes().behaviour_name(crowd);
        for (name, state) in
            scene.nodes().behaviours.get(behaviour).into_iter().flat_map(BehaviourNode::states)
        {
            let own = state.clip.iter().flat_map(|clips| clips.iter());
            let kept =
                own.filter(|clip| replacement(crowd, clip).or(replacement(crowd, name)).is_none());
            kept.filter(is_missing)
                .for_each(|clip| warn(format!("behaviours.{behaviour}.states.{name}.clip"), clip));
        }

        let states =
            || scene.nodes().behaviour_of(crowd).into_iter().flat_map(BehaviourNode::states);
        let of_states =
            states().flat_map(|(_, state)| state.clip.iter().flat_map(|clips| clips.iter()));
        let known: Vec<&str> = of_states
            .map(String::as_str)
            .chain(states().map(|(name, _)| name))
            .chain([WALK, IDLE, DEATH])
            .collect();
        for key in
            crowd.clips.keys().filter(|key| !known.iter().any(|it| it.eq_ignore_ascii_case(key)))
        {
            let file = &scene.file.name;
            warnings.push(format!("{file}: clips.{key} is never played: `{behaviour}` has no state or clip of that name"));
        }
        Ok(())
    }
}

impl CrowdModel<'_> {
    fn scale(&self) -> f32 {
        self.height / self.loaded.figure.height
    }

    /// Its kind and all its clips.
    pub fn variant(&self, crowd: &CrowdNode, behaviour: Option<&BehaviourNode>) -> Variant {
        let LoadedFigure { figure, named_clips, .. } = self.loaded;
        let clips = || figure.clips().iter().enumerate();
        let mut gaits = self.find(replacement(crowd, WALK).unwrap_or_default());
        if gaits.is_empty() {
            let everyday = clips().filter(|(index, _)| *index == 0 || !named_clips.contains(index));
            let walks = everyday.filter(|(_, clip)| clip.loops && clip.stride > 0.0);
            gaits.extend(walks.map(|(index, _)| self.gait(index)));
        }
        if gaits.is_empty() {
            let first = &figure.clips()[0];
            gaits.push(Gait::new(0, first.stride * self.scale(), first.seconds));
        }

        let mut variant = Variant::new(self.kind, gaits);
        let own_idle = clips().find(|(_, clip)| clip.is_idle()).map(|(index, _)| self.gait(index));
        variant.idle =
            self.find(replacement(crowd, IDLE).unwrap_or_default()).first().copied().or(own_idle);
        variant.deaths = self.find(replacement(crowd, DEATH).unwrap_or_default());
        if variant.deaths.is_empty() {
            variant.deaths.extend(
                clips().filter(|(_, clip)| clip.is_death()).map(|(index, _)| self.gait(index)),
            );
        }
        let states = behaviour.into_iter().flat_map(BehaviourNode::states);
        variant.state_clips =
            states.map(|(name, state)| self.state_clips(crowd, name, state)).collect();
        variant
    }

    /// Those of a state's clips that it has.
    pub fn state_clips(&self, crowd: &CrowdNode, name: &str, state: &StateNode) -> Vec<Gait> {
        let mut names = clips_of_state(crowd, name, state);
        if let [clip] = names[..]
            && self.loaded.is_built_in
            && replacement(crowd, name).or(replacement(crowd, clip)).is_none()
            && clip != WALK
        {
            names.extend(Figure::variations(&self.loaded.figure.name, clip));
        }
        let mut clips = self.find(names);
        if let Some(weapon) =
            crowd.weapon.filter(|_| state.attack.as_ref().is_some_and(|it| it.reach.is_none()))
        {
            for clip in &mut clips {
                *clip = Gait::once(clip.clip, weapon.every.min(SLOWEST_ATTACK * clip.seconds));
            }
        }
        clips
    }

    fn find(&self, clips: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Gait> {
        let found =
            clips.into_iter().filter_map(|clip| find_clip(&self.loaded.figure, clip.as_ref()));
        found.map(|index| self.gait(index)).collect()
    }

    fn gait(&self, index: usize) -> Gait {
        let clip = &self.loaded.figure.clips()[index];
        if clip.loops {
            let mut gait = Gait::new(index as u8, clip.stride * self.scale(), clip.seconds);
            gait.heading = clip.heading;
            gait
        } else {
            Gait::once(index as u8, clip.seconds)
        }
    }
}

/// The speed at which the first of some gaits was authored, if it goes anywhere.
pub(super) fn pace(gaits: &[Gait]) -> Option<f32> {
    let walk = gaits.first().filter(|walk| walk.stride_metres > 0.0)?;
    Some((walk.stride_metres / walk.seconds).clamp(*PACES.start(), *PACES.end()))
}

/// Every clip that a crowd or its behaviour asks for by name.
pub(super) fn named_clips<'a>(
    nodes: &'a SceneNodes,
    crowd: &'a CrowdNode,
) -> impl Iterator<Item = &'a str> {
    let states = nodes.behaviour_of(crowd).into_iter().flat_map(BehaviourNode::states);
    let of_states = states.flat_map(|(name, state)| clips_of_state(crowd, name, state));
    let everyday =
        [WALK, IDLE, DEATH].into_iter().filter_map(|key| replacement(crowd, key)).flatten();
    of_states.chain(everyday.map(String::as_str))
}

/// What a crowd's `clips` puts in place of a name.
fn replacement<'a>(crowd: &'a CrowdNode, name: &str) -> Option<&'a [String]> {
    crowd.clips.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, clips)| &clips[..])
}

/// A crowd's `clips` may name a state, or else the clips that the state does.
fn clips_of_state<'a>(crowd: &'a CrowdNode, name: &str, state: &'a StateNode) -> Vec<&'a str> {
    if let Some(clips) = replacement(crowd, name) {
        return clips.iter().map(String::as_str).collect();
    }
    let shoots = crowd.weapon.is_some_and(|weapon| weapon.projectile.is_some());
    let mut clips = Vec::new();
    for clip in state.clip.iter().flat_map(|clips| clips.iter()) {
        match replacement(crowd, clip) {
            Some(others) => clips.extend(others.iter().map(String::as_str)),
            None => clips.push(if shoots && clip == ATTACK { "shoot" } else { clip }),
        }
    }
    clips
}

/// The clips that a crowd names for its dying.
pub(super) fn named_deaths(crowd: &CrowdNode) -> &[String] {
    replacement(crowd, DEATH).unwrap_or_default()
}

pub(super) fn find_clip(figure: &Figure, clip: &str) -> Option<usize> {
    figure.find_clip(clip.split_once('=').map_or(clip, |(name, _)| name))
}
