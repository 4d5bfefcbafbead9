//! Defines what each operation computes, for both the interpreter and constant folding.

use ethnum::I256;

use crate::{Arith, BinaryOp, Type, UnaryOp, float};

/// Evaluates a unary operation on a bit pattern.
pub fn unary(op: UnaryOp, from: Type, to: Type, a: u128) -> u128 {
    match op {
        UnaryOp::Not => !a & to.mask(),
        UnaryOp::Cast => to.pattern(from.number(a)),
        UnaryOp::CountOnes => a.count_ones().into(),
        UnaryOp::LeadingZeros => (a.leading_zeros() - (128 - from.bits)).into(),
        UnaryOp::Float(op) => float::unary(op, from, to, a),
    }
}

/// Evaluates a binary operation. `ty` is the first operand's type.
pub fn binary(op: BinaryOp, ty: Type, a: u128, b: u128) -> u128 {
    let (x, y) = (ty.number(a), ty.number(b));
    let shift = b.min(128) as u32;
    match op {
        BinaryOp::Wrapping(op) | BinaryOp::Exact(op) => {
            ty.mask()
                & match op {
                    Arith::Add => a.wrapping_add(b),
                    Arith::Sub => a.wrapping_sub(b),
                    Arith::Mul => a.wrapping_mul(b),
                }
        }
        BinaryOp::Overflows(op) => {
            (!(ty.lowest()..=ty.highest()).contains(&exact(op, x, y))).into()
        }
        BinaryOp::Div | BinaryOp::Rem if b == 0 => 0,
        BinaryOp::Div => ty.pattern(x / y),
        BinaryOp::Rem => ty.pattern(x % y),
        BinaryOp::AbsDiff => (x - y).abs().as_u128(),
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a.unbounded_shl(shift) & ty.mask(),
        BinaryOp::Shr => ty.pattern(x >> shift),
        BinaryOp::Eq => (a == b).into(),
        BinaryOp::Lt => (x < y).into(),
        BinaryOp::Min => ty.pattern(x.min(y)),
        BinaryOp::Max => ty.pattern(x.max(y)),
        BinaryOp::Float(op) => float::binary(op, ty, a, b),
    }
}

/// The mathematically exact result. Only a product of two huge `u128` values saturates, and then it
/// is far outside every type.
pub(crate) fn exact(op: Arith, x: I256, y: I256) -> I256 {
    match op {
        Arith::Add => x + y,
        Arith::Sub => x - y,
        Arith::Mul => x.saturating_mul(y),
    }
}
