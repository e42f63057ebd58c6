//! The records of props and lights.

use ae3d_data::{Light, Model, Prop, joint_matrix};
use glam::Vec3;

use super::bounds::transformed;
use crate::layout::{FIRST_MESH, LightRecord, NO_LAMP, PropRecord};

pub(crate) fn light_record(light: &Light) -> LightRecord {
    // A point light is a spot whose edge no cosine reaches.
    let (direction, edge, full) = light.cone.map_or((Vec3::ZERO, -2.0, -1.0), |cone| {
        (cone.direction, cone.outer_radians.cos(), cone.inner_radians.cos())
    });
    LightRecord {
        position: light.position.into(),
        range: light.range,
        intensity: light.intensity.into(),
        nocturnal: light.nocturnal.into(),
        direction: direction.into(),
        cone_edge: edge,
        cone_gain: 1.0 / (full - edge).max(1e-4),
        shadows: light.shadows.into(),
        cube: NO_LAMP,
        ..Default::default()
    }
}

/// Whether a prop rises above the ground at all.
pub(super) fn casts(prop: &Prop, model: &Model) -> bool {
    transformed(model.bounds, prop.transform).max.y > 0.02
}

pub(crate) fn prop_record(prop: &Prop, casts: bool) -> PropRecord {
    let axes = prop.transform.matrix3;
    let [red, green, blue] = prop.colour;
    PropRecord {
        rows: joint_matrix(prop.transform),
        colour: u32::from_le_bytes([red, green, blue, 255]),
        model: FIRST_MESH + prop.model,
        scale: axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length()),
        casts: casts.into(),
        last_rows: joint_matrix(prop.transform),
    }
}
