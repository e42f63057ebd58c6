//! Statistics of a model file, for `ae3d inspect`.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;
use std::mem::take;
use std::path::Path;

use ae3d_core::Aabb;
use ae3d_jobs::Pool;
use serde::Serialize;

use crate::import::ImportContext;
use crate::mesh::area_vector;
use crate::rig::Rig;
use crate::{ClipInfo, DataError, Fault, formats};

/// What a model file holds. Lengths are in the file's own units, with the model at rest.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// The triangles that the scene shows. A face of n corners counts n - 2.
    pub triangles: usize,
    /// The distinct nodes that its skins name.
    pub joints: usize,
    /// Its clips, in file order.
    pub clips: Vec<ClipInfo>,
    /// The materials that it defines.
    pub materials: usize,
    /// Those of them that some face uses.
    pub materials_used: usize,
    /// The least coordinates of any face's corner.
    pub bbox_min: [f32; 3],
    /// The greatest coordinates of any face's corner.
    pub bbox_max: [f32; 3],
    /// The area of its faces.
    pub area: f64,
    /// The names by which its parts can be hidden, in alphabetical order.
    pub parts: Vec<String>,
    /// For each hand that holds several parts at once, their names. They suit a crowd's `one_of`.
    pub one_of: Vec<Vec<String>>,
    /// The names of its materials, by which they can be tinted.
    pub material_names: Vec<String>,
    /// What would be ignored or guessed in loading it.
    pub warnings: Vec<String>,
}

impl Inspection {
    /// Reads a glTF, GLB, FBX or OBJ file.
    pub fn of(path: &Path, pool: &Pool) -> Result<Self, DataError> {
        let mut import = ImportContext::new(pool);
        let mut source = formats::open(path, &mut import)?;
        let statistics = take(&mut source.statistics);
        let clips = take(&mut source.clips);
        let one_of = held_together(&source.rig);
        let mesh = source.into_rest_mesh();
        if mesh.triangle_count() == 0 && clips.is_empty() {
            return Err(Fault::empty().in_file(path));
        }
        let corners = mesh.triangles().flatten();
        let bounds = Some(Aabb::around(corners)).filter(|bounds| bounds.size().is_finite());
        let area = |corners| area_vector(corners).as_dvec3().length() / 2.0;
        Ok(Self {
            triangles: mesh.triangle_count(),
            joints: statistics.joints,
            clips,
            materials: statistics.materials,
            materials_used: statistics.materials_used,
            bbox_min: bounds.map_or([0.0; 3], |bounds| bounds.min.into()),
            bbox_max: bounds.map_or([0.0; 3], |bounds| bounds.max.into()),
            area: statistics.area.unwrap_or_else(|| mesh.triangles().map(area).sum()),
            parts: in_order(mesh.parts.iter().map(|part| &part.name)),
            one_of,
            material_names: in_order(
                mesh.materials.iter().map(|it| &it.name).filter(|it| !it.is_empty()),
            ),
            warnings: import.warnings,
        })
    }
}

fn in_order<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    BTreeSet::from_iter(names).into_iter().cloned().collect()
}

/// The names of the rigid parts that hang from each hand, where there are several.
fn held_together(rig: &Rig) -> Vec<Vec<String>> {
    let mut by_hand = BTreeMap::<usize, Vec<&String>>::new();
    for part in &rig.mesh.parts {
        let name = part.name.to_lowercase();
        let is_of_the_hand = ["finger", "thumb", "glove"].iter().any(|word| name.contains(word));
        let mut vertices = part.indices.iter().map(|&index| &rig.mesh.vertices[index as usize]);
        let Some(joint) = vertices.clone().next().map(|vertex| vertex.joints[0]) else { continue };
        if is_of_the_hand || !vertices.all(|it| it.joints[0] == joint && it.weights[0] == 255) {
            continue;
        }

        let node = rig.joints[usize::from(joint)].node;
        let is_hand = |&node: &usize| {
            let own = &rig.nodes[node].name;
            *own != part.name && own.to_lowercase().contains("hand")
        };
        if let Some(hand) = successors(Some(node), |&node| rig.nodes[node].parent).find(is_hand) {
            by_hand.entry(hand).or_default().push(&part.name);
        }
    }
    by_hand.into_values().map(in_order).filter(|names| names.len() > 1).collect()
}
