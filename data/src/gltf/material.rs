//! glTF materials, as the engine's metallic-roughness ones.

use std::collections::HashMap;

use glam::{Affine2, Vec2};

use super::buffers::GltfFile;
use super::{lookup, schema};
use crate::import::{ChannelPacker, ImportContext, Resource, SpecularGlossiness};
use crate::material::UvSets;
use crate::{Fault, Material, Mesh, TextureMap, Wrap};

const NEAREST: u32 = 9728;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

/// A material of the mesh, and the `TEXCOORD_n` that its vertices take as their first and second coordinates.
#[derive(Clone, Copy)]
pub(super) struct MaterialBinding {
    pub(super) material: u32,
    pub(super) uv_set: usize,
    pub(super) second_uv_set: Option<usize>,
}

/// A converter of glTF materials and images, which converts each when it is first used.
pub(super) struct MaterialConverter<'a> {
    document: &'a GltfFile,
    bindings: HashMap<Option<usize>, MaterialBinding>,
    images: HashMap<usize, Option<u32>>,
    packer: ChannelPacker<'a>,
}

impl<'a> MaterialConverter<'a> {
    pub(super) fn new(document: &'a GltfFile) -> Self {
        let packer = ChannelPacker::new(&document.path);
        Self { document, bindings: HashMap::new(), images: HashMap::new(), packer }
    }

    /// The binding for a material of the file, which must exist, or for the default material.
    pub(super) fn binding(
        &mut self,
        index: Option<usize>,
        mesh: &mut Mesh,
        import: &mut ImportContext,
    ) -> Result<MaterialBinding, Fault> {
        if let Some(&binding) = self.bindings.get(&index) {
            return Ok(binding);
        }
        let mut uv_sets = UvSets::NONE;
        let material = match index {
            Some(index) => self.convert(index, &mut uv_sets, mesh, import)?,
            // The specification's default material is metal, but exporters write none for bare geometry.
            None => Material { roughness: 1.0, ..Material::default() },
        };
        let binding = MaterialBinding {
            material: mesh.materials.len() as u32,
            uv_set: uv_sets.first().copied().unwrap_or(0),
            second_uv_set: uv_sets.second().copied(),
        };
        mesh.materials.push(material);
        self.bindings.insert(index, binding);
        Ok(binding)
    }

    /// How many of the file's materials have been asked for.
    pub(super) fn materials_used(&self) -> usize {
        self.bindings.keys().flatten().count()
    }

    fn convert(
        &mut self,
        index: usize,
        uv_sets: &mut UvSets<usize>,
        mesh: &mut Mesh,
        import: &mut ImportContext,
    ) -> Result<Material, Fault> {
        let root = &self.document.root;
        let source = &root.materials[index];
        let metal = &source.pbr_metallic_roughness;
        let gloss = source.extensions.specular_glossiness.as_ref();
        let (albedo, finish) = match gloss {
            Some(gloss) => (&gloss.diffuse_texture, &gloss.specular_glossiness_texture),
            None => (&metal.base_color_texture, &metal.metallic_roughness_texture),
        };
        let mut map = |used: &Option<schema::TextureUse>| match used {
            Some(used) => self.map(used, index, uv_sets, mesh, import),
            None => Ok(None),
        };

        // A VRM's toon shading is lit, and says unlit only for readers that know nothing else.
        let is_vrm = root.extensions.vrm_0.is_some() || root.extensions.vrm_1.is_some();
        let strength = source.extensions.emission.emissive_strength.unwrap_or(1.0);
        let occlusion = source.occlusion_texture.as_ref().and_then(|it| it.strength);
        let mut material = Material {
            name: source.name.clone(),
            colour: metal.base_color_factor.unwrap_or([1.0; 4]),
            texture: map(albedo)?,
            roughness: metal.roughness_factor.unwrap_or(1.0).clamp(0.0, 1.0),
            metallic: metal.metallic_factor.unwrap_or(1.0).clamp(0.0, 1.0),
            finish_texture: map(finish)?,
            normal_texture: map(&source.normal_texture)?,
            normal_scale: source.normal_texture.as_ref().and_then(|it| it.scale).unwrap_or(1.0),
            emission: source.emissive_factor.map(|value| value * strength),
            emission_texture: map(&source.emissive_texture)?,
            occlusion_texture: map(&source.occlusion_texture)?,
            occlusion_strength: occlusion.unwrap_or(1.0).clamp(0.0, 1.0),
            alpha_cutoff: (source.alpha_mode == "MASK").then(|| source.alpha_cutoff.unwrap_or(0.5)),
            blended: source.alpha_mode == "BLEND",
            double_sided: source.double_sided,
            unlit: source.extensions.unlit.is_some() && !is_vrm,
            ..Material::default()
        };

        // Without its texture, a factor would make the whole surface glow, or turn it to metal.
        if source.emissive_texture.is_some() && material.emission_texture.is_none() {
            material.emission = [0.0; 3];
        }
        let has_lost_finish = finish.is_some() && material.finish_texture.is_none();
        if has_lost_finish || source.extensions.unlit.is_some() {
            material.metallic = 0.0;
        }

        if let Some(gloss) = gloss {
            let specular = gloss.specular_factor.unwrap_or([1.0; 3]);
            let factors = SpecularGlossiness {
                diffuse: gloss.diffuse_factor.unwrap_or([1.0; 4]),
                specular: if has_lost_finish { [0.0; 3] } else { specular },
                glossiness: gloss.glossiness_factor.unwrap_or(1.0),
            };
            let maps = [material.texture, material.finish_texture];
            self.packer.set_specular_glossiness(&mut material, factors, maps, mesh, import)?;
        }
        Ok(material)
    }

    /// One use of a texture by a material, unless it has to be left out.
    fn map(
        &mut self,
        used: &schema::TextureUse,
        material: usize,
        uv_sets: &mut UvSets<usize>,
        mesh: &mut Mesh,
        import: &mut ImportContext,
    ) -> Result<Option<TextureMap>, Fault> {
        let GltfFile { root, path, .. } = self.document;
        let texture =
            lookup(&root.textures, "texture", used.index, format_args!("materials[{material}]"))?;
        let place = format!("textures[{}]", used.index);
        let schema::TextureExtensions { webp, basisu } = &texture.extensions;
        // A KTX2 is lossy, so any other image is the better.
        let Some(image) = webp.source.or(texture.source).or(basisu.source) else {
            import.warn(path, format_args!("{place} has no image that can be read"));
            return Ok(None);
        };
        lookup(&root.images, "image", image, &place)?;
        let Some(image) = self.image(image, mesh, import)? else { return Ok(None) };

        let placement = &used.extensions.transform;
        let Some(second_uv) = uv_sets.claim(placement.tex_coord.unwrap_or(used.tex_coord)) else {
            import.warn(path, format_args!("{place} needs a third set of UVs, and is left out"));
            return Ok(None);
        };
        // The angle is anticlockwise as the image is seen, and v points down.
        let transform = Affine2::from_scale_angle_translation(
            placement.scale.map_or(Vec2::ONE, Vec2::from),
            -placement.rotation,
            placement.offset.into(),
        );

        let mut map = TextureMap { second_uv, transform, ..TextureMap::new(image) };
        if let Some(sampler) = texture.sampler {
            let sampler = lookup(&root.samplers, "sampler", sampler, &place)?;
            map.nearest = sampler.mag_filter == Some(NEAREST);
            map.wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
                Some(CLAMP_TO_EDGE) => Wrap::Clamp,
                Some(MIRRORED_REPEAT) => Wrap::Mirror,
                _ => Wrap::Repeat,
            });
        }
        Ok(Some(map))
    }

    fn image(
        &mut self,
        index: usize,
        mesh: &mut Mesh,
        import: &mut ImportContext,
    ) -> Result<Option<u32>, Fault> {
        let document = self.document;
        if let Some(&texture) = self.images.get(&index) {
            return Ok(texture);
        }
        let image = &document.root.images[index];
        let place = format!("images[{index}]");
        let resource = match (&image.uri, image.buffer_view) {
            (_, Some(view)) => Ok(Resource::embedded(document.view(view, &place)?.0.to_vec())),
            (Some(uri), None) => document.fetch(uri, import),
            (None, None) => {
                return Err(Fault::invalid(place, "it has neither a URI nor a buffer view"));
            }
        };
        let name = image.uri.as_ref().filter(|uri| !uri.starts_with("data:")).unwrap_or(&place);
        let texture = import.texture(&document.path, name, resource, mesh)?;
        self.images.insert(index, texture);
        Ok(texture)
    }
}
