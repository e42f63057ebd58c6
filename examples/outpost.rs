//! Keep the raiders from the well. docs/tutorial.md builds this a piece at a time.

use ae3d::crowd::{Crowd, Event, March, Order};
use ae3d::glam::{Vec3, vec3};
use ae3d::{App, Camera, Error, Gizmos, Gui, Input, JobResult, Key, Run, Scene, egui};
use serde::{Deserialize, Serialize};

const WELL: Vec3 = vec3(30.0, 0.0, 0.0);

#[derive(Default, Serialize, Deserialize)]
struct Game {
    raiders: usize,
    is_lost: bool,
    selected: Vec<u32>,
}

fn start(scene: &Scene, crowd: &Crowd, game: &mut Game) {
    let raiders = crowd.figures().filter(|it| Some(it.group) == scene.crowd("raiders")).count();
    *game = Game { raiders, ..Game::default() };
}

fn rules(scene: &Scene, crowd: &Crowd, game: &mut Game) {
    let is_raider = |group| Some(group) == scene.crowd("raiders");
    for event in crowd.events() {
        if matches!(event, Event::Died { group, .. } if is_raider(group)) {
            game.raiders -= 1;
        }
    }
    game.is_lost |= crowd.within([WELL.x, WELL.z], 3.0).any(|figure| is_raider(figure.group));
}

fn fly(input: &Input, run: &Run, camera: &mut Camera) -> Result<(), Error> {
    let ahead = Vec3::Y.cross(camera.right());
    let pan = ahead * input.axis(Key::W, Key::S) + camera.right() * input.axis(Key::D, Key::A);
    let zoom = camera.forward() * input.wheel() * 4.0;
    let eye = camera.eye() + pan * 30.0 * run.wall_delta() + zoom;
    camera.move_to(eye.with_y(eye.y.max(3.0)))
}

fn command(
    input: &Input,
    scene: &Scene,
    camera: &Camera,
    crowd: &mut Crowd,
    gizmos: &mut Gizmos,
    game: &mut Game,
) -> JobResult {
    if let Some(drag) = input.ended_drag(Key::MouseLeft) {
        let found = camera.figures_in(drag.from, drag.to, crowd);
        let guards = found.filter(|figure| Some(figure.group) == scene.crowd("guards"));
        game.selected = guards.map(|figure| figure.id).collect();
    }
    let clicked = input.ended_drag(Key::MouseRight);
    if let Some(floor) = clicked.and_then(|drag| camera.floor_at(drag.to, crowd)) {
        crowd.order(game.selected.iter().copied(), Order::Move(March::to([floor.x, floor.z])))?;
    }
    gizmos.mark_figures(crowd, game.selected.iter().copied(), [90, 255, 120]);
    gizmos.ring(WELL, 3.0, [255, 220, 90]);
    Ok(())
}

fn panel(game: &Game, gui: &mut Gui, run: &mut Run) {
    egui::Window::new("Outpost").show(gui.context(), |ui| {
        ui.heading(match game {
            Game { is_lost: true, .. } => "They have the well".to_owned(),
            Game { raiders: 0, .. } => "The outpost holds".to_owned(),
            Game { raiders, .. } => format!("{raiders} raiders"),
        });
        if ui.button("Save").clicked() {
            run.save_game("outpost.sav");
        }
        if ui.button("Load").clicked() {
            run.load_game("outpost.sav");
        }
        if ui.button("Start again").clicked() {
            run.restart();
        }
    });
}

fn main() -> Result<std::process::ExitCode, Error> {
    let app = App::new("outpost")
        .scene(Scene::parse(include_str!("outpost.toml"))?)
        .without_controls()
        .saved_resource("game", Game::default())
        .start_graph(|graph| graph.job("start", start))
        .tick_graph(|graph| graph.job("rules", rules))
        .frame_graph(|graph| graph.job("fly", fly).job("command", command).job("panel", panel));
    Ok(app.main())
}
