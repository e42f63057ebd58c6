//! `ae3d inspect`: what a model file holds.

use std::fmt::{self, Write};
use std::path::PathBuf;

use ae3d::assets::{Inspection, Pool};

use crate::{Failure, console};

#[derive(clap::Args)]
pub struct Arguments {
    /// A glTF, GLB, FBX or OBJ file
    model: PathBuf,
    /// Prints one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let model = Inspection::of(&arguments.model, &Pool::new(0)?)?;
    console::warn(&model.warnings);
    let mut text = String::new();
    if arguments.json {
        writeln!(text, "{}", serde_json::to_string_pretty(&model)?)?;
    } else {
        describe(&model, &mut text)?;
    }
    Ok(console::print(text)?)
}

fn describe(model: &Inspection, out: &mut String) -> fmt::Result {
    writeln!(out, "triangles  {}", model.triangles)?;
    writeln!(out, "joints     {}", model.joints)?;
    writeln!(out, "materials  {} ({} used)", model.materials, model.materials_used)?;
    for material in &model.material_names {
        writeln!(out, "  {material:?}")?;
    }
    for (name, [x, y, z]) in [("bbox_min", model.bbox_min), ("bbox_max", model.bbox_max)] {
        writeln!(out, "{name}   {x} {y} {z}")?;
    }
    writeln!(out, "area       {}", model.area as f32)?;
    writeln!(out, "parts      {}", model.parts.len())?;
    for part in &model.parts {
        writeln!(out, "  {part:?}")?;
    }
    if !model.one_of.is_empty() {
        writeln!(out, "some parts share a hand; for a figure to hold one of each, give its crowd")?;
        writeln!(out, "  one_of = {}", serde_json::json!(model.one_of))?;
    }
    writeln!(out, "clips      {}", model.clips.len())?;
    for clip in &model.clips {
        writeln!(out, "  {:8.4} s  {:?}", clip.seconds, clip.name)?;
    }
    Ok(())
}
