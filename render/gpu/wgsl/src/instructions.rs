//! SPIR-V, as a list of instructions.

use spirv::Op;

pub(crate) const HEADER_WORDS: usize = 5;

pub(crate) fn opcode(instruction: &[u32]) -> Op {
    Op::from_u32(instruction[0] & 0xffff).expect("naga writes valid opcodes")
}

pub(crate) fn instructions(module: &[u32]) -> impl Iterator<Item = &[u32]> {
    let mut rest = &module[HEADER_WORDS..];
    std::iter::from_fn(move || rest.split_off(..(rest.first()? >> 16) as usize))
}
