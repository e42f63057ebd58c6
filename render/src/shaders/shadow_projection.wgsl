// Where things fall in the shadow maps. The maps are the sun's cascades, then six for each cube.
//
// There are two layers of them. The scenery's is kept from frame to frame, and the crowd's is not.
// A texel holds the complement of a depth's bits, so that 0 is empty and the greatest is nearest.
//use frame

// The sun's depths are measured from this far towards it.
const SUN_METRES = 2048.0;
// A lamp's own housing, and whatever else is this close to it, casts no shadow.
const LAMP_CLEARANCE_METRES = 0.35;
// Each face of a cube sees this many texels past its edges, so that a filter never leaves it.
const CUBE_BORDER = 2.0;

fn map_side(map: u32) -> u32 {
    return select(frame.cube_side, frame.cascade_side, map < CASCADES);
}

fn map_start(map: u32) -> u32 {
    let cascades = min(map, CASCADES);
    return cascades * frame.cascade_side * frame.cascade_side + (map - cascades) * frame.cube_side * frame.cube_side;
}

fn cube_focal() -> f32 {
    return f32(frame.cube_side) / 2.0 - CUBE_BORDER;
}

fn cube_map(cube: u32, face: u32) -> u32 {
    return CASCADES + cube * 6u + face;
}

// Right-handed axes whose last looks out through a face.
fn in_face(offset: vec3f, face: u32) -> vec3f {
    let turned = select(select(offset, offset.zxy, face / 2u == 1u), offset.yzx, face / 2u == 0u);
    return turned * select(vec3(1.0), vec3(-1.0, 1.0, -1.0), face % 2u == 1u);
}

fn face_towards(offset: vec3f) -> u32 {
    let size = abs(offset);
    let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    return axis * 2u + u32(offset[axis] < 0.0);
}

// A point's texel times w, then w, then its depth in metres.
fn to_map(map: u32, position: vec3f) -> vec4f {
    let middle = f32(map_side(map)) / 2.0;
    if map < CASCADES {
        let offset = (position - frame.cascades[map].centre) * mat3x3(frame.sun_x, frame.sun_y, frame.towards_sun);
        return vec4(offset.xy / frame.cascades[map].texel_metres + middle, 1.0, SUN_METRES - offset.z);
    }
    let offset = in_face(position - frame.cubes[(map - CASCADES) / 6u].position, (map - CASCADES) % 6u);
    return vec4(offset.xy * cube_focal() + middle * offset.z, offset.z, offset.z);
}

// How far a figure's stand-in may stray in a map with texels of this size.
fn caster_error(texel_metres: f32) -> f32 {
    return max(1.5 * texel_metres, 0.022);
}

// `source` is a cascade, or past those a cube.
fn has_crowd(source: u32) -> bool {
    return (frame.crowd_maps >> source) % 2u == 1u;
}

// Falls from 1 to 0 as the shadow distance nears.
fn within_shadow_distance(position: vec3f) -> f32 {
    return saturate((frame.shadow_metres - length(position)) / max(0.2 * frame.shadow_metres, 1e-3));
}

// Falls from 1 to 0 as the last cascade ends.
fn within_cascades(position: vec3f) -> f32 {
    return 1.0 - smoothstep(0.55, 0.9, length(position) / frame.cascades[CASCADES - 1u].reach_metres);
}

// The ring about the eye that a figure stands in. Those of the first few rings are traced.
fn ring_of(position: vec3f) -> u32 {
    return u32(min(length(position) / (frame.shadow_metres + CASTER_MARGIN_METRES), 1.0) * f32(REACH_RINGS));
}
