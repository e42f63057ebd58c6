// One recording, which is unpacked only as far as it is looked at. Frames go by their position in `frames`.

const VLQ_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const VLQ_VALUES = new Uint8Array(128);
[...VLQ_DIGITS].forEach((digit, value) => (VLQ_VALUES[digit.charCodeAt(0)] = value));

/** Unpacks what vlq.rs writes. It multiplies, since a shift would cut a number to 32 bits. */
function readNumbers(text) {
  const numbers = [];
  let number = 0;
  let weight = 1;
  for (let at = 0; at < text.length; at++) {
    const digit = VLQ_VALUES[text.charCodeAt(at)];
    number += (digit % 32) * weight;
    weight *= 32;
    if (digit < 32) {
      numbers.push(number % 2 ? (1 - number) / 2 : number / 2);
      number = 0;
      weight = 1;
    }
  }
  return numbers;
}

class Run {
  constructor(runData) {
    Object.assign(this, runData);
    for (const label of this.labels) label.colour = colourOf(label.name);
    for (const frame of this.frames) {
      if (frame.isOutlier) frame.leftOut = "kept for being slow";
      if (frame.isWarmUp) frame.leftOut = "warm-up";
    }
    this.medianNanos = this.analysis.p50_ms * 1e6;
    this.slowestFirst = [...this.frames.keys()].sort((a, b) => this.lengthAt(b) - this.lengthAt(a));
  }

  lengthAt(position) {
    return lengthOf(this.frames[position]);
  }

  /** The position of the frame with this number, or of the nearest that was kept. */
  nearest(index) {
    const later = firstWhere(this.frames.length - 1, (position) => this.frames[position].index >= index);
    const earlier = Math.max(later - 1, 0);
    const distance = (position) => Math.abs(this.frames[position].index - index);
    return distance(earlier) < distance(later) ? earlier : later;
  }

  /** The frame nearest the median, among those that have the most to show. */
  typical() {
    const steady = [...this.frames.keys()].filter((position) => !this.frames[position].leftOut);
    // The last frames' passes may not have come back from the GPU.
    const detailed = steady
      .slice(0, this.hasGpu ? -3 : undefined)
      .filter((position) => this.frames[position].hasChunks);
    const distance = (position) => Math.abs(this.lengthAt(position) - this.medianNanos);
    return (detailed.length > 0 ? detailed : steady).reduce((a, b) => (distance(b) <= distance(a) ? b : a));
  }

  hitches() {
    return this.slowestFirst.filter((position) => this.lengthAt(position) > this.hitchNanos);
  }

  /** What a scale of frame times reaches: one long frame would flatten all the others. */
  scaleTop() {
    const usual = Math.max(3 * this.medianNanos, Math.min(1.2e6 * this.analysis.p99_ms, 6 * this.medianNanos));
    return Math.min(this.lengthAt(this.slowestFirst[0]), usual);
  }

  labelWithKey(key) {
    return key ? this.labels.find((label) => label.key === key) : undefined;
  }

  /** A job's, a pass's or a zone's time in a frame, and whether that was on the critical path. Nothing if it did not run. */
  timeOf(label, position) {
    label.times ??= readNumbers(label.series);
    const entry = label.times[position];
    return entry ? { nanos: Math.abs(entry) - 1, isCritical: entry < 0 } : undefined;
  }

  /** Its time in each frame, and what a scale of those reaches, which leaves out the warm-up. */
  seriesOf(label) {
    const nanos = this.frames.map((_, position) => this.timeOf(label, position)?.nanos ?? 0);
    const steady = nanos.filter((value, position) => value > 0 && !this.frames[position].leftOut).sort((a, b) => a - b);
    const high = steady[Math.floor(steady.length * 0.99)] ?? Infinity;
    return { nanos, top: Math.min(steady.at(-1) ?? largest(nanos), 3 * high) };
  }

  spansOf(position) {
    const numbers = readNumbers(this.frames[position].spans);
    const spans = [];
    let start = this.frames[position].start;
    for (let at = 0; at < numbers.length; at += 5) {
      const [kind, thread, label, step, length] = numbers.slice(at, at + 5);
      start += step;
      spans.push({ kind: this.kinds[kind], thread, label: this.labels[label], start, end: start + length, position });
    }
    return spans;
  }

  /** A frame's time, and its cause if it is slow. */
  describe(position) {
    const frame = this.frames[position];
    const leftOut = frame.leftOut ? ` (${frame.leftOut})` : "";
    const heading = `frame ${frame.index}${leftOut}: ${duration(lengthOf(frame))}`;
    return frame.cause ? `${heading}\n${withoutMarks(frame.cause[1])}` : heading;
  }
}
