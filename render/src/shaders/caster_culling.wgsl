// Shadow caster culling: two ways to tell that a part of a figure shades nothing that is seen. The
// receiver mask is far the sharper, and the Hi-Z pyramid is there already.
//use receivers occlusion_culling

@group(1) @binding(BINDING_RECEIVERS) var<storage> receivers: array<u32>;

// A figure on the ground is taken to shade nothing further than this below its feet.
const DROP_METRES = 0.5;
// A shadow is tested against the Hi-Z pyramid in this many lengths.
const SHADOW_LENGTHS = 3u;
// A filter reads this far from the texel whose tile it marks.
const FILTER_TEXELS = 1.01;

// A figure's box reaches this far from its centre along each of its own axes.
fn half_axes(figure: Figure, half_size: vec3f) -> mat3x3f {
    let axes = figure_axes(figure);
    return mat3x3(axes[0] * half_size.x, axes[1] * half_size.y, axes[2] * half_size.z);
}

// How far those axes reach together in a direction.
fn reach_along(direction: vec3f, axes: mat3x3f) -> f32 {
    return dot(abs(direction * axes), vec3(1.0));
}

// What a box before a camera or a lamp spans about the axis, as its low corner and minus its high.
fn span_of(middle: vec3f, half: vec3f) -> vec4f {
    let sides = vec4(middle.xy, -middle.xy) - half.xyxy;
    return min(sides / (middle.z - half.z), sides / (middle.z + half.z));
}

// The texels of a map that a box spans, as its low corner and its high.
fn texels_of(map: u32, centre: vec3f, axes: mat3x3f) -> vec4f {
    if map < CASCADES {
        let half = vec2(reach_along(frame.sun_x, axes), reach_along(frame.sun_y, axes)) / frame.cascades[map].texel_metres;
        return to_map(map, centre).xyxy + vec4(-half, half);
    }
    let face = (map - CASCADES) % 6u;
    let middle = in_face(centre - frame.cubes[(map - CASCADES) / 6u].position, face);
    let half = abs(in_face(abs(axes[0]) + abs(axes[1]) + abs(axes[2]), face));
    // Nothing is drawn of what is nearer to the lamp than its clearance.
    let depths = max(middle.z + vec2(-half.z, half.z), vec2(LAMP_CLEARANCE_METRES));
    let span = span_of(vec3(middle.xy, (depths.y + depths.x) / 2.0), vec3(half.xy, (depths.y - depths.x) / 2.0));
    return vec4(span.xy, -span.zw) * cube_focal() + f32(frame.cube_side) / 2.0;
}

fn shades_no_receiver(figure: Figure, box: Box, map: u32) -> bool {
    let centre = placed(figure, box.centre);
    let axes = half_axes(figure, box.half_size * figure.scale);
    let texels = texels_of(map, centre, axes);
    if any(texels.zw < vec2(0.0)) || any(texels.xy > vec2(f32(map_side(map)))) {
        return true;
    }
    let first = tile_of(map, texels.xy - FILTER_TEXELS);
    let last = tile_of(map, texels.zw + FILTER_TEXELS);
    let top = height_key(centre.y + axes[1].y);
    for (var y = first.y; y <= last.y; y++) {
        var lowest = 0u;
        for (var x = first.x; x <= last.x; x++) {
            lowest = max(lowest, receivers[tile_index(map, vec2(x, y))]);
        }
        if lowest >= top {
            return false;
        }
    }
    return true;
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
    let axes = half_axes(figure, size);
    var half = abs(to_view(view, axes[0])) + abs(to_view(view, axes[1])) + abs(to_view(view, axes[2]));
    let share = (top - figure.position.y + DROP_METRES) / (headroom * f32(SHADOW_LENGTHS));
    let stride = (middle * light.w - to_view(view, light.xyz)) * share;
    let growth = half * light.w * share;
    for (var i = 0u; i < SHADOW_LENGTHS; i++) {
        let start = span_of(middle, half);
        let nearest = middle.z - half.z + min(stride.z - growth.z, 0.0);
        middle += stride;
        half += growth;
        let both = min(start, span_of(middle, half));
        if !pixels_are_hidden(both.xy + centre_of(view), centre_of(view) - both.zw, nearest) {
            return false;
        }
    }
    return true;
}
