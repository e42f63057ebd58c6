// Culls the visible clusters one by one, and sends each to the rasteriser that suits it.
//use mesh raster_queues occlusion_culling cluster_draws

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let index = group_number(group, groups) * GROUP_THREADS + thread;
    if index >= min(atomicLoad(&counters[COUNTER_VISIBLE]), frame.visible_capacity) || !is_due_for_test(cluster_item(index)) {
        return;
    }
    let entry = visible[index];
    if entry.y == NO_CLUSTER {
        return;
    }
    let cluster = clusters[entry.y & INDEX_MASK];
    let is_prop = entry.x >= TOP_BIT;

    var box = Box(cluster.centre, cluster.half_size);
    var transform: mat3x4f;
    var scale: f32;
    if is_prop {
        transform = prop_transform(entry.x - TOP_BIT);
        scale = props[entry.x - TOP_BIT].scale;
    } else {
        let figure = figure_at(entry.x);
        box = posed_box(figure, cluster.bound);
        transform = figure_transform(figure);
        scale = figure.scale;
    }
    let centre = vec4(box.centre, 1.0) * transform;
    let radius = length(box.half_size) * scale;
    if !in_frustum(centre, radius) {
        return;
    }
    if can_occlude() && box_is_hidden(box, transform) {
        retest[cluster_item(index)] = 1u;
        return;
    }
    if !is_prop {
        count(COUNTER_TRIANGLES, cluster.triangle_count);
    }

    let material = &materials[cluster.material];
    let pixels_per_metre = scale * frame.view.focal / max(length(centre) - select(0.0, radius, is_prop), frame.view.near);
    if material.blended != 0u {
        if has_room(COUNTER_TRANSPARENT_DRAWS, MAX_TRANSPARENT_DRAWS) {
            list_cluster_draws(ClusterDraw(entry.x, entry.y & INDEX_MASK, index, stripes_for(cluster, pixels_per_metre)), COUNTER_TRANSPARENT_DRAWS, 0u, MAX_TRANSPARENT_DRAWS);
        }
    } else if cluster.edge_metres * pixels_per_metre < select(frame.figure_split, frame.prop_split, is_prop) && material.alpha_cutoff == 0.0 {
        enqueue(COUNTER_COMPUTE, index);
    } else {
        enqueue(hardware_queue(entry.y >> INDEX_BITS, cluster.material), index);
    }
}
