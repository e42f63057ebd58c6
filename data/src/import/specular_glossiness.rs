//! Specular-glossiness surfaces, as the metallic-roughness ones that reflect the same light.

use ae3d_core::colour::{to_linear, to_srgb, unorm};
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use image::Rgba;

/// The share of light that all but metals mirror, head on.
const DIELECTRIC: f32 = 0.04;

/// One point of such a surface, in linear colour.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct SpecularGlossiness {
    /// With alpha.
    pub(crate) diffuse: [f32; 4],
    pub(crate) specular: [f32; 3],
    pub(crate) glossiness: f32,
}

/// One point of the engine's own kind of surface.
pub(super) struct MetallicRoughness {
    pub(super) colour: Vec4,
    pub(super) metallic: f32,
    pub(super) roughness: f32,
}

impl SpecularGlossiness {
    /// These factors times a texel of the diffuse map and one of the other, whose alpha is the gloss.
    pub(super) fn times(self, texels: [Rgba<u8>; 2]) -> Self {
        let [diffuse, gloss] = texels.map(|texel| to_linear(texel.0));
        Self {
            diffuse: (diffuse * Vec4::from(self.diffuse)).into(),
            specular: (gloss.truncate() * Vec3::from(self.specular)).into(),
            glossiness: gloss.w * self.glossiness,
        }
    }

    /// An albedo `c` of metalness `m` scatters `c (1 - m) (1 - DIELECTRIC)` and mirrors `mix(DIELECTRIC, c, m)`.
    /// Equating their brightness with this surface's leaves a quadratic in `m`.
    pub(super) fn convert(self) -> MetallicRoughness {
        let specular = Vec3::from(self.specular).clamp(Vec3::ZERO, Vec3::ONE);
        let [red, green, blue, alpha] = self.diffuse;
        let scattered =
            Vec3::new(red, green, blue) * (1.0 - specular.max_element()) / (1.0 - DIELECTRIC);

        let mirrored = brightness(specular);
        let linear_term = brightness(scattered) + mirrored - 2.0 * DIELECTRIC;
        let mut metallic = 0.0;
        if mirrored > DIELECTRIC {
            let root =
                (linear_term * linear_term + 4.0 * DIELECTRIC * (mirrored - DIELECTRIC)).sqrt();
            metallic = ((root - linear_term) / (2.0 * DIELECTRIC)).clamp(0.0, 1.0);
        }

        // Each kind of light gives the albedo in proportion to its share, so their sum is the albedo.
        let tinted = (specular - DIELECTRIC * (1.0 - metallic)).max(Vec3::ZERO);
        let colour = (scattered + tinted).min(Vec3::ONE).extend(alpha);
        MetallicRoughness { colour, metallic, roughness: (1.0 - self.glossiness).clamp(0.0, 1.0) }
    }
}

impl MetallicRoughness {
    pub(super) fn albedo_texel(&self) -> [u8; 4] {
        to_srgb(self.colour)
    }

    pub(super) fn finish_texel(&self) -> [u8; 4] {
        [u8::MAX, unorm(self.roughness), unorm(self.metallic), u8::MAX]
    }
}

fn brightness(colour: Vec3) -> f32 {
    colour.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_surface_comes_back_from_its_specular_glossiness_form() {
        let albedo = Vec3::new(0.8, 0.5, 0.2);
        for metallic in [0.0, 0.3, 0.7, 1.0] {
            let specular = Vec3::splat(DIELECTRIC).lerp(albedo, metallic);
            let scattered = albedo * (1.0 - metallic) * (1.0 - DIELECTRIC);
            let diffuse = (scattered / (1.0 - specular.max_element())).extend(0.5).into();
            let found = SpecularGlossiness { diffuse, specular: specular.into(), glossiness: 0.75 }
                .convert();
            assert!(found.colour.abs_diff_eq(albedo.extend(0.5), 1e-3), "{}", found.colour);
            assert!((found.metallic - metallic).abs() < 1e-3 && found.roughness == 0.25);
        }
    }
}
