// Lists the clusters of figures that each shadow map is to be drawn from.
//
// `gather` finds the casters, each of which is a figure under one source: a cascade, or past those
// a cube. It queues them, and `list` turns each into draws of its clusters.
//use shadow_casters caster_plan caster_culling light_tiles variety

// Each entry is a source above a slot.
@group(1) @binding(BINDING_CASTER_QUEUE) var<storage, read_write> caster_queue: array<u32>;

// The longest shadow that the sun is taken to give a figure.
const LONGEST_SHADOW_METRES = 60.0;
// Where a lamp gives less than this, figures cast no shadow from it.
const FAINT_LIGHT = 0.04;

var<workgroup> gathered: atomic<u32>;
var<workgroup> gathered_start: u32;

// Whether the space between two spheres may be seen.
fn shadow_may_show(start: vec4f, end: vec4f) -> bool {
    return !any(beyond_sides(start.xyz, start.w) & beyond_sides(end.xyz, end.w));
}

// Judged at the point of the body that is nearest to the lamp's axis.
fn is_in_beam(light: u32, body: vec4f) -> bool {
    let lamp = lights[light];
    let centre = body.xyz + frame.view.eye;
    let to_axis = lamp.position + lamp.direction * distance(centre, lamp.position) - centre;
    let here = incident_light(lamp, centre + to_axis * min(body.w / max(length(to_axis), 1e-3), 1.0));
    return dot(here.light, vec3(1.0 / 3.0)) * frame.exposure > FAINT_LIGHT;
}

// The sphere about a figure.
fn body_of(figure: Figure) -> vec4f {
    let box = posed_box(figure, 0u);
    let model = models[figure.kind];
    let radius = min(length(box.half_size), model.radius + distance(box.centre, model.centre));
    return vec4(placed(figure, box.centre), radius * figure.scale);
}

fn is_grounded(figure: Figure) -> bool {
    return figure.palette == 0u && kinds[figure.kind].airborne == 0u;
}

// Whether rays meet its body, which then needs no map.
fn is_traced(figure: Figure) -> bool {
    return kinds[figure.kind].first_blas != NO_BLAS && ring_of(figure.position) < atomicLoad(&counters[COUNTER_TRACED_RINGS]);
}

// A bit for each source from which its shadow may be seen.
fn sources_of(figure: Figure) -> u32 {
    if ring_of(figure.position) == REACH_RINGS || length(figure.position) > frame.cull_metres || kinds[figure.kind].shadowless != 0u {
        return 0u;
    }
    if kinds[figure.kind].choices == 0u && is_traced(figure) {
        return 0u;
    }
    let body = body_of(figure);
    var sources = 0u;

    let drop = select(LONGEST_SHADOW_METRES, 2.0 * body.w, is_grounded(figure));
    let sunwards = frame.towards_sun * min(drop / max(frame.towards_sun.y, 1e-3), LONGEST_SHADOW_METRES);
    if shadow_may_show(body, body - vec4(sunwards, 0.0)) {
        // The distances from the eye over which its shadow may lie.
        let span = length(body.xyz - sunwards / 2.0) + vec2(-1.0, 1.0) * (length(sunwards) / 2.0 + body.w);
        var nearest = 0.0;
        for (var cascade = 0u; cascade < CASCADES && has_crowd(cascade) && nearest < span.y; cascade++) {
            sources |= u32(span.x < frame.cascades[cascade].reach_metres) << cascade;
            nearest = frame.cascades[cascade].reach_metres * 0.9;
        }
    }
    for (var left = frame.crowd_maps >> CASCADES; left != 0u; left &= left - 1u) {
        let cube = firstTrailingBit(left);
        let lamp = frame.cubes[cube];
        let offset = body.xyz - lamp.position;
        let growth = max(lamp.range / max(length(offset), 1e-3), 1.0);
        if length(offset) < lamp.range + body.w && is_in_beam(lamp.light, body)
            && shadow_may_show(body, vec4(lamp.position + offset * growth, body.w * growth)) {
            sources |= 1u << (CASCADES + cube);
        }
    }
    return sources;
}

@compute @workgroup_size(GROUP_THREADS)
fn gather(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        atomicStore(&gathered, 0u);
    }
    workgroupBarrier();

    let slot = group_number(group, groups) * GROUP_THREADS + thread;
    var sources = 0u;
    var place = 0u;
    if slot < frame.figures {
        sources = sources_of(figure_at(slot));
    }
    if sources != 0u {
        place = atomicAdd(&gathered, countOneBits(sources));
    }
    workgroupBarrier();

    if thread == 0u && atomicLoad(&gathered) != 0u {
        gathered_start = count(COUNTER_QUEUED_CASTERS, atomicLoad(&gathered));
        if gathered_start + atomicLoad(&gathered) > arrayLength(&caster_queue) {
            atomicStore(&counters[COUNTER_LOST_DRAWS], 1u);
        }
    }
    workgroupBarrier();

    for (; sources != 0u && gathered_start + place < arrayLength(&caster_queue); sources &= sources - 1u) {
        caster_queue[gathered_start + place] = slot | (firstTrailingBit(sources) << INDEX_BITS);
        place++;
    }
}

// Takes every `share.y`-th cluster, from the `share.x`-th. `light` is as for `shadow_is_hidden`.
fn cast_figure(slot: u32, map: u32, light: vec4f, share: vec2u, has_receiver_mask: bool) {
    let figure = figure_at(slot);
    let body = body_of(figure);
    if !touches(map, body.xyz, body.w) || (has_receiver_mask && shades_no_receiver(figure, posed_box(figure, 0u), map)) || !has_room_to_cast() {
        return;
    }
    let texel = texel_metres(map, body.xyz, 0.0);
    let lod = lod_within(models[figure.kind], 1u, caster_error(texel));
    let layers = layers_of(figure) & ~u32(is_traced(figure));
    for (var cluster = lod.first_cluster + share.x; cluster < lod.first_cluster + lod.cluster_count; cluster += share.y) {
        if (layers >> clusters[cluster].layer) % 2u == 0u {
            continue;
        }
        let box = posed_box(figure, clusters[cluster].bound);
        var is_unseen = false;
        if has_receiver_mask {
            // A figure that plays no clip has the one box for all its clusters.
            is_unseen = figure.palette == 0u && shades_no_receiver(figure, box, map);
        } else if frame.occlusion_culling != 0u && is_grounded(figure) {
            is_unseen = shadow_is_hidden(figure, box, light, 1.5 * texel);
        }
        if !is_unseen {
            list_caster(slot, cluster, map | TOP_BIT, texel);
        }
    }
}

@compute @workgroup_size(GROUP_THREADS)
fn list(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let number = group_number(group, groups) * GROUP_THREADS + thread;
    let casters = atomicLoad(&counters[COUNTER_QUEUED_CASTERS]);
    let threads = threads_per_caster(casters);
    let index = number / threads;
    if index >= min(casters, arrayLength(&caster_queue)) {
        return;
    }
    let source = caster_queue[index] >> INDEX_BITS;
    let light = select(vec4(frame.cubes[max(source, CASCADES) - CASCADES].position, 1.0), vec4(frame.towards_sun, 0.0), source < CASCADES);
    let maps = maps_of(source);
    for (var map = maps.x; map < maps.y; map++) {
        cast_figure(caster_queue[index] & INDEX_MASK, map, light, vec2(number % threads, threads), uses_receiver_mask(casters));
    }
}
