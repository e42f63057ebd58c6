//! Rings and lines that a program draws in the scene.

use ae3d_crowd::Crowd;
use ae3d_render::{OverlayFill, OverlayTriangle, OverlayVertex};
use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::Camera;
use crate::stage::camera::{NEAR_METRES, Projection};

/// A figure's marker is this many times as wide as its body.
const MARKER_RADII: f32 = 1.8;
/// The width of a line, as a share of the picture's height, and the least in pixels.
const LINE_SHARE: f32 = 1.0 / 540.0;
const LEAST_LINE_PIXELS: f32 = 1.5;
/// The corners of the least triangle about a circle of unit radius.
const ABOUT_CIRCLE: [Vec2; 3] =
    [Vec2::new(0.0, 2.0), Vec2::new(1.732_051, -1.0), Vec2::new(-1.732_051, -1.0)];

/// Markers on the ground, and debug lines. It is a resource that frame jobs can borrow, and is empty again for the next
/// frame. They are unlit, and faint where something hides them. Colours are sRGB.
///
/// A frame has room for some 40,000 rings in sight, and a line takes the room of two.
///
/// ```
/// use ae3d::Gizmos;
/// use ae3d::crowd::Crowd;
///
/// struct Selection(Vec<u32>);
///
/// fn show(selection: &Selection, crowd: &Crowd, gizmos: &mut Gizmos) {
///     gizmos.mark_figures(crowd, selection.0.iter().copied(), [80, 255, 120]);
///     gizmos.line([0.0, 0.0, 0.0], [0.0, 3.0, 0.0], [255, 0, 0]);
/// }
/// ```
#[derive(Default)]
pub struct Gizmos {
    rings: Vec<(Vec3, f32, [u8; 3])>,
    lines: Vec<([Vec3; 2], [u8; 3])>,
}

impl Gizmos {
    /// Draws a level ring about a point.
    pub fn ring(&mut self, centre: impl Into<Vec3>, radius: f32, colour: [u8; 3]) {
        self.rings.push((centre.into(), radius, colour));
    }

    /// Draws a ring about the feet of each of some figures. Those that are not in the crowd have none.
    pub fn mark_figures(
        &mut self,
        crowd: &Crowd,
        ids: impl IntoIterator<Item = u32>,
        colour: [u8; 3],
    ) {
        let ids: Vec<u32> = ids.into_iter().collect();
        ae3d_crowd::prefetch_figures(crowd, ids.iter().copied());
        for figure in ids.into_iter().filter_map(|id| crowd.figure(id)) {
            let radius = crowd.group(figure.group).map_or(0.0, |group| group.radius);
            self.ring(figure.position, MARKER_RADII * radius, colour);
        }
    }

    /// Draws a line, which is as wide at any distance.
    pub fn line(&mut self, from: impl Into<Vec3>, to: impl Into<Vec3>, colour: [u8; 3]) {
        self.lines.push(([from.into(), to.into()], colour));
    }

    /// Empties it, into the triangles of those that are in sight.
    pub(crate) fn take_triangles(&mut self, camera: &Camera, triangles: &mut Vec<OverlayTriangle>) {
        let projection = camera.projection();
        let clip = [Vec2::ZERO, camera.size()];
        let rings = self.rings.drain(..).filter_map(|(centre, radius, colour)| {
            Some((ring_corners(&projection, centre, radius, colour)?, OverlayFill::RING))
        });
        let width = (LINE_SHARE * camera.size().y).max(LEAST_LINE_PIXELS);
        let lines = self.lines.drain(..).filter_map(|(ends, colour)| {
            let [a, b, c, d] = line_corners(&projection, ends, width, colour)?;
            Some([[a, b, c], [c, b, d]].map(|corners| (corners, OverlayFill::SOLID)))
        });
        for (corners, fill) in rings.chain(lines.flatten()) {
            let [a, b, c] = corners.map(|corner| corner.pixel);
            let is_in_sight = a.max(b).max(c).cmpge(clip[0]) & a.min(b).min(c).cmple(clip[1]);
            if is_in_sight.all() && (a + b + c).is_finite() {
                triangles.push(OverlayTriangle { corners, fill, clip });
            }
        }
    }
}

fn vertex(pixel: Vec2, metres: f32, uv: Vec2, [red, green, blue]: [u8; 3]) -> OverlayVertex {
    OverlayVertex { pixel, uv, colour: [red, green, blue, u8::MAX], metres }
}

fn ring_corners(
    projection: &Projection,
    centre: Vec3,
    radius: f32,
    colour: [u8; 3],
) -> Option<[OverlayVertex; 3]> {
    let corners = ABOUT_CIRCLE.map(|corner| {
        let seen = projection.view(centre + (corner * radius).extend(0.0).xzy());
        vertex(projection.pixel(seen), seen.z, corner * OverlayFill::RING_RADIUS + 0.5, colour)
    });
    corners.iter().all(|corner| corner.metres > NEAR_METRES).then_some(corners)
}

fn line_corners(
    projection: &Projection,
    ends: [Vec3; 2],
    width: f32,
    colour: [u8; 3],
) -> Option<[OverlayVertex; 4]> {
    let [from, to] = ends.map(|end| projection.view(end));
    if from.z.max(to.z) <= NEAR_METRES {
        return None;
    }
    let at_near = from.lerp(to, (NEAR_METRES - from.z) / (to.z - from.z));
    let [from, to] = [from, to].map(|end| if end.z < NEAR_METRES { at_near } else { end });
    let aside = (projection.pixel(to) - projection.pixel(from)).normalize_or(Vec2::X).perp();
    Some([(from, -0.5), (from, 0.5), (to, -0.5), (to, 0.5)].map(|(end, side)| {
        vertex(projection.pixel(end) + aside * (side * width), end.z, Vec2::ZERO, colour)
    }))
}
