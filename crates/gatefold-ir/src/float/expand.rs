//! Spells out each operation on floats in operations on integers.
//!
//! ```text
//! a * b   =>   unpack both, multiply the significands, add the exponents, normalise, round, pack
//! ```
//!
//! The hardware compiler then narrows and pipelines those like any others.

use super::circuit::{Wire, circuit};
use super::{FloatBinary, FloatFormat, FloatUnary};
use crate::{BinaryOp, Kernel, Op, Type, UnaryOp, Value};

/// Holds every exponent, and any sum or difference of two.
const EXPONENT: Type = Type::signed(16);

/// Below a significand, sums keep a guard bit, a rounding bit and a sticky bit.
const EXTRA_BITS: u32 = 3;

/// If `op` is an operation on floats with a result of the type `to`, returns a kernel of integer
/// operations that computes it from its operands. The operation must not need the library.
pub fn expansion(op: &Op, to: Type, type_of: impl Fn(Value) -> Type) -> Option<Kernel> {
    match *op {
        Op::Unary(UnaryOp::Float(op), a) => {
            Some(circuit([type_of(a)], |[a]| vec![unary(op, a, to)]))
        }
        Op::Binary(BinaryOp::Float(op), a, _) => {
            Some(circuit([type_of(a); 2], |[a, b]| vec![binary(op, a, b)]))
        }
        _ => None,
    }
}

fn format_of(ty: Type) -> FloatFormat {
    FloatFormat::of(ty).expect("the kernel is valid")
}

fn unary<'a>(op: FloatUnary, a: Wire<'a>, to: Type) -> Wire<'a> {
    match op {
        FloatUnary::FromInt => from_int(a, format_of(to)),
        FloatUnary::ToInt => to_int(Parts::of(a), to),
        FloatUnary::Resize => resize(Parts::of(a), format_of(to)),
        FloatUnary::Sqrt => square_root(Parts::of(a)),
        FloatUnary::Floor | FloatUnary::Ceil | FloatUnary::Round | FloatUnary::Trunc => {
            to_whole(op, Parts::of(a))
        }
        _ => unreachable!("only `finish` has {op:?}"),
    }
}

fn binary<'a>(op: FloatBinary, a: Wire<'a>, b: Wire<'a>) -> Wire<'a> {
    let (x, y) = (Parts::of(a), Parts::of(b));
    let (are_ordered, are_zeros) = (!(x.is_nan | y.is_nan), x.is_zero & y.is_zero);
    match op {
        FloatBinary::Add => add(a, b),
        FloatBinary::Sub => add(a, b ^ x.format.sign_bit()),
        FloatBinary::Mul => multiply(x, y),
        FloatBinary::Div => divide(x, y),
        FloatBinary::Less => are_ordered & !are_zeros & rank(a).is_below(rank(b)),
        FloatBinary::Equal => are_ordered & (are_zeros | a.equals(b)),
        FloatBinary::Min | FloatBinary::Max => {
            let op = if op == FloatBinary::Min { BinaryOp::Min } else { BinaryOp::Max };
            let chosen = of_rank(rank_for(op, a).binary(op, rank_for(op, b)));
            chosen.unless(x.is_nan & y.is_nan, x.format.nan())
        }
        _ => unreachable!("only `finish` has {op:?}"),
    }
}

/// An unsigned integer that orders as the floats do, with -0 below 0.
fn rank(float: Wire) -> Wire {
    let parts = Parts::of(float);
    (float ^ parts.format.sign_bit()).unless(parts.is_negative, !float)
}

/// A float's rank, with a NaN at the end that `op`, which is `Min` or `Max`, never prefers.
pub(super) fn rank_for(op: BinaryOp, float: Wire) -> Wire {
    rank(float).unless(Parts::of(float).is_nan, if op == BinaryOp::Min { -1 } else { 0 })
}

/// The float with this rank. Both ends are NaNs.
pub(super) fn of_rank(rank: Wire) -> Wire {
    let is_positive = rank.field(rank.ty().bits - 1, 1);
    (!rank).unless(is_positive, rank ^ format_of(rank.ty()).sign_bit())
}

/// A float taken apart. If finite, its size is `significand * 2^(exponent - bias - fraction bits)`.
#[derive(Clone, Copy)]
pub(super) struct Parts<'a> {
    pub format: FloatFormat,
    pub is_negative: Wire<'a>,
    /// The pattern without its sign.
    pub magnitude: Wire<'a>,
    /// The stored exponent, but 1 for a subnormal or a zero.
    pub exponent: Wire<'a>,
    /// The fraction, with the leading bit that is not stored.
    pub significand: Wire<'a>,
    pub is_zero: Wire<'a>,
    /// Whether it is an infinity or a NaN.
    pub is_special: Wire<'a>,
    pub is_nan: Wire<'a>,
}

impl<'a> Parts<'a> {
    pub(super) fn of(float: Wire<'a>) -> Parts<'a> {
        let (format, top) = (format_of(float.ty()), float.ty().bits - 1);
        let fraction = float.resize(format.fraction_bits());
        let stored = float.field(format.fraction_bits(), top - format.fraction_bits());
        let (is_tiny, is_special) = (stored.equals(0), stored.equals(format.max_exponent()));
        Parts {
            format,
            is_negative: float.field(top, 1),
            magnitude: float.resize(top),
            exponent: (stored | is_tiny.cast(stored.ty())).cast(EXPONENT),
            significand: (!is_tiny).join(fraction),
            is_zero: is_tiny & fraction.equals(0),
            is_special,
            is_nan: is_special & !fraction.equals(0),
        }
    }

    /// The same float with its significand's top bit set, unless it is zero.
    fn normalised(self) -> Parts<'a> {
        let zeros = self.significand.leading_zeros();
        let exponent = self.exponent - zeros.cast(EXPONENT);
        Parts { significand: self.significand << zeros, exponent, ..self }
    }
}

/// A result before it is rounded. If the top bit of `significand` is set, `exponent` is the one to
/// store. The lowest bit may be *sticky*: set to say that the exact result lies just above the rest.
struct Unrounded<'a> {
    is_negative: Wire<'a>,
    significand: Wire<'a>,
    exponent: Wire<'a>,
    is_zero: Wire<'a>,
    /// It overrides `is_zero`, and `is_nan` overrides both.
    is_infinite: Wire<'a>,
    is_nan: Wire<'a>,
}

impl<'a> Unrounded<'a> {
    /// Shifts the leading one to the top, or as far as a subnormal's exponent allows.
    fn normalised(self) -> Unrounded<'a> {
        let room = (self.exponent - 1).max(0);
        let shift = self.significand.leading_zeros().cast(EXPONENT).min(room);
        Unrounded {
            significand: self.significand << shift,
            exponent: self.exponent - shift,
            ..self
        }
    }

    /// The same for a significand whose leading one is in one of the two top bits.
    fn normalised_by_one(self) -> Unrounded<'a> {
        let is_short = !self.significand.field(self.significand.ty().bits - 1, 1);
        Unrounded {
            significand: self.significand.unless(is_short, self.significand << 1),
            exponent: self.exponent - is_short.cast(EXPONENT),
            ..self
        }
    }

    /// Keeps the bits that rounding to this format needs: its own, a half, and a sticky one.
    fn shortened(self, format: FloatFormat) -> Unrounded<'a> {
        let (bits, kept) = (self.significand.ty().bits, format.fraction_bits() + 2);
        let significand = match bits.checked_sub(kept) {
            Some(lost @ 1..) => {
                let is_inexact = !self.significand.resize(lost).equals(0);
                self.significand.field(lost, kept).join(is_inexact)
            }
            _ => self.significand.resize(kept + 1) << (kept + 1 - bits),
        };
        Unrounded { significand, ..self }
    }

    /// Packs a normalised result whose exponent may be too small for the format.
    fn pack_any(self, format: FloatFormat) -> Wire<'a> {
        let short = self.shortened(format);
        let shortfall = (short.exponent.constant(EXPONENT, 1) - short.exponent).max(0);
        let significand = shift_sticky(short.significand, shortfall);
        Unrounded { significand, exponent: short.exponent.max(1), ..short }.pack(format)
    }

    /// Packs a normalised result whose exponent is at least 1.
    fn pack(self, format: FloatFormat) -> Wire<'a> {
        let short = self.shortened(format);
        let (bits, fraction_bits) = (format.leaf().bits - 1, format.fraction_bits());
        let [is_inexact, is_half, is_odd] = [0, 1, 2].map(|at| short.significand.field(at, 1));
        let is_normal = short.significand.field(fraction_bits + 2, 1);
        let stored = short.exponent.resize(bits - fraction_bits).unless(!is_normal, 0);
        // A carry out of the fraction raises the exponent, at the most to that of infinity.
        let truncated = stored.join(short.significand.field(2, fraction_bits));
        let rounded = truncated + (is_half & (is_inexact | is_odd)).resize(bits);
        let overflows = !short.is_zero & !short.exponent.is_below(format.max_exponent());
        let magnitude = rounded
            .unless(short.is_zero, 0)
            .unless(short.is_infinite | overflows, format.infinity());
        short.is_negative.join(magnitude).unless(short.is_nan, format.nan())
    }
}

/// Shifts right, and sets the lowest bit if any set bit was lost.
fn shift_sticky<'a>(value: Wire<'a>, amount: Wire<'a>) -> Wire<'a> {
    let amount = amount.min(value.ty().bits);
    let lost = value & !(value.constant(value.ty(), -1) << amount);
    value >> amount | (!lost.equals(0)).cast(value.ty())
}

fn add<'a>(a: Wire<'a>, b: Wire<'a>) -> Wire<'a> {
    let is_swapped = Parts::of(a).magnitude.is_below(Parts::of(b).magnitude);
    let (large, small) = (Parts::of(a.unless(is_swapped, b)), Parts::of(b.unless(is_swapped, a)));
    let bits = large.significand.ty().bits + EXTRA_BITS;
    let [first, second] = [large, small].map(|term| term.significand.resize(bits) << EXTRA_BITS);
    let gap = (large.exponent - small.exponent).resize(EXPONENT.bits - 5);
    let (first, second) = (first.resize(bits + 1), shift_sticky(second, gap).resize(bits + 1));
    let subtracts = large.is_negative ^ small.is_negative;
    let significand = (first + second).unless(subtracts, first - second);
    let is_zero = significand.equals(0);
    let sum = Unrounded {
        is_negative: large.is_negative & !(subtracts & is_zero),
        significand,
        exponent: large.exponent + 1,
        is_zero,
        is_infinite: large.is_special,
        is_nan: large.is_nan | (small.is_special & subtracts),
    };
    sum.normalised().pack(large.format)
}

fn multiply<'a>(a: Parts<'a>, b: Parts<'a>) -> Wire<'a> {
    let bits = 2 * a.significand.ty().bits;
    let (is_zero, is_infinite) = (a.is_zero | b.is_zero, a.is_special | b.is_special);
    let product = Unrounded {
        is_negative: a.is_negative ^ b.is_negative,
        significand: a.significand.resize(bits) * b.significand.resize(bits),
        exponent: a.exponent + b.exponent - (a.format.bias() - 1),
        is_zero,
        is_infinite,
        is_nan: a.is_nan | b.is_nan | (is_zero & is_infinite),
    };
    product.normalised().pack_any(a.format)
}

/// One step of a restoring division or root: whether `taken` fits into `remainder`, and what is left.
fn restore<'a>(remainder: Wire<'a>, taken: Wire<'a>) -> (Wire<'a>, Wire<'a>) {
    let bits = remainder.ty().bits.max(taken.ty().bits);
    let difference = remainder.resize(bits + 1) - taken.resize(bits + 1);
    let fits = !difference.field(bits, 1);
    (fits, remainder.resize(bits).unless(fits, difference.resize(bits)))
}

fn divide<'a>(a: Parts<'a>, b: Parts<'a>) -> Wire<'a> {
    let (a, b) = (a.normalised(), b.normalised());
    let bits = a.significand.ty().bits;
    let (mut quotient, mut remainder) = restore(a.significand, b.significand);
    // The first bit may be a zero, and rounding needs one bit beyond the significand's.
    for _ in 0..bits + 1 {
        let (fits, left) = restore(remainder.resize(bits + 1) << 1, b.significand);
        (quotient, remainder) = (quotient.join(fits), left.resize(bits));
    }
    let quotient = Unrounded {
        is_negative: a.is_negative ^ b.is_negative,
        significand: quotient.join(!remainder.equals(0)),
        exponent: a.exponent - b.exponent + a.format.bias(),
        is_zero: a.is_zero | b.is_special,
        is_infinite: a.is_special | b.is_zero,
        is_nan: a.is_nan | b.is_nan | (a.is_zero & b.is_zero) | (a.is_special & b.is_special),
    };
    quotient.normalised_by_one().pack_any(a.format)
}

fn square_root(a: Parts) -> Wire {
    let a = a.normalised();
    let (bits, doubled_exponent) = (a.significand.ty().bits + 1, a.exponent + a.format.bias());
    // The radicand lies from 1 to 4, and each pair of its bits gives one bit of the root.
    let low = a.significand.resize(2 * bits) << bits;
    let radicand = low.unless(doubled_exponent.resize(1), low << 1);
    let mut root = a.is_zero.constant(Type::BOOL, 1);
    let mut remainder = radicand.field(2 * bits - 2, 2) - 1;
    for step in 2..=bits {
        let partial = remainder.join(radicand.field(2 * (bits - step), 2));
        let (fits, left) = restore(partial, root.join(root.constant(Type::unsigned(2), 1)));
        (root, remainder) = (root.join(fits), left.resize(step + 1));
    }
    let root = Unrounded {
        is_negative: a.is_negative,
        significand: root.join(!remainder.equals(0)),
        exponent: doubled_exponent >> 1,
        is_zero: a.is_zero,
        is_infinite: a.is_special,
        is_nan: a.is_nan | (a.is_negative & !a.is_zero),
    };
    root.pack(a.format)
}

fn resize(a: Parts, to: FloatFormat) -> Wire {
    let unrounded = Unrounded {
        is_negative: a.is_negative,
        significand: a.significand,
        exponent: a.exponent + to.bias() - a.format.bias(),
        is_zero: a.is_zero,
        is_infinite: a.is_special,
        is_nan: a.is_nan,
    };
    match to {
        // A subnormal `f64` is far too small for an `f32`, so it need not be normalised.
        FloatFormat::Single => unrounded.pack_any(to),
        FloatFormat::Double => unrounded.normalised().pack(to),
    }
}

fn from_int(a: Wire, to: FloatFormat) -> Wire {
    let (significand, never) = (a.binary(BinaryOp::AbsDiff, 0), a.constant(Type::BOOL, 0));
    let unrounded = Unrounded {
        is_negative: a.is_below(0),
        significand,
        exponent: a.constant(EXPONENT, to.bias() + a.ty().bits - 1),
        is_zero: a.equals(0),
        is_infinite: never,
        is_nan: never,
    };
    unrounded.normalised().pack(to)
}

fn to_int(a: Parts, to: Type) -> Wire {
    let (own_bits, power) = (a.significand.ty().bits, a.exponent - a.format.bias());
    // With the significand at the top of a word, one shift to the right serves every exponent.
    let bits = own_bits.max(to.bits);
    let shift = (power.constant(EXPONENT, bits - 1) - power).max(0).min(bits);
    let size = ((a.significand.resize(bits) << (bits - own_bits)) >> shift).cast(to);
    let saturates = !power.is_below(to.bits - u32::from(to.signed));
    let limit = size.constant(to, to.highest()).unless(a.is_negative, to.lowest());
    let whole = match to.signed {
        true => size.negated_if(a.is_negative),
        false => size.unless(a.is_negative, 0),
    };
    whole.unless(saturates, limit).unless(a.is_nan, 0)
}

/// Rounds to a whole number. Adding to the pattern carries into the exponent where it must.
fn to_whole(op: FloatUnary, a: Parts) -> Wire {
    let (format, ty) = (a.format, a.magnitude.ty());
    let power = a.exponent - format.bias();
    let fraction = a.magnitude.constant(ty, (1u64 << format.fraction_bits()) - 1);
    let below_point = fraction >> power.max(0).min(format.fraction_bits());
    let zero = fraction.constant(ty, 0);
    // What to add before truncating, and whether a size below 1 becomes 1.
    let away_if = |is_away| (zero.unless(is_away, below_point), is_away & !a.is_zero);
    let (increment, becomes_one) = match op {
        FloatUnary::Floor => away_if(a.is_negative),
        FloatUnary::Ceil => away_if(!a.is_negative),
        FloatUnary::Round => (below_point ^ below_point >> 1, power.equals(-1)),
        _ => away_if(zero.resize(1)),
    };
    let small = zero.unless(becomes_one, format.pattern(1.0));
    let magnitude = ((a.magnitude + increment) & !below_point).unless(power.is_below(0), small);
    a.is_negative.join(magnitude).unless(a.is_nan, format.nan())
}
