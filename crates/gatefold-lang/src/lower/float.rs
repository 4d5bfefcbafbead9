//! The operators, casts and methods of `f32` and `f64`.
//!
//! A NaN may have any pattern while a job runs, as after `-x` or `from_bits`. Whatever could show
//! that pattern first replaces it by the one NaN.

use gatefold_ir::float::{FloatBinary, FloatFormat, FloatUnary};
use gatefold_ir::{Arith, BinaryOp, Builder, Op, Type, UnaryOp, Value};

use super::{Frame, Leaves};
use crate::diagnostic::{Result, Span, error};
use crate::hir::{Builtin, Fallible, FloatOp};
use crate::ty::Ty;

impl Frame<'_, '_> {
    pub(super) fn float_literal(&mut self, digits: &str, ty: &Ty, span: Span) -> Result<Value> {
        let Ty::Float(format) = *ty else { unreachable!("inference makes it a float") };
        match format.parse(digits).filter(|&pattern| format.number(pattern).is_finite()) {
            Some(pattern) => Ok(self.build.constant(format.leaf(), pattern)),
            None => Err(error(span, format!("this does not fit in `{ty}`"))),
        }
    }

    /// Lowers a built-in whose first operand is a float, or a conversion to one. Returns `None` if
    /// floats need no rule of their own for it.
    pub(super) fn float_builtin(
        &mut self,
        op: Builtin,
        values: &[Leaves],
        (ty, result): (&Ty, &Ty),
        span: Span,
    ) -> Result<Option<Value>> {
        if matches!(op, Builtin::Cast | Builtin::Widen) {
            return Ok(values[0].first().and_then(|&a| convert(self.build, op, a, ty, result)));
        }
        let Ty::Float(format) = *ty else {
            return Ok((op == Builtin::Float(FloatOp::FromBits)).then(|| values[0][0]));
        };
        let (operands, build) = (values.concat(), &mut *self.build);
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let value = match op {
            Builtin::Fallible(Fallible::Arith(Arith::Add), _) => {
                binary(build, FloatBinary::Add, a, b)
            }
            Builtin::Fallible(Fallible::Arith(Arith::Sub), _) => {
                binary(build, FloatBinary::Sub, a, b)
            }
            Builtin::Fallible(Fallible::Arith(Arith::Mul), _) => {
                binary(build, FloatBinary::Mul, a, b)
            }
            Builtin::Fallible(Fallible::Div, _) => binary(build, FloatBinary::Div, a, b),
            Builtin::Fallible(Fallible::Rem, _) => binary(build, FloatBinary::Rem, a, b),
            Builtin::Fallible(Fallible::Neg, _) => {
                build.with_number(BinaryOp::Xor, a, format.sign_bit())
            }
            Builtin::Min => binary(build, FloatBinary::Min, a, b),
            Builtin::Max => binary(build, FloatBinary::Max, a, b),
            Builtin::Clamp => self.float_clamp(a, operands[1], b, span),
            Builtin::Float(FloatOp::Powi) if build.known(b).is_none() => {
                return Err(error(span, "the exponent of `powi` must be a constant")
                    .help("multiply in a loop, or call `powf` in `finish`"));
            }
            Builtin::Float(op) => method(build, op, format, a, b),
            _ => return Ok(None),
        };
        if self.build.kernel().op(value).needs_library() && !self.program.has_float_library {
            return Err(error(span, "only `finish` can compute this").help(
                "`map` and `reduce` must run in hardware too, where floats have `+ - * /`, `sqrt` and rounding\n\
                 apply it to the total in `finish`, or look it up in a `Table`",
            ));
        }
        Ok(Some(value))
    }

    /// Unlike `min` and `max`, it keeps a NaN and the sign of a zero.
    fn float_clamp(&mut self, a: Value, low: Value, high: Value, span: Span) -> Value {
        let tests = compare(self.build, low, high);
        let is_ordered = self.build.any(&tests);
        let is_crossed = self.build.not(is_ordered);
        self.check(is_crossed, span, "the minimum of `clamp` is above its maximum");
        let is_low = binary(self.build, FloatBinary::Less, a, low);
        let raised = self.build.select(is_low, low, a);
        let is_high = binary(self.build, FloatBinary::Less, high, raised);
        self.build.select(is_high, high, raised)
    }
}

/// Whether `a < b`, and whether `a == b`.
pub(super) fn compare(build: &mut Builder, a: Value, b: Value) -> [Value; 2] {
    [FloatBinary::Less, FloatBinary::Equal].map(|op| binary(build, op, a, b))
}

fn binary(build: &mut Builder, op: FloatBinary, a: Value, b: Value) -> Value {
    build.binary(BinaryOp::Float(op), a, b)
}

fn unary(build: &mut Builder, op: FloatUnary, a: Value, to: Type) -> Value {
    build.add(Op::Unary(UnaryOp::Float(op), a), to)
}

/// Lowers `as`, or `from` and `into`, which exist only where every value is kept exactly.
fn convert(build: &mut Builder, op: Builtin, a: Value, from: &Ty, to: &Ty) -> Option<Value> {
    let is_cast = op == Builtin::Cast;
    let (conversion, is_allowed) = match (from, to) {
        (Ty::Float(from), Ty::Float(to)) if from != to => {
            (FloatUnary::Resize, is_cast || *to == FloatFormat::Double)
        }
        (Ty::Float(_), Ty::Int(_) | Ty::Size(_)) => (FloatUnary::ToInt, is_cast),
        (Ty::Int(int) | Ty::Size(int), Ty::Float(format)) => {
            (FloatUnary::FromInt, is_cast || int.bits < format.leaf().bits)
        }
        (Ty::Bool, Ty::Float(_)) => (FloatUnary::FromInt, !is_cast),
        _ => return None,
    };
    is_allowed.then(|| unary(build, conversion, a, to.leaves()[0]))
}

fn method(build: &mut Builder, op: FloatOp, format: FloatFormat, a: Value, b: Value) -> Value {
    let one = build.constant(format.leaf(), format.pattern(1.0));
    let magnitude = build.with_number(BinaryOp::And, a, format.sign_bit() - 1);
    match op {
        FloatOp::Unary(op) => unary(build, op, a, format.leaf()),
        FloatOp::Binary(op) => binary(build, op, a, b),
        FloatOp::Abs => magnitude,
        FloatOp::Fract => {
            let whole = unary(build, FloatUnary::Trunc, a, format.leaf());
            binary(build, FloatBinary::Sub, a, whole)
        }
        FloatOp::Recip => binary(build, FloatBinary::Div, one, a),
        FloatOp::Signum => {
            let is_nan = method(build, FloatOp::IsNan, format, a, a);
            let unit = method(build, FloatOp::Copysign, format, one, a);
            build.select(is_nan, a, unit)
        }
        FloatOp::Copysign => {
            let bits = method(build, FloatOp::ToBits, format, b, b);
            let sign = build.with_number(BinaryOp::And, bits, format.sign_bit());
            build.or(magnitude, sign)
        }
        FloatOp::Powi => power(build, a, one, build.known(b).expect("it is a constant") as i32),
        FloatOp::IsNan => {
            let infinity = build.constant(format.leaf(), format.infinity());
            build.binary(BinaryOp::Lt, infinity, magnitude)
        }
        FloatOp::IsFinite => build.with_number(BinaryOp::Lt, magnitude, format.infinity()),
        FloatOp::IsInfinite => build.with_number(BinaryOp::Eq, magnitude, format.infinity()),
        FloatOp::HasSign { negative } => {
            let bits = method(build, FloatOp::ToBits, format, a, a);
            let is_positive = build.with_number(BinaryOp::Lt, bits, format.sign_bit());
            if negative { build.not(is_positive) } else { is_positive }
        }
        FloatOp::ToBits => {
            let is_nan = method(build, FloatOp::IsNan, format, a, a);
            let nan = build.constant(format.leaf(), format.nan());
            build.select(is_nan, nan, a)
        }
        FloatOp::FromBits => unreachable!("its operand is an integer"),
    }
}

/// Square and multiply, in the order that a debug build takes, so that it rounds alike.
fn power(build: &mut Builder, base: Value, one: Value, exponent: i32) -> Value {
    let (mut product, mut square) = (None, base);
    for bit in 0..u32::BITS - exponent.unsigned_abs().leading_zeros() {
        if exponent.unsigned_abs() >> bit & 1 == 1 {
            let times = |product| binary(build, FloatBinary::Mul, product, square);
            product = Some(product.map_or(square, times));
        }
        square = binary(build, FloatBinary::Mul, square, square);
    }
    let product = product.unwrap_or(one);
    if exponent < 0 { binary(build, FloatBinary::Div, one, product) } else { product }
}
