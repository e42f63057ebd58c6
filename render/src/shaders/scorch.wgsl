// The soot that blasts leave on scenery, and the embers in it.
//use noise targets

const SOOT = vec3(0.012, 0.011, 0.01);
const EMBERS = vec3(5.0, 1.1, 0.12);
const EMBER_SECONDS = 9.0;

// How sooty a point is, and how brightly it glows, each from 0 to 1.
fn scorch_at(position: vec3f) -> vec2f {
    var scorch = vec2(0.0);
    for (var index = 0u; index < frame.blast_count; index++) {
        let blast = frame.blasts[index];
        let offset = (position - blast.centre) / blast.radius;
        if dot(offset, offset) > 1.0 {
            continue;
        }
        // It is thrown out in rays.
        let rays = fractal_noise(normalize(offset.xz + 1e-5) * 4.0 + blast.seed, 3u);
        let lumps = fractal_noise((position + frame.view.eye).xz * 1.7 + blast.seed, 4u);
        let inside = 1.0 - length(offset) / clamp(0.38 + 0.7 * rays + 0.3 * lumps, 0.1, 1.0);
        let grown = saturate(6.0 * blast.seconds);
        let soot = smoothstep(0.0, 0.45, inside) * (1.0 - smoothstep(0.5 * SCORCH_SECONDS, SCORCH_SECONDS, blast.seconds));
        let heat = saturate(1.6 * inside) * saturate(1.0 - blast.seconds / EMBER_SECONDS);
        let embers = smoothstep(0.0, 0.25, lumps - 0.92 + 0.34 * heat) * heat;
        scorch = max(scorch, grown * vec2(soot, embers * embers));
    }
    return scorch;
}

fn sooty(clean: Surface, soot: f32) -> Surface {
    var surface = clean;
    surface.albedo = mix(clean.albedo, SOOT, 0.95 * soot);
    surface.roughness = mix(clean.roughness, 1.0, saturate(2.0 * soot));
    surface.metallic *= 1.0 - soot;
    return surface;
}
