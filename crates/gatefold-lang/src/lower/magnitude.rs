//! Integer logarithms and square roots.

use gatefold_ir::{Arith, BinaryOp, Builder, Op, Type, UnaryOp, Value};

use super::Frame;
use crate::diagnostic::Span;
use crate::hir::Magnitude;

const SUB: BinaryOp = BinaryOp::Wrapping(Arith::Sub);

impl Frame<'_, '_> {
    pub(super) fn magnitude(&mut self, op: Magnitude, value: Value, span: Span) -> Value {
        let (least, message) = match op {
            Magnitude::SquareRoot => (0, "argument of integer square root cannot be negative"),
            _ => (1, "argument of integer logarithm must be positive"),
        };
        let too_small = self.build.with_number(BinaryOp::Lt, value, least);
        self.check(too_small, span, message);
        let ty = self.build.ty(value);
        let size = self.build.cast(value, Type::unsigned(ty.bits));
        match op {
            Magnitude::Log2 => log2(self.build, size),
            Magnitude::Log10 => log10(self.build, size),
            Magnitude::SquareRoot => {
                let root = square_root(self.build, size);
                self.build.cast(root, ty)
            }
        }
    }
}

fn log2(build: &mut Builder, value: Value) -> Value {
    let zeros = build.add(Op::Unary(UnaryOp::LeadingZeros, value), Type::U32);
    // The width is a power of two, so this XOR computes `width - 1 - zeros`.
    build.with_number(BinaryOp::Xor, zeros, build.ty(value).bits - 1)
}

fn log10(build: &mut Builder, value: Value) -> Value {
    let most = build.ty(value).mask().ilog10();
    let mut cases = Vec::new();
    for log in 0..most {
        let below_next = build.with_number(BinaryOp::Lt, value, 10u128.pow(log + 1));
        cases.push((below_next, build.constant(Type::U32, log)));
    }
    cases.push((build.truth(true), build.constant(Type::U32, most)));
    build.select_first(&cases)
}

/// Computes the root as in long division, bringing down two bits of the value for each bit of the
/// root.
fn square_root(build: &mut Builder, value: Value) -> Value {
    let (ty, steps) = (build.ty(value), build.range(value).narrowest().bits.div_ceil(2));
    let append = |build: &mut Builder, high, low, bits| {
        let (high, low) = (build.place(high, bits, ty), build.cast(low, ty));
        build.or(high, low)
    };
    let ([mut root, mut left], one) = ([build.constant(ty, 0); 2], build.constant(ty, 1));
    for step in 1..=steps {
        let next = build.extract(value, 2 * (steps - step), Type::unsigned(2));
        let (partial, trial) = (append(build, left, next, 2), append(build, root, one, 2));
        let short = build.binary(BinaryOp::Lt, partial, trial);
        let reduced = build.binary(SUB, partial, trial);
        let (goes_in, rest) = (build.not(short), build.select(short, partial, reduced));
        left = build.cast(rest, Type::unsigned(step + 1));
        root = append(build, root, goes_in, 1);
    }
    root
}
