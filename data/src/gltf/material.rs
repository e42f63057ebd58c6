//! glTF materials, as the engine's metallic-roughness ones.

use std::collections::HashMap;

use glam::{Affine2, Vec2};

use super::buffers::GltfFile;
use super::{lookup, schema};
use crate::import::{ImportContext, Resource};
use crate::{Fault, Material, Mesh};

const REPEAT: u32 = 10497;

/// A material of the mesh, and how a primitive's texture coordinates reach its texture.
#[derive(Clone, Copy)]
pub(super) struct MaterialBinding {
    pub(super) material: u32,
    /// Which `TEXCOORD_n` it reads.
    pub(super) uv_set: usize,
    pub(super) uv_transform: Affine2,
    /// Whether the file, like the engine, repeats the texture.
    pub(super) repeats: bool,
}

/// A converter of glTF materials and images, which converts each when it is first used.
#[derive(Default)]
pub(super) struct MaterialConverter {
    bindings: HashMap<Option<usize>, MaterialBinding>,
    images: HashMap<usize, Option<u32>>,
}

impl MaterialConverter {
    /// The binding for a material of the file, which must exist, or for the default material.
    pub(super) fn binding(
        &mut self,
        document: &GltfFile,
        index: Option<usize>,
        mesh: &mut Mesh,
        import: &mut ImportContext,
    ) -> Result<MaterialBinding, Fault> {
        if let Some(&binding) = self.bindings.get(&index) {
            return Ok(binding);
        }
        let root = &document.root;
        let default = schema::Material::default();
        let source = index.map_or(&default, |index| &root.materials[index]);
        let base = source.extensions.specular_glossiness.as_ref();
        let base = base.unwrap_or(&source.pbr_metallic_roughness);
        let mut material = convert(source);
        material.colour = base.base_color_factor.unwrap_or([1.0; 4]);
        // The specification's default material is metal too, but exporters write none for bare geometry.
        if index.is_none() {
            material.metallic = 0.0;
        }
        if source.occlusion_texture.is_some() {
            import.warn(&document.path, "occlusion maps are ignored");
        }

        let number = mesh.materials.len() as u32;
        let mut binding = MaterialBinding {
            material: number,
            uv_set: 0,
            uv_transform: Affine2::IDENTITY,
            repeats: true,
        };
        let uses = [
            (&base.base_color_texture, &mut material.texture),
            (&source.emissive_texture, &mut material.emission_texture),
            (&source.normal_texture, &mut material.normal_texture),
            (&base.metallic_roughness_texture, &mut material.finish_texture),
        ];
        let uses = uses.into_iter().filter_map(|(used, slot)| Some((used.as_ref()?, slot)));
        for (rank, (used, slot)) in uses.enumerate() {
            let number = index.unwrap_or_default();
            let texture =
                lookup(&root.textures, "texture", used.index, format_args!("materials[{number}]"))?;
            let place = format_args!("textures[{}]", used.index);
            let mut leave_out = |why| {
                import.warn(&document.path, format_args!("{place} {why}, and is left out"));
            };
            // A vertex has one pair of texture coordinates, which the first texture decides.
            if rank == 0 {
                let (uv_set, uv_transform) = placement(used);
                binding.uv_set = uv_set;
                binding.uv_transform = uv_transform;
            } else if (binding.uv_set, binding.uv_transform) != placement(used) {
                leave_out("is placed unlike its material's first texture");
                continue;
            }
            match texture.extensions.webp.source.or(texture.source) {
                Some(image) => {
                    lookup(&root.images, "image", image, place)?;
                    *slot = self.image(document, image, mesh, import)?;
                }
                None => leave_out("has no PNG, JPEG or WebP image"),
            }
            if let Some(sampler) = texture.sampler {
                let sampler = lookup(&root.samplers, "sampler", sampler, place)?;
                binding.repeats &=
                    [sampler.wrap_s, sampler.wrap_t].iter().flatten().all(|&mode| mode == REPEAT);
            }
        }

        // Without its texture, a factor would make the whole surface glow, or turn it to metal.
        if source.emissive_texture.is_some() && material.emission_texture.is_none() {
            material.emission = [0.0; 3];
        }
        if base.metallic_roughness_texture.is_some() && material.finish_texture.is_none() {
            material.metallic = 0.0;
        }
        mesh.materials.push(material);
        self.bindings.insert(index, binding);
        Ok(binding)
    }

    /// How many of the file's materials have been asked for.
    pub(super) fn materials_used(&self) -> usize {
        self.bindings.keys().flatten().count()
    }

    fn image(
        &mut self,
        document: &GltfFile,
        index: usize,
        mesh: &mut Mesh,
        import: &mut ImportContext,
    ) -> Result<Option<u32>, Fault> {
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

/// The `TEXCOORD_n` set that a texture reads, and its UV transform.
fn placement(used: &schema::TextureUse) -> (usize, Affine2) {
    let transform = &used.extensions.transform;
    let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
    // The angle is anticlockwise as the image is seen, and v points down.
    let map =
        Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into());
    (transform.tex_coord.unwrap_or(used.tex_coord), map)
}

/// Everything but the albedo and the textures.
fn convert(source: &schema::Material) -> Material {
    let strength = source.extensions.emission.emissive_strength.unwrap_or(1.0);
    let finish = &source.pbr_metallic_roughness;
    let (roughness, metallic) = match &source.extensions.specular_glossiness {
        Some(old) => (1.0 - old.glossiness_factor.unwrap_or(0.2), 0.0),
        None => (finish.roughness_factor.unwrap_or(1.0), finish.metallic_factor.unwrap_or(1.0)),
    };
    Material {
        name: source.name.clone(),
        emission: source.emissive_factor.map(|value| value * strength),
        roughness: roughness.clamp(0.0, 1.0),
        metallic: metallic.clamp(0.0, 1.0),
        alpha_cutoff: (source.alpha_mode == "MASK").then(|| source.alpha_cutoff.unwrap_or(0.5)),
        blended: source.alpha_mode == "BLEND",
        double_sided: source.double_sided,
        ..Material::default()
    }
}
