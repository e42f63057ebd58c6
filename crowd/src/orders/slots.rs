//! Who has which slot of a formation.
//!
//! Two members swap whenever that lowers the sum of their squared distances. No two ways of such an assignment cross,
//! and one that finds another standing in its way takes that one's slot and sends it on.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::formation::Ranks;

/// A swap has to gain this part of the spacing squared, or two would swap for ever.
const LEAST_GAIN: f32 = 0.3;
/// One that is within this part of the spacing of its slot looks for no other.
const SETTLED: f32 = 0.3;

/// The places that a squad's members are to stand in.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Slots {
    /// Those that hold their ground have none, and never swap.
    ranks: Option<Ranks>,
    /// By slot.
    #[serde(with = "ae3d_core::saved::bytes")]
    places: Vec<Vec3>,
    #[serde(with = "ae3d_core::saved::bytes")]
    owners: Vec<u32>,
    /// By member.
    #[serde(with = "ae3d_core::saved::bytes")]
    of_member: Vec<u32>,
}

impl Slots {
    /// Each member's slot is where it stands.
    pub fn in_place(places: Vec<Vec3>) -> Self {
        let owners = Vec::from_iter(0..places.len() as u32);
        Self { ranks: None, places, of_member: owners.clone(), owners }
    }

    /// The foremost members get the front rank, and each rank is filled from side to side.
    pub fn of_ranks(ranks: Ranks, places: Vec<Vec3>, members: &[Vec3]) -> Self {
        let sort_along = |members_of: &mut [u32], way: Vec2| {
            let along = |&member: &u32| members[member as usize].xz().dot(way);
            members_of.sort_unstable_by(|a, b| along(a).total_cmp(&along(b)).then(a.cmp(b)));
        };
        let mut owners = Vec::from_iter(0..members.len() as u32);
        sort_along(&mut owners, -ranks.front);
        owners.chunks_mut(ranks.files).for_each(|rank| sort_along(rank, ranks.side()));

        let mut of_member = vec![0; members.len()];
        for (slot, &owner) in (0..).zip(&owners) {
            of_member[owner as usize] = slot;
        }
        Self { ranks: Some(ranks), places, owners, of_member }
    }

    pub fn place_of(&self, member: usize) -> Vec3 {
        self.places[self.of_member[member] as usize]
    }

    /// Has a member swap with whichever of a few others gains most. `feet` says where those are who may swap with it.
    pub fn improve(&mut self, member: usize, random: u32, feet: impl Fn(usize) -> Option<Vec3>) {
        let (Some(ranks), Some(from)) = (self.ranks, feet(member)) else { return };
        let slot = self.of_member[member] as usize;
        let (way, metres) = (self.places[slot] - from).xz().normalize_and_length();
        if metres < SETTLED * ranks.spacing {
            return;
        }

        let underfoot =
            [0.0, 0.7].map(|part| ranks.slot_near(from.xz() + way * (part * ranks.spacing)));
        let beside = [1, ranks.files].into_iter().flat_map(|by| [slot + by, slot.wrapping_sub(by)]);
        let anywhere = [random, random.rotate_left(13)].map(|it| it as usize % ranks.count);
        let mut best = (LEAST_GAIN * ranks.spacing * ranks.spacing, slot);
        for other in
            underfoot.into_iter().chain(beside).chain(anywhere).filter(|&it| it < ranks.count)
        {
            if let Some(others) = feet(self.owners[other] as usize) {
                let gain = 2.0 * (from - others).dot(self.places[other] - self.places[slot]);
                if gain > best.0 {
                    best = (gain, other);
                }
            }
        }
        self.of_member.swap(member, self.owners[best.1] as usize);
        self.owners.swap(slot, best.1);
    }
}
