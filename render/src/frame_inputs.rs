//! The description of one frame: its camera, its light and its weather.

use glam::{UVec2, Vec2, Vec3};

use crate::layout::{MAX_BLASTS, ViewConstants};

/// A perspective camera with no roll and no far plane.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub eye: Vec3,
    /// Unit vectors at right angles.
    pub right: Vec3,
    pub forward: Vec3,
    pub vertical_fov_radians: f32,
    pub near_metres: f32,
}

impl Camera {
    /// The camera for the shaders. `jitter` is in pixels.
    pub(crate) fn view(&self, size: [u32; 2], jitter: Vec2) -> ViewConstants {
        let centre = UVec2::from(size).as_vec2() / 2.0 + jitter;
        ViewConstants {
            eye: self.eye.into(),
            focal: size[1] as f32 / 2.0 / (self.vertical_fov_radians / 2.0).tan(),
            right: self.right.into(),
            near: self.near_metres,
            up: self.right.cross(self.forward).into(),
            forward: self.forward.into(),
            centre_x: centre.x,
            centre_y: centre.y,
        }
    }
}

/// The sun or the moon, the sky and the weather. Colours are linear.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lighting {
    pub towards_sun: Vec3,
    pub sun: Vec3,
    /// The light that the sky gives a surface that faces up.
    pub ambient: Vec3,
    pub zenith: Vec3,
    /// Also the colour of the fog.
    pub horizon: Vec3,
    /// What the air adds to that towards the sun, which may have set.
    pub glow: Vec3,
    pub towards_glow: Vec3,
    /// What a metre of the fog near the ground stops, and what a metre of the air above it stops of green light.
    pub fog_per_metre: f32,
    pub air_per_metre: f32,
    /// The share of a lamp's light that a metre of air scatters.
    pub haze_per_metre: f32,
    /// From 0 to 1, as are the next five.
    pub clouds: f32,
    pub rain: f32,
    pub wetness: f32,
    /// Brings out the stars, and takes the ground's colour away.
    pub night: f32,
    /// Scales what materials give off: lamps and windows are dark by day.
    pub emission: f32,
    /// Scales the lights that go out by day.
    pub lamps: f32,
    pub exposure: f32,
    /// The time by which the clouds, the rain and the waves have moved.
    pub seconds: f32,
    pub sea: Option<Sea>,
}

/// Water over the whole world. Lengths are in metres.
#[derive(Clone, Copy, Debug)]
pub struct Sea {
    pub level: f32,
    /// The height of waves, from trough to crest.
    pub swell: f32,
    /// The length of the longest waves.
    pub wavelength: f32,
    /// About how far one can see through it.
    pub clarity: f32,
    /// The colour of deep water, linear.
    pub colour: Vec3,
}

/// A rectangle of ground on which walkers leave their mark.
#[derive(Clone, Copy, Debug)]
pub struct SoftGround {
    /// The corner with the least x and z, and the size.
    pub corner: Vec2,
    pub size: Vec2,
    /// How readily it turns to mud, and how much dust rises from it. 1 is usual.
    pub mud: f32,
    pub dust: f32,
}

/// Distances, in metres, that take the place of the choice by projected size.
#[derive(Clone, Copy, Debug, Default)]
pub struct TierDistances {
    /// The full mesh is drawn within it.
    pub near: Option<f32>,
    /// Impostors are drawn beyond it, or nowhere if it is 0.
    pub impostor: Option<f32>,
    /// No figure is drawn beyond it.
    pub cull: Option<f32>,
}

/// A debug view, which is drawn in place of the lit picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capture {
    Albedo,
    Normals,
    Motion,
    Tiers,
    Mask,
    /// Plain shading, with the standing scenery in grey. The engine lays a crowd's routes over it as dynamic props.
    Routes,
}

/// An explosion: a ball of fire that rises as smoke, and the scorch that it leaves.
#[derive(Clone, Copy, Debug)]
pub struct Blast {
    pub centre: Vec3,
    pub radius: f32,
    /// The time since it went off, which is more than 0.
    pub seconds: f32,
    pub seed: u8,
}

/// Everything that a frame is drawn from, besides its stream and its changes.
#[derive(Clone, Copy, Debug)]
pub struct FrameInputs {
    pub camera: Camera,
    pub lighting: Lighting,
    pub tiers: TierDistances,
    pub capture: Option<Capture>,
    /// The number of records that have been written to the stream.
    pub figures: usize,
    /// The simulated time since the frame before.
    pub seconds: f32,
    pub blasts: [Option<Blast>; MAX_BLASTS as usize],
}
