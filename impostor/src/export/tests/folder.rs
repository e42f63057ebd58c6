//! What an export holds, and what it may replace.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use glam::{IVec2, UVec2, Vec2, uvec2};
use serde_json::Value;

use super::{HOSTILE, POOL, ZOMBIE};
use crate::raster::texel_coordinates;
use crate::{AtlasError, Engine, Exporter, Page};

/// Every file under a folder, with its bytes.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(contents(&path));
        } else {
            files.insert(path.clone(), fs::read(path).unwrap());
        }
    }
    files
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[test]
fn the_pages_have_no_alpha_and_hold_every_covered_texel_of_every_mip_inside_an_empty_border() {
    let folder = tempfile::tempdir().unwrap();
    let report = ZOMBIE.export(Engine::Godot, folder.path()).unwrap();
    let [sidecar, pages @ ..] = Engine::Godot.atlas_files().map(|name| folder.path().join(name));
    let [albedo, normal, mask] =
        pages.map(|path| image::open(path).unwrap().as_rgb8().unwrap().clone());
    let tiles: Vec<[f32; 6]> = serde_json::from_value(read_json(&sidecar)["tiles"].take()).unwrap();
    let layout = &ZOMBIE.atlas.layout;
    assert_eq!(tiles.len(), layout.rects.len() * Page::MIPS);

    let mut used = 0;
    for (index, [x, y, width, height, left, top]) in tiles.into_iter().enumerate() {
        let mip = index % Page::MIPS;
        let (page, origin) = layout.cell_origin((index / Page::MIPS) as u32);
        let page = &ZOMBIE.atlas.pages[page];
        let cell = UVec2::from(layout.cell) >> mip as u32;
        let corner = (cell.as_vec2() / 2.0 + Vec2::new(left, top)).as_ivec2();
        let in_page = uvec2(x as u32, y as u32);
        let size = uvec2(width as u32, height as u32);
        used += size.element_product();

        for place in texel_coordinates(cell) {
            let from = ((UVec2::from(origin) >> mip as u32) + place).into();
            let [red, green, blue, coverage] = page.albedo[mip][from].0;
            let [right, up, depth, tint] = page.normal[mip][from].0;
            if coverage > 0 {
                let to = (in_page.as_ivec2() + place.as_ivec2() - corner).as_uvec2().into();
                let packed = [albedo[to].0, normal[to].0, mask[to].0];
                assert_eq!(packed, [[red, green, blue], [right, up, depth], [coverage, tint, 0]]);
            }
        }
        let is_border = |place: &UVec2| {
            place.min_element() == 0 || (size - *place).as_ivec2().cmpeq(IVec2::ONE).any()
        };
        assert!(
            texel_coordinates(size).filter(is_border).all(|it| mask[(in_page + it).into()][0] == 0)
        );
    }

    assert!(used as f32 > 0.9 * (mask.width() * mask.height()) as f32);
    assert!(report.size.gpu_bytes < ZOMBIE.atlas.gpu_bytes() / 2);
    let on_disk: usize = contents(&folder.path().join("figure")).values().map(Vec::len).sum();
    assert_eq!(report.size.disk_bytes, on_disk as u64);
}

#[test]
fn a_users_names_reach_only_the_json_and_come_back_from_it_whole() {
    for &engine in Engine::ALL {
        let folder = tempfile::tempdir().unwrap();
        let mut written = ZOMBIE.export(engine, folder.path()).unwrap().written;
        written.sort();
        let files = contents(folder.path());
        assert!(files.keys().eq(&written));

        let sidecar = folder.path().join(engine.atlas_files()[0]);
        assert_eq!(read_json(&sidecar)["figure"], HOSTILE);
        for (path, bytes) in files {
            let text = String::from_utf8_lossy(&bytes);
            assert_eq!(
                text.contains("onerror") || text.contains("attack"),
                path == sidecar,
                "{path:?}"
            );
        }
    }
}

#[test]
fn a_file_of_the_users_stops_the_whole_export_whichever_name_it_has() {
    let names =
        ["README.md", "project.godot", "figure/mask.png", "figure/atlas.json", "ae3d-export.json"];
    for name in names {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("figure")).unwrap();
        fs::write(folder.path().join(name), "{ \"mine\": true }").unwrap();
        let before = contents(folder.path());

        assert!(Exporter::new(Engine::Godot, folder.path()).check().is_err(), "{name}");
        let message = ZOMBIE.export(Engine::Godot, folder.path()).unwrap_err().to_string();
        assert!(message.contains(name), "{message}");
        assert_eq!(contents(folder.path()), before);
    }
}

#[test]
fn a_second_export_replaces_the_atlas_and_restores_what_is_missing_but_keeps_edited_code() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    ZOMBIE.export(Engine::Three, folder.path()).unwrap();
    fs::write(path("demo.js"), "my game").unwrap();
    fs::write(path("notes.txt"), "my notes").unwrap();
    let expected = contents(folder.path());

    fs::write(path("figure/albedo.png"), "an older figure").unwrap();
    fs::remove_file(path("index.html")).unwrap();
    let readme = fs::read_to_string(path("README.md")).unwrap();
    fs::write(path("README.md"), readme.replace('\n', "\r\n")).unwrap();
    for _ in 0..2 {
        assert_eq!(ZOMBIE.export(Engine::Three, folder.path()).unwrap().kept, [path("demo.js")]);
        assert!(contents(folder.path()) == expected);
    }

    let message = ZOMBIE.export(Engine::Bevy, folder.path()).unwrap_err().to_string();
    assert!(message.contains("it holds an export for \"three\""), "{message}");
    assert!(contents(folder.path()) == expected);
}

#[test]
fn an_atlas_that_the_shaders_could_not_draw_is_refused_before_anything_is_made() {
    let parent = tempfile::tempdir().unwrap();
    let exporter = Exporter::new(Engine::Bevy, parent.path().join("out"));

    let cramped = exporter.clone().max_size(256).write(&ZOMBIE.atlas, &ZOMBIE.figure, &POOL);
    let Err(AtlasError::PageTooLarge { side, max_size: 256 }) = cramped else {
        panic!("{cramped:?}")
    };
    let mut uneven = ZOMBIE.atlas.clone();
    uneven.layout.elevations[1] = 20.0;
    let refusal = exporter.write(&uneven, &ZOMBIE.figure, &POOL);
    assert!(matches!(refusal, Err(AtlasError::UnevenElevations { .. })), "{refusal:?}");
    assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 0);

    exporter.max_size(side).write(&ZOMBIE.atlas, &ZOMBIE.figure, &POOL).unwrap();
}
