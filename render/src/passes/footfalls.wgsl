// Marks the cells of soft ground that figures walk on. While a mark lasts, mud deepens there and dust rises.
//use stream

// The milliseconds that a cell's mark has left, above the height of the feet in quarters of a metre.
@group(1) @binding(BINDING_FOOTFALLS) var<storage, read_write> footfalls: array<atomic<u32>>;
@group(1) @binding(BINDING_MUD) var mud_image: texture_storage_2d<rgba16float, read_write>;
@group(1) @binding(BINDING_DUST) var dust_image: texture_storage_2d<rgba16float, read_write>;

// A figure that is out of sight is in the stream only now and then, and its mark lasts until the next time.
const MARK_MILLISECONDS = 1000u;
const LOWEST_METRES = -8192.0;
// Those who shuffle on the spot are slower than this.
const WALKING_SPEED = 0.15;
// The walking that turns usual ground wholly to mud, and the time in which dust rises or settles.
const MUD_SECONDS = 14.0;
const DUST_SECONDS = 2.5;
// The least step of mud, which half floats can still add to any amount.
const MUD_STEP = 1.0 / 256.0;

fn index_of(cell: vec2u) -> u32 {
    return cell.y * textureDimensions(mud_image).x + cell.x;
}

fn height_of(mark: u32) -> f32 {
    return f32(mark & 0xffffu) / 4.0 + LOWEST_METRES;
}

@compute @workgroup_size(GROUP_THREADS)
fn mark(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let slot = group_number(group, groups) * GROUP_THREADS + thread;
    if slot >= frame.figures {
        return;
    }
    let packed = packed_instance(slot);
    let kind = kinds[unpack_figure(packed).kind];
    let moved = vec2f(vec2i(vec2(packed.moved_xy, packed.moved_z_yaw) << vec2(16u)) >> vec2(16u)) * MOVED_UNIT_METRES;
    let at = (packed.position.xz - frame.soft_ground.corner) / frame.soft_ground.size;
    let walks = length(moved) > WALKING_SPEED * frame.soft_ground.seconds && kind.airborne == 0u && kind.shadowless == 0u;
    if walks && all(at >= vec2(0.0)) && all(at < vec2(1.0)) {
        let index = index_of(vec2u(at * vec2f(textureDimensions(mud_image))));
        let own = (MARK_MILLISECONDS << 16u) | min(u32((packed.position.y - LOWEST_METRES) * 4.0 + 0.5), 0xffffu);
        if atomicLoad(&footfalls[index]) < own {
            atomicMax(&footfalls[index], own);
        }
    }
}

// Ages a cell's mark and deepens its mud. It gives 1 and the mark's height, or zero if there is none.
fn tread(cell: vec2u) -> vec2f {
    let index = index_of(cell);
    let last = atomicLoad(&footfalls[index]);
    if last >> 16u == 0u {
        return vec2(0.0);
    }
    let milliseconds = min(u32(ceil(frame.soft_ground.seconds * 1000.0)), last >> 16u);
    atomicStore(&footfalls[index], last - (milliseconds << 16u));

    let steps = f32(milliseconds) / 1000.0 * frame.soft_ground.mud / MUD_SECONDS / MUD_STEP;
    let added = floor(steps + f32(hash(index ^ bitcast<u32>(frame.seconds)) >> 8u) / 16777216.0) * MUD_STEP;
    if added > 0.0 {
        let mud = min(textureLoad(mud_image, cell).x + added, 1.0);
        textureStore(mud_image, cell, vec4(mud, mud * height_of(last), 0.0, 0.0));
    }
    return vec2(1.0, height_of(last));
}

// A thread takes a texel of dust, and the cells under it.
@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn wear(@builtin(global_invocation_id) thread: vec3u) {
    var raised = vec2(0.0);
    for (var i = 0u; i < DUST_CELLS * DUST_CELLS; i++) {
        raised += tread(thread.xy * DUST_CELLS + vec2(i % DUST_CELLS, i / DUST_CELLS)) / f32(DUST_CELLS * DUST_CELLS);
    }
    // Each step is at least what half floats can take, or dust would hang for ever at a high frame rate.
    let last = textureLoad(dust_image, thread.xy).xy;
    let dust = mix(last.x, raised.x, clamp(frame.soft_ground.seconds / DUST_SECONDS, 1.0 / 512.0, 1.0));
    let height = select(last.y / max(last.x, 1e-4), raised.y / max(raised.x, 1e-4), raised.x > 0.0);
    textureStore(dust_image, thread.xy, vec4(dust, dust * height, 0.0, 0.0));
}
