//! Sets `cfg(optimised)`. Without it nothing in a lane is inlined by force, since an unoptimised kernel gives each
//! inlined temporary stack of its own, and a main thread on Windows has only 1 MiB.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::metadata=source={}/src", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-check-cfg=cfg(optimised)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level != "0") {
        println!("cargo::rustc-cfg=optimised");
    }
}
