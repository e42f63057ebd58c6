//! Fingerprints the source, for the keys of what it makes in the cache and in packs.

fn main() -> std::io::Result<()> {
    println!("{}", ae3d_core::fingerprint::cargo_instructions()?);
    Ok(())
}
