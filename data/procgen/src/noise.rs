//! Noise that repeats after one unit, for textures that tile. All of it is from about -1 to 1.

use ae3d_core::instance::hash;
use glam::{UVec2, Vec2};

/// A lattice point's value.
#[inline]
pub(crate) fn speckle(point: UVec2, seed: u32) -> f32 {
    (hash(point.x ^ point.y << 10 ^ seed << 20) >> 8) as f32 / (1 << 23) as f32 - 1.0
}

/// Smooth, with this many lattice cells each way.
pub(crate) fn noise(at: Vec2, cells: [u32; 2]) -> f32 {
    let seed = cells[0] + cells[1];
    let cells = UVec2::from(cells);
    let at = (at + 1.0) * cells.as_vec2();
    let low = at.as_uvec2();
    let blend = (at - low.as_vec2()).map(|t| t * t * (3.0 - 2.0 * t));
    let [low, high] = [low % cells, (low + 1) % cells];
    let row = |y| {
        let left = speckle(UVec2::new(low.x, y), seed);
        let right = speckle(UVec2::new(high.x, y), seed);
        left + (right - left) * blend.x
    };
    let [near, far] = [row(low.y), row(high.y)];
    near + (far - near) * blend.y
}

/// Stains of several sizes.
pub(crate) fn stains(at: Vec2) -> f32 {
    noise(at, [5; 2]) * 0.45 + noise(at, [13; 2]) * 0.4 + noise(at, [41; 2]) * 0.3
}

/// What rain leaves on a wall.
pub(crate) fn streaks(at: Vec2) -> f32 {
    noise(at, [23, 2]) * 0.6 + noise(at, [67, 3]) * 0.4
}

/// From 0 at `from` to 1 at `to`.
pub(crate) fn ramp(value: f32, from: f32, to: f32) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}
