//! Compiles the WGSL in `src/passes`, with the constants and the records that it names from its Rust twins.

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ae3d_wgsl::{RustItems, ShaderBuild, WgslError};

fn main() -> ExitCode {
    let source =
        |name| PathBuf::from(env::var_os(name).expect("that crate's build script sets it"));
    let crowd = source("DEP_AE3D_CROWD_SOURCE");
    let instance = source("DEP_AE3D_CORE_SOURCE").join("instance.rs");
    for place in [&crowd, &instance, Path::new("src/passes"), Path::new("src/shaders")] {
        println!("cargo::rerun-if-changed={}", place.display());
    }
    if let Err(error) = compile(&[&crowd, &instance]) {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn compile(twins: &[&Path]) -> Result<(), WgslError> {
    let items = RustItems::read(twins)?;
    items.check_layout("TickConstants")?;
    let shaders = ShaderBuild {
        passes: "src/passes".as_ref(),
        includes: "src/shaders".as_ref(),
        prelude: &items.prelude_for("src".as_ref())?,
        is_exact: true,
    };
    shaders.compile(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR").as_ref())
}
