//! A crowd that joins a scene while it runs.

use std::collections::BTreeMap;

use ae3d_data::Cache;
use ae3d_jobs::Pool;

use super::figures::CrowdFigures;
use super::{BuildContext, FigureKind, Scene, SceneOptions, crowds};
use crate::Error;
use crate::error::bad_argument;
use crate::scene::army::HEALTH;
use crate::sim::crowd::{Crowd, Group};
use crate::sim::{RagdollKind, Ragdolls, Simulation, World};

/// A crowd whose figures have been loaded, ready for [`Stage::add_crowd`](crate::stage::Stage::add_crowd) or
/// [`Simulation::add_crowd`]. A clone shares the figures, here and on the device.
///
/// ```
/// use ae3d::assets::{Cache, Pool};
/// use ae3d::{Scene, SceneOptions};
///
/// let (pool, cache) = (Pool::new(0)?, Cache::off());
/// let scene = Scene::parse("version = 1\nground.size = [60, 60]\ngoals.gate.at = [20, 0]")?;
/// let mut simulation = scene.simulation(&SceneOptions::default(), &cache, &pool)?;
///
/// let keys = "count = 200\ngoal = 'gate'\ntint = [[200, 40, 40], [40, 40, 200]]";
/// let wave = simulation.add_crowd(&scene.load_crowd(keys, &cache, &pool)?)?;
/// assert_eq!(simulation.crowd().counters().figures, 200);
/// simulation.remove_crowd(wave)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct LoadedCrowd {
    /// Its kinds are indices into `kinds`.
    group: Group,
    /// Whether its radius was given, and not found from its figures.
    has_own_radius: bool,
    pub(crate) kinds: Vec<FigureKind>,
    ragdolls: Vec<Option<RagdollKind>>,
    warnings: Vec<String>,
}

impl Scene {
    /// Loads one more crowd, from the keys of a `[crowds.NAME]` table. They may name this scene's goals and
    /// behaviours, and their paths are relative to its folder. Loading is slow, so a running game does it in the
    /// [background](Pool::background).
    ///
    /// # Errors
    /// If a key is wrong, or a model cannot be loaded.
    pub fn load_crowd(&self, keys: &str, cache: &Cache, pool: &Pool) -> Result<LoadedCrowd, Error> {
        let node = self.file.parse_crowd(keys)?;
        if node.team.is_some() && self.nodes().team_of(&node).is_none() {
            return Err(self.file.error("a new crowd: its team must be one of the scene's, if only of a crowd with `count = 0`"));
        }
        if (node.health.is_some() || node.weapon.is_some()) && self.column(HEALTH).is_none() {
            return Err(self.file.error(
                "a new crowd: it fights, and the scene has no health: add [columns.health]",
            ));
        }
        let options = SceneOptions::default();
        let cache = self.pack_reader().map_or(cache.clone(), |pack| cache.behind_pack(pack));
        let context = BuildContext { scene: self, options: &options, cache: &cache, pool };
        let mut warnings = Vec::new();
        let figures =
            CrowdFigures::load(&context, &[&node], self.nodes().ragdolls.pool > 0, &mut warnings)?;

        let mut group = crowds::group(self, &node, &figures, 0, options.hunt);
        group.loaded_from = Some(keys.to_owned());
        let (kinds, ragdolls) = figures.into_kinds().unzip();
        Ok(LoadedCrowd { group, has_own_radius: node.radius.is_some(), kinds, ragdolls, warnings })
    }
}

impl LoadedCrowd {
    /// What loading it ignored or guessed.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Its kinds, each after the number that it has in a group that was made of the same keys.
    pub(super) fn kinds_as_in(&self, joined: &Group) -> Vec<(u8, FigureKind, Option<RagdollKind>)> {
        let pairs: BTreeMap<u8, u8> = kinds_of(joined).zip(kinds_of(&self.group)).collect();
        let numbered = |(number, own): (u8, u8)| {
            let own = usize::from(own);
            (number, self.kinds[own].clone(), self.ragdolls[own].clone())
        };
        pairs.into_iter().map(numbered).collect()
    }

    /// Adds its group, whose kinds take these numbers.
    pub(crate) fn join(
        &self,
        numbers: &[u8],
        crowd: &mut Crowd,
        ragdolls: &mut Ragdolls,
    ) -> Result<usize, Error> {
        let mut group = self.group.clone();
        let of_variants = group.variants.iter_mut().map(|variant| &mut variant.kind);
        let attacks = group.states.iter_mut().filter_map(|state| state.attack.as_mut());
        let of_projectiles =
            attacks.filter_map(|attack| Some(&mut attack.projectile.as_mut()?.kind));
        for kind in of_variants.chain(of_projectiles).chain([&mut group.kind]) {
            *kind = numbers[usize::from(*kind)];
        }
        if !self.has_own_radius {
            // Groups of one radius share their routes, so that this one needs none made.
            let apart = |radius: &f32| (radius - group.radius).abs();
            let radii = crowd.groups().map(|(_, other)| other.radius);
            let nearest = radii.min_by(|a, b| apart(a).total_cmp(&apart(b)));
            group.radius = nearest.unwrap_or(group.radius).min(crowd.max_radius());
        }

        let index = crowd.add_group(&group)?;
        for (&number, kind) in numbers.iter().zip(&self.ragdolls) {
            ragdolls.set_kind(number, kind.clone());
        }
        Ok(index)
    }
}

/// The kinds of a group's figures and projectiles.
fn kinds_of(group: &Group) -> impl Iterator<Item = u8> {
    let of_projectiles =
        group.states.iter().filter_map(|state| Some(state.attack?.projectile?.kind));
    group.variants.iter().map(|variant| variant.kind).chain(of_projectiles).chain([group.kind])
}

/// Removes a group with its ragdolls, and gives the kinds that no other group has.
pub(crate) fn remove_crowd(
    group: usize,
    crowd: &mut Crowd,
    ragdolls: &mut Ragdolls,
    physics: &mut World,
) -> Result<Vec<u8>, Error> {
    let mut kinds: Vec<u8> = crowd.group(group).into_iter().flat_map(kinds_of).collect();
    crowd.remove_group(group)?;
    ragdolls.remove_group(group, physics);
    kinds.sort_unstable();
    kinds.dedup();
    kinds
        .retain(|&kind| crowd.groups().flat_map(|(_, other)| kinds_of(other)).all(|it| it != kind));
    for &kind in &kinds {
        ragdolls.set_kind(kind, None);
    }
    Ok(kinds)
}

impl Simulation {
    /// Adds a crowd and its figures, as [`Crowd::add_group`] does, and gives its index.
    ///
    /// # Errors
    /// If its area has no room, its radius is past [`Crowd::max_radius`], or there would be over 256 crowds or kinds.
    pub fn add_crowd(&mut self, loaded: &LoadedCrowd) -> Result<usize, Error> {
        let crowd = &mut self.state.crowd;
        let taken: Vec<u8> = crowd.groups().flat_map(|(_, group)| kinds_of(group)).collect();
        let free = (0..=u8::MAX).filter(|kind| !taken.contains(kind));
        let numbers: Vec<u8> = free.take(loaded.kinds.len()).collect();
        if numbers.len() < loaded.kinds.len() {
            return Err(bad_argument("the crowds would have over 256 kinds of figure"));
        }
        loaded.join(&numbers, crowd, &mut self.state.ragdolls)
    }

    /// Removes a crowd, with its figures and its ragdolls.
    ///
    /// # Errors
    /// If there is no such crowd, or a goal, a source or another crowd's behaviour names it.
    pub fn remove_crowd(&mut self, crowd: usize) -> Result<(), Error> {
        let state = &mut self.state;
        remove_crowd(crowd, &mut state.crowd, &mut state.ragdolls, &mut state.physics).map(drop)
    }
}
