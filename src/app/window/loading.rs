//! A window that shows a progress bar, while other threads build its shaders and its scene.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use ae3d_render::{Gpu, LoadingScreen};
use glam::{DVec2, UVec2};
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::failure;
use super::open::OpenWindow;
use crate::Error;
use crate::app::engine::Engine;
use crate::app::startup::{ReadyDevice, Startup};

const REDRAW_EVERY: Duration = Duration::from_millis(200);
/// The part of the bar that the shaders fill. The scene has the rest.
const SHADERS_SHARE: f32 = 0.9;
/// The most of a display that scaling makes a window cover. The rest is for its title and the desktop's own bars.
const DISPLAY_SHARE: f64 = 0.9;

pub(super) struct LoadingWindow {
    startup: Startup,
    /// A bar that cannot be drawn is no reason to fail, so it is dropped.
    screen: Option<LoadingScreen>,
    window: Arc<Window>,
    device: JoinHandle<Result<ReadyDevice, Error>>,
    /// The percentage of the shaders that have been begun.
    percent: Arc<AtomicU32>,
    drawn_at: Instant,
    is_closed: bool,
}

impl LoadingWindow {
    pub fn new(event_loop: &ActiveEventLoop, mut startup: Startup) -> Result<Self, Error> {
        let mut points = UVec2::from(startup.settings.display.size()).as_dvec2();
        if let Some(monitor) =
            event_loop.primary_monitor().or(event_loop.available_monitors().next())
        {
            let pixels = UVec2::from(<[u32; 2]>::from(monitor.size())).as_dvec2();
            points = fitted(points, pixels, monitor.scale_factor());
        }
        let monitors = event_loop.available_monitors().map(|it| <[u32; 2]>::from(it.size()));
        startup.settings.monitor_size = monitors.max_by_key(|[width, height]| width * height);
        let attributes = Window::default_attributes()
            .with_title(&startup.program.name)
            .with_inner_size(LogicalSize::new(points.x, points.y));
        let window = Arc::new(event_loop.create_window(attributes).map_err(failure)?);

        let options = startup.device_options();
        let gpu = Gpu::for_window(&options, Arc::clone(&window), Window::pre_present_notify);
        let screen = gpu.as_ref().ok().and_then(|gpu| LoadingScreen::new(gpu).ok()?);
        let percent = Arc::new(AtomicU32::new(0));
        let progress = {
            let percent = Arc::clone(&percent);
            move |done: f32| _ = percent.fetch_max((done * 100.0) as u32, Relaxed)
        };
        let work = gpu.map(|gpu| startup.device_work(Some(gpu), progress));
        let device = thread::Builder::new().name("ae3d shaders".into()).spawn(move || work?())?;
        window.request_redraw();
        let drawn_at = Instant::now();
        Ok(Self { startup, screen, window, device, percent, drawn_at, is_closed: false })
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        match event {
            // A driver cannot be stopped in the middle of a shader, so the run ends once it has begun.
            WindowEvent::CloseRequested | WindowEvent::Destroyed => {
                self.is_closed = true;
                self.screen = None;
                self.window.set_visible(false);
            }
            WindowEvent::RedrawRequested if !self.is_closed => self.draw(),
            _ => {}
        }
    }

    pub fn wake(&mut self) {
        if self.drawn_at.elapsed() >= REDRAW_EVERY {
            self.drawn_at = Instant::now();
            self.window.request_redraw();
        }
    }

    fn draw(&mut self) {
        let percent = self.percent.load(Relaxed);
        let name = &self.startup.program.name;
        let title = if self.device.is_finished() {
            format!("{name}: loading the scene")
        } else {
            format!("{name}: compiling shaders, {percent}%")
        };
        self.window.set_title(&title);

        let size = self.window.inner_size().into();
        let done = percent as f32 / 100.0 * SHADERS_SHARE;
        self.screen.take_if(|screen| screen.show(size, done).is_err());
    }

    pub fn is_ready(&self) -> bool {
        self.device.is_finished() && self.startup.building.is_finished()
    }

    pub fn open(self) -> Result<OpenWindow, Error> {
        let Self { mut startup, screen, window, device, is_closed, .. } = self;
        drop(screen);
        let device = device.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));

        let size: [u32; 2] = window.inner_size().into();
        if !size.contains(&0) {
            [startup.settings.display.width, startup.settings.display.height] = size;
        }
        let name = startup.program.name.clone();
        let last_frame = startup.run.frames;
        let mut engine = Engine::new(startup, device)?;
        if is_closed {
            engine.quit();
        }
        Ok(OpenWindow::new(engine, window, name, last_frame))
    }
}

/// The size in points of a window on a display of so many pixels. Scaling enlarges it only as far as it still fits.
fn fitted(wanted: DVec2, display: DVec2, scale: f64) -> DVec2 {
    let room = (display * DISPLAY_SHARE / wanted).min_element();
    wanted * scale.min(room.max(1.0)) / scale
}

#[cfg(test)]
mod tests {
    use glam::dvec2;

    use super::*;

    #[test]
    fn a_window_grows_with_the_displays_scale_as_far_as_it_fits() {
        let pixels = |wanted, display, scale| (fitted(wanted, display, scale) * scale).round();
        let [usual, full_hd, ultra] = [720.0, 1080.0, 2160.0].map(|it| dvec2(it * 16.0 / 9.0, it));
        assert_eq!(pixels(usual, ultra, 2.0), 2.0 * usual);
        assert_eq!(pixels(usual, full_hd, 2.0), dvec2(1728.0, 972.0));
        assert_eq!(pixels(ultra, ultra, 2.0), ultra);
        assert_eq!(pixels(ultra, full_hd, 1.0), ultra);
    }
}
