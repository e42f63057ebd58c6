//! Notes what the later passes ask of the sorted figures: their badges, the large ones, and each quarry's presence.

use ae3d_core::lanes::{Lanes, Mask, Words};
use ae3d_core::with_lanes;
use ae3d_jobs::Pool;

use crate::columns::{CHUNK, ColumnReader, ID_BITS, each_bit, flag, has};
use crate::context::PassContext;
use crate::id::ID_MASK;
use crate::neighbours::badge;
use crate::orders::Guidance;
use crate::state_tables::destination;
use crate::{Crowd, device};

/// Surveys the sorted figures. A crowd whose figures are all alike needs none of it.
pub fn survey(pool: &Pool, crowd: &mut Crowd) {
    let work =
        crowd.presence.begin_tick(&crowd.context, crowd.figures.count(), crowd.figures.ticks);
    if crowd.is_on_device() {
        crowd.presence.leave_to_device();
        return device::passes::survey(pool, crowd, work);
    }
    let Crowd { context, figures, neighbours, presence, orders, outboxes, .. } = crowd;
    let sorted = figures.latest().reader();
    presence.advance(pool, context, sorted, work);

    let neighbours = neighbours.get_mut();
    neighbours.giants.clear();
    if context.are_alike() {
        return;
    }
    let badges = &mut neighbours.badges[..sorted.x.len()];
    pool.for_each_chunk(badges, CHUNK, |start, badges| {
        let giants = &mut outboxes[start / CHUNK].lock().giants;
        with_lanes!(context.isa, lanes => {
            write_badges(lanes, context, sorted, &orders.guidance, start, badges, giants)
        });
    });
    if context.groups.has_giants {
        for outbox in outboxes {
            neighbours.giants.append(&mut outbox.get_mut().giants);
        }
    }
}

#[inline(always)]
fn write_badges<L: Lanes>(
    lanes: L,
    PassContext { groups, state_tables, has_orders, .. }: &PassContext,
    figures: ColumnReader,
    guidance: &Guidance,
    start: usize,
    badges: &mut [u32],
    giants: &mut Vec<u32>,
) {
    let end = start + badges.len();
    for slot in (start..end).step_by(L::WIDTH) {
        let tag = lanes.load(figures.tag, slot);
        let group = tag >> ID_BITS;
        let state_row = groups.first_state_row.get(lanes, group) + figures.state(lanes, slot);
        let mut word = state_tables.destination.get(lanes, state_row);
        if *has_orders {
            let squad = guidance.squads(lanes, tag & ID_MASK);
            word = squad.eq(lanes.word(0)).select_words(word, squad + destination::FIRST_SQUAD);
        }
        let rests = has(lanes, lanes.load(figures.flags, slot), flag::RESTS);
        word = rests.select_words(word | badge::RESTS, word);
        lanes.store(badges, slot - start, word | (tag & !ID_MASK));

        if groups.has_giants {
            let are_giants = groups.is_giant(lanes, group).bits();
            let slots = each_bit(are_giants.into()).map(|lane| slot + lane);
            giants.extend(slots.filter(|&it| it < end).map(|it| it as u32));
        }
    }
}
