// The list of work for the sweep rasteriser: blended clusters, then those that cast shadows.
//use counters

@group(0) @binding(BINDING_STROKES) var<storage, read_write> strokes: array<Stroke>;

const MAX_PANES = 1u << PANE_BITS;

// A wall that fills a map would keep one workgroup busy for long, so several share its rows.
fn stripes_for(cluster: ClusterRecord, pixels_per_metre: f32) -> u32 {
    return u32(clamp(min(cluster.radius, 4.0 * cluster.edge_metres) * pixels_per_metre / 32.0, 1.0, 64.0));
}

// It is asked before some strokes are listed. A full list stops counting, so that the counter cannot wrap.
fn has_room(counter: u32, capacity: u32) -> bool {
    let is_full = atomicLoad(&counters[counter]) >= capacity;
    if is_full {
        atomicStore(&counters[COUNTER_LOST_STROKES], 1u);
    }
    return !is_full;
}

// Lists each stripe of `whole`, whose `stripe` is their number.
fn list_strokes(whole: Stroke, counter: u32, first: u32, capacity: u32) {
    let start = count(counter, whole.stripe);
    for (var i = start; i < min(start + whole.stripe, capacity); i++) {
        strokes[first + i] = Stroke(whole.owner, whole.cluster, whole.canvas, (i - start) | (whole.stripe << 16u));
    }
    if start + whole.stripe > capacity {
        atomicStore(&counters[COUNTER_LOST_STROKES], 1u);
    }
}
