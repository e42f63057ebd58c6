// Draws the scenery round the eye from straight above, to find where no rain falls.
//use roof_projection shadow_casters homogeneous_raster

@group(1) @binding(BINDING_ROOFS) var<storage, read_write> roofs: array<atomic<u32>>;

fn is_on_map(centre: vec3f, radius: f32) -> bool {
    let half = f32(ROOF_SIDE / 2u) * frame.roofs.texel_metres;
    return all(abs(centre - frame.roofs.centre).xz < vec2(half + radius));
}

// A workgroup shares out the clusters of one prop that stands still.
@compute @workgroup_size(GROUP_THREADS)
fn list(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let prop = frame.dynamic_props + group_number(group, groups);
    if prop >= frame.props || props[prop].casts == 0u {
        return;
    }
    let model = models[props[prop].model];
    let scale = props[prop].scale;
    if !is_on_map(vec4(model.centre, 1.0) * prop_transform(prop), model.radius * scale) || !has_room_to_cast() {
        return;
    }
    let texel = frame.roofs.texel_metres / scale;
    let lod = lod_within(model, 0u, texel);
    for (var index = lod.first_cluster + thread; index < lod.first_cluster + lod.cluster_count; index += GROUP_THREADS) {
        if is_on_map(vec4(clusters[index].centre, 1.0) * prop_transform(prop), clusters[index].radius * scale) {
            let stripes = min(stripes_for(clusters[index], 1.0 / texel), ROOF_SIDE / 64u);
            list_cluster_draws(ClusterDraw(prop | TOP_BIT, index, 0u, stripes), COUNTER_SHADOW_DRAWS, MAX_TRANSPARENT_DRAWS, frame.caster_capacity);
        }
    }
}

fn project(cluster_draw: ClusterDraw, position: vec3f) -> vec4f {
    return to_roof_map(position);
}

fn write_fragment(cluster_draw: ClusterDraw, id: u32, texel: vec2i, metres: f32) {
    atomicMax(&roofs[u32(texel.y) * ROOF_SIDE + u32(texel.x)], ~bitcast<u32>(metres));
}

@compute @workgroup_size(GROUP_THREADS)
fn draw(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let number = group_number(group, groups);
    let listed = number < min(atomicLoad(&counters[COUNTER_SHADOW_DRAWS]), frame.caster_capacity);
    rasterise_cluster(MAX_TRANSPARENT_DRAWS + select(0u, number, listed), listed, thread, RasterState(vec2(i32(ROOF_SIDE)), 0.0, true, false));
}
