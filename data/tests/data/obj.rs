//! OBJ and MTL.

use std::fmt::Write;

use ae3d_data::{DataError, Loaded, Material, Mesh};
use ae3d_jobs::Pool;
use glam::{Vec2, Vec3};
use image::ImageFormat;

use crate::support::*;

pub const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.25 0.25\nf 1/1 2/1 3/1\n";

fn load(text: impl AsRef<[u8]>) -> Result<Loaded<Mesh>, DataError> {
    Mesh::load(&Folder::new().write("model.obj", text), &POOL)
}

/// Far more than one piece of text, with indices that reach back across the cuts.
fn long_strip() -> String {
    let mut text = "v 0 0 0\nv 0 1 0\n".to_owned();
    for x in 1..=8000 {
        writeln!(text, "v {x} 0 0\nv {x} 1 0\nf -4 -2 \\\n -1 -3").unwrap();
    }
    text
}

#[test]
fn a_texture_is_found_through_spaces_options_backslashes_and_the_wrong_case() {
    let folder = Folder::new();
    folder.write("my maps/Old Wall.png", image_bytes([9, 8, 7], ImageFormat::Png));
    for name in [r".\MY MAPS\old wall.PNG", r"C:\Users\artist\my maps\Old Wall.png"] {
        folder.write(
            "Wall Set.mtl",
            format!("newmtl old wall\nKd 0 0 0\nmap_Kd -s 2 2 {name} -clamp off\n"),
        );
        let path =
            folder.write("a wall.obj", format!("mtllib wall set.MTL\nusemtl old wall\n{TRIANGLE}"));
        let Loaded { value: mesh, warnings } = Mesh::load(&path, &POOL).unwrap();
        assert_eq!(warnings, [""; 0]);
        assert_eq!(
            (mesh.textures[0][(0, 0)].0, mesh.materials[0].colour),
            ([9, 8, 7, 255], [1.0; 4])
        );
        assert_eq!(mesh.materials[0].texture.unwrap().uv(&mesh.vertices[0]), Vec2::splat(0.5));
    }
}

#[test]
fn a_missing_mtl_or_texture_is_a_warning() {
    let folder = Folder::new();
    folder.write("here.mtl", "newmtl red\nKd 1 0 0\nmap_Kd gone.png\n");
    let path =
        folder.write("model.obj", format!("mtllib here.mtl gone.mtl\nusemtl red\n{TRIANGLE}"));
    let Loaded { value: mesh, warnings } = Mesh::load(&path, &POOL).unwrap();
    assert_eq!((mesh.materials[0].colour, mesh.materials[0].texture), ([1.0, 0.0, 0.0, 1.0], None));
    assert!(
        warnings.len() == 2 && warnings[0].contains("gone.mtl") && warnings[1].contains("gone.png")
    );
}

#[test]
fn negative_indices_count_from_the_vertices_read_so_far() {
    let mesh = load(long_strip()).unwrap().value;
    assert_eq!(mesh.triangle_count(), 16_000);
    assert!(triangles(&mesh).into_iter().all(|triangle| area(triangle) == Vec3::Z * 0.5));
}

#[test]
fn the_mesh_is_the_same_on_any_number_of_threads() {
    let folder = Folder::new();
    let path = folder.write("model.obj", long_strip());
    assert_eq!(
        Mesh::load(&path, &Pool::new(1).unwrap()).unwrap(),
        Mesh::load(&path, &POOL).unwrap()
    );
}

#[test]
fn concave_faces_keep_their_area_and_winding() {
    let comb = [
        (0, 0),
        (5, 0),
        (5, 3),
        (4, 3),
        (4, 1),
        (3, 1),
        (3, 3),
        (2, 3),
        (2, 1),
        (1, 1),
        (1, 3),
        (0, 3),
    ];
    let frame = [(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)];
    for (outline, expected) in
        [(&comb[..], 11.0), (&frame, 8.0), (&[(0, 0), (2, 1), (4, 0), (2, 3)], 4.0)]
    {
        for start in 0..outline.len() {
            let mut text: String = outline.iter().map(|(x, z)| format!("v {x} 7 {z}\n")).collect();
            text.push('f');
            (0..outline.len()).for_each(|corner| {
                write!(text, " {}", (start + corner) % outline.len() + 1).unwrap()
            });
            let areas: Vec<f32> =
                triangles(&load(text).unwrap().value).into_iter().map(|t| -area(t).y).collect();
            assert_eq!((areas.len(), areas.iter().sum()), (outline.len() - 2, expected));
            assert!(areas.iter().all(|&area| area >= 0.0), "{areas:?}");
        }
    }
}

#[test]
fn missing_normals_are_smooth_over_a_gentle_bend_and_sharp_at_a_crease() {
    let roof = |rise: f32, group: &str| {
        let text =
            format!("v -1 0 0\nv 0 {rise} 1\nv 0 {rise} -1\nv 1 0 0\ns {group}\nf 1 2 3\nf 4 3 2");
        load(text).unwrap().value.vertices
    };
    assert_eq!([roof(0.1, "off").len(), roof(1.0, "off").len(), roof(1.0, "1").len()], [4, 6, 4]);
    assert_eq!(roof(0.1, "off")[1].normal, Vec3::Y);
}

#[test]
fn marks_line_ends_tabs_comments_and_colours_are_read() {
    let text = "\u{feff}# from C:\\art\\\nv\t0 0 0  1 0.5 0\n  v +1. 0 0 1 # w\nv 0 1e0 -0\nvn 0 0 2\nvn nan nan nan\no a b\nf 1//1 2//1 3//2 # end\nl 1 2";
    for ending in ["\n", "\r\n", "\r"] {
        let Loaded { value: mesh, warnings } = load(text.replace('\n', ending)).unwrap();
        assert_eq!(triangles(&mesh), [[Vec3::ZERO, Vec3::X, Vec3::Y]]);
        assert_eq!(
            [mesh.vertices[0].colour, mesh.vertices[1].colour],
            [[255, 128, 0, 255], [255; 4]]
        );
        assert!(mesh.vertices.iter().all(|vertex| vertex.normal == Vec3::Z));
        assert_eq!((mesh.parts[0].name.as_str(), warnings.len()), ("a b", 2));
        assert!(
            warnings[0].contains("line 6: \"nan\"") && warnings[1].contains("lines are ignored")
        );
    }
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    let cases = [
        ("f 1 2 99999", "position 99999"),
        ("f 0 1 2", "position 0"),
        ("f 1/2 2 3", "texture coordinate 2"),
        ("v 1 2;5 3", "\"2;5\""),
        ("v 1 2 -1.#IND", "\"-1.#IND\""),
        ("v 1 nan 3", "\"nan\""),
        ("v 1 2", "line ends"),
    ];
    for (line, words) in cases {
        assert_fails(
            load(format!("{}{line}\n", long_strip())),
            &["model.obj", "line 32003", words],
        );
    }
    assert_fails(load("v 0 0 0\n"), &["nothing to draw"]);
}

/// A triangle of one material, beside images that are each of one colour.
fn painted(statements: &str) -> Loaded<Mesh> {
    let folder = Folder::new();
    let images =
        [("red", [255, 0, 0]), ("dark", [64; 3]), ("pale", [192; 3]), ("flat", [128, 128, 255])];
    for (name, colour) in images {
        folder.write(&format!("{name}.png"), image_bytes(colour, ImageFormat::Png));
    }
    folder.write("m.mtl", format!("newmtl m\n{statements}"));
    Mesh::load(&folder.write("m.obj", format!("mtllib m.mtl\nusemtl m\n{TRIANGLE}")), &POOL)
        .unwrap()
}

#[test]
fn shininess_and_transparency_count_where_roughness_and_opacity_are_not_given() {
    for (statements, expected) in
        [("Ns 250\nTr 0.75", (0.5, 0.25)), ("Pr 0.1\nd 1\nNs 250\nTr 0.75", (0.1, 1.0))]
    {
        let Material { roughness, colour, .. } = painted(statements).value.materials[0];
        assert_eq!((roughness, colour[3]), expected);
    }
}

#[test]
fn maps_of_opacity_finish_and_emission_are_packed_as_the_engine_reads_them() {
    let maps = "map_Kd red.png\nmap_d dark.png\nmap_Pr dark.png\nmap_Pm pale.png\nmap_Ke pale.png";
    let mesh = painted(maps).value;
    let material = &mesh.materials[0];
    let texel =
        |map: Option<ae3d_data::TextureMap>| mesh.textures[map.unwrap().image as usize][(0, 0)].0;
    assert_eq!((texel(material.texture), material.alpha_cutoff), ([255, 0, 0, 64], Some(0.5)));
    assert_eq!(texel(material.finish_texture)[1..3], [64, 192]);
    assert_eq!((material.roughness, material.metallic), (1.0, 1.0));
    assert_eq!((texel(material.emission_texture)[0], material.emission), (192, [1.0; 3]));
}

#[test]
fn a_bump_map_is_used_if_it_holds_normals() {
    for (file, holds_normals) in [("flat", true), ("pale", false)] {
        let Loaded { value: mesh, warnings } = painted(&format!("map_Bump -bm 1 {file}.png"));
        assert_eq!(mesh.materials[0].normal_texture.is_some(), holds_normals);
        assert_eq!(warnings.is_empty(), holds_normals);
    }
}
