// The twin of sight.rs, with the tests of a line that surfaces.rs, mesh.rs, obstacles.rs and outline.rs make.
//use floors

fn is_open_area(area: vec4f) -> bool {
    var walk = cells_in(tick.level.tiles, area);
    for (var tile = next_cell(tick.level.tiles, &walk); tile != NONE; tile = next_cell(tick.level.tiles, &walk)) {
        if word_at(tick.level.open_tiles + tile) != 1u {
            return false;
        }
    }
    return true;
}

// How far a short line is above every floor about it, at the least.
fn clearance_of(start: vec3f, end: vec3f) -> f32 {
    var top = -FLOAT_MAX;
    var walk = cells_in(tick.level.tiles, between(start.xz, end.xz));
    for (var tile = next_cell(tick.level.tiles, &walk); tile != NONE; tile = next_cell(tick.level.tiles, &walk)) {
        top = greater(top, float_at(tick.level.tile_tops + tile));
    }
    return lesser(start.y, end.y) - top;
}

fn is_in_sight(start: vec3f, end: vec3f) -> bool {
    if !holds(tick.level.ground, start.xz) || !holds(tick.level.ground, end.xz) {
        return false;
    }
    let count = u32(length(start.xz - end.xz) * fine_reciprocal(SIGHT_STRETCH_METRES)) + 1u;
    let stretch = (end - start) * fine_reciprocal(f32(count));
    // The first stretch has no length: it tests the start itself.
    var near = start;
    for (var part = 0u; part <= count; part++) {
        let far = select(start + stretch * f32(part), end, part == count);
        if is_cut(near, far) {
            return false;
        }
        near = far;
    }
    return true;
}

fn is_cut(start: vec3f, end: vec3f) -> bool {
    return end.y < relief_at(end.xz).x
        || pierces_mesh(start, end)
        || (!is_open_area(between(start.xz, end.xz)) && (crosses_obstacle(start, end) || is_in_obstacle(end)));
}

fn corner_of(triangle: u32, corner: u32) -> vec3f {
    let address = tick.level.triangles + 9u * triangle + 3u * corner;
    return vec3(float_at(address), float_at(address + 1u), float_at(address + 2u));
}

fn pierces_mesh(start: vec3f, end: vec3f) -> bool {
    if tick.level.has_mesh == 0u {
        return false;
    }
    let least = select(end, start, start < end);
    let most = select(end, start, end < start);
    let nodes = load_bvh_record(tick.level.bvh, 0u).next;
    var index = 0u;
    while index < nodes {
        let node = load_bvh_record(tick.level.bvh, index);
        if any(node.least > most) || any(least > node.most) {
            index = node.next;
            continue;
        }
        index++;
        for (var triangle = node.triangles.x; triangle < node.triangles.y; triangle++) {
            let a = corner_of(triangle, 0u);
            let b = corner_of(triangle, 1u);
            let c = corner_of(triangle, 2u);
            let is_apart = any((a > most) & (b > most) & (c > most)) || any((a < least) & (b < least) & (c < least));
            if !is_apart && pierces(end - start, a - start, b - start, c - start) {
                return true;
            }
        }
    }
    return false;
}

// The corners are measured from the line's start.
fn pierces(along: vec3f, a: vec3f, b: vec3f, c: vec3f) -> bool {
    let parts = vec3(dot3(along, cross(b, c)), dot3(along, cross(c, a)), dot3(along, cross(a, b)));
    let whole = parts.x + parts.y + parts.z;
    let side = select(1.0, -1.0, whole < 0.0);
    let reached = dot3(a, cross(b, c)) * side;
    return whole != 0.0 && reached >= 0.0 && reached <= abs(whole)
        && all(parts * side >= vec3(-EDGE_TOLERANCE * abs(whole)));
}

fn stops_sight(label: u32, y: f32) -> bool {
    if label == OBSTACLES_FENCE || !is_level_with(label, vec2(y)) {
        return false;
    }
    return label >= tick.level.sight_top_count || y < float_at(tick.level.sight_tops + label);
}

// One of the four sides of a box, in the order of its corners.
fn box_side(area: vec4f, side: u32) -> vec4f {
    switch side {
        case 0u: { return area.xyzy; }
        case 1u: { return area.zyzw; }
        case 2u: { return area.zwxw; }
        default: { return area.xwxy; }
    }
}

fn crosses_obstacle(start: vec3f, end: vec3f) -> bool {
    let line = vec4(start.xz, end.xz);
    for (var kind = FIXED_EDGES; kind <= BOXES; kind++) {
        let table = tick.level.walls[kind];
        var walk = cells_in(table.grid, between(line.xy, line.zw));
        for (var tile = next_cell(table.grid, &walk); tile != NONE; tile = next_cell(table.grid, &walk)) {
            let copies = copies_in(table, tile);
            for (var copy = copies.x; copy < copies.y; copy++) {
                let piece = piece_of(table, copy);
                for (var index = 0u; index < select(1u, 4u, kind == BOXES); index++) {
                    let side = select(piece, box_side(piece, index), kind == BOXES);
                    if !crosses(side, line) {
                        continue;
                    }
                    let before = abs(side_of(side, line.xy));
                    let apart = greater(before + abs(side_of(side, line.zw)), 1e-12);
                    let y = start.y + (end.y - start.y) * before * fine_reciprocal(apart);
                    if stops_sight(word_at(table.labels + copy), y) {
                        return true;
                    }
                }
            }
        }
    }
    return false;
}

fn is_in_obstacle(point: vec3f) -> bool {
    for (var kind = FIXED_EDGES; kind <= BOXES; kind++) {
        let table = tick.level.walls[kind];
        let copies = copies_at(table, point.xz);
        for (var copy = copies.x; copy < copies.y; copy++) {
            let piece = piece_of(table, copy);
            let touches = encloses(between(piece.xy, piece.zw), point.xz) && (kind == BOXES || side_of(piece, point.xz) == 0.0);
            if touches && stops_sight(word_at(table.labels + copy), point.y) {
                return true;
            }
        }
    }

    // The loose outlines follow the fixed ones that are filed here.
    let fixed = copies_at(tick.level.outline_tiles, point.xz);
    for (var copy = fixed.x; copy < fixed.y + tick.level.loose_count; copy++) {
        let label = word_at(select(tick.level.loose + copy - fixed.y, tick.level.outline_tiles.labels + copy, copy < fixed.y));
        if outline_contains(label, point.xz) && stops_sight(label, point.y) {
            return true;
        }
    }
    return false;
}

fn outline_contains(label: u32, point: vec2f) -> bool {
    const RECORD_WORDS = 6u;
    let offset = word_at(tick.level.outlines + label);
    if offset == NONE {
        return false;
    }
    let outline = load_outline_record(tick.level.outlines + offset, 0u);
    if !encloses(outline.bounds, point) {
        return false;
    }
    let starts = tick.level.outlines + offset + RECORD_WORDS;
    let band = min(u32((point.y - outline.bounds.y) * outline.bands_per_metre), outline.bands - 1u);
    var is_inside = false;
    for (var index = word_at(starts + band); index < word_at(starts + band + 1u); index++) {
        let address = starts + outline.bands + 1u + 4u * index;
        let edge = vec4(float_at(address), float_at(address + 1u), float_at(address + 2u), float_at(address + 3u));
        let ends_beyond = edge.w > point.y;
        if (edge.y > point.y) != ends_beyond && (side_of(edge, point) > 0.0) == ends_beyond {
            is_inside = !is_inside;
        }
    }
    return is_inside;
}
