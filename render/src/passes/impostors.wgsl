// Impostors, with one 64-bit atomic for a pixel's depth and id.
//use impostor_raster visibility_write

// Reading the depth first would cost more than it saves.
fn is_worth_testing(pixel: vec2i, nearest: f32) -> bool {
    return true;
}
