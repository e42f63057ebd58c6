// The materials' textures. Each is a layer of the array of its size, in sRGB or linear.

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

fn colour_texel(texture: u32, at: UvGradients) -> vec4f {
    let layer = texture % (1u << TEXTURE_LAYER_BITS);
    switch texture >> TEXTURE_LAYER_BITS {
        case 0u: { return textureSampleGrad(textures0, texture_sampler, at.uv, layer, at.dx, at.dy); }
        case 1u: { return textureSampleGrad(textures1, texture_sampler, at.uv, layer, at.dx, at.dy); }
        case 2u: { return textureSampleGrad(textures2, texture_sampler, at.uv, layer, at.dx, at.dy); }
        case 3u: { return textureSampleGrad(textures3, texture_sampler, at.uv, layer, at.dx, at.dy); }
        case 4u: { return textureSampleGrad(textures4, texture_sampler, at.uv, layer, at.dx, at.dy); }
        default: { return vec4(1.0); }
    }
}

fn linear_texel(texture: u32, at: UvGradients) -> vec4f {
    let layer = texture % (1u << TEXTURE_LAYER_BITS);
    switch texture >> TEXTURE_LAYER_BITS {
        case 0u: { return textureSampleGrad(linear_textures0, texture_sampler, at.uv, layer, at.dx, at.dy); }
        case 1u: { return textureSampleGrad(linear_textures1, texture_sampler, at.uv, layer, at.dx, at.dy); }
        case 2u: { return textureSampleGrad(linear_textures2, texture_sampler, at.uv, layer, at.dx, at.dy); }
        case 3u: { return textureSampleGrad(linear_textures3, texture_sampler, at.uv, layer, at.dx, at.dy); }
        case 4u: { return textureSampleGrad(linear_textures4, texture_sampler, at.uv, layer, at.dx, at.dy); }
        default: { return vec4(1.0); }
    }
}
