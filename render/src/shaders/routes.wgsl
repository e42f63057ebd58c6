// The three lists of visible clusters: for compute, for hardware, and for hardware with discards.
// Each has room for every visible cluster, so none can overflow. Once they are drawn, the shadows'
// receivers take their place, since some devices allow no further buffer.
//use frame counters

@group(0) @binding(BINDING_ROUTES) var<storage, read_write> routes: array<u32>;

fn route(list: u32, index: u32) {
    routes[list * frame.visible_capacity + count(list, 1u)] = index;
}

fn route_to_hardware(index: u32, fade: u32, material: MaterialRecord) {
    if fade != 0u || material.double_sided != 0u || material.alpha_cutoff > 0.0 {
        route(COUNTER_CUTOUT, index);
    } else {
        route(COUNTER_SOLID, index);
    }
}
