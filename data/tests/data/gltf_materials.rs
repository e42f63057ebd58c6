//! glTF's maps, tangents and lights.

use ae3d_data::{Mesh, Model, Tangent, Wrap};
use glam::{Vec2, Vec3, vec2, vec3, vec4};
use image::ImageFormat;
use serde_json::{Value, json};

use crate::support::*;

/// A triangle that faces +Z with a material, whose texture 0 is of one colour and runs as a picture does.
fn with_material(material: Value, colour: [u8; 3]) -> Gltf {
    let mut gltf = Gltf::triangle();
    let view = gltf.view(&image_bytes(colour, ImageFormat::Png));
    gltf.push("images", json!({ "bufferView": view }));
    gltf.push("textures", json!({ "source": 0 }));
    gltf.primitive()["material"] = gltf.push("materials", material).into();
    let normals = gltf.accessor("VEC3", F32, &[Vec3::Z; 3]);
    let uvs = gltf.accessor("VEC2", F32, &[Vec2::Y, Vec2::ONE, Vec2::ZERO]);
    gltf.primitive()["attributes"]["NORMAL"] = normals.into();
    gltf.primitive()["attributes"]["TEXCOORD_0"] = uvs.into();
    gltf
}

fn mesh(gltf: &Gltf) -> Mesh {
    let loaded = gltf.mesh().unwrap();
    assert_eq!(loaded.warnings, [""; 0]);
    loaded.value
}

#[test]
fn each_map_has_its_own_coordinates_transform_and_sampler() {
    let moved = json!({ "KHR_texture_transform": { "offset": [0.25, 0] } });
    let material = json!({
        "pbrMetallicRoughness": { "baseColorTexture": { "index": 0, "texCoord": 1 } },
        "normalTexture": { "index": 1, "scale": 0.5, "extensions": moved },
        "occlusionTexture": { "index": 0, "texCoord": 1, "strength": 0.75 },
    });
    let mut gltf = with_material(material, [0; 3]);
    let second = gltf.accessor("VEC2", F32, &[Vec2::splat(7.0); 3]);
    gltf.primitive()["attributes"]["TEXCOORD_1"] = second.into();
    gltf.push("samplers", json!({ "magFilter": 9728, "wrapS": 33071, "wrapT": 33648 }));
    gltf.push("textures", json!({ "source": 0, "sampler": 0 }));

    let Mesh { materials, vertices, textures, .. } = mesh(&gltf);
    let [albedo, normals, occlusion] = [0, 3, 4].map(|slot| materials[0].maps()[slot].unwrap());
    assert_eq!([albedo, occlusion].map(|map| map.uv(&vertices[0])), [Vec2::splat(7.0); 2]);
    assert_eq!(normals.uv(&vertices[0]), vec2(0.25, 1.0));
    assert_eq!((normals.wrap, normals.nearest), ([Wrap::Clamp, Wrap::Mirror], true));
    assert_eq!((albedo.wrap, albedo.nearest, textures.len()), ([Wrap::Repeat; 2], false, 1));
    assert_eq!((materials[0].normal_scale, materials[0].occlusion_strength), (0.5, 0.75));

    gltf.json["materials"][0]["occlusionTexture"]["texCoord"] = json!(2);
    assert!(gltf.mesh().unwrap().warnings[0].contains("third set"));
}

#[test]
fn tangents_are_the_files_own_or_else_follow_the_texture_and_a_mirror_flips_them() {
    let tangent = |gltf: &Gltf| Model::build(mesh(gltf), &POOL).vertices[0].tangent;
    let mut gltf = with_material(json!({ "normalTexture": { "index": 0 } }), [0; 3]);
    assert_eq!(tangent(&gltf), Tangent::new(Vec3::X, 1.0));

    let given = gltf.accessor("VEC4", F32, &[vec4(0.6, 0.8, 0.0, -1.0); 3]);
    gltf.primitive()["attributes"]["TANGENT"] = given.into();
    assert_eq!(tangent(&gltf), Tangent::new(vec3(0.6, 0.8, 0.0), -1.0));
    gltf.json["nodes"][0]["scale"] = json!([-1, 1, 1]);
    assert_eq!(tangent(&gltf), Tangent::new(vec3(-0.6, 0.8, 0.0), 1.0));
}

#[test]
fn specular_glossiness_is_metal_where_its_specular_is_bright_whether_by_factor_or_by_map() {
    let old = |surface| json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": surface } });
    let gold = json!({ "diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.5, 0], "glossinessFactor": 0.75 });
    let material = mesh(&with_material(old(gold), [0; 3])).materials.remove(0);
    assert_near(material.metallic, 1.0, 1e-3);
    assert_near(material.colour[1], 0.5, 1e-3);
    assert_eq!(material.roughness, 0.25);

    let mapped = json!({ "diffuseFactor": [0, 0, 0, 1], "specularGlossinessTexture": { "index": 0 }, "glossinessFactor": 0.75 });
    let Mesh { materials, textures, .. } = mesh(&with_material(old(mapped), [255, 188, 0]));
    let texel = |slot: usize| textures[materials[0].maps()[slot].unwrap().image as usize][(0, 0)].0;
    assert_eq!((texel(0), &texel(2)[1..3]), ([255, 188, 0, 255], &[64, 255][..]));
}

#[test]
fn a_material_is_unlit_unless_that_only_stands_in_for_a_vrms_toon_shading() {
    let mut gltf = with_material(json!({ "extensions": { "KHR_materials_unlit": {} } }), [0; 3]);
    assert!(mesh(&gltf).materials[0].unlit);
    gltf.json["extensions"] = json!({ "VRMC_vrm": {} });
    let material = mesh(&gltf).materials.remove(0);
    assert_eq!((material.unlit, material.metallic), (false, 0.0));
}

/// A KTX2 file of one UASTC block, all of one colour.
fn ktx2(colour: [u8; 4]) -> Vec<u8> {
    const SOLID_MODE: u128 = 0x17;
    const DESCRIPTOR: u32 = 104;
    const BLOCK: u32 = 160;
    let header = [0, 1, 4, 4, 0, 0, 1, 1, 0, DESCRIPTOR, 44, 0, 0, 0, 0, 0, 0];
    let level = [BLOCK, 0, 16, 0, 16, 0];
    let descriptor = [
        44,
        0,
        2 | 40 << 16,
        166 | 1 << 8 | 2 << 16,
        0x0303,
        16,
        0,
        127 << 16 | 3 << 24,
        0,
        0,
        u32::MAX,
    ];
    let mut bytes = b"\xabKTX 20\xbb\r\n\x1a\n".to_vec();
    bytes
        .extend([&header[..], &level, &descriptor].concat().into_iter().flat_map(u32::to_le_bytes));
    bytes.resize(BLOCK as usize, 0);
    bytes.extend((SOLID_MODE | u128::from(u32::from_le_bytes(colour)) << 5).to_le_bytes());
    bytes
}

#[test]
fn a_ktx2_is_transcoded_and_a_damaged_one_is_left_out() {
    let load = |bytes: &[u8]| {
        let mut gltf = with_material(json!({ "emissiveTexture": { "index": 0 } }), [0; 3]);
        gltf.json["images"][0]["bufferView"] = gltf.view(bytes).into();
        gltf.json["textures"][0] =
            json!({ "extensions": { "KHR_texture_basisu": { "source": 0 } } });
        gltf.mesh()
    };
    let whole = ktx2([200, 100, 50, 128]);
    assert_eq!(load(&whole).unwrap().value.textures[0][(3, 3)].0, [200, 100, 50, 128]);
    for length in (1..whole.len()).step_by(7) {
        assert!(load(&whole[..length]).unwrap().warnings[0].contains("left out"), "{length}");
    }
    for at in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[at] ^= 0xff;
        if let Err(error) = load(&damaged) {
            assert!(error.to_string().contains("limit"), "{error}");
        }
    }
}

#[test]
fn lights_stand_where_their_nodes_do_and_shine_down_their_z() {
    let mut gltf = Gltf::triangle();
    let lights = json!([
        { "type": "spot", "color": [1, 0, 0], "intensity": 21457, "range": 9, "spot": { "outerConeAngle": 0.5 } },
        { "type": "directional" },
    ]);
    gltf.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": lights } });
    let lamp = |light| json!({ "translation": [0, 2, 0], "extensions": { "KHR_lights_punctual": { "light": light } } });
    gltf.push(
        "nodes",
        json!({ "translation": [1, 0, 0], "rotation": [0, 1, 0, 0], "children": [2] }),
    );
    gltf.push("nodes", lamp(0));
    gltf.push("nodes", lamp(1));

    let loaded = gltf.mesh().unwrap();
    let [light] = loaded.value.lights[..] else { panic!("{:?}", loaded.value.lights) };
    let cone = light.cone.unwrap();
    assert_eq!((light.position, light.range), (vec3(1.0, 2.0, 0.0), 9.0));
    assert_eq!((cone.direction, cone.outer_radians), (Vec3::Z, 0.5));
    assert!(light.intensity.abs_diff_eq(Vec3::X * 10.0, 1e-3));
    assert!(loaded.warnings[0].contains("directional"));

    gltf.push("nodes", lamp(2));
    assert_fails(gltf.mesh(), &["nodes[4]", "light 2"]);
}
