// The twin of goals.rs.
//use stores math

fn goal_record(goal: u32) -> GoalRecord {
    return load_goal_record(tick.goals, goal);
}

// The one with an index in the table of places.
fn place_record(index: u32) -> GoalRecord {
    return goal_record(word_at(tick.places + index));
}

// The index of the quarry that a goal stands for, or `NONE`.
fn quarry_of(goal: u32) -> u32 {
    return firstLeadingBit(goal_record(goal).quarry_bit);
}

fn area_of(place: GoalRecord) -> vec4f {
    return vec4(place.centre.xz - place.half_size, place.centre.xz + place.half_size);
}

fn spot_of(place: GoalRecord, random: u32) -> vec2f {
    return place.centre.xz + place.half_size * unpack(random, SPOT_PART / 32768.0);
}

fn offset_to_place(place: GoalRecord, point: vec2f, inset: f32) -> vec2f {
    let to_centre = place.centre.xz - point;
    let half = greater2(place.half_size - inset, vec2(0.0));
    return to_centre - lesser2(greater2(to_centre, -half), half);
}
