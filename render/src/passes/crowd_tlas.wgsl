// Writes the instances of the crowd's TLAS, which are figures and the props that may move: as many whole rings about the eye as the budget holds.
//use shadow_projection stream counters tables

@group(1) @binding(BINDING_RAY_RINGS) var<storage, read_write> rings: array<atomic<u32>>;
@group(1) @binding(BINDING_BLAS_ADDRESSES) var<storage> blas_addresses: array<vec2u>;
@group(1) @binding(BINDING_RAY_INSTANCES) var<storage, read_write> instances: array<RayInstance>;

const EVERY_RAY = 0xff000000u;

// A prop is in the ring of its nearest point.
fn ring_of_prop(prop: u32) -> u32 {
    if prop >= frame.dynamic_props || props[prop].casts == 0u || props[prop].scale == 0.0 {
        return REACH_RINGS;
    }
    let model = models[props[prop].model];
    let metres = length(vec4(model.centre, 1.0) * prop_transform(prop)) - model.radius * props[prop].scale;
    return select(ring_of(vec3(max(metres, 0.0), 0.0, 0.0)), REACH_RINGS, all(model.blas == vec2(0u)));
}

// The props come after the stream's slots. What is not drawn, has no BLAS, or casts nothing is in no ring.
fn ring_at(slot: u32) -> u32 {
    if slot >= frame.figures {
        return ring_of_prop(slot - frame.figures);
    }
    let figure = figure_at(slot);
    let is_left_out = length(figure.position) > frame.cull_metres || kinds[figure.kind].first_blas == NO_BLAS || kinds[figure.kind].shadowless != 0u;
    return select(ring_of(figure.position), REACH_RINGS, is_left_out);
}

@compute @workgroup_size(GROUP_THREADS)
fn count_rings(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let ring = ring_at(group_number(group, groups) * GROUP_THREADS + thread);
    if ring < REACH_RINGS {
        atomicAdd(&rings[ring], 1u);
    }
}

var<workgroup> tallies: array<u32, REACH_RINGS>;

@compute @workgroup_size(GROUP_THREADS)
fn choose_rings(@builtin(local_invocation_index) thread: u32) {
    for (var ring = thread; ring < REACH_RINGS; ring += GROUP_THREADS) {
        tallies[ring] = atomicLoad(&rings[ring]);
    }
    workgroupBarrier();
    if thread == 0u {
        var ring = 0u;
        for (var figures = 0u; ring < REACH_RINGS && figures + tallies[ring] <= frame.ray_budget; ring++) {
            figures += tallies[ring];
        }
        atomicStore(&counters[COUNTER_TRACED_RINGS], ring);
    }
}

// It takes the BLAS of its nearest baked frame.
fn figure_instance(figure: Figure) -> RayInstance {
    let cursor = select(figure.cursors.x, figure.cursors.y, figure.blend > 0.5);
    let clip = clip_at(figure.kind, cursor);
    let frames = frames_at(cursor, clip.frame_count, clip.loops);
    let blas = kinds[figure.kind].first_blas + clip.first_frame + select(frames.first, frames.second, frames.along > 0.5);
    let rows = figure_transform(figure);
    return RayInstance(array(rows[0], rows[1], rows[2]), EVERY_RAY, 0u, blas_addresses[blas]);
}

fn prop_instance(prop: u32) -> RayInstance {
    let rows = prop_transform(prop);
    return RayInstance(array(rows[0], rows[1], rows[2]), EVERY_RAY, 0u, models[props[prop].model].blas);
}

// Like everything else, they are relative to the eye.
@compute @workgroup_size(GROUP_THREADS)
fn write_instances(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slot = group_number(group, groups) * GROUP_THREADS + thread;
    if ring_at(slot) >= atomicLoad(&counters[COUNTER_TRACED_RINGS]) {
        return;
    }
    let index = count(COUNTER_TRACED, 1u);
    if index >= frame.ray_budget {
        return;
    }
    if slot < frame.figures {
        instances[index] = figure_instance(figure_at(slot));
    } else {
        instances[index] = prop_instance(slot - frame.figures);
    }
}
