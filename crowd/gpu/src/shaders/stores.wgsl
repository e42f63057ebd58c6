// The buffers of every pass: see device/interface.rs.

const BINDING_TICK = STORE_REPORTS + 1u;
const BINDING_STAGED = STORE_REPORTS + 2u;
const BINDING_STREAM = STORE_REPORTS + 3u;

@group(0) @binding(BINDING_TICK) var<uniform> tick: TickConstants;
@group(1) @binding(STORE_CURRENT) var<storage, read_write> current: array<u32>;
@group(1) @binding(STORE_PREVIOUS) var<storage, read_write> previous: array<u32>;
@group(1) @binding(STORE_SCRATCH) var<storage, read_write> scratch: array<u32>;
@group(1) @binding(STORE_CELL_INDEX) var<storage, read_write> cell_index: array<u32>;
@group(1) @binding(STORE_CELLS_BY_ID) var<storage, read_write> cells_by_id: array<u32>;
@group(1) @binding(STORE_TABLES) var<storage> tables: array<u32>;
@group(1) @binding(STORE_COUNTERS) var<storage, read_write> counters: array<atomic<u32>>;
@group(1) @binding(BINDING_STAGED) var<storage> staged: array<u32>;

// What one dispatch is told. Each entry point says what these are to it.
var<immediate> given: vec2u;

struct Thread {
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
}

fn block_of(thread: Thread) -> u32 {
    return thread.group.y * thread.groups.x + thread.group.x;
}

fn index_of(thread: Thread) -> u32 {
    return block_of(thread) * BLOCK + thread.lane;
}

// A pass whose work only the device has counted takes it in strides of this.
fn thread_count(thread: Thread) -> u32 {
    return thread.groups.x * thread.groups.y * BLOCK;
}

fn at(column: u32, slot: u32) -> u32 {
    return column * tick.stride + slot;
}

fn word_at(address: u32) -> u32 {
    return tables[address];
}

fn float_at(address: u32) -> f32 {
    return bitcast<f32>(tables[address]);
}

fn counted(counter: u32) -> u32 {
    return atomicLoad(&counters[counter]);
}

// Adds a slot and a word to a list that is two scratch columns.
fn append(counter: u32, slots: u32, slot: u32, word: u32) {
    let index = atomicAdd(&counters[counter], 1u);
    scratch[at(slots, index)] = slot;
    scratch[at(slots + 1u, index)] = word;
}
