// The twin of separate/accumulator.rs and separate/pairs.rs: what one neighbour adds to a figure's sums.
//use neighbours

struct PairRanges {
    contact: f32,
    inverse_sight_squared: f32,
}

struct NeighbourAccumulator {
    slot: u32,
    position: vec2f,
    velocity: vec2f,
    y: f32,
    group: GroupRecord,
    destination: u32,
    rests: bool,
    nearest: NearestTarget,
    target_squared: f32,
    same_radius: PairRanges,
    sample_phase: f32,
    sums: NeighbourSums,
}

// The figure whose neighbours are sought.
var<private> own: NeighbourAccumulator;

fn pair_ranges(mean_radius: f32) -> PairRanges {
    let sight = mean_radius * SIGHT_RADII;
    return PairRanges(mean_radius * (2.0 * CONTACT_RADII), reciprocal(sight * sight));
}

fn begin_sums(slot: u32, badge: u32) {
    let tag = sorted(COLUMN_TAG, slot);
    let random = random_word(tick.sample_random, tag);
    let group = tagged_group(tag);
    own = NeighbourAccumulator(
        slot,
        position_in(slot) + unpack(random, NUDGE_METRES / 32768.0),
        velocity_in(slot),
        y_in(slot),
        group,
        badge & BADGE_DESTINATION,
        has(badge, BADGE_RESTS),
        NearestTarget(),
        tick.cells.cell_metres.y * tick.cells.cell_metres.y,
        pair_ranges(group.radius),
        f32(random & 0xfffu) * (1.0 / 4096.0),
        NeighbourSums(),
    );
}

fn is_on_its_level(other: u32) -> bool {
    return abs(y_in(other) - own.y) < own.group.level_metres;
}

fn accumulate(offset: vec2f, squared: f32, pair: PairRanges, bulk: f32, share: f32) -> f32 {
    let inverse = inverse_sqrt(squared);
    let weight = greater(bulk - squared * (pair.inverse_sight_squared * bulk), 0.0);
    own.sums.push -= offset * (greater(pair.contact * inverse - 1.0, 0.0) * share);
    own.sums.weight += weight;
    own.sums.lean += offset * (weight * inverse);
    return weight;
}

// Adds a neighbour that stands for `stride` figures. Unless it is offered `as_giant`, a giant counts for nothing.
fn add_unlike(other: u32, offset: vec2f, squared: f32, stride: f32, as_giant: bool) {
    let badge = badge_in(other);
    let group = tagged_group(badge);
    let destination = badge & BADGE_DESTINATION;
    let is_fellow = destination == own.destination;

    var pair = own.same_radius;
    var bulk = stride;
    var share = 1.0;
    if tick.bodies_differ != 0u && (group.radius != own.group.radius || group.kilograms != own.group.kilograms) {
        pair = pair_ranges((own.group.radius + group.radius) * 0.5);
        let area = group.radius * group.radius * pair.inverse_sight_squared * (SIGHT_RADII * SIGHT_RADII);
        share = group.kilograms * 2.0 * reciprocal(group.kilograms + own.group.kilograms);
        share = keep(as_giant || group.radius <= tick.common_radius, share);
        bulk = bulk * area * select(lesser(share * (1.0 / WADING_SHARE), 1.0), 1.0, is_fellow && share > 0.0);
        share = select(share, greater(share, 1.0), is_fellow && share > 0.0);
    }
    let weight = accumulate(offset, squared, pair, bulk, share);

    if has(group.quarry_bits, own.group.watched_bits) {
        if squared < own.target_squared {
            own.target_squared = squared;
            own.nearest = NearestTarget(true, (badge & ~ID_MASK) | other, offset, 0.0);
        }
        return;
    }
    if weight <= 0.0 {
        return;
    }
    let rests = has(badge, BADGE_RESTS);
    if is_fellow {
        own.sums.fellow_rests = own.sums.fellow_rests || rests;
        return;
    }

    let is_hunter = has(group.watched_bits, own.group.quarry_bits);
    let is_opposed = destination != DESTINATION_ANYWHERE && own.destination != DESTINATION_ANYWHERE
        && !(own.rests && (rests || is_hunter));
    own.sums.strangers += keep(is_opposed, weight);
    if !own.rests {
        dodge(offset, velocity_in(other), pair.contact);
    } else if is_opposed {
        give_way(offset, squared, velocity_in(other), pair.contact);
    }
}

fn dodge(offset: vec2f, velocity: vec2f, contact: f32) {
    let closing = own.velocity - velocity;
    let inverse_speed = inverse_sqrt(greater(dot(closing, closing), 1e-6));
    let seconds = dot(offset, closing) * inverse_speed * inverse_speed;
    if seconds <= 0.0 {
        return;
    }
    let miss = offset - closing * seconds - right_of(closing) * (inverse_speed * HEAD_ON_METRES);
    let inverse_miss = inverse_sqrt(dot(miss, miss));
    let contacts = dot(miss, miss) * inverse_miss * reciprocal(contact);
    let speed = lesser(dot(closing, closing) * inverse_speed, DODGED_SPEED);
    let urgency = ramp(contacts, DODGED_CONTACTS.x, 1.0 / (DODGED_CONTACTS.y - DODGED_CONTACTS.x))
        * ramp(seconds, FORESIGHT_SECONDS, -1.0 / FORESIGHT_SECONDS)
        * (speed * DODGE_WEIGHT);
    own.sums.lean += miss * (urgency * inverse_miss);
}

fn give_way(offset: vec2f, squared: f32, velocity: vec2f, contact: f32) {
    let per_contact = reciprocal(contact);
    let way = velocity * inverse_sqrt(greater(dot(velocity, velocity), 1e-4));
    let aside = -dot(offset, right_of(way)) * per_contact;
    let ahead = -dot(offset, way) * per_contact;
    let contacts = squared * inverse_sqrt(squared) * per_contact;
    let urgency = ramp(contacts, YIELDING_CONTACTS.x, 1.0 / (YIELDING_CONTACTS.y - YIELDING_CONTACTS.x))
        * ramp(abs(aside), LANE_CONTACTS.x, 1.0 / (LANE_CONTACTS.y - LANE_CONTACTS.x))
        * ramp(ahead, -0.5, 2.0);
    let overlap = urgency * contact * YIELDING_OVERLAP;
    own.sums.push += right_of(way) * select(-overlap, overlap, aside > 0.05);
}
