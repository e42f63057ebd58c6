//! Finds the walls of a level's floors: the lines that a body on them cannot cross.
//!
//! A wall is a ledge, where a floor ends, or the outline of what stands between knee and head above it. Both
//! come from the triangles' own edges, so a door keeps its width at any angle. Each such line is only a
//! candidate until the surfaces on its two sides have been probed, which is what lets the mesh be untidy.

use std::collections::HashSet;
use std::iter::once;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::facet::{Facet, Polygon};
use super::pieces::Edge;
use crate::mesh::Triangle;
use crate::rect::Rect;
use crate::surfaces::{Mobility, Plane, Surfaces};

/// The distances from a line at which its sides are probed. A narrower crack than the last is walked over.
const PROBE_METRES: [f32; 3] = [0.02, 0.1, 0.18];
/// A floor this little above a facet, such as a rug, does not hide it.
const COVER_METRES: f32 = 0.1;
/// What blocks a facet is sought this far beyond its sides, since a wall may stand in a crack.
const OVERHANG_METRES: f32 = 0.1;
/// A line is probed at this spacing, and the end of a wall is then found by so many bisections.
const SPACING_METRES: f32 = 0.25;
const BISECTIONS: u32 = 5;
/// Walls that lie within this of one line, and no further apart along it than the second, become one.
const MERGE_METRES: [f32; 2] = [0.008, 0.04];
/// A piece of floor is tested for being hidden if it is narrower than this.
const NARROW_METRES: f32 = 0.3;

/// A line on a floor that nobody there crosses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wall {
    pub from: Vec3,
    pub to: Vec3,
}

impl Wall {
    pub fn edge(self) -> Edge {
        Edge { from: self.from.xz().into(), to: self.to.xz().into() }
    }

    fn at(self, part: f32) -> Vec3 {
        self.from + (self.to - self.from) * part
    }

    /// Its ends in order, in steps that are too small to matter.
    fn rounded(self) -> [[i32; 3]; 2] {
        let step = Vec3::new(MERGE_METRES[0], COVER_METRES, MERGE_METRES[0]) / 2.0;
        let [a, b] = [self.from, self.to].map(|end| (end / step).round().as_ivec3().to_array());
        [a.min(b), a.max(b)]
    }

    fn length(self) -> f32 {
        self.from.xz().distance(self.to.xz())
    }

    /// The part of it that lies in an area.
    pub fn within(self, area: Rect) -> Option<Self> {
        let (from, to) = (self.from.xz(), self.to.xz());
        if !Rect::between(from.into(), to.into()).meets(area) {
            return None;
        }
        let (mut first, mut last) = (0.0_f32, 1.0_f32);
        for axis in (0..2).filter(|&axis| from[axis] != to[axis]) {
            let [a, b] = [area.min, area.max]
                .map(|side| (side[axis] - from[axis]) / (to[axis] - from[axis]));
            first = first.max(a.min(b));
            last = last.min(a.max(b));
        }
        (first <= last).then(|| Self { from: self.at(first), to: self.at(last) })
    }

    /// Whether any of it within an area belongs to a floor there that is between two heights.
    pub fn bounds_floor(self, area: Rect, [low, high]: [f32; 2], mobility: Mobility) -> bool {
        self.within(area).is_some_and(|Self { from, to }| {
            from.y.min(to.y) < high + mobility.floor_gap()
                && from.y.max(to.y) > low - mobility.floor_gap()
        })
    }

    /// Grows to take in another, if that continues it or lies along it.
    fn absorb(&mut self, other: Self) -> bool {
        let [beside, beyond] = MERGE_METRES;
        let length = self.length();
        let along = (self.to - self.from).xz() / length;
        let mut parts = [0.0; 2];
        for (part, end) in parts.iter_mut().zip([other.from, other.to]) {
            let offset = (end - self.from).xz();
            *part = offset.dot(along) / length;
            if offset.perp_dot(along).abs() > beside
                || (self.at(*part).y - end.y).abs() > 2.0 * COVER_METRES
            {
                return false;
            }
        }
        let (first, last) = (parts[0].min(parts[1]), parts[0].max(parts[1]));
        if first > 1.0 + beyond / length || last < -beyond / length {
            return false;
        }
        *self = Self { from: self.at(first.min(0.0)), to: self.at(last.max(1.0)) };
        true
    }
}

/// The triangles of one tile, as a body of some mobility meets them.
pub(super) struct TileTriangles<'a> {
    surfaces: &'a Surfaces,
    mobility: Mobility,
    area: Rect,
    /// The gentle triangles, and whether each is of the base.
    gentle: Vec<(Triangle, Plane, bool)>,
    steep_base: Vec<Triangle>,
    has_mesh: bool,
}

impl<'a> TileTriangles<'a> {
    pub fn new(surfaces: &'a Surfaces, mobility: Mobility, area: Rect) -> Self {
        let (gentle, steep_base) = Default::default();
        let mut tile = Self { surfaces, mobility, area, gentle, steep_base, has_mesh: false };
        let reach = area.grown(OVERHANG_METRES);
        let gentle_plane =
            |triangle: &Triangle| Plane::of(triangle).filter(|it| mobility.climbs(it.slope));
        for triangle in surfaces.base_triangles(reach) {
            match gentle_plane(&triangle) {
                Some(plane) => tile.gentle.push((triangle, plane, true)),
                None => tile.steep_base.push(triangle),
            }
        }
        surfaces.mesh.for_each_in(reach, |triangle| {
            tile.has_mesh = true;
            tile.gentle.extend(gentle_plane(triangle).map(|plane| (*triangle, plane, false)));
        });
        tile
    }

    /// Whether it is all base, and none of that too steep.
    pub fn is_open(&self) -> bool {
        !self.has_mesh && self.steep_base.is_empty()
    }

    /// The least and the greatest height of what is gentle.
    pub fn heights(&self) -> [f32; 2] {
        super::facet::span(self.gentle.iter().flat_map(|it| it.0).map(|corner| [corner.y; 2]))
    }

    /// The pieces of its floors. Some may lack headroom.
    pub fn facets(&self) -> impl Iterator<Item = Facet> {
        self.gentle.iter().filter_map(|gentle| self.facet(gentle))
    }

    fn facet(&self, (triangle, plane, is_base): &(Triangle, Plane, bool)) -> Option<Facet> {
        Facet::new(Polygon::new(triangle), *plane, *is_base)?
            .within(self.area)
            .filter(|it| !self.is_hidden(it))
    }

    /// Whether a facet is the underside of a slab, or a detail that nobody can stand on.
    fn is_hidden(&self, facet: &Facet) -> bool {
        let length = Vec2::from(facet.bounds.size()).max_element();
        let area = facet.polygon.signed_area();
        let is_narrow = area.abs() < length * NARROW_METRES / 2.0;
        let faces_down = area > 0.0;
        let centre = facet.polygon.centre();
        let spaces = if is_narrow { (length / SPACING_METRES).ceil() } else { 1.0 };
        let along_sides = facet.polygon.sides().flat_map(|[from, to]| {
            (0..spaces as u32).map(move |it| from.lerp(to, it as f32 / spaces).lerp(centre, 0.02))
        });
        (is_narrow || faces_down) && !once(centre).chain(along_sides).any(|it| self.is_floor(it))
    }

    /// Whether a body stands at a point, and not on something over it.
    fn is_floor(&self, point: Vec3) -> bool {
        let floor = self.surfaces.step_to(self.mobility, point.xz(), point.y);
        floor.is_some_and(|floor| (floor - point.y).abs() < COVER_METRES)
    }

    pub fn walls(&self) -> Vec<Wall> {
        let mut walls = Vec::new();
        if self.is_open() {
            return walls;
        }
        let mut sides: Vec<SideKey> =
            self.gentle.iter().flat_map(|it| SideKey::of(&it.0)).collect();
        sides.sort_unstable();

        let mut outlines = Vec::new();
        for gentle in &self.gentle {
            let Some(facet) = self.facet(gentle) else { continue };
            self.add_ledges(&gentle.0, &sides, &mut walls);
            let reach = facet.bounds.grown(OVERHANG_METRES);
            let mut add = |other: &Triangle| self.add_outline(&facet, other, &mut outlines);
            let [low, high] = facet.heights;
            self.surfaces.mesh.any_in(reach, [low, high + self.mobility.headroom], |other| {
                add(other);
                false
            });
            if !facet.is_base {
                self.steep_base.iter().filter(|it| Rect::around(*it).meets(reach)).for_each(add);
            }
        }
        // The boards of a stack lie on the same few lines from above.
        let mut seen = HashSet::new();
        outlines.retain(|line| seen.insert(line.rounded()));
        for line in outlines {
            let [near, .., far] = PROBE_METRES;
            let across = side_of(line);
            let is_open_beside = |point: Vec3| {
                let beside = |metres: f32| self.is_floor(point + across * metres);
                beside(near)
                    || beside(-near)
                    || (self.is_crack(point) && (beside(far) || beside(-far)))
            };
            add_parts_where(line, is_open_beside, &mut walls);
        }
        merged(walls)
    }

    /// Whether there is headroom at a point but no floor.
    fn is_crack(&self, point: Vec3) -> bool {
        !self
            .surfaces
            .cut(point - Vec3::Y * self.mobility.step, point + Vec3::Y * self.mobility.headroom)
    }

    /// Adds the parts of a triangle's sides beyond which there is nothing to step to.
    fn add_ledges(&self, triangle: &Triangle, sides: &[SideKey], walls: &mut Vec<Wall>) {
        for (corner, key) in SideKey::of(triangle).into_iter().enumerate() {
            if sides.binary_search(&key.mirrored()).is_ok() {
                continue;
            }
            let side = Wall { from: triangle[corner], to: triangle[(corner + 1) % 3] };
            let Some(line) = side.within(self.area) else { continue };
            let across = side_of(side);
            let outwards = across * -across.dot(triangle[(corner + 2) % 3] - side.from).signum();
            let is_ledge = |point: Vec3| {
                let leads_on = |metres: f32| {
                    self.surfaces
                        .step_to(self.mobility, (point + outwards * metres).xz(), point.y)
                        .is_some()
                };
                !PROBE_METRES.into_iter().any(leads_on)
                    && self.is_floor(point - outwards * PROBE_METRES[0])
            };
            add_parts_where(line, is_ledge, walls);
        }
    }

    /// Adds the outline of the part of a triangle that is in the way of a body on a facet.
    fn add_outline(&self, facet: &Facet, other: &Triangle, lines: &mut Vec<Wall>) {
        let Some(blocker) = self.in_the_way(facet, other) else { return };
        let on_floor = |point: Vec3| point.with_y(facet.plane.height_at(point.xz()));

        let [width, depth] = Rect::around(blocker.corners()).size();
        if blocker.signed_area().abs() > MERGE_METRES[0] / 2.0 * width.max(depth) {
            lines.extend(
                blocker.sides().map(|[from, to]| Wall { from: on_floor(from), to: on_floor(to) }),
            );
            return;
        }
        // From above, an upright triangle is one line.
        let order = |a: &&Vec3, b: &&Vec3| {
            if width > depth { a.x.total_cmp(&b.x) } else { a.z.total_cmp(&b.z) }
        };
        let corners = blocker.corners().iter();
        if let (Some(&from), Some(&to)) = (corners.clone().min_by(order), corners.max_by(order)) {
            lines.push(Wall { from: on_floor(from), to: on_floor(to) });
        }
    }

    fn in_the_way(&self, facet: &Facet, other: &Triangle) -> Option<Polygon> {
        let Mobility { step, headroom, .. } = self.mobility;
        let above = |point: Vec3| point.y - facet.plane.height_at(point.xz());
        if other.iter().all(|&it| above(it) <= step)
            || other.iter().all(|&it| above(it) >= headroom)
        {
            return None;
        }
        let mut blocker = Polygon::new(other).within(facet.bounds.grown(OVERHANG_METRES))?;
        let turn = facet.polygon.signed_area().signum();
        for [from, to] in facet.polygon.sides() {
            let inwards = (to - from).xz().perp().normalize_or_zero() * turn;
            blocker = blocker.clipped(|it| (it - from).xz().dot(inwards) + OVERHANG_METRES)?;
        }
        blocker = blocker.clipped(|it| headroom - above(it))?;
        let over_the_knee = blocker.clipped(|it| above(it) - step)?;

        // A steep bank blocks from its foot, or feet would sink into it.
        let is_gentle = Plane::of(other).is_some_and(|it| self.mobility.climbs(it.slope));
        if is_gentle {
            Some(over_the_knee)
        } else {
            blocker.clipped(|it| above(it) - step.min(COVER_METRES))
        }
    }
}

/// A triangle's side, by the bits of its ends in order, and by which hand the triangle lies on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SideKey([[u32; 3]; 2], bool);

impl SideKey {
    fn of(triangle: &Triangle) -> [Self; 3] {
        let [a, b, c] = *triangle;
        let faces_up = (b - a).cross(c - a).y > 0.0;
        [[a, b], [b, c], [c, a]].map(|side| {
            // Adding zero makes -0 and 0 the same bits.
            let [from, to] = side.map(|end| (end + 0.0).to_array().map(f32::to_bits));
            Self([from.min(to), from.max(to)], (from < to) == faces_up)
        })
    }

    /// The same side of a triangle that continues this one.
    fn mirrored(self) -> Self {
        Self(self.0, !self.1)
    }
}

/// A level unit vector across a line.
fn side_of(line: Wall) -> Vec3 {
    let across = (line.to - line.from).xz().perp().normalize_or_zero();
    Vec3::new(across.x, 0.0, across.y)
}

/// Adds the parts of a line along which a test holds.
fn add_parts_where(line: Wall, holds: impl Fn(Vec3) -> bool, walls: &mut Vec<Wall>) {
    let length = line.length();
    if length < 0.001 {
        return;
    }
    // The ends themselves lie on other triangles' sides, where a test could go either way.
    let inset = (0.01 / length).min(0.5);
    let spaces = ((length - 0.04) / SPACING_METRES).ceil().max(0.0);
    let probe = |index: u32| {
        if spaces == 0.0 { 0.5 } else { inset + (1.0 - 2.0 * inset) * index as f32 / spaces }
    };

    let mut start = holds(line.at(probe(0))).then_some(0.0);
    for index in 1..=spaces as u32 {
        if holds(line.at(probe(index))) == start.is_some() {
            continue;
        }
        let (mut same, mut changed) = (probe(index - 1), probe(index));
        for _ in 0..BISECTIONS {
            let middle = same.midpoint(changed);
            if holds(line.at(middle)) == start.is_some() {
                same = middle;
            } else {
                changed = middle;
            }
        }
        match start.take() {
            Some(start) => walls.push(Wall { from: line.at(start), to: line.at(changed) }),
            None => start = Some(same),
        }
    }
    walls.extend(start.map(|start| Wall { from: line.at(start), to: line.to }));
}

/// Joins walls that lie along one line. Long ones go first, since their directions are the surest.
fn merged(mut walls: Vec<Wall>) -> Vec<Wall> {
    walls.retain(|wall| wall.length() > 1e-4);
    loop {
        let count = walls.len();
        walls.sort_by(|a, b| b.length().total_cmp(&a.length()));
        let mut kept: Vec<(Rect, Wall)> = Vec::new();
        for wall in walls {
            let reach = Rect::around(&[wall.from, wall.to]).grown(MERGE_METRES[1]);
            let mut near = kept.iter_mut().filter(|(bounds, _)| bounds.meets(reach));
            match near.find_map(|(bounds, other)| other.absorb(wall).then_some(bounds)) {
                Some(bounds) => *bounds = bounds.union(Rect::around(&[wall.from, wall.to])),
                None => kept.push((Rect::around(&[wall.from, wall.to]), wall)),
            }
        }
        walls = kept.into_iter().map(|(_, wall)| wall).collect();
        // Each round can close the gaps that the last left between long walls.
        if walls.len() * 10 >= count * 9 {
            return walls;
        }
    }
}
