// The render targets that the screen-space passes share. The first four are the G-buffer.
//use frame colour

// Metres along the camera's axis.
@group(1) @binding(BINDING_DEPTH) var depth_image: texture_storage_2d<r32float, read_write>;
// The normal, then the roughness.
@group(1) @binding(BINDING_NORMAL) var normal_image: texture_storage_2d<rgba16float, read_write>;
// The square root of the albedo, then the metalness.
@group(1) @binding(BINDING_ALBEDO) var albedo_image: texture_storage_2d<rgba8unorm, read_write>;
// The pixels moved since the last frame, `stray_metres`, and 1 if the first are only roughly right.
@group(1) @binding(BINDING_MOTION) var motion_image: texture_storage_2d<rgba16float, read_write>;
// The shares of the sky, the sun and the lamps that one frame's samples reach; then the depth.
@group(1) @binding(BINDING_LIGHT_VISIBILITY) var light_visibility_image: texture_storage_2d<rgba16float, read_write>;
// At half size: the lamplight that the air scatters towards the eye; then the depth.
@group(1) @binding(BINDING_HAZE) var haze_image: texture_storage_2d<rgba16float, read_write>;
// What surfaces give off and their openness at first, and all light in the end.
@group(1) @binding(BINDING_LIT) var lit_image: texture_storage_2d<rgba16float, read_write>;

// The depth of the sky, which a 16-bit float can hold.
const SKY_METRES = 60000.0;

struct Surface {
    position: vec3f,
    normal: vec3f,
    roughness: f32,
    albedo: vec3f,
    metallic: f32,
    // How far it may be from a figure's true skin. Solid scenery has 0.
    stray_metres: f32,
}

fn is_outside(thread: vec3u) -> bool {
    return any(thread.xy >= frame.size);
}

fn depth_at(pixel: vec2i) -> f32 {
    return textureLoad(depth_image, pixel).x;
}

fn position_at(pixel: vec2i) -> vec3f {
    return ray_through(vec2f(pixel) + 0.5) * depth_at(pixel);
}

fn pixel_metres(position: vec3f) -> f32 {
    return length(position) / frame.view.focal;
}

fn surface_at(pixel: vec2i) -> Surface {
    let normal = textureLoad(normal_image, pixel);
    let albedo = textureLoad(albedo_image, pixel);
    return Surface(position_at(pixel), normal.xyz, normal.w, albedo.rgb * albedo.rgb, albedo.a, textureLoad(motion_image, pixel).z);
}

fn light_at(pixel: vec2i) -> vec3f {
    return textureLoad(lit_image, pixel).rgb;
}

fn set_light(pixel: vec2i, light: vec3f) {
    textureStore(lit_image, pixel, vec4(min(light, vec3(BRIGHTEST)), 1.0));
}

// The weight, in a blur over all sixteen of `random_at`'s sets, of a neighbour at this offset and
// depth. One that is off the surface's plane has none.
fn blur_weight(surface: Surface, pixel: vec2i, offset: vec2i, depth: f32) -> f32 {
    let edge = select(vec2(1.0), vec2(0.5), abs(offset) == vec2(2));
    let apart = ray_through(vec2f(pixel + offset) + 0.5) * depth - surface.position;
    let allowed = 0.02 + 3.0 * pixel_metres(surface.position);
    return edge.x * edge.y * max(1.0 - abs(dot(apart, surface.normal)) / allowed, 1e-4);
}

// The pixels by which a point has moved since the last frame. Jitter is no part of it.
fn motion_of(pixel: vec2f, was_at: vec3f) -> vec2f {
    let was = to_view(frame.last_view, was_at + (frame.view.eye - frame.last_view.eye));
    let motion = pixel - centre_of(frame.view) - was.xy / max(was.z, 1e-6);
    return clamp(motion, vec2(-BRIGHTEST), vec2(BRIGHTEST));
}
