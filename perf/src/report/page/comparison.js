// Two runs side by side on the same scales, and what changed between them.

/** Of a run's verdict: what bounds it, and what limits that. */
const FINDINGS_SHOWN = 2;

/** One of the two runs. */
class Side {
  constructor(id, title) {
    const run = new Run(data[id]);
    const part = (selector) => byId(id).querySelector(selector);
    part("h2").textContent = `${title}: ${run.title}`;
    part(".note").textContent = `${run.machine} · ${grouped(run.frames.length)} frames`;
    const findings = run.analysis.verdict.slice(0, FINDINGS_SHOWN);
    fill(
      part(".findings"),
      {},
      findings.map((finding) => html("p", {}, prose(finding))),
    );

    const describePart = (position) =>
      `${title}, frame ${run.frames[position].index}: ${duration(this.series.nanos[position])}`;
    this.run = run;
    this.frameChart = new BarChart(part(".chart"), run, {
      height: 170,
      noteRows: 2,
      describe: (position) => run.describe(position),
    });
    this.partChart = new BarChart(byId(`${id}-series`), run, { height: 110, describe: describePart });
  }

  select(key) {
    const label = this.run.labelWithKey(key);
    this.series = label ? this.run.seriesOf(label) : { nanos: this.run.frames.map(() => 0), top: 0 };
  }
}

const sides = [new Side("before", "Before"), new Side("after", "After")];
const changes = data.parts.map(([change, words]) => {
  const name = sides.map((side) => side.run.labelWithKey(change.name)).find(Boolean).name;
  return { ...change, key: change.name, name, words, difference_ms: (change.after_ms ?? 0) - (change.before_ms ?? 0) };
});
let selectedKey;

function select(key) {
  const change = changes.find((change) => change.key === key);
  selectedKey = change?.key;
  writeAddress({ key: selectedKey });
  hideTip();
  markSelectedRows(selectedKey);
  byId("selection").hidden = !change;
  if (!change) return;

  const [before, after] = [change.before_ms, change.after_ms].map((ms) =>
    ms === null ? "nothing" : duration(ms * 1e6),
  );
  byId("selected").replaceChildren(
    swatch(change.name),
    html("strong", {}, key),
    ` went from ${before} to ${after}: ${change.words}.`,
  );
  for (const side of sides) side.select(key);
  const top = largest(sides.map((side) => side.series.top));
  for (const { partChart, series } of sides) {
    partChart.draw({ valueOf: (position) => series.nanos[position], top, colour: colourOf(change.name) });
  }
}

function drawFrames() {
  const top = largest(sides.map((side) => side.run.scaleTop()));
  for (const { frameChart, run } of sides) frameChart.draw({ ...frameBars(run), top });
}

function changesTable(id, caption, rows) {
  const longest = largest(
    changes.flatMap((change) => [change.before_ms ?? 0, change.after_ms ?? 0]),
    1e-9,
  );
  const bar = (ms, colour) => html("div", { style: `width: ${(100 * (ms ?? 0)) / longest}%; background: ${colour}` });
  const bars = (row) =>
    html("div", { class: "pair" }, bar(row.before_ms, "var(--grey)"), bar(row.after_ms, colourOf(row.name)));
  const direction = (row) => (row.difference_ms > 0 ? "slower" : "quicker");
  return table({
    id,
    caption,
    rows: rows.map((row) => ({ ...row, size_ms: Math.abs(row.difference_ms) })),
    columns: [
      { key: "key", title: "part", show: (row) => [swatch(row.name), row.key] },
      millisColumn("before_ms", "before ms"),
      millisColumn("after_ms", "after ms"),
      {
        key: "size_ms",
        title: "change ms",
        hint: "Sorts by size",
        format: String,
        show: (row) => `${row.difference_ms > 0 ? "+" : ""}${row.difference_ms.toFixed(3)}`,
      },
      {
        key: "words",
        title: "change",
        show: (row) => html("span", { class: row.beyond_noise ? direction(row) : "" }, row.words),
      },
      { key: "name", title: "before in grey, over after", show: bars },
    ],
    sortedBy: "size_ms",
    choose: (row) => select(row.key),
  });
}

fill(
  byId("findings"),
  {},
  data.verdict.map((finding) => html("p", {}, finding)),
);
fill(byId("changes"), {}, [
  changesTable(
    "changed",
    "Changed beyond noise: click one for its time in each frame",
    changes.filter((change) => change.beyond_noise),
  ),
  changesTable(
    "unchanged",
    "Within noise",
    changes.filter((change) => !change.beyond_noise),
  ),
]);
byId("deselect").addEventListener("click", () => select(undefined));
addEventListener("keydown", (event) => event.key === "Escape" && select(undefined));
addEventListener("hashchange", () => select(readAddress().key));
addEventListener("resize", () => {
  drawFrames();
  select(selectedKey);
});
drawFrames();
select(readAddress().key);
