//! Times each pass: `cargo bench -p ae3d-crowd -- [CASE] [FIGURES] [THREADS] [TICKS] [scalar]`.
//!
//! CASE is `field`, `city`, `strip` or `all`. Each time is the least over the last half of the ticks.

use std::error::Error;
use std::time::Instant;

use ae3d_core::instance::Instance;
use ae3d_crowd::Condition::{After, Beyond, Blow, Sparser, Within};
use ae3d_crowd::{
    self as crowd, Crowd, CullView, Goal, Group, Obstacle, Rect, Settings, Slab, State, Steering,
    VisiblePatches,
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

/// Hunters in the streets between square blocks with pavements.
fn city(count: usize) -> Settings {
    const PITCH: f32 = 56.0;
    const BUILDING: f32 = 40.0;
    let per_block = (PITCH * PITCH - BUILDING * BUILDING) * FIGURES_PER_SQUARE_METRE;
    let half = ((count as f32 / per_block).sqrt() / 2.0).ceil() as i32;
    let ground = Rect::new([0.0; 2], [2.0 * half as f32 * PITCH; 2]);
    let mut settings = hunt(ground, Group::new(count, [ground]));
    for block in (-half..half).flat_map(|x| (-half..half).map(move |z| [x, z])) {
        let centre = block.map(|index| (index as f32 + 0.5) * PITCH);
        settings.obstacles.push(Obstacle::Box(Rect::new(centre, [BUILDING; 2])));
        settings.slabs.push(Slab::new(Rect::new(centre, [BUILDING + 5.0; 2]), 0.12));
    }
    settings
}

/// Hunters crushed into one street, whatever their number.
fn strip(count: usize) -> Settings {
    let area = Rect::new([-80.0, 0.0], [240.0, 5.6]);
    hunt(Rect::new([5.0, 0.0], [570.0, 12.0]), Group::new(count, [area]))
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

    let names = ["sort", "navigate", "separate", "behave", "step", "audit", "cull", "pack"];
    let mut least_ms = names.map(|_| f64::INFINITY);
    for tick in 0..ticks {
        if !settings.goals.is_empty() {
            horde.move_goal(0, [tick as f32 * 0.05, 0.0])?;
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

    for (case, mut settings) in
        [("field", field(count)), ("city", city(count)), ("strip", strip(count))]
    {
        if word(0).is_none_or(|wanted| wanted == case || wanted == "all") {
            settings.scalar = word(4) == Some("scalar");
            measure(case, &pool, &settings, ticks)?;
        }
    }
    Ok(())
}
