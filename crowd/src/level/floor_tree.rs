//! Divides the floors of a square until each leaf is one plane with a few walls: a binary space partition (BSP).

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::facet::{Facet, span};
use super::point_index::{Branches, NOTHING, widest_gap};
use super::walls::Wall;
use crate::rect::Rect;
use crate::surfaces::{Mobility, Surfaces};

/// Facets that lie within this of one plane are one floor. A line must also have this much on each side.
const TOLERANCE_METRES: f32 = 0.01;
/// Nothing narrower than this is divided, nor is a tree deeper than this.
const LEAST_METRES: f32 = 0.125;
const MAX_DEPTH: u32 = 24;
/// A leaf with more walls than this is halved, until it is as narrow as the second.
const MAX_WALLS: usize = 6;
const WALLED_METRES: f32 = 1.0;
/// With up to this many facets, all their sides are tried as the dividing line.
const FEW_FACETS: usize = 4;
/// A facet with less than this part of the largest one's area is a sliver.
const SLIVER_PART: f32 = 0.25;
/// A level floor of a width between these may be a stair's tread. A narrower one is a piece of one.
const TREAD_METRES: [f32; 2] = [0.25, 0.6];

/// A piece of floor.
pub(super) struct FloorLeaf {
    /// Of its plane, at the square's least corner. The base has none, and is asked for its own.
    pub height: Option<f32>,
    pub slope: Vec2,
    /// The slope that a walker feels, which on a tread is that of the flight.
    pub grade: Vec2,
    /// Where its walls end among [`TileTrees::walls`].
    pub walls_end: usize,
}

/// The trees of a tile's squares.
#[derive(Default)]
pub(super) struct TileTrees {
    pub branches: Branches,
    pub leaves: Vec<FloorLeaf>,
    pub walls: Vec<Wall>,
}

/// A line of the ground.
#[derive(Clone, Copy)]
struct Line {
    point: Vec2,
    normal: Vec2,
}

impl Line {
    /// Across the middle of an area's longer side.
    fn halving(area: Rect) -> Self {
        let [width, depth] = area.size();
        Self { point: area.centre().into(), normal: if width > depth { Vec2::X } else { Vec2::Y } }
    }

    fn along([from, to]: [Vec3; 2]) -> Self {
        Self { point: from.xz(), normal: (to - from).xz().perp().normalize_or_zero() }
    }

    /// The facets on the fuller side, and then on both together. It is `None` if a side has none.
    fn cost(self, facets: &[Facet]) -> Option<(usize, usize)> {
        let (mut behind, mut before) = (0, 0);
        for facet in facets {
            let [least, most] = facet.polygon.extent(|it| (it.xz() - self.point).dot(self.normal));
            behind += usize::from(least < -TOLERANCE_METRES);
            before += usize::from(most > TOLERANCE_METRES);
        }
        (behind > 0 && before > 0).then_some((behind.max(before), behind + before))
    }
}

/// Builds the tree of one square.
pub(super) struct FloorTree<'a> {
    pub surfaces: &'a Surfaces,
    pub mobility: Mobility,
    /// How far from a wall a figure feels it.
    pub margin: f32,
    pub corner: Vec2,
    /// Those that are within the margin of the square.
    pub walls: &'a [Wall],
    pub out: &'a mut TileTrees,
}

impl FloorTree<'_> {
    /// Adds the tree of some facets, and gives its entry.
    pub fn branch(&mut self, facets: &mut [Facet], depth: u32) -> u32 {
        let Some(bounds) = facets.iter().map(|it| it.bounds).reduce(Rect::union) else {
            return NOTHING;
        };
        if let Some((count, y)) = widest_gap(facets, self.mobility.parting_gap(), |it| it.heights) {
            let (under, over) = facets.split_at_mut(count);
            let children = [self.branch(under, depth), self.branch(over, depth)];
            return self.out.branches.height(y, children);
        }

        let width = Vec2::from(bounds.size()).max_element();
        let single = single_floor(facets);
        let line = match single {
            _ if width < LEAST_METRES || depth == MAX_DEPTH => None,
            None => self.dividing_line(facets, bounds),
            Some(floor) => (width > WALLED_METRES
                && self.walls_of(floor, bounds).nth(MAX_WALLS).is_some())
            .then(|| Line::halving(bounds)),
        };
        let Some(Line { point, normal }) = line else {
            return self.leaf(single.unwrap_or_else(|| highest(facets, bounds)), facets, bounds);
        };
        let children = [-normal, normal].map(|side| {
            let reaches = |facet: &&Facet| {
                facet.polygon.extent(|it| (it.xz() - point).dot(side))[1] > TOLERANCE_METRES
            };
            let mut part: Vec<Facet> =
                facets.iter().filter(reaches).filter_map(|it| it.before(point, side)).collect();
            if part.is_empty() {
                part.push(*highest(facets, bounds));
                return self.leaf(&part[0], &part, bounds);
            }
            self.branch(&mut part, depth + 1)
        });
        self.out.branches.line(point - self.corner, normal, children)
    }

    fn dividing_line(&self, facets: &[Facet], bounds: Rect) -> Option<Line> {
        let centre = Vec2::from(bounds.centre());
        let best = |lines: &mut dyn Iterator<Item = Line>| {
            lines
                .filter_map(|line| Some((line.cost(facets)?, line)))
                .min_by_key(|it| it.0)
                .map(|it| it.1)
        };
        if facets.len() > FEW_FACETS {
            let away = |facet: &Facet| {
                Vec2::from(facet.bounds.centre()).distance_squared(centre)
                    + facet.bounds.square_metres()
            };
            let middle = facets.iter().min_by(|a, b| away(a).total_cmp(&away(b)))?;
            return best(
                &mut middle.polygon.sides().map(Line::along).chain([Line::halving(bounds)]),
            );
        }
        if let Some(line) =
            best(&mut facets.iter().flat_map(|it| it.polygon.sides()).map(Line::along))
        {
            return Some(line);
        }

        // They all cover the same ground. Two may be ramps one above the other, or may pass through each other.
        let top = highest(facets, bounds);
        facets.iter().find_map(|other| {
            let [least, most] = other.polygon.extent(|it| top.plane.height_at(it.xz()) - it.y);
            if least > self.mobility.parting_gap() {
                return Some(Line::halving(bounds));
            }
            let parting = top.plane.slope - other.plane.slope;
            let apart = top.plane.height_at(centre) - other.plane.height_at(centre);
            let point = centre - parting * (apart / parting.length_squared());
            let crosses = least < -TOLERANCE_METRES && most > TOLERANCE_METRES;
            crosses.then(|| Line { point, normal: parting.normalize() })
        })
    }

    /// The walls that a figure may feel on a floor within an area.
    fn walls_of(&self, floor: &Facet, bounds: Rect) -> impl Iterator<Item = Wall> {
        let reach = bounds.grown(self.margin + LEAST_METRES);
        self.walls.iter().filter_map(move |wall| {
            let near = wall.within(reach)?;
            let [from, to] = [near.from, near.to].map(|end| {
                let beside = Vec2::from(bounds.nearest(end.xz().into()));
                end.y
                    - if floor.is_base {
                        self.surfaces.base(beside).0
                    } else {
                        floor.plane.height_at(beside)
                    }
            });
            let gap = self.mobility.floor_gap();
            (from.min(to) < gap && from.max(to) > -gap).then_some(near)
        })
    }

    fn leaf(&mut self, floor: &Facet, facets: &[Facet], bounds: Rect) -> u32 {
        let walls: Vec<Wall> = self.walls_of(floor, bounds).collect();
        if floor.is_base && walls.is_empty() {
            return NOTHING;
        }
        let grade = self.flight_grade(floor, facets).unwrap_or(floor.plane.slope);
        self.out.walls.extend(walls);
        self.out.leaves.push(FloorLeaf {
            height: (!floor.is_base).then(|| floor.plane.height_at(self.corner)),
            slope: floor.plane.slope,
            grade,
            walls_end: self.out.walls.len(),
        });
        self.out.leaves.len() as u32
    }

    /// The slope of the stairs that a floor is a tread of, from the heights on either side of it.
    fn flight_grade(&self, floor: &Facet, facets: &[Facet]) -> Option<Vec2> {
        if floor.is_base || floor.plane.slope.length() > 0.05 {
            return None;
        }
        let widths =
            floor.polygon.sides().map(Line::along).filter(|it| it.normal != Vec2::ZERO).map(
                |line| {
                    let across = facets
                        .iter()
                        .map(|it| it.polygon.extent(|it| (it.xz() - line.point).dot(line.normal)));
                    let [least, most] = span(across);
                    (most - least, line.normal)
                },
            );
        let (width, across) =
            widths.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 < TREAD_METRES[1])?;

        let centre = floor.polygon.centre();
        let reach = width.max(TREAD_METRES[0]);
        let [behind, before] = [-reach, reach].map(|metres| {
            self.surfaces
                .step_to(self.mobility, centre.xz() + across * metres, centre.y)
                .unwrap_or(centre.y)
        });
        Some(across * ((before - behind) / (2.0 * reach)))
    }
}

/// The largest of some facets, if all lie in its plane or all are of the base.
fn single_floor(facets: &[Facet]) -> Option<&Facet> {
    let largest = facets
        .iter()
        .max_by(|a, b| a.bounds.square_metres().total_cmp(&b.bounds.square_metres()))?;
    let is_in_plane =
        |corner: &Vec3| (largest.plane.height_at(corner.xz()) - corner.y).abs() < TOLERANCE_METRES;
    let is_single = facets.iter().all(|it| it.is_base)
        || facets.iter().flat_map(|it| it.polygon.corners()).all(is_in_plane);
    is_single.then_some(largest)
}

/// The facet that is on top in the middle of an area. A sliver that only grazes the area does not count.
fn highest(facets: &[Facet], bounds: Rect) -> &Facet {
    let area = |facet: &Facet| facet.polygon.signed_area().abs();
    let least = facets.iter().map(area).fold(0.0, f32::max) * SLIVER_PART;
    let height =
        |facet: &Facet| facet.plane.height_at(facet.bounds.nearest(bounds.centre()).into());
    let whole = facets.iter().filter(|it| area(it) >= least);
    whole.reduce(|top, it| if height(it) > height(top) { it } else { top }).unwrap_or(&facets[0])
}
