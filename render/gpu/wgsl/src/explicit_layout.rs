//! Confines offsets and strides to the types that buffers hold.
//!
//! naga gives every struct and array an explicit layout, which Vulkan forbids in function, private and workgroup
//! memory (VUID-StandaloneSpirv-None-10684). So each such type loses its layout to a twin, which only pointers into
//! buffers name, and `OpCopyLogical` converts whatever is loaded or stored whole through one of those.

use std::collections::{HashMap, HashSet};

use spirv::{Op, StorageClass};

use crate::instructions::{HEADER_WORDS, instructions, opcode};

/// The word of the header that is one more than the greatest id.
const BOUND: usize = 3;
const BUFFERS: [StorageClass; 3] =
    [StorageClass::Uniform, StorageClass::StorageBuffer, StorageClass::PushConstant];

pub(crate) fn confine_layouts(module: &[u32]) -> Vec<u32> {
    let mut out = module[..HEADER_WORDS].to_vec();
    let twins = find_twins(module, &mut out[BOUND]);
    let laid_out = |id: u32| twins.get(&id).copied().unwrap_or(id);

    // For each pointer into a buffer, and each type of one, the type that it points to if that has a twin.
    let mut pointees = HashMap::new();
    for instruction in instructions(module) {
        let start = out.len();
        out.extend(instruction);
        match opcode(instruction) {
            Op::Decorate | Op::MemberDecorate => out[start + 1] = laid_out(instruction[1]),
            Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray => {
                let mut first = start;
                if twins.contains_key(&instruction[1]) {
                    first = out.len();
                    out.extend(instruction);
                }
                for id in &mut out[first + 1..] {
                    *id = laid_out(*id);
                }
            }
            Op::TypePointer if BUFFERS.iter().any(|&class| class as u32 == instruction[2]) => {
                out[start + 3] = laid_out(instruction[3]);
                if twins.contains_key(&instruction[3]) {
                    pointees.insert(instruction[1], instruction[3]);
                }
            }
            Op::Variable | Op::AccessChain | Op::FunctionParameter => {
                if let Some(&pointee) = pointees.get(&instruction[1]) {
                    pointees.insert(instruction[2], pointee);
                }
            }
            Op::Load if pointees.contains_key(&instruction[3]) => {
                let loaded = new_id(&mut out[BOUND]);
                out[start + 1] = laid_out(instruction[1]);
                out[start + 2] = loaded;
                out.extend(copy_logical(instruction[1], instruction[2], loaded));
            }
            Op::Store if pointees.contains_key(&instruction[1]) => {
                let stored = new_id(&mut out[BOUND]);
                out[start + 2] = stored;
                let twin = laid_out(pointees[&instruction[1]]);
                out.splice(start..start, copy_logical(twin, stored, instruction[2]));
            }
            _ => {}
        }
    }
    out
}

/// The id of the twin of each struct and array. One that has no fixed size is only ever in a buffer, and needs none.
fn find_twins(module: &[u32], bound: &mut u32) -> HashMap<u32, u32> {
    let mut twins = HashMap::new();
    let mut unsized_types = HashSet::new();
    for instruction in instructions(module) {
        let op = opcode(instruction);
        if !matches!(op, Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray) {
            continue;
        }
        let holds_unsized = instruction[2..].iter().any(|member| unsized_types.contains(member));
        if op == Op::TypeRuntimeArray || holds_unsized {
            unsized_types.insert(instruction[1]);
        } else {
            twins.insert(instruction[1], new_id(bound));
        }
    }
    twins
}

fn new_id(bound: &mut u32) -> u32 {
    *bound += 1;
    *bound - 1
}

fn copy_logical(result_type: u32, result: u32, value: u32) -> [u32; 4] {
    [4 << 16 | Op::CopyLogical as u32, result_type, result, value]
}
