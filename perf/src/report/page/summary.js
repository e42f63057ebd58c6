// The heading, the verdict and the tables.

const MOST_SLOW_FRAMES = 12;
const LIMITS = { cpu: "CPU", gpu: "GPU", neither: "the wait" };

/** The analysis's rows of jobs, GPU passes and zones, each with the `key` of its label. */
function summaryRows({ analysis }) {
  const keyed = (rows, kind, group) => rows.map((row) => ({ ...row, kind, key: `${group ?? row.graph}/${row.name}` }));
  return [
    ...keyed(analysis.jobs, "job"),
    ...keyed(analysis.gpu_passes, "pass", "GPU"),
    ...keyed(analysis.zones, "zone", "zone"),
  ];
}

function showVerdict(run) {
  const { analysis, setup, frames } = run;
  byId("title").textContent = run.title;
  const time = `${grouped(frames.length)} frames in ${((frames.at(-1).end - frames[0].start) / 1e9).toFixed(1)} s`;
  const pool = `spin ${duration(setup.spinNanos)}${setup.pinned ? ", pinned" : ""}`;
  byId("machine").textContent = [run.machine, time, pool].join(" · ");

  const firstAdvice = analysis.verdict.length - Math.max(analysis.suggestions.length, 1);
  const paragraphs = analysis.verdict.map((finding) => html("p", {}, prose(finding)));
  fill(byId("findings"), {}, paragraphs.slice(0, firstAdvice));
  fill(byId("advice"), {}, paragraphs.slice(firstAdvice));
}

/** `update` takes a change to the page's state. */
function showTables(run, update) {
  const rows = summaryRows(run);
  const partTable = (id, caption, kind, columns) =>
    table({
      id,
      caption,
      rows: rows.filter((row) => row.kind === kind),
      columns: [{ key: "name", title: kind, show: (row) => [swatch(row.name), row.name] }, ...columns],
      sortedBy: "mean_ms",
      choose: (row) => update({ selected: run.labelWithKey(row.key) }),
    });
  const times = [millisColumn("mean_ms", "mean ms", "A frame's total"), millisColumn("p99_ms", "p99 ms")];
  const jobs = partTable("jobs", "Jobs", "job", [
    { key: "graph", title: "graph" },
    { key: "runs", title: "runs", hint: "In a frame", format: (runs) => runs.toFixed(2) },
    ...times,
    millisColumn("work_ms", "work ms", "Summed over all threads"),
    {
      key: "efficiency",
      title: "efficiency",
      hint: "100% keeps every thread busy",
      format: (share) => `${(share * 100).toFixed(0)}%`,
    },
    millisColumn("critical_ms", "critical ms", "Time on the critical path"),
  ]);

  const isRecorded = (row) => row.threads === run.analysis.threads;
  const predictions = table({
    id: "predictions",
    caption: "Predictions",
    rows: run.analysis.predictions,
    columns: [
      {
        key: "threads",
        title: "threads",
        hint: "Each with a core to itself",
        format: String,
        show: (row) => (isRecorded(row) ? `${row.threads}, as run` : undefined),
      },
      millisColumn("cpu_ms", "CPU ms", "The CPU's part of a frame"),
      millisColumn("frame_ms", "frame ms"),
      { key: "bound", title: "limited by", show: (row) => LIMITS[row.bound] },
    ],
    sortedBy: "threads",
    isAscending: true,
  });

  const others = [
    predictions,
    partTable("passes", "GPU passes", "pass", times),
    partTable("zones", "Zones", "zone", times),
  ];
  fill(byId("tables"), {}, [html("div", {}, slowFramesTable(run, update), jobs), html("div", {}, others)]);
}

function slowFramesTable(run, update) {
  const hitches = run.hitches();
  const row = (position) => {
    const frame = run.frames[position];
    const cause = frame.leftOut ? `${frame.leftOut}: ${frame.cause[1]}` : frame.cause[1];
    return { position, key: `frame ${frame.index}`, index: frame.index, ms: lengthOf(frame) / 1e6, cause };
  };
  const choose = ({ position }) => {
    update({ position, zoom: undefined });
    byId("frames").scrollIntoView();
  };
  return table({
    id: "slow-frames",
    caption:
      hitches.length > MOST_SLOW_FRAMES
        ? `The slowest ${MOST_SLOW_FRAMES} of ${grouped(hitches.length)} slow frames`
        : "Slow frames",
    rows: hitches.slice(0, MOST_SLOW_FRAMES).map(row),
    columns: [
      { key: "index", title: "frame", format: String },
      millisColumn("ms", "ms"),
      { key: "cause", title: "cause", show: (row) => prose(row.cause) },
    ],
    sortedBy: "ms",
    choose,
  });
}
