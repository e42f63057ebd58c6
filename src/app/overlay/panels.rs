//! The stats bar, the switches and the list of keys.

use ae3d_jobs::Recording;
use ae3d_perf::PerfLine;
use egui::scroll_area::ScrollSource;
use egui::{Context, Grid, RichText, ScrollArea, SidePanel, Slider, TopBottomPanel, Ui};

use super::timeline;
use crate::app::controls::{self, ControlMode, Controls};
use crate::app::settings::{CAPTURES, LiveSettings, QUALITIES};
use crate::scene::sky::{TimeOfDay, Weather};
use crate::stage::Interpolation;
use crate::{Environment, Run};

const ENGINE_KEYS: [(&str, &str); 5] = [
    ("P  N", "pause, one tick"),
    ("F1", "these panels"),
    ("F2", "screenshot"),
    ("Shift F2", "save timeline"),
    ("Esc", "quit"),
];
/// The largest crowd on the slider, unless the crowd is larger already.
const MOST_FIGURES: usize = 4_000_000;
/// The least window, in points, that has room for the switches, and for the timeline.
const SWITCHES_WIDTH: f32 = 480.0;
const TIMELINE_HEIGHT: f32 = 320.0;
/// What the stats bar shows of each perf line.
const SHOWN: [(&str, &[&str]); 4] = [
    ("perf", &["fps", "update_ms", "cpu_ms", "gpu_post_ms"]),
    (
        "perf stages",
        &["sorts", "opaque", "camdepth", "maps", "rays", "occlusion", "sky", "transparent"],
    ),
    ("perf crowd", &["figures", "drawn", "near", "far", "impostor", "triangles"]),
    ("perf physics", &["bodies", "awake", "ragdolls"]),
];

/// What the engine has measured lately.
#[derive(Default)]
pub(crate) struct RecentStats {
    pub lines: Vec<PerfLine>,
    pub timeline: Recording,
}

/// What the switches set.
pub(super) struct Switches<'a> {
    pub settings: &'a mut LiveSettings,
    pub environment: &'a mut Environment,
    pub run: &'a mut Run,
    pub controls: &'a mut Controls,
}

/// The state of the overlay's three panels.
#[derive(Default)]
pub(crate) struct OverlayPanels {
    pub recent: RecentStats,
    /// Where the crowd's slider stands.
    pub figures: usize,
    /// Whether the renderer traces rays, and whether it draws reflections.
    pub traces: bool,
    pub reflects: bool,
    pub is_building: bool,
    has_controls: bool,
    is_sliding: bool,
}

impl OverlayPanels {
    pub fn new(has_controls: bool) -> Self {
        Self { has_controls, ..Self::default() }
    }

    pub(super) fn show(&mut self, context: &Context, mut switches: Switches) {
        let screen = context.content_rect();
        TopBottomPanel::top("ae3d stats").show(context, |ui| self.stats(ui));
        if screen.width() >= SWITCHES_WIDTH {
            let panel = SidePanel::right("ae3d switches").resizable(false).exact_width(216.0);
            panel.show(context, |ui| {
                // A drag would otherwise fling the panel when it just misses a slider.
                let source = ScrollSource::SCROLL_BAR | ScrollSource::MOUSE_WHEEL;
                ScrollArea::vertical().scroll_source(source).show(ui, |ui| {
                    self.switches(ui, &mut switches);
                    ui.separator();
                    self.keys(ui, switches.controls);
                });
            });
        }
        if screen.height() >= TIMELINE_HEIGHT {
            let height = timeline::height(&self.recent.timeline).min(screen.height() / 4.0);
            let panel = TopBottomPanel::bottom("ae3d timeline").exact_height(height);
            panel.show(context, |ui| timeline::show(ui, &self.recent.timeline));
        }
    }

    fn stats(&self, ui: &mut Ui) {
        for rows in SHOWN.chunks(2) {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                for (heading, keys) in rows {
                    let line = self.recent.lines.iter().find(|line| line.heading() == *heading);
                    let value =
                        |key| line?.pairs().find(|(name, _)| *name == key).map(|pair| pair.1);
                    for (key, value) in keys.iter().map(|&key| (key, value(key).unwrap_or("-"))) {
                        ui.label(
                            RichText::new(key.trim_end_matches("_ms").replace('_', " ")).weak(),
                        );
                        ui.monospace(value);
                        ui.add_space(4.0);
                    }
                }
            });
        }
    }

    fn switches(&mut self, ui: &mut Ui, switches: &mut Switches) {
        let Switches { settings, environment, run, .. } = switches;
        let Self { figures, is_sliding, .. } = self;
        ui.spacing_mut().slider_width = 196.0;
        ui.label(format!("crowd: {figures}{}", if self.is_building { ", building" } else { "" }));
        let most = MOST_FIGURES.max(*figures);
        let slider = ui.add(
            Slider::new(figures, 0..=most)
                .logarithmic(true)
                .smallest_positive(10.0)
                .show_value(false),
        );
        // Each change builds the scene again, so only the end of a drag is one.
        *is_sliding |= slider.changed();
        if !ui.input(|input| input.pointer.any_down()) && std::mem::take(is_sliding) {
            settings.options.crowd = Some(*figures);
        }

        let picture = &mut settings.picture;
        let mut minutes = (environment.hour() * 60.0).round() as u32;
        ui.label(format!("time: {:02}:{:02}", minutes / 60, minutes % 60));
        if ui.add(Slider::new(&mut minutes, 0..=24 * 60 - 1).show_value(false)).changed() {
            environment.set_time(*picture.time.insert(TimeOfDay::from_minutes(minutes)));
        }
        ui.horizontal(|ui| {
            for &(name, quality) in QUALITIES {
                ui.selectable_value(&mut picture.quality, quality, name);
            }
        });
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut picture.capture, None, "lit");
            for &(name, capture) in CAPTURES {
                ui.selectable_value(&mut picture.capture, Some(capture), name);
            }
        });

        let unless_given = |ui: &mut Ui, switch: &mut Option<bool>, usual: bool, name| {
            let mut on = switch.unwrap_or(usual);
            if ui.checkbox(&mut on, name).changed() {
                *switch = Some(on);
            }
        };
        Grid::new("toggles").show(ui, |ui| {
            ui.checkbox(&mut picture.hiz, "HiZ");
            ui.checkbox(&mut picture.ssao, "SSAO");
            ui.checkbox(&mut picture.taa, "TAA");
            ui.end_row();
            unless_given(ui, &mut picture.ssr, self.reflects, "SSR");
            unless_given(ui, &mut picture.rays, self.traces, "rays");
            ui.checkbox(&mut picture.vsync, "vsync");
            ui.end_row();
        });
        let mut rains = environment.weather() == Weather::Rain;
        if ui.checkbox(&mut rains, "rain").changed() {
            let weather = if rains { Weather::Rain } else { Weather::Fair };
            environment.set_weather(*picture.weather.insert(weather));
        }
        ui.horizontal(|ui| {
            let mut interpolates = settings.display.interpolate != Interpolation::Off;
            if ui.checkbox(&mut interpolates, "interpolate").changed() {
                settings.display.interpolate =
                    if interpolates { Interpolation::On } else { Interpolation::Off };
            }
            let mut is_paused = run.is_paused();
            ui.checkbox(&mut is_paused, "paused");
            run.set_paused(is_paused);
        });
    }

    fn keys(&self, ui: &mut Ui, controls: &mut Controls) {
        if self.has_controls && controls.can_ride {
            ui.horizontal(|ui| {
                for (mode, name) in [
                    (ControlMode::Fly, "fly"),
                    (ControlMode::Walk, "walk"),
                    (ControlMode::Drive, "drive"),
                ] {
                    ui.selectable_value(&mut controls.wanted, mode, name);
                }
            });
        }
        Grid::new("keys").spacing([8.0, 0.0]).show(ui, |ui| {
            for (keys, meaning) in
                controls::KEYS.iter().filter(|_| self.has_controls).chain(&ENGINE_KEYS)
            {
                ui.label(RichText::new(*keys).weak());
                ui.label(*meaning);
                ui.end_row();
            }
        });
    }
}
