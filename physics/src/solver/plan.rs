//! Sorts a batch's constraints into colours, in which no body is moved twice, and those into bundles
//! of eight. That is what lets lanes and threads write velocities side by side.

use std::ops::Range;

use super::Shared;
use super::pair::Slot;
use crate::handles::NONE;
use crate::islands::{Link, Tie};
use crate::table::Scattered;
use crate::wide::LANES;

/// A constraint that finds every colour taken is a colour by itself.
const COLOURS: usize = 64;
/// A colour is sorted by class: the points of a manifold, or the kind of a joint.
const CLASSES: usize = 8;

/// A joint, or one manifold of a contact. Its fields are all words, since it is copied as soon as it
/// is made, and a processor stalls on reading a word that it has just written byte by byte.
#[derive(Clone, Copy, Debug)]
pub(super) struct Constraint {
    /// The joint's slot, or the manifold's row.
    pub id: u32,
    pub bodies: [u32; 2],
    pub slots: [Slot; 2],
    /// Whether it reports, above its class.
    details: u32,
}

impl Constraint {
    #[inline(always)]
    fn new(link: Link, slots: [Slot; 2], class: u8, reports: bool) -> Self {
        let details = u32::from(reports) * CLASSES as u32 + u32::from(class);
        Self { id: link.id, bodies: link.bodies, slots, details }
    }

    #[inline(always)]
    pub fn class(&self) -> usize {
        self.details as usize % CLASSES
    }

    #[inline(always)]
    pub fn reports(&self) -> bool {
        self.details as usize >= CLASSES
    }
}

/// The constraints of one sort, in the order in which they are solved.
#[derive(Debug, Default)]
pub(super) struct Schedule {
    constraints: Vec<Constraint>,
    /// The constraint in each lane of each bundle, where there is one.
    seats: Vec<[u32; LANES]>,
    /// The bundles of each colour.
    pub colours: Vec<Range<usize>>,
    /// By slot, the colours that move it.
    taken: Vec<u64>,
    /// Each constraint's colour and class, and how many there are of each.
    keys: Vec<u16>,
    counts: Vec<[u32; CLASSES]>,
}

impl Schedule {
    pub fn bundles(&self) -> usize {
        self.seats.len()
    }

    #[inline(always)]
    pub fn seated(&self, bundle: usize) -> [Option<&Constraint>; LANES] {
        let mut seated = [None; LANES];
        for (seat, &at) in seated.iter_mut().zip(self.seats.get(bundle).unwrap_or(&[NONE; LANES])) {
            *seat = self.constraints.get(at as usize);
        }
        seated
    }

    /// Starts fetching the records that preparing a bundle reads first.
    #[inline(always)]
    pub fn prefetch<T>(&self, bundle: usize, records: Scattered<T>) {
        self.seated(bundle)
            .iter()
            .flatten()
            .for_each(|next| records.prefetch(next.id, size_of::<T>().min(256)));
    }

    /// Seats the constraints, with a counting sort by colour and class. A bundle holds one class only,
    /// unless `mixed`.
    fn arrange(&mut self, slots: usize, mixed: bool) {
        self.taken.clear();
        self.taken.resize(if self.constraints.is_empty() { 0 } else { slots }, 0);
        self.counts.clear();
        self.keys.clear();
        let (taken, counts) = (&mut self.taken[..], &mut self.counts);
        self.keys.extend(self.constraints.iter().map(|constraint| {
            // The first colour in which neither body moves yet.
            let [a, b] = constraint.slots;
            let (of_a, of_b) = (taken[a.index()], taken[b.index()]);
            let colour = (of_a | of_b).trailing_ones();
            taken[a.index()] = of_a | u64::from(a.is_dynamic()).unbounded_shl(colour);
            taken[b.index()] = of_b | u64::from(b.is_dynamic()).unbounded_shl(colour);
            if counts.len() <= colour as usize {
                counts.push([0; CLASSES]);
            }
            counts[colour as usize][constraint.class()] += 1;
            (colour as usize * CLASSES + constraint.class()) as u16
        }));

        self.colours.clear();
        let mut next = 0;
        for classes in self.counts.iter_mut().take(COLOURS) {
            let first = next as usize / LANES;
            for count in classes {
                next += std::mem::replace(count, next);
                next = next.next_multiple_of(if mixed { 1 } else { LANES as u32 });
            }
            next = next.next_multiple_of(LANES as u32);
            self.colours.push(first..next as usize / LANES);
        }

        self.seats.clear();
        self.seats.resize(next as usize / LANES, [NONE; LANES]);
        for (at, key) in (0..).zip(self.keys.iter().map(|&key| usize::from(key))) {
            if key < COLOURS * CLASSES {
                let seat = &mut self.counts.as_flattened_mut()[key];
                self.seats.as_flattened_mut()[*seat as usize] = at;
                *seat += 1;
            } else {
                self.colours.push(self.seats.len()..self.seats.len() + 1);
                self.seats.push(std::array::from_fn(|lane| if lane == 0 { at } else { NONE }));
            }
        }
    }
}

/// Joints are solved first. Contacts with what cannot move come last, so that they win.
#[derive(Debug, Default)]
pub(super) struct Plan {
    pub joints: Schedule,
    /// Between two dynamic bodies, and against a static or kinematic one.
    pub contacts: [Schedule; 2],
}

impl Plan {
    /// The bodies take the slots in the order of the islands and their lists.
    pub fn draw_up(&mut self, shared: &Shared, islands: &[u32], slots: usize) {
        let Self { joints, contacts } = self;
        joints.constraints.clear();
        contacts.iter_mut().for_each(|schedule| schedule.constraints.clear());
        let (members, mut first) = (&shared.islands.members, Slot::FIRST);
        for island in islands.iter().map(|&island| &shared.islands.all[island]) {
            let slots_of =
                |[a, b]: [u32; 2]| [Slot::new(first, members[a]), Slot::new(first, members[b])];
            joints.constraints.extend(island.links(Tie::Joint).iter().map(|&link| {
                Constraint::new(link, slots_of(link.bodies), shared.rig_kinds[link.id], false)
            }));
            for &link in island.links(Tie::Contact) {
                let (ends, summary) = (slots_of(link.bodies), shared.summaries[link.id]);
                let is_anchored = !(ends[0].is_dynamic() & ends[1].is_dynamic());
                let list = &mut contacts[usize::from(is_anchored)].constraints;
                let constraint = |id, points| {
                    Constraint::new(Link { id, ..link }, ends, points, summary.reports)
                };
                list.push(constraint(summary.first, summary.points));
                if summary.manifolds > 1 {
                    list.extend(shared.chains.from(summary.first).skip(1).map(|row| {
                        // SAFETY: the manifold is of this batch, which is not yet writing.
                        constraint(row, unsafe { shared.manifolds.get(row) }.count() as u8)
                    }));
                }
            }
            first += island.bodies.len();
        }
        joints.arrange(slots, false);
        contacts.iter_mut().for_each(|schedule| schedule.arrange(slots, true));
    }
}
