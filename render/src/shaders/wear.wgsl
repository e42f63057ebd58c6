// The dirt, creases and blood that a figure's id scatters over it. They are noise through its rest pose, so they move
// with it. Each keeps the mean shade, and fades as it nears a pixel's size, so an impostor needs none.
//use variety noise targets

// Linear albedos.
const BLOOD = vec3(0.07, 0.006, 0.002);
const EARTH = vec3(0.1, 0.075, 0.045);
// The height of creases, and of the grain of any stuff.
const CREASE_METRES = 0.011;
const GRAIN_METRES = 0.0009;

// How much is shown of a pattern of some size.
fn resolved(metres: f32, footprint_metres: f32) -> f32 {
    return saturate(0.7 * metres / footprint_metres - 0.5);
}

// `shown` is the share of the creases, and of the grain.
fn relief(point: vec3f, shown: vec2f) -> f32 {
    let slanted = vec3(point.x * 15.0, point.y * 26.0 + 14.0 * abs(fract(point.x * 2.0) - 0.5), point.z * 15.0);
    let crease = abs(solid_noise(slanted) - 0.5);
    return dot(shown, vec2(-crease * CREASE_METRES, solid_noise(point * 170.0) * GRAIN_METRES));
}

// The columns of `rest` and `posed` are a point and its steps to the next pixel along and the next down: in the rest
// pose, and relative to the eye. `cloth` is the share of it that creases.
fn worn(clean: Surface, figure: Figure, rest: mat3x3f, posed: mat3x3f, cloth: f32) -> Surface {
    let grime = varieties[figure.kind % KINDS].grime;
    let footprint = pixel_metres(clean.position);
    let near = resolved(0.03, footprint);
    if near * (grime + varieties[figure.kind % KINDS].blood) == 0.0 {
        return clean;
    }
    let own = unpack4x8unorm(hash(figure.seed * 11u));
    let point = rest[0] + 40.0 * own.xyz + 10.0;
    let blots = solid_noise(point * 6.0);
    let flecks = solid_noise(point * 31.0) - 0.5;
    let specks = (solid_noise(point * 97.0) - 0.5) * resolved(0.01, footprint);
    var surface = clean;

    let dirt = smoothstep(0.4, 0.8, blots + 0.35 * flecks + 0.3 * specks);
    let soiled = mix(clean.albedo * (1.16 + 0.3 * flecks + 0.35 * specks), 0.35 * clean.albedo + 0.3 * EARTH, 0.7 * dirt);
    surface.albedo = mix(clean.albedo, soiled, grime * near);
    surface.roughness = mix(clean.roughness, 1.0, grime * near * (0.6 * dirt + 0.7 * cloth));

    // Some figures are far bloodier than others, and it runs downwards.
    let runs = 0.6 * solid_noise(point.zyx * vec3(8.0, 5.0, 8.0)) + 0.4 * solid_noise(point * vec3(48.0, 7.0, 48.0));
    let shore = 1.0 - varieties[figure.kind % KINDS].blood * (0.3 + 0.2 * own.w);
    let blood = smoothstep(shore - 0.03, shore + 0.08, min(runs + 0.15 * flecks + 0.2 * specks, 1.0)) * near;
    surface.albedo = mix(surface.albedo, BLOOD * (1.0 + flecks), 0.96 * blood);
    surface.roughness = mix(surface.roughness, 0.75, blood);

    // Bump mapping without a parametrisation (Mikkelsen, 2010).
    let shown = grime * vec2(cloth * near, (1.0 - clean.metallic) * resolved(0.006, footprint));
    let height = relief(point, shown);
    let across = mat2x3(cross(posed[2], clean.normal), cross(clean.normal, posed[1]));
    let slope = across * (vec2(relief(point + rest[1], shown), relief(point + rest[2], shown)) - height);
    let area = dot(posed[1], across[0]);
    surface.normal = normalize(clean.normal - clamp(slope * sign(area) / max(abs(area), 1e-12), vec3(-0.7), vec3(0.7)));
    return surface;
}
