//! The stage and the camera, in the renderer's terms.

use ae3d_jobs::Pool;
use ae3d_render::{DynamicProp, FigureKind, Fire, FrameChanges, ShadowCasting};

use super::Stage;
use super::camera::{Camera, NEAR_METRES};
use super::fireball::Flame;
use super::frame::MovedProp;
use crate::build;

pub(crate) fn kind(kind: &build::FigureKind) -> FigureKind {
    let shadow = match (kind.casts_shadow, kind.is_grounded) {
        (false, _) => ShadowCasting::None,
        (true, false) => ShadowCasting::Airborne,
        (true, true) => ShadowCasting::Grounded,
    };
    FigureKind { figure: kind.figure.clone(), scale: kind.scale, tints: kind.tints.clone(), shadow }
}

/// Sends what has changed on a stage. What does not fit waits for the renderer to make room.
pub(crate) fn changes(stage: &mut Stage, pool: &Pool, first_row: u32, changes: &mut FrameChanges) {
    let capacity = changes.capacity();
    // The props past these are not the stage's.
    let props = stage.capacity.props;
    stage.take_changed_props(|index, moved| {
        if index < props {
            let convert =
                |MovedProp { prop, last, casts_shadow }| DynamicProp { prop, last, casts_shadow };
            changes.prop(index, moved.map(convert));
        }
    });
    stage.take_changed_lights(|index, placed| {
        if index < capacity.lights {
            changes.light(index, placed.map(|(light, world)| light.placed(world)));
        }
    });
    let palettes = stage.actor_palettes(first_row);
    changes.palettes(
        pool,
        palettes.take_while(|(row, rows)| row + rows.len() as u32 <= capacity.palette_rows),
    );
}

pub(crate) fn camera(camera: &Camera) -> ae3d_render::Camera {
    ae3d_render::Camera {
        eye: camera.eye,
        right: camera.right(),
        forward: camera.forward(),
        vertical_fov_radians: camera.vertical_fov,
        near_metres: NEAR_METRES,
    }
}

pub(crate) fn fire(Flame { centre, radius, age, seed }: Flame) -> Fire {
    Fire { centre, radius, age, seed }
}
