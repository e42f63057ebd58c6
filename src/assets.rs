//! Figures and their impostors: loading, baking, exporting, inspecting and caching.
//!
//! ```no_run
//! use ae3d::assets::{Atlas, BakeOptions, Figure, FigureOptions, Pool};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let pool = Pool::new(0)?;
//! let knight = Figure::load("Knight.glb".as_ref(), &FigureOptions::new().hide("*shield"), &pool)?;
//! Atlas::bake(&knight, &BakeOptions::default(), &pool)?.save("knight.png".as_ref())?;
//! # Ok(())
//! # }
//! ```

use std::path::Path;

pub use ae3d_data::{
    BakedClip, Cache, ClipInfo, ClipRequest, DataError, Fault, Figure, FigureOptions, Inspection,
    OutOfMemory,
};
pub use ae3d_impostor::{
    Atlas, AtlasError, AtlasSize, BakeOptions, Engine, ExportReport, Exporter, Likeness,
};
pub use ae3d_jobs::Pool;
use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

/// The cache that a value of `AE3D_MESH_CACHE` means: a folder, `off`, or if there is no value the
/// `ae3d` folder among the user's caches.
pub fn cache(setting: Option<&Path>) -> Cache {
    match setting.filter(|setting| !setting.as_os_str().is_empty()) {
        Some(word)
            if ["off", "0", "false"]
                .iter()
                .any(|off| word.as_os_str().eq_ignore_ascii_case(off)) =>
        {
            Cache::off()
        }
        Some(folder) => Cache::in_folder(folder),
        None => match choose_native_strategy() {
            Ok(folders) => Cache::in_folder(folders.cache_dir().join("ae3d")),
            Err(_) => Cache::off(),
        },
    }
}
