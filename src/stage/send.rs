//! The stage and the camera, in the renderer's terms.

use ae3d_jobs::Pool;
use ae3d_render::{DynamicProp, FigureKind, Fire, FrameChanges, ShadowCasting};

use super::Stage;
use super::camera::{Camera, NEAR_METRES};
use super::fireball::Flame;
use super::frame::MovedProp;

/// Every kind of figure on a stage.
pub(crate) fn kinds(stage: &Stage) -> Vec<FigureKind<'_>> {
    let mut kinds = Vec::new();
    for kind in stage.kinds() {
        let shadow = match (kind.casts_shadow, kind.is_grounded) {
            (false, _) => ShadowCasting::None,
            (true, false) => ShadowCasting::Airborne,
            (true, true) => ShadowCasting::Grounded,
        };
        kinds.push(FigureKind { figure: &kind.figure, atlas: kind.atlas.as_ref(), shadow });
    }
    kinds
}

/// Sends what has changed on a stage. What does not fit waits for a renderer in which it does.
pub(crate) fn changes(stage: &mut Stage, pool: &Pool, first_row: u32, changes: &mut FrameChanges) {
    let capacity = changes.capacity();
    let models = changes.models();
    // The props past these are not the stage's.
    let props = stage.capacity.props;
    stage.take_changed_props(|index, moved| {
        if index < props {
            let known = moved.filter(|moved| (moved.prop.model as usize) < models);
            let convert =
                |MovedProp { prop, last, casts_shadow }| DynamicProp { prop, last, casts_shadow };
            changes.prop(index, known.map(convert));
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
