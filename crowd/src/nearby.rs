//! The figures around a prop, in bulk: far cheaper than [`Crowd::within`] and [`Crowd::set_velocity`].

use ae3d_core::lanes::{GroundVec, Scalar, Words};
use ae3d_core::math::direction;
use ae3d_jobs::Pool;
use either::Either;
use glam::{Vec2, Vec3};

use crate::columns::{CHUNK, MAX_SPEED, VELOCITY_UNIT};
use crate::device::{Found, Row, feet_of, figure_of};
use crate::id::FigureId;
use crate::{Crowd, Rect};

/// What a body meets of a figure.
#[derive(Clone, Copy, Debug)]
pub struct NearbyFigure {
    /// The point of the ground under it.
    pub position: Vec3,
    slot: u32,
    /// Among the rows that a device has sent, if one has.
    row: u32,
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

/// The figures in each of some areas, between two ticks. A device finds them all at once.
pub struct Neighbourhoods<'a> {
    crowd: &'a Crowd,
    areas: &'a [Rect],
    sent: Option<SentFigures>,
}

/// What a device has found, and the strays with their slots, whose rows are numbered after those.
struct SentFigures {
    found: Found,
    strays: Vec<(u32, Row)>,
}

impl<'a> Neighbourhoods<'a> {
    /// It may wait for the device.
    pub fn new(crowd: &'a Crowd, areas: &'a [Rect]) -> Self {
        if areas.is_empty() {
            return Self { crowd, areas, sent: None };
        }
        let figures = &crowd.figures;
        let sent = figures.searcher().and_then(|mut link| {
            let mut found = Found::default();
            link.search(figures, areas, &[], &mut found)?;
            Some(SentFigures { found, strays: link.rows.strays(&figures.strays).collect() })
        });
        if sent.is_none() {
            // Fetched here, a mirror keeps no thread of the caller's loop waiting.
            figures.host();
        }
        Self { crowd, areas, sent }
    }

    /// The figures whose centres are in one of the areas.
    pub fn figures_in(&self, index: usize) -> impl Iterator<Item = NearbyFigure> {
        let area = self.areas[index];
        let Some(SentFigures { found, strays }) = &self.sent else {
            let figures = self.crowd.figures.latest().reader();
            let nearby = move |slot| NearbyFigure {
                position: figures.feet(slot),
                slot: slot as u32,
                row: 0,
            };
            return Either::Left(self.crowd.host_slots_in(area).map(nearby));
        };
        let nearby = |slot, row: &Row, index| NearbyFigure {
            position: feet_of(row),
            slot,
            row: index as u32,
        };
        let in_order = found.answers[index]
            .clone()
            .map(move |at| nearby(found.rows[at].slot, &found.rows[at].row, at));
        let strays =
            (found.rows.len()..).zip(strays).map(move |(at, (slot, row))| nearby(*slot, row, at));
        Either::Right(
            in_order.chain(strays.filter(move |it| area.holds([it.position.x, it.position.z]))),
        )
    }

    /// Reads the rest of one of them.
    pub fn motion(&self, nearby: NearbyFigure) -> FigureMotion {
        let figure = match &self.sent {
            None => self.crowd.figures.latest().figure(nearby.slot as usize),
            Some(SentFigures { found, strays }) => {
                let at = nearby.row as usize;
                figure_of(
                    found.rows.get(at).map_or_else(|| strays[at - found.rows.len()].1, |it| it.row),
                )
            }
        };
        let groups = &self.crowd.context.groups;
        let vector = |planar: GroundVec<Scalar>| Vec2::new(planar.x, planar.z);
        FigureMotion {
            id: figure.id.first(),
            radius: groups.radius[figure.group_id().0],
            height: groups.height[figure.group_id().0],
            facing: vector(direction(figure.turns())),
            velocity: vector(figure.velocity),
        }
    }
}

impl NearbyFigure {
    /// For [`set_velocities`].
    pub fn with_velocity(self, velocity: Vec2) -> VelocityEdit {
        let velocity = GroundVec::splat(Scalar, velocity.into()).limit(MAX_SPEED);
        VelocityEdit { slot: self.slot, packed: velocity.pack(VELOCITY_UNIT).first() }
    }
}

/// Says that some figures are about to be read or changed, so that a device can send them together.
pub fn prefetch_figures(crowd: &Crowd, ids: impl Iterator<Item = u32>) {
    if let Some(mut link) = crowd.figures.searcher() {
        link.fetch_figures(&crowd.figures, ids.map(FigureId).collect());
    }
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
    if let Some(mut link) = crowd.figures.searcher() {
        return link.send_velocities(&crowd.figures, edits.map(|edit| (edit.slot, edit.packed)));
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
    if let Some(link) = &mut crowd.figures.device {
        link.get_mut().edited.extend(edits.map(|edit| edit.slot));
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
        let areas = [area];
        let found: Vec<NearbyFigure> = Neighbourhoods::new(&crowd, &areas).figures_in(0).collect();
        let is_there = |[x, _, z]: [f32; 3]| area.nearest([x, z]) == [x, z];
        assert_eq!(found.len(), crowd.figures().filter(|it| is_there(it.position)).count());
        assert!(found.len() > 200, "{}", found.len());

        let [first, later] = [Vec2::X, Vec2::Y * 2.0]
            .map(|velocity| found.iter().map(|it| it.with_velocity(velocity)).collect::<Vec<_>>());
        set_velocities(&pool, &mut crowd, first.iter().chain(&later));
        for nearby in found {
            let FigureMotion { id, facing, .. } =
                Neighbourhoods::new(&crowd, &areas).motion(nearby);
            let figure = crowd.figure(id).unwrap();
            assert_eq!((figure.position, figure.velocity), (nearby.position.into(), [0.0, 2.0]));
            assert!(facing.distance(Vec2::new(figure.yaw.sin(), figure.yaw.cos())) < 0.01);
        }
    }
}
