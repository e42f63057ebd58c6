// Delivers a frame's changes to their tables. A copy command for each would take 2 µs.
//use frame

// The parcel has been copied into the list of strokes, which is not yet in use: its deliveries, then its rows.
@group(0) @binding(BINDING_STROKES) var<storage> parcel: array<vec4u>;
@group(0) @binding(BINDING_PROPS) var<storage, read_write> props: array<vec4u>;
@group(0) @binding(BINDING_LIGHTS) var<storage, read_write> lights: array<vec4u>;
@group(0) @binding(BINDING_MATRICES) var<storage, read_write> matrices: array<vec4u>;

// `run` is the number of deliveries.
@compute @workgroup_size(GROUP_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let number = group_number(group, groups);
    let words = parcel[min(number, run - 1u)];
    let delivery = Delivery(words.x, words.y, words.z, words.w);
    if number >= run || thread >= delivery.rows {
        return;
    }
    let row = parcel[run + delivery.source + thread];
    let at = delivery.destination + thread;
    switch delivery.table {
        case TABLE_PROPS: { props[at] = row; }
        case TABLE_LIGHTS: { lights[at] = row; }
        default: { matrices[at] = row; }
    }
}
