// Reads what walkers have done to soft ground. A texel of either map has an amount, and then that times the height of
// the feet that made it.
//use texture

@group(1) @binding(BINDING_MUD_SAMPLED) var mud_map: texture_2d<f32>;
@group(1) @binding(BINDING_DUST_SAMPLED) var dust_map: texture_2d<f32>;

// The amount at a point of the world, and how far the point is above the feet.
fn soft_ground_at(map: texture_2d<f32>, point: vec3f) -> vec2f {
    let at = (point.xz - frame.soft_ground.corner) / frame.soft_ground.size;
    let texel = textureSampleLevel(map, clamp_sampler, at, 0.0);
    return vec2(select(0.0, texel.x, all(at == saturate(at))), point.y - texel.y / max(texel.x, 1e-4));
}

// How far the ground has been trodden, from 0 to 1. Feet on a bridge leave what is under it alone.
fn trodden(point: vec3f) -> f32 {
    if frame.soft_ground.mud == 0.0 {
        return 0.0;
    }
    let mud = soft_ground_at(mud_map, point);
    let cell_metres = frame.soft_ground.size.x / f32(textureDimensions(mud_map).x);
    return mud.x * saturate(3.0 + cell_metres - abs(mud.y));
}
