//! FBX, binary or text, through ufbx.

mod material;

use std::collections::{BTreeMap, HashSet};
use std::mem::replace;
use std::path::Path;

use ae3d_core::colour;
use glam::{Affine3A, DVec4, Vec2, Vec3, Vec4};

use self::material::{MaterialConverter, file_name};
use crate::import::ImportContext;
use crate::material::FLIP_V;
use crate::rig::{
    Channel, Clip, ClipInfo, Interpolation, Joint, Node, Rig, SourceModel, SourceStatistics, Track,
    Transform, unit_rotation,
};
use crate::{Fault, Part, Vertex, limits};

/// How Unreal's artists name convex, box, sphere and capsule colliders.
const COLLIDER_PREFIXES: [&str; 4] = ["UCX_", "UBX_", "USP_", "UCP_"];
const WHITE: [u8; 4] = [u8::MAX; 4];

pub(crate) fn open(
    path: &Path,
    bytes: &[u8],
    import: &mut ImportContext,
) -> Result<SourceModel, Fault> {
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        // Leaves a tree in which a node's place is its parent's times its own, as in glTF.
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        generate_missing_normals: true,
        use_blender_pbr_material: true,
        temp_allocator: bounded(),
        result_allocator: bounded(),
        ..Default::default()
    };
    let scene = ufbx::load_memory(bytes, options).map_err(|error| invalid("the FBX", &error))?;
    // ufbx can refuse a bad index itself, but only its warning says where that is.
    let clamped = |warning: &&ufbx::Warning| warning.type_ == ufbx::WarningType::IndexClamped;
    if let Some(warning) = scene.metadata.warnings.iter().find(clamped) {
        let name = scene.elements.get(warning.element_id as usize).map_or("", |mesh| &mesh.name);
        return Err(Fault::invalid(format_args!("mesh \"{name}\""), "an index is out of range"));
    }
    limits::NODES.check(scene.nodes.len())?;
    let shown = shown_nodes(&scene);
    let is_shown = |node: &ufbx::Node| shown[node.element.typed_id as usize];
    let meshes = || {
        let nodes = scene.nodes.iter().filter(|node| is_shown(node));
        nodes.filter_map(|node| Some((node, node.mesh.as_ref()?)))
    };
    let triangles = meshes().map(|(_, mesh)| mesh.num_triangles).sum();
    limits::TRIANGLES.check(triangles)?;
    limits::require_mesh_memory(meshes().map(|(_, mesh)| mesh.num_indices).sum(), triangles)?;
    for texture in &scene.textures {
        import.mention(path, file_name(texture));
    }

    // ufbx lists nodes by depth, so parents come first.
    let node = |node: &ufbx::Node| Node {
        name: node.element.name.to_string(),
        parent: node.parent.as_ref().map(|parent| parent.element.typed_id as usize),
        rest: Transform {
            translation: vector(node.local_transform.translation),
            rotation: unit_rotation(quaternion(node.local_transform.rotation)),
            scale: vector(node.local_transform.scale),
        },
    };
    let mut rig = Rig { nodes: scene.nodes.into_iter().map(node).collect(), ..Rig::default() };
    let rest = rig.rest();
    let mut converter = MaterialConverter::new(path, import);
    for (node, mesh) in meshes() {
        attach(node, mesh, &mut rig, &rest, &mut converter)?;
    }
    for node in scene.nodes.iter().filter(|node| node.mesh.is_some() && !is_shown(node)) {
        let material = converter.material(None, &mut rig.mesh)?;
        rig.mesh.parts.push(Part::hidden(node.element.name.to_string(), material));
    }

    let bones = scene.skin_clusters.iter().filter_map(|cluster| cluster.bone_node.as_ref());
    let statistics = SourceStatistics {
        joints: bones.map(|bone| bone.element.typed_id).collect::<HashSet<_>>().len(),
        materials: scene.materials.len(),
        materials_used: converter.materials_used(),
        area: None,
    };
    let clip = |(index, stack): (usize, &ufbx::AnimStack)| {
        ClipInfo::new(index, &stack.element.name, (stack.time_end - stack.time_begin) as f32)
    };
    let clips = scene.anim_stacks.into_iter().enumerate().map(clip).collect();
    Ok(SourceModel { rig, statistics, clips, decode: Box::new(move |index| decode(&scene, index)) })
}

/// Whether each node is meant to be seen. Colliders are not, nor a LOD group's coarser levels.
fn shown_nodes(scene: &ufbx::Scene) -> Vec<bool> {
    let mut shown: Vec<bool> = Vec::new();
    for node in &scene.nodes {
        let element = &node.element;
        let is_hidden_by = |parent: &ufbx::Node| {
            let inherits = element.props.find_prop("Visibility Inheritance");
            let is_coarser = parent.attrib_type == ufbx::ElementType::LodGroup
                && parent.children[0].element.typed_id != element.typed_id;
            is_coarser
                || !shown[parent.element.typed_id as usize]
                    && inherits.is_none_or(|it| it.value_int != 0)
        };
        let is_collider = COLLIDER_PREFIXES.iter().any(|prefix| element.name.starts_with(prefix));
        let is_hidden = is_collider || node.parent.as_deref().is_some_and(is_hidden_by);
        shown.push(node.visible && !is_hidden);
    }
    shown
}

fn bounded() -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: limits::FILE_BYTES.most, ..Default::default() }
}

fn invalid(place: &str, error: &ufbx::Error) -> Fault {
    match error.type_ {
        ufbx::ErrorType::Unknown => {
            Fault::invalid(place, "its sizes or indices contradict each other")
        }
        ufbx::ErrorType::OutOfMemory => Fault::unsupported(
            format_args!("memory ran out in reading {place}"),
            "use a smaller model, or allow more",
        ),
        _ => Fault::invalid(place, format!("{} {}", error.description, error.info()).trim()),
    }
}

fn attach(
    node: &ufbx::Node,
    mesh: &ufbx::Mesh,
    rig: &mut Rig,
    rest: &[Affine3A],
    converter: &mut MaterialConverter,
) -> Result<(), Fault> {
    if !mesh.blend_deformers.is_empty() {
        converter.warn("blend shapes are ignored");
    }
    // The mesh's own node comes first, and carries whatever no bone does.
    let rigid = Joint {
        node: node.element.typed_id as usize,
        inverse_bind: affine(&node.geometry_to_node),
    };
    let skin = mesh.skin_deformers.first();
    let bones = skin.iter().flat_map(|skin| &skin.clusters).map(|cluster| {
        cluster.bone_node.as_ref().map_or(rigid, |bone| Joint {
            node: bone.element.typed_id as usize,
            inverse_bind: affine(&cluster.geometry_to_bone),
        })
    });
    let joints: Vec<Joint> = [rigid].into_iter().chain(bones).collect();
    limits::JOINTS.check(joints.len())?;

    let corner = |index: usize| {
        let mut vertex =
            Vertex::new(vector(mesh.vertex_position[index]), vector(mesh.vertex_normal[index]));
        if mesh.vertex_color.exists {
            vertex.colour = rgba(mesh.vertex_color[index]).to_array().map(colour::unorm);
        }
        if let Some(skin) = skin
            && let Some(bound) = skin.vertices.get(mesh.vertex_indices[index] as usize)
        {
            let weights = skin
                .weights
                .iter()
                .skip(bound.weight_begin as usize)
                .take(bound.num_weights as usize);
            vertex.bind(
                &mut weights
                    .map(|w| (w.cluster_index as u16 + 1, w.weight as f32))
                    .collect::<Vec<_>>(),
            );
        }
        vertex
    };
    limits::VERTICES.check(mesh.num_indices)?;
    let mut vertices: Vec<Vertex> = (0..mesh.num_indices).map(corner).collect();

    let (mut by_material, mut triangles) = (BTreeMap::<u32, Vec<u32>>::new(), Vec::new());
    for (index, &face) in mesh.faces.iter().enumerate() {
        ufbx::triangulate_face_vec(&mut triangles, mesh, face);
        let slot = mesh.face_material.get(index).copied().unwrap_or(0);
        by_material.entry(slot).or_default().extend(&triangles);
    }
    let mut parts = Vec::new();
    for (slot, indices) in by_material {
        let material =
            converter.material(node.materials.get(slot as usize).map(|m| &**m), &mut rig.mesh)?;
        let uv_sets = converter.uv_sets(material);
        let first_uvs = uvs(mesh, uv_sets.first());
        let second_uvs = uv_sets.second().map(|name| uvs(mesh, Some(name)));
        for index in indices.iter().map(|&index| index as usize) {
            vertices[index].uv = uv_at(first_uvs, index);
            vertices[index].second_uv = second_uvs.map_or(Vec2::ZERO, |uvs| uv_at(uvs, index));
        }

        // FBX does not say what vertex colours are for. Beside a texture, they are a shader's masks.
        if rig.mesh.materials[material as usize].texture.is_some() {
            let mut were_white = true;
            for &index in &indices {
                were_white &= replace(&mut vertices[index as usize].colour, WHITE) == WHITE;
            }
            if !were_white {
                converter.warn("the vertex colours of textured faces are ignored");
            }
        }
        parts.push(Part { name: node.element.name.to_string(), material, indices });
    }
    rig.attach(rest, &joints, vertices, parts)
}

/// The UV set of a name. Many files name one that their meshes lack, and mean the first.
fn uvs<'a>(mesh: &'a ufbx::Mesh, name: Option<&String>) -> &'a ufbx::VertexVec2 {
    let named = mesh.uv_sets.iter().find(|set| name.is_some_and(|name| *set.name == **name));
    named.map_or(&mesh.vertex_uv, |set| &set.vertex_uv)
}

fn uv_at(uvs: &ufbx::VertexVec2, corner: usize) -> Vec2 {
    if !uvs.exists {
        return Vec2::ZERO;
    }
    FLIP_V.transform_point2(Vec2::new(uvs[corner].x as f32, uvs[corner].y as f32))
}

fn decode(scene: &ufbx::Scene, index: usize) -> Result<Clip, Fault> {
    let stack = &scene.anim_stacks[index];
    limits::CLIP_SECONDS.check((stack.time_end - stack.time_begin) as usize)?;
    let options = ufbx::BakeOpts {
        trim_start_time: true,
        temp_allocator: bounded(),
        result_allocator: bounded(),
        ..Default::default()
    };
    let place = format!("clip \"{}\"", stack.element.name);
    let baked =
        ufbx::bake_anim(scene, &stack.anim, options).map_err(|error| invalid(&place, &error))?;

    let mut tracks = Vec::new();
    for node in &baked.nodes {
        let vectors = |keys: &[ufbx::BakedVec3]| {
            keys.iter().map(|key| (key.time as f32, vector(key.value).extend(0.0))).unzip()
        };
        let rotations =
            node.rotation_keys.iter().map(|key| (key.time as f32, quaternion(key.value)));
        let channels: [(Channel, (Vec<_>, Vec<_>)); 3] = [
            (Channel::Translation, vectors(&node.translation_keys)),
            (Channel::Rotation, rotations.unzip()),
            (Channel::Scale, vectors(&node.scale_keys)),
        ];
        for (channel, (times, values)) in
            channels.into_iter().filter(|(_, keys)| !keys.0.is_empty())
        {
            let node = node.typed_id as usize;
            let interpolation = Interpolation::Linear;
            tracks.push(Track { node, channel, interpolation, times, values });
        }
    }
    // Curves may run on past the stretch that is meant to be played.
    let played = (baked.playback_duration > 0.0).then_some((0.0, baked.playback_duration as f32));
    Ok(Clip { tracks, played })
}

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> Vec3 {
    Vec3::from([x, y, z].map(portable))
}

fn quaternion(ufbx::Quat { x, y, z, w }: ufbx::Quat) -> Vec4 {
    Vec4::from([x, y, z, w].map(portable))
}

/// ufbx turns angles into rotations with the system's sine, which differs between systems in a double's last
/// bits. Those show in a float only where it should be zero, so such remainders are dropped.
fn portable(value: f64) -> f32 {
    if value.abs() < 1e-9 { 0.0 } else { value as f32 }
}

fn rgba(ufbx::Vec4 { x, y, z, w }: ufbx::Vec4) -> Vec4 {
    DVec4::new(x, y, z, w).as_vec4()
}

fn affine(m: &ufbx::Matrix) -> Affine3A {
    let columns =
        [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23];
    Affine3A::from_cols_array(&columns.map(portable))
}
