// One lighting function for every surface: Lambert, and GGX with Smith's masking.
// A light of 1 makes a white surface that faces it 1.
//use light_tiles shadow_sampling clouds waves

// The share of a lamp's light that the ground sends back up at walls and at the undersides of things.
const BOUNCE = 0.035;
const SUN_RADIUS_RADIANS = 0.012;
// The sky paints the sun and the moon far dimmer than they are, and no glint may outshine them: by day, and by night.
const BRIGHTEST_GLINTS = vec2(2.2, 0.3);

// How much of each kind of light reaches a point, and how far rays rather than maps are believed.
struct LightVisibility {
    sky: f32,
    sun: f32,
    lamps: f32,
    traced: f32,
    // The share of the sky that the surface's own occlusion map leaves.
    openness: f32,
}

fn unoccluded(traced: f32) -> LightVisibility {
    return LightVisibility(1.0, 1.0, 1.0, traced, 1.0);
}

// The light that leaves a surface towards the eye.
struct Radiance {
    diffuse: vec3f,
    specular: vec3f,
}

fn reflectance(surface: Surface) -> vec3f {
    return mix(vec3(0.04), surface.albedo, surface.metallic);
}

// The share of its surroundings that a surface mirrors: Karis's fit of the split sum.
fn environment_brdf(surface: Surface) -> vec3f {
    let cosine = saturate(dot(surface.normal, -normalize(surface.position)));
    let r = surface.roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    let terms = vec2(-1.04, 1.04) * (min(r.x * r.x, exp2(-9.28 * cosine)) * r.x + r.y) + r.zw;
    return saturate(reflectance(surface) * terms.x + terms.y);
}

fn mirrored_sky(surface: Surface) -> vec3f {
    let direction = reflect(normalize(surface.position), surface.normal);
    return clear_sky(direction) * mix(0.25, 1.0, smoothstep(-0.2, 0.05, direction.y));
}

// `radians` is the radius of the source, which spreads its highlight.
fn add_light(radiance: ptr<function, Radiance>, surface: Surface, towards: vec3f, light: vec3f, radians: f32) {
    let to_eye = -normalize(surface.position);
    let halfway = normalize(towards + to_eye + 1e-9);
    let cosines = saturate(surface.normal * mat3x3(towards, to_eye, halfway));
    let alpha = min(surface.roughness * surface.roughness + radians / 2.0, 1.0);
    let spread = alpha / (1.0 + cosines.z * cosines.z * (alpha * alpha - 1.0));
    let masking = 0.5 / max(mix(2.0 * cosines.x * cosines.y, cosines.x + cosines.y, alpha), 1e-3);
    let fresnel = mix(reflectance(surface), vec3(1.0), pow(1.0 - saturate(dot(halfway, to_eye)), 5.0));
    (*radiance).diffuse += light * cosines.x;
    (*radiance).specular += light * cosines.x * spread * spread * masking * fresnel;
}

// All but what the surface gives off, and what it mirrors.
fn lit(surface: Surface, pixel: vec2i, visibility: LightVisibility) -> Radiance {
    let water = under_water(surface.position);
    var radiance = Radiance(frame.ambient * water[1] * (0.6 + 0.4 * surface.normal.y) * min(visibility.sky, visibility.openness), vec3(0.0));
    // Past the shadow distance, the depths on screen stand in for the crowd's maps: by contact shadows for the sun, and
    // by occlusion for lamps.
    let near = within_shadow_distance(surface.position);
    let seated = mix(mix(1.0, visibility.sky, 0.8), 1.0, near);

    if frame.live_maps % 2u == 1u && dot(surface.normal, frame.towards_sun) > 0.0 {
        let shadow = sun_shadow(surface, random_at(pixel).w, visibility.traced);
        let reaching = mix(shadow.x, visibility.sun, visibility.traced) * shadow.y * mix(visibility.sun, 1.0, near) * cloud_shadow(surface.position) * water[0];
        var sunlit: Radiance;
        add_light(&sunlit, surface, frame.towards_sun, frame.sun, SUN_RADIUS_RADIANS);
        let glint = sunlit.specular / (1.0 + luminance(sunlit.specular) / (luminance(frame.sun) * mix(BRIGHTEST_GLINTS.x, BRIGHTEST_GLINTS.y, frame.night)));
        radiance = Radiance(radiance.diffuse + sunlit.diffuse * reaching, glint * reaching);
    }

    let slice = slice_of(dot(surface.position, frame.view.forward));
    let span = tile_span(pixel);
    for (var i = span.x; i < span.y; i++) {
        if !spans_slice(tiles[i], slice) {
            continue;
        }
        let lamp = light_of(tiles[i]);
        let here = incident_light(lamp, surface.position);
        let downwards = saturate(-lamp.direction.y) * (1.0 - surface.normal.y) * min(here.metres * here.metres / 36.0, 1.0);
        radiance.diffuse += here.bare * (BOUNCE * downwards * visibility.sky * saturate(dot(surface.normal, here.towards) + 0.6));
        if dot(surface.normal, here.towards) > 0.0 && any(here.light > vec3(0.0)) {
            var shadow = vec2(1.0, seated);
            if lamp.cube != NO_LAMP {
                shadow *= lamp_shadow(lamp.cube, surface, here.towards, visibility.traced);
            }
            let reaching = mix(shadow.x, visibility.lamps, visibility.traced * f32(lamp.shadows)) * shadow.y;
            add_light(&radiance, surface, here.towards, here.light * reaching, LAMP_RADIUS_METRES / here.metres);
        }
    }
    radiance.diffuse *= surface.albedo * (1.0 - surface.metallic);
    return radiance;
}
