//! The crowds' kinds of figure: adding and removing whole crowds while a scene runs.

use ae3d_core::instance::SCALE_SPREAD;
use glam::Vec2;

use super::Stage;
use crate::Error;
use crate::build::{LoadedCrowd, remove_crowd};
use crate::sim::crowd::Crowd;
use crate::sim::{Ragdolls, World};

impl Stage {
    /// Adds a crowd and its figures, as [`Crowd::add_group`] does, and gives its index. Call it from a tick job.
    ///
    /// ```
    /// use ae3d::crowd::Crowd;
    /// use ae3d::stage::Stage;
    /// use ae3d::{JobResult, LoadedCrowd, Ragdolls, Time};
    ///
    /// fn reinforce(time: &Time, wave: &LoadedCrowd, stage: &mut Stage, crowd: &mut Crowd, ragdolls: &mut Ragdolls) -> JobResult {
    ///     if time.ticks() == 600 {
    ///         stage.add_crowd(wave, crowd, ragdolls)?;
    ///     }
    ///     Ok(())
    /// }
    /// ```
    ///
    /// # Errors
    /// If its area has no room, its radius is past [`Crowd::max_radius`], or there would be over 256 crowds or kinds.
    pub fn add_crowd(
        &mut self,
        loaded: &LoadedCrowd,
        crowd: &mut Crowd,
        ragdolls: &mut Ragdolls,
    ) -> Result<usize, Error> {
        self.require_room_for_kinds(loaded.kinds.len())?;
        let numbers = self.kinds.next_indices().take(loaded.kinds.len());
        let numbers: Vec<u8> = numbers.map(|index| index as u8).collect();
        let group = loaded.join(&numbers, crowd, ragdolls)?;
        for kind in &loaded.kinds {
            self.kinds.insert(kind.clone());
        }
        Ok(group)
    }

    /// Removes a crowd with its figures and its ragdolls, and frees the models that no other crowd has.
    ///
    /// # Errors
    /// If there is no such crowd, or a goal, a source or another crowd's behaviour names it.
    pub fn remove_crowd(
        &mut self,
        group: usize,
        crowd: &mut Crowd,
        ragdolls: &mut Ragdolls,
        physics: &mut World,
    ) -> Result<(), Error> {
        for kind in remove_crowd(group, crowd, ragdolls, physics)? {
            self.kinds.remove(kind.into());
        }
        Ok(())
    }

    /// How far any figure of a crowd reaches from its feet: sideways, and upwards.
    #[doc(hidden)]
    pub fn crowd_reach(&self) -> [f32; 2] {
        let mut reach = Vec2::ZERO;
        for kind in self.kinds.iter().filter(|kind| kind.is_grounded) {
            let bounds = kind.figure.model.bounds;
            let furthest = bounds.min.abs().max(bounds.max.abs()) * kind.scale;
            reach = reach.max(Vec2::new(libm::hypotf(furthest.x, furthest.z), furthest.y));
        }
        (reach * (1.0 + SCALE_SPREAD)).into()
    }
}
