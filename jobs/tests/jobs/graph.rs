use std::sync::{Arc, Barrier, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use ae3d_jobs::{Graph, GraphBuilder, Pool, Resources};

#[derive(Default)]
struct Log(String);

fn logs(letter: char) -> impl FnMut(&mut Log) {
    move |log: &mut Log| log.0.push(letter)
}

fn log_of(builder: GraphBuilder) -> String {
    let mut resources = Resources::new();
    resources.insert(Log::default());
    builder.build().unwrap().run(&Pool::new(4).unwrap(), &mut resources).unwrap();
    resources.get::<Log>().unwrap().0.clone()
}

fn refusal(builder: GraphBuilder) -> String {
    builder.build().unwrap_err().to_string()
}

#[test]
fn jobs_that_conflict_run_in_declaration_order() {
    let graph = Graph::builder("g").job("a", logs('a')).job("b", logs('b')).job("c", logs('c'));
    assert_eq!(log_of(graph), "abc");
}

#[test]
fn inferred_edges_never_invent_a_cycle_against_explicit_ones() {
    let graph = Graph::builder("g").job("a", logs('a')).after("c").job("b", logs('b'));
    assert_eq!(log_of(graph.job("c", logs('c'))), "cab");
}

#[test]
fn a_real_cycle_names_its_jobs_in_order() {
    let graph = Graph::builder("g").job("a", || {}).after("c").job("b", || {}).after("a");
    assert!(refusal(graph.job("c", || {}).after("b")).ends_with("c -> a -> b -> c"));
}

#[test]
fn a_bad_declaration_is_refused_by_name() {
    let one = || Graph::builder("g").job("a", || {});
    assert_eq!(refusal(one().job("a", || {})), "two jobs are named `a`");
    assert_eq!(refusal(one().after("z")), "no job is named `z`");
    assert_eq!(refusal(one().before("z")), "no job is named `z`");
    assert_eq!(refusal(one().replace("z", || {})), "no job is named `z`");
    assert!(refusal(Graph::builder("g").after("a")).starts_with("`after` describes a job"));
    let huge = (0..Graph::MAX_JOBS).fold(one(), |graph, n| graph.job(n.to_string(), || {}));
    assert_eq!(refusal(huge), "a graph has at most 4096 jobs, not 4097");
    assert!(refusal(one().job("b", |_: &u32, _: &mut u32| {})).contains("`b` writes `u32`"));
    assert!(refusal(one().job("b", |_: &mut Pool| {})).contains("Pool"));
}

#[test]
fn a_job_that_yields_its_name_keeps_it_unless_another_has_it() {
    let names = |graph: GraphBuilder| {
        Vec::from_iter(graph.build().unwrap().outline().jobs.iter().map(|job| job.name.clone()))
    };
    let library = || Graph::builder("g").job("fly", || {}).yields_name("lib");
    assert_eq!(names(library().job("swim", || {}).after("fly")), ["fly", "swim"]);
    assert_eq!(names(library().job("fly", || {})), ["lib_fly", "fly"]);
    let edited = library().job("fly", || {}).edit("fly").on_main_thread().build().unwrap();
    assert!(edited.outline().jobs[1].on_main_thread);
}

#[test]
fn a_missing_resource_is_named_before_anything_runs() {
    let graph = Graph::builder("g").job("a", || -> () { panic!() }).job("b", |_: &u32| {});
    let error = graph.build().unwrap().run(&Pool::new(1).unwrap(), &mut Resources::new());
    assert!(error.unwrap_err().to_string().starts_with("job `b` needs `u32`"));
}

#[test]
fn readers_run_side_by_side() {
    let barrier = Arc::new(Barrier::new(2));
    let meet = || {
        let barrier = Arc::clone(&barrier);
        move |_: &Log| _ = barrier.wait()
    };
    let graph = Graph::builder("g").job("a", meet()).job("b", meet()).job("c", logs('c'));
    assert_eq!(log_of(graph), "c");
}

#[test]
fn main_thread_jobs_stay_on_the_caller() {
    let (pool, mut resources) = (Pool::new(4).unwrap(), Resources::new());
    resources.insert(Vec::<ThreadId>::new());
    let note = |threads: &mut Vec<ThreadId>| threads.push(thread::current().id());
    let graph = Graph::builder("g").job("a", || {}).job("b", thread::yield_now);
    let mut graph = graph.job("main", note).after("b").on_main_thread().build().unwrap();
    (0..500).for_each(|_| graph.run(&pool, &mut resources).unwrap());
    assert_eq!(*resources.get::<Vec<ThreadId>>().unwrap(), [thread::current().id(); 500]);
}

#[test]
fn a_panic_in_a_job_reaches_the_caller_with_its_name_and_the_pool_stays_usable() {
    let (pool, mut resources) = (Pool::new(3).unwrap(), Resources::new());
    resources.insert(0u32);
    let flaky = |pool: &Pool, runs: &mut u32| {
        *runs += 1;
        pool.for_each(8, |index| assert!(*runs > 1 || index != 5, "planted"));
    };
    let mut graph = Graph::builder("g").job("flaky", flaky).build().unwrap();
    let error = graph.run(&pool, &mut resources).unwrap_err();
    assert_eq!(error.to_string(), "job `flaky` panicked: planted");
    graph.run(&pool, &mut resources).unwrap();
}

fn abc() -> GraphBuilder {
    Graph::builder("g").job("a", logs('a')).job("b", logs('b')).job("c", logs('c'))
}

#[test]
fn a_new_job_can_go_before_an_existing_one() {
    assert_eq!(log_of(abc().job("x", logs('x')).before("b")), "axbc");
}

#[test]
fn a_replaced_job_keeps_its_place() {
    assert_eq!(log_of(abc().replace("b", logs('x'))), "axc");
}

#[test]
fn a_job_is_skipped_only_in_the_runs_in_which_it_is_off() {
    let (pool, mut resources) = (Pool::new(2).unwrap(), Resources::new());
    resources.insert(Log::default());
    let mut graph = abc().edit("b").run_if(|log: &Log| log.0.len() != 4).build().unwrap();
    for c_is_on in [true, true, false, true] {
        graph.set_enabled("c", c_is_on).unwrap();
        graph.run(&pool, &mut resources).unwrap();
    }
    assert_eq!(resources.get::<Log>().unwrap().0, ["abc", "ac", "ab", "abc"].concat());
    assert!(graph.set_enabled("z", false).is_err());
}

#[test]
fn a_failed_job_stops_those_after_it() {
    let (pool, mut resources) = (Pool::new(2).unwrap(), Resources::new());
    resources.insert(Log::default());
    let mut graph = abc().replace("b", |_: &mut Log| Err("no room")).build().unwrap();
    let error = graph.run(&pool, &mut resources).unwrap_err();
    assert_eq!(error.to_string(), "job `b` failed: no room");
    assert_eq!(resources.get::<Log>().unwrap().0, "a");
}

#[test]
fn a_graph_follows_the_resources_that_it_is_given() {
    let (pool, mut graph) = (Pool::new(2).unwrap(), abc().build().unwrap());
    for start in ["1", "2"] {
        let mut resources = Resources::new();
        assert!(graph.run(&pool, &mut resources).is_err());
        resources.insert(Log(start.into()));
        graph.run(&pool, &mut resources).unwrap();
        assert_eq!(resources.get::<Log>().unwrap().0, format!("{start}abc"));
    }
}

#[test]
fn graphs_nest_deeper_than_the_pool_has_room_for() {
    fn descend(pool: &Pool, depth: u32) -> u32 {
        let mut resources = Resources::new();
        resources.insert(0u32);
        let job = move |pool: &Pool, reached: &mut u32| {
            *reached = if depth == 0 { 0 } else { descend(pool, depth - 1) + 1 };
        };
        let mut graph = Graph::builder("g").job("a", || {}).job("b", job).build().unwrap();
        graph.run(pool, &mut resources).unwrap();
        *resources.get().unwrap()
    }
    assert_eq!(descend(&Pool::new(3).unwrap(), 10), 10);
}

#[test]
fn the_ready_job_with_the_longest_path_ahead_goes_first() {
    let (pool, mut resources) = (Pool::new(2).unwrap(), Resources::new());
    let starts = Arc::new(Mutex::new(String::new()));
    let mut graph = Graph::builder("g");
    // All stay on one thread, so that the order of their starts is the order of their choice.
    for name in ["a", "b", "c"] {
        let starts = Arc::clone(&starts);
        graph = graph.job(name, move || starts.lock().unwrap().push_str(name)).on_main_thread();
    }
    let graph = graph.job("long", || thread::sleep(Duration::from_millis(100))).after("c");
    let mut graph = graph.build().unwrap();
    (0..2).for_each(|_| graph.run(&pool, &mut resources).unwrap());
    assert!(starts.lock().unwrap().starts_with("abcc"));
    assert!(graph.critical_path() >= Duration::from_millis(100));
}

#[test]
fn the_graph_prints_with_the_cause_of_each_edge() {
    let graph = Graph::builder("g")
        .job("fill", |_: &mut Vec<Log>, _: &u32| {})
        .job("say \"hi\"", |_: &Vec<Log>, _: &u32| {})
        .job("show", || {})
        .after("fill")
        .on_main_thread();
    let graph = graph.build().unwrap();
    let text = "graph g\n  fill\n  say \"hi\"\n    after fill: Vec<Log>\n  \
                show (main thread)\n    after fill: explicit\n";
    assert_eq!(graph.outline().to_string(), text);
    let dot = graph.outline().to_dot();
    assert!(dot.contains(r#"1 [label="say \"hi\""];"#), "{dot}");
    assert!(dot.contains(r#"0 -> 1 [label="Vec<Log>"];"#), "{dot}");
}

#[test]
fn a_loan_stands_in_for_a_resource_during_its_own_run_only() {
    let pool = Pool::new(2).unwrap();
    let mut graph =
        Graph::builder("tick").job("count", |count: &mut u32| *count += 1).build().unwrap();
    let mut resources = Resources::new();
    let mut lent = [10u32, 20];
    for count in &mut lent {
        graph.run_with(&pool, &mut resources, [ae3d_jobs::Loan::of(count)]).unwrap();
    }
    assert!(matches!(
        graph.run(&pool, &mut resources),
        Err(ae3d_jobs::Error::MissingResource { .. })
    ));

    resources.insert(0u32);
    graph.run(&pool, &mut resources).unwrap();
    graph.run_with(&pool, &mut resources, [ae3d_jobs::Loan::of(&mut lent[0])]).unwrap();
    graph.run(&pool, &mut resources).unwrap();
    assert_eq!((lent, resources.get::<u32>()), ([12, 21], Some(&2)));
}
