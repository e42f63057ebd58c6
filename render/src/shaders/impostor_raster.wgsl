// Rasterises impostors in compute: a thread for each small one, and a team for each large one. The file that uses
// this gives it `plot` and `is_worth_testing`.
//use sprite

@group(1) @binding(BINDING_COUNTERS) var<storage> counters: array<u32>;
@group(1) @binding(BINDING_IMPOSTORS) var<storage> impostors: array<u32>;
@group(1) @binding(BINDING_HARDWARE_DEPTH) var hardware_depth: texture_depth_2d;

// Draws every `stride`-th pixel of an impostor's box, from the `start`-th.
fn draw(entry: u32, start: i32, stride: i32) {
    let slot = entry & INDEX_MASK;
    let sprite = sprite_of(figure_at(slot));
    let first = max(sprite.box.xy, vec2(0));
    let size = max(min(sprite.box.zw, vec2i(frame.size)) - first, vec2(0));
    let nearest = nearest_depth(sprite);
    for (var i = start; i < size.x * size.y; i += stride) {
        let pixel = first + vec2(i % size.x, i / size.x);
        // Most of a city's crowd is behind a wall, which one load shows.
        if textureLoad(hardware_depth, pixel, 0) < nearest && is_worth_testing(pixel, nearest) {
            let depth = sprite_depth(sprite, entry >> INDEX_BITS, pixel);
            if depth > 0.0 {
                plot(pixel, depth, slot | TOP_BIT);
            }
        }
    }
}

@compute @workgroup_size(GROUP_THREADS)
fn small(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let index = group_number(group, groups) * GROUP_THREADS + thread;
    if index < counters[COUNTER_SMALL_IMPOSTORS] {
        draw(impostors[index], 0, 1);
    }
}

@compute @workgroup_size(GROUP_THREADS)
fn large(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let index = (group_number(group, groups) * GROUP_THREADS + thread) / TEAM_THREADS;
    if index < counters[COUNTER_LARGE_IMPOSTORS] {
        draw(impostors[frame.impostor_capacity - 1u - index], i32(thread % TEAM_THREADS), i32(TEAM_THREADS));
    }
}
