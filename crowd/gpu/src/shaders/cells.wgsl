// The sorted cells, and the slots that lie about a place. Where the host searches the cells, the device has an index.
//use columns grid

fn sort_cell(position: vec2f, y: f32) -> u32 {
    var cell = index_at(tick.cells, position);
    for (var storey = 0u; storey < tick.ceiling_count; storey++) {
        cell += select(0u, tick.cells_per_storey, y > float_at(tick.ceilings + storey));
    }
    return cell;
}

// The first of some slots that is at or after a cell.
fn search_cells(slots: vec2u, cell: u32) -> u32 {
    var first = slots.x;
    var end = slots.y;
    while first < end {
        let middle = (first + end) >> 1u;
        if sorted(COLUMN_CELL, middle) < cell { first = middle + 1u; } else { end = middle; }
    }
    return first;
}

// The first slot at or after a cell.
fn first_slot(cell: u32) -> u32 {
    let entry = min(cell >> tick.index_shift, tick.index_entries);
    let first = cell_index[entry];
    if tick.index_shift == 0u || entry == tick.index_entries {
        return first;
    }
    return search_cells(vec2(first, cell_index[entry + 1u]), cell);
}

// The slots of a range of cells.
fn slots_of(cells: vec2u) -> vec2u {
    return vec2(first_slot(cells.x), first_slot(cells.y));
}

// The range of the list of giants that is in a range of cells.
fn giants_of(cells: vec2u) -> vec2u {
    let slots = slots_of(cells);
    return vec2(scratch[at(SCRATCH_COLUMN_GIANTS_BEFORE, slots.x)], scratch[at(SCRATCH_COLUMN_GIANTS_BEFORE, slots.y)]);
}

fn giant_slot(index: u32) -> u32 {
    return scratch[at(SCRATCH_COLUMN_GIANTS, index)];
}

// The slot of a figure, or `NONE`.
fn find(id: u32) -> u32 {
    let home = cells_by_id[id];
    if home >= FIRST_NEW_CELL {
        return NONE;
    }
    let slots = slots_of(vec2(home, home + 1u));
    for (var slot = slots.x; slot < slots.y; slot++) {
        if (sorted(COLUMN_TAG, slot) & ID_MASK) == id {
            return slot;
        }
    }
    return NONE;
}

// The twin of `cells_about`: a walk over the ranges of cells that hold all within a distance of one.
struct RangeWalk {
    cell: u32,
    across: i32,
    rows: i32,
    row: i32,
    storey: i32,
    cells: vec2u,
}

fn cells_about(cell: u32, metres: f32) -> RangeWalk {
    let cells = metres * tick.cells.cells_per_metre.x;
    let across = i32(cells) + i32(f32(i32(cells)) < cells);
    let rows = (across + i32(REACH_CELLS) - 1) / i32(REACH_CELLS);
    return RangeWalk(cell, across, rows, -rows, -i32(tick.ceiling_count > 0u), vec2(0u));
}

fn shifted(cell: u32, by: i32) -> u32 {
    return select(min(cell, NONE - u32(by)) + u32(by), cell - min(cell, u32(-by)), by < 0);
}

// Moves on to the next range, if there is one.
fn next_range(walk: ptr<function, RangeWalk>) -> bool {
    let now = *walk;
    let shift = now.storey * i32(tick.cells_per_storey) + now.row * i32(tick.cells.columns);
    let start = max(shifted(now.cell, shift - now.across), now.cells.y);
    (*walk).cells = vec2(start, max(shifted(now.cell, shift + now.across + 1), start));
    (*walk).row = select(now.row + 1, -now.rows, now.row == now.rows);
    (*walk).storey += i32(now.row == now.rows);
    return now.storey <= i32(tick.ceiling_count > 0u);
}

// The twin of `host_slots_in`: a walk over the figures whose centres are in an area, in order.
struct SlotWalk {
    area: vec4f,
    first: vec2u,
    last: vec2u,
    row: u32,
    storey: u32,
    slots: vec2u,
}

fn slots_in(area: vec4f) -> SlotWalk {
    let first = cell_at(tick.cells, area.xy);
    return SlotWalk(area, first, cell_at(tick.cells, area.zw), first.y, 0u, vec2(0u));
}

// The next slot, or `NONE`.
fn next_slot(walk: ptr<function, SlotWalk>) -> u32 {
    loop {
        let now = *walk;
        if now.slots.x < now.slots.y {
            (*walk).slots.x++;
            if holds(now.area, position_in(now.slots.x)) {
                return now.slots.x;
            }
        } else if now.storey <= tick.ceiling_count {
            let start = now.storey * tick.cells_per_storey + now.row * tick.cells.columns;
            (*walk).slots = slots_of(vec2(start + now.first.x, start + now.last.x + 1u));
            (*walk).row = select(now.row + 1u, now.first.y, now.row >= now.last.y);
            (*walk).storey += u32(now.row >= now.last.y);
        } else {
            break;
        }
    }
    return NONE;
}
