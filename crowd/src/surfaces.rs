//! Where a body can stand, asked exactly of a level's triangles and the ground under them.

use ae3d_core::lanes::{GroundVec, Scalar};
use ae3d_core::math::direction;
use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::mesh::{LevelMesh, Triangle};
use crate::rect::Rect;
use crate::relief::Relief;

/// A step or a slope that is modelled at exactly the limit is within it.
const STEP_TOLERANCE_METRES: f32 = 0.005;
const SLOPE_TOLERANCE: f32 = 1.002;
/// A point this far outside a triangle, as a part of its size, is on it. None then falls between two.
const EDGE_TOLERANCE: f32 = 1e-4;
/// Surfaces that are nearer than this are the same one.
const SAME_HEIGHT_METRES: f32 = 0.001;

/// What a body can climb, and what it can pass under.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mobility {
    /// The steepest floor, as its rise in a metre.
    pub slope: f32,
    pub step: f32,
    pub headroom: f32,
}

impl Mobility {
    pub fn new(slope_degrees: f32, step: f32, height: f32) -> Self {
        let way = direction::<Scalar>(slope_degrees / 360.0);
        // Heights are rounded so that figures of nearly one size share their floors.
        let height = (height * 10.0).round() / 10.0 - STEP_TOLERANCE_METRES;
        Self {
            slope: way.x / way.z * SLOPE_TOLERANCE + 1e-4,
            step: step + STEP_TOLERANCE_METRES,
            headroom: height.max(2.0 * step + 0.1),
        }
    }

    /// Heights that differ by more than this are on different floors. It is more than a step, and less than
    /// lies between two floors that are one above the other.
    pub fn floor_gap(self) -> f32 {
        self.headroom / 2.0
    }

    /// Across a gap of more than this, a figure's own height tells which floor it is on, even in mid-step.
    pub fn parting_gap(self) -> f32 {
        self.floor_gap().max(2.0 * self.step + 0.05)
    }

    pub fn climbs(self, slope: Vec2) -> bool {
        slope.length_squared() <= self.slope * self.slope
    }
}

/// The plane of a triangle that is not upright.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane {
    point: Vec3,
    /// How far it rises in a metre along X and along Z.
    pub slope: Vec2,
}

impl Plane {
    pub fn of(&[a, b, c]: &Triangle) -> Option<Self> {
        let normal = (b - a).cross(c - a);
        let slope = -normal.xz() / normal.y;
        slope.is_finite().then_some(Self { point: a, slope })
    }

    pub fn height_at(&self, at: Vec2) -> f32 {
        self.point.y + self.slope.dot(at - self.point.xz())
    }
}

/// Every surface of a level: its mesh, and the *base*, which is the relief or else the plane y = 0.
#[derive(Clone, Debug)]
pub(crate) struct Surfaces {
    pub mesh: LevelMesh,
    pub relief: Option<Relief>,
}

impl Surfaces {
    pub fn is_flat(&self) -> bool {
        self.mesh.is_empty() && self.relief.is_none()
    }

    /// The height and the slope of the base.
    pub fn base(&self, at: Vec2) -> (f32, Vec2) {
        let Some(relief) = &self.relief else { return (0.0, Vec2::ZERO) };
        let (height, slope) = relief.height_and_slope(GroundVec::splat(Scalar, at.into()));
        (height, Vec2::new(slope.x, slope.z))
    }

    /// Triangles of the base that cover an area.
    pub fn base_triangles(&self, area: Rect) -> Vec<Triangle> {
        let Some(relief) = &self.relief else {
            let [a, b, c, d] = area.corners().map(|[x, z]| Vec3::new(x, 0.0, z));
            return vec![[a, c, b], [a, d, c]];
        };
        let mut triangles = Vec::new();
        relief.triangles_in(area, &mut triangles);
        triangles
    }

    /// Whether a test holds for a surface over a point. It is given the height, and whether that is gentle enough
    /// to stand on. Surfaces outside the two heights may be left out.
    fn any_over(
        &self,
        mobility: Mobility,
        at: Vec2,
        heights: [f32; 2],
        mut test: impl FnMut(f32, bool) -> bool,
    ) -> bool {
        let (height, slope) = self.base(at);
        test(height, mobility.climbs(slope))
            || self.mesh.any_in(Rect::point(at.into()), heights, |triangle| {
                covers(triangle, at)
                    && Plane::of(triangle).is_some_and(|plane| {
                        test(plane.height_at(at), mobility.climbs(plane.slope))
                    })
            })
    }

    /// The height at which a body ends up that steps to a point from a floor at `y`, if it can.
    pub fn step_to(&self, mobility: Mobility, at: Vec2, y: f32) -> Option<f32> {
        let [low, high] = [y - mobility.step, y + mobility.step];
        let mut floor = f32::NEG_INFINITY;
        let mut ceiling = f32::INFINITY;
        let is_blocked =
            self.any_over(mobility, at, [low, high + mobility.headroom], |height, is_gentle| {
                if height > high {
                    ceiling = ceiling.min(height);
                } else if is_gentle {
                    floor = floor.max(height);
                }
                ceiling - floor.max(low) < mobility.headroom
            });
        (!is_blocked && floor >= low).then_some(floor)
    }

    /// The floors over a point, from the nearest to `y` on, or with none from the highest down.
    pub fn floors(
        &self,
        mobility: Mobility,
        at: Vec2,
        y: Option<f32>,
    ) -> impl Iterator<Item = f32> {
        let rank = move |height: f32| (y.map_or(-height, |y| (height - y).abs()), height);
        let mut last = (f32::NEG_INFINITY, 0.0);
        let gentle = std::iter::from_fn(move || {
            let mut next = (f32::INFINITY, 0.0);
            self.any_over(mobility, at, [f32::MIN, f32::MAX], |height, is_gentle| {
                if is_gentle && last < rank(height) && rank(height) < next {
                    next = rank(height);
                }
                false
            });
            last = next;
            next.0.is_finite().then_some(next.1)
        });
        gentle.filter(move |&height| {
            self.mesh.is_empty()
                || self
                    .step_to(mobility, at, height)
                    .is_some_and(|it| it - height < SAME_HEIGHT_METRES)
        })
    }

    /// The first of those floors, or the base where there is none.
    pub fn floor_height(&self, mobility: Mobility, at: Vec2, y: Option<f32>) -> f32 {
        self.floors(mobility, at, y).next().unwrap_or_else(|| self.base(at).0)
    }

    /// No surface over an area is higher than this.
    pub fn top_of(&self, area: Rect) -> f32 {
        let mut top = self.relief.as_ref().map_or(0.0, |relief| relief.top_of(area));
        self.mesh.any_in(area, [top, f32::MAX], |triangle| {
            top = triangle.iter().map(|corner| corner.y).fold(top, f32::max);
            false
        });
        top
    }

    /// Whether a short line passes through a triangle, or ends under the base.
    pub fn cut(&self, from: Vec3, to: Vec3) -> bool {
        let heights = [from.y.min(to.y), from.y.max(to.y)];
        to.y < self.base(to.xz()).0
            || self.mesh.any_in(Rect::around(&[from, to]), heights, |it| pierces(from, to, it))
    }
}

/// Whether a point of the ground lies under a triangle.
fn covers(triangle: &Triangle, at: Vec2) -> bool {
    let [a, b, c] = triangle.map(|corner| corner.xz() - at);
    let parts = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    let whole = parts.element_sum();
    // One that is upright but for rounding covers nothing.
    whole.abs() > 1e-7 && (parts / whole).min_element() >= -EDGE_TOLERANCE
}

/// Whether a line segment meets a triangle, by the signs of tetrahedra.
fn pierces(from: Vec3, to: Vec3, triangle: &Triangle) -> bool {
    let [a, b, c] = triangle.map(|corner| corner - from);
    let along = to - from;
    let parts = Vec3::new(along.dot(b.cross(c)), along.dot(c.cross(a)), along.dot(a.cross(b)));
    let whole = parts.element_sum();
    let reached = a.dot(b.cross(c)) * whole.signum();
    let least = (parts * whole.signum()).min_element();
    whole != 0.0 && (0.0..=whole.abs()).contains(&reached) && least >= -EDGE_TOLERANCE * whole.abs()
}
