//! The scene's own obstacles. They are built as scenery, and noted so that a program can move them later.

use ae3d_data::{Model, Prop};
use ae3d_procgen::CUBE;
use glam::{Affine3A, Vec3};

use super::BuildContext;
use super::static_world::{StaticBodies, StaticWorld};
use super::visuals::{ObstacleVisual, ObstacleVisuals};
use crate::Error;
use crate::scene::nodes::{Cuboid, Polygon};
use crate::sim::crowd::{Obstacle, Rect};
use crate::sim::{BlockShape, SceneObstacle, SceneObstacles};

const COLOUR: [u8; 3] = [168, 164, 156];

/// An obstacle that has been added to a [`StaticWorld`].
pub(super) struct PlacedObstacle {
    floor: f32,
    height: f32,
    collider: Collider,
    visual: ObstacleVisual,
}

/// What bodies meet of an obstacle, as an index into the world's solids or into its surfaces.
enum Collider {
    Solid(usize),
    Surface(usize),
}

/// Adds the obstacles to a world that has none yet, so that the crowd's indices are the scene's.
pub(super) fn add(context: &BuildContext, static_world: &mut StaticWorld) -> Result<(), Error> {
    let BuildContext { scene, pool, .. } = *context;
    for (name, node) in &scene.nodes().obstacles {
        let colour = node.colour.unwrap_or(COLOUR);
        let visual = ObstacleVisual { prop: static_world.town.scenery.props.len() as u32, colour };
        let (outline, y, height) = match (&node.polygon, node.cuboid) {
            (Some(Polygon { corners, height }), _) => {
                let outline = Obstacle::Polygon(corners.iter().map(|corner| corner.at).collect());
                (outline, corners.iter().find_map(|corner| corner.y), *height)
            }
            (_, Some(Cuboid { centre, size, height })) => {
                (Obstacle::Box(Rect::new(centre.at, size)), centre.y, height)
            }
            (None, None) => unreachable!("an obstacle has a box or a polygon"),
        };
        let prism = static_world.prism(outline, y, height);

        let collider = if let Obstacle::Polygon(corners) = &prism.outline {
            let model = Model::prism(corners, prism.top - prism.bottom, pool)
                .map_err(|fault| scene.file.error(format!("obstacles.{name}: {fault}")))?;
            let transform = Affine3A::from_translation(Vec3::Y * prism.bottom);
            let prop = Prop { model: static_world.add_model(model), transform, colour };
            static_world.town.scenery.props.push(prop);
            static_world.surfaces.push(prop);
            Collider::Surface(static_world.surfaces.len() - 1)
        } else {
            static_world.town.add_box(prism.bounds(), colour);
            Collider::Solid(static_world.town.solids.len() - 1)
        };
        static_world.add_prism(&prism);
        static_world.obstacles.push(PlacedObstacle {
            floor: prism.top - height,
            height,
            collider,
            visual,
        });
    }
    Ok(())
}

/// What the simulation and the stage need in order to follow the obstacles. With no physics there are no `bodies`.
pub(super) fn followers(
    context: &BuildContext,
    static_world: &mut StaticWorld,
    bodies: Option<&StaticBodies>,
) -> (SceneObstacles, ObstacleVisuals) {
    let mut simulated = Vec::new();
    let mut visuals = ObstacleVisuals { cube: CUBE, ..ObstacleVisuals::default() };
    for PlacedObstacle { floor, height, collider, visual } in static_world.obstacles.drain(..) {
        let body = bodies.and_then(|bodies| match collider {
            Collider::Solid(index) => Some(bodies.of_solids[index]),
            Collider::Surface(index) => bodies.of_surfaces[index],
        });
        simulated.push(SceneObstacle { floor, height, body, blocks: None });
        visuals.all.push(visual);
    }
    let wedge = Model::prism(&BlockShape::WEDGE, 1.0, context.pool);
    visuals.wedge = static_world.add_model(wedge.expect("a triangle is within every limit"));
    (SceneObstacles::new(simulated, bodies.is_some()), visuals)
}
