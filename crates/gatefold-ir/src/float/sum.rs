//! Exact sums of floats, as sums of integers.
//!
//! Every finite float is an integer times the least subnormal, but for an `f64` that integer has
//! over 2,000 bits. So the exponents are divided into *windows*, and a term becomes its window's
//! number and a short integer, in one or two *limbs*. The number goes into the pair's key, so
//! `reduce` only adds integers. The owner then adds up a key's windows in an [`ExactSum`], and
//! rounds once. Infinities and NaN each have a window to themselves.

use ethnum::I256;

use super::FloatFormat;
use super::circuit::circuit;
use super::expand::Parts;
use crate::{BinaryOp, Job, Kernel, MAX_PAIRS, Type};

/// The size of the lower limb of an `f64`'s term.
const LOW_BITS: u32 = 64;

/// The windows of positive infinity, negative infinity and NaN follow the finite ones.
const SPECIALS: [f64; 3] = [f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

/// One exact sum of a job. The last leaves of the job's key are its sums' windows, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatSum {
    /// The format of its terms.
    pub format: FloatFormat,
    /// The accumulator's leaf that is its lowest limb. The job's `finalize` expects the rounded sum's
    /// pattern there.
    pub leaf: usize,
}

impl FloatFormat {
    /// How many exponents a window has. With it, a sum of [`MAX_PAIRS`] terms fits the limbs.
    const fn window_size(self) -> u32 {
        match self {
            FloatFormat::Single => 56,
            FloatFormat::Double => 64,
        }
    }

    /// What is added to a stored exponent to put 1.0 in the middle of its window. So most columns,
    /// whose sizes lie from 10^-8 to 10^8, use only that one.
    const fn window_offset(self) -> u32 {
        let size = self.window_size();
        (size + size / 2 - self.bias() % size) % size
    }

    const fn finite_windows(self) -> u32 {
        (self.max_exponent() + self.window_offset()) / self.window_size() + 1
    }

    pub(super) const fn window_type(self) -> Type {
        Type::unsigned((self.finite_windows() + SPECIALS.len() as u32 - 1).ilog2() + 1)
    }

    /// The types of a sum's limbs, the lowest first.
    pub fn limbs(self) -> &'static [Type] {
        const LOW: Type = Type::unsigned(LOW_BITS + MAX_PAIRS.ilog2() + 1);
        const HIGH: Type = Type::signed(128);
        match self {
            FloatFormat::Single => &[HIGH],
            FloatFormat::Double => &[LOW, HIGH],
        }
    }

    /// The kernel that turns a float into its window, followed by its limbs.
    pub(super) fn term(self) -> Kernel {
        circuit([self.leaf()], |[float]| {
            let parts = Parts::of(float);
            let position = (parts.exponent + self.window_offset()).resize(16);
            let shift = position.binary(BinaryOp::Rem, self.window_size());
            // A zero adds nothing to any window, so it goes to the one that is most likely in use.
            let usual = (self.bias() + self.window_offset()) / self.window_size();
            let special =
                parts.is_negative.resize(16).unless(parts.is_nan, 2) + self.finite_windows();
            let window = position.binary(BinaryOp::Div, self.window_size());
            let window = window.unless(parts.is_zero, usual).unless(parts.is_special, special);
            let signed = parts.significand.cast(Type::signed(64)).negated_if(parts.is_negative);
            let limbs = match self {
                FloatFormat::Single => vec![signed.cast(Type::signed(128)) << shift],
                FloatFormat::Double => {
                    vec![
                        signed.resize(LOW_BITS) << shift,
                        (signed >> 1) >> (shift ^ (LOW_BITS - 1)),
                    ]
                }
            };
            let limbs = limbs.into_iter().zip(self.limbs()).map(|(limb, &ty)| limb.cast(ty));
            [window.cast(self.window_type())].into_iter().chain(limbs).collect()
        })
    }
}

impl FloatSum {
    /// Whether a job, which may be untrusted, has the leaves of these sums.
    pub fn are_in(sums: &[FloatSum], job: &Job) -> bool {
        let has_limbs = |sum: &FloatSum| {
            job.accumulator.get(sum.leaf..).is_some_and(|at| at.starts_with(sum.format.limbs()))
        };
        let windows = Vec::from_iter(sums.iter().map(|sum| sum.format.window_type()));
        job.key.ends_with(&windows) && sums.iter().all(has_limbs)
    }
}

/// The total of some windows of one sum.
#[derive(Clone, Debug)]
pub struct ExactSum {
    format: FloatFormat,
    /// Each finite window's number and total, in ascending order.
    windows: Vec<(u32, I256)>,
    /// The sum of the terms that are not finite, or zero.
    special: f64,
}

impl ExactSum {
    /// A sum of no terms.
    pub fn new(format: FloatFormat) -> ExactSum {
        ExactSum { format, windows: Vec::new(), special: 0.0 }
    }

    /// Forgets all terms.
    pub fn clear(&mut self) {
        self.windows.clear();
        self.special = 0.0;
    }

    /// Adds an accumulator: its window, and the patterns of its limbs.
    pub fn add(&mut self, window: u32, limbs: &[u128]) {
        if let Some(special) = window.checked_sub(self.format.finite_windows()) {
            self.special += SPECIALS.get(special as usize).unwrap_or(&f64::NAN);
            return;
        }
        let numbers = self.format.limbs().iter().zip(limbs).map(|(ty, &limb)| ty.number(limb));
        let total = numbers.rfold(I256::ZERO, |high, limb| (high << LOW_BITS) + limb);
        match self.windows.binary_search_by_key(&window, |&(number, _)| number) {
            Ok(at) => self.windows[at].1 += total,
            Err(at) => self.windows.insert(at, (window, total)),
        }
    }

    /// The pattern of the nearest float. A total of zero is +0, and one that is too large is infinite.
    pub fn rounded(&self) -> u64 {
        let format = self.format;
        if self.special != 0.0 {
            return format.pattern(self.special);
        }
        let (leading, power) = self.leading_bits();
        // Rounding needs only the highest 64 bits, if the lowest of them tells whether more follow.
        let size = leading.unsigned_abs();
        let lost = (256 - size.leading_zeros()).saturating_sub(u64::BITS);
        let kept = (size >> lost).as_u64() | u64::from(size.trailing_zeros() < lost);
        let significand = match format {
            FloatFormat::Single => f64::from(kept as f32),
            FloatFormat::Double => kept as f64,
        };
        // This does not round again, because a total among the subnormals is exactly one of them.
        let unit = format.window_offset() + format.bias() + format.fraction_bits();
        let size = libm::scalbn(significand, power + lost as i32 - unit as i32);
        format.pattern(if leading < 0 { -size } else { size })
    }

    /// A number and a power of two, whose product rounds as the total does.
    fn leading_bits(&self) -> (I256, i32) {
        let size = self.format.window_size();
        if let [(window, total)] = self.windows[..] {
            return (total, (window * size) as i32);
        }
        // Carry upwards, to leave one digit of either sign in each window. None exceeds half a unit
        // of the next, so any run of digits has the sign of its highest one that is not zero.
        let (mut digits, mut carry) = (Vec::new(), I256::ZERO);
        let mut windows = self.windows.iter().peekable();
        while carry != 0 || windows.peek().is_some() {
            let own = windows.next_if(|&&(number, _)| number as usize == digits.len());
            let total = carry + own.map_or(I256::ZERO, |&(_, total)| total);
            carry = (total + (I256::ONE << (size - 1))) >> size;
            digits.push(total - (carry << size));
        }
        let length = digits.iter().rposition(|&digit| digit != 0).map_or(0, |last| last + 1);
        let (rest, highest) = digits[..length].split_at(length.saturating_sub(3));
        let leading = highest.iter().rfold(I256::ZERO, |high, &digit| (high << size) + digit);
        let nudge = rest.iter().rfind(|&&digit| digit != 0).map_or(I256::ZERO, |it| it.signum());
        (2 * leading + nudge, (rest.len() as u32 * size) as i32 - 1)
    }
}
