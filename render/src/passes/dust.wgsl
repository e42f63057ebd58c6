// Dust over walkers: a march through billows of noise, where the map of dust has any.
//use clouds noise soft_ground

const STEPS = 8u;
// It thins to 1/e at the first height, or in a plume at the second, and is not looked for above the third.
const DUST_HEIGHTS = vec3(2.5, 11.0, 32.0);
// The light that a metre of the thickest dust stops.
const DUST_EXTINCTION = 0.02;
const DUST_ALBEDO = vec3(0.42, 0.34, 0.23);
// In metres a second. It rises as it drifts, and so leans.
const DUST_DRIFT = vec3(1.4, 0.7, 0.6);
// The width of a plume, and the metres after which its billows would repeat if the plumes did not displace them.
const PLUME_METRES = 47.0;
const BILLOW_METRES = 73.0;

fn dust_density(point: vec3f) -> f32 {
    let dust = soft_ground_at(dust_map, point);
    if dust.x < 0.01 || dust.y < -2.0 {
        return 0.0;
    }
    let drifted = point - DUST_DRIFT * frame.seconds;
    let plumes = value_noise(mat2x2(0.8, 0.6, -0.6, 0.8) * drifted.xz / PLUME_METRES);
    let billows = textureSampleLevel(cloud_noise, texture_sampler, drifted / BILLOW_METRES + vec3(0.0, plumes, 0.0), 0.0).r;
    let plume = smoothstep(0.7, 1.15, 0.8 * plumes + 0.5 * billows);
    let height = max(dust.y, 0.0);
    let thinning = exp(-height / mix(DUST_HEIGHTS.x, DUST_HEIGHTS.y, plume)) * saturate(2.0 - 2.0 * height / DUST_HEIGHTS.z);
    return dust.x * (0.06 + plume) * billows * thinning;
}

// The metres along a ray at which it enters the air over the ground, and at which it leaves that or ends.
fn dusty_span(direction: vec3f, metres: f32, ceiling: f32) -> vec2f {
    let corner = frame.soft_ground.corner - frame.view.eye.xz;
    let way = select(direction, vec3(1e-6), abs(direction) < vec3(1e-6));
    let low = vec3(corner.x, -SKY_METRES, corner.y) / way;
    let high = vec3(corner.x + frame.soft_ground.size.x, ceiling, corner.y + frame.soft_ground.size.y) / way;
    let near = min(low, high);
    let far = max(low, high);
    return vec2(max(max(near.x, near.y), max(near.z, 0.0)), min(min(far.x, far.y), min(far.z, metres)));
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if is_outside(thread) {
        return;
    }
    let pixel = vec2i(thread.xy);
    let position = position_at(pixel);
    let direction = normalize(position);
    // The ground's height is known only where the ray ends.
    let ground = select(position.y, 0.0, depth_at(pixel) == SKY_METRES);
    let span = dusty_span(direction, length(position), ground + DUST_HEIGHTS.z);
    if span.x >= span.y {
        return;
    }

    let stride = (span.y - span.x) / f32(STEPS);
    let dither = white_noise(pixel);
    var depth = 0.0;
    for (var i = 0u; i < STEPS; i++) {
        depth += dust_density(frame.view.eye + direction * (span.x + stride * (f32(i) + dither))) * stride;
    }
    // Dust scatters forwards, so it shines against the sun.
    let sunwards = saturate(dot(direction, frame.towards_sun));
    let sun = frame.sun * (0.45 + 1.1 * sunwards * sunwards * sunwards);
    let light = fogged(DUST_ALBEDO * (frame.ambient + sun), direction * (span.x + span.y) / 2.0);
    set_light(pixel, mix(light, light_at(pixel), exp(-depth * DUST_EXTINCTION * frame.soft_ground.dust)));
}
