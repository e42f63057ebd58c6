//! Compiles WGSL to SPIR-V in a build script, for `ae3d-gpu` to load. It is internal to ae3d.
//!
//! ```no_run
//! // In build.rs:
//! let shaders = ae3d_wgsl::ShaderBuild {
//!     passes: "src/passes".as_ref(),
//!     includes: "src/shaders".as_ref(),
//!     prelude: &ae3d_wgsl::constant("GROUP_THREADS", 128_u32),
//!     is_exact: false,
//! };
//! let out_dir = std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
//! shaders.compile(out_dir.as_ref())?;
//! # Ok::<(), ae3d_wgsl::WgslError>(())
//! ```
//!
//! The crate that is being built then names the entry point `main` of `src/passes/blur.wgsl` as
//! `ae3d_gpu::shader!("blur.main")`. A line `//use a b` in any shader brings in `a.wgsl` and
//! `b.wgsl` from the folder of includes.
#![doc(hidden)]

mod entry_point;
mod exact;
mod explicit_layout;
mod instructions;
mod layout;
mod rust_items;
mod rust_value;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::{fs, io};

use entry_point::EntryPoint;
pub use layout::{constant, enumeration, structure};
pub use rust_items::RustItems;

/// A reason why shaders could not be built.
#[derive(Debug, thiserror::Error)]
pub enum WgslError {
    /// A file or a folder could not be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file or the folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A shader is wrong. The message names its file, and the place where that is known.
    #[error("{0}")]
    Shader(String),
}

type Result<T> = std::result::Result<T, WgslError>;

/// The shaders of one crate.
pub struct ShaderBuild<'a> {
    /// The folder of WGSL files that have entry points.
    pub passes: &'a Path,
    /// The folder of WGSL files that `//use` names.
    pub includes: &'a Path,
    /// Declarations that every shader sees, such as those that [`structures!`] generates.
    pub prelude: &'a str,
    /// Whether they must give the same bits on every device. Then any float arithmetic but addition, subtraction and
    /// multiplication is an error.
    pub is_exact: bool,
}

impl ShaderBuild<'_> {
    /// Compiles every entry point into `out_dir`, which gets these files:
    ///
    /// | file | holds | is read by |
    /// |---|---|---|
    /// | `FILE.ENTRY.spv` | the SPIR-V | the next |
    /// | `FILE.ENTRY.rs` | an `ae3d_gpu::Shader`, with the bindings that it uses | `ae3d_gpu::shader!` |
    /// | `all_shaders.rs` | an array of them all | `ae3d_gpu::all_shaders!` |
    pub fn compile(&self, out_dir: &Path) -> Result<()> {
        let mut all_shaders = Vec::new();
        for path in files_in(self.passes, "wgsl")? {
            let file = path.file_stem().unwrap_or_default().to_string_lossy();
            for entry in self.compile_file(&path)? {
                let name = format!("{file}.{}", entry.name);
                write(&out_dir.join(format!("{name}.spv")), &entry.spirv)?;
                write(&out_dir.join(format!("{name}.rs")), entry.rust_expression(&name))?;
                all_shaders.push(format!("::ae3d_gpu::shader!({name:?})"));
            }
        }
        write(&out_dir.join("all_shaders.rs"), format!("[{}]\n", all_shaders.join(",\n")))
    }

    /// Writes `layout_checks.rs`, which asserts that each struct of the prelude is laid out as the Rust struct of its
    /// name is. Include it beside those structs.
    pub fn write_layout_checks(&self, out_dir: &Path) -> Result<()> {
        let prelude = parse(self.prelude, "the prelude")?;
        write(&out_dir.join("layout_checks.rs"), layout::checks(&prelude))
    }

    fn compile_file(&self, path: &Path) -> Result<Vec<EntryPoint>> {
        let mut source = String::new();
        self.append_with_includes(path, &mut source, &mut Vec::new())?;
        source += self.prelude;
        entry_point::compile_all(&source, &path.to_string_lossy(), self.is_exact)
    }

    /// Appends a file, then what it uses. The pass comes first, so an error's line is its own.
    fn append_with_includes(
        &self,
        path: &Path,
        source: &mut String,
        included: &mut Vec<PathBuf>,
    ) -> Result<()> {
        if included.iter().any(|done| done == path) {
            return Ok(());
        }
        included.push(path.to_owned());
        let text = fs::read_to_string(path).map_err(file_error(path))?;
        *source += &text;

        let use_lines = text.lines().filter_map(|line| line.strip_prefix("//use "));
        for name in use_lines.flat_map(str::split_whitespace) {
            let include = self.includes.join(format!("{name}.wgsl"));
            self.append_with_includes(&include, source, included)?;
        }
        Ok(())
    }
}

/// The files of one kind at or under a path, sorted so that a build repeats.
fn files_in(path: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    if path.is_file() {
        return Ok(path
            .extension()
            .filter(|&own| own == extension)
            .map(|_| path.to_owned())
            .into_iter()
            .collect());
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path).map_err(file_error(path))? {
        files.extend(files_in(&entry.map_err(file_error(path))?.path(), extension)?);
    }
    files.sort();
    Ok(files)
}

fn parse(source: &str, file: &str) -> Result<naga::Module> {
    naga::front::wgsl::parse_str(source)
        .map_err(|error| WgslError::Shader(error.emit_to_string_with_path(source, file)))
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, contents).map_err(file_error(path))
}

fn file_error(path: &Path) -> impl FnOnce(io::Error) -> WgslError {
    move |cause| WgslError::File { path: path.to_owned(), cause }
}
