//! A scene's cars: the generated model, on the simulation's bodies.

use ae3d_core::Transform;
use ae3d_data::{Cache, Model};
use ae3d_procgen::CarModel;
use glam::{Vec2, Vec3};

use super::BuildContext;
use super::static_world::{StaticWorld, generated};
use super::visuals::BodyVisual;
use crate::Error;
use crate::scene::Light;
use crate::sim::{BodyBuilder, BodyId, CarBodies, CarRoute, CarShape, Pose, yawed};

pub(crate) const COLOUR: [u8; 3] = [214, 170, 40];
pub(crate) const SHAPE: CarShape = CarShape { hub: CarModel::HUB, plough: CarModel::PLOUGH };
/// The speed along a path that gives none.
const SPEED: f32 = 10.0;

pub(super) fn add(
    context: &BuildContext,
    static_world: &mut StaticWorld,
    bodies: &mut BodyBuilder,
) -> Result<Vec<BodyVisual>, Error> {
    let mut all = Vec::new();
    if !(context.options.physics && context.options.props) {
        return Ok(all);
    }
    for node in context.scene.nodes().cars.values() {
        let foot = Vec2::from(node.at.at);
        let at = Vec3::new(foot.x, static_world.ground_height(foot, node.at.y), foot.y);
        let mut turn = yawed(node.yaw.to_radians());
        if let Some(tilt) = static_world.tilt(foot, at.y, SHAPE.hub.z.abs()) {
            turn = tilt * turn;
        }
        let pose = Pose::new(at, turn);
        let route = node.path.as_ref().map(|path| CarRoute {
            points: path.iter().copied().map(Vec2::from).collect(),
            speed: node.speed.unwrap_or(SPEED),
        });
        let (_, car) =
            bodies.cars.add(pose, SHAPE, route, &mut bodies.physics, &mut bodies.props)?;

        let models = models(node.colour.unwrap_or(COLOUR), context.cache);
        all.extend(visuals(&car, models.map(|model| static_world.add_model(model))));
    }
    Ok(all)
}

/// The models of a car's body and of a wheel.
pub(crate) fn models(colour: [u8; 3], cache: &Cache) -> [Model; 2] {
    [generated(cache, format_args!("car {colour:?}"), || CarModel::body(colour)), CarModel::wheel()]
}

/// Those of one that comes while a scene runs.
#[cfg(feature = "render")]
pub(crate) fn usual_models() -> [Model; 2] {
    models(COLOUR, &Cache::off())
}

/// What is drawn of a car, given the indices of its [`models`].
pub(crate) fn visuals(car: &CarBodies, [body, wheel]: [u32; 2]) -> Vec<BodyVisual> {
    let visual = |&(body, pose): &(BodyId, Pose), model, light| BodyVisual {
        body,
        transform: Transform::at(pose.position).turned(pose.rotation),
        model,
        colour: [255; 3],
        light,
    };
    let mut visuals = vec![visual(&car.chassis, body, Some(Light(CarModel::BEAM)))];
    visuals.extend(car.wheels.iter().map(|placed| visual(placed, wheel, None)));
    visuals
}
