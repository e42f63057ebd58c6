//! A scene and its assets in one file.

use std::path::Path;
use std::slice;
use std::sync::Arc;

use ae3d_data::Cache;
use ae3d_data::output::{Output, OutputKind, check_outputs};
use ae3d_data::pack::{PackReader, PackWriter};
use ae3d_jobs::Pool;

use super::options::SceneOptions;
use super::scene::Scene;
use crate::Error;

impl Scene {
    /// Writes the scene, with its figures and scenery baked, as one file that [`open`](Self::open)
    /// reads. It gives what a run would warn of, and names each file that it took from outside the scene's folder.
    ///
    /// # Errors
    /// If the scene cannot be built, or `path` is one of its files or any other file but a pack.
    pub fn pack(&self, path: &Path, pool: &Pool) -> Result<Vec<String>, Error> {
        if self.file.pack.is_some() {
            return Err(self
                .file
                .error("it is a pack already: pack the scene file that it was made from"));
        }
        if !self.meshes.is_empty() {
            return Err(self.file.error("it has meshes of a program's, which a pack cannot hold"));
        }
        let output = Output::new(path, OutputKind::Pack);
        let check_output = || check_outputs(slice::from_ref(&output), &self.file.inputs.files());
        check_output()?;

        // Naming the files in the scene's order, before any thread loads one, makes the pack repeat.
        let writer = Arc::new(PackWriter::new(self.file.document.folder()));
        let text =
            self.file.document.to_table(|file| writer.name(&self.file.locate(file))).to_string();
        let cache = Cache::filling_pack(writer.clone());
        let simulation = self.simulation(&SceneOptions::default(), &cache, pool)?;
        check_output()?;
        output.write(|out| writer.write(text, out))?;

        let mut warnings = simulation.warnings().to_vec();
        for file in writer.outside_sources() {
            warnings.push(format!(
                "the pack holds {}, from outside the scene's folder",
                file.display()
            ));
        }
        Ok(warnings)
    }

    /// The pack that one build's assets come from, if the scene is one.
    pub(super) fn pack_reader(&self) -> Option<Arc<PackReader>> {
        Some(Arc::new(PackReader::new(self.file.pack.clone()?, self.file.document.folder())))
    }
}
