// SSAO: ambient occlusion from the G-buffer's depths, for the pixels that are not traced. The same depths give the sun's
// shadows where the maps end.
//use light_visibility

// The radius is held within these, so that it neither falls inside one pixel nor spans the picture.
const RADIUS_PIXELS = vec2(3.0, 160.0);
// The height and the thickness of what casts a contact shadow: a body, and past the last cascade a building.
const BODY_METRES = vec2(1.9, 0.7);
const BUILDING_METRES = vec2(22.0, 30.0);

fn sky_visibility(surface: Surface, random: vec4f) -> f32 {
    let pixel = pixel_metres(surface.position);
    let radius = clamp(OCCLUSION_METRES, RADIUS_PIXELS.x * pixel, RADIUS_PIXELS.y * pixel);
    let start = surface.position + surface.normal * (0.02 * radius + 2.0 * pixel);
    var blocked = 0.0;
    for (var i = 0u; i < frame.occlusion_samples; i++) {
        let along = (f32(i) + random.x) / f32(frame.occlusion_samples);
        let direction = cosine_direction(surface.normal, fract(random.yz + f32(i) * vec2(0.754878, 0.618034)) * vec2(0.95, 1.0));
        let in_view = to_view(frame.view, start + direction * radius * mix(0.15, 1.0, along));
        let behind = in_view.z - depth_at(on_screen(vec2i(to_pixel(vec3(in_view.xy, max(in_view.z, frame.view.near))))));
        // A point is inside what covers it, unless that is far in front.
        blocked += f32(behind > 0.0) * saturate(2.0 - 1.5 * behind / radius);
    }
    return 1.0 - blocked / f32(max(frame.occlusion_samples, 1u));
}

// Contact shadows: a march towards the sun, until it is higher than what may be in the way.
fn sun_visibility(surface: Surface, dither: f32) -> f32 {
    let pixel = pixel_metres(surface.position);
    let caster = mix(BUILDING_METRES, BODY_METRES, within_cascades(surface.position));
    let reach = clamp(caster.x / max(frame.towards_sun.y, 0.12), 4.0 * pixel, RADIUS_PIXELS.y * pixel);
    let start = surface.position + surface.normal * (0.03 + 0.7 * pixel);
    let thickness = caster.y + 2.0 * pixel + reach / f32(frame.occlusion_samples);
    for (var i = 0u; i < frame.occlusion_samples; i++) {
        let along = (f32(i) + dither) / f32(frame.occlusion_samples);
        let in_view = to_view(frame.view, start + frame.towards_sun * mix(0.15 + pixel, reach, along));
        let seen = on_screen(vec2i(to_pixel(vec3(in_view.xy, max(in_view.z, frame.view.near)))));
        let behind = in_view.z - depth_at(seen);
        // A pixel of the surface's own plane can be nearer than the point, where the eye grazes it.
        if behind > 0.0 && behind < thickness && dot(position_at(seen) - start, surface.normal) > 0.0 {
            return 0.0;
        }
    }
    return 1.0;
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = vec2i(thread.xy);
    if is_outside(thread) || traced_share(position_at(pixel)) > 0.0 {
        return;
    }
    var visibility = vec4(1.0, 1.0, 1.0, depth_at(pixel));
    if visibility.w < SKY_METRES {
        let surface = surface_at(pixel);
        let random = random_at(pixel);
        visibility.x = sky_visibility(surface, random);
        if frame.live_maps % 2u == 1u && frame.occlusion_samples != 0u && within_shadow_distance(surface.position) < 1.0 && dot(surface.normal, frame.towards_sun) > 0.0 {
            visibility.y = sun_visibility(surface, random.w);
        }
    }
    textureStore(light_visibility_image, pixel, visibility);
}
