// Lights each pixel's blended layers, lays them over it from the back, and empties them.
//use hit lighting

@group(1) @binding(BINDING_TRANSPARENT_LAYERS) var<storage, read_write> layers: array<vec4u>;
@group(1) @binding(BINDING_CLUSTER_DRAWS) var<storage> cluster_draws: array<ClusterDraw>;
const_assert TRANSPARENT_LAYERS == 4u;

fn hit_of(key: u32, pixel: vec2i) -> Hit {
    let cluster_draw = cluster_draws[(key >> TRIANGLE_BITS) % (1u << TRANSPARENT_DRAW_BITS)];
    return mesh_hit((cluster_draw.destination << TRIANGLE_BITS) | (key % GROUP_THREADS), vec2f(pixel) + 0.5);
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread.y * frame.size.x + thread.x;
    if is_outside(thread) || layers[index].x == 0u {
        return;
    }
    let pixel = vec2i(thread.xy);
    let keys = layers[index];
    layers[index] = vec4(0u);

    // The keys' depths are too coarse to order surfaces that nearly touch, so the true ones do.
    var colours: array<vec4f, TRANSPARENT_LAYERS>;
    var metres = vec4(0.0);
    for (var layer = 0u; layer < TRANSPARENT_LAYERS && keys[layer] != 0u; layer++) {
        let hit = for_lighting(hit_of(keys[layer], pixel));
        // The sea has been composited since the layers were drawn.
        if frame.has_sea != 0u && dot(hit.surface.position, frame.view.forward) >= depth_at(pixel) {
            continue;
        }
        let radiance = lit(hit.surface, pixel, LightVisibility(1.0, 1.0, 1.0, 0.0, hit.openness));
        let shine = radiance.specular + mirrored_sky(hit.surface) * environment_brdf(hit.surface);
        let body = fogged(radiance.diffuse + hit.emission, hit.surface.position) * hit.alpha;
        // Even clear glass shines, but not where a texture has faded it out altogether.
        colours[layer] = vec4(body + shine * fog_transmittance(hit.surface.position) * saturate(hit.alpha * 10.0), hit.alpha);
        metres[layer] = length(hit.surface.position);
    }
    var light = light_at(pixel);
    for (var turn = 0u; turn < TRANSPARENT_LAYERS; turn++) {
        var farthest = 0u;
        for (var layer = 1u; layer < TRANSPARENT_LAYERS; layer++) {
            farthest = select(farthest, layer, metres[layer] > metres[farthest]);
        }
        light = light * (1.0 - colours[farthest].a) + colours[farthest].rgb;
        metres[farthest] = -1.0;
    }
    set_light(pixel, light);
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn mark_receivers(@builtin(global_invocation_id) thread: vec3u) {
    is_marking_receivers = true;
    if is_outside(thread) {
        return;
    }
    let pixel = vec2i(thread.xy);
    let keys = layers[thread.y * frame.size.x + thread.x];
    for (var layer = 0u; layer < TRANSPARENT_LAYERS && keys[layer] != 0u; layer++) {
        lit(hit_of(keys[layer], pixel).surface, pixel, unoccluded(0.0));
    }
}
