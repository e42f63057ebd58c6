//! A model's materials as records, and what they need of its images and vertices.

use ae3d_data::{GroundSurface, Material, Model, Tangent, TextureMap};
use glam::UVec2;

use super::textures::{ColourSpace, TextureUse};
use crate::layout::{Ground, Map, MapRecord, MaterialRecord, NO_TEXTURE, Wrap};

/// Each of a material's maps that it has, and what that asks of its image.
pub(super) fn texture_uses(material: &Material) -> [Option<(TextureMap, TextureUse)>; 5] {
    let maps = material.maps();
    std::array::from_fn(|slot| {
        let space =
            if slot <= Map::Emission as usize { ColourSpace::Srgb } else { ColourSpace::Linear };
        maps[slot].map(|map| (map, TextureUse { space, nearest: map.nearest }))
    })
}

/// For each of a model's materials, whether its vertices need their second coordinates or their tangents.
pub(super) fn needs_of_extras(model: &Model) -> Vec<bool> {
    let has_normal_maps = model.materials.iter().any(|it| it.normal_texture.is_some());
    let has_tangents =
        has_normal_maps && model.vertices.iter().any(|vertex| vertex.tangent != Tangent::NONE);
    let needs = |material: &Material| {
        has_tangents && material.normal_texture.is_some()
            || material.maps().iter().flatten().any(|map| map.second_uv)
    };
    model.materials.iter().map(needs).collect()
}

/// `place` gives the word of the layer that holds an image.
pub(super) fn material_record(
    model: &Model,
    material: &Material,
    has_extras: bool,
    mut place: impl FnMut(u32, TextureUse) -> u32,
) -> MaterialRecord {
    let maps = texture_uses(material).map(|used| {
        let Some((map, used)) = used else {
            return MapRecord { texture: NO_TEXTURE, ..Default::default() };
        };
        let size = UVec2::from(model.textures[map.image as usize].dimensions()).as_vec2();
        MapRecord {
            axes: map.transform.matrix2.to_cols_array(),
            offset: map.transform.translation.into(),
            nearest_size: if map.nearest { size.into() } else { [0.0; 2] },
            wrap: map.wrap.map(|wrap| match wrap {
                ae3d_data::Wrap::Repeat => Wrap::Repeat as u32,
                ae3d_data::Wrap::Clamp => Wrap::Clamp as u32,
                ae3d_data::Wrap::Mirror => Wrap::Mirror as u32,
            }),
            texture: place(map.image, used),
            second_uv: map.second_uv.into(),
        }
    });
    MaterialRecord {
        colour: material.colour,
        emission: material.emission,
        alpha_cutoff: material.alpha_cutoff.unwrap_or(0.0),
        double_sided: material.double_sided.into(),
        blended: material.blended.into(),
        unlit: material.unlit.into(),
        has_extras: has_extras.into(),
        roughness: material.roughness,
        metallic: material.metallic,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        nocturnal: material.nocturnal.into(),
        ground: match material.ground {
            None => Ground::None,
            Some(GroundSurface::Asphalt) => Ground::Asphalt,
            Some(GroundSurface::Grass) => Ground::Grass,
            Some(GroundSurface::Earth) => Ground::Earth,
        } as u32,
        maps,
        ..Default::default()
    }
}
