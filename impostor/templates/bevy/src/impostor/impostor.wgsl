// The vertex stage picks the cell nearest to the camera, and puts a billboard over it. The fragment stage follows each
// pixel's ray into that cell's depth. The same file serves the main pass, the prepass and the shadow maps.
//
// "Cell space" is in metres from the pivot: x to the right of the cell's picture, y up it, and z towards its camera.

#import bevy_pbr::{mesh_functions, mesh_bindings::mesh, mesh_view_bindings::view}
#import bevy_render::maths::PI_2

#ifdef PREPASS_PIPELINE
#import bevy_pbr::prepass_bindings::previous_view_uniforms
#else
#import bevy_pbr::{pbr_functions, pbr_types}
#endif

const MIPS = 4;
// With very few views a ray may lie near the cell's plane, where depth says nothing.
const LEAST_COSINE = 0.7;
// A light sees another cell than the camera does. The caster is set back so that the two do not shade each other. That
// also keeps the depth of a prepass from hiding the main pass.
const SETBACK_TEXELS = 2.0;

// These three are described in material.rs.
struct AtlasConstants {
    pivot: vec3f,
    depth_range: f32,
    texel_metres: f32,
    angles: i32,
    rings: i32,
    ring_step: f32,
}

struct Tile {
    in_page: vec2f,
    size: vec2f,
    from_pivot: vec2f,
    texel_metres: f32,
}

struct Figure {
    colors: mat3x3f,
    first_cell: u32,
    frame: u32,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> atlas: AtlasConstants;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var albedo_page: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var bilinear: sampler;
@group(#{MATERIAL_BIND_GROUP}) @binding(3) var normal_page: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(4) var mask_page: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(5) var<storage> tiles: array<Tile>;
@group(#{MATERIAL_BIND_GROUP}) @binding(6) var<storage> figures: array<Figure>;

struct Billboard {
    @builtin(position) position: vec4f,
    // These two are in cell space.
    @location(0) point: vec3f,
    @location(1) to_camera: vec3f,
    @location(2) @interpolate(flat) cell: i32,
    @location(3) @interpolate(flat) instance: u32,
    // Cell space's origin and axes in the world.
    @location(4) @interpolate(flat) pivot: vec3f,
    @location(5) @interpolate(flat) right: vec3f,
    @location(6) @interpolate(flat) up: vec3f,
    @location(7) @interpolate(flat) towards: vec3f,
}

fn is_orthographic() -> bool {
    return view.clip_from_view[3].w == 1.0;
}

// The right, up and towards-camera axes of a view, in figure space.
fn view_axes(azimuth: f32, elevation: f32) -> mat3x3f {
    let right = vec3(cos(azimuth), 0.0, -sin(azimuth));
    let towards = vec3(sin(azimuth) * cos(elevation), sin(elevation), cos(azimuth) * cos(elevation));
    return mat3x3(right, cross(towards, right), towards);
}

@vertex
fn vertex(@builtin(instance_index) instance: u32, @location(0) corner: vec3f) -> Billboard {
    // An orthographic camera is infinitely far away, so its w is 0.
    let world_camera = select(view.world_from_view[3], view.world_from_view[2], is_orthographic());
    let camera = mesh_functions::get_local_from_world(instance) * world_camera;
    let to_camera = camera.xyz - atlas.pivot * camera.w;
    let level = length(to_camera.xz);
    let azimuth = select(0.0, atan2(to_camera.x, to_camera.z), level > 0.0);
    let elevation = atan2(to_camera.y, level);

    let figure = figures[mesh_functions::get_tag(instance)];
    let angle_step = PI_2 / f32(atlas.angles);
    let angle = (i32(round(azimuth / angle_step)) + atlas.angles) % atlas.angles;
    let ring = clamp(i32(round(elevation / atlas.ring_step)), 0, atlas.rings - 1);
    let cell = i32(figure.first_cell) + (i32(figure.frame) * atlas.rings + ring) * atlas.angles + angle;
    let figure_from_cell = view_axes(f32(angle) * angle_step, f32(ring) * atlas.ring_step);
    let cell_from_billboard = transpose(figure_from_cell) * view_axes(azimuth, elevation);

    // The billboard covers only the box that the tile and its depth fill, as the camera sees that.
    let tile = tiles[cell * MIPS];
    let box_centre = vec3((tile.from_pivot + tile.size / 2.0) * vec2(1.0, -1.0) * tile.texel_metres, 0.0);
    let box_reach = vec3(tile.size / 2.0 * tile.texel_metres, atlas.depth_range);
    let centre = (box_centre * cell_from_billboard).xy;
    var reach = vec2(dot(box_reach, abs(cell_from_billboard[0])), dot(box_reach, abs(cell_from_billboard[1])));
    let magnification = camera.w * atlas.depth_range / max(length(to_camera) - atlas.depth_range, atlas.depth_range);
    reach += (abs(centre) + reach) * magnification;

    let world_from_figure = mesh_functions::get_world_from_local(instance);
    var out: Billboard;
    out.point = cell_from_billboard * vec3(centre + corner.xy * reach, 0.0);
    out.to_camera = to_camera * figure_from_cell - out.point * camera.w;
    out.cell = cell;
    out.instance = instance;
    out.pivot = (world_from_figure * vec4(atlas.pivot, 1.0)).xyz;
    out.right = (world_from_figure * vec4(figure_from_cell[0], 0.0)).xyz;
    out.up = (world_from_figure * vec4(figure_from_cell[1], 0.0)).xyz;
    out.towards = (world_from_figure * vec4(figure_from_cell[2], 0.0)).xyz;
    out.position = view.clip_from_world * vec4(out.pivot + mat3x3(out.right, out.up, out.towards) * out.point, 1.0);
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.position.z = min(out.position.z, 1.0);
#endif
    return out;
}

// The point of the figure that a pixel shows, in the world.
struct Surface {
    position: vec4f,
    normal: vec3f,
    albedo: vec3f,
    depth: f32,
}

// The texel of the pages that shows a point of cell space. Beyond the tile, that is its empty border.
fn find_texel(tile: Tile, point: vec3f) -> vec2f {
    let in_tile = vec2(point.x, -point.y) / tile.texel_metres - tile.from_pivot;
    return tile.in_page + clamp(in_tile, vec2(0.5), tile.size - 0.5);
}

// The point of a ray that has a stored depth.
fn slide_to_depth(start: vec3f, ray: vec3f, stored: f32) -> vec3f {
    let depth = (2.0 * stored - 1.0) * atlas.depth_range;
    return start + ray * (depth - start.z) / max(ray.z, LEAST_COSINE);
}

// Discards the pixel if its ray misses the figure.
fn trace_impostor(in: Billboard, setback_texels: f32) -> Surface {
    let pixel_metres = max(length(dpdx(in.point)), length(dpdy(in.point)));
    let mip = i32(clamp(log2(pixel_metres / atlas.texel_metres), 0.0, f32(MIPS - 1)));
    let tile = tiles[in.cell * MIPS + mip];

    // Parallax: each step slides along the ray to the depth at the last guess. One is enough in the smaller mips.
    let ray = normalize(in.to_camera);
    var guess = in.point;
    for (var steps_left = select(1, 2, mip == 0); steps_left > 0; steps_left--) {
        guess = slide_to_depth(in.point, ray, textureLoad(normal_page, vec2i(find_texel(tile, guess)), 0).b);
    }

    let uv = find_texel(tile, guess) / vec2f(textureDimensions(mask_page));
    let mask = textureSampleLevel(mask_page, bilinear, uv, 0.0).rg;
    if mask.r < 0.5 {
        discard;
    }

    let normal_and_depth = textureSampleLevel(normal_page, bilinear, uv, 0.0).rgb;
    let across = 2.0 * normal_and_depth.xy - 1.0;
    let normal = vec3(across, sqrt(max(1.0 - dot(across, across), 0.0)));
    let point = slide_to_depth(in.point, ray, normal_and_depth.z) - ray * setback_texels * tile.texel_metres;
    let region_shares = saturate(1.0 - abs(2.0 * mask.g - vec3(0.0, 1.0, 2.0)));
    let tint = figures[mesh_functions::get_tag(in.instance)].colors * region_shares;

    let world_from_cell = mat3x3(in.right, in.up, in.towards);
    var surface: Surface;
    surface.position = vec4(in.pivot + world_from_cell * point, 1.0);
    surface.normal = normalize(world_from_cell * normal);
    surface.albedo = textureSampleLevel(albedo_page, bilinear, uv, 0.0).rgb * tint;
    let projected = view.clip_from_world * surface.position;
    surface.depth = saturate(projected.z / projected.w);
    return surface;
}

#ifdef PREPASS_PIPELINE

struct PrepassOutput {
    @builtin(frag_depth) depth: f32,
#ifdef NORMAL_PREPASS
    @location(0) normal: vec4f,
#endif
#ifdef MOTION_VECTOR_PREPASS
    @location(1) motion: vec2f,
#endif
}

@fragment
fn fragment(in: Billboard) -> PrepassOutput {
    let surface = trace_impostor(in, SETBACK_TEXELS);
    var out: PrepassOutput;
    out.depth = surface.depth;
#ifdef NORMAL_PREPASS
    out.normal = vec4(0.5 * surface.normal + 0.5, 1.0);
#endif
#ifdef MOTION_VECTOR_PREPASS
    // This is the motion of the whole figure. That of its limbs is not baked.
    let in_figure = mesh_functions::get_local_from_world(in.instance) * surface.position;
    let earlier = mesh_functions::get_previous_world_from_local(in.instance) * in_figure;
    let now = view.unjittered_clip_from_world * surface.position;
    let before = previous_view_uniforms.clip_from_world * earlier;
    out.motion = (now.xy / now.w - before.xy / before.w) * vec2(0.5, -0.5);
#endif
    return out;
}

#else

struct MainOutput {
    @builtin(frag_depth) depth: f32,
    @location(0) color: vec4f,
}

@fragment
fn fragment(in: Billboard) -> MainOutput {
    let surface = trace_impostor(in, 0.0);

    var pbr = pbr_types::pbr_input_new();
    pbr.material.base_color = vec4(surface.albedo, 1.0);
    pbr.material.perceptual_roughness = 1.0;
    pbr.material.flags |= pbr_types::STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
    pbr.flags = mesh[in.instance].flags;
    pbr.frag_coord = vec4(in.position.xy, surface.depth, in.position.w);
    pbr.world_position = surface.position;
    pbr.world_normal = surface.normal;
    pbr.N = surface.normal;
    pbr.is_orthographic = is_orthographic();
    pbr.V = pbr_functions::calculate_view(surface.position, pbr.is_orthographic);

    let lit = pbr_functions::apply_pbr_lighting(pbr);
    return MainOutput(surface.depth, pbr_functions::main_pass_post_lighting_processing(pbr, lit));
}

#endif
