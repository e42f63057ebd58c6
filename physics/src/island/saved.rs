//! The islands in a saved game. Loading checks all that the solver's `unsafe` code relies on.

use ae3d_core::saved::bytes;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::{Island, IslandLink, Islands, LinkIndex};
use crate::BodyKind;
use crate::body::Bodies;
use crate::error::{Error, check};
use crate::id::{BodyIndex, ContactIndex, IdPool, IslandIndex, JointIndex, SavedIds};
use crate::table::{Table, TableIndex};

const PART: &str = "the islands";

/// The [`Islands`], with their lists in the order in which they are solved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedIslands {
    ids: SavedIds,
    /// Every row. A free one passes its last split on to the island that takes it.
    #[serde(with = "bytes")]
    rows: Vec<SavedIsland>,
    #[serde(with = "bytes")]
    awake: Vec<IslandIndex>,
    /// Island by island, as are the next two.
    #[serde(with = "bytes")]
    bodies: Vec<BodyIndex>,
    #[serde(with = "bytes")]
    contacts: Vec<ContactIndex>,
    #[serde(with = "bytes")]
    joints: Vec<JointIndex>,
}

/// An [`Island`] with only the number of its bodies. Its links follow from those.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct SavedIsland {
    last_split_step: u64,
    cuts: u32,
    bodies: u32,
}

/// For each contact or each joint: its bodies, if it belongs in an island.
pub(crate) type LinkEnds = Vec<Option<[BodyIndex; 2]>>;

impl Islands {
    /// `renumbered` gives each contact's index in the saved game.
    pub fn save(&self, renumbered: &Table<ContactIndex, ContactIndex>) -> SavedIslands {
        let row = |island: &Island| SavedIsland {
            last_split_step: island.last_split_step,
            cuts: island.cuts.try_into().unwrap_or(u32::MAX),
            bodies: island.bodies.len() as u32,
        };
        let contacts = self.all.iter().flat_map(Island::links::<ContactIndex>);
        SavedIslands {
            ids: self.slots.save(),
            rows: self.all.iter().map(row).collect(),
            awake: self.awake.to_vec(),
            bodies: self.all.iter().flat_map(|island| island.bodies.iter().copied()).collect(),
            contacts: contacts.map(|link| renumbered[link.id]).collect(),
            joints: self.all.iter().flat_map(Island::links).map(|link| link.id).collect(),
        }
    }

    /// Fills islands in which every row of the bodies is registered, and none is a member.
    pub fn load(
        &mut self,
        saved: SavedIslands,
        bodies: &Bodies,
        [contacts, joints]: [LinkEnds; 2],
        step: u64,
    ) -> Result<(), Error> {
        self.slots = IdPool::load(saved.ids)?;
        check::saved(PART, saved.rows.len() == self.slots.rows().count())?;
        let mut homeless = Table::from(vec![false; bodies.records.len()]);
        for body in bodies.slots.taken() {
            let record = &bodies.records[body];
            homeless[body] = record.enabled && record.kind != BodyKind::Static;
        }

        let mut members = &saved.bodies[..];
        for SavedIsland { last_split_step, cuts, bodies: count } in saved.rows {
            let island =
                self.all.add(Island { cuts: cuts as usize, last_split_step, ..Island::default() });
            check::saved(
                PART,
                self.slots.is_taken(island) == (count > 0) && last_split_step <= step,
            )?;
            for &body in members.split_off(..count as usize).ok_or(Error::DamagedSave(PART))? {
                check::saved(PART, homeless.get_mut(body.get()).is_some_and(std::mem::take))?;
                self.members[body].is_dynamic = bodies.records[body].kind == BodyKind::Dynamic;
                self.push_body(island, body);
            }
        }
        check::saved(PART, members.is_empty() && !homeless.contains(&true))?;

        for island in saved.awake {
            check::saved(PART, island.get() < self.all.len() && self.slots.is_taken(island))?;
            self.set_awake(island, true);
        }
        self.load_links(&saved.contacts, contacts)?;
        self.load_links(&saved.joints, joints)
    }

    /// Adds links in their order, which must name each of `ends` once.
    fn load_links<I: LinkIndex>(&mut self, order: &[I], mut ends: LinkEnds) -> Result<(), Error> {
        self.ranks[I::LIST].resize(ends.len(), u32::NONE);
        for &id in order {
            let bodies = ends.get_mut(id.get()).and_then(Option::take);
            let bodies = bodies.ok_or(Error::DamagedSave(PART))?;
            let is_in_one_island = match bodies.map(|body| self.of(body)) {
                [Some(a), Some(b)] => a == b,
                [a, b] => a.or(b).is_some(),
            };
            check::saved(PART, is_in_one_island)?;
            self.link(IslandLink { id, bodies });
        }
        check::saved(PART, ends.iter().all(Option::is_none))
    }
}
