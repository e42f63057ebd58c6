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
const CRAG_METRES = 300.0;
const SWARD_METRES = 0.12;
const BLADE_SPACING_METRES = 0.032;
// The cells that a ray is followed through. From lower down than that allows, the sward is flattened.
const MOST_BLADES = 14.0;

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

// The blade of grass that a ray meets first on its way down to the ground: the share of the sward's height at which it
// does, and two numbers from 0 to 1 that are the blade's own. The share is 0 if it meets none. Each cell of a grid has
// one blade, which tapers, leans, and faces the eye.
fn blade_over(at: vec2f, position: vec3f, metres: f32) -> vec3f {
    let back = -normalize(position.xz + 1e-6);
    let cells = clamp(metres * length(position.xz) / max(-position.y, 1e-3) / BLADE_SPACING_METRES, 1.5, MOST_BLADES);
    let point = at / BLADE_SPACING_METRES;
    for (var along = ceil(cells); along >= 0.0; along -= 0.7) {
        let cell = floor(point + back * along);
        let word = hash(u32(i32(cell.x)) + u32(i32(cell.y)) * 0x10193u);
        let blade = unpack4x8unorm(word);
        let root = cell + 0.15 + 0.7 * blade.xy - point;
        let up = dot(root, back) / cells;
        let share = up / (0.35 + 0.65 * blade.z);
        let aside = root.x * back.y - root.y * back.x + (blade.w - 0.5) * (share * share - 0.4) * 1.1;
        if share > 0.0 && abs(aside) < 0.17 * (1.0 - share * share) {
            return vec3(up, unpack4x8unorm(hash(word)).xy);
        }
    }
    return vec3(0.0);
}

// Knolls and gullies, from 0 to 1.
fn crags(at: vec2f) -> f32 {
    return fractal_noise(at / CRAG_METRES, 4u);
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
    let grass = plain.albedo * mix(LUSH, DRY, smoothstep(-0.7, 0.7, fields + 0.55 * patches + 0.3 * tufts));
    let bare = smoothstep(0.5, 0.85, 0.35 * fields + 0.8 * patches + 0.4 * tufts + 0.25 * grain);
    if ground == GROUND_GRASS {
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

    // Near the eye, blades stand over the ground and shade it. They keep its mean colour.
    let sward = saturate(1.6 - 1.3 * footprint / BLADE_SPACING_METRES) * (1.0 - rocky) * (1.0 - 0.8 * bare) * (1.0 - smoothstep(0.2, 0.8, wear));
    if ground == GROUND_GRASS && sward > 0.0 {
        let blade = blade_over(at, plain.position, SWARD_METRES * clamp(0.8 + 0.7 * tufts, 0.4, 1.3));
        let leaf = grass * mix(vec3(0.85, 1.0, 0.8), vec3(1.45, 1.2, 1.1), blade.y * blade.y) * (0.6 + 1.2 * blade.x) * (0.7 + 0.6 * blade.z);
        surface.albedo = mix(surface.albedo, select(0.72 * surface.albedo, leaf, blade.x > 0.0), sward);
    }

    // The eye loses colour by moonlight, and green most of all.
    surface.albedo = mix(surface.albedo, vec3(0.6 * luminance(surface.albedo)), 0.65 * frame.night);

    // Sums that are at hand stand in for the slopes of the bumps.
    let lean = vec2(0.16 * tufts + 0.25 * grain, 0.14 * tufts - 0.3 * grain) + vec2(0.08 * fields, 0.07 * patches) * (1.0 + 4.0 * rocky);
    surface.normal = normalize(plain.normal + vec3(lean.x, 0.0, lean.y));

    // Far slopes have too few vertices for their gullies.
    let rugged = smoothstep(900.0, 2200.0, length(plain.position)) * saturate(5.0 * length(plain.normal.xz));
    if rugged > 0.0 {
        let height = crags(at);
        let fall = (height - vec2(crags(at + vec2(20.0, 0.0)), crags(at + vec2(0.0, 20.0)))) * 4.0 * rugged;
        surface.normal = normalize(surface.normal + vec3(fall.x, 0.0, fall.y));
        surface.albedo *= mix(1.0, 0.4 + 1.2 * height, rugged);
    }
    return surface;
}
