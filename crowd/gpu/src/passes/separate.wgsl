// The twin of separate/mod.rs, distant.rs and giants.rs.
//use accumulator cells targets

var<private> pairs: u32;
var<workgroup> block_pairs: atomic<u32>;

// For a crowd in which it never matters to a figure who its neighbours are.
@compute @workgroup_size(BLOCK)
fn alike(thread: Thread) {
    separate(thread, true);
}

@compute @workgroup_size(BLOCK)
fn unlike(thread: Thread) {
    separate(thread, false);
}

fn separate(thread: Thread, are_alike: bool) {
    if thread.lane == 0u {
        atomicStore(&block_pairs, 0u);
    }
    workgroupBarrier();
    pairs = 0u;
    if index_of(thread) < tick.slots {
        sum_neighbours(index_of(thread), are_alike);
    }
    atomicAdd(&block_pairs, pairs);
    workgroupBarrier();
    if thread.lane == 0u {
        atomicAdd(&counters[COUNTER_PAIRS + block_of(thread) % PAIR_COUNTERS], atomicLoad(&block_pairs));
    }
}

fn sum_neighbours(slot: u32, are_alike: bool) {
    var badge = 0u;
    if !are_alike {
        badge = badge_in(slot);
    }
    begin_sums(slot, badge);
    let cell = sorted(COLUMN_CELL, slot);
    let below = run_about(cell - tick.cells.columns, REACH_CELLS);
    let level = run_about(cell, REACH_CELLS);
    let above = run_about(cell + tick.cells.columns, REACH_CELLS);
    add_run(below, are_alike);
    add_run(level, are_alike);
    add_run(above, are_alike);

    let runs = dot(own.velocity, own.velocity) > RUNNING_SPEED * RUNNING_SPEED
        && own.sums.weight < MAX_RUNNER_WEIGHT && own.group.watched_bits == 0u;
    add_other_storeys(cell, are_alike);
    if !are_alike {
        if runs {
            foresee(cell);
        }
        if tick.has_giants != 0u {
            if own.group.radius > tick.common_radius {
                begin_sums(slot, badge);
                add_all_about_giant(cell);
            }
            add_giants(cell);
        }
        if tick.has_targets != 0u {
            store_or_seek_target();
        }
    }
    store_sums(slot, own.sums);
}

fn run_about(cell: u32, reach: u32) -> vec2u {
    return slots_of(vec2(cell - reach, cell + reach + 1u));
}

fn add_run(run: vec2u, are_alike: bool) {
    var stride = 1u;
    if run.y - run.x > tick.whole_run {
        stride = (run.y - run.x) >> firstLeadingBit(tick.whole_run / 3u);
    }
    let horizon = 1.01 * tick.cells.cell_metres.y;
    for (var other = run.x + truncated(f32(stride) * own.sample_phase); other < run.y; other += stride) {
        let offset = position_in(other) - own.position;
        let squared = dot(offset, offset);
        pairs += u32(other != own.slot);
        if other == own.slot || squared >= horizon * horizon || (tick.level.has_mesh != 0u && !is_on_its_level(other)) {
            continue;
        }
        if are_alike {
            accumulate(offset, squared, own.same_radius, f32(stride), 1.0);
        } else {
            add_unlike(other, offset, squared, f32(stride), false);
        }
    }
}

fn add_other_storeys(cell: u32, are_alike: bool) {
    // A bit for the storey below, and one for that above.
    var sides = 0u;
    for (var storey = 0u; storey < tick.ceiling_count; storey++) {
        let ceiling = float_at(tick.ceilings + storey);
        if abs(own.y - ceiling) < own.group.level_metres {
            sides |= select(2u, 1u, own.y > ceiling);
        }
    }
    for (; sides != 0u; sides &= sides - 1u) {
        let middle = select(cell + tick.cells_per_storey, cell - tick.cells_per_storey, has(sides, 1u));
        for (var row = -1; row <= 1; row++) {
            add_run(run_about(middle + u32(row) * tick.cells.columns, REACH_CELLS), are_alike);
        }
    }
}

fn foresee(cell: u32) {
    for (var row = -i32(FORESIGHT_ROWS); row <= i32(FORESIGHT_ROWS); row++) {
        let run = run_about(cell + u32(row) * tick.cells.columns, FORESIGHT_ROWS * REACH_CELLS);
        for (var other = run.x; other < min(run.y, run.x + MAX_FORESEEN); other++) {
            let badge = badge_in(other);
            if (badge & BADGE_DESTINATION) == own.destination {
                continue;
            }
            let offset = position_in(other) - own.position;
            if dot(offset, offset) * own.same_radius.inverse_sight_squared > 1.0 && is_on_its_level(other) {
                dodge(offset, velocity_in(other), (own.group.radius + tagged_group(badge).radius) * CONTACT_RADII);
            }
        }
    }
}

fn add_one(other: u32, as_giant: bool) {
    if other != own.slot && (tick.level.has_mesh == 0u || is_on_its_level(other)) {
        let offset = position_in(other) - own.position;
        add_unlike(other, offset, dot(offset, offset), 1.0, as_giant);
    }
}

fn add_giants(cell: u32) {
    let radius = greater(own.group.radius, tick.common_radius);
    var walk = cells_about(cell, 1.01 * SIGHT_RADII * (radius + tick.max_radius) * 0.5);
    while next_range(&walk) {
        let giants = giants_of(walk.cells);
        for (var giant = giants.x; giant < giants.y; giant++) {
            add_one(giant_slot(giant), true);
        }
    }
}

// Adds those who are no giants to the sums of one.
fn add_all_about_giant(cell: u32) {
    var walk = cells_about(cell, 1.01 * SIGHT_RADII * (own.group.radius + tick.common_radius) * 0.5);
    while next_range(&walk) {
        let slots = slots_of(walk.cells);
        for (var other = slots.x; other < slots.y; other++) {
            if tagged_group(badge_in(other)).radius <= tick.common_radius {
                add_one(other, false);
            }
        }
        pairs += slots.y - slots.x;
    }
}
