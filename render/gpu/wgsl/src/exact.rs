//! Holds a shader to the arithmetic that gives the same bits on every device and on the host.
//!
//! Vulkan has addition, subtraction and multiplication correctly rounded, and lets everything else be a little off.
//! Even those three may be fused or reordered, unless they are decorated with `NoContraction`.

use spirv::{Decoration, GlslStd450Op, Op};

use crate::instructions::{HEADER_WORDS, instructions, opcode};

/// Decorates a module's float arithmetic, or names the first instruction whose result may differ between devices.
pub(crate) fn make_exact(module: &[u32]) -> Result<Vec<u32>, String> {
    let instructions: Vec<&[u32]> = instructions(module).collect();
    let mut decorations = Vec::new();
    for (index, &instruction) in instructions.iter().enumerate() {
        match opcode(instruction) {
            Op::FAdd | Op::FSub | Op::FMul | Op::VectorTimesScalar => {
                let decorate = 3 << 16 | Op::Decorate as u32;
                decorations.extend([decorate, instruction[2], Decoration::NoContraction as u32]);
            }
            Op::ExtInst => check_function(instruction[4], opcode(instructions[index + 1]))?,
            inexact @ (Op::FDiv
            | Op::FRem
            | Op::FMod
            | Op::Dot
            | Op::MatrixTimesScalar
            | Op::MatrixTimesVector
            | Op::MatrixTimesMatrix
            | Op::VectorTimesMatrix) => return Err(refusal(inexact)),
            _ => {}
        }
    }

    // Decorations have a section of their own, and a module has at least that of its entry point's input.
    let before = instructions.iter().take_while(|it| !is_decoration(opcode(it)));
    let (head, tail) = module.split_at(HEADER_WORDS + before.map(|it| it.len()).sum::<usize>());
    Ok([head, &decorations, tail].concat())
}

fn check_function(number: u32, next: Op) -> Result<(), String> {
    use GlslStd450Op::*;
    match GlslStd450Op::from_u32(number).expect("naga uses no other set of functions") {
        FAbs | SAbs | UMin | UMax | SMin | SMax | UClamp | SClamp | FindILsb | FindUMsb => Ok(()),
        // With this naga saturates a conversion, which drops the sign of a zero.
        FClamp if matches!(next, Op::ConvertFToS | Op::ConvertFToU) => Ok(()),
        inexact => Err(refusal(inexact)),
    }
}

fn refusal(instruction: impl std::fmt::Debug) -> String {
    format!("it uses {instruction:?}, whose bits may differ between devices")
}

fn is_decoration(opcode: Op) -> bool {
    matches!(opcode, Op::Decorate | Op::MemberDecorate)
}
