//! What a crowd allocates.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use ae3d_crowd::Spawn;

use crate::*;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

/// Counts each thread's allocations, since tests run side by side.
struct CountingAllocator;

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are the ones that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn hunt(count: usize) -> Settings {
    let mut settings = city(3);
    let everywhere = settings.ground;
    send(&mut settings, count, everywhere, Goal::hunted([0.0; 2]));
    settings
}

#[test]
fn a_tick_allocates_nothing_even_as_the_goal_moves_and_figures_change() {
    let mut settings = hunt(5000);
    let restless = State::new("", Steering::Seek).on([Condition::Chance(5.0)], 0);
    settings.groups[0].states.push(restless);
    let everywhere = settings.ground;
    send(&mut settings, 500, everywhere, Goal::nearest_of(0));
    let AuditedCrowd { mut crowd, pool } = AuditedCrowd::new(&settings);
    let before = ALLOCATIONS.get();
    for tick in 0..200 {
        crowd.move_goal(0, [tick as f32 * 0.2, 0.0]).unwrap();
        crowd.remove(tick).unwrap();
        crowd.spawn(Spawn::new(0, [0.0, 20.0])).unwrap();
        crowd.tick(&pool);
        assert!(crowd.events().count() > 100);
    }
    assert!(before > 0 && ALLOCATIONS.get() == before);
}

#[test]
fn a_further_figure_needs_under_110_bytes() {
    let [few, many] = [0, 1 << 24].map(|count| Crowd::bytes_needed(&hunt(count)).unwrap());
    assert!((72..110).contains(&((many - few) >> 24)));
}
