//! Exports an atlas as a project for another engine. docs/exporting.md is the reference.
//!
//! The shaders, scripts and demos are copied from `templates/` as they are. All that differs between two figures is in
//! the pages and the JSON, so no name of a user's is ever spliced into code.

mod engine;
mod manifest;
mod pages;
mod sidecar;
#[cfg(test)]
mod tests;
mod tiles;

use std::path::{Path, PathBuf};

use ae3d_data::Figure;
use ae3d_data::output::{Output, OutputKind, StagedFile, check_outputs};
use ae3d_jobs::Pool;

pub use self::engine::Engine;
use self::engine::Template;
use self::manifest::Manifest;
use self::pages::PackedPages;
use self::sidecar::Sidecar;
use self::tiles::TileLayout;
use crate::files::preview_output;
use crate::{Atlas, AtlasError, AtlasSize};

/// A writer of the folder that another engine needs to draw a crowd of one figure: packed pages, a shader, a crowd
/// class and a demo.
///
/// ```
/// use ae3d_impostor::{Atlas, BakeOptions, Engine, Exporter, Figure, FigureOptions};
///
/// let pool = ae3d_jobs::Pool::new(0)?;
/// let zombie = Figure::zombie(&FigureOptions::new().clip("walk"), &pool)?;
/// let mut options = BakeOptions::default();
/// options.angles = 4;
/// options.frames = 2;
/// let atlas = Atlas::bake(&zombie, &options, &pool)?;
///
/// let folder = tempfile::tempdir()?;
/// let report = Exporter::new(Engine::Godot, folder.path()).write(&atlas, &zombie, &pool)?;
/// assert!(report.written.contains(&folder.path().join("project.godot")));
/// assert!(report.size.gpu_bytes < atlas.gpu_bytes());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Exporter {
    engine: Engine,
    folder: PathBuf,
    max_size: u32,
}

/// The outcome of an export.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExportReport {
    /// The files that were written.
    pub written: Vec<PathBuf>,
    /// The files of an earlier export that were left as they are, since they have been edited.
    pub kept: Vec<PathBuf>,
    /// The size of the packed atlas, without the code beside it.
    pub size: AtlasSize,
}

/// The part that each template plays in one export.
struct ExportPlan {
    /// The earlier export's manifest, or an empty one.
    manifest: Manifest,
    copied: Vec<&'static Template>,
    kept: Vec<&'static Template>,
}

impl Exporter {
    /// The default for [`Exporter::max_size`]. It holds over a dozen clips of the default size.
    pub const DEFAULT_MAX_SIZE: u32 = 8192;

    /// An exporter to a folder, which is made if it is not there.
    pub fn new(engine: Engine, folder: impl Into<PathBuf>) -> Self {
        Self { engine, folder: folder.into(), max_size: Self::DEFAULT_MAX_SIZE }
    }

    /// Sets the longest side that the pages may have, in pixels. They are only as large as their contents need.
    #[must_use]
    pub fn max_size(self, pixels: u32) -> Self {
        Self { max_size: pixels, ..self }
    }

    /// Finds out before a bake whether [`Exporter::write`] could write its files. It leaves nothing behind.
    pub fn check(&self) -> Result<(), AtlasError> {
        self.check_outputs(None, &[])
    }

    /// The same, together with a preview. None of the files may be one of `inputs`.
    #[doc(hidden)]
    pub fn check_outputs(
        &self,
        preview: Option<&Path>,
        inputs: &[PathBuf],
    ) -> Result<(), AtlasError> {
        let mut outputs = self.outputs(&self.plan()?);
        outputs.extend(preview.map(preview_output));
        Ok(check_outputs(&outputs, inputs)?)
    }

    /// Writes the folder for an atlas, whose figure gives the palettes. No file appears until all have been written.
    ///
    /// They replace an earlier export for the same engine, and no other file. Code that has been edited since that
    /// export is kept.
    pub fn write(
        &self,
        atlas: &Atlas,
        figure: &Figure,
        pool: &Pool,
    ) -> Result<ExportReport, AtlasError> {
        atlas.check_against(figure)?;
        let mut plan = self.plan()?;
        let outputs = self.outputs(&plan);
        check_outputs(&outputs, &[])?;

        let tiles = TileLayout::pack(atlas, self.max_size, pool)?;
        let sidecar = Sidecar::new(&atlas.layout, &figure.variety, &tiles)?;
        let unwritable = |error| AtlasError::Write { path: self.folder.clone(), error };
        let sidecar = sidecar.to_json().map_err(unwritable)?;
        let [albedo, normal, mask] =
            PackedPages::new(atlas, &tiles)?.to_pngs(pool).map_err(unwritable)?;
        let atlas_files = [sidecar, albedo, normal, mask];

        let mut files: Vec<(&str, &[u8])> = Vec::new();
        files.extend(
            self.engine.atlas_files().into_iter().zip(atlas_files.iter().map(Vec::as_slice)),
        );
        files.extend(plan.copied.iter().map(|template| (template.name, template.text.as_bytes())));
        for (name, bytes) in &files {
            plan.manifest.record(name, bytes);
        }
        let manifest = plan.manifest.to_json().map_err(unwritable)?;
        files.insert(0, (Manifest::NAME, &manifest));

        let mut staged = Vec::new();
        for (output, (_, bytes)) in outputs.iter().zip(files) {
            staged.push(output.stage(|out| out.write_all(bytes))?);
        }
        staged.into_iter().try_for_each(StagedFile::publish)?;

        Ok(ExportReport {
            written: outputs.iter().map(|output| output.path().to_owned()).collect(),
            kept: plan.kept.iter().map(|template| self.folder.join(template.name)).collect(),
            size: AtlasSize {
                disk_bytes: atlas_files.iter().map(|bytes| bytes.len() as u64).sum(),
                gpu_bytes: tiles.gpu_bytes(),
            },
        })
    }

    fn plan(&self) -> Result<ExportPlan, AtlasError> {
        let manifest = Manifest::read_or_new(&self.folder, self.engine)?;
        let templates = self.engine.templates().iter();
        let (kept, copied) =
            templates.partition(|template| manifest.is_edited(&self.folder, template.name));
        Ok(ExportPlan { manifest, copied, kept })
    }

    /// The manifest, the atlas's files and the templates. The manifest comes first, so that whatever a kill leaves
    /// is known as an export's.
    fn outputs(&self, plan: &ExportPlan) -> Vec<Output> {
        let manifest = self.folder.join(Manifest::NAME);
        let templates = plan.copied.iter().map(|template| template.name);

        let mut outputs = vec![Output::new(&manifest, OutputKind::ExportManifest).making_folders()];
        for name in self.engine.atlas_files().into_iter().chain(templates) {
            let kind = OutputKind::ExportFile { manifest: manifest.clone(), name };
            outputs.push(Output::new(self.folder.join(name), kind).making_folders());
        }
        outputs
    }
}
