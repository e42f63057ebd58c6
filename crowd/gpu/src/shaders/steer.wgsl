// The twin of steer.rs.
//use follow near_walls

const FRAC_PI_2 = 1.57079632679489661923f;

struct Steerer {
    route: RouteSample,
    sums: NeighbourSums,
    walls: NearWalls,
    skin: f32,
    speed: f32,
    velocity: vec2f,
    stands: bool,
    has_right_of_way: bool,
    whims: u32,
}

struct Intent {
    walking: vec2f,
    rests: bool,
}

fn intent_of(steerer: Steerer) -> Intent {
    let route = steerer.route;
    let sums = steerer.sums;
    let open_pace = pace_of(steerer);
    let ahead = heading_of(steerer, open_pace);

    let push = sums.push * reciprocal(steerer.skin);
    let unblocked = clamped(1.0 + dot(push, ahead), 0.0, 1.0);
    var pace = open_pace * unblocked * ramp(open_pace, STANDING_PACE.x, 1.0 / (STANDING_PACE.y - STANDING_PACE.x));
    var eagerness = route.eagerness;
    if route.is_inside {
        let behind = sums.weight - dot(sums.lean, route.direction);
        eagerness = greater(eagerness, ramp(behind, MAKING_ROOM.x, 1.0 / (MAKING_ROOM.y - MAKING_ROOM.x)));
    }
    pace = select(pace, greater(pace, WANDER_PACE), route.wanders) * eagerness;
    let metres_a_second = pace * dot(ahead, ahead) * greater(steerer.speed, STEER_WALKING_SPEED);
    var walking = ahead * keep(metres_a_second > CREEPING_PACE * STEER_WALKING_SPEED, pace);

    let may_back_out = steerer.walls.total > NARROW_WALLS && !route.wanders && !has(steerer.whims, WHIM_STUBBORN);
    if may_back_out && is_stuck(steerer, open_pace, push) {
        let side = select(1.0, -1.0, has(steerer.whims, WHIM_LEFT));
        walking = (right_of(route.direction) * side - route.direction) * BACKING_PACE;
    }

    let is_done = route.eagerness < CREEPING_PACE || route.left < 0.0;
    let rests = steerer.stands || is_done || (sums.fellow_rests && pace < SETTLING_PACE);
    if sums.strangers > 0.0 {
        let yielding = walking + limited(push, 1.0) * YIELDING_PACE;
        walking = limited(select(passing(steerer, walking), yielding, rests), 1.0);
    }
    if route.wanders {
        walking = limited(walking + (steerer.walls.away - sums.lean) * WANDER_SPREAD, 1.0);
    }
    return Intent(under_pressure(steerer, walking), rests);
}

fn is_stuck(steerer: Steerer, open_pace: f32, push: vec2f) -> bool {
    let route = steerer.route;
    let is_on_its_way = !has(route.ending, ENDING_NO_ROUTE) && route.eagerness > 0.99 && route.left > STUCK_METRES;
    let squared = dot(steerer.velocity, steerer.velocity);
    let onwards = dot(steerer.velocity, route.direction);
    let slow = open_pace * steerer.speed * STUCK_PACE;
    let is_wedged = dot(push, push) > 0.1 && onwards < slow;
    let is_stalled = squared < slow * slow * 0.1 || (onwards < 0.0 && squared < steerer.speed * steerer.speed * 0.25);
    return is_on_its_way && open_pace > CLEAR_PACE && (is_wedged || is_stalled);
}

fn passing(steerer: Steerer, walking: vec2f) -> vec2f {
    let ahead = steerer.route.direction;
    let strangers = steerer.sums.strangers;
    let narrowness = ramp(steerer.walls.total, 0.0, 1.0 / NARROW_WALLS) * NARROW_SLOWING;
    let slowing = narrowness * select(1.0, RIGHT_OF_WAY_SLOWING, steerer.has_right_of_way);
    let pressing = (1.0 - slowing) * strangers * steerer.route.eagerness;
    return walking * (1.0 - strangers * narrowness) + (ahead * PASSING_PACE + right_of(ahead) * PASSING_SIDESTEP) * pressing;
}

fn pace_of(steerer: Steerer) -> f32 {
    let weight_ahead = steerer.sums.weight + dot(steerer.sums.lean, steerer.route.direction) * FRAC_PI_2;
    let density_ahead = density_of(weight_ahead * (lesser(steerer.walls.total, 1.0) * WALLED_DENSITY + 1.0));
    let room = reciprocal(greater(density_ahead, 0.01)) - 1.0 / JAM_DENSITY;
    return greater(-exp(room * -SLOWING) + 1.0, 0.0);
}

fn heading_of(steerer: Steerer, open_pace: f32) -> vec2f {
    let route = steerer.route;
    let walls = steerer.walls;
    let touches_wall = walls.clearance < walls.radius + steerer.skin;
    var ahead = route.direction;
    if touches_wall && !route.wanders {
        let along = direction_and_length(along_wall(walls, ahead));
        ahead = along.xy * ramp(along.z, 0.0, 1.0 / SQUARELY);
    }
    let right = right_of(ahead);

    let company = lesser(steerer.sums.weight, 1.0);
    let wall_weight = select(company * (WALL_WEIGHT.y - WALL_WEIGHT.x) + WALL_WEIGHT.x, WALL_WEIGHT.y, route.wanders);
    let lean = steerer.sums.lean * select(1.0, WANDER_VEER, route.wanders);
    let with_walls = lean - walls.away * wall_weight;
    let in_the_way = dot(select(lean, with_walls, route.wanders), ahead);
    var veer = in_the_way * KEEP_RIGHT - dot(with_walls, right) * SIDESTEP;
    if !route.wanders && route.left > SWAYING_METRES && open_pace > SWAYING_PACE {
        let sway = f32((steerer.whims >> WHIM_SWAY_SHIFT) & WHIM_SWAY) * (2.0 * SWAY / f32(WHIM_SWAY)) - SWAY;
        veer += sway * company;
    }

    let turned = limited(ahead + right * clamped(veer, -MAX_VEER, MAX_VEER), 1.0);
    if touches_wall {
        return along_wall(walls, turned);
    }
    return turned;
}

fn along_wall(walls: NearWalls, way: vec2f) -> vec2f {
    let leaning = greater(-dot(way, walls.away), 0.0) * reciprocal(greater(dot(walls.away, walls.away), 1.0));
    return way + walls.away * leaning;
}

fn under_pressure(steerer: Steerer, walking: vec2f) -> vec2f {
    let route = steerer.route;
    let density = density_of(steerer.sums.weight);
    if density <= PRESSED_DENSITY.x {
        return walking;
    }
    let downhill = steerer.sums.lean * ((route.firmness - 1.0) * reciprocal(steerer.sums.weight + 1.0));
    let urge = ramp(density, PRESSED_DENSITY.x, 1.0 / (PRESSED_DENSITY.y - PRESSED_DENSITY.x)) * BACKING_OUT;
    let backing = limited(walking + downhill * urge, 1.0);
    let crushing = (route.direction * route.eagerness + downhill * CRUSH_PRESSURE) * CRUSH_PACE;
    let blend = ramp(density, STEER_CRUSH_DENSITY.x, 1.0 / (STEER_CRUSH_DENSITY.y - STEER_CRUSH_DENSITY.x));
    return backing + (limited(crushing, 1.0) - backing) * blend;
}

fn pace_on_slope(rise: f32) -> f32 {
    return reciprocal(rise * rise * select(SLOPE_SLOWING.y, SLOPE_SLOWING.x, rise > 0.0) + 1.0);
}
