//! Cars on wheel joints, driven along a route or by the user.

use ae3d_core::Aabb;
use ae3d_data::city::Saloon;
use ae3d_physics::{
    Axis, Body, BodyId, Filter, Geometry, Joint, JointId, JointKind, Pose, Shape, Spring, Wheel,
    World,
};
use glam::{Vec2, Vec3, Vec3Swizzles, vec3};

use super::ram::Ram;
use super::{Props, layer};
use crate::Error;
use crate::stage::{Light, MeshId, Node, Stage, Transform};

/// Nearly all of it is in the floor, which keeps it on its wheels.
const FLOOR_KILOGRAMS: f32 = 1900.0;
const WHEEL_KILOGRAMS: f32 = 70.0;
const OVER_THE_FALLEN: Filter = Filter::new(1, !layer::RAGDOLL);
/// For each wheel, in N·m.
const ENGINE_TORQUE: f32 = 1500.0;
const BRAKE_TORQUE: f32 = 2200.0;
const ROLLING_TORQUE: f32 = 40.0;
/// Of the front wheels at a standstill, in radians. It has halved at [`STEADY_SPEED`].
const FULL_LOCK: f32 = 0.62;
const STEADY_SPEED: f32 = 14.0;
/// A route's next point is taken up from this near to the one before.
const ARRIVAL_METRES: f32 = 6.0;
/// A car on a route that has stood for so long backs off for so long.
const STUCK_SECONDS: f32 = 1.5;
const BACKING_SECONDS: f32 = 1.5;

/// What a driver asks of a car.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Pedals {
    /// In metres a second, which is negative to reverse. With none it rolls freely, and at 0 it brakes.
    pub speed: Option<f32>,
    /// From -1 for full right to 1 for full left.
    pub steering: f32,
}

/// Points to drive round and round.
pub(crate) struct Route {
    pub points: Vec<Vec2>,
    pub speed: f32,
}

struct Car {
    chassis: BodyId,
    ram: Ram,
    /// The front pair first.
    wheels: Vec<JointId>,
    route: Option<Route>,
    next_point: usize,
    /// How long it has stood, or if negative, how long it has yet to back off.
    stuck_seconds: f32,
    /// The user's, which take the place of the route.
    wanted: Option<Pedals>,
    applied: Option<Pedals>,
}

#[derive(Default)]
pub(crate) struct Cars(Vec<Car>);

impl Cars {
    /// What a car is to the crowd.
    pub const BOUNDS: Aabb = Aabb { min: vec3(-0.95, 0.25, -2.25), max: vec3(0.95, 1.3, 2.75) };

    /// Adds a car that stands on the ground at `pose`, with its meshes for the body and a wheel. Gives its index.
    pub fn add(
        &mut self,
        pose: Pose,
        meshes: [MeshId; 2],
        route: Option<Route>,
        physics: &mut World,
        stage: &mut Stage,
        props: &mut Props,
    ) -> Result<usize, Error> {
        let node = |pose: Pose, body, mesh| {
            Node::at(Transform::at(pose.position).turned(pose.rotation)).body(body).mesh(mesh)
        };
        let chassis = physics.add_body(chassis(pose)?)?;
        stage.add(node(pose, chassis, meshes[0]).light(Light(Saloon::BEAM)))?;
        let ram = Ram::new(physics, pose, shell(&ABOVE, Filter::new(1, layer::RAGDOLL))?)?;
        props.add(chassis, Self::BOUNDS)?;

        // A ball rolls more smoothly than any hull.
        let ball = Geometry::sphere(Saloon::HUB.y)?;
        let tyre = Shape::new(ball.clone())
            .density(WHEEL_KILOGRAMS / ball.volume())
            .friction(2.0)
            .filter(OVER_THE_FALLEN);
        let suspension = Axis::FREE.limits(-0.12, 0.12).spring(Spring::new(6.0, 2.0), -0.05);
        let mut wheels = Vec::new();
        for [side, end] in [[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]] {
            let hub = Pose::from(Saloon::HUB * vec3(side, 1.0, end));
            let wheel =
                physics.add_body(Body::dynamic(pose * hub).shape(tyre.clone()).fast_spinning())?;
            stage.add(node(pose * hub, wheel, meshes[1]))?;
            let kind = JointKind::Wheel(Wheel::new(suspension));
            wheels.push(physics.add_joint(Joint::new(
                [chassis, wheel],
                [hub, Pose::IDENTITY],
                kind,
            ))?);
        }
        self.0.push(Car {
            chassis,
            ram,
            wheels,
            route,
            next_point: 0,
            stuck_seconds: 0.0,
            wanted: None,
            applied: None,
        });
        Ok(self.0.len() - 1)
    }

    /// Where each car is. One whose body a program has removed is nowhere.
    pub fn poses(&self, physics: &World) -> impl Iterator<Item = Option<Pose>> {
        self.0.iter().map(|car| Some(physics.body(car.chassis).ok()?.pose()))
    }

    /// Takes a car over, or with `None` gives it back to its route.
    pub fn set_pedals(&mut self, car: usize, pedals: Option<Pedals>) {
        self.0[car].wanted = pedals;
    }

    pub fn drive(&mut self, physics: &mut World) -> Result<(), Error> {
        self.0.iter_mut().try_for_each(|car| car.drive(physics))
    }
}

/// The left halves of a car's outline above its waist, and below.
const ABOVE: [Vec3; 4] =
    [vec3(0.7, 1.42, -0.85), vec3(0.7, 1.42, 0.35), vec3(0.88, 0.9, -2.1), vec3(0.8, 0.85, 2.0)];
const BELOW: [Vec3; 3] = [vec3(0.88, 0.45, -2.2), Saloon::PLOUGH[0], Saloon::PLOUGH[1]];

fn shell(left: &[Vec3], filter: Filter) -> Result<Shape, Error> {
    let points = left.iter().flat_map(|&point| [point, point * vec3(-1.0, 1.0, 1.0)]);
    Ok(Shape::new(Geometry::hull(points)?).density(10.0).friction(0.02).filter(filter))
}

fn chassis(pose: Pose) -> Result<Body, Error> {
    let floor = Geometry::cuboid([1.76, 0.3, 4.3])?;
    let floor = Shape::new(floor.clone())
        .at([0.0, 0.42, 0.0])
        .density(FLOOR_KILOGRAMS / floor.volume())
        .friction(0.1);
    let shell = shell(&[&ABOVE[..], &BELOW].concat(), OVER_THE_FALLEN)?;
    Ok(Body::dynamic(pose).shape(floor.filter(OVER_THE_FALLEN)).shape(shell).damping(0.02, 0.4))
}

impl Car {
    fn drive(&mut self, physics: &mut World) -> Result<(), Error> {
        let Ok(body) = physics.body(self.chassis) else { return Ok(()) };
        let (pose, speed, spin) = (body.pose(), body.velocity().length(), body.spin());
        self.ram.follow(self.chassis, physics)?;
        let parked = Pedals { speed: Some(0.0), steering: 0.0 };
        let pedals = self
            .wanted
            .or_else(|| self.follow_route(pose, speed, physics.settings().time_step))
            .unwrap_or(parked);

        // A driver who has rolled it can rock it back.
        let up = pose.turn(Vec3::Y);
        if up.y < 0.6 && pedals.speed.is_some_and(|it| it != 0.0) {
            let righting =
                up.cross(Vec3::Y).normalize_or(pose * Vec3::Z - pose.position) * 2.0 - spin;
            physics
                .body_mut(self.chassis)?
                .apply_force(Vec3::ZERO, righting * 6.0 * FLOOR_KILOGRAMS)?;
        }
        // Setting a joint wakes the car, which a parked one is spared.
        if self.applied.replace(pedals) == Some(parked) && pedals == parked {
            return Ok(());
        }
        let lock = FULL_LOCK * pedals.steering.clamp(-1.0, 1.0) / (1.0 + speed / STEADY_SPEED);
        let spin = match pedals.speed {
            None => Axis::FREE.motor(0.0, ROLLING_TORQUE),
            Some(0.0) => Axis::FREE.motor(0.0, BRAKE_TORQUE),
            Some(speed) => Axis::FREE.motor(speed / Saloon::HUB.y, ENGINE_TORQUE),
        };
        for (&id, steers) in self.wheels.iter().zip([true, true, false, false]) {
            let Ok(mut joint) = physics.joint(id) else { continue };
            if let JointKind::Wheel(wheel) = &mut joint.kind {
                let steering =
                    Axis::FREE.limits(-FULL_LOCK, FULL_LOCK).spring(Spring::new(12.0, 3.0), lock);
                *wheel =
                    wheel.spin(spin).steering(if steers { steering } else { Axis::fixed(0.0) });
            }
            physics.set_joint(id, joint)?;
        }
        Ok(())
    }

    fn follow_route(&mut self, pose: Pose, speed: f32, tick_seconds: f32) -> Option<Pedals> {
        let route = self.route.as_ref()?;
        if route.points[self.next_point].distance(pose.position.xz()) < ARRIVAL_METRES {
            self.next_point = (self.next_point + 1) % route.points.len();
        }
        let point = route.points[self.next_point];
        let way = (pose.inverse() * vec3(point.x, pose.position.y, point.y)).normalize_or(Vec3::Z);
        let steering = if way.z > 0.0 { 2.0 * way.x } else { way.x.signum() };
        self.stuck_seconds = match self.stuck_seconds {
            stood if stood > STUCK_SECONDS => -BACKING_SECONDS,
            stood if stood < 0.0 || speed < 0.1 * route.speed => stood + tick_seconds,
            _ => 0.0,
        };
        Some(match self.stuck_seconds < 0.0 {
            true => Pedals { speed: Some(-route.speed / 2.0), steering: -steering },
            false => Pedals { speed: Some(route.speed * (0.4 + 0.6 * way.z.max(0.0))), steering },
        })
    }
}
