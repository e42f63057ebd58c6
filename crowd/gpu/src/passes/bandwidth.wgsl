// Copies a buffer, for benches/device.rs to find how fast a kernel can.
//use stores

@group(1) @binding(0) var<storage> source: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> destination: array<vec4u>;

@compute @workgroup_size(BLOCK)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = thread.y * groups.x * BLOCK + thread.x;
    if index < arrayLength(&source) {
        destination[index] = source[index];
    }
}
