// Lights each pixel that has a surface, and puts the air in front of it.
//use light openness

// Even the depth of a crowd gets this much of the sky, by way of its neighbours.
const LEAST_SKY = 0.12;

fn openness(surface: Surface, pixel: vec2i) -> Openness {
    if frame.occlusion_samples == 0u && frame.rays == 0u {
        return Openness(1.0, 1.0, 1.0, 0.0);
    }
    var sum = vec4(0.0);
    for (var y = -2; y <= 2; y++) {
        for (var x = -2; x <= 2; x++) {
            let sample = textureLoad(openness_image, on_screen(pixel + vec2(x, y)));
            sum += vec4(sample.xyz, 1.0) * blur_weight(surface, pixel, vec2(x, y), sample.w);
        }
    }
    return Openness(mix(LEAST_SKY, 1.0, sum.x / sum.w), sum.y / sum.w, sum.z / sum.w, traced_share(surface.position));
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = vec2i(thread.xy);
    if is_outside(thread) || depth_at(pixel) == SKY_METRES {
        return;
    }
    let surface = surface_at(pixel);
    let open = openness(surface, pixel);
    let leaving = lit(surface, pixel, open);
    var light = light_at(pixel) + leaving.diffuse + leaving.specular;
    if !is_glossy(surface) {
        light += mirrored_sky(surface) * mirrored_share(surface) * open.sky * open.sky;
    }
    set_light(pixel, fogged(light, surface.position) + haze_at(pixel));
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn ask(@builtin(global_invocation_id) thread: vec3u) {
    is_asking = true;
    let pixel = vec2i(thread.xy);
    if !is_outside(thread) && depth_at(pixel) != SKY_METRES && within_shadow_distance(position_at(pixel)) > 0.0 {
        lit(surface_at(pixel), pixel, Openness(1.0, 1.0, 1.0, traced_share(position_at(pixel))));
    }
}
