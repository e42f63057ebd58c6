//! Cars on wheel joints, driven along a route or by the user.

mod shell;

use ae3d_core::Aabb;
use ae3d_physics::{
    Axis, Body, BodyId, Filter, Geometry, Joint, JointId, JointKind, Pose, Shape, Spring, Wheel,
    World,
};
use glam::{Vec2, Vec3, Vec3Swizzles, vec3};
use serde::{Deserialize, Serialize};

use self::shell::KinematicShell;
use super::layer;
use super::props::Props;
use crate::Error;

/// Nearly all of a car's mass is in its floor, which keeps it on its wheels.
const FLOOR_KILOGRAMS: f32 = 1900.0;
const WHEEL_KILOGRAMS: f32 = 70.0;
const OVER_THE_FALLEN: Filter = Filter::new(1, !layer::RAGDOLL);
/// The torques on each wheel, in N·m.
const ENGINE_TORQUE: f32 = 1500.0;
const BRAKE_TORQUE: f32 = 2200.0;
const ROLLING_TORQUE: f32 = 40.0;
/// The angle of the front wheels at a standstill, in radians. It has halved at [`STEADY_SPEED`].
const FULL_LOCK: f32 = 0.62;
const STEADY_SPEED: f32 = 14.0;
/// A route's next point is taken up from this near to the one before.
const ARRIVAL_METRES: f32 = 6.0;
/// A car on a route that has stood for so long backs off for so long.
const STUCK_SECONDS: f32 = 1.5;
const BACKING_SECONDS: f32 = 1.5;

/// What a driver asks of a car.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct CarInput {
    /// In metres a second, which is negative to reverse. With none it rolls freely, and at 0 it brakes.
    pub speed: Option<f32>,
    /// From -1 for full right to 1 for full left.
    pub steering: f32,
}

/// Points to drive round and round.
#[derive(Serialize, Deserialize)]
pub struct CarRoute {
    pub points: Vec<Vec2>,
    pub speed: f32,
}

/// The measures that a car's bodies share with its mesh.
#[derive(Clone, Copy)]
pub struct CarShape {
    /// The middle of its front left wheel, whose height is its radius.
    pub hub: Vec3,
    /// The prow and the left corner of the plough on its nose, at their foot.
    pub plough: [Vec3; 2],
}

/// One of a simulation's [`Cars`].
#[derive(Clone, Copy, PartialEq)]
pub struct CarId(usize);

/// A new car's bodies with their poses, for its meshes to follow.
#[derive(Clone, Serialize, Deserialize)]
pub struct CarBodies {
    pub chassis: (BodyId, Pose),
    pub wheels: Vec<(BodyId, Pose)>,
}

#[derive(Serialize, Deserialize)]
struct Car {
    chassis: BodyId,
    /// As they were when it was made.
    bodies: CarBodies,
    wheel_radius: f32,
    shell: KinematicShell,
    /// The front pair first.
    wheels: Vec<JointId>,
    route: Option<CarRoute>,
    next_point: usize,
    /// How long it has stood, or if negative, how long it has yet to back off.
    stuck_seconds: f32,
    /// The user's input, which takes the place of the route.
    #[serde(skip)]
    wanted: Option<CarInput>,
    applied: Option<CarInput>,
}

/// The cars of a simulation.
#[derive(Default, Serialize, Deserialize)]
pub struct Cars(Vec<Car>);

impl Cars {
    /// The box that a car is to the crowd.
    const BOUNDS: Aabb = Aabb { min: vec3(-0.95, 0.25, -2.25), max: vec3(0.95, 1.3, 2.75) };

    /// Adds a car that stands on the ground at `pose`.
    pub fn add(
        &mut self,
        pose: Pose,
        shape: CarShape,
        route: Option<CarRoute>,
        physics: &mut World,
        props: &mut Props,
    ) -> Result<(CarId, CarBodies), Error> {
        let chassis = physics.add_body(chassis(pose, shape)?)?;
        let shell = KinematicShell::new(
            physics,
            pose,
            hull_shape(&ABOVE, Filter::new(1, layer::RAGDOLL))?,
        )?;
        props.add(chassis, Self::BOUNDS)?;

        // A ball rolls more smoothly than any hull.
        let ball = Geometry::sphere(shape.hub.y)?;
        let tyre = Shape::new(ball.clone())
            .density(WHEEL_KILOGRAMS / ball.volume())
            .friction(2.0)
            .filter(OVER_THE_FALLEN);
        let suspension = Axis::FREE.limits(-0.12, 0.12).spring(Spring::new(6.0, 2.0), -0.05);
        let mut bodies = CarBodies { chassis: (chassis, pose), wheels: Vec::new() };
        let mut wheels = Vec::new();
        for [side, end] in [[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]] {
            let hub = Pose::from(shape.hub * vec3(side, 1.0, end));
            let wheel =
                physics.add_body(Body::dynamic(pose * hub).shape(tyre.clone()).fast_spinning())?;
            bodies.wheels.push((wheel, pose * hub));
            let kind = JointKind::Wheel(Wheel::new(suspension));
            wheels.push(physics.add_joint(Joint::new(
                [chassis, wheel],
                [hub, Pose::IDENTITY],
                kind,
            ))?);
        }
        self.0.push(Car {
            chassis,
            bodies: bodies.clone(),
            wheel_radius: shape.hub.y,
            shell,
            wheels,
            route,
            next_point: 0,
            stuck_seconds: 0.0,
            wanted: None,
            applied: None,
        });
        Ok((CarId(self.0.len() - 1), bodies))
    }

    /// Sets each car's motors and steering for the next step.
    pub fn drive(&mut self, physics: &mut World) -> Result<(), Error> {
        self.0.iter_mut().try_for_each(|car| car.drive(physics))
    }
}

/// What the window needs.
#[cfg(feature = "render")]
impl Cars {
    pub fn bodies(&self) -> impl Iterator<Item = &CarBodies> {
        self.0.iter().map(|car| &car.bodies)
    }

    /// Where a car is. One whose body a program has removed is nowhere.
    pub fn pose(&self, car: CarId, physics: &World) -> Option<Pose> {
        Some(physics.body(self.0[car.0].chassis).ok()?.pose())
    }

    /// The car that is nearest to a point, and its position.
    pub fn nearest(&self, to: Vec3, physics: &World) -> Option<(CarId, Vec3)> {
        let cars = (0..self.0.len()).map(CarId);
        let placed = cars.filter_map(|car| Some((car, self.pose(car, physics)?.position)));
        placed.min_by(|(_, a), (_, b)| a.distance(to).total_cmp(&b.distance(to)))
    }

    /// Takes a car over, or with `None` gives it back to its route.
    pub fn set_input(&mut self, car: CarId, input: Option<CarInput>) {
        self.0[car.0].wanted = input;
    }
}

/// The left half of a car's outline above its waist, and the corner of its tail below.
const ABOVE: [Vec3; 4] =
    [vec3(0.7, 1.42, -0.85), vec3(0.7, 1.42, 0.35), vec3(0.88, 0.9, -2.1), vec3(0.8, 0.85, 2.0)];
const TAIL: Vec3 = vec3(0.88, 0.45, -2.2);

fn hull_shape(left: &[Vec3], filter: Filter) -> Result<Shape, Error> {
    let points = left.iter().flat_map(|&point| [point, point * vec3(-1.0, 1.0, 1.0)]);
    Ok(Shape::new(Geometry::hull(points)?).density(10.0).friction(0.02).filter(filter))
}

fn chassis(pose: Pose, shape: CarShape) -> Result<Body, Error> {
    let floor = Geometry::cuboid([1.76, 0.3, 4.3])?;
    let floor = Shape::new(floor.clone())
        .at([0.0, 0.42, 0.0])
        .density(FLOOR_KILOGRAMS / floor.volume())
        .friction(0.1);
    let shell = hull_shape(&[&ABOVE[..], &[TAIL], &shape.plough].concat(), OVER_THE_FALLEN)?;
    Ok(Body::dynamic(pose).shape(floor.filter(OVER_THE_FALLEN)).shape(shell).damping(0.02, 0.4))
}

impl Car {
    fn drive(&mut self, physics: &mut World) -> Result<(), Error> {
        let Ok(body) = physics.body(self.chassis) else { return Ok(()) };
        let pose = body.pose();
        let speed = body.velocity().length();
        let spin = body.spin();
        self.shell.follow(self.chassis, physics)?;
        let parked = CarInput { speed: Some(0.0), steering: 0.0 };
        let input = self
            .wanted
            .or_else(|| self.follow_route(pose, speed, physics.settings().time_step))
            .unwrap_or(parked);

        // A driver who has rolled it can rock it back.
        let up = pose.turn(Vec3::Y);
        if up.y < 0.6 && input.speed.is_some_and(|it| it != 0.0) {
            let righting =
                up.cross(Vec3::Y).normalize_or(pose * Vec3::Z - pose.position) * 2.0 - spin;
            physics
                .body_mut(self.chassis)?
                .apply_force(Vec3::ZERO, righting * 6.0 * FLOOR_KILOGRAMS)?;
        }
        // Setting a joint wakes the car, which a parked one is spared.
        if self.applied.replace(input) == Some(parked) && input == parked {
            return Ok(());
        }
        let lock = FULL_LOCK * input.steering.clamp(-1.0, 1.0) / (1.0 + speed / STEADY_SPEED);
        let spin = match input.speed {
            None => Axis::FREE.motor(0.0, ROLLING_TORQUE),
            Some(0.0) => Axis::FREE.motor(0.0, BRAKE_TORQUE),
            Some(speed) => Axis::FREE.motor(speed / self.wheel_radius, ENGINE_TORQUE),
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

    fn follow_route(&mut self, pose: Pose, speed: f32, tick_seconds: f32) -> Option<CarInput> {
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
        Some(if self.stuck_seconds < 0.0 {
            CarInput { speed: Some(-route.speed / 2.0), steering: -steering }
        } else {
            CarInput { speed: Some(route.speed * (0.4 + 0.6 * way.z.max(0.0))), steering }
        })
    }
}
