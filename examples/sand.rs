//! A million grains fall, roll down the heap that they make, and stop at their angle of repose.
//!
//! Grains do not meet each other. They meet a grid of heights, which each raises as it comes to rest.

use std::f32::consts::TAU;

use ae3d::glam::{Vec2, Vec3, Vec3Swizzles};
use ae3d::jobs::Pool;
use ae3d::stage::{Material, Member, Mesh, Stage, Swarm, SwarmId};
use ae3d::{App, Error, Scene, Time};

const SCENE: &str = "
version = 1
sky.time = 900
ground = { size = [40, 40], colour = [96, 92, 90] }
cameras.main = { eye = [2.5, 3, 8], target = [0, 1.3, 0] }
";
const GRAINS: u32 = 1_000_000;
const GRAIN_METRES: f32 = 0.022;
/// The tangent of 33 degrees.
const REPOSE: f32 = 0.65;
const CELLS: usize = 256;
const CELL_METRES: f32 = 0.05;
const FALL_SPEED: f32 = 4.0;
const ROLL_SPEED: f32 = 2.5;
/// The grains that roll are few and lie together, so only short chunks share them out.
const CHUNK: usize = 1024;

#[derive(Default)]
struct Sand {
    grains: Option<SwarmId>,
    heights: Vec<f32>,
    /// For each chunk, the cells in which its grains have stopped in this tick.
    stopped: Vec<Vec<usize>>,
}

fn cell(at: Vec2) -> usize {
    let [x, z] =
        (at / CELL_METRES + CELLS as f32 / 2.0).to_array().map(|it| (it as usize).min(CELLS - 1));
    z * CELLS + x
}

/// A fraction from 0 to 1.
fn dice(grain: u32, throw: u32) -> f32 {
    let mixed = (grain ^ throw.wrapping_mul(0x9e37_79b9)).wrapping_mul(0x846c_a68b);
    (mixed ^ mixed >> 15).wrapping_mul(0x7feb_352d) as f32 / u32::MAX as f32
}

fn build(pool: &Pool, stage: &mut Stage, sand: &mut Sand) -> Result<(), Error> {
    let grain = |index| {
        let at = Vec2::from_angle(TAU * dice(index, 1)) * 0.6 * dice(index, 2).sqrt();
        let mut grain = Member::at([at.x, 0.1 + 36.0 * index as f32 / GRAINS as f32, at.y]);
        (grain.velocity, grain.yaw) = (Vec3::NEG_Y * FALL_SPEED, TAU * dice(index, 3));
        grain.colour = [[255; 3], [255; 3], [204; 3], [255, 204, 153]][index as usize % 4];
        grain
    };
    let swarm = Swarm::new(Mesh::cuboid([GRAIN_METRES; 3], Material::new([226, 196, 140]))?, pool)?;
    let grains = Some(stage.add_swarm(swarm.shadowless(), (0..GRAINS).map(grain).collect())?);
    *sand = Sand {
        grains,
        heights: vec![0.0; CELLS * CELLS],
        stopped: vec![Vec::new(); (GRAINS as usize).div_ceil(CHUNK)],
    };
    Ok(())
}

fn pour(pool: &Pool, time: &Time, stage: &mut Stage, sand: &mut Sand) -> Result<(), Error> {
    let Sand { grains: Some(grains), heights, stopped } = sand else { return Ok(()) };
    let peak = heights.iter().copied().fold(0.0, f32::max) + GRAIN_METRES;
    let mut chunks: Vec<_> =
        stage.members(*grains)?.chunks_mut(CHUNK).zip(stopped.iter_mut()).collect();
    pool.for_each_chunk(&mut chunks[..], 1, |chunk, work| {
        let (grains, stopped) = &mut work[0];
        let numbered = grains.iter_mut().zip((chunk * CHUNK) as u32..);
        for (grain, index) in numbered.filter(|(it, _)| it.velocity != Vec3::ZERO) {
            let next_height = grain.position.y - FALL_SPEED * time.delta();
            let at = grain.position.xz();
            if next_height > peak || next_height > heights[cell(at)] + GRAIN_METRES {
                grain.velocity = Vec3::NEG_Y * FALL_SPEED;
            } else if let Some(way) = downhill(heights, at, dice(index, time.ticks() as u32)) {
                let to = at + way * ROLL_SPEED * time.delta();
                grain.velocity = (Vec3::new(to.x, heights[cell(to)] + GRAIN_METRES, to.y)
                    - grain.position)
                    / time.delta();
            } else {
                (grain.velocity, grain.position.y) =
                    (Vec3::ZERO, heights[cell(at)] + GRAIN_METRES / 2.0);
                stopped.push(cell(at));
            }
            grain.position += grain.velocity * time.delta();
        }
    });
    for cell in stopped.iter_mut().flat_map(|cells| cells.drain(..)) {
        heights[cell] += GRAIN_METRES.powi(3) / (CELL_METRES * CELL_METRES);
    }
    Ok(())
}

/// The steepest of some ways from a point, if it is steeper than sand can stand.
fn downhill(heights: &[f32], at: Vec2, luck: f32) -> Option<Vec2> {
    const REACH: f32 = 3.0 * CELL_METRES;
    let (first, sixth) = (Vec2::from_angle(luck * TAU / 6.0), Vec2::from_angle(TAU / 6.0));
    let ways = std::iter::successors(Some(first), |way| Some(way.rotate(sixth))).take(6);
    let slopes =
        ways.map(|way| (way, (heights[cell(at)] - heights[cell(at + way * REACH)]) / REACH));
    slopes
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .filter(|(_, slope)| *slope > REPOSE * 1.1)
        .map(|(way, _)| way)
}

fn main() -> Result<std::process::ExitCode, Error> {
    let app = App::new("sand").scene(Scene::parse(SCENE)?).resource(Sand::default());
    Ok(app
        .start_graph(|graph| graph.job("build", build))
        .tick_graph(|graph| graph.job("pour", pour))
        .main())
}
