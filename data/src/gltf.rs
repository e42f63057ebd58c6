//! glTF 2.0, as `.gltf` and as `.glb`.

mod accessor;
mod animation;
mod buffers;
mod draco;
mod geometry;
mod instancing;
mod lights;
mod material;
mod schema;
mod vrm;

use std::collections::HashSet;
use std::fmt::Display;
use std::path::Path;

use glam::{Affine3A, Mat4, Vec3, Vec4};

use self::buffers::GltfFile;
use crate::import::ImportContext;
use crate::rig::{Node, Rig, SourceModel, SourceStatistics, Transform, unit_rotation};
use crate::{Fault, limits};

/// Extensions that are read, or that change nothing which the engine draws.
const UNDERSTOOD: [&str; 17] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "VRM",
    "VRMC_vrm",
];

pub(crate) fn open(
    path: &Path,
    bytes: Vec<u8>,
    import: &mut ImportContext,
) -> Result<SourceModel, Fault> {
    let document = GltfFile::parse(path, bytes, import)?;
    let root = &document.root;
    let hierarchy = NodeHierarchy::new(root)?;
    let mut rig = Rig { nodes: hierarchy.nodes(root), ..Rig::default() };
    rig.avatar = vrm::avatar(root, &hierarchy);
    let mut converter = material::MaterialConverter::new(&document);
    geometry::attach_meshes(&document, &hierarchy, &mut converter, &mut rig, import)?;
    rig.mesh.lights = lights::lights(&document, &hierarchy, &rig, import)?;
    let joints = root.skins.iter().flat_map(|skin| &skin.joints).collect::<HashSet<_>>().len();
    let materials = root.materials.len();
    let materials_used = converter.materials_used();
    Ok(SourceModel {
        rig,
        statistics: SourceStatistics { joints, materials, materials_used, area: None },
        clips: animation::list(&document, import)?,
        decode: Box::new(move |clip| animation::decode(&document, &hierarchy, clip)),
    })
}

fn check_extensions(
    root: &schema::Root,
    path: &Path,
    import: &mut ImportContext,
) -> Result<(), Fault> {
    if !root.asset.version.starts_with("2.") {
        let problem = format!("it is glTF {}", root.asset.version);
        return Err(Fault::unsupported(problem, "export it as glTF 2.0"));
    }
    let unknown = |name: &&String| !UNDERSTOOD.contains(&name.as_str());
    // The geometry is still whole without these.
    let dispensable = ["_materials_", "_texture_", "_lights_", "_animation_pointer"];
    let vital = |name: &&String| !dispensable.iter().any(|word| name.contains(word));
    if let Some(name) = root.extensions_required.iter().filter(unknown).find(vital) {
        let problem = format_args!("it requires {name}");
        return Err(Fault::unsupported(problem, "export it without that extension"));
    }
    for name in root.extensions_used.iter().filter(unknown) {
        import.warn(path, format_args!("the extension {name} is ignored"));
    }
    Ok(())
}

/// The element of a top-level list that `place` refers to.
fn lookup<'a, T>(
    list: &'a [T],
    kind: &str,
    index: usize,
    place: impl Display,
) -> Result<&'a T, Fault> {
    let problem = || format!("it names {kind} {index}, and there are {}", list.len());
    list.get(index).ok_or_else(|| Fault::invalid(place, problem()))
}

/// The file's node hierarchy, sorted so that parents come first.
struct NodeHierarchy {
    /// The file's index of each of the rig's nodes.
    order: Vec<usize>,
    /// The rig's index of each of the file's nodes.
    ranks: Vec<usize>,
    /// The parent of each of the file's nodes, whether it is in the scene, and whether it is hidden there.
    parents: Vec<Option<usize>>,
    in_scene: Vec<bool>,
    hidden: Vec<bool>,
}

impl NodeHierarchy {
    fn new(root: &schema::Root) -> Result<Self, Fault> {
        let count = root.nodes.len();
        limits::NODES.check(count)?;
        let mut parents = vec![None; count];
        for (index, node) in root.nodes.iter().enumerate() {
            let place = format_args!("nodes[{index}].children");
            for &child in &node.children {
                lookup(&root.nodes, "node", child, place)?;
                if parents[child].replace(index).is_some() {
                    return Err(Fault::invalid(
                        place,
                        format_args!("node {child} has two parents"),
                    ));
                }
            }
        }

        let mut in_scene = vec![root.scenes.is_empty(); count];
        if !root.scenes.is_empty() {
            let scene = root.scene.unwrap_or(0);
            for &node in &lookup(&root.scenes, "scene", scene, "scene")?.nodes {
                lookup(&root.nodes, "node", node, format_args!("scenes[{scene}].nodes"))?;
                in_scene[node] = true;
            }
        }

        let mut order: Vec<usize> = (0..count).filter(|&node| parents[node].is_none()).collect();
        let mut ranks = vec![usize::MAX; count];
        let is_hidden = |node: &schema::Node| node.extensions.visibility.visible == Some(false);
        let mut hidden: Vec<bool> = root.nodes.iter().map(is_hidden).collect();
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            ranks[node] = next;
            next += 1;
            for &child in &root.nodes[node].children {
                in_scene[child] |= in_scene[node];
                hidden[child] |= hidden[node];
                order.push(child);
            }
        }
        match ranks.iter().position(|&rank| rank == usize::MAX) {
            Some(node) => {
                Err(Fault::invalid(format_args!("nodes[{node}]"), "its ancestors form a cycle"))
            }
            None => Ok(Self { order, ranks, parents, in_scene, hidden }),
        }
    }

    fn nodes(&self, root: &schema::Root) -> Vec<Node> {
        let node = |&index: &usize| {
            let source = &root.nodes[index];
            let rest = match source.matrix {
                Some(matrix) => Transform::from_matrix(affine(&matrix)),
                None => Transform {
                    translation: source.translation.into(),
                    rotation: unit_rotation(Vec4::from(source.rotation)),
                    scale: source.scale.map_or(Vec3::ONE, Vec3::from),
                },
            };
            let parent = self.parents[index].map(|parent| self.ranks[parent]);
            Node { name: source.name.clone(), parent, rest }
        };
        self.order.iter().map(node).collect()
    }
}

fn affine(columns: &[f32; 16]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array(columns))
}
