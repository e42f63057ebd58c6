// The twin of grid.rs and rect.rs. An area is its least corner and then its greatest.
//use math

fn cell_at(grid: Grid, point: vec2f) -> vec2u {
    let along = (point - grid.origin) * grid.cells_per_metre;
    return vec2(
        truncated(clamped(along.x, 0.0, f32(grid.columns - 1u))),
        truncated(clamped(along.y, 0.0, f32(grid.rows - 1u))),
    );
}

fn index_at(grid: Grid, point: vec2f) -> u32 {
    let cell = cell_at(grid, point);
    return cell.y * grid.columns + cell.x;
}

fn corner_at(grid: Grid, point: vec2f) -> vec2f {
    return vec2f(cell_at(grid, point)) * grid.cell_metres + grid.origin;
}

// A walk over the cells that an area reaches, row by row.
struct CellWalk {
    first: vec2u,
    last: vec2u,
    cell: vec2u,
}

fn cells_in(grid: Grid, area: vec4f) -> CellWalk {
    let first = cell_at(grid, area.xy);
    return CellWalk(first, cell_at(grid, area.zw), first);
}

// The next index, or `NONE`.
fn next_cell(grid: Grid, walk: ptr<function, CellWalk>) -> u32 {
    let cell = (*walk).cell;
    (*walk).cell = select(vec2(cell.x + 1u, cell.y), vec2((*walk).first.x, cell.y + 1u), cell.x >= (*walk).last.x);
    return select(cell.y * grid.columns + cell.x, NONE, cell.y > (*walk).last.y);
}

fn between(a: vec2f, b: vec2f) -> vec4f {
    return vec4(lesser2(a, b), greater2(a, b));
}

fn grown(area: vec4f, margin: f32) -> vec4f {
    return vec4(area.xy - margin, area.zw + margin);
}

fn meets(a: vec4f, b: vec4f) -> bool {
    return all(a.xy <= b.zw) && all(b.xy <= a.zw);
}

fn holds(area: vec4f, point: vec2f) -> bool {
    return meets(area, point.xyxy);
}

// Whether a point is within an area, and not on its side.
fn encloses(area: vec4f, point: vec2f) -> bool {
    return all(area.xy < point) && all(point < area.zw);
}

fn nearest_in(area: vec4f, point: vec2f) -> vec2f {
    return lesser2(greater2(point, area.xy), area.zw);
}
