//! FBX materials, as the engine's metallic-roughness ones.

use std::collections::HashMap;
use std::path::Path;

use glam::{Affine2, Vec2};

use super::rgba;
use crate::import::{ChannelPacker, ImportContext, Resource};
use crate::material::{FLIP_V, UvSets};
use crate::{Fault, Material, Mesh, TextureMap, Wrap};

/// A converter of FBX materials and textures, which converts each when it is first used.
pub(super) struct MaterialConverter<'a, 'pool> {
    path: &'a Path,
    import: &'a mut ImportContext<'pool>,
    materials: HashMap<Option<u32>, u32>,
    textures: HashMap<u32, Option<u32>>,
    /// The names of the UV sets that each of the mesh's materials reads.
    uv_sets: Vec<UvSets<String>>,
    packer: ChannelPacker<'a>,
}

impl<'a, 'pool> MaterialConverter<'a, 'pool> {
    pub(super) fn new(path: &'a Path, import: &'a mut ImportContext<'pool>) -> Self {
        let (materials, textures, uv_sets) = Default::default();
        Self { path, import, materials, textures, uv_sets, packer: ChannelPacker::new(path) }
    }

    pub(super) fn uv_sets(&self, material: u32) -> &UvSets<String> {
        &self.uv_sets[material as usize]
    }

    pub(super) fn warn(&mut self, warning: &str) {
        self.import.warn(self.path, warning);
    }

    /// How many of the file's materials have been asked for.
    pub(super) fn materials_used(&self) -> usize {
        self.materials.keys().flatten().count()
    }

    /// The mesh's index for a material of the file, or for the default one.
    pub(super) fn material(
        &mut self,
        source: Option<&ufbx::Material>,
        mesh: &mut Mesh,
    ) -> Result<u32, Fault> {
        let id = source.map(|source| source.element.typed_id);
        if let Some(&index) = self.materials.get(&id) {
            return Ok(index);
        }
        self.uv_sets.push(UvSets::NONE);
        let material = source.map(|source| self.convert(source, mesh)).transpose()?;
        mesh.materials.push(material.unwrap_or_default());
        self.materials.insert(id, mesh.materials.len() as u32 - 1);
        Ok(mesh.materials.len() as u32 - 1)
    }

    /// A texture takes the place of the value that it is connected to.
    fn convert(&mut self, source: &ufbx::Material, mesh: &mut Mesh) -> Result<Material, Fault> {
        let ufbx::Material { pbr, fbx, .. } = source;
        let plain = Material::default();
        // These two share an image, which must have the first coordinates.
        let texture = self.texture(&pbr.base_color, mesh)?;
        let opacities = [&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor];
        let opacity_source = opacities.into_iter().find(|map| map.texture.is_some());
        let opacity_map = opacity_source.map(|map| self.texture(map, mesh)).transpose()?;
        let mut material = Material {
            name: source.element.name.to_string(),
            texture,
            occlusion_texture: self.texture(&pbr.ambient_occlusion, mesh)?,
            normal_texture: self.texture(&pbr.normal_map, mesh)?,
            emission_texture: self.texture(&pbr.emission_color, mesh)?,
            roughness: fraction(&pbr.roughness).unwrap_or(plain.roughness),
            metallic: fraction(&pbr.metalness).unwrap_or(plain.metallic),
            ..plain
        };
        if material.texture.is_none() && pbr.base_color.has_value {
            material.colour = rgba(pbr.base_color.value_vec4).with_w(1.0).into();
        }
        let strength = pbr.emission_factor.value_vec4.x as f32;
        if material.emission_texture.is_some() {
            material.emission = [strength; 3];
        } else if pbr.emission_color.texture.is_none() {
            material.emission = (rgba(pbr.emission_color.value_vec4).truncate() * strength).into();
        }

        match opacity_map {
            Some(Some(map)) => self.packer.cut_out(&mut material, map, mesh, self.import)?,
            Some(None) => {}
            None => {
                material.colour[3] = opacity(source);
                material.blended = material.colour[3] < 1.0;
            }
        }

        // ufbx lists a Phong material's map of shininess as its roughness, which it is not.
        let is_phong = source.shader_type == ufbx::ShaderType::FbxPhong;
        if !is_phong {
            let maps = [self.texture(&pbr.roughness, mesh)?, self.texture(&pbr.metalness, mesh)?];
            self.packer.set_finish(&mut material, maps, mesh, self.import)?;
        }
        if pbr.glossiness.texture.is_some() || is_phong && pbr.roughness.texture.is_some() {
            self.warn("gloss maps are ignored");
        }
        Ok(material)
    }

    /// A map of the material that is being converted.
    fn texture(
        &mut self,
        map: &ufbx::MaterialMap,
        mesh: &mut Mesh,
    ) -> Result<Option<TextureMap>, Fault> {
        // A layered texture lists its files, and a plain one lists itself.
        let source = map.texture.as_ref().and_then(|texture| texture.file_textures.first());
        let Some(source) = source else { return Ok(None) };
        let Some(image) = self.image(source, mesh)? else { return Ok(None) };
        let uv_sets = &mut self.uv_sets[mesh.materials.len()];
        let Some(second_uv) = uv_sets.claim(source.uv_set.to_string()) else {
            self.warn("a texture that needs a third set of UVs is left out");
            return Ok(None);
        };

        // Despite its name, this is the matrix by which a scaling of 2 repeats the image, as it does in Maya and Blender.
        let matrix = &source.texture_to_uv;
        let columns =
            [[matrix.m00, matrix.m10], [matrix.m01, matrix.m11], [matrix.m03, matrix.m13]];
        let [u, v, offset] = columns.map(|column| Vec2::from(column.map(|it| it as f32)));
        let placement = Some(Affine2::from_cols(u, v, offset)).filter(Affine2::is_finite);
        Ok(Some(TextureMap {
            image,
            second_uv,
            transform: FLIP_V * placement.unwrap_or_default() * FLIP_V,
            wrap: [source.wrap_u, source.wrap_v].map(|mode| match mode {
                ufbx::WrapMode::Repeat => Wrap::Repeat,
                ufbx::WrapMode::Clamp => Wrap::Clamp,
            }),
            nearest: false,
        }))
    }

    fn image(&mut self, source: &ufbx::Texture, mesh: &mut Mesh) -> Result<Option<u32>, Fault> {
        if let Some(&index) = self.textures.get(&source.file_index) {
            return Ok(index);
        }
        let name = file_name(source);
        let resource = match &*source.content {
            [] => self.import.read_companion(self.path, name),
            embedded => Ok(Resource::embedded(embedded.to_vec())),
        };
        let index = self.import.texture(self.path, name, resource, mesh)?;
        self.textures.insert(source.file_index, index);
        Ok(index)
    }
}

fn fraction(map: &ufbx::MaterialMap) -> Option<f32> {
    let value = map.value_vec4.x as f32;
    (map.has_value && value.is_finite()).then(|| value.clamp(0.0, 1.0))
}

/// Exporters disagree on what the transparency's factor and colour mean, so a stated opacity comes first.
fn opacity(source: &ufbx::Material) -> f32 {
    let stated = source.element.props.find_prop("Opacity").map(|it| it.value_vec4.x as f32);
    let opacity = fraction(&source.pbr.opacity).or(stated).unwrap_or_else(|| {
        let colour = rgba(source.fbx.transparency_color.value_vec4).truncate();
        1.0 - fraction(&source.fbx.transparency_factor).unwrap_or(0.0) * colour.element_sum() / 3.0
    });
    // Some write 0 for what they mean to be opaque.
    if opacity > 0.0 { opacity.min(1.0) } else { 1.0 }
}

pub(super) fn file_name(texture: &ufbx::Texture) -> &str {
    let names = [&texture.relative_filename, &texture.absolute_filename, &texture.filename];
    names.into_iter().find(|name| !name.is_empty()).unwrap_or(&texture.element.name)
}
