//! How many figures, props, lights and palettes a screen has room for.

use ae3d_core::instance::MAX_FIGURES;
use ae3d_crowd::{Crowd, Group};
use ae3d_render::{DeviceDescription, DynamicCapacity, RendererOptions, SoftGround};

use super::overlay::OVERLAY_VERTICES;
use super::route_capture;
use super::running_scene::RunningScene;
use super::settings::LiveSettings;
use crate::error::bad_argument;
use crate::{Error, Ragdolls};

/// Each ragdoll has room for the palettes of this many joints, within a total, so that most figures which come later
/// find theirs there already.
const USUAL_JOINTS: u32 = 64;
const MAX_SPARE_ROWS: u32 = 1 << 18;

/// The capacity of a screen.
#[derive(Clone, Copy, Default)]
pub(crate) struct ScreenCapacity {
    /// The records of the instance stream, and the crowd's share of those.
    pub figures: usize,
    crowd: usize,
    pub dynamic: DynamicCapacity,
    /// The rows of the palettes that ragdolls take. The actors' follow them.
    pub ragdoll_rows: u32,
}

impl ScreenCapacity {
    /// Enough for a scene, all of whose moving parts are then sent again.
    pub fn reserve(running: &mut RunningScene, shows_routes: bool) -> Result<Self, Error> {
        let stage = &mut running.presentation.stage;
        let crowd = running.simulation.crowd();
        let ragdolls = running.simulation.ragdolls();

        // Ragdolls come out of the crowd, so only what the stage adds can pass the limit.
        let records = crowd.capacity() + stage.record_count();
        if records > MAX_FIGURES {
            return Err(bad_argument(format!(
                "the crowd, the actors and the swarms are {records} in all, and at most {MAX_FIGURES} can be drawn"
            )));
        }
        // Corpses take the room of the figures that they were, unless others have come in since.
        let extra = crowd_records(crowd) - crowd.capacity();
        let crowd = crowd.capacity() + (2 * extra).max(usual_projectiles(crowd));
        let of_stage = stage.reserve();
        running.presentation.ragdoll_palettes.resend();

        let roomy = (ragdolls.capacity() as u32 * 2 * USUAL_JOINTS).min(MAX_SPARE_ROWS);
        let ragdoll_rows = palette_rows(ragdolls).max(roomy);
        let route_props = if shows_routes { route_capture::PROPS } else { 0 };
        Ok(Self {
            figures: (crowd + ragdolls.capacity() + of_stage.records).min(MAX_FIGURES),
            crowd,
            dynamic: DynamicCapacity {
                props: of_stage.props + route_props,
                one_cluster_props: route_props,
                lights: of_stage.lights,
                palette_rows: ragdoll_rows + of_stage.palette_rows,
                ..DynamicCapacity::default()
            },
            ragdoll_rows,
        })
    }

    pub fn holds(&self, running: &RunningScene) -> bool {
        running.presentation.stage.fits_its_capacity()
            && crowd_records(running.simulation.crowd()) <= self.crowd
            && self.holds_ragdolls(running.simulation.ragdolls())
    }

    pub fn holds_ragdolls(&self, ragdolls: &Ragdolls) -> bool {
        palette_rows(ragdolls) <= self.ragdoll_rows
    }

    pub fn renderer_options(
        &self,
        settings: &LiveSettings,
        soft_ground: Option<SoftGround>,
        device: &DeviceDescription,
    ) -> RendererOptions {
        let picture = settings.picture;
        RendererOptions {
            size: settings.display.size(),
            figures: self.figures,
            dynamic: DynamicCapacity {
                overlay_vertices: OVERLAY_VERTICES,
                overlay_image_words: settings.overlay_image_words,
                ..self.dynamic
            },
            raster: picture.raster,
            sort_on_host: !picture.gpu_crowd,
            vsync: picture.vsync,
            effects: picture.effects(device),
            soft_ground,
        }
    }
}

/// The most records that a crowd needs as it now is.
fn crowd_records(crowd: &Crowd) -> usize {
    let bodies = crowd.slots() + crowd.corpses().len();
    bodies.max(crowd.capacity()) + crowd.projectile_records()
}

/// About the projectiles that a crowd's shooters keep in the air and on the ground.
fn usual_projectiles(crowd: &Crowd) -> usize {
    const EACH: usize = 6;
    const MOST: usize = 1 << 18;
    let shoots = |group: &&Group| {
        group.states.iter().any(|state| state.attack.is_some_and(|it| it.projectile.is_some()))
    };
    let shooters: usize =
        crowd.groups().map(|(_, group)| group).filter(shoots).map(|group| group.count).sum();
    (EACH * shooters).min(MOST)
}

fn palette_rows(ragdolls: &Ragdolls) -> u32 {
    ragdolls.capacity() as u32 * ragdolls.rows_each()
}
