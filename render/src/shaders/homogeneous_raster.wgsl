// A rasteriser for triangles of any size, on any device. Its edge functions are homogeneous (Olano
// and Greer, 1997), so nothing is clipped. A workgroup does one `ClusterDraw`.
//
// The pass that uses it supplies `project`, and `write_fragment` for each pixel that is covered.
//use mesh cluster_draws texture

// Off the pixel's centre by a hair, so that no edge of a tidy scene passes through a sample.
const SAMPLE_POINT = vec2(0.5013, 0.5029);
// Past this many pixels in its box, a triangle is left for a team of threads.
const SOLO_PIXELS = 32;

struct RasterState {
    size: vec2i,
    near_metres: f32,
    both_sides: bool,
    // A constant, so that a scene without cut-outs has no texture in its inner loop.
    cutouts: bool,
}

struct TriangleSetup {
    first: vec2i,
    // Its columns, and the rows that this stripe has.
    size: vec2i,
    // A column for each corner: its weight, as a linear function of the offset from `first`.
    edges: mat3x3f,
    metres: vec3f,
}

// Each vertex's pixel times w, then w, then its depth in metres.
var<workgroup> points: array<vec4f, GROUP_THREADS>;
var<workgroup> large: array<u32, GROUP_THREADS>;
var<workgroup> large_count: atomic<u32>;

// The box of the part of an edge that is past the near plane, as its low corner and minus its high.
fn edge_box(a: vec4f, b: vec4f, near: f32) -> vec4f {
    if max(a.w, b.w) < near {
        return vec4(3e38);
    }
    let cut = mix(a, b, saturate((near - a.w) / select(b.w - a.w, 1.0, a.w == b.w)));
    let start = select(a, cut, a.w < near);
    let end = select(b, cut, b.w < near);
    return vec4(min(start.xy / start.z, end.xy / end.z), -max(start.xy / start.z, end.xy / end.z));
}

// Its size is zero if it covers no pixel.
fn set_up(corners: vec3u, stripe: vec2i, state: RasterState) -> TriangleSetup {
    let a = points[corners.x];
    let b = points[corners.y];
    let c = points[corners.z];
    var box: vec4f;
    if min(a.w, min(b.w, c.w)) < state.near_metres {
        box = min(edge_box(a, b, state.near_metres), min(edge_box(b, c, state.near_metres), edge_box(c, a, state.near_metres)));
    } else {
        let pixels = mat3x2(a.xy / a.z, b.xy / b.z, c.xy / c.z);
        box = vec4(min(pixels[0], min(pixels[1], pixels[2])), -max(pixels[0], max(pixels[1], pixels[2])));
    }
    var first = vec2i(clamp(ceil(box.xy - SAMPLE_POINT), vec2(0.0), vec2f(state.size)));
    let end = vec2i(clamp(ceil(-box.zw - SAMPLE_POINT), vec2(0.0), vec2f(state.size)));
    // Dividing integers is slow, and most draws have one stripe.
    var size = end - first;
    if stripe.y > 1 {
        first.y += (stripe.x + stripe.y - first.y % stripe.y) % stripe.y;
        size.y = (end.y - first.y + stripe.y - 1) / stripe.y;
    }
    if any(first >= end) {
        return TriangleSetup();
    }
    // Working from the first pixel keeps a small triangle's products from cancelling.
    let origin = vec3(vec2f(first) + SAMPLE_POINT, 0.0);
    let near = mat3x3(a.xyz - origin * a.z, b.xyz - origin * b.z, c.xyz - origin * c.z);
    let edges = mat3x3(cross(near[1], near[2]), cross(near[2], near[0]), cross(near[0], near[1]));
    let facing = dot(near[0], edges[0]);
    if facing == 0.0 || (facing > 0.0 && !state.both_sides) {
        return TriangleSetup();
    }
    return TriangleSetup(first, size, edges * sign(facing), vec3(a.w, b.w, c.w));
}

fn is_cut_away(cluster: ClusterRecord, triangle: u32, weights: vec3f) -> bool {
    let material = &materials[cluster.material];
    let corners = cluster.first_vertex + corners_of(cluster, triangle);
    let uv = mat3x2(vertices[corners.x].uv, vertices[corners.y].uv, vertices[corners.z].uv) * weights;
    let alphas = vec3(vertices[corners.x].colour, vertices[corners.y].colour, vertices[corners.z].colour) >> vec3(24u);
    let alpha = dot(vec3f(alphas), weights) / 255.0 * material.colour.a;
    return colour_texel(cluster.material, MAP_ALBEDO, UvGradients(uv, vec2(0.0), vec2(0.0))).a * alpha < material.alpha_cutoff;
}

// Draws every `share.y`-th pixel of the triangle's box, from the `share.x`-th.
fn fill(index: u32, triangle: u32, setup: TriangleSetup, share: vec2i, state: RasterState) {
    let cluster_draw = cluster_draws[index];
    let cluster = clusters[cluster_draw.cluster];
    let has_cutout = state.cutouts && materials[cluster.material].alpha_cutoff > 0.0;
    let step = vec2(share.y % setup.size.x, share.y / setup.size.x);
    var at = vec2(share.x % setup.size.x, share.x / setup.size.x);
    while at.y < setup.size.y {
        let offset = at * vec2(1, i32(cluster_draw.stripe >> 16u));
        let edges = vec3(vec2f(offset), 1.0) * setup.edges;
        if all(edges >= vec3(0.0)) {
            let weights = edges / dot(edges, vec3(1.0));
            let metres = setup.metres.x + dot(weights, setup.metres - setup.metres.x);
            if metres >= state.near_metres && !(has_cutout && is_cut_away(cluster, triangle, weights)) {
                write_fragment(cluster_draw, (index << TRIANGLE_BITS) | triangle, setup.first + offset, metres);
            }
        }
        at += step;
        if at.x >= setup.size.x {
            at += vec2(-setup.size.x, 1);
        }
    }
}

// Every thread of the workgroup calls it, even where the dispatch has run past the list.
fn rasterise_cluster(index: u32, listed: bool, thread: u32, state: RasterState) {
    let cluster_draw = cluster_draws[index];
    let cluster = clusters[cluster_draw.cluster];
    let stripe = vec2i(vec2(cluster_draw.stripe & 0xffffu, cluster_draw.stripe >> 16u));
    if thread == 0u {
        atomicStore(&large_count, 0u);
    }
    if listed && thread < cluster.vertex_count {
        points[thread] = project(cluster_draw, vertex_position(owner_at(cluster_draw.owner), cluster.first_vertex + thread));
    }
    workgroupBarrier();

    if listed && thread < cluster.triangle_count {
        let setup = set_up(corners_of(cluster, thread), stripe, state);
        if setup.size.x * setup.size.y > SOLO_PIXELS {
            large[atomicAdd(&large_count, 1u)] = thread;
        } else if setup.size.x > 0 {
            fill(index, thread, setup, vec2(0, 1), state);
        }
    }
    workgroupBarrier();

    for (var i = thread / TEAM_THREADS; i < atomicLoad(&large_count); i += GROUP_THREADS / TEAM_THREADS) {
        let setup = set_up(corners_of(cluster, large[i]), stripe, state);
        fill(index, large[i], setup, vec2i(vec2(thread % TEAM_THREADS, TEAM_THREADS)), state);
    }
}
