//! Defines each operation on floats by the processor's own.
//!
//! IEEE 754 fixes the result of the basic operations, apart from which NaN they give. It does not
//! fix `exp` and its kin, so those come from `libm`, which computes the same on every machine.

use super::{FloatBinary, FloatFormat, FloatUnary};
use crate::Type;

/// The pattern of a float. With a constant `op`, each method compiles to a few instructions.
pub trait FloatBits: Copy {
    /// The float that it stands for.
    type Float;

    /// The pattern of a float, which for any NaN is [`FloatFormat::nan`].
    fn of_float(float: Self::Float) -> Self;

    /// Applies an operation that is no conversion.
    fn unary(self, op: FloatUnary) -> Self;

    /// Applies an operation. A comparison gives 0 or 1.
    fn binary(self, op: FloatBinary, other: Self) -> Self;
}

macro_rules! float_bits {
    ($bits:ident, $float:ident, $format:expr) => {
        #[allow(clippy::useless_conversion, reason = "only an `f32` needs to be widened")]
        impl FloatBits for $bits {
            type Float = $float;

            #[inline(always)]
            fn of_float(float: $float) -> $bits {
                if float.is_nan() { $format.nan() as $bits } else { float.to_bits() }
            }

            #[inline(always)]
            fn unary(self, op: FloatUnary) -> $bits {
                let x = $float::from_bits(self);
                Self::of_float(match op {
                    FloatUnary::Sqrt => x.sqrt(),
                    FloatUnary::Floor => x.floor(),
                    FloatUnary::Ceil => x.ceil(),
                    FloatUnary::Round => x.round(),
                    FloatUnary::Trunc => x.trunc(),
                    _ => library_unary(op, x.into()) as $float,
                })
            }

            #[inline(always)]
            fn binary(self, op: FloatBinary, other: $bits) -> $bits {
                let (x, y) = ($float::from_bits(self), $float::from_bits(other));
                Self::of_float(match op {
                    FloatBinary::Add => x + y,
                    FloatBinary::Sub => x - y,
                    FloatBinary::Mul => x * y,
                    FloatBinary::Div => x / y,
                    FloatBinary::Less => return (x < y).into(),
                    FloatBinary::Equal => return (x == y).into(),
                    // Equal floats differ at most in the sign of a zero.
                    FloatBinary::Min if x == y => return self | other,
                    FloatBinary::Max if x == y => return self & other,
                    FloatBinary::Min if x < y || y.is_nan() => x,
                    FloatBinary::Max if x > y || y.is_nan() => x,
                    FloatBinary::Min | FloatBinary::Max => y,
                    FloatBinary::Rem => libm::fmod(x.into(), y.into()) as $float,
                    FloatBinary::Powf => libm::pow(x.into(), y.into()) as $float,
                    FloatBinary::Atan2 => libm::atan2(x.into(), y.into()) as $float,
                    FloatBinary::Hypot => libm::hypot(x.into(), y.into()) as $float,
                })
            }
        }
    };
}

float_bits!(u32, f32, FloatFormat::Single);
float_bits!(u64, f64, FloatFormat::Double);

fn library_unary(op: FloatUnary, x: f64) -> f64 {
    match op {
        FloatUnary::Exp => libm::exp(x),
        FloatUnary::Exp2 => libm::exp2(x),
        FloatUnary::ExpM1 => libm::expm1(x),
        FloatUnary::Ln => libm::log(x),
        FloatUnary::Ln1p => libm::log1p(x),
        FloatUnary::Log2 => libm::log2(x),
        FloatUnary::Log10 => libm::log10(x),
        FloatUnary::Cbrt => libm::cbrt(x),
        FloatUnary::Sin => libm::sin(x),
        FloatUnary::Cos => libm::cos(x),
        FloatUnary::Tan => libm::tan(x),
        FloatUnary::Asin => libm::asin(x),
        FloatUnary::Acos => libm::acos(x),
        FloatUnary::Atan => libm::atan(x),
        FloatUnary::Sinh => libm::sinh(x),
        FloatUnary::Cosh => libm::cosh(x),
        FloatUnary::Tanh => libm::tanh(x),
        _ => unreachable!("{op:?} needs no library"),
    }
}

/// Evaluates a well-typed operation on a bit pattern.
pub(crate) fn unary(op: FloatUnary, from: Type, to: Type, a: u128) -> u128 {
    let number = || FloatFormat::of(from).expect("the operand is a float").number(a as u64);
    match (op, FloatFormat::of(to)) {
        (FloatUnary::ToInt, _) if to.signed => {
            to.pattern(to.lowest().max((number() as i128).into()).min(to.highest()))
        }
        (FloatUnary::ToInt, _) => (number() as u128).min(to.mask()),
        (FloatUnary::FromInt, Some(FloatFormat::Single)) => {
            let float = if from.signed { from.sign_extend(a) as f32 } else { a as f32 };
            float.to_bits().into()
        }
        (FloatUnary::FromInt, _) => {
            let float = if from.signed { from.sign_extend(a) as f64 } else { a as f64 };
            float.to_bits().into()
        }
        (FloatUnary::Resize, Some(format)) => format.pattern(number()).into(),
        (_, Some(FloatFormat::Single)) => (a as u32).unary(op).into(),
        _ => (a as u64).unary(op).into(),
    }
}

/// Evaluates a well-typed operation on two bit patterns of the type `ty`.
pub(crate) fn binary(op: FloatBinary, ty: Type, a: u128, b: u128) -> u128 {
    match FloatFormat::of(ty) {
        Some(FloatFormat::Single) => (a as u32).binary(op, b as u32).into(),
        _ => (a as u64).binary(op, b as u64).into(),
    }
}
