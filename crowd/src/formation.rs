//! Ranks and files.

use ae3d_core::lanes::Scalar;
use ae3d_core::math::direction;
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// A block of ranks. The last rank may be short, and is then centred.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Formation {
    /// The figures in a rank.
    pub files: usize,
    /// The metres from one figure to the next, along a rank and along a file.
    pub spacing: f32,
}

impl Formation {
    /// Ranks of so many, so far apart.
    pub fn new(files: usize, spacing: f32) -> Self {
        Self { files, spacing }
    }
}

/// A formation of some number of figures, at a place. Its slots are numbered rank by rank, from the front.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Ranks {
    pub count: usize,
    pub files: usize,
    pub spacing: f32,
    pub centre: Vec2,
    /// A unit vector.
    pub front: Vec2,
}

impl Ranks {
    pub fn new(formation: Formation, count: usize, centre: Vec2, turns: f32) -> Self {
        let front = direction::<Scalar>(turns);
        Self {
            count,
            files: formation.files.min(count).max(1),
            spacing: formation.spacing,
            centre,
            front: Vec2::new(front.x, front.z),
        }
    }

    pub fn ranks(&self) -> usize {
        self.count.div_ceil(self.files)
    }

    /// The way that a rank's slots count.
    pub fn side(&self) -> Vec2 {
        self.front.perp()
    }

    fn files_in(&self, rank: usize) -> usize {
        self.files.min(self.count - rank * self.files)
    }

    pub fn place(&self, slot: usize) -> Vec2 {
        let (rank, file) = (slot / self.files, slot % self.files);
        let forwards = (self.ranks() - 1) as f32 / 2.0 - rank as f32;
        let sideways = file as f32 - (self.files_in(rank) - 1) as f32 / 2.0;
        self.centre + (self.front * forwards + self.side() * sideways) * self.spacing
    }

    /// The slot that is nearest to a point.
    pub fn slot_near(&self, point: Vec2) -> usize {
        let steps = (point - self.centre) / self.spacing;
        let rank = (self.ranks() as f32 / 2.0 - steps.dot(self.front)) as usize;
        let rank = rank.min(self.ranks() - 1);
        let files = self.files_in(rank);
        rank * self.files + ((files as f32 / 2.0 + steps.dot(self.side())) as usize).min(files - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_slot_is_the_nearest_to_its_own_place_and_the_front_rank_is_first() {
        let ranks = Ranks::new(Formation::new(7, 1.5), 24, Vec2::new(3.0, -2.0), 0.25);
        assert!((0..24).all(|slot| ranks.slot_near(ranks.place(slot) + 0.4) == slot));
        assert!(ranks.place(3).distance(Vec2::new(5.25, -2.0)) < 1e-3);
        assert!(ranks.place(22).distance(Vec2::new(0.75, -2.0)) < 1e-3);
    }
}
