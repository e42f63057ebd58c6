// Reads the shadow maps.
//use shadow_projection targets mark_receivers

@group(1) @binding(BINDING_SCENERY_MAPS) var<storage> scenery_maps: array<u32>;
@group(1) @binding(BINDING_CROWD_MAPS) var<storage> crowd_maps: array<u32>;

fn is_lit(crowd: bool, index: u32, metres: f32) -> bool {
    if crowd {
        return ~crowd_maps[index] >= bitcast<u32>(metres);
    }
    return ~scenery_maps[index] >= bitcast<u32>(metres);
}

// PCF: the share of three by three texels that light a point, weighted by a quadratic B-spline.
fn filtered(crowd: bool, map: u32, position: vec3f) -> f32 {
    let at = to_map(map, position);
    let side = map_side(map);
    let texel = clamp(at.xy / max(at.z, 1e-3), vec2(1.0), vec2(f32(side) - 1.001));
    if crowd && is_marking_receivers {
        mark_receiver(map, position, texel, 1.0);
    }
    let along = fract(texel);
    let low = 0.5 * (1.0 - along) * (1.0 - along);
    let high = 0.5 * along * along;
    let across = vec3(low.x, 1.0 - low.x - high.x, high.x);
    var index = map_start(map) + (u32(texel.y) - 1u) * side + u32(texel.x) - 1u;
    var rows: vec3f;
    for (var row = 0u; row < 3u; row++) {
        rows[row] = dot(across, vec3f(vec3(is_lit(crowd, index, at.w), is_lit(crowd, index + 1u, at.w), is_lit(crowd, index + 2u, at.w))));
        index += side;
    }
    return dot(rows, vec3(low.y, 1.0 - low.y - high.y, high.y));
}

// `source` is a cascade, or past those a cube. A point that is moved may end up in another face.
fn map_at(source: u32, position: vec3f) -> u32 {
    if source < CASCADES {
        return source;
    }
    return cube_map(source - CASCADES, face_towards(position - frame.cubes[source - CASCADES].position));
}

// The light that gets past the scenery, and past the crowd. Rays stand in for the first where
// `traced` is 1. A surface is lifted clear of whatever stands in for it in a layer, and no further.
fn through_maps(source: u32, surface: Surface, towards: vec3f, texel_metres: f32, traced: f32) -> vec2f {
    var light = vec2(1.0);
    // Sliding over the surface from frame to frame lets TAA smooth away the texels' steps.
    let slide = in_disc(random_at(vec2i(to_pixel(to_view(frame.view, surface.position)))).yz) * f32(frame.taa);
    let position = surface.position + basis_about(surface.normal) * vec3(slide * texel_metres * 0.7, 0.0);
    let cosine = saturate(dot(surface.normal, towards));
    let lift = (surface.normal * (0.6 + 1.6 * sqrt(1.0 - cosine * cosine)) + towards) * texel_metres;
    if traced < 1.0 {
        let clear = position + lift + surface.normal * pixel_metres(surface.position);
        light.x = filtered(false, map_at(source, clear), clear);
    }
    let near = within_shadow_distance(surface.position);
    if light.x > 0.0 && near > 0.0 && has_crowd(source) {
        let stray = lift + (surface.normal + towards) * (0.5 * caster_error(texel_metres) + surface.stray_metres);
        let clear = position + select(vec3(0.0), stray, surface.stray_metres > 0.0);
        light.y = mix(1.0, filtered(true, map_at(source, clear), clear), near);
    }
    return light;
}

fn sun_shadow(surface: Surface, dither: f32, traced: f32) -> vec2f {
    let distance = length(surface.position) * (1.0 + 0.1 * dither);
    var cascade = 0u;
    while cascade < CASCADES && distance > frame.cascades[cascade].reach_metres {
        cascade++;
    }
    if cascade == CASCADES {
        return vec2(1.0);
    }
    let light = through_maps(cascade, surface, frame.towards_sun, frame.cascades[cascade].texel_metres, traced);
    return mix(vec2(1.0), light, within_cascades(surface.position));
}

fn lamp_shadow(cube: u32, surface: Surface, towards: vec3f, traced: f32) -> vec2f {
    let offset = abs(surface.position - frame.cubes[cube].position);
    let texel_metres = max(offset.x, max(offset.y, offset.z)) / cube_focal();
    return mix(vec2(1.0), through_maps(CASCADES + cube, surface, towards, texel_metres, traced), frame.cubes[cube].strength);
}

// For a point of the air, which needs no filter and no lift.
fn lamp_reaches(cube: u32, position: vec3f) -> f32 {
    let map = map_at(CASCADES + cube, position);
    let at = to_map(map, position);
    let texel = vec2u(at.xy / max(at.z, 1e-3));
    let index = map_start(map) + texel.y * frame.cube_side + texel.x;
    var reaches = is_lit(false, index, at.w);
    if reaches && has_crowd(CASCADES + cube) {
        if is_marking_receivers {
            mark_receiver(map, position, vec2f(texel), 0.0);
        }
        reaches = is_lit(true, index, at.w);
    }
    return select(1.0 - frame.cubes[cube].strength, 1.0, reaches);
}

// Whether scenery well above a point covers both the sun and a ring about it as wide as its penumbra.
fn is_deep_in_shade(position: vec3f) -> bool {
    const LEAST_METRES = 2.0;
    const PENUMBRA_METRES = 0.6;
    var cascade = 0u;
    while cascade + 1u < CASCADES && length(position) + PENUMBRA_METRES > frame.cascades[cascade].reach_metres {
        cascade++;
    }
    let at = to_map(cascade, position);
    let step = max(PENUMBRA_METRES / frame.cascades[cascade].texel_metres, 1.0);
    var is_covered = true;
    for (var i = 0u; i < 9u; i++) {
        let texel = vec2u(clamp(at.xy + (vec2f(vec2(i % 3u, i / 3u)) - 1.0) * step, vec2(0.0), vec2(f32(frame.cascade_side - 1u))));
        is_covered &= !is_lit(false, map_start(cascade) + texel.y * frame.cascade_side + texel.x, at.w - LEAST_METRES);
    }
    return is_covered;
}
