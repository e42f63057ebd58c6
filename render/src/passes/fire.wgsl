// Marches through each blast's ball of fire, which is hot and bright at first, and then rises as a column of smoke.
//use atmosphere noise light_tiles

const MAX_STEPS = 48u;
// A step through thick smoke, in radii of the ball; and the most by which a ray sinks into a ball over one radius.
const FINE_STRIDE = 0.028;
const STEEPEST = 2.6;
// The time in which the fire cools.
const FIRE_SECONDS = 3.0;
// The light that is stopped over a ball's radius, where it is thickest.
const THICKNESS = 14.0;
const SMOKE_ALBEDO = vec3(0.04, 0.038, 0.036);
// The lamps' haze is taken to lie evenly over at most this much of a ray.
const HAZE_METRES = 45.0;

// A blast's cloud at one moment: an upright ellipsoid.
struct Plume {
    centre: vec3f,
    radii: vec3f,
    // Each goes from 0 to 1: as the fire cools, and as the smoke clears.
    cooled: f32,
    cleared: f32,
    // What moves its noise.
    drift: vec3f,
}

// The air soon stops the ball, and it then floats up and draws a stem after it.
fn plume_of(blast: BlastRecord) -> Plume {
    let spread = 1.0 - exp(-11.0 * blast.seconds);
    let cooled = saturate(blast.seconds / FIRE_SECONDS);
    let cleared = blast.seconds / SMOKE_SECONDS;
    let width = blast.radius * spread * (0.74 + 0.25 * cooled + 0.35 * cleared);
    let height = width * (1.0 + 1.1 * cleared);
    let rise = blast.radius * (0.2 * spread + 3.0 * cleared);
    return Plume(blast.centre + vec3(0.12 * cleared, 1.0, 0.0) * rise, vec3(width, height, width), cooled, cleared, blast.seed - vec3(0.0, 3.0 * sqrt(cleared), 0.0));
}

// Roughly the colours of a body that is heated, from dull orange at 0.3 to yellow at 1. Pure red would be shown as pink.
fn glow(heat: f32) -> vec3f {
    return pow(vec3(heat), vec3(3.0, 3.9, 7.0)) * vec3(15.0, 6.0, 1.3);
}

// The share of its density that a plume has kept.
fn thickness_left(plume: Plume) -> f32 {
    let left = 1.0 - smoothstep(0.1, 1.0, plume.cleared);
    return left * left * left;
}

// At a point of the unit ball: the density, the heat, the share of the sun, and the radii that are clear around it.
fn flame_at(plume: Plume, point: vec3f) -> vec4f {
    let stem = 1.0 + saturate(4.0 * plume.cleared) * smoothstep(0.0, 0.8, 0.25 - point.y);
    let out = length(point * vec3(stem, 1.0, stem));
    if out > 1.0 {
        return vec4(0.0, 0.0, 0.0, (out - 1.0) / stem + 0.06);
    }
    let rolling = point * plume.radii / plume.radii.x * 2.7 + plume.drift;
    let coarse = solid_noise(rolling * 2.3);
    let lumps = 0.66 * coarse + 0.34 * solid_noise(rolling * 5.9);
    let billows = mix(solid_noise(rolling), lumps, 0.5);
    let depth = 0.68 - out + (billows - 0.5) * 1.35;
    if depth < 0.0 {
        return vec4(0.0, 0.0, 0.0, -depth / STEEPEST);
    }
    let density = smoothstep(0.0, 0.08 + 0.3 * plume.cleared, depth) * (1.0 - smoothstep(0.85, 1.0, out)) * thickness_left(plume);
    let heat = saturate((0.7 + 2.6 * depth + 2.4 * (0.5 - billows)) * (1.0 - 0.65 * sqrt(plume.cooled)));
    // Soot covers the lumps first, and the creases between them last.
    let soot = smoothstep(0.0, 0.25, lumps - 0.7 + 0.95 * plume.cooled);
    // A lump is lit on the side where the smoke thins towards the sun.
    let thinning = coarse - solid_noise(rolling * 2.3 + 0.5 * frame.towards_sun);
    return vec4(density, heat * (1.0 - soot), saturate(0.25 + 0.7 * dot(point, frame.towards_sun) + 2.0 * thinning), 0.0);
}

// What the lamps of a pixel's tile give to smoke. It scatters their light, so it is dim even beside one.
fn lamplight(pixel: vec2i, position: vec3f) -> vec3f {
    let span = tile_span(pixel);
    var sum = vec3(0.0);
    for (var i = span.x; i < span.y; i++) {
        let here = incident_light(light_of(tiles[i]), position);
        sum += mix(here.light, here.bare, 0.3);
    }
    return 0.4 * sum / (1.0 + luminance(sum));
}

fn through(plume: Plume, pixel: vec2i, behind: vec3f) -> vec3f {
    let ray = normalize(position_at(pixel));
    let metres = length(position_at(pixel));
    let way = ray / plume.radii;
    let centre = plume.centre / plume.radii;
    let middle = dot(centre, way) / dot(way, way);
    let half = sqrt(max(middle * middle + (1.0 - dot(centre, centre)) / dot(way, way), 0.0));
    let span = vec2(max(middle - half, 0.0), min(middle + half, metres));
    if span.y <= span.x {
        return behind;
    }

    // Steps are short where the smoke is thick. It skips clear air in whole steps, which keeps the dither.
    let fine = FINE_STRIDE / max(thickness_left(plume) * (1.0 - plume.cleared), 0.2);
    var along = span.x + 2.0 * white_noise(pixel) * fine * plume.radii.x;
    var light = vec3(0.0);
    var clear = 1.0;
    // The sums, by the light that is stopped, of the distance and of the share of the sun.
    var sums = vec2(0.0);
    for (var i = 0u; i < MAX_STEPS && along < span.y && clear > 0.02; i++) {
        let flame = flame_at(plume, way * along - centre);
        let stride = fine * max(2.0 - clear, round(flame.w / fine));
        let stopped = clear * (1.0 - exp(-flame.x * THICKNESS * stride));
        light += stopped * glow(flame.y);
        sums += stopped * vec2(along, flame.z);
        clear -= stopped;
        along += stride * plume.radii.x;
    }
    if clear > 0.999 {
        return behind;
    }

    let cover = 1.0 - clear;
    let position = ray * sums.x / cover;
    let sunlit = sums.y / cover;
    let incident = (frame.ambient + lamplight(pixel, position)) * (0.4 + 0.6 * sunlit) + frame.sun * sunlit;
    let haze = haze_at(pixel) * saturate(length(position) / min(metres, HAZE_METRES));
    return behind * clear + cover * (fogged(light / cover + incident * SMOKE_ALBEDO * (1.0 + 2.0 * plume.cleared), position) + haze);
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if is_outside(thread) {
        return;
    }
    let pixel = vec2i(thread.xy);
    var light = light_at(pixel);
    for (var index = 0u; index < frame.blast_count; index++) {
        if frame.blasts[index].seconds < SMOKE_SECONDS {
            light = through(plume_of(frame.blasts[index]), pixel, light);
        }
    }
    set_light(pixel, light);
}
