// What makes one figure of a kind differ from the next: the optional parts that it shows, and its colours. All of it
// follows from its id.
//use stream colour

@group(1) @binding(BINDING_VARIETIES) var<storage> varieties: array<VarietyRecord>;

// A bit for each layer that a figure shows. The first is its body.
fn layers_of(figure: Figure) -> u32 {
    var layers = 1u;
    for (var i = 0u; i < kinds[figure.kind].choices; i++) {
        let choice = (vec3(varieties[figure.kind % KINDS].choices[i / 4u][i % 4u]) >> vec3(0u, 8u, 16u)) % 256u;
        let pick = hash(figure.seed * 3u + i) % (choice.y + choice.z);
        layers |= select(0u, 1u << (choice.x + pick), pick < choice.y);
    }
    return layers;
}

// What multiplies a figure's albedo where one of its three palettes colours it.
fn palette_colour(figure: Figure, palette: u32) -> vec3f {
    let kind = figure.kind % KINDS;
    let pick = hash(figure.seed * 5u + palette) % varieties[kind].palettes[palette].count;
    var colour = unpack4x8unorm(varieties[kind].palettes[palette].colours[pick / 4u][pick % 4u]).rgb;
    if figure.tint != 0u && varieties[kind].palettes[palette].takes_tint != 0u {
        let steps = vec3(figure.tint - 1u) / vec3(1u, TINT_LEVELS, TINT_LEVELS * TINT_LEVELS) % TINT_LEVELS;
        colour = vec3f(steps) / f32(TINT_LEVELS - 1u);
    }
    let random = unpack4x8unorm(figure.seed);
    let shades = varieties[kind].palettes[palette].shades;
    return from_srgb(colour) * mix(shades.x, shades.y, select(random.w, random.y, palette == 0u));
}

fn palette_colours(figure: Figure) -> mat3x3f {
    return mat3x3(palette_colour(figure, 0u), palette_colour(figure, 1u), palette_colour(figure, 2u));
}

// The shares of the three palettes, for a vertex's tint from 0 to 1. Blend these and not the tint, or the second
// appears between the first and the third.
fn palette_weights(tint: f32) -> vec3f {
    return saturate(1.0 - abs(tint * 2.0 - vec3(0.0, 1.0, 2.0)));
}
