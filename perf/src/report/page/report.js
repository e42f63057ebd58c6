// Puts the parts together around one state: the chosen frame's `position`, the `zoom` and the `selected` label.

const run = new Run(data);
const state = {};
const choose = (position) => update({ position: clamp(position, 0, run.frames.length - 1) });
const jumpTo = (position) => update({ position, zoom: undefined });

const framesPanel = new FramesPanel(run, jumpTo);
const lanes = new Lanes(run, update);
const selection = new SelectionPanel(run, jumpTo);
const hasRun = (graph) =>
  graph.jobs.some((job) => run.frames.some((_, position) => run.timeOf(run.labels[job.label], position)));
const diagrams = run.graphs.filter(hasRun).map((graph) => new Diagram(run, graph, (selected) => update({ selected })));

function update(change) {
  const onlyZooms = Object.keys(change).every((key) => key === "zoom");
  Object.assign(state, change);
  writeAddress({ index: run.frames[state.position].index, zoom: state.zoom, key: state.selected?.key });
  hideTip();
  byId("not-kept").textContent = "";
  if (onlyZooms) lanes.show(state);
  else showAll();
}

function showAll() {
  framesPanel.show(state.position);
  selection.show(state);
  lanes.show(state);
  const jobTimes = diagrams
    .flatMap((diagram) => diagram.labels)
    .map((label) => run.timeOf(label, state.position)?.nanos ?? 0);
  for (const diagram of diagrams) diagram.show(state, largest(jobTimes, 1));
  markSelectedRows(state.selected?.key);
}

function resize() {
  for (const part of [framesPanel, selection, ...diagrams]) part.resize();
}

/** Goes to a frame by its number, or says that it was not kept and goes to the nearest. */
function goTo(index, change) {
  update({ ...change, position: run.nearest(index) });
  if (run.frames[state.position].index !== index)
    byId("not-kept").textContent = `The trace has no frame ${index}. This is the nearest.`;
}

function followAddress() {
  const { index, zoom, key } = readAddress();
  goTo(index ?? run.frames[run.typical()].index, { zoom, selected: run.labelWithKey(key) });
}

/** Each further press goes to the next tallest bar. */
function nextSlowest() {
  const rank = run.slowestFirst.indexOf(state.position);
  const isNext = state.position === lastSlowest && rank + 1 < run.frames.length;
  lastSlowest = run.slowestFirst[isNext ? rank + 1 : 0];
  jumpTo(lastSlowest);
}
let lastSlowest;

const buttons = {
  typical: () => jumpTo(run.typical()),
  slowest: nextSlowest,
  "zoom-in": () => lanes.zoomBy(0.5),
  "zoom-out": () => lanes.zoomBy(2),
  fit: () => update({ zoom: undefined }),
  deselect: () => update({ selected: undefined }),
};
const keys = {
  ArrowLeft: () => choose(state.position - 1),
  ArrowRight: () => choose(state.position + 1),
  "+": buttons["zoom-in"],
  "=": buttons["zoom-in"],
  "-": buttons["zoom-out"],
  0: buttons.fit,
  Escape: buttons.deselect,
};
for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
addEventListener("keydown", (event) => {
  const isOthers = event.altKey || event.ctrlKey || event.metaKey || event.target === byId("go");
  if (isOthers || !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
});
byId("go").addEventListener("change", () => {
  const index = Math.round(byId("go").valueAsNumber);
  if (Number.isFinite(index)) goTo(index, { zoom: undefined });
});
addEventListener("hashchange", followAddress);
addEventListener("resize", () => {
  resize();
  showAll();
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => lanes.show(state));

showVerdict(run);
showTables(run, update);
fill(
  byId("graphs"),
  {},
  diagrams.map((diagram) => diagram.element),
);
byId("job-graph").hidden = diagrams.length === 0;
resize();
followAddress();
