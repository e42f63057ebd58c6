//! The public [`Scene`], and the way from it to a [`Simulation`] and what is drawn of it.

mod behaviours;
pub(crate) mod cars;
mod crowd_models;
mod crowds;
mod deployment;
mod doors;
mod figures;
mod loaded_crowd;
mod memory;
mod obstacles;
mod options;
mod pack;
mod props;
mod saved_game;
mod scene;
mod scenery;
mod script;
mod static_world;
mod stranded;
mod viewpoint;
mod visuals;

// The assets that `Visuals` holds.
pub(crate) use ae3d_data::{
    Figure, JointMatrix, Light as PlacedLight, Model, Prop, Scenery, joint_matrix, mix,
};
pub(crate) use ae3d_impostor::{SpriteBake, SpritePlan};

use ae3d_data::{Cache, Progress};
use ae3d_jobs::Pool;

use self::deployment::Deployment;
use self::figures::CrowdFigures;
pub use self::loaded_crowd::LoadedCrowd;
pub(crate) use self::loaded_crowd::remove_crowd;
pub use self::options::SceneOptions;
#[cfg(feature = "render")]
pub(crate) use self::saved_game::PendingLoad;
pub use self::saved_game::SavedGame;
pub use self::scene::Scene;
use self::static_world::StaticWorld;
pub(crate) use self::viewpoint::Viewpoint;
pub use self::visuals::{BodyVisual, Visuals};
pub(crate) use self::visuals::{
    DoorVisual, FigureKind, Impostors, ObstacleVisual, ObstacleVisuals,
};
use crate::Error;
use crate::scene::nodes::CrowdNode;
use crate::sim::crowd::{Crowd, MemoryNeeds};
use crate::sim::{
    BodyBuilder, Focus, Impacts, RagdollSettings, Ragdolls, Simulation, SimulationState,
};

/// The shape of the default picture.
const DEFAULT_ASPECT: f32 = 1280.0 / 720.0;

/// What every step of a build is given.
struct BuildContext<'a> {
    scene: &'a Scene,
    options: &'a SceneOptions,
    cache: &'a Cache,
    pool: &'a Pool,
}

impl Scene {
    /// Builds the scene, ready for its first tick. Its assets come from its pack if it is one, and otherwise
    /// through the cache.
    ///
    /// # Errors
    /// If an option is out of its range, a model cannot be loaded, a spawn area has no room, or memory is short.
    pub fn simulation(
        &self,
        options: &SceneOptions,
        cache: &Cache,
        pool: &Pool,
    ) -> Result<Simulation, Error> {
        Ok(self.build(options, DEFAULT_ASPECT, cache, pool)?.0)
    }

    /// Builds the scene as a run would, without drawing it, and gives what a run would warn of.
    pub fn check(&self, cache: &Cache, pool: &Pool) -> Result<Vec<String>, Error> {
        Ok(self.simulation(&SceneOptions::default(), cache, pool)?.warnings().to_vec())
    }

    /// Builds the simulation, and what is drawn of it. `aspect` is the picture's width over its height, which
    /// decides how far off an overview is.
    #[doc(hidden)]
    pub fn build(
        &self,
        options: &SceneOptions,
        aspect: f32,
        cache: &Cache,
        pool: &Pool,
    ) -> Result<(Simulation, Visuals), Error> {
        options.check()?;
        let pack = self.pack_reader();
        let mut cache = cache.logging(&self.file.inputs);
        if let Some(pack) = &pack {
            cache = cache.behind_pack(pack.clone());
        }

        let mut warnings = Vec::new();
        let progress = self.progress.clone().unwrap_or_default();
        let built = assemble(
            &BuildContext { scene: self, options, cache: &cache, pool },
            aspect,
            &progress,
            &mut warnings,
        );
        progress.report(1.0);
        if let Some(pack) = pack {
            pack.finish().map_err(|error| self.file.error(error))?;
            if pack.has_missed() && options.figure.is_none() && options.anim.is_none() {
                let cause = "some of its assets were missing or out of date, and were made again";
                warnings.push(format!(
                    "{}: {cause}; `ae3d pack` would make it open faster",
                    self.file.name
                ));
            }
        }

        let (state, visuals) = built?;
        let simulation =
            Simulation::new(state, self.origin(options), options.tick_options(), warnings)?;
        Ok((simulation, visuals))
    }
}

/// The shares of `progress` are those of a scene with a large model, since no other takes long.
fn assemble(
    context: &BuildContext,
    aspect: f32,
    progress: &Progress,
    warnings: &mut Vec<String>,
) -> Result<(SimulationState, Visuals), Error> {
    let BuildContext { scene, options, pool, .. } = *context;
    let counts = crowds::counts(scene, options.crowd)?;
    memory::check_figures(counts.iter().sum())?;

    // The figures come first, since their width decides how much ground a density needs.
    progress.begin("the figures", 0.0..0.1);
    let crowds: Vec<_> = scene.nodes().crowds.values().collect();
    let wanted = scene.nodes().ragdolls;
    let ragdolls = RagdollSettings {
        pool: if options.physics { wanted.pool } else { 0 },
        deaths: wanted.deaths,
        focus: wanted
            .focus
            .map_or(Focus::NONE, |it| Focus { centre: it.at.into(), radius: it.radius }),
    };
    let figures = CrowdFigures::load(context, &crowds, ragdolls.pool > 0, warnings)?;
    let bulk = counts
        .iter()
        .enumerate()
        .map(|(crowd, &count)| count as f32 * figures.of_crowd(crowd).bulk(crowds[crowd].radius));
    progress.begin("the ground", 0.1..0.15);
    let deployment = scene.nodes().battle.map(|battle| {
        let radius = |(index, crowd): (usize, &&CrowdNode)| {
            crowd.radius.unwrap_or(figures.of_crowd(index).radius())
        };
        Deployment::new(
            scene.nodes(),
            battle,
            &counts,
            &Vec::from_iter(crowds.iter().enumerate().map(radius)),
        )
    });
    let mut static_world =
        StaticWorld::generate(context, bulk.sum(), deployment.as_ref().map(|it| &it.field))?;
    let models = scenery::load_models(
        context,
        &mut static_world,
        &progress.begin("the scenery", 0.15..0.55),
        warnings,
    )?;
    scenery::lay_level(context, &mut static_world, &models, warnings);
    static_world.add_own_shapes(context)?;
    scenery::add(context, &mut static_world, &models);

    // The bodies, some of which are obstacles to the crowd.
    progress.begin("the bodies", 0.55..0.7);
    let tick_seconds = 1.0 / static_world.settings.ticks_per_second;
    let mut bodies = BodyBuilder::new(tick_seconds, options.scalar)?;
    let static_bodies =
        options.physics.then(|| static_world.add_static_bodies(&mut bodies, pool)).transpose()?;
    let (obstacles, obstacle_visuals) =
        obstacles::followers(context, &mut static_world, static_bodies.as_ref());
    let (doors, door_visuals) = doors::add(context, &mut static_world, &mut bodies)?;
    let mut body_visuals = props::add(context, &mut static_world, &mut bodies, warnings)?;
    body_visuals.extend(cars::add(context, &mut static_world, &mut bodies)?);
    let spark = static_world.add_model(ae3d_procgen::ember());
    // The built-in scenes were laid out for people, and so is a camera that the engine places.
    let is_refitted = scene.file.is_built_in() || scene.nodes().cameras.is_empty();
    let stature = if is_refitted { figures.stature() } else { 1.0 };
    let viewpoint = Viewpoint::choose(scene.nodes(), options, aspect, stature, &static_world)?;
    let StaticWorld { town, mut settings, spawn, .. } = static_world;

    // The crowd, which may hunt the camera.
    progress.begin("the crowd", 0.7..1.0);
    crowds::add_goals(
        scene,
        viewpoint.eye,
        if scene.file.is_built_in() { stature } else { 1.0 },
        &mut settings,
    );
    crowds::add_groups(context, &figures, &counts, spawn, deployment.as_ref(), &mut settings);
    crowds::add_sources(scene, &mut settings);
    let explain = |error| crowds::explain(scene, &error);
    memory::check_crowd(&settings, MemoryNeeds::of(&settings).map_err(explain)?)?;
    let crowd = Crowd::new(pool, &settings).map_err(explain)?;
    let shut_doors: Vec<usize> = doors.iter().filter_map(|door| door.obstacle).collect();
    warnings.extend(stranded::warnings(scene, &crowd, &settings, &shut_doors, pool));

    let BodyBuilder { physics, mut props, cars, .. } = bodies;
    props.figure_radius = settings.groups.iter().map(|group| group.radius).fold(0.0, f32::max);
    let (kinds, ragdoll_kinds): (Vec<FigureKind>, _) = figures.into_kinds().unzip();
    let joints = kinds.iter().map(|kind| kind.figure.poses.joint_count).max().unwrap_or(1);
    let state = SimulationState {
        crowd,
        physics,
        ragdolls: Ragdolls::new(ragdoll_kinds, joints, ragdolls, options.seed, tick_seconds),
        props,
        cars,
        doors,
        obstacles,
        impacts: Impacts::default(),
        script: script::of(scene.nodes(), options, viewpoint.eye, settings.ticks_per_second),
    };

    let visuals = Visuals {
        scenery: town.scenery,
        kinds,
        bodies: body_visuals,
        obstacles: obstacle_visuals,
        doors: door_visuals,
        spark,
        viewpoint,
        ground: settings.ground,
    };
    Ok((state, visuals))
}
