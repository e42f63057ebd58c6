// The twin of animation.rs.
//use columns

struct ClipPlayback {
    cursor: u32,
    advanced: f32,
}

struct ClipBlend {
    first: ClipPlayback,
    second: ClipPlayback,
    weight: f32,
}

fn phase_stride(gait: GaitRecord, id_hash: u32, metres: f32) -> u32 {
    let walked = metres * reciprocal(scale_of(id_hash));
    let loops = walked * gait.loops_per_metre + gait.loops_per_second * tick.rates.seconds;
    return rounded(lesser(loops, MAX_LOOPS_PER_TICK) * FULL_TURN);
}

fn playback(clip: u32, phase: u32, advanced: f32) -> ClipPlayback {
    return ClipPlayback((clip << PHASE_BITS) | ((phase & 0xffffu) >> PHASE_SHIFT), advanced);
}

fn blend_of(one: ClipPlayback, other: ClipPlayback, weight_of_other: f32) -> ClipBlend {
    let weight = lesser(weight_of_other, -weight_of_other + 1.0);
    if weight_of_other > 0.5 {
        return ClipBlend(other, one, weight);
    }
    return ClipBlend(one, other, weight);
}

fn mix_clips(phase_before: u32, figure: Figure) -> ClipBlend {
    let state = state_record(state_row_of(figure));
    let id_hash = hash(figure.id);
    let gait = gait_of(state, id_hash);
    let stride = f32((figure.phase - phase_before) & 0xffffu);
    let own = playback(gait.clip, phase_before + rounded(stride * tick.fraction), stride * tick.frame_ticks);

    var mixed = blend_of(own, own, 0.0);
    if gait.idle_clip != NONE {
        const WALKING = ANIMATION_WALKING_SPEED + FADE_SPEED;
        const IDLE = ANIMATION_WALKING_SPEED - FADE_SPEED;
        let loops = gait.idle_loops_per_second * tick.idle_seconds;
        let phase = rounded((loops - f32(i32(loops))) * FULL_TURN) + (id_hash >> 4u);
        let advanced = gait.idle_loops_per_second * (tick.frame_ticks * tick.rates.seconds * FULL_TURN);
        let idling = ramp(length(figure.velocity), WALKING, 1.0 / (IDLE - WALKING));
        mixed = blend_of(own, playback(gait.idle_clip, phase, advanced), idling);
    }

    let ticks = f32(figure.age) + (tick.fraction - 1.0);
    let left = clamped(-ticks * state.fade_per_tick + 1.0, 0.0, 1.0);
    if !has(figure.flags, FLAG_FADES) || left <= 0.0 {
        return mixed;
    }
    var last = ClipPlayback(figure.flags & FLAG_LAST_CURSOR, 0.0);
    if has(figure.flags, FLAG_IN_STEP) {
        last = ClipPlayback((last.cursor & ~PHASE_MASK) | (own.cursor & PHASE_MASK), own.advanced);
    }
    return blend_of(mixed.first, last, left);
}

// The figure as it enters a state of a group.
fn entered(before: Figure, group: u32, state: u32) -> Figure {
    let cursor = mix_clips(before.phase, before).first.cursor;
    let old_gait = gait_of(state_record(state_row_of(before)), hash(before.id));
    let walked = old_gait.loops_per_metre > 0.0 && (cursor >> PHASE_BITS) == old_gait.clip;

    var figure = before;
    figure.group = group;
    figure.state = state;
    figure.age = 0u;
    figure.flags = (figure.flags & ~(FLAG_LAST_CURSOR | FLAG_FADES | FLAG_IN_STEP | FLAG_DISPLACED)) | cursor;
    let gait = gait_of(state_record(state_row_of(figure)), hash(figure.id));
    if gait.loops_per_metre <= 0.0 || gait.last_phase != NONE {
        figure.phase = 0u;
    } else if walked {
        figure.flags |= FLAG_IN_STEP;
    }
    if gait.kind == old_gait.kind {
        figure.flags |= FLAG_FADES;
    }
    return figure;
}
