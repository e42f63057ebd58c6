// From a triangle and a pixel to the surface that is seen there.
//use mesh texture wear

struct Hit {
    surface: Surface,
    emission: vec3f,
    alpha: f32,
    // The share of the sky's light that its occlusion map lets reach it.
    openness: f32,
    // Whether it shows its albedo whatever the light.
    unlit: bool,
    ground: u32,
    // How far this point of it has moved since the last frame.
    moved: vec3f,
    // Whether that leaves something out: the stream does not say how fast two clips are cross-fading.
    moved_roughly: bool,
}

// The hit as the lighting needs it. A black, rough metal takes no light.
fn for_lighting(hit: Hit) -> Hit {
    var shown = hit;
    if hit.unlit {
        shown.emission = hit.surface.albedo;
        shown.surface.albedo = vec3(0.0);
        shown.surface.roughness = 1.0;
        shown.surface.metallic = 1.0;
    }
    return shown;
}

// The weights of a triangle's corners where a ray from the eye meets its plane.
fn barycentrics(corners: mat3x3f, ray: vec3f) -> vec3f {
    let ab = corners[1] - corners[0];
    let ac = corners[2] - corners[0];
    let across = cross(ray, ac);
    let scale = dot(ab, across);
    if scale == 0.0 {
        return vec3(1.0 / 3.0);
    }
    let weights = vec2(dot(-corners[0], across), dot(ray, cross(-corners[0], ab))) / scale;
    return vec3(1.0 - weights.x - weights.y, weights);
}

// Carries a normal through a transform that may stretch unevenly.
fn transformed_normal(normal: vec3f, transform: mat3x4f) -> vec3f {
    let x = transform[0].xyz;
    let y = transform[1].xyz;
    let z = transform[2].xyz;
    return normal * mat3x3(cross(y, z), cross(z, x), cross(x, y)) * sign(dot(x, cross(y, z)));
}

struct SkinnedVertex {
    position: vec3f,
    normal: vec3f,
    bumpiness: f32,
    uv: vec2f,
    colour: vec4f,
    palette_weights: vec3f,
}

fn grid_vertex(owner: Owner, index: u32) -> SkinnedVertex {
    let lean = unpack2x16snorm(grid_vertices[index - GRID_VERTEX].normal);
    let normal = vec3(lean.x, sqrt(saturate(1.0 - dot(lean, lean))), lean.y);
    let spacing = vec2(owner.transform[0].x, -owner.transform[2].z);
    let uv = own_position(index).xz * spacing / GRID_TEXTURE_METRES;
    return SkinnedVertex(vertex_position(owner, index), normal, 0.0, uv, vec4(1.0), vec3(0.0));
}

fn skinned_vertex(owner: Owner, index: u32) -> SkinnedVertex {
    if index >= GRID_VERTEX {
        return grid_vertex(owner, index);
    }
    let vertex = vertices[index];
    let skin = skin_matrix(owner, index);
    let normal = vec3(unpack2x16snorm(vertex.normal.x), unpack2x16snorm(vertex.normal.y).x);
    let colour = vec4(from_srgb(unpack4x8unorm(vertex.colour).rgb), unpack4x8unorm(vertex.colour).a);
    return SkinnedVertex(moved_by(owner, skin, index), transformed_normal(normal, skin), 1.0 - length(normal), vertex.uv, colour, palette_weights(vertex.tint));
}

// What only some materials keep of a triangle's corners.
struct CornerExtras {
    second_uvs: mat3x2f,
    // Each with its handedness, before skinning.
    tangents: mat3x4f,
}

fn corner_extras(cluster: ClusterRecord, corners: vec3u) -> CornerExtras {
    let at = cluster.first_triangle + cluster.triangle_count + corners * EXTRA_WORDS;
    let u = bitcast<vec3f>(vec3(triangles[at.x], triangles[at.y], triangles[at.z]));
    let v = bitcast<vec3f>(vec3(triangles[at.x + 1u], triangles[at.y + 1u], triangles[at.z + 1u]));
    let tangents = mat3x4(unpack4x8snorm(triangles[at.x + 2u]), unpack4x8snorm(triangles[at.y + 2u]), unpack4x8snorm(triangles[at.z + 2u]));
    return CornerExtras(transpose(mat2x3(u, v)), tangents);
}

// A pixel's weights of its triangle's corners, and how they change to the next pixel along and the next down.
struct PixelWeights {
    here: vec3f,
    dx: vec3f,
    dy: vec3f,
}

fn uvs_for(material: u32, map: u32, first: mat3x2f, second: mat3x2f) -> mat3x2f {
    if materials[material].maps[map].second_uv != 0u {
        return second;
    }
    return first;
}

fn interpolated(uvs: mat3x2f, weights: PixelWeights) -> UvGradients {
    return UvGradients(uvs * weights.here, uvs * weights.dx, uvs * weights.dy);
}

// The ways that a normal map's red and green lean on a triangle that has no tangents: those in which its texture runs.
fn texture_axes(corners: mat3x3f, uvs: mat3x2f) -> mat2x3f {
    let sides = mat2x3(corners[1] - corners[0], corners[2] - corners[0]);
    let ab = uvs[1] - uvs[0];
    let ac = uvs[2] - uvs[0];
    let handedness = sign(ab.x * ac.y - ab.y * ac.x);
    if handedness == 0.0 {
        return mat2x3f();
    }
    return mat2x3(normalize(sides * vec2(ac.y, -ab.y)), normalize(sides * vec2(ac.x, -ab.x))) * handedness;
}

// The same from its corners' tangents. They differ little in their joints, so one corner's skin turns them all.
fn tangent_axes(tangent: vec4f, normal: vec3f, owner: Owner, vertex: u32) -> mat2x3f {
    let right = normalize(vec4(vec4(tangent.xyz, 0.0) * skin_matrix(owner, vertex), 0.0) * owner.transform);
    return mat2x3(right, cross(normal, right) * sign(tangent.w));
}

// `id` is a visible cluster above a triangle.
fn mesh_hit(id: u32, pixel: vec2f) -> Hit {
    let entry = visible[id >> TRIANGLE_BITS];
    let cluster = clusters[entry.y & INDEX_MASK];
    let own_corners = corners_of(cluster, id % GROUP_THREADS);
    let indices = cluster.first_vertex + own_corners;
    let owner = owner_at(entry.x);
    let a = skinned_vertex(owner, indices.x);
    let b = skinned_vertex(owner, indices.y);
    let c = skinned_vertex(owner, indices.z);

    // Snapping lets a pixel fall just outside its triangle, which in a sliver is a long way.
    let ray = ray_through(pixel);
    let corners = mat3x3(a.position, b.position, c.position);
    let exact = barycentrics(corners, ray);
    let weights = saturate(exact) / dot(saturate(exact), vec3(1.0));
    let uvs = mat3x2(a.uv, b.uv, c.uv);
    // TAA gathers many samples of each pixel that is shown, so each can be sharper.
    let span = select(1.0, 0.7 * min(f32(frame.size.y) / f32(frame.output_size.y), 1.0), frame.taa != 0u);
    let steps = PixelWeights(
        weights,
        barycentrics(corners, ray_through(pixel + vec2(span, 0.0))) - exact,
        barycentrics(corners, ray_through(pixel + vec2(0.0, span))) - exact,
    );
    let index = cluster.material;
    let material = &materials[index];
    var extras: CornerExtras;
    if material.has_extras != 0u {
        extras = corner_extras(cluster, own_corners);
    }
    let paint = mat3x4(a.colour, b.colour, c.colour) * weights;
    let colour = material.colour * colour_texel(index, MAP_ALBEDO, interpolated(uvs, steps)) * paint;
    let glow = colour_texel(index, MAP_EMISSION, interpolated(uvs_for(index, MAP_EMISSION, uvs, extras.second_uvs), steps)).rgb;

    // A loop, so that the code that samples is there only once.
    var texels: mat3x4f;
    for (var map = MAP_FINISH; map <= MAP_OCCLUSION; map++) {
        texels[map - MAP_FINISH] = linear_texel(index, map, interpolated(uvs_for(index, map, uvs, extras.second_uvs), steps));
    }
    let finish = vec2(material.roughness, material.metallic) * texels[0].gb;
    let openness = mix(1.0, texels[MAP_OCCLUSION - MAP_FINISH].r, material.occlusion_strength);

    var normal = transformed_normal(mat3x3(a.normal, b.normal, c.normal) * weights, owner.transform);
    normal *= inverseSqrt(max(dot(normal, normal), 1e-36));
    var roughness = finish.x;
    if material.maps[MAP_NORMAL].texture != NO_TEXTURE {
        let lean = texels[MAP_NORMAL - MAP_FINISH].xyz * 2.0 - 1.0;
        let tangent = extras.tangents * weights;
        var axes: mat2x3f;
        if dot(tangent.xyz, tangent.xyz) > 0.01 {
            axes = tangent_axes(tangent, normal, owner, indices.x);
        } else {
            let placement = material.maps[MAP_NORMAL].axes;
            axes = texture_axes(corners, mat2x2(placement.xy, placement.zw) * uvs_for(index, MAP_NORMAL, uvs, extras.second_uvs));
        }
        normal = normalize(axes * lean.xy * material.normal_scale + normal * max(lean.z, 0.05));
        // Bumps that filtering has averaged away shorten the normal, and roughen the surface.
        roughness = min(sqrt(roughness * roughness + 2.0 * saturate(0.99 - length(lean))), 1.0);
    }
    if material.double_sided != 0u && dot(cross(b.position - a.position, c.position - a.position), ray) > 0.0 {
        normal = -normal;
    }
    // Of the bumps that a coarse LOD has lost, the sides that face the camera are the ones seen. The lean is
    // fitted so that coarse LODs are as bright as the full mesh, from the street and from the air.
    normal = normalize(normal - normalize(ray) * max(dot(vec3(a.bumpiness, b.bumpiness, c.bumpiness), weights) * BUMP_LEAN, 1e-6));

    let emission = material.emission * glow * paint.rgb * frame.emission * select(1.0, frame.lamps, material.nocturnal != 0u);
    var hit = Hit(Surface(corners * weights, normal, roughness, colour.rgb, finish.y, 0.0), emission, colour.a, openness, material.unlit != 0u, material.ground, vec3(0.0), false);
    let stray_metres = 0.002 + pixel_metres(hit.surface.position);
    let rest = mat3x3(own_position(indices.x), own_position(indices.y), own_position(indices.z));
    if entry.x >= TOP_BIT {
        let prop = entry.x - TOP_BIT;
        let moves = prop < frame.dynamic_props;
        let tint = from_srgb(unpack4x8unorm(props[prop].colour).rgb);
        hit.surface.albedo *= tint;
        hit.surface.stray_metres = select(0.0, stray_metres, moves || material.alpha_cutoff > 0.0);
        if moves {
            hit.moved = vec4(rest * weights, 1.0) * (owner.transform - from_eye(props[prop].last_rows));
            hit.emission *= tint;
        }
        return hit;
    }
    let figure = figure_at(entry.x);
    let palettes = mat3x3(a.palette_weights, b.palette_weights, c.palette_weights) * weights;
    let footprint = mat3x3(weights, steps.dx, steps.dy);
    hit.surface.albedo *= palette_colours(figure) * palettes;
    hit.surface = worn(hit.surface, figure, rest * footprint * kinds[figure.kind].scale, corners * footprint, palettes.z);
    hit.surface.stray_metres = stray_metres;
    hit.moved_roughly = owner.pose.weights.z + owner.pose.weights.w > 0.0;
    let last = figure_owner(last_figure_at(entry.x));
    hit.moved = (corners - mat3x3(vertex_position(last, indices.x), vertex_position(last, indices.y), vertex_position(last, indices.z))) * weights;
    return hit;
}
