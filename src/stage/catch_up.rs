//! Brings a stage up to a saved game that has been loaded.

use ae3d_core::Transform;

use super::Stage;
use crate::Error;
use crate::build::{FigureKind, cars};
use crate::sim::{CarBodies, Simulation};

impl Stage {
    /// `kinds` are those of the crowds that had joined, each after its number.
    pub(crate) fn catch_up(
        &mut self,
        simulation: &Simulation,
        kinds: Vec<(u8, FigureKind)>,
    ) -> Result<(), Error> {
        let state = &simulation.state;
        for (number, kind) in kinds {
            self.kinds.put(number.into(), kind);
        }
        for car in state.cars.bodies() {
            let (chassis, _) = car.chassis;
            let node = self.body_nodes.get(chassis.index()).copied().flatten();
            if node.is_none_or(|node| node.body != chassis) {
                self.add_car(car)?;
            }
        }

        for follower in self.body_nodes.clone().into_iter().flatten() {
            let Ok(old) = self.transform(follower.node) else { continue };
            match state.physics.body(follower.body).map(|body| body.pose()) {
                Ok(pose) => {
                    let new =
                        Transform { translation: pose.position, rotation: pose.rotation, ..old };
                    self.teleport(follower.node, new)?;
                }
                Err(_) => self.remove(follower.node)?,
            }
        }
        self.follow_doors(&state.doors)?;
        state.obstacles.changed().try_for_each(|(index, blocks)| self.show_obstacle(index, blocks))
    }

    /// Shows a car that the scene did not start with.
    pub(crate) fn add_car(&mut self, car: &CarBodies) -> Result<(), Error> {
        let meshes = cars::usual_models().map(|model| self.add_model(model).0.index);
        self.add_bodies(cars::visuals(car, meshes))
    }
}
