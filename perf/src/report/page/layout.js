// Lays a graph out in rows from the top down, within a given width, by Sugiyama's method: rows, then order, then places.

const NODE_SPACING = 10;
/** Jobs stand further apart where the row has room, which leaves room for their edges' labels. */
const MOST_SPACING = 70;
/** The room for an edge that passes through a row. */
const WAYPOINT_WIDTH = 2;
/** With more edges than this, their waypoints would crowd out the jobs, so they run behind them. */
const MOST_ROUTED_EDGES = 120;
/** What a row's jobs take of the width before they grow with their times. */
const ROW_SHARE = 0.8;
const SWEEPS = 6;

/**
 * Gives a node for each job, the `rows` of nodes, and for each edge the `routes` of nodes that it runs through.
 * `widths` are the least that the jobs need.
 */
function arrangeRows(graph, widths, width) {
  const nodes = widths.map((leastWidth) => ({ leastWidth, above: [], below: [] }));
  const earlier = nodes.map(() => []);
  const later = nodes.map(() => []);
  for (const { from, to } of graph.edges) {
    earlier[to].push(nodes[from]);
    later[from].push(nodes[to]);
  }

  const rows = [];
  const hasRoom = (row, node) => !rows[row]?.length || rowWidth([...rows[row], node]) <= ROW_SHARE * width;
  const put = (node, row) => {
    node.row = row;
    rows[row] ??= [];
    rows[row].push(node);
  };
  for (const job of graph.sorted) {
    let row = largest(earlier[job].map((node) => node.row + 1));
    while (!hasRoom(row, nodes[job])) row++;
    put(nodes[job], row);
  }

  // A job sinks towards those that wait for it, where that shortens more edges than it stretches.
  for (const job of [...graph.sorted].reverse()) {
    const node = nodes[job];
    const row = Math.min(...later[job].map((next) => next.row)) - 1;
    if (later[job].length > earlier[job].length && row > node.row && hasRoom(row, node)) {
      rows[node.row] = rows[node.row].filter((other) => other !== node);
      put(node, row);
    }
  }

  const routes = graph.edges.map(({ from, to }) => {
    const route = [nodes[from]];
    for (let row = nodes[from].row + 1; row < nodes[to].row && graph.edges.length <= MOST_ROUTED_EDGES; row++) {
      route.push({ leastWidth: WAYPOINT_WIDTH, above: [], below: [] });
      put(route.at(-1), row);
    }
    route.push(nodes[to]);
    route.slice(1).forEach((node, step) => {
      node.above.push(route[step]);
      route[step].below.push(node);
    });
    return route;
  });

  const filled = rows.filter((row) => row.length > 0);
  orderRows(filled);
  return { nodes, rows: filled, routes };
}

function rowWidth(row) {
  return sum(row.map((node) => node.leastWidth + NODE_SPACING));
}

/** The mean of some nodes' `key`, or the node's own if there are none. */
function barycentre(node, neighbours, key) {
  return neighbours.length > 0 ? sum(neighbours.map((other) => other[key])) / neighbours.length : node[key];
}

/** Sorts each row by where its nodes' neighbours are, which undoes most crossings. */
function orderRows(rows) {
  const rank = (row) => row.forEach((node, index) => (node.rank = (index + 0.5) / row.length));
  rows.forEach(rank);
  for (let sweep = 0; sweep <= SWEEPS; sweep++) {
    const isDownwards = sweep % 2 === 0;
    for (const row of isDownwards ? rows : [...rows].reverse()) {
      for (const node of row) node.rank = barycentre(node, isDownwards ? node.above : node.below, "rank");
      row.sort((a, b) => a.rank - b.rank);
      rank(row);
    }
  }
}

/** Gives each node, which has its `width`, the `x` of its middle: as near its neighbours' as the row allows. */
function placeRows({ rows, routes }, width) {
  for (const row of rows) {
    for (const node of row) node.x = width / 2;
    separate(row, width);
  }
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const row of sweep % 2 === 0 ? rows : [...rows].reverse()) {
      for (const node of row) node.x = barycentre(node, [...node.above, ...node.below], "x");
      separate(row, width);
    }
  }

  // A long edge runs straight down, along the line of its outermost waypoint.
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const waypoints of routes.map((route) => route.slice(1, -1))) {
      const offsets = waypoints.map((node) => node.x - width / 2);
      const side = Math.sign(sum(offsets));
      const x = width / 2 + side * largest(offsets.map((offset) => side * offset));
      for (const node of waypoints) node.x = x;
    }
    for (const row of rows) separate(row, width);
  }
}

/** Takes the mean of pushing the nodes apart rightwards and leftwards, which favours neither side. */
function separate(row, width) {
  const isJob = (node) => node.leastWidth > WAYPOINT_WIDTH;
  const spare = width - sum(row.map((node) => node.width + NODE_SPACING));
  const more = clamp(spare / Math.max(row.filter(isJob).length, 1), 0, MOST_SPACING - NODE_SPACING);
  const pushed = (nodes, wanted) => {
    const pitches = nodes.map((node) => node.width + NODE_SPACING + (isJob(node) ? more : 0));
    let edge = 0;
    let rest = sum(pitches);
    return nodes.map((node, index) => {
      const half = pitches[index] / 2;
      const x = Math.min(Math.max(wanted(node), edge + half), width - rest + half);
      edge = x + half;
      rest -= pitches[index];
      return x;
    });
  };
  const rightwards = pushed(row, (node) => node.x);
  const leftwards = pushed([...row].reverse(), (node) => width - node.x).reverse();
  row.forEach((node, index) => (node.x = (rightwards[index] + width - leftwards[index]) / 2));
}
