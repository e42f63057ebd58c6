//! FBX, in its text form.

use ae3d_data::{Figure, FigureOptions, Inspection, Loaded, Material, Mesh};
use glam::Vec3;
use image::{ImageFormat, Rgba, RgbaImage};

use crate::support::*;

/// A red card 1.5 m tall, in centimetres with Z up. Its top edge is bound to a bone that rises.
pub const CARD: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: {
    FBXVersion: 7400
}
GlobalSettings: {
    Properties70: {
        P: "UpAxis", "int", "Integer", "",2
        P: "UpAxisSign", "int", "Integer", "",1
        P: "FrontAxis", "int", "Integer", "",1
        P: "FrontAxisSign", "int", "Integer", "",-1
        P: "CoordAxis", "int", "Integer", "",0
        P: "CoordAxisSign", "int", "Integer", "",1
        P: "UnitScaleFactor", "double", "Number", "",1
    }
}
Objects: {
    Geometry: 1, "Geometry::Card", "Mesh" {
        Vertices: *12 { a: -20,0,0,20,0,0,20,0,150,-20,0,150 }
        PolygonVertexIndex: *4 { a: 0,1,2,-4 }
        LayerElementUV: 0 {
            MappingInformationType: "ByPolygonVertex"
            ReferenceInformationType: "IndexToDirect"
            UV: *4 { a: 0,0,1,1 }
            UVIndex: *4 { a: 0,0,0,1 }
        }
    }
    Model: 2, "Model::Card", "Mesh" { }
    Model: 3, "Model::Top", "LimbNode" { }
    Deformer: 4, "Deformer::Skin", "Skin" { }
    Deformer: 5, "SubDeformer::Top", "Cluster" {
        Indexes: *2 { a: 2,3 }
        Weights: *2 { a: 1,1 }
        Transform: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
        TransformLink: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
    }
    Material: 6, "Material::Red", "" {
        ShadingModel: "lambert"
        Properties70: {
            P: "DiffuseColor", "Color", "", "A",1,0,0
        }
    }
    AnimationStack: 7, "AnimStack::Armature|Stretch", "" {
        Properties70: {
            P: "LocalStart", "KTime", "Time", "",0
            P: "LocalStop", "KTime", "Time", "",46186158000
        }
    }
    AnimationLayer: 8, "AnimLayer::Base", "" { }
    AnimationCurveNode: 9, "AnimCurveNode::T", "" { }
    AnimationCurve: 10, "AnimCurve::", "" {
        KeyTime: *2 { a: 0,46186158000 }
        KeyValueFloat: *2 { a: 0,50 }
        KeyAttrFlags: *1 { a: 4 }
        KeyAttrDataFloat: *4 { a: 0,0,0,0 }
        KeyAttrRefCount: *1 { a: 2 }
    }
}
Connections: {
    C: "OO",2,0
    C: "OO",3,0
    C: "OO",1,2
    C: "OO",6,2
    C: "OO",4,1
    C: "OO",5,4
    C: "OO",3,5
    C: "OO",8,7
    C: "OO",9,8
    C: "OP",9,3, "Lcl Translation"
    C: "OP",10,9, "d|Z"
}
"#;

#[test]
fn an_fbx_is_turned_y_up_scaled_to_metres_skinned_and_animated() {
    let folder = Folder::new();
    let path = folder.write("card.FBX", CARD);
    let inspection = Inspection::of(&path, &POOL).unwrap();
    assert_eq!((inspection.triangles, inspection.joints, inspection.clips[0].seconds), (2, 1, 1.0));

    let figure = Figure::load(&path, &FigureOptions::new().clip("stretch"), &POOL).unwrap();
    assert_eq!(figure.model.materials[0].colour, [1.0, 0.0, 0.0, 1.0]);
    assert!(full_mesh(&figure).all(|vertex| vertex.normal.abs_diff_eq(Vec3::Z, 1e-5)));
    for (phase, top) in [(0.0, 1.5), (0.5, 1.75), (1.0, 2.0)] {
        assert_near(bounds(&figure, 0, phase).max.y, top, 1e-4);
        assert_near(bounds(&figure, 0, phase).min.y, 0.0, 1e-4);
    }
}

#[test]
fn an_index_out_of_range_is_an_error() {
    let folder = Folder::new();
    let inspect = |from: &str, to: &str| {
        Inspection::of(&folder.write("card.fbx", CARD.replace(from, to)), &POOL)
    };
    assert_fails(inspect("0,1,2,-4", "0,1,9,-4"), &["card.fbx", "contradict"]);
    assert_fails(
        inspect("0,0,0,1 }\n        }", "0,0,9,1 }\n        }"),
        &["card.fbx", "mesh \"Card\"", "index"],
    );
}

/// [`CARD`] with more objects and connections.
fn card_with(objects: &str, connections: &str) -> String {
    let card = CARD.replace("Objects: {\n", &format!("Objects: {{\n{objects}\n"));
    card.replace("Connections: {\n", &format!("Connections: {{\n{connections}\n"))
}

fn textured_card(folder: &Folder, file: &str, uses: &[&str]) -> Loaded<Mesh> {
    let texture = format!("Texture: 20, \"Texture::T\", \"\" {{ RelativeFilename: \"{file}\" }}");
    let uses: Vec<_> = uses.iter().map(|it| format!("C: \"OP\",20,6, \"{it}\"")).collect();
    let colours = "LayerElementColor: 0 {\nMappingInformationType: \"AllSame\"\n\
                   ReferenceInformationType: \"Direct\"\nColors: *4 { a: 0,0,0,1 }\n}\nLayerElementUV";
    let card = card_with(&texture, &uses.join("\n")).replace("LayerElementUV", colours);
    Mesh::load(&folder.write("card.fbx", card), &POOL).unwrap()
}

#[test]
fn a_tga_or_a_bmp_is_read_and_the_vertex_colours_beside_it_are_masks() {
    let folder = Folder::new();
    for (file, format) in [("a.TGA", ImageFormat::Tga), ("a.bmp", ImageFormat::Bmp)] {
        folder.write(file, image_bytes([9, 8, 7], format));
        let Loaded { value: mesh, warnings } = textured_card(&folder, file, &["DiffuseColor"]);
        assert_eq!(mesh.textures[0][(0, 0)].0, [9, 8, 7, 255]);
        assert!(mesh.vertices.iter().all(|vertex| vertex.colour == [255; 4]));
        assert!(warnings.len() == 1 && warnings[0].contains("vertex colours"), "{warnings:?}");
    }
}

#[test]
fn an_albedo_that_is_also_the_transparency_cuts_out_only_by_its_alpha() {
    let folder = Folder::new();
    for (alpha, cutoff) in [(0, Some(0.5)), (255, None)] {
        let image = RgbaImage::from_pixel(2, 2, Rgba([9, 8, 7, alpha]));
        image.save(folder.0.path().join("a.png")).unwrap();
        let mesh = textured_card(&folder, "a.png", &["DiffuseColor", "TransparentColor"]).value;
        assert_eq!(mesh.materials[0].alpha_cutoff, cutoff);
    }
}

#[test]
fn opacity_is_read_as_each_exporter_writes_it() {
    let colour =
        |grey| format!("P: \"TransparentColor\", \"Color\", \"\", \"A\",{grey},{grey},{grey}\n");
    let number = |name, value| format!("P: \"{name}\", \"Number\", \"\", \"A\",{value}\n");
    let factor = |value| number("TransparencyFactor", value);
    for (properties, expected) in [
        (colour(0.75) + &factor(1.0), 0.25),
        (colour(1.0) + &factor(0.75), 0.25),
        (colour(0.0) + &factor(1.0), 1.0),
        (colour(1.0) + &factor(1.0), 1.0),
        (factor(1.0) + &number("Opacity", 0.25), 0.25),
    ] {
        let card = CARD.replace("P: \"DiffuseColor", &format!("{properties}P: \"DiffuseColor"));
        let mesh = Mesh::load(&Folder::new().write("card.fbx", card), &POOL).unwrap().value;
        let Material { colour, blended, .. } = mesh.materials[0];
        assert_eq!((colour[3], blended), (expected, expected < 1.0), "{properties}");
    }
}

#[test]
fn hidden_groups_coarser_levels_and_colliders_are_left_out_and_may_still_be_named() {
    let objects = r#"
        Model: 20, "Model::Spares", "Null" {
            Properties70: {
                P: "Visibility", "Visibility", "", "A",0
            }
        }
        Model: 21, "Model::Spare", "Mesh" { }
        Model: 22, "Model::UCX_Card_01", "Mesh" { }
        Model: 23, "Model::Levels", "LodGroup" { }
        NodeAttribute: 24, "NodeAttribute::", "LodGroup" { }
        Model: 25, "Model::Fine", "Mesh" { }
        Model: 26, "Model::Coarse", "Mesh" { }"#;
    let parents = [(20, 0), (21, 20), (22, 0), (23, 0), (24, 23), (25, 23), (26, 23)];
    let links = parents.into_iter().chain([21, 22, 25, 26].map(|model| (1, model)));
    let links: Vec<_> = links.map(|(from, to)| format!("C: \"OO\",{from},{to}")).collect();
    let folder = Folder::new();
    let path = folder.write("card.fbx", card_with(objects, &links.join("\n")));

    let mesh = Mesh::load(&path, &POOL).unwrap().value;
    let shown = mesh.parts.iter().filter(|part| !part.indices.is_empty());
    assert_eq!(shown.map(|part| &part.name).collect::<Vec<_>>(), ["Card", "Fine"]);
    Figure::load(&path, &FigureOptions::new().hide("UCX_*").hide("Spare"), &POOL).unwrap();
}

#[test]
fn a_texture_is_placed_and_clamped_as_its_properties_say() {
    let folder = Folder::new();
    folder.write("a.png", image_bytes([9, 8, 7], image::ImageFormat::Png));
    let texture = "Texture: 20, \"Texture::T\", \"\" {\nRelativeFilename: \"a.png\"\nProperties70: {\n\
                   P: \"Scaling\", \"Vector\", \"\", \"A\",2,3,1\nP: \"WrapModeU\", \"enum\", \"\", \"\",1\n}\n}";
    let card = card_with(texture, "C: \"OP\",20,6, \"DiffuseColor\"");
    let mesh = Mesh::load(&folder.write("card.fbx", card), &POOL).unwrap().value;
    let map = mesh.materials[0].texture.unwrap();
    assert_eq!(map.wrap, [ae3d_data::Wrap::Clamp, ae3d_data::Wrap::Repeat]);
    // The top right corner of the card, which has two by three copies from its bottom left.
    assert_eq!(map.transform.transform_point2(glam::Vec2::X), glam::vec2(2.0, -2.0));
}
