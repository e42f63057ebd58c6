// The twin of presence/renewal.rs. A quarry's keys lie in its scratch column, which the flood then uses.
//use columns presence

const SCRATCH_SIDE = 2u;

@group(1) @binding(STORE_PRESENCE) var<storage, read_write> keys: array<atomic<u32>>;

var<workgroup> block_bounds: array<atomic<u32>, 4>;

fn next_cells() -> u32 {
    return tick.presence.next_grid.columns * tick.presence.next_grid.rows;
}

// Where a quarry's places are while so many passes of the flood remain.
fn places_with(passes_left: u32, quarry: u32) -> u32 {
    return map_start(quarry, select(SCRATCH_SIDE, 1u - tick.presence.side, passes_left % 2u == 0u));
}

@compute @workgroup_size(BLOCK)
fn bounds(thread: Thread) {
    if thread.lane < 4u {
        atomicStore(&block_bounds[thread.lane], 0u);
    }
    workgroupBarrier();
    var found = vec4(0u);
    for (var slot = index_of(thread); slot < tick.slots; slot += thread_count(thread)) {
        let metres = vec2u(position_in(slot) + BIAS_METRES);
        found = max(found, vec4(~metres, metres + 1u));
    }
    for (var side = 0u; side < 4u; side++) {
        atomicMax(&block_bounds[side], found[side]);
    }
    workgroupBarrier();
    if thread.lane < 4u {
        atomicMax(&counters[COUNTER_LEAST_X + thread.lane], atomicLoad(&block_bounds[thread.lane]));
    }
}

// `given.x` is the quarry, here and in the last two.
@compute @workgroup_size(BLOCK)
fn clear_keys(thread: Thread) {
    if index_of(thread) < next_cells() {
        presence[map_start(given.x, SCRATCH_SIDE) + index_of(thread)] = NO_KEY;
    }
}

@compute @workgroup_size(BLOCK)
fn offer_keys(thread: Thread) {
    let slot = index_of(thread);
    if slot >= tick.slots {
        return;
    }
    let figure = figure_of(sorted_row(slot));
    let occupied = tick.presence.occupied + state_row_of(figure);
    if counted(occupied) == 0u {
        atomicStore(&counters[occupied], 1u);
    }

    let grid = tick.presence.next_grid;
    let cell = cell_at(grid, figure.position);
    let off = (figure.position - (grid.origin + (vec2f(cell) + 0.5) * grid.cell_metres)) * grid.cells_per_metre;
    let key = (min(u32(dot(off, off) * KEY_STEPS), MAX_KEY_STEPS) << ID_BITS) | slot;
    for (var bits = group_record(figure.group).quarry_bits; bits != 0u; bits &= bits - 1u) {
        atomicMin(&keys[map_start(firstTrailingBit(bits), SCRATCH_SIDE) + cell.y * grid.columns + cell.x], key);
    }
}

// `given.y` is the passes of the flood.
@compute @workgroup_size(BLOCK)
fn seed(thread: Thread) {
    let cell = index_of(thread);
    if cell >= next_cells() {
        return;
    }
    let key = presence[map_start(given.x, SCRATCH_SIDE) + cell];
    var place = NO_SEED;
    if key != NO_KEY {
        let slot = key & ID_MASK;
        let grid = tick.presence.next_grid;
        let first = vec2(cell % grid.columns, cell / grid.columns) * CELL_STEPS;
        let steps = vec2u((position_in(slot) - grid.origin) * grid.cells_per_metre * f32(CELL_STEPS));
        let kept = min(max(steps, first), first + CELL_STEPS - 1u);
        place = kept.x | (kept.y << 16u);

        let words = map_start(given.x, 1u - tick.presence.side) + tick.presence.capacity + 4u * cell;
        presence[words] = sorted(COLUMN_X, slot);
        presence[words + 1u] = sorted(COLUMN_Y, slot);
        presence[words + 2u] = sorted(COLUMN_Z, slot);
        presence[words + 3u] = sorted(COLUMN_TAG, slot);
    }
    presence[places_with(given.y, given.x) + cell] = place;
}

// `given.y` is the passes that remain after this one.
@compute @workgroup_size(BLOCK)
fn flood(thread: Thread) {
    let cell = index_of(thread);
    if cell >= next_cells() {
        return;
    }
    let columns = tick.presence.next_grid.columns;
    let jump = 1u << (max(given.y, 1u) - 1u);
    let middle = vec2f(vec2(cell % columns, cell / columns) * CELL_STEPS + CELL_STEPS / 2u);
    var best = NO_SEED;
    var least = FLOAT_MAX;
    for (var down = -1; down <= 1; down++) {
        for (var across = -1; across <= 1; across++) {
            let other = min(cell + (u32(down) * columns + u32(across)) * jump, next_cells() - 1u);
            let place = presence[places_with(given.y + 1u, given.x) + other];
            let offset = unpack(place, 1.0) - middle;
            if dot(offset, offset) < least {
                best = place;
                least = dot(offset, offset);
            }
        }
    }
    presence[places_with(given.y, given.x) + cell] = best;
}
