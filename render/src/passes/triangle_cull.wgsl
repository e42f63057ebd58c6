// Triangle culling (Wihlidal 2016): a workgroup for each cluster lists those of its triangles that face the camera and
// may cover a pixel. Of a far crowd's that is a small part, and the hardware then skins no other.
//use mesh raster_queues

// The solid list, and then that of the triangles which may discard.
@group(1) @binding(BINDING_CULLED_TRIANGLES) var<storage, read_write> culled_triangles: array<u32>;

// The hardware may snap a corner by up to this, in pixels.
const SNAP = 1.0 / 16.0;

// Each vertex's pixel, and its depth in metres.
var<workgroup> corners: array<vec3f, GROUP_THREADS>;
var<workgroup> kept_count: atomic<u32>;
var<workgroup> list_start: u32;

fn may_show(indices: vec3u, double_sided: bool) -> bool {
    let a = corners[indices.x];
    let b = corners[indices.y];
    let c = corners[indices.z];
    let low = min(a, min(b, c));
    let high = max(a, max(b, c));
    if low.z < frame.view.near {
        return high.z >= frame.view.near;
    }
    let first = max(ceil(low.xy - 0.5 - SNAP), vec2(0.0));
    let last = min(floor(high.xy - 0.5 + SNAP), vec2f(frame.size - 1u));
    return all(first <= last) && (double_sided || determinant(mat2x2(b.xy - a.xy, c.xy - a.xy)) <= 0.0);
}

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    const_assert COUNTER_CUTOUT_TRIANGLES == COUNTER_SOLID_TRIANGLES + 1u;
    let number = group_number(group, groups);
    let listed = number < atomicLoad(&counters[COUNTER_COMPUTE]);
    let index = raster_queues[select(0u, number, listed)];
    let entry = visible[index];
    let cluster = clusters[entry.y & INDEX_MASK];
    let queue = hardware_queue(entry.y >> INDEX_BITS, cluster.material);
    let list = queue - COUNTER_SOLID;

    if thread == 0u {
        atomicStore(&kept_count, 0u);
    }
    if listed && thread < cluster.vertex_count {
        let in_view = to_view(frame.view, vertex_position(owner_at(entry.x), cluster.first_vertex + thread));
        corners[thread] = vec3(to_pixel(vec3(in_view.xy, max(in_view.z, frame.view.near))), in_view.z);
    }
    workgroupBarrier();

    let is_kept = listed && thread < cluster.triangle_count && may_show(corners_of(cluster, thread), materials[cluster.material].double_sided != 0u);
    var place = 0u;
    if is_kept {
        place = atomicAdd(&kept_count, 1u);
    }
    workgroupBarrier();

    let kept = atomicLoad(&kept_count);
    if thread == 0u && kept > 0u {
        list_start = count(COUNTER_SOLID_TRIANGLES + list, kept);
        // Once the list is full, the hardware takes whole clusters.
        if list_start + kept > frame.triangle_capacity {
            enqueue(queue, index);
        }
    }
    workgroupBarrier();

    if is_kept && list_start + place < frame.triangle_capacity {
        culled_triangles[list * frame.triangle_capacity + list_start + place] = (index << TRIANGLE_BITS) | thread;
    }
}
