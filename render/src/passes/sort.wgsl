// Culls figures and props, picks each one's tier, and lists its clusters or its impostor.
// ../cpu_sort.rs does the same for figures, but for occlusion, and must change with this file.
//use sprite tables occlusion_culling counters

@group(1) @binding(BINDING_VISIBLE) var<storage, read_write> visible: array<vec2u>;
// Small impostors fill it from the front, and large ones from the back.
@group(1) @binding(BINDING_IMPOSTORS) var<storage, read_write> impostors: array<u32>;

const NEVER = 3e38;
const ALL_LAYERS = 0xffffffffu;
// Indices of `tally`, which spares the device's counters an atomic for each figure.
const SMALL = 0u;
const LARGE = 1u;
const WHOLLY_IMPOSTOR = 2u;
const NO_IMPOSTOR = 3u;

var<workgroup> tally: array<atomic<u32>, 3>;
var<workgroup> tally_start: array<u32, 3>;

// The distance from which a LOD other than the first is drawn.
fn lod_start(model: ModelRecord, lod: u32, reach: f32, near_metres: f32) -> f32 {
    let by_error = lods[model.first_lod + lod].error * reach;
    return select(max(by_error, near_metres), near_metres, lod == 1u && near_metres >= 0.0);
}

fn lod_at(model: ModelRecord, distance: f32, reach: f32, near_metres: f32) -> u32 {
    var lod = 0u;
    while lod + 1u < model.lod_count && distance >= lod_start(model, lod + 1u, reach, near_metres) {
        lod++;
    }
    return lod;
}

fn impostor_from(figure: Figure) -> f32 {
    let texel = kinds[figure.kind].texel_metres;
    if texel == 0.0 || frame.impostor_metres == 0.0 {
        return NEVER;
    }
    let by_size = max(texel * figure.scale * frame.impostor_reach, frame.near_metres);
    return select(by_size, frame.impostor_metres, frame.impostor_metres > 0.0) * select(1.0, POSED_IMPOSTOR_DISTANCE, figure.palette != 0u);
}

// How far the fade to the tier that begins at `start` has come. It is complete at FADE_IN.
fn fade_at(distance: f32, start: f32) -> u32 {
    return u32(clamp((distance / max(start, 1e-6) - 1.0) / FADE_BAND, 0.0, 1.0) * f32(FADE_IN));
}

fn is_in_layers(cluster: u32, layers: u32) -> bool {
    return layers == ALL_LAYERS || (layers >> clusters[cluster].layer) % 2u == 1u;
}

// Lists those of a LOD's clusters that are in some layers. Returns false, having listed none, if they do not all fit.
fn list_lod(owner: u32, lod_index: u32, layers: u32, fade: u32) -> bool {
    let lod = lods[lod_index];
    // A full list stops counting, so that the counter cannot wrap.
    if atomicLoad(&counters[COUNTER_VISIBLE]) >= frame.visible_capacity {
        return false;
    }
    let end = lod.first_cluster + lod.cluster_count;
    var shown = lod.cluster_count;
    for (var cluster = lod.first_cluster; cluster < end && layers != ALL_LAYERS; cluster++) {
        shown -= u32(!is_in_layers(cluster, layers));
    }
    var at = count(COUNTER_VISIBLE, shown);
    let fits = at + shown <= frame.visible_capacity;
    for (var cluster = lod.first_cluster; cluster < end && at < frame.visible_capacity; cluster++) {
        if is_in_layers(cluster, layers) {
            visible[at] = vec2(owner, select(NO_CLUSTER, cluster | (fade << INDEX_BITS), fits));
            retest[cluster_item(at)] = 1u;
            at++;
        }
    }
    return fits;
}

// Lists the mesh of a figure that is not yet fading to its impostor, or with `fade` of one that is.
fn list_mesh(slot: u32, figure: Figure, distance: f32, fade: u32) -> bool {
    let model = models[figure.kind];
    let reach = frame.lod_reach * figure.scale;
    let lod = lod_at(model, distance, reach, frame.near_metres);
    let layers = select(layers_of(figure), ALL_LAYERS, kinds[figure.kind].choices == 0u);
    var own_fade = fade;
    if lod > 0u && fade == 0u {
        let start = lod_start(model, lod, reach, frame.near_metres);
        let share = fade_at(distance, start);
        let finer = lod_at(model, start * 0.999, reach, frame.near_metres);
        if share < FADE_IN && list_lod(slot, model.first_lod + finer, layers, share) {
            own_fade = FADE_IN + share;
        }
    }
    if !list_lod(slot, model.first_lod + lod, layers, own_fade) {
        return false;
    }
    if lod == 0u { count(COUNTER_NEAR, 1u); } else { count(COUNTER_FAR, 1u); }
    return true;
}

// An impostor's pixels are not within its mesh's bounds, so its own box is tested.
fn impostor_is_hidden(figure: Figure) -> bool {
    let sprite = sprite_of(figure);
    let view = hi_z_view();
    let pivot = to_view(view, placed(figure, kinds[figure.kind].pivot) - view.eye);
    let shift = pivot.xy / pivot.z + centre_of(view) - sprite.centre.xy;
    return pixels_are_hidden(vec2f(sprite.box.xy) + shift + 0.5, vec2f(sprite.box.zw) + shift - 0.5, pivot.z - nearest_offset(sprite));
}

// `share` is how far it has faded to its impostor.
fn figure_is_hidden(figure: Figure, share: u32) -> bool {
    return (share == FADE_IN || box_is_hidden(posed_box(figure, 0u), figure_transform(figure)))
        && (share == 0u || impostor_is_hidden(figure));
}

// Lists a figure's mesh if it has one. Gives the list that its impostor belongs in, and its fade.
fn sort_figure(slot: u32) -> vec2u {
    let figure = figure_at(slot);
    let centre = placed(figure, models[figure.kind].centre);
    let radius = models[figure.kind].radius * figure.scale;
    let distance = length(centre);
    if kinds[figure.kind].clip_count == 0u || !in_frustum(centre, radius) || distance > frame.cull_metres {
        return vec2(NO_IMPOSTOR, 0u);
    }
    let list = select(LARGE, SMALL, radius * frame.view.focal < SMALL_IMPOSTOR_PIXELS * distance);
    let share = fade_at(distance, impostor_from(figure));
    if waits_for_occluders(distance) || (can_occlude() && figure_is_hidden(figure, share)) {
        retest[slot] = 1u;
        return vec2(NO_IMPOSTOR, 0u);
    }
    if share < FADE_IN {
        if list_mesh(slot, figure, distance, share) {
            return vec2(select(list, NO_IMPOSTOR, share == 0u), FADE_IN + share);
        }
        count(COUNTER_OVERFLOWED, 1u);
        if kinds[figure.kind].texel_metres == 0.0 {
            return vec2(NO_IMPOSTOR, 0u);
        }
    }
    atomicAdd(&tally[WHOLLY_IMPOSTOR], 1u);
    return vec2(list, 0u);
}

@compute @workgroup_size(GROUP_THREADS)
fn figures(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    const_assert COUNTER_LARGE_IMPOSTORS == COUNTER_SMALL_IMPOSTORS + LARGE;
    if thread < NO_IMPOSTOR {
        atomicStore(&tally[thread], 0u);
    }
    workgroupBarrier();

    let slot = group_number(group, groups) * GROUP_THREADS + thread;
    var list_fade = vec2(NO_IMPOSTOR, 0u);
    var place = 0u;
    if slot < frame.figures && is_due_for_test(slot) {
        list_fade = sort_figure(slot);
    }
    if list_fade.x != NO_IMPOSTOR {
        place = atomicAdd(&tally[list_fade.x], 1u);
    }
    workgroupBarrier();

    if thread < NO_IMPOSTOR {
        let counter = select(COUNTER_SMALL_IMPOSTORS + thread, COUNTER_IMPOSTOR, thread == WHOLLY_IMPOSTOR);
        tally_start[thread] = count(counter, atomicLoad(&tally[thread]));
    }
    workgroupBarrier();

    if list_fade.x != NO_IMPOSTOR {
        place += tally_start[list_fade.x];
        impostors[select(frame.impostor_capacity - 1u - place, place, list_fade.x == SMALL)] = slot | (list_fade.y << INDEX_BITS);
    }
}

@compute @workgroup_size(GROUP_THREADS)
fn scenery(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let index = group_number(group, groups) * GROUP_THREADS + thread;
    if index >= frame.props || !is_due_for_test(prop_item(index)) {
        return;
    }
    let scale = props[index].scale;
    let model = models[props[index].model];
    let centre = vec4(model.centre, 1.0) * prop_transform(index);
    if scale == 0.0 || !in_frustum(centre, model.radius * scale) {
        return;
    }
    if can_occlude() && box_is_hidden(Box(model.centre, model.half_size), prop_transform(index)) {
        retest[prop_item(index)] = 1u;
        return;
    }
    let lod = lod_at(model, length(centre) - model.radius * scale, frame.lod_reach * scale, -1.0);
    if !list_lod(index | TOP_BIT, model.first_lod + lod, ALL_LAYERS, 0u) {
        count(COUNTER_OVERFLOWED, 1u);
    }
}
