//! glTF as exporters write it, and as they should not.

use ae3d_data::{Inspection, Mesh};
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{Vec2, Vec3, vec3};
use image::ImageFormat;
use serde_json::json;

use crate::support::*;

const CORNERS: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

fn mesh(gltf: &Gltf) -> Mesh {
    gltf.mesh().unwrap().value
}

fn textured(image: serde_json::Value, gltf: &mut Gltf) {
    gltf.push("images", image);
    gltf.push("textures", json!({ "source": 0 }));
    gltf.push(
        "materials",
        json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }),
    );
    gltf.primitive()["material"] = json!(0);
}

#[test]
fn a_buffer_may_be_embedded_or_in_a_file_with_an_escaped_name() {
    let mut gltf = Gltf::triangle();
    let folder = Folder::new();
    folder.write("the data.bin", &gltf.buffer);
    let embedded =
        format!("data:application/gltf-buffer;base64,{}", BASE64_STANDARD.encode(&gltf.buffer));
    let mut load = |uri: &str| {
        gltf.json["buffers"] = json!([{ "uri": uri }]);
        Mesh::load(&folder.write("model.gltf", gltf.json.to_string()), &POOL)
    };
    for uri in [&embedded, "the%20data.bin"] {
        assert_eq!(triangles(&load(uri).unwrap().value), [CORNERS]);
    }
    assert_fails(load("gone.bin"), &["model.gltf", "buffers[0]", "gone.bin", "beside the model"]);
    folder.write("lfs.bin", "version https://git-lfs.github.com/spec/v1");
    assert_fails(load("lfs.bin"), &["model.gltf", "lfs.bin", "git lfs pull"]);
}

#[test]
fn png_jpeg_and_webp_textures_decode() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let mut gltf = Gltf::triangle();
        let view = gltf.view(&image_bytes([200, 40, 40], format));
        textured(json!({ "bufferView": view }), &mut gltf);
        if format == ImageFormat::WebP {
            gltf.json["textures"][0] =
                json!({ "extensions": { "EXT_texture_webp": { "source": 0 } } });
        }
        assert!(mesh(&gltf).textures[0][(3, 3)][0].abs_diff(200) < 4);
    }
}

#[test]
fn a_missing_texture_and_what_is_not_read_are_warnings() {
    let mut gltf = Gltf::triangle();
    textured(json!({ "uri": "gone.png" }), &mut gltf);
    gltf.json["extensionsUsed"] = json!(["KHR_materials_sheen"]);
    let warnings = gltf.mesh().unwrap().warnings.join("\n");
    assert!(["gone.png", "sheen"].iter().all(|it| warnings.contains(it)), "{warnings}");
}

#[test]
fn morph_targets_have_their_nodes_weights_or_else_their_meshs() {
    let mut gltf = Gltf::triangle();
    gltf.primitive()["targets"] = json!([{ "POSITION": 0 }]);
    assert_eq!(triangles(&mesh(&gltf)), [CORNERS]);
    gltf.json["meshes"][0]["weights"] = json!([1]);
    assert_eq!(triangles(&mesh(&gltf)), [CORNERS.map(|corner| 2.0 * corner)]);
    gltf.json["nodes"][0]["weights"] = json!([0.5]);
    assert_eq!(triangles(&mesh(&gltf)), [CORNERS.map(|corner| 1.5 * corner)]);
}

#[test]
fn instances_are_placed_within_their_node_and_a_mirrored_one_still_faces_out() {
    let mut gltf = Gltf::triangle();
    let places = gltf.accessor("VEC3", F32, &[Vec3::ZERO, Vec3::Z]);
    let scales = gltf.accessor("VEC3", F32, &[Vec3::ONE, vec3(-1.0, 1.0, 1.0)]);
    let attributes = json!({ "TRANSLATION": places, "SCALE": scales });
    gltf.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    gltf.json["nodes"][0]["scale"] = json!([2, 2, 2]);
    let mirrored = [vec3(0.0, 0.0, 2.0), vec3(0.0, 2.0, 2.0), vec3(-2.0, 0.0, 2.0)];
    assert_eq!(triangles(&mesh(&gltf)), [CORNERS.map(|corner| 2.0 * corner), mirrored]);

    gltf.json["accessors"][places]["count"] = json!(1);
    assert_fails(gltf.mesh(), &["TRANSLATION", "nodes[0]"]);
}

#[test]
fn an_invisible_node_hides_all_below_it() {
    let mut gltf = Gltf::triangle();
    let hidden = json!({ "KHR_node_visibility": { "visible": false } });
    gltf.push("nodes", json!({ "children": [2], "extensions": hidden }));
    gltf.push("nodes", json!({ "mesh": 0, "translation": [5, 0, 0] }));
    assert_eq!(triangles(&mesh(&gltf)), [CORNERS]);
}

#[test]
fn a_texture_transform_moves_the_set_of_coordinates_that_it_names() {
    let mut gltf = Gltf::triangle();
    let view = gltf.view(&image_bytes([0; 3], ImageFormat::Png));
    textured(json!({ "bufferView": view }), &mut gltf);
    gltf.primitive()["attributes"]["TEXCOORD_1"] = gltf.accessor("VEC2", F32, &[Vec2::X; 3]).into();
    let transform = json!({ "offset": [0, 3], "rotation": std::f32::consts::FRAC_PI_2, "scale": [2, 1], "texCoord": 1 });
    gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({ "KHR_texture_transform": transform });
    let mesh = mesh(&gltf);
    assert!(mesh.materials[0].texture.unwrap().uv(&mesh.vertices[0]).abs_diff_eq(Vec2::Y, 1e-5));
}

#[test]
fn vertex_colours_and_alpha_masks_are_kept() {
    let mut gltf = Gltf::triangle();
    gltf.primitive()["attributes"]["COLOR_0"] =
        gltf.accessor("VEC3", F32, &[vec3(1.0, 0.5, 0.0); 3]).into();
    gltf.primitive()["material"] = gltf
        .push("materials", json!({ "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true }))
        .into();
    let mesh = mesh(&gltf);
    assert_eq!(mesh.vertices[0].colour, [255, 188, 0, 255]);
    assert_eq!(
        (mesh.materials[0].alpha_cutoff, mesh.materials[0].double_sided),
        (Some(0.25), true)
    );
}

#[test]
fn a_sparse_accessor_replaces_some_elements() {
    let mut gltf = Gltf::triangle();
    let slots = gltf.view(&[2]);
    let values = gltf.view(bytemuck::bytes_of(&Vec3::Z));
    gltf.json["accessors"][0]["sparse"] = json!({
        "count": 1, "indices": { "bufferView": slots, "componentType": U8 }, "values": { "bufferView": values },
    });
    assert_eq!(triangles(&mesh(&gltf)), [[Vec3::ZERO, Vec3::X, Vec3::Z]]);
}

#[test]
fn quantised_and_meshopt_compressed_geometry_decodes() {
    let mut gltf = Gltf::triangle();
    let quantised: [[i16; 4]; 3] = [[0; 4], [32767, 0, 0, 0], [0, 32767, 0, 0]];
    let streams = [
        (meshopt::encode_vertex_buffer(&quantised).unwrap(), "ATTRIBUTES", 8, "VEC3", I16),
        (meshopt::encode_index_buffer(&[0, 1, 2], 3).unwrap(), "TRIANGLES", 4, "SCALAR", U32),
    ];
    let [positions, indices] = streams.map(|(bytes, mode, stride, kind, component)| {
        let view = gltf.view(&bytes);
        let mut stream = gltf.json["bufferViews"][view].take();
        stream["mode"] = json!(mode);
        stream["byteStride"] = json!(stride);
        stream["count"] = json!(3);
        gltf.json["bufferViews"][view] = json!({ "buffer": 1, "byteStride": stride, "extensions": { "EXT_meshopt_compression": stream } });
        gltf.push("accessors", json!({ "bufferView": view, "type": kind, "componentType": component, "count": 3, "normalized": component == I16 }))
    });
    *gltf.primitive() = json!({ "attributes": { "POSITION": positions }, "indices": indices });
    gltf.json["extensionsRequired"] = json!(["EXT_meshopt_compression", "KHR_mesh_quantization"]);
    assert_eq!(triangles(&mesh(&gltf)), [CORNERS]);
}

#[test]
fn strips_fans_and_mirrored_nodes_face_the_way_their_normals_do() {
    let strip = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::X + Vec3::Y];
    for (mode, order, mirror) in
        [(5, [0, 1, 2, 3], 1.0), (6, [0, 1, 3, 2], 1.0), (5, [0, 1, 2, 3], -1.0)]
    {
        let mut gltf = Gltf::triangle();
        let positions = gltf.accessor("VEC3", F32, &order.map(|corner: usize| strip[corner]));
        *gltf.primitive() = json!({ "attributes": { "POSITION": positions }, "mode": mode });
        gltf.json["nodes"][0]["scale"] = json!([mirror, 1, 1]);
        let mesh = mesh(&gltf);
        assert_eq!(triangles(&mesh).into_iter().map(area).collect::<Vec<_>>(), [Vec3::Z * 0.5; 2]);
        assert!(mesh.vertices.iter().all(|vertex| vertex.normal == Vec3::Z));
    }
}

#[test]
fn only_the_default_scene_counts() {
    let mut gltf = Gltf::triangle();
    gltf.push("nodes", json!({ "mesh": 0 }));
    gltf.json["scenes"] = json!([{}, { "nodes": [1] }]);
    gltf.json["scene"] = json!(1);
    let inspection = Inspection::of(&Folder::new().write("model.glb", gltf.glb()), &POOL).unwrap();
    assert_eq!(
        (inspection.triangles, inspection.area, inspection.bbox_max),
        (1, 0.5, [1.0, 1.0, 0.0])
    );
}

/// [`CORNERS`] as a Draco stream, written by Google's encoder.
pub fn draco_triangle() -> Vec<u8> {
    const STREAM: &str = "RFJBQ08CAgEBAAAAAwEAAQAAAQf/AREB/wAAAQAJAwAAAgABAQ\
                          ADA1UVrSoDBHCBMRAAAAAA/z8AAAAAAAAAAAAAAAAAAAAAgD8O";
    BASE64_STANDARD.decode(STREAM).unwrap()
}

pub fn with_draco(stream: &[u8]) -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.json["accessors"][0]["bufferView"] = json!(null);
    let draco = json!({ "bufferView": gltf.view(stream), "attributes": { "POSITION": 0 } });
    gltf.primitive()["extensions"] = json!({ "KHR_draco_mesh_compression": draco });
    gltf.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    gltf
}

#[test]
fn draco_compressed_geometry_decodes() {
    let triangles = triangles(&mesh(&with_draco(&draco_triangle())));
    assert!(triangles.len() == 1 && CORNERS.iter().all(|corner| triangles[0].contains(corner)));
    assert_eq!(area(triangles[0]), Vec3::Z * 0.5);
    assert_fails(with_draco(&draco_triangle()[..30]).mesh(), &["primitives[0]", "Draco"]);
}

#[test]
fn an_unknown_extension_that_is_required_is_refused_by_name() {
    let mut gltf = Gltf::triangle();
    gltf.json["extensionsRequired"] = json!(["KHR_materials_sheen", "ACME_voxels"]);
    assert_fails(gltf.mesh(), &["ACME_voxels", "export it without"]);
}

#[test]
fn a_file_that_lies_gets_an_error_that_names_the_place() {
    let lies = [
        ("/bufferViews/0/byteLength", json!(1_u64 << 62), "bufferViews[0]"),
        ("/accessors/0/count", json!(1000), "accessors[0]"),
        ("/accessors/0/count", json!(u64::MAX), "past the limit"),
        ("/accessors/0/type", json!("MAT2"), "accessors[0]"),
        ("/nodes", json!([{ "children": [1] }, { "children": [0], "mesh": 0 }]), "cycle"),
        ("/nodes/0/mesh", json!(7), "nodes[0]: it names mesh 7"),
        ("/nodes/0", json!({ "mesh": 0, "scale": [1e12, 1e12, 1e12] }), "not finite"),
        ("/asset/version", json!("1.0"), "glTF 2.0"),
    ];
    for (pointer, value, words) in lies {
        let mut gltf = Gltf::triangle();
        *gltf.json.pointer_mut(pointer).unwrap() = value;
        assert_fails(gltf.mesh(), &["model.glb", words]);
    }
    let mut gltf = Gltf::triangle();
    gltf.primitive()["indices"] = gltf.accessor("SCALAR", U8, &[0_u8, 1, 3]).into();
    assert_fails(gltf.mesh(), &["meshes[0].primitives[0].indices", "vertex 3"]);
}

#[test]
fn a_small_file_that_stands_for_a_vast_model_is_refused() {
    let mut gltf = Gltf::triangle();
    gltf.json["accessors"][0] = json!({ "type": "VEC3", "componentType": F32, "count": 3_000_000 });
    gltf.json["nodes"] = json!(vec![json!({ "mesh": 0 }); 5000]);
    assert_fails(gltf.mesh(), &["vertices", "past the limit"]);

    let mut wide = std::io::Cursor::new(Vec::new());
    image::GrayImage::new(20_000, 1).write_to(&mut wide, ImageFormat::Png).unwrap();
    let mut gltf = Gltf::triangle();
    let view = gltf.view(wide.get_ref());
    textured(json!({ "bufferView": view }), &mut gltf);
    assert_fails(gltf.mesh(), &["20000 pixels", "16384"]);
}

#[test]
fn what_is_not_a_model_says_so() {
    let folder = Folder::new();
    assert_fails(Mesh::load(&folder.write("notes.txt", "hello"), &POOL), &["notes.txt", ".glb"]);
    assert_fails(
        Mesh::load(&folder.write("lfs.glb", "version https://git-lfs.github.com/spec/v1"), &POOL),
        &["git lfs pull"],
    );
    assert_fails(Mesh::load(folder.0.path(), &POOL), &["not a regular file"]);
}

#[test]
fn a_materials_finish_and_blending_are_kept_and_silence_is_metal() {
    let material = |source| {
        let mut gltf = Gltf::triangle();
        gltf.primitive()["material"] = gltf.push("materials", source).into();
        let material = mesh(&gltf).materials.remove(0);
        (material.roughness, material.metallic, material.blended)
    };
    let finish = json!({ "roughnessFactor": 0.25, "metallicFactor": 7 });
    assert_eq!(
        material(json!({ "pbrMetallicRoughness": finish, "alphaMode": "BLEND" })),
        (0.25, 1.0, true)
    );
    assert_eq!(material(json!({})), (1.0, 1.0, false));
    assert_eq!(mesh(&Gltf::triangle()).materials[0].metallic, 0.0);
}
