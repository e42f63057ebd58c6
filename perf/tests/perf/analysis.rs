use std::time::Duration;

use ae3d_jobs::{Pool, Recording, SpanKind, Switch};
use ae3d_perf::{Analysis, Bound, Comparison, Error, measure_contention};

use crate::scenario::Scenario;
use crate::script::{HOSTILE, ScriptedFrame, record, steady};

fn analyse(script: ScriptedFrame) -> Analysis {
    Analysis::of(&steady(script)).unwrap()
}

fn micros(ms: f64) -> u64 {
    (ms * 1e3).round() as u64
}

#[test]
fn the_table_gives_each_job_its_time_work_and_efficiency() {
    let analysis = analyse(ScriptedFrame::default());
    let row = |job: &ae3d_perf::JobSummary| {
        [job.mean_ms, job.work_ms, job.critical_ms, job.efficiency].map(micros)
    };
    let rows: Vec<_> = analysis.jobs.iter().map(|job| (job.name.as_str(), row(job))).collect();
    let expected = [
        ("spread", [4000, 8000, 4000, 1000]),
        ("plan", [700, 700, 700, 500]),
        ("draw", [200, 200, 200, 500]),
        ("side", [50, 50, 0, 500]),
    ];
    assert_eq!(rows, expected);
    assert_eq!(
        [analysis.frame_ms, analysis.outside_ms, analysis.busy].map(micros),
        [5000, 100, 905]
    );
}

#[test]
fn the_verdict_names_the_job_that_limits_the_frame() {
    let verdict = analyse(ScriptedFrame::default()).verdict;
    assert!(verdict[0].starts_with("CPU-bound: a frame takes 5.00 ms on 2 threads"), "{verdict:?}");
    assert!(verdict[1].starts_with("`spread` limits the frame, with 4.00 ms (80%)"), "{verdict:?}");
    let serial = analyse(ScriptedFrame { plan: 9000, ..ScriptedFrame::default() }).verdict;
    assert!(
        serial[1].starts_with("`plan` limits") && serial[1].ends_with("1.0 of the 2 threads busy.")
    );
}

#[test]
fn predictions_spread_the_chunks_and_leave_the_serial_work() {
    let predictions = analyse(ScriptedFrame::default()).predictions;
    let times: Vec<_> = predictions.iter().map(|it| (it.threads, micros(it.frame_ms))).collect();
    assert_eq!(times[..5], [(1, 9050), (2, 5000), (4, 3000), (8, 2000), (16, 2000)]);
}

#[test]
fn a_wait_for_a_busy_gpu_is_gpu_bound_and_more_threads_do_not_help() {
    let analysis = analyse(ScriptedFrame { gpu_wait: 5000, gpu: 9500, ..ScriptedFrame::default() });
    assert_eq!(analysis.bound, Bound::Gpu);
    assert!(
        analysis.verdict[1].starts_with("`shade`") && analysis.verdict[2].starts_with("`spread`")
    );
    let eight = analysis.predictions.iter().find(|it| it.threads == 8).unwrap();
    assert_eq!([eight.cpu_ms, eight.frame_ms].map(micros), [2000, 10_000]);
}

#[test]
fn a_wait_for_an_idle_gpu_is_not_blamed_on_it() {
    assert_eq!(
        analyse(ScriptedFrame { gpu_wait: 11_000, gpu: 2000, ..ScriptedFrame::default() }).bound,
        Bound::Neither
    );
}

#[test]
fn a_cpu_bound_frame_gains_only_until_the_gpu_limits_it() {
    let analysis = analyse(ScriptedFrame { gpu: 2500, ..ScriptedFrame::default() });
    assert_eq!(analysis.bound, Bound::Cpu);
    assert_eq!(micros(analysis.predictions.last().unwrap().frame_ms), 2500);
}

#[test]
fn a_hitch_is_put_down_to_the_job_that_grew_and_the_warm_up_is_not() {
    let plan =
        |frame| [(0, 90_000), (33, 6700)].iter().find(|it| it.0 == frame).map_or(700, |it| it.1);
    let analysis = Analysis::of(&record(50, |frame| ScriptedFrame {
        plan: plan(frame),
        ..ScriptedFrame::default()
    }))
    .unwrap();
    let expected = "The slowest frame after the warm-up, number 33, took 11.0 ms against a median of 5.00 ms: \
                    `plan` took 6.00 ms more than usual.";
    assert_eq!(analysis.verdict[3], expected);
}

#[test]
fn a_frame_kept_for_being_slow_does_not_skew_the_means() {
    let mut recording = record(50, |frame| ScriptedFrame {
        plan: if frame == 12 { 90_000 } else { 700 },
        ..ScriptedFrame::default()
    });
    recording.frames[12].outlier = true;
    let analysis = Analysis::of(&recording).unwrap();
    assert_eq!((micros(analysis.frame_ms), analysis.slowest[0].index), (5000, 12));
}

#[test]
fn a_comparison_finds_the_job_that_changed_and_ignores_noise() {
    let noisy = |seed: u64, plan: u64| {
        let script = |frame: u64| {
            let jitter = (frame + seed).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56;
            let hitch = if frame == seed { 20_000 } else { 0 };
            ScriptedFrame {
                plan: plan + jitter / 4,
                chunk: 1000 + jitter + hitch,
                ..ScriptedFrame::default()
            }
        };
        Analysis::of(&record(200, script)).unwrap()
    };
    let changed = |comparison: Comparison| {
        let parts = comparison.parts.into_iter().chain([comparison.frame]);
        parts.filter(|part| part.beyond_noise).map(|part| part.name).collect::<Vec<_>>()
    };
    assert_eq!(changed(Comparison::of(&noisy(1, 700), &noisy(77, 700))), [""; 0]);
    assert_eq!(changed(Comparison::of(&noisy(1, 700), &noisy(77, 850))), ["frame/plan"]);
    assert_eq!(changed(Comparison::of(&noisy(1, 4000), &noisy(77, 700))), ["frame/plan", "frame"]);

    let short = Analysis::of(&record(5, |_| ScriptedFrame::default())).unwrap();
    assert!(Comparison::of(&short, &noisy(1, 4000)).to_string().contains("needs 16 frames"));
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let text =
        analyse(ScriptedFrame { side_name: HOSTILE, ..ScriptedFrame::default() }).to_string();
    assert!(text.contains("</script>") && !text.contains('\u{1b}'));
}

#[test]
fn nested_loops_of_a_real_pool_are_replayed_at_every_level() {
    let pool = Pool::new(1).unwrap();
    pool.timeline().set_recording(true);
    pool.for_each(2, |_| pool.for_each(4, |_| std::thread::sleep(Duration::from_millis(1))));
    pool.timeline().end_frame();
    let recording = pool.timeline().recording();

    let spans = &recording.frames[0].spans;
    let is_leaf = |span: &&ae3d_jobs::Span| {
        span.kind == SpanKind::Chunk && spans.iter().all(|it| it.parent != Some(span.id))
    };
    let leaves: Vec<f64> = spans
        .iter()
        .filter(is_leaf)
        .map(|it| (it.time.end - it.time.start).as_secs_f64() * 1e3)
        .collect();
    let saving = leaves.iter().sum::<f64>() - leaves.iter().copied().fold(0.0, f64::max);
    let analysis = Analysis::of(&recording).unwrap();
    assert_eq!(leaves.len(), 8);
    assert!(analysis.predictions.last().unwrap().frame_ms <= analysis.frame_ms - saving + 1e-6);
}

#[test]
fn a_recording_without_frames_is_an_error() {
    assert!(matches!(Analysis::of(&record(0, |_| ScriptedFrame::default())), Err(Error::NoFrames)));
}

#[test]
fn time_that_no_chunk_accounts_for_is_reported_and_kept_in_the_predictions() {
    let mut recording = steady(ScriptedFrame::default());
    let chunks = recording.frames.iter_mut().flat_map(|frame| &mut frame.spans);
    for chunk in chunks.filter(|span| span.kind == SpanKind::Chunk) {
        chunk.time.start += Duration::from_micros(500);
    }
    let analysis = Analysis::of(&recording).unwrap();
    assert!(analysis.verdict[3].starts_with("2.00 ms of a frame goes on starting work"));
    assert_eq!(micros(analysis.predictions.last().unwrap().frame_ms), 3500);
}

fn predicted(recording: &Recording) -> Vec<(usize, u64)> {
    let predictions = Analysis::of(recording).unwrap().predictions;
    predictions.iter().map(|it| (it.threads, micros(it.frame_ms))).collect()
}

#[test]
fn chunks_slow_down_among_as_many_threads_as_their_loop_can_use_and_serial_work_does_not() {
    let mut recording = steady(ScriptedFrame::default());
    recording.info.contention = vec![(1, 1.0), (2, 1.25), (6, 1.75), (16, 3.0)];
    // A chunk takes 800, 1000, 1200 and 1600, beside 1000 of serial work. The loop has eight.
    assert_eq!(
        predicted(&recording)[..5],
        [(1, 7450), (2, 5000), (4, 3400), (8, 2600), (16, 2600)]
    );
}

#[test]
fn contention_is_the_time_of_a_sample_s_chunks_on_each_pool() {
    let mut setup = Recording::default().setup;
    setup.threads = 3;
    setup.cores = 4;
    let sample = |pool: &Pool| {
        let millis = if pool.threads() == 4 { 40 } else { 1 };
        pool.for_each(2, |_| std::thread::sleep(Duration::from_millis(millis)));
    };
    let contention = measure_contention(setup, sample).unwrap();
    assert_eq!(Vec::from_iter(contention.iter().map(|it| it.0)), [1, 2, 3, 4]);
    assert!(contention[0].1 == 1.0 && contention[3].1 > contention[2].1, "{contention:?}");
    assert_eq!(measure_contention(setup, |_| ()).unwrap(), []);
}

#[test]
fn frames_without_their_chunks_count_as_those_with_them_do() {
    let analysis = Analysis::of(&Scenario { frames: 400, ..Scenario::default() }.record()).unwrap();
    let separate = &analysis.jobs[0];
    assert_eq!(
        (analysis.frames, &*separate.name, micros(separate.work_ms)),
        (390, "separate", 16_000)
    );

    let [as_run, alone] = [16, 1].map(|threads| {
        analysis.predictions.iter().find(|it| it.threads == threads).unwrap().frame_ms
    });
    assert_eq!(micros(as_run), micros(analysis.frame_ms));
    assert!((33.0..36.0).contains(&alone), "its work is 34.7 ms, not {alone}");
}

#[test]
fn with_no_chunks_at_all_there_are_no_predictions_and_the_verdict_says_why() {
    let mut recording = Scenario::default().record();
    recording.frames.truncate(25);
    let analysis = Analysis::of(&recording).unwrap();
    assert!(analysis.predictions.is_empty() && analysis.verdict[2].contains("too many chunks"));
}

#[test]
fn the_verdict_ends_with_the_switches_that_would_gain_and_their_gains() {
    let advice = |script: ScriptedFrame| {
        let mut recording = steady(script);
        recording.setup.cores = 4;
        recording.info.threads_flag = "--jobs".into();
        recording.info.no_vsync_flag = "--vsync 0".into();
        recording.info.switches = vec![
            Switch::new("--thin", "fewer").saves_job("spread", 0.25),
            Switch::new("--aside", "off the critical path").saves_job("side", 1.0),
            Switch::new("--flat", "no shading").saves_gpu_pass("shade", 0.8),
        ];
        let verdict = Analysis::of(&recording).unwrap().verdict;
        Vec::from_iter(verdict.into_iter().skip_while(|line| !line.starts_with("Try")))
    };
    assert_eq!(
        advice(ScriptedFrame::default()),
        [
            "Try `--jobs 4` (4 threads): it should save 2.00 ms (40%), for a frame of 3.00 ms.",
            "Try `--thin` (fewer): it should save 1.00 ms (20%), for a frame of 4.00 ms.",
        ]
    );
    assert_eq!(
        advice(ScriptedFrame { gpu_wait: 5000, gpu: 9500, ..ScriptedFrame::default() }),
        ["Try `--flat` (no shading): it should save 5.00 ms (50%), for a frame of 5.00 ms."],
        "the CPU's part is what is left"
    );
    assert_eq!(
        advice(ScriptedFrame { gpu_wait: 11_000, gpu: 2000, ..ScriptedFrame::default() }),
        [
            "Try `--vsync 0` (no wait for the display): it should save 11.0 ms (69%), for a frame of 5.00 ms."
        ]
    );
}

#[test]
fn a_program_with_no_switches_is_told_what_to_optimise() {
    let verdict = analyse(ScriptedFrame::default()).verdict;
    let expected =
        "Try halving the time of `spread`: it should save 2.00 ms (40%), for a frame of 3.00 ms.";
    assert_eq!(verdict.last().unwrap(), expected);
}

#[test]
fn a_long_wait_is_put_down_to_the_pass_of_an_earlier_frame_that_grew() {
    let recording = record(50, |frame| ScriptedFrame {
        gpu: if frame == 30 { 29_500 } else { 9500 },
        gpu_wait: if frame == 32 { 24_000 } else { 5000 },
        ..ScriptedFrame::default()
    });
    let slowest = &Analysis::of(&recording).unwrap().slowest[0];
    assert_eq!(
        (slowest.index, &*slowest.cause, micros(slowest.excess_ms)),
        (32, "the GPU's `shade`", 20_000)
    );
}

#[test]
fn a_frame_that_ran_a_graph_more_often_says_so() {
    let mut recording = steady(ScriptedFrame::default());
    let mut second = recording.frames.remove(31);
    for span in &mut second.spans {
        span.id += 100;
        span.parent = span.parent.map(|parent| parent + 100);
    }
    recording.frames[30].time.end = second.time.end;
    recording.frames[30].spans.extend(second.spans);
    let verdict = Analysis::of(&recording).unwrap().verdict;
    assert!(
        verdict[3].ends_with("`spread` took 4.00 ms more than usual, in 2 runs."),
        "{verdict:?}"
    );
}
