//! A gap is passed if the body fits, and not otherwise.

use std::f32::consts::TAU;

use ae3d_core::random::Random;
use ae3d_crowd::LevelMesh;
use glam::Vec2;

use crate::*;

const CASES: u32 = 36;

/// A figure in a closed room with one gap, and its goal outside.
#[derive(Debug)]
struct Case {
    ground: f32,
    /// The middle of the gap's inner mouth, and the way out.
    mouth: Vec2,
    out: Vec2,
    radius: f32,
    gap: f32,
    thickness: f32,
    is_mesh: bool,
    goal_is_a_crowd: bool,
    /// How far to the side of the gap the figure and the goal are.
    aside: [f32; 2],
}

impl Case {
    fn new(number: u32, fits: bool) -> Self {
        let random = Random::new(19).fork(number);
        let between = |draw: u32, low: f32, high: f32| low + (high - low) * random.fraction(draw);
        let ground = [20.0, 60.0, 200.0, 1000.0, 20.0, 8000.0][number as usize % 6];
        let radius = [0.2, 0.2, between(0, 0.1, 0.7)][random.word(1) as usize % 3];
        Self {
            ground,
            mouth: Vec2::new(between(2, -1.0, 1.0), between(3, -1.0, 1.0)) * (ground / 2.0 - 8.0),
            out: Vec2::from_angle(between(4, 0.0, TAU)),
            radius,
            gap: 2.0 * radius + if fits { 0.15 } else { -0.01 },
            thickness: [0.0, 0.2, between(5, 0.3, 2.0)][random.word(6) as usize % 3],
            is_mesh: ground < 8000.0 && random.word(7).is_multiple_of(2),
            goal_is_a_crowd: (number / 6).is_multiple_of(2),
            aside: [8, 9].map(|draw| between(draw, -2.0, 2.0)),
        }
    }

    fn at(&self, out: f32, aside: f32) -> [f32; 2] {
        (self.mouth + self.out * out + self.out.perp() * aside).into()
    }

    fn settings(&self) -> Settings {
        let mut rings = vec![vec![self.at(-4.0, -4.0), self.at(-4.0, 4.0)]];
        for side in [-1.0, 1.0] {
            let (near, far) = (side * self.gap / 2.0, side * 4.0);
            rings.push(vec![self.at(-4.0, far), self.at(0.0, far)]);
            rings.push(vec![
                self.at(0.0, near),
                self.at(self.thickness, near),
                self.at(self.thickness, far),
                self.at(0.0, far),
            ]);
        }

        let mut settings = ground([self.ground; 2]);
        if self.is_mesh {
            let sides = rings.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
            let quads = sides.map(|(&[ax, az], &[bx, bz])| {
                [[ax, 0.0, az], [bx, 0.0, bz], [bx, 3.0, bz], [ax, 3.0, az]]
            });
            settings.level = LevelMesh::new(quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]));
        } else {
            settings.obstacles = rings.into_iter().map(Obstacle::Polygon).collect();
        }

        let goal = self.at(self.thickness + 3.0, self.aside[1]);
        let to = if self.goal_is_a_crowd { Goal::nearest_of(1) } else { Goal::fixed(goal) };
        send(&mut settings, 1, point(self.at(-2.5, self.aside[0])), to).radius = self.radius;
        if self.goal_is_a_crowd {
            settings.groups.push(standing(1, point(goal)));
        }
        settings
    }

    /// Whether the figure was told that there is no route, and whether it got out.
    fn outcome(&self) -> (bool, bool) {
        let mut run = AuditedCrowd::new(&self.settings());
        let is_out = |run: &AuditedCrowd| {
            (Vec2::from(place(&run.figures()[0])) - self.mouth).dot(self.out) > self.thickness + 0.5
        };
        for _ in 0..12 {
            if !is_out(&run) {
                run.wait(1);
            }
        }
        (run.crowd.stranded(0) == 1, is_out(&run))
    }
}

#[test]
fn a_gap_with_15_cm_to_spare_is_passed_at_any_offset_and_angle_on_any_ground() {
    // The last few are gaps whose nodes are slivers.
    for case in (0..CASES).chain([174, 408, 744, 889, 1368]).map(|number| Case::new(number, true)) {
        assert_eq!(case.outcome(), (false, true), "{case:?}");
    }
}

#[test]
fn a_gap_that_is_narrower_than_the_body_is_not() {
    for case in (0..CASES).map(|number| Case::new(number, false)) {
        assert_eq!(case.outcome(), (true, false), "{case:?}");
    }
}

#[test]
fn a_wide_crowd_with_the_same_goal_changes_nothing_for_a_narrow_one() {
    let mut settings = ground([60.0, 20.0]);
    settings.obstacles = door(1.0, 0.3, 20.0);
    send(&mut settings, 20, Rect::new([-8.0, 0.0], [6.0; 2]), Goal::fixed([20.0, 0.0]));
    let mut giants = Group::new(2, [Rect::new([-25.0, 7.0], [4.0; 2])]);
    (giants.radius, giants.goal, giants.speed) = (0.6, Some(0), 0.1);
    settings.groups.push(giants);
    let mut run = AuditedCrowd::new(&settings);
    assert_eq!([0, 1].map(|group| run.crowd.stranded(group)), [0, 2]);
    run.wait(35);
    assert!(run.figures().iter().all(|it| (it.position[0] > 1.0) == (it.group == 0)));
}

#[test]
fn no_arch_of_bodies_blocks_a_narrow_door_for_good() {
    for (width, seed) in
        [0.55, 0.6, 0.7, 0.8].into_iter().flat_map(|width| (0..3).map(move |seed| (width, seed)))
    {
        let mut settings = ground([20.0, 10.0]);
        settings.seed = seed;
        settings.obstacles = door(width, 0.2, 10.0);
        send(&mut settings, 80, Rect::new([-3.5, 0.0], [6.0; 2]), Goal::fixed([5.0, 0.0]).exit());
        let mut run = AuditedCrowd::new(&settings);
        run.wait(300);
        assert_eq!(run.crowd.counters().exited, 80, "{width} m, seed {seed}");
    }
}

#[test]
fn a_crowd_drains_through_a_long_neck_two_bodies_wide() {
    let mut settings = ground([70.0, 10.0]);
    settings.obstacles = door(0.8, 4.0, 10.0);
    send(&mut settings, 180, Rect::new([-8.5, 0.0], [7.0, 10.0]), Goal::fixed([30.0, 0.0]));
    let mut run = AuditedCrowd::new(&settings);
    run.wait(260);
    assert!(run.figures().iter().all(|it| it.position[0] > 2.0));
}
