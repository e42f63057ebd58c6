// The twin of fight/ballistics.rs.
//use sight

const LOFT_FLAT = 0u;
const LOFT_LOB = 1u;
const LOFT_PLUNGING = 2u;

struct Arc {
    exists: bool,
    velocity: vec3f,
    seconds: f32,
}

fn arc_over(offset: vec3f, speed: f32, loft: u32) -> Arc {
    let spare = speed * speed - GRAVITY * offset.y;
    let needed = GRAVITY * length3(offset);
    if spare < needed {
        return Arc();
    }
    let slack = sqrt(spare * spare - needed * needed);
    var half_squared = needed;
    if loft == LOFT_FLAT {
        half_squared = needed * needed * fine_reciprocal(spare + slack);
    } else if loft == LOFT_PLUNGING {
        half_squared = spare + slack;
    }
    let seconds = greater(sqrt(2.0 * half_squared) * (1.0 / GRAVITY), 1e-4);
    return Arc(true, raised(offset * fine_reciprocal(seconds), 0.5 * GRAVITY * seconds), seconds);
}

fn is_arc_clear(arc: Arc, start: vec3f) -> bool {
    let chords = u32(arc.seconds * (1.0 / CHORD_SECONDS)) + 1u;
    let chord_seconds = arc.seconds * fine_reciprocal(f32(chords));
    var near = start;
    for (var chord = 1u; chord <= chords; chord++) {
        let seconds = chord_seconds * f32(chord);
        let far = start + raised(arc.velocity * seconds, -(0.5 * GRAVITY * seconds * seconds));
        if is_cut(near, far) {
            return false;
        }
        near = far;
    }
    return true;
}

fn clear_arc(start: vec3f, end: vec3f, moving: vec3f, speed: f32) -> Arc {
    for (var loft = LOFT_FLAT; loft <= LOFT_PLUNGING; loft++) {
        var arc = arc_over(end - start, speed, loft);
        if !arc.exists || !is_arc_clear(arc, start) {
            continue;
        }
        for (var turn = 0u; turn < 2u; turn++) {
            let leading = arc_over(end + moving * arc.seconds - start, speed, loft);
            if leading.exists {
                arc = leading;
            }
        }
        return arc;
    }
    return Arc();
}
