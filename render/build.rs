//! Compiles the WGSL in `src/passes`, with the declarations of `src/layout` as its prelude.

use std::env;
use std::process::ExitCode;

use ae3d_core::instance;
use ae3d_wgsl::{ShaderBuild, constant, constants, enumerations, structures};

include!("src/layout/numbers.rs");
include!("src/layout/records.rs");

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=src/layout");
    println!("cargo::rerun-if-changed=src/shaders");
    println!("cargo::rerun-if-changed=src/passes");

    let shaders = ShaderBuild {
        passes: "src/passes".as_ref(),
        includes: "src/shaders".as_ref(),
        prelude: &[constants(), instance_constants(), enumerations(), structures()].concat(),
        is_exact: false,
    };
    let out_dir = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    let built = shaders.write_layout_checks(out_dir.as_ref());
    if let Err(error) = built.and_then(|()| shaders.compile(out_dir.as_ref())) {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

/// The constants with which shaders unpack an instance record.
fn instance_constants() -> String {
    [
        constant("ID_BITS", instance::ID_BITS),
        constant("TINT_LEVELS", instance::TINT_LEVELS),
        constant("PHASE_BITS", instance::PHASE_BITS),
        constant("MOVED_UNIT_METRES", instance::MOVED_UNIT_METRES),
        constant("POSED", u32::from(instance::POSED)),
        constant("RIGID", u32::from(instance::RIGID)),
        constant("SIZE_STEPS", instance::SIZE_STEPS),
        constant("TURNED_UNIT", instance::TURNED_UNIT),
        constant("SCALE_SPREAD", instance::SCALE_SPREAD),
    ]
    .concat()
}
