// Lights each pixel that has a surface, and puts the air in front of it.
//use lighting light_visibility

// Even the depth of a crowd gets this much of the sky, by way of its neighbours.
const LEAST_SKY = 0.18;

fn blurred_visibility(surface: Surface, pixel: vec2i) -> LightVisibility {
    if frame.occlusion_samples == 0u && frame.rays == 0u {
        return unoccluded(0.0);
    }
    var sum = vec4(0.0);
    for (var y = -2; y <= 2; y++) {
        for (var x = -2; x <= 2; x++) {
            let sample = textureLoad(light_visibility_image, on_screen(pixel + vec2(x, y)));
            sum += vec4(sample.xyz, 1.0) * blur_weight(surface, pixel, vec2(x, y), sample.w);
        }
    }
    return LightVisibility(mix(LEAST_SKY, 1.0, sum.x / sum.w), sum.y / sum.w, sum.z / sum.w, traced_share(surface.position), 1.0);
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = vec2i(thread.xy);
    if is_outside(thread) || depth_at(pixel) == SKY_METRES {
        return;
    }
    let surface = surface_at(pixel);
    var visibility = blurred_visibility(surface, pixel);
    visibility.openness = textureLoad(lit_image, pixel).a;
    let radiance = lit(surface, pixel, visibility);
    var light = light_at(pixel) + radiance.diffuse + radiance.specular;
    if !is_glossy(surface) {
        light += mirrored_sky(surface) * environment_brdf(surface) * visibility.sky * min(visibility.sky, visibility.openness);
    }
    set_light(pixel, fogged(light, surface.position) + haze_at(pixel));
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn mark_receivers(@builtin(global_invocation_id) thread: vec3u) {
    is_marking_receivers = true;
    let pixel = vec2i(thread.xy);
    if !is_outside(thread) && depth_at(pixel) != SKY_METRES && within_shadow_distance(position_at(pixel)) > 0.0 {
        lit(surface_at(pixel), pixel, unoccluded(traced_share(position_at(pixel))));
    }
}
