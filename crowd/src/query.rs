//! Reading a crowd, and searching it by place.

use std::f32::consts::TAU;
use std::hint::select_unpredictable;

use ae3d_core::hint::prefetch;
use ae3d_core::instance::{self, PHASE_BITS};
use ae3d_core::lanes::{Scalar, Words};
use either::Either;
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::animation::{ClipSampler, PHASE_MASK, WALKING_SPEED};
use crate::columns::{FigureLanes, GONE, flag};
use crate::context::PassContext;
use crate::device::figure_of;
use crate::figures::FigureStore;
use crate::id::{FigureId, GroupId};
use crate::level::{Body, MAX_STEP_METRES};
use crate::{Crowd, Rect};

/// A ray is followed in lengths of this, each of which searches the rectangle about it.
const STRETCH_METRES: f32 = 4.0;
/// One that seeks the level goes in lengths of the first, which finds a point to 3 cm, and no higher or lower than the second.
const PICKING_METRES: f32 = 1.0;
const LEVEL_METRES: f32 = 10_000.0;
/// A line between two points of the ground is followed at this height.
const CHEST_METRES: f32 = 1.0;
/// Figures are in order of their places before the last step, so a search takes in the cells this far round an area.
pub(crate) const STEP_MARGIN_METRES: f32 = 1.1 * MAX_STEP_METRES;
/// The rows of cells that are searched together: as many as lie about a crate.
const ROWS: usize = 4;

/// One figure, as of the last tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Figure {
    /// Its id, which never changes.
    pub id: u32,
    /// Its index into [`Settings::groups`](crate::Settings::groups).
    pub group: usize,
    /// Its index into its group's [`states`](crate::Group::states).
    pub state: usize,
    /// The point of the ground under it, as `[x, y, z]` in metres.
    pub position: [f32; 3],
    /// Its heading in radians, from -π to π. It faces (sin, 0, cos) of this.
    pub yaw: f32,
    /// How it walks, as `[x, z]` in metres a second.
    pub velocity: [f32; 2],
    /// The length of that.
    pub speed: f32,
    /// The [clip](crate::Gait::clip) that it plays most of.
    pub clip: u8,
    /// How far it is through that clip, from 0 to 1.
    pub phase: f32,
    /// Its own tint or else its group's, as it is drawn: to the nearest of six levels in each channel.
    pub tint: Option<[u8; 3]>,
}

/// Where a ray meets a figure.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The figure.
    pub figure: Figure,
    /// How far along the ray, in metres.
    pub distance: f32,
}

impl Crowd {
    /// Every figure, in an order that changes from tick to tick.
    pub fn figures(&self) -> impl ExactSizeIterator<Item = Figure> {
        let cells = self.figures.latest().cells();
        let mut slot = 0;
        (0..self.figures.count()).map(move |_| {
            slot += 1 + cells[slot..].iter().take_while(|&&cell| cell == GONE).count();
            self.figure_in(slot - 1)
        })
    }

    /// The figures that are `wanted`, by their ids, their feet and their groups' heights. Only those are read whole.
    #[doc(hidden)]
    pub fn figures_where(
        &self,
        wanted: impl Fn(u32, [f32; 3], f32) -> bool,
    ) -> impl Iterator<Item = Figure> {
        let figures = self.figures.latest().reader();
        let is_wanted = move |&slot: &usize| {
            let tag = figures.tag[slot];
            let height = || self.context.groups.height[GroupId::of_tag(tag).0];
            figures.cell[slot] != GONE
                && wanted(FigureId::of_tag(tag).0, figures.feet(slot).into(), height())
        };
        (0..self.figures.slots).filter(is_wanted).map(|slot| self.figure_in(slot))
    }

    /// The figure that has an id. Finding it is a binary search.
    pub fn figure(&self, id: u32) -> Option<Figure> {
        self.figures.find(FigureId(id)).map(|slot| self.figure_in(slot))
    }

    /// The figure that one has in mind: the one that it has been [ordered](crate::Order) to attack, or else the nearest
    /// of the goal that its state names, if that is a group or its enemies.
    pub fn target(&self, id: u32) -> Option<u32> {
        let slot = self.figures.find(FigureId(id))?;
        let record = self.orders.guidance.of(FigureId(id));
        if record.squad != 0 && record.victim != u32::MAX {
            return Some(FigureId::of_tag(record.victim))
                .filter(|&it| self.figures.holds(it))
                .map(|it| it.0);
        }

        let PassContext { groups, state_tables, goals, .. } = &self.context;
        let figure = self.figures.figure(slot);
        let state = &state_tables.states[groups.state_row(Scalar, &figure).first() as usize];
        let mut named = state.goal.into_iter().chain(state.goals());
        let bit = named.find_map(|goal| Some(goals.quarry_bit[goal]).filter(|&bit| bit != 0))?;
        let is_quarry =
            |other: &Figure| other.id != id && groups.quarry_bits[other.group] & bit != 0;
        Some(self.nearest(self.figures.feet(slot).xz().into(), f32::MAX, is_quarry)?.id)
    }

    /// The name of a figure's state. In a group with no states it is `walk` or `idle`.
    pub fn state_name(&self, figure: &Figure) -> &str {
        let group = self.context.settings.groups.get(figure.group);
        match group.and_then(|group| group.states.get(figure.state)) {
            Some(state) => &state.name,
            None if figure.speed < WALKING_SPEED => "idle",
            None => "walk",
        }
    }

    /// One of [`Settings::columns`](crate::Settings::columns), indexed by id.
    pub fn column(&self, column: usize) -> Option<&[f32]> {
        self.values.all().get(column).map(Vec::as_slice)
    }

    /// The figures whose centres are within `radius` of a point on the ground, on any floor.
    pub fn within(&self, centre: [f32; 2], radius: f32) -> impl Iterator<Item = Figure> {
        let is_within = move |place: Vec2| place.distance(centre.into()) <= radius;
        let found = self.figures_in(Rect::point(centre).grown(radius), is_within);
        found.map(|figure| self.describe(&figure))
    }

    /// The same, but only those whose feet are within about half their height of `y`, and so on that floor.
    pub fn within_on_floor(
        &self,
        [x, y, z]: [f32; 3],
        radius: f32,
    ) -> impl Iterator<Item = Figure> {
        self.within([x, z], radius).filter(move |figure| self.is_level_with(figure, y))
    }

    /// The figure nearest to `[x, y, z]` on its floor, of those within `max_distance` that are `wanted`.
    pub fn nearest_on_floor(
        &self,
        [x, y, z]: [f32; 3],
        max_distance: f32,
        mut wanted: impl FnMut(&Figure) -> bool,
    ) -> Option<Figure> {
        self.nearest([x, z], max_distance, |figure| self.is_level_with(figure, y) && wanted(figure))
    }

    fn is_level_with(&self, figure: &Figure, y: f32) -> bool {
        !self.context.level.has_mesh()
            || (figure.position[1] - y).abs() < self.context.groups.level_metres[figure.group]
    }

    /// The figure nearest to a point on any floor, of those within `max_distance` that are `wanted`.
    pub fn nearest(
        &self,
        to: [f32; 2],
        max_distance: f32,
        mut wanted: impl FnMut(&Figure) -> bool,
    ) -> Option<Figure> {
        let away = |point: Vec2| point.distance(to.into());
        let corners = self.context.level.ground.corners().map(|corner| away(corner.into()));
        let furthest = corners.into_iter().fold(0.0, f32::max).min(max_distance);
        let mut radius = self.context.cells.sight_metres().min(furthest);
        loop {
            let found = self.within(to, radius).filter(&mut wanted);
            let away = |figure: &Figure| away(Vec3::from(figure.position).xz());
            let nearest = found.min_by(|a, b| away(a).total_cmp(&away(b)).then(a.id.cmp(&b.id)));
            if nearest.is_some() || radius >= furthest {
                return nearest;
            }
            radius = (2.0 * radius).min(furthest);
        }
    }

    /// The first figure that a ray meets within `max_distance`, of those that are `wanted`. A figure is
    /// an upright cylinder of its group's radius and height. Walls do not stop the ray: see
    /// [`is_in_sight`](Self::is_in_sight).
    pub fn cast_ray(
        &self,
        origin: [f32; 3],
        direction: [f32; 3],
        max_distance: f32,
        mut wanted: impl FnMut(&Figure) -> bool,
    ) -> Option<Hit> {
        let origin = Some(Vec3::from(origin)).filter(|origin| origin.is_finite())?;
        let ray = Ray { origin, direction: Vec3::from(direction).try_normalize()? };
        let widest = self.context.settings.groups.iter().map(|it| it.radius).fold(0.0, f32::max);
        let Rect { min, max } = self.context.level.ground.grown(widest);
        let over_ground = ray.between(0, min[0], max[0]).meet(ray.between(2, min[1], max[1]));
        let RayInterval { from, to } =
            over_ground.meet(RayInterval { from: 0.0, to: max_distance.min(f32::MAX) });

        let stretches =
            ((to - from) * ray.direction.xz().length() / STRETCH_METRES).ceil().max(1.0);
        let end = |stretch: u32| from + (to - from) * (stretch as f32 / stretches);
        let mut first: Option<Hit> = None;
        for stretch in (0..stretches as u32).take_while(|_| from <= to) {
            let [near, far] = [stretch, stretch + 1].map(|it| ray.at(end(it)).xz().into());
            for figure in self.figures_in(Rect::between(near, far).grown(widest), |_| true) {
                let figure = self.describe(&figure);
                let group = &self.context.settings.groups[figure.group];
                let height = group.height * instance::scale(figure.id);
                let inside = ray.in_cylinder(figure.position.into(), group.radius, height);
                let limit = first.map_or(to, |first| first.distance);
                let inside = inside.meet(RayInterval { from: 0.0, to: limit });
                if inside.from < inside.to && wanted(&figure) {
                    first = Some(Hit { figure, distance: inside.from });
                }
            }
            if first.is_some_and(|first| first.distance <= end(stretch + 1)) {
                break;
            }
        }
        first
    }

    /// The floor where a ray first meets the level or an obstacle, as `[x, y, z]`. For a wall that is the floor at its
    /// foot or its top, whichever is nearer. Figures do not stop the ray.
    pub fn cast_ray_at_level(&self, origin: [f32; 3], direction: [f32; 3]) -> Option<[f32; 3]> {
        let origin = Some(Vec3::from(origin)).filter(|origin| origin.is_finite())?;
        let ray = Ray { origin, direction: Vec3::from(direction).try_normalize()? };
        let level = &self.context.level;
        let Rect { min, max } = level.ground;
        let over_ground = ray.between(0, min[0], max[0]).meet(ray.between(2, min[1], max[1]));
        let RayInterval { from, to } = over_ground
            .meet(ray.between(1, -LEVEL_METRES, LEVEL_METRES))
            .meet(RayInterval { from: 0.0, to: f32::MAX });

        // One that comes to the ground's edge from underneath has missed it.
        let start =
            Some(ray.at(from)).filter(|&start| from < to && !level.surfaces.cut(start, start))?;
        let point =
            |step: u32| start + ray.direction * (step as f32 * PICKING_METRES).min(to - from);
        let mut steps = 0..((to - from) / PICKING_METRES).ceil() as u32;
        let Vec3 { x, y, z } =
            steps.find_map(|step| level.first_cut(point(step), point(step + 1)))?;
        Some([x, self.floor_height([x, y, z]), z])
    }

    /// Whether the straight line between two points of the ground meets no obstacle or wall. It runs a metre
    /// above the highest floor at each end.
    pub fn is_clear(&self, from: [f32; 2], to: [f32; 2]) -> bool {
        let [from, to] = [from, to].map(|[x, z]| [x, self.ground_height([x, z]) + CHEST_METRES, z]);
        let is_shut_off = || {
            self.context.level.is_shut_off(
                Body { radius: 0.0, mobility: 0 },
                Vec3::from(from) - Vec3::Y * CHEST_METRES,
                to.into(),
            )
        };
        self.is_in_sight(from, to) && !is_shut_off()
    }

    /// Whether the straight line between two points in the air meets no obstacle, wall or floor.
    pub fn is_in_sight(&self, from: [f32; 3], to: [f32; 3]) -> bool {
        self.context.level.is_in_sight(from.into(), to.into())
    }

    /// About the nearest point at which a figure of a group fits between the obstacles, within 256 m.
    pub fn nearest_room(&self, group: usize, at: [f32; 2]) -> Option<[f32; 2]> {
        Some(self.context.level.nearest_room(self.body(group)?, at.into(), None)?.xz().into())
    }

    /// The same as `[x, y, z]`, on the floor that is nearest to such a point if that has room near by.
    pub fn nearest_room_on_floor(&self, group: usize, [x, y, z]: [f32; 3]) -> Option<[f32; 3]> {
        self.context.level.nearest_room(self.body(group)?, Vec2::new(x, z), Some(y)).map(Vec3::into)
    }

    fn body(&self, group: usize) -> Option<Body> {
        (group < self.context.settings.groups.len())
            .then(|| self.context.groups.body(GroupId(group)))
    }

    /// Whether the level has a mesh, and so may have one floor above another.
    pub fn has_floors(&self) -> bool {
        self.context.level.has_mesh()
    }

    /// The height of the highest floor at a point.
    pub fn ground_height(&self, at: [f32; 2]) -> f32 {
        self.context.level.height(at.into(), None)
    }

    /// The height of the floor that is nearest to `[x, y, z]`.
    pub fn floor_height(&self, [x, y, z]: [f32; 3]) -> f32 {
        self.context.level.height(Vec2::new(x, z), Some(y))
    }

    pub(crate) fn figure_in(&self, slot: usize) -> Figure {
        self.describe(&self.figures.figure(slot))
    }

    fn describe(&self, figure: &FigureLanes<Scalar>) -> Figure {
        let mix = ClipSampler::now(&self.context, self.figures.ticks).mix(figure.phase, figure);
        let cursor = mix.first.cursor.first();
        let own_tint = figure.flags.first() & flag::TINT;
        let tint =
            if own_tint != 0 { own_tint } else { self.context.groups.tint[figure.group_id().0] };
        Figure {
            tint: instance::tint_colour((tint >> instance::ID_BITS) as u8),
            id: figure.id.first(),
            group: figure.group_id().0,
            state: figure.state.first() as usize,
            position: [figure.position.x, figure.y, figure.position.z],
            yaw: figure.turns() * TAU,
            velocity: [figure.velocity.x, figure.velocity.z],
            speed: figure.velocity.length(),
            clip: (cursor >> PHASE_BITS) as u8,
            phase: (cursor & PHASE_MASK) as f32 / (1 << PHASE_BITS) as f32,
        }
    }

    /// The figures whose centres are in an area and are `wanted`.
    pub(crate) fn figures_in(
        &self,
        area: Rect,
        wanted: impl Fn(Vec2) -> bool,
    ) -> impl Iterator<Item = FigureLanes<Scalar>> {
        if let Some(rows) = self.figures.fetch_area(area, &wanted) {
            return Either::Left(rows.into_iter().map(figure_of));
        }
        let figures = self.figures.latest().reader();
        let slots = self.host_slots_in(area).filter(move |&slot| wanted(figures.feet(slot).xz()));
        Either::Right(slots.map(move |slot| figures.figure(Scalar, slot)))
    }

    /// The slots of those in an area, from the host's columns.
    pub(crate) fn host_slots_in(&self, area: Rect) -> impl Iterator<Item = usize> {
        let grid = self.context.cells.grid;
        let per_storey = self.context.cells.per_storey();
        let sorted = self.figures.host().previous.cells();
        let figures = self.figures.latest().reader();
        let reach = area.grown(STEP_MARGIN_METRES);
        let first = grid.cell_at(reach.min);
        let last = grid.cell_at(reach.max);
        let rows_of = move |storey: u32| {
            (first[1]..=last[1]).step_by(ROWS).map(move |row| (storey * per_storey, row))
        };
        let in_order =
            (0..self.context.cells.storeys()).flat_map(rows_of).flat_map(move |(storey, row)| {
                let rows: [u32; ROWS] = std::array::from_fn(|next| last[1].min(row + next as u32));
                let starts = first_slots(
                    sorted,
                    rows.map(|row| storey + grid.index([first[0], row]) as u32),
                );
                for column in [figures.x, figures.y, figures.z] {
                    for &start in starts.iter() {
                        prefetch(column.as_ptr().wrapping_add(start));
                    }
                }
                starts.into_iter().zip(row..=last[1]).flat_map(move |(start, row)| {
                    let last_cell = storey + grid.index([last[0], row]) as u32;
                    (start..sorted.len()).take_while(move |&slot| sorted[slot] <= last_cell)
                })
            });
        // Each column that need not be read is a cache miss the fewer for each row.
        let FigureStore { strays, vacant, .. } = &self.figures;
        let is_stray =
            move |slot: usize| !strays.is_empty() && figures.flags[slot] & flag::STRAY != 0;
        let is_vacant = move |slot: usize| !vacant.is_empty() && figures.cell[slot] == GONE;
        let strays = strays.iter().map(|&slot| slot as usize);
        in_order.filter(move |&slot| !is_stray(slot)).chain(strays).filter(move |&slot| {
            let at = [figures.x[slot], figures.z[slot]];
            area.nearest(at) == at && !is_vacant(slot)
        })
    }
}

/// The first slot at or after each cell. The searches go in step, and ask for both
/// places that they may look at next, so that their cache misses overlap.
fn first_slots(sorted: &[u32], cells: [u32; ROWS]) -> [usize; ROWS] {
    let mut slots = [0; ROWS];
    let mut span = sorted.len();
    while span > 0 {
        let step = span.div_ceil(2);
        for (slot, cell) in slots.iter_mut().zip(cells) {
            for next in [*slot, *slot + step] {
                prefetch(sorted.as_ptr().wrapping_add(next + step / 2));
            }
            *slot = select_unpredictable(sorted[*slot + step - 1] < cell, *slot + step, *slot);
        }
        span -= step;
    }
    slots
}

/// A ray, with distances along it in metres.
struct Ray {
    origin: Vec3,
    /// A unit vector.
    direction: Vec3,
}

/// An interval of distances along a ray. It is empty if `to` is the lesser.
#[derive(Clone, Copy)]
struct RayInterval {
    from: f32,
    to: f32,
}

impl RayInterval {
    const ALL: Self = Self { from: f32::NEG_INFINITY, to: f32::INFINITY };
    const NONE: Self = Self { from: f32::INFINITY, to: f32::NEG_INFINITY };

    fn meet(self, other: Self) -> Self {
        Self { from: self.from.max(other.from), to: self.to.min(other.to) }
    }
}

impl Ray {
    fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// Where one coordinate is between two values.
    fn between(&self, axis: usize, low: f32, high: f32) -> RayInterval {
        let start = self.origin[axis];
        let slope = self.direction[axis];
        if slope == 0.0 {
            return if (low..=high).contains(&start) {
                RayInterval::ALL
            } else {
                RayInterval::NONE
            };
        }
        let one = (low - start) / slope;
        let other = (high - start) / slope;
        RayInterval { from: one.min(other), to: one.max(other) }
    }

    fn in_cylinder(&self, feet: Vec3, radius: f32, height: f32) -> RayInterval {
        let towards = (feet - self.origin).xz();
        let level = self.direction.xz();
        let squared = level.length_squared();
        let closest = if squared > 0.0 { towards.dot(level) / squared } else { 0.0 };
        let room = radius * radius - (level * closest).distance_squared(towards);
        if room <= 0.0 {
            return RayInterval::NONE;
        }
        let half = (room / squared).sqrt();
        RayInterval { from: closest - half, to: closest + half }.meet(self.between(
            1,
            feet.y,
            feet.y + height,
        ))
    }
}
