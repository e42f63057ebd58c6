//! Bakes a rigged model, or the built-in zombie, into an impostor atlas or a project for another engine.

mod arguments;
#[path = "../console.rs"]
mod console;

use std::fmt::Write;
use std::process::ExitCode;

use ae3d::assets::{self, Atlas, AtlasError, AtlasSize, DataError, Pool};
use ae3d_data::input::InputLog;
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};

use crate::arguments::{Arguments, BakeSettings, Destination};

type Failure = Box<dyn std::error::Error>;

fn main() -> ExitCode {
    console::outlive_the_file_limit();
    let settings = Arguments::parse().into_settings().unwrap_or_else(|error| error.exit());
    match bake(&settings) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            let bad_value = matches!(failure.downcast_ref(), Some(AtlasError::BadOption { .. }))
                || matches!(failure.downcast_ref(), Some(DataError::BadOption { .. }));
            // Such a message starts with the option's name, which is also its switch's.
            console::tell(format_args!("error: {}{failure}", if bad_value { "--" } else { "" }));
            ExitCode::from(if bad_value { 2 } else { 1 })
        }
    }
}

fn bake(settings: &BakeSettings) -> Result<(), Failure> {
    settings.bake.check()?;
    let inputs = InputLog::default();
    // Each step learns more: first the names, then the model's files, and last the number of pages.
    let check_outputs = |pages| {
        let preview = settings.preview.as_deref();
        match &settings.destination {
            Destination::Atlas(png) => Atlas::check_outputs(png, pages, preview, &inputs.files()),
            Destination::Export(exporter) => exporter.check_outputs(preview, &inputs.files()),
        }
    };
    check_outputs(1)?;
    let pool = Pool::new(settings.threads)?;
    let cache = assets::cache(settings.cache.as_deref()).logging(&inputs);
    let figure = cache.figure(settings.model.as_deref(), &settings.figure, &pool)?;
    check_outputs(1)?;
    console::warn(&figure.warnings);

    let style = ProgressStyle::with_template("baking {wide_bar} {pos}/{len} cells")?;
    let bar = ProgressBar::no_length().with_style(style);
    let atlas = Atlas::bake_with_progress(&figure, &settings.bake, &pool, |_, cells| {
        bar.set_length(cells as u64);
        bar.inc(1);
    });
    bar.finish_and_clear();
    let mut atlas = atlas?;
    for (clip, file) in figure.clips().iter().zip(&settings.clip_files) {
        atlas.clip_files.extend(file.clone().map(|file| (clip.name.clone(), file)));
    }
    check_outputs(atlas.pages.len())?;

    let (mut written, kept, size) = match &settings.destination {
        Destination::Atlas(png) => {
            let written = atlas.save(png)?;
            let files = written.iter().filter_map(|path| path.metadata().ok());
            let disk_bytes = files.map(|file| file.len()).sum();
            (written, Vec::new(), AtlasSize { disk_bytes, gpu_bytes: atlas.gpu_bytes() })
        }
        Destination::Export(exporter) => {
            let report = exporter.write(&atlas, &figure, &pool)?;
            (report.written, report.kept, report.size)
        }
    };
    if let Some(preview) = &settings.preview {
        atlas.save_preview(&figure, preview, &pool)?;
        written.push(preview.clone());
    }

    let mut out = String::new();
    writeln!(out, "figure {:?} height={:.2} facing={}", figure.name, figure.height, figure.facing)?;
    for clip in figure.clips() {
        writeln!(
            out,
            "clip {:?} seconds={:.2} stride={:.2} loops={}",
            clip.name, clip.seconds, clip.stride, clip.loops
        )?;
    }
    for path in written {
        writeln!(out, "wrote {}", path.display())?;
    }
    for path in kept {
        writeln!(out, "kept {}, which has been edited", path.display())?;
    }
    writeln!(out, "atlas {size}")?;
    console::print(out)?;
    if settings.verify {
        console::print(format_args!("verify {}\n", atlas.verify(&figure, &pool)?))?;
    }
    Ok(())
}
