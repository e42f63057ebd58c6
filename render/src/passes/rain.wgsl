// Streaks of rain, on sleeves about the eye that what is nearer hides.
//use atmosphere noise roof_sampling

const SLEEVES = 6u;
const FALL_SPEED = 8.0;
// The width and the height of the patch of a sleeve that has one drop, and the drop's streak, in metres.
const PATCH = vec2(0.07, 1.5);
const STREAK = vec2(0.002, 0.3);

// The share of a pixel that one sleeve's drops cover.
fn streaks(ray: vec3f, sleeve: u32, metres: f32) -> f32 {
    let radius = 1.6 * pow(1.7, f32(sleeve));
    let reach = radius / max(length(ray.xz), 1e-3);
    if reach > metres || is_under_roof(ray * reach) {
        return 0.0;
    }
    // Further sleeves stand for thicker shells of air, but with fewer and wider drops, which a pixel can hold.
    let size = PATCH * vec2(sqrt(radius), 1.0);
    let height = frame.view.eye.y + ray.y * reach;
    let across = (atan2(ray.x, ray.z) * radius + 0.12 * height) / size.x;
    let column = i32(floor(across)) + i32(sleeve) * 1000;
    let down = (height + frame.seconds * FALL_SPEED) / size.y + lattice(vec2(column, -1));
    let drop = vec2(column, i32(floor(down)));
    let offset = abs(fract(vec2(across, down)) - 0.2 - 0.6 * vec2(lattice(drop), lattice(drop + 77))) * size;
    let width = max(STREAK.x, reach / frame.view.focal);
    return saturate(1.0 - offset.x / width) * saturate(1.0 - offset.y / STREAK.y) * sqrt(STREAK.x / width) * length(ray.xz);
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if is_outside(thread) {
        return;
    }
    let pixel = vec2i(thread.xy);
    let position = position_at(pixel);
    var cover = 0.0;
    for (var sleeve = 0u; sleeve < SLEEVES; sleeve++) {
        cover += streaks(normalize(position), sleeve, length(position));
    }
    // A drop is a lens on the sky, and shines where lamps light the air.
    let shine = frame.ambient * 1.3 + haze_at(pixel) * 14.0;
    set_light(pixel, mix(light_at(pixel), max(shine, light_at(pixel)), saturate(cover * frame.rain)));
}
