// The twin of survey.rs, and of the count in route/congestion.rs.
//use cells neighbours scan

var<workgroup> block_giants: atomic<u32>;

fn is_giant(tag: u32) -> bool {
    return tagged_group(tag).radius > tick.common_radius;
}

// It also counts each of `given.x` blocks' giants.
@compute @workgroup_size(BLOCK)
fn badges(thread: Thread) {
    if thread.lane == 0u {
        atomicStore(&block_giants, 0u);
    }
    workgroupBarrier();
    let slot = index_of(thread);
    if slot < tick.slots {
        let figure = figure_of(sorted_row(slot));
        var word = state_record(state_row_of(figure)).destination;
        if tick.has_orders != 0u {
            let squad = guidance_of(figure.id).squad;
            word = select(squad + DESTINATION_FIRST_SQUAD, word, squad == 0u);
        }
        word |= select(0u, BADGE_RESTS, has(figure.flags, FLAG_RESTS)) | (figure.group << ID_BITS);
        scratch[at(SCRATCH_COLUMN_BADGES, slot)] = word;
        if is_giant(word) {
            atomicAdd(&block_giants, 1u);
        }
    }
    workgroupBarrier();
    if thread.lane == 0u && block_of(thread) < given.x {
        scratch[at(TOTALS, block_of(thread))] = atomicLoad(&block_giants);
    }
}

// `given.x` is the number of blocks, which take in the slot after the last.
@compute @workgroup_size(BLOCK)
fn giants(thread: Thread) {
    let slot = index_of(thread);
    let is_one = slot < tick.slots && is_giant(badge_in(min(slot, tick.slots)));
    let before = blocks_before(min(block_of(thread), given.x - 1u), given.x) + sum_before(thread.lane, u32(is_one));
    if slot <= tick.slots {
        scratch[at(SCRATCH_COLUMN_GIANTS_BEFORE, slot)] = before;
    }
    if is_one {
        scratch[at(SCRATCH_COLUMN_GIANTS, before)] = slot;
    }
}

@compute @workgroup_size(BLOCK)
fn congestion(thread: Thread) {
    let band = tick.congestion;
    let slots = slots_of(band.cells);
    for (var slot = slots.x + index_of(thread); slot < slots.y; slot += thread_count(thread)) {
        let cell = sorted(COLUMN_CELL, slot);
        let in_storey = cell % tick.cells_per_storey / tick.cells.columns / band.rows_per_tile;
        let row = cell / tick.cells_per_storey * band.tiles.rows + min(in_storey, band.tiles.rows - 1u) - band.first_row;
        let tile = row * band.tiles.columns + cell_at(band.tiles, position_in(slot)).x;
        atomicAdd(&counters[band.counts + tile], tagged_group(sorted(COLUMN_TAG, slot)).bulk);
    }
}
