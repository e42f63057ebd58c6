//! The tables of a scene file. Lengths are in metres, and points on the ground are `[x, z]`.

use std::path::PathBuf;

use ae3d_data::GroundSurface;
use indexmap::IndexMap;
use serde::Deserialize;

use super::army::{BattleNode, FormationNode, Stance, WeaponNode};
use super::behaviour::{BUILT_IN, BehaviourNode, SOLDIER, WALK, ZOMBIE};
use super::bodies::{CarNode, ExplosionNode, PropNode, RagdollsNode};
use super::one_or_more::{Colours, OneOrMore};
use super::point::Point;
use super::sky::{Sea, Sky};

/// The last of the camera presets, which is an overview.
pub(crate) const AERIAL_VIEW: u8 = 6;

/// Named nodes, in the order of the file.
pub(crate) type Named<T> = IndexMap<String, T>;

/// Every table of a scene, typed.
#[derive(Clone, Debug, Default)]
pub(crate) struct SceneNodes {
    pub sky: Sky,
    pub sea: Option<Sea>,
    pub ground: GroundNode,
    pub city: Option<CityNode>,
    pub street: Option<StreetNode>,
    pub battle: Option<BattleNode>,
    pub obstacles: Named<ObstacleNode>,
    pub doors: Named<DoorNode>,
    pub pavements: Named<PavementNode>,
    pub scenery: Named<SceneryNode>,
    pub lights: Named<LightNode>,
    pub goals: Named<GoalNode>,
    pub columns: Named<ColumnNode>,
    pub behaviours: Named<BehaviourNode>,
    pub crowds: Named<CrowdNode>,
    pub sources: Named<SourceNode>,
    pub cameras: Named<CameraNode>,
    pub ragdolls: RagdollsNode,
    pub props: Named<PropNode>,
    pub cars: Named<CarNode>,
    pub explosions: Named<ExplosionNode>,
}

impl SceneNodes {
    /// Unless a crowd says otherwise, it fights if it has a weapon, hunts a goal that is alive, and walks to any other.
    pub fn behaviour_name<'a>(&self, crowd: &'a CrowdNode) -> &'a str {
        let goal = crowd.goal.as_ref().and_then(|name| self.goals.get(name));
        let hunts = goal.is_some_and(|goal| goal.follows.is_some() || goal.crowd.is_some());
        let unarmed = if hunts { ZOMBIE } else { WALK };
        crowd.behaviour.as_deref().unwrap_or(if crowd.weapon.is_some() { SOLDIER } else { unarmed })
    }

    pub fn behaviour_of(&self, crowd: &CrowdNode) -> Option<&BehaviourNode> {
        let name = self.behaviour_name(crowd);
        self.behaviours.get(name).or_else(|| BUILT_IN.get(name).map(|(_, node)| node))
    }
}

/// The `[ground]` table. Its extent comes from `size`, from `density`, or from a city or a battle.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct GroundNode {
    pub centre: [f32; 2],
    pub size: Option<[f32; 2]>,
    /// Figures a square metre: the ground is a square that grows with the crowd.
    pub density: Option<f32>,
    pub colour: [u8; 3],
    pub surface: Option<GroundSurface>,
    pub heightmap: Option<Heightmap>,
    /// The height of the hills on the horizon. At 0 it is level.
    pub horizon: f32,
    /// The colour of the land beyond it, if that is not its own.
    pub country: Option<[u8; 3]>,
    /// The width of the streams that wanderers walk in.
    pub currents: Option<f32>,
    /// How readily feet churn it, and how much dust they raise. 1 is usual.
    pub mud: f32,
    pub dust: f32,
}

/// The ground's `heightmap`: a grey PNG, spread over the whole of it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Heightmap {
    pub image: PathBuf,
    /// The height of white.
    pub height: f32,
}

impl Default for GroundNode {
    fn default() -> Self {
        Self {
            centre: [0.0; 2],
            size: None,
            density: None,
            colour: [140, 140, 136],
            surface: None,
            heightmap: None,
            horizon: 0.0,
            country: None,
            currents: None,
            mud: 0.0,
            dust: 0.0,
        }
    }
}

impl GroundNode {
    pub fn surface(&self) -> GroundSurface {
        self.surface.unwrap_or(surface_of(self.colour))
    }

    /// That of the land beyond it.
    pub fn country_surface(&self) -> GroundSurface {
        self.country.map_or(self.surface(), surface_of)
    }
}

/// Grey ground is asphalt, green ground is grass, and any other is earth.
fn surface_of([red, green, blue]: [u8; 3]) -> GroundSurface {
    const GREY_SPREAD: u8 = 20;
    let brightest = red.max(green).max(blue);
    if brightest - red.min(green).min(blue) <= GREY_SPREAD {
        GroundSurface::Asphalt
    } else if green == brightest {
        GroundSurface::Grass
    } else {
        GroundSurface::Earth
    }
}

/// The `[city]` table: a generated grid of streets about the origin, which grows with the crowd.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CityNode {
    /// Figures a square metre of street.
    pub density: f32,
    pub street_width: f32,
    /// The heights of the lowest and the tallest buildings.
    pub heights: [f32; 2],
}

impl Default for CityNode {
    fn default() -> Self {
        Self { density: 2.0, street_width: 16.0, heights: [9.0, 24.0] }
    }
}

/// The `[street]` table, which lines the ground along X with generated buildings.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct StreetNode {
    pub heights: [f32; 2],
    pub lamps: u16,
}

impl Default for StreetNode {
    fn default() -> Self {
        Self { heights: [9.0, 15.0], lamps: 0 }
    }
}

/// An `[obstacles.NAME]` table. It has either a box or a polygon.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ObstacleNode {
    #[serde(rename = "box")]
    pub cuboid: Option<Cuboid>,
    pub polygon: Option<Polygon>,
    pub colour: Option<[u8; 3]>,
}

/// A `[doors.NAME]` table. It has either a box, or some scenery and a part of that.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DoorNode {
    #[serde(rename = "box")]
    pub cuboid: Option<Cuboid>,
    pub scenery: Option<String>,
    pub part: Option<String>,
    #[serde(default)]
    pub open: bool,
    /// The seconds at which it changes.
    #[serde(default)]
    pub toggles: Vec<f32>,
    pub colour: Option<[u8; 3]>,
}

/// A `[pavements.NAME]` table: a box that figures walk over.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PavementNode {
    #[serde(rename = "box")]
    pub cuboid: Cuboid,
    pub colour: Option<[u8; 3]>,
}

/// An obstacle's `polygon`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Polygon {
    /// It stands on the floor that the first of them to have a height picks.
    pub corners: Vec<Point>,
    pub height: f32,
}

/// A `[scenery.NAME]` table: a placed model.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SceneryNode {
    pub model: PathBuf,
    #[serde(default)]
    pub at: Point,
    /// How far its origin is above the floor.
    #[serde(default)]
    pub lift: f32,
    /// In degrees. Its +Z turns to (sin, 0, cos) of this.
    #[serde(default)]
    pub yaw: f32,
    pub scale: Option<f32>,
    pub colour: Option<[u8; 3]>,
    #[serde(default)]
    pub role: SceneryRole,
    /// Parts of the model to leave out.
    #[serde(default)]
    pub hide: Vec<String>,
    /// What multiplies the brightness of the model's own lights.
    pub lights: Option<f32>,
}

/// What a model is to the crowd.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SceneryRole {
    #[default]
    Solid,
    /// Its walls block, but the rooms that they close in do not.
    Hollow,
    Ground,
    Decoration,
}

/// A `[lights.NAME]` table. With a target it is a spot light.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LightNode {
    pub at: [f32; 3],
    pub colour: Option<[u8; 3]>,
    pub intensity: Option<f32>,
    pub range: Option<f32>,
    pub target: Option<[f32; 3]>,
    /// The angle across the beam, in degrees.
    pub angle: Option<f32>,
    pub shadows: Option<bool>,
    #[serde(default)]
    pub nocturnal: bool,
}

/// A `[columns.NAME]` table: a number that every figure has.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ColumnNode {
    #[serde(default)]
    pub initial: f32,
}

/// The `box` of an obstacle, a door or a pavement.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cuboid {
    pub centre: Point,
    pub size: [f32; 2],
    pub height: f32,
}

/// The `area` of a crowd, a source or a goal.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Area {
    pub centre: Point,
    pub size: [f32; 2],
}

/// A `[goals.NAME]` table. It has one of `at`, `area`, `follows`, `crowd`, `path` and `any`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GoalNode {
    pub at: Option<Point>,
    pub area: Option<Area>,
    pub follows: Option<FollowTarget>,
    pub crowd: Option<String>,
    pub path: Option<Vec<Point>>,
    /// The names of goals, of which it is whichever is quickest to reach.
    pub any: Option<Vec<String>>,
    /// The speed along the path.
    pub speed: Option<f32>,
    /// Figures stop at about this distance.
    pub radius: Option<f32>,
    /// Whether figures that reach it leave the scene.
    #[serde(default)]
    pub exit: bool,
}

impl GoalNode {
    pub fn is_place(&self) -> bool {
        self.crowd.is_none() && self.any.is_none()
    }
}

/// A `[sources.NAME]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SourceNode {
    pub crowd: String,
    pub area: Area,
    /// In figures a second.
    pub rate: f32,
    pub count: Option<u32>,
    /// In seconds.
    #[serde(default)]
    pub start: f32,
}

/// What a goal's `follows` may name.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FollowTarget {
    Camera,
}

/// A `[crowds.NAME]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CrowdNode {
    pub count: u32,
    /// Room for figures that a program spawns.
    #[serde(default)]
    pub spare: u32,
    pub area: Option<Area>,
    pub goal: Option<String>,
    pub behaviour: Option<String>,
    pub team: Option<String>,
    pub health: Option<f32>,
    pub weapon: Option<WeaponNode>,
    #[serde(default)]
    pub stance: Stance,
    pub formation: Option<FormationNode>,
    /// In degrees.
    pub yaw: Option<f32>,
    pub mass: Option<f32>,
    #[serde(default)]
    pub tint: Colours,
    /// The parts or materials that take the tint.
    #[serde(default)]
    pub tint_parts: Vec<String>,
    pub radius: Option<f32>,
    pub speed: Option<f32>,
    pub speed_spread: Option<f32>,
    /// In degrees.
    pub max_slope: Option<f32>,
    pub max_step: Option<f32>,
    pub figure: Option<OneOrMore<PathBuf>>,
    pub clip: Option<String>,
    /// The clips to play in place of each that its behaviour names, and of `walk`, `idle` and `death`.
    #[serde(default)]
    pub clips: Named<OneOrMore<String>>,
    pub height: Option<f32>,
    /// Parts of the figure to leave out.
    #[serde(default)]
    pub hide: Vec<String>,
    /// Lists of parts, of each of which a figure shows one.
    #[serde(default)]
    pub one_of: Vec<Vec<String>>,
    pub grime: Option<f32>,
    pub blood: Option<f32>,
    pub light: Option<CarriedLightNode>,
}

/// A crowd's `light`, which shines by night from what glows on each figure. By default it is a torch's.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CarriedLightNode {
    pub colour: [u8; 3],
    pub intensity: f32,
    pub range: f32,
}

impl Default for CarriedLightNode {
    fn default() -> Self {
        Self { colour: [255, 192, 128], intensity: 2.0, range: 7.0 }
    }
}

/// A `[cameras.NAME]` table. It has either `eye` and `target`, or `overview`, or `path`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CameraNode {
    /// The preset that it stands for.
    #[serde(default)]
    pub view: u8,
    pub eye: Option<[f32; 3]>,
    pub target: Option<[f32; 3]>,
    /// Degrees above the horizon, from which it frames the whole ground.
    pub overview: Option<f32>,
    pub path: Option<Vec<Waypoint>>,
    /// Whether the path starts again when it ends.
    #[serde(default)]
    pub loops: bool,
    /// The vertical field of view, in degrees.
    pub fov: Option<f32>,
}

/// Where a camera is at some time.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Waypoint {
    pub time: f32,
    pub eye: [f32; 3],
    pub target: [f32; 3],
}
