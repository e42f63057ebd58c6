//! Times each pass: `cargo bench -p ae3d-crowd -- [CASE] [FIGURES] [THREADS] [TICKS] [scalar]`.
//!
//! CASE is `field`, `city`, `strip`, `floors` or `all`. Each time is the least over the last half of the ticks.

use std::error::Error;
use std::time::Instant;

use ae3d_core::instance::Instance;
use ae3d_crowd::Condition::{After, Beyond, Blow, Sparser, Within};
use ae3d_crowd::{
    self as crowd, Crowd, CullView, Goal, Group, LevelMesh, Obstacle, Rect, Settings, Slab, State,
    Steering, VisiblePatches,
};
use ae3d_jobs::Pool;

const FIGURES_PER_SQUARE_METRE: f32 = 2.0;

/// Wanderers on open ground.
fn field(count: usize) -> Settings {
    let ground = Rect::new([0.0; 2], [(count as f32 / FIGURES_PER_SQUARE_METRE).sqrt(); 2]);
    let mut settings = Settings::new(ground);
    settings.groups.push(Group::new(count, [ground]));
    settings
}

/// Hunters in the streets between square blocks, with crates on the pavements.
fn city(count: usize) -> Settings {
    const PITCH: f32 = 56.0;
    const BUILDING: f32 = 40.0;
    const PROPS_PER_BLOCK: usize = 24;
    let per_block = (PITCH * PITCH - BUILDING * BUILDING) * FIGURES_PER_SQUARE_METRE;
    let half = ((count as f32 / per_block).sqrt() / 2.0).ceil() as i32;
    let ground = Rect::new([0.0; 2], [2.0 * half as f32 * PITCH; 2]);
    let mut settings = hunt(ground, Group::new(count, [ground]));
    for block in (-half..half).flat_map(|x| (-half..half).map(move |z| [x, z])) {
        let centre = block.map(|index| (index as f32 + 0.5) * PITCH);
        settings.obstacles.push(Obstacle::Box(Rect::new(centre, [BUILDING; 2])));
        settings.slabs.push(Slab::new(Rect::new(centre, [BUILDING + 5.0; 2]), 0.12));
        for place in 0..PROPS_PER_BLOCK {
            let along = (place / 4) as f32 * 7.0 - 17.0;
            let kerb = BUILDING / 2.0 + 2.0;
            let [x, z] = [[along, kerb], [along, -kerb], [kerb, along], [-kerb, along]][place % 4];
            let corners = [[0.4, 0.1], [-0.1, 0.4], [-0.4, -0.1], [0.1, -0.4]];
            let outline = corners.map(|it| [centre[0] + x + it[0], centre[1] + z + it[1]]);
            settings.obstacles.push(Obstacle::Polygon(outline.into()));
        }
    }
    settings
}

/// Hunters crushed into one street, whatever their number.
fn strip(count: usize) -> Settings {
    let area = Rect::new([-80.0, 0.0], [240.0, 5.6]);
    hunt(Rect::new([5.0, 0.0], [570.0, 12.0]), Group::new(count, [area]))
}

/// Hunters on the four floors of a grid of car parks, which have pillars and a ramp to each floor.
fn floors(count: usize) -> Settings {
    const PITCH: f32 = 72.0;
    const HALF: f32 = 28.0;
    const STOREY: f32 = 3.0;
    let per_block = (3.0 * 4.0 * HALF * HALF + PITCH * PITCH) * FIGURES_PER_SQUARE_METRE;
    let across = (count as f32 / per_block).sqrt().ceil() as i32;
    let ground = Rect::new([0.0; 2], [across as f32 * PITCH; 2]);

    let mut triangles = Vec::new();
    let mut decks = Vec::new();
    for block in 0..across * across {
        let [x, z] = [block % across, block / across]
            .map(|it| (it as f32 + 0.5 - across as f32 / 2.0) * PITCH);
        decks.push(Rect::new([x, z], [2.0 * HALF; 2]));
        let mut quad = |corners: [[f32; 3]; 4]| {
            let [a, b, c, d] = corners.map(|it| [x + it[0], it[1], z + it[2]]);
            triangles.extend([[a, b, c], [a, c, d]]);
        };
        for [under, y] in (1..4).map(|floor| [floor - 1, floor].map(|it| it as f32 * STOREY)) {
            let strip = |from: [f32; 2], to: [f32; 2], [near, far]: [f32; 2]| {
                [
                    [from[0], from[1], near],
                    [from[0], from[1], far],
                    [to[0], to[1], far],
                    [to[0], to[1], near],
                ]
            };
            let side = [HALF, HALF + 4.0];
            quad(strip([-HALF, y], [HALF, y], [-HALF, HALF]));
            quad(strip([-6.0, under], [6.0, y], side));
            quad(strip([-12.0, y], [-6.0, y], side));
            quad(strip([6.0, y], [12.0, y], side));
        }
        for pillar in 0..36 {
            let [x, z] = [pillar % 6, pillar / 6].map(|it| it as f32 * 10.0 - 25.0);
            let corners =
                [[x - 0.3, z - 0.3], [x + 0.3, z - 0.3], [x + 0.3, z + 0.3], [x - 0.3, z + 0.3]];
            for side in 0..4 {
                let [[ax, az], [bx, bz]] = [corners[side], corners[(side + 1) % 4]];
                quad([
                    [ax, 0.0, az],
                    [bx, 0.0, bz],
                    [bx, 3.0 * STOREY, bz],
                    [ax, 3.0 * STOREY, az],
                ]);
            }
        }
    }

    let upstairs =
        (count as f32 * 4.0 * HALF * HALF * FIGURES_PER_SQUARE_METRE / per_block) as usize;
    let mut settings = hunt(ground, Group::new(count - 3 * upstairs, [ground]));
    settings.level = LevelMesh::new(triangles);
    settings.goals[0].floor = Some(0.0);
    settings.groups[0].floor = Some(0.0);
    for floor in 1..4 {
        let mut group = settings.groups[0].clone();
        (group.count, group.areas, group.floor) =
            (upstairs, decks.clone(), Some(floor as f32 * STOREY));
        settings.groups.push(group);
    }
    settings
}

/// With the transitions that the zombie tests most.
fn hunt(ground: Rect, mut hunters: Group) -> Settings {
    let mut settings = Settings::new(ground);
    settings.goals.push(Goal::hunted([0.0; 2]));
    hunters.goal = Some(0);
    hunters.states = vec![
        State::new("hunt", Steering::Seek)
            .on([Blow], 2)
            .on([Within(0.5), Beyond(-0.5)], 2)
            .on([After(1.0), Within(14.0), Sparser(1.5)], 2)
            .on([Beyond(400.0)], 1),
        State::new("wander", Steering::Wander).on([Blow], 2).on([Within(300.0)], 0),
        State::new("attack", Steering::Seek).on([After(1.3)], 0),
    ];
    settings.groups.push(hunters);
    settings
}

fn measure(
    case: &str,
    pool: &Pool,
    settings: &Settings,
    ticks: usize,
) -> Result<(), Box<dyn Error>> {
    let started = Instant::now();
    let mut horde = Crowd::new(pool, settings)?;
    let start_ms = started.elapsed().as_secs_f64() * 1e3;
    let mut records = vec![Instance::default(); horde.capacity()];
    let (view, mut visible) = (CullView::default(), VisiblePatches::default());

    let names =
        ["sort", "survey", "navigate", "separate", "behave", "step", "audit", "cull", "pack"];
    let mut least_ms = names.map(|_| f64::INFINITY);
    for tick in 0..ticks {
        if !settings.goals.is_empty() {
            horde.move_goal_on_floor(0, [tick as f32 * 0.05, 0.0, 0.0])?;
        }
        let mut times = least_ms.iter_mut();
        let mut time = |pass: &mut dyn FnMut()| {
            let started = Instant::now();
            pass();
            if let Some(least) = times.next().filter(|_| tick >= ticks / 2) {
                *least = least.min(started.elapsed().as_secs_f64() * 1e3);
            }
        };
        time(&mut || crowd::sort(pool, &mut horde));
        time(&mut || crowd::survey(pool, &mut horde));
        time(&mut || crowd::navigate(pool, &horde));
        time(&mut || crowd::separate(pool, &horde));
        time(&mut || crowd::behave(pool, &mut horde));
        time(&mut || crowd::step(pool, &mut horde));
        time(&mut || crowd::audit(pool, &mut horde));
        crowd::turnover(&mut horde);
        time(&mut || crowd::cull(pool, &horde, &view, &mut visible));
        time(&mut || _ = crowd::pack(pool, &horde, &view, &visible, &mut records));
    }

    let crowd::Counters { figures, pairs, jumps, .. } = horde.counters();
    print!("{case} figures={figures} threads={} start_ms={start_ms:.0}", pool.threads());
    names.iter().zip(least_ms).for_each(|(name, ms)| print!(" {name}={ms:.2}"));
    let total = least_ms.iter().sum::<f64>();
    println!(" total={total:.2} pairs={pairs} jumps={jumps} hash={:016x}", horde.hash());
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    // Cargo adds `--bench`.
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let word = |index: usize| arguments.get(index).map(String::as_str);
    let number = |index, default| word(index).map_or(Ok(default), str::parse::<usize>);
    let (count, pool, ticks) = (number(1, 1_000_000)?, Pool::new(number(2, 0)?)?, number(3, 120)?);

    for (case, mut settings) in [
        ("field", field(count)),
        ("city", city(count)),
        ("strip", strip(count)),
        ("floors", floors(count)),
    ] {
        if word(0).is_none_or(|wanted| wanted == case || wanted == "all") {
            settings.scalar = word(4) == Some("scalar");
            measure(case, &pool, &settings, ticks)?;
        }
    }
    Ok(())
}
