//! The ways round walls that a squad's members share.
//!
//! A member that cannot walk straight to its end takes up any trail that it can walk to, and from whose goal it
//! could walk to its end. Only if there is none is a new one sought, so one trail serves most squads.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::level::{Body, Level};
use crate::route::{FoundWay, RouteGraph};

const MAX_TRAILS: usize = 32;
/// A member looks this many points along a trail, at most, for the furthest that it can walk to.
const LOOKS: [usize; 5] = [1, 2, 4, 8, 16];
/// One that is within the first distance of its point and cannot see the next doubts the trail. Within the second
/// it goes on regardless.
const POINT_METRES: [f32; 2] = [1.5, 0.35];
/// A trail that falls short is sought again once the level has changed, and it is so many ticks old.
const PATIENCE_TICKS: u64 = 60;
/// The sine of the least bend that a member swings wide of, the tangent of the most that it does, and how far it looks.
const LEAST_BEND: f32 = 0.2;
const MAX_SWERVE: f32 = 2.0;
const SWERVE_METRES: f32 = 0.8;

/// A way that is wanted.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct TrailRequest {
    pub body: Body,
    pub from: Vec3,
    pub goal: Vec3,
}

#[derive(Debug, Serialize, Deserialize)]
struct Trail {
    number: u32,
    body: Body,
    goal: Vec3,
    way: FoundWay,
    /// The graph's versions, and the tick, when it was found.
    versions: [u32; 2],
    tick: u64,
    /// Whether a member has found it blocked. It is then dropped, once all have had their turn.
    is_broken: AtomicBool,
}

/// Where a member is on a trail.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct TrailMark {
    number: u32,
    point: usize,
}

/// A squad's trails, the oldest first.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Trails {
    all: Vec<Trail>,
    added: u32,
    request: Option<TrailRequest>,
    is_searching: bool,
}

/// A member that has walls between it and its end.
#[derive(Clone, Copy)]
pub(super) struct Walker<'a> {
    pub level: &'a Level,
    pub graph: &'a RouteGraph,
    pub feet: Vec3,
    pub end: Vec3,
    pub tick: u64,
    /// If others hold it up, a number of its own from 0 to 1.
    pub hindered: Option<f32>,
}

/// The next point of a member's way.
pub(super) struct Waypoint {
    pub mark: TrailMark,
    pub point: Vec3,
    /// Whether the way goes no further, and does not arrive.
    pub is_dead_end: bool,
}

impl Trails {
    pub fn ask(&mut self, request: TrailRequest) {
        if !self.is_searching {
            self.request.get_or_insert(request);
        }
    }

    pub fn take_request(&mut self) -> Option<TrailRequest> {
        self.is_searching |= self.request.is_some();
        self.request.take()
    }

    pub fn add(&mut self, request: TrailRequest, mut way: FoundWay, graph: &RouteGraph, tick: u64) {
        if self.all.len() == MAX_TRAILS {
            self.all.remove(0);
        }
        if way.points.is_empty() {
            way.points.push(request.from);
        }
        self.is_searching = false;
        self.added += 1;
        let TrailRequest { body, goal, .. } = request;
        let (versions, is_broken) = (graph.versions(), false.into());
        self.all.push(Trail { number: self.added, body, goal, way, versions, tick, is_broken });
    }

    pub fn stop_waiting(&mut self) {
        self.is_searching = false;
    }

    pub fn drop_broken(&mut self) {
        self.all.retain_mut(|trail| !*trail.is_broken.get_mut());
    }

    /// Goes on along a member's trail if it can, and otherwise takes up the newest that serves.
    pub fn follow(&self, walker: Walker, mark: Option<TrailMark>) -> Option<Waypoint> {
        let own = mark.and_then(|mark| {
            let trail = self.all.iter().find(|trail| trail.number == mark.number)?;
            trail.serves(walker).then(|| trail.follow(walker, mark.point))?
        });
        own.or_else(|| {
            let mut others = self.all.iter().rev().filter(|trail| trail.serves(walker));
            others.find_map(|trail| trail.follow(walker, trail.nearest(walker.feet)))
        })
    }
}

impl Walker<'_> {
    /// A point to pass, or if it is held up where the way bends on to another, one that takes it round the outside.
    /// Otherwise all would queue for the corner itself.
    fn wide_of(self, point: Vec3, beyond: Vec3) -> Vec3 {
        let Some(chance) = self.hindered else { return point };
        let ahead = (point - self.feet).xz().normalize_or_zero();
        let bend = ahead.perp_dot((beyond - point).xz().normalize_or_zero());
        let wide =
            (ahead - ahead.perp() * (bend.signum() * chance * MAX_SWERVE)).normalize_or_zero();
        let probe = self.feet + Vec3::new(wide.x, 0.0, wide.y) * SWERVE_METRES;
        let swerves =
            bend.abs() > LEAST_BEND && self.graph.walks_straight(self.level, self.feet, probe);
        if swerves { probe } else { point }
    }
}

impl Trail {
    fn serves(&self, Walker { level, graph, end, .. }: Walker) -> bool {
        self.body == graph.key.body
            && (self.goal == end || graph.walks_straight(level, self.goal, end))
    }

    fn nearest(&self, to: Vec3) -> usize {
        let away = |&index: &usize| self.way.points[index].distance_squared(to);
        (0..self.way.points.len()).min_by(|a, b| away(a).total_cmp(&away(b))).unwrap_or(0)
    }

    fn follow(&self, walker: Walker, from: usize) -> Option<Waypoint> {
        let Walker { level, graph, feet, tick, .. } = walker;
        let points = &self.way.points;
        let last = points.len() - 1;
        let is_within = |index: usize, metres| {
            (points[index] - feet).xz().length() < metres
                && (points[index].y - feet.y).abs() < level.mobility(self.body).floor_gap()
        };
        let sees = |&index: &usize| {
            is_within(index, POINT_METRES[1]) || graph.walks_straight(level, feet, points[index])
        };

        let behind = LOOKS.into_iter().map(|back| from.saturating_sub(back));
        let mut index = [from].into_iter().chain(behind).find(sees)?;
        let ahead = LOOKS.into_iter().map(|on| last.min(index + on)).take_while(sees).last();
        let has_changed = graph.versions() != self.versions;
        match ahead {
            Some(further) => index = further,
            None if is_within(index, POINT_METRES[0]) => {
                if has_changed && !graph.walks_straight(level, points[index], points[index + 1]) {
                    self.is_broken.store(true, Relaxed);
                }
                index += usize::from(is_within(index, POINT_METRES[1]));
            }
            None => {}
        }

        if !self.way.arrives && has_changed && tick > self.tick + PATIENCE_TICKS {
            self.is_broken.store(true, Relaxed);
        }
        Some(Waypoint {
            mark: TrailMark { number: self.number, point: index },
            point: walker.wide_of(points[index], points[last.min(index + LOOKS[2])]),
            is_dead_end: index == last && !self.way.arrives,
        })
    }
}
