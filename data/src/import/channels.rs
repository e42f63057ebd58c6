//! Maps that a file keeps apart, packed into the channels where a [`Material`] wants them.

use std::collections::HashMap;

use image::imageops::sample_bilinear;
use image::{Rgba, RgbaImage};

use super::ImportContext;
use crate::{Fault, Material, Mesh};

const WHITE: Rgba<u8> = Rgba([u8::MAX; 4]);
const ALPHA: usize = 3;

/// How the texels of two maps make one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Packing {
    /// The colour of the first, and as alpha this channel of the second.
    Opacity(usize),
    /// Roughness in green, and metalness in blue.
    Finish,
}

impl Packing {
    fn texel(self, [first, second]: [Rgba<u8>; 2]) -> Rgba<u8> {
        Rgba(match self {
            Self::Opacity(channel) => [first[0], first[1], first[2], second[channel]],
            Self::Finish => [u8::MAX, first[0], second[0], u8::MAX],
        })
    }
}

/// The packed maps of one mesh, each made once.
#[derive(Default)]
pub(crate) struct ChannelPacker {
    packed: HashMap<(Packing, [Option<u32>; 2]), u32>,
    has_alpha: HashMap<u32, bool>,
}

impl ChannelPacker {
    /// Cuts a material away by a map's alpha or, if it has none, where it is dark.
    pub(crate) fn cut_out(
        &mut self,
        material: &mut Material,
        opacity: u32,
        mesh: &mut Mesh,
        import: &mut ImportContext,
    ) -> Result<(), Fault> {
        let has_alpha = *self.has_alpha.entry(opacity).or_insert_with(|| {
            mesh.textures[opacity as usize].pixels().any(|texel| texel[ALPHA] < u8::MAX)
        });
        if material.texture != Some(opacity) {
            let packing = Packing::Opacity(if has_alpha { ALPHA } else { 0 });
            material.texture =
                Some(self.pack(packing, [material.texture, Some(opacity)], mesh, import)?);
        } else if !has_alpha {
            // Mixamo names the albedo as the opacity whether or not it has any.
            return Ok(());
        }
        material.alpha_cutoff = (!material.blended).then_some(0.5);
        material.double_sided = true;
        Ok(())
    }

    /// Gives a material its grey maps of roughness and metalness, each of which replaces a factor.
    pub(crate) fn set_finish(
        &mut self,
        material: &mut Material,
        maps @ [roughness, metalness]: [Option<u32>; 2],
        mesh: &mut Mesh,
        import: &mut ImportContext,
    ) -> Result<(), Fault> {
        if maps != [None; 2] {
            material.finish_texture = Some(self.pack(Packing::Finish, maps, mesh, import)?);
            material.roughness = roughness.map_or(material.roughness, |_| 1.0);
            material.metallic = metalness.map_or(material.metallic, |_| 1.0);
        }
        Ok(())
    }

    /// The result is as large as the larger map, and one that is missing counts as white.
    fn pack(
        &mut self,
        packing: Packing,
        maps: [Option<u32>; 2],
        mesh: &mut Mesh,
        import: &mut ImportContext,
    ) -> Result<u32, Fault> {
        if let Some(&index) = self.packed.get(&(packing, maps)) {
            return Ok(index);
        }
        let images = maps.map(|map| map.map(|index| &mesh.textures[index as usize]));
        let sizes = images.iter().flatten().map(|image| image.dimensions());
        let size = sizes.fold((1, 1), |a, b| (a.0.max(b.0), a.1.max(b.1)));
        import.admit_texture("packed from two", size, 0)?;
        let packed = RgbaImage::from_fn(size.0, size.1, |x, y| {
            let [u, v] = [(x, size.0), (y, size.1)].map(|(at, of)| (at as f32 + 0.5) / of as f32);
            packing.texel(images.map(|image| match image {
                Some(image) if image.dimensions() == size => image[(x, y)],
                _ => image.and_then(|image| sample_bilinear(image, u, v)).unwrap_or(WHITE),
            }))
        });
        mesh.textures.push(packed);
        Ok(*self.packed.entry((packing, maps)).or_insert(mesh.textures.len() as u32 - 1))
    }
}
