// Writes the reports that device/reports.rs reads.
//use columns

// They lie across the bus, so each is written in whole vectors.
@group(1) @binding(STORE_REPORTS) var<storage, read_write> reports: array<vec4u>;

fn report(kind: u32, source: u32, slot: u32, data: vec3u, attack: u32) {
    let index = atomicAdd(&counters[COUNTER_REPORTS], 1u);
    if index >= tick.report_capacity {
        return;
    }
    var row = Row();
    if slot != NONE {
        if tick.mid_tick != 0u { row = sorted_row(slot); } else { row = stepped_row(slot); }
    }
    reports[4u * index] = vec4(kind, source, slot, data.x);
    reports[4u * index + 1u] = vec4(data.yz, attack, row[0]);
    reports[4u * index + 2u] = vec4(row[1], row[2], row[3], row[4]);
    reports[4u * index + 3u] = vec4(row[5], row[6], row[7], row[8]);
}
