//! The record that carries one figure from the simulation to the renderer.
//!
//! The shaders' copies of these constants and of the layout are generated from this file.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

/// The most figures in a stream: a pixel names an impostor by a 24-bit slot.
pub const MAX_FIGURES: usize = 1 << 24;
/// The bits of [`Instance::id`] that hold the stable id. The byte above them holds a [`tint`].
pub const ID_BITS: u32 = 24;
/// The steps, from dark to full, of each of a tint's three channels.
pub const TINT_LEVELS: u32 = 6;
/// The bits of a pose cursor that hold the phase. The bits above them hold the clip.
pub const PHASE_BITS: u32 = 11;
/// The most clips that a pose cursor can tell apart.
pub const MAX_CLIPS: usize = 1 << (16 - PHASE_BITS);
/// The unit of [`Instance::moved`]: the field spans 4 m either way.
pub const MOVED_UNIT_METRES: f32 = 1.0 / 8192.0;
/// The unit of [`Instance::turned`], in the units of [`Instance::yaw`].
pub const TURNED_UNIT: u32 = 32;
/// The [`Instance::blend`] of a figure that plays no clip, such as a ragdoll. Its two `poses` are then
/// the low and the high half of a row of the renderer's palettes. Its skinning matrices start there,
/// and those of the frame before follow them. Its `yaw`, `turned` and `advanced` hold its [tilt](Instance::tilted).
pub const POSED: u8 = 255;
/// The [`Instance::blend`] of a thing that plays no clip and has [any turn and size](Instance::rigid).
pub const RIGID: u8 = 254;
/// Such a thing's size doubles in so many steps.
pub const SIZE_STEPS: f32 = 2048.0;
/// A figure is up to this fraction taller or shorter than its model.
pub const SCALE_SPREAD: f32 = 0.07;

/// One figure as it is drawn in one frame. Two fill a cache line.
#[repr(C, align(32))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
pub struct Instance {
    /// The ground point under the figure, in metres.
    pub position: [f32; 3],
    /// The stable id, from which height, colours and dither are hashed, [`tagged`] with a tint.
    pub id: u32,
    /// This position less the one in the last drawn frame, in [`MOVED_UNIT_METRES`].
    pub moved: [i16; 3],
    /// The heading in 65,536ths of a turn. The figure faces (sin, 0, cos) of it.
    pub yaw: u16,
    /// The [`cursor`] of the clip that is playing, then of the clip that is fading out.
    pub poses: [u16; 2],
    /// The change of yaw since the last drawn frame, in [`TURNED_UNIT`]s.
    pub turned: i8,
    /// The phase steps that the first cursor has advanced since the last drawn frame.
    pub advanced: u8,
    /// The weight of the second cursor, in 255ths. It is never the greater.
    pub blend: u8,
    /// Which of the renderer's figures this is.
    pub kind: u8,
}

impl Instance {
    /// Whether it is [`POSED`].
    pub fn is_posed(&self) -> bool {
        self.blend == POSED
    }

    /// A [`POSED`] record with the turn of its body from standing and facing +Z, for its impostor.
    #[must_use]
    pub fn tilted(self, turn: Quat) -> Self {
        let [x, y, z, w] = turn.to_array().map(|part| (part * 127.0).round() as i8 as u8);
        Self { yaw: u16::from_le_bytes([x, y]), turned: z as i8, advanced: w, ..self }
    }

    /// A [`RIGID`] record. Its `poses` and its `yaw` are the turn's modified Rodrigues parameters, which are equally
    /// fine at any angle. Its `turned` and `advanced` are the logarithm of the size.
    #[must_use]
    pub fn rigid(self, turn: Quat, size: f32) -> Self {
        let turn = if turn.w < 0.0 { -turn } else { turn };
        let parameters = turn.xyz() * (f32::from(i16::MAX) / (1.0 + turn.w));
        let [x, y, z] = parameters.to_array().map(|part| part as i16 as u16);
        let [low, high] = ((libm::log2f(size) * SIZE_STEPS) as i16).to_le_bytes();
        Self { poses: [x, y], yaw: z, turned: low as i8, advanced: high, blend: RIGID, ..self }
    }

    /// The turn and the size of a record that is not [`POSED`].
    pub fn turn_and_size(&self) -> (Quat, f32) {
        if self.blend != RIGID {
            let radians = f32::from(self.yaw) * (std::f32::consts::TAU / 65_536.0);
            return (Quat::from_rotation_y(radians), 1.0);
        }
        let words = [self.poses[0], self.poses[1], self.yaw];
        let parameters = Vec3::from(words.map(|it| f32::from(it as i16) / f32::from(i16::MAX)));
        let turn = (2.0 * parameters).extend(1.0 - parameters.length_squared()).normalize();
        let steps = i16::from_le_bytes([self.turned as u8, self.advanced]);
        (Quat::from_vec4(turn), libm::exp2f(f32::from(steps) / SIZE_STEPS))
    }
}

/// The clip and the phase of a pose cursor.
pub fn clip_and_phase(cursor: u16) -> (u8, f32) {
    const STEPS: u16 = 1 << PHASE_BITS;
    ((cursor >> PHASE_BITS) as u8, f32::from(cursor % STEPS) / f32::from(STEPS))
}

/// Packs a clip's index and a phase in `0.0..1.0` into a pose cursor.
#[inline]
pub fn cursor(clip: u8, phase: f32) -> u16 {
    const STEPS: u16 = 1 << PHASE_BITS;
    (u16::from(clip) << PHASE_BITS) | ((phase * f32::from(STEPS)) as u16).min(STEPS - 1)
}

/// The byte for the tint nearest to an sRGB colour. It is never 0, which stands for no tint.
pub fn tint(colour: [u8; 3]) -> u8 {
    let level = |channel: u8| (u32::from(channel) * (TINT_LEVELS - 1) + 127) / 255;
    (1 + colour.iter().rev().fold(0, |sum, &channel| sum * TINT_LEVELS + level(channel))) as u8
}

/// The colour that a [`tint`] stands for.
pub fn tint_colour(tint: u8) -> Option<[u8; 3]> {
    let levels = u32::from(tint).checked_sub(1)?;
    let level = |channel: u32| levels / TINT_LEVELS.pow(channel) % TINT_LEVELS;
    Some([0, 1, 2].map(|channel| (level(channel) * 255 / (TINT_LEVELS - 1)) as u8))
}

/// Joins the low [`ID_BITS`] of a stable id and a [`tint`] into an [`Instance::id`].
#[inline]
pub fn tagged(id: u32, tint: u8) -> u32 {
    id & ((1 << ID_BITS) - 1) | u32::from(tint) << ID_BITS
}

/// Mixes the bits of a stable id.
#[inline]
pub fn hash(id: u32) -> u32 {
    let x = id.wrapping_add(0x9e37_79b9);
    let x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    let x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

/// The factor by which a figure's model is scaled. Its stride grows by the same factor.
#[inline]
pub fn scale(id: u32) -> f32 {
    1.0 + ((hash(tagged(id, 0)) & 0xff) as f32 * (2.0 / 255.0) - 1.0) * SCALE_SPREAD
}
