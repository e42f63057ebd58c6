//! The crowd as its users see it.

mod armies;
mod behaviour;
mod changes;
mod corridor;
mod gaps;
mod goals;
mod input;
mod levels;
mod memory;
mod meshes;
mod orders;
mod passing;
mod routes;
mod walking;

use ae3d_crowd::{
    Condition, Crowd, Event, Figure, Goal, Group, Obstacle, Rect, Settings, State, Steering,
};
use ae3d_jobs::Pool;

const TICKS_PER_SECOND: usize = 60;

/// A crowd that fails its test if the audit ever finds a jump.
struct AuditedCrowd {
    crowd: Crowd,
    pool: Pool,
}

impl AuditedCrowd {
    fn new(settings: &Settings) -> Self {
        let pool = Pool::new(1).unwrap();
        Self { crowd: Crowd::new(&pool, settings).unwrap(), pool }
    }

    /// In order of id.
    fn figures(&self) -> Vec<Figure> {
        let mut figures: Vec<Figure> = self.crowd.figures().collect();
        figures.sort_by_key(|figure| figure.id);
        figures
    }

    fn wait(&mut self, seconds: usize) {
        (0..seconds * TICKS_PER_SECOND).for_each(|_| self.crowd.tick(&self.pool));
        assert_eq!(self.crowd.first_jump(), None);
    }

    /// All that happens in so many ticks.
    fn events(&mut self, ticks: usize) -> Vec<Event> {
        let mut events = Vec::new();
        for _ in 0..ticks {
            self.crowd.tick(&self.pool);
            events.extend(self.crowd.events());
        }
        events
    }

    /// Shows `check` every figure before and after every tick.
    fn watch(&mut self, seconds: usize, mut check: impl FnMut(&Figure, &Figure)) {
        let mut before = self.figures();
        for _ in 0..seconds * TICKS_PER_SECOND {
            self.crowd.tick(&self.pool);
            for after in self.crowd.figures() {
                check(&before[after.id as usize], &after);
                before[after.id as usize] = after;
            }
        }
        assert_eq!(self.crowd.first_jump(), None);
    }

    /// The fraction of the figures that have a neighbour nearer than `metres`.
    fn nearer_than(&self, metres: f32) -> f32 {
        let all = self.figures();
        let near = |a: &&Figure| all.iter().any(|b| a.id != b.id && distance(a, place(b)) < metres);
        all.iter().filter(near).count() as f32 / all.len() as f32
    }
}

fn assert_still(run: &mut AuditedCrowd) {
    run.watch(2, |before, after| {
        assert_eq!((before.position, before.yaw), (after.position, after.yaw));
    });
    assert!(run.crowd.figures().all(|figure| run.crowd.state_name(&figure) == "idle"));
}

fn ground(size: [f32; 2]) -> Settings {
    Settings::new(Rect::new([0.0; 2], size))
}

fn wall(centre: [f32; 2], size: [f32; 2]) -> Obstacle {
    Obstacle::Box(Rect::new(centre, size))
}

/// A wall along x = 0 from side to side of a ground, with a door in its middle.
fn door(width: f32, thickness: f32, ground_width: f32) -> Vec<Obstacle> {
    let length = (ground_width - width) / 2.0;
    [-1.0, 1.0].map(|side| wall([0.0, side * (width + length) / 2.0], [thickness, length])).into()
}

fn standing(count: usize, area: Rect) -> Group {
    let mut group = Group::new(count, [area]);
    group.states.push(State::new("idle", Steering::Stand));
    group
}

fn point(at: [f32; 2]) -> Rect {
    Rect::new(at, [0.0; 2])
}

/// Adds a group with a goal of its own.
fn send(settings: &mut Settings, count: usize, from: Rect, to: Goal) -> &mut Group {
    let mut group = Group::new(count, [from]);
    group.goal = Some(settings.goals.len());
    settings.goals.push(to);
    settings.groups.push(group);
    settings.groups.last_mut().unwrap()
}

fn place(figure: &Figure) -> [f32; 2] {
    [figure.position[0], figure.position[2]]
}

fn distance(figure: &Figure, [x, z]: [f32; 2]) -> f32 {
    (figure.position[0] - x).hypot(figure.position[2] - z)
}

/// Square blocks 20 m across with streets of 8 m between them, one of which crosses at the origin.
fn city(blocks_each_way: i32) -> Settings {
    let mut settings = ground([56.0 * blocks_each_way as f32; 2]);
    let along = || (-blocks_each_way..blocks_each_way).map(|block| (block as f32 + 0.5) * 28.0);
    settings.obstacles.extend(along().flat_map(|x| along().map(move |z| wall([x, z], [20.0; 2]))));
    settings
}
