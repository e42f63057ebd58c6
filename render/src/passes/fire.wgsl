// Marches through each ball of fire, which is hot and bright at first and then cools to smoke.
//use atmosphere noise

const STEPS = 20u;
// The light that is stopped over a ball's radius, where it is thickest.
const THICKNESS = 14.0;
const SMOKE_ALBEDO = vec3(0.07, 0.066, 0.062);

// Roughly the colours of a body that is heated, from dull orange at 0.3 to yellow at 1. Pure red would be shown as pink.
fn glow(heat: f32) -> vec3f {
    return pow(vec3(heat), vec3(3.0, 3.9, 7.0)) * vec3(15.0, 6.0, 1.3);
}

// The density and the heat at a point of the unit ball, and the share of the sun that reaches it.
fn flame_at(fire: FireRecord, point: vec3f) -> vec3f {
    let rolling = point * 2.7 + fire.seed - vec3(0.0, 1.6 * fire.age, 0.0);
    let coarse = solid_noise(rolling * 2.3);
    let lumps = 0.68 * coarse + 0.32 * solid_noise(rolling * 5.1);
    let billows = mix(solid_noise(rolling), lumps, 0.4);
    let depth = 0.62 - length(point) + (billows - 0.5) * 1.35 - 0.35 * fire.age * fire.age;
    let density = smoothstep(0.0, 0.07, depth) * (1.0 - smoothstep(0.85, 1.0, length(point))) * (1.0 - fire.age * fire.age);
    let heat = saturate((0.7 + 2.6 * depth + 2.4 * (0.5 - billows)) * (1.0 - 0.65 * sqrt(fire.age)));
    // Soot covers the lumps first, and the creases between them last.
    let soot = smoothstep(0.0, 0.25, lumps - 0.7 + 0.85 * fire.age);
    // A lump is lit on the side where the smoke thins towards the sun.
    let thinning = coarse - solid_noise(rolling * 2.3 + 0.5 * frame.towards_sun);
    return vec3(density, heat * (1.0 - soot), saturate(0.2 + dot(point, frame.towards_sun) + 2.0 * thinning));
}

fn through(fire: FireRecord, ray: vec3f, metres: f32, dither: f32, behind: vec3f) -> vec3f {
    let middle = dot(fire.centre, ray);
    let half = sqrt(max(fire.radius * fire.radius - dot(fire.centre, fire.centre) + middle * middle, 0.0));
    let span = vec2(max(middle - half, 0.0), min(middle + half, metres));
    if span.y <= span.x {
        return behind;
    }
    let stride = (span.y - span.x) / f32(STEPS);
    var light = vec3(0.0);
    var clear = 1.0;
    for (var i = 0u; i < STEPS && clear > 0.01; i++) {
        let point = (ray * (span.x + (f32(i) + dither) * stride) - fire.centre) / fire.radius;
        let flame = flame_at(fire, point);
        let stopped = clear * (1.0 - exp(-flame.x * THICKNESS * stride / fire.radius));
        let daylight = frame.ambient * (0.3 + 0.7 * flame.z) + frame.sun * flame.z;
        light += stopped * (glow(flame.y) + daylight * SMOKE_ALBEDO);
        clear -= stopped;
    }
    return behind * clear + mix(fog_colour(ray) * (1.0 - clear), light, fog_transmittance(ray * span.x));
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if is_outside(thread) {
        return;
    }
    let pixel = vec2i(thread.xy);
    let position = position_at(pixel);
    var light = light_at(pixel);
    for (var index = 0u; index < frame.fire_count; index++) {
        light = through(frame.fires[index], normalize(position), length(position), random_at(pixel).x, light);
    }
    set_light(pixel, light);
}
