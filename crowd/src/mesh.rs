//! The triangles of a level, in a bounding volume hierarchy (BVH).

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use ae3d_core::Aabb;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::rect::Rect;

const LEAF_TRIANGLES: usize = 4;

pub(crate) type Triangle = [Vec3; 3];

/// The geometry of a level, which figures walk as it is: floors above floors, stairs, ramps and walls.
///
/// It asks nothing of the triangles. They may face either way, leave cracks, or pass through one another.
/// Clones share them.
///
/// ```
/// use ae3d_crowd::{LevelMesh, Rect, Settings};
///
/// // A deck 4 m above the ground.
/// let [a, b, c, d] = [[-2.0, 4.0, -5.0], [-2.0, 4.0, 5.0], [2.0, 4.0, 5.0], [2.0, 4.0, -5.0]];
/// let mut settings = Settings::new(Rect::new([0.0, 0.0], [40.0, 40.0]));
/// settings.level = LevelMesh::new([[a, b, c], [a, c, d]]);
/// assert_eq!(settings.floor_height([0.0, 1.0], None), 4.0);
/// assert_eq!(settings.floor_height([0.0, 1.0], Some(1.0)), 0.0);
/// ```
#[derive(Clone, Default, PartialEq)]
pub struct LevelMesh(Arc<Bvh>);

/// A binary tree that halves the triangles at each level, so that its shape need not be stored.
#[derive(Default, PartialEq)]
struct Bvh {
    triangles: Vec<Triangle>,
    /// The children of node n are 2n + 1 and 2n + 2.
    bounds: Vec<Aabb>,
}

/// A node of the BVH, as a device reads it. They are in depth-first order, so a search needs no stack.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct BvhRecord {
    pub least: [f32; 3],
    pub most: [f32; 3],
    /// The first node that is not under it.
    pub next: u32,
    /// A leaf's range of them.
    pub triangles: [u32; 2],
}

impl LevelMesh {
    /// A level of triangles, whose corners are `[x, y, z]`.
    pub fn new(triangles: impl IntoIterator<Item = [[f32; 3]; 3]>) -> Self {
        let triangles: Vec<Triangle> = triangles.into_iter().map(|it| it.map(Vec3::from)).collect();
        let centre = |triangle: &Triangle| triangle[0] + triangle[1] + triangle[2];
        let mut order: Vec<(Vec3, u32)> = triangles.iter().map(centre).zip(0..).collect();
        sort_into_halves(&mut order);

        let triangles: Vec<Triangle> = order.iter().map(|it| triangles[it.1 as usize]).collect();
        let mut bounds = Vec::new();
        if !triangles.is_empty() {
            let leaves = triangles.len().div_ceil(LEAF_TRIANGLES).next_power_of_two();
            bounds.resize(2 * leaves, Aabb::around([Vec3::ZERO]));
            fit(&triangles, 0, &mut bounds);
        }
        Self(Arc::new(Bvh { triangles, bounds }))
    }

    /// Whether it has no triangles.
    pub fn is_empty(&self) -> bool {
        self.0.triangles.is_empty()
    }

    pub(crate) fn triangles(&self) -> &[Triangle] {
        &self.0.triangles
    }

    /// The nodes of its tree, as a device searches them.
    pub(crate) fn records(&self) -> Vec<BvhRecord> {
        let mut records = Vec::new();
        if !self.is_empty() {
            self.0.add_records(0, 0..self.0.triangles.len(), &mut records);
        }
        records
    }

    /// Visits the triangles whose bounds meet an area, at any height.
    pub(crate) fn for_each_in(&self, area: Rect, mut visit: impl FnMut(&Triangle)) {
        self.any_in(area, [f32::MIN, f32::MAX], |triangle| {
            visit(triangle);
            false
        });
    }

    /// Whether a test holds for one of the triangles whose bounds meet an area between two heights.
    pub(crate) fn any_in(
        &self,
        Rect { min, max }: Rect,
        [low, high]: [f32; 2],
        mut test: impl FnMut(&Triangle) -> bool,
    ) -> bool {
        let within =
            Aabb { min: Vec3::new(min[0], low, min[1]), max: Vec3::new(max[0], high, max[1]) };
        !self.is_empty() && self.0.search(0, &self.0.triangles, within, &mut test)
    }
}

impl Bvh {
    fn add_records(&self, node: usize, under: Range<usize>, records: &mut Vec<BvhRecord>) {
        let Aabb { min, max } = self.bounds[node];
        let index = records.len();
        records.push(BvhRecord { least: min.into(), most: max.into(), next: 0, triangles: [0; 2] });
        if under.len() <= LEAF_TRIANGLES {
            records[index].triangles = [under.start as u32, under.end as u32];
        } else {
            let middle = under.start + under.len() / 2;
            self.add_records(2 * node + 1, under.start..middle, records);
            self.add_records(2 * node + 2, middle..under.end, records);
        }
        records[index].next = records.len() as u32;
    }

    fn search(
        &self,
        node: usize,
        under: &[Triangle],
        within: Aabb,
        test: &mut impl FnMut(&Triangle) -> bool,
    ) -> bool {
        let meets = |it: Aabb| (it.min.cmple(within.max) & within.min.cmple(it.max)).all();
        if !meets(self.bounds[node]) {
            return false;
        }
        if under.len() <= LEAF_TRIANGLES {
            return under.iter().any(|it| meets(bounds_of(it)) && test(it));
        }
        let (low, high) = under.split_at(under.len() / 2);
        self.search(2 * node + 1, low, within, test)
            || self.search(2 * node + 2, high, within, test)
    }
}

#[inline]
fn bounds_of(&[a, b, c]: &Triangle) -> Aabb {
    Aabb { min: a.min(b).min(c), max: a.max(b).max(c) }
}

impl fmt::Debug for LevelMesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "LevelMesh of {} triangles", self.0.triangles.len())
    }
}

/// Splits centres at the median of their longest side, and so each half. Ties go by the original order.
fn sort_into_halves(centres: &mut [(Vec3, u32)]) {
    if centres.len() <= LEAF_TRIANGLES {
        centres.sort_unstable_by_key(|it| it.1);
        return;
    }
    let axis = Aabb::around(centres.iter().map(|it| it.0)).size().max_position();
    let middle = centres.len() / 2;
    centres
        .select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));

    let (low, high) = centres.split_at_mut(middle);
    sort_into_halves(low);
    sort_into_halves(high);
}

fn fit(under: &[Triangle], node: usize, bounds: &mut [Aabb]) -> Aabb {
    bounds[node] = if under.len() <= LEAF_TRIANGLES {
        Aabb::around(under.as_flattened().iter().copied())
    } else {
        let (low, high) = under.split_at(under.len() / 2);
        fit(low, 2 * node + 1, bounds).union(fit(high, 2 * node + 2, bounds))
    };
    bounds[node]
}
