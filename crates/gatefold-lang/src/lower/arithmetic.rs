//! Integer operations that can overflow or divide by zero, with rustc's messages.

use gatefold_ir::{Arith, BinaryOp, Builder, Type, Value};

use super::{Frame, Leaves};
use crate::diagnostic::{Result, Span, error};
use crate::hir::{Fallible, OnOverflow};

/// An operation's result before the job's choice of what to do on overflow.
struct Outcome {
    value: Value,
    overflows: Value,
    /// Whether an overflow is below the least value, as opposed to above the greatest.
    downwards: Value,
    message: &'static str,
}

impl Frame<'_, '_> {
    pub(super) fn fallible(
        &mut self,
        op: Fallible,
        mode: OnOverflow,
        operands: &[Value],
        span: Span,
    ) -> Result<Leaves> {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let ty = self.build.ty(a);
        let faults = mode == OnOverflow::Fault;
        let mut outcome = match op {
            Fallible::Arith(op) => arith(self.build, op, a, b, faults),
            Fallible::Neg if faults && !ty.signed => {
                return Err(error(span, "an unsigned integer cannot be negated")
                    .help("cast it to a signed type"));
            }
            Fallible::Neg | Fallible::Abs => negation(self.build, a, op == Fallible::Abs, faults),
            Fallible::Shl | Fallible::Shr => shift(self.build, a, b, op == Fallible::Shl),
            Fallible::Pow => power(self.build, a, b, faults),
            _ => {
                let by_zero = self.build.with_number(BinaryOp::Eq, b, 0);
                let mut outcome = division(self.build, op, a, b);
                match (mode, op) {
                    (OnOverflow::GiveNone, _) => {
                        outcome.overflows = self.build.or(outcome.overflows, by_zero)
                    }
                    (_, Fallible::Rem | Fallible::RemEuclid) => {
                        self.check(
                            by_zero,
                            span,
                            "attempt to calculate the remainder with a divisor of zero",
                        );
                    }
                    _ => self.check(by_zero, span, "attempt to divide by zero"),
                }
                outcome
            }
        };
        match mode {
            OnOverflow::Fault => self.check(outcome.overflows, span, outcome.message),
            OnOverflow::Wrap => {}
            OnOverflow::Saturate => {
                let [lowest, highest] =
                    [ty.lowest(), ty.highest()].map(|n| self.build.constant(ty, n));
                let limit = self.build.select(outcome.downwards, lowest, highest);
                outcome.value = self.build.select(outcome.overflows, limit, outcome.value);
            }
            OnOverflow::GiveNone => {
                let (fits, zero) = (self.build.not(outcome.overflows), self.build.constant(ty, 0));
                return Ok(vec![fits, self.build.select(fits, outcome.value, zero)]);
            }
        }
        Ok(vec![outcome.value])
    }
}

/// Lowers an addition, subtraction or multiplication. With `exact`, the value may be anything on
/// overflow.
fn arith(build: &mut Builder, op: Arith, a: Value, b: Value, exact: bool) -> Outcome {
    let value =
        build.binary(if exact { BinaryOp::Exact(op) } else { BinaryOp::Wrapping(op) }, a, b);
    let overflows = build.binary(BinaryOp::Overflows(op), a, b);
    let (a_negative, b_negative) = (build.is_negative(a), build.is_negative(b));
    let (downwards, message) = match op {
        Arith::Add => (b_negative, "attempt to add with overflow"),
        Arith::Sub => (build.not(b_negative), "attempt to subtract with overflow"),
        Arith::Mul => (
            build.binary(BinaryOp::Xor, a_negative, b_negative),
            "attempt to multiply with overflow",
        ),
    };
    Outcome { value, overflows, downwards, message }
}

fn negation(build: &mut Builder, a: Value, only_if_negative: bool, exact: bool) -> Outcome {
    let zero = build.constant(build.ty(a), 0);
    let mut outcome = arith(build, Arith::Sub, zero, a, exact);
    if only_if_negative {
        let magnitude = build.binary(BinaryOp::AbsDiff, a, zero);
        outcome.value = build.cast(magnitude, build.ty(a));
    }
    Outcome { message: "attempt to negate with overflow", ..outcome }
}

fn shift(build: &mut Builder, a: Value, amount: Value, left: bool) -> Outcome {
    let amount_ty = Type::unsigned(build.ty(a).bits.ilog2());
    let (overflows, amount) = (build.is_outside(amount, amount_ty), build.cast(amount, amount_ty));
    let (op, message) = match left {
        true => (BinaryOp::Shl, "attempt to shift left with overflow"),
        false => (BinaryOp::Shr, "attempt to shift right with overflow"),
    };
    Outcome { value: build.binary(op, a, amount), overflows, downwards: overflows, message }
}

/// Square and multiply, over as many bits as the exponent can have.
fn power(build: &mut Builder, base: Value, exponent: Value, exact: bool) -> Outcome {
    let (mut value, mut square) = (build.constant(build.ty(base), 1), base);
    let mut overflows = Vec::new();
    for bit in 0..build.range(exponent).narrowest().bits {
        if bit > 0 {
            let (next, rest) = (
                arith(build, Arith::Mul, square, square, exact),
                build.extract(exponent, bit, Type::U32),
            );
            let needed = build.is_nonzero(rest);
            overflows.push(build.and(needed, next.overflows));
            square = next.value;
        }
        let (product, needed) = (
            arith(build, Arith::Mul, value, square, exact),
            build.extract(exponent, bit, Type::BOOL),
        );
        overflows.push(build.and(needed, product.overflows));
        value = build.select(needed, product.value, value);
    }
    let (negative, odd) = (build.is_negative(base), build.cast(exponent, Type::BOOL));
    let (overflows, downwards) = (build.any(&overflows), build.and(negative, odd));
    Outcome { value, overflows, downwards, message: "attempt to multiply with overflow" }
}

fn division(build: &mut Builder, op: Fallible, a: Value, b: Value) -> Outcome {
    let ty = build.ty(a);
    let (add, sub) = (BinaryOp::Wrapping(Arith::Add), BinaryOp::Wrapping(Arith::Sub));
    let (quotient, remainder) =
        (build.binary(BinaryOp::Div, a, b), build.binary(BinaryOp::Rem, a, b));
    let (rounded_up, b_negative) = (build.is_negative(remainder), build.is_negative(b));
    let one = build.constant(ty, 1);
    // Euclid's division moves one step of the divisor where the remainder is negative.
    let mut step = |value, size, ops: [BinaryOp; 2]| {
        let [if_negative, if_positive] = ops.map(|op| build.binary(op, value, size));
        let moved = build.select(b_negative, if_negative, if_positive);
        build.select(rounded_up, moved, value)
    };
    let value = match op {
        Fallible::Rem => remainder,
        Fallible::RemEuclid => step(remainder, b, [sub, add]),
        Fallible::DivEuclid => step(quotient, one, [add, sub]),
        Fallible::DivCeil => {
            let inexact = build.is_nonzero(remainder);
            let carry = build.cast(inexact, ty);
            build.binary(add, quotient, carry)
        }
        _ => quotient,
    };
    let corner = [
        build.truth(ty.signed),
        build.with_number(BinaryOp::Eq, a, ty.lowest()),
        build.with_number(BinaryOp::Eq, b, -1),
    ];
    let message = match op {
        Fallible::Rem | Fallible::RemEuclid => "attempt to calculate the remainder with overflow",
        _ => "attempt to divide with overflow",
    };
    Outcome { value, overflows: build.all(&corner), downwards: build.truth(false), message }
}
