//! The operators and methods of `Decimal`. Sums are `i64` sums. Everything else is one division of
//! 128-bit numbers, rounded half away from zero.

use gatefold_ir::{Arith, BinaryOp, I256, Type, Value};

use super::{Frame, Leaves};
use crate::diagnostic::{Result, Span, error};
use crate::hir::{DecimalOp, Fallible, OnOverflow};
use crate::literal;
use crate::ty::{Ty, UNITS};

const WIDE: Type = Type::signed(128);
const MUL: BinaryOp = BinaryOp::Wrapping(Arith::Mul);
const OVERFLOW: &str = "the decimal overflows";

/// The places of a decimal, or of an integer that scales one.
fn places(ty: &Ty, span: Span) -> Result<u32> {
    match (ty, ty.places(), ty.integer()) {
        (_, Some(places), _) => Ok(places),
        (Ty::Decimal(_), ..) => Err(error(span, "the places of this decimal are not known")
            .help("give them, as in `Decimal::<2>` or `.rescale::<2>()`")),
        (.., Some(int)) if int.bits <= 64 => Ok(0),
        _ => Err(error(span, format!("`{ty}` cannot scale a decimal"))
            .help("use a decimal, or an integer of up to 64 bits")),
    }
}

impl Frame<'_, '_> {
    /// Lowers an operator whose result is a decimal.
    pub(super) fn decimal_operator(
        &mut self,
        op: Fallible,
        values: &[Value],
        types: &[Ty],
        result: &Ty,
        span: Span,
    ) -> Result<Leaves> {
        match op {
            Fallible::Arith(Arith::Add | Arith::Sub) | Fallible::Neg | Fallible::Abs => {
                self.fallible(op, OnOverflow::Fault, values, span)
            }
            Fallible::Arith(Arith::Mul) => {
                let extra = places(&types[0], span)? + places(&types[1], span)?;
                let [a, b] = [0, 1].map(|at| self.build.cast(values[at], WIDE));
                let (product, one) = (self.build.binary(MUL, a, b), self.build.constant(WIDE, 1));
                Ok(self.quotient(product, one, places(result, span)? as i32 - extra as i32, span))
            }
            Fallible::Div => self.decimal_method(DecimalOp::Ratio, values, types, result, span),
            _ => Err(error(span, format!("this operator does not apply to `{result}`"))
                .help("apply it to `.units()`, and go back with `Decimal::from_units(..)`")),
        }
    }

    pub(super) fn decimal_method(
        &mut self,
        op: DecimalOp,
        values: &[Value],
        types: &[Ty],
        result: &Ty,
        span: Span,
    ) -> Result<Leaves> {
        let gained = || Result::Ok(places(result, span)? as i32 - places(&types[0], span)? as i32);
        Ok(match op {
            DecimalOp::New => {
                let string = self.known_string(values[0], span)?;
                let units = literal::decimal(string, places(result, span)?, span)?;
                vec![self.build.constant(UNITS, units)]
            }
            DecimalOp::Units => values.to_vec(),
            DecimalOp::Rescale => {
                let one = self.build.constant(WIDE, 1);
                self.quotient(values[0], one, gained()?, span)
            }
            DecimalOp::Ratio => {
                let exponent = gained()? + places(&types[1], span)? as i32;
                self.quotient(values[0], values[1], exponent, span)
            }
        })
    }

    /// Computes `dividend / divisor * 10^exponent` as a decimal's units, and checks it for
    /// overflow.
    fn quotient(&mut self, dividend: Value, divisor: Value, exponent: i32, span: Span) -> Leaves {
        let by_zero = self.build.with_number(BinaryOp::Eq, divisor, 0);
        self.check(by_zero, span, "attempt to divide by zero");
        let [dividend, divisor] = [(dividend, exponent), (divisor, -exponent)].map(|(side, up)| {
            let (side, scale) = (self.build.cast(side, WIDE), I256::new(10).pow(up.max(0) as u32));
            let overflows = self.build.with_number(BinaryOp::Overflows(Arith::Mul), side, scale);
            self.check(overflows, span, OVERFLOW);
            self.build.with_number(BinaryOp::Exact(Arith::Mul), side, scale)
        });
        let units = match self.build.known(divisor) {
            Some(1) => dividend,
            _ => self.rounded(dividend, divisor),
        };
        let outside = self.build.is_outside(units, UNITS);
        self.check(outside, span, OVERFLOW);
        vec![self.build.cast(units, UNITS)]
    }

    fn rounded(&mut self, dividend: Value, divisor: Value) -> Value {
        let build = &mut *self.build;
        let [a, b] = [dividend, divisor].map(|side| build.with_number(BinaryOp::AbsDiff, side, 0));
        let half = build.with_number(BinaryOp::Div, b, 2);
        let raised = build.binary(BinaryOp::Wrapping(Arith::Add), a, half);
        let size = build.binary(BinaryOp::Div, raised, b);
        let size = build.cast(size, WIDE);
        let [a, b] = [dividend, divisor].map(|side| build.is_negative(side));
        let (negative, negated) = (build.binary(BinaryOp::Xor, a, b), build.negate(size));
        build.select(negative, negated, size)
    }
}
