// The twin of fight/strike.rs.
//use aim cells reports

// The turns of `candidate`: the victim of an order, the marks of aim.wgsl, and last the second choice.
const ORDERED_TURN = 0u;
const SECOND_TURN = SCATTERED_MARKS + 2u;

var<private> attacker: Watcher;
var<private> state_row: u32;
var<private> goal: u32;
var<private> attack: AttackRecord;

@compute @workgroup_size(BLOCK)
fn main(thread: Thread) {
    for (var swing = index_of(thread); swing < counted(COUNTER_SWINGS); swing += thread_count(thread)) {
        let slot = scratch[at(SCRATCH_COLUMN_NEWS_SLOTS, swing)];
        attacker = watcher_of(slot, figure_of(sorted_row(slot)));
        state_row = scratch[at(SCRATCH_COLUMN_NEWS_WORDS, swing)];
        goal = state_record(state_row).goal;
        attack = state_record(state_row).attack;
        resolve();
    }
}

fn resolve() {
    let own = own_mark(attacker, goal);
    let random = random_fork(tick.aim_random, attacker.id);
    for (var turn = ORDERED_TURN; turn <= SECOND_TURN; turn++) {
        let mark = candidate(turn, own, random);
        if mark.whom == WHOM_NOBODY || gap_to(attacker, mark) >= attack.reach {
            continue;
        }
        if attack.speed > 0.0 {
            if shoot(mark, random) {
                return;
            }
        } else if turn == SECOND_TURN || sees(attacker, mark) {
            land(mark);
            return;
        }
    }
}

fn mark_in(slot: u32) -> Mark {
    if slot == NONE {
        return Mark();
    }
    return figure_mark(WHOM_SLOT, (sorted(COLUMN_TAG, slot) & ~ID_MASK) | slot, feet_in(slot));
}

// A mark as it now is, or nobody.
fn candidate(turn: u32, own: Mark, random: u32) -> Mark {
    if turn == SECOND_TURN {
        return second_choice(own);
    }
    var mark = Mark();
    if turn == ORDERED_TURN {
        let record = guidance_of(attacker.id);
        if has(record.manner, MANNER_ATTACKS) && quarry_of(goal) != NONE {
            mark.whom = WHOM_ID;
            mark.index = record.victim & ID_MASK;
        }
    } else if turn - 1u >= first_mark(own, attack) {
        mark = mark_at(turn - 1u, own, attacker, goal, random);
    }
    if mark.whom == WHOM_ID {
        return mark_in(find(mark.index));
    } else if mark.whom == WHOM_SLOT {
        return mark_in(mark.index);
    }
    return mark;
}

// The next figure of the goal other than the attacker, or `NONE`.
fn next_quarry(walk: ptr<function, SlotWalk>) -> u32 {
    let bit = goal_record(goal).quarry_bit;
    var slot = NONE;
    loop {
        slot = next_slot(walk);
        if slot == NONE || (slot != attacker.slot && has(tagged_group(sorted(COLUMN_TAG, slot)).quarry_bits, bit)) {
            break;
        }
    }
    return slot;
}

fn second_choice(first: Mark) -> Mark {
    let slack = 2.0 * presence_metres();
    if quarry_of(goal) == NONE || first.whom == WHOM_NOBODY || gap_to(attacker, first) > attack.reach + slack {
        return Mark();
    }
    var area = grown(first.feet.xzxz, slack);
    if attack.reach < STRIKE_SEARCH_METRES {
        area = grown(attacker.feet.xzxz, attack.reach + (group_record(attacker.group).radius + tick.max_radius));
    }

    var best = NONE;
    var least = attack.reach;
    var walk = slots_in(area);
    for (var slot = next_quarry(&walk); slot != NONE; slot = next_quarry(&walk)) {
        let mark = mark_in(slot);
        let gap = gap_to(attacker, mark);
        if gap < least && (attack.speed > 0.0 || sees(attacker, mark)) {
            best = slot;
            least = gap;
        }
    }
    return mark_in(best);
}

fn land(mark: Mark) {
    if mark.whom != WHOM_SLOT {
        report(REPORT_KIND_BLOW, attacker.slot, NONE, vec3(attacker.id, 0u, 0u), 2u * state_row);
        return;
    }
    report_blow(mark.index, false);
    if attack.sweep <= 0.0 {
        return;
    }
    var walk = slots_in(grown(mark.feet.xzxz, attack.sweep));
    for (var slot = next_quarry(&walk); slot != NONE; slot = next_quarry(&walk)) {
        let other = mark_in(slot);
        let apart = other.feet - mark.feet;
        if slot != mark.index && dot3(apart, apart) < attack.sweep * attack.sweep && sees(attacker, other) {
            report_blow(slot, true);
        }
    }
}

fn report_blow(slot: u32, is_swept: bool) {
    let away = position_in(slot) - attacker.feet.xz;
    let push = away * (attack.knockback * fine_inverse_sqrt(dot(away, away)));
    report(REPORT_KIND_BLOW, attacker.slot, slot, vec3(attacker.id, bitcast<vec2u>(push)), 2u * state_row + u32(is_swept));
}

// Says whether there is an arc.
fn shoot(mark: Mark, random: u32) -> bool {
    var moving = vec2(0.0);
    if mark.whom == WHOM_SLOT {
        moving = velocity_in(mark.index);
    }
    let arc = arc_to(attacker, mark, vec3(moving, 0.0).xzy, attack.speed);
    if !arc.exists {
        return false;
    }

    let rise = mark.feet.y - attacker.feet.y;
    let spread = attack.spread * clamped(1.0 + SPREAD_PER_METRE * rise, SPREAD_FACTORS.x, SPREAD_FACTORS.y);
    let error = vec3(draw(random, 0u), draw(random, 1u), draw(random, 2u)) * sin(spread * (1.0 / 360.0));
    let strayed = arc.velocity + cross(arc.velocity, error);
    let velocity = strayed * (length3(arc.velocity) * fine_inverse_sqrt(dot3(strayed, strayed)));
    report(REPORT_KIND_LAUNCH, attacker.slot, attacker.slot, bitcast<vec3u>(velocity), 2u * state_row);
    return true;
}

fn draw(random: u32, axis: u32) -> f32 {
    return random_fraction(random, 100u + axis) + random_fraction(random, 200u + axis) - 1.0;
}
