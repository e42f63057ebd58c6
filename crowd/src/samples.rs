//! Small crowds that between them use every part of every pass. Tests run them, and so does the check of a device.

use crate::Condition::*;
use crate::{
    Attack, Gait, Goal, Group, Health, LevelMesh, Obstacle, Projectile, Rect, Relief, Settings,
    Slab, Source, State, Steering,
};

/// A little of everything at about 2 figures a square metre: hunters with two gaits and an idle clip,
/// larger wanderers among them, a building on a pavement, and a thin wall.
pub fn town(count: usize) -> Settings {
    let side = (count as f32 / 2.0 + 200.0).sqrt();
    let ground = Rect::new([0.0; 2], [side; 2]);
    let mut settings = Settings::new(ground);
    settings.obstacles.push(Obstacle::Box(Rect::new([-6.0, 6.0], [5.0; 2])));
    settings.obstacles.push(Obstacle::Box(Rect::new([5.0, -4.0], [0.0, 6.0])));
    settings.slabs.push(Slab::new(Rect::new([-6.0, 6.0], [9.0; 2]), 0.15));
    settings.goals.push(Goal::hunted([0.0; 2]));

    let mut hunters = Group::new(count - count / 4, [ground]);
    hunters.goal = Some(0);
    hunters.gaits = vec![Gait::new(1, 1.2, 1.0), Gait::new(2, 0.9, 1.1)];
    hunters.idle = Some(Gait::new(3, 0.0, 2.0));
    let mut wanderers = Group::new(count / 4, [ground]);
    wanderers.radius = 0.25;
    wanderers.kind = 5;
    settings.groups = vec![hunters, wanderers];
    settings
}

/// Hunters at 372 a square metre.
pub fn crush(count: usize) -> Settings {
    let mut settings = Settings::new(Rect::new([0.0; 2], [100.0, 8.0]));
    settings.goals.push(Goal::hunted([0.0; 2]));
    let mut hunters =
        Group::new(count, [Rect::new([-30.0, 0.0], [count as f32 / (372.0 * 4.0), 4.0])]);
    hunters.goal = Some(0);
    settings.groups.push(hunters);
    settings
}

/// The town with every kind of state, condition and obstacle: its hunters chase the wanderers, who flee
/// and are turned.
pub fn outbreak(count: usize) -> Settings {
    let mut settings = town(count);
    settings.obstacles.push(Obstacle::Polygon(vec![[8.0, 8.0], [14.0, 9.0], [10.0, 13.0]]));
    let hill = Rect::new([-10.0; 2], [12.0; 2]);
    settings.relief = Some(Relief::new(hill, 3, vec![0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0]));
    settings.goals.extend([Goal::nearest_of(0), Goal::nearest_of(1)]);
    settings.columns = vec![1.0];

    let mut hunters = vec![
        State::new("hunt", Steering::Seek).on([Chance(2.0), Sparser(3.0)], 1).on([Noise], 3),
        State::new("chase", Steering::Seek).on([Within(0.3)], 2).on([Beyond(5.0)], 0),
        State::new("bite", Steering::Seek).on([After(0.3)], 1),
        State::new("reel", Steering::Coast).on([Denser(1.0), After(0.2)], 0),
    ];
    hunters[1].goal = Some(2);
    hunters[2].goal = Some(2);
    hunters[2].attack = Some(Attack { column: Some(0), damage: 0.4, ..Attack::new(0.1, 0.4) });
    hunters[2].clips = vec![Gait::once(4, 0.3)];
    let mut prey = vec![
        State::new("flee", Steering::Flee).on([Blow], 1),
        State::new("cower", Steering::Stand).on([Below { column: 0, value: 0.0 }], 0),
    ];
    prey[1] = prey[1].clone().on([Above { column: 0, value: 0.0 }, After(0.1)], 0);
    prey[0].goal = Some(1);
    prey[1].transitions[0].join = Some(0);
    settings.groups[0].states = hunters;
    settings.groups[1].states = prey;
    settings
}

/// The town under a deck with a ramp. Runners come in on the deck, among some who stand, and leave by two exits.
pub fn storeys(count: usize) -> Settings {
    let mut settings = town(count);
    let sheet = |[x, y]: [[f32; 2]; 2], z: f32| {
        let corner = |end: usize, z: f32| [x[end], y[end], z];
        [[corner(0, -z), corner(0, z), corner(1, z)], [corner(0, -z), corner(1, z), corner(1, -z)]]
    };
    let sheets = [sheet([[-10.0, 4.0], [3.0; 2]], 10.0), sheet([[4.0, 10.0], [3.0, 0.0]], 2.0)];
    settings.level = LevelMesh::new(sheets.into_iter().flatten());
    settings.groups.iter_mut().for_each(|group| group.floor = Some(0.0));
    let porch = Goal::area(Rect::new([-8.0, -8.0], [2.0; 2]));
    settings.goals.extend([porch.exit(), Goal::fixed([12.0, 0.0]).exit(), Goal::any_of(0)]);
    settings.choices.push(vec![1, 2]);

    let deck = Rect::new([1.0, -2.0], [14.0, 12.0]);
    let runners = Group { goal: Some(3), speed: 4.0, ..Group::new(40, [deck]) };
    let states = vec![State::new("stand", Steering::Stand)];
    settings.groups.extend([runners, Group { states, ..Group::new(60, [deck]) }]);
    settings.sources.push(Source::new(2, deck, 10.0));
    settings
}

/// The town as two teams, mingled: spears and a few giants against bows.
pub fn battle(count: usize) -> Settings {
    let mut settings = town(count);
    settings.goals.extend([Goal::nearest_enemy_of(0), Goal::nearest_enemy_of(1)]);
    settings.columns = vec![0.0];
    settings.groups.push(Group { radius: 0.8, height: 4.0, ..Group::new(12, [settings.ground]) });

    let blow = |reach| Attack { column: Some(0), damage: 0.6, ..Attack::new(0.1, reach) };
    let shot = Attack { projectile: Some(Projectile::new(15.0, 3.0)), ..blow(20.0) };
    let club = Attack { sweep: 1.0, knockback: 4.0, ..blow(1.0) };
    for (group, (team, attack)) in
        settings.groups.iter_mut().zip([(0, blow(1.5)), (1, shot), (0, club)])
    {
        group.team = Some(team);
        group.goal = Some(1 + usize::from(team));
        group.health = Some(Health::new(0, 3.0));
        group.states = vec![
            State::new("advance", Steering::Seek).on([Marching(false), InReach], 1),
            State {
                attack: Some(attack),
                ..State::new("attack", Steering::Stand).on([After(0.3)], 0)
            },
        ];
    }
    settings
}
