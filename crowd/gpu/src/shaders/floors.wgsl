// The twin of point_index.rs, floors.rs, relief.rs and slabs.rs: what a figure stands on.
//use pieces

struct Footing {
    on_mesh: bool,
    height: f32,
    slope: vec2f,
    grade: vec2f,
    leaf: u32,
}

// The leaf at a point, of the index whose tables are at two addresses.
fn leaf_at(roots: u32, branches: u32, point: vec2f, y: f32) -> u32 {
    var entry = word_at(roots + index_at(tick.level.squares, point));
    if entry < POINT_INDEX_TABLE {
        return entry;
    }
    const LAST = f32(CELLS_ACROSS - 1u);
    let local = point - corner_at(tick.level.squares, point);
    let cells = local * (1.0 / (f32(CELL) * SAMPLE_METRES));
    let cell = truncated(clamped(cells.y, 0.0, LAST)) * CELLS_ACROSS + truncated(clamped(cells.x, 0.0, LAST));
    while entry >= POINT_INDEX_TABLE {
        let branch = branches + (entry & POINT_INDEX_PLACE);
        var child = cell;
        if entry >= POINT_INDEX_HEIGHT {
            var measure = y;
            if entry >= POINT_INDEX_LINE {
                measure = dot(unpack(word_at(branch + 3u), NORMAL_UNIT), local);
            }
            child = select(1u, 2u, float_at(branch) < measure);
        }
        entry = word_at(branch + child);
    }
    return entry;
}

// The height of the relief in x, and its slope in y and z.
fn relief_at(point: vec2f) -> vec3f {
    let relief = tick.level.relief;
    if relief.columns == 0u {
        return vec3(0.0);
    }
    let offset = point - relief.origin;
    let along = lesser2(greater2(offset * relief.squares_per_metre, vec2(0.0)), relief.squares);
    let square = vec2i(lesser2(along, relief.squares - 1.0));
    let fraction = along - vec2f(square);

    let corner = relief.heights + u32(square.y) * relief.columns + u32(square.x);
    let first = float_at(corner);
    let last = float_at(corner + relief.columns + 1u);
    var rise = vec2(last - float_at(corner + relief.columns), float_at(corner + relief.columns) - first);
    if fraction.y < fraction.x {
        rise = vec2(float_at(corner + 1u) - first, last - float_at(corner + 1u));
    }
    let squares_per_metre = select(relief.squares_per_metre, vec2(0.0), (offset < vec2(0.0)) | (offset > relief.size));
    return vec3(first + rise.x * fraction.x + rise.y * fraction.y, rise * squares_per_metre);
}

fn footing_at(mobility: u32, point: vec2f, y: f32) -> Footing {
    var footing = Footing();
    if tick.level.is_flat != 0u {
        return footing;
    }
    let squares = tick.level.squares;
    let roots = tick.level.floor_roots + mobility * squares.columns * squares.rows;
    footing.leaf = leaf_at(roots, tick.level.floor_branches, point, y);
    if footing.leaf != NOTHING {
        let at_corner = float_at(tick.level.floor_heights + footing.leaf);
        footing.on_mesh = at_corner < FLOAT_MAX;
        footing.slope = unpack(word_at(tick.level.floor_slopes + footing.leaf), SLOPE_UNIT);
        footing.height = at_corner + dot(footing.slope, point - corner_at(squares, point));
        footing.grade = unpack(word_at(tick.level.floor_grades + footing.leaf), SLOPE_UNIT);
    }
    if tick.level.relief.columns != 0u && !footing.on_mesh {
        footing.grade = relief_at(point).yz;
    }
    return footing;
}

fn height_after(footing: Footing, moved: vec2f, point: vec2f) -> f32 {
    var base = footing.height + dot(footing.slope, moved);
    if tick.level.has_mesh == 0u || !footing.on_mesh {
        base = relief_at(point).x;
    }

    var height = base;
    if base > -BELOW_METRES {
        let slabs = tick.level.ground_slabs;
        let copies = copies_at(slabs, point);
        for (var copy = copies.x; copy < copies.y; copy++) {
            height = greater(kerb(piece_of(slabs, copy), point, base, float_at(slabs.labels + copy)), height);
        }
    }
    let slabs = tick.level.floor_slabs;
    let copies = copies_at(slabs, point);
    for (var copy = copies.x; copy < copies.y; copy++) {
        let label = word_at(slabs.labels + copy);
        if float_at(tick.level.slab_floors + label) < base {
            height = greater(kerb(piece_of(slabs, copy), point, base, float_at(tick.level.slab_tops + label)), height);
        }
    }
    return height;
}

fn kerb(slab: vec4f, point: vec2f, base: f32, top: f32) -> f32 {
    let offset = abs(box_offset(slab, point));
    return base + (top - base) * ramp(greater(offset.x, offset.y), KERB_METRES, -1.0 / KERB_METRES);
}
