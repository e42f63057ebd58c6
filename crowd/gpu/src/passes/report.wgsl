// Reports the figures that `behave` and `step` have listed, and those that the host asks for.
//use reports

@compute @workgroup_size(BLOCK)
fn transitions(thread: Thread) {
    report_list(thread, REPORT_KIND_TRANSITION, COUNTER_TRANSITIONS, SCRATCH_COLUMN_TRANSITION_SLOTS);
}

@compute @workgroup_size(BLOCK)
fn arrivals(thread: Thread) {
    report_list(thread, REPORT_KIND_ARRIVAL, COUNTER_ARRIVALS, SCRATCH_COLUMN_NEWS_SLOTS);
}

fn report_list(thread: Thread, kind: u32, counter: u32, slots: u32) {
    for (var index = index_of(thread); index < counted(counter); index += thread_count(thread)) {
        let slot = scratch[at(slots, index)];
        report(kind, slot, slot, vec3(scratch[at(slots + 1u, index)], 0u, 0u), 0u);
    }
}

// `given.x` slots.
@compute @workgroup_size(BLOCK)
fn rows(thread: Thread) {
    if index_of(thread) < given.x {
        let slot = staged[index_of(thread)];
        report(REPORT_KIND_ROW, slot, slot, vec3(0u), 0u);
    }
}
