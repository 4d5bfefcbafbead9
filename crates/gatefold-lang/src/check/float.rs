//! The literals, constants and method signatures of `f32` and `f64`.

use std::f64::consts;
use std::rc::Rc;

use gatefold_ir::Type;
use gatefold_ir::float::{FloatBinary, FloatFormat, FloatUnary};

use super::Checker;
use super::expr::Typed;
use super::methods::{Signature, takes};
use crate::diagnostic::{Result, Span, error};
use crate::hir::{Builtin, ExprKind, FloatOp};
use crate::parse::name_of;
use crate::ty::Ty;

/// What a message lists as the methods of a float.
pub(super) const METHODS: &str = "sqrt, abs, min, max, clamp, floor, ceil, round, trunc, fract, powi, \
     recip, signum,\ncopysign, is_nan, is_finite, is_infinite, is_sign_negative, is_sign_positive, to_bits;\n\
     `finish` also has exp, ln, log10, powf, sin and their like";

impl Checker<'_, '_> {
    pub(super) fn float_literal(
        &mut self,
        digits: &str,
        suffix: &str,
        span: Span,
    ) -> Result<Typed> {
        let ty = match suffix {
            "" => self.inference.fresh_float(),
            _ => Ty::float_named(suffix)
                .ok_or_else(|| error(span, format!("`{suffix}` is neither `f32` nor `f64`")))?,
        };
        Ok((ExprKind::Float(digits.to_owned()), ty))
    }
}

/// The value of a path such as `f64::MAX` or `std::f32::consts::PI`.
pub(super) fn constant(path: &syn::Path) -> Option<Typed> {
    let names = Vec::from_iter(path.segments.iter().map(|segment| name_of(&segment.ident)));
    let (ty, name, is_mathematical) = match &Vec::from_iter(names.iter().map(String::as_str))[..] {
        ["std" | "core", ty, "consts", name] => (*ty, *name, true),
        ["std" | "core", ty, name] | [ty, name] => (*ty, *name, false),
        _ => return None,
    };
    let Ty::Float(format) = Ty::float_named(ty)? else { return None };
    named_constant(format, name, is_mathematical)
}

/// The value of a type's constant such as `MAX`, or of a mathematical one such as `PI`.
pub(super) fn named_constant(
    format: FloatFormat,
    name: &str,
    is_mathematical: bool,
) -> Option<Typed> {
    let either =
        |single: f32, double| if format == FloatFormat::Single { single.into() } else { double };
    let number = match (name, is_mathematical) {
        ("MAX", false) => either(f32::MAX, f64::MAX),
        ("MIN", false) => either(f32::MIN, f64::MIN),
        ("MIN_POSITIVE", false) => either(f32::MIN_POSITIVE, f64::MIN_POSITIVE),
        ("EPSILON", false) => either(f32::EPSILON, f64::EPSILON),
        ("INFINITY", false) => f64::INFINITY,
        ("NEG_INFINITY", false) => f64::NEG_INFINITY,
        ("NAN", false) => f64::NAN,
        ("PI", true) => consts::PI,
        ("TAU", true) => consts::TAU,
        ("E", true) => consts::E,
        ("SQRT_2", true) => consts::SQRT_2,
        ("LN_2", true) => consts::LN_2,
        ("LN_10", true) => consts::LN_10,
        _ => return None,
    };
    Some((ExprKind::Constant(Rc::new([format.pattern(number).into()])), Ty::Float(format)))
}

pub(super) fn method(ty: &Ty, name: &str) -> Option<Signature> {
    let Ty::Float(format) = ty else { return None };
    let unary = |op| takes(Builtin::Float(FloatOp::Unary(op)), &[], ty);
    let binary = |op| takes(Builtin::Float(FloatOp::Binary(op)), &[ty], ty);
    let other = |op, parameters: &[&Ty], result: &Ty| takes(Builtin::Float(op), parameters, result);
    Some(match name {
        "abs" => other(FloatOp::Abs, &[], ty),
        "fract" => other(FloatOp::Fract, &[], ty),
        "recip" => other(FloatOp::Recip, &[], ty),
        "signum" => other(FloatOp::Signum, &[], ty),
        "copysign" => other(FloatOp::Copysign, &[ty], ty),
        "powi" => other(FloatOp::Powi, &[&Ty::Int(Type::signed(32))], ty),
        "is_nan" => other(FloatOp::IsNan, &[], &Ty::Bool),
        "is_finite" => other(FloatOp::IsFinite, &[], &Ty::Bool),
        "is_infinite" => other(FloatOp::IsInfinite, &[], &Ty::Bool),
        "is_sign_negative" => other(FloatOp::HasSign { negative: true }, &[], &Ty::Bool),
        "is_sign_positive" => other(FloatOp::HasSign { negative: false }, &[], &Ty::Bool),
        "to_bits" => other(FloatOp::ToBits, &[], &Ty::Int(format.leaf())),
        "sqrt" => unary(FloatUnary::Sqrt),
        "floor" => unary(FloatUnary::Floor),
        "ceil" => unary(FloatUnary::Ceil),
        "round" => unary(FloatUnary::Round),
        "trunc" => unary(FloatUnary::Trunc),
        "exp" => unary(FloatUnary::Exp),
        "exp2" => unary(FloatUnary::Exp2),
        "exp_m1" => unary(FloatUnary::ExpM1),
        "ln" => unary(FloatUnary::Ln),
        "ln_1p" => unary(FloatUnary::Ln1p),
        "log2" => unary(FloatUnary::Log2),
        "log10" => unary(FloatUnary::Log10),
        "cbrt" => unary(FloatUnary::Cbrt),
        "sin" => unary(FloatUnary::Sin),
        "cos" => unary(FloatUnary::Cos),
        "tan" => unary(FloatUnary::Tan),
        "asin" => unary(FloatUnary::Asin),
        "acos" => unary(FloatUnary::Acos),
        "atan" => unary(FloatUnary::Atan),
        "sinh" => unary(FloatUnary::Sinh),
        "cosh" => unary(FloatUnary::Cosh),
        "tanh" => unary(FloatUnary::Tanh),
        "powf" => binary(FloatBinary::Powf),
        "atan2" => binary(FloatBinary::Atan2),
        "hypot" => binary(FloatBinary::Hypot),
        _ => return None,
    })
}
