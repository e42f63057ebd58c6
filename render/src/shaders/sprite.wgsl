// An impostor on the screen. The rasteriser and the shading pass both go through these functions.
//
// Each pixel picks one of the views around the true one, and one of the frames, by a dither, so that a turning
// figure does not pop. It follows its ray into the depth of each layer that the figure shows, and takes the nearest.
//
// A figure narrower than a pixel is a splat instead: a column of pixels, each kept by a lottery that
// is fixed for the figure, so that it neither vanishes nor shimmers.
//use stream variety sprite_cells

// With very few views a ray may be near a cell's plane, where depth says nothing.
const LEAST_COSINE = 0.7;
const NO_BOX = vec4(1e9, 1e9, -1e9, -1e9);

struct Sprite {
    // Its first pixel, and one past its last. It may reach outside the picture.
    box: vec4i,
    // The pivot's pixel, its depth in metres, and the metres of depth that a texel of relief spans.
    centre: vec4f,
    // The two rows of the map from pixels off the centre to texels off the pivot.
    to_cell: vec4f,
    // The chances of the next angle, ring and frame; then a splat's coverage, or 0.
    chances: vec4f,
    // What the next angle, ring and frame add to the word of the view's first record; then that word.
    steps: vec4u,
    // How far the true azimuth is past the first view's and the next's; then those views' elevations.
    views: vec4f,
    // The texels that relief spans either way, and the most that this clip has.
    depths: vec2f,
    elevation: f32,
    seed: u32,
    layers: u32,
    first_word: u32,
}

// What a pixel meets in a sprite. If that is nothing, it is the nearest texel of some layer.
struct Texel {
    // Its word in the first plane, and the way from there to the next plane.
    word: u32,
    plane_words: u32,
    // How far it is towards the camera from the pivot, in texels.
    relief: f32,
    is_covered: bool,
}

struct SpriteAxes {
    // The columns are the axes of the figure, as its sprites have it.
    figure: mat3x3f,
    // Whether it is tumbling, and seen from below.
    is_upside_down: bool,
}

fn sprite_axes(figure: Figure, pivot: vec3f) -> SpriteAxes {
    if figure.palette == 0u {
        return SpriteAxes(figure_axes(figure), false);
    }
    let q = normalize(unpack4x8snorm(figure.tilt) + vec4(0.0, 0.0, 0.0, 1e-6));
    let up = vec3(2.0 * (q.x * q.y - q.w * q.z), 1.0 - 2.0 * (q.x * q.x + q.z * q.z), 2.0 * (q.y * q.z + q.w * q.x));
    let front = vec3(2.0 * (q.x * q.z + q.w * q.y), 2.0 * (q.y * q.z - q.w * q.x), 1.0 - 2.0 * (q.x * q.x + q.y * q.y));
    let is_upside_down = dot(up, pivot) > 0.0;
    let top = select(up, -up, is_upside_down);
    return SpriteAxes(mat3x3(cross(top, front), top, front), is_upside_down);
}

// `to_camera` is in the figure's axes. It gives the factor that makes up for what blending two rings loses of a splat's area.
fn choose_views(sprite: ptr<function, Sprite>, figure: Figure, to_camera: vec3f, is_upside_down: bool, splat: bool) -> f32 {
    let kind = kinds[figure.kind];
    let around = (atan2(to_camera.x, to_camera.z + 1e-12) / TAU + 1.0) * f32(kind.angles);
    let elevation = asin(clamp(to_camera.y, -1.0, 1.0));
    let ring_radians = PI / 2.0 / f32(max(kind.rings - 1u, 1u));
    let above = clamp(elevation / ring_radians, 0.0, f32(kind.rings - 1u));

    var cursor = select(figure.cursors.x, figure.cursors.y, figure.blend > 0.5);
    let tumbles = figure.palette != 0u;
    let clip = sprite_clip(kind.first_sprite_word, select(clip_number(figure.kind, cursor), kind.clip_count, tumbles));
    // A splat of a loop shows one frame for good, so that it does not flicker. A corpse has to keep its last.
    if splat && clip.loops != 0u {
        cursor = (cursor & ~(PHASE_STEPS - 1u)) | ((figure.seed >> 8u) % PHASE_STEPS);
    }
    var frames = frames_at(cursor, clip.frames, clip.loops);
    if tumbles {
        frames = FramePair(u32(is_upside_down), u32(is_upside_down), 0.0);
    }

    let angle = u32(around) % kind.angles;
    let views = kind.angles * kind.rings;
    (*sprite).steps = vec4(
        select(1u, 0u - angle, angle + 1u == kind.angles),
        kind.angles,
        (frames.second - frames.first) * views,
        frames.first * views + u32(above) * kind.angles + angle,
    ) * (kind.layers * CELL_WORDS) + vec4(0u, 0u, 0u, clip.first_cell);
    (*sprite).views = vec4((fract(around) - vec2(0.0, 1.0)) * TAU / f32(kind.angles), (floor(above) + vec2(0.0, 1.0)) * ring_radians);
    (*sprite).elevation = elevation;
    (*sprite).depths = vec2(kind.depth_texels, clip.nearest_texels + 1.0);
    let along = vec3(fract(around), fract(above), frames.along);
    // A splat takes one view for all its pixels, so that it is the crowd that blends the views.
    let whole = vec3f(unpack4x8unorm(hash(~figure.seed)).xyz < along);
    (*sprite).chances = vec4(select(saturate((along - 0.5) * DITHER_SHARPNESS + 0.5), whole, splat), 0.0);
    return 1.0 + along.y * (1.0 - along.y) * ring_radians * ring_radians / 2.0;
}

// The word of a view's first record.
fn chosen_view(sprite: Sprite, random: vec3f) -> u32 {
    return sprite.steps.w + dot(sprite.steps.xyz, vec3u(random < sprite.chances.xyz));
}

// The card's axes, in those of the view that was picked.
fn axes_in_chosen_view(sprite: Sprite, random: vec3f) -> mat3x3f {
    let chosen = select(sprite.views.xz, sprite.views.yw, random.xy < sprite.chances.xy);
    let sines = sin(vec3(chosen, sprite.elevation));
    let cosines = cos(vec3(chosen, sprite.elevation));
    let tilt = mat3x3(vec3(1.0, 0.0, 0.0), vec3(0.0, cosines.y, sines.y), vec3(0.0, -sines.y, cosines.y));
    let right = tilt * vec3(cosines.x, 0.0, -sines.x);
    let to_camera = tilt * vec3(sines.x * cosines.z, sines.z, cosines.x * cosines.z);
    return mat3x3(right, cross(to_camera, right), to_camera);
}

fn united(a: vec4f, b: vec4f) -> vec4f {
    return vec4(min(a.xy, b.xy), max(a.zw, b.zw));
}

// The two corners of the box about a view's cells.
fn view_box(sprite: Sprite, view: u32) -> vec4f {
    var box = NO_BOX;
    for (var left = sprite.layers; left != 0u; left &= left - 1u) {
        let cell = cell_at(view + firstTrailingBit(left) * CELL_WORDS);
        box = select(united(box, vec4(cell.corner, cell.corner + vec2f(cell.size))), box, cell.size.x == 0u);
    }
    return box;
}

fn sprite_of(figure: Figure) -> Sprite {
    let kind = kinds[figure.kind];
    let pivot = placed(figure, kind.pivot);
    let in_view = to_view(frame.view, pivot);
    var sprite: Sprite;
    if in_view.z < frame.view.near {
        return sprite;
    }
    let axes = sprite_axes(figure, pivot);
    let to_camera = -normalize(pivot) * axes.figure;
    let splat = kind.girth * figure.scale * frame.view.focal < in_view.z;
    let area_gain = choose_views(&sprite, figure, to_camera, axes.is_upside_down, splat);

    // The pixels that a step of one texel along the card's rows, and down its columns, moves.
    let texel = kind.texel_metres * figure.scale / in_view.z;
    let right = normalize(vec3(to_camera.z + 1e-12, 0.0, -to_camera.x));
    let across = to_view(frame.view, axes.figure * right);
    let down = to_view(frame.view, axes.figure * cross(right, to_camera));
    let slope = in_view.xy / in_view.z;
    let to_screen = mat2x2(across.xy - slope * across.z, down.xy - slope * down.z) * texel;
    let texel_area = determinant(to_screen);
    sprite.centre = vec4(to_pixel(in_view), in_view.z, kind.texel_metres * figure.scale * in_view.z / length(pivot));
    sprite.to_cell = vec4(to_screen[1].y, -to_screen[1].x, -to_screen[0].y, to_screen[0].x) / texel_area;
    sprite.seed = figure.seed;
    sprite.layers = layers_of(figure);
    sprite.first_word = kind.first_sprite_word;

    var box = NO_BOX;
    var texels = 0.0;
    if splat {
        let view = chosen_view(sprite, vec3(0.5));
        box = view_box(sprite, view);
        for (var left = sprite.layers; left != 0u; left &= left - 1u) {
            texels += added_texels(view + firstTrailingBit(left) * CELL_WORDS);
        }
    } else {
        for (var left = sprite.layers; left != 0u; left &= left - 1u) {
            box = united(box, cell_reach(sprite.steps.w + firstTrailingBit(left) * CELL_WORDS));
        }
    }
    if box.x > box.z {
        return sprite;
    }

    let middle = sprite.centre.xy + to_screen * (box.xy + box.zw) * 0.5;
    let extent = abs(to_screen[0]) * (box.z - box.x) + abs(to_screen[1]) * (box.w - box.y);
    if splat {
        let area = texels * texel_area * area_gain;
        let rows = max(round(extent.y), 1.0);
        let size = vec2(ceil(area / rows), rows);
        let first = round(middle - size * 0.5);
        sprite.box = vec4i(vec4(first, first + size));
        sprite.chances.w = area / max(size.x * size.y, 1.0);
    } else {
        sprite.box = vec4i(vec4(floor(middle - extent * 0.5), ceil(middle + extent * 0.5)));
    }
    return sprite;
}

fn is_splat(sprite: Sprite) -> bool {
    return sprite.chances.w > 0.0;
}

// Random bits for a pixel, which move with the figure. A splat's are the same in every frame.
fn pixel_seed(sprite: Sprite, pixel: vec2i) -> u32 {
    let local = vec2u(pixel - select(vec2i(floor(sprite.centre.xy)), sprite.box.xy, is_splat(sprite)));
    return hash(sprite.seed + local.x + (local.y << 10u) + select(frame.noise << 20u, 0u, is_splat(sprite)));
}

// Parallax mapping: each of the `steps` slides along the ray to the depth that the cell has at the last guess.
fn trace_cell(sprite: Sprite, cell: Cell, start: vec3f, ray: vec3f, steps: u32) -> Texel {
    var point = start.xy;
    for (var step = 0u; ; step++) {
        let at = vec2(point.x, -point.y) - cell.corner;
        let inside = min(vec2u(max(at, vec2(0.0))), cell.size - 1u);
        let word = sprite.first_word + cell.first_texel + inside.y * cell.size.x + inside.x;
        let shape = sprite_words[word];
        let along = (relief_of(shape) * sprite.depths.x - start.z) / max(ray.z, LEAST_COSINE);
        if step == steps {
            let is_covered = (shape & COVERED_BIT) != 0u && all(floor(at) == vec2f(inside));
            return Texel(word, cell.size.x * cell.size.y, along, is_covered);
        }
        point = start.xy + ray.xy * along;
    }
    return Texel();
}

// The nearest texel of any layer along a ray, which is in the axes of the view.
fn nearest_texel(sprite: Sprite, view: u32, start: vec3f, ray: vec3f, steps: u32) -> Texel {
    var nearest: Texel;
    for (var left = sprite.layers; left != 0u; left &= left - 1u) {
        let cell = cell_at(view + firstTrailingBit(left) * CELL_WORDS);
        if cell.size.x != 0u {
            let texel = trace_cell(sprite, cell, start, ray, steps);
            if nearest.word == 0u || (texel.is_covered && (!nearest.is_covered || texel.relief > nearest.relief)) {
                nearest = texel;
            }
        }
    }
    return nearest;
}

fn texel_at(sprite: Sprite, pixel: vec2i) -> Texel {
    let random = unpack4x8unorm(pixel_seed(sprite, pixel)).xyz * 0.998 + 0.001;
    let offset = vec2f(pixel) + 0.5 - sprite.centre.xy;
    let axes = axes_in_chosen_view(sprite, random);
    let start = axes * vec3(dot(sprite.to_cell.xy, offset), -dot(sprite.to_cell.zw, offset), 0.0);
    // Once a texel is a fraction of a pixel, one step is enough.
    let is_fine = dot(sprite.to_cell.xy, sprite.to_cell.xy) > 6.0;
    return nearest_texel(sprite, chosen_view(sprite, random), start, axes[2], select(PARALLAX_STEPS, 1u, is_fine));
}

// The most metres by which any of its pixels is nearer than its pivot.
fn nearest_offset(sprite: Sprite) -> f32 {
    return sprite.depths.y * sprite.centre.w;
}

// The greatest depth value that any of its pixels can have.
fn nearest_depth(sprite: Sprite) -> f32 {
    return frame.view.near / max(sprite.centre.z - nearest_offset(sprite), frame.view.near);
}

// The depth value that the sprite leaves in a pixel of its box, or 0 for none.
fn sprite_depth(sprite: Sprite, fade: u32, pixel: vec2i) -> f32 {
    if !fade_keeps(fade, vec2u(pixel)) {
        return 0.0;
    }
    if is_splat(sprite) {
        let wins = f32(pixel_seed(sprite, pixel) >> 8u) < sprite.chances.w * 16777216.0;
        // Seen from low down, the ground would hide pixels at the pivot's depth that snapping lowered.
        return select(0.0, nearest_depth(sprite), wins);
    }
    let texel = texel_at(sprite, pixel);
    if !texel.is_covered {
        return 0.0;
    }
    let metres = sprite.centre.z - min(texel.relief, sprite.depths.y) * sprite.centre.w;
    return frame.view.near / max(metres, frame.view.near);
}
