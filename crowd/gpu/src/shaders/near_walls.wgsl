// The twin of near_walls.rs, with the walks over the walls that level/mod.rs and obstacles.rs make.
//use pieces

// A body, and the walls around it.
struct NearWalls {
    position: vec2f,
    // Of its feet and of its head.
    heights: vec2f,
    leaf: u32,
    radius: f32,
    clearance: f32,
    away: vec2f,
    total: f32,
}

// The pieces of one of the tables of walls that a body may feel.
fn wall_copies(near: NearWalls, table: u32) -> vec2u {
    if table == FLOOR_WALLS {
        return copies_in(tick.level.walls[table], near.leaf);
    }
    return copies_at(tick.level.walls[table], near.position);
}

fn is_on_its_floor(near: NearWalls, table: u32, copy: u32) -> bool {
    return table == FLOOR_WALLS || tick.level.have_heights == 0u
        || is_level_with(word_at(tick.level.walls[table].labels + copy), near.heights);
}

fn wall_offset(near: NearWalls, table: u32, copy: u32) -> vec2f {
    let piece = piece_of(tick.level.walls[table], copy);
    if table == BOXES {
        return box_offset(piece, near.position);
    }
    return edge_offset(piece, near.position);
}

fn closeness(near: NearWalls, metres: f32) -> f32 {
    return ramp(metres - near.radius, COMFORT_METRES, -1.0 / COMFORT_METRES);
}

fn feel(near: ptr<function, NearWalls>, table: u32) {
    if tick.level.walls[table].has_any == 0u {
        return;
    }
    let copies = wall_copies(*near, table);
    for (var copy = copies.x; copy < copies.y; copy++) {
        if is_on_its_floor(*near, table, copy) {
            let offset = wall_offset(*near, table, copy);
            let squared = dot(offset, offset);
            let inverse = inverse_sqrt(squared);
            let part = closeness(*near, squared * inverse);
            (*near).away += offset * (part * inverse);
            (*near).total += part;
            (*near).clearance = lesser(squared * inverse, (*near).clearance);
        }
    }
    // Edges count as one.
    if table != BOXES && (*near).total > 0.0 {
        let inverse = inverse_sqrt(dot((*near).away, (*near).away));
        let part = lesser(closeness(*near, (*near).clearance) * inverse, 1.0);
        (*near).away *= part;
        (*near).total *= part;
    }
}

fn walls_around(radius: f32, leaf: u32, position: vec2f, heights: vec2f) -> NearWalls {
    var near = NearWalls(position, heights, leaf, radius, radius + COMFORT_METRES, vec2(0.0), 0.0);
    feel(&near, FLOOR_WALLS);
    feel(&near, FIXED_EDGES);
    feel(&near, FIXED_EDGES + 1u);
    feel(&near, BOXES);
    return near;
}

fn slide(near: NearWalls, wanted: vec2f) -> vec2f {
    var moved = wanted;
    let room = greater(near.clearance - near.radius - 0.001, 0.0);
    if dot(moved, moved) >= room * room {
        // The boxes come first, and the walls of the floor last.
        for (var turn = 0u; turn <= BOXES; turn++) {
            let table = select(turn, BOXES - turn, turn % BOXES == 0u);
            let copies = wall_copies(near, table);
            for (var copy = copies.x; copy < copies.y; copy++) {
                let offset = wall_offset(near, table, copy);
                let squared = dot(offset, offset);
                let inverse = inverse_sqrt(squared);
                let normal = offset * inverse;
                let depth = near.radius - squared * inverse - dot(moved, normal);
                if depth > 0.0 && is_on_its_floor(near, table, copy) {
                    moved += normal * depth;
                }
            }
        }
        if may_pinch(near, moved) && enters_a_wall(near, moved) {
            moved = vec2(0.0);
        }
    }
    return limited(moved, lesser(near.clearance * SAFE_FRACTION, MAX_STEP_METRES));
}

fn may_pinch(near: NearWalls, moved: vec2f) -> bool {
    let room = greater(near.clearance - near.radius, 0.0);
    return dot(near.away, near.away) < near.total * near.total * (OPPOSED * OPPOSED)
        && room * room < dot(moved, moved)
        && near.radius * (1.0 - WEDGED_RADII) < near.clearance;
}

fn enters_a_wall(near: NearWalls, moved: vec2f) -> bool {
    for (var table = 0u; table <= BOXES; table++) {
        let copies = wall_copies(near, table);
        for (var copy = copies.x; copy < copies.y; copy++) {
            let offset = wall_offset(near, table, copy);
            let squared = dot(offset, offset);
            let inverse = inverse_sqrt(squared);
            let room = greater(squared * inverse - near.radius + PINCH_METRES, 0.0);
            if dot(moved, offset) * inverse + room < 0.0 && is_on_its_floor(near, table, copy) {
                return true;
            }
        }
    }
    return false;
}
