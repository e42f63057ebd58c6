//! The end of a run: its report, and the outputs that it was asked for.

use std::path::{Path, PathBuf};

use ae3d_data::output::{Output, OutputKind, check_outputs};

use super::Engine;
use crate::app::file_writers;
use crate::app::report::{CrowdStats, DeviceInfo, PhysicsStats};
use crate::app::route_capture::Renewal;
use crate::app::stats::RunTotals;
use crate::{Error, Picture, Report};

impl Engine {
    /// Waits for the device, and writes the outputs. One that fails does not stop the others.
    pub fn finish(mut self) -> Result<Report, Error> {
        if self.exit.is_interrupted() {
            let frames = self.frames_run();
            (self.notices)(&format!(
                "interrupted in frame {frames}; a second Ctrl-C skips the outputs"
            ));
        }
        self.screen.renew_routes(Renewal::Now, &self.running, &self.pool);
        self.wait_for_device()?;
        let mut report = self.hashed_report();
        self.running.simulation.crowd().check_device()?;
        if let Some(jump) = self.running.simulation.crowd().first_jump() {
            (self.notices)(&format!(
                "figure {} jumped from {:?} to {:?} in tick {}",
                jump.id, jump.from, jump.to, jump.tick
            ));
        }

        let snapshot = self.take_snapshot().map(|picture| report.picture = picture);
        self.finish_saving_timeline(true);
        let run_info = self.outputs.trace.is_some().then(|| self.run_info());
        // The dump's rows take the memory that the screen gives up.
        self.screen.take_pipelines();
        // A short run would otherwise never leave its impostors in the cache. A window that is closed does not linger.
        if self.ui.settings.display.hidden && !self.exit.is_interrupted() {
            self.loader.fill_cache(&self.pool);
        }
        let dump = self.write_dump();
        let trace = run_info.map_or(Ok(()), |info| self.write_trace(info));
        let tracks = self.finish_tracks();
        let save = self.outputs.save.as_deref().map_or(Ok(()), |path| self.save_game(path));
        let video = self.video.take().map_or(Ok(()), |video| Ok(video.finish()?));
        save.and(video).and(snapshot).and(dump).and(trace).and(tracks)?;
        Ok(report)
    }

    /// The last frame, if anyone is to see it. It is also written, if that was asked for.
    fn take_snapshot(&mut self) -> Result<Option<Picture>, Error> {
        let is_wanted = !self.program.is_main || self.outputs.snapshot.is_some();
        if !is_wanted || self.frames_run() == 0 {
            return Ok(None);
        }
        let Some(picture) = self.screen.picture(&self.pool)? else { return Ok(None) };
        if let Some(path) = &self.outputs.snapshot {
            // A reload or a job may have loaded it as a texture since the start.
            check_outputs(&[Output::new(path, OutputKind::Picture)], &self.inputs())?;
            file_writers::write_png(path, &picture)?;
        }
        Ok(Some(Picture(picture)))
    }

    fn write_dump(&self) -> Result<(), Error> {
        let Some(path) = &self.outputs.dump else { return Ok(()) };
        let crowds: Vec<&str> =
            self.running.presentation.scene.nodes().crowds.keys().map(String::as_str).collect();
        file_writers::write_dump(path, &self.running.simulation, &crowds)
    }

    fn finish_tracks(&mut self) -> Result<(), Error> {
        let Some(tracks) = self.tracks.take() else { return Ok(()) };
        tracks.finish(&self.inputs())
    }

    /// Every file that the run has read.
    pub(super) fn inputs(&self) -> Vec<PathBuf> {
        [self.running.presentation.scene.file.inputs.files(), self.program.inputs.files()].concat()
    }

    pub(super) fn record_frame(&mut self) -> Result<(), Error> {
        let Some(path) = &self.outputs.record else { return Ok(()) };
        let Some(video) = &mut self.video else {
            return self.save_picture(&path.join(format!("{:06}.png", self.frames_run())));
        };
        self.screen.renew_routes(Renewal::Now, &self.running, &self.pool);
        Ok(self.screen.picture(&self.pool)?.map_or(Ok(()), |picture| video.add(picture))?)
    }

    pub(super) fn save_picture(&mut self, path: &Path) -> Result<(), Error> {
        self.screen.renew_routes(Renewal::Now, &self.running, &self.pool);
        match self.screen.picture(&self.pool)? {
            Some(picture) => file_writers::write_png(path, &picture),
            None => Ok(()),
        }
    }

    /// The report of the whole run.
    pub(super) fn hashed_report(&self) -> Report {
        let mut report = self.report(self.metrics.whole_run.totals(&self.pool));
        report.crowd.hash = self.running.simulation.crowd().hash();
        report.physics.hash = self.running.simulation.physics().hash();
        report
    }

    /// A report with no hashes, which take a pass over the whole state.
    pub(super) fn report(&self, totals: RunTotals) -> Report {
        let simulation = &self.running.simulation;
        Report {
            totals,
            first_frame: self.metrics.first_frame,
            size: self.ui.settings.display.size(),
            threads: self.pool.threads(),
            crowd: CrowdStats {
                counters: simulation.crowd().counters(),
                is_on_gpu: simulation.is_on_gpu(),
                packed: self.screen.packed(),
                hash: 0,
            },
            physics: PhysicsStats {
                counters: simulation.physics().counters(),
                ragdolls: simulation.ragdolls().iter().count(),
                ragdolls_awake: simulation.ragdolls().awake_count(),
                hash: 0,
            },
            device: self.screen.renderer().map(DeviceInfo::of),
            picture: None,
        }
    }
}
