//! Range analysis: an interval for every value.
//!
//! With `x: u8`, the value `x as u32 * 3` lies in `0..=765`. So its overflow check is removed, and
//! its wires are 10 bits wide.

use ethnum::I256;

use crate::eval::exact;
use crate::{Arith, BinaryOp, Kernel, Node, Op, Type, UnaryOp, Value};

/// The numbers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    /// The least.
    pub low: I256,
    /// The greatest.
    pub high: I256,
}

impl Range {
    /// The numbers from `low` to `high`.
    pub fn new(low: impl Into<I256>, high: impl Into<I256>) -> Range {
        Range { low: low.into(), high: high.into() }
    }

    /// Every value of a type.
    pub fn of(ty: Type) -> Range {
        Range::new(ty.lowest(), ty.highest())
    }

    /// The smallest range that holds both.
    pub fn hull(self, other: Range) -> Range {
        Range::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// Whether every number of the range is a value of the type.
    pub fn fits(self, ty: Type) -> bool {
        self.low >= ty.lowest() && self.high <= ty.highest()
    }

    /// The narrowest type that holds the range. It may be wider than 128 bits.
    pub fn narrowest(self) -> Type {
        let magnitude = |n: I256| 256 - if n < 0 { !n } else { n }.leading_zeros();
        let signed = self.low < 0;
        let bits = magnitude(self.low).max(magnitude(self.high)) + u32::from(signed);
        Type { bits: bits.max(1), signed }
    }

    /// The true results of an operation, before any wrapping.
    pub fn apply(self, op: Arith, other: Range) -> Range {
        self.corners(other, |x, y| exact(op, x, y))
    }

    fn corners(self, other: Range, op: impl Fn(I256, I256) -> I256) -> Range {
        let with = |x| {
            let (a, b) = (op(x, other.low), op(x, other.high));
            Range::new(a.min(b), a.max(b))
        };
        with(self.low).hull(with(self.high))
    }

    fn magnitude(self) -> I256 {
        self.low.abs().max(self.high.abs())
    }

    fn wrapped(self, ty: Type) -> Range {
        if self.fits(ty) { self } else { Range::of(ty) }
    }
}

/// The range of every value of a kernel.
pub fn ranges(kernel: &Kernel) -> Vec<Range> {
    let mut known = Vec::with_capacity(kernel.nodes.len());
    for node in &kernel.nodes {
        known.push(infer(node, kernel, &known));
    }
    known
}

/// The range of a node, from those of the kernel's earlier values.
pub(crate) fn infer(node: &Node, kernel: &Kernel, known: &[Range]) -> Range {
    let of = |value: Value| known[value.index()];
    let ty = node.ty;
    match node.op {
        Op::Const(pattern) => Range::new(ty.number(pattern), ty.number(pattern)),
        Op::Unary(op, a) => unary(op, kernel.ty(a), of(a), ty),
        Op::Binary(op, a, b) => binary(op, kernel.ty(a), of(a), of(b), a == b),
        Op::Select(_, a, b) => of(a).hull(of(b)),
        Op::Pick(_, ref options) => options.iter().fold(of(options[0]), |all, &v| all.hull(of(v))),
        Op::Loop(trips) => Range::new(0, trips - 1),
        _ => Range::of(ty),
    }
}

fn unary(op: UnaryOp, from: Type, a: Range, to: Type) -> Range {
    let used_bits = if a.low < 0 { from.bits } else { a.narrowest().bits };
    match op {
        UnaryOp::Not if to.signed => Range::new(!a.high, !a.low),
        UnaryOp::Not => Range::new(to.highest() - a.high, to.highest() - a.low),
        UnaryOp::Cast => a.wrapped(to),
        UnaryOp::CountOnes => Range::new(0, used_bits),
        UnaryOp::LeadingZeros => Range::new(from.bits - used_bits, from.bits),
        UnaryOp::Float(_) => Range::of(to),
    }
}

fn binary(op: BinaryOp, ty: Type, a: Range, b: Range, same_value: bool) -> Range {
    let arith = |op| {
        let all = a.apply(op, b);
        let square = same_value && op == Arith::Mul;
        if square { Range::new(all.low.max(I256::ZERO), all.high) } else { all }
    };
    let truth = |always: bool, never: bool| Range::new(u8::from(always), u8::from(!never));
    let clamp = |n: I256| n.clamp(ty.lowest(), ty.highest());
    let amount = |n: I256| n.min(I256::new(128)).as_u32();
    match op {
        BinaryOp::Wrapping(op) => arith(op).wrapped(ty),
        BinaryOp::Exact(op) => Range::new(clamp(arith(op).low), clamp(arith(op).high)),
        BinaryOp::Overflows(op) => truth(false, arith(op).fits(ty)),
        BinaryOp::Div if b.low >= 0 => {
            let divisors = Range::new(b.low.max(I256::ONE), b.high.max(I256::ONE));
            a.corners(divisors, |x, y| x / y)
        }
        BinaryOp::Div => Range::new(-a.magnitude(), a.magnitude()).wrapped(ty),
        BinaryOp::Rem => {
            let most = (b.magnitude() - I256::ONE).max(I256::ZERO);
            Range::new(a.low.clamp(-most, I256::ZERO), a.high.clamp(I256::ZERO, most))
        }
        BinaryOp::AbsDiff => Range::new(0, a.apply(Arith::Sub, b).magnitude()),
        BinaryOp::And if a.low >= 0 && b.low >= 0 => Range::new(0, a.high.min(b.high)),
        BinaryOp::And if a.low >= 0 || b.low >= 0 => {
            Range::new(0, if a.low >= 0 { a.high } else { b.high })
        }
        BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => {
            Range::of(a.hull(b).narrowest()).wrapped(ty)
        }
        BinaryOp::Shl => a.corners(b, |x, y| x.saturating_mul(I256::ONE << amount(y))).wrapped(ty),
        BinaryOp::Shr => a.corners(b, |x, y| x >> amount(y)),
        BinaryOp::Eq => truth(same_value, a.high < b.low || b.high < a.low),
        BinaryOp::Lt => truth(a.high < b.low, same_value || a.low >= b.high),
        BinaryOp::Min => a.corners(b, Ord::min),
        BinaryOp::Max => a.corners(b, Ord::max),
        BinaryOp::Float(_) => Range::of(op.result(ty)),
    }
}

#[test]
fn zeros_of_one_signed_bit_stay_within_their_type() {
    let (ty, zero) = (Type::signed(1), Range::new(0, 0));
    for op in [BinaryOp::And, BinaryOp::Or, BinaryOp::Xor] {
        assert!(binary(op, ty, zero, zero, false).fits(ty));
    }
}
