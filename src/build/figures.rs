//! Loads the figures of some crowds. Crowds that differ only in height or in colour share one.

use std::path::PathBuf;
use std::sync::Arc;

use ae3d_data::{ClipRequest, Figure, FigureOptions, Wear};
use ae3d_impostor::{Atlas, SpritePlan};
use indexmap::IndexSet;

use super::crowd_models::{
    CrowdModel, CrowdModels, PERSON_HEIGHT, PERSON_RADIUS, find_clip, named_clips, named_deaths,
};
use super::scene::Scene;
use super::{BuildContext, FigureKind, Impostors};
use crate::Error;
use crate::scene::Light;
use crate::scene::army::WeaponNode;
use crate::scene::nodes::{CarriedLightNode, CrowdNode};
use crate::sim::{RagdollKind, RagdollTemplate, body_radius};

/// A record of the instance stream names its kind in a byte.
const MAX_KINDS: usize = 256;

/// A figure that a crowd asks for. With no file, it is the built-in zombie.
#[derive(Clone, PartialEq)]
struct FigureRequest {
    file: Option<PathBuf>,
    clip: Option<ClipRequest>,
    hidden: Vec<String>,
    one_of: Vec<Vec<String>>,
    tinted: Vec<String>,
    /// The clips that it dies with, which play once whatever they are like.
    deaths: Vec<String>,
    /// Whether its crowd has other models, which may have the parts that this lacks.
    has_fellows: bool,
}

/// A figure as it has been loaded for one or more crowds.
pub(super) struct LoadedFigure {
    pub figure: Arc<Figure>,
    sprites: Arc<SpritePlan>,
    ragdoll: Option<Arc<RagdollTemplate>>,
    /// The clips that were asked for by name, which are no everyday gaits.
    pub named_clips: Vec<usize>,
    /// The radius of its body.
    pub radius: f32,
    pub is_built_in: bool,
}

/// A figure at one height and with one look.
#[derive(PartialEq)]
struct Kind {
    figure: usize,
    height: f32,
    tints: Vec<[u8; 3]>,
    wear: Wear,
    light: Option<Light>,
}

/// The figures of some crowds.
pub(super) struct CrowdFigures {
    figures: Vec<LoadedFigure>,
    kinds: Vec<Kind>,
    /// For each crowd, the kind of each of its models.
    of_crowd: Vec<Vec<u8>>,
    /// The kind that projectiles are, which comes after the rest if any crowd shoots.
    pub arrow: u8,
    arrow_kind: Option<FigureKind>,
}

impl CrowdFigures {
    pub fn load(
        context: &BuildContext,
        crowds: &[&CrowdNode],
        with_ragdolls: bool,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let BuildContext { scene, options, pool, .. } = *context;
        let mut requests: Vec<(FigureRequest, IndexSet<&str>)> = Vec::new();
        let mut figures_of_crowd = Vec::new();
        for crowd in crowds {
            let mut own = Vec::new();
            for request in FigureRequest::all_of(crowd, context) {
                let index = requests
                    .iter()
                    .position(|(known, _)| *known == request)
                    .unwrap_or(requests.len());
                if index == requests.len() {
                    requests.push((request, IndexSet::new()));
                }
                requests[index].1.extend(named_clips(scene.nodes(), crowd));
                own.push(index);
            }
            figures_of_crowd.push(own);
        }
        check_kinds(scene, requests.len())?;

        let atlas = options.atlas.as_ref().filter(|_| !crowds.is_empty());
        let atlas =
            atlas.map(|path| Atlas::load_logging(path, &scene.file.inputs, pool).map(Arc::new));
        let atlas = atlas.transpose()?;
        let is_mortal = with_ragdolls || crowds.iter().any(|crowd| scene.nodes().may_die(crowd));
        let figures = pool.map(requests.len(), |index| {
            let (request, clips) = &requests[index];
            request.load(clips, atlas.clone(), with_ragdolls, is_mortal, context)
        });
        let figures = figures.into_iter().collect::<Result<Vec<_>, Error>>()?;
        warnings.extend(
            IndexSet::<&String>::from_iter(figures.iter().flat_map(|it| &it.figure.warnings))
                .into_iter()
                .cloned(),
        );

        let mut loaded =
            Self { figures, kinds: Vec::new(), of_crowd: Vec::new(), arrow: 0, arrow_kind: None };
        for (index, (crowd, figures)) in crowds.iter().zip(figures_of_crowd).enumerate() {
            // A figure from the options, or one that an atlas describes, keeps its own height.
            let height = crowd.height.filter(|_| options.figure.is_none() && atlas.is_none());
            let kinds =
                figures.into_iter().map(|figure| loaded.kind(figure, height, crowd)).collect();
            loaded.of_crowd.push(kinds);
            check_kinds(scene, loaded.kinds.len())?;
            loaded.of_crowd(index).check(scene, crowd, warnings)?;
        }
        if crowds.iter().any(|crowd| scene.nodes().shoots(crowd)) {
            check_kinds(scene, loaded.kinds.len() + 1)?;
            let arrow = Arc::new(Figure::arrow(pool));
            loaded.arrow = loaded.kinds.len() as u8;
            loaded.arrow_kind = Some(FigureKind {
                casts_shadow: false,
                ..FigureKind::plain(arrow, Impostors::None)
            });
        }
        Ok(loaded)
    }

    /// The index of a kind, which is added if it is new.
    fn kind(&mut self, figure: usize, height: Option<f32>, crowd: &CrowdNode) -> u8 {
        let loaded = &self.figures[figure];
        let height = height.unwrap_or(loaded.figure.height);
        // A single tint travels with each record, so that crowds which differ only in that are of one kind.
        let tints = if crowd.tint.single().is_some() { Vec::new() } else { crowd.tint.to_vec() };
        let own = Figure::built_in_wear(&loaded.figure.name).filter(|_| loaded.is_built_in);
        let wear = Wear {
            grime: crowd.grime.unwrap_or(own.unwrap_or_default().grime),
            blood: crowd.blood.unwrap_or(own.unwrap_or_default().blood),
        };
        let light = (crowd.light.or_else(|| loaded.is_built_in.then(CarriedLightNode::default)))
            .filter(|light| light.intensity > 0.0)
            .map(|light| Light::new(light.colour, light.intensity, light.range));

        let kind = Kind { figure, height, tints, wear, light };
        let index = self.kinds.iter().position(|known| *known == kind).unwrap_or(self.kinds.len());
        if index == self.kinds.len() {
            self.kinds.push(kind);
        }
        index as u8
    }

    pub fn of_crowd(&self, crowd: usize) -> CrowdModels<'_> {
        let model = |&kind: &u8| {
            let Kind { figure, height, .. } = self.kinds[usize::from(kind)];
            CrowdModel { kind, loaded: &self.figures[figure], height }
        };
        CrowdModels::new(self.of_crowd[crowd].iter().map(model).collect())
    }

    /// How much larger than a person the first crowd's figures loom. It is 1 if they are about one's size.
    pub fn stature(&self) -> f32 {
        const LIKE_A_PERSON: std::ops::RangeInclusive<f32> = 0.8..=1.15;
        if self.of_crowd.is_empty() {
            return 1.0;
        }
        let models = self.of_crowd(0);
        let tall = models.height() / PERSON_HEIGHT;
        // Broad heads hide those behind them, so the eye has to be further above those.
        let stature = tall.max(tall.midpoint(models.radius() / PERSON_RADIUS));
        if LIKE_A_PERSON.contains(&stature) { 1.0 } else { stature.max(0.3) }
    }

    /// Each kind as it is drawn, and as a ragdoll.
    pub fn into_kinds(self) -> impl Iterator<Item = (FigureKind, Option<RagdollKind>)> {
        let of_crowds =
            self.kinds.into_iter().map(move |Kind { figure, height, tints, wear, light }| {
                let LoadedFigure { figure, sprites, ragdoll, .. } = &self.figures[figure];
                let scale = height / figure.height;
                let plain = FigureKind::plain(figure.clone(), Impostors::Planned(sprites.clone()));
                let ragdoll = ragdoll.clone().map(|template| RagdollKind { template, scale });
                (FigureKind { scale, tints, wear, light, is_grounded: true, ..plain }, ragdoll)
            });
        of_crowds.chain(self.arrow_kind.map(|kind| (kind, None)))
    }
}

fn check_kinds(scene: &Scene, count: usize) -> Result<(), Error> {
    if count <= MAX_KINDS {
        return Ok(());
    }
    Err(scene.file.error(format_args!(
        "its crowds have over {MAX_KINDS} kinds of figure, counting each model once for each height and look"
    )))
}

impl FigureRequest {
    /// One for each of a crowd's models.
    fn all_of(crowd: &CrowdNode, BuildContext { scene, options, .. }: &BuildContext) -> Vec<Self> {
        let anim = options.anim.as_deref().map(ClipRequest::from);
        if let Some(file) = &options.figure {
            let hidden = options.hide.clone();
            let (one_of, tinted, deaths) = Default::default();
            return vec![Self {
                file: Some(file.clone()),
                clip: anim,
                hidden,
                one_of,
                tinted,
                deaths,
                has_fellows: false,
            }];
        }

        let built_in = Self {
            file: crowd.weapon.map(|weapon| soldier_for(weapon).into()),
            clip: anim.or(crowd.clip.as_deref().map(|clip| clip_request(scene, clip))),
            hidden: [&crowd.hide[..], &options.hide].concat(),
            one_of: crowd.one_of.clone(),
            tinted: crowd.tint_parts.clone(),
            deaths: named_deaths(crowd).to_vec(),
            has_fellows: crowd.figure.as_ref().is_some_and(|files| files.len() > 1),
        };
        let locate = |file: &PathBuf| {
            if Figure::built_in_name(file).is_some() {
                file.clone()
            } else {
                scene.file.locate(file)
            }
        };
        match &crowd.figure {
            Some(files) => files
                .iter()
                .map(|file| Self { file: Some(locate(file)), ..built_in.clone() })
                .collect(),
            None => vec![built_in],
        }
    }

    fn load(
        &self,
        clips: &IndexSet<&str>,
        atlas: Option<Arc<Atlas>>,
        with_ragdolls: bool,
        is_mortal: bool,
        BuildContext { scene, cache, pool, .. }: &BuildContext,
    ) -> Result<LoadedFigure, Error> {
        let extras = clips.iter().map(|&clip| {
            let request = clip_request(scene, clip);
            if self.deaths.iter().any(|it| it == clip) { request.loops(false) } else { request }
        });
        let mut options = self.options(atlas.as_deref(), extras);
        if is_mortal && self.deaths.is_empty() {
            options = options.deaths();
        }
        let figure = Arc::new(cache.figure(self.file.as_deref(), &options, pool)?);
        if let Some(atlas) = &atlas {
            atlas.check_against(&figure)?;
        }
        let girth = self.built_in_name().and_then(Figure::built_in_girth);
        Ok(LoadedFigure {
            sprites: Arc::new(SpritePlan::new(figure.clone(), atlas)),
            ragdoll: with_ragdolls.then(|| Arc::new(RagdollTemplate::fit(&figure))),
            named_clips: clips.iter().filter_map(|clip| find_clip(&figure, clip)).collect(),
            radius: girth.map_or_else(|| body_radius(&figure), |girth| girth * figure.height),
            is_built_in: girth.is_some(),
            figure,
        })
    }

    fn built_in_name(&self) -> Option<&'static str> {
        self.file.as_deref().map_or(Some("zombie"), Figure::built_in_name)
    }

    /// With an atlas from a file, the mesh is set up as the one that it was baked from.
    fn options(
        &self,
        atlas: Option<&Atlas>,
        extras: impl Iterator<Item = ClipRequest>,
    ) -> FigureOptions {
        let hidden = self.hidden.iter().chain(atlas.iter().flat_map(|atlas| &atlas.hidden));
        let mut options = hidden.fold(FigureOptions::new(), FigureOptions::hide);
        options = self.one_of.iter().fold(options, FigureOptions::one_of);
        if let Some(name) =
            self.built_in_name().filter(|_| self.one_of.is_empty() && atlas.is_none())
        {
            options = Figure::wardrobe(name).into_iter().fold(options, FigureOptions::one_of);
        }
        options = self.tinted.iter().fold(options, FigureOptions::tint_part);
        if self.has_fellows {
            options = options.allow_unmatched();
        }
        if let Some(clip) = &self.clip {
            options = options.clip(clip.clone());
        }
        let Some(Atlas { layout, clip_files, .. }) = atlas else {
            return extras.fold(options.idle(), FigureOptions::clip_if_present);
        };

        for clip in layout.clips.iter().filter(|_| self.clip.is_none()) {
            let mut request = ClipRequest::named(&clip.name).loops(clip.loops);
            if let Some(file) = clip_files.get(&clip.name) {
                request = request.in_file(file);
            }
            // A still may be the rest pose of a file that has no clips.
            let is_still = clip.seconds == 0.0;
            options =
                if is_still { options.clip_if_present(request) } else { options.clip(request) };
        }
        options.height(layout.height).facing(layout.facing)
    }
}

/// The built-in figure that carries a weapon like this.
fn soldier_for(weapon: WeaponNode) -> &'static str {
    const SPEAR_METRES: f32 = 1.2;
    match weapon.projectile {
        Some(_) => "archer",
        None if weapon.reach >= SPEAR_METRES => "spearman",
        None => "swordsman",
    }
}

/// A clip that a scene names, as `NAME` or `NAME=FILE`.
fn clip_request(scene: &Scene, clip: &str) -> ClipRequest {
    match clip.split_once('=') {
        Some((name, file)) => ClipRequest::named(name).in_file(scene.file.locate(file)),
        None => ClipRequest::named(clip),
    }
}
