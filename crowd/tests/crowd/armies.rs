//! Teams that fight: blows, projectiles and the dead.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use ae3d_crowd::{Attack, Formation, Gait, Health, Projectile, Transition};

use super::meshes::Blockout;
use super::*;

const SPEAR: (f32, f32) = (25.0, 1.5);

fn blow((damage, reach): (f32, f32)) -> Attack {
    let mut attack = Attack::new(0.4, reach);
    attack.column = Some(0);
    attack.damage = damage;
    attack
}

fn bow(reach: f32, spread: f32) -> Attack {
    let mut attack = blow((30.0, reach));
    attack.projectile = Some(Projectile::new(40.0, spread));
    attack
}

/// A ground whose first two goals are the enemies of teams 0 and 1.
pub fn battlefield(size: [f32; 2]) -> Settings {
    let mut settings = ground(size);
    settings.goals = [0, 1].map(Goal::nearest_enemy_of).into();
    settings.columns = vec![0.0];
    settings
}

/// A group of a team that stands or seeks its enemies, and attacks them if it has an attack.
pub fn army(
    team: u8,
    count: usize,
    area: Rect,
    steering: Steering,
    attack: Option<Attack>,
) -> Group {
    let mut group = Group::new(count, [area]);
    group.team = Some(team);
    group.goal = Some(team.into());
    group.health = Some(Health::new(0, 100.0));
    let ready = [Condition::Marching(false), Condition::InReach];
    group.states =
        vec![State::new("advance", steering).on(ready, 1), State::new("attack", Steering::Stand)];
    group.states[1].attack = attack;
    group.states[1].transitions.push(Transition::new([Condition::After(1.2)], 0));
    group
}

pub fn spears(team: u8, count: usize, area: Rect, steering: Steering) -> Group {
    army(team, count, area, steering, Some(blow(SPEAR)))
}

/// An attacker of team 0 at a point, and a figure of team 1 at another.
fn duel(attack: Attack, [from, to]: [[f32; 2]; 2]) -> Settings {
    let mut settings = battlefield([200.0, 40.0]);
    settings.groups.push(army(0, 1, point(from), Steering::Stand, Some(attack)));
    settings.groups.push(army(1, 1, point(to), Steering::Stand, None));
    settings
}

fn hits(settings: &Settings, seconds: usize) -> usize {
    let events = AuditedCrowd::new(settings).events(seconds * TICKS_PER_SECOND);
    events
        .iter()
        .filter(|event| matches!(event, Event::AttackLanded { victim: Some(_), .. }))
        .count()
}

fn alive(run: &AuditedCrowd, group: usize) -> usize {
    run.crowd.figures().filter(|figure| figure.group == group).count()
}

/// Fights until one of two groups is gone, and gives the other.
fn winner(settings: &Settings) -> usize {
    let mut run = AuditedCrowd::new(settings);
    for _ in 0..240 {
        run.wait(1);
        if let Some(loser) = (0..2).find(|&group| alive(&run, group) == 0) {
            return 1 - loser;
        }
    }
    panic!("{} still stand against {}", alive(&run, 0), alive(&run, 1));
}

#[test]
fn a_blow_lands_at_any_reach_and_no_further() {
    for reach in [0.3, 1.5, 3.5, 6.0, 30.0, 150.0] {
        let [within, beyond] = [-0.1, 0.1]
            .map(|more| duel(blow((1.0, reach)), [[-90.0, 0.0], [-89.6 + reach + more, 0.0]]));
        assert_eq!((hits(&within, 2), hits(&beyond, 2)), (2, 0), "at {reach} m");
    }
}

#[test]
fn a_blow_needs_a_clear_line_and_its_reach_counts_height() {
    let mut settings = duel(blow(SPEAR), [[-0.4, 0.0], [0.4, 0.0]]);
    settings.obstacles.push(wall([0.0; 2], [0.2, 12.0]));
    // One that swings whatever is in the way.
    settings.groups[0].states[0].transitions[0].conditions.clear();
    assert_eq!(hits(&settings, 2), 0);
    settings.obstacle_tops = vec![0.8];
    assert_eq!(hits(&settings, 2), 2);

    for (height, expected) in [(1.2, 2), (2.5, 0)] {
        let mut settings = duel(blow(SPEAR), [[-0.8, 0.0], [0.3, 0.0]]);
        settings.level = Blockout::default().block([0.0, 5.0], [0.0, height], [-5.0, 5.0]).mesh();
        assert_eq!(hits(&settings, 2), expected, "at {height} m");
    }
}

#[test]
fn an_attacker_faces_its_victim_when_the_blow_falls() {
    for (attack, metres) in [(blow(SPEAR), 1.2), (bow(80.0, 0.0), 50.0)] {
        let mut settings = duel(attack, [[0.0; 2], [metres, 0.0]]);
        settings.groups[0].yaw = Some(-FRAC_PI_2);
        let mut run = AuditedCrowd::new(&settings);
        while run.crowd.projectiles().len() == 0 && run.crowd.column(0).unwrap()[1] == 100.0 {
            assert!(run.events(1).len() < 3 && run.crowd.counters().ticks < 100);
        }
        let off = (run.crowd.figure(0).unwrap().yaw - FRAC_PI_2 + PI).rem_euclid(TAU) - PI;
        assert!(off.abs() < 0.1, "{off}");
        assert_eq!((run.crowd.target(0), run.crowd.target(1)), (Some(1), Some(0)));
    }
}

#[test]
fn the_dead_stay_where_they_fell_and_are_in_nobodys_way() {
    let mut settings = duel(blow(SPEAR), [[-5.0, 0.0], [0.0; 2]]);
    settings.groups[0].states[0].steering = Steering::Seek;
    settings.groups[1].deaths = vec![Gait::once(3, 1.0)];
    settings.groups.push(army(1, 1, point([20.0, 0.0]), Steering::Stand, None));
    let mut run = AuditedCrowd::new(&settings);
    let deaths = |events: Vec<Event>| {
        let deaths = events.into_iter().filter_map(|event| match event {
            Event::Died { id, killer, .. } => Some((id, killer)),
            _ => None,
        });
        deaths.collect::<Vec<_>>()
    };
    assert_eq!(deaths(run.events(10 * TICKS_PER_SECOND)), [(1, Some(0))]);
    for _ in 0..10 {
        run.wait(1);
        assert!(run.crowd.figure(0).unwrap().position[2].abs() < 0.1);
    }
    assert!(run.crowd.figure(0).unwrap().position[0] > 5.0);
    let corpse = run.crowd.corpses().next().unwrap();
    assert_eq!((corpse.id, corpse.group, corpse.position), (1, 1, [0.0; 3]));

    run.crowd.column_mut(0).unwrap()[2] = 0.0;
    run.crowd.kill(0).unwrap();
    assert_eq!(deaths(run.events(1)), [(0, None), (2, None)]);
    assert_eq!((run.crowd.counters().figures, run.crowd.counters().dead), (0, 3));
}

#[test]
fn only_those_with_health_die_by_themselves_and_a_transition_kills_any() {
    let mut settings = duel(blow((500.0, 1.0)), [[0.0; 2], [1.0, 0.0]]);
    settings.groups[1].health = None;
    assert_eq!(hits(&settings, 4), 3);
    let mut fatal = Transition::new([Condition::Blow], 0);
    fatal.dies = true;
    settings.groups[1].states[0].transitions.push(fatal);
    assert_eq!(hits(&settings, 4), 1);
}

#[test]
fn a_projectile_arcs_leads_its_mark_and_clears_a_wall() {
    let mut settings = duel(bow(80.0, 0.0), [[-35.0, 0.0], [35.0, -15.0]]);
    settings.goals.push(Goal::fixed([35.0, 19.0]));
    settings.groups[1].states.clear();
    settings.groups[1].goal = Some(2);
    let mut run = AuditedCrowd::new(&settings);
    let mut highest = 0.0_f32;
    while run.crowd.counters().dead == 0 && run.crowd.counters().ticks < 600 {
        run.events(1);
        highest = run.crowd.projectiles().map(|shot| shot.position[1]).fold(highest, f32::max);
    }
    assert!(run.crowd.counters().dead == 1 && (5.0..7.0).contains(&highest), "{highest}");

    let mut settings = duel(bow(80.0, 0.0), [[-20.0, 0.0], [20.0, 0.0]]);
    settings.obstacles.push(wall([0.0; 2], [1.0, 40.0]));
    assert_eq!(hits(&settings, 6), 0);
    settings.obstacle_tops = vec![8.0];
    assert!(hits(&settings, 6) >= 2);
}

#[test]
fn a_projectile_hits_whatever_is_in_the_way() {
    // A friend stands before the mark, and another just before the archer.
    let mut settings = duel(bow(80.0, 0.0), [[-15.0, 0.0], [15.0, 0.0]]);
    settings
        .groups
        .extend([-14.0, 14.0].map(|x| army(0, 1, point([x, 0.0]), Steering::Stand, None)));
    let mut run = AuditedCrowd::new(&settings);
    run.wait(2);
    assert_eq!(run.crowd.column(0).unwrap(), [100.0, 100.0, 100.0, 70.0]);

    // A wall rises while one is in the air.
    while run.crowd.projectiles().all(|shot| shot.position[0] > -5.0) {
        run.events(1);
    }
    let before = run.crowd.column(0).unwrap().to_vec();
    run.crowd.add_obstacle(&wall([0.0; 2], [0.1, 40.0])).unwrap();
    run.wait(2);
    assert_eq!((run.crowd.column(0).unwrap(), run.crowd.projectile_records()), (&before[..], 1));
}

fn mirrored(counts: [usize; 2], seed: u64) -> Settings {
    let mut settings = battlefield([50.0, 40.0]);
    settings.seed = seed;
    for (team, x) in [(0, -8.0), (1, 8.0)] {
        let area = Rect::new([x, 0.0], [8.0, 16.0]);
        settings.groups.push(spears(team, counts[usize::from(team)], area, Steering::Seek));
    }
    settings
}

#[test]
fn equal_armies_each_win_often_and_twice_the_numbers_always_wins() {
    let wins: usize = (1..=40).map(|seed| winner(&mirrored([50; 2], seed))).sum();
    assert!((12..=28).contains(&wins), "{wins} of 40");
    for seed in 1..=4 {
        assert_eq!([[80, 40], [40, 80]].map(|counts| winner(&mirrored(counts, seed))), [0, 1]);
    }
}

#[test]
fn archers_on_a_wall_beat_the_same_archers_in_the_open() {
    for (seed, on_the_wall) in [(1, 0), (2, 1), (3, 0), (4, 1)] {
        let mut settings = battlefield([120.0, 60.0]);
        settings.seed = seed;
        settings.level = Blockout::default().block([18.0, 22.0], [0.0, 6.0], [-22.0, 22.0]).mesh();
        for team in 0..2 {
            let area =
                Rect::new([if team == on_the_wall { 20.0 } else { -25.0 }, 0.0], [3.0, 40.0]);
            settings.groups.push(army(team, 60, area, Steering::Stand, Some(bow(80.0, 2.0))));
        }
        assert_eq!(winner(&settings), usize::from(on_the_wall));
    }
}

#[test]
fn a_melee_has_a_front_whose_wings_wrap_round() {
    let mut settings = battlefield([80.0, 80.0]);
    for (team, x, count, files, yaw) in
        [(0, -9.0, 600, 60, FRAC_PI_2), (1, 9.0, 200, 16, -FRAC_PI_2)]
    {
        let mut group = spears(
            team,
            count,
            point([x, 0.0]),
            if team == 0 { Steering::Seek } else { Steering::Stand },
        );
        group.formation = Some(Formation::new(files, 1.0));
        group.yaw = Some(yaw);
        group.health = Some(Health::new(0, 1e6));
        settings.groups.push(group);
    }
    let mut run = AuditedCrowd::new(&settings);
    run.wait(40);

    let attackers = || run.crowd.figures().filter(|figure| figure.group == 0);
    let is_inside =
        |figure: &Figure| (figure.position[0] - 9.0).abs() < 5.0 && figure.position[2].abs() < 7.0;
    assert_eq!(attackers().filter(is_inside).count(), 0);
    let fighting: Vec<Figure> = attackers().filter(|figure| figure.state == 1).collect();
    assert!((60..300).contains(&fighting.len()), "{} fight", fighting.len());
    for side in [-1.0, 1.0] {
        assert!(fighting.iter().any(|it| it.position[2] * side > 7.5 && it.position[0] > 8.0));
    }
    assert!(run.nearer_than(0.3) < 0.01);
}

#[test]
fn a_giant_wades_through_a_crowd_and_costs_it_no_more_pairs() {
    let mut settings = ground([60.0, 20.0]);
    settings.groups.push(standing(800, Rect::new([0.0; 2], [16.0, 20.0])));
    let mut alone = AuditedCrowd::new(&settings);
    alone.wait(1);

    let giant = send(&mut settings, 1, point([-12.0, 0.0]), Goal::fixed([25.0, 0.0]));
    giant.radius = 1.0;
    giant.speed_spread = 0.0;
    let mut run = AuditedCrowd::new(&settings);
    run.wait(1);
    assert!(run.crowd.counters().pairs < alone.crowd.counters().pairs * 11 / 10);
    for _ in 0..30 {
        run.wait(1);
        let giant = run.crowd.figure(800).unwrap();
        assert_eq!(run.crowd.within(place(&giant), 0.8).count(), 1);
    }
    assert!(run.crowd.figure(800).unwrap().position[0] > 10.0);
}
