//! Integer methods that always have a result.

use gatefold_ir::{Arith, BinaryOp, Builder, Op, Range, Type, UnaryOp, Value};

use super::Frame;
use crate::hir::Bits;

pub(super) fn lower(frame: &mut Frame, op: Bits, operands: &[Value]) -> Value {
    let build = &mut *frame.build;
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    let ty = build.ty(a);
    let (zero, inverse) = (build.constant(ty, 0), build.not(a));
    let count = |build: &mut Builder, op, value| build.add(Op::Unary(op, value), Type::U32);
    match op {
        Bits::AbsDiff => build.binary(BinaryOp::AbsDiff, a, b),
        Bits::UnsignedAbs => build.binary(BinaryOp::AbsDiff, a, zero),
        Bits::Signum => {
            let raised = build.with_number(BinaryOp::Max, a, -1);
            build.with_number(BinaryOp::Min, raised, 1)
        }
        Bits::IsPositive => build.binary(BinaryOp::Lt, zero, a),
        Bits::IsNegative => build.is_negative(a),
        Bits::IsPowerOfTwo => {
            let ones = count(build, UnaryOp::CountOnes, a);
            build.with_number(BinaryOp::Eq, ones, 1)
        }
        Bits::IsMultipleOf => {
            let (remainder, divides) = (build.binary(BinaryOp::Rem, a, b), build.is_nonzero(b));
            let left_over = build.select(divides, remainder, a);
            build.binary(BinaryOp::Eq, left_over, zero)
        }
        Bits::Count { ones } => count(build, UnaryOp::CountOnes, if ones { a } else { inverse }),
        Bits::Leading { ones } => {
            count(build, UnaryOp::LeadingZeros, if ones { inverse } else { a })
        }
        Bits::Trailing { ones } => {
            let (value, flipped) = if ones { (inverse, a) } else { (a, inverse) };
            let borrowed = build.with_number(BinaryOp::Wrapping(Arith::Sub), value, 1);
            let trailing = build.and(borrowed, flipped);
            count(build, UnaryOp::CountOnes, trailing)
        }
        Bits::Rotate { left } => {
            let (bits, amount) = (
                build.cast(a, Type::unsigned(ty.bits)),
                build.cast(b, Type::unsigned(ty.bits.ilog2())),
            );
            let opposite = build.negate(amount);
            let (up, down) = if left { (amount, opposite) } else { (opposite, amount) };
            let (high, low) =
                (build.binary(BinaryOp::Shl, bits, up), build.binary(BinaryOp::Shr, bits, down));
            let rotated = build.or(high, low);
            build.cast(rotated, ty)
        }
        Bits::Reverse(group) => {
            let mut groups = Vec::new();
            for offset in (0..ty.bits).step_by(group as usize) {
                let bits = build.extract(a, offset, Type::unsigned(group));
                groups.push(build.place(bits, ty.bits - group - offset, ty));
            }
            build.tree(&groups, &Builder::or).unwrap_or(a)
        }
        Bits::InClass(ranges) => {
            let tests: Vec<Value> = ranges
                .iter()
                .map(|&(low, high)| frame.is_within(a, Range::new(low, high)))
                .collect();
            frame.build.any(&tests)
        }
        Bits::ToCase { upper } => {
            let others = if upper { Range::new(b'a', b'z') } else { Range::new(b'A', b'Z') };
            let changes = frame.is_within(a, others);
            let case_bit = frame.build.place(changes, 5, ty);
            frame.build.binary(BinaryOp::Xor, a, case_bit)
        }
    }
}
