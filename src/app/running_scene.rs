//! A scene that has been built, with all that a reload replaces.

use ae3d_crowd::{CullView, Rect, VisiblePatches};
use ae3d_data::Cache;
use ae3d_jobs::{Graph, Loan, Pool, Resources};
use ae3d_render::{CASTER_MARGIN_METRES, SoftGround};
use glam::Vec2;

use super::Environment;
use super::controls::Controls;
use super::settings::{LiveSettings, PictureSettings};
use crate::scene::nodes::GroundNode;
use crate::stage::{Fireballs, MeshId, RagdollPalettes, Stage};
use crate::{Camera, Error, Scene, SceneOptions, Simulation};

/// What a scene is built with. It goes to the thread that builds.
#[derive(Clone)]
pub(crate) struct BuildSettings {
    pub options: SceneOptions,
    aspect: f32,
    picture: PictureSettings,
}

impl BuildSettings {
    pub fn of(settings: &LiveSettings) -> Self {
        Self {
            options: settings.options.clone(),
            aspect: settings.display.aspect(),
            picture: settings.picture,
        }
    }
}

/// A simulation, and what shows it.
pub(crate) struct RunningScene {
    pub simulation: Simulation,
    pub presentation: ScenePresentation,
    /// What it was built with, and the camera and the number of figures that it started with.
    pub options: SceneOptions,
    pub first_camera: Camera,
    pub first_figures: usize,
    /// Its ground, if that has mud or dust.
    pub soft_ground: Option<SoftGround>,
}

/// What jobs borrow of a running scene, besides its simulation.
pub(crate) struct ScenePresentation {
    pub scene: Scene,
    pub stage: Stage,
    pub camera: Camera,
    pub environment: Environment,
    pub ragdoll_palettes: RagdollPalettes,
    /// The mesh of the routes capture, once that has been shown.
    pub route_triangle: Option<MeshId>,
    pub fireballs: Fireballs,
    view: CullView,
    visible: VisiblePatches,
    controls: Controls,
}

impl RunningScene {
    pub fn build(
        scene: Scene,
        settings: BuildSettings,
        cache: &Cache,
        pool: &Pool,
    ) -> Result<Self, Error> {
        let BuildSettings { options, aspect, picture } = settings;
        let (simulation, visuals) = scene.build(&options, aspect, cache, pool)?;
        let soft_ground = soft_ground(&scene, visuals.ground);
        let (stage, camera, fireballs) = Stage::of(visuals)?;
        let presentation = ScenePresentation {
            view: culling_view(&picture, soft_ground.is_some()),
            visible: VisiblePatches::default(),
            controls: Controls::new(options.physics),
            ragdoll_palettes: RagdollPalettes::default(),
            route_triangle: None,
            environment: Environment::new(&scene, &picture),
            scene,
            stage,
            camera,
            fireballs,
        };
        let first_figures = simulation.crowd().counters().figures as usize;
        Ok(Self {
            simulation,
            presentation,
            options,
            first_camera: camera,
            first_figures,
            soft_ground,
        })
    }

    /// Runs one tick. The stage interpolates whatever the graph's jobs move.
    pub fn tick<'a>(
        &'a mut self,
        graph: &mut Graph,
        pool: &Pool,
        resources: &mut Resources,
        others: impl IntoIterator<Item = Loan<'a>>,
    ) -> Result<(), Error> {
        self.presentation.stage.tree.begin_tick();
        #[expect(clippy::map_identity, reason = "it shortens each loan to this call")]
        let others = others.into_iter().map(|loan| -> Loan<'_> { loan });
        let loans = self.presentation.loans().into_iter().chain(others);
        self.simulation.tick_with(graph, pool, resources, loans)?;
        self.presentation.stage.tree.end_tick();
        Ok(())
    }

    /// Lends all of it to a graph that runs between ticks.
    pub fn loans(&mut self) -> impl Iterator<Item = Loan<'_>> {
        self.simulation.loans().chain(self.presentation.loans())
    }
}

impl ScenePresentation {
    fn loans(&mut self) -> [Loan<'_>; 9] {
        let Self {
            scene,
            stage,
            camera,
            environment,
            ragdoll_palettes,
            fireballs,
            view,
            visible,
            controls,
            ..
        } = self;
        [
            Loan::of(scene),
            Loan::of(stage),
            Loan::of(camera),
            Loan::of(environment),
            Loan::of(ragdoll_palettes),
            Loan::of(fireballs),
            Loan::of(view),
            Loan::of(visible),
            Loan::of(controls),
        ]
    }
}

/// What the crowd's culling keeps.
fn culling_view(picture: &PictureSettings, has_soft_ground: bool) -> CullView {
    let mut view = CullView::default();
    view.max_distance = picture.tiers().cull;
    view.shadow_distance = picture.shadow_distance + CASTER_MARGIN_METRES;
    view.sweep = has_soft_ground.then_some(0);
    view
}

fn soft_ground(scene: &Scene, ground: Rect) -> Option<SoftGround> {
    let GroundNode { mud, dust, .. } = scene.nodes().ground;
    let [corner, far_corner] = ground.ends().map(Vec2::from);
    (mud > 0.0 || dust > 0.0).then_some(SoftGround { corner, size: far_corner - corner, mud, dust })
}
