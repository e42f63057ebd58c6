// The materials' textures. Each is a layer of the array of its size, in sRGB or linear.
//use tables

@group(1) @binding(BINDING_TEXTURES0) var textures0: texture_2d_array<f32>;
@group(1) @binding(BINDING_TEXTURES1) var textures1: texture_2d_array<f32>;
@group(1) @binding(BINDING_TEXTURES2) var textures2: texture_2d_array<f32>;
@group(1) @binding(BINDING_TEXTURES3) var textures3: texture_2d_array<f32>;
@group(1) @binding(BINDING_TEXTURES4) var textures4: texture_2d_array<f32>;
@group(1) @binding(BINDING_LINEAR_TEXTURES0) var linear_textures0: texture_2d_array<f32>;
@group(1) @binding(BINDING_LINEAR_TEXTURES1) var linear_textures1: texture_2d_array<f32>;
@group(1) @binding(BINDING_LINEAR_TEXTURES2) var linear_textures2: texture_2d_array<f32>;
@group(1) @binding(BINDING_LINEAR_TEXTURES3) var linear_textures3: texture_2d_array<f32>;
@group(1) @binding(BINDING_LINEAR_TEXTURES4) var linear_textures4: texture_2d_array<f32>;
@group(1) @binding(BINDING_TEXTURE_SAMPLER) var texture_sampler: sampler;
@group(1) @binding(BINDING_CLAMP_SAMPLER) var clamp_sampler: sampler;

// A point of a texture, and how it changes from pixel to pixel.
struct UvGradients {
    uv: vec2f,
    dx: vec2f,
    dy: vec2f,
}

// Where to read a map's layer for a point of a surface. The one sampler repeats and filters, so this does the rest.
fn within_map(map: MapRecord, point: UvGradients) -> UvGradients {
    let axes = mat2x2(map.axes.xy, map.axes.zw);
    var at = UvGradients(axes * point.uv + map.offset, axes * point.dx, axes * point.dy);
    if all(map.wrap == vec2(WRAP_REPEAT)) && map.nearest_size.x == 0.0 {
        return at;
    }
    // The filter must not reach across an edge to the opposite one.
    let size = map.texture >> TEXTURE_LAYER_BITS;
    let side = f32(select(TEXTURE_SIDE << size, SMALLEST_TEXTURE_SIDE, size == 0u));
    let footprint = abs(at.dx) + abs(at.dy);
    let margin = clamp(footprint, vec2(0.5 / side), vec2(0.5));
    let folded = select(at.uv, 1.0 - abs(1.0 - 2.0 * fract(at.uv / 2.0)), map.wrap == vec2(WRAP_MIRROR));
    at.uv = select(clamp(folded, margin, 1.0 - margin), fract(at.uv), map.wrap == vec2(WRAP_REPEAT));
    if map.nearest_size.x > 0.0 && all(footprint * map.nearest_size < vec2(1.0)) {
        let middle = (floor(at.uv * map.nearest_size) + 0.5) / map.nearest_size;
        return UvGradients((floor(middle * side) + 0.5) / side, vec2(0.0), vec2(0.0));
    }
    return at;
}

// A texel of one of a material's sRGB maps, or white if it lacks that.
fn colour_texel(material: u32, map: u32, point: UvGradients) -> vec4f {
    let texture = materials[material].maps[map].texture;
    if texture == NO_TEXTURE {
        return vec4(1.0);
    }
    let at = within_map(materials[material].maps[map], point);
    let layer = texture % (1u << TEXTURE_LAYER_BITS);
    switch texture >> TEXTURE_LAYER_BITS {
        case 0u: { return textureSampleGrad(textures0, texture_sampler, at.uv, layer, at.dx, at.dy); }
        case 1u: { return textureSampleGrad(textures1, texture_sampler, at.uv, layer, at.dx, at.dy); }
        case 2u: { return textureSampleGrad(textures2, texture_sampler, at.uv, layer, at.dx, at.dy); }
        case 3u: { return textureSampleGrad(textures3, texture_sampler, at.uv, layer, at.dx, at.dy); }
        default: { return textureSampleGrad(textures4, texture_sampler, at.uv, layer, at.dx, at.dy); }
    }
}

fn linear_texel(material: u32, map: u32, point: UvGradients) -> vec4f {
    let texture = materials[material].maps[map].texture;
    if texture == NO_TEXTURE {
        return vec4(1.0);
    }
    let at = within_map(materials[material].maps[map], point);
    let layer = texture % (1u << TEXTURE_LAYER_BITS);
    switch texture >> TEXTURE_LAYER_BITS {
        case 0u: { return textureSampleGrad(linear_textures0, texture_sampler, at.uv, layer, at.dx, at.dy); }
        case 1u: { return textureSampleGrad(linear_textures1, texture_sampler, at.uv, layer, at.dx, at.dy); }
        case 2u: { return textureSampleGrad(linear_textures2, texture_sampler, at.uv, layer, at.dx, at.dy); }
        case 3u: { return textureSampleGrad(linear_textures3, texture_sampler, at.uv, layer, at.dx, at.dy); }
        default: { return textureSampleGrad(linear_textures4, texture_sampler, at.uv, layer, at.dx, at.dy); }
    }
}
