// The twin of tiles.rs and pieces.rs. A box is an area, and an edge is its two ends.
//use stores grid

// The tables of `tick.level.walls`.
const FLOOR_WALLS = 0u;
const FIXED_EDGES = 1u;
const BOXES = 3u;

fn copies_in(table: TileTable, tile: u32) -> vec2u {
    if table.has_any == 0u {
        return vec2(0u);
    }
    return vec2(word_at(table.starts + tile), word_at(table.starts + tile + 1u));
}

fn copies_at(table: TileTable, point: vec2f) -> vec2u {
    if table.has_any == 0u {
        return vec2(0u);
    }
    return copies_in(table, index_at(table.grid, point));
}

fn piece_of(table: TileTable, copy: u32) -> vec4f {
    let addresses = table.numbers + copy;
    return vec4(float_at(addresses.x), float_at(addresses.y), float_at(addresses.z), float_at(addresses.w));
}

fn box_offset(area: vec4f, point: vec2f) -> vec2f {
    return point - nearest_in(area, point);
}

fn edge_offset(edge: vec4f, point: vec2f) -> vec2f {
    let along = edge.zw - edge.xy;
    let towards = point - edge.xy;
    let part = dot(towards, along) * fine_reciprocal(greater(dot(along, along), 1e-12));
    return towards - along * clamped(part, 0.0, 1.0);
}

fn side_of(edge: vec4f, point: vec2f) -> f32 {
    return (edge.z - edge.x) * (point.y - edge.y) - (edge.w - edge.y) * (point.x - edge.x);
}

fn crosses(a: vec4f, b: vec4f) -> bool {
    return meets(between(a.xy, a.zw), between(b.xy, b.zw))
        && side_of(a, b.xy) * side_of(a, b.zw) <= 0.0
        && side_of(b, a.xy) * side_of(b, a.zw) <= 0.0;
}

// Whether an obstacle is in the way of a body between two heights.
fn is_level_with(label: u32, body: vec2f) -> bool {
    if tick.level.have_heights == 0u {
        return true;
    }
    let row = min(label, tick.level.fence_row);
    return body.x < float_at(tick.level.tops + row) && float_at(tick.level.bottoms + row) < body.y;
}

fn is_open_at(point: vec2f) -> bool {
    return word_at(tick.level.open_tiles + index_at(tick.level.tiles, point)) == 1u;
}
