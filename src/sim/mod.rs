//! The simulation: the crowd, the rigid bodies, and the ragdolls, props and cars between them.
//!
//! It knows nothing of scene files or of drawing. `build` fills it, and `tick.rs` declares its job graph.

mod bodies;
mod camera_path;
mod car;
#[cfg(feature = "render")]
mod crowd_gpu;
mod doors;
mod fitting;
mod impacts;
pub(crate) mod layer;
mod obstacles;
mod pose;
mod prism;
mod props;
mod ragdoll;
mod ray;
mod saved;
mod script;
mod strike;
mod tick;
mod time;

/// The types in which a simulation's crowd is described.
pub(crate) mod crowd {
    pub use ae3d_crowd::{
        Attack, CURRENTS_COVER, Condition, Crowd, Error, Figure, Formation, Gait, Goal, Group,
        Health, Item, LevelMesh, MemoryNeeds, Obstacle, Projectile, Rect, Relief, Settings, Slab,
        Source, State, Steering, Transition, Variant,
    };
}

use ae3d_crowd::Crowd;
use ae3d_jobs::{Graph, GraphBuilder, Loan, Pool, Resources};
pub(crate) use ae3d_physics::{BodyId, Pose, World};
use glam::Vec3;

pub(crate) use self::bodies::{BodyBuilder, PropSetup, prop_bounds};
pub(crate) use self::camera_path::{CameraKey, CameraPath};
pub use self::car::{CarBodies, CarRoute, CarShape, Cars};
#[cfg(feature = "render")]
pub(crate) use self::car::{CarId, CarInput};
#[cfg(feature = "render")]
pub use self::crowd_gpu::CrowdGpu;
pub(crate) use self::doors::Door;
pub use self::doors::Doors;
pub(crate) use self::fitting::body_radius;
pub use self::impacts::{Explosion, Impacts};
pub(crate) use self::obstacles::SceneObstacle;
pub use self::obstacles::SceneObstacles;
pub(crate) use self::pose::{rigid_pose, yawed};
pub(crate) use self::prism::{Block, BlockShape, Prism};
pub(crate) use self::props::HEAVY_KILOGRAMS;
pub use self::props::Props;
pub(crate) use self::ragdoll::{Focus, RagdollKind, RagdollSettings, RagdollTemplate, RagdollView};
pub use self::ragdoll::{Posture, Ragdoll, Ragdolls};
pub use self::ray::Ray;
#[cfg(feature = "render")]
pub(crate) use self::ray::first_hit;
pub(crate) use self::saved::{Origin, ReadSimulation, SavedOptions, named};
pub use self::script::SceneScript;
pub(crate) use self::script::{MAX_SIDE_METRES, Patrol, TimedExplosion, feet_under};
pub use self::strike::Strike;
pub(crate) use self::tick::TickOptions;
pub use self::time::Time;
use crate::Error;

/// A scene in motion: its crowd, bodies, ragdolls, props and cars. It needs no window and no Vulkan.
///
/// It is deterministic: the same scene, options and calls give the same [`hash`](Self::hash) on any number of
/// threads, and the same as an `App` that runs as many ticks.
///
/// ```
/// use ae3d::assets::{Cache, Pool};
/// use ae3d::{Explosion, Scene, SceneOptions};
///
/// let pool = Pool::new(0)?;
/// let mut options = SceneOptions::default();
/// options.crowd = Some(1000);
/// let mut simulation = Scene::open("field")?.simulation(&options, &Cache::off(), &pool)?;
///
/// simulation.impacts().explode(Explosion::at([0.0, 0.0, 0.0]).radius(4.0))?;
/// for _ in 0..10 {
///     simulation.tick(&pool)?;
/// }
/// assert!(simulation.ragdolls().iter().count() > 50);
/// # Ok::<(), ae3d::Error>(())
/// ```
pub struct Simulation {
    pub(crate) state: SimulationState,
    pub(crate) origin: Origin,
    options: TickOptions,
    /// The tick with no job of a program's.
    graph: Graph,
    warnings: Vec<String>,
}

/// All that a tick changes. Its jobs borrow each part by its type.
pub(crate) struct SimulationState {
    pub crowd: Crowd,
    pub physics: World,
    pub ragdolls: Ragdolls,
    pub props: Props,
    pub cars: Cars,
    pub doors: Doors,
    pub obstacles: SceneObstacles,
    pub impacts: Impacts,
    pub script: SceneScript,
}

impl Simulation {
    pub(crate) fn new(
        state: SimulationState,
        origin: Origin,
        options: TickOptions,
        warnings: Vec<String>,
    ) -> Result<Self, Error> {
        let graph = options.declare(Graph::builder("tick")).build()?;
        Ok(Self { state, origin, options, graph, warnings })
    }

    /// Advances by one tick, which is a sixtieth of a second.
    pub fn tick(&mut self, pool: &Pool) -> Result<(), Error> {
        self.state.tick(&mut self.graph, pool, &mut Resources::new(), [])
    }

    /// The declaration of its tick, for a program to add jobs to and then pass to [`Self::tick_with`].
    ///
    /// Those jobs are the same as an `App`'s tick jobs. They can borrow the [`Crowd`], the physics' [`World`],
    /// [`Ragdolls`], [`Props`], [`Doors`], [`Impacts`] and [`Time`].
    ///
    /// ```
    /// # use ae3d::assets::{Cache, Pool};
    /// # use ae3d::{Scene, SceneOptions, crowd::Crowd, jobs::Resources};
    /// # let pool = Pool::new(0)?;
    /// # let mut simulation = Scene::empty().simulation(&SceneOptions::default(), &Cache::off(), &pool)?;
    /// struct Blows(usize);
    ///
    /// let count = |crowd: &Crowd, blows: &mut Blows| blows.0 += crowd.events().count();
    /// let mut graph = simulation.tick_graph().job("count", count).build()?;
    /// let mut resources = Resources::new();
    /// resources.insert(Blows(0));
    /// simulation.tick_with(&mut graph, &pool, &mut resources, [])?;
    /// # Ok::<(), ae3d::Error>(())
    /// ```
    pub fn tick_graph(&self) -> GraphBuilder {
        self.options.declare(Graph::builder("tick"))
    }

    /// Advances by one tick of a graph from [`Self::tick_graph`], whose jobs can borrow `resources` and `loans` too.
    pub fn tick_with<'a>(
        &mut self,
        graph: &mut Graph,
        pool: &Pool,
        resources: &mut Resources,
        loans: impl IntoIterator<Item = Loan<'a>>,
    ) -> Result<(), Error> {
        self.state.tick(graph, pool, resources, loans)
    }

    /// Lends its parts to a graph of the program's own that runs between ticks.
    pub fn loans(&mut self) -> impl Iterator<Item = Loan<'_>> {
        self.state.loans().into_iter()
    }

    /// The figures.
    pub fn crowd(&self) -> &Crowd {
        &self.state.crowd
    }

    /// The figures, to spawn, move or remove.
    pub fn crowd_mut(&mut self) -> &mut Crowd {
        &mut self.state.crowd
    }

    /// The rigid bodies.
    pub fn physics(&self) -> &World {
        &self.state.physics
    }

    /// The rigid bodies, to add to or push.
    pub fn physics_mut(&mut self) -> &mut World {
        &mut self.state.physics
    }

    /// The figures that are down.
    pub fn ragdolls(&self) -> &Ragdolls {
        &self.state.ragdolls
    }

    /// The same, to set their focus.
    pub fn ragdolls_mut(&mut self) -> &mut Ragdolls {
        &mut self.state.ragdolls
    }

    /// The bodies that the crowd meets, to add one.
    pub fn props(&mut self) -> &mut Props {
        &mut self.state.props
    }

    /// The doors, to open or shut one.
    pub fn doors(&mut self) -> &mut Doors {
        &mut self.state.doors
    }

    /// The strikes, shots and explosions of the next tick, to add one.
    pub fn impacts(&mut self) -> &mut Impacts {
        &mut self.state.impacts
    }

    /// Says where the player is: goals with `follows = "camera"` go there. With `None`, which is the default, that is wherever the scene's camera is.
    ///
    /// # Errors
    /// If the point is not finite.
    pub fn set_viewer(&mut self, eye: Option<Vec3>) -> Result<(), Error> {
        crate::error::check_point("the viewer", eye.unwrap_or_default())?;
        self.state.script.viewer = eye;
        Ok(())
    }

    /// The time at the end of the last tick.
    pub fn time(&self) -> Time {
        self.state.time_after(self.crowd().counters().ticks)
    }

    /// A hash of the crowd's and the bodies' state.
    pub fn hash(&self) -> u64 {
        combined_hash(self.crowd().hash(), self.physics().hash())
    }

    /// What was ignored or guessed in building it, such as a missing texture or a goal that no one can reach.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

/// A simulation's hash, from those of its crowd and its physics.
pub(crate) fn combined_hash(crowd: u64, physics: u64) -> u64 {
    crowd ^ physics.rotate_left(32)
}

impl SimulationState {
    fn loans(&mut self) -> [Loan<'_>; 9] {
        let Self { crowd, physics, ragdolls, props, cars, doors, obstacles, impacts, script } =
            self;
        [
            Loan::of(crowd),
            Loan::of(physics),
            Loan::of(ragdolls),
            Loan::of(props),
            Loan::of(cars),
            Loan::of(doors),
            Loan::of(obstacles),
            Loan::of(impacts),
            Loan::of(script),
        ]
    }

    fn time_after(&self, ticks: u64) -> Time {
        Time::after_ticks(ticks, 1.0 / self.script.ticks_per_second)
    }

    fn tick<'a>(
        &mut self,
        graph: &mut Graph,
        pool: &Pool,
        resources: &mut Resources,
        others: impl IntoIterator<Item = Loan<'a>>,
    ) -> Result<(), Error> {
        let mut time = self.time_after(self.crowd.counters().ticks + 1);
        let own = self.loans().into_iter().chain([Loan::of(&mut time)]);
        #[expect(clippy::map_identity, reason = "it shortens each loan to this call")]
        let others = others.into_iter().map(|loan| -> Loan<'_> { loan });
        let ran = graph.run_with(pool, resources, own.chain(others));
        // Jobs that have gone on with no figures may have failed too, but this is the cause.
        self.crowd.check_device()?;
        Ok(ran?)
    }
}
