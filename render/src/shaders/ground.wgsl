// The ground's patterns. They are sums of noise over the world, from a blade's width to a kilometre, so nothing repeats.
//use targets noise soft_ground

// Linear albedos, and what multiplies grass where it is lush and where it is dry.
const SOIL = vec3(0.1, 0.07, 0.036);
const MUD = vec3(0.05, 0.031, 0.014);
const ROCK = vec3(0.17, 0.16, 0.145);
const LUSH = vec3(0.4, 0.62, 0.3);
const DRY = vec3(1.12, 0.95, 0.6);
// Soil starts to give way to rock at the first cosine of the slope, and has at the second.
const ROCK_COSINES = vec2(0.88, 0.76);

// Three octaves of noise about 0, of which the widest is so many metres. Each fades out as it nears a pixel's size.
fn blotches(at: vec2f, widest_metres: f32, footprint_metres: f32) -> f32 {
    var sum = 0.0;
    var metres = widest_metres;
    var point = at / widest_metres;
    for (var octave = 0u; octave < 3u && metres > footprint_metres; octave++) {
        point = mat2x2(0.8, 0.6, -0.6, 0.8) * point + 7.3;
        sum += (value_noise(point) - 0.5) * saturate(metres / footprint_metres - 1.0);
        point *= 2.7;
        metres /= 2.7;
    }
    return sum;
}

fn patterned(plain: Surface, ground: u32) -> Surface {
    let at = (plain.position + frame.view.eye).xz;
    // A pixel covers more of the ground that it grazes. TAA makes up for some of that.
    let footprint = pixel_metres(plain.position) * inverseSqrt(max(abs(dot(plain.normal, normalize(plain.position))), 0.02));
    let fields = blotches(at, 420.0, footprint);
    let patches = blotches(at, 21.0, footprint);
    var surface = plain;
    if ground == GROUND_ASPHALT {
        surface.albedo *= 1.0 + 0.12 * fields + 0.3 * patches;
        return surface;
    }

    let tufts = blotches(at, 1.1, footprint);
    let grain = blotches(at, 0.09, footprint);
    surface.albedo *= 1.0 + 0.3 * fields + 0.22 * patches;
    if ground == GROUND_GRASS {
        let grass = plain.albedo * mix(LUSH, DRY, smoothstep(-0.7, 0.7, fields + 0.55 * patches + 0.3 * tufts));
        let bare = smoothstep(0.5, 0.85, 0.35 * fields + 0.8 * patches + 0.4 * tufts + 0.25 * grain);
        surface.albedo = mix(grass, SOIL, 0.85 * bare);
    }
    // Feet first wear patches bare, and then churn the softest of those.
    let wear = trodden(plain.position + frame.view.eye);
    let softness = 0.3 * patches + 0.35 * tufts + 0.3 * grain;
    let churned = smoothstep(0.8, 1.1, wear * (0.9 + softness));
    surface.albedo = mix(surface.albedo, mix(SOIL, MUD, churned), 0.92 * smoothstep(0.1, 0.75, wear * (1.0 + 1.6 * softness)));
    surface.roughness = mix(surface.roughness, 0.8, churned);

    let rocky = 1.0 - smoothstep(ROCK_COSINES.y, ROCK_COSINES.x, plain.normal.y + 0.06 * (fields + patches) + 0.03 * tufts);
    surface.albedo = mix(surface.albedo, ROCK * (1.0 + 0.5 * patches), rocky) * max(1.0 + 0.28 * tufts + 0.6 * grain, 0.2);

    // The eye loses colour by moonlight, and green most of all.
    surface.albedo = mix(surface.albedo, vec3(0.6 * luminance(surface.albedo)), 0.65 * frame.night);

    // Sums that are at hand stand in for the slopes of the bumps.
    let lean = vec2(0.16 * tufts + 0.25 * grain, 0.14 * tufts - 0.3 * grain) + vec2(0.08 * fields, 0.07 * patches) * (1.0 + 4.0 * rocky);
    surface.normal = normalize(plain.normal + vec3(lean.x, 0.0, lean.y));
    return surface;
}
