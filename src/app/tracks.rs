//! Streams every figure's path to a text file that PedPy opens.

use std::path::{Path, PathBuf};

use ae3d_data::output::{OpenOutput, Output, OutputKind, TRACKS_HEADER, check_outputs};

use crate::{Error, Simulation};

/// The rate that the header states.
const FRAMES_PER_SECOND: f32 = 10.0;

/// A file of tracks that is being written. Its frames are its own, and not the picture's.
pub(crate) struct TrackWriter {
    output: Output,
    file: OpenOutput,
    next_frame: u64,
    /// What is added to the ids of the scene that runs, so that no track leaps from one scene to the next.
    id_offset: u64,
    /// One more than the greatest id that has been written.
    id_end: u64,
    /// Scratch space: each figure's id and position.
    rows: Vec<(u32, [f32; 3])>,
}

impl TrackWriter {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let output = Output::new(path, OutputKind::Tracks);
        let mut file = output.open()?;
        file.append(|out| out.write_all(TRACKS_HEADER.as_bytes()))?;
        Ok(Self { output, file, next_frame: 0, id_offset: 0, id_end: 0, rows: Vec::new() })
    }

    /// Writes where the figures of a new scene start.
    pub fn start_scene(&mut self, simulation: &Simulation) -> Result<(), Error> {
        self.id_offset = self.id_end;
        self.write_frame(simulation)
    }

    /// Writes a frame if one falls on the tick that has just ended.
    pub fn record_tick(&mut self, simulation: &Simulation) -> Result<(), Error> {
        let ticks_per_frame = simulation.state.script.ticks_per_second / FRAMES_PER_SECOND;
        if simulation.time().ticks().is_multiple_of(ticks_per_frame as u64) {
            self.write_frame(simulation)?;
        }
        Ok(())
    }

    /// Gives the file its name, unless something that must be kept has come there during the run.
    pub fn finish(self, inputs: &[PathBuf]) -> Result<(), Error> {
        check_outputs(&[self.output], inputs)?;
        Ok(self.file.stage()?.publish()?)
    }

    fn write_frame(&mut self, simulation: &Simulation) -> Result<(), Error> {
        let walking = simulation.crowd().figures().map(|it| (it.id, it.position));
        let fallen = simulation.ragdolls().iter().map(|it| (it.id, it.position.into()));
        self.rows.clear();
        self.rows.extend(walking.chain(fallen));
        self.rows.sort_unstable_by_key(|&(id, _)| id);

        let frame = self.next_frame;
        self.next_frame += 1;
        self.file.append(|out| {
            for &(id, [x, height, z]) in &self.rows {
                let id = self.id_offset + u64::from(id);
                self.id_end = self.id_end.max(id + 1);
                writeln!(out, "{id} {frame} {x:.3} {z:.3} {height:.3}")?;
            }
            Ok(())
        })?;
        Ok(())
    }
}
