//! Writes pictures, dumps and timelines, each through the guard on outputs.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ae3d_crowd::{Corpse, Figure};
use ae3d_data::output::{Output, OutputKind, check_outputs};
use ae3d_jobs::Recording;
use image::codecs::png::PngEncoder;
use image::{RgbImage, RgbaImage, buffer::ConvertBuffer};

use super::settings::OutputSettings;
use super::video;
use crate::{Error, Posture, Ragdoll, Simulation};

/// Refuses a run whose outputs cannot be written, or would replace one of `inputs` or any other file of the user's.
pub(crate) fn check(settings: &OutputSettings, inputs: &[PathBuf]) -> Result<(), Error> {
    let mut outputs = Vec::new();
    outputs.extend(settings.record.as_deref().map(recording));
    outputs.extend(
        settings.save.iter().map(|it| Output::new(it, OutputKind::SavedGame).making_folders()),
    );
    outputs.extend(settings.snapshot.iter().map(|it| Output::new(it, OutputKind::Picture)));
    outputs.extend(settings.dump.iter().map(|it| Output::new(it, OutputKind::Dump)));
    outputs.extend(settings.tracks.iter().map(|it| Output::new(it, OutputKind::Tracks)));
    outputs.extend(settings.trace.as_deref().map(timeline));
    Ok(check_outputs(&outputs, inputs)?)
}

fn recording(path: &Path) -> Output {
    if video::is_video(path) {
        Output::new(path, OutputKind::Video)
    } else {
        Output::new(path, OutputKind::Frames).making_folders()
    }
}

/// Makes the folder of a recording, which other outputs may go in too.
pub(crate) fn make_folder(path: &Path) -> Result<(), Error> {
    let made = std::fs::create_dir_all(path);
    Ok(made.map_err(|error| ae3d_data::output::OutputError { path: path.to_owned(), error })?)
}

pub(crate) fn write_png(path: &Path, picture: &RgbaImage) -> Result<(), Error> {
    let opaque: RgbImage = picture.convert();
    let encode = |out: &mut dyn Write| opaque.write_with_encoder(PngEncoder::new(out));
    Ok(Output::new(path, OutputKind::Picture).write(|out| encode(out).map_err(io::Error::other))?)
}

/// The report for a path that ends in `.html`, and the trace for any other.
fn timeline(path: &Path) -> Output {
    let extension = path.extension().unwrap_or_default();
    let is_page = extension.eq_ignore_ascii_case("html") || extension.eq_ignore_ascii_case("htm");
    Output::new(path, if is_page { OutputKind::Report } else { OutputKind::Trace })
}

pub(crate) fn write_timeline(path: &Path, recording: &Recording) -> Result<(), Error> {
    let output = timeline(path);
    Ok(output.write(|out| match output.kind() {
        OutputKind::Report => ae3d_perf::write_report(recording, out),
        _ => ae3d_perf::write_trace(recording, out),
    })?)
}

/// One figure or ragdoll of a dump.
struct DumpRow<'a> {
    id: u32,
    group: usize,
    position: [f32; 3],
    yaw: f32,
    speed: f32,
    state: &'a str,
}

/// Writes a row for each figure and each ragdoll, by id. `crowds` holds the name of each group.
pub(crate) fn write_dump(
    path: &Path,
    simulation: &Simulation,
    crowds: &[&str],
) -> Result<(), Error> {
    let crowd = simulation.crowd();
    let walking =
        crowd.figures().map(|figure @ Figure { id, group, position, yaw, speed, .. }| DumpRow {
            id,
            group,
            position,
            yaw,
            speed,
            state: crowd.state_name(&figure),
        });
    let fallen = simulation.ragdolls().iter().map(|Ragdoll { id, group, position, posture }| {
        let state = match posture {
            Posture::Falling => "falling",
            Posture::Lying => "lying",
            Posture::Rising => "rising",
            Posture::Dead => "dead",
        };
        DumpRow { id, group, position: position.into(), yaw: 0.0, speed: 0.0, state }
    });
    let dead = crowd.corpses().map(|Corpse { id, group, position, yaw, .. }| DumpRow {
        id,
        group,
        position,
        yaw,
        speed: 0.0,
        state: "dead",
    });
    let mut rows: Vec<DumpRow> = walking.chain(fallen).chain(dead).collect();
    rows.sort_unstable_by_key(|row| row.id);
    Ok(Output::new(path, OutputKind::Dump).write(|out| write_rows(&rows, crowds, out))?)
}

fn write_rows(rows: &[DumpRow], crowds: &[&str], out: &mut dyn Write) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(["id", "crowd", "x", "y", "z", "yaw", "speed", "state"])?;
    let mut text = String::new();
    for DumpRow { id, group, position: [x, y, z], yaw, speed, state } in rows {
        // A crowd that a program has added goes by its index.
        let name = crowds.get(*group).map(|name| NotFormula(name));
        let crowd: &dyn Display = name.as_ref().map_or(group, |name| name);
        let state = NotFormula(state);
        for field in [id as &dyn Display, &crowd, x, y, z, yaw, speed, &state] {
            text.clear();
            write!(text, "{field}").map_err(io::Error::other)?;
            csv.write_field(&text)?;
        }
        csv.write_record(None::<&str>)?;
    }
    csv.flush()
}

/// A name that a spreadsheet shows, and does not run.
struct NotFormula<'a>(&'a str);

impl Display for NotFormula<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.0.starts_with(['=', '+', '-', '@', '\t', '\r']) {
            f.write_char('\'')?;
        }
        f.write_str(self.0)
    }
}
