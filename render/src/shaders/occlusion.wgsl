// Two-phase occlusion culling. The early run tests against the last frame's pyramid, and leaves
// waiting what that hides. The late run tests those against the pyramid of what has just been drawn,
// so a wrong guess costs time and never a pixel.
//use pyramid stream

// A word for each figure, then for each prop, then for each visible cluster. Once those are drawn,
// the figures that cast shadows wait here.
@group(0) @binding(BINDING_WAITING) var<storage, read_write> waiting: array<u32>;
@group(0) @binding(BINDING_BOUNDS) var<storage> bounds: array<BoundsRecord>;

// A box of the picture is tested at the level where it spans about this many texels.
const SPAN_TEXELS = 4.0;

struct Box {
    centre: vec3f,
    half_size: vec3f,
}

fn is_late() -> bool {
    return run != 0u;
}

fn can_occlude() -> bool {
    return frame.occlusion_culling != 0u && (is_late() || frame.history_frames != 0u);
}

fn prop_ticket(prop: u32) -> u32 {
    return frame.impostor_capacity + prop;
}

fn cluster_ticket(index: u32) -> u32 {
    return prop_ticket(frame.props) + index;
}

// Whether this run is to consider an item. From then on it waits only if it is told to.
fn take_turn(ticket: u32) -> bool {
    if is_late() {
        return waiting[ticket] != 0u;
    }
    waiting[ticket] = 0u;
    return true;
}

// The camera whose depths the pyramid holds, placed relative to this frame's eye.
fn pyramid_view() -> View {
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
    let level = u32(clamp(ceil(log2(extent / SPAN_TEXELS)), 1.0, f32(PYRAMID_LEVELS)));
    let texels = vec4u(vec4(first, end)) >> vec4(level);
    let start = level_start(level);
    // The margin keeps a flat wall from hiding itself.
    let depth = frame.view.near / nearest_metres * 1.001;
    for (var y = texels.y; y <= texels.w; y++) {
        for (var x = texels.x; x <= texels.z; x++) {
            if pyramid[start + y * level_size(level).x + x] <= depth {
                return false;
            }
        }
    }
    return true;
}

fn box_is_hidden(box: Box, transform: mat3x4f) -> bool {
    let view = pyramid_view();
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

// Holds one of a figure's clusters, or at 0 all of them, in every frame of the clips that it plays.
fn posed_box(figure: Figure, bound: u32) -> Box {
    let kind = kinds[figure.kind];
    let fading = select(figure.cursors.x, figure.cursors.y, figure.blend > 0.0);
    let a = bounds[kind.first_bound + clip_number(figure.kind, figure.cursors.x) * kind.bounds_per_clip + bound];
    let b = bounds[kind.first_bound + clip_number(figure.kind, fading) * kind.bounds_per_clip + bound];
    let low = min(a.low, b.low);
    let high = max(a.high, b.high);
    return Box((low + high) / 2.0, (high - low) / 2.0);
}
