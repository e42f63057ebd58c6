//! Smooth random values over space, and the ramps that shape them.

use ae3d_core::instance::hash;
use glam::{Vec3, Vec3A, Vec4};

/// Value noise in `-1.0..1.0`, with one feature about every unit.
pub(crate) fn noise(point: Vec3) -> f32 {
    // The shift makes truncation a floor, and keeps the body's midline off the lattice.
    let point = Vec3A::from(point) + 1000.37;
    let cell = point.as_uvec3();
    let t = point - cell.as_vec3a();
    let t = t * t * (3.0 - 2.0 * t);
    let [x, y, z] = [1, 4099, 1_299_709];
    let corner = (cell.x * x + cell.y * y).wrapping_add(cell.z.wrapping_mul(z));
    let value = |offset: u32| hash(corner.wrapping_add(offset)) as i32 as f32 / i32::MAX as f32;
    let face = |offset: u32| Vec4::from([0, x, y, x + y].map(|step| value(offset + step)));
    let [a, b, c, d] = face(0).lerp(face(z), t.z).to_array();
    let (near, far) = (a + (b - a) * t.x, c + (d - c) * t.x);
    near + (far - near) * t.y
}

/// Noise with features about `size` metres across, and finer ones on top.
pub(crate) fn mottle(point: Vec3, size: f32) -> f32 {
    let point = point / size;
    0.7 * noise(point) + 0.4 * noise(Vec3::new(point.y, point.z, point.x) * 2.3)
}

/// Rises smoothly from 0 at `from` to 1 at `to`, which may be the lesser.
pub(crate) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
