//! An atlas on disk: a JSON sidecar, and two PNGs for each page. docs/baking.md is the reference.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use ae3d_data::input::InputLog;
use ae3d_data::output::{Output, OutputKind, StagedFile, check_outputs};
use ae3d_data::text::Text;
use ae3d_jobs::Pool;
use glam::UVec2;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ImageReader, RgbaImage};
use serde::{Deserialize, Serialize};

use crate::bake::AtlasBuilder;
use crate::mips::decode;
use crate::packing::CELL_STEP;
use crate::raster::GBuffer;
use crate::{Atlas, AtlasError, AtlasLayout};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Sidecar {
    version: u32,
    /// `view`: along the right, up and towards-camera axes of each cell's own view.
    normal_space: String,
    pages: Vec<PageFiles>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    hide: Vec<String>,
    /// Each is relative to the sidecar.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    clip_files: BTreeMap<String, PathBuf>,
    #[serde(flatten)]
    layout: AtlasLayout,
}

/// Names of files beside the sidecar.
#[derive(Serialize, Deserialize)]
struct PageFiles {
    albedo: String,
    normal: String,
}

impl PageFiles {
    fn of(out_png: &Path, index: usize) -> Self {
        let stem = stem(out_png);
        let stem = if index == 0 { stem } else { format!("{stem}_{index}") };
        Self { albedo: format!("{stem}.png"), normal: format!("{stem}_normal.png") }
    }
}

fn stem(out_png: &Path) -> String {
    out_png.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The way to a file from the folder of another, with forward slashes.
fn beside(other: &Path, file: &Path) -> PathBuf {
    let [other, file] = [other, file].map(|it| std::path::absolute(it).unwrap_or(it.to_owned()));
    let relative = other.parent().and_then(|folder| pathdiff::diff_paths(&file, folder));
    relative.unwrap_or(file).to_string_lossy().replace('\\', "/").into()
}

fn sidecar_path(out_png: &Path) -> PathBuf {
    out_png.with_file_name(format!("{}.json", stem(out_png)))
}

/// The files of an atlas of so many pages: each page's albedo and normals in turn, and then the sidecar.
fn outputs(out_png: &Path, pages: usize) -> Vec<Output> {
    let sidecar = sidecar_path(out_png);
    let mut outputs = Vec::new();
    for PageFiles { albedo, normal } in (0..pages).map(|page| PageFiles::of(out_png, page)) {
        for name in [albedo, normal] {
            let kind = OutputKind::AtlasPage { sidecar: sidecar.clone() };
            outputs.push(Output::new(out_png.with_file_name(name), kind).making_folders());
        }
    }
    outputs.push(Output::new(sidecar, OutputKind::Sidecar).making_folders());
    outputs
}

pub(crate) fn preview_output(png: &Path) -> Output {
    Output::new(png, OutputKind::Picture).making_folders()
}

impl Atlas {
    /// Finds out before a bake whether [`Atlas::save`] could write to `out_png`, and
    /// [`Atlas::save_preview`] to `preview`. It leaves nothing behind.
    pub fn check_paths(out_png: &Path, preview: Option<&Path>) -> Result<(), AtlasError> {
        Self::check_outputs(out_png, 1, preview, &[])
    }

    /// The same for an atlas of so many pages, none of whose files may be one of `inputs`.
    #[doc(hidden)]
    pub fn check_outputs(
        out_png: &Path,
        pages: usize,
        preview: Option<&Path>,
        inputs: &[PathBuf],
    ) -> Result<(), AtlasError> {
        let mut outputs = outputs(out_png, pages);
        outputs.extend(preview.map(preview_output));
        Ok(check_outputs(&outputs, inputs)?)
    }

    /// Writes `OUT.png`, `OUT_normal.png` and `OUT.json`, with `OUT_1.png` and so on for further
    /// pages, and returns their paths. None appears until all have been written. They replace an
    /// earlier atlas, and no other file.
    pub fn save(&self, out_png: &Path) -> Result<Vec<PathBuf>, AtlasError> {
        let outputs = outputs(out_png, self.pages.len());
        check_outputs(&outputs, &[])?;

        let images = self.pages.iter().flat_map(|page| [&page.albedo[0], &page.normal[0]]);
        let mut staged = Vec::new();
        for (output, image) in outputs.iter().zip(images) {
            staged.push(stage_png(output, image)?);
        }
        let sidecar = Sidecar {
            version: VERSION,
            normal_space: "view".to_owned(),
            pages: (0..self.pages.len()).map(|page| PageFiles::of(out_png, page)).collect(),
            hide: self.hidden.clone(),
            clip_files: (self.clip_files.iter())
                .map(|(clip, file)| (clip.clone(), beside(out_png, file)))
                .collect(),
            layout: self.layout.clone(),
        };
        staged.push(outputs[staged.len()].stage(|out| {
            serde_json::to_writer(&mut *out, &sidecar)?;
            writeln!(out)
        })?);

        staged.into_iter().try_for_each(StagedFile::publish)?;
        Ok(outputs.iter().map(|output| output.path().to_owned()).collect())
    }

    /// Reads what [`Atlas::save`] wrote, given the sidecar, and makes the mips again.
    pub fn load(sidecar: &Path, pool: &Pool) -> Result<Self, AtlasError> {
        Self::load_logging(sidecar, &InputLog::default(), pool)
    }

    /// The same, noting its files in `log`.
    #[doc(hidden)]
    pub fn load_logging(sidecar: &Path, log: &InputLog, pool: &Pool) -> Result<Self, AtlasError> {
        let unreadable = |path: &Path, problem| AtlasError::Read { path: path.to_owned(), problem };
        log.note_file(sidecar);
        let Sidecar { pages, layout, hide, mut clip_files, .. } =
            Sidecar::read(sidecar).map_err(|problem| unreadable(sidecar, problem))?;
        layout.require_memory(2)?;
        for file in clip_files.values_mut() {
            *file = sidecar.with_file_name(&file);
        }
        let images = pool.map(pages.len() * 2, |index| {
            let PageFiles { albedo, normal } = &pages[index / 2];
            let path = sidecar.parent().unwrap_or(sidecar).join([albedo, normal][index % 2]);
            log.note_file(&path);
            read_page(&path, layout.page).map_err(|problem| unreadable(&path, problem))
        });
        let images: Vec<RgbaImage> = images.into_iter().collect::<Result<_, _>>()?;

        let builder = AtlasBuilder::new(&layout);
        pool.for_each(layout.cell_count() as usize, |cell| {
            let (page, origin) = layout.cell_origin(cell as u32);
            let picture = GBuffer::from_fn(layout.cell.into(), |place| {
                let at = (UVec2::from(origin) + place).into();
                decode(images[2 * page][at].0, images[2 * page + 1][at].0, layout.depth_range)
            });
            builder.place(cell as u32, picture);
        });
        // The largest mips are the files' own, not what encoding them again would give.
        let mut atlas = Self { hidden: hide, clip_files, ..builder.finish() };
        let mut images = images.into_iter();
        for chain in atlas.pages.iter_mut().flat_map(|page| [&mut page.albedo, &mut page.normal]) {
            chain.splice(..1, images.next());
        }
        Ok(atlas)
    }
}

impl Sidecar {
    fn read(path: &Path) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let mut bytes = Vec::new();
        open(path)?.read_to_end(&mut bytes).map_err(|error| format!("cannot read it: {error}"))?;
        let text = Text::decode(&bytes).map_err(|error| error.to_string())?;

        let parse_error = |error| format!("it is not an atlas's sidecar: {error}");
        let Versioned { version } = serde_json::from_str(text.as_str()).map_err(parse_error)?;
        if version != VERSION {
            return Err(format!("it is of version {version}, and this program reads {VERSION}"));
        }
        let sidecar: Self = serde_json::from_str(text.as_str()).map_err(parse_error)?;
        sidecar.layout.validate()?;
        if sidecar.pages.len() as u64 != sidecar.layout.page_count() {
            return Err("\"pages\" does not list the pages that its cells need".to_owned());
        }
        Ok(sidecar)
    }
}

impl AtlasLayout {
    /// Checks all that a reader relies on in a layout that comes from a file.
    pub(crate) fn validate(&self) -> Result<(), String> {
        let need = |holds: bool, key: &str| {
            if holds { Ok(()) } else { Err(format!("\"{key}\" is out of range")) }
        };
        let positive = |value: &f32| value.is_normal() && *value > 0.0;
        need(self.page.iter().all(|&side| side.is_power_of_two() && side <= 16384), "page")?;
        need(self.cell.iter().all(|&side| side > 0 && side % CELL_STEP == 0), "cell")?;
        need((1..=self.page[0] / self.cell[0]).contains(&self.cols), "cols")?;
        need((1..=self.page[1] / self.cell[1]).contains(&self.rows), "rows")?;
        need(self.metres.iter().all(positive), "metres")?;
        need(positive(&self.height), "height")?;
        need(positive(&self.depth_range), "depth_range")?;
        need(self.pivot.iter().all(|value| value.is_finite()), "pivot")?;
        need((1..=64).contains(&self.angles), "angles")?;
        let rings = &self.elevations;
        let in_range = rings.iter().all(|ring| (0.0..=90.0).contains(ring));
        need((1..=16).contains(&rings.len()) && rings.is_sorted() && in_range, "elevations")?;
        let mut next_cell = 0;
        for clip in &self.clips {
            need(clip.first_cell == next_cell, "first_cell")?;
            need((1..=256).contains(&clip.frames), "frames")?;
            next_cell = next_cell.saturating_add(clip.frames * self.views());
        }
        need(next_cell > 0, "clips")?;
        need(self.rects.len() as u64 == self.cell_count(), "rects")?;
        self.check_size().map_err(|error| error.to_string())
    }
}

fn open(path: &Path) -> Result<BufReader<File>, String> {
    let unreadable = |error: io::Error| format!("cannot read it: {error}");
    if !fs::metadata(path).map_err(unreadable)?.is_file() {
        return Err("it is not a regular file".to_owned());
    }
    File::open(path).map(BufReader::new).map_err(unreadable)
}

fn read_page(path: &Path, size: [u32; 2]) -> Result<RgbaImage, String> {
    let reader = || open(path).map(|file| ImageReader::with_format(file, image::ImageFormat::Png));
    let (width, height) = reader()?.into_dimensions().map_err(|error| error.to_string())?;
    if [width, height] != size {
        return Err(format!(
            "it is {width} by {height}, and the sidecar says {} by {}",
            size[0], size[1]
        ));
    }
    let mut reader = reader()?;
    reader.no_limits();
    Ok(reader.decode().map_err(|error| error.to_string())?.into_rgba8())
}

pub(crate) fn stage_png(output: &Output, image: &RgbaImage) -> Result<StagedFile, AtlasError> {
    Ok(output.stage(|out| {
        let encoder = PngEncoder::new_with_quality(out, CompressionType::Fast, FilterType::Sub);
        image.write_with_encoder(encoder).map_err(io::Error::other)
    })?)
}
