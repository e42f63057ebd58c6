//! Runs an engine in a window.

use std::fmt::Display;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ae3d_render::Gpu;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::error::EventLoopError;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{CursorGrabMode, Window, WindowId};

use super::engine::Engine;
use super::startup::Startup;
use crate::{Error, ErrorKind, Key, Report};

const KEYS: [(Key, &str); 2] =
    [(Key::F1, "F1 for the overlay and the keys"), (Key::Escape, "Esc to quit")];
const TITLE_EVERY: Duration = Duration::from_millis(500);
/// How often a window that draws nothing, such as a minimised one, looks for Ctrl-C.
const WAKE_EVERY: Duration = Duration::from_millis(100);

/// Connects to the display, or says why there is none.
pub(crate) fn connect() -> Result<EventLoop<()>, String> {
    #[cfg(all(unix, not(target_vendor = "apple")))]
    linux::check_display()?;
    EventLoop::new().map_err(|error| match error {
        EventLoopError::RecreationAttempt => "this process has had its window".into(),
        _ => "the display cannot be reached".into(),
    })
}

#[cfg(all(unix, not(target_vendor = "apple")))]
mod linux {
    /// winit panics if X11's keyboard library is missing, so that is found out first.
    pub(super) fn check_display() -> Result<(), String> {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        match (is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET"), is_set("DISPLAY")) {
            (false, false) => Err("there is no display".into()),
            (false, true) if xkbcommon_dl::x11::xkbcommon_x11_option().is_none() => {
                Err("a window needs libxkbcommon-x11 (Debian: libxkbcommon-x11-0)".into())
            }
            _ => Ok(()),
        }
    }
}

pub(crate) fn run(event_loop: EventLoop<()>, startup: Startup) -> Result<Report, Error> {
    let mut handler = EventHandler { startup: Some(startup), open: None, outcome: None };
    event_loop.run_app(&mut handler).map_err(failure)?;
    handler.outcome.unwrap_or_else(|| Err(failure("it closed before it opened")))
}

fn failure(cause: impl Display) -> Error {
    Error::new(ErrorKind::Window, format!("the window failed: {cause}"))
}

/// Takes winit's events. It holds a run that is starting, then one that is open, and then its outcome.
struct EventHandler {
    startup: Option<Startup>,
    open: Option<OpenWindow>,
    outcome: Option<Result<Report, Error>>,
}

struct OpenWindow {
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
    /// When the title was last set, and the frames that had been run then.
    titled: (Instant, u64),
}

impl EventHandler {
    fn fail(&mut self, event_loop: &ActiveEventLoop, error: Error) {
        self.open = None;
        self.outcome = Some(Err(error));
        event_loop.exit();
    }
}

impl OpenWindow {
    fn new(event_loop: &ActiveEventLoop, startup: Startup) -> Result<Self, Error> {
        let name = startup.program.name.clone();
        let last_frame = startup.run.frames;
        let size = PhysicalSize::<u32>::from(startup.settings.display.size());
        let attributes = Window::default_attributes().with_title(&name).with_inner_size(size);
        let window = Arc::new(event_loop.create_window(attributes).map_err(failure)?);

        let gpu = Gpu::for_window(&startup.device_options(), Arc::clone(&window));
        let mut engine = Engine::new(startup, gpu.map(Some))?;
        let context = engine.gui().shared_context();
        let egui =
            egui_winit::State::new(context, egui::ViewportId::ROOT, &*window, None, None, None);
        window.request_redraw();
        let titled = (Instant::now(), 0);
        Ok(Self {
            engine,
            window,
            egui,
            name,
            last_frame,
            is_focused: true,
            is_grabbing: false,
            titled,
        })
    }

    fn is_done(&self) -> bool {
        self.engine.is_done() || (1..=self.engine.frames_run()).contains(&self.last_frame)
    }

    fn frame(&mut self) -> Result<(), Error> {
        let size: [u32; 2] = self.window.inner_size().into();
        // A minimised window draws nothing until it is resized.
        if size.contains(&0) {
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

impl ApplicationHandler for EventHandler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.startup.take().map(|startup| OpenWindow::new(event_loop, startup)) {
            Some(Ok(open)) => self.open = Some(open),
            Some(Err(error)) => self.fail(event_loop, error),
            None => {}
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = self.open.as_mut().filter(|_| !event_loop.exiting()) else { return };
        open.engine.handle_event(&event);
        if !open.is_grabbing {
            _ = open.egui.on_window_event(&open.window, &event);
        }
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Focused(is_focused) => open.is_focused = is_focused,
            WindowEvent::Resized(_) => open.window.request_redraw(),
            WindowEvent::RedrawRequested => match open.frame() {
                Ok(()) if open.is_done() => event_loop.exit(),
                Ok(()) => {}
                Err(error) => self.fail(event_loop, error),
            },
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(open), DeviceEvent::MouseMotion { delta: (x, y) }) =
            (self.open.as_mut().filter(|it| it.is_focused), event)
        {
            open.engine.input().handle_motion(glam::dvec2(x, y).as_vec2());
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.open.as_ref().is_some_and(OpenWindow::is_done) {
            event_loop.exit();
        }
        event_loop.set_control_flow(ControlFlow::wait_duration(WAKE_EVERY));
    }

    /// The engine ends here, while the display that its surface belongs to is still connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(open) = self.open.take() {
            self.outcome = Some(open.engine.finish());
        }
    }
}
