//! The shortest decimal that gives a binary float back, without printing it.

use std::fmt::LowerExp;

/// The most decimal places for which a power of five fits 64 bits.
const MAX_PLACES: usize = 27;

const POWERS_OF_FIVE: [u64; MAX_PLACES + 1] = {
    let mut powers = [1; MAX_PLACES + 1];
    let mut at = 1;
    while at <= MAX_PLACES {
        powers[at] = 5 * powers[at - 1];
        at += 1;
    }
    powers
};

/// An `f32` or an `f64`.
pub(in crate::table) trait Float:
    Copy + PartialOrd + LowerExp + Into<f64>
{
    /// The bits of its significand, without the leading one.
    const FRACTION_BITS: u32;

    /// Its size, if it is normal, as an integer and how many of that one's bits are a fraction.
    fn parts(self) -> (u64, i32);

    /// The nearest float of its type.
    fn narrowed(double: f64) -> Self;

    /// Whether the float below it is nearer than that above.
    #[inline(always)]
    fn is_power_of_two(self) -> bool {
        self.parts().0 == 1 << Self::FRACTION_BITS
    }

    /// The decimal places that tell floats of its size apart. A power of two may need one more.
    #[inline(always)]
    fn most_places(self) -> i32 {
        places_for(self.parts().1)
    }

    /// Whether its shortest decimal could have a digit beyond this decimal place.
    #[inline(always)]
    fn may_be_finer(self, place: i32) -> bool {
        // A whole float keeps all its digits, however large it is.
        let places = self.most_places().max(0) + i32::from(self.is_power_of_two());
        (-places < place) & (self.into() != 0.0)
    }

    /// The digits of its size, perhaps with trailing zeros, and [`Float::most_places`]. It gives
    /// none for a float far from one, nor for some powers of two.
    #[inline(always)]
    fn shortest(self) -> Option<(u64, u32)> {
        let ((significand, fraction_bits), places) = (self.parts(), self.most_places());
        let Some(&five) = POWERS_OF_FIVE.get(places as usize).filter(|_| fraction_bits >= 0) else {
            return (self.into() == 0.0).then_some((0, 0));
        };
        // It has `product >> shift` units of the last place, and the next float is `five >> shift`
        // further, which is from one to under ten. So half that distance on both sides holds a
        // whole number of units, and at most one multiple of ten, which then has the fewest digits.
        let (product, shift) =
            (u128::from(significand) * u128::from(five), (fraction_bits - places) as u32 % 64);
        let (whole, unit) = ((product >> shift) as u64, 1u64 << shift);
        let tens = (whole + 5) / 10 * 10;
        let gap = (u128::from(tens) << shift).abs_diff(product);
        let nearest = whole + u64::from(product as u64 & unit >> 1 != 0);
        if self.is_power_of_two() && gap != 0 {
            return None;
        }
        let digits = std::hint::select_unpredictable(gap <= u128::from(five / 2), tens, nearest);
        Some((digits, places as u32))
    }
}

impl Float for f32 {
    const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;

    #[inline(always)]
    fn narrowed(double: f64) -> f32 {
        double as f32
    }

    #[inline(always)]
    fn parts(self) -> (u64, i32) {
        parts(self.abs().to_bits().into(), f32::FRACTION_BITS, f32::MAX_EXP)
    }
}

impl Float for f64 {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

    #[inline(always)]
    fn narrowed(double: f64) -> f64 {
        double
    }

    #[inline(always)]
    fn parts(self) -> (u64, i32) {
        parts(self.abs().to_bits(), f64::FRACTION_BITS, f64::MAX_EXP)
    }
}

#[inline(always)]
fn parts(bits: u64, fraction_bits: u32, most_exponent: i32) -> (u64, i32) {
    let (one, exponent) = (1 << fraction_bits, (bits >> fraction_bits) as i32 + 1 - most_exponent);
    (one | bits & (one - 1), fraction_bits as i32 - exponent)
}

/// The decimal places that tell apart numbers with this many bits of a fraction.
#[inline(always)]
pub(in crate::table) const fn places_for(fraction_bits: i32) -> i32 {
    // The fraction is a little under the logarithm of two.
    -((-fraction_bits * 78_913) >> 18)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_found(float: impl Float) -> bool {
        let Some((digits, places)) = float.shortest() else { return false };
        let exact = |text: String| crate::Decimal::parse(text.as_bytes()).unwrap();
        assert_eq!(exact(format!("{digits}e-{places}")), exact(format!("{float:e}")));
        true
    }

    #[test]
    fn the_digits_are_those_that_rust_prints() {
        let (mut random, mut found) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..50_000 {
            // Floats with few bits lie halfway between decimals.
            let bits = random.u64(..) >> random.u32(0..64) >> 11;
            let float = bits as f64 * 2f64.powi(random.i32(-100..10));
            let round = bits as f64 / 10f64.powi(random.i32(0..20));
            found +=
                [float, round].into_iter().filter(|&x| is_found(x) & is_found(x as f32)).count();
        }
        assert!(found > 50_000, "{found}");
    }
}
