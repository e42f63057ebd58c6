//! Materials, and how their images are laid on a surface.

use glam::{Affine2, Vec2};
use image::RgbaImage;
use serde::{Deserialize, Serialize};

use crate::Vertex;

/// Between texture coordinates that start at the bottom, as FBX's and OBJ's do, and the engine's.
pub(crate) const FLIP_V: Affine2 = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);

/// A metallic-roughness material. Colours are linear.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    /// Its name in the source, which may be empty.
    pub name: String,
    /// The albedo and alpha that multiply the texture's and the vertices'.
    pub colour: [f32; 4],
    /// An sRGB image with alpha. It always has the first coordinates.
    pub texture: Option<TextureMap>,
    /// The light that it gives off.
    pub emission: [f32; 3],
    /// An sRGB image that multiplies `emission`.
    pub emission_texture: Option<TextureMap>,
    /// From 0 for a mirror to 1 for chalk.
    pub roughness: f32,
    /// 1 for bare metal, and 0 for all else.
    pub metallic: f32,
    /// A linear image whose green multiplies `roughness`, and whose blue multiplies `metallic`.
    pub finish_texture: Option<TextureMap>,
    /// A linear image of normals: red leans towards greater u, and green towards lesser v.
    pub normal_texture: Option<TextureMap>,
    /// What multiplies that lean.
    pub normal_scale: f32,
    /// A linear image whose red is the share of the sky's light that reaches the surface.
    pub occlusion_texture: Option<TextureMap>,
    /// How far that is believed, from 0 to 1.
    pub occlusion_strength: f32,
    /// Where set, the surface is cut away wherever its alpha is less.
    pub alpha_cutoff: Option<f32>,
    /// Whether what is behind it shows through by its alpha.
    pub blended: bool,
    /// Whether its back is drawn too.
    pub double_sided: bool,
    /// Whether it shows its albedo whatever the light.
    pub unlit: bool,
    /// Whether its emission goes out by day, as a street lamp's does.
    pub nocturnal: bool,
    /// Makes it ground, which the renderer patterns by its place in the world so that nothing repeats.
    pub ground: Option<GroundSurface>,
}

/// What the ground is covered with. The last two turn to rock where they are steep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GroundSurface {
    /// Cracked and stained.
    Asphalt,
    /// Lush and dry by turns, with bare patches.
    Grass,
    /// Soil or sand, with stones.
    Earth,
}

/// An image, and the way that it is laid on a surface.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextureMap {
    /// An index into [`Model::textures`](crate::Model::textures).
    pub image: u32,
    /// Whether it takes [`Vertex::second_uv`].
    pub second_uv: bool,
    /// From a vertex's coordinates to the image's.
    pub transform: Affine2,
    /// What lies past its edges, in u and in v.
    pub wrap: [Wrap; 2],
    /// Whether its texels show as squares from close by, as pixel art's do.
    pub nearest: bool,
}

/// What lies past the edge of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// The texels of the edge.
    Clamp,
    /// The image again, with every second copy reflected.
    Mirror,
}

impl Material {
    /// Its maps of albedo, emission, finish, normals and occlusion.
    pub fn maps(&self) -> [Option<TextureMap>; 5] {
        [
            self.texture,
            self.emission_texture,
            self.finish_texture,
            self.normal_texture,
            self.occlusion_texture,
        ]
    }

    /// The index of each image that it names.
    pub(crate) fn images_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        let maps = [
            &mut self.texture,
            &mut self.emission_texture,
            &mut self.finish_texture,
            &mut self.normal_texture,
            &mut self.occlusion_texture,
        ];
        maps.into_iter().flatten().map(|map| &mut map.image)
    }

    /// Whether it names any image.
    pub(crate) fn is_textured(&self) -> bool {
        self.maps().iter().any(Option::is_some)
    }
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            colour: [1.0; 4],
            texture: None,
            emission: [0.0; 3],
            emission_texture: None,
            roughness: 0.8,
            metallic: 0.0,
            finish_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            alpha_cutoff: None,
            blended: false,
            double_sided: false,
            unlit: false,
            nocturnal: false,
            ground: None,
        }
    }
}

impl TextureMap {
    /// An image that repeats, at the first coordinates.
    pub const fn new(image: u32) -> Self {
        let wrap = [Wrap::Repeat; 2];
        Self { image, second_uv: false, transform: Affine2::IDENTITY, wrap, nearest: false }
    }

    /// Where a vertex is in its image.
    pub fn uv(&self, vertex: &Vertex) -> Vec2 {
        self.transform.transform_point2(if self.second_uv { vertex.second_uv } else { vertex.uv })
    }

    /// The texel of its image that a point is in.
    pub fn texel(&self, image: &RgbaImage, uv: Vec2) -> [u8; 4] {
        let x = self.wrap[0].texel(uv.x, image.width());
        let y = self.wrap[1].texel(uv.y, image.height());
        image[(x, y)].0
    }

    /// Whether the texels of two maps lie over each other, so that one image can hold both.
    pub(crate) fn is_placed_as(&self, other: &Self) -> bool {
        (self.second_uv, self.transform) == (other.second_uv, other.transform)
    }
}

impl Wrap {
    fn texel(self, at: f32, size: u32) -> u32 {
        let within = match self {
            Self::Repeat => fraction(at),
            Self::Clamp => at,
            Self::Mirror => 1.0 - (1.0 - 2.0 * fraction(at / 2.0)).abs(),
        };
        ((within * size as f32) as u32).min(size - 1)
    }
}

/// Truncation and a fix are far quicker than a floor on processors without SSE4.
fn fraction(value: f32) -> f32 {
    let part = value - value as i32 as f32;
    if part < 0.0 { part + 1.0 } else { part }
}

/// The sets of texture coordinates that a material reads, of the many that a file may have.
pub(crate) struct UvSets<T>(Vec<T>);

impl<T: PartialEq> UvSets<T> {
    pub(crate) const NONE: Self = Self(Vec::new());

    /// Whether a set is a vertex's second, or nothing if the vertex has no room for it.
    pub(crate) fn claim(&mut self, set: T) -> Option<bool> {
        if !self.0.contains(&set) && self.0.len() < 2 {
            self.0.push(set);
            return Some(self.0.len() == 2);
        }
        self.0.iter().position(|known| *known == set).map(|slot| slot == 1)
    }

    pub(crate) fn first(&self) -> Option<&T> {
        self.0.first()
    }

    pub(crate) fn second(&self) -> Option<&T> {
        self.0.get(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_wrap_has_its_own_texels_past_the_edges() {
        let texels = |wrap: Wrap| [-0.75, -0.25, 0.25, 0.75, 1.25, 1.75].map(|u| wrap.texel(u, 2));
        assert_eq!(texels(Wrap::Repeat), [0, 1, 0, 1, 0, 1]);
        assert_eq!(texels(Wrap::Clamp), [0, 0, 0, 1, 1, 1]);
        assert_eq!(texels(Wrap::Mirror), [1, 0, 0, 1, 1, 0]);
    }
}
