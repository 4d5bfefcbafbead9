//! The loop of each operation at each width, written so that LLVM vectorises it.

use gatefold_ir::Arith;
use gatefold_tools::with_widest_vectors;

use super::floats;
use super::instruction::{Operation, Step};
use super::registers::{BLOCK_LANES, Block, Lane, Registers, Width, at, with_lane};

pub(super) type Kernel = fn(&mut Registers, &Step);

/// Evaluates `$body` with `$name` as a function from a block and a lane to the operand's value. It is
/// compiled twice, so that a scalar stays in a processor's register.
macro_rules! with_operand {
    ($name:ident: $ty:ty = $registers:ident[$register:expr], $body:expr) => {
        if $register.is_scalar {
            let scalar: $ty = $registers.scalar($register);
            let $name = move |_: usize, _: usize| scalar;
            $body
        } else {
            let column: &[Block<$ty>] = $registers.column($register);
            let $name = move |block: usize, lane: usize| column[block].0[lane];
            $body
        }
    };
}

/// A kernel from a closure on one or two lanes.
macro_rules! kernel {
    (|$a:ident: $ty:ty| $body:expr) => {
        |registers, step| unary(registers, step, |$a: $ty| $body)
    };
    (|$a:ident: $ty:ty, $b:ident| $body:expr) => {
        |registers, step| binary(registers, step, |$a: $ty, $b: $ty| $body)
    };
}

pub(super) use kernel;

/// The kernels that read lanes of `$lane` as numbers of the type `$number`.
macro_rules! numeric {
    ($operation:ident, $lane:ident, $number:ident) => {{
        const IS_SIGNED: bool = $number::MIN != 0;
        const TOP: u32 = $lane::BITS - 1;
        match $operation {
            Operation::Lt => kernel!(|a: $lane, b| u8::from((a as $number) < b as $number)),
            Operation::Gt => kernel!(|a: $lane, b| u8::from(a as $number > b as $number)),
            Operation::Min => kernel!(|a: $lane, b| (a as $number).min(b as $number) as $lane),
            Operation::Max => kernel!(|a: $lane, b| (a as $number).max(b as $number) as $lane),
            Operation::AbsDiff => kernel!(|a: $lane, b| (a as $number).abs_diff(b as $number)),
            Operation::Shr => kernel!(|a: $lane, b| {
                let shifted = ((a as $number) >> b.min(TOP as $lane)) as $lane;
                if IS_SIGNED || b <= TOP as $lane { shifted } else { 0 }
            }),
            // LLVM does not vectorise `overflowing_add`.
            Operation::Overflows(Arith::Add) => kernel!(|a: $lane, b| {
                let sum = a.wrapping_add(b);
                u8::from(if IS_SIGNED { ((a ^ sum) & (b ^ sum)) >> TOP != 0 } else { sum < a })
            }),
            Operation::Overflows(Arith::Sub) => kernel!(|a: $lane, b| {
                let difference = a.wrapping_sub(b);
                u8::from(if IS_SIGNED { ((a ^ b) & (a ^ difference)) >> TOP != 0 } else { a < b })
            }),
            Operation::Overflows(Arith::Mul) => |registers, step| {
                by_lane(registers, step, |a: $lane, b| {
                    u8::from((a as $number).overflowing_mul(b as $number).1)
                })
            },
            Operation::Div => |registers, step| {
                by_lane(registers, step, |a: $lane, b| {
                    if b == 0 { 0 } else { (a as $number).wrapping_div(b as $number) as $lane }
                })
            },
            Operation::Rem => |registers, step| {
                by_lane(registers, step, |a: $lane, b| {
                    if b == 0 { 0 } else { (a as $number).wrapping_rem(b as $number) as $lane }
                })
            },
            _ => unreachable!("it is the same with and without a sign"),
        }
    }};
}

/// The kernel for an operation on these registers. `is_signed` applies to the operands.
#[allow(
    clippy::unnecessary_cast,
    reason = "a cast that does nothing at one width is needed at others"
)]
pub(super) fn find(operation: Operation, is_signed: bool, step: &Step) -> Kernel {
    let (from, to) = (step.operands[0].width, step.result.width);
    match operation {
        Operation::Convert if step.operands[0].is_scalar && !step.result.is_scalar => {
            with_lane!(to, U => spread::<U>)
        }
        Operation::Convert => with_lane!(from, U, S => with_lane!(to, To => match is_signed {
            true if size_of::<To>() > size_of::<U>() => kernel!(|a: U| a as S as To),
            _ => kernel!(|a: U| a as To),
        })),
        Operation::FloatUnary(op) => floats::unary_kernel(op, is_signed, from, to),
        Operation::FloatBinary(op) => floats::binary_kernel(op, from),
        Operation::Select => with_lane!(to, U => select::<U>),
        Operation::Pick => with_lane!(to, U => pick::<U>),
        Operation::MulAdd => match (to, is_signed) {
            (Width::W64, false) => |it, step| fused(it, step, |a: u32, b| a as u64 * b as u64),
            (Width::W64, true) => {
                |it, step| fused(it, step, |a: u32, b| (a as i32 as i64 * b as i32 as i64) as u64)
            }
            (_, false) => |it, step| fused(it, step, |a: u64, b| a as u128 * b as u128),
            (_, true) => |it, step| {
                fused(it, step, |a: u64, b| (a as i64 as i128 * b as i64 as i128) as u128)
            },
        },
        Operation::SquaredDistance => |registers, step| {
            fused(registers, step, |a: u32, b| i64::from(a.wrapping_sub(b) as i32).pow(2) as u64)
        },
        _ => with_lane!(from, U, S => match operation {
            Operation::Wrapping(Arith::Add) => kernel!(|a: U, b| a.wrapping_add(b)),
            Operation::Wrapping(Arith::Sub) => kernel!(|a: U, b| a.wrapping_sub(b)),
            Operation::Wrapping(Arith::Mul) => kernel!(|a: U, b| a.wrapping_mul(b)),
            Operation::And => kernel!(|a: U, b| a & b),
            Operation::Or => kernel!(|a: U, b| a | b),
            Operation::Xor => kernel!(|a: U, b| a ^ b),
            Operation::Eq => kernel!(|a: U, b| u8::from(a == b)),
            Operation::Shl => kernel!(|a: U, b| if b < U::BITS as U { a << b } else { 0 }),
            Operation::CountOnes => kernel!(|a: U| a.count_ones() as U),
            Operation::LeadingZeros => kernel!(|a: U| a.leading_zeros() as U),
            _ if is_signed => numeric!(operation, U, S),
            _ => numeric!(operation, U, U),
        }),
    }
}

/// Sets every lane of a column from its block and its place there. `A` is the operands' lane.
#[inline(always)]
pub(super) fn fill<A, R>(column: &mut [Block<R>], value: impl Fn(usize, usize) -> R) {
    #[inline(always)]
    fn each_lane<R>(column: &mut [Block<R>], value: impl Fn(usize, usize) -> R) {
        for (number, block) in column.iter_mut().enumerate() {
            for lane in 0..BLOCK_LANES {
                block.0[lane] = value(number, lane);
            }
        }
    }
    // No processor has vectors of 128-bit lanes.
    if const { size_of::<A>() > 8 || size_of::<R>() > 8 } {
        return each_lane(column, value);
    }
    with_widest_vectors(
        column,
        #[inline(always)]
        move |column| each_lane(column, value),
    );
}

#[inline(always)]
pub(super) fn unary<A: Lane, R: Lane>(
    registers: &mut Registers,
    step: &Step,
    apply: impl Fn(A) -> R,
) {
    let (a, result) = (step.operands[0], step.result);
    if result.is_scalar {
        return registers.scalars[result.number] = apply(registers.scalar(a)).into();
    }
    registers.write(result, |column, registers| {
        let a = registers.column(a);
        fill::<A, R>(column, move |block, lane| apply(a[block].0[lane]));
    });
}

#[inline(always)]
pub(super) fn binary<A: Lane, R: Lane>(
    registers: &mut Registers,
    step: &Step,
    apply: impl Fn(A, A) -> R + Copy,
) {
    let (a, b, result) = (step.operands[0], step.operands[1], step.result);
    if result.is_scalar {
        let value = apply(registers.scalar(a), registers.scalar(b));
        return registers.scalars[result.number] = value.into();
    }
    registers.write(result, |column, registers| {
        let a = registers.column(a);
        with_operand!(b: A = registers[b], {
            fill::<A, R>(column, move |block, lane| apply(a[block].0[lane], b(block, lane)))
        });
    });
}

/// The same for an operation that gains nothing from vectors, in much less code.
#[inline(always)]
fn by_lane<A: Lane, R: Lane>(registers: &mut Registers, step: &Step, apply: impl Fn(A, A) -> R) {
    let (a, b) = (step.operands[0], step.operands[1]);
    each_row(registers, step, |registers, row| apply(registers.get(a, row), registers.get(b, row)));
}

/// Computes a result of either kind, one row at a time.
#[inline(always)]
pub(super) fn each_row<R: Lane>(
    registers: &mut Registers,
    step: &Step,
    value: impl Fn(&Registers, usize) -> R,
) {
    if step.result.is_scalar {
        return registers.scalars[step.result.number] = value(registers, 0).into();
    }
    registers.write(step.result, |column, registers| {
        fill::<u128, R>(column, |block, lane| value(registers, block * BLOCK_LANES + lane));
    });
}

#[inline(always)]
fn fused<A: Lane, R: Lane>(
    registers: &mut Registers,
    step: &Step,
    term: impl Fn(A, A) -> R + Copy,
) {
    let [a, b, c] = [0, 1, 2].map(|at| step.operands[at]);
    registers.write(step.result, |column, registers| {
        let a = registers.column(a);
        with_operand!(b: A = registers[b], with_operand!(c: R = registers[c], {
            fill::<A, R>(column, move |block, lane| {
                term(a[block].0[lane], b(block, lane)).plus(c(block, lane))
            })
        }));
    });
}

fn spread<T: Lane>(registers: &mut Registers, step: &Step) {
    let value: T = registers.scalar(step.operands[0]);
    registers.write(step.result, |column, _| fill::<T, T>(column, move |_, _| value));
}

fn select<T: Lane>(registers: &mut Registers, step: &Step) {
    let [test, a, b] = [0, 1, 2].map(|at| step.operands[at]);
    registers.write(step.result, |column, registers| {
        let test: &[Block<u8>] = registers.column(test);
        with_operand!(a: T = registers[a], with_operand!(b: T = registers[b], {
            fill::<T, T>(column, move |block, lane| {
                let (a, b) = (a(block, lane), b(block, lane));
                std::hint::select_unpredictable(test[block].0[lane] != 0, a, b)
            })
        }));
    });
}

fn pick<T: Lane>(registers: &mut Registers, step: &Step) {
    let (index, options) = (step.operands[0], &step.operands[1..]);
    let option = |index: u32| options[(index as usize).min(options.len() - 1)];
    if !index.is_scalar {
        let picked = |it: &Registers, row| it.get::<T>(option(at(it.column(index), row)), row);
        return each_row(registers, step, picked);
    }
    let chosen = option(registers.scalar(index));
    match (step.result.is_scalar, chosen.is_scalar) {
        (true, _) => registers.scalars[step.result.number] = registers.scalars[chosen.number],
        (_, true) => {
            let value: T = registers.scalar(chosen);
            registers.write(step.result, |column, _| column.fill(Block([value; BLOCK_LANES])));
        }
        (_, false) => registers.write(step.result, |column: &mut [Block<T>], registers| {
            column.copy_from_slice(registers.column(chosen));
        }),
    }
}
