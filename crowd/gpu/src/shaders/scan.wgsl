// Prefix sums. Those over all the slots take three steps: a total for each block, a scan of those in two levels by
// sort.wgsl's `scan`, and then a scan within each block.
//use stores

const SCAN_ROW = 16u;
const TOTALS = SCRATCH_COLUMN_NEWS_WORDS;
const_assert SCAN_ROW * SCAN_ROW == BLOCK;

// A word of padding after each row keeps the threads that sum them out of one another's banks.
var<workgroup> scan_values: array<u32, BLOCK + SCAN_ROW>;
var<workgroup> scan_rows: array<u32, SCAN_ROW>;

// The sum of the values of the threads before this one. Every thread of the workgroup must call it, once.
fn sum_before(lane: u32, value: u32) -> u32 {
    let row = lane / SCAN_ROW;
    scan_values[lane + row] = value;
    workgroupBarrier();
    if lane < SCAN_ROW {
        var sum = 0u;
        for (var index = lane * (SCAN_ROW + 1u); index < lane * (SCAN_ROW + 1u) + SCAN_ROW; index++) {
            let own = scan_values[index];
            scan_values[index] = sum;
            sum += own;
        }
        scan_rows[lane] = sum;
    }
    workgroupBarrier();
    var sum = scan_values[lane + row];
    for (var earlier = 0u; earlier < row; earlier++) {
        sum += scan_rows[earlier];
    }
    return sum;
}

// The sum of the blocks before one, of so many.
fn blocks_before(block: u32, blocks: u32) -> u32 {
    return scratch[at(TOTALS, block)] + scratch[at(TOTALS, blocks + block / SCAN_BLOCK)];
}
