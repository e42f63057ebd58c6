//! `KHR_lights_punctual`: point and spot lights.

use std::f32::consts::{FRAC_PI_4, PI};

use glam::{Affine3A, Vec3};

use super::buffers::GltfFile;
use super::{NodeHierarchy, lookup, schema};
use crate::import::ImportContext;
use crate::rig::Rig;
use crate::{Cone, Fault, Light};

/// The candelas that make a white surface 1 from a metre away. Blender exports 683 lumens for each watt, so with this
/// a lamp is as bright as its artist saw it.
const UNIT_CANDELAS: f32 = 683.0 * PI;
/// The limits of any light in the engine.
const MAX_INTENSITY: f32 = 1e6;
const MAX_CONE_RADIANS: f32 = 85_f32.to_radians();
/// A light with no range ends where it has fallen to this.
const FAINTEST: f32 = 1.0 / 500.0;

/// The lights that the scene shows, at rest.
pub(super) fn lights(
    document: &GltfFile,
    hierarchy: &NodeHierarchy,
    rig: &Rig,
    import: &mut ImportContext,
) -> Result<Vec<Light>, Fault> {
    let root = &document.root;
    let rest = rig.rest();
    let mut lights = Vec::new();
    for (index, node) in root.nodes.iter().enumerate() {
        let is_shown = hierarchy.in_scene[index] && !hierarchy.hidden[index];
        let Some(number) = node.extensions.punctual.light.filter(|_| is_shown) else { continue };
        let place = format_args!("nodes[{index}]");
        let source = lookup(&root.extensions.punctual.lights, "light", number, place)?;
        let world = rest[hierarchy.ranks[index]];
        if !world.is_finite() {
            return Err(Fault::invalid(place, "its place is not finite"));
        }
        match source.r#type.as_str() {
            "point" | "spot" => lights.push(convert(source, world)),
            _ => import.warn(&document.path, "directional lights are ignored: the sky has the sun"),
        }
    }
    Ok(lights)
}

fn convert(source: &schema::Light, world: Affine3A) -> Light {
    let colour = source.color.map_or(Vec3::ONE, Vec3::from).clamp(Vec3::ZERO, Vec3::ONE);
    let brightness = (source.intensity.unwrap_or(1.0) / UNIT_CANDELAS).clamp(0.0, MAX_INTENSITY);
    let outer_radians =
        source.spot.outer_cone_angle.unwrap_or(FRAC_PI_4).clamp(0.01, MAX_CONE_RADIANS);
    let cone = Cone {
        direction: world.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z),
        inner_radians: source.spot.inner_cone_angle.clamp(0.0, 0.99 * outer_radians),
        outer_radians,
    };
    Light {
        position: world.translation.into(),
        intensity: colour * brightness,
        range: source.range.unwrap_or((brightness / FAINTEST).sqrt().max(5.0)).clamp(0.1, 1e4),
        cone: (source.r#type == "spot").then_some(cone),
        shadows: true,
        nocturnal: false,
    }
}
