//! OBJ and MTL files as people save them.

use ae3d_data::{Inspection, Loaded, Mesh};
use encoding_rs::{GBK, WINDOWS_1252};
use image::ImageFormat;

use crate::obj::TRIANGLE;
use crate::support::*;

const OBJ: &str = "mtllib my forêt.mtl second one.mtl\no château\nv 0.5 0 0\nv 1.25 0 0\nv 0 1.5 0\nvt 0.25 0.75\n\
                   usemtl béton\nf 1/1 2/1 3/1\nusemtl Material #25\nf 3/1 2/1 1/1\n";
const MTL: &str = "newmtl béton\nKd 0.9 0.0 0.0\nd 0.5\nmap_Kd -s 2.5 2 béton.png\n";

fn load(obj: impl AsRef<[u8]>, mtl: impl AsRef<[u8]>) -> Loaded<Mesh> {
    let folder = Folder::new();
    folder.write("béton.png", image_bytes([9, 8, 7], ImageFormat::Png));
    folder.write("my forêt.mtl", mtl);
    folder.write("second one.mtl", "newmtl Material #25\nKd 0 0 0.9");
    let mut mesh = Mesh::load(&folder.write("model.obj", obj), &POOL).unwrap();
    // Names stay as they were spelt.
    for material in &mut mesh.value.materials {
        material.name.clear();
    }
    mesh
}

fn utf_16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

fn as_people_save(text: &str) -> Vec<Vec<u8>> {
    let each_line =
        |edit: &dyn Fn(&str) -> String| text.lines().map(|line| edit(line) + "\n").collect();
    let with_commas = (0..10).fold(text.to_owned(), |text, digit| {
        text.replace(&format!(".{digit}"), &format!(",{digit}"))
    });
    let texts: [String; 10] = [
        format!("\u{feff}{text}\u{1a}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r") + "\n",
        each_line(&|line| format!("\u{feff}\t{line} ")),
        each_line(&|line| format!("{line} # a remark")),
        each_line(&|line| line.replacen(' ', "\u{a0}", 1)),
        each_line(&|line| {
            if line.starts_with("o ") { line.to_owned() } else { line.to_uppercase() }
        }),
        text.replace('é', "e\u{301}").replace('ê', "e\u{302}"),
        text.replace("Material #", "Material  #"),
        with_commas,
    ];
    let marked = format!("\u{feff}{text}");
    let encoded = [
        utf_16(&marked, u16::to_le_bytes),
        utf_16(&marked, u16::to_be_bytes),
        WINDOWS_1252.encode(text).0.into(),
    ];
    texts.into_iter().map(String::into_bytes).chain(encoded).collect()
}

#[test]
fn each_way_of_saving_either_file_gives_the_same_mesh() {
    let clean = load(OBJ, MTL);
    let colours: Vec<_> = clean.value.materials.iter().map(|material| material.colour).collect();
    assert_eq!(colours, [[0.9, 0.0, 0.0, 0.5], [0.0, 0.0, 0.9, 1.0]]);
    assert_eq!((clean.value.textures.len(), &clean.warnings[..]), (1, &[][..]));
    for (index, (obj, mtl)) in as_people_save(OBJ).into_iter().zip(as_people_save(MTL)).enumerate()
    {
        assert_eq!(load(obj, MTL), clean, "OBJ {index}");
        assert_eq!(load(OBJ, mtl), clean, "MTL {index}");
    }
}

#[test]
fn names_that_are_not_utf_8_stay_apart() {
    let folder = Folder::new();
    let obj = format!("mtllib m.mtl\nusemtl 材质\n{TRIANGLE}usemtl 玻璃\nf 3 2 1\n");
    let path = folder.write("m.obj", GBK.encode(&obj).0);
    // With the remark, the MTL passes for another encoding than the OBJ's.
    for remark in [&b""[..], b"# \xa9 \xe9t\xe9 \n"] {
        folder.write(
            "m.mtl",
            [remark, &GBK.encode("newmtl 材质\nKd 1 0 0\nnewmtl 玻璃\nKd 0 0 1\n").0].concat(),
        );
        let found = Inspection::of(&path, &POOL).unwrap();
        assert_eq!((found.materials, found.materials_used, found.warnings), (2, 2, vec![]));
    }
}

#[test]
fn utf_16_with_no_byte_order_mark_is_refused_by_name() {
    let folder = Folder::new();
    assert_fails(
        Mesh::load(&folder.write("m.obj", utf_16(OBJ, u16::to_le_bytes)), &POOL),
        &["UTF-16"],
    );
    assert!(load(OBJ, utf_16(MTL, u16::to_be_bytes)).warnings[0].contains("UTF-16"));
}

#[test]
fn a_number_that_does_not_parse_is_named_with_its_line() {
    for (line, word) in [
        ("v 0 0 0 1 o.5 0", "o.5"),
        ("vt 0.5 1.#IND", "1.#IND"),
        ("vn 0 l 0", "\"l\""),
        ("s 1.5", "1.5"),
        ("#MRGB ff00gg00", "ff00gg00"),
        ("vv 1 2 3", "vv"),
    ] {
        let warnings = load(format!("{OBJ}{line}"), MTL).warnings;
        assert!(
            warnings.len() == 1 && warnings[0].contains("line 11: ") && warnings[0].contains(word),
            "{warnings:?}"
        );
    }
    for line in ["Kd 1 o.5 0", "Kd 1 0", "Kd 1,0,0", "Ke spectral a.rfl", "d 50%", "Pr -", "Pm 1 1"]
    {
        let warnings = load(OBJ, format!("{MTL}{line}")).warnings;
        let (keyword, rest) = line.split_once(' ').unwrap();
        let said = |words: &str| warnings[0].contains(words);
        assert!(
            warnings.len() == 1 && said("line 5: ") && said(keyword) && said(rest),
            "{warnings:?}"
        );
    }
}

#[test]
fn a_model_is_found_in_any_letter_case_and_with_its_accents_either_way() {
    let folder = Folder::new();
    folder.write("Mode\u{300}les/Hut.obj", TRIANGLE);
    let mesh = Mesh::load(&folder.0.path().join("modèles/HUT.OBJ"), &POOL).unwrap();
    assert_eq!(mesh.value.triangle_count(), 1);
}
