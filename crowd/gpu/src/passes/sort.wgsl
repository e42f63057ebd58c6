// The twin of sort.rs: the order is by cell, and then by former slot.
//
// As there, those who stay are in order already. Each mover belongs in the *gap* before one of the old slots, which
// the last tick's index of the cells tells at once. A prefix sum of the stayers and the gaps' arrivals then places
// all but the few movers that share a gap, and those are ranked among themselves.
//use cells scan

const ARRIVALS = 0u;
const GAP_STARTS = 1u;
const MOVER_SLOTS = 2u;
const MOVER_GAPS = 3u;
const MOVER_TICKETS = 4u;
// By new slot: the movers of each gap in no order, and then every figure's old slot.
const UNRANKED = 5u;
const SOURCES = 6u;

@group(1) @binding(STORE_SCRATCH) var<storage, read_write> scratch_counts: array<atomic<u32>>;

var<workgroup> block_leavers: atomic<u32>;
var<workgroup> block_movers: atomic<u32>;
var<workgroup> first_mover: u32;

// `given.x` is the number of old slots, here and in `place_stayers`. The arrivals and the totals start as zeros.
@compute @workgroup_size(BLOCK)
fn find_movers(thread: Thread) {
    if thread.lane == 0u {
        atomicStore(&block_leavers, 0u);
        atomicStore(&block_movers, 0u);
    }
    workgroupBarrier();
    let slot = index_of(thread);
    var cell = GONE;
    var stays = false;
    if slot < given.x {
        cell = stepped(COLUMN_CELL, slot);
        stays = cell == sorted(COLUMN_CELL, slot);
    }
    let moves = !stays && cell != GONE;
    var mover = 0u;
    if !stays {
        atomicAdd(&block_leavers, 1u);
    }
    if moves {
        mover = atomicAdd(&block_movers, 1u);
    }
    workgroupBarrier();
    if thread.lane == 0u && block_of(thread) * BLOCK < given.x {
        atomicAdd(&scratch_counts[at(TOTALS, block_of(thread))], BLOCK - atomicLoad(&block_leavers));
        first_mover = atomicAdd(&counters[COUNTER_MOVERS], atomicLoad(&block_movers));
    }
    workgroupBarrier();
    if moves {
        atomicStore(&scratch_counts[at(MOVER_SLOTS, first_mover + mover)], slot);
    }
}

@compute @workgroup_size(BLOCK)
fn find_gaps(thread: Thread) {
    for (var mover = index_of(thread); mover < counted(COUNTER_MOVERS); mover += thread_count(thread)) {
        let slot = atomicLoad(&scratch_counts[at(MOVER_SLOTS, mover)]);
        let cell = stepped(COLUMN_CELL, slot);
        // It goes before its new cell's old figures if it comes from an earlier slot, and otherwise after them.
        let gap = first_slot(cell + u32(sorted(COLUMN_CELL, slot) > cell));
        atomicStore(&scratch_counts[at(MOVER_GAPS, mover)], gap);
        atomicStore(&scratch_counts[at(MOVER_TICKETS, mover)], atomicAdd(&scratch_counts[at(ARRIVALS, gap)], 1u));
        atomicAdd(&scratch_counts[at(TOTALS, gap / BLOCK)], 1u);
        cells_by_id[stepped(COLUMN_TAG, slot) & ID_MASK] = cell;
    }
}

// Turns `given.y` totals from `given.x` on into the sums before each within its workgroup, and puts the workgroups'
// own totals after them.
@compute @workgroup_size(BLOCK)
fn scan(thread: Thread) {
    let index = 2u * index_of(thread);
    let first = at(TOTALS, given.x + index);
    var pair = vec2(0u);
    if index < given.y { pair.x = scratch[first]; }
    if index + 1u < given.y { pair.y = scratch[first + 1u]; }
    let before = sum_before(thread.lane, pair.x + pair.y);
    if index < given.y { scratch[first] = before; }
    if index + 1u < given.y { scratch[first + 1u] = before + pair.x; }
    if thread.lane == BLOCK - 1u {
        scratch[at(TOTALS, given.x + given.y + block_of(thread))] = before + pair.x + pair.y;
    }
}

// `given.y` is the number of blocks, which take in the gap after the last slot.
@compute @workgroup_size(BLOCK)
fn place_stayers(thread: Thread) {
    let slot = index_of(thread);
    var arrivals = 0u;
    var stays = false;
    if slot <= given.x {
        arrivals = scratch[at(ARRIVALS, slot)];
        stays = slot < given.x && stepped(COLUMN_CELL, slot) == sorted(COLUMN_CELL, slot);
    }
    let start = blocks_before(min(block_of(thread), given.y - 1u), given.y) + sum_before(thread.lane, arrivals + u32(stays));
    if arrivals > 0u {
        scratch[at(GAP_STARTS, slot)] = start;
    }
    if stays {
        scratch[at(SOURCES, start + arrivals)] = slot;
    }
}

@compute @workgroup_size(BLOCK)
fn list_arrivals(thread: Thread) {
    for (var mover = index_of(thread); mover < counted(COUNTER_MOVERS); mover += thread_count(thread)) {
        let start = scratch[at(GAP_STARTS, scratch[at(MOVER_GAPS, mover)])];
        scratch[at(UNRANKED, start + scratch[at(MOVER_TICKETS, mover)])] = scratch[at(MOVER_SLOTS, mover)];
    }
}

@compute @workgroup_size(BLOCK)
fn place_movers(thread: Thread) {
    for (var mover = index_of(thread); mover < counted(COUNTER_MOVERS); mover += thread_count(thread)) {
        let slot = scratch[at(MOVER_SLOTS, mover)];
        let gap = scratch[at(MOVER_GAPS, mover)];
        let start = scratch[at(GAP_STARTS, gap)];
        let arrivals = scratch[at(ARRIVALS, gap)];
        var rank = 0u;
        if arrivals > 1u {
            let cell = stepped(COLUMN_CELL, slot);
            for (var index = start; index < start + arrivals; index++) {
                let other = scratch[at(UNRANKED, index)];
                let others_cell = stepped(COLUMN_CELL, other);
                rank += u32(others_cell < cell || (others_cell == cell && other < slot));
            }
        }
        scratch[at(SOURCES, start + rank)] = slot;
    }
}

@compute @workgroup_size(BLOCK)
fn gather(thread: Thread) {
    let slot = index_of(thread);
    if slot >= tick.slots {
        return;
    }
    var row = stepped_row(scratch[at(SOURCES, slot)]);
    row[COLUMN_FLAGS] &= ~FLAG_STRAY;
    for (var column = 0u; column < COLUMN_COUNT; column++) {
        previous[at(column, slot)] = row[column];
    }
}
