// The twin of senses.rs.
//use neighbours presence

// A figure that looks, or attacks.
struct Watcher {
    slot: u32,
    id: u32,
    group: u32,
    feet: vec3f,
}

struct Sighting {
    exists: bool,
    is_close: bool,
    is_ordered: bool,
    tag: u32,
    offset: vec3f,
}

fn watcher_of(slot: u32, figure: Figure) -> Watcher {
    return Watcher(slot, figure.id, figure.group, vec3(figure.position, figure.y).xzy);
}

fn sighting_of(quarry: u32, watcher: Watcher) -> Sighting {
    let close = target_in(watcher.slot);
    if close.seen && has(tagged_group(close.tag).quarry_bits, 1u << quarry) {
        return Sighting(true, true, false, close.tag, vec3(close.offset, close.rise).xzy);
    }
    if tick.has_orders != 0u {
        let record = guidance_of(watcher.id);
        if has(record.manner, MANNER_ATTACKS) {
            return Sighting(true, false, true, record.victim, record.end - watcher.feet);
        }
    }
    let far = nearest_present(quarry, watcher.feet.xz);
    return Sighting(far.exists, false, false, far.tag, far.feet - watcher.feet);
}

fn gap_of(sighting: Sighting, radius: f32) -> f32 {
    if !sighting.exists {
        return NOBODY_METRES;
    }
    var metres = sqrt(dot(sighting.offset.xz, sighting.offset.xz) + sighting.offset.y * sighting.offset.y);
    if !sighting.is_close && !sighting.is_ordered {
        metres = greater(metres, tick.cells.cell_metres.y);
    }
    return metres - tagged_group(sighting.tag).radius - radius;
}
