//! The stage and the camera, in the renderer's terms.

use ae3d_jobs::Pool;
use ae3d_render::{Blast, DynamicProp, FigureKind, FrameChanges, ShadowCasting};

use super::Stage;
use super::camera::{Camera, NEAR_METRES};
use super::fireball::Fireball;
use super::frame::MovedProp;
use crate::build;
use crate::sim::Explosion;

pub(crate) fn kind(kind: &build::FigureKind) -> FigureKind {
    let shadow = match (kind.casts_shadow, kind.is_grounded) {
        (false, _) => ShadowCasting::None,
        (true, false) => ShadowCasting::Airborne,
        (true, true) => ShadowCasting::Grounded,
    };
    FigureKind {
        figure: kind.figure.clone(),
        scale: kind.scale,
        tints: kind.tints.clone(),
        wear: kind.wear,
        light: kind.light.map(|light| light.0),
        shadow,
    }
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

/// An explosion as it was so long before the last tick ended.
pub(crate) fn blast(fireball: &Fireball, seconds_ago: f32) -> Blast {
    let Explosion { centre, radius, .. } = fireball.explosion;
    let seconds = (fireball.seconds - seconds_ago).max(1e-3);
    Blast { centre, radius, seconds, seed: fireball.number as u8 }
}
