// A job graph that fits the window, in which a job's box grows with its time in the chosen frame.

class Diagram {
  static HEIGHTS = { least: 18, most: 40 };
  static MOST_GROWTH = 200;
  /** Between two rows. The least has room for an edge's label. */
  static GAPS = { least: 15, most: 34 };
  static ROOM_AROUND = 110;
  static LONGEST_NAME = 40;
  static TIME_WIDTH = 56;
  /** A graph with more jobs takes the page's whole width, and has times only in its tooltips. */
  static LARGE = 60;

  /** `select` is told of a click on a job's label. */
  constructor(run, graph, select) {
    Object.assign(this, { run, graph, isLarge: graph.jobs.length > Diagram.LARGE });
    this.labels = graph.jobs.map((job) => run.labels[job.label]);
    this.picture = html("div", {});
    this.element = html(
      "div",
      { class: this.isLarge ? "graph large" : "graph" },
      html("h3", {}, graph.name),
      this.picture,
    );

    const jobOf = (target) => target.closest(".job")?.dataset.job;
    this.picture.addEventListener("click", (event) => select(this.labels[jobOf(event.target)]));
    addTip(this.picture, (_, target) => {
      const edge = graph.edges[target.closest(".edge")?.dataset.edge];
      if (edge) return `${this.labels[edge.to].name} waits for ${this.labels[edge.from].name}\n${edge.cause}`;
      return jobOf(target) && `${this.labels[jobOf(target)].name}: ${this.timeText(jobOf(target))}`;
    });
  }

  resize() {
    const timeWidth = this.isLarge ? 0 : Diagram.TIME_WIDTH;
    const widths = this.labels.map((label) => textWidth(shorten(label.name, Diagram.LONGEST_NAME)) + timeWidth + 14);
    Object.assign(this, arrangeRows(this.graph, widths, this.picture.clientWidth));
    // Edges that pass through a row may overfill it, and then the whole picture shrinks.
    this.width = largest(this.rows.map(rowWidth), this.picture.clientWidth);
  }

  timeText(job) {
    return this.times[job] ? duration(this.times[job].nanos) : "not run";
  }

  /** `longestNanos` is the time of the largest box. */
  show({ position, selected }, longestNanos) {
    this.times = this.labels.map((label) => this.run.timeOf(label, position));
    this.selectedJob = this.labels.indexOf(selected);
    const height = this.size(this.times.map((time) => (time?.nanos ?? 0) / longestNanos));
    placeRows(this, this.width);

    const edges = this.graph.edges.map((edge, index) => this.edge(edge, index));
    edges.sort((a, b) => a.importance - b.importance);
    const parts = [
      edges.map((edge) => edge.line),
      this.nodes.map((_, job) => this.job(job)),
      this.causes(edges.reverse()),
    ];
    this.picture.replaceChildren(svg("svg", { viewBox: `0 0 ${this.width} ${height}` }, parts));
  }

  /** Gives each node its width, its height and its `y`, from the jobs' `weights`. Returns the graph's height. */
  size(weights) {
    const { least, most } = Diagram.HEIGHTS;
    this.nodes.forEach((node, job) => (node.weight = weights[job]));
    const weightOf = (node) => node.weight ?? 0;
    const growths = this.rows.map((row) => (this.width - rowWidth(row)) / Math.max(sum(row.map(weightOf)), 1e-9));
    const growth = Math.min(Diagram.MOST_GROWTH, ...growths);
    const heights = this.rows.map((row) => least + (most - least) * largest(row.map(weightOf)));
    const room = innerHeight - Diagram.ROOM_AROUND - sum(heights);
    const gap = clamp(room / this.rows.length, Diagram.GAPS.least, Diagram.GAPS.most);

    let top = 3;
    this.rows.forEach((row, index) => {
      for (const node of row) {
        node.width = node.leastWidth + growth * weightOf(node);
        node.height = node.weight === undefined ? heights[index] : least + (most - least) * node.weight;
        node.y = top + heights[index] / 2;
        node.rowTop = top;
        node.rowBottom = top + heights[index];
      }
      top += heights[index] + gap;
    });
    return top - gap + 3;
  }

  job(job) {
    const { x, y, width, height } = this.nodes[job];
    const time = this.times[job];
    const label = this.labels[job];
    const box = { x: x - width / 2, y: y - height / 2, width, height, rx: this.graph.jobs[job].onMainThread ? 0 : 9 };
    const name = shorten(label.name, Diagram.LONGEST_NAME);
    const timeText = this.isLarge ? [] : svg("tspan", { class: "time", dx: 6 }, this.timeText(job));
    const group = svg(
      "g",
      { class: "job", "data-job": job },
      svg("rect", { ...box, fill: label.colour }),
      svg("text", { x, y }, svg("tspan", {}, name), timeText),
    );
    group.classList.toggle("critical", time?.isCritical ?? false);
    group.classList.toggle("skipped", !time);
    group.classList.toggle("selected", job === this.selectedJob);
    return group;
  }

  /** Its `line`, its `importance`, and the `places` between rows where its label could go. */
  edge(edge, index) {
    const route = this.routes[index];
    const port = (node, other) => {
      const reach = Math.max(node.width / 2 - 10, 0);
      return node.x + clamp((other.x - node.x) / 3, -reach, reach);
    };
    const places = [];
    let path = `M${port(route[0], route[1])} ${route[0].y + route[0].height / 2}`;
    route.slice(1).forEach((node, step) => {
      const above = route[step];
      const from = port(above, node);
      const to = port(node, above);
      const y = (above.rowBottom + node.rowTop) / 2;
      path += `V${above.rowBottom}C${from} ${y} ${to} ${y} ${to} ${node.rowTop}`;
      places.push({ x: (from + to) / 2, y });
    });
    path += `V${route.at(-1).y - route.at(-1).height / 2}m-3 -4l3 4l3 -4`;

    const isCritical =
      [edge.from, edge.to].every((job) => this.times[job]?.isCritical) && !this.hasCriticalBetween(edge);
    const isSelected = edge.from === this.selectedJob || edge.to === this.selectedJob;
    const line = svg(
      "g",
      { class: "edge", "data-edge": index },
      svg("path", { class: "reach", d: path }),
      svg("path", { d: path }),
    );
    line.classList.toggle("critical", isCritical);
    line.classList.toggle("selected", isSelected);
    return { line, places, cause: edge.cause, importance: 2 * isSelected + isCritical };
  }

  /** Whether the critical path takes a longer way between the two ends of an edge. */
  hasCriticalBetween({ from, to }) {
    const isBetween = (node) => this.nodes[from].row < node.row && node.row < this.nodes[to].row;
    return this.nodes.some((node, job) => this.times[job]?.isCritical && isBetween(node));
  }

  /** A label goes beside its edge, whole, wherever nothing else is. In a large graph, most are left to the tooltip. */
  causes(edges) {
    const space = new LabelSpace(this.width);
    for (const { x, y, width, height } of this.nodes) {
      space.taken.push({ left: x - width / 2, right: x + width / 2, top: y - height / 2, bottom: y + height / 2 });
    }
    const labelled = edges.filter((edge) => edge.importance > 0 || !this.isLarge);
    const crossings = labelled.flatMap((edge) => edge.places);
    const hides = (box) => crossings.filter(({ x, y }) => y === box.y && box.left < x && x < box.right).length;

    const texts = [];
    for (const { places, cause, importance } of labelled) {
      const width = textWidth(cause) + 8;
      const half = (Diagram.GAPS.least - 1) / 2;
      const boxAt = (left, y) => ({ left, right: left + width, top: y - half, bottom: y + half, y });
      const boxes = places.flatMap(({ x, y }) => [boxAt(x + 2, y), boxAt(x - 2 - width, y)]);
      // Over another edge, it could be taken for that one's.
      const clear = boxes.filter((box) => importance > 0 || hides(box) === 0).sort((a, b) => hides(a) - hides(b));
      const box = clear.find((box) => space.claim(box));
      if (box) texts.push(svg("text", { class: "edge-cause", x: box.left + 4, y: box.y }, cause));
    }
    return texts;
  }
}
