//! Where a scene's camera starts.

use glam::{Vec3, Vec3Swizzles};

use super::options::SceneOptions;
use super::static_world::StaticWorld;
use crate::scene::nodes::{self, AERIAL_VIEW, SceneNodes};
use crate::{Error, ErrorKind};

const FOV_DEGREES: f32 = 45.0;
/// How far above the street-level camera each of the presets below the aerial one is.
const PRESET_METRES: [f32; AERIAL_VIEW as usize] = [0.0, 1.5, 4.0, 10.0, 25.0, 50.0];
const EYE_METRES: f32 = 1.8;
const AERIAL_DEGREES: f32 = 55.0;

/// Where a camera is, what it looks at, and its vertical field of view.
#[derive(Clone, Copy)]
pub(crate) struct Viewpoint {
    pub eye: Vec3,
    pub target: Vec3,
    pub fov_degrees: f32,
}

impl Viewpoint {
    /// The preset that the options pick, with the coordinates that they change. An eye among the crowd is raised
    /// or lowered by its `stature`.
    pub(super) fn choose(
        nodes: &SceneNodes,
        options: &SceneOptions,
        aspect: f32,
        stature: f32,
        world: &StaticWorld,
    ) -> Result<Self, Error> {
        let mut preset = Self::preset(nodes, options.view, world, aspect);
        if stature != 1.0 {
            preset.eye.y += EYE_METRES * (stature - 1.0);
        }
        let moved = |point: Vec3, to: [Option<f32>; 3]| {
            Vec3::from([0, 1, 2].map(|axis| to[axis].unwrap_or(point[axis])))
        };
        let eye = moved(preset.eye, options.eye);
        let target = moved(preset.target, options.target);
        if eye == target {
            let problem = format!(
                "AE3D_CAMX/Y/Z and AE3D_AIMX/Y/Z put the eye on its target, at {eye}: they must differ"
            );
            return Err(Error::new(ErrorKind::Usage, problem));
        }
        Ok(Self { eye, target, ..preset })
    }

    /// The scene's camera for this view, or else one made from its street-level camera.
    fn preset(nodes: &SceneNodes, view: u8, world: &StaticWorld, aspect: f32) -> Self {
        let of_view = |view| nodes.cameras.values().find(|camera| camera.view == view);
        if let Some(placed) = of_view(view).and_then(Self::placed) {
            return placed;
        }
        let mut made = match (of_view(view), PRESET_METRES.get(usize::from(view))) {
            (Some(camera), _) => {
                let degrees = camera.overview.unwrap_or(AERIAL_DEGREES);
                Self::overview(world, degrees, camera.fov.unwrap_or(FOV_DEGREES), aspect)
            }
            (None, None) => Self::overview(world, AERIAL_DEGREES, FOV_DEGREES, aspect),
            (None, Some(&metres)) => {
                let street =
                    of_view(0).and_then(Self::placed).unwrap_or_else(|| Self::beside(world));
                let back = (street.eye - street.target).with_y(0.0).normalize_or_zero();
                Self { eye: street.eye + (Vec3::Y + back) * metres, ..street }
            }
        };
        let land = world.floor_height(made.eye.xz(), None);
        if land > 0.0 {
            made.eye.y = made.eye.y.max(land + EYE_METRES);
        }
        made
    }

    fn placed(camera: &nodes::CameraNode) -> Option<Self> {
        let start = camera.path.as_ref().map(|path| path[0]);
        Some(Self {
            eye: camera.eye.or(start.map(|start| start.eye))?.into(),
            target: camera.target.or(start.map(|start| start.target))?.into(),
            fov_degrees: camera.fov.unwrap_or(FOV_DEGREES),
        })
    }

    /// A view at eye level, looking in from beyond a corner of where the crowd spawns.
    fn beside(world: &StaticWorld) -> Self {
        let ground = world.spawn;
        let above_land =
            |at: Vec3, metres: f32| at.with_y(world.floor_height(at.xz(), None) + metres);
        let eye = above_land(Vec3::new(ground.min.x - 2.0, 0.0, ground.max.z + 2.0), EYE_METRES);
        let inwards = (ground.centre() - eye).with_y(0.0).clamp_length_max(30.0);
        Self { eye, target: above_land(eye + inwards, 1.0), fov_degrees: FOV_DEGREES }
    }

    /// A view from the +Z side, just far enough away that every corner is in the picture.
    fn overview(
        world: &StaticWorld,
        elevation_degrees: f32,
        fov_degrees: f32,
        aspect: f32,
    ) -> Self {
        let ground = world.spawn;
        let (rise, run) = libm::sincosf(elevation_degrees.to_radians());
        let half = ground.size().xz() / 2.0 + 2.0;
        let slope = libm::tanf(fov_degrees.to_radians() / 2.0);
        // The nearer edge looms larger, so aiming at the centre would waste the top of the picture.
        let ahead = half.y * (slope * run / rise).min(0.6);
        let [near_edge, far_edge] = [half.y - ahead, half.y + ahead];
        let distance = (near_edge * run + (half.x / aspect).max(near_edge * rise) / slope)
            .max(far_edge * (rise / slope - run));
        let mut target = ground.centre() + Vec3::Z * ahead;
        target.y += world.floor_height(target.xz(), None);
        Self { eye: target + Vec3::new(0.0, rise, run) * distance, target, fov_degrees }
    }
}
