//! For build scripts: a hash of a crate's source. What other code has cached is then a miss, with no version
//! number for anyone to forget.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::{fs, io};

/// The instructions that have Cargo give the crate that is being built its `SOURCE_FINGERPRINT`.
pub fn cargo_instructions() -> io::Result<String> {
    let mut hasher = DefaultHasher::new();
    visit(Path::new("src"), &mut hasher)?;
    let hash = hasher.finish();
    Ok(format!("cargo::rerun-if-changed=src\ncargo::rustc-env=SOURCE_FINGERPRINT={hash:016x}"))
}

fn visit(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        let mut entries =
            fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        entries.iter().try_for_each(|entry| visit(entry, hasher))?;
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        // A checkout may have either kind of line end.
        for line in fs::read_to_string(path)?.lines() {
            hasher.write(line.as_bytes());
            hasher.write_u8(b'\n');
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_change_no_fingerprint_and_code_does() {
        let file = std::env::temp_dir().join(format!("ae3d_fingerprint_{}.rs", std::process::id()));
        let [unix, windows, other] = ["a\nb\n", "a\r\nb\r\n", "ab\n"].map(|text| {
            fs::write(&file, text).unwrap();
            let mut hasher = DefaultHasher::new();
            visit(&file, &mut hasher).unwrap();
            hasher.finish()
        });
        fs::remove_file(file).unwrap();
        assert!(unix == windows && unix != other);
    }
}
