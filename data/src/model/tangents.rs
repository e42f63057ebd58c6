//! The tangents of surfaces that have normal maps.

use std::collections::HashMap;

use glam::{Affine3A, Vec3, Vec4};
use meshopt::TangentOptions;
use serde::{Deserialize, Serialize};

use crate::{Mesh, Part, TextureMap, Vertex};

/// A unit tangent and its handedness, as glTF has them, in signed bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tangent(pub [i8; 4]);

impl Tangent {
    /// That of a vertex which has none. Its triangles each take their own from the texture.
    pub const NONE: Self = Self([0; 4]);

    /// The normal crossed with `direction`, times `handedness`, is the way that green leans.
    pub fn new(direction: Vec3, handedness: f32) -> Self {
        direction.try_normalize().map_or(Self::NONE, |unit| {
            Self(unit.extend(handedness.signum()).to_array().map(|it| (it * 127.0).round() as i8))
        })
    }

    pub(super) fn transformed(self, transform: Affine3A) -> Self {
        if self == Self::NONE {
            return self;
        }
        let own = Vec4::from(self.0.map(f32::from));
        let direction = transform.transform_vector3(own.truncate());
        Self::new(direction, own.w * transform.matrix3.determinant())
    }
}

impl Mesh {
    /// Gives MikkTSpace's tangents, which are those that normal maps are baked with, to each part that lacks any.
    pub(super) fn generate_tangents(&mut self) {
        for part in &mut self.parts {
            let material = self.materials.get(part.material as usize);
            let Some(map) = material.and_then(|material| material.normal_texture) else { continue };
            let lacks = |&index: &u32| self.vertices[index as usize].tangent == Tangent::NONE;
            if part.indices.iter().all(lacks) {
                generate(part, &map, &mut self.vertices);
            }
        }
    }
}

/// A vertex whose corners disagree, as on a mirror seam, is split.
fn generate(part: &mut Part, map: &TextureMap, vertices: &mut Vec<Vertex>) {
    let corners = || part.indices.iter().map(|&index| &vertices[index as usize]);
    let positions: Vec<[f32; 3]> = corners().map(|it| it.position.into()).collect();
    let normals: Vec<[f32; 3]> = corners().map(|it| it.normal.into()).collect();
    // MikkTSpace's v points up.
    let uvs: Vec<[f32; 2]> = corners().map(|it| map.uv(it)).map(|uv| [uv.x, -uv.y]).collect();
    let options = TangentOptions::Compatible | TangentOptions::ZeroFallback;
    let tangents = meshopt::generate_tangents(None, &positions, &normals, &uvs, options);

    let mut copies = HashMap::new();
    for (index, [x, y, z, handedness]) in part.indices.iter_mut().zip(tangents) {
        let tangent = Tangent::new(Vec3::new(x, y, z), handedness);
        let vertex = &mut vertices[*index as usize];
        if vertex.tangent == Tangent::NONE {
            vertex.tangent = tangent;
        } else if vertex.tangent != tangent {
            let copy = Vertex { tangent, ..*vertex };
            *index = *copies.entry((*index, tangent)).or_insert_with(|| {
                vertices.push(copy);
                vertices.len() as u32 - 1
            });
        }
    }
}
