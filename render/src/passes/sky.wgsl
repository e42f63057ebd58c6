// Paints the pixels that nothing covers: the sun or the moon, the stars, and the clouds.
//use clouds noise

// The cosine of the disc's radius. It is drawn larger than life, as painters do.
const DISC = 0.99982;

// The light that a metre of the thickest cloud stops.
const EXTINCTION = 0.022;
const LONGEST_MARCH = 5200.0;
// The air has hidden most of a cloud at this distance.
const HAZE_METRES = 16000.0;

// Henyey and Greenstein's share of the light that is scattered by an angle, over the even share.
fn scattered(cosine: f32, forwards: f32) -> f32 {
    return (1.0 - forwards * forwards) / pow(1.0 + forwards * forwards - 2.0 * forwards * cosine, 1.5);
}

// The light that the clouds add along a ray, and the share of the sky that they leave.
fn march_clouds(direction: vec3f, dither: f32) -> vec4f {
    let eye = vec3(frame.view.eye.x, min(frame.view.eye.y, CLOUD_BASE - 100.0), frame.view.eye.z);
    let start = (CLOUD_BASE - eye.y) / direction.y;
    // A low ray would stop short of the layer's top and cut its clouds off flat, so for that the layer is thinner.
    let depth = min(CLOUD_DEPTH, LONGEST_MARCH * direction.y);
    let stride = depth / direction.y / f32(frame.cloud_steps);
    let sunwards = dot(direction, frame.towards_sun);
    let sun = frame.sun * (0.75 * scattered(sunwards, -0.15) + 0.12 * scattered(sunwards, 0.65)) * (0.3 + 0.7 * saturate(luminance(frame.sun))) * (1.0 - 0.6 * frame.night);
    var cloud = vec4(0.0, 0.0, 0.0, 1.0);
    for (var i = 0u; i < frame.cloud_steps && cloud.a > 0.02; i++) {
        let point = eye + direction * (start + (f32(i) + dither) * stride);
        var density = cloud_shape(point, depth);
        if density > 0.0 {
            density = saturate(density - (1.0 - cloud_texel(point, DETAIL_METRES).g) * 0.55 * (1.0 - density));
            let above = 70.0 * cloud_shape(point + frame.towards_sun * 50.0, depth) + 260.0 * cloud_shape(point + frame.towards_sun * 240.0, depth);
            // The second term is light that has been scattered many times, and so reaches further in.
            let reaching = 0.7 * exp(-EXTINCTION * above) + 0.3 * exp(-0.2 * EXTINCTION * above);
            let light = sun * reaching + cloud_shade() * (0.55 + 0.6 * (point.y - CLOUD_BASE) / depth);
            let stopped = cloud.a * (1.0 - exp(-EXTINCTION * density * stride));
            cloud += vec4(light, -1.0) * stopped;
        }
    }
    let seen = exp(-start / HAZE_METRES) * smoothstep(0.01, 0.12, direction.y);
    let clear = saturate((cloud.a - 0.02) / 0.98);
    return vec4(mix(fog_colour(direction) * (1.0 - clear), cloud.rgb, seen), clear);
}

// One cube in 50 of a lattice that the sky's dome passes through has a star, which is about a pixel wide.
fn starlight(direction: vec3f) -> f32 {
    const CELLS = 90.0;
    let cell = floor(direction * CELLS);
    let word = hash(dot(vec3u(vec3i(cell) + 128), vec3(1u, 256u, 65536u)));
    if word % 50u != 0u {
        return 0.0;
    }
    let random = unpack4x8unorm(hash(word));
    let pixels = distance(direction, normalize(cell + 0.25 + 0.5 * random.xyz)) * frame.view.focal;
    return exp(-1.5 * pixels * pixels) * (0.04 + 0.6 * pow(random.w, 5.0)) * smoothstep(0.03, 0.25, direction.y);
}

fn sky(direction: vec3f, dither: f32) -> vec3f {
    let sunwards = saturate(dot(direction, frame.towards_sun));
    let blemishes = 0.45 + 0.55 * smoothstep(0.35, 0.6, fractal_noise((direction * basis_about(frame.towards_sun)).xy * 90.0, 3u));
    let disc = smoothstep(DISC - 2e-5, DISC, sunwards) * 6.0 * blemishes;
    let halo = pow(sunwards, 40.0) * 0.05 + pow(sunwards, 900.0) * 0.2;
    let air = clear_sky(direction) + frame.sun * halo * step(0.0, direction.y);
    let beyond = frame.sun * disc * step(0.0, direction.y) + frame.night * starlight(direction);
    if direction.y <= 0.01 || frame.clouds == 0.0 {
        return air + beyond;
    }
    // What is sharp and bright is veiled sooner than the air, or it would seem to be in front of a thin cloud.
    let cloud = march_clouds(direction, dither);
    return (air + beyond * cloud.a * cloud.a * cloud.a) * cloud.a + cloud.rgb;
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = vec2i(thread.xy);
    if !is_outside(thread) && depth_at(pixel) == SKY_METRES {
        set_light(pixel, sky(normalize(position_at(pixel)), white_noise(pixel)) + haze_at(pixel));
    }
}
