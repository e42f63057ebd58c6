//! What makes one figure of a model differ from the next: the optional parts that it shows, and its colours.

use std::collections::HashMap;

use ae3d_core::Aabb;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::parts::is_named;
use crate::{DataError, Figure, Mesh, Model, Vertex};

/// The choices of parts and the palettes of a figure. A figure's id picks one entry of each.
///
/// The mesh is in *layers*: layer 0 is the body, which always shows, and each optional part is one more.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Variety {
    /// Their layers follow one another, from 1.
    pub choices: Vec<PartChoice>,
    /// For the vertices whose [tint](Vertex::tint) is 0, 128 and 255.
    pub palettes: [Palette; 3],
}

/// Optional parts, of which a figure shows one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartChoice {
    /// The layer of the first part.
    pub first_layer: u32,
    /// The number of parts, at least one.
    pub parts: u32,
    /// The further picks that show none of them.
    pub blanks: u32,
}

/// The colours, of which one multiplies the albedo of some of a figure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Palette {
    /// From 1 to [`Palette::MAX_COLOURS`] sRGB colours.
    pub colours: Vec<[u8; 3]>,
    /// The least and the most by which a figure's own shade multiplies that.
    pub shades: [f32; 2],
    /// Whether a crowd's or a figure's tint takes the place of the colours.
    pub takes_tint: bool,
}

impl Palette {
    /// The most colours in a palette.
    pub const MAX_COLOURS: usize = 32;
}

impl Default for Palette {
    fn default() -> Self {
        Self { colours: vec![[255; 3]], shades: [0.8, 1.0], takes_tint: true }
    }
}

/// The marks that a figure's id scatters over it. Each is from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wear {
    /// Dirt, grain, and creases in what is tinted.
    pub grime: f32,
    /// Splashes and runs of blood.
    pub blood: f32,
}

/// The place on a figure from which a light that it carries shines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Glow {
    /// The layer that has it.
    pub layer: u32,
    /// The joint that moves it.
    pub joint: u32,
    /// Its middle, at rest.
    pub centre: Vec3,
}

impl Figure {
    /// Where it gives off light: of its emissive materials, those in its last layer that has any.
    pub fn glow(&self) -> Option<Glow> {
        let Model { levels, materials, vertices, .. } = &self.model;
        let glowing = (levels.first()?.clusters.iter())
            .filter(|cluster| materials[cluster.material as usize].emission != [0.0; 3]);
        let layer = glowing.clone().map(|cluster| cluster.layer).max()?;
        let own = (glowing.filter(|cluster| cluster.layer == layer))
            .flat_map(|cluster| &cluster.vertices)
            .map(|&index| &vertices[index as usize]);

        let centre = Aabb::around(own.clone().map(|vertex| vertex.position)).centre();
        let distance = |vertex: &Vertex| vertex.position.distance(centre);
        let nearest = own.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        Some(Glow { layer: layer.into(), joint: nearest.joints[0].into(), centre })
    }
}

impl Variety {
    /// The most choices of a figure.
    pub const MAX_CHOICES: usize = 8;
    /// The most layers, the body's included. A word has a bit for each.
    pub const MAX_LAYERS: u32 = 32;

    /// The number of layers.
    pub fn layer_count(&self) -> u32 {
        1 + self.choices.iter().map(|choice| choice.parts).sum::<u32>()
    }

    /// The share of figures that show a layer.
    pub fn share_showing(&self, layer: u32) -> f32 {
        let choice = self.choices.iter().rfind(|choice| choice.first_layer <= layer);
        choice.map_or(1.0, |choice| 1.0 / (choice.parts + choice.blanks) as f32)
    }

    /// A bit for each layer of the figure that takes the first part of every choice.
    pub fn first_layers(&self) -> u32 {
        self.choices.iter().fold(1, |layers, choice| layers | 1 << choice.first_layer)
    }

    /// Whether the vertices' tints pick different palettes.
    pub fn has_tint_mask(&self) -> bool {
        self.palettes[0] != self.palettes[2]
    }

    /// Sorts a mesh's parts into the choices, and gives the layer of each. Those that take the tint are marked in
    /// their vertices.
    pub(super) fn of(
        mesh: &mut Mesh,
        choices: &[Vec<String>],
        tinted: &[String],
    ) -> Result<(Self, Vec<u8>), DataError> {
        let mut variety = Self::default();
        let mut layers: HashMap<&str, u32> = HashMap::new();
        for patterns in choices {
            let first_layer = variety.layer_count();
            let mut parts = 0;
            for part in &mesh.parts {
                let is_listed =
                    patterns.iter().any(|it| !it.is_empty() && is_named(it, &part.name));
                if is_listed && !layers.contains_key(part.name.as_str()) {
                    layers.insert(&part.name, first_layer + parts);
                    parts += 1;
                }
            }
            let blanks =
                patterns.iter().filter(|pattern| pattern.is_empty()).count().min(255) as u32;
            if parts > 0 {
                variety.choices.push(PartChoice { first_layer, parts, blanks });
            }
        }
        if variety.layer_count() > Self::MAX_LAYERS {
            let value = format!("a choice of {} parts", layers.len());
            return Err(DataError::BadOption { option: "one_of", value, allowed: "of at most 31" });
        }
        let layer_of = |name: &str| layers.get(name).map_or(0, |&layer| layer as u8);
        let layer_of_part = mesh.parts.iter().map(|part| layer_of(&part.name)).collect();

        if !tinted.is_empty() {
            variety.palettes[0].takes_tint = false;
            mark_tinted(mesh, tinted);
        }
        Ok((variety, layer_of_part))
    }
}

/// Gives the parts that are named, or whose materials are, vertices of their own that take the tint.
fn mark_tinted(mesh: &mut Mesh, patterns: &[String]) {
    let Mesh { vertices, parts, materials, .. } = mesh;
    let mut copies = HashMap::new();
    for part in parts {
        let names = [&part.name, &materials[part.material as usize].name];
        if !patterns.iter().any(|pattern| names.iter().any(|name| is_named(pattern, name))) {
            continue;
        }
        for index in &mut part.indices {
            *index = *copies.entry(*index).or_insert_with(|| {
                vertices.push(Vertex { tint: 255, ..vertices[*index as usize] });
                vertices.len() as u32 - 1
            });
        }
    }
    mesh.drop_unused();
}
