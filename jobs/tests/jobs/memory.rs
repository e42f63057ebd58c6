//! What a steady frame allocates.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier};

use ae3d_jobs::{Graph, Pool, Resources};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// Other tests run side by side, so only the threads of one pool are counted.
    static WATCHED: Cell<bool> = const { Cell::new(false) };
}

struct CountingAllocator;

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(usize::from(WATCHED.get()), Relaxed);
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

#[test]
fn a_steady_frame_allocates_nothing_on_any_thread() {
    const THREADS: usize = 3;
    let (pool, mut resources) = (Pool::new(THREADS).unwrap(), Resources::new());
    let everyone = Arc::new(Barrier::new(THREADS));
    let enlist = (0..THREADS).fold(Graph::builder("enlist"), |graph, thread| {
        let everyone = Arc::clone(&everyone);
        graph.job(thread.to_string(), move || {
            WATCHED.set(true);
            everyone.wait();
        })
    });
    enlist.build().unwrap().run(&pool, &mut resources).unwrap();

    resources.insert(vec![0u32; 50_000]);
    let count = |pool: &Pool, values: &mut Vec<u32>| {
        pool.for_each_chunk(&mut values[..], 5000, |_, chunk| {
            chunk.iter_mut().for_each(|v| *v += 1)
        });
    };
    let graph = Graph::builder("frame").job("count", count);
    let graph = (0..100).fold(graph, |graph, n| graph.job(n.to_string(), |_: &Vec<u32>| {}));
    let graph = graph.job("last", count).on_main_thread().run_if(|all: &Vec<u32>| all[0] % 2 == 1);
    let mut graph = graph.build().unwrap();

    let timeline = pool.timeline();
    let mut allocations_in = |frames: usize| {
        let before = ALLOCATIONS.load(Relaxed);
        for _ in 0..frames {
            graph.run(&pool, &mut resources).unwrap();
            timeline.set_counter("figures", 1.0);
            timeline.end_frame();
            assert!(graph.job_times().all(|(_, took)| took <= graph.critical_path()));
        }
        ALLOCATIONS.load(Relaxed) - before
    };
    assert_eq!(allocations_in(300), 0);

    // The first recorded frame learns the names. The rest wrap the rings, and fill blocks of the archive.
    timeline.set_recording(true);
    assert!(allocations_in(1) > 0);
    assert_eq!(allocations_in(3999), 0);
    assert_eq!(resources.get::<Vec<u32>>().unwrap()[49_999], 8600);
}
