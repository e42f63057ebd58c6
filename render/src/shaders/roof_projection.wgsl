// Where things fall in the map of roofs, which holds the highest scenery round the eye as a shadow map would.
//use frame

// Its depths are measured from this far above its centre.
const ROOF_METRES = 2048.0;

// A point's texel, 1, and its depth in metres.
fn to_roof_map(position: vec3f) -> vec4f {
    let offset = position - frame.roofs.centre;
    return vec4(offset.xz / frame.roofs.texel_metres + f32(ROOF_SIDE / 2u), 1.0, ROOF_METRES - offset.y);
}
