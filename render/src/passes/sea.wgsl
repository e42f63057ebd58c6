// Finds the sea's surface in each pixel, and what it mirrors and lets through of the lit picture.
//use lighting ssr_march noise

// The pixel's new light; then the sea's depth there, or less than 0 to keep the one that it has.
@group(1) @binding(BINDING_REFLECTION) var sea_image: texture_storage_2d<rgba16float, read_write>;

const SEARCH_STEPS = 8u;
const WATER_INDEX = 1.333;
// Further off, waves are too small to hide one another.
const FLAT_METRES = 500.0;

fn height_above_sea(position: vec3f) -> f32 {
    let point = position + frame.view.eye;
    return point.y - sea_height(point.xz);
}

// How far along a ray the surface is, from the `side` of it that the eye is on: 1 above, or -1 below.
fn metres_to_sea(ray: vec3f, side: f32) -> f32 {
    let rise = select(ray.y, -1e-6 * side, abs(ray.y) < 1e-6);
    let level = frame.sea.level - frame.view.eye.y;
    let planes = (level + vec2(0.56, -0.56) * frame.sea.swell) / rise;
    let span = clamp(vec2(min(planes.x, planes.y), max(planes.x, planes.y)), vec2(0.0), vec2(FLAT_METRES));
    var before = vec2(span.x, side * height_above_sea(ray * span.x));
    for (var i = 1u; i <= SEARCH_STEPS && span.y > span.x; i++) {
        let metres = mix(span.x, span.y, pow(f32(i) / f32(SEARCH_STEPS), 1.5));
        let after = vec2(metres, side * height_above_sea(ray * metres));
        if after.y <= 0.0 {
            return mix(before.x, after.x, saturate(before.y / max(before.y - after.y, 1e-6)));
        }
        before = after;
    }
    return select(SKY_METRES, min(level / rise, 0.9 * SKY_METRES), rise * side < 0.0 && level / rise > 0.0);
}

fn fresnel(cosine: f32) -> f32 {
    return 0.02 + 0.98 * pow(1.0 - saturate(cosine), 5.0);
}

fn sky_along(position: vec3f, direction: vec3f) -> vec3f {
    let cloud = cloud_along(position, direction) * smoothstep(0.02, 0.25, direction.y) * f32(frame.clouds > 0.0);
    return mix(clear_sky(direction), cloud_shade() + frame.sun * 0.15, 0.8 * cloud);
}

// What deep water sends back.
fn deep_water_light() -> vec3f {
    return frame.sea.colour * (frame.ambient + frame.sun * saturate(frame.towards_sun.y));
}

fn from_above(pixel: vec2i, ray: vec3f, metres: f32) -> vec3f {
    let position = ray * metres;
    let point = position + frame.view.eye;
    let normal = sea_normal(point.xz, pixel_metres(position) * inverseSqrt(max(-ray.y, 0.02)));

    // The bed is looked for where the slope bends the ray to, unless something in front of the water is there.
    let thickness = length(position_at(pixel)) - metres;
    let bent = position + ray * min(thickness, 50.0) - vec3(normal.x, 0.0, normal.z) * min(thickness, 3.0) * 0.5;
    var seen = on_screen(vec2i(on_picture(bent).xy));
    seen = select(seen, pixel, length(position_at(seen)) < metres);
    let clear = through_water(max(length(position_at(seen)) - metres, 0.0));

    let shore = 1.0 - thickness * -ray.y / (0.12 + 0.3 * frame.sea.swell);
    let lace = fractal_noise(point.xz * 1.7 + frame.seconds * 0.2, 3u);
    let foam = 0.8 * smoothstep(0.42, 0.62, saturate(shore) * (0.15 + lace));
    let surface = Surface(position, normal.xyz, min(0.07 + sqrt(normal.w) * 0.5, 0.4), vec3(1.0), 0.0, 0.0);
    let radiance = lit(surface, pixel, unoccluded(0.0));

    var away = reflect(ray, normal.xyz);
    away = normalize(vec3(away.x, abs(away.y) + normal.w, away.z));
    var mirrored = sky_along(position, away);
    if frame.reflections != 0u {
        let met = march(position + normal.xyz * (0.05 + 2.0 * pixel_metres(position)), away, random_at(pixel).z);
        mirrored = mix(mirrored, met.rgb, met.a);
    }
    let share = fresnel(dot(-ray, normal.xyz) + normal.w);
    let water = mix(mix(frame.sea.colour * radiance.diffuse, light_at(seen), clear), mirrored, share) + radiance.specular * 2.0;
    return fogged(mix(water, radiance.diffuse * 0.7, foam), position);
}

// Past the critical angle the surface is a mirror of the bed or of more water.
fn from_below(pixel: vec2i, position: vec3f) -> vec3f {
    let normal = sea_normal((position + frame.view.eye).xz, pixel_metres(position)).xyz;
    let out = refract(normalize(position), -normal, WATER_INDEX);
    let sky = sky_along(position, out) + frame.sun * pow(saturate(dot(out, frame.towards_sun)), 60.0) * 6.0;
    let down = reflect(normalize(position), normal);
    var mirrored = deep_water_light();
    if frame.reflections != 0u {
        let met = march(position, down, random_at(pixel).z);
        mirrored = mix(mirrored, met.rgb, met.a * through_water(frame.sea.level / max(-down.y, 0.01)));
    }
    // A face that is turned to the eye lets a little of the sky through its ripples.
    mirrored += frame.ambient * 0.8 * pow(saturate(dot(normalize(position), normal)), 2.0);
    return mix(sky * 1.5, mirrored, fresnel(dot(out, normal)));
}

// What `sea_image` is to hold.
fn sea_at(pixel: vec2i) -> vec4f {
    let solid = position_at(pixel);
    let ray = normalize(solid);
    let side = select(-1.0, 1.0, height_above_sea(vec3(0.0)) >= 0.0);
    let metres = metres_to_sea(ray, side);
    var found = vec4(light_at(pixel), -1.0);
    if metres < min(length(solid), SKY_METRES) {
        found.w = max(metres * dot(ray, frame.view.forward), frame.view.near);
        if side > 0.0 {
            found = vec4(from_above(pixel, ray, metres) + haze_at(pixel), found.w);
        } else {
            found = vec4(from_below(pixel, ray * metres), found.w);
        }
    }
    if side < 0.0 {
        found = vec4(mix(deep_water_light(), found.rgb, through_water(min(metres, length(solid)))), found.w);
    }
    return vec4(min(found.rgb, vec3(BRIGHTEST)), found.w);
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn trace(@builtin(global_invocation_id) thread: vec3u) {
    if !is_outside(thread) {
        textureStore(sea_image, thread.xy, sea_at(vec2i(thread.xy)));
    }
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn mark_receivers(@builtin(global_invocation_id) thread: vec3u) {
    is_marking_receivers = true;
    if !is_outside(thread) {
        sea_at(vec2i(thread.xy));
    }
}

// A pass of its own, since `trace` reads other pixels than its own.
@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn composite(@builtin(global_invocation_id) thread: vec3u) {
    if is_outside(thread) {
        return;
    }
    let pixel = vec2i(thread.xy);
    let found = textureLoad(sea_image, pixel);
    set_light(pixel, found.rgb);
    if found.w > 0.0 {
        let centre = vec2f(pixel) + 0.5;
        textureStore(depth_image, pixel, vec4(found.w));
        textureStore(motion_image, pixel, vec4(motion_of(centre, ray_through(centre) * found.w), 0.0, 0.0));
    }
}
