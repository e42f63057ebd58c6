// The twin of fight/aim.rs.
//use senses goals ballistics

const WHOM_NOBODY = 0u;
const WHOM_SLOT = 1u;
const WHOM_ID = 2u;
const WHOM_PLACE = 3u;

struct Mark {
    whom: u32,
    // Its slot or its id.
    index: u32,
    feet: vec3f,
    chest: f32,
    radius: f32,
    // Whether it is a figure that is neither close by nor ordered.
    is_free: bool,
}

fn figure_mark(whom: u32, tag: u32, feet: vec3f) -> Mark {
    let group = tagged_group(tag);
    return Mark(whom, tag & ID_MASK, feet, CHEST * group.height, group.radius, false);
}

// What a figure has in mind of a goal.
fn own_mark(attacker: Watcher, goal: u32) -> Mark {
    let quarry = quarry_of(goal);
    if quarry == NONE {
        return nearest_place_mark(attacker, goal);
    }
    let sighting = sighting_of(quarry, attacker);
    if !sighting.exists {
        return Mark();
    }
    var mark = figure_mark(select(WHOM_ID, WHOM_SLOT, sighting.is_close), sighting.tag, attacker.feet + sighting.offset);
    mark.is_free = !sighting.is_close && !sighting.is_ordered;
    return mark;
}

// The index of a figure's first mark. Those before `SCATTERED_MARKS` are a shooter's, and that one is its own.
fn first_mark(own: Mark, attack: AttackRecord) -> u32 {
    return select(SCATTERED_MARKS, 0u, own.is_free && attack.speed > 0.0);
}

fn mark_at(index: u32, own: Mark, attacker: Watcher, goal: u32, random: u32) -> Mark {
    if index == SCATTERED_MARKS {
        return own;
    }
    let way = (own.feet - attacker.feet).xz;
    let beyond = random_fraction(random, 2u * index);
    let beside = random_fraction(random, 2u * index + 1u);
    let point = own.feet.xz + (way * beyond + right_of(way) * (beside - 0.5)) * (2.0 * AIM_SCATTER);
    let found = nearest_present(quarry_of(goal), point);
    if found.exists {
        return figure_mark(WHOM_ID, found.tag, found.feet);
    }
    return own;
}

fn nearest_place_mark(attacker: Watcher, goal: u32) -> Mark {
    let places = goal_record(goal).places;
    var nearest = Mark();
    for (var index = places.x; index < places.y; index++) {
        let place = place_record(index);
        let point = nearest_in(area_of(place), attacker.feet.xz);
        let y = select(relief_at(point).x, place.centre.y, tick.level.has_mesh != 0u);
        let mark = Mark(WHOM_PLACE, 0u, vec3(point, y).xzy, PLACE_METRES, place.radius, false);
        if index == places.x || gap_to(attacker, mark) < gap_to(attacker, nearest) {
            nearest = mark;
        }
    }
    return nearest;
}

fn gap_to(attacker: Watcher, mark: Mark) -> f32 {
    var offset = mark.feet - attacker.feet;
    var radii = mark.radius;
    if mark.whom != WHOM_PLACE {
        radii += group_record(attacker.group).radius;
    } else if tick.level.has_mesh == 0u {
        offset.y = 0.0;
    }
    return length3(offset) - radii;
}

fn eyes_of(attacker: Watcher) -> vec3f {
    return raised(attacker.feet, EYES * group_record(attacker.group).height);
}

fn sees(attacker: Watcher, mark: Mark) -> bool {
    let eyes = eyes_of(attacker);
    var way = raised(mark.feet, mark.chest) - eyes;
    if mark.whom == WHOM_PLACE {
        let metres = greater(length3(way), 0.01);
        way *= greater(metres - mark.radius, 0.0) * fine_reciprocal(metres);
    }
    return is_in_sight(eyes, eyes + way);
}

fn arc_to(attacker: Watcher, mark: Mark, moving: vec3f, speed: f32) -> Arc {
    return clear_arc(eyes_of(attacker), raised(mark.feet, mark.chest), moving, speed);
}
