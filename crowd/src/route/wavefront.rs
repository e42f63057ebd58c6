//! How a flood's front passes through one node: the update of Sethian's fast marching method, on a quadtree.
//!
//! The front comes from between two settled neighbours, so routes run at any angle and not only along links.

use glam::{Vec2, Vec3Swizzles};

use super::field::Aim;
use super::graph::RouteGraph;
use super::node::{Link, Node, Side};
use crate::level::{SAMPLE_METRES, Tiling};

/// Two neighbours that lie further apart than this cosine are on different ways to the goal.
const WIDEST_PAIR: f32 = -0.2;
/// The width of a stream that may be lost to the sampling of a node's sides.
const LEAK_METRES: f32 = 1.2 * SAMPLE_METRES;
/// A point to aim at is up to this far beyond its portal, and this far inside the portal's ends.
const BEYOND_METRES: f32 = 0.5;
const JAMB_METRES: f32 = 0.08;
/// Before a corner, figures close in on a point that is this many of their node's sizes ahead of its centre.
const CORNER_SIZES: f32 = 1.5;
/// A node whose centre is nearer than this to a portal is a sliver along a wall, which figures aim along and not into.
const SLIVER_METRES: f32 = 0.18;
/// A portal costs the second for each metre that it is narrower than the first, so that routes take the middle of
/// a gap and do not brush its jamb.
const NARROW_METRES: f32 = 0.2;
const NARROW_COST: f32 = 3.0;

/// What a flood knows of a node.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Label {
    /// The flood that last touched it. To any other it is blank.
    pub flood: u32,
    /// See [`mark`].
    pub marks: u32,
    /// Of the way from its centre. Until it is settled, this is a guess that orders the front.
    pub cost: f32,
    /// How fast the cost falls, and in which direction.
    pub downhill: Vec2,
    /// The length of the way.
    pub metres: f32,
    /// An index into the flood's seeds.
    pub seed: u32,
}

/// The bits of [`Label::marks`].
pub(super) mod mark {
    pub const SETTLED: u32 = 1;
    /// No neighbour has offered a better way than ending here.
    pub const SEEDED: u32 = 2;
    /// Its seed can be seen from all of it.
    pub const IN_SIGHT: u32 = 4;
    /// And nothing on that line costs more than open ground.
    pub const STRAIGHT: u32 = 8;
    /// The goal cannot be reached from it.
    pub const NO_ROUTE: u32 = 16;
    /// Its distance from a threat is known, and the way to safety is now sought.
    pub const ESCAPING: u32 = 32;
}

impl Label {
    #[inline]
    pub fn has(&self, marks: u32) -> bool {
        self.marks & marks == marks
    }
}

/// A settled neighbour, as a point on the front.
#[derive(Clone, Copy, Debug)]
pub(super) struct Upwind {
    pub link: Link,
    /// From the node's centre.
    offset: Vec2,
    cost: f32,
}

/// The best way out of a node.
pub(super) struct Descent {
    pub cost: f32,
    /// A unit vector.
    pub direction: Vec2,
    /// The neighbour that it owes most to, and any other.
    pub parent: Upwind,
    other: Option<Upwind>,
}

/// One node, and the flood around it.
pub(super) struct Wavefront<'a> {
    pub graph: &'a RouteGraph,
    pub tiling: &'a Tiling,
    pub node: &'a Node,
    pub labels: &'a [Label],
    pub flood: u32,
    /// The marks of a neighbour that the front has passed.
    pub settled: u32,
}

impl Wavefront<'_> {
    #[inline]
    pub fn settled(&self, link: Link) -> Option<&Label> {
        Some(&self.labels[link.to()])
            .filter(|label| label.flood == self.flood && label.has(self.settled))
    }

    /// `unit_cost` is that of a metre of the node.
    pub fn descent(&self, unit_cost: f32, upwind: &mut Vec<Upwind>) -> Option<Descent> {
        upwind.clear();
        upwind.extend(self.graph.links(self.node).iter().filter_map(|&link| self.upwind(link)));
        let alone = upwind.iter().map(|it| (it.cost + unit_cost * it.offset.length(), *it));
        let (cost, parent) = alone.min_by(|a, b| a.0.total_cmp(&b.0))?;

        let mut best = Descent {
            cost,
            direction: parent.offset.normalize_or(parent.link.side().outwards()),
            parent,
            other: None,
        };
        for &other in upwind.iter().filter(|it| it.link.to() != parent.link.to()) {
            if let Some((cost, direction)) =
                between(parent, other, unit_cost).filter(|it| it.0 < best.cost)
            {
                best = Descent { cost, direction, parent, other: Some(other) };
            }
        }
        Some(best)
    }

    #[inline]
    fn upwind(&self, link: Link) -> Option<Upwind> {
        let label = self.settled(link)?;
        let other = &self.graph.nodes[link.to()];
        let mut offset = (other.centre - self.node.centre).xz();
        let mut cost = label.cost;
        // A wider neighbour is met straight across, or routes would bend towards its centre.
        if other.quad.size > self.node.quad.size && other.is_convex {
            let along = 1 - link.side().axis();
            cost = (cost + label.downhill[along] * offset[along]).max(0.0);
            offset[along] = 0.0;
        }
        if !self.node.is_plain {
            let [first, end] = self.node.shared(link.side(), other);
            cost += NARROW_COST * (NARROW_METRES - (end - first) as f32 * SAMPLE_METRES).max(0.0);
        }
        Some(Upwind { link, offset, cost })
    }

    /// Whether all who cross the node in a direction, from wherever they come in, go out by links that are `open`.
    /// That is so if as wide a stream goes out as comes in.
    pub fn drains(&self, direction: Vec2, open: impl Fn(Link) -> bool) -> bool {
        let (mut balance, mut drained) = (0.0, 0.0);
        for &link in self.graph.links(self.node) {
            let [first, end] = self.node.shared(link.side(), &self.graph.nodes[link.to()]);
            let flow = link.side().outwards().dot(direction) * (end - first) as f32 * SAMPLE_METRES;
            if flow < 0.0 {
                balance += flow;
            } else if open(link) {
                drained += flow;
            }
        }
        drained > 0.0 && drained + balance > -LEAK_METRES
    }

    /// Where figures in the node should head. They keep parallel where they can, so that a stream keeps its width.
    pub fn aim(&self, descent: &Descent) -> Aim {
        let Descent { direction, parent, other, .. } = *descent;
        let main_axis = usize::from(direction.y.abs() > direction.x.abs());
        let leads_on = |link: Link| {
            link.side().axis() != main_axis
                || (self.settled(link).is_some() && self.depth(link) > SLIVER_METRES)
        };
        let keeps_parallel = if self.node.is_plain {
            leads_on(parent.link)
        } else {
            self.node.is_convex && self.drains(direction, leads_on)
        };
        if keeps_parallel {
            let next = &self.graph.nodes[parent.link.to()];
            let nears_a_corner =
                next.quad.size < self.node.quad.size || (self.node.is_full && !next.is_full);
            let ahead =
                self.node.centre.xz() + direction * (self.node.quad.metres() * CORNER_SIZES);
            return if nears_a_corner { Aim::Point(ahead) } else { Aim::Direction(direction) };
        }

        let passes = |it: &Upwind| {
            let side = it.link.side();
            let [from, to] = self
                .node
                .portal(side, &self.graph.nodes[it.link.to()], self.tiling)
                .map(|end| end[1 - side.axis()]);
            direction.dot(side.outwards()) > 0.1
                && (from..=to).contains(&self.crossing(it.link, direction, 0.0))
        };
        let (exit, towards) = match [Some(parent), other].into_iter().flatten().find(passes) {
            Some(exit) => (exit.link, direction),
            None => (parent.link, parent.offset.normalize_or_zero()),
        };
        Aim::Point(self.beyond(exit, towards))
    }

    /// How far a neighbour's centre lies beyond the side that it is on.
    fn depth(&self, link: Link) -> f32 {
        let on_the_side = self.node.on_side(link.side(), 0, self.tiling);
        (self.graph.nodes[link.to()].centre.xz() - on_the_side).dot(link.side().outwards())
    }

    /// Where along its side a line from the centre is, so far beyond that.
    fn crossing(&self, link: Link, direction: Vec2, beyond: f32) -> f32 {
        let side = link.side();
        let centre = self.node.centre.xz();
        let metres =
            (self.node.on_side(side, 0, self.tiling) - centre).dot(side.outwards()) + beyond;
        (centre + direction * metres / direction.dot(side.outwards()).max(0.01))[1 - side.axis()]
    }

    /// Where the way from a settled node's centre leaves it.
    fn far_end(&self, id: usize) -> Vec2 {
        let node = &self.graph.nodes[id];
        let (centre, onwards) = (node.centre.xz(), self.labels[id].downhill);
        let exits = Side::ALL.into_iter().filter_map(|side| {
            let [first, end] = node.opening(side);
            let [from, to] = [first, end].map(|along| node.on_side(side, along, self.tiling));
            let outwards = onwards.dot(side.outwards());
            let reach = (from - centre).dot(side.outwards()) / outwards;
            (first < end && outwards > 0.0).then(|| {
                (reach, (centre + onwards * reach).clamp(from, to).midpoint(from.midpoint(to)))
            })
        });
        exits.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(centre, |(_, exit)| exit)
    }

    /// A point past a portal, and square with it, so that one who meets a jamb on the way slides towards the portal.
    fn beyond(&self, link: Link, direction: Vec2) -> Vec2 {
        let side = link.side();
        let along = 1 - side.axis();
        let [from, to] = self.node.portal(side, &self.graph.nodes[link.to()], self.tiling);
        if self.depth(link) < SLIVER_METRES {
            return self.far_end(link.to());
        }
        let depth =
            if self.node.is_convex { self.depth(link).min(BEYOND_METRES) } else { SLIVER_METRES };
        let jamb = JAMB_METRES.min((to[along] - from[along]) / 2.0);

        let mut point = from + side.outwards() * depth;
        point[along] =
            self.crossing(link, direction, depth).max(from[along] + jamb).min(to[along] - jamb);
        point
    }
}

/// The cost and the direction of the best way through the line between two points, if that passes between them.
#[inline]
fn between(a: Upwind, b: Upwind, unit_cost: f32) -> Option<(f32, Vec2)> {
    let facing = a.offset.dot(b.offset);
    let are_apart = facing < 0.0
        && facing * facing
            > WIDEST_PAIR * WIDEST_PAIR * a.offset.length_squared() * b.offset.length_squared();
    if are_apart || a.link.side() == b.link.side().opposite() {
        return None;
    }
    let (along, length) = (b.offset - a.offset).normalize_and_length();
    let sine = (a.cost - b.cost) / (unit_cost * length);
    let depth = a.offset.perp_dot(along).abs();
    let slant = depth / (1.0 - sine * sine).sqrt();
    let metres = slant * sine - a.offset.dot(along);
    // A front that is too steep to come from between them gives NaN, which fails this too.
    (slant > 0.0 && metres > 0.0 && metres < length).then(|| {
        (
            a.cost + (b.cost - a.cost) * (metres / length) + unit_cost * slant,
            (a.offset + along * metres) / slant,
        )
    })
}
