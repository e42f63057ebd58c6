//! Islands: the bodies that touching contacts and joints tie together. An island is solved, and
//! sleeps, as one. Static bodies belong to none.
//!
//! Islands merge as soon as they are linked, but split only when it is worth finding out whether they can.

use crate::handles::{NONE, Slots};
use crate::table::Table;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tie {
    Contact,
    Joint,
}

impl Tie {
    const ALL: [Self; 2] = [Self::Contact, Self::Joint];
}

/// A touching contact or a joint, with its bodies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub id: u32,
    pub bodies: [u32; 2],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub island: u32,
    /// Its place in the island's list.
    pub rank: u32,
    /// Whether constraints can move it.
    pub is_dynamic: bool,
}

impl Member {
    const OUTSIDE: Self = Self { island: NONE, rank: 0, is_dynamic: false };
}

#[derive(Debug, Default)]
pub(crate) struct Island {
    pub bodies: Table<u32>,
    links: [Table<Link>; 2],
    /// The links between its bodies that it has lost since it was last known to be whole.
    pub cuts: usize,
    /// The step in which it was.
    pub whole_at: u64,
    /// Its place among those awake, if it is.
    awake_rank: Option<u32>,
}

impl Island {
    pub fn links(&self, tie: Tie) -> &[Link] {
        &self.links[tie as usize]
    }

    /// About how much work it is to solve.
    pub fn weight(&self) -> usize {
        self.bodies.len() + self.links[0].len() + self.links[1].len()
    }

    /// Gives up the room that it had as a heap. In time every island would otherwise have been one.
    fn trim(&mut self) {
        self.bodies.trim();
        self.links.iter_mut().for_each(Table::trim);
    }
}

#[derive(Debug, Default)]
pub(crate) struct Islands {
    slots: Slots,
    pub all: Table<Island>,
    pub awake: Table<u32>,
    /// By body.
    pub members: Table<Member>,
    /// Each contact's and each joint's place in its island's list.
    ranks: [Table<u32>; 2],
    /// What splitting works in.
    whole: Island,
    roots: Table<u32>,
}

impl Islands {
    pub fn count(&self) -> usize {
        self.slots.count()
    }

    pub fn of(&self, body: u32) -> Option<u32> {
        Some(self.members[body].island).filter(|&island| island != NONE)
    }

    pub fn is_awake(&self, body: u32) -> bool {
        self.of(body).is_some_and(|island| self.all[island].awake_rank.is_some())
    }

    pub fn set_awake(&mut self, island: u32, awake: bool) {
        match (self.all[island].awake_rank, awake) {
            (None, true) => self.all[island].awake_rank = Some(self.awake.add(island)),
            (Some(rank), false) => {
                if let Some(&moved) = self.awake.pull(rank) {
                    self.all[moved].awake_rank = Some(rank);
                }
                self.all[island].awake_rank = None;
            }
            _ => {}
        }
    }

    /// An empty island, asleep. Its lists keep some of the room that they had before.
    fn open(&mut self) -> u32 {
        let island = self.slots.take().index;
        if island as usize == self.all.len() {
            self.all.push(Island::default());
        }
        self.all[island].cuts = 0;
        island
    }

    fn close(&mut self, island: u32) {
        self.set_awake(island, false);
        self.all[island].trim();
        self.slots.release(island);
    }

    /// Makes room for a body that is in no island yet.
    pub fn register(&mut self, body: u32) {
        self.members.put(body, Member::OUTSIDE);
    }

    /// Gives a body an island of its own, asleep.
    pub fn add_body(&mut self, body: u32, is_dynamic: bool) {
        let island = self.open();
        self.members[body].is_dynamic = is_dynamic;
        self.admit(island, body);
    }

    /// The body has no links left.
    pub fn remove_body(&mut self, body: u32) {
        let Member { island, rank, .. } =
            std::mem::replace(&mut self.members[body], Member::OUTSIDE);
        if island == NONE {
            return;
        }
        if let Some(&moved) = self.all[island].bodies.pull(rank) {
            self.members[moved].rank = rank;
        }
        if self.all[island].bodies.is_empty() {
            self.close(island);
        }
    }

    fn admit(&mut self, island: u32, body: u32) {
        let rank = self.all[island].bodies.add(body);
        self.members[body] = Member { island, rank, ..self.members[body] };
    }

    fn island_of(&self, link: Link) -> u32 {
        self.members[link.bodies[0]].island.min(self.members[link.bodies[1]].island)
    }

    /// Both bodies' islands are awake, or neither is.
    pub fn link(&mut self, tie: Tie, link: Link) {
        if let [Some(a), Some(b)] = link.bodies.map(|body| self.of(body))
            && a != b
        {
            let (keep, lose) =
                if self.all[a].weight() >= self.all[b].weight() { (a, b) } else { (b, a) };
            self.merge(keep, lose);
        }
        let ranks = &mut self.ranks[tie as usize];
        if ranks.len() <= link.id as usize {
            ranks.resize(link.id as usize + 1, NONE);
        }
        self.file(tie, link);
    }

    fn file(&mut self, tie: Tie, link: Link) {
        let island = self.island_of(link);
        self.ranks[tie as usize][link.id] = self.all[island].links[tie as usize].add(link);
    }

    /// Does nothing if it is not linked.
    pub fn unlink(&mut self, tie: Tie, link: Link) {
        let Some(rank) =
            self.ranks[tie as usize].get_mut(link.id as usize).filter(|rank| **rank != NONE)
        else {
            return;
        };
        let (rank, island) = (std::mem::replace(rank, NONE), self.island_of(link));
        self.all[island].cuts +=
            usize::from(link.bodies.iter().all(|&body| self.of(body).is_some()));
        if let Some(moved) = self.all[island].links[tie as usize].pull(rank) {
            self.ranks[tie as usize][moved.id] = rank;
        }
    }

    fn merge(&mut self, keep: u32, lose: u32) {
        let mut lost = std::mem::take(&mut self.all[lose]);
        self.all[keep].cuts += lost.cuts;
        lost.bodies.drain(..).for_each(|body| self.admit(keep, body));
        self.refile(&mut lost);
        self.all[lose] = lost;
        self.close(lose);
    }

    /// Moves links to the islands that their bodies are now in.
    fn refile(&mut self, from: &mut Island) {
        for tie in Tie::ALL {
            from.links[tie as usize].drain(..).for_each(|link| self.file(tie, link));
        }
    }

    /// Parts an awake island into those that are really connected. The new ones join the end of `awake`.
    pub fn split(&mut self, island: u32, step: u64) {
        let (old, roots) = (&mut self.all[island], &mut self.roots);
        (old.cuts, old.whole_at) = (0, step);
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
        whole.links.iter_mut().zip(&mut old.links).for_each(|(to, from)| to.append(from));
        // A root is the first body of its part, so its island is open before the others need it.
        for (rank, &body) in (0..).zip(whole.bodies.iter()) {
            let home = match root(&mut self.roots, rank) {
                0 => island,
                first if first == rank => self.open(),
                first => self.members[whole.bodies[first]].island,
            };
            self.set_awake(home, true);
            self.all[home].whole_at = step;
            self.admit(home, body);
        }
        whole.bodies.clear();
        self.refile(&mut whole);
        self.whole = whole;
        self.all[island].trim();
    }
}

/// Finds the root of a set, and halves the path to it.
fn root(roots: &mut Table<u32>, mut at: u32) -> u32 {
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
        for body in 0..4000 {
            islands.register(body);
            islands.add_body(body, true);
        }
        for round in 0..40 {
            let link = |id: u32| Link { id, bodies: [round * 97 % 4000, id] };
            (0..4000).for_each(|id| islands.link(Tie::Contact, link(id)));
            (0..4000).for_each(|id| islands.unlink(Tie::Contact, link(id)));
            islands.split(islands.of(0).unwrap(), 0);
        }
        let room: usize = islands.all.iter().map(|island| island.links[0].capacity()).sum();
        assert!(islands.count() == 4000 && room < 20_000, "{room}");
    }
}
