// Two-phase Hi-Z occlusion culling. The early phase tests against the last frame's pyramid, and flags
// what that hides. The late phase tests those again, against the pyramid of what has just been drawn,
// so a wrong guess costs time and never a pixel.
//use hi_z stream

// A flag for each item: each figure, then each prop, then each visible cluster.
@group(1) @binding(BINDING_RETEST) var<storage, read_write> retest: array<u32>;
@group(1) @binding(BINDING_BOUNDS) var<storage> bounds: array<BoundsRecord>;
// 0 in the early phase, and 1 in the late.
var<immediate> phase: u32;

// A box of the picture is tested at the level where it spans about this many texels.
const SPAN_TEXELS = 4.0;
const FIRST_OCCLUDERS_METRES = 20.0;

struct Box {
    centre: vec3f,
    half_size: vec3f,
}

fn is_late() -> bool {
    return phase != 0u;
}

fn can_occlude() -> bool {
    return frame.occlusion_culling != 0u && (is_late() || frame.history_frames != 0u);
}

// With no last frame to test against, the early phase takes only the scenery and the figures nearest the eye. They
// then hide the rest from the late phase.
fn waits_for_occluders(distance: f32) -> bool {
    return frame.occlusion_culling != 0u && !can_occlude() && distance > FIRST_OCCLUDERS_METRES;
}

fn prop_item(prop: u32) -> u32 {
    return frame.impostor_capacity + prop;
}

fn cluster_item(index: u32) -> u32 {
    return prop_item(frame.props) + index;
}

// Whether this phase is to test an item. The early phase tests all, and clears their flags.
fn is_due_for_test(item: u32) -> bool {
    if is_late() {
        return retest[item] != 0u;
    }
    retest[item] = 0u;
    return true;
}

// The camera whose depths the pyramid holds, placed relative to this frame's eye.
fn hi_z_view() -> ViewConstants {
    var view = frame.last_view;
    if is_late() {
        view = frame.view;
    }
    view.eye -= frame.view.eye;
    return view;
}

fn pixels_are_hidden(low: vec2f, high: vec2f, nearest_metres: f32) -> bool {
    let last = vec2f(frame.size - 1u);
    if nearest_metres <= frame.view.near {
        return false;
    }
    if any(high < vec2(0.0)) || any(low > last + 1.0) {
        return true;
    }
    let first = clamp(low, vec2(0.0), last);
    let end = clamp(high, vec2(0.0), last);
    let extent = max(max(end.x - first.x, end.y - first.y), 1.0);
    let level = u32(clamp(ceil(log2(extent / SPAN_TEXELS)), 1.0, f32(HI_Z_LEVELS)));
    let texels = vec4u(vec4(first, end)) >> vec4(level);
    let start = hi_z_start(level);
    // The margin keeps a flat wall from hiding itself.
    let depth = frame.view.near / nearest_metres * 1.001;
    for (var y = texels.y; y <= texels.w; y++) {
        for (var x = texels.x; x <= texels.z; x++) {
            if hi_z[start + y * hi_z_size(level).x + x] <= depth {
                return false;
            }
        }
    }
    return true;
}

fn box_is_hidden(box: Box, transform: mat3x4f) -> bool {
    let view = hi_z_view();
    var low = vec3(3e38);
    var high = vec2(-3e38);
    for (var corner = 0u; corner < 8u; corner++) {
        let signs = vec3f((vec3(corner) >> vec3(0u, 1u, 2u)) & vec3(1u)) * 2.0 - 1.0;
        let in_view = to_view(view, vec4(box.centre + box.half_size * signs, 1.0) * transform - view.eye);
        let pixel = in_view.xy / max(in_view.z, view.near) + centre_of(view);
        low = min(low, vec3(pixel, in_view.z));
        high = max(high, pixel);
    }
    return pixels_are_hidden(low.xy, high, low.z);
}

// The box that holds one of a figure's clusters, or at 0 all of them, in every frame of the clips that it plays.
fn posed_box(figure: Figure, bound: u32) -> Box {
    let kind = kinds[figure.kind];
    let fading = select(figure.cursors.x, figure.cursors.y, figure.blend > 0.0);
    let a = bounds[kind.first_bound + clip_number(figure.kind, figure.cursors.x) * kind.bounds_per_clip + bound];
    let b = bounds[kind.first_bound + clip_number(figure.kind, fading) * kind.bounds_per_clip + bound];
    let low = min(a.low, b.low);
    let high = max(a.high, b.high);
    return Box((low + high) / 2.0, (high - low) / 2.0);
}
