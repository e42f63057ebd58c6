//! Times wanderers on a GPU that draws nothing: `cargo bench -p ae3d-crowd-gpu -- [FIGURES]`.
//!
//! It gives each pass beside its floor, which is its bytes over the rate at which a kernel copies. It also gives the
//! time of a tick, and of a job that makes no queries, the same ones in each tick or new ones, there and on the CPU. Each time is a median, in milliseconds.

use std::collections::BTreeMap;
use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use ae3d_core::instance::Instance;
use ae3d_core::random::Random;
use ae3d_crowd::device::BLOCK;
use ae3d_crowd::{Crowd, CullView, Group, Rect, Settings};
use ae3d_crowd_gpu::CrowdPipelines;
use ae3d_gpu::{DeviceOptions, Gpu, PipelineRegistry, Resource, shader};
use ae3d_jobs::Pool;

const FIGURES_PER_SQUARE_METRE: f32 = 2.0;
const TICKS: u32 = 120;
const QUERIES: u32 = 1000;
const QUERY_METRES: f32 = 1.5;
/// The least that each pass reads and writes for a figure. A figure's nine columns are 36 bytes, and its sums 12.
const PASS_BYTES: [(&str, usize); 4] = [
    ("tick/sort", 36 + 36),
    ("tick/separate", 12 + 12),
    ("tick/step", 36 + 12 + 36),
    ("frame/pack", 36 + 16 + size_of::<Instance>()),
];

type Result<T> = std::result::Result<T, Box<dyn Error>>;
/// What chooses the queries of a tick, if it has any.
type SeedOfTick = fn(u32) -> Option<u32>;

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1e3
}

/// The bytes that a kernel reads and writes in a millisecond.
fn bandwidth(gpu: &Gpu, bytes: u64) -> Result<f64> {
    const COPIES: u64 = 1000;
    let [from, to] = [gpu.device_buffer(bytes)?, gpu.device_buffer(bytes)?];
    let mut registry = PipelineRegistry::new(gpu, &[])?;
    let pipeline = registry.compute(shader!("bandwidth.main"))?;
    registry.build(&[], 1)?;
    let buffer_at = |binding: u32| Some(Resource::Buffer([&from, &to][binding as usize].clone()));
    let sets = registry.descriptor_sets(buffer_at)?;
    let blocks = (bytes / size_of::<[u32; 4]>() as u64).div_ceil(BLOCK.into()) as u32;

    let copy_ms = |copies: u64| -> Result<f64> {
        let started = Instant::now();
        gpu.read_back::<u32>(1, |commands, _| {
            commands.use_descriptor_sets(&sets);
            for _ in 0..copies {
                commands.dispatch_linear(&pipeline, blocks);
                commands.barrier();
            }
        })?;
        Ok(started.elapsed().as_secs_f64() * 1e3)
    };
    // The first use of a buffer is slow, and a submission has a cost of its own.
    copy_ms(COPIES)?;
    Ok((2 * COPIES * bytes) as f64 / (copy_ms(2 * COPIES)? - copy_ms(COPIES)?))
}

fn time_passes(pool: &Pool, gpu: &Gpu, crowd: &mut Crowd) -> Result<()> {
    let stream = gpu.device_buffer((crowd.slots() * size_of::<Instance>()) as u64)?;
    let bytes_per_ms = bandwidth(gpu, stream.size())?;
    println!("figures={} bandwidth_gb_s={:.0}", crowd.slots(), bytes_per_ms / 1e6);

    let mut times: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
    for _ in 0..TICKS {
        crowd.tick(pool);
        crowd.pack_on_device(pool, &CullView::default(), &stream, 0);
        for span in crowd.take_device_spans() {
            let ms = (span.time.end - span.time.start).as_secs_f64() * 1e3;
            times.entry(span.name).or_default().push(ms);
        }
    }
    for (name, bytes) in PASS_BYTES {
        let ms = median(times.remove(name).ok_or("a pass was not timed")?);
        println!("{name} ms={ms:.2} floor={:.2}", (bytes * crowd.slots()) as f64 / bytes_per_ms);
    }
    Ok(())
}

/// Searches some places, and sets the velocities of some figures. `random` chooses both.
fn ask_and_edit(crowd: &mut Crowd, side: f32, random: Random) {
    let figures = crowd.counters().figures as f32;
    for query in 0..QUERIES {
        let [x, z, id] = [0, 1, 2].map(|part| random.fraction(3 * query + part));
        let near = crowd.within([(x - 0.5) * side, (z - 0.5) * side], QUERY_METRES);
        black_box(near.map(|figure| figure.speed).sum::<f32>());
        _ = black_box(crowd.set_velocity((id * figures) as u32, [1.0, 0.0]));
    }
}

fn time_queries(pool: &Pool, crowd: &mut Crowd, side: f32, place: &str) {
    print!("{place}");
    let kinds: [(&str, SeedOfTick); 3] = [("none", |_| None), ("same", |_| Some(0)), ("new", Some)];
    for (name, seed) in kinds {
        let (mut ticks, mut jobs) = (Vec::new(), Vec::new());
        for tick in 0..TICKS {
            ticks.push(milliseconds(|| crowd.tick(pool)));
            let random = seed(tick).map(|seed| Random::new(seed.into()));
            jobs.push(milliseconds(|| {
                random.into_iter().for_each(|it| ask_and_edit(crowd, side, it))
            }));
        }
        print!(" {name}_tick={:.2} {name}_job={:.2}", median(ticks), median(jobs));
    }
    println!();
}

fn main() -> Result<()> {
    // Cargo adds `--bench`.
    let count = std::env::args().skip(1).find(|word| word != "--bench");
    let count = count.map_or(Ok(4_000_000), |word| word.parse::<usize>())?;
    let side = (count as f32 / FIGURES_PER_SQUARE_METRE).sqrt();
    let mut settings = Settings::new(Rect::new([0.0; 2], [side; 2]));
    settings.groups.push(Group::new(count, [settings.ground]));

    let pool = Pool::new(0)?;
    let gpu = Gpu::headless(&DeviceOptions::default())?;
    let (pipelines, _) = CrowdPipelines::new(&gpu, &[], pool.threads())?;
    let mut crowd = Crowd::new(&pool, &settings)?;
    time_queries(&pool, &mut crowd, side, "cpu");
    crowd.move_to_device(&pool, pipelines.device()?)?;
    time_queries(&pool, &mut crowd, side, "gpu");
    time_passes(&pool, &gpu, &mut crowd)?;
    Ok(crowd.check_device()?)
}
