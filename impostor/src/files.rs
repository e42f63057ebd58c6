//! An atlas on disk: a JSON sidecar, and two PNGs for each page. docs/baking.md is the reference.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use ae3d_data::Staged;
use ae3d_jobs::Pool;
use glam::UVec2;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ImageReader, RgbaImage};
use serde::{Deserialize, Serialize};

use crate::bake::Assembly;
use crate::mips::decode;
use crate::plan::CELL_STEP;
use crate::raster::Picture;
use crate::{Atlas, AtlasError, Layout};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Sidecar {
    version: u32,
    /// `view`: along the right, up and towards-camera axes of each cell's own view.
    normal_space: String,
    pages: Vec<PageFiles>,
    #[serde(flatten)]
    layout: Layout,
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

fn sidecar_path(out_png: &Path) -> PathBuf {
    out_png.with_file_name(format!("{}.json", stem(out_png)))
}

impl Atlas {
    /// Finds out before a bake whether [`Atlas::save`] could write to `out_png`, and
    /// [`Atlas::save_preview`] to `preview`. It leaves nothing behind.
    pub fn check_paths(out_png: &Path, preview: Option<&Path>) -> Result<(), AtlasError> {
        let PageFiles { albedo, normal } = PageFiles::of(out_png, 0);
        let own =
            [out_png.with_file_name(albedo), out_png.with_file_name(normal), sidecar_path(out_png)];
        if let Some(path) = preview.filter(|&path| own.iter().any(|it| it == path)) {
            let error = io::Error::other("it is one of the atlas's own files");
            return Err(AtlasError::Write { path: path.to_owned(), error });
        }
        own.iter().map(PathBuf::as_path).chain(preview).try_for_each(check)
    }

    /// Writes `OUT.png`, `OUT_normal.png` and `OUT.json`, with `OUT_1.png` and so on for further
    /// pages, and returns their paths. None appears until all have been written.
    pub fn save(&self, out_png: &Path) -> Result<Vec<PathBuf>, AtlasError> {
        let (mut staged, mut pages) = (Vec::new(), Vec::new());
        for (index, page) in self.pages.iter().enumerate() {
            let files = PageFiles::of(out_png, index);
            staged.push(stage_png(&out_png.with_file_name(&files.albedo), &page.albedo[0])?);
            staged.push(stage_png(&out_png.with_file_name(&files.normal), &page.normal[0])?);
            pages.push(files);
        }
        let (normal_space, layout) = ("view".to_owned(), self.layout.clone());
        let sidecar = Sidecar { version: VERSION, normal_space, pages, layout };
        staged.push(stage(&sidecar_path(out_png), |out| {
            serde_json::to_writer(&mut *out, &sidecar)?;
            writeln!(out)
        })?);
        staged.into_iter().map(publish).collect()
    }

    /// Reads what [`Atlas::save`] wrote, given the sidecar, and makes the mips again.
    pub fn load(sidecar: &Path, pool: &Pool) -> Result<Self, AtlasError> {
        let unreadable = |path: &Path, problem| AtlasError::Read { path: path.to_owned(), problem };
        let Sidecar { pages, layout, .. } =
            Sidecar::read(sidecar).map_err(|problem| unreadable(sidecar, problem))?;
        let images = pool.map(pages.len() * 2, |index| {
            let PageFiles { albedo, normal } = &pages[index / 2];
            let path = sidecar.parent().unwrap_or(sidecar).join([albedo, normal][index % 2]);
            read_page(&path, layout.page).map_err(|problem| unreadable(&path, problem))
        });
        let images: Vec<RgbaImage> = images.into_iter().collect::<Result<_, _>>()?;

        let assembly = Assembly::new(&layout);
        pool.for_each(layout.cell_count() as usize, |cell| {
            let (page, origin) = layout.cell_origin(cell as u32);
            let picture = Picture::from_fn(layout.cell.into(), |place| {
                let at = (UVec2::from(origin) + place).into();
                decode(images[2 * page][at].0, images[2 * page + 1][at].0, layout.depth_range)
            });
            assembly.place(cell as u32, picture);
        });
        // The largest mips are the files' own, not what encoding them again would give.
        let (mut atlas, mut images) = (assembly.finish(), images.into_iter());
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
        let parse_error = |error| format!("it is not an atlas's sidecar: {error}");
        let Versioned { version } = serde_json::from_reader(open(path)?).map_err(parse_error)?;
        if version != VERSION {
            return Err(format!("it is of version {version}, and this program reads {VERSION}"));
        }
        let sidecar: Self = serde_json::from_reader(open(path)?).map_err(parse_error)?;
        sidecar.layout.validate()?;
        if sidecar.pages.len() as u64 != sidecar.layout.page_count() {
            return Err("\"pages\" does not list the pages that its cells need".to_owned());
        }
        Ok(sidecar)
    }
}

impl Layout {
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

/// Folders are made as they are needed, so it is the first missing name that must be free to make.
fn check(path: &Path) -> Result<(), AtlasError> {
    let is_missing = |it: &&Path| it.file_name().is_some() && !it.exists();
    let first_missing = path.ancestors().take_while(is_missing).last().unwrap_or(path);
    Staged::check(first_missing).map_err(|error| AtlasError::Write { path: path.to_owned(), error })
}

fn stage(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<Staged, AtlasError> {
    let staged =
        fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| Staged::write(path, write));
    staged.map_err(|error| AtlasError::Write { path: path.to_owned(), error })
}

pub(crate) fn stage_png(path: &Path, image: &RgbaImage) -> Result<Staged, AtlasError> {
    stage(path, |out| {
        let encoder = PngEncoder::new_with_quality(out, CompressionType::Fast, FilterType::Sub);
        image.write_with_encoder(encoder).map_err(io::Error::other)
    })
}

pub(crate) fn publish(staged: Staged) -> Result<PathBuf, AtlasError> {
    let path = staged.path().to_owned();
    staged.publish().map(|()| path.clone()).map_err(|error| AtlasError::Write { path, error })
}
