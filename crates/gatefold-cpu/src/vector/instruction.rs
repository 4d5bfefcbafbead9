//! The instructions of a vector program.

use gatefold_ir::float::{FloatBinary, FloatUnary};
use gatefold_ir::{Arith, Site};

use super::kernels::{self, Kernel};
use super::registers::Register;

/// What an instruction computes in each lane. Every operation has a result for any operands, since
/// lanes past the last record hold leftovers.
///
/// Operands have the result's width unless stated. With a column as the result, the first operand is
/// a column too, unless stated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    /// Truncates or extends from any width. It also copies, and spreads a scalar over a column.
    Convert,
    Wrapping(Arith),
    /// The result is a byte, as it is of the comparisons.
    Overflows(Arith),
    Div,
    Rem,
    AbsDiff,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Eq,
    Lt,
    Gt,
    Min,
    Max,
    CountOnes,
    LeadingZeros,
    /// Takes a column of bytes, and the values for true and for false.
    Select,
    /// Takes an index of 32 bits and then the options, all of either kind. Past them it gives the last.
    Pick,
    /// `a * b + c`, where the factors have half the width.
    MulAdd,
    /// `(a - b)² + c` in 64 bits, where `a` and `b` have 32 and their difference fits 32 with its sign.
    SquaredDistance,
    /// A conversion may change the width. Its sign is that of its integer side.
    FloatUnary(FloatUnary),
    /// The result of a comparison is a byte.
    FloatBinary(FloatBinary),
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub(super) result: Register,
    pub(super) operands: Vec<Register>,
}

#[derive(Debug)]
pub(super) enum Instruction {
    /// The result is none of the operands.
    Compute(Kernel, Step),
    /// Reads the kernel's input of this number. Bits beyond its type may be set.
    Input(usize, Register),
    /// Reads the table's memory of this number, at an index of 32 bits.
    Load(usize, Step),
    /// Gives a loop's variable its next value, which is not needed afterwards.
    Swap([Register; 2]),
    Loop {
        counter: Register,
        trips: u32,
        body: Vec<Instruction>,
    },
    Check(Register, Site),
    /// Gives out a pair or a kernel's outputs. The first register says for which records, and each has a
    /// flag that says whether it can be negative.
    Emit(Vec<Register>, Vec<bool>),
}

/// A leaf that is given out, in any width that holds its number.
#[derive(Clone, Copy)]
pub(super) struct Emitted {
    pub(super) register: Register,
    pub(super) is_signed: bool,
}

impl Instruction {
    pub(super) fn compute(operation: Operation, is_signed: bool, step: Step) -> Instruction {
        Instruction::Compute(kernels::find(operation, is_signed, &step), step)
    }

    /// The register that it gives a value, and those that it reads. A loop's body is left out.
    pub(super) fn registers(&mut self) -> (Option<&mut Register>, &mut [Register]) {
        match self {
            Instruction::Compute(_, step) | Instruction::Load(_, step) => {
                (Some(&mut step.result), &mut step.operands)
            }
            Instruction::Input(_, result) => (Some(result), &mut []),
            Instruction::Swap(both) => (None, both),
            Instruction::Loop { .. } => (None, &mut []),
            Instruction::Check(failed, _) => (None, std::slice::from_mut(failed)),
            Instruction::Emit(registers, _) => (None, registers),
        }
    }
}

/// A kernel as instructions.
#[derive(Debug, Default)]
pub(super) struct Routine {
    /// The first contents of the scalars, which are the constants.
    pub(super) scalars: Vec<u128>,
    /// Computes the scalars that depend only on constants and the table.
    pub(super) setup: Vec<Instruction>,
    /// Runs for each batch of records.
    pub(super) body: Vec<Instruction>,
    /// How many columns there are of each width.
    pub(super) columns: [usize; 5],
}
