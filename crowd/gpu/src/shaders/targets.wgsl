// The twin of separate/targets.rs.
//use accumulator cells presence

struct TargetSearch {
    feet: vec3f,
    best: u32,
    metres: f32,
}

// Stores the target that the figure has seen, or else one a little further off, or else how far off its quarries are.
fn store_or_seek_target() {
    if own.nearest.seen {
        own.nearest.rise = y_in(own.nearest.tag & ID_MASK) - own.y;
        store_target(own.slot, own.nearest);
        return;
    }
    let feet = feet_in(own.slot);
    var squared = FLOAT_MAX;
    for (var watched = own.group.watched_bits; watched != 0u; watched &= watched - 1u) {
        squared = lesser(squared_distance_to(firstTrailingBit(watched), feet.xz), squared);
    }
    scratch[at(SCRATCH_COLUMN_TARGET_OFFSET, own.slot)] = bitcast<u32>(squared) & ~1u;

    let metres = own.group.close_metres + tick.target_slack;
    if squared < metres * metres {
        seek_target(feet);
    }
}

fn seek_target(feet: vec3f) {
    let close = own.group.close_metres;
    let cell = sorted(COLUMN_CELL, own.slot);
    var search = TargetSearch(feet, NONE, close);
    let metres = close + tick.common_radius;
    if metres > tick.cells.cell_metres.y || tick.level.has_mesh != 0u {
        var walk = cells_about(cell, metres);
        while next_range(&walk) {
            let slots = slots_of(walk.cells);
            let stride = (slots.y - slots.x + MAX_LOOKS - 1u) / MAX_LOOKS;
            for (var other = slots.x; other < slots.y; other += stride) {
                consider(&search, other);
            }
        }
    }
    if tick.has_giants != 0u {
        var walk = cells_about(cell, close + tick.max_radius);
        while next_range(&walk) {
            let giants = giants_of(walk.cells);
            for (var giant = giants.x; giant < giants.y; giant++) {
                consider(&search, giant_slot(giant));
            }
        }
    }

    if search.best != NONE {
        let offset = feet_in(search.best) - feet;
        store_target(own.slot, NearestTarget(true, (badge_in(search.best) & ~ID_MASK) | search.best, offset.xz, offset.y));
    }
}

fn consider(search: ptr<function, TargetSearch>, other: u32) {
    let group = tagged_group(badge_in(other));
    if !has(group.quarry_bits, own.group.watched_bits) || other == own.slot {
        return;
    }
    let metres = length3(feet_in(other) - (*search).feet) - group.radius;
    if metres < (*search).metres {
        (*search).metres = metres;
        (*search).best = other;
    }
}
