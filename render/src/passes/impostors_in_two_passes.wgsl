// Impostors, with no 64-bit atomics. One pass finds each pixel's depth, and a second gives it the id of the impostor
// that has that depth. As quads in hardware they would take several times as long, since most cover a few pixels.
//use impostor_raster

// Each pixel's id, and then its depth.
@group(1) @binding(BINDING_VISIBILITY) var<storage, read_write> visibility: array<atomic<u32>>;
// 0 in the pass for depths, and 1 in that for ids.
var<immediate> writes_ids: u32;

fn id_word(pixel: vec2i) -> u32 {
    return 2u * (u32(pixel.y) * frame.size.x + u32(pixel.x));
}

fn is_worth_testing(pixel: vec2i, nearest: f32) -> bool {
    return atomicLoad(&visibility[id_word(pixel) + 1u]) <= bitcast<u32>(nearest);
}

fn plot(pixel: vec2i, depth: f32, id: u32) {
    let word = id_word(pixel);
    let bits = bitcast<u32>(depth);
    if writes_ids != 0u {
        if atomicLoad(&visibility[word + 1u]) == bits {
            atomicMax(&visibility[word], id);
        }
    } else if atomicMax(&visibility[word + 1u], bits) < bits {
        // The early phase of occlusion culling may have left a greater id here.
        atomicStore(&visibility[word], 0u);
    }
}
