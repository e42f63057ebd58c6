//! An export's files, and the pictures that other engines draw of them.

mod browser;
mod engines;
mod folder;
mod lineup;
mod released_reader;
mod three;

use std::path::Path;
use std::sync::LazyLock;

use ae3d_data::{ClipRequest, Figure, FigureOptions};
use ae3d_jobs::Pool;

use crate::{Atlas, AtlasError, BakeOptions, Engine, ExportReport, Exporter};

/// A name that breaks any HTML, JavaScript, JSON, GDScript, Rust or TOML that does not treat it as text.
const HOSTILE: &str =
    "\"\"\"'`${x}</script><img src=x onerror=console.error(1)>\\\n%s {} #\u{2028}é";

static POOL: LazyLock<Pool> = LazyLock::new(|| Pool::new(2).unwrap());

/// A looping clip and a one-shot one, on several pages. The views are few, so that parallax matters.
static ZOMBIE: LazyLock<BakedFigure> = LazyLock::new(|| {
    let clips = FigureOptions::new().clip("walk").clip(ClipRequest::from("attack").loops(false));
    let figure = Figure::zombie(&clips, &POOL).unwrap();
    let options = BakeOptions { angles: 8, elevations: 3, frames: 4, cell: 48, max_size: 512 };
    let mut atlas = Atlas::bake(&figure, &options, &POOL).unwrap();
    atlas.layout.figure = HOSTILE.to_owned();
    BakedFigure { figure, atlas }
});

struct BakedFigure {
    figure: Figure,
    atlas: Atlas,
}

impl BakedFigure {
    fn export(&self, engine: Engine, folder: &Path) -> Result<ExportReport, AtlasError> {
        Exporter::new(engine, folder).write(&self.atlas, &self.figure, &POOL)
    }
}
