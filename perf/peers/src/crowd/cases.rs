//! The scenes, which are the usual tests of local avoidance.

use std::f32::consts::TAU;

use glam::{UVec2, Vec2, uvec2, vec2};

use super::scene::{Aabb, Agent, Goal, Scene};

/// The distance between agents at the start, which gives 1.6 of them to a square metre.
const SPACING: f32 = 0.8;
/// The furthest that an agent starts from its place in a formation. Perfect symmetry deadlocks ORCA.
const JITTER: f32 = 0.15;
/// Turns by none to three right angles, for [`Vec2::rotate`].
const QUARTER_TURNS: [Vec2; 4] = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];

/// A scene, and how long its agents have to arrive.
#[derive(Clone, Copy)]
pub struct Case {
    pub name: &'static str,
    pub scene: fn() -> Scene,
    pub limit_seconds: u32,
}

pub const CASES: [Case; 5] = [
    Case { name: "circle", scene: circle, limit_seconds: 120 },
    Case { name: "corridor", scene: corridor, limit_seconds: 180 },
    Case { name: "crossing", scene: crossing, limit_seconds: 180 },
    Case { name: "door", scene: door, limit_seconds: 240 },
    Case { name: "blocks", scene: blocks, limit_seconds: 240 },
];

/// 100 agents on a circle 30 m across, each bound for the opposite point.
fn circle() -> Scene {
    const COUNT: usize = 100;
    let mut scene = empty(Vec2::splat(40.0));
    for index in 0..COUNT {
        let place = 15.0 * Vec2::from_angle(TAU * index as f32 / COUNT as f32);
        add_agents(&mut scene, [place], Goal { centre: -place, radius: 0.5 });
    }
    scene
}

/// Two streams of 150 that meet head on in a corridor 6 m wide.
fn corridor() -> Scene {
    let mut scene = empty(vec2(60.0, 6.0));
    for side in [-1.0, 1.0] {
        let places = formation(vec2(14.0 * side, 0.0), uvec2(25, 6));
        add_agents(&mut scene, places, Goal { centre: vec2(-27.0 * side, 0.0), radius: 3.0 });
    }
    scene
}

/// Four streams of 120 that go straight over the crossing of two streets 8 m wide.
fn crossing() -> Scene {
    let mut scene = empty(Vec2::splat(52.0));
    for turn in QUARTER_TURNS {
        scene.obstacles.push(Aabb::new(turn.rotate(Vec2::splat(15.0)), Vec2::splat(22.0)));
        let places = formation(vec2(13.0, 0.0), uvec2(15, 8)).map(|place| turn.rotate(place));
        add_agents(&mut scene, places, Goal { centre: -23.0 * turn, radius: 3.0 });
    }
    scene
}

/// 225 agents that leave a room by a door 1.6 m wide.
fn door() -> Scene {
    let mut scene = empty(vec2(32.0, 16.0));
    for side in [-1.0, 1.0] {
        scene.obstacles.push(Aabb::new(vec2(0.0, 4.4 * side), vec2(0.5, 7.2)));
    }
    let places = formation(vec2(-8.0, 0.0), uvec2(15, 15));
    add_agents(&mut scene, places, Goal { centre: vec2(8.0, 0.0), radius: 2.0 });
    scene
}

/// 2,000 agents that cross four by four blocks from all four sides, by streets 8 m wide. Each side
/// has a party for each of its five streets, which is bound for the far end of the next street but one.
fn blocks() -> Scene {
    const BLOCKS: [f32; 4] = [-21.0, -7.0, 7.0, 21.0];
    const STREETS: [f32; 5] = [-28.0, -14.0, 0.0, 14.0, 28.0];
    let mut scene = empty(Vec2::splat(84.0));
    for y in BLOCKS {
        scene.obstacles.extend(BLOCKS.map(|x| Aabb::new(vec2(x, y), Vec2::splat(6.0))));
    }
    for turn in QUARTER_TURNS {
        for (index, street) in STREETS.into_iter().enumerate() {
            let places = formation(vec2(37.0, street), uvec2(10, 10));
            let end = vec2(-30.0, STREETS[(index + 2) % STREETS.len()]);
            let goal = Goal { centre: turn.rotate(end), radius: 3.0 };
            add_agents(&mut scene, places.map(|place| turn.rotate(place)), goal);
        }
    }
    scene
}

fn empty(size: Vec2) -> Scene {
    let ground = Aabb::new(Vec2::ZERO, size);
    Scene { ground, obstacles: Vec::new(), goals: Vec::new(), agents: Vec::new() }
}

/// The points of a square lattice about a centre.
fn formation(centre: Vec2, counts: UVec2) -> impl Iterator<Item = Vec2> {
    let first = centre - (counts - 1).as_vec2() * SPACING / 2.0;
    (0..counts.element_product())
        .map(move |index| first + uvec2(index % counts.x, index / counts.x).as_vec2() * SPACING)
}

fn add_agents(scene: &mut Scene, places: impl IntoIterator<Item = Vec2>, goal: Goal) {
    for place in places {
        let start = place + jitter(scene.agents.len());
        scene.agents.push(Agent { start, goal: scene.goals.len() });
    }
    scene.goals.push(goal);
}

/// An offset from Roberts's R2 sequence, which spreads evenly and never repeats.
fn jitter(index: usize) -> Vec2 {
    let unit = (index as f32 * vec2(0.754_877_7, 0.569_840_3)).fract();
    JITTER * unit.x.sqrt() * Vec2::from_angle(TAU * unit.y)
}
