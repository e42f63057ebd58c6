//! Upright solids over an outline, as the blocks that the physics and the picture make them of.

use ae3d_core::{Aabb, Transform};
use ae3d_crowd::Obstacle;
use ae3d_physics::{Geometry, Pose};
use glam::{Mat3, Quat, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

/// A wall as thin as a line still needs a volume and normals.
const LEAST_METRES: f32 = 0.01;
/// The ground under an outline is probed at this many points along each side.
const PROBES: u32 = 8;
/// The floor is followed out to each in steps of a metre, or in this many.
const MAX_STEPS: f32 = 32.0;
/// A floor that falls by this much more than a step is long has ended.
const LEDGE_METRES: f32 = 0.5;

/// An outline on the ground, extruded between two heights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Prism {
    pub outline: Obstacle,
    pub bottom: f32,
    pub top: f32,
}

/// A unit shape, stretched, turned and moved. Any prism is made of these, so one that changes needs no new mesh.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Block {
    pub shape: BlockShape,
    pub transform: Transform,
}

/// The unit shapes. Each has a corner at the origin, and its edges from there run along the axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum BlockShape {
    Cube,
    /// Half of the cube, over the triangle [`BlockShape::WEDGE`].
    Wedge,
}

impl BlockShape {
    pub const WEDGE: [[f32; 2]; 3] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
}

impl Prism {
    /// A prism whose top is `height` above the floor at its middle, which is the one nearest to `y` or else the
    /// highest. On a slope it reaches down to the lowest ground round it, so that no gap shows.
    pub fn standing(
        outline: Obstacle,
        y: Option<f32>,
        height: f32,
        floor_height: impl Fn(Vec2, Option<f32>) -> f32,
    ) -> Self {
        let rings = rings(&outline);
        let middle = bounds_of(&rings, 0.0, 0.0).centre().xz();
        let floor = floor_height(middle, y);
        let mut bottom = floor;
        for [from, to] in rings.iter().flat_map(|ring| sides(ring)) {
            for probe in (0..PROBES).map(|probe| from.lerp(to, probe as f32 / PROBES as f32)) {
                if floor_height(probe, Some(floor)) < bottom {
                    bottom = bottom.min(downhill([middle, probe], floor, &floor_height));
                }
            }
        }
        Self { outline, bottom, top: floor + height }
    }

    /// What it is to a crowd, which on a level with floors has to know its heights.
    pub fn obstacle(&self, has_floors: bool) -> Obstacle {
        let outline = self.outline.clone();
        if has_floors { outline.between(self.bottom, self.top) } else { outline }
    }

    /// The least convex prism that holds some points.
    pub fn around(points: &[Vec3]) -> Self {
        let bounds = Aabb::around(points.iter().copied());
        let corners = convex_hull(points.iter().map(|point| Vec2::new(point.x, point.z)).collect());
        let outline = Obstacle::Polygon(corners.into_iter().map(Into::into).collect());
        Self { outline, bottom: bounds.min.y, top: bounds.max.y }
    }

    pub fn bounds(&self) -> Aabb {
        bounds_of(&rings(&self.outline), self.bottom, self.top)
    }

    /// A box is one cube, and a polygon is wedges. An outline that has no area, or has holes, is only its walls.
    pub fn blocks(&self) -> Vec<Block> {
        let triangles = match &self.outline {
            Obstacle::Box(area) => {
                let [least, most] = area.ends().map(Vec2::from);
                return vec![self.block(BlockShape::Cube, least, Vec2::X, most - least)];
            }
            Obstacle::Polygon(corners) => ae3d_data::triangulate_outline(corners),
            _ => Vec::new(),
        };
        let wedges: Vec<Block> = triangles.into_iter().flat_map(|it| self.wedges(it)).collect();
        if !wedges.is_empty() {
            return wedges;
        }

        let mut walls = Vec::new();
        for ring in rings(&self.outline) {
            // The second side of two corners is the first again.
            let count = if ring.len() == 2 { 1 } else { ring.len() };
            for [from, to] in sides(&ring).take(count) {
                let size = Vec2::new(from.distance(to), 0.0);
                walls.push(self.block(
                    BlockShape::Cube,
                    from,
                    (to - from).normalize_or(Vec2::X),
                    size,
                ));
            }
        }
        walls
    }

    /// Cuts a triangle into two right-angled ones, along the altitude to its longest side.
    fn wedges(&self, mut corners: [Vec2; 3]) -> impl Iterator<Item = Block> {
        let lengths =
            Vec3::from([0, 1, 2].map(|side| corners[side].distance(corners[(side + 1) % 3])));
        corners.rotate_left(lengths.max_position());
        let [from, to, apex] = corners;
        let foot = from + (apex - from).project_onto(to - from);

        [from, to].into_iter().filter_map(move |end| {
            let mut legs = [end - foot, apex - foot];
            // A mesh cannot be mirrored, so its X and Z must turn the right way.
            if legs[0].perp_dot(legs[1]) < 0.0 {
                legs.reverse();
            }
            let size = Vec2::from(legs.map(Vec2::length));
            // The longer leg gives the direction more exactly.
            let along = if size.x > size.y { legs[0] / size.x } else { -legs[1].perp() / size.y };
            size.cmpgt(Vec2::splat(LEAST_METRES / 10.0))
                .all()
                .then(|| self.block(BlockShape::Wedge, foot, along, size))
        })
    }

    /// A block of the prism's height, whose X runs `along` a unit vector from `corner`.
    fn block(&self, shape: BlockShape, corner: Vec2, along: Vec2, size: Vec2) -> Block {
        let x_axis = Vec3::new(along.x, 0.0, along.y);
        let axes = Mat3::from_cols(x_axis, Vec3::Y, x_axis.cross(Vec3::Y));
        let transform = Transform {
            translation: Vec3::new(corner.x, self.bottom, corner.y),
            rotation: Quat::from_mat3(&axes).normalize(),
            scale: Vec3::new(size.x, self.top - self.bottom, size.y).max(Vec3::splat(LEAST_METRES)),
        };
        Block { shape, transform }
    }
}

impl Block {
    /// Its collider, and where that is in the world. A sliver has none.
    pub fn collider(&self) -> Option<(Pose, Geometry)> {
        let Transform { translation, rotation, scale } = self.transform;
        match self.shape {
            BlockShape::Cube => {
                let middle = translation + rotation * (scale / 2.0);
                Some((Pose::new(middle, rotation), Geometry::cuboid(scale).ok()?))
            }
            BlockShape::Wedge => {
                let edge = |[x, z]: [f32; 2]| [0.0, 1.0].map(|y| Vec3::new(x, y, z) * scale);
                let hull = Geometry::hull(BlockShape::WEDGE.into_iter().flat_map(edge)).ok()?;
                Some((Pose::new(translation, rotation), hull))
            }
        }
    }
}

/// The height that a floor comes to along a line. It is not followed over a ledge, to the floor below.
fn downhill(
    [from, to]: [Vec2; 2],
    mut y: f32,
    floor_height: impl Fn(Vec2, Option<f32>) -> f32,
) -> f32 {
    let steps = from.distance(to).ceil().clamp(1.0, MAX_STEPS);
    for step in 1..=steps as u32 {
        let next = floor_height(from.lerp(to, step as f32 / steps), Some(y));
        if y - next > LEDGE_METRES + from.distance(to) / steps {
            break;
        }
        y = next;
    }
    y
}

fn rings(outline: &Obstacle) -> Vec<Vec<Vec2>> {
    let ring = |corners: &Vec<[f32; 2]>| corners.iter().copied().map(Vec2::from).collect();
    match outline {
        Obstacle::Box(area) => {
            let [least, most] = area.ends().map(Vec2::from);
            vec![vec![least, least.with_x(most.x), most, least.with_y(most.y)]]
        }
        Obstacle::Polygon(corners) => vec![ring(corners)],
        Obstacle::Rings(all) => all.iter().map(ring).collect(),
        _ => Vec::new(),
    }
}

fn sides(ring: &[Vec2]) -> impl Iterator<Item = [Vec2; 2]> {
    (0..ring.len()).map(|side| [ring[side], ring[(side + 1) % ring.len()]])
}

fn bounds_of(rings: &[Vec<Vec2>], bottom: f32, top: f32) -> Aabb {
    let edge = |corner: &Vec2| [bottom, top].map(|y| Vec3::new(corner.x, y, corner.y));
    Aabb::around(rings.iter().flatten().flat_map(edge))
}

/// Andrew's monotone chain. Points on one line give its two ends.
fn convex_hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull = Vec::new();
    for _half in 0..2 {
        let mut chain: Vec<Vec2> = Vec::new();
        for &point in &points {
            while let [.., before, last] = chain[..]
                && (last - before).perp_dot(point - before) <= 0.0
            {
                chain.pop();
            }
            chain.push(point);
        }
        // Its last point is the other half's first.
        chain.pop();
        hull.extend(chain);
        points.reverse();
    }
    hull
}

#[cfg(test)]
mod tests {
    use ae3d_crowd::Rect;

    use super::*;

    fn holds(block: &Block, point: Vec3) -> bool {
        let own = block.transform.matrix().inverse().transform_point3(point);
        let is_in_cube = own.cmpge(Vec3::ZERO).all() && own.cmple(Vec3::ONE).all();
        is_in_cube && (block.shape == BlockShape::Cube || own.x + own.z <= 1.0)
    }

    #[test]
    fn wedges_fill_a_concave_polygon_once_whichever_way_it_runs() {
        let mut corners =
            vec![[0.0, 0.0], [4.0, 0.0], [4.0, 1.0], [1.0, 1.0], [1.0, 3.0], [0.0, 3.0]];
        for _way in 0..2 {
            let blocks =
                Prism::standing(Obstacle::Polygon(corners.clone()), None, 2.0, |_, _| 5.0).blocks();
            for step in 0..400 {
                let x = (step % 20) as f32 * 0.271 - 0.513;
                let z = (step / 20) as f32 * 0.193 - 0.307;
                let is_inside = x > 0.0 && z > 0.0 && (x < 4.0 && z < 1.0 || x < 1.0 && z < 3.0);
                let holders = blocks.iter().filter(|block| holds(block, Vec3::new(x, 6.0, z)));
                assert_eq!(holders.count(), usize::from(is_inside), "{x} {z}");
            }
            corners.reverse();
        }
    }

    #[test]
    fn on_a_slope_a_prism_reaches_the_lowest_ground_and_has_its_height_in_the_middle() {
        let outline = Obstacle::Box(Rect::new([10.0, 0.0], [4.0, 1.0]));
        let prism = Prism::standing(outline, None, 3.0, |at, _| at.x / 2.0);
        assert_eq!([prism.bottom, prism.top], [4.0, 8.0]);
    }

    #[test]
    fn a_prism_that_overhangs_a_deck_does_not_reach_the_floor_below() {
        let outline = Obstacle::Box(Rect::new([0.0; 2], [6.0, 1.0]));
        let prism =
            Prism::standing(outline, None, 2.0, |at, _| if at.x.abs() < 2.5 { 3.0 } else { 0.0 });
        assert_eq!([prism.bottom, prism.top], [3.0, 5.0]);
    }

    #[test]
    fn the_prism_round_a_sheet_is_a_thin_wall() {
        let sheet = [[0.0, 1.0, 0.0], [2.0, 1.0, 2.0], [1.0, 4.0, 1.0], [0.0, 3.0, 0.0]];
        let prism = Prism::around(&sheet.map(Vec3::from));
        let outline = Obstacle::Polygon(vec![[0.0, 0.0], [2.0, 2.0]]);
        assert_eq!(prism, Prism { outline, bottom: 1.0, top: 4.0 });
        let [wall] = prism.blocks()[..] else { panic!("{:?}", prism.blocks()) };
        assert!(holds(&wall, Vec3::new(1.0, 2.0, 1.005)));
    }
}
