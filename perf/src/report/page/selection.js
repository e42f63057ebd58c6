// The selected job, GPU pass or zone: its time across all frames, in a panel at the window's foot.

class SelectionPanel {
  constructor(run, choose) {
    this.run = run;
    const describe = (position) => `frame ${run.frames[position].index}: ${this.timeText(position)}`;
    this.chart = new BarChart(byId("series"), run, { height: 96, describe, choose });
  }

  timeText(position) {
    const time = this.run.timeOf(this.label, position);
    return time ? duration(time.nanos) : "not run";
  }

  resize() {
    this.label = undefined;
  }

  show({ position, selected }) {
    byId("selection").hidden = !selected;
    if (selected && selected !== this.label) {
      const { nanos, top } = this.run.seriesOf(selected);
      this.chart.draw({ valueOf: (position) => nanos[position], top, colour: selected.colour });
    }
    this.label = selected;
    if (!selected) return;

    this.chart.mark(position);
    const row = summaryRows(this.run).find((row) => row.key === selected.key);
    const usual = row ? ` Mean ${duration(row.mean_ms * 1e6)}, p99 ${duration(row.p99_ms * 1e6)}.` : "";
    byId("selected").replaceChildren(
      swatch(selected.name),
      html("strong", {}, selected.name),
      ` (${selected.kind}) in frame ${this.run.frames[position].index}: ${this.timeText(position)}.${usual} `,
      html("span", { class: "note" }, this.waits(selected)),
    );
  }

  /** Every edge into a job, with its cause. */
  waits(label) {
    const waits = [];
    for (const graph of this.run.graphs) {
      const labelOf = (job) => this.run.labels[graph.jobs[job].label];
      const edges = graph.edges.filter((edge) => labelOf(edge.to) === label);
      waits.push(...edges.map((edge) => `${labelOf(edge.from).name} (${edge.cause})`));
    }
    return waits.length > 0 ? `Waits for ${waits.join(", ")}.` : "";
  }
}
