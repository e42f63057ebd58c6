//! A scene that has been built, with all that a reload replaces.

use ae3d_core::instance::SCALE_SPREAD;
use ae3d_crowd::{CullView, VisiblePatches};
use ae3d_data::Cache;
use ae3d_jobs::{Graph, Loan, Pool, Resources};
use ae3d_render::CASTER_MARGIN_METRES;
use glam::Vec2;

use super::controls::Controls;
use super::settings::{LiveSettings, PictureSettings};
use crate::build::DrawOptions;
use crate::stage::{Fireballs, MeshId, RagdollPalettes, Stage};
use crate::{Camera, Error, Scene, SceneOptions, Simulation};

/// What a scene is built with. It goes to the thread that builds.
#[derive(Clone)]
pub(crate) struct BuildSettings {
    pub options: SceneOptions,
    drawing: DrawOptions,
    picture: PictureSettings,
}

impl BuildSettings {
    pub fn of(settings: &LiveSettings) -> Self {
        Self {
            options: settings.options.clone(),
            drawing: settings.draw_options(),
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
}

/// What jobs borrow of a running scene, besides its simulation.
pub(crate) struct ScenePresentation {
    pub scene: Scene,
    pub stage: Stage,
    pub camera: Camera,
    pub ragdoll_palettes: RagdollPalettes,
    /// The mesh of the routes capture, once that has been shown.
    pub route_triangle: Option<MeshId>,
    fireballs: Fireballs,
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
        let BuildSettings { options, drawing, picture } = settings;
        let (simulation, visuals) = scene.build(&options, drawing, cache, pool)?;
        let (stage, camera, fireballs) = Stage::of(visuals)?;
        let presentation = ScenePresentation {
            view: culling_view(&stage, &picture),
            visible: VisiblePatches::default(),
            controls: Controls::new(options.physics),
            ragdoll_palettes: RagdollPalettes::default(),
            route_triangle: None,
            scene,
            stage,
            camera,
            fireballs,
        };
        let first_figures = simulation.crowd().counters().figures as usize;
        Ok(Self { simulation, presentation, options, first_camera: camera, first_figures })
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
    fn loans(&mut self) -> [Loan<'_>; 8] {
        let Self {
            scene, stage, camera, ragdoll_palettes, fireballs, view, visible, controls, ..
        } = self;
        [
            Loan::of(scene),
            Loan::of(stage),
            Loan::of(camera),
            Loan::of(ragdoll_palettes),
            Loan::of(fireballs),
            Loan::of(view),
            Loan::of(visible),
            Loan::of(controls),
        ]
    }
}

/// What the crowd's culling keeps, on a stage that has only the crowds' figures yet.
fn culling_view(stage: &Stage, picture: &PictureSettings) -> CullView {
    // How far any figure reaches from its feet: sideways, and upwards.
    let mut reach = Vec2::ZERO;
    for kind in stage.kinds() {
        let bounds = kind.figure.model.bounds;
        let furthest = bounds.min.abs().max(bounds.max.abs());
        reach = reach.max(Vec2::new(libm::hypotf(furthest.x, furthest.z), furthest.y));
    }
    reach *= 1.0 + SCALE_SPREAD;

    let mut view = CullView::default();
    view.figure_radius = reach.x;
    view.figure_height = reach.y;
    view.max_distance = picture.tiers().cull;
    view.shadow_distance = picture.shadow_distance + CASTER_MARGIN_METRES;
    view
}
