// Blends flat triangles over the finished picture: text, panels and images, and rings and lines that lie in the scene.
//use frame

@group(1) @binding(BINDING_OVERLAY) var<storage> corners: array<OverlayRecord>;
// Each image is its width, its height, whether it is filtered, and then its texels.
@group(1) @binding(BINDING_OVERLAY_IMAGES) var<storage> images: array<u32>;
@group(1) @binding(BINDING_DEPTH) var depth_image: texture_storage_2d<r32float, read>;

// A ring starts at this part of its radius.
const RING_INSIDE = 0.75;
// What lies in the scene shows through whatever is this little above it, such as the next stair, and faintly through
// the rest. A level view counts as looking down by the second.
const SUNK_METRES = 0.15;
const LEAST_SLOPE = 0.1;
const HIDDEN_OPACITY = 0.3;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) colour: vec4f,
    @location(2) metres: f32,
    @location(3) @interpolate(flat) clip: vec4f,
    @location(4) @interpolate(flat) fill: u32,
}

fn halves(word: u32) -> vec2f {
    return vec2f(vec2(word & 0xffffu, word >> 16u));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let corner = corners[index];
    let w = select(corner.metres, 1.0, corner.metres == 0.0);
    let position = vec4(corner.pixel / vec2f(frame.output_size) * 2.0 - 1.0, 0.0, 1.0) * w;
    let clip = vec4(halves(corner.clip[0]), halves(corner.clip[1]));
    return Corner(position, unpack2x16unorm(corner.uv), unpack4x8unorm(corner.colour), corner.metres, clip, corner.fill);
}

fn texel_at(image: u32, texel: vec2f) -> vec4f {
    let size = vec2(images[image], images[image + 1u]);
    let at = min(vec2u(max(texel, vec2(0.0))), size - 1u);
    return unpack4x8unorm(images[image + OVERLAY_IMAGE_WORDS + at.y * size.x + at.x]);
}

fn sample_image(image: u32, uv: vec2f) -> vec4f {
    let at = uv * vec2f(vec2(images[image], images[image + 1u]));
    if images[image + 2u] == 0u {
        return texel_at(image, at);
    }
    let first = floor(at - 0.5);
    let along = at - 0.5 - first;
    let upper = mix(texel_at(image, first), texel_at(image, first + vec2(1.0, 0.0)), along.x);
    let lower = mix(texel_at(image, first + vec2(0.0, 1.0)), texel_at(image, first + 1.0), along.x);
    return mix(upper, lower, along.y);
}

fn opacity_in_scene(corner: Corner) -> f32 {
    let pixel = corner.position.xy * vec2f(frame.size) / vec2f(frame.output_size);
    let behind = corner.metres - textureLoad(depth_image, on_screen(vec2i(pixel))).x;
    let sunk = behind * max(abs(ray_through(pixel).y), LEAST_SLOPE);
    return select(1.0, HIDDEN_OPACITY, sunk > SUNK_METRES + corner.metres / frame.view.focal);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let radii = length(corner.uv - 0.5) / OVERLAY_RING_RADIUS;
    let pixel_radii = max(fwidth(radii), 1e-4);

    var colour = corner.colour;
    if corner.fill == OVERLAY_RING {
        let inside = min(RING_INSIDE, 1.0 - pixel_radii);
        colour *= saturate(min(radii - inside, 1.0 - radii) / pixel_radii + 0.5);
    } else if corner.fill != OVERLAY_SOLID {
        colour *= sample_image(corner.fill, corner.uv);
    }
    if corner.metres != 0.0 {
        colour *= opacity_in_scene(corner);
    }
    let is_within = all(corner.position.xy >= corner.clip.xy) && all(corner.position.xy <= corner.clip.zw);
    return colour * f32(is_within);
}
