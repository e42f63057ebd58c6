//! Islands: the bodies that touching contacts and joints tie together. An island is solved, and
//! sleeps, as one. Static bodies belong to none.
//!
//! Islands merge as soon as they are linked, but split only when it is worth finding out whether they can.
//!
//! The solver's `unsafe` code relies on what the private fields here guarantee, whatever the callers do:
//!
//! - an island is listed as awake once at most;
//! - a body is in one island's list at most, at the rank that its [`IslandMember`] gives;
//! - a contact or a joint is in one island's list at most, and once.

mod saved;

use std::ops::Index;

pub(crate) use saved::SavedIslands;

use crate::id::{BodyIndex, ContactIndex, IdPool, IslandIndex, JointIndex};
use crate::table::{Table, TableIndex};

/// The index of something that links two bodies: a contact or a joint.
pub(crate) trait LinkIndex: TableIndex {
    /// Which of an island's lists holds links of this kind.
    const LIST: usize;
}

impl LinkIndex for ContactIndex {
    const LIST: usize = 0;
}

impl LinkIndex for JointIndex {
    const LIST: usize = 1;
}

/// An edge of an island's constraint graph: a touching contact or a joint, with its bodies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IslandLink<I> {
    pub id: I,
    pub bodies: [BodyIndex; 2],
}

/// A body's membership of an island.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IslandMember {
    pub island: IslandIndex,
    /// Its place in the island's list.
    pub rank: u32,
    /// Whether constraints can move it.
    pub is_dynamic: bool,
}

impl IslandMember {
    const OUTSIDE: Self = Self { island: IslandIndex::NONE, rank: 0, is_dynamic: false };
}

/// A connected set of bodies, with the contacts and joints that connect them.
#[derive(Debug, Default)]
pub(crate) struct Island {
    pub bodies: Table<u32, BodyIndex>,
    /// By [`LinkIndex::LIST`].
    links: [Table<u32, IslandLink<u32>>; 2],
    /// The links between its bodies that it has lost since it was last known to be whole.
    pub cuts: usize,
    /// The step in which it was last known to be whole.
    pub last_split_step: u64,
    /// Its place among those awake, if it is.
    awake_rank: Option<u32>,
}

impl Island {
    /// Its touching contacts, or its joints.
    #[inline]
    pub fn links<I: LinkIndex>(&self) -> impl ExactSizeIterator<Item = IslandLink<I>> {
        self.links[I::LIST]
            .iter()
            .map(|link| IslandLink { id: I::new(link.id.get()), bodies: link.bodies })
    }

    /// About how much work it is to solve.
    pub fn weight(&self) -> usize {
        self.bodies.len() + self.links[0].len() + self.links[1].len()
    }

    /// Frees capacity from when it was large. In time every island would otherwise keep that of the
    /// largest.
    fn trim(&mut self) {
        self.bodies.trim();
        for links in &mut self.links {
            links.trim();
        }
    }
}

/// Every island, and which are awake.
#[derive(Debug, Default)]
pub(crate) struct Islands {
    slots: IdPool<IslandIndex>,
    all: Table<IslandIndex, Island>,
    awake: Table<u32, IslandIndex>,
    members: Table<BodyIndex, IslandMember>,
    /// Each contact's and each joint's place in its island's list.
    ranks: [Table<u32, u32>; 2],
    /// Scratch for splitting: the island's old lists, and a union-find forest over its bodies.
    whole: Island,
    roots: Table<u32, u32>,
}

impl Index<IslandIndex> for Islands {
    type Output = Island;

    #[inline]
    fn index(&self, island: IslandIndex) -> &Island {
        &self.all[island]
    }
}

impl Islands {
    pub fn awake(&self) -> &[IslandIndex] {
        &self.awake
    }

    #[inline]
    pub fn member(&self, body: BodyIndex) -> IslandMember {
        self.members[body]
    }

    pub fn count(&self) -> usize {
        self.slots.count()
    }

    pub fn of(&self, body: BodyIndex) -> Option<IslandIndex> {
        Some(self.members[body].island).filter(|&island| island != IslandIndex::NONE)
    }

    pub fn is_awake(&self, body: BodyIndex) -> bool {
        self.of(body).is_some_and(|island| self.all[island].awake_rank.is_some())
    }

    pub fn set_awake(&mut self, island: IslandIndex, awake: bool) {
        match (self.all[island].awake_rank, awake) {
            (None, true) => self.all[island].awake_rank = Some(self.awake.add(island)),
            (Some(rank), false) => {
                if let Some(&moved) = self.awake.swap_remove_row(rank) {
                    self.all[moved].awake_rank = Some(rank);
                }
                self.all[island].awake_rank = None;
            }
            _ => {}
        }
    }

    /// Creates an empty island, asleep. Its lists keep some of their earlier capacity.
    fn create(&mut self) -> IslandIndex {
        let island = self.slots.take().index;
        if island.get() == self.all.len() {
            self.all.push(Island::default());
        }
        self.all[island].cuts = 0;
        island
    }

    fn destroy(&mut self, island: IslandIndex) {
        self.set_awake(island, false);
        self.all[island].trim();
        self.slots.release(island);
    }

    /// Adds the entry of a body that is in no island yet.
    pub fn register(&mut self, body: BodyIndex) {
        let old = self.members.get(body.get());
        assert!(
            old.is_none_or(|old| old.island == IslandIndex::NONE),
            "a new body is in no island"
        );
        self.members.put(body, IslandMember::OUTSIDE);
    }

    /// Gives a body an island of its own, asleep.
    pub fn add_body(&mut self, body: BodyIndex, is_dynamic: bool) {
        assert!(self.of(body).is_none(), "a body is in one island at most");
        let island = self.create();
        self.members[body].is_dynamic = is_dynamic;
        self.push_body(island, body);
    }

    /// Takes a body that has no links left out of its island.
    pub fn remove_body(&mut self, body: BodyIndex) {
        let IslandMember { island, rank, .. } =
            std::mem::replace(&mut self.members[body], IslandMember::OUTSIDE);
        if island == IslandIndex::NONE {
            return;
        }
        if let Some(&moved) = self.all[island].bodies.swap_remove_row(rank) {
            self.members[moved].rank = rank;
        }
        if self.all[island].bodies.is_empty() {
            self.destroy(island);
        }
    }

    fn push_body(&mut self, island: IslandIndex, body: BodyIndex) {
        let rank = self.all[island].bodies.add(body);
        self.members[body] = IslandMember { island, rank, ..self.members[body] };
    }

    fn island_of(&self, [a, b]: [BodyIndex; 2]) -> IslandIndex {
        self.members[a].island.min(self.members[b].island)
    }

    /// Adds a link, and merges its bodies' islands. Both are awake, or neither is.
    pub fn link<I: LinkIndex>(&mut self, link: IslandLink<I>) {
        if let [Some(a), Some(b)] = link.bodies.map(|body| self.of(body))
            && a != b
        {
            let (keep, lose) =
                if self.all[a].weight() >= self.all[b].weight() { (a, b) } else { (b, a) };
            self.merge(keep, lose);
        }

        let id = link.id.get();
        let ranks = &mut self.ranks[I::LIST];
        if ranks.len() <= id {
            ranks.resize(id + 1, u32::NONE);
        }
        assert!(ranks[id as u32] == u32::NONE, "a link is in one island at most");
        self.push_link(I::LIST, IslandLink { id: id as u32, bodies: link.bodies });
    }

    fn push_link(&mut self, list: usize, link: IslandLink<u32>) {
        let island = self.island_of(link.bodies);
        self.ranks[list][link.id] = self.all[island].links[list].add(link);
    }

    /// Takes a link out of its island, if it is in one.
    pub fn unlink<I: LinkIndex>(&mut self, link: IslandLink<I>) {
        let id = link.id.get() as u32;
        let rank = self.ranks[I::LIST].get(id.get()).copied().unwrap_or(u32::NONE);
        if rank == u32::NONE {
            return;
        }
        let is_cut = link.bodies.iter().all(|&body| self.of(body).is_some());
        let island = self.island_of(link.bodies);
        let Island { links, cuts, .. } = &mut self.all[island];
        assert!(links[I::LIST][rank].id == id, "a link is in the island of its bodies");

        *cuts += usize::from(is_cut);
        self.ranks[I::LIST][id] = u32::NONE;
        if let Some(moved) = links[I::LIST].swap_remove_row(rank) {
            self.ranks[I::LIST][moved.id] = rank;
        }
    }

    /// Gives a contact an index that no other has, if it is in an island.
    pub fn renumber_contact(&mut self, old: IslandLink<ContactIndex>, new: ContactIndex) {
        let island = self.island_of(old.bodies);
        let ranks = &mut self.ranks[ContactIndex::LIST];
        let rank = ranks.get(old.id.get()).copied().unwrap_or(u32::NONE);
        if rank == u32::NONE {
            return;
        }
        let link = &mut self.all[island].links[ContactIndex::LIST][rank];
        assert!(
            link.id == old.id.0 && ranks[new.0] == u32::NONE,
            "a link is in one island at most"
        );

        link.id = new.0;
        ranks.swap(old.id.get(), new.get());
    }

    /// Frees the memory that the islands do not use, given that there are so many rows of contacts.
    pub fn shrink(&mut self, contacts: usize) {
        self.ranks[ContactIndex::LIST].keep(contacts);
        self.whole = Island::default();
        for Island { bodies, links, .. } in self.all.iter_mut() {
            bodies.shrink_to_fit();
            for list in links {
                list.shrink_to_fit();
            }
        }
    }

    fn merge(&mut self, keep: IslandIndex, lose: IslandIndex) {
        let mut lost = std::mem::take(&mut self.all[lose]);
        self.all[keep].cuts += lost.cuts;
        for body in lost.bodies.drain(..) {
            self.push_body(keep, body);
        }
        self.move_links(&mut lost);
        self.all[lose] = lost;
        self.destroy(lose);
    }

    /// Moves links to the islands that their bodies are now in.
    fn move_links(&mut self, from: &mut Island) {
        for (list, links) in from.links.iter_mut().enumerate() {
            for link in links.drain(..) {
                self.push_link(list, link);
            }
        }
    }

    /// Splits an awake island into its connected components, by union-find. The new ones join the end of
    /// `awake`.
    pub fn split(&mut self, island: IslandIndex, step: u64) {
        let old = &mut self.all[island];
        let roots = &mut self.roots;
        old.cuts = 0;
        old.last_split_step = step;
        roots.clear();
        roots.extend(0..old.bodies.len() as u32);
        let mut parts = roots.len();
        for link in old.links.iter().flat_map(|links| links.iter()) {
            let [a, b] = link.bodies.map(|body| self.members[body]);
            if a.island == b.island {
                let (a, b) = (root(roots, a.rank), root(roots, b.rank));
                roots[a.max(b)] = a.min(b);
                parts -= usize::from(a != b);
            }
        }
        if parts == 1 {
            return;
        }

        let mut whole = std::mem::take(&mut self.whole);
        whole.bodies.append(&mut old.bodies);
        for (to, from) in whole.links.iter_mut().zip(&mut old.links) {
            to.append(from);
        }
        // A root is the first body of its part, so its island is open before the others need it.
        for (rank, &body) in (0..).zip(whole.bodies.iter()) {
            let home = match root(&mut self.roots, rank) {
                0 => island,
                first if first == rank => self.create(),
                first => self.members[whole.bodies[first]].island,
            };
            self.set_awake(home, true);
            self.all[home].last_split_step = step;
            self.push_body(home, body);
        }
        whole.bodies.clear();
        self.move_links(&mut whole);
        self.whole = whole;
        self.all[island].trim();
    }
}

/// Finds the root of a set, and halves the path to it.
fn root(roots: &mut Table<u32, u32>, mut at: u32) -> u32 {
    while roots[at] != at {
        roots[at] = roots[roots[at]];
        at = roots[at];
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heaps_that_form_and_part_again_and_again_take_no_more_room() {
        let mut islands = Islands::default();
        for body in (0..4000).map(BodyIndex) {
            islands.register(body);
            islands.add_body(body, true);
        }
        for round in 0..40 {
            let link = |id: u32| IslandLink {
                id: ContactIndex(id),
                bodies: [round * 97 % 4000, id].map(BodyIndex),
            };
            for id in 0..4000 {
                islands.link(link(id));
            }
            for id in 0..4000 {
                islands.unlink(link(id));
            }
            islands.split(islands.of(BodyIndex(0)).unwrap(), 0);
        }
        let room: usize = islands.all.iter().map(|island| island.links[0].capacity()).sum();
        assert!(islands.count() == 4000 && room < 20_000, "{room}");
    }
}
