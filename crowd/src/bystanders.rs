//! The figures around a prop, in bulk: far cheaper than [`Crowd::within`] and [`Crowd::set_velocity`].

use ae3d_core::lanes::{Planar, Scalar, Words};
use ae3d_core::math::direction;
use ae3d_jobs::Pool;
use glam::{Vec2, Vec3};

use crate::columns::{CHUNK, MAX_SPEED, VELOCITY_UNIT};
use crate::{Crowd, Rect};

/// What a body meets of a figure.
#[derive(Clone, Copy, Debug)]
pub struct Bystander {
    /// The point of the ground under it.
    pub position: Vec3,
    slot: usize,
}

/// The rest of a [`Bystander`], which takes longer to read.
#[derive(Clone, Copy, Debug)]
pub struct Bearing {
    /// Its id.
    pub id: u32,
    /// Its group's radius.
    pub radius: f32,
    /// A unit vector.
    pub facing: Vec2,
    /// In metres a second.
    pub velocity: Vec2,
}

/// A new velocity for a figure. It holds until the crowd next ticks, or loses or gains a figure.
#[derive(Clone, Copy, Debug)]
pub struct Nudge {
    slot: u32,
    packed: u32,
}

impl Bystander {
    /// Reads the rest of it.
    pub fn bearing(self, crowd: &Crowd) -> Bearing {
        let body = crowd.figures.latest().body(self.slot);
        let vector = |planar: Planar<Scalar>| Vec2::new(planar.x, planar.z);
        Bearing {
            id: body.id.first(),
            radius: crowd.world.groups.radius[body.group.first() as usize],
            facing: vector(direction(body.turns())),
            velocity: vector(body.velocity),
        }
    }

    /// For [`nudge`].
    pub fn nudged(self, velocity: Vec2) -> Nudge {
        let velocity = Planar::splat(Scalar, velocity.into()).limit(MAX_SPEED);
        Nudge { slot: self.slot as u32, packed: velocity.pack(VELOCITY_UNIT).first() }
    }
}

/// The figures whose centres are in an area.
pub fn bystanders(crowd: &Crowd, area: Rect) -> impl Iterator<Item = Bystander> {
    let figures = crowd.figures.latest().reader();
    crowd.slots_in(area).map(move |slot| Bystander {
        position: Vec3::new(figures.x[slot], figures.y[slot], figures.z[slot]),
        slot,
    })
}

/// Sets velocities between ticks. Of two nudges to one figure, the later wins.
pub fn nudge<'a>(
    pool: &Pool,
    crowd: &mut Crowd,
    nudges: impl Iterator<Item = &'a Nudge> + Clone + Sync,
) {
    if nudges.clone().next().is_none() {
        return;
    }
    // Each thread reads every nudge, and takes those of the slots that it has just stepped.
    let velocities = crowd.figures.current.velocities_mut();
    let share = velocities.len().div_ceil(pool.threads()).max(CHUNK);
    pool.for_each_chunk(velocities, share, |start, velocities| {
        for nudge in nudges.clone() {
            if let Some(velocity) = velocities.get_mut((nudge.slot as usize).wrapping_sub(start)) {
                *velocity = nudge.packed;
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenes;

    #[test]
    fn bystanders_are_the_figures_there_and_the_later_nudge_is_their_velocity() {
        let pool = Pool::new(3).unwrap();
        let mut crowd = Crowd::new(&pool, &scenes::town(5000)).unwrap();
        scenes::run(&mut crowd, 20);
        let area = Rect::new([5.0, 0.0], [30.0, 60.0]);
        let found: Vec<Bystander> = bystanders(&crowd, area).collect();
        let is_there = |[x, _, z]: [f32; 3]| area.nearest([x, z]) == [x, z];
        assert_eq!(found.len(), crowd.figures().filter(|it| is_there(it.position)).count());
        assert!(found.len() > 200, "{}", found.len());

        let [first, later] = [Vec2::X, Vec2::Y * 2.0]
            .map(|velocity| found.iter().map(|it| it.nudged(velocity)).collect::<Vec<_>>());
        nudge(&pool, &mut crowd, first.iter().chain(&later));
        for bystander in found {
            let Bearing { id, facing, .. } = bystander.bearing(&crowd);
            let figure = crowd.figure(id).unwrap();
            assert_eq!((figure.position, figure.velocity), (bystander.position.into(), [0.0, 2.0]));
            assert!(facing.distance(Vec2::new(figure.yaw.sin(), figure.yaw.cos())) < 0.01);
        }
    }
}
