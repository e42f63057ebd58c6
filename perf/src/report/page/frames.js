// The chart of the whole run, a close-up in which every bar has its number, and the chosen frame in words.

class FramesPanel {
  constructor(run, choose) {
    this.run = run;
    this.bars = frameBars(run);
    const marksChunks = run.frames.some((frame) => !frame.hasChunks);
    const shared = { marksChunks, choose, describe: (position) => run.describe(position) };
    const noteRows = Math.min(this.bars.notes.length, 2);
    this.whole = new BarChart(byId("chart"), run, {
      ...shared,
      noteRows,
      height: 110 + noteRows * BarChart.NOTE_HEIGHT,
    });
    this.closeUp = new BarChart(byId("close-up"), run, { ...shared, height: 72 });
    byId("chunks-legend").hidden = !marksChunks;
    byId("wait-legend").hidden = !run.frames.some((frame) => frame.wait > 0);
    byId("grey-legend").hidden = !run.frames.some((frame) => frame.leftOut);
    fill(byId("chart"), { "aria-valuemin": run.frames[0].index, "aria-valuemax": run.frames.at(-1).index }, []);
  }

  resize() {
    this.whole.draw(this.bars);
    byId("close-up").hidden = this.whole.pitch >= this.whole.numberedPitch;
    byId("close-up-title").hidden = byId("close-up").hidden;
    this.closeUpFirst = undefined;
  }

  show(position) {
    const frame = this.run.frames[position];
    this.whole.mark(position);
    if (!byId("close-up").hidden) this.showCloseUp(position);
    byId("chart").ariaValueNow = frame.index;
    byId("go").value = frame.index;

    const leftOut = frame.leftOut ? ` (${frame.leftOut})` : "";
    const counters = frame.counters.map(([name, value]) => `${this.run.names[name]}: ${grouped(value)}`);
    byId("frame").replaceChildren(
      html("strong", {}, `Frame ${frame.index}${leftOut} took ${duration(lengthOf(frame))}`),
      ...prose(frame.cause ? `: ${frame.cause[1]}. ` : ". "),
      html("span", { class: "note" }, counters.join(" · ")),
    );
  }

  /** It holds still until the chosen frame leaves it. */
  showCloseUp(position) {
    const frames = this.run.frames.length;
    const width = byId("close-up").clientWidth - BarChart.MARGIN - BarChart.RIGHT_MARGIN;
    const room = width - Math.min(this.whole.gaps.length * BarChart.WIDEST_GAP, width * BarChart.GAPS_SHARE);
    const count = clamp(Math.floor(room / (this.closeUp.numberedPitch + 2)), 1, frames);
    const isInView = this.closeUpFirst <= position && position < this.closeUpFirst + count;
    if (!isInView) {
      const first = clamp(position - (count >> 1), 0, frames - count);
      const longest = largest(this.run.frames.slice(first, first + count).map(lengthOf));
      this.closeUp.draw({ ...this.bars, first, end: first + count, top: Math.min(longest, this.bars.top), notes: [] });
      this.closeUpFirst = first;
    }
    this.closeUp.mark(position);
  }
}
