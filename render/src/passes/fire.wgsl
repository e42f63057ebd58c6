// Marches through each ball of fire, which is hot and bright at first and then cools to smoke.
//use atmosphere noise

const STEPS = 20u;
// The light that is stopped over a ball's radius, where it is thickest.
const THICKNESS = 14.0;
const SMOKE_ALBEDO = vec3(0.07, 0.06, 0.052);

// Roughly the colours of a body that is heated, from dull orange at 0.3 to yellow at 1. Pure red would be shown as pink.
fn glow(heat: f32) -> vec3f {
    return pow(vec3(heat), vec3(3.0, 3.9, 7.0)) * vec3(16.0, 7.5, 2.0);
}

// The density and the heat at a point of the unit ball.
fn flame_at(fire: FireRecord, point: vec3f) -> vec2f {
    let rolling = point * 2.7 + fire.seed - vec3(0.0, 1.6 * fire.age, 0.0);
    let lumps = 0.68 * solid_noise(rolling * 2.3) + 0.32 * solid_noise(rolling * 5.1);
    let billows = mix(solid_noise(rolling), lumps, 0.44);
    let depth = 0.42 - length(point) + (billows - 0.18) * 0.8 - 0.5 * fire.age * fire.age;
    let density = smoothstep(0.0, 0.14, depth) * (1.0 - smoothstep(0.85, 1.0, length(point))) * (1.0 - fire.age * fire.age);
    let heat = saturate((0.75 + 2.6 * depth + 2.4 * (0.5 - billows)) * (1.0 - 0.65 * sqrt(fire.age)));
    // Soot covers the lumps first, and the creases between them last.
    let soot = smoothstep(0.0, 0.3, lumps - 0.66 + 0.8 * fire.age);
    return vec2(density, heat * (1.0 - soot));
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
        let daylight = frame.ambient + frame.sun * saturate(0.3 + dot(point, frame.towards_sun));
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
