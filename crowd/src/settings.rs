//! What a crowd is made from. Lengths are in metres, and points on the ground are `[x, z]`.

use ae3d_core::instance::MAX_FIGURES;
use serde::{Deserialize, Serialize};

use crate::formation::Formation;
use crate::mesh::LevelMesh;
use crate::rect::Rect;
use crate::relief::Relief;
use crate::state_machine::{Gait, State};
use crate::surfaces::{Mobility, Surfaces};

/// The ground, what stands on it, and who walks there.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Where figures may be, within 8,192 m of the origin along each axis.
    pub ground: Rect,
    /// What figures walk round.
    pub obstacles: Vec<Obstacle>,
    /// The height of the top of each of the first obstacles, where that is known. Sight and projectiles pass over
    /// it, though figures never do.
    pub obstacle_tops: Vec<f32>,
    /// What figures walk over.
    pub slabs: Vec<Slab>,
    /// The height of the ground where no slab is higher. Without one that is 0.
    pub relief: Option<Relief>,
    /// The floors, stairs and walls that stand on the ground. The default has none.
    pub level: LevelMesh,
    /// Where groups head for.
    pub goals: Vec<Goal>,
    /// Lists of goals that are places, for [`Goal::any_of`].
    pub choices: Vec<Vec<usize>>,
    /// Where figures come in as the crowd runs.
    pub sources: Vec<Source>,
    /// The figures. Ids run from 0 through the groups in order.
    pub groups: Vec<Group>,
    /// Ground that figures may walk over, but that none spawns on.
    pub spawn_gaps: Vec<Obstacle>,
    /// The width of the streams in which wanderers cross the ground, leaving about half of it empty. They take no
    /// account of obstacles. With none, the default, wanderers spread evenly.
    pub currents: Option<f32>,
    /// Room for this many more figures, for [`Crowd::spawn`](crate::Crowd::spawn). The default is 1,024.
    pub spare: usize,
    /// Past this many corpses, the oldest quarter of them go. The default is 4,194,304.
    pub max_corpses: usize,
    /// Numbers of your own that every figure has, such as its health, each given as its first value.
    pub columns: Vec<f32>,
    /// Decides where figures spawn, how they wander and their luck. The default is 1.
    pub seed: u64,
    /// The fixed rate of the simulation. The default is 60.
    pub ticks_per_second: f32,
    /// Figures separate and steer every n-th tick, and coast in between. With 0 they steer every
    /// tick and walk through one another. The default is 1.
    pub separate_every: u32,
    /// Runs the scalar reference kernels, which give the same bits more slowly.
    pub scalar: bool,
}

impl Settings {
    /// Empty ground.
    pub fn new(ground: Rect) -> Self {
        Self {
            ground,
            obstacles: Vec::new(),
            obstacle_tops: Vec::new(),
            slabs: Vec::new(),
            relief: None,
            level: LevelMesh::default(),
            goals: Vec::new(),
            choices: Vec::new(),
            sources: Vec::new(),
            groups: Vec::new(),
            spawn_gaps: Vec::new(),
            currents: None,
            spare: 1024,
            max_corpses: 1 << 22,
            columns: Vec::new(),
            seed: 1,
            ticks_per_second: 60.0,
            separate_every: 1,
            scalar: false,
        }
    }

    /// The height at which a person would stand, pavements aside: on the floor nearest to `y`, or with none on
    /// the highest. It is for placing things before there is a crowd to ask.
    pub fn floor_height(&self, at: [f32; 2], y: Option<f32>) -> f32 {
        self.surfaces().floor_height(
            Mobility::new(MAX_SLOPE_DEGREES, MAX_STEP, HEIGHT),
            at.into(),
            y,
        )
    }

    pub(crate) fn surfaces(&self) -> Surfaces {
        Surfaces { mesh: self.level.clone(), relief: self.relief.clone() }
    }

    pub(crate) fn figure_count(&self) -> usize {
        self.groups.iter().fold(0, |sum, group| sum.saturating_add(group.count))
    }

    pub(crate) fn capacity(&self) -> usize {
        let to_come = self.sources.iter().filter_map(|source| source.count);
        to_come
            .chain([self.spare])
            .fold(self.figure_count(), usize::saturating_add)
            .min(MAX_FIGURES)
    }

    /// The radius of the widest bodies but for a few *giants*.
    pub(crate) fn common_radius(&self) -> f32 {
        const FIGURES_PER_GIANT: usize = 32;
        const LEAST_GIANT: f32 = 1.3;
        let transitions =
            || self.groups.iter().flat_map(|it| &it.states).flat_map(|it| &it.transitions);
        let is_endless = |group: usize| {
            transitions().any(|it| it.join == Some(group))
                || self.sources.iter().any(|it| it.group == group && it.count.is_none())
        };
        let mut widest_first: Vec<usize> = (0..self.groups.len()).collect();
        widest_first.sort_by(|&a, &b| self.groups[b].radius.total_cmp(&self.groups[a].radius));

        let mut allowed = self.figure_count() / FIGURES_PER_GIANT;
        for group in widest_first {
            let to_come =
                self.sources.iter().filter(|it| it.group == group).filter_map(|it| it.count);
            let count = to_come.fold(self.groups[group].count, usize::saturating_add);
            let radius = self.groups[group].radius;
            if count > allowed || is_endless(group) {
                return if radius * LEAST_GIANT < self.greatest_radius() {
                    radius
                } else {
                    self.greatest_radius()
                };
            }
            allowed -= count;
        }
        self.greatest_radius()
    }

    pub(crate) fn greatest_radius(&self) -> f32 {
        self.groups.iter().map(|group| group.radius).reduce(f32::max).unwrap_or(DEFAULT_RADIUS)
    }
}

/// Something that no figure enters or crosses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Obstacle {
    /// The footprint of a box, which may be as thin as a line.
    Box(Rect),
    /// The corners of a polygon, in either order. It may be concave, and two corners make a thin wall.
    Polygon(Vec<[f32; 2]>),
    /// Several polygons, of which one inside another is a hole.
    Rings(Vec<Vec<[f32; 2]>>),
    /// One of the others, on some floors only: see [`between`](Self::between).
    #[non_exhaustive]
    Between {
        /// The ground that it covers.
        footprint: Box<Obstacle>,
        /// The heights of its bottom and its top.
        heights: [f32; 2],
    },
}

/// The heights of an obstacle that has none of its own.
pub(crate) const EVERY_FLOOR: [f32; 2] = [-1e9, 1e9];

impl Obstacle {
    /// The same footprint between two heights, so that figures pass under it and over it on other floors.
    /// Without this an obstacle blocks every floor.
    #[must_use]
    pub fn between(self, bottom: f32, top: f32) -> Self {
        let footprint = match self {
            Self::Between { footprint, .. } => footprint,
            other => Box::new(other),
        };
        Self::Between { footprint, heights: [bottom, top] }
    }

    /// The ground that it covers, whatever its heights.
    pub fn footprint(&self) -> &Self {
        match self {
            Self::Between { footprint, .. } => footprint,
            other => other,
        }
    }

    pub(crate) fn heights(&self) -> [f32; 2] {
        match self {
            Self::Between { heights, .. } => *heights,
            _ => EVERY_FLOOR,
        }
    }

    pub(crate) fn bounds(&self) -> Rect {
        let around = |corners: &mut dyn Iterator<Item = &[f32; 2]>| {
            corners.map(|&it| Rect::point(it)).reduce(Rect::union).unwrap_or(Rect::point([0.0; 2]))
        };
        match self {
            Self::Box(area) => *area,
            Self::Polygon(ring) => around(&mut ring.iter()),
            Self::Rings(rings) => around(&mut rings.iter().flatten()),
            Self::Between { footprint, .. } => footprint.bounds(),
        }
    }
}

/// A level piece of raised ground, such as a pavement. Where slabs overlap, the highest counts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slab {
    /// Its footprint.
    pub area: Rect,
    /// The height of its top above `floor`, 0 or more.
    pub height: f32,
    /// The height of the floor that it is laid on. The default is 0.
    pub floor: f32,
}

impl Slab {
    /// A slab with its top at `height`.
    pub fn new(area: Rect, height: f32) -> Self {
        Self { area, height, floor: 0.0 }
    }
}

/// A place that groups head for. [`Crowd::move_goal`](crate::Crowd::move_goal) moves it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Goal {
    /// Where it is. Figures get as near as they can to a goal in a wall or off the ground.
    pub at: [f32; 2],
    /// It is on the floor nearest to this height. With none, the default, it is on the highest.
    pub floor: Option<f32>,
    /// The size of an area about `at`, which figures spread into. The default is a point.
    pub size: [f32; 2],
    /// Figures that reach it leave the crowd.
    pub exit: bool,
    /// Figures stop at about this distance, along their route.
    pub arrival_radius: f32,
    /// Figures do not spawn within the arrival radius, and walk out when they find themselves well
    /// inside it.
    pub keep_clear: bool,
    /// The goal is the nearest figure of this group, and the other fields play no part.
    pub group: Option<usize>,
    /// The goal is the nearest figure of any other team than this, and the other fields play no part.
    pub enemies_of: Option<u8>,
    /// The goal is whichever is quickest to reach of this one of [`Settings::choices`], and the other fields
    /// play no part.
    pub choice: Option<usize>,
}

impl Goal {
    /// A place to gather at, with an arrival radius of 1 m.
    pub fn fixed(at: [f32; 2]) -> Self {
        Self {
            at,
            floor: None,
            size: [0.0; 2],
            exit: false,
            arrival_radius: 1.0,
            keep_clear: false,
            group: None,
            enemies_of: None,
            choice: None,
        }
    }

    /// An area to gather in.
    pub fn area(area: Rect) -> Self {
        Self { size: area.size(), arrival_radius: 0.0, ..Self::fixed(area.centre()) }
    }

    /// Something to surround, such as a camera: figures keep clear, at a radius of 3.5 m.
    pub fn hunted(at: [f32; 2]) -> Self {
        Self { arrival_radius: 3.5, keep_clear: true, ..Self::fixed(at) }
    }

    /// Whichever figure of a group is nearest, to chase or to flee. At most 32 groups and teams can be goals.
    pub fn nearest_of(group: usize) -> Self {
        Self { group: Some(group), ..Self::fixed([0.0; 2]) }
    }

    /// Whichever figure is nearest of those whose [team](Group::team) is another than this.
    pub fn nearest_enemy_of(team: u8) -> Self {
        Self { enemies_of: Some(team), ..Self::fixed([0.0; 2]) }
    }

    /// Whichever goal of one of [`Settings::choices`] is quickest to reach, jams counted.
    pub fn any_of(choice: usize) -> Self {
        Self { choice: Some(choice), ..Self::fixed([0.0; 2]) }
    }

    /// The same goal on the floor nearest to a height.
    #[must_use]
    pub fn on_floor(self, y: f32) -> Self {
        Self { floor: Some(y), ..self }
    }

    /// The same goal as a way out of the crowd.
    #[must_use]
    pub fn exit(self) -> Self {
        Self { exit: true, ..self }
    }

    pub(crate) fn is_place(&self) -> bool {
        self.quarry().is_none() && self.choice.is_none()
    }
}

/// An area in which figures of a group come in, at a steady rate as room allows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Source {
    /// An index into [`Settings::groups`].
    pub group: usize,
    /// Where they appear.
    pub area: Rect,
    /// Picks the area's floor, as [`Group::floor`] does.
    pub floor: Option<f32>,
    /// In figures a second.
    pub rate: f32,
    /// How many come in all. The crowd keeps room for them. With none, the default, they go on coming
    /// while it has [spare](Settings::spare) room.
    pub count: Option<usize>,
    /// The time at which the first comes, in seconds. The default is 0.
    pub start_seconds: f32,
}

impl Source {
    /// A source that never runs dry.
    pub fn new(group: usize, area: Rect, rate: f32) -> Self {
        Self { group, area, floor: None, rate, count: None, start_seconds: 0.0 }
    }
}

/// A person.
pub(crate) const DEFAULT_RADIUS: f32 = 0.2;
/// The ground that a body of that radius covers, in the whole numbers that congestion is counted in.
pub(crate) const DEFAULT_BULK: f32 = 256.0;
const HEIGHT: f32 = 1.8;
const KILOGRAMS: f32 = 75.0;
const MAX_SLOPE_DEGREES: f32 = 45.0;
const MAX_STEP: f32 = 0.4;

/// Figures that share a body, a goal and a way of walking.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Group {
    /// How many there are.
    pub count: usize,
    /// Where they spawn, evenly over the free ground. Areas may overlap one another and obstacles.
    /// Groups whose areas overlap mingle.
    pub areas: Vec<Rect>,
    /// Each area is on the floor that is nearest to this height at its centre, or with none, the default, on
    /// the highest. It takes in what is level with that, or what slopes on from it under the open sky.
    pub floor: Option<f32>,
    /// They stand in a block of ranks about each area's centre, and are not scattered. The default is none.
    pub formation: Option<Formation>,
    /// They start facing (sin, 0, cos) of this angle. By default a formation faces +Z, and others the way they go.
    pub yaw: Option<f32>,
    /// Groups of different teams are enemies. One with none, the default, is nobody's.
    pub team: Option<u8>,
    /// With none, the default, only a [transition](crate::Transition::dies) or a program kills them.
    pub health: Option<Health>,
    /// In kilograms: of two that press on each other, the lighter gives way more. The default is 75 at the default
    /// radius, and grows with the square of that.
    pub mass: Option<f32>,
    /// The radius of a body. The default is 0.2.
    pub radius: f32,
    /// The height of a body, and so of the lowest ceiling that it passes under. The default is 1.8.
    pub height: f32,
    /// The steepest floor that it walks on, in degrees up to 85. The default is 45.
    pub max_slope: f32,
    /// The highest step that it takes, up or down. The default is 0.4.
    pub max_step: f32,
    /// The mean speed on open ground, in metres a second. The default is 1.34.
    pub speed: f32,
    /// A figure is up to this fraction faster or slower than the mean. The default is 0.15.
    pub speed_spread: f32,
    /// An index into [`Settings::goals`]. With none, the default, the figures wander.
    pub goal: Option<usize>,
    /// Which of the renderer's figures draws them. The default is 0.
    pub kind: u8,
    /// An sRGB colour that tints every figure that has no tint of its own. The default is none.
    pub tint: Option<[u8; 3]>,
    /// The walks, of which each figure picks one by its id. The default is clip 0, 1.3 m in 1 s.
    pub gaits: Vec<Gait>,
    /// The clip that a figure fades to as it stops. Its stride is not used. With none, the default,
    /// the walk freezes.
    pub idle: Option<Gait>,
    /// The clips, of which a figure dies with one. With none, the default, its corpse keeps its last pose.
    pub deaths: Vec<Gait>,
    /// Its behaviour: up to 256 states, of which a figure starts in the first. With none, the default,
    /// the figures seek their goal.
    pub states: Vec<State>,
    /// Further models. By its id, each figure is either the group's own or one of these. The default is none.
    pub variants: Vec<Variant>,
    /// The keys that the engine has loaded its figures from, if it joined a scene that was running.
    #[doc(hidden)]
    pub loaded_from: Option<String>,
}

/// The life that a group's figures have. One dies when that is 0 or less.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Health {
    /// One of [`Settings::columns`].
    pub column: usize,
    /// What a figure starts with, in place of the column's own first value.
    pub start: f32,
}

impl Health {
    /// So much, in a column.
    pub fn new(column: usize, start: f32) -> Self {
        Self { column, start }
    }
}

/// Another model for some of a group's figures, with that model's own clips.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Variant {
    /// In place of [`Group::kind`].
    pub kind: u8,
    /// In place of [`Group::gaits`].
    pub gaits: Vec<Gait>,
    /// In place of [`Group::idle`].
    pub idle: Option<Gait>,
    /// In place of [`Group::deaths`].
    pub deaths: Vec<Gait>,
    /// In place of each state's [`clips`](State::clips), in order. States past the end play the gaits.
    pub state_clips: Vec<Vec<Gait>>,
}

impl Variant {
    /// A model that walks in every state.
    pub fn new(kind: u8, gaits: Vec<Gait>) -> Self {
        Self { kind, gaits, idle: None, deaths: Vec::new(), state_clips: Vec::new() }
    }
}

impl Group {
    /// `count` wanderers, spread over `areas`.
    pub fn new(count: usize, areas: impl IntoIterator<Item = Rect>) -> Self {
        Self {
            count,
            areas: areas.into_iter().collect(),
            floor: None,
            formation: None,
            yaw: None,
            team: None,
            health: None,
            mass: None,
            radius: DEFAULT_RADIUS,
            height: HEIGHT,
            max_slope: MAX_SLOPE_DEGREES,
            max_step: MAX_STEP,
            speed: 1.34,
            speed_spread: 0.15,
            goal: None,
            kind: 0,
            tint: None,
            gaits: vec![Gait::new(0, 1.3, 1.0)],
            idle: None,
            deaths: Vec::new(),
            states: Vec::new(),
            variants: Vec::new(),
            loaded_from: None,
        }
    }

    pub(crate) fn kilograms(&self) -> f32 {
        let size = self.radius / DEFAULT_RADIUS;
        self.mass.unwrap_or(KILOGRAMS * size * size)
    }

    /// Its yaw, in turns.
    pub(crate) fn turns(&self) -> f32 {
        (self.yaw.unwrap_or(0.0) / std::f32::consts::TAU).fract()
    }

    pub(crate) fn mobility(&self) -> Mobility {
        Mobility::new(self.max_slope, self.max_step, self.height)
    }
}
