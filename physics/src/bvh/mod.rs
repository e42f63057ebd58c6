//! A bounding volume hierarchy (BVH) with eight children to a node, so that one SIMD test covers a node.
//!
//! Meshes and compounds build one and keep it. The broad phase also edits its trees ([`DynamicBvh`]).

mod build;
mod dynamic;
mod saved;

use ae3d_core::Aabb;
use arrayvec::ArrayVec;
pub(crate) use dynamic::DynamicBvh;
use glam::Vec3;
pub(crate) use saved::SavedBvh;

use crate::pose::{Pose, rotate};
use crate::simd::{Float8, Isa, LANES, SimdFloat, WideVec3, dispatched};
use crate::table::Table;

/// Marks a child that is an item and not a node.
const LEAF: u32 = 1 << 31;
/// Building and editing keep a tree under this many levels.
const MAX_DEPTH: usize = 64;
/// A walk holds at most seven children a level.
const STACK: usize = (LANES - 1) * MAX_DEPTH;

/// A node with up to eight children, whose boxes are SoA.
#[derive(Clone, Debug)]
struct BvhNode {
    /// The children's boxes, axis by axis. Those past `count` are empty.
    min: [Float8; 3],
    max: [Float8; 3],
    children: [u32; LANES],
    /// Where this node's own box is.
    slot: ChildSlot,
    count: u8,
    /// Whether it is waiting to be refitted.
    stale: bool,
}

/// A child's position: its parent node, and its lane there.
#[derive(Clone, Copy, Debug, PartialEq)]
struct ChildSlot(u32);

impl ChildSlot {
    const NONE: Self = Self(u32::MAX);

    fn new(node: u32, lane: usize) -> Self {
        Self(node * LANES as u32 + lane as u32)
    }

    fn node(self) -> u32 {
        self.0 / LANES as u32
    }

    fn lane(self) -> usize {
        self.0 as usize % LANES
    }
}

/// A child or an item, with its box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BvhEntry {
    pub bounds: Aabb,
    pub id: u32,
}

impl BvhNode {
    const EMPTY: Self = Self {
        min: [Float8([f32::INFINITY; LANES]); 3],
        max: [Float8([f32::NEG_INFINITY; LANES]); 3],
        children: [0; LANES],
        slot: ChildSlot::NONE,
        count: 0,
        stale: false,
    };

    fn entry(&self, lane: usize) -> BvhEntry {
        let corner = |rows: &[Float8; 3]| Vec3::new(rows[0][lane], rows[1][lane], rows[2][lane]);
        BvhEntry {
            bounds: Aabb { min: corner(&self.min), max: corner(&self.max) },
            id: self.children[lane],
        }
    }

    fn entries(&self) -> impl Iterator<Item = BvhEntry> {
        (0..self.count.into()).map(|lane| self.entry(lane))
    }

    fn set_bounds(&mut self, lane: usize, bounds: Aabb) {
        for axis in 0..3 {
            self.min[axis][lane] = bounds.min[axis];
            self.max[axis][lane] = bounds.max[axis];
        }
    }

    /// Returns the new child's lane.
    fn push(&mut self, entry: BvhEntry) -> usize {
        let lane = self.count.into();
        self.set_bounds(lane, entry.bounds);
        self.children[lane] = entry.id;
        self.count += 1;
        lane
    }

    fn bounds(&self) -> Aabb {
        (0..LANES).fold(Aabb::EMPTY, |all, lane| all.union(self.entry(lane).bounds))
    }
}

/// The path of a point: `origin + travel * t`, for t from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ray {
    pub origin: Vec3,
    pub travel: Vec3,
}

impl Ray {
    pub fn at(&self, fraction: f32) -> Vec3 {
        self.origin + self.travel * fraction
    }

    /// The same ray, in the frame of something at `pose`.
    pub fn inside(&self, pose: Pose) -> Self {
        let back = pose.rotation.conjugate();
        Self {
            origin: rotate(back, self.origin - pose.position),
            travel: rotate(back, self.travel),
        }
    }

    /// One over the travel, finite even where there is none.
    pub fn inverse_travel(&self) -> Vec3 {
        self.travel.map(|part| 1.0 / if part.abs() < 1e-20 { 1e-20 } else { part })
    }

    /// The margin that covers the rounding of a test against a box.
    pub fn tolerance(&self) -> f32 {
        (self.origin.abs() + self.travel.abs()).max_element() * 1e-6 + 1e-6
    }
}

/// An eight-way bounding volume hierarchy over numbered items.
#[derive(Clone, Debug)]
pub(crate) struct Bvh {
    nodes: Table<u32, BvhNode>,
    root: u32,
}

impl Default for Bvh {
    fn default() -> Self {
        Self::new(&mut [])
    }
}

dispatched! {
    fn query_box[V: FnMut(u32)](tree: &Bvh, bounds: Aabb, visit: &mut V) -> ()
        = |F| tree.overlapping_in::<F>(bounds, visit);
}

dispatched! {
    fn query_cast[V: FnMut(u32, f32) -> f32](tree: &Bvh, path: BoxCast, visit: &mut V) -> f32
        = |F| tree.along_in::<F>(path, visit);
}

impl Bvh {
    pub fn bounds(&self) -> Aabb {
        self.nodes[self.root].bounds()
    }

    /// Visits every item whose box meets `bounds`.
    #[inline]
    pub fn overlapping(&self, isa: Isa, bounds: Aabb, mut visit: impl FnMut(u32)) {
        query_box(isa, self, bounds, &mut visit);
    }

    #[inline(always)]
    fn overlapping_in<F: SimdFloat>(&self, bounds: Aabb, visit: &mut impl FnMut(u32)) {
        let min = WideVec3::<F>::splat(bounds.min);
        let max = WideVec3::<F>::splat(bounds.max);
        let mut stack = ArrayVec::<u32, STACK>::new();
        stack.push(self.root);
        while let Some(node) = stack.pop() {
            let node = &self.nodes[node];
            let over = WideVec3::load(&node.min) - max;
            let under = min - WideVec3::load(&node.max);
            let gap = over.x.max(under.x).max(over.y.max(under.y)).max(over.z.max(under.z));
            for lane in gap.is_positive().lanes().others() {
                match node.children[lane] {
                    leaf if leaf >= LEAF => visit(leaf - LEAF),
                    child => stack.push(child),
                }
            }
        }
    }

    /// Visits the items whose boxes lie on a path, the nearer first, and returns the last limit.
    /// `visit` takes the limit so far, and returns it or a lesser one.
    #[inline]
    pub fn along(&self, isa: Isa, path: BoxCast, mut visit: impl FnMut(u32, f32) -> f32) -> f32 {
        if self.nodes[self.root].count == 0 {
            path.limit
        } else {
            query_cast(isa, self, path, &mut visit)
        }
    }

    #[inline(always)]
    fn along_in<F: SimdFloat>(
        &self,
        path: BoxCast,
        visit: &mut impl FnMut(u32, f32) -> f32,
    ) -> f32 {
        let BoxCast { ray, half, mut limit } = path;
        let inverse_travel = ray.inverse_travel();
        let lead = (half + ray.tolerance()).copysign(inverse_travel);
        let front = WideVec3::splat(ray.origin + lead);
        let back = WideVec3::splat(ray.origin - lead);
        let backwards = inverse_travel.to_array().map(|part| part < 0.0);
        let inverse_travel = WideVec3::<F>::splat(inverse_travel);

        let mut stack = ArrayVec::<(f32, u32), STACK>::new();
        stack.push((0.0, self.root));
        while let Some((fraction, child)) = stack.pop() {
            if fraction > limit {
                continue;
            } else if child >= LEAF {
                limit = visit(child - LEAF, limit);
                continue;
            }
            let node = &self.nodes[child];
            let side = |axis: usize, far: bool| {
                if backwards[axis] == far { &node.min[axis] } else { &node.max[axis] }
            };
            let enter = ((F::load(side(0, false)) - front.x) * inverse_travel.x)
                .max((F::load(side(1, false)) - front.y) * inverse_travel.y)
                .max(((F::load(side(2, false)) - front.z) * inverse_travel.z).max(F::zero()));
            let leave = ((F::load(side(0, true)) - back.x) * inverse_travel.x)
                .min((F::load(side(1, true)) - back.y) * inverse_travel.y)
                .min(((F::load(side(2, true)) - back.z) * inverse_travel.z).min(F::splat(limit)));
            let first = stack.len();
            let fractions = enter.row();
            for lane in leave.lt(enter).lanes().others() {
                let mut at = stack.len();
                stack.push((fractions[lane], node.children[lane]));
                while at > first && stack[at - 1].0 < fractions[lane] {
                    stack.swap(at - 1, at);
                    at -= 1;
                }
            }
        }
        limit
    }
}

/// A box of half-size `half` that moves along `ray`, as far as the fraction `limit`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BoxCast {
    pub ray: Ray,
    pub half: Vec3,
    pub limit: f32,
}

impl BoxCast {
    pub fn of_point(ray: Ray, limit: f32) -> Self {
        Self { ray, half: Vec3::ZERO, limit }
    }

    /// The fractions between which the moving box meets `bounds`, if it does.
    pub fn span_in(&self, bounds: Aabb) -> Option<[f32; 2]> {
        let margin = self.half + self.ray.tolerance();
        let inverse_travel = self.ray.inverse_travel();
        let low = (bounds.min - margin - self.ray.origin) * inverse_travel;
        let high = (bounds.max + margin - self.ray.origin) * inverse_travel;
        let enter = low.min(high).max_element().max(0.0);
        let leave = low.max(high).min_element().min(self.limit);
        (enter <= leave).then_some([enter, leave])
    }
}
