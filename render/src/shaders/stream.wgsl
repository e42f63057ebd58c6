// The crowd's instance stream.
//use frame

@group(1) @binding(BINDING_PAGE0) var<storage> page0: array<PackedInstance>;
@group(1) @binding(BINDING_PAGE1) var<storage> page1: array<PackedInstance>;
@group(1) @binding(BINDING_PAGE2) var<storage> page2: array<PackedInstance>;
@group(1) @binding(BINDING_PAGE3) var<storage> page3: array<PackedInstance>;
@group(1) @binding(BINDING_KINDS) var<storage> kinds: array<KindRecord>;
@group(1) @binding(BINDING_CLIPS) var<storage> clips: array<ClipRecord>;
const_assert STREAM_PAGES == 4u;

const PHASE_STEPS = 1u << PHASE_BITS;

struct Figure {
    position: vec3f,
    scale: f32,
    // The sine and cosine of its yaw.
    facing: vec2f,
    cursors: vec2u,
    blend: f32,
    kind: u32,
    seed: u32,
    tint: u32,
    // Where a figure that plays no clip has its own matrices. It is 0 for the rest.
    palette: u32,
    // The quaternion of such a figure's body, in four bytes. Its matrices hold that turn already.
    tilt: u32,
    // A rigid thing has the parameters of its turn in its `tilt` and here, in place of a `facing`.
    is_rigid: bool,
    turn_z: u32,
}

// Two frames of a clip, and how far from the first to the second.
struct FramePair {
    first: u32,
    second: u32,
    along: f32,
}

fn packed_instance(slot: u32) -> PackedInstance {
    let index = slot & ((1u << frame.page_bits) - 1u);
    switch slot >> frame.page_bits {
        case 0u: { return page0[index]; }
        case 1u: { return page1[index]; }
        case 2u: { return page2[index]; }
        default: { return page3[index]; }
    }
}

fn is_rigid(packed: PackedInstance) -> bool {
    return (packed.turned_advanced_blend_kind >> 16u) % 256u == RIGID;
}

fn unpack_figure(packed: PackedInstance) -> Figure {
    let seed = hash(packed.id % (1u << ID_BITS));
    let bytes = packed.turned_advanced_blend_kind;
    let posed = (bytes >> 16u) % 256u == POSED;
    let yaw = select(f32(i32(packed.moved_z_yaw) >> 16u) * (TAU / 65536.0), 0.0, posed);
    let kind = (bytes >> 24u) + select(0u, KINDS, posed);
    var figure = Figure(
        packed.position - frame.view.eye,
        (1.0 + (f32(seed & 0xffu) * (2.0 / 255.0) - 1.0) * SCALE_SPREAD) * kinds[kind].scale,
        vec2(sin(yaw), cos(yaw)),
        select(vec2(packed.poses & 0xffffu, packed.poses >> 16u), vec2(0u), posed),
        select(unpack4x8unorm(bytes).z, 0.0, posed),
        kind,
        seed,
        packed.id >> ID_BITS,
        select(0u, frame.first_palette + packed.poses, posed),
        (packed.moved_z_yaw >> 16u) | (bytes << 16u),
        is_rigid(packed),
        packed.moved_z_yaw,
    );
    if figure.is_rigid {
        figure.scale *= exp2(f32(i32(bytes << 16u) >> 16u) / SIZE_STEPS);
        figure.cursors = vec2(0u);
        figure.blend = 0.0;
        figure.tilt = packed.poses;
    }
    return figure;
}

fn figure_at(slot: u32) -> Figure {
    return unpack_figure(packed_instance(slot));
}

// The figure as it was in the last frame, relative to this frame's eye.
fn last_figure_at(slot: u32) -> Figure {
    var packed = packed_instance(slot);
    let bytes = packed.turned_advanced_blend_kind;
    let moved = vec3(i32(packed.moved_xy << 16u), i32(packed.moved_xy), i32(packed.moved_z_yaw << 16u)) >> vec3(16u);
    let phase = (packed.poses - select((bytes >> 8u) & 0xffu, 0u, (bytes >> 16u) % 256u == POSED)) % PHASE_STEPS;
    if !is_rigid(packed) {
        packed.moved_z_yaw -= (u32(i32(bytes << 24u) >> 24u) * TURNED_UNIT) << 16u;
        packed.poses = (packed.poses & ~(PHASE_STEPS - 1u)) | phase;
    }
    var figure = unpack_figure(packed);
    figure.position -= vec3f(moved) * MOVED_UNIT_METRES;
    if figure.palette != 0u {
        figure.palette += kinds[figure.kind].joint_count;
    }
    return figure;
}

fn turned(figure: Figure, v: vec3f) -> vec3f {
    if figure.is_rigid {
        let parameters = vec3(unpack2x16snorm(figure.tilt), unpack2x16snorm(figure.turn_z).y);
        let q = normalize(vec4(2.0 * parameters, 1.0 - dot(parameters, parameters)));
        return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
    }
    return vec3(figure.facing.y * v.x + figure.facing.x * v.z, v.y, figure.facing.y * v.z - figure.facing.x * v.x);
}

// Where a point of the figure's own space is.
fn placed(figure: Figure, p: vec3f) -> vec3f {
    return figure.position + turned(figure, p) * figure.scale;
}

// Its own axes, as columns.
fn figure_axes(figure: Figure) -> mat3x3f {
    if figure.is_rigid {
        return mat3x3(turned(figure, vec3(1.0, 0.0, 0.0)), turned(figure, vec3(0.0, 1.0, 0.0)), turned(figure, vec3(0.0, 0.0, 1.0)));
    }
    return mat3x3(vec3(figure.facing.y, 0.0, -figure.facing.x), vec3(0.0, 1.0, 0.0), vec3(figure.facing.x, 0.0, figure.facing.y));
}

fn figure_transform(figure: Figure) -> mat3x4f {
    let axes = figure_axes(figure) * figure.scale;
    return transpose(mat4x3(axes[0], axes[1], axes[2], figure.position));
}

fn clip_number(kind: u32, cursor: u32) -> u32 {
    return min(cursor >> PHASE_BITS, kinds[kind].clip_count - 1u);
}

fn clip_at(kind: u32, cursor: u32) -> ClipRecord {
    return clips[kinds[kind].first_clip + clip_number(kind, cursor)];
}

fn frames_at(cursor: u32, count: u32, loops: u32) -> FramePair {
    let position = f32((cursor % PHASE_STEPS) * (count - 1u + loops)) / f32(PHASE_STEPS);
    let first = u32(position);
    return FramePair(first, select(first + 1u, 0u, first + 1u == count), fract(position));
}
