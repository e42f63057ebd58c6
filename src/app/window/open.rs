//! A window whose engine is running.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::Vec2;
use winit::event::WindowEvent;
use winit::window::{CursorGrabMode, Window};

use crate::app::engine::Engine;
use crate::{Error, Key, Report};

const KEYS: [(Key, &str); 2] =
    [(Key::F1, "F1 for the overlay and the keys"), (Key::Escape, "Esc to quit")];
const TITLE_EVERY: Duration = Duration::from_millis(500);
/// A window that has not been asked for a frame for this long is hidden, which Wayland says in no other way.
const HIDDEN_AFTER: Duration = Duration::from_millis(200);
/// The rate of a display that does not give its own.
const USUAL_HERTZ: f32 = 60.0;

pub(super) struct OpenWindow {
    engine: Engine,
    window: Arc<Window>,
    /// What turns its events into egui's.
    egui: egui_winit::State,
    name: String,
    /// The frame at which to stop; 0 is never.
    last_frame: u64,
    /// Whether it has the keyboard, and whether it holds the cursor.
    is_focused: bool,
    is_grabbing: bool,
    is_occluded: bool,
    frame_ended: Instant,
    /// When the title was last set, and the frames that had been run then.
    titled: (Instant, u64),
}

impl OpenWindow {
    pub fn new(mut engine: Engine, window: Arc<Window>, name: String, last_frame: u64) -> Self {
        let context = engine.gui().shared_context();
        let egui =
            egui_winit::State::new(context, egui::ViewportId::ROOT, &*window, None, None, None);
        window.request_redraw();
        let mut open = Self {
            engine,
            window,
            egui,
            name,
            last_frame,
            is_focused: true,
            is_grabbing: false,
            is_occluded: false,
            frame_ended: Instant::now(),
            titled: (Instant::now(), 0),
        };
        open.follow_display();
        open
    }

    pub fn is_done(&self) -> bool {
        self.engine.is_done() || (1..=self.engine.frames_run()).contains(&self.last_frame)
    }

    pub fn finish(self) -> Result<Report, Error> {
        self.engine.finish()
    }

    pub fn handle(&mut self, event: &WindowEvent) -> Result<(), Error> {
        self.engine.handle_event(event);
        if !self.is_grabbing {
            _ = self.egui.on_window_event(&self.window, event);
        }
        match *event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.engine.quit(),
            WindowEvent::Focused(is_focused) => self.is_focused = is_focused,
            WindowEvent::Occluded(is_occluded) => {
                self.is_occluded = is_occluded;
                self.window.request_redraw();
            }
            WindowEvent::Moved(_) | WindowEvent::ScaleFactorChanged { .. } => self.follow_display(),
            WindowEvent::Resized(_) => self.window.request_redraw(),
            WindowEvent::RedrawRequested => self.frame()?,
            _ => {}
        }
        Ok(())
    }

    pub fn handle_motion(&mut self, motion: Vec2) {
        if self.is_focused {
            self.engine.input().handle_motion(motion);
        }
    }

    pub fn wake(&mut self) -> Result<(), Error> {
        if self.frame_ended.elapsed() > HIDDEN_AFTER { self.engine.idle() } else { Ok(()) }
    }

    fn follow_display(&mut self) {
        let millihertz = self.window.current_monitor().and_then(|it| it.refresh_rate_millihertz());
        let hertz = millihertz.filter(|&it| it > 0).map_or(USUAL_HERTZ, |it| it as f32 / 1000.0);
        self.engine.set_display_hertz(hertz);
    }

    fn frame(&mut self) -> Result<(), Error> {
        let size: [u32; 2] = self.window.inner_size().into();
        // Windows gives a minimised window no size.
        if self.is_occluded || size.contains(&0) {
            return Ok(());
        }
        let now = Instant::now();
        self.engine.reload_if_edited()?;
        self.engine.resize(size, self.window.scale_factor() as f32)?;
        self.engine.gui().add_input(self.egui.take_egui_input(&self.window));
        self.engine.frame()?;
        let output = std::mem::take(&mut self.engine.gui().output);
        if !self.is_grabbing {
            self.egui.handle_platform_output(&self.window, output);
        }
        self.grab_cursor();

        let (since, frames_then) = self.titled;
        if now - since >= TITLE_EVERY {
            let fps = (self.engine.frames_run() - frames_then) as f32 / (now - since).as_secs_f32();
            let keys = KEYS.into_iter().filter(|&(key, _)| self.engine.has_key(key));
            let keys = keys.map(|(_, hint)| hint).collect::<Vec<_>>().join(", ");
            self.window.set_title(&format!("{}: {fps:.0} fps. {keys}", self.name));
            self.titled = (now, self.engine.frames_run());
        }
        self.frame_ended = Instant::now();
        self.window.request_redraw();
        Ok(())
    }

    /// Each platform can do only one of locking and confining. With neither, the cursor is merely hidden.
    fn grab_cursor(&mut self) {
        let grabs = self.is_focused && self.engine.input().grabs_cursor;
        if std::mem::replace(&mut self.is_grabbing, grabs) != grabs {
            let modes = if grabs {
                [CursorGrabMode::Locked, CursorGrabMode::Confined]
            } else {
                [CursorGrabMode::None; 2]
            };
            _ = modes.into_iter().any(|mode| self.window.set_cursor_grab(mode).is_ok());
            self.window.set_cursor_visible(!grabs);
        }
    }
}
