// Rasterises small triangles: a workgroup for each cluster, a thread for each vertex and then for
// each triangle. It follows the hardware's rules: 8 sub-pixel bits, and the top-left fill rule.
//use mesh raster_queues visibility_write

const SUBPIXEL_BITS = 8u;
const HALF_PIXEL = 128;
// A triangle of this extent, in sub-pixels, would overflow the 32-bit edge functions.
const MAX_EXTENT = 2000 << SUBPIXEL_BITS;
// Past this many pixels in its box, a triangle is left for a team of threads.
const SOLO_PIXELS = 48;

struct Corner {
    subpixel: vec2i,
    // Past 1, the vertex is nearer than the near plane.
    depth: f32,
}

// A triangle that is ready to walk. Each value is at the centre of its first pixel.
struct TriangleSetup {
    first: vec2i,
    size: vec2i,
    edges: vec3i,
    edges_dx: vec3i,
    edges_dy: vec3i,
    // The depth, and its change along x and y.
    plane: vec3f,
    depth_range: vec2f,
    needs_hardware: bool,
}

var<workgroup> corners: array<Corner, GROUP_THREADS>;
var<workgroup> large: array<u32, GROUP_THREADS>;
var<workgroup> large_count: atomic<u32>;
var<workgroup> handed_over: atomic<u32>;

fn project(position: vec3f) -> Corner {
    let in_view = to_view(frame.view, position);
    if in_view.z < frame.view.near {
        return Corner(vec2(0), 2.0);
    }
    let pixel = clamp(to_pixel(in_view), vec2(-1e6), vec2(1e6));
    return Corner(vec2i(round(pixel * f32(1u << SUBPIXEL_BITS))), frame.view.near / in_view.z);
}

fn wide_cross(a: vec2i, b: vec2i) -> i64 {
    return i64(a.x) * i64(b.y) - i64(a.y) * i64(b.x);
}

// From pixel to pixel an edge function moves in whole multiples of 256, so flooring away its low
// bits keeps every sign and lets it be stepped in 32 bits.
fn edge_at(edge: vec2i, offset: vec2i) -> i32 {
    let top_left = edge.y < 0 || (edge.y == 0 && edge.x > 0);
    return i32((wide_cross(edge, offset) - i64(!top_left)) >> SUBPIXEL_BITS);
}

// Its size is zero if it covers no pixel.
fn set_up(indices: vec3u, double_sided: bool) -> TriangleSetup {
    var setup: TriangleSetup;
    let a = corners[indices.x];
    var b = corners[indices.z];
    var c = corners[indices.y];
    setup.depth_range = vec2(min(a.depth, min(b.depth, c.depth)), max(a.depth, max(b.depth, c.depth)));
    if setup.depth_range.y > 1.0 {
        setup.needs_hardware = setup.depth_range.x <= 1.0;
        return setup;
    }

    let low = min(a.subpixel, min(b.subpixel, c.subpixel));
    let high = max(a.subpixel, max(b.subpixel, c.subpixel));
    let first = max((low + HALF_PIXEL - 1) >> vec2(SUBPIXEL_BITS), vec2(0));
    let end = min((high + HALF_PIXEL) >> vec2(SUBPIXEL_BITS), vec2i(frame.size));
    let area = wide_cross(b.subpixel - a.subpixel, c.subpixel - a.subpixel);
    if any(first >= end) || area == 0 || (area < 0 && !double_sided) {
        return setup;
    }
    if any(high - low > vec2(MAX_EXTENT)) {
        setup.needs_hardware = true;
        return setup;
    }
    if area < 0 {
        let swapped = b;
        b = c;
        c = swapped;
    }

    let origin = (first << vec2(SUBPIXEL_BITS)) + HALF_PIXEL;
    let ab = b.subpixel - a.subpixel;
    let bc = c.subpixel - b.subpixel;
    let ca = a.subpixel - c.subpixel;
    setup.first = first;
    setup.size = end - first;
    setup.edges = vec3(edge_at(ab, origin - a.subpixel), edge_at(bc, origin - b.subpixel), edge_at(ca, origin - c.subpixel));
    setup.edges_dx = -vec3(ab.y, bc.y, ca.y);
    setup.edges_dy = vec3(ab.x, bc.x, ca.x);
    let slope = (vec2f(vec2(-ca.y, ca.x)) * (b.depth - a.depth) + vec2f(vec2(-ab.y, ab.x)) * (c.depth - a.depth)) / abs(f32(area));
    setup.plane = vec3(a.depth + dot(slope, vec2f(origin - a.subpixel)), slope * f32(1u << SUBPIXEL_BITS));
    return setup;
}

// Walks every `stride`-th pixel of the triangle's box, from the `start`-th.
fn walk(setup: TriangleSetup, id: u32, fade: u32, start: i32, stride: i32) {
    let step = vec2(stride % setup.size.x, stride / setup.size.x);
    var at = vec2(start % setup.size.x, start / setup.size.x);
    while at.y < setup.size.y {
        let edges = setup.edges + setup.edges_dx * at.x + setup.edges_dy * at.y;
        if (edges.x | edges.y | edges.z) >= 0 && fade_keeps(fade, vec2u(setup.first + at)) {
            let depth = setup.plane.x + dot(setup.plane.yz, vec2f(at));
            plot(setup.first + at, clamp(depth, setup.depth_range.x, setup.depth_range.y), id);
        }
        at += step;
        if at.x >= setup.size.x {
            at += vec2(-setup.size.x, 1);
        }
    }
}

@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let number = group_number(group, groups);
    let listed = number < atomicLoad(&counters[COUNTER_COMPUTE]);
    let index = raster_queues[select(0u, number, listed)];
    let entry = visible[index];
    let cluster = clusters[entry.y & INDEX_MASK];
    let fade = entry.y >> INDEX_BITS;
    let double_sided = materials[cluster.material].double_sided != 0u;

    if thread == 0u {
        atomicStore(&large_count, 0u);
        atomicStore(&handed_over, 0u);
    }
    if listed && thread < cluster.vertex_count {
        corners[thread] = project(vertex_position(owner_at(entry.x), cluster.first_vertex + thread));
    }
    workgroupBarrier();

    if listed && thread < cluster.triangle_count {
        let setup = set_up(corners_of(cluster, thread), double_sided);
        let pixels = setup.size.x * setup.size.y;
        if setup.needs_hardware {
            // The hardware draws the whole cluster again, which is harmless.
            if atomicExchange(&handed_over, 1u) == 0u {
                enqueue(hardware_queue(fade, cluster.material), index);
            }
        } else if pixels > SOLO_PIXELS {
            large[atomicAdd(&large_count, 1u)] = thread;
        } else if pixels > 0 {
            walk(setup, (index << TRIANGLE_BITS) | thread, fade, 0, 1);
        }
    }
    workgroupBarrier();

    for (var i = thread / TEAM_THREADS; i < atomicLoad(&large_count); i += GROUP_THREADS / TEAM_THREADS) {
        let setup = set_up(corners_of(cluster, large[i]), double_sided);
        walk(setup, (index << TRIANGLE_BITS) | large[i], fade, i32(thread % TEAM_THREADS), i32(TEAM_THREADS));
    }
}
