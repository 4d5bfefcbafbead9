//! Floating point. A float is an unsigned leaf of 32 or 64 bits that holds its IEEE 754 pattern.
//!
//! Every operation rounds to nearest, keeps subnormals, and gives [`FloatFormat::nan`] for any NaN.
//! `native` defines the operations, and is what a CPU runs. `expand` spells them out in integers for
//! hardware and for the solver. `reducer` and `sum` make a job's sums exact.

mod circuit;
mod expand;
mod native;
mod reducer;
mod sum;
#[cfg(test)]
mod tests;

pub use expand::expansion;
pub use native::FloatBits;
pub(crate) use native::{binary, unary};
pub use reducer::{FloatReduce, RoundsInReduce};
pub use sum::{ExactSum, FloatSum};

use crate::Type;

/// `f32` or `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatFormat {
    /// `f32`.
    Single,
    /// `f64`.
    Double,
}

impl FloatFormat {
    /// The format whose patterns have this type, if there is one.
    pub fn of(ty: Type) -> Option<FloatFormat> {
        [FloatFormat::Single, FloatFormat::Double].into_iter().find(|format| format.leaf() == ty)
    }

    /// The type of its patterns.
    #[inline]
    pub const fn leaf(self) -> Type {
        match self {
            FloatFormat::Single => Type::unsigned(32),
            FloatFormat::Double => Type::unsigned(64),
        }
    }

    /// The bits of a significand that are stored, which are all but its leading one.
    #[inline]
    const fn fraction_bits(self) -> u32 {
        match self {
            FloatFormat::Single => f32::MANTISSA_DIGITS - 1,
            FloatFormat::Double => f64::MANTISSA_DIGITS - 1,
        }
    }

    /// The stored exponent of infinities and NaNs, which has every bit set.
    #[inline]
    const fn max_exponent(self) -> u32 {
        (1 << (self.leaf().bits - 1 - self.fraction_bits())) - 1
    }

    /// The stored exponent of 1.0.
    const fn bias(self) -> u32 {
        self.max_exponent() / 2
    }

    /// The pattern of -0.0, which has only the sign bit.
    #[inline]
    pub const fn sign_bit(self) -> u64 {
        1 << (self.leaf().bits - 1)
    }

    /// The pattern of positive infinity. Any greater pattern without a sign is a NaN.
    #[inline]
    pub const fn infinity(self) -> u64 {
        (self.max_exponent() as u64) << self.fraction_bits()
    }

    /// The pattern of the one NaN that operations give.
    #[inline]
    pub const fn nan(self) -> u64 {
        self.infinity() | 1 << (self.fraction_bits() - 1)
    }

    /// The pattern of the nearest float of this format.
    #[inline]
    pub fn pattern(self, number: f64) -> u64 {
        match self {
            FloatFormat::Single => u32::of_float(number as f32).into(),
            FloatFormat::Double => u64::of_float(number),
        }
    }

    /// The pattern of the float that is nearest to a number in Rust's syntax.
    pub fn parse(self, text: &str) -> Option<u64> {
        match self {
            FloatFormat::Single => text.parse().ok().map(u32::of_float).map(u64::from),
            FloatFormat::Double => text.parse().ok().map(u64::of_float),
        }
    }

    /// The exact value of a pattern.
    #[inline]
    pub fn number(self, pattern: u64) -> f64 {
        match self {
            FloatFormat::Single => f32::from_bits(pattern as u32).into(),
            FloatFormat::Double => f64::from_bits(pattern),
        }
    }
}

/// Writes the type as a job file would.
impl std::fmt::Display for FloatFormat {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "f{}", self.leaf().bits)
    }
}

/// Operations on one float, and conversions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the rest are named after Rust's methods")]
pub enum FloatUnary {
    /// Converts an integer of any type to the node's format.
    FromInt,
    /// Converts to the node's type, which is one of Rust's, and saturates as `as` does.
    ToInt,
    /// Converts to the other format.
    Resize,
    Sqrt,
    Floor,
    Ceil,
    Round,
    Trunc,
    Exp,
    Exp2,
    ExpM1,
    Ln,
    Ln1p,
    Log2,
    Log10,
    Cbrt,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
}

/// Operations on two floats of one format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the rest are named after Rust's operators and methods")]
pub enum FloatBinary {
    Add,
    Sub,
    Mul,
    Div,
    /// Whether the first is the smaller, which is false if either is a NaN.
    Less,
    /// Whether the two are equal. The two zeros are, and a NaN equals nothing.
    Equal,
    /// The smaller, with -0 below 0. It is a NaN only if both are.
    Min,
    /// The greater, with 0 above -0. It is a NaN only if both are.
    Max,
    Rem,
    Powf,
    Atan2,
    Hypot,
}

impl FloatUnary {
    /// Whether only the interpreter has it, so that only a job's `finish` may use it.
    pub fn needs_library(self) -> bool {
        use FloatUnary::*;
        !matches!(self, FromInt | ToInt | Resize | Sqrt | Floor | Ceil | Round | Trunc)
    }

    pub(crate) fn is_well_typed(self, from: Type, to: Type) -> bool {
        let is_float = |ty| FloatFormat::of(ty).is_some();
        match self {
            FloatUnary::FromInt => is_float(to),
            FloatUnary::ToInt => is_float(from) && to == to.native(),
            FloatUnary::Resize => is_float(from) && is_float(to) && from != to,
            _ => is_float(from) && from == to,
        }
    }
}

impl FloatBinary {
    /// Whether only the interpreter has it, so that only a job's `finish` may use it.
    pub fn needs_library(self) -> bool {
        matches!(self, Self::Rem | Self::Powf | Self::Atan2 | Self::Hypot)
    }

    /// Whether its result is a truth value.
    pub fn compares(self) -> bool {
        matches!(self, Self::Less | Self::Equal)
    }

    pub(crate) fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::Equal | Self::Min | Self::Max)
    }
}
