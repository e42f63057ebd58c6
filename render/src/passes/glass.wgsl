// Lights each pixel's blended layers, lays them over it from the back, and empties them.
//use hit light

@group(0) @binding(BINDING_GLASS) var<storage, read_write> glass: array<vec4u>;
@group(0) @binding(BINDING_STROKES) var<storage> strokes: array<Stroke>;
const_assert GLASS_LAYERS == 4u;

fn hit_of(key: u32, pixel: vec2i) -> Hit {
    let stroke = strokes[(key >> TRIANGLE_BITS) % (1u << PANE_BITS)];
    return mesh_hit((stroke.canvas << TRIANGLE_BITS) | (key % GROUP_THREADS), vec2f(pixel) + 0.5);
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.y * frame.size.x + thread.x;
    if is_outside(thread) || glass[index].x == 0u {
        return;
    }
    let pixel = vec2i(thread.xy);
    let keys = glass[index];
    glass[index] = vec4(0u);

    // The keys' depths are too coarse to order surfaces that nearly touch, so the true ones do.
    var colours: array<vec4f, GLASS_LAYERS>;
    var metres = vec4(0.0);
    for (var layer = 0u; layer < GLASS_LAYERS && keys[layer] != 0u; layer++) {
        let hit = hit_of(keys[layer], pixel);
        // The sea has been laid since the layers were drawn.
        if frame.has_sea != 0u && dot(hit.surface.position, frame.view.forward) >= depth_at(pixel) {
            continue;
        }
        let leaving = lit(hit.surface, pixel, Openness(1.0, 1.0, 1.0, 0.0));
        let shine = leaving.specular + mirrored_sky(hit.surface) * mirrored_share(hit.surface);
        let body = fogged(leaving.diffuse + hit.emission, hit.surface.position) * hit.alpha;
        // Even clear glass shines, but not where a texture has faded it out altogether.
        colours[layer] = vec4(body + shine * fog_transmittance(hit.surface.position) * saturate(hit.alpha * 10.0), hit.alpha);
        metres[layer] = length(hit.surface.position);
    }
    var light = light_at(pixel);
    for (var turn = 0u; turn < GLASS_LAYERS; turn++) {
        var farthest = 0u;
        for (var layer = 1u; layer < GLASS_LAYERS; layer++) {
            farthest = select(farthest, layer, metres[layer] > metres[farthest]);
        }
        light = light * (1.0 - colours[farthest].a) + colours[farthest].rgb;
        metres[farthest] = -1.0;
    }
    set_light(pixel, light);
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn ask(@builtin(global_invocation_id) thread: vec3u) {
    is_asking = true;
    if is_outside(thread) {
        return;
    }
    let pixel = vec2i(thread.xy);
    let keys = glass[thread.y * frame.size.x + thread.x];
    for (var layer = 0u; layer < GLASS_LAYERS && keys[layer] != 0u; layer++) {
        lit(hit_of(keys[layer], pixel).surface, pixel, Openness(1.0, 1.0, 1.0, 0.0));
    }
}
