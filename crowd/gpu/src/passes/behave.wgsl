// The twin of behave.rs.
//use aim animation

var<private> figure: Figure;
var<private> watcher: Watcher;

@compute @workgroup_size(BLOCK)
fn main(thread: Thread) {
    let slot = index_of(thread);
    if slot >= tick.slots {
        return;
    }
    figure = figure_of(sorted_row(slot));
    watcher = watcher_of(slot, figure);
    let state_row = state_row_of(figure);
    let state = state_record(state_row);
    if state.attack.due != 0u && state.attack.due == figure.age && state.goal != NONE {
        append(COUNTER_SWINGS, SCRATCH_COLUMN_NEWS_SLOTS, slot, state_row);
    }

    var flags = figure.flags;
    for (var index = 0u; index < state.transitions.y - state.transitions.x; index++) {
        let transition = load_transition_record(tick.transitions, state.transitions.x + index);
        if is_open(transition, index, state) {
            append(COUNTER_TRANSITIONS, SCRATCH_COLUMN_TRANSITION_SLOTS, slot, figure.state | (figure.group << 8u) | (index << 16u));
            if transition.dies == 0u {
                let row = row_of(entered(figure, group_after(transition), transition.to), 0u);
                previous[at(COLUMN_TAG, slot)] = row[COLUMN_TAG];
                previous[at(COLUMN_POSE, slot)] = row[COLUMN_POSE];
                previous[at(COLUMN_STATE, slot)] = row[COLUMN_STATE];
                flags = row[COLUMN_FLAGS];
            }
            break;
        }
    }
    if (flags & ~FLAG_STRUCK) != figure.flags {
        previous[at(COLUMN_FLAGS, slot)] = flags & ~FLAG_STRUCK;
    }
}

fn group_after(transition: TransitionRecord) -> u32 {
    return select(transition.join, figure.group, transition.join == NONE);
}

fn is_open(transition: TransitionRecord, label: u32, state: StateRecord) -> bool {
    for (var index = transition.conditions.x; index < transition.conditions.y; index++) {
        if !condition_holds(load_condition_record(tick.conditions, index), transition, label, state) {
            return false;
        }
    }
    return true;
}

fn condition_holds(condition: ConditionRecord, transition: TransitionRecord, label: u32, state: StateRecord) -> bool {
    let kind = condition.kind;
    switch kind {
        case CONDITION_KIND_WITHIN, CONDITION_KIND_BEYOND: {
            return is_within(transition.goal, condition.limit) == (kind == CONDITION_KIND_WITHIN);
        }
        case CONDITION_KIND_AFTER: {
            return figure.age >= condition.word;
        }
        case CONDITION_KIND_DENSER, CONDITION_KIND_SPARSER: {
            let is_denser = density_of(sums_in(watcher.slot).weight) > condition.limit;
            return tick.steers != 0u && is_denser == (kind == CONDITION_KIND_DENSER);
        }
        case CONDITION_KIND_NOISE: {
            return hears_a_noise();
        }
        case CONDITION_KIND_BLOW: {
            return has(figure.flags, FLAG_STRUCK);
        }
        case CONDITION_KIND_ABOVE, CONDITION_KIND_BELOW: {
            let value = float_at(word_at(tick.columns + condition.word) + figure.id);
            return select((value < condition.limit), (value > condition.limit), kind == CONDITION_KIND_ABOVE);
        }
        case CONDITION_KIND_CHANCE: {
            return random_word(random_fork(tick.chance_random, label), figure.id) < condition.word;
        }
        case CONDITION_KIND_MARCHING: {
            let marches = tick.has_orders != 0u && has(guidance_of(figure.id).manner, MANNER_MARCHES);
            return marches == (condition.word != 0u);
        }
        default: {
            return looks(kind == CONDITION_KIND_IN_REACH, transition, state);
        }
    }
}

fn hears_a_noise() -> bool {
    for (var index = 0u; index < tick.noise_count; index++) {
        let noise = load_noise(tick.noises, index);
        if length(figure.position - noise.at) < noise.radius {
            return true;
        }
    }
    return false;
}

fn is_within(goal: u32, metres: f32) -> bool {
    if goal == NONE {
        return false;
    }
    let quarry = quarry_of(goal);
    if quarry == NONE {
        return distance_to_place(goal) < metres;
    }
    let radius = group_record(figure.group).radius;
    let error = presence_metres() * (2.0 / f32(CELL_STEPS));
    if tick.has_orders == 0u && !is_quarry_within(watcher.slot, greater(metres, 0.0) + (radius + tick.max_radius) + error) {
        return false;
    }
    return gap_of(sighting_of(quarry, watcher), radius) < metres;
}

fn distance_to_place(goal: u32) -> f32 {
    let places = goal_record(goal).places;
    var nearest = FLOAT_MAX;
    for (var index = places.x; index < places.y; index++) {
        let place = place_record(index);
        let offset = figure.position - nearest_in(area_of(place), figure.position);
        var squared = dot(offset, offset);
        if tick.level.has_mesh != 0u {
            let rise = figure.y - place.centre.y;
            squared += rise * rise;
        }
        nearest = lesser(nearest, sqrt(squared) - place.radius);
    }
    return nearest;
}

// Whether it sees a transition's goal, or if `to_attack`, could make the attack that the transition leads to.
fn looks(to_attack: bool, transition: TransitionRecord, state: StateRecord) -> bool {
    var goal = transition.goal;
    var attack = AttackRecord();
    if to_attack {
        let next = state_record(group_record(group_after(transition)).first_state_row + transition.to);
        goal = next.goal;
        attack = next.attack;
        if attack.due == 0u {
            return false;
        }
    }
    let shoots = attack.speed > 0.0;
    let turns = select(LOOKING_TICKS.x, LOOKING_TICKS.y, shoots) - 1u;
    if goal == NONE || (state.attack.due == 0u && has((hash(figure.id) >> 20u) + tick.ticks, turns)) {
        return false;
    }
    if to_attack && !is_within(goal, attack.reach) {
        return false;
    }

    let own = own_mark(watcher, goal);
    for (var index = first_mark(own, attack); own.whom != WHOM_NOBODY && index <= SCATTERED_MARKS; index++) {
        let mark = mark_at(index, own, watcher, goal, random_fork(tick.chance_random, figure.id));
        if to_attack && gap_to(watcher, mark) >= attack.reach {
            continue;
        }
        if shoots {
            if arc_to(watcher, mark, vec3(0.0), attack.speed).exists {
                return true;
            }
        } else if sees(watcher, mark) {
            return true;
        }
    }
    return false;
}
