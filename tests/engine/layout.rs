//! Each module of `src/` uses only what docs/architecture.md allows it, so there is no circle.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// What every module may use.
const COMMON: [&str; 5] = ["ae3d_core", "ae3d_jobs", "error", "Error", "ErrorKind"];
/// `app` may use anything.
const LAYOUT: [(&str, &[&str]); 5] = [
    ("error", &["ae3d_crowd", "ae3d_data", "ae3d_impostor", "ae3d_physics", "ae3d_render"]),
    ("scene", &["ae3d_data"]),
    ("sim", &["ae3d_crowd", "ae3d_crowd_gpu", "ae3d_gpu", "ae3d_physics", "ae3d_data"]),
    ("build", &["scene", "sim", "ae3d_data", "ae3d_procgen", "ae3d_impostor"]),
    ("stage", &["scene", "sim", "build", "ae3d_render"]),
];

/// The engine's crates, and the items of this crate's root, that some code names. `depth` is the number of
/// modules between the code and that root.
fn names_used(code: &str, depth: usize) -> BTreeSet<String> {
    let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = code.lines().map(|line| line.split("//").next().unwrap());
    let code = lines.collect::<Vec<_>>().join(" ").replace(&"super::".repeat(depth), "crate::");

    let words = code.split(|letter| !is_in_word(letter));
    let mut names: BTreeSet<&str> = words.filter(|word| word.starts_with("ae3d_")).collect();
    for path in code.split("crate::").skip(1) {
        let items = match path.strip_prefix('{') {
            Some(group) => group.split(';').next().unwrap(),
            None => first_word(path),
        };
        names.extend(items.split(',').map(first_word).filter(|word| !word.is_empty()));
    }
    names.into_iter().map(String::from).collect()
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|letter| !is_in_word(letter)).next().unwrap()
}

/// Checks a file, or all the files in a folder, and counts them.
fn check(path: &Path, depth: usize, allowed: &[&str]) -> usize {
    if path.is_dir() {
        let children = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
        return children
            .map(|child| check(&child, depth + usize::from(!child.ends_with("mod.rs")), allowed))
            .sum();
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return 0;
    }
    let code = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    for name in names_used(&code, depth) {
        assert!(
            allowed.contains(&&*name),
            "{} uses {name}, and may use {allowed:?}",
            path.display()
        );
    }
    1
}

#[test]
fn each_module_uses_only_what_its_row_names() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for (module, row) in LAYOUT {
        let folder = source.join(module);
        let path = if folder.is_dir() { folder } else { folder.with_extension("rs") };
        assert!(check(&path, 1, &[row, &COMMON, &[module]].concat()) > 0);
    }
}

#[test]
fn the_crowds_routes_read_its_level_and_neither_knows_of_the_passes() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("crowd/src");
    let level = [
        "ae3d_core",
        "ae3d_jobs",
        "grid",
        "level",
        "lookup",
        "mesh",
        "rect",
        "relief",
        "settings",
        "surfaces",
        "table_image",
    ];
    let route = ["cells", "columns", "goals", "id", "presence", "route"];
    assert!(check(&source.join("level"), 1, &level) > 0);
    assert!(check(&source.join("route"), 1, &[&level[..], &route].concat()) > 0);
}

#[test]
fn a_use_is_seen_however_it_is_written() {
    let code = "use crate::{App, stage::Node};\n/// [`crate::Hud`]\nuse super::super::app;\nuse super::near;\n\
                fn f() { ae3d_render::g(crate::sim::H); }";
    assert_eq!(Vec::from_iter(names_used(code, 2)), ["App", "ae3d_render", "app", "sim", "stage"]);
}
