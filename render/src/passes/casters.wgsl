// Lists the clusters that each shadow map is to be drawn from.
//use maps occlusion lamps tables strokes

// The longest shadow that the sun is taken to give a figure.
const LONGEST_SHADOW_METRES = 60.0;
// A figure on the ground is taken to shade nothing further than this below its feet.
const DROP_METRES = 0.5;
// A shadow is tested against the depth pyramid in this many lengths.
const SHADOW_LENGTHS = 3u;
// Where a lamp gives less than this, figures cast no shadow from it.
const FAINT_LIGHT = 0.04;

// The coarsest level that strays by no more than this.
fn level_within(model: ModelRecord, finest: u32, error: f32) -> LevelRecord {
    var level = min(finest, model.level_count - 1u);
    while level + 1u < model.level_count && levels[model.first_level + level + 1u].stray_metres <= error {
        level++;
    }
    return levels[model.first_level + level];
}

fn touches(map: u32, centre: vec3f, radius: f32) -> bool {
    let at = to_map(map, centre);
    let half = f32(map_side(map)) / 2.0;
    let off_middle = abs(at.xy - half * at.z);
    if map < CASCADES {
        return all(off_middle < vec2(half + radius / frame.cascades[map].texel_metres));
    }
    let cube = frame.cubes[(map - CASCADES) / 6u];
    return distance(centre, cube.position) < cube.range + radius && all(off_middle < vec2(half * (at.z + radius * sqrt(2.0))));
}

fn texel_metres(map: u32, centre: vec3f, radius: f32) -> f32 {
    if map < CASCADES {
        return frame.cascades[map].texel_metres;
    }
    return max(to_map(map, centre).w - radius, 1.0) / cube_focal();
}

// Whether the space between two spheres may be seen.
fn shadow_may_show(start: vec4f, end: vec4f) -> bool {
    return !any(beyond_sides(start.xyz, start.w) & beyond_sides(end.xyz, end.w));
}

fn has_room_to_cast() -> bool {
    return has_room(COUNTER_CASTERS, frame.caster_capacity);
}

// A stroke's canvas is its map, with the top bit for the crowd's layer.
fn list_caster(owner: u32, cluster: u32, canvas: u32, texel: f32) {
    let stripes = min(stripes_for(clusters[cluster], 1.0 / texel), map_side(canvas % TOP_BIT) / 64u);
    list_strokes(Stroke(owner, cluster, canvas, stripes), COUNTER_CASTERS, MAX_PANES, frame.caster_capacity);
}

// Judged at the point of the body that is nearest to the lamp's axis.
fn is_in_beam(light: u32, body: vec4f) -> bool {
    let lamp = lights[light];
    let centre = body.xyz + frame.view.eye;
    let to_axis = lamp.position + lamp.direction * distance(centre, lamp.position) - centre;
    let here = arrival(lamp, centre + to_axis * min(body.w / max(length(to_axis), 1e-3), 1.0));
    return dot(here.light, vec3(1.0 / 3.0)) * frame.exposure > FAINT_LIGHT;
}

// A figure, as it casts.
struct Caster {
    slot: u32,
    figure: Figure,
    // The sphere about it.
    body: vec4f,
    is_grounded: bool,
}

// Whether the finished depths hide all that a box of a figure on the ground shades. `light` is a lamp's position and
// 1, or the way to the sun and 0. `margin` holds what a lookup strays by.
fn shadow_is_hidden(figure: Figure, box: Box, light: vec4f, margin: f32) -> bool {
    let centre = placed(figure, box.centre);
    let size = box.half_size * figure.scale + margin;
    let top = centre.y + size.y;
    let headroom = light.y - top * light.w;
    if headroom <= 0.0 {
        return false;
    }
    // The box as the camera has it, and how that changes along each length.
    let view = frame.view;
    var middle = to_view(view, centre);
    var half = abs(to_view(view, turned(figure, vec3(size.x, 0.0, 0.0)))) + abs(to_view(view, vec3(0.0, size.y, 0.0)))
        + abs(to_view(view, turned(figure, vec3(0.0, 0.0, size.z))));
    let share = (top - figure.position.y + DROP_METRES) / (headroom * f32(SHADOW_LENGTHS));
    let stride = (middle * light.w - to_view(view, light.xyz)) * share;
    let growth = half * light.w * share;
    for (var i = 0u; i < SHADOW_LENGTHS; i++) {
        let start = pixels_of(middle, half);
        let nearest = middle.z - half.z + min(stride.z - growth.z, 0.0);
        middle += stride;
        half += growth;
        let both = min(start, pixels_of(middle, half));
        if !pixels_are_hidden(both.xy + centre_of(view), centre_of(view) - both.zw, nearest) {
            return false;
        }
    }
    return true;
}

// What a box before the camera spans, about the picture's centre, as its low corner and minus its high.
fn pixels_of(middle: vec3f, half: vec3f) -> vec4f {
    let sides = vec4(middle.xy, -middle.xy) - half.xyxy;
    return min(sides / (middle.z - half.z), sides / (middle.z + half.z));
}

fn cast_figure(caster: Caster, map: u32, light: vec4f) {
    if !touches(map, caster.body.xyz, caster.body.w) || !has_room_to_cast() {
        return;
    }
    let texel = texel_metres(map, caster.body.xyz, 0.0);
    let level = level_within(models[caster.figure.kind], 1u, caster_error(texel));
    let may_hide = caster.is_grounded && frame.occlusion_culling != 0u;
    for (var cluster = level.first_cluster; cluster < level.first_cluster + level.cluster_count; cluster++) {
        if !(may_hide && shadow_is_hidden(caster.figure, posed_box(caster.figure, clusters[cluster].bound), light, 1.5 * texel)) {
            list_caster(caster.slot, cluster, map | TOP_BIT, texel);
        }
    }
}

@compute @workgroup_size(GROUP_THREADS)
fn figures(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slot = group_number(group, groups) / CASTER_SHARES * GROUP_THREADS + thread;
    let share = group_number(group, groups) % CASTER_SHARES;
    if slot >= frame.figures {
        return;
    }
    let figure = figure_at(slot);
    let ring = ring_of(figure.position);
    let traced = figure.palette == 0u && ring < atomicLoad(&counters[COUNTER_TRACED_RINGS]);
    if ring == REACH_RINGS || length(figure.position) > frame.cull_metres || traced || kinds[figure.kind].shadowless != 0u {
        return;
    }
    let box = posed_box(figure, 0u);
    let body = vec4(placed(figure, box.centre), min(length(box.half_size), models[figure.kind].radius + distance(box.centre, models[figure.kind].centre)) * figure.scale);
    let caster = Caster(slot, figure, body, figure.palette == 0u && kinds[figure.kind].airborne == 0u);

    let drop = select(LONGEST_SHADOW_METRES, 2.0 * body.w, caster.is_grounded);
    let sunwards = frame.towards_sun * min(drop / max(frame.towards_sun.y, 1e-3), LONGEST_SHADOW_METRES);
    if shadow_may_show(body, body - vec4(sunwards, 0.0)) {
        // The distances from the eye over which its shadow may lie.
        let span = length(body.xyz - sunwards / 2.0) + vec2(-1.0, 1.0) * (length(sunwards) / 2.0 + body.w);
        var nearest = 0.0;
        for (var cascade = 0u; cascade < CASCADES && has_crowd(cascade) && nearest < span.y; cascade++) {
            if span.x < frame.cascades[cascade].reach_metres && cascade % CASTER_SHARES == share {
                cast_figure(caster, cascade, vec4(frame.towards_sun, 0.0));
            }
            nearest = frame.cascades[cascade].reach_metres * 0.9;
        }
    }
    for (var cube = share; cube < SHADOW_LAMPS; cube += CASTER_SHARES) {
        if !has_crowd(CASCADES + cube) {
            continue;
        }
        let lamp = frame.cubes[cube];
        let offset = body.xyz - lamp.position;
        let growth = max(lamp.range / max(length(offset), 1e-3), 1.0);
        if is_in_beam(lamp.light, body) && shadow_may_show(body, vec4(lamp.position + offset * growth, body.w * growth)) {
            for (var face = 0u; face < 6u; face++) {
                cast_figure(caster, cube_map(cube, face), vec4(lamp.position, 1.0));
            }
        }
    }
}

// A team shares out the clusters.
fn cast_prop(prop: u32, map: u32, stale: bool, live: bool, member: u32) {
    let model = models[props[prop].model];
    let scale = props[prop].scale;
    let centre = vec4(model.centre, 1.0) * prop_transform(prop);
    if !touches(map, centre, model.radius * scale) || !has_room_to_cast() {
        return;
    }
    let level = level_within(model, 0u, texel_metres(map, centre, model.radius * scale) / scale);
    for (var index = level.first_cluster + member; index < level.first_cluster + level.cluster_count; index += TEAM_THREADS) {
        let middle = vec4(clusters[index].centre, 1.0) * prop_transform(prop);
        let radius = clusters[index].radius * scale;
        let material = clusters[index].material;
        if materials[material].blended == 0u && touches(map, middle, radius) {
            let texel = texel_metres(map, middle, radius) / scale;
            if stale {
                list_caster(prop | TOP_BIT, index, map, texel);
            }
            if live && (prop >= frame.first_mover || materials[material].alpha_cutoff > 0.0) {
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
    let moves = prop >= frame.first_mover;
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
fn scenery(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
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
            let maps = select(cube_map(source - CASCADES, 0u) + vec2(0u, 6u), source + vec2(0u, 1u), source < CASCADES);
            for (var map = maps.x; map < maps.y; map++) {
                cast_prop(caster.prop, map, (caster.stale >> source) % 2u == 1u, (caster.live >> source) % 2u == 1u, thread % TEAM_THREADS);
            }
        }
    }
}
