//! A scene's doors: boxes, and parts of its scenery.

use ae3d_core::Transform;
use ae3d_data::{PartFilter, Progress};
use ae3d_procgen::CUBE;
use glam::Vec3;

use super::static_world::StaticWorld;
use super::visuals::DoorVisual;
use super::{BuildContext, scenery};
use crate::Error;
use crate::scene::nodes::{Cuboid, DoorNode};
use crate::sim::crowd::{Obstacle, Rect};
use crate::sim::{BodyBuilder, Door, Doors, Prism};

/// The colour of a box: that of timber, to tell it from a wall.
const COLOUR: [u8; 3] = [124, 86, 52];

/// What a door is while it is shut.
struct DoorShape {
    prism: Prism,
    /// The corners of its triangles in the world, if it is part of a model.
    points: Vec<Vec3>,
    model: u32,
    transform: Transform,
    colour: [u8; 3],
}

/// Adds each door to the bodies, and each that starts shut to the crowd's obstacles.
pub(super) fn add(
    context: &BuildContext,
    static_world: &mut StaticWorld,
    bodies: &mut BodyBuilder,
) -> Result<(Doors, Vec<DoorVisual>), Error> {
    let mut doors = Vec::new();
    let mut visuals = Vec::new();
    for (name, node) in &context.scene.nodes().doors {
        let DoorShape { prism, points, model, transform, colour } = match node.cuboid {
            Some(cuboid) => of_box(cuboid, static_world),
            None => of_part(name, node, context, static_world)?,
        };
        let colour = node.colour.unwrap_or(colour);
        visuals.push(DoorVisual { model, transform, colour, is_open: node.open });

        let mut body = None;
        if context.options.physics {
            body = Some(bodies.add_door(&prism, &points, node.open)?);
        }
        let obstacle = (!node.open).then(|| static_world.add_prism(&prism));
        let settings = &static_world.settings;
        let ticks_in = |seconds: &f32| (seconds * settings.ticks_per_second).round() as u64;
        let mut toggles: Vec<u64> = node.toggles.iter().map(ticks_in).collect();
        toggles.sort_unstable();
        doors.push(Door {
            prism,
            obstacle,
            body,
            toggles,
            wants_open: node.open,
            is_open: node.open,
        });
    }
    Ok((Doors::new(doors), visuals))
}

fn of_box(Cuboid { centre, size, height }: Cuboid, static_world: &StaticWorld) -> DoorShape {
    let outline = Obstacle::Box(Rect::new(centre.at, size));
    let prism =
        Prism::standing(outline, centre.y, height, |at, y| static_world.ground_height(at, y));
    let transform = prism.blocks()[0].transform;
    DoorShape { prism, points: Vec::new(), model: CUBE, transform, colour: COLOUR }
}

fn of_part(
    name: &str,
    node: &DoorNode,
    context: &BuildContext,
    static_world: &mut StaticWorld,
) -> Result<DoorShape, Error> {
    let BuildContext { scene, cache, pool, .. } = *context;
    let owner = node.scenery.as_ref().and_then(|owner| scene.nodes().scenery.get_full(owner));
    let (owner_index, _, owner) = owner.expect("a door has a box, or names some scenery");

    // The scenery's own load has already given the file's warnings.
    let parts = PartFilter { only: node.part.clone(), hidden: owner.hide.clone() };
    let mesh = scene.mesh_parts(&owner.model, &parts, &Progress::default(), cache, pool)?;
    let mesh = mesh.ok_or_else(|| {
        scene
            .file
            .error(format!("doors.{name}.part is hidden by its scenery's `hide`, or has no faces"))
    })?;

    let place = static_world.scenery_places[owner_index];
    let points: Vec<Vec3> = mesh.model.triangles(place).flatten().collect();
    let (scale, rotation, translation) = place.to_scale_rotation_translation();
    Ok(DoorShape {
        prism: Prism::around(&points),
        points,
        model: static_world.add_model(mesh.model),
        transform: Transform { translation, rotation: rotation.normalize(), scale },
        colour: owner.colour.unwrap_or(scenery::WHITE),
    })
}
