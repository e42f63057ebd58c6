//! Writes the timeline: at the end of a run, and while it goes on.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use ae3d_jobs::RunInfo;

use super::Engine;
use crate::Error;
use crate::app::{Key, file_writers, run_info};

/// The files of a timeline that was saved from a running program.
pub(super) struct SavedTimeline {
    pub trace: PathBuf,
    pub report: PathBuf,
}

/// A thread that is writing a [`SavedTimeline`].
pub(super) type TimelineSaving = JoinHandle<Result<SavedTimeline, Error>>;

impl SavedTimeline {
    /// The first number of which neither file is there, so that nothing is replaced.
    fn next_free(program: &str) -> Self {
        let mut number = 1;
        loop {
            let [trace, report] = ["json", "html"]
                .map(|it| PathBuf::from(format!("{program}_timeline_{number:03}.{it}")));
            if trace.symlink_metadata().is_err() && report.symlink_metadata().is_err() {
                return Self { trace, report };
            }
            number += 1;
        }
    }
}

impl Engine {
    /// Whether anything shows the timeline, or may be asked to save it.
    pub(super) fn needs_timeline(&self) -> bool {
        let display = &self.ui.settings.display;
        let has_key = !display.hidden && self.has_key(Key::F2);
        self.outputs.trace.is_some() || display.shows_overlay() || has_key || self.agent.is_some()
    }

    pub(super) fn write_trace(&self, info: RunInfo) -> Result<(), Error> {
        let Some(path) = &self.outputs.trace else { return Ok(()) };
        let mut recording = self.pool.timeline().recording();
        recording.info = info;
        file_writers::write_timeline(path, &recording)
    }

    /// Takes up to a few tenths of a second.
    pub(super) fn run_info(&self) -> RunInfo {
        let setup = self.pool.timeline().last_frame().setup;
        run_info::of(&self.running, &self.ui.settings, self.screen.renderer(), setup)
    }

    /// Saves the timeline while frames go on, unless that is under way already.
    pub(super) fn start_saving_timeline(&mut self) {
        if self.timeline_saving.is_none() {
            self.timeline_saving = Some(self.off_the_timeline(|engine| engine.spawn_saving()));
        }
    }

    /// Says how the saving went, if it is over or if `waits`. A failure is a notice, since the run is worth more.
    pub(super) fn finish_saving_timeline(&mut self, waits: bool) {
        let Some(saving) = self.timeline_saving.take_if(|it| waits || it.is_finished()) else {
            return;
        };
        let notice = match join(saving) {
            Ok(saved) => format!("wrote {} and {}", saved.report.display(), saved.trace.display()),
            Err(error) => error.to_string(),
        };
        (self.notices)(&notice);
    }

    /// Saves the timeline before it returns.
    pub(super) fn save_timeline(&mut self) -> Result<SavedTimeline, Error> {
        self.off_the_timeline(|engine| {
            engine.finish_saving_timeline(true);
            join(engine.spawn_saving())
        })
    }

    fn spawn_saving(&self) -> TimelineSaving {
        let files = SavedTimeline::next_free(&self.program.name);
        let info = self.run_info();
        let pool = Arc::clone(&self.pool);
        thread::spawn(move || {
            let mut recording = pool.timeline().recording();
            recording.info = info;
            file_writers::write_timeline(&files.report, &recording)?;
            file_writers::write_timeline(&files.trace, &recording)?;
            Ok(files)
        })
    }

    /// Starts the frame's time afresh after `work`, which would otherwise be the next timeline's slowest frame.
    fn off_the_timeline<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.pool.timeline().set_recording(false);
        let result = work(self);
        self.pool.timeline().set_recording(true);
        result
    }
}

fn join(saving: TimelineSaving) -> Result<SavedTimeline, Error> {
    saving.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
