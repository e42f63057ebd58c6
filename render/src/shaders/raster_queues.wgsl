// The three queues of visible clusters: for compute, for hardware, and for hardware with discards.
// Each has room for every visible cluster, so none can overflow.
//use tables counters

@group(1) @binding(BINDING_RASTER_QUEUES) var<storage, read_write> raster_queues: array<u32>;

fn enqueue(list: u32, index: u32) {
    raster_queues[list * frame.visible_capacity + count(list, 1u)] = index;
}

fn hardware_queue(fade: u32, material: u32) -> u32 {
    let discards = fade != 0u || materials[material].double_sided != 0u || materials[material].alpha_cutoff > 0.0;
    return select(COUNTER_SOLID, COUNTER_CUTOUT, discards);
}
