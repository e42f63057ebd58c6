// The twin of currents.rs.
//use floors

// The way that a figure is carried, and in z the part of its speed at which it goes.
fn carry(id: u32, point: vec2f) -> vec3f {
    let cell = word_at(tick.currents + index_at(tick.current_grid, point));
    let bytes = vec3f(vec3i(vec3(cell) << vec3(24u, 16u, 8u)) >> vec3(24u));
    let flow = bytes.xy * FLOW_UNIT;
    let level = bytes.z * LEVEL_UNIT;

    let daring = f32(hash(id + 2u) & 0xffu) * (1.0 / 255.0);
    let straggling = greater(daring - (1.0 - STRAGGLERS), 0.0) * (STRAGGLING_LEVELS / STRAGGLERS);
    let bank = daring * (BANK_LEVELS.y - BANK_LEVELS.x) + BANK_LEVELS.x + straggling;
    let astray = level - clamped(level, -bank, bank);
    let returning = clamped(astray * RETURNING, -MAX_RETURNING, MAX_RETURNING);
    let way = direction_and_length(flow + right_of(flow) * returning);
    return vec3(way.xy, lesser(way.z, 1.0));
}
