// Reads the map of roofs.
//use roof_projection

@group(1) @binding(BINDING_ROOFS) var<storage> roofs: array<u32>;

// Less than this above a point may be the slope that it is on.
const HEADROOM_METRES = 0.8;

fn is_under_roof(position: vec3f) -> bool {
    let at = to_roof_map(position);
    let texel = vec2u(clamp(at.xy, vec2(0.0), vec2(f32(ROOF_SIDE - 1u))));
    return ~roofs[texel.y * ROOF_SIDE + texel.x] < bitcast<u32>(max(at.w - HEADROOM_METRES, 0.0));
}

// How far a surface is kept dry, from 0 to 1. Rain blows in under eaves, and past anything narrow.
fn shelter(position: vec3f, normal: vec3f) -> f32 {
    let clear = position + normal * 0.5;
    let near = saturate(5.0 - 5.0 * length(clear.xz) / frame.roofs.reach_metres);
    if near == 0.0 || !is_under_roof(clear) {
        return 0.0;
    }
    var covered = 0.0;
    for (var tap = 0u; tap < 8u; tap++) {
        let offset = 0.7 * in_disc(vec2((f32(tap) + 0.5) / 8.0, f32(tap) * 0.618034));
        covered += f32(is_under_roof(clear + vec3(offset.x, 0.0, offset.y))) / 8.0;
    }
    return near * saturate(2.0 * covered - 1.0);
}
