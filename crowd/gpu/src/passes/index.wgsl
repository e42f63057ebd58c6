// The indices that the host does without, or keeps up as it sorts: the first slot of each cell, and the cell of each id.
//use cells

fn first_cell_of(entry: u32) -> u32 {
    return select(entry << tick.index_shift, FIRST_NEW_CELL, entry >= tick.index_entries);
}

// Where the first entry of a block is kept, which bounds the searches of the others.
fn block_start(block: u32) -> u32 {
    return tick.index_entries + 1u + block;
}

@compute @workgroup_size(BLOCK)
fn blocks_of_cells(thread: Thread) {
    let block = index_of(thread);
    if block <= tick.index_entries / BLOCK + 1u {
        cell_index[block_start(block)] = search_cells(vec2(0u, tick.slots), first_cell_of(block * BLOCK));
    }
}

@compute @workgroup_size(BLOCK)
fn cells(thread: Thread) {
    let entry = index_of(thread);
    if entry <= tick.index_entries {
        let start = block_start(block_of(thread));
        cell_index[entry] = search_cells(vec2(cell_index[start], cell_index[start + 1u]), first_cell_of(entry));
    }
}

// Every id starts as `GONE`.
@compute @workgroup_size(BLOCK)
fn ids(thread: Thread) {
    let slot = index_of(thread);
    if slot >= tick.slots {
        return;
    }
    if tick.mid_tick != 0u {
        cells_by_id[sorted(COLUMN_TAG, slot) & ID_MASK] = sorted(COLUMN_CELL, slot);
    } else if stepped(COLUMN_CELL, slot) != GONE {
        cells_by_id[stepped(COLUMN_TAG, slot) & ID_MASK] = sorted(COLUMN_CELL, slot);
    }
}
