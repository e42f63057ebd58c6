// Flattens the spans of a lane, which nest, into one row: at each moment, what the thread was really doing.

/** Each is a `start`, an `end` and the `stack` of spans that are open between them, the outermost first. */
function flatten(spans) {
  const segments = [];
  let open = [];
  let reached = -Infinity;
  const advanceTo = (time) => {
    while (open.length > 0 && reached < time) {
      const end = Math.min(time, ...open.map((span) => span.end));
      if (end > reached) segments.push({ start: reached, end, stack: open });
      reached = Math.max(reached, end);
      open = open.filter((span) => span.end > reached);
    }
    reached = time;
  };
  for (const span of [...spans].sort((a, b) => a.start - b.start || b.end - a.end)) {
    advanceTo(span.start);
    open = [...open, span];
  }
  advanceTo(Infinity);
  return segments;
}

/** Gives a segment the `label` whose colour it has, or else a `style` of grey, and its `text`. Idle ones have neither. */
function classify(segment, frame) {
  const zone = segment.stack.findLast((span) => span.kind === "zone");
  const inner = segment.stack.findLast((span) => span.kind !== "zone");
  const isWaiting = inner.kind === "graph" || (inner.kind === "loop" && frame.hasChunks);
  segment.zone = zone;
  segment.span = inner;
  if (isWaiting) return;

  if (inner.kind === "gpu_wait") {
    Object.assign(segment, { style: "wait", text: "waiting for the GPU" });
  } else if (inner.kind === "frame" && !zone) {
    Object.assign(segment, { style: "outside", text: "outside the graphs" });
  } else {
    segment.span = inner.kind === "frame" ? zone : inner;
    segment.label = segment.span.label;
    segment.text = zone && zone !== segment.span ? `${segment.label.name}: ${zone.label.name}` : segment.label.name;
  }
}

/** A frame's spans, and its segments in each lane: the graphs', each thread's, and the GPU's. */
function laneSegments(run, position) {
  const frame = run.frames[position];
  const spans = run.spansOf(position);
  const whole = { kind: "frame", start: frame.start, end: frame.end, position };
  const threads = Array.from({ length: run.analysis.threads }, (_, thread) => (thread === 0 ? [whole] : []));
  const passes = [];
  for (const span of spans) (span.kind === "gpu" ? passes : threads[span.thread]).push(span);

  const graphs = flatten(spans.filter((span) => span.kind === "graph"));
  for (const segment of graphs) {
    const span = segment.stack.at(-1);
    Object.assign(segment, { span, style: "graph", text: span.label.name });
  }

  const lanes = threads.map(flatten);
  if (run.hasGpu) lanes.push(flatten(passes));
  for (const segment of lanes.flat()) {
    // A zone may have begun in the frame before, or be all that a worker has open.
    if (segment.stack.every((span) => span.kind === "zone")) segment.stack = [{ kind: "frame" }, ...segment.stack];
    classify(segment, frame);
  }
  return { spans, lanes: [graphs, ...lanes] };
}
