//! Runs an engine in a window.

mod loading;
mod open;

use std::fmt::Display;
use std::time::Duration;

use winit::application::ApplicationHandler;
use winit::error::EventLoopError;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use self::loading::LoadingWindow;
use self::open::OpenWindow;
use super::startup::Startup;
use crate::{Error, ErrorKind, Report};

/// How often a window that draws nothing, as it loads or while it is hidden, looks for what has happened.
const WAKE_EVERY: Duration = Duration::from_millis(25);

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
    let mut state = WindowState::Unopened(Box::new(startup));
    event_loop.run_app(&mut state).map_err(failure)?;
    match state {
        WindowState::Ended(Some(outcome)) => outcome.map(|report| *report),
        _ => Err(failure("it closed before it opened")),
    }
}

fn failure(cause: impl Display) -> Error {
    Error::new(ErrorKind::Window, format!("the window failed: {cause}"))
}

/// A run, in the order of its stages. It takes winit's events.
enum WindowState {
    Unopened(Box<Startup>),
    Loading(Box<LoadingWindow>),
    Open(Box<OpenWindow>),
    Ended(Option<Result<Box<Report>, Error>>),
}

impl WindowState {
    /// Goes to the next stage, or ends the run with the error in doing so.
    fn advance(
        &mut self,
        event_loop: &ActiveEventLoop,
        next: impl FnOnce(Self) -> Result<Self, Error>,
    ) {
        let state = std::mem::replace(self, Self::Ended(None));
        *self = next(state).unwrap_or_else(|error| Self::Ended(Some(Err(error))));
        let is_done = match self {
            Self::Open(open) => open.is_done(),
            Self::Ended(_) => true,
            _ => false,
        };
        if is_done {
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for WindowState {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.advance(event_loop, |state| match state {
            Self::Unopened(startup) => {
                Ok(Self::Loading(Box::new(LoadingWindow::new(event_loop, *startup)?)))
            }
            state => Ok(state),
        });
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if event_loop.exiting() {
            return;
        }
        self.advance(event_loop, |mut state| {
            match &mut state {
                Self::Loading(loading) => loading.handle(&event),
                Self::Open(open) => open.handle(&event)?,
                _ => {}
            }
            Ok(state)
        });
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Self::Open(open), DeviceEvent::MouseMotion { delta: (x, y) }) = (self, event) {
            open.handle_motion(glam::dvec2(x, y).as_vec2());
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.advance(event_loop, |state| match state {
            Self::Loading(loading) if loading.is_ready() => {
                Ok(Self::Open(Box::new(loading.open()?)))
            }
            Self::Loading(mut loading) => {
                loading.wake();
                Ok(Self::Loading(loading))
            }
            Self::Open(mut open) => open.wake().map(|()| Self::Open(open)),
            state => Ok(state),
        });
        event_loop.set_control_flow(ControlFlow::wait_duration(WAKE_EVERY));
    }

    /// The engine ends here, while the display that its surface belongs to is still connected. After Cmd-Q on macOS
    /// nothing later runs, so this is also the last chance to write the outputs.
    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.advance(event_loop, |state| match state {
            Self::Open(open) => Ok(Self::Ended(Some(open.finish().map(Box::new)))),
            Self::Ended(outcome) => Ok(Self::Ended(outcome)),
            _ => Ok(Self::Ended(None)),
        });
    }
}
