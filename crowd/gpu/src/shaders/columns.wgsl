// The twin of columns.rs, with a figure's rows of the tables.
//use stores math

const COLUMN_X = 0u;
const COLUMN_Y = 1u;
const COLUMN_Z = 2u;
const COLUMN_CELL = 3u;
const COLUMN_TAG = 4u;
const COLUMN_POSE = 5u;
const COLUMN_VELOCITY = 6u;
const COLUMN_STATE = 7u;
const COLUMN_FLAGS = 8u;
const_assert COLUMN_CELL == CELL_COLUMN && COLUMN_VELOCITY == VELOCITY_COLUMN && COLUMN_COUNT == 9u;
const_assert COLUMN_TAG == TAG_COLUMN && COLUMN_FLAGS == FLAGS_COLUMN;

alias Row = array<u32, COLUMN_COUNT>;

struct Figure {
    id: u32,
    group: u32,
    position: vec2f,
    y: f32,
    yaw: u32,
    phase: u32,
    velocity: vec2f,
    state: u32,
    age: u32,
    flags: u32,
}

fn sorted(column: u32, slot: u32) -> u32 {
    return previous[at(column, slot)];
}

fn stepped(column: u32, slot: u32) -> u32 {
    return current[at(column, slot)];
}

fn sorted_row(slot: u32) -> Row {
    return Row(
        sorted(0u, slot), sorted(1u, slot), sorted(2u, slot), sorted(3u, slot), sorted(4u, slot),
        sorted(5u, slot), sorted(6u, slot), sorted(7u, slot), sorted(8u, slot),
    );
}

fn stepped_row(slot: u32) -> Row {
    return Row(
        stepped(0u, slot), stepped(1u, slot), stepped(2u, slot), stepped(3u, slot), stepped(4u, slot),
        stepped(5u, slot), stepped(6u, slot), stepped(7u, slot), stepped(8u, slot),
    );
}

fn position_in(slot: u32) -> vec2f {
    return bitcast<vec2f>(vec2(sorted(COLUMN_X, slot), sorted(COLUMN_Z, slot)));
}

fn y_in(slot: u32) -> f32 {
    return bitcast<f32>(sorted(COLUMN_Y, slot));
}

fn feet_in(slot: u32) -> vec3f {
    return vec3(position_in(slot), y_in(slot)).xzy;
}

fn velocity_in(slot: u32) -> vec2f {
    return unpack(sorted(COLUMN_VELOCITY, slot), VELOCITY_UNIT);
}

fn figure_of(row: Row) -> Figure {
    return Figure(
        row[COLUMN_TAG] & ID_MASK,
        row[COLUMN_TAG] >> ID_BITS,
        bitcast<vec2f>(vec2(row[COLUMN_X], row[COLUMN_Z])),
        bitcast<f32>(row[COLUMN_Y]),
        row[COLUMN_POSE] & 0xffffu,
        row[COLUMN_POSE] >> 16u,
        unpack(row[COLUMN_VELOCITY], VELOCITY_UNIT),
        row[COLUMN_STATE] & (MAX_STATES - 1u),
        row[COLUMN_STATE] >> STATE_BITS,
        row[COLUMN_FLAGS],
    );
}

fn row_of(figure: Figure, cell: u32) -> Row {
    return Row(
        bitcast<u32>(figure.position.x),
        bitcast<u32>(figure.y),
        bitcast<u32>(figure.position.y),
        cell,
        figure.id | (figure.group << ID_BITS),
        (figure.yaw & 0xffffu) | (figure.phase << 16u),
        pack(figure.velocity, 1.0 / VELOCITY_UNIT),
        figure.state | (figure.age << STATE_BITS),
        figure.flags,
    );
}

fn with_flag(flags: u32, flag: u32, is_set: bool) -> u32 {
    return select(flags & ~flag, flags | flag, is_set);
}

fn turns_of(yaw: u32) -> f32 {
    return low_i16(yaw) * (1.0 / FULL_TURN);
}

fn group_record(group: u32) -> GroupRecord {
    return load_group_record(tick.groups, group);
}

// That of the group in a tag or a badge.
fn tagged_group(tag: u32) -> GroupRecord {
    return group_record(tag >> ID_BITS);
}

fn state_row_of(figure: Figure) -> u32 {
    return group_record(figure.group).first_state_row + figure.state;
}

fn state_record(row: u32) -> StateRecord {
    return load_state_record(tick.states, row);
}

fn gait_of(state: StateRecord, id_hash: u32) -> GaitRecord {
    let index = (state.gait_range >> 16u) + (((id_hash >> 16u) * (state.gait_range & 0xffffu)) >> 16u);
    return load_gait_record(tick.gaits, index);
}

fn guidance_of(id: u32) -> GuidanceRecord {
    return load_guidance_record(tick.guidance, min(id, tick.guidance_count - 1u));
}
