// The twin of step.rs and posts.rs. It also counts the jumps for audit.rs, while it has both places at hand.
//use animation cells pursue steer

@group(1) @binding(STORE_POSTS) var<storage, read_write> posts: array<vec2f>;

// A figure, part of the way through its step.
struct Stepping {
    slot: u32,
    figure: Figure,
    state_row: u32,
    steering: u32,
    speed: f32,
    footing: Footing,
    walls: NearWalls,
    route: RouteSample,
    shove: vec2f,
}

var<private> own: Stepping;

// For a crowd in which it never matters to a figure who its neighbours are.
@compute @workgroup_size(BLOCK)
fn alike(thread: Thread) {
    step_figure(index_of(thread), true);
}

@compute @workgroup_size(BLOCK)
fn unlike(thread: Thread) {
    step_figure(index_of(thread), false);
}

fn step_figure(slot: u32, are_alike: bool) {
    if slot >= tick.slots {
        return;
    }
    let before = figure_of(sorted_row(slot));
    let group = group_record(before.group);
    let state_row = group.first_state_row + before.state;
    let state = state_record(state_row);
    let id_hash = hash(before.id);
    let speed = state.least_speed + state.speed_range * (f32((id_hash >> 8u) & 0xffu) * (1.0 / 255.0));
    let footing = footing_at(group.mobility, before.position, before.y);
    let walls = walls_around(group.radius, footing.leaf, before.position, vec2(before.y, before.y + group.headroom));
    own = Stepping(slot, before, state_row, state.steering, speed, footing, walls, no_route(), vec2(0.0));

    if tick.steers != 0u {
        find_route(state, are_alike);
        apply_steering(are_alike);
    }
    let moved = slide(walls, own.figure.velocity * tick.rates.seconds + own.shove);
    own.figure.position += moved;
    let gait = gait_of(state, id_hash);
    face(gait);
    animate(gait, id_hash, moved);

    var row = row_of(own.figure, sort_cell(own.figure.position, own.figure.y));
    for (var column = 0u; column < COLUMN_COUNT; column++) {
        current[at(column, slot)] = row[column];
    }
    // By its bits, so that no compiler can take it for granted that it is a number.
    let along = own.figure.position - before.position;
    let squared = dot(along, along) + (own.figure.y - before.y) * (own.figure.y - before.y);
    if bitcast<u32>(squared) >= bitcast<u32>(JUMP_METRES * JUMP_METRES) {
        atomicAdd(&counters[COUNTER_JUMPS], 1u);
    }
}

fn find_route(state: StateRecord, are_alike: bool) {
    var obeys = false;
    if !are_alike && tick.has_orders != 0u {
        let squad = (badge_in(own.slot) & BADGE_DESTINATION) - DESTINATION_FIRST_SQUAD;
        obeys = squad < DESTINATION_MAX_SQUADS + 2u && has(own.steering, STEERING_OBEYS);
    }
    if obeys {
        own.steering = STEERING_GOAL;
        own.speed = state.ordered_speed;
    }
    var route = route_of(Follower(own.slot, own.figure, own.state_row, own.steering, obeys, own.speed, own.walls.away));
    note_arrival(route);

    if obeys {
        route = ordered_route(own.figure, own.speed);
    }
    if tick.has_targets != 0u || tick.have_attacks != 0u {
        pursue(watcher_of(own.slot, own.figure), own.steering, state.faced, &route);
    }
    own.route = route;
}

fn note_arrival(route: RouteSample) {
    let seeks = (own.steering & STEERING_GOAL) != STEERING_GOAL;
    let had_arrived = has(own.figure.flags, FLAG_ARRIVED);
    let had_no_route = has(own.figure.flags, FLAG_NO_ROUTE);
    let has_no_route = has(route.ending, ENDING_NO_ROUTE);
    let is_there = route.left < ARRIVAL_METRES.x;
    let arrived = is_there || (had_arrived && (!seeks || route.left < ARRIVAL_METRES.y));
    own.figure.flags = with_flag(own.figure.flags, FLAG_ARRIVED, arrived);
    own.figure.flags = with_flag(own.figure.flags, FLAG_NO_ROUTE, has_no_route || (had_no_route && !seeks));

    let is_news = is_there && (!had_arrived || has(goal_record(route.ending & ENDING_PLACE).manner, MANNER_EXIT));
    if is_news || (has_no_route && !had_no_route) {
        append(COUNTER_ARRIVALS, SCRATCH_COLUMN_NEWS_SLOTS, own.slot, route.ending);
    }
}

fn apply_steering(are_alike: bool) {
    var sums = sums_in(own.slot);
    let stands = has(own.steering, STEERING_STANDS);
    var has_right_of_way = false;
    if !are_alike {
        has_right_of_way = has(random_word(tick.turn_random, badge_in(own.slot) & BADGE_DESTINATION), 1u << 16u);
        keep_post(stands && sums.strangers > 0.0);
        sums.fellow_rests = sums.fellow_rests && tick.goals_have_moved == 0u;
        if own.route.keeps_rank && sums.strangers <= 0.0 {
            let part = greater(sums.weight - RANK_WEIGHT, 0.0) * reciprocal(greater(sums.weight, RANK_WEIGHT));
            sums.weight *= part;
            sums.lean *= part;
        }
    }

    let skin = own.walls.radius * (2.0 * (CONTACT_RADII - 1.0));
    let whims = random_word(tick.whims_random, own.figure.id);
    let intent = intent_of(Steerer(own.route, sums, own.walls, skin, own.speed, own.figure.velocity, stands, has_right_of_way, whims));
    if !are_alike {
        own.figure.flags = with_flag(own.figure.flags, FLAG_RESTS, intent.rests);
    }
    var wanted = intent.walking * own.speed;
    if tick.level.is_flat == 0u {
        wanted *= pace_on_slope(dot(own.footing.grade, own.route.direction));
    }
    own.figure.velocity += (wanted - own.figure.velocity) * keep(!has(own.steering, STEERING_COASTS), tick.rates.reaction);
    own.shove = shoved(sums, skin) * (-own.route.firmness + 1.0);
}

// Remembers where it stands as it begins to give way, and leads it back there once it need not.
fn keep_post(gives_way: bool) {
    let is_displaced = has(own.figure.flags, FLAG_DISPLACED);
    if gives_way && !is_displaced {
        own.figure.flags |= FLAG_DISPLACED;
        posts[own.figure.id] = own.figure.position;
    }
    if gives_way || !is_displaced {
        return;
    }
    let towards = direction_and_length(posts[own.figure.id] - own.figure.position);
    if towards.z < RETURN_METRES.x || towards.z > RETURN_METRES.y {
        own.figure.flags &= ~FLAG_DISPLACED;
    } else {
        own.route.direction = towards.xy;
        own.route.eagerness = clamped(towards.z * RETURN_PACE.y, RETURN_PACE.x, RETURN_PACE.y);
    }
}

fn shoved(sums: NeighbourSums, skin: f32) -> vec2f {
    let push = length(sums.push);
    let metres = lesser(greater(push - skin, 0.0) * YIELD, tick.rates.max_shove_metres);
    let overcrowding = greater(density_of(sums.weight) * (1.0 / OVERCROWDED_DENSITY), 1.0);
    return sums.push * (metres * reciprocal(greater(push, skin) * overcrowding));
}

fn face(gait: GaitRecord) {
    const STILL = TURNING_SPEED.x * TURNING_SPEED.x;
    const MOVING = TURNING_SPEED.y * TURNING_SPEED.y;
    let faces = dot(own.route.facing, own.route.facing) > 0.0;
    let way = select(own.figure.velocity + own.shove * tick.rates.ticks_per_second, own.route.facing, faces);
    let off = low_i16(rounded(heading(way) * FULL_TURN) - select(gait.heading, 0u, faces) - own.figure.yaw);
    let readiness = ramp(dot(way, way), STILL, 1.0 / (MOVING - STILL));
    let turn = clamped(off * tick.rates.turning, -tick.rates.max_turn, tick.rates.max_turn);
    own.figure.yaw += rounded(turn * select(readiness, FACING_HASTE, faces));
}

fn animate(gait: GaitRecord, id_hash: u32, moved: vec2f) {
    let metres = length(moved);
    let climb = lesser(metres * CLIMB_PER_METRE + CLIMB_METRES, MAX_CLIMB_METRES);
    let height = height_after(own.footing, moved, own.figure.position);
    own.figure.y = lesser(greater(height, own.figure.y - climb), own.figure.y + climb);
    own.figure.phase = min(own.figure.phase + phase_stride(gait, id_hash, metres), gait.last_phase);
    own.figure.age = min(own.figure.age + 1u, MAX_AGE_TICKS);
}
