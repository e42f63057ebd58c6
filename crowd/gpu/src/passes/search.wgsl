// Answers the queries of device/search.rs.
//use reports cells

// `given.x` queries, and room for `given.y` rows.
@compute @workgroup_size(BLOCK)
fn main(thread: Thread) {
    let index = index_of(thread);
    if index >= given.x {
        return;
    }
    let word = index * QUERY_WORDS;
    let query = vec4(staged[word], staged[word + 1u], staged[word + 2u], staged[word + 3u]);
    if query.y == NONE {
        answer_by_id(index, query.x);
    } else {
        answer_by_area(index, bitcast<vec4f>(query));
    }
}

fn answer_by_id(index: u32, id: u32) {
    let slot = find(id);
    let exists = slot != NONE && is_in_place(slot);
    let first = take_rows(index, u32(exists));
    if exists && first != NONE {
        write_row(first, slot);
    }
}

fn answer_by_area(index: u32, area: vec4f) {
    let start = slots_in(grown(area, STEP_MARGIN_METRES));
    var walk = start;
    var count = 0u;
    for (var slot = next_slot(&walk); slot != NONE; slot = next_slot(&walk)) {
        count += u32(is_found(area, slot));
    }
    var row = take_rows(index, count);
    if row == NONE {
        return;
    }

    walk = start;
    for (var slot = next_slot(&walk); slot != NONE; slot = next_slot(&walk)) {
        if is_found(area, slot) {
            write_row(row, slot);
            row++;
        }
    }
}

// Gives a query so many rows, and returns the first, or `NONE` if there is no room.
fn take_rows(index: u32, count: u32) -> u32 {
    let first = atomicAdd(&counters[COUNTER_REPORTS], count);
    reports[index] = vec4(first, count, 0u, 0u);
    return select(first, NONE, first + count > given.y);
}

fn write_row(index: u32, slot: u32) {
    let row = stepped_row(slot);
    let out = given.x + 3u * index;
    reports[out] = vec4(slot, 0u, 0u, row[0]);
    reports[out + 1u] = vec4(row[1], row[2], row[3], row[4]);
    reports[out + 2u] = vec4(row[5], row[6], row[7], row[8]);
}

fn is_in_place(slot: u32) -> bool {
    return stepped(COLUMN_CELL, slot) != GONE && !has(stepped(COLUMN_FLAGS, slot), FLAG_STRAY);
}

fn is_found(area: vec4f, slot: u32) -> bool {
    let position = bitcast<vec2f>(vec2(stepped(COLUMN_X, slot), stepped(COLUMN_Z, slot)));
    return holds(area, position) && is_in_place(slot);
}
