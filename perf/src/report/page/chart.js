// A bar for each frame, over the frames' numbers. Where frames were not kept there is a gap.

class BarChart {
  static MARGIN = 72;
  static RIGHT_MARGIN = 6;
  /** A lone frame among gaps has room to be seen and pointed at, however thin the others are. */
  static OUTLIER_PITCH = 10;
  static NUMBERS_HEIGHT = 22;
  static NOTE_HEIGHT = 16;
  static WIDEST_BAR = 48;
  static WIDEST_GAP = 40;
  /** The most of the width that all the gaps take. */
  static GAPS_SHARE = 0.3;
  static MOST_NOTES = 40;

  /** `describe` gives a frame's tooltip, and `choose` is told of a click. Both take its position. */
  constructor(element, run, { height, noteRows = 0, marksChunks = false, describe, choose }) {
    Object.assign(this, { element, run, height, noteRows, marksChunks });
    this.roof = 8 + noteRows * BarChart.NOTE_HEIGHT;
    this.floor = height - BarChart.NUMBERS_HEIGHT;
    element.style.height = `${height}px`;
    element.addEventListener("click", (event) => choose?.(this.positionAt(pointIn(element, event).x)));
    addTip(element, ({ x }) => {
      const gap = this.gaps.find((gap) => gap.left <= x && x < gap.left + this.gapWidth);
      return gap ? `frames ${gap.first} to ${gap.last} were not kept` : describe(this.positionAt(x));
    });
  }

  /** The pitch at which every bar has room for its number. */
  get numberedPitch() {
    return textWidth(String(this.run.frames.at(-1).index)) + 10;
  }

  /**
   * Draws `valueOf` the frames from `first` to before `end`, on a scale up to `top`. `paleOf` is the part of a value
   * that is a wait, and `notes` are `{position, text}`, the most important first.
   */
  draw({ first = 0, end = this.run.frames.length, valueOf, paleOf = () => 0, top, colour, notes = [] }) {
    Object.assign(this, { first, end, valueOf, top: Math.max(top, 1) * 1.03 });
    this.width = this.element.clientWidth;
    this.arrange();
    this.marker = svg("path", { class: "marker" });
    const parts = [this.scale(), this.gapMarks(), this.bars(paleOf), this.numbers(), this.notes(notes), this.marker];
    const size = { width: this.width, height: this.height, style: colour ? `--bar: ${colour}` : "" };
    this.element.replaceChildren(svg("svg", size, parts));
  }

  /** Gives a frame's bar another colour, and a pointer. */
  mark(position) {
    const width = Math.max(this.widthOf(position), 2);
    const top = this.y(this.valueOf(position));
    const bar = `M${this.middleOf(position) - width / 2} ${top}h${width}V${this.floor}h${-width}z`;
    this.marker.setAttribute("d", `${bar}M${this.middleOf(position)} ${this.floor + 1}l-5 6h10z`);
  }

  arrange() {
    const frames = this.run.frames;
    const followsGap = (position) => position > this.first && frames[position].index > frames[position - 1].index + 1;
    const positions = Array.from({ length: this.end - this.first }, (_, offset) => this.first + offset);
    const gapCount = positions.filter(followsGap).length;
    const outliers = frames.slice(this.first, this.end).filter((frame) => frame.isOutlier).length;
    const room = Math.max(this.width - BarChart.MARGIN - BarChart.RIGHT_MARGIN, 1);
    this.gapWidth = Math.min(BarChart.WIDEST_GAP, (room * BarChart.GAPS_SHARE) / gapCount);
    const barRoom = room - gapCount * this.gapWidth;
    const outlierRoom = Math.min(outliers * BarChart.OUTLIER_PITCH, barRoom / 4);
    const densePitch = (barRoom - outlierRoom) / (positions.length - outliers);
    this.pitch = Math.min(barRoom / positions.length, densePitch, BarChart.WIDEST_BAR);
    this.outlierPitch = Math.max(this.pitch, outlierRoom / Math.max(outliers, 1));

    this.gaps = [];
    this.lefts = [];
    let left = BarChart.MARGIN;
    for (const position of positions) {
      if (followsGap(position)) {
        this.gaps.push({ left, position, first: frames[position - 1].index + 1, last: frames[position].index - 1 });
        left += this.gapWidth;
      }
      this.lefts.push(left);
      left += this.pitchOf(position);
    }
  }

  pitchOf(position) {
    return this.run.frames[position].isOutlier ? this.outlierPitch : this.pitch;
  }

  widthOf(position) {
    const pitch = this.pitchOf(position);
    return pitch > 4 ? pitch - Math.min(pitch / 5, 4) : Math.max(pitch, 1);
  }

  middleOf(position) {
    return this.leftOf(position) + this.widthOf(position) / 2;
  }

  leftOf(position) {
    return this.lefts[position - this.first];
  }

  y(nanos) {
    return this.floor - Math.min(nanos / this.top, 1) * (this.floor - this.roof);
  }

  /** Where bars are thinner than a pointer can aim, the tallest one near it is meant. */
  positionAt(x) {
    const at = (x) =>
      this.first +
      firstWhere(this.lefts.length - 1, (offset) => this.lefts[offset] + this.pitchOf(this.first + offset) > x);
    const reach = this.pitch < 3 ? 2 : 0;
    let tallest = at(x - reach);
    for (let position = tallest, last = at(x + reach); position <= last; position++) {
      if (this.valueOf(position) > this.valueOf(tallest)) tallest = position;
    }
    return tallest;
  }

  scale() {
    const lines = [];
    const step = roundStep(this.top, Math.max((this.floor - this.roof) / 18, 2));
    for (let nanos = 0; nanos <= this.top; nanos += step) {
      const y = Math.round(this.y(nanos)) + 0.5;
      lines.push(svg("path", { class: "rule", d: `M${BarChart.MARGIN} ${y}H${this.width}` }));
      lines.push(svg("text", { class: "scale", x: BarChart.MARGIN - 8, y }, nanos ? duration(nanos) : "0"));
    }
    return lines;
  }

  gapMarks() {
    return this.gaps.map((gap) => {
      const height = this.floor - this.roof;
      const inset = this.gapWidth / 8;
      const band = svg("rect", { x: gap.left + inset, y: this.roof, width: this.gapWidth - 2 * inset, height });
      const turn = `translate(${gap.left + this.gapWidth / 2} ${this.roof + height / 2}) rotate(-90)`;
      const words = [`${grouped(gap.last - gap.first + 1)} not kept`, "gap"].find((text) => textWidth(text) < height);
      return svg("g", { class: "gap" }, band, this.gapWidth > 20 ? svg("text", { transform: turn }, words) : []);
    });
  }

  /** The frames that share a pixel are drawn as the tallest of them. */
  tallestOfEachColumn() {
    const columns = new Map();
    for (let position = this.first; position < this.end; position++) {
      const column = Math.floor(this.leftOf(position));
      const rival = columns.get(column);
      if (rival === undefined || this.valueOf(position) > this.valueOf(rival)) columns.set(column, position);
    }
    return columns;
  }

  bars(paleOf) {
    const paths = { bars: "", "bars pale": "", "bars grey": "", "bars grey pale": "", cut: "", chunks: "" };
    for (const [column, position] of this.tallestOfEachColumn()) {
      const frame = this.run.frames[position];
      const value = this.valueOf(position);
      const isDense = this.pitchOf(position) < 4;
      const left = isDense ? column : this.leftOf(position);
      const width = isDense
        ? Math.max(Math.floor(this.leftOf(position) + this.pitch) - column, 1)
        : this.widthOf(position);
      const box = (top, bottom) => `M${left} ${top}h${width}V${bottom}h${-width}z`;
      const style = frame.leftOut ? "bars grey" : "bars";
      const working = this.y(value - paleOf(position));
      paths[style] += box(working, this.floor);
      paths[`${style} pale`] += box(this.y(value), working);
      if (value > this.top) paths.cut += `M${left + width / 2 - 4} ${this.roof}l4 -6l4 6z`;
      if (frame.hasChunks && this.marksChunks) paths.chunks += box(this.floor + 1, this.floor + 4);
    }
    return Object.entries(paths).map(([style, d]) => svg("path", { class: style, d }));
  }

  /** Every bar's where there is room. Otherwise round numbers, and the first after each gap. */
  numbers() {
    const frames = this.run.frames;
    const step = this.pitch >= this.numberedPitch ? 1 : roundStep((1.3 * this.numberedPitch) / this.pitch + 1, 1);
    const wanted = [this.first, ...this.gaps.map((gap) => gap.position)];
    for (let position = this.first; position < this.end; position++) {
      if (frames[position].index % step === 0) wanted.push(position);
    }

    const space = new LabelSpace(this.width);
    const numbers = [];
    for (const position of wanted) {
      const text = String(frames[position].index);
      const x = this.middleOf(position);
      const half = textWidth(text) / 2 + 2;
      if (space.claim({ left: x - half, right: x + half, top: 0, bottom: 1 })) {
        numbers.push(svg("text", { class: "number", x, y: this.floor + 15 }, text));
      }
    }
    return numbers;
  }

  /** Each note has a line down to its bar, which crosses no other note. */
  notes(notes) {
    const space = new LabelSpace(this.width);
    const drawn = [];
    for (const { position, text } of notes.slice(0, BarChart.MOST_NOTES)) {
      const x = this.middleOf(position);
      const width = textWidth(text) + 10;
      const left = x + width > this.width ? x - width : x;
      for (let row = 0; row < this.noteRows; row++) {
        const top = row * BarChart.NOTE_HEIGHT;
        const bottom = top + BarChart.NOTE_HEIGHT;
        const line = { left: x - 2, right: x + 2, top: bottom, bottom: this.roof };
        if (!space.claim({ left, right: left + width, top, bottom }, line)) continue;
        const leader = svg("path", { d: `M${x} ${top + 2}V${this.y(this.valueOf(position))}` });
        drawn.push(svg("g", { class: "cause" }, leader, svg("text", { x: left + 5, y: top + 8 }, text)));
        break;
      }
    }
    return drawn;
  }
}

/** What a `BarChart` draws to show a run's frame times, with the causes of its hitches. */
function frameBars(run) {
  const note = (position) => {
    const frame = run.frames[position];
    const cause = frame.isWarmUp ? `warm-up, ${frame.cause[0]}` : frame.cause[0];
    return { position, text: `${duration(lengthOf(frame))}: ${shorten(withoutMarks(cause), 40)}` };
  };
  return {
    valueOf: (position) => run.lengthAt(position),
    paleOf: (position) => run.frames[position].wait,
    top: run.scaleTop(),
    notes: run.hitches().map(note),
  };
}
