//! The panel, its buttons, and the keys that do the same.

use ae3d::crowd::Crowd;
use ae3d::egui::{self, Align2, Button, ProgressBar, Ui};
use ae3d::{Doors, Gizmos, Gui, Input, JobResult, Key, Run, Scene, Time};

use crate::castle::BANNER;
use crate::command::Selection;
use crate::rules::{BANNER_METRES, Outcome, SIEGE_SECONDS, Siege};

const QUICK_SAVE: &str = "siege.sav";
const HELP: &str = "drag: select, with Shift: add\nright drag: form a line there\n\
                    WASD, Q E, wheel: the camera\nSpace: pause. Esc: select nobody\n\
                    F5, F9: quick save and load";

/// How the last save or load went.
#[derive(Default)]
pub struct Message(String);

pub fn keys(input: &Input, run: &mut Run, selection: &mut Selection, message: &mut Message) {
    if input.was_pressed(Key::Space) {
        run.set_paused(!run.is_paused());
    }
    if input.was_pressed(Key::Escape) {
        selection.0.clear();
    }
    if input.was_pressed(Key::F5) {
        run.save_game(QUICK_SAVE);
    }
    if input.was_pressed(Key::F9) {
        run.load_game(QUICK_SAVE);
    }
    if let Some(outcome) = run.take_outcome() {
        message.0 = outcome.map_or_else(|error| error.to_string(), |()| "Done.".into());
    }
}

#[expect(clippy::too_many_arguments, reason = "a job's parameters are its declared access")]
pub fn panel(
    scene: &Scene,
    time: &Time,
    message: &Message,
    gui: &mut Gui,
    gizmos: &mut Gizmos,
    run: &mut Run,
    crowd: &mut Crowd,
    doors: &mut Doors,
    siege: &mut Siege,
    selection: &mut Selection,
) -> JobResult {
    gizmos.ring(BANNER, BANNER_METRES, [255, 220, 90]);
    let gate = scene.door("gate").ok_or("the scene has no gate")?;
    let side = egui::SidePanel::left("siege").resizable(false).exact_width(190.0);
    let shown = side.show(gui.context(), |ui| -> JobResult {
        ui.heading(format!("{} attackers", siege.attackers));
        ui.label(format!("wave {} of 3, {} selected", siege.waves_sent, selection.0.len()));
        let daylight = 1.0 - time.seconds() as f32 / SIEGE_SECONDS;
        for (name, left) in [("daylight", daylight), ("gate", siege.gate), ("banner", siege.banner)]
        {
            ui.add(ProgressBar::new(left).text(name).corner_radius(0));
        }

        let is_open = doors.is_open(gate)?;
        let label = if is_open { "Shut the gate" } else { "Open the gate" };
        if ui.add_enabled(siege.gate > 0.0, Button::new(label)).clicked() {
            doors.set_open(gate, !is_open)?;
        }
        let label = format!("Reinforcements ({:.0} s)", siege.seconds_to_relief);
        if ui.add_enabled(siege.seconds_to_relief == 0.0, Button::new(label)).clicked() {
            selection.0 = siege.call_relief(scene, crowd)?;
        }
        ui.horizontal(|ui| speed(ui, run)).inner?;
        ui.horizontal(|ui| games(ui, run));
        ui.label(&message.0);
        ui.small(HELP);
        Ok(())
    });

    if let Some(outcome) = siege.outcome {
        let title =
            if outcome == Outcome::Held { "The castle holds" } else { "The castle has fallen" };
        let window = egui::Window::new(title).collapsible(false).resizable(false);
        window.anchor(Align2::CENTER_CENTER, [0.0; 2]).show(gui.context(), |ui| {
            if ui.button("Play again").clicked() {
                run.restart();
            }
        });
    }
    shown.inner
}

fn speed(ui: &mut Ui, run: &mut Run) -> JobResult {
    if ui.selectable_label(run.is_paused(), "Pause").clicked() {
        run.set_paused(!run.is_paused());
    }
    for speed in [1.0, 2.0, 4.0] {
        if ui.selectable_label(run.speed() == speed, format!("x{speed}")).clicked() {
            run.set_speed(speed)?;
        }
    }
    Ok(())
}

fn games(ui: &mut Ui, run: &mut Run) {
    if ui.button("Save").clicked() {
        run.save_game(QUICK_SAVE);
    }
    if ui.button("Load").clicked() {
        run.load_game(QUICK_SAVE);
    }
    if ui.button("Quit").clicked() {
        run.quit();
    }
}
