// A layer of cloud, from baked noise. After Schneider and Vos, 2015. Points here are in the world.
//use atmosphere texture

@group(1) @binding(BINDING_CLOUD_NOISE) var cloud_noise: texture_3d<f32>;

const CLOUD_BASE = 1100.0;
const CLOUD_DEPTH = 1100.0;
const WIND = vec3(9.0, 0.0, 4.0);
// The metres after which each kind of noise repeats.
const WEATHER_METRES = 17000.0;
const SHAPE_METRES = 3100.0;
const DETAIL_METRES = 830.0;

fn cloud_texel(point: vec3f, metres: f32) -> vec4f {
    return textureSampleLevel(cloud_noise, texture_sampler, (point - WIND * frame.seconds) / metres, 0.0);
}

// From 0 to 1, without the finest billows, in a layer of some depth.
fn cloud_shape(point: vec3f, depth: f32) -> f32 {
    let height = (point.y - CLOUD_BASE) / depth;
    let cover = saturate((cloud_texel(point, WEATHER_METRES).b - 0.86 + 1.05 * frame.clouds) * 1.9 + smoothstep(0.7, 1.0, frame.clouds));
    let profile = smoothstep(0.0, 0.07, height) * saturate(1.25 - 1.25 * height);
    if cover * profile <= 0.0 {
        return 0.0;
    }
    return saturate((cloud_texel(point, SHAPE_METRES).r - 1.0 + 1.25 * cover * profile) * 2.5);
}

// The cloud that a ray from a point below them meets first, from one look.
fn cloud_along(position: vec3f, direction: vec3f) -> f32 {
    let point = position + frame.view.eye;
    let metres = max(CLOUD_BASE + 0.15 * CLOUD_DEPTH - point.y, 0.0) / max(direction.y, 0.05);
    return smoothstep(0.05, 0.6, cloud_shape(point + direction * metres, CLOUD_DEPTH));
}

// The share of the sun that gets through to a point.
fn cloud_shadow(position: vec3f) -> f32 {
    if frame.clouds == 0.0 {
        return 1.0;
    }
    return 1.0 - 0.7 * cloud_along(position, frame.towards_sun);
}

// The light of a cloud's shaded side.
fn cloud_shade() -> vec3f {
    return mix(frame.horizon, vec3(luminance(frame.horizon)), 0.35) * (1.0 - 0.4 * frame.rain);
}
