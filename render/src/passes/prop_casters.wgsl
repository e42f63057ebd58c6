// Lists the clusters of props that each shadow map is to be drawn from.
//use shadow_casters

// A team shares out the clusters.
fn cast_prop(prop: u32, map: u32, stale: bool, live: bool, member: u32) {
    let model = models[props[prop].model];
    let scale = props[prop].scale;
    let centre = vec4(model.centre, 1.0) * prop_transform(prop);
    if !touches(map, centre, model.radius * scale) || !has_room_to_cast() {
        return;
    }
    let lod = lod_within(model, 0u, texel_metres(map, centre, model.radius * scale) / scale);
    for (var index = lod.first_cluster + member; index < lod.first_cluster + lod.cluster_count; index += TEAM_THREADS) {
        let middle = vec4(clusters[index].centre, 1.0) * prop_transform(prop);
        let radius = clusters[index].radius * scale;
        let material = clusters[index].material;
        if materials[material].blended == 0u && touches(map, middle, radius) {
            let texel = texel_metres(map, middle, radius) / scale;
            if stale {
                list_caster(prop | TOP_BIT, index, map, texel);
            }
            if live && (prop < frame.dynamic_props || materials[material].alpha_cutoff > 0.0) {
                list_caster(prop | TOP_BIT, index, map | TOP_BIT, texel);
            }
        }
    }
}

// A prop, with a bit for each cascade and cube whose scenery it is drawn into, and for each whose crowd.
struct PropCaster {
    prop: u32,
    stale: u32,
    live: u32,
}

// What moves casts through the crowd's layer. So does a cut-out with rays, which cannot see through it.
fn prop_caster(prop: u32) -> PropCaster {
    if prop >= frame.props || props[prop].casts == 0u {
        return PropCaster();
    }
    let model = models[props[prop].model];
    let centre = vec4(model.centre, 1.0) * prop_transform(prop);
    let radius = model.radius * props[prop].scale;
    let moves = prop < frame.dynamic_props;
    let near_eye = length(centre) - radius < frame.shadow_metres + CASTER_MARGIN_METRES;
    let is_live = select(frame.rays != 0u && model.has_cutouts != 0u, near_eye, moves);
    var sources = vec2(select(frame.stale_maps, 0u, moves), select(0u, frame.crowd_maps, is_live));
    for (var left = sources.x | sources.y; left != 0u; left &= left - 1u) {
        let source = firstTrailingBit(left);
        let lamp = frame.cubes[max(source, CASCADES) - CASCADES];
        if !select(distance(centre, lamp.position) < lamp.range + radius, touches(min(source, CASCADES - 1u), centre, radius), source < CASCADES) {
            sources &= vec2(~(1u << source));
        }
    }
    return PropCaster(prop, sources.x, sources.y);
}

var<workgroup> casting: array<PropCaster, GROUP_THREADS>;
var<workgroup> casting_count: atomic<u32>;

// A thread looks at each prop, and a team lists each of the few that cast. Neighbours go to different workgroups.
@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        atomicStore(&casting_count, 0u);
    }
    workgroupBarrier();
    let own = prop_caster(thread * groups.x * groups.y + group_number(group, groups));
    if (own.stale | own.live) != 0u {
        casting[atomicAdd(&casting_count, 1u)] = own;
    }
    workgroupBarrier();

    for (var i = thread / TEAM_THREADS; i < atomicLoad(&casting_count); i += GROUP_THREADS / TEAM_THREADS) {
        let caster = casting[i];
        for (var left = caster.stale | caster.live; left != 0u; left &= left - 1u) {
            let source = firstTrailingBit(left);
            let maps = maps_of(source);
            for (var map = maps.x; map < maps.y; map++) {
                cast_prop(caster.prop, map, (caster.stale >> source) % 2u == 1u, (caster.live >> source) % 2u == 1u, thread % TEAM_THREADS);
            }
        }
    }
}
