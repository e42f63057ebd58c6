// Reads figures' sprites, which `ae3d_impostor::layout` describes. Places in a view are in texels from its pivot,
// rightwards and downwards.

@group(1) @binding(BINDING_SPRITES) var<storage> sprite_words: array<u32>;

const COVERED_BIT = 1u << DEPTH_BITS;

struct SpriteClip {
    first_cell: u32,
    frames: u32,
    loops: u32,
    nearest_texels: f32,
}

// One layer of one view.
struct Cell {
    corner: vec2f,
    size: vec2u,
    // Counted from the figure's first word.
    first_texel: u32,
}

fn sprite_clip(first_word: u32, clip: u32) -> SpriteClip {
    let at = first_word + clip * CLIP_WORDS;
    return SpriteClip(first_word + sprite_words[at], sprite_words[at + 1u], sprite_words[at + 2u], bitcast<f32>(sprite_words[at + 3u]));
}

fn corner_at(word: u32) -> vec2f {
    let packed = sprite_words[word];
    return vec2f(vec2(i32(packed << 16u), i32(packed)) >> vec2(16u)) / f32(CORNER_STEPS);
}

fn cell_at(record: u32) -> Cell {
    let size = sprite_words[record + 1u];
    return Cell(corner_at(record), vec2(size & 0xffffu, size >> 16u), sprite_words[record + 2u]);
}

// The texels that a cell covers, and the body's cell does not.
fn added_texels(record: u32) -> f32 {
    return f32(sprite_words[record + 3u]);
}

// The two corners of a box that holds a cell, and those that a dither may pick instead.
fn cell_reach(record: u32) -> vec4f {
    return vec4(corner_at(record + 4u), corner_at(record + 5u));
}

fn field_of(shape: u32, first_bit: u32, bits: u32) -> f32 {
    return f32((shape >> first_bit) % (1u << bits));
}

// How far towards the camera a texel is, from -1 to 1.
fn relief_of(shape: u32) -> f32 {
    return field_of(shape, 0u, DEPTH_BITS) * (2.0 / f32(COVERED_BIT - 1u)) - 1.0;
}

// In the figure's own axes.
fn normal_of(shape: u32) -> vec3f {
    let steps = vec2(field_of(shape, DEPTH_BITS + 1u, NORMAL_BITS), field_of(shape, DEPTH_BITS + 1u + NORMAL_BITS, NORMAL_BITS));
    let folded = steps * (2.0 / f32((1u << NORMAL_BITS) - 2u)) - 1.0;
    let up = 1.0 - abs(folded.x) - abs(folded.y);
    let sideways = folded + select(vec2(1.0), vec2(-1.0), folded >= vec2(0.0)) * max(-up, 0.0);
    return normalize(vec3(sideways.x, up, sideways.y));
}

fn roughness_of(shape: u32) -> f32 {
    return field_of(shape, DEPTH_BITS + 1u + 2u * NORMAL_BITS, ROUGHNESS_BITS) / f32((1u << ROUGHNESS_BITS) - 1u);
}

fn palette_of(shape: u32) -> u32 {
    return min(shape >> 30u, 2u);
}
