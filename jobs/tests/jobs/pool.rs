//! A pool's settings, its idling and its background work.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use ae3d_jobs::{Graph, Pool, Resources};

#[test]
fn a_worker_has_the_stack_of_a_main_thread() {
    #[inline(never)]
    fn kernel() -> usize {
        std::hint::black_box(&[std::hint::black_box(0_u8); 4 << 20]).len()
    }
    let (caller, both) = (std::thread::current().id(), Arc::new(std::sync::Barrier::new(2)));
    let graph = ["one", "other"].into_iter().fold(Graph::builder("deep"), |graph, name| {
        let both = Arc::clone(&both);
        graph.job(name, move || {
            both.wait();
            assert!(std::thread::current().id() == caller || kernel() == 4 << 20);
        })
    });
    graph.build().unwrap().run(&Pool::new(2).unwrap(), &mut Resources::new()).unwrap();
}

#[test]
fn too_many_threads_are_refused() {
    let error = Pool::new(Pool::MAX_THREADS + 1).unwrap_err();
    assert_eq!(error.to_string(), "a pool has at most 1024 threads, not 1025");
}

#[test]
fn frames_go_on_while_background_work_is_stuck() {
    for threads in [1, 2] {
        let pool = Pool::new(threads).unwrap();
        let (release, released) = mpsc::channel();
        let load = move |pool: &Pool| (released.recv().unwrap(), pool.map(3, |n| n + 1));
        let task = pool.background("load", load).unwrap();
        let frame = Graph::builder("frame").job("wide", |pool: &Pool| pool.for_each(64, |_| {}));
        let mut frame = frame.build().unwrap();
        (0..100).for_each(|_| frame.run(&pool, &mut Resources::new()).unwrap());
        assert!(!task.is_finished());
        release.send('x').unwrap();
        assert_eq!(task.wait().unwrap(), ('x', vec![1, 2, 3]));
    }
}

#[test]
fn a_panic_in_background_work_is_named_and_later_work_still_runs() {
    let pool = Pool::new(2).unwrap();
    let failing = pool.background("bake", |_| panic!("planted")).unwrap();
    let next = pool.background("next", |_| 7).unwrap();
    assert_eq!(failing.wait().unwrap_err().to_string(), "job `bake` panicked: planted");
    assert_eq!(next.wait().unwrap(), 7);
}

#[test]
fn dropping_the_pool_finishes_its_background_work() {
    let (pool, written) = (Pool::new(2).unwrap(), Arc::new(AtomicBool::new(false)));
    let flag = Arc::clone(&written);
    pool.background("slow", |_| std::thread::sleep(Duration::from_millis(20))).unwrap();
    pool.background("write", move |_| flag.store(true, Relaxed)).unwrap();
    drop(pool);
    assert!(written.load(Relaxed));
}

#[cfg(target_os = "linux")]
mod as_linux_sees_it {
    use std::fs;
    use std::path::{Path, PathBuf};
    use std::sync::{Barrier, Mutex};

    use super::*;

    fn this_thread() -> PathBuf {
        fs::canonicalize("/proc/thread-self").unwrap()
    }

    fn workers(pool: &Pool) -> Vec<PathBuf> {
        let shared = Arc::new((Barrier::new(pool.threads()), Mutex::new(Vec::new())));
        let graph = (0..pool.threads()).fold(Graph::builder("roll call"), |graph, thread| {
            let shared = Arc::clone(&shared);
            graph.job(thread.to_string(), move || {
                shared.1.lock().unwrap().push(this_thread());
                shared.0.wait();
            })
        });
        graph.build().unwrap().run(pool, &mut Resources::new()).unwrap();
        let threads = shared.1.lock().unwrap();
        threads.iter().filter(|&thread| *thread != this_thread()).cloned().collect()
    }

    fn status(thread: &Path, key: &str) -> String {
        let status = fs::read_to_string(thread.join("status")).unwrap();
        status.lines().find_map(|line| line.strip_prefix(key)).unwrap().trim().to_owned()
    }

    #[test]
    fn an_idle_pool_sleeps_and_stays_asleep() {
        let pool = Pool::new(3).unwrap();
        let workers = workers(&pool);
        let look = || {
            std::thread::sleep(Duration::from_millis(50));
            let look =
                |worker| ["State:", "voluntary_ctxt_switches:"].map(|key| status(worker, key));
            workers.iter().map(|worker| look(worker)).collect::<Vec<_>>()
        };
        let undisturbed = || {
            let before = look();
            before.iter().all(|[state, _]| state.starts_with('S')) && before == look()
        };
        assert_eq!(workers.len(), 2);
        assert!((0..200).any(|_| undisturbed()));
    }

    #[test]
    fn pinning_holds_each_worker_to_a_core_and_is_recorded() {
        let free = status(&this_thread(), "Cpus_allowed_list:");
        let spin = Duration::from_micros(7);
        let pool = Pool::builder().threads(3).spin(spin).pin_workers(true).build().unwrap();
        for worker in workers(&pool) {
            assert!(status(&worker, "Cpus_allowed_list:").parse::<usize>().is_ok());
        }
        assert_eq!(status(&this_thread(), "Cpus_allowed_list:"), free);
        let setup = pool.timeline().recording().setup;
        assert_eq!((setup.threads, setup.spin, setup.pinned), (3, spin, true));
    }

    #[test]
    fn background_threads_have_the_lowest_priority() {
        let niceness = || {
            let stat = fs::read_to_string(this_thread().join("stat")).unwrap();
            stat.rsplit(") ").next().unwrap().split(' ').nth(16).unwrap().to_owned()
        };
        let (pool, before) = (Pool::new(2).unwrap(), niceness());
        let task = pool.background("look", move |pool| pool.map(16, |_| niceness())).unwrap();
        assert_eq!(task.wait().unwrap(), ["19"; 16]);
        assert_eq!(niceness(), before);
    }
}
