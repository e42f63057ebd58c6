// Smooth noise over a plane and through space, from 0 to 1.
//use frame

fn lattice(point: vec2i) -> f32 {
    return f32(hash(u32(point.x) + u32(point.y) * 0x10193u) >> 8u) / 16777216.0;
}

fn value_noise(at: vec2f) -> f32 {
    let cell = vec2i(floor(at));
    let along = smoothstep(vec2(0.0), vec2(1.0), fract(at));
    let rows = mix(vec2(lattice(cell), lattice(cell + vec2(0, 1))), vec2(lattice(cell + vec2(1, 0)), lattice(cell + 1)), along.x);
    return mix(rows.x, rows.y, along.y);
}

// Each octave is turned from the last, which hides the lattice.
fn fractal_noise(at: vec2f, octaves: u32) -> f32 {
    var sum = 0.5;
    var point = at;
    var weight = 0.55;
    for (var octave = 0u; octave < octaves; octave++) {
        sum += (value_noise(point) - 0.5) * weight;
        point = mat2x2(1.7, 1.3, -1.3, 1.7) * point + 17.0;
        weight *= 0.55;
    }
    return sum;
}

// The same through space: a blend of two planes of it.
fn solid_noise(at: vec3f) -> f32 {
    let plane = at.xz + floor(at.y) * vec2(37.0, 17.0);
    return mix(value_noise(plane), value_noise(plane + vec2(37.0, 17.0)), smoothstep(0.0, 1.0, fract(at.y)));
}

// A dither with no pattern, for what has too hard an edge or changes too fast for TAA to average an ordered one.
fn white_noise(pixel: vec2i) -> f32 {
    return fract(lattice(pixel) + 0.618034 * f32(frame.noise));
}
