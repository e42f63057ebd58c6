//! Hold a crossing against ever larger waves. WASD moves, the mouse aims and fires, and the right button
//! throws a grenade.

use ae3d::crowd::{Crowd, Event, Spawn};
use ae3d::glam::{Vec2, Vec3, Vec3Swizzles};
use ae3d::physics::{Filter, Mover, World};
use ae3d::stage::{Light, Node, NodeId, Stage};
use ae3d::{App, Camera, Error, Explosion, Hud, Impacts, Input, Key, Scene, Strike, Time};

const SCENE: &str = "
version = 1
sky = { time = 1935, wetness = 1, exposure = 0.7 }
ground.colour = [104, 104, 110]
city.street_width = 16
goals.player = { follows = 'camera', radius = 1.1 }
crowds.horde = { count = 0, spare = 5000, goal = 'player' }
ragdolls = { pool = 400, deaths = 1 }
props.cover = { kind = 'crate', at = [5, 3], yaw = 80, stack = [3, 2, 1] }
cameras.player = { eye = [0, 1.7, 0], target = [10, 1.5, 0], fov = 60 }
";
const EYE: Vec3 = Vec3::new(0.0, 1.7, 0.0);
const RUN_SPEED: f32 = 4.5;
const SHOT_SECONDS: f32 = 0.12;
const GRENADE_SECONDS: f32 = 6.0;
const BITE: f32 = 0.06;
const RANGE_METRES: f32 = 200.0;
const WHITE: [u8; 3] = [255; 3];

#[derive(Default)]
struct Game {
    /// Carries the muzzle's flash.
    gun: Option<NodeId>,
    /// From 0 to 1, at which the game is lost.
    wounds: f32,
    wave: u32,
    /// The figures that have been spawned, and how many more this wave has.
    spawned: u32,
    to_come: u32,
    /// Until each weapon is ready.
    gun_seconds: f32,
    grenade_seconds: f32,
}

fn start(stage: &mut Stage, input: &mut Input, game: &mut Game) -> Result<(), Error> {
    let gun = stage.add(Node::at(EYE))?;
    *game = Game { gun: Some(gun), ..Game::default() };
    input.grab_cursor(true);
    Ok(())
}

/// Each wave comes down the four streets, once the last is dead.
fn waves(camera: &Camera, crowd: &mut Crowd, game: &mut Game) -> Result<(), Error> {
    if game.to_come == 0 && crowd.counters().figures == 0 {
        game.wave += 1;
        game.to_come = (24 * game.wave * game.wave).min(5000);
    }
    for _ in 0..game.to_come.min(8) {
        let street = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
            [(game.to_come % game.wave.min(4)) as usize];
        let [along, across] =
            [0.618_034, 0.754_878].map(|step| (game.to_come as f32 * step).fract());
        let at = camera.eye().xz()
            + street * (16.0 + 24.0 * along)
            + street.perp() * 12.0 * (across - 0.5);
        if let Some(room) = crowd.nearest_room(0, at.into()) {
            crowd.spawn(Spawn::new(0, room))?;
            game.spawned += 1;
        }
        game.to_come -= 1;
    }
    game.wounds += BITE
        * crowd.events().filter(|event| matches!(event, Event::AttackLanded { .. })).count() as f32;
    Ok(())
}

fn fight(
    time: &Time,
    input: &Input,
    camera: &Camera,
    crowd: &Crowd,
    physics: &World,
    impacts: &mut Impacts,
    game: &mut Game,
) -> Result<(), Error> {
    game.gun_seconds -= time.delta();
    game.grenade_seconds -= time.delta();
    let ray = camera.ray(camera.size() / 2.0);
    let wall = physics.cast_ray(ray.origin, ray.direction * RANGE_METRES, Filter::ALL)?;
    let reach = RANGE_METRES * wall.map_or(1.0, |hit| hit.fraction);
    let hit = crowd.cast_ray(ray.origin.into(), ray.direction.into(), reach, |_| true);
    if game.wounds < 1.0 && input.is_down(Key::MouseLeft) && game.gun_seconds <= 0.0 {
        game.gun_seconds = SHOT_SECONDS;
        match hit {
            Some(hit) => impacts
                .strike(Strike::new(hit.figure.id, ray.direction * 4.0).at(ray.at(hit.distance)))?,
            None => impacts.shoot(ray, 4.0)?,
        }
    }
    if game.wounds < 1.0 && input.was_pressed(Key::MouseRight) && game.grenade_seconds <= 0.0 {
        game.grenade_seconds = GRENADE_SECONDS;
        impacts.explode(
            Explosion::at(ray.at(hit.map_or(reach, |it| it.distance).min(30.0) - 0.3)).radius(5.0),
        )?;
    }
    Ok(())
}

/// This runs once a frame, so that the view follows the mouse at once.
fn run(
    time: &Time,
    input: &Input,
    physics: &World,
    camera: &mut Camera,
    stage: &mut Stage,
    game: &Game,
) -> Result<(), Error> {
    camera.turn(input.look() * 0.002);
    let way = Vec3::Y.cross(camera.right()) * input.axis(Key::W, Key::S)
        + camera.right() * input.axis(Key::D, Key::A);
    let velocity =
        way.normalize_or_zero() * RUN_SPEED * f32::from(game.wounds < 1.0) - Vec3::Y * 4.0;
    let feet = physics
        .move_character(&Mover::new(0.35, 1.8), camera.eye() - EYE, velocity * time.delta())?
        .position;
    camera.move_to(feet + EYE)?;
    let Some(gun) = game.gun else { return Ok(()) };
    stage.teleport(gun, camera.eye() + camera.forward() * 0.8)?;
    stage.set_light(
        gun,
        (game.gun_seconds > SHOT_SECONDS / 2.0)
            .then(|| Light::new([255, 210, 140], 6.0, 14.0).shadowless()),
    )
}

fn show(input: &Input, crowd: &mut Crowd, hud: &mut Hud, game: &mut Game) -> Result<(), Error> {
    let left = crowd.counters().figures as u32;
    hud.text(
        [0.02, 0.02],
        0.05,
        WHITE,
        format!("wave {}    {left} left    score {}", game.wave, game.spawned.saturating_sub(left)),
    );
    hud.bar([0.02, 0.97], [0.5, 0.03], [220, 40, 40], 1.0 - game.wounds);
    hud.bar(
        [0.98, 0.97],
        [0.2, 0.03],
        [240, 180, 40],
        1.0 - game.grenade_seconds / GRENADE_SECONDS,
    );
    hud.text(
        [0.5, 0.5],
        0.05,
        WHITE,
        if game.wounds < 1.0 { "+" } else { "Overrun. Enter starts again." },
    );
    if game.wounds >= 1.0 && input.was_pressed(Key::Enter) {
        let ids: Vec<u32> = crowd.figures().map(|figure| figure.id).collect();
        ids.into_iter().try_for_each(|id| crowd.remove(id).map(drop))?;
        *game = Game { gun: game.gun, ..Game::default() };
    }
    Ok(())
}

fn main() -> Result<std::process::ExitCode, Error> {
    let app = App::new("last_stand")
        .scene(Scene::parse(SCENE)?)
        .resource(Game::default())
        .without_controls();
    let app = app
        .start_graph(|graph| graph.job("start", start))
        .tick_graph(|graph| graph.job("waves", waves).job("fight", fight));
    Ok(app.frame_graph(|graph| graph.job("run", run).job("show", show)).main())
}
