//! Spreading figures evenly over the free ground.
//!
//! One [pattern](super::pattern) tiles the whole ground. A *layer* is one of its points in every tile, and
//! a group takes layer after layer within its areas until its count is met. Where earlier groups
//! stand, a later one starts from the layer at which they stopped, and so fills the gaps between them.

use ae3d_core::random::Random;
use ae3d_jobs::Pool;
use glam::Vec3;

use super::ground::{SpawnArea, SpawnGround};
use super::pattern::{PATTERN, POINTS};
use crate::context::{PassContext, RandomStream};
use crate::currents::Currents;
use crate::error::{Error, Item};
use crate::grid::Grid;
use crate::id::GroupId;
use crate::rect::Rect;
use crate::settings::{DEFAULT_RADIUS, Group};
use crate::state_tables::steering;

/// The part of the pattern that the densest ground is meant to use. The rest allows for a poor estimate.
const PATTERN_USED: f32 = 0.7;
/// Above this many figures of the default radius a square metre they cannot be kept apart, and are
/// thrown down at random.
const CRUSH_DENSITY: f32 = 8.0;
/// The distance between the points at which an area is searched for any room at all, if there are not
/// too many of them.
const SEARCH_METRES: f32 = 0.1;
const MAX_SEARCH_POINTS: f32 = 2048.0 * 2048.0;
/// The tries that a figure thrown at random has at finding room.
const THROWS: u32 = 256;
/// The most layers that are laid out side by side, and the figures that are thrown by one task.
const LAYERS_AT_ONCE: usize = 32;
const THROWN_AT_ONCE: usize = 4096;

/// The ground that one group spawns on.
pub(super) struct SpawnRegion<'a> {
    /// The centre and the radius of each goal that figures keep clear of.
    clearings: Vec<(Vec3, f32)>,
    group: &'a Group,
    /// Those that it starts in, if it wanders over the whole ground.
    currents: Option<&'a Currents>,
    /// The parts of its areas that are on the ground.
    pub areas: Vec<SpawnArea<'a>>,
    /// For each of those, its free square metres and those of the areas before it.
    free: Vec<f32>,
    /// Somewhere with room, for a figure that finds none.
    fallback: Vec3,
    /// The layers that it has taken.
    layers: usize,
}

/// Each group's places, unless it has a formation.
pub(super) fn scatter(
    pool: &Pool,
    context: &PassContext,
    regions: &mut [SpawnRegion],
) -> Vec<Vec<Vec3>> {
    let even = || regions.iter().filter(|region| region.is_even());
    let among = |region: &SpawnRegion| {
        even().filter(|it| it.meets(region)).map(SpawnRegion::density).sum::<f32>()
    };
    let densest = even().map(among).fold(f32::MIN_POSITIVE, f32::max);
    let tile_metres = (PATTERN_USED * POINTS as f32 / densest).sqrt();

    let random = context.random(RandomStream::SpawnPlace);
    let mut all = Vec::new();
    for index in 0..regions.len() {
        let (earlier, [region, ..]) = regions.split_at_mut(index) else { break };
        if region.group.formation.is_some() {
            all.push(Vec::new());
            continue;
        }
        let mut places = Vec::with_capacity(region.group.count);
        if region.is_even() {
            let earlier: Vec<&SpawnRegion> =
                earlier.iter().filter(|other| other.layers > 0 && other.meets(region)).collect();
            region.layers =
                region.lay(pool, &BlueNoiseTiling { tile_metres, random }, &earlier, &mut places);
        }
        let laid = places.len();
        places.resize(region.group.count, region.fallback);
        pool.for_each_chunk(&mut places[laid..], THROWN_AT_ONCE, |start, places| {
            for (figure, place) in (start as u32..).zip(places) {
                *place = region.throw(random.fork(index as u32).fork(figure));
            }
        });
        all.push(places);
    }
    all
}

/// The blue-noise pattern, repeated over the ground.
struct BlueNoiseTiling {
    tile_metres: f32,
    random: Random,
}

impl BlueNoiseTiling {
    /// The points of a layer that lie in an area. Of two areas that share a side, one has a point on it.
    fn points(&self, layer: usize, area: Rect) -> impl Iterator<Item = [f32; 2]> {
        let [along_x, along_z] = [0, 1].map(|axis| {
            let side = self.tile_metres;
            let shift = self.random.fraction(axis as u32);
            let offset = PATTERN[layer][axis] + shift;
            let first = (area.min[axis] / side - offset).ceil() as i32;
            let end = (area.max[axis] / side - offset).ceil() as i32;
            (first..end).map(move |tile| (tile as f32 + offset) * side)
        });
        along_z.flat_map(move |z| along_x.clone().map(move |x| [x, z]))
    }
}

/// A part of a plot's area, in all of which earlier plots have taken the same layers.
#[derive(Clone, Copy)]
struct SpawnPatch {
    area: usize,
    bounds: Rect,
    first_layer: usize,
}

impl SpawnPatch {
    /// Cuts it along the sides of the plots that reach into it, until each of them covers a part or misses it.
    fn split(mut self, earlier: &[&SpawnRegion], patches: &mut Vec<Self>) {
        let bounds = self.bounds;
        let mut partial = Vec::new();
        for &region in earlier {
            if region.areas.iter().any(|area| area.bounds.contains(bounds)) {
                self.first_layer += region.layers;
            } else if region.areas.iter().any(|area| area.bounds.overlaps(bounds)) {
                partial.push(region);
            }
        }
        let Some(middle) = partial.get(partial.len() / 2) else { return patches.push(self) };

        let areas =
            middle.areas.iter().map(|area| area.bounds).filter(|area| area.overlaps(bounds));
        let mut sides =
            areas.flat_map(|it| [(0, it.min[0]), (0, it.max[0]), (1, it.min[1]), (1, it.max[1])]);
        let cut = sides.find(|&(axis, side)| bounds.min[axis] < side && side < bounds.max[axis]);
        let (axis, side) = cut.expect("an area that covers only a part has a side inside");
        let [mut low, mut high] = [self; 2];
        low.bounds.max[axis] = side;
        high.bounds.min[axis] = side;
        low.split(&partial, patches);
        high.split(&partial, patches);
    }
}

impl<'a> SpawnRegion<'a> {
    pub fn new(
        context: &'a PassContext,
        ground: &'a SpawnGround,
        index: usize,
    ) -> Result<Self, Error> {
        let PassContext { settings, goals, groups, .. } = context;
        let group = &settings.groups[index];
        let clear =
            goals.ids().filter(|&goal| goals.get(goal).keep_clear && goals.get(goal).is_place());
        let clearings =
            clear.map(|goal| (goals.centre(goal), goals.get(goal).arrival_radius)).collect();
        let first_steering = context.state_tables.steering[groups.first_state_row[index] as usize];
        let roams = first_steering & steering::WANDERS != 0
            && group.areas.iter().any(|area| area.contains(settings.ground.grown(-group.radius)));
        let mut region = Self {
            clearings,
            group,
            currents: context.currents.as_ref().filter(|_| roams),
            areas: Vec::new(),
            free: Vec::new(),
            fallback: Vec3::ZERO,
            layers: 0,
        };
        for (number, &bounds) in group.areas.iter().enumerate().filter(|_| group.count > 0) {
            let item = Item::Area { group: index, area: number };
            let area = ground.area(item, groups.body(GroupId(index)), bounds, group.floor)?;
            if group.formation.is_some() {
                region.areas.push(area);
                continue;
            }
            region.fallback = find_room(&area).ok_or(Error::InsideObstacles(item))?;
            region.areas.push(area);

            let area = &region.areas[number];
            let free =
                PATTERN.iter().filter_map(|&unit| region.takes(number, area.point(unit))).count();
            let [width, depth] = area.bounds.size();
            // An area that is a line or a point has a share, which counts only when there is no better.
            let square_metres = (width * depth * free as f32 / POINTS as f32).max(1e-6);
            region.free.push(region.free.last().unwrap_or(&0.0) + square_metres);
        }
        Ok(region)
    }

    fn density(&self) -> f32 {
        self.free.last().map_or(0.0, |free| self.group.count as f32 / free)
    }

    fn is_even(&self) -> bool {
        let size = self.group.radius / DEFAULT_RADIUS;
        self.group.count > 0
            && self.group.formation.is_none()
            && self.density() * size * size < CRUSH_DENSITY
    }

    fn meets(&self, other: &Self) -> bool {
        self.areas.iter().any(|own| other.areas.iter().any(|it| it.meets(own)))
    }

    /// Where a figure stands at a point of one of the areas, if it may. Where they overlap, the first has it.
    fn takes(&self, area: usize, at: [f32; 2]) -> Option<Vec3> {
        if self.areas[..area].iter().any(|earlier| earlier.bounds.holds(at)) {
            return None;
        }
        let luck = || Random::new(at[0].to_bits().into()).fraction(at[1].to_bits());
        if self.currents.is_some_and(|currents| currents.fullness(at) <= luck()) {
            return None;
        }
        let feet = self.areas[area].feet(at)?;
        self.clearings
            .iter()
            .all(|&(centre, radius)| feet.distance_squared(centre) >= radius * radius)
            .then_some(feet)
    }

    /// Takes layers until the count is met or the pattern runs out, and gives their number.
    fn lay(
        &self,
        pool: &Pool,
        tiling: &BlueNoiseTiling,
        earlier: &[&SpawnRegion],
        out: &mut Vec<Vec3>,
    ) -> usize {
        let mut patches = Vec::new();
        for (number, area) in self.areas.iter().enumerate() {
            SpawnPatch { area: number, bounds: area.bounds, first_layer: 0 }
                .split(earlier, &mut patches);
        }
        let places_in = |layer: usize| {
            let mut places = Vec::new();
            for patch in patches.iter().filter(|patch| patch.first_layer + layer < POINTS) {
                let points = tiling.points(patch.first_layer + layer, patch.bounds);
                places.extend(points.filter_map(|at| self.takes(patch.area, at)));
            }
            places
        };

        let expected_layers = self.density() * tiling.tile_metres * tiling.tile_metres;
        let at_once = (expected_layers.ceil() as usize).clamp(1, LAYERS_AT_ONCE);
        let batches = (0..POINTS).step_by(at_once);
        let layers = batches.flat_map(|first| pool.map(at_once, |next| places_in(first + next)));
        for (layer, mut places) in layers.enumerate() {
            let wanted = self.group.count - out.len();
            if places.len() >= wanted {
                let luck = |at: &Vec3| tiling.random.fork(at.x.to_bits()).word(at.z.to_bits());
                places.sort_by_cached_key(luck);
                out.extend(&places[..wanted]);
                return layer + 1;
            }
            out.extend(places);
        }
        POINTS
    }

    /// A place at random. A goal's clearing is used only when nothing else is left.
    fn throw(&self, random: Random) -> Vec3 {
        let mut fallback = self.fallback;
        for throw in 0..THROWS {
            let [pick, x, z] = [0, 1, 2].map(|draw| random.fraction(3 * throw + draw));
            let share = pick * self.free[self.free.len() - 1];
            let area = self.free.partition_point(|&free| free < share).min(self.areas.len() - 1);
            let at = self.areas[area].point([x, z]);
            if let Some(feet) = self.takes(area, at) {
                return feet;
            }
            fallback = self.areas[area].feet(at).unwrap_or(fallback);
        }
        fallback
    }
}

/// Any place in an area where a body fits.
fn find_room(area: &SpawnArea) -> Option<Vec3> {
    let pitch = SEARCH_METRES.max((area.bounds.square_metres() / MAX_SEARCH_POINTS).sqrt());
    let grid = Grid::covering(area.bounds, [pitch; 2]);
    let fine = (0..grid.cell_count() as u32).map(|cell| grid.centre(grid.cell_of(cell)));
    let mut points = PATTERN.iter().map(|&unit| area.point(unit)).chain(fine);
    points.find_map(|point| area.feet(area.bounds.nearest(point)))
}

#[cfg(test)]
mod tests {
    use ae3d_core::lanes::Isa;

    use super::*;
    use crate::settings::Settings;

    #[test]
    fn a_group_starts_from_the_layer_at_which_any_number_on_its_area_stopped() {
        let mut settings = Settings::new(Rect::new([0.0; 2], [100.0; 2]));
        let [whole, half] = [Rect::new([0.0; 2], [80.0; 2]), Rect::new([20.0, 0.0], [40.0, 80.0])];
        settings.groups = [whole, half].map(|area| Group::new(10, [area])).into();
        let pool = Pool::new(1).unwrap();
        let context = PassContext::new(&pool, &settings, Isa::Scalar);
        let ground = SpawnGround::new(&pool, &settings, &context.level);
        let [on_whole, on_half] = [0, 1].map(|group| SpawnRegion {
            layers: 3,
            ..SpawnRegion::new(&context, &ground, group).unwrap()
        });

        let mut patches = Vec::new();
        let earlier = [[&on_whole; 200], [&on_half; 200]].concat();
        SpawnPatch { area: 0, bounds: whole, first_layer: 0 }.split(&earlier, &mut patches);
        let found: Vec<_> =
            patches.iter().map(|patch| (patch.bounds.max[0], patch.first_layer)).collect();
        assert_eq!(found, [(0.0, 600), (40.0, 1200)]);
    }
}
