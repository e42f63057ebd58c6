//! Maps that a file keeps apart, packed into the channels where a [`Material`] wants them.

use std::collections::HashMap;
use std::path::Path;

use glam::Vec2;
use image::imageops::sample_bilinear;
use image::{Rgba, RgbaImage};

use super::ImportContext;
use super::specular_glossiness::SpecularGlossiness;
use crate::{Fault, Material, Mesh, TextureMap};

const WHITE: Rgba<u8> = Rgba([u8::MAX; 4]);
const ALPHA: usize = 3;

/// How the texels of two maps make one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Packing {
    /// The colour of the first, and as alpha this channel of the second.
    Opacity(usize),
    /// Roughness in green, and metalness in blue.
    Finish,
    /// The albedo and the finish that stand for a diffuse map and a map of specular colour and gloss, given the bits
    /// of their factors.
    AlbedoOfGloss([u32; 8]),
    FinishOfGloss([u32; 8]),
}

impl Packing {
    fn texel(self, texels @ [first, second]: [Rgba<u8>; 2]) -> Rgba<u8> {
        let of_gloss = |bits| bytemuck::cast::<_, SpecularGlossiness>(bits).times(texels).convert();
        Rgba(match self {
            Self::Opacity(channel) => [first[0], first[1], first[2], second[channel]],
            Self::Finish => [u8::MAX, first[0], second[0], u8::MAX],
            Self::AlbedoOfGloss(bits) => of_gloss(bits).albedo_texel(),
            Self::FinishOfGloss(bits) => of_gloss(bits).finish_texel(),
        })
    }
}

/// The packed maps of one mesh, each made once.
pub(crate) struct ChannelPacker<'a> {
    model: &'a Path,
    packed: HashMap<(Packing, [Option<u32>; 2]), u32>,
    has_alpha: HashMap<u32, bool>,
}

impl<'a> ChannelPacker<'a> {
    pub(crate) fn new(model: &'a Path) -> Self {
        Self { model, packed: HashMap::new(), has_alpha: HashMap::new() }
    }

    /// Cuts a material away by a map's alpha or, if it has none, where it is dark.
    pub(crate) fn cut_out(
        &mut self,
        material: &mut Material,
        opacity: TextureMap,
        mesh: &mut Mesh,
        import: &mut ImportContext,
    ) -> Result<(), Fault> {
        let has_alpha = *self.has_alpha.entry(opacity.image).or_insert_with(|| {
            mesh.textures[opacity.image as usize].pixels().any(|texel| texel[ALPHA] < u8::MAX)
        });
        if material.texture.is_none_or(|albedo| albedo.image != opacity.image) {
            let packing = Packing::Opacity(if has_alpha { ALPHA } else { 0 });
            material.texture =
                self.pack(packing, [material.texture, Some(opacity)], mesh, import)?;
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
        maps @ [roughness, metalness]: [Option<TextureMap>; 2],
        mesh: &mut Mesh,
        import: &mut ImportContext,
    ) -> Result<(), Fault> {
        material.finish_texture = self.pack(Packing::Finish, maps, mesh, import)?;
        material.roughness = roughness.map_or(material.roughness, |_| 1.0);
        material.metallic = metalness.map_or(material.metallic, |_| 1.0);
        Ok(())
    }

    /// Gives a material the albedo and the finish that look most like a specular-glossiness surface.
    pub(crate) fn set_specular_glossiness(
        &mut self,
        material: &mut Material,
        factors: SpecularGlossiness,
        maps @ [diffuse, gloss]: [Option<TextureMap>; 2],
        mesh: &mut Mesh,
        import: &mut ImportContext,
    ) -> Result<(), Fault> {
        let uniform = factors.convert();
        if gloss.is_none() && (diffuse.is_none() || uniform.metallic == 0.0) {
            material.texture = diffuse;
            material.colour = uniform.colour.into();
            material.roughness = uniform.roughness;
            material.metallic = uniform.metallic;
            return Ok(());
        }
        let bits = bytemuck::cast(factors);
        material.texture = self.pack(Packing::AlbedoOfGloss(bits), maps, mesh, import)?;
        material.finish_texture = self.pack(Packing::FinishOfGloss(bits), maps, mesh, import)?;
        material.colour = [1.0; 4];
        material.roughness = 1.0;
        material.metallic = 1.0;
        Ok(())
    }

    /// The result is placed as the first map is, and is as large as the larger. One that is missing counts as white.
    fn pack(
        &mut self,
        packing: Packing,
        maps: [Option<TextureMap>; 2],
        mesh: &mut Mesh,
        import: &mut ImportContext,
    ) -> Result<Option<TextureMap>, Fault> {
        let Some(first) = maps[0].or(maps[1]) else { return Ok(None) };
        if maps[1].is_some_and(|second| !second.is_placed_as(&first)) {
            import
                .warn(self.model, "maps that share an image here are both placed as the first is");
        }
        let key = (packing, maps.map(|map| map.map(|map| map.image)));
        if let Some(&image) = self.packed.get(&key) {
            return Ok(Some(TextureMap { image, ..first }));
        }

        let images = key.1.map(|image| image.map(|index| &mesh.textures[index as usize]));
        let sizes = images.iter().flatten().map(|image| image.dimensions());
        let size = sizes.fold((1, 1), |a, b| (a.0.max(b.0), a.1.max(b.1)));
        import.admit_texture("packed from two", size, 0)?;
        let packed = RgbaImage::from_fn(size.0, size.1, |x, y| {
            let uv =
                (Vec2::new(x as f32, y as f32) + 0.5) / Vec2::new(size.0 as f32, size.1 as f32);
            packing.texel(images.map(|image| match image {
                Some(image) if image.dimensions() == size => image[(x, y)],
                _ => image.and_then(|image| sample_bilinear(image, uv.x, uv.y)).unwrap_or(WHITE),
            }))
        });
        let image = mesh.textures.len() as u32;
        mesh.textures.push(packed);
        self.packed.insert(key, image);
        Ok(Some(TextureMap { image, ..first }))
    }
}
