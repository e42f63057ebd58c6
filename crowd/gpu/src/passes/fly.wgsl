// The twin of `Flight::advance` in fight/projectiles.rs.
//use cells reports sight

const FLIGHT_WORDS = 8u;

var<private> flight: FlightRecord;
// The first figure that it has met so far, and the part of its way at which it did.
var<private> victim: u32;
var<private> first_part: f32;

fn staged_point(first: u32) -> vec3f {
    return bitcast<vec3f>(vec3(staged[first], staged[first + 1u], staged[first + 2u]));
}

// `given.x` flights.
@compute @workgroup_size(BLOCK)
fn main(thread: Thread) {
    let index = index_of(thread);
    if index >= given.x {
        return;
    }
    let first = index * FLIGHT_WORDS;
    flight = FlightRecord(staged_point(first), staged_point(first + 3u), staged[first + 6u], staged[first + 7u]);
    let clearance = clearance_of(flight.start, flight.end);
    let is_free = clearance > 0.0 && holds(tick.level.ground, flight.end.xz)
        && is_open_area(between(flight.start.xz, flight.end.xz));
    let lands = !is_free && cut_short();

    victim = NONE;
    if flight.shooter != NONE && clearance <= tick.tallest {
        find_victim(clearance);
    }
    if lands || victim != NONE {
        report(REPORT_KIND_FLIGHT_END, index, victim, bitcast<vec3u>(flight.end), 0u);
    }
}

// Ends the flight at about its last point before it is cut, and says whether it is.
fn cut_short() -> bool {
    var near = flight.start;
    var far = flight.end;
    // The first turn tests the whole of it.
    for (var turn = 0u; turn <= SIGHT_BISECTIONS; turn++) {
        let middle = select((near + far) * 0.5, far, turn == 0u);
        if is_cut(near, middle) {
            far = middle;
        } else if turn == 0u {
            return false;
        } else {
            near = middle;
        }
    }
    flight.end = near;
    return true;
}

fn find_victim(clearance: f32) {
    first_part = FLOAT_MAX;
    let line = between(flight.start.xz, flight.end.xz);
    if clearance <= tick.tallest_common {
        var walk = slots_in(grown(line, tick.common_radius));
        for (var slot = next_slot(&walk); slot != NONE; slot = next_slot(&walk)) {
            meet(slot);
        }
    }
    if tick.has_giants == 0u {
        return;
    }
    let reach = grown(line, tick.max_radius);
    let cells = vec2(index_at(tick.cells, reach.xy), index_at(tick.cells, reach.zw) + 1u);
    for (var storey = 0u; storey <= tick.ceiling_count; storey++) {
        let giants = giants_of(cells + storey * tick.cells_per_storey);
        for (var giant = giants.x; giant < giants.y; giant++) {
            meet(giant_slot(giant));
        }
    }
}

fn meet(slot: u32) {
    let tag = sorted(COLUMN_TAG, slot);
    let group = tagged_group(tag);
    let way = flight.end - flight.start;
    let per_squared = fine_reciprocal(greater(dot(way.xz, way.xz), 1e-12));
    let feet = feet_in(slot) - flight.start;
    let along = dot(feet.xz, way.xz) * per_squared;
    let miss = way.xz * along - feet.xz;
    let room = group.radius * group.radius - dot(miss, miss);
    if room <= 0.0 || (tag & ID_MASK) == flight.shooter || group.side == flight.spared {
        return;
    }

    let half = sqrt(room * per_squared);
    let parts = vec2(greater(along - half, 0.0), lesser(along + half, 1.0));
    let heights = parts * way.y - feet.y;
    let is_level = lesser(heights.x, heights.y) < group.height * scale_of(hash(tag & ID_MASK)) && any(heights > vec2(0.0));
    if parts.x <= parts.y && is_level && parts.x < first_part {
        first_part = parts.x;
        victim = slot;
    }
}
