// The twin of pack.rs. It culls nothing, since the renderer does that for next to nothing.
//use animation

// Beyond any distance at which a figure is drawn.
const NOWHERE = 1e30f;

@group(1) @binding(BINDING_STREAM) var<storage, read_write> stream: array<vec4u>;

fn signed_field(value: f32, bits: u32) -> u32 {
    let most = f32((1u << (bits - 1u)) - 1u);
    return rounded(clamped(value, -most, most)) & ((1u << bits) - 1u);
}

// `given.x` is the first record.
@compute @workgroup_size(BLOCK)
fn main(thread: Thread) {
    let slot = index_of(thread);
    if slot >= tick.slots {
        return;
    }
    let record = 2u * (given.x + slot);
    if tick.has_vacant != 0u && stepped(COLUMN_CELL, slot) == GONE {
        stream[record] = vec4(bitcast<vec3u>(vec3(NOWHERE)), 0u);
        stream[record + 1u] = vec4(0u);
        return;
    }
    let before = figure_of(sorted_row(slot));
    let after = figure_of(stepped_row(slot));

    let feet = vec3(after.position, after.y).xzy;
    let way = feet - vec3(before.position, before.y).xzy;
    let position = feet - way * (1.0 - tick.fraction);
    let moved = way * (tick.frame_ticks * (1.0 / MOVED_UNIT_METRES));

    let turn = low_i16(after.yaw - before.yaw);
    let yaw = before.yaw + rounded(turn * tick.fraction);
    let turned = signed_field(turn * (tick.frame_ticks * (1.0 / f32(TURNED_UNIT))), 8u);
    let clips = mix_clips(before.phase, after);
    let kind = gait_of(state_record(state_row_of(after)), hash(after.id)).kind;
    let advanced = rounded(clamped(clips.first.advanced * (1.0 / f32(1u << PHASE_SHIFT)), 0.0, 255.0));
    let tint = select(group_record(after.group).tint, after.flags & FLAG_TINT, has(after.flags, FLAG_TINT));

    stream[record] = vec4(bitcast<vec3u>(position), after.id | tint);
    stream[record + 1u] = vec4(
        signed_field(moved.x, 16u) | (signed_field(moved.y, 16u) << 16u),
        signed_field(moved.z, 16u) | (yaw << 16u),
        clips.first.cursor | (clips.second.cursor << 16u),
        turned | (advanced << 8u) | (rounded(clips.weight * 255.0) << 16u) | (kind << 24u),
    );
}
