// Draws ids and depth through the graphics pipeline. Vertices are pulled from the frame's lists.
//use mesh texture

@group(1) @binding(BINDING_RASTER_QUEUES) var<storage> raster_queues: array<u32>;
@group(1) @binding(BINDING_CULLED_TRIANGLES) var<storage> culled_triangles: array<u32>;

// Outside the clip volume: a triangle of these is dropped.
const NOWHERE = vec4(2.0, 2.0, 2.0, 1.0);

struct Solid {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) id: u32,
}

struct Cutout {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) id_fade_material: vec3u,
    @location(1) uv_alpha: vec3f,
}

// The id of the triangle that a vertex belongs to, in a draw of a queue's whole clusters.
fn queued_triangle(queue: u32, number: u32) -> u32 {
    let index = raster_queues[queue * frame.visible_capacity + number / (3u * GROUP_THREADS)];
    return (index << TRIANGLE_BITS) | (number / 3u % GROUP_THREADS);
}

fn pull(id: u32, number: u32) -> Cutout {
    let index = id >> TRIANGLE_BITS;
    let triangle = id % GROUP_THREADS;
    let entry = visible[index];
    let cluster = clusters[entry.y & INDEX_MASK];
    if triangle >= cluster.triangle_count {
        return Cutout(NOWHERE, vec3u(), vec3f());
    }
    let vertex = cluster.first_vertex + corners_of(cluster, triangle)[number % 3u];
    var uv_alpha = vec3(0.0, 0.0, 1.0);
    if vertex < GRID_VERTEX {
        uv_alpha = vec3(vertices[vertex].uv, unpack4x8unorm(vertices[vertex].colour).a);
    }
    return Cutout(
        to_clip(vertex_position(owner_at(entry.x), vertex)),
        vec3(id, entry.y >> INDEX_BITS, cluster.material),
        uv_alpha,
    );
}

@vertex
fn solid_vertex(@builtin(vertex_index) number: u32) -> Solid {
    let id = queued_triangle(COUNTER_SOLID, number);
    return Solid(pull(id, number).position, id);
}

@vertex
fn culled_solid_vertex(@builtin(vertex_index) number: u32) -> Solid {
    let id = culled_triangles[number / 3u];
    return Solid(pull(id, number).position, id);
}

@fragment
fn solid_fragment(@location(0) @interpolate(flat) id: u32) -> @location(0) u32 {
    return id;
}

@vertex
fn cutout_vertex(@builtin(vertex_index) number: u32) -> Cutout {
    return pull(queued_triangle(COUNTER_CUTOUT, number), number);
}

@vertex
fn culled_cutout_vertex(@builtin(vertex_index) number: u32) -> Cutout {
    return pull(culled_triangles[frame.triangle_capacity + number / 3u], number);
}

@fragment
fn cutout_fragment(in: Cutout, @builtin(front_facing) front: bool) -> @location(0) u32 {
    let uv_dx = dpdx(in.uv_alpha.xy);
    let uv_dy = dpdy(in.uv_alpha.xy);
    let material = &materials[in.id_fade_material.z];
    var kept = (front || material.double_sided != 0u) && fade_keeps(in.id_fade_material.y, vec2u(in.position.xy));
    if kept && material.alpha_cutoff > 0.0 {
        kept = colour_texel(in.id_fade_material.z, MAP_ALBEDO, UvGradients(in.uv_alpha.xy, uv_dx, uv_dy)).a * material.colour.a * in.uv_alpha.z >= material.alpha_cutoff;
    }
    if !kept {
        discard;
    }
    return in.id_fade_material.x;
}
