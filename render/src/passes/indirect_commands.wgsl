// Turns the counters, as they stand, into indirect commands.
//use caster_plan

@group(1) @binding(BINDING_COUNTERS) var<storage, read_write> counters: array<u32>;
@group(1) @binding(BINDING_INDIRECT_COMMANDS) var<storage, read_write> commands: array<vec4u>;

// Folds a dispatch into two dimensions, since one holds only 65,535 groups.
fn dispatch(items: u32, per_group: u32) -> vec4u {
    let groups = (items + per_group - 1u) / per_group;
    let rows = groups / 65535u + 1u;
    return vec4((groups + rows - 1u) / rows, rows, 1u, 0u);
}

fn tiles(pixels: vec2u) -> vec4u {
    return vec4((pixels + SHADE_TILE - 1u) / SHADE_TILE, 1u, 0u);
}

// One long draw fills the vertex units better than many instances of a short one.
fn draw(items: u32, triangles_each: u32) -> vec4u {
    return vec4(items * triangles_each * 3u, 1u, 0u, 0u);
}

@compute @workgroup_size(1)
fn main() {
    let small = counters[COUNTER_SMALL_IMPOSTORS];
    let large = counters[COUNTER_LARGE_IMPOSTORS];
    commands[INDIRECT_CLUSTER_CULL] = dispatch(min(counters[COUNTER_VISIBLE], frame.visible_capacity), GROUP_THREADS);
    commands[INDIRECT_COMPUTE_CLUSTERS] = dispatch(counters[COUNTER_COMPUTE], 1u);
    commands[INDIRECT_SMALL_IMPOSTORS] = dispatch(small, GROUP_THREADS);
    commands[INDIRECT_LARGE_IMPOSTORS] = dispatch(large, GROUP_THREADS / TEAM_THREADS);
    commands[INDIRECT_SOLID] = draw(counters[COUNTER_SOLID], GROUP_THREADS);
    commands[INDIRECT_CUTOUT] = draw(counters[COUNTER_CUTOUT], GROUP_THREADS);
    commands[INDIRECT_SOLID_TRIANGLES] = draw(min(counters[COUNTER_SOLID_TRIANGLES], frame.triangle_capacity), 1u);
    commands[INDIRECT_CUTOUT_TRIANGLES] = draw(min(counters[COUNTER_CUTOUT_TRIANGLES], frame.triangle_capacity), 1u);
    commands[INDIRECT_TRANSPARENT_DRAWS] = dispatch(min(counters[COUNTER_TRANSPARENT_DRAWS], 1u << TRANSPARENT_DRAW_BITS), 1u);
    let casters = counters[COUNTER_QUEUED_CASTERS];
    let marked_pixels = frame.size * u32(uses_receiver_mask(casters));
    commands[INDIRECT_PIXEL_RECEIVERS] = tiles(marked_pixels);
    commands[INDIRECT_HAZE_RECEIVERS] = tiles((marked_pixels + 1u) / 2u);
    commands[INDIRECT_QUEUED_CASTERS] = dispatch(casters * threads_per_caster(casters), GROUP_THREADS);
    commands[INDIRECT_SHADOW_DRAWS] = dispatch(min(counters[COUNTER_SHADOW_DRAWS], frame.caster_capacity), 1u);
}

// Empties the lists that the early phase has drawn, for the late phase to fill.
@compute @workgroup_size(1)
fn reset_for_late_phase() {
    counters[COUNTER_EARLY_IMPOSTORS] = counters[COUNTER_SMALL_IMPOSTORS] + counters[COUNTER_LARGE_IMPOSTORS];
    counters[COUNTER_SMALL_IMPOSTORS] = 0u;
    counters[COUNTER_LARGE_IMPOSTORS] = 0u;
    counters[COUNTER_COMPUTE] = 0u;
    counters[COUNTER_SOLID] = 0u;
    counters[COUNTER_CUTOUT] = 0u;
    counters[COUNTER_SOLID_TRIANGLES] = 0u;
    counters[COUNTER_CUTOUT_TRIANGLES] = 0u;
}
