//! Crowds that are loaded in the background, join a running scene, and leave it again.
//!
//! `reinforcements [MODEL]... [SWITCHES]` brings in a wave of each model in turn, or with none, of giants.

use std::collections::VecDeque;
use std::process::ExitCode;

use ae3d::assets::Cache;
use ae3d::crowd::Crowd;
use ae3d::jobs::{Pool, Task};
use ae3d::physics::World;
use ae3d::stage::Stage;
use ae3d::{App, Error, JobResult, LoadedCrowd, Ragdolls, Scene, Time};

const SCENE: &str = r#"
version = 1
sky.time = 1500
ground = { density = 1, colour = [110, 128, 84] }
crowds.horde = { count = 4000, spare = 1000 }
cameras.main = { eye = [0, 9, 26], target = [0, 0, 0] }
"#;
const WAVE: &str = r#"
count = 300
area = { centre = [0, 0], size = [30, 20] }
tint = [[220, 50, 40], [240, 170, 30], [60, 90, 220]]
"#;
const WAVE_TICKS: u64 = 300;
/// The oldest wave leaves when there are more than this.
const MAX_WAVES: usize = 2;

/// The waves to come, and those that are there.
#[derive(Default)]
struct Waves {
    /// The keys that set each kind of wave apart, the next first.
    kinds: VecDeque<String>,
    loading: Option<Task<Result<LoadedCrowd, Error>>>,
    present: VecDeque<usize>,
}

fn load(time: &Time, scene: &Scene, cache: &Cache, pool: &Pool, waves: &mut Waves) -> JobResult {
    if time.ticks() % WAVE_TICKS == 1 && waves.loading.is_none() {
        let keys = format!("{WAVE}{}", waves.kinds[0]);
        waves.kinds.rotate_left(1);
        let (scene, cache) = (scene.clone(), cache.clone());
        waves.loading =
            Some(pool.background("wave", move |pool| scene.load_crowd(&keys, &cache, pool))?);
    }
    Ok(())
}

fn arrive(
    waves: &mut Waves,
    stage: &mut Stage,
    crowd: &mut Crowd,
    ragdolls: &mut Ragdolls,
    physics: &mut World,
) -> JobResult {
    if let Some(loaded) = waves.loading.take_if(|task| task.is_finished()) {
        waves.present.push_back(stage.add_crowd(&loaded.wait()??, crowd, ragdolls)?);
    } else if waves.present.len() > MAX_WAVES
        && let Some(oldest) = waves.present.pop_front()
    {
        stage.remove_crowd(oldest, crowd, ragdolls, physics)?;
    }
    Ok(())
}

fn main() -> Result<ExitCode, Error> {
    let mut arguments = std::env::args().skip(1).peekable();
    let mut waves = Waves::default();
    while let Some(model) = arguments.next_if(|word| !word.starts_with('-')) {
        waves.kinds.push_back(format!("figure = {model:?}\nheight = 2.2"));
    }
    if waves.kinds.is_empty() {
        waves.kinds.push_back("height = 3\ntint_parts = ['shirt', 'trousers']".into());
    }

    let app = App::new("reinforcements").scene(Scene::parse(SCENE)?).resource(waves);
    Ok(app
        .tick_graph(|graph| graph.job("load_wave", load).job("arrive", arrive))
        .main_with(arguments))
}
