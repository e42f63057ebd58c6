//! Compiles the WGSL in `src/passes`, with the constants and the records that it names from its Rust twins.

use std::env;
use std::path::Path;
use std::process::ExitCode;

use ae3d_wgsl::{RustItems, ShaderBuild, WgslError};

const TWINS: [&str; 2] = ["../src", "../../core/src/instance.rs"];

fn main() -> ExitCode {
    for folder in TWINS.into_iter().chain(["src/passes", "src/shaders"]) {
        println!("cargo::rerun-if-changed={folder}");
    }
    if let Err(error) = compile() {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn compile() -> Result<(), WgslError> {
    let items = RustItems::read(&TWINS.map(Path::new))?;
    items.check_layout("TickConstants")?;
    let shaders = ShaderBuild {
        passes: "src/passes".as_ref(),
        includes: "src/shaders".as_ref(),
        prelude: &items.prelude_for("src".as_ref())?,
        is_exact: true,
    };
    shaders.compile(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR").as_ref())
}
