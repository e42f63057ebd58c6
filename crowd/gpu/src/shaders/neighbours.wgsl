// The twin of neighbours.rs.
//use columns

const FRAC_2_PI = 0.636619772367581343076f;

struct NeighbourSums {
    push: vec2f,
    weight: f32,
    lean: vec2f,
    strangers: f32,
    fellow_rests: bool,
}

struct NearestTarget {
    seen: bool,
    tag: u32,
    offset: vec2f,
    rise: f32,
}

fn badge_in(slot: u32) -> u32 {
    return scratch[at(SCRATCH_COLUMN_BADGES, slot)];
}

fn store_sums(slot: u32, sums: NeighbourSums) {
    let others = truncated(lesser(sums.strangers, 1.0) * f32(STRANGERS)) | select(0u, FELLOW_RESTS, sums.fellow_rests);
    scratch[at(SCRATCH_COLUMN_PUSH, slot)] = pack(sums.push, 1.0 / PUSH_UNIT_METRES);
    scratch[at(SCRATCH_COLUMN_WEIGHT, slot)] = (bitcast<u32>(sums.weight) & ~(STRANGERS | FELLOW_RESTS)) | others;
    scratch[at(SCRATCH_COLUMN_LEAN, slot)] = pack(sums.lean * reciprocal(sums.weight + 1.0), 1.0 / LEAN_UNIT);
}

fn sums_in(slot: u32) -> NeighbourSums {
    if tick.is_fresh == 0u {
        return NeighbourSums();
    }
    let word = scratch[at(SCRATCH_COLUMN_WEIGHT, slot)];
    let weight = bitcast<f32>(word & ~(STRANGERS | FELLOW_RESTS));
    return NeighbourSums(
        unpack(scratch[at(SCRATCH_COLUMN_PUSH, slot)], PUSH_UNIT_METRES),
        weight,
        unpack(scratch[at(SCRATCH_COLUMN_LEAN, slot)], LEAN_UNIT) * (weight + 1.0),
        f32(word & STRANGERS) * (1.0 / f32(STRANGERS)),
        has(word, FELLOW_RESTS),
    );
}

fn store_target(slot: u32, nearest: NearestTarget) {
    scratch[at(SCRATCH_COLUMN_TARGET_TAG, slot)] = nearest.tag;
    scratch[at(SCRATCH_COLUMN_TARGET_OFFSET, slot)] = pack(nearest.offset, 1.0 / TARGET_UNIT_METRES) | 1u;
    scratch[at(SCRATCH_COLUMN_TARGET_RISE, slot)] = bitcast<u32>(nearest.rise);
}

fn target_in(slot: u32) -> NearestTarget {
    if tick.has_targets == 0u {
        return NearestTarget();
    }
    let packed = scratch[at(SCRATCH_COLUMN_TARGET_OFFSET, slot)];
    if !has(packed, 1u) {
        return NearestTarget();
    }
    let rise = bitcast<f32>(scratch[at(SCRATCH_COLUMN_TARGET_RISE, slot)]);
    return NearestTarget(true, scratch[at(SCRATCH_COLUMN_TARGET_TAG, slot)], unpack(packed, TARGET_UNIT_METRES), rise);
}

fn is_quarry_within(slot: u32, metres: f32) -> bool {
    let word = scratch[at(SCRATCH_COLUMN_TARGET_OFFSET, slot)];
    return has(word, 1u) || word < bitcast<u32>(metres * metres);
}

fn density_of(weight: f32) -> f32 {
    return (weight + ramp(weight, 0.0, 1.0 / COMPANY_WEIGHT) * OWN_WEIGHT) * FRAC_2_PI;
}
