// The twin of ae3d_core's lanes, math and random. These hide WGSL's own `dot`, `sqrt`, `sin` and `exp`, which round
// as each device pleases. A `vec2f` is a point of the ground: its x and its z.

const TAU = 6.28318530717958647692f;
const LN_2 = 0.693147180559945309417f;
const LOG2_E = 1.44269504088896340736f;
const FLOAT_MAX = 3.40282347e38f;

fn has(word: u32, bits: u32) -> bool {
    return (word & bits) != 0u;
}

fn lesser(a: f32, b: f32) -> f32 {
    return select(b, a, a < b);
}

fn greater(a: f32, b: f32) -> f32 {
    return select(b, a, b < a);
}

fn lesser2(a: vec2f, b: vec2f) -> vec2f {
    return select(b, a, a < b);
}

fn greater2(a: vec2f, b: vec2f) -> vec2f {
    return select(b, a, b < a);
}

fn clamped(x: f32, low: f32, high: f32) -> f32 {
    return lesser(greater(x, low), high);
}

// Rises from 0 at `start` to 1. Its `slope` is one over its length, which only a constant can be.
fn ramp(x: f32, start: f32, slope: f32) -> f32 {
    return clamped((x - start) * slope, 0.0, 1.0);
}

fn keep(condition: bool, value: f32) -> f32 {
    return select(0.0, value, condition);
}

fn truncated(x: f32) -> u32 {
    return u32(i32(x));
}

fn rounded(x: f32) -> u32 {
    const SHIFTER = 12582912.0f;
    return bitcast<u32>(x + SHIFTER) - bitcast<u32>(SHIFTER);
}

fn low_i16(word: u32) -> f32 {
    return high_i16(word << 16u);
}

fn high_i16(word: u32) -> f32 {
    return f32(i32(word) >> 16u);
}

fn inverse_sqrt(x: f32) -> f32 {
    let guess = bitcast<f32>(0x5f375a86u - (bitcast<u32>(x) >> 1u));
    return guess * (x * -0.5 * guess * guess + 1.5);
}

fn fine_inverse_sqrt(x: f32) -> f32 {
    let guess = inverse_sqrt(x);
    return guess * (x * -0.5 * guess * guess + 1.5);
}

fn sqrt(x: f32) -> f32 {
    return x * fine_inverse_sqrt(x);
}

fn reciprocal(x: f32) -> f32 {
    var guess = bitcast<f32>(0x7ef311c7u - bitcast<u32>(x));
    guess = guess * (2.0 - x * guess);
    return guess * (2.0 - x * guess);
}

fn fine_reciprocal(x: f32) -> f32 {
    let guess = reciprocal(x);
    return guess * (2.0 - x * guess);
}

// Of an angle in turns.
fn sin(turns: f32) -> f32 {
    let halves = rounded(turns * 2.0);
    let x = (turns - f32(i32(halves)) * 0.5) * TAU;
    let s = x * x;
    let series = (((s * (1.0 / 362880.0) + -1.0 / 5040.0) * s + 1.0 / 120.0) * s + -1.0 / 6.0) * s + 1.0;
    return bitcast<f32>(bitcast<u32>(x * series) ^ (halves << 31u));
}

fn direction(turns: f32) -> vec2f {
    return vec2(sin(turns), sin(turns + 0.25));
}

fn heading(way: vec2f) -> f32 {
    let size = abs(way);
    let tangent = lesser(size.x, size.y) * reciprocal(greater(greater(size.x, size.y), 1e-30));
    let s = tangent * tangent;
    let series = (((s * 0.0208351 + -0.085133) * s + 0.180141) * s + -0.3302995) * s + 0.999866;
    let eighth = tangent * series * (1.0 / TAU);
    let quarter = select(eighth, -eighth + 0.25, size.y < size.x);
    let half = select(quarter, -quarter + 0.5, way.y < 0.0);
    return select(half, -half, way.x < 0.0);
}

fn exp(x: f32) -> f32 {
    let doublings = clamped(x, -80.0, 80.0) * LOG2_E;
    let whole = rounded(doublings);
    let r = (doublings - f32(i32(whole))) * LN_2;
    let series = ((((r * (1.0 / 120.0) + 1.0 / 24.0) * r + 1.0 / 6.0) * r + 0.5) * r + 1.0) * r + 1.0;
    return bitcast<f32>(bitcast<u32>(series) + (whole << 23u));
}

fn dot(a: vec2f, b: vec2f) -> f32 {
    return a.x * b.x + a.y * b.y;
}

fn length(a: vec2f) -> f32 {
    return sqrt(dot(a, a));
}

// The unit vector, and in z the length.
fn direction_and_length(a: vec2f) -> vec3f {
    let squared = dot(a, a);
    return vec3(a, squared) * fine_inverse_sqrt(squared);
}

fn limited(a: vec2f, limit: f32) -> vec2f {
    return a * lesser(limit * fine_inverse_sqrt(dot(a, a)), 1.0);
}

fn right_of(a: vec2f) -> vec2f {
    return vec2(-a.y, a.x);
}

fn pack(a: vec2f, per_unit: f32) -> u32 {
    let counts = a * per_unit;
    return (truncated(clamped(counts.x, -32767.0, 32767.0)) & 0xffffu)
        | (truncated(clamped(counts.y, -32767.0, 32767.0)) << 16u);
}

fn unpack(word: u32, unit: f32) -> vec2f {
    return vec2(low_i16(word), high_i16(word)) * unit;
}

fn dot3(a: vec3f, b: vec3f) -> f32 {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

fn length3(a: vec3f) -> f32 {
    return sqrt(dot3(a, a));
}

fn cross(a: vec3f, b: vec3f) -> vec3f {
    return a.yzx * b.zxy - b.yzx * a.zxy;
}

fn raised(point: vec3f, metres: f32) -> vec3f {
    return vec3(point.x, point.y + metres, point.z);
}

fn hash(id: u32) -> u32 {
    var x = id + 0x9e3779b9u;
    x = (x ^ (x >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

fn random_word(key: u32, counter: u32) -> u32 {
    return hash(counter ^ key);
}

fn random_fork(key: u32, label: u32) -> u32 {
    return hash(random_word(key, label));
}

fn random_fraction(key: u32, counter: u32) -> f32 {
    return f32(random_word(key, counter) >> 8u) * (1.0 / 16777216.0);
}

// A figure's size, from the hash of its id.
fn scale_of(id_hash: u32) -> f32 {
    return (f32(id_hash & 0xffu) * (2.0 / 255.0) - 1.0) * SCALE_SPREAD + 1.0;
}
