//! Measures a figure's skin, to fit collision shapes to it.

use ae3d_data::Figure;
use glam::{Vec2, Vec3Swizzles};

/// The share of a figure's surface that may stick out on each side of its body: hands, feet and weapons.
const LIMB_SHARE: f32 = 0.05;

/// The radius of a figure's body as it walks: half its width, or more for one that is longer than it is wide.
pub(crate) fn body_radius(figure: &Figure) -> f32 {
    // Each triangle's middle on the ground and its area, at four phases of the walk.
    let model = &figure.model;
    let shown = figure.variety.first_layers();
    let mut triangles: Vec<(Vec2, f32)> = Vec::new();
    for phase in [0.0, 0.25, 0.5, 0.75] {
        let pose = figure.poses.pose(0, phase);
        for cluster in model.levels[0].clusters.iter().filter(|it| shown >> it.layer & 1 == 1) {
            let corner =
                |at: u8| pose.position(&model.vertices[cluster.vertices[usize::from(at)] as usize]);
            for [a, b, c] in cluster.triangles.iter().map(|triangle| triangle.map(corner)) {
                triangles.push(((a + b + c).xz() / 3.0, (b - a).cross(c - a).length()));
            }
        }
    }

    let surface: f32 = triangles.iter().map(|(_, area)| area).sum();
    let [width, depth] = [0, 1].map(|axis| {
        triangles.sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
        let along = || triangles.iter().map(|(at, area)| (at[axis], *area));
        let near = weighted_quantile(along(), LIMB_SHARE * surface);
        let far = weighted_quantile(along(), (1.0 - LIMB_SHARE) * surface);
        far - near
    });
    width.max((width * depth).sqrt()) / 2.0
}

/// Of values in order, each with a weight, the one at which the weights have come to `weight`.
pub(super) fn weighted_quantile(sorted: impl Iterator<Item = (f32, f32)>, mut weight: f32) -> f32 {
    for (value, own) in sorted {
        weight -= own;
        if weight <= 0.0 {
            return value;
        }
    }
    0.0
}
