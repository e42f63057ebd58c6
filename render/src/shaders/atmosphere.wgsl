// The colour of the sky, and what the air does to the light that crosses it.
//use targets

// Fog thins to 1/e at this height, so that it hides the far end of a street but not a view from above.
const FOG_HEIGHT_METRES = 45.0;
// What the air stops of each colour, beside green. Far things turn blue before they fade.
const AIR_COLOURS = vec3(0.62, 1.0, 1.7);
// Air sends little light back upwards, so from above it has this share of the brightness that it has along the ground.
const DOWNWARD_SHARE = 0.3;

// Fog is brighter towards the sun.
fn fog_colour(direction: vec3f) -> vec3f {
    let sunwards = 0.5 + 0.5 * dot(direction, frame.towards_glow);
    let lobe = sunwards * sunwards * sunwards;
    return frame.horizon + frame.glow * (0.4 * lobe + 0.6 * pow(max(lobe, 1e-6), 6.0));
}

fn clear_sky(direction: vec3f) -> vec3f {
    // Red goes first with height, so that a sunset passes through yellow to blue, and not through pink.
    return mix(fog_colour(direction), frame.zenith, 1.0 - exp(-vec3(5.6, 4.4, 4.0) * saturate(direction.y)));
}

fn fog_transmittance(position: vec3f) -> f32 {
    let heights = max(vec2(0.0, position.y) + frame.view.eye.y, vec2(0.0)) / FOG_HEIGHT_METRES;
    let rise = heights.y - heights.x;
    let mean_density = select((exp(-heights.x) - exp(-heights.y)) / rise, exp(-heights.x), abs(rise) < 1e-3);
    return exp(-frame.fog_per_metre * length(position) * mean_density);
}

fn fogged(light: vec3f, position: vec3f) -> vec3f {
    let through_air = exp(-frame.air_per_metre * length(position) * AIR_COLOURS);
    let direction = normalize(position);
    let airlight = fog_colour(direction) * mix(1.0, DOWNWARD_SHARE, smoothstep(0.03, 0.45, -direction.y));
    return mix(airlight, light, through_air * fog_transmittance(position));
}

// The haze in front of a pixel, from those of the samples round it that are about as deep.
fn haze_at(pixel: vec2i) -> vec3f {
    if frame.haze_samples == 0u {
        return vec3(0.0);
    }
    let depth = depth_at(pixel);
    let last = vec2i(frame.size - 1u) / 2;
    var sum = vec4(0.0);
    for (var tap = 0; tap < 16; tap++) {
        let at = (pixel + 1) / 2 + vec2(tap % 4, tap / 4) - 2;
        let sample = textureLoad(haze_image, clamp(at, vec2(0), last));
        let near = saturate(2.5 - abs(vec2f(at) - vec2f(pixel) / 2.0));
        let unlike = abs(sample.w - depth) / min(sample.w, depth);
        sum += vec4(sample.rgb, 1.0) * (near.x * near.y / (1.0 + 400.0 * unlike * unlike) + 1e-20);
    }
    return sum.rgb / sum.w;
}
