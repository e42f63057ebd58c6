//! Tells the build script of ae3d-crowd-gpu where this source is, since its shaders name the constants in it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::metadata=source={}/src", env!("CARGO_MANIFEST_DIR"));
}
