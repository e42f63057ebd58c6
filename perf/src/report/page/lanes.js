// A lane for each thread and for the GPU, under an axis of the chosen frame's time.

const theme = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** Sizes and clears a canvas, and returns its context in CSS pixels. */
function surface(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = LABEL_FONT;
  pen.textBaseline = "middle";
  return pen;
}

/** Writes as much of a label as fits between `left` and `right`. */
function writeWithin(pen, text, left, right, y) {
  const room = right - left - 6;
  if (room < 20) return;
  const letters = Math.floor((text.length * room) / textWidth(text));
  if (letters >= text.length || letters > 3) pen.fillText(shorten(text, letters), left + 3, y, room);
}

class Lanes {
  static MARGIN = 72;
  static AXIS_ROW = 18;
  static ROWS = { least: 14, most: 26 };
  /** What the lanes leave of the window's height, for their heading, their axis and the charts above. */
  static ROOM_AROUND = 400;
  static NARROWEST_NANOS = 200;
  static MOST_FRAMES = 100;
  /** The GPU's work for a frame comes at most this many frames later. */
  static GPU_LAG_FRAMES = 4;
  static CLICK_PIXELS = 4;

  /** `update` takes a change to the page's state. */
  constructor(run, update) {
    Object.assign(this, { run, update, canvas: byId("lanes"), axis: byId("axis"), unpacked: new Map() });
    const threads = Array.from({ length: run.analysis.threads }, (_, thread) => (thread ? `worker ${thread}` : "main"));
    this.titles = ["graphs", ...threads, ...(run.hasGpu ? ["GPU"] : [])];
    this.listen();
  }

  listen() {
    const canvas = this.canvas;
    const onWheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const about = this.timeAt(pointIn(canvas, event).x);
      const length = this.lengthTimes(Math.exp(clamp(event.deltaY, -50, 50) / 120));
      this.zoomTo(about - ((about - this.start) * length) / lengthOf(this), length);
    };
    canvas.addEventListener("wheel", onWheel, { passive: false });

    canvas.addEventListener("pointerdown", (event) => {
      const { x } = pointIn(canvas, event);
      this.drag = { x, time: this.timeAt(x), hasMoved: false };
    });
    addEventListener("pointermove", (event) => {
      if (!this.drag || !event.buttons) return;
      const { x } = pointIn(canvas, event);
      this.drag.hasMoved ||= Math.abs(x - this.drag.x) > Lanes.CLICK_PIXELS;
      if (this.drag.hasMoved) this.zoomTo(this.start + this.drag.time - this.timeAt(x), lengthOf(this));
    });
    addEventListener("pointerup", (event) => {
      const isClick = this.drag?.hasMoved === false;
      this.drag = undefined;
      if (!isClick) return;
      const label = this.segmentAt(pointIn(canvas, event))?.label;
      this.update({ selected: label?.key ? label : undefined });
    });
    canvas.addEventListener("dblclick", (event) => {
      const span = this.segmentAt(pointIn(canvas, event))?.span;
      if (!span) return;
      const { start, end } = Lanes.withMargin(span);
      this.zoomTo(start, end - start);
    });
    addTip(canvas, (point) => this.describe(this.segmentAt(point)));

    this.axis.addEventListener("click", (event) => {
      const time = this.timeAt(pointIn(this.axis, event).x);
      const position = this.run.frames.findIndex((frame) => frame.start <= time && time < frame.end);
      if (position >= 0) this.update({ position, zoom: undefined });
    });
  }

  static withMargin({ start, end }) {
    const margin = Math.max((end - start) * 0.01, Lanes.NARROWEST_NANOS / 2);
    return { start: start - margin, end: end + margin };
  }

  frameAt(position) {
    if (this.unpacked.size > 4 * Lanes.MOST_FRAMES) this.unpacked.clear();
    if (!this.unpacked.has(position)) this.unpacked.set(position, laneSegments(this.run, position));
    return this.unpacked.get(position);
  }

  /** With no `zoom`, it shows the frame and the GPU's work for it, which comes later. */
  show({ position, zoom, selected }) {
    const frame = this.run.frames[position];
    const end = largest(
      this.frameAt(position).spans.map((span) => span.end),
      frame.end,
    );
    const whole = Lanes.withMargin({ start: frame.start, end });
    Object.assign(this, { position, frame, selected, wholeNanos: lengthOf(whole) });
    this.start = zoom ? frame.start + zoom.start : whole.start;
    this.end = zoom ? this.start + this.allowedLength(lengthOf(zoom)) : whole.end;
    this.row = clamp(
      Math.floor((innerHeight - Lanes.ROOM_AROUND) / this.titles.length),
      Lanes.ROWS.least,
      Lanes.ROWS.most,
    );

    byId("shown").textContent = `${duration(lengthOf(this))} shown`;
    byId("no-chunks").hidden = frame.hasChunks;
    byId("lanes-hint").hidden = !frame.hasChunks;
    this.drawAxis();
    this.drawLanes();
  }

  allowedLength(nanos) {
    const widest = Math.max(2 * this.wholeNanos, (Lanes.MOST_FRAMES / 2) * this.run.medianNanos);
    return clamp(nanos, Lanes.NARROWEST_NANOS, widest);
  }

  lengthTimes(factor) {
    return this.allowedLength(lengthOf(this) * factor);
  }

  zoomTo(start, length) {
    const sinceFrame = start - this.frame.start;
    this.update({ zoom: { start: sinceFrame, end: sinceFrame + length } });
  }

  /** Zooms about the middle of what is in view of the selection, or else of the chosen frame. */
  zoomBy(factor) {
    const isInView = (span) => span.start < this.end && this.start < span.end;
    const isSelected = (span) => span.label === this.selected && span.kind !== "chunk" && span.kind !== "loop";
    const targets = [...this.frameAt(this.position).spans.filter(isSelected), this.frame];
    const target = targets.find(isInView) ?? this;
    const middle = (Math.max(target.start, this.start) + Math.min(target.end, this.end)) / 2;
    const length = this.lengthTimes(factor);
    this.zoomTo(middle - length / 2, length);
  }

  get scale() {
    return Math.max(this.canvas.clientWidth - Lanes.MARGIN, 1) / lengthOf(this);
  }

  timeAt(x) {
    return this.start + (x - Lanes.MARGIN) / this.scale;
  }

  /** A function from a time to its place, which stops at the lanes' ends. */
  projection() {
    const { start, scale } = this;
    const width = this.canvas.clientWidth;
    return (time) => clamp(Lanes.MARGIN + (time - start) * scale, Lanes.MARGIN, width);
  }

  positionsInView() {
    const frames = this.run.frames;
    const first = firstWhere(frames.length, (position) => frames[position].end > this.start) - Lanes.GPU_LAG_FRAMES;
    const end = firstWhere(frames.length, (position) => frames[position].start > this.end) + 1;
    const from = Math.max(first, 0, Math.min(this.position, end) - 2 * Lanes.MOST_FRAMES);
    const count = clamp(Math.min(end, frames.length) - from, 0, 4 * Lanes.MOST_FRAMES);
    return Array.from({ length: count }, (_, offset) => from + offset);
  }

  segmentAt({ x, y }) {
    const lane = Math.floor(y / this.row);
    if (x < Lanes.MARGIN || !(lane in this.titles)) return undefined;
    const time = this.timeAt(x);
    const segments = this.positionsInView().flatMap((position) => this.frameAt(position).lanes[lane]);
    return segments.find((segment) => segment.start <= time && time <= segment.end);
  }

  describe(segment) {
    if (!segment) return undefined;
    const line = (span) =>
      `${span.label.name} (${span.kind === "gpu" ? "GPU pass" : span.kind.replace("gpu_", "")}): ${duration(lengthOf(span))}`;
    const lines = segment.stack
      .filter((span) => span.label)
      .map(line)
      .reverse();
    if (!segment.text || segment.style === "outside")
      lines.unshift(`${segment.text ?? "idle"}: ${duration(lengthOf(segment))}`);
    return [...lines, `in frame ${this.run.frames[segment.stack.at(-1).position].index}`].join("\n");
  }

  /** The axis's marks, in nanoseconds since the chosen frame's start. */
  ticks() {
    const step = roundStep(lengthOf(this), this.canvas.clientWidth / 110);
    const first = Math.ceil((this.start - this.frame.start) / step);
    const count = Math.ceil((this.end - this.frame.start) / step) - first;
    return { step, ticks: Array.from({ length: clamp(count, 0, 100) }, (_, offset) => (first + offset) * step) };
  }

  drawAxis() {
    const row = Lanes.AXIS_ROW;
    const pen = surface(this.axis, 2 * row);
    const xOf = this.projection();
    for (const position of this.positionsInView()) {
      const frame = this.run.frames[position];
      const [left, right] = [frame.start, frame.end].map(xOf);
      const isChosen = position === this.position;
      pen.fillStyle = theme(isChosen ? "accent" : "rule");
      pen.fillRect(left, 0, Math.max(right - left - 1, 0), row - 1);
      pen.fillStyle = theme(isChosen ? "paper" : "ink");
      const text = [`frame ${frame.index}`, `${frame.index}`].find((text) => textWidth(text) + 6 < right - left);
      if (text) pen.fillText(text, left + 3, row / 2);
    }

    const { step, ticks } = this.ticks();
    const decimals = clamp(6 - Math.floor(Math.log10(step)), 0, 6);
    pen.fillStyle = theme("faint");
    for (const tick of ticks) {
      const x = xOf(this.frame.start + tick);
      const text = `${(tick / 1e6).toFixed(decimals)} ms`;
      pen.fillRect(x, row + 2, 1, row);
      if (x + 4 + textWidth(text) < this.axis.clientWidth) pen.fillText(text, x + 4, 1.5 * row + 1);
    }
  }

  drawLanes() {
    const height = this.row * this.titles.length;
    const pen = surface(this.canvas, height);
    const xOf = this.projection();
    const names = ["ink", "faint", "rule", "panel", "on-colour", "graph", "wait", "outside"];
    const palette = Object.fromEntries(names.map((name) => [name, theme(name)]));

    this.titles.forEach((title, lane) => {
      pen.fillStyle = palette.panel;
      pen.fillRect(Lanes.MARGIN, lane * this.row + 1, this.canvas.clientWidth, this.row - 2);
      pen.fillStyle = palette.faint;
      pen.fillText(title, 0, (lane + 0.5) * this.row, Lanes.MARGIN - 4);
    });
    pen.fillStyle = palette.rule;
    for (const tick of this.ticks().ticks) pen.fillRect(xOf(this.frame.start + tick), 0, 1, height);

    const isInView = (segment) => segment.text && segment.start < this.end && this.start < segment.end;
    for (const position of this.positionsInView()) {
      this.frameAt(position).lanes.forEach((segments, lane) => {
        const bars = Lanes.merge(segments.filter(isInView), xOf);
        for (const bar of bars) this.drawBar(pen, palette, bar, lane * this.row + 1, position === this.position);
      });
    }
  }

  /** Neighbours with the same text become one bar, with a seam wherever a chunk wide enough to see ends. */
  static merge(segments, xOf) {
    const bars = [];
    for (const segment of segments) {
      const left = xOf(segment.start);
      const right = xOf(segment.end);
      const last = bars.at(-1);
      if (last?.segment.text === segment.text && left - last.right < 1) {
        if (right - left > 4) last.seams.push(left);
        last.right = right;
      } else {
        bars.push({ segment, left, right, seams: [] });
      }
    }
    return bars;
  }

  drawBar(pen, palette, { segment, left, right, seams }, top, isInChosenFrame) {
    const height = this.row - 2;
    const width = Math.max(right - left - (right - left > 3 ? 1 : 0), 0.5);
    const isSelected = this.selected && (segment.label === this.selected || segment.zone?.label === this.selected);
    const isDimmed = !isInChosenFrame || (this.selected && !isSelected);
    pen.globalAlpha = isDimmed ? 0.3 : 1;
    pen.fillStyle = segment.label?.colour ?? palette[segment.style];
    pen.fillRect(left, top, width, height);

    pen.globalAlpha *= 0.3;
    pen.fillStyle = palette["on-colour"];
    for (const seam of seams) pen.fillRect(seam, top + height - 4, 1, 4);

    pen.globalAlpha = 1;
    pen.fillStyle = segment.label && !isDimmed ? palette["on-colour"] : palette.ink;
    writeWithin(pen, segment.text, left, right, top + height / 2);
  }
}
