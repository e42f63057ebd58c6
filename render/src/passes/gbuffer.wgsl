// Fills the G-buffer: rebuilds each pixel's surface from its id in the visibility buffer, once, for
// all the passes that follow.
//use hit sprite visibility_read ground roof_sampling scorch

// What the `tiers` capture paints each tier.
const SCENERY = vec3(0.2);
const NEAR = vec3(1.0, 0.0, 0.0);
const FAR = vec3(0.0, 1.0, 0.0);
const IMPOSTOR = vec3(0.0, 0.0, 1.0);
// The `routes` capture's albedo for standing scenery, and the way to its one light.
const CLAY = vec3(0.45);
const TO_PLAIN_LIGHT = vec3(0.36, 0.8, 0.48);
// The `motion` capture spans this many pixels either side of grey.
const MOTION_PIXELS = 16.0;
// With half of a view covered, all of these miss one time in 256.
const TEXEL_TRIES = 8u;
// The elevations over which a view stops being from low down.
const LOW_VIEW_RADIANS = vec2(0.25, 0.6);
// An impostor's depth is that of a neighbouring view and frame.
const IMPOSTOR_STRAY_METRES = 0.08;
const PUDDLE_METRES = 3.5;

// The texel of a splat's pixel: a covered one picked at random, so that a crowd of splats has the mean colour and
// lighting of its meshes. From low down a dense crowd shows only its heads, so there it is from the pixel's own height.
fn splat_texel(sprite: Sprite, pixel: vec2i, pick: u32) -> Texel {
    let view = chosen_view(sprite, vec3(0.5));
    let box = view_box(sprite, view);
    var seed = pixel_seed(sprite, pixel);
    let is_seen_from_low = abs(sprite.elevation) < mix(LOW_VIEW_RADIANS.x, LOW_VIEW_RADIANS.y, unpack2x16unorm(seed).x);
    var texel: Texel;
    for (var attempt = 0u; attempt < TEXEL_TRIES && !texel.is_covered; attempt++) {
        seed = hash(seed + pick);
        var share = unpack2x16unorm(seed);
        if is_seen_from_low && attempt < TEXEL_TRIES * 2u / 3u {
            let down = (f32(pixel.y - sprite.box.y) + share.y) / f32(sprite.box.w - sprite.box.y);
            share.y = select(down, 1.0 - down, sprite.to_cell.w < 0.0);
        }
        let point = mix(box.xy, box.zw, share);
        texel = nearest_texel(sprite, view, vec3(point.x, -point.y, 0.0), vec3(0.0, 0.0, 1.0), 0u);
    }
    return texel;
}

fn albedo_of(figure: Figure, texel: Texel) -> vec3f {
    let paint = unpack4x8unorm(sprite_words[texel.word + texel.plane_words]);
    return from_srgb(paint.rgb) * palette_colour(figure, palette_of(sprite_words[texel.word]));
}

fn impostor_hit(slot: u32, pixel: vec2i) -> Hit {
    let figure = figure_at(slot);
    let sprite = sprite_of(figure);
    var texel: Texel;
    if is_splat(sprite) {
        texel = splat_texel(sprite, pixel, 0u);
    } else {
        texel = texel_at(sprite, pixel);
    }

    let shape = sprite_words[texel.word];
    var emission = vec3(0.0);
    if kinds[figure.kind].glow > 0.0 {
        let glow = unpack4x8unorm(sprite_words[texel.word + 2u * texel.plane_words]).rgb;
        emission = from_srgb(glow) * kinds[figure.kind].glow * frame.emission;
    }
    let normal = sprite_axes(figure, placed(figure, kinds[figure.kind].pivot)).figure * normal_of(shape);
    var albedo = albedo_of(figure, texel);
    let from_above = smoothstep(LOW_VIEW_RADIANS.x, LOW_VIEW_RADIANS.y, abs(sprite.elevation));
    if is_splat(sprite) && from_above > 0.0 {
        // Its pixel stands for the whole figure. One texel for all that would make a far crowd grainier and darker than it is.
        albedo = mix(albedo, albedo_of(figure, splat_texel(sprite, pixel, 1u)), 0.5 * from_above);
    }
    let metalness = f32(sprite_words[texel.word + texel.plane_words] >> 24u);
    let surface = Surface(vec3(0.0), normal, roughness_of(shape), albedo, metalness / f32(UNLIT - 1u), IMPOSTOR_STRAY_METRES);
    return Hit(surface, emission, 1.0, 1.0, metalness == f32(UNLIT), GROUND_NONE, figure.position - last_figure_at(slot).position, false);
}

// The slope of the rings that raindrops make. Each square of two grids has one at a time.
fn rings(position: vec3f) -> vec3f {
    var slope = vec2(0.0);
    for (var grid = 0; grid < 2; grid++) {
        let at = (position + frame.view.eye).xz * 3.5 + f32(grid) * vec2(17.5, 3.5);
        let turn = frame.seconds * 1.7 + lattice(vec2i(floor(at)));
        let drop = vec2i(floor(at)) + i32(turn) * vec2(31, 57);
        let offset = fract(at) - 0.35 - 0.3 * vec2(lattice(drop), lattice(drop + 101));
        let past = (length(offset) - 0.3 * fract(turn)) * 16.0;
        slope += offset / max(length(offset), 1e-3) * sin(past * 3.0) * exp(-past * past) * (1.0 - fract(turn));
    }
    return vec3(slope.x, 0.0, slope.y) * 0.35 * saturate(1.5 - 40.0 * pixel_metres(position));
}

// Rain darkens and smooths what faces up, and stands in puddles on level scenery. Grass drinks it.
fn wetted(dry: Surface, is_turf: bool) -> Surface {
    let wetness = frame.wetness * (1.0 - shelter(dry.position, dry.normal));
    var wet = dry;
    var soaked = wetness * mix(0.35, 1.0, saturate(dry.normal.y));
    var puddle = 0.0;
    if dry.stray_metres > 0.0 || is_turf {
        soaked *= 0.4;
    } else if dry.normal.y > 0.7 && wetness > 0.0 {
        // Water fills the darker hollows of a texture first.
        let ground = fractal_noise((dry.position + frame.view.eye).xz / PUDDLE_METRES, 4u) + 0.25 * sqrt(luminance(dry.albedo));
        // From afar, sharp shores would look like camouflage.
        let shore = 0.03 + 0.5 * smoothstep(25.0, 110.0, length(dry.position));
        puddle = min(4.0 * wetness, 1.0) * smoothstep(0.945, 0.98, dry.normal.y) * (1.0 - smoothstep(-shore, shore, ground - 0.55 * wetness));
        soaked *= mix(1.0, 0.88, smoothstep(0.55, 0.75, ground));
    }
    wet.albedo *= 1.0 - (0.55 * soaked + 0.35 * puddle) * dry.roughness * (1.0 - dry.metallic);
    wet.roughness = min(dry.roughness, mix(mix(dry.roughness, 0.2, soaked), 0.06, puddle));
    wet.normal = normalize(mix(dry.normal, vec3(0.0, 1.0, 0.0), 0.93 * puddle));
    if frame.rain * puddle > 0.0 {
        wet.normal = normalize(wet.normal + rings(dry.position) * frame.rain * puddle);
    }
    return wet;
}

fn tier_of(nearest: vec2u) -> vec3f {
    if nearest.y == 0u || nearest.x >= TOP_BIT {
        return select(IMPOSTOR, vec3(0.0), nearest.y == 0u);
    }
    let entry = visible[nearest.x >> TRIANGLE_BITS];
    return select(select(FAR, NEAR, clusters[entry.y & INDEX_MASK].lod == 0u), SCENERY, entry.x >= TOP_BIT);
}

// Shows shapes by their normals alone. Only what can move keeps its colour.
fn plainly_shaded(nearest: vec2u, surface: Surface) -> vec3f {
    if nearest.y == 0u {
        return vec3(0.0);
    }
    var albedo = surface.albedo;
    if nearest.x < TOP_BIT {
        let owner = visible[nearest.x >> TRIANGLE_BITS].x;
        if owner >= TOP_BIT && owner - TOP_BIT >= frame.dynamic_props {
            albedo = CLAY;
        }
    }
    return to_srgb(albedo * (0.6 + 0.5 * dot(surface.normal, TO_PLAIN_LIGHT)));
}

fn captured(nearest: vec2u, surface: Surface, motion: vec2f) -> vec3f {
    switch frame.output {
        case OUTPUT_ALBEDO: { return to_srgb(surface.albedo); }
        case OUTPUT_NORMALS: { return (surface.normal * 0.5 + 0.5) * f32(nearest.y != 0u); }
        case OUTPUT_MOTION: { return vec3(0.5 + motion / (2.0 * MOTION_PIXELS), 0.5); }
        case OUTPUT_TIERS: { return tier_of(nearest); }
        case OUTPUT_ROUTES: { return plainly_shaded(nearest, surface); }
        default: { return vec3(f32(nearest.y != 0u && any(tier_of(nearest) != SCENERY))); }
    }
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if is_outside(thread) {
        return;
    }
    let pixel = vec2i(thread.xy);
    let centre = vec2f(pixel) + 0.5;
    let nearest = nearest_at(pixel);
    var depth = SKY_METRES;
    var hit: Hit;
    if nearest.y != 0u {
        depth = min(frame.view.near / bitcast<f32>(nearest.y), SKY_METRES * 0.99);
        if nearest.x >= TOP_BIT {
            hit = impostor_hit(nearest.x - TOP_BIT, pixel);
        } else {
            hit = mesh_hit(nearest.x, centre);
        }
    }
    if frame.output == OUTPUT_LIT {
        hit = for_lighting(hit);
    }
    var surface = hit.surface;
    surface.position = ray_through(centre) * depth;
    if hit.ground != GROUND_NONE {
        surface = patterned(surface, hit.ground);
    }
    let motion = motion_of(centre, surface.position - hit.moved);
    textureStore(depth_image, pixel, vec4(depth));
    if frame.output != OUTPUT_LIT {
        set_light(pixel, captured(nearest, surface, motion));
        return;
    }
    if frame.wetness > 0.0 && nearest.y != 0u && !hit.unlit {
        surface = wetted(surface, hit.ground == GROUND_GRASS);
    }
    if nearest.y != 0u && surface.stray_metres == 0.0 && !hit.unlit {
        let scorch = scorch_at(surface.position);
        surface = sooty(surface, scorch.x);
        hit.emission += EMBERS * scorch.y;
    }
    textureStore(normal_image, pixel, vec4(surface.normal, surface.roughness));
    textureStore(albedo_image, pixel, vec4(sqrt(surface.albedo), surface.metallic));
    textureStore(motion_image, pixel, vec4(motion, surface.stray_metres, f32(hit.moved_roughly)));
    textureStore(lit_image, pixel, vec4(min(hit.emission, vec3(BRIGHTEST)), hit.openness));
}
