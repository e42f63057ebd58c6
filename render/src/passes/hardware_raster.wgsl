// Draws ids and depth through the graphics pipeline. Vertices are pulled from the frame's lists.
//use mesh sprite texture

@group(1) @binding(BINDING_COUNTERS) var<storage> counters: array<u32>;
@group(1) @binding(BINDING_RASTER_QUEUES) var<storage> raster_queues: array<u32>;
@group(1) @binding(BINDING_IMPOSTORS) var<storage> impostors: array<u32>;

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

struct Card {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) box: vec4i,
    @location(1) @interpolate(flat) centre: vec4f,
    @location(2) @interpolate(flat) to_cell: vec4f,
    @location(3) @interpolate(flat) chances: vec4f,
    @location(4) @interpolate(flat) steps: vec4u,
    @location(5) @interpolate(flat) views: vec4f,
    @location(6) @interpolate(flat) depths: vec2f,
    @location(7) @interpolate(flat) elevation: f32,
    @location(8) @interpolate(flat) words: vec4u,
}

struct CardPixel {
    @location(0) id: u32,
    @builtin(frag_depth) depth: f32,
}

fn pull(list: u32, number: u32) -> Cutout {
    let index = raster_queues[list * frame.visible_capacity + number / (3u * GROUP_THREADS)];
    let triangle = number / 3u % GROUP_THREADS;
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
        vec3((index << TRIANGLE_BITS) | triangle, entry.y >> INDEX_BITS, cluster.material),
        uv_alpha,
    );
}

@vertex
fn solid_vertex(@builtin(vertex_index) number: u32) -> Solid {
    let pulled = pull(COUNTER_SOLID, number);
    return Solid(pulled.position, pulled.id_fade_material.x);
}

@fragment
fn solid_fragment(@location(0) @interpolate(flat) id: u32) -> @location(0) u32 {
    return id;
}

@vertex
fn cutout_vertex(@builtin(vertex_index) number: u32) -> Cutout {
    return pull(COUNTER_CUTOUT, number);
}

@fragment
fn cutout_fragment(in: Cutout, @builtin(front_facing) front: bool) -> @location(0) u32 {
    let uv_dx = dpdx(in.uv_alpha.xy);
    let uv_dy = dpdy(in.uv_alpha.xy);
    let material = materials[in.id_fade_material.z];
    var kept = (front || material.double_sided != 0u) && fade_keeps(in.id_fade_material.y, vec2u(in.position.xy));
    if kept && material.alpha_cutoff > 0.0 {
        kept = colour_texel(in.id_fade_material.z, MAP_ALBEDO, UvGradients(in.uv_alpha.xy, uv_dx, uv_dy)).a * material.colour.a * in.uv_alpha.z >= material.alpha_cutoff;
    }
    if !kept {
        discard;
    }
    return in.id_fade_material.x;
}

@vertex
fn card_vertex(@builtin(vertex_index) number: u32) -> Card {
    let index = number / 6u;
    let small = counters[COUNTER_SMALL_IMPOSTORS];
    let entry = impostors[select(frame.impostor_capacity - 1u - (index - small), index, index < small)];
    let sprite = sprite_of(figure_at(entry & INDEX_MASK));
    // Bit n of each mask says whether the card's nth corner is on the far side of its box.
    let far_side = ((vec2(0x1au, 0x34u) >> vec2(number % 6u)) & vec2(1u)) != vec2(0u);
    let corner = vec2f(select(sprite.box.xy, sprite.box.zw, far_side));
    return Card(
        vec4(corner / half_size() - 1.0, nearest_depth(sprite), 1.0),
        sprite.box, sprite.centre, sprite.to_cell, sprite.chances, sprite.steps, sprite.views, sprite.depths,
        sprite.elevation, vec4(sprite.seed, sprite.layers, sprite.first_word, entry),
    );
}

// The card is drawn at its nearest depth, so hidden pixels are rejected before they run this.
@fragment @early_depth_test(less_equal)
fn card_fragment(in: Card) -> CardPixel {
    let sprite = Sprite(in.box, in.centre, in.to_cell, in.chances, in.steps, in.views, in.depths, in.elevation, in.words.x, in.words.y, in.words.z);
    let depth = sprite_depth(sprite, in.words.w >> INDEX_BITS, vec2i(in.position.xy));
    if depth == 0.0 {
        discard;
    }
    return CardPixel((in.words.w & INDEX_MASK) | TOP_BIT, min(depth, in.position.z));
}
