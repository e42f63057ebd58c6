// The twin of pursue.rs, and of `Guidance::lead`.
//use follow senses

fn pursue(watcher: Watcher, steering: u32, faced: u32, route: ptr<function, RouteSample>) {
    let faces = faced != NONE;
    let chases = has(steering, STEERING_CHASES) && is_quarry_within(watcher.slot, PURSUE_DIRECT_METRES);
    if !faces && !chases {
        return;
    }
    let goal = select(steering & STEERING_GOAL, faced, faces);
    let quarry = quarry_of(goal);
    if quarry == NONE {
        face_place(goal, watcher.feet.xz, route);
        return;
    }

    let position = watcher.feet.xz;
    let is_near = chases && squared_distance_to(quarry, position) < PURSUE_DIRECT_METRES * PURSUE_DIRECT_METRES;
    if !is_near && !faces {
        return;
    }
    let sighting = sighting_of(quarry, watcher);
    let towards = direction_and_length(sighting.offset.xz);
    if faces && sighting.exists {
        (*route).facing = towards.xy;
    }
    if is_near && towards.z < PURSUE_DIRECT_METRES && is_open_at(position) && is_open_at(position + sighting.offset.xz) {
        (*route).direction = towards.xy;
        (*route).eagerness = 1.0;
    }
}

fn face_place(goal: u32, position: vec2f, route: ptr<function, RouteSample>) {
    let places = goal_record(goal).places;
    var least = FLOAT_MAX;
    for (var index = places.x; index < places.y; index++) {
        let towards = direction_and_length(offset_to_place(place_record(index), position, 0.0));
        if towards.z < least {
            (*route).facing = towards.xy;
            least = towards.z;
        }
    }
}

// The route that a figure's order gives it.
fn ordered_route(figure: Figure, speed: f32) -> RouteSample {
    let record = guidance_of(figure.id);
    let towards = direction_and_length(record.aim - figure.position);
    let left = select(towards.z + PASSING_METRES, towards.z, has(record.manner, MANNER_STOPS));

    var route = no_route();
    route.direction = towards.xy;
    route.eagerness = keep(left > SLOT_METRES.x, braking(left, speed));
    route.keeps_rank = has(record.manner, MANNER_FORMS);
    if route.keeps_rank && towards.z < SLOT_METRES.y {
        route.facing = direction(turns_of(record.manner));
    }
    return route;
}
