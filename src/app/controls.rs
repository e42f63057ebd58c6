//! The window's own controls: flying, walking and driving, and striking what is under the cursor.

use std::f32::consts::FRAC_PI_2;

use ae3d_crowd::Crowd;
use ae3d_physics::{Filter, Mover, Pose, World};
use glam::{Quat, Vec2, Vec3};

use super::pacer::FrameTiming;
use super::{Input, Key};
use crate::build::cars as car_models;
use crate::sim::{CarId, CarInput, Cars, feet_under, first_hit, layer, yawed};
use crate::stage::{Node, NodeId, Stage, Transform};
use crate::{Camera, Error, Explosion, Impacts, Props};

pub(crate) const KEYS: [(&str, &str); 8] = [
    ("1  2  3", "fly, walk, drive"),
    ("W A S D", "move"),
    ("Q  E", "sink, rise"),
    ("Shift", "faster"),
    ("Space", "jump, brake"),
    ("drag, arrows", "look round"),
    ("click", "strike"),
    ("X", "explosion"),
];

const RADIANS_PER_PIXEL: f32 = 0.003;
/// What the arrow keys turn in a second.
const RADIANS_PER_SECOND: f32 = 1.4;
/// After a stall, the camera moves no further than it would have in this long.
const MAX_STEER_SECONDS: f32 = 0.25;
/// In metres a second, each without Shift and with it.
const FLYING: [f32; 2] = [6.0, 36.0];
const WALKING: [f32; 2] = [3.0, 7.0];
const DRIVING: [f32; 2] = [16.0, 32.0];
const JUMP_SPEED: f32 = 4.5;
const STRIKE_SPEED: f32 = 7.0;
const SHOVE_NEWTONS: f32 = 400.0;
const EYE_METRES: f32 = 1.7;
/// The camera is this far behind a car, looks this far down on it, and takes this long to swing in behind.
const BOOM_METRES: f32 = 9.0;
const BOOM_RADIANS: f32 = 0.3;
const BOOM_SECONDS: f32 = 0.4;
/// A car that is further from the camera is not taken: a new one is.
const CAR_METRES: f32 = 150.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum ControlMode {
    #[default]
    Fly,
    Walk,
    Drive,
}

/// What carries the camera. Ticks move the `carrier`, and frames turn the `head` that hangs from it.
struct CameraRig {
    carrier: NodeId,
    head: NodeId,
    on: Locomotion,
}

enum Locomotion {
    Feet { at: Vec3, rising: f32 },
    Car { car: CarId, heading: Vec3, orbit: Vec2 },
}

/// The state of the window's own controls.
#[derive(Default)]
pub(crate) struct Controls {
    /// What the user has asked for. Walking and driving need physics.
    pub wanted: ControlMode,
    pub can_ride: bool,
    rig: Option<CameraRig>,
}

impl Controls {
    pub fn new(can_ride: bool) -> Self {
        Self { can_ride, ..Self::default() }
    }

    fn mode(&self) -> ControlMode {
        match self.rig.as_ref().map(|rig| &rig.on) {
            None => ControlMode::Fly,
            Some(Locomotion::Feet { .. }) => ControlMode::Walk,
            Some(Locomotion::Car { .. }) => ControlMode::Drive,
        }
    }

    /// Changes between flying, walking and driving.
    #[expect(clippy::too_many_arguments, reason = "a job's parameters are its declared access")]
    pub fn mount(
        &mut self,
        input: &Input,
        camera: &mut Camera,
        crowd: &Crowd,
        physics: &mut World,
        stage: &mut Stage,
        cars: &mut Cars,
        props: &mut Props,
    ) -> Result<(), Error> {
        let keys = [
            (Key::Digit1, ControlMode::Fly),
            (Key::Digit2, ControlMode::Walk),
            (Key::Digit3, ControlMode::Drive),
        ];
        if let Some(&(_, mode)) =
            keys.iter().find(|(key, _)| self.can_ride && input.was_pressed(*key))
        {
            self.wanted = mode;
        }
        if self.wanted == self.mode() {
            return Ok(());
        }
        if let Some(CameraRig { carrier, on, .. }) = self.rig.take() {
            stage.remove(carrier)?;
            if let Locomotion::Car { car, .. } = on {
                cars.set_input(car, None);
            }
        }
        let open_ground = |near: Vec3| {
            let feet = feet_under(near);
            let room = crowd.nearest_room_on_floor(0, feet);
            room.map_or_else(|| near.with_y(crowd.floor_height(feet)), Vec3::from)
        };
        let heading = Vec3::Y.cross(camera.right());
        let (on, at) = match self.wanted {
            ControlMode::Fly => return Ok(()),
            ControlMode::Walk => (
                Locomotion::Feet { at: open_ground(camera.eye), rising: 0.0 },
                open_ground(camera.eye),
            ),
            ControlMode::Drive => {
                let nearest = cars.nearest(camera.eye, physics);
                let (car, at) = match nearest.filter(|(_, at)| at.distance(camera.eye) < CAR_METRES)
                {
                    Some(nearest) => nearest,
                    None => {
                        let at = open_ground(camera.eye + heading * BOOM_METRES);
                        let pose = Pose::new(at, yawed(libm::atan2f(heading.x, heading.z)));
                        let (car, bodies) =
                            cars.add(pose, car_models::SHAPE, None, physics, props)?;
                        stage.add_car(&bodies)?;
                        (car, at)
                    }
                };
                (Locomotion::Car { car, heading, orbit: Vec2::Y * BOOM_RADIANS }, at)
            }
        };
        let carrier = stage.add(Node::at(at))?;
        let head = stage.add(Node::at(Vec3::Y * EYE_METRES).parent(carrier))?;
        stage.set_interpolated(head, false)?;
        stage.mount_camera(Some(head));
        camera.is_user_controlled = true;
        self.rig = Some(CameraRig { carrier, head, on });
        Ok(())
    }

    /// Turns the camera, flies it, and strikes from it.
    #[expect(clippy::too_many_arguments, reason = "a job's parameters are its declared access")]
    pub fn aim(
        &mut self,
        input: &Input,
        timing: &FrameTiming,
        camera: &mut Camera,
        crowd: &Crowd,
        physics: &World,
        stage: &mut Stage,
        impacts: &mut Impacts,
    ) -> Result<(), Error> {
        if let Some(pixel) = input.click() {
            impacts.shoot(camera.ray(pixel), STRIKE_SPEED)?;
        }
        if input.was_pressed(Key::X) {
            let ray = camera.ray(input.cursor().unwrap_or(camera.size / 2.0));
            if let Some(target) = first_hit(ray, crowd, physics) {
                impacts.explode(Explosion::at(target.point - ray.direction * 0.2))?;
            }
        }

        let seconds = timing.wall_seconds.min(MAX_STEER_SECONDS);
        let arrows = Vec2::new(input.axis(Key::Right, Key::Left), input.axis(Key::Down, Key::Up));
        let turn = input.look() * RADIANS_PER_PIXEL + arrows * RADIANS_PER_SECOND * seconds;
        let facing = |direction: Vec3| Quat::from_rotation_arc(Vec3::Z, direction);
        match &mut self.rig {
            None => fly(input, camera, turn, seconds),
            Some(CameraRig { head, on: Locomotion::Feet { .. }, .. }) => {
                // Looking straight down would lose the heading.
                let pitch = -libm::asinf(camera.forward().y);
                camera.turn(
                    turn.with_y((pitch + turn.y).clamp(0.05 - FRAC_PI_2, FRAC_PI_2 - 0.05) - pitch),
                );
                stage.set_transform(
                    *head,
                    Transform::at(Vec3::Y * EYE_METRES).turned(facing(camera.forward())),
                )?;
            }
            Some(CameraRig { carrier, head, on: Locomotion::Car { orbit, .. } }) => {
                *orbit = Vec2::new(orbit.x - turn.x, (orbit.y + turn.y).clamp(0.0, 1.4));
                let rotation = Quat::from_rotation_y(orbit.x) * Quat::from_rotation_x(orbit.y);
                let carrier = stage.transform(*carrier)?;
                let pivot = Vec3::Y * EYE_METRES;
                let boom = rotation * Vec3::NEG_Z * BOOM_METRES;
                let wall = physics.cast_ray(
                    carrier.translation + pivot,
                    carrier.rotation * boom,
                    Filter::new(u32::MAX, layer::SCENERY),
                )?;
                stage.set_transform(
                    *head,
                    Transform::at(pivot + boom * wall.map_or(1.0, |it| it.fraction) * 0.95)
                        .turned(rotation),
                )?;
            }
        }
        Ok(())
    }

    /// Walks or drives for one tick.
    pub fn travel(
        &mut self,
        input: &Input,
        camera: &Camera,
        physics: &mut World,
        stage: &mut Stage,
        cars: &mut Cars,
    ) -> Result<(), Error> {
        let Some(CameraRig { carrier, on, .. }) = &mut self.rig else { return Ok(()) };
        let seconds = physics.settings().time_step;
        let ahead = input.axis(Key::W, Key::S);
        let aside = input.axis(Key::D, Key::A);
        match on {
            Locomotion::Feet { at, rising } => {
                let direction = (Vec3::Y.cross(camera.right()) * ahead + camera.right() * aside)
                    .normalize_or_zero();
                let mut walker = Mover::new(0.3, EYE_METRES + 0.1);
                walker.filter = Filter::new(u32::MAX, !layer::RAGDOLL);
                *rising += physics.settings().gravity.y * seconds;
                let stride = physics.move_character(
                    &walker,
                    *at,
                    (direction * pace(input, WALKING) + Vec3::Y * *rising) * seconds,
                )?;
                if stride.ground.is_some() && *rising < 0.0 {
                    *rising = if input.is_down(Key::Space) { JUMP_SPEED } else { 0.0 };
                }
                if let Some(hit) = stride.obstacle {
                    physics
                        .body_mut(hit.body)?
                        .apply_impulse(direction * SHOVE_NEWTONS * seconds, hit.point)?;
                }
                *at = stride.position;
                stage.set_transform(*carrier, *at)
            }
            Locomotion::Car { car, heading, .. } => {
                let speed = (ahead != 0.0).then(|| pace(input, DRIVING) * ahead.max(-0.5));
                let speed = if input.is_down(Key::Space) { Some(0.0) } else { speed };
                cars.set_input(*car, Some(CarInput { speed, steering: -aside }));
                let Some(pose) = cars.pose(*car, physics) else { return Ok(()) };
                *heading = heading
                    .lerp((pose.rotation * Vec3::Z).with_y(0.0), seconds / BOOM_SECONDS)
                    .normalize_or(*heading);
                stage.set_transform(
                    *carrier,
                    Transform::at(pose.position).turned(yawed(libm::atan2f(heading.x, heading.z))),
                )
            }
        }
    }
}

fn pace(input: &Input, [usual, fast]: [f32; 2]) -> f32 {
    if input.is_down(Key::LeftShift) || input.is_down(Key::RightShift) { fast } else { usual }
}

fn fly(input: &Input, camera: &mut Camera, turn: Vec2, seconds: f32) {
    camera.turn(turn);
    let direction = camera.forward() * input.axis(Key::W, Key::S)
        + camera.right() * input.axis(Key::D, Key::A)
        + Vec3::Y * input.axis(Key::E, Key::Q);
    if let Some(direction) = direction.try_normalize() {
        // From the air, a walking pace would look like standing still.
        let speed = pace(input, FLYING) * (camera.eye.y / 12.0).max(1.0);
        camera.eye = (camera.eye + direction * speed * seconds).clamp_length_max(9e5);
        camera.is_user_controlled = true;
    }
}
