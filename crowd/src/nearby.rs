//! The figures around a prop, in bulk: far cheaper than [`Crowd::within`] and [`Crowd::set_velocity`].

use ae3d_core::lanes::{GroundVec, Scalar, Words};
use ae3d_core::math::direction;
use ae3d_jobs::Pool;
use glam::{Vec2, Vec3};

use crate::columns::{CHUNK, MAX_SPEED, VELOCITY_UNIT};
use crate::{Crowd, Rect};

/// What a body meets of a figure.
#[derive(Clone, Copy, Debug)]
pub struct NearbyFigure {
    /// The point of the ground under it.
    pub position: Vec3,
    slot: usize,
}

/// The rest of a [`NearbyFigure`], which takes longer to read.
#[derive(Clone, Copy, Debug)]
pub struct FigureMotion {
    /// Its id.
    pub id: u32,
    /// Its group's radius.
    pub radius: f32,
    /// Its group's height.
    pub height: f32,
    /// A unit vector.
    pub facing: Vec2,
    /// In metres a second.
    pub velocity: Vec2,
}

/// A new velocity for a figure. It holds until the crowd next ticks, or loses or gains a figure.
#[derive(Clone, Copy, Debug)]
pub struct VelocityEdit {
    slot: u32,
    packed: u32,
}

impl NearbyFigure {
    /// Reads the rest of it.
    pub fn motion(self, crowd: &Crowd) -> FigureMotion {
        let figure = crowd.figures.latest().figure(self.slot);
        let vector = |planar: GroundVec<Scalar>| Vec2::new(planar.x, planar.z);
        FigureMotion {
            id: figure.id.first(),
            radius: crowd.context.groups.radius[figure.group_id().0],
            height: crowd.context.groups.height[figure.group_id().0],
            facing: vector(direction(figure.turns())),
            velocity: vector(figure.velocity),
        }
    }

    /// For [`set_velocities`].
    pub fn with_velocity(self, velocity: Vec2) -> VelocityEdit {
        let velocity = GroundVec::splat(Scalar, velocity.into()).limit(MAX_SPEED);
        VelocityEdit { slot: self.slot as u32, packed: velocity.pack(VELOCITY_UNIT).first() }
    }
}

/// The figures whose centres are in an area.
pub fn figures_in(crowd: &Crowd, area: Rect) -> impl Iterator<Item = NearbyFigure> {
    let figures = crowd.figures.latest().reader();
    crowd.slots_in(area).map(move |slot| NearbyFigure {
        position: Vec3::new(figures.x[slot], figures.y[slot], figures.z[slot]),
        slot,
    })
}

/// Sets velocities between ticks. Of two edits to one figure, the later wins.
pub fn set_velocities<'a>(
    pool: &Pool,
    crowd: &mut Crowd,
    edits: impl Iterator<Item = &'a VelocityEdit> + Clone + Sync,
) {
    if edits.clone().next().is_none() {
        return;
    }
    // Each thread reads every edit, and takes those of the slots that it has just stepped.
    let velocities = crowd.figures.host_mut().current.velocities_mut();
    let share = velocities.len().div_ceil(pool.threads()).max(CHUNK);
    pool.for_each_chunk(velocities, share, |start, velocities| {
        for edit in edits.clone() {
            if let Some(velocity) = velocities.get_mut((edit.slot as usize).wrapping_sub(start)) {
                *velocity = edit.packed;
            }
        }
    });
    if crowd.is_on_device() {
        crowd.figures.edited.extend(edits.map(|edit| edit.slot));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_crowds;

    #[test]
    fn the_figures_in_a_place_are_found_and_the_later_edit_is_their_velocity() {
        let pool = Pool::new(3).unwrap();
        let mut crowd = Crowd::new(&pool, &test_crowds::town(5000)).unwrap();
        test_crowds::run(&mut crowd, 20);
        let area = Rect::new([5.0, 0.0], [30.0, 60.0]);
        let found: Vec<NearbyFigure> = figures_in(&crowd, area).collect();
        let is_there = |[x, _, z]: [f32; 3]| area.nearest([x, z]) == [x, z];
        assert_eq!(found.len(), crowd.figures().filter(|it| is_there(it.position)).count());
        assert!(found.len() > 200, "{}", found.len());

        let [first, later] = [Vec2::X, Vec2::Y * 2.0]
            .map(|velocity| found.iter().map(|it| it.with_velocity(velocity)).collect::<Vec<_>>());
        set_velocities(&pool, &mut crowd, first.iter().chain(&later));
        for nearby in found {
            let FigureMotion { id, facing, .. } = nearby.motion(&crowd);
            let figure = crowd.figure(id).unwrap();
            assert_eq!((figure.position, figure.velocity), (nearby.position.into(), [0.0, 2.0]));
            assert!(facing.distance(Vec2::new(figure.yaw.sin(), figure.yaw.cos())) < 0.01);
        }
    }
}
