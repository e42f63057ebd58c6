// Answers the queries of device/search.rs.
//use reports cells

// `given.x` queries, and room for `given.y` rows.
@compute @workgroup_size(BLOCK)
fn main(thread: Thread) {
    let index = index_of(thread);
    if index >= given.x {
        return;
    }
    let query = index * QUERY_WORDS;
    let area = bitcast<vec4f>(vec4(staged[query + 2u], staged[query + 3u], staged[query + 4u], staged[query + 5u]));
    let slots = slots_asked(vec2(staged[query], staged[query + 1u]));

    var count = 0u;
    for (var slot = slots.x; slot < slots.y; slot++) {
        count += u32(is_found(area, slot));
    }
    let first = atomicAdd(&counters[COUNTER_REPORTS], count);
    reports[index] = vec4(first, count, 0u, 0u);
    if first + count > given.y {
        return;
    }

    var out = given.x + 3u * first;
    for (var slot = slots.x; slot < slots.y; slot++) {
        if is_found(area, slot) {
            let row = stepped_row(slot);
            reports[out] = vec4(slot, 0u, 0u, row[0]);
            reports[out + 1u] = vec4(row[1], row[2], row[3], row[4]);
            reports[out + 2u] = vec4(row[5], row[6], row[7], row[8]);
            out += 3u;
        }
    }
}

fn slots_asked(cells: vec2u) -> vec2u {
    if cells.y != NONE {
        return slots_of(cells);
    }
    let slot = find(cells.x);
    return select(vec2(slot, slot + 1u), vec2(0u), slot == NONE);
}

fn is_found(area: vec4f, slot: u32) -> bool {
    let position = bitcast<vec2f>(vec2(stepped(COLUMN_X, slot), stepped(COLUMN_Z, slot)));
    return holds(area, position) && stepped(COLUMN_CELL, slot) != GONE && !has(stepped(COLUMN_FLAGS, slot), FLAG_STRAY);
}
