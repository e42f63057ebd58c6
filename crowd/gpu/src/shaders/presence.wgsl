// The twin of presence/mod.rs. The store is laid out as presence/device.rs says.
//use stores grid

@group(1) @binding(STORE_PRESENCE) var<storage, read_write> presence: array<u32>;

struct PresentFigure {
    exists: bool,
    feet: vec3f,
    tag: u32,
}

// Where one of a quarry's two maps starts, or for side 2 its scratch column.
fn map_start(quarry: u32, side: u32) -> u32 {
    return (quarry * QUARRY_WORDS + side * MAP_WORDS) * tick.presence.capacity;
}

fn presence_metres() -> f32 {
    return tick.presence.grid.cell_metres.x;
}

fn nearest_place(quarry: u32, point: vec2f) -> u32 {
    return presence[map_start(quarry, tick.presence.side) + index_at(tick.presence.grid, point)];
}

fn squared_distance_to(quarry: u32, point: vec2f) -> f32 {
    let place = nearest_place(quarry, point);
    let offset = unpack(place, presence_metres() * (1.0 / f32(CELL_STEPS))) + tick.presence.grid.origin - point;
    return select(dot(offset, offset), FLOAT_MAX, place == NO_SEED);
}

fn nearest_present(quarry: u32, point: vec2f) -> PresentFigure {
    let place = nearest_place(quarry, point);
    if place == NO_SEED {
        return PresentFigure();
    }
    let cell = (place >> 16u) / CELL_STEPS * tick.presence.grid.columns + (place & 0xffffu) / CELL_STEPS;
    let seed = map_start(quarry, tick.presence.side) + tick.presence.capacity + 4u * cell;
    let feet = bitcast<vec3f>(vec3(presence[seed], presence[seed + 1u], presence[seed + 2u]));
    return PresentFigure(true, feet, presence[seed + 3u]);
}
