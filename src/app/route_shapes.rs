//! The coloured triangles that show a crowd's walkable surface and its flow field.

use ae3d_core::Sphere;
use ae3d_crowd::{Crowd, WalkablePatch};
use glam::{Vec3, Vec3Swizzles};

use crate::Camera;

const REACHABLE: [u8; 3] = [110, 205, 140];
const UNREACHABLE: [u8; 3] = [235, 95, 85];
const ARROW: [u8; 3] = [15, 35, 110];

/// How far a triangle may stray from the floor before it is split. It is more than a kerb's height.
const STRAY_METRES: f32 = 0.16;
/// No shorter side is split.
const LEAST_SPLIT_METRES: f32 = 0.75;
const PATCH_LIFT_METRES: f32 = 0.03;
/// An arrow clears a patch that has been raised over a kerb.
const ARROW_LIFT_METRES: f32 = STRAY_METRES + 2.0 * PATCH_LIFT_METRES;
/// Narrower patches line every wall, and their arrows would be clutter.
const LEAST_ARROW_PATCH_METRES: f32 = 0.4;
/// An arrow on a patch that spans less of the view would be a speck.
const LEAST_ARROW_PATCH_RADIANS: f32 = 0.012;
/// Patches this far outside the view are kept, since the camera turns between renewals.
const VIEW_MARGIN_RADIANS: f32 = 0.15;

/// A triangle of one sRGB colour, anticlockwise from above.
pub(super) struct Triangle {
    pub corners: [Vec3; 3],
    pub colour: [u8; 3],
}

/// Up to `most` triangles, for the patches in view that look largest.
pub(super) fn triangles(
    crowd: &Crowd,
    patches: &[WalkablePatch],
    camera: &Camera,
    most: usize,
) -> Vec<Triangle> {
    let frustum = camera.frustum();
    let mut ranked = Vec::new();
    for patch in patches {
        let centre = Vec3::from(patch.centre);
        let width = width(patch);
        let distance = camera.eye().distance(centre);
        let radius = width + distance * VIEW_MARGIN_RADIANS;
        if frustum.touches_sphere(Sphere { centre, radius }) {
            ranked.push((width / distance, patch));
        }
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut shapes = DrapedTriangles { crowd, triangles: Vec::new() };
    for (radians, patch) in ranked {
        shapes.add_patch(patch);
        if radians >= LEAST_ARROW_PATCH_RADIANS {
            shapes.add_arrow(patch);
        }
        if shapes.triangles.len() >= most {
            break;
        }
    }
    shapes.triangles.truncate(most);
    shapes.triangles
}

/// The triangles of a patch, as a fan.
fn fan(patch: &WalkablePatch) -> impl Iterator<Item = [Vec3; 3]> {
    let outline = &patch.outline;
    (2..outline.len()).map(|last| [0, last - 1, last].map(|corner| outline[corner].into()))
}

/// The side of a square of a patch's area.
fn width(patch: &WalkablePatch) -> f32 {
    let area = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).y.abs() / 2.0;
    fan(patch).map(area).sum::<f32>().sqrt()
}

/// Triangles that follow a crowd's floors.
struct DrapedTriangles<'a> {
    crowd: &'a Crowd,
    triangles: Vec<Triangle>,
}

impl DrapedTriangles<'_> {
    fn add_patch(&mut self, patch: &WalkablePatch) {
        let colour = if patch.has_no_route { UNREACHABLE } else { REACHABLE };
        for corners in fan(patch) {
            self.drape(corners, PATCH_LIFT_METRES, colour);
        }
    }

    fn add_arrow(&mut self, patch: &WalkablePatch) {
        let width = width(patch);
        if patch.direction == [0.0; 2] || width < LEAST_ARROW_PATCH_METRES {
            return;
        }
        // It grows more slowly than its patch, so that open ground is not all arrow.
        let half_length = 0.36 * width.min(width.sqrt());
        let [x, z] = patch.direction;
        let ahead = Vec3::new(x, 0.0, z) * half_length;
        let aside = Vec3::new(z, 0.0, -x) * half_length;

        let head = [[1.0, 0.0], [0.1, 0.5], [0.1, -0.5]];
        let shaft = [[-1.0, 0.0], [0.1, -0.2], [0.1, 0.2]];
        for shape in [head, shaft] {
            let corners = shape.map(|[along, across]| {
                self.on_floor(Vec3::from(patch.centre) + ahead * along + aside * across)
            });
            self.drape(corners, ARROW_LIFT_METRES, ARROW);
        }
    }

    /// Adds a triangle so far above the floor, in pieces where the floor bends.
    fn drape(&mut self, corners: [Vec3; 3], lift: f32, colour: [u8; 3]) {
        let [a, b, c] = longest_side_first(corners);
        let samples = [a.midpoint(b), b.midpoint(c), c.midpoint(a), (a + b + c) / 3.0];
        let depths = samples.map(|sample| self.on_floor(sample).y - sample.y);

        let strays = depths.iter().any(|depth| depth.abs() > STRAY_METRES);
        if strays && a.xz().distance(b.xz()) > LEAST_SPLIT_METRES {
            let middle = self.on_floor(a.midpoint(b));
            self.drape([a, middle, c], lift, colour);
            self.drape([middle, b, c], lift, colour);
            return;
        }
        let buried = depths.into_iter().fold(0.0, f32::max).min(STRAY_METRES);
        let corners = corners.map(|corner| corner + Vec3::Y * (buried + lift));
        self.triangles.push(Triangle { corners, colour });
    }

    fn on_floor(&self, point: Vec3) -> Vec3 {
        point.with_y(self.crowd.floor_height(point.into()))
    }
}

/// The same corners in the same turn, with the longest side on the ground between the first two.
fn longest_side_first(mut corners: [Vec3; 3]) -> [Vec3; 3] {
    let length = |side: usize| corners[side].xz().distance(corners[(side + 1) % 3].xz());
    let longest = (0..3).max_by(|&a, &b| length(a).total_cmp(&length(b))).unwrap_or(0);
    corners.rotate_left(longest);
    corners
}
