// Takes in what the host has staged: blocks of the tables, and figures' rows.
//use columns

@group(1) @binding(STORE_TABLES) var<storage, read_write> patched_tables: array<u32>;

// `given.x` blocks, each after its number.
@compute @workgroup_size(BLOCK)
fn patch_tables(thread: Thread) {
    let block = index_of(thread) / PATCH_WORDS;
    let word = index_of(thread) % PATCH_WORDS;
    if block < given.x {
        let first = block * (1u + PATCH_WORDS);
        patched_tables[staged[first] * PATCH_WORDS + word] = staged[first + 1u + word];
    }
}

// `given.x` rows, each after its slot. A slot may come twice, but then with the same row.
@compute @workgroup_size(BLOCK)
fn edit_rows(thread: Thread) {
    if index_of(thread) >= given.x {
        return;
    }
    let first = index_of(thread) * EDIT_WORDS + 1u;
    let slot = staged[first - 1u];
    if tick.mid_tick != 0u {
        for (var column = 0u; column < COLUMN_COUNT; column++) {
            previous[at(column, slot)] = staged[first + column];
        }
        return;
    }

    // What has changed of its place or its pose has changed as of both ticks.
    let is_new = slot >= tick.sorted_slots || staged[first + COLUMN_TAG] != stepped(COLUMN_TAG, slot);
    let is_put = is_new || has(staged[first + COLUMN_FLAGS], FLAG_STRAY);
    for (var column = COLUMN_X; is_put && column <= COLUMN_Z; column++) {
        previous[at(column, slot)] = staged[first + column];
    }
    let pose = staged[first + COLUMN_POSE];
    let changed = pose ^ stepped(COLUMN_POSE, slot);
    let halves = select(0u, 0xffffu, is_new || has(changed, 0xffffu)) | select(0u, 0xffff0000u, is_new || changed > 0xffffu);
    if halves != 0u {
        previous[at(COLUMN_POSE, slot)] = (pose & halves) | (sorted(COLUMN_POSE, slot) & ~halves);
    }
    for (var column = 0u; column < COLUMN_COUNT; column++) {
        current[at(column, slot)] = staged[first + column];
    }

    var home = FIRST_NEW_CELL + slot;
    if slot < tick.sorted_slots { home = sorted(COLUMN_CELL, slot); } else { previous[at(COLUMN_CELL, slot)] = home; }
    if staged[first + COLUMN_CELL] != GONE {
        cells_by_id[staged[first + COLUMN_TAG] & ID_MASK] = home;
    }
}

// `given.x` velocities, each after its slot. No slot comes twice.
@compute @workgroup_size(BLOCK)
fn velocities(thread: Thread) {
    let index = index_of(thread);
    if index < given.x {
        current[at(COLUMN_VELOCITY, staged[2u * index])] = staged[2u * index + 1u];
    }
}
