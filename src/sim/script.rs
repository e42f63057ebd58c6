//! What a scene moves by the clock: its camera along a path, its goals, and its explosions.

use ae3d_crowd::Crowd;
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::camera_path::CameraPath;
use super::impacts::{Explosion, Impacts};
use crate::Error;

/// The longest side of the crowd's ground, beyond which a position loses too much precision.
pub(crate) const MAX_SIDE_METRES: f32 = 16_384.0;
const EYE_METRES: f32 = 1.7;

/// A scene's scripted events, which depend only on the number of the tick.
pub struct SceneScript {
    pub(crate) ticks_per_second: f32,
    /// Where the scene's camera starts.
    pub(crate) eye: Vec3,
    pub(crate) camera_path: Option<CameraPath>,
    /// Where a program says that the player is, in place of the scene's camera.
    pub(crate) viewer: Option<Vec3>,
    /// The goals that follow the camera.
    pub(crate) hunted_goals: Vec<usize>,
    pub(crate) patrols: Vec<Patrol>,
    pub(crate) explosions: Vec<TimedExplosion>,
}

/// A goal that goes round and round some points.
pub(crate) struct Patrol {
    pub goal: usize,
    /// Each with the height that picks its floor, if it is not on the highest.
    pub points: Vec<(Vec2, Option<f32>)>,
    pub speed: f32,
}

/// An explosion on the ground, at a time and perhaps at intervals after it.
pub(crate) struct TimedExplosion {
    /// Its height is the ground's when it goes off.
    pub explosion: Explosion,
    /// The height that picks its floor, if that is not the highest.
    pub floor: Option<f32>,
    pub seconds: f32,
    pub every_seconds: Option<f32>,
}

impl SceneScript {
    /// The eye and the target after so many ticks, if the scene's camera has a path.
    pub(crate) fn camera_at(&self, ticks: f64) -> Option<[Vec3; 2]> {
        Some(self.camera_path.as_ref()?.at(ticks / f64::from(self.ticks_per_second)))
    }

    /// Moves the goals and orders the explosions of the tick that is starting. It goes by the ticks, so
    /// when the frames happen to fall changes nothing.
    pub(crate) fn run(
        &self,
        viewer: Option<Vec3>,
        crowd: &mut Crowd,
        impacts: &mut Impacts,
    ) -> Result<(), Error> {
        let ticks = crowd.counters().ticks;
        let on_path = self.camera_at(ticks as f64).map(|[eye, _]| eye);
        let prey = feet_under(viewer.or(on_path).unwrap_or(self.eye));
        for &goal in &self.hunted_goals {
            crowd.move_goal_on_floor(goal, prey)?;
        }
        for patrol in &self.patrols {
            let seconds = ticks as f64 / f64::from(self.ticks_per_second);
            match patrol.at(seconds) {
                (at, Some(y)) => crowd.move_goal_on_floor(patrol.goal, [at.x, y, at.y])?,
                (at, None) => crowd.move_goal(patrol.goal, at.into())?,
            }
        }

        let ticks_in = |seconds: f32| (seconds * self.ticks_per_second).round() as u64;
        for &TimedExplosion { mut explosion, floor, seconds, every_seconds } in &self.explosions {
            let Some(since) = ticks.checked_sub(ticks_in(seconds)) else { continue };
            if since.is_multiple_of(every_seconds.map_or(0, ticks_in)) {
                explosion.centre.y = match floor {
                    Some(y) => crowd.floor_height(explosion.centre.with_y(y).into()),
                    None => crowd.ground_height(explosion.centre.xz().into()),
                };
                impacts.explode(explosion)?;
            }
        }
        Ok(())
    }
}

/// Where the feet are of one whose eyes a camera is. A crowd that hunts it makes for the floor nearest to that.
pub(crate) fn feet_under(eye: Vec3) -> [f32; 3] {
    let half = Vec3::splat(MAX_SIDE_METRES / 2.0);
    (eye - Vec3::Y * EYE_METRES).clamp(-half, half).into()
}

impl Patrol {
    fn at(&self, seconds: f64) -> (Vec2, Option<f32>) {
        let legs = || self.points.iter().zip(self.points.iter().cycle().skip(1));
        let round: f32 = legs().map(|(from, to)| from.0.distance(to.0)).sum();
        let mut left = (seconds * f64::from(self.speed) % f64::from(round)) as f32;
        for (&(from, from_y), &(to, to_y)) in legs() {
            let length = from.distance(to);
            if left < length {
                let y = from_y
                    .or(to_y)
                    .zip(to_y.or(from_y))
                    .map(|(from, to)| from + (to - from) * left / length);
                return (from.move_towards(to, left), y);
            }
            left -= length;
        }
        self.points[0]
    }
}
