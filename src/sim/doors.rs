//! Doors: solids that a scene's clock or a program opens and shuts.

use ae3d_crowd::Crowd;
use ae3d_physics::{BodyId, World};
use serde::{Deserialize, Serialize};

use super::bodies::wake_within;
use super::prism::Prism;
use crate::Error;
use crate::error::bad_argument;

/// A scene's doors, by the index that [`Scene::door`](crate::Scene::door) gives. It is a resource that jobs can
/// borrow.
///
/// A shut door is drawn, stops bodies, and is one of the crowd's obstacles. An open one is not there at all.
///
/// ```
/// use ae3d::assets::{Cache, Pool};
/// use ae3d::{Scene, SceneOptions};
///
/// let scene = Scene::parse(
///     "version = 1
///      ground.size = [40, 40]
///      doors.gate.box = { centre = [0, 0], size = [0.3, 4], height = 3 }",
/// )?;
/// let pool = Pool::new(0)?;
/// let mut simulation = scene.simulation(&SceneOptions::default(), &Cache::off(), &pool)?;
///
/// let gate = scene.door("gate").expect("the scene has a gate");
/// simulation.doors().set_open(gate, true)?;
/// simulation.tick(&pool)?;
/// assert!(simulation.doors().is_open(gate)?);
/// # Ok::<(), ae3d::Error>(())
/// ```
#[derive(Serialize, Deserialize)]
pub struct Doors {
    all: Vec<Door>,
}

/// One door.
#[derive(Serialize, Deserialize)]
pub(crate) struct Door {
    /// What it is to the crowd while it is shut.
    pub prism: Prism,
    /// Its index among the crowd's obstacles, once it has been shut.
    pub obstacle: Option<usize>,
    pub body: Option<BodyId>,
    /// The numbers of ticks after which it changes, in order.
    pub toggles: Vec<u64>,
    /// What the scene or a program has last asked for.
    pub wants_open: bool,
    /// What the crowd and the physics have.
    pub is_open: bool,
}

impl Doors {
    pub(crate) fn new(all: Vec<Door>) -> Self {
        Self { all }
    }

    /// Whether a door is open, or has been set to open.
    ///
    /// # Errors
    /// If there is no such door.
    pub fn is_open(&self, door: usize) -> Result<bool, Error> {
        Ok(self.all.get(door).ok_or_else(|| missing(door))?.wants_open)
    }

    /// Opens or shuts a door, as the next tick begins. The scene's `toggles` go on changing it from there.
    ///
    /// Figures that it shuts on are put beside it, and bodies are pushed out of it.
    ///
    /// # Errors
    /// If there is no such door.
    pub fn set_open(&mut self, door: usize, open: bool) -> Result<(), Error> {
        self.all.get_mut(door).ok_or_else(|| missing(door))?.wants_open = open;
        Ok(())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Door> {
        self.all.iter()
    }

    /// Makes the changes that are due in the tick that is starting.
    pub(super) fn update(&mut self, crowd: &mut Crowd, physics: &mut World) -> Result<(), Error> {
        let ticks = crowd.counters().ticks;
        for door in &mut self.all {
            let later = &door.toggles[door.toggles.partition_point(|&toggle| toggle < ticks)..];
            for _ in later.iter().take_while(|&&toggle| toggle == ticks) {
                door.wants_open = !door.wants_open;
            }
            if door.is_open != door.wants_open {
                door.toggle(crowd, physics)?;
            }
        }
        Ok(())
    }
}

impl Door {
    fn toggle(&mut self, crowd: &mut Crowd, physics: &mut World) -> Result<(), Error> {
        self.is_open = !self.is_open;
        let outline = &self.prism.obstacle(crowd.has_floors());
        match self.obstacle {
            Some(index) => crowd.set_obstacle(index, (!self.is_open).then_some(outline))?,
            None => {
                let index = crowd.add_obstacle(outline)?;
                crowd.set_obstacle_top(index, self.prism.top)?;
                self.obstacle = Some(index);
            }
        }
        // A program may have removed the body itself.
        if let Some(mut body) = self.body.and_then(|body| physics.body_mut(body).ok()) {
            body.set_enabled(!self.is_open);
            wake_within(self.prism.bounds(), physics)?;
        }
        Ok(())
    }
}

fn missing(door: usize) -> Error {
    bad_argument(format!("there is no door {door}"))
}
