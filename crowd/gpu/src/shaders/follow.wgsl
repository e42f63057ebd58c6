// The twin of follow.rs, and of the lanes' part of route/field.rs.
//use currents goals neighbours

struct RouteSample {
    direction: vec2f,
    eagerness: f32,
    firmness: f32,
    wanders: bool,
    is_inside: bool,
    keeps_rank: bool,
    facing: vec2f,
    left: f32,
    ending: u32,
}

struct Follower {
    slot: u32,
    figure: Figure,
    state_row: u32,
    steering: u32,
    obeys: bool,
    speed: f32,
    from_walls: vec2f,
}

fn no_route() -> RouteSample {
    var route = RouteSample();
    route.left = FOLLOW_FAR_METRES;
    return route;
}

fn braking(metres: f32, speed: f32) -> f32 {
    return clamped(metres * reciprocal(greater(speed, 0.01) * BRAKING_SECONDS), 0.0, 1.0);
}

fn course_of(follower: Follower) -> f32 {
    return turns_of(follower.figure.yaw + gait_of(state_record(follower.state_row), hash(follower.figure.id)).heading);
}

fn route_of(follower: Follower) -> RouteSample {
    var route = no_route();
    route.wanders = has(follower.steering, STEERING_WANDERS);
    var strays = route.wanders;
    let field = load_route_record(tick.routes, follower.state_row);
    if !follower.obeys && field.roots != NONE {
        let is_lost = follow(follower, field, &route);
        strays = strays || (is_lost && has(follower.steering, STEERING_FLEES));
        route.wanders = route.wanders || strays;
    }
    if tick.currents != NONE && has(follower.steering, STEERING_WANDERS) {
        let way = carry(follower.figure.id, follower.figure.position);
        route.direction = way.xy;
        route.eagerness = way.z;
    } else if strays {
        let curve = high_i16(random_word(tick.wander_random, follower.figure.id)) * (WANDER_TURNS / 32768.0);
        route.direction = direction(course_of(follower) + curve);
        route.eagerness = 1.0;
    }
    return route;
}

// Fills in the route, and says whether it has nothing to tell.
fn follow(follower: Follower, field: RouteRecord, route: ptr<function, RouteSample>) -> bool {
    let position = follower.figure.position;
    let probe = position + follower.from_walls * FOLLOW_PROBE_METRES;
    let node = leaf_at(field.roots, field.branches, probe, follower.figure.y);
    let aim = word_at(field.aims + node);
    var way = unpack(aim & ~(AIM_POINT | AIM_ENDS), AIM_UNIT_METRES);
    if has(aim, AIM_POINT) {
        way -= position - corner_at(tick.level.tiles, probe);
    }
    let along = direction_and_length(way);
    (*route).direction = along.xy;
    (*route).eagerness = keep(aim != 0u, 1.0);
    if node == NOTHING {
        (*route).direction = direction(course_of(follower));
        (*route).eagerness = GROPING_PACE;
    }

    let flees = has(follower.steering, STEERING_FLEES);
    if has(aim, AIM_ENDS) {
        let ending = word_at(field.endings + node);
        let in_sight = has(ending, ENDING_IN_SIGHT);
        let has_no_route = has(ending, ENDING_NO_ROUTE);
        (*route).wanders = (*route).wanders || flees;
        (*route).ending = select(ending, 0u, flees);
        if has_no_route && in_sight {
            (*route).eagerness = braking(along.z - WAITING_METRES, follower.speed);
        }
        if !flees && !has_no_route {
            approach(follower, in_sight, route);
        }
    }

    let close = target_in(follower.slot);
    if close.seen {
        let own_bit = goal_record(min(follower.steering & STEERING_GOAL, tick.goal_count)).quarry_bit;
        let towards = direction_and_length(close.offset);
        let is_seen = has(tagged_group(close.tag).quarry_bits, own_bit)
            && towards.z + abs(close.rise) < greater(tick.cells.cell_metres.y, 3.0 * tick.max_radius);
        let straight = select(towards.xy, -towards.xy, flees);
        if is_seen && dot(straight, follower.from_walls) >= -WALLED && !has((*route).ending, ENDING_NO_ROUTE) {
            (*route).direction = straight;
            (*route).eagerness = 1.0;
            return false;
        }
    }
    return aim == 0u;
}

fn approach(follower: Follower, in_sight: bool, route: ptr<function, RouteSample>) {
    let position = follower.figure.position;
    let place = goal_record((*route).ending & ENDING_PLACE);
    let by_route = keep(!in_sight, f32(((*route).ending >> 16u) & ENDING_LEFT) * LEFT_UNIT_METRES);
    let is_round_a_corner = by_route > 0.0;

    let straight = length(offset_to_place(place, position, 0.0)) - place.radius;
    let left = select(straight, greater(straight, by_route), is_round_a_corner);
    (*route).left = left;

    let towards = direction_and_length(offset_to_place(place, position, AREA_METRES));
    let direct = in_sight && left < FOLLOW_DIRECT_METRES;
    if direct {
        let inwards = direction_and_length(spot_of(place, hash(follower.figure.id + 1u)) - position);
        (*route).is_inside = straight + place.radius <= 0.0 && inwards.z > AREA_METRES;
        (*route).direction = select(towards.xy, inwards.xy, (*route).is_inside);
    }

    if !has(place.manner, MANNER_EXIT) {
        let inset = lesser(place.radius * INSET_RADII, FOLLOW_INSET_METRES);
        let own_left = select(towards.z - place.radius, greater(towards.z - place.radius, by_route), is_round_a_corner);
        let is_stopped = left <= 0.0 && dot((*route).direction, follower.from_walls) < -WALLED;
        (*route).eagerness = keep(!is_stopped, braking(own_left + inset, follower.speed));
    }

    let radii = towards.z * reciprocal(greater(place.radius, 0.01));
    if direct && has(place.manner, MANNER_KEEP_CLEAR) && radii < RETREAT_RADII.x {
        (*route).direction = -towards.xy;
        (*route).firmness = ramp(radii, RETREAT_RADII.x, 1.0 / (RETREAT_RADII.y - RETREAT_RADII.x));
        (*route).eagerness = (*route).firmness;
    }
}
