//! glTF meshes and skins, bound to the rig's nodes.

use std::collections::BTreeMap;

use ae3d_core::colour;
use glam::{Affine3A, Vec3, Vec4};

use super::buffers::GltfFile;
use super::material::{MaterialBinding, MaterialConverter};
use super::{NodeHierarchy, affine, instancing, lookup, schema};
use crate::import::ImportContext;
use crate::mesh::area_vector;
use crate::rig::{Joint, Rig};
use crate::{Fault, Part, Tangent, Vertex, limits};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// Adds every mesh that the scene shows.
pub(super) fn attach_meshes(
    document: &GltfFile,
    hierarchy: &NodeHierarchy,
    converter: &mut MaterialConverter,
    rig: &mut Rig,
    import: &mut ImportContext,
) -> Result<(), Fault> {
    let root = &document.root;
    let rest = rig.rest();
    for (index, primitives) in shown_primitives(document, hierarchy, import)? {
        let node = &root.nodes[index];
        // A skinned mesh goes where its joints put it, whatever its own node says.
        let mut joints = match node.skin {
            Some(skin) => skin_joints(document, hierarchy, skin, index)?,
            None => Vec::new(),
        };
        let skin_size = joints.len();
        limits::JOINTS.check(skin_size + 1)?;
        joints.push(Joint { node: hierarchy.ranks[index], inverse_bind: Affine3A::IDENTITY });
        let instances = instancing::transforms(document, index)?;

        for primitive in primitives {
            let material = primitive.source.material;
            if let Some(material) = material {
                lookup(&root.materials, "material", material, &primitive.place)?;
            }
            let binding = converter.binding(material, &mut rig.mesh, import)?;
            let mut vertices = primitive.vertices(binding)?;
            primitive.bind(&mut vertices, skin_size, import)?;
            let mut indices = primitive.triangles(vertices.len())?;
            if !primitive.source.attributes.contains_key("NORMAL") {
                flatten(&mut vertices, &mut indices);
            }
            if let Some(transforms) = &instances {
                (vertices, indices) = instancing::repeat(&vertices, &indices, transforms);
            }
            let name = part_name(root, index);
            rig.attach(
                &rest,
                &joints,
                vertices,
                vec![Part { name, material: binding.material, indices }],
            )?;
        }
    }
    for (index, node) in root.nodes.iter().enumerate() {
        if node.mesh.is_some() && hierarchy.hidden[index] {
            let material = converter.binding(None, &mut rig.mesh, import)?.material;
            rig.mesh.parts.push(Part::hidden(part_name(root, index), material));
        }
    }
    Ok(())
}

fn part_name(root: &schema::Root, index: usize) -> String {
    let node = &root.nodes[index];
    let mesh = node.mesh.and_then(|mesh| root.meshes.get(mesh));
    let mut names = [&node.name].into_iter().chain(mesh.map(|mesh| &mesh.name));
    names.find(|name| !name.is_empty()).cloned().unwrap_or_else(|| format!("#{index}"))
}

/// The nodes that show triangles, with their primitives. They are counted against the limits
/// first, because a small file can show one large mesh many times.
fn shown_primitives<'a>(
    document: &'a GltfFile,
    hierarchy: &NodeHierarchy,
    import: &mut ImportContext,
) -> Result<Vec<(usize, Vec<PrimitiveReader<'a>>)>, Fault> {
    let mut shown = Vec::new();
    let mut parts = 0;
    let mut vertices = 0_usize;
    let mut triangles = 0_usize;
    let mut morphed = 0_usize;
    for (index, node) in document.root.nodes.iter().enumerate() {
        let is_shown = hierarchy.in_scene[index] && !hierarchy.hidden[index];
        let Some(number) = node.mesh.filter(|_| is_shown) else { continue };
        let copies = instancing::count(document, index)?;
        let mesh = lookup(&document.root.meshes, "mesh", number, format_args!("nodes[{index}]"))?;
        parts += mesh.primitives.len();
        limits::PARTS.check(parts)?;
        let mut primitives = Vec::new();
        for (slot, source) in mesh.primitives.iter().enumerate() {
            let place = format!("meshes[{number}].primitives[{slot}]");
            let mode = source.mode.unwrap_or(TRIANGLES);
            let Some(&positions) = source.attributes.get("POSITION") else { continue };
            if !(TRIANGLES..=FAN).contains(&mode) {
                import.warn(&document.path, "points and lines are ignored");
                continue;
            }
            let count = document.count(positions, &place)?;
            let corners = document.count(source.indices.unwrap_or(positions), &place)?;
            let faces = if mode == TRIANGLES { corners / 3 } else { corners };
            vertices = vertices.saturating_add(count.saturating_mul(copies));
            triangles = triangles.saturating_add(faces.saturating_mul(copies));
            let weights = node.weights.as_ref().unwrap_or(&mesh.weights);
            let targets = source.targets.iter().zip(weights.iter().copied());
            let targets: Vec<_> = targets.filter(|(_, weight)| *weight != 0.0).collect();
            morphed = morphed.saturating_add(count.saturating_mul(targets.len()));
            limits::MORPHED_VERTICES.check(morphed)?;
            limits::VERTICES.check(vertices)?;
            limits::TRIANGLES.check(triangles)?;
            primitives.push(PrimitiveReader { document, source, targets, place, count });
        }
        shown.push((index, primitives));
    }
    limits::require_mesh_memory(vertices, triangles)?;
    Ok(shown)
}

fn skin_joints(
    document: &GltfFile,
    hierarchy: &NodeHierarchy,
    index: usize,
    user: usize,
) -> Result<Vec<Joint>, Fault> {
    let skin = lookup(&document.root.skins, "skin", index, format_args!("nodes[{user}]"))?;
    let place = format_args!("skins[{index}]");
    let matrices: Vec<Affine3A> = match skin.inverse_bind_matrices {
        Some(accessor) => {
            limits::JOINTS.check(document.count(accessor, place)?)?;
            document.floats(accessor, place)?.iter().map(affine).collect()
        }
        None => vec![Affine3A::IDENTITY; skin.joints.len()],
    };
    let joint = |(slot, &node)| {
        let inverse_bind = *lookup(&matrices, "inverse bind matrix", slot, place)?;
        Ok(Joint { node: *lookup(&hierarchy.ranks, "node", node, place)?, inverse_bind })
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// A reader of one primitive's attributes.
struct PrimitiveReader<'a> {
    document: &'a GltfFile,
    source: &'a schema::Primitive,
    /// The morph targets that have a weight at rest.
    targets: Vec<(&'a BTreeMap<String, usize>, f32)>,
    place: String,
    /// Its vertices.
    count: usize,
}

impl PrimitiveReader<'_> {
    /// The accessor of an attribute, which must have an element for each vertex, and its place.
    fn attribute(&self, name: &str) -> Result<Option<(usize, String)>, Fault> {
        let Some(&accessor) = self.source.attributes.get(name) else { return Ok(None) };
        let place = format!("{}.attributes.{name}", self.place);
        match self.document.count(accessor, &place)? {
            count if count == self.count => Ok(Some((accessor, place))),
            count => Err(Fault::invalid(
                place,
                format_args!("it has {count} elements for {} vertices", self.count),
            )),
        }
    }

    /// An attribute's values, or none if the primitive lacks it.
    fn floats<const N: usize>(&self, name: &str) -> Result<Vec<[f32; N]>, Fault> {
        self.attribute(name)?
            .map_or(Ok(Vec::new()), |(index, place)| self.document.floats(index, place))
    }

    /// An attribute's vectors, moved by the morph targets.
    fn morphed(&self, name: &str) -> Result<Vec<Vec3>, Fault> {
        let mut vectors: Vec<Vec3> = self.floats(name)?.into_iter().map(Vec3::from).collect();
        let place = format_args!("{}.targets", self.place);
        for &(target, weight) in &self.targets {
            let Some(&accessor) = target.get(name) else { continue };
            if self.document.count(accessor, place)? != self.count {
                return Err(Fault::invalid(place, "one has not an element for each vertex"));
            }
            for (vector, offset) in vectors.iter_mut().zip(self.document.floats(accessor, place)?) {
                *vector += weight * Vec3::from_array(offset);
            }
        }
        Ok(vectors)
    }

    fn vertices(&self, binding: MaterialBinding) -> Result<Vec<Vertex>, Fault> {
        let positions = self.morphed("POSITION")?.into_iter();
        let mut vertices: Vec<Vertex> = positions.map(|p| Vertex::new(p, Vec3::Y)).collect();
        for (vertex, normal) in vertices.iter_mut().zip(self.morphed("NORMAL")?) {
            vertex.normal = normal;
        }
        for (vertex, [x, y, z, handedness]) in vertices.iter_mut().zip(self.floats("TANGENT")?) {
            vertex.tangent = Tangent::new(Vec3::new(x, y, z), handedness);
        }
        let uvs = |set: usize| self.floats::<2>(&format!("TEXCOORD_{set}"));
        for (vertex, uv) in vertices.iter_mut().zip(uvs(binding.uv_set)?) {
            vertex.uv = uv.into();
        }
        if let Some(set) = binding.second_uv_set {
            for (vertex, uv) in vertices.iter_mut().zip(uvs(set)?) {
                vertex.second_uv = uv.into();
            }
        }
        for (vertex, linear) in vertices.iter_mut().zip(self.floats("COLOR_0")?) {
            vertex.colour = colour::to_srgb(Vec4::from(linear));
        }
        Ok(vertices)
    }

    /// Weights the vertices to a skin's joints or, without either, to the one after them.
    fn bind(
        &self,
        vertices: &mut [Vertex],
        skin_size: usize,
        import: &mut ImportContext,
    ) -> Result<(), Fault> {
        // No exporter writes more than 32 weights, and each set costs memory for every vertex.
        const MOST_SETS: usize = 8;
        let mut sets = Vec::new();
        while skin_size > 0
            && sets.len() < MOST_SETS
            && let Some((accessor, place)) = self.attribute(&format!("JOINTS_{}", sets.len()))?
        {
            let weights = self.floats::<4>(&format!("WEIGHTS_{}", sets.len()))?;
            if weights.len() != vertices.len() {
                return Err(Fault::invalid(place, "it has no weights to go with it"));
            }
            sets.push((self.document.indices::<4>(accessor, &place)?, weights, place));
        }

        let mut influences = Vec::new();
        let mut most_lost = 0.0_f32;
        for (index, vertex) in vertices.iter_mut().enumerate() {
            influences.clear();
            for (joints, weights, place) in &sets {
                for (joint, weight) in joints[index].into_iter().zip(weights[index]) {
                    if (joint as usize) < skin_size {
                        influences.push((joint as u16, weight));
                    } else if weight > 0.0 {
                        let problem = format_args!(
                            "vertex {index} names joint {joint}, and its skin has {skin_size}"
                        );
                        return Err(Fault::invalid(place, problem));
                    }
                }
            }
            if influences.is_empty() {
                influences.push((skin_size as u16, 1.0));
            }
            most_lost = most_lost.max(vertex.bind(&mut influences));
        }
        if most_lost > 0.1 {
            import.warn(&self.document.path, "vertices follow only their four heaviest joints");
        }
        Ok(())
    }

    fn triangles(&self, vertices: usize) -> Result<Vec<u32>, Fault> {
        let place = format_args!("{}.indices", self.place);
        let mut indices = match self.source.indices {
            Some(accessor) => self.document.indices::<1>(accessor, place)?.into_flattened(),
            None => (0..vertices as u32).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices) {
            return Err(Fault::invalid(
                place,
                format_args!("it names vertex {index}, and there are {vertices}"),
            ));
        }
        let runs = indices.windows(3);
        Ok(match self.source.mode {
            Some(STRIP) => runs
                .enumerate()
                .flat_map(|(i, run)| [run[0], run[1 + i % 2], run[2 - i % 2]])
                .collect(),
            Some(FAN) => runs.flat_map(|run| [run[1], run[2], indices[0]]).collect(),
            _ => {
                indices.truncate(indices.len() / 3 * 3);
                indices
            }
        })
    }
}

/// Gives each triangle its own corners and its own normal, as glTF asks where normals are missing.
fn flatten(vertices: &mut Vec<Vertex>, indices: &mut [u32]) {
    let corners = indices.as_chunks::<3>().0.iter().flat_map(|triple| {
        let corners = triple.map(|index| vertices[index as usize]);
        let normal = area_vector(corners.map(|corner| corner.position)).normalize_or(Vec3::Y);
        corners.map(|corner| Vertex { normal, tangent: Tangent::NONE, ..corner })
    });
    *vertices = corners.collect();
    for (index, own) in indices.iter_mut().zip(0..) {
        *index = own;
    }
}
