// Tiled light culling: culls the lights, and lists in each tile those that touch it.
//use light_tiles occlusion_culling counters mesh variety

// Carried lights thin out with distance, so that a tile can list all that it meets along a packed crowd. For each
// figure there are at most so many metres of their range near the eye, and a quarter of that so far from it.
const CARRIED_RANGE_METRES = 1.0;
const THINNING_METRES = 60.0;
// A crowd with no more lights than this keeps them all.
const FEW_CARRIED = 150.0;
// Those that are left make up for the rest, by up to this much, until they fade out between these distances.
const CARRIED_GAIN = 4.0;
const CARRIED_FADE_METRES = vec2(400.0, 700.0);

var<workgroup> listed: atomic<u32>;

fn keep_if_seen(lamp: LightRecord) {
    let unmoved = mat3x4(vec4(1.0, 0.0, 0.0, 0.0), vec4(0.0, 1.0, 0.0, 0.0), vec4(0.0, 0.0, 1.0, 0.0));
    if all(lamp.intensity == vec3(0.0)) || !in_frustum(lamp.position, lamp.range) || box_is_hidden(Box(lamp.position, vec3(lamp.range)), unmoved) {
        return;
    }
    let place = count(COUNTER_LIGHTS, 1u);
    if place < MAX_VISIBLE_LIGHTS {
        lights[frame.lights + place] = lamp;
    } else {
        count(COUNTER_LOST_LIGHTS, 1u);
    }
}

@compute @workgroup_size(GROUP_THREADS)
fn cull(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let index = group_number(group, groups) * GROUP_THREADS + thread;
    if index >= frame.lights {
        return;
    }
    var lamp = lights[index];
    lamp.position -= frame.view.eye;
    lamp.intensity *= select(1.0, frame.lamps, lamp.nocturnal != 0u);
    for (var cube = 0u; cube < SHADOW_LAMPS; cube++) {
        lamp.cube = select(lamp.cube, cube, frame.cubes[cube].light == index);
    }
    keep_if_seen(lamp);
}

// A thread for each figure.
@compute @workgroup_size(GROUP_THREADS)
fn cull_carried(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slot = group_number(group, groups) * GROUP_THREADS + thread;
    if slot >= frame.figures {
        return;
    }
    let figure = figure_at(slot);
    let metres = length(figure.position);
    if metres > CARRIED_FADE_METRES.y || (layers_of(figure) & kinds[figure.kind].light_layer) == 0u {
        return;
    }

    // Each has a rank, and fades out as the share that is kept falls to that.
    let variety = &varieties[figure.kind % KINDS];
    let spread = 1.0 + metres / THINNING_METRES;
    let kept = max(CARRIED_RANGE_METRES / (variety.light.range * spread * spread), FEW_CARRIED / f32(frame.figures)) / variety.light_share;
    let rank = f32(hash(figure.seed * 7u) >> 8u) / 16777216.0;
    let shown = saturate(3.5 - 3.0 * rank / kept) * (1.0 - smoothstep(CARRIED_FADE_METRES.x, CARRIED_FADE_METRES.y, metres));
    if shown == 0.0 {
        return;
    }

    var lamp = variety.light;
    lamp.position = placed(figure, vec4(lamp.position, 1.0) * joint_matrix(pose_of(figure), variety.light_joint));
    lamp.intensity *= frame.lamps * shown * clamp(1.0 / kept, 1.0, CARRIED_GAIN);
    keep_if_seen(lamp);
}

// A workgroup for each tile.
@compute @workgroup_size(GROUP_THREADS)
fn list(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        atomicStore(&listed, 0u);
    }
    workgroupBarrier();

    let start = (tile.y * hi_z_size(TILE_LEVEL).x + tile.x) * TILE_WORDS;
    let farthest = frame.view.near / max(hi_z[hi_z_index(TILE_LEVEL, tile.xy)], 1e-12);
    let sides = vec4f(vec4(tile.xy, tile.xy + 1u) << vec4(TILE_LEVEL)) - centre_of(frame.view).xyxy;
    let lengths = sqrt(sides * sides + frame.view.focal * frame.view.focal);
    for (var i = thread; i < min(atomicLoad(&counters[COUNTER_LIGHTS]), MAX_VISIBLE_LIGHTS); i += GROUP_THREADS) {
        let range = lights[frame.lights + i].range;
        let in_view = to_view(frame.view, lights[frame.lights + i].position);
        let outside = (sides * in_view.z - in_view.xyxy) * vec4(1.0, 1.0, -1.0, -1.0) / lengths;
        if in_view.z - range < farthest && all(outside < vec4(range)) {
            let place = atomicAdd(&listed, 1u) + 1u;
            if place < TILE_WORDS {
                tiles[start + place] = i | (slice_of(in_view.z - range) << 16u) | (slice_of(in_view.z + range) << 24u);
            } else {
                count(COUNTER_LOST_LIGHTS, 1u);
            }
        }
    }
    workgroupBarrier();

    if thread == 0u {
        tiles[start] = min(atomicLoad(&listed), TILE_WORDS - 1u);
    }
}
