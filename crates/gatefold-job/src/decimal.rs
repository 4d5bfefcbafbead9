use core::fmt;
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use crate::Number;

/// A number with `PLACES` decimals, from 0 to 18, such as a price. It is an `i64` that counts units
/// of the last place, such as cents, so sums are exact. It prints with exactly `PLACES` decimals.
///
/// `+` and `-` take a decimal with as many places. `*` and `/` take an integer or any decimal, keep
/// the left side's places, and round half away from zero. [`times`](Self::times) multiplies
/// without rounding. Overflow and division by zero panic.
///
/// ```
/// # use gatefold_job::Decimal;
/// const PRICE: Decimal<2> = Decimal::new("19.99");
/// let total = PRICE * 3 + Decimal::new("0.5");
/// assert_eq!(total.to_string(), "60.47");
/// assert_eq!((total / 2).to_string(), "30.24");
/// assert_eq!((total * Decimal::<3>::new("0.075")).to_string(), "4.54");
/// assert!(-total < Decimal::ZERO && total.max(PRICE) == total);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Decimal<const PLACES: usize>(i64);

impl<const PLACES: usize> Decimal<PLACES> {
    /// Zero, which is also the default.
    pub const ZERO: Self = Decimal(0);
    /// The least value: `i64::MIN` units.
    pub const MIN: Self = Decimal(i64::MIN);
    /// The greatest value: `i64::MAX` units.
    pub const MAX: Self = Decimal(i64::MAX);

    /// The number of units in 1. This fails to compile for more than 18 places.
    pub(crate) const ONE: i128 = 10i64.pow(PLACES as u32) as i128;

    /// The number in a string such as `"-12.5"`. In a job, that must be a literal or a `const`.
    ///
    /// ```
    /// # use gatefold_job::Decimal;
    /// assert_eq!(Decimal::<2>::new("-12.5").units(), -1250);
    /// ```
    ///
    /// # Panics
    /// If it is written otherwise, has more than `PLACES` decimals, or does not fit.
    #[track_caller]
    pub const fn new(text: &str) -> Self {
        let (sign, mut rest) = match text.as_bytes() {
            [b'-', rest @ ..] => (-1, rest),
            all => (1, all),
        };
        assert!(!matches!(rest, [] | [b'.', ..] | [.., b'.']), "write a decimal as in -12.5");
        let (mut units, mut step, mut past_point) = (0, Self::ONE, false);
        while let [byte, later @ ..] = rest {
            match (*byte, past_point) {
                (b'.', false) => past_point = true,
                (b'0'..=b'9', false) => units = units * 10 + (*byte - b'0') as i128 * step,
                (b'0'..=b'9', true) => {
                    step /= 10;
                    assert!(step > 0, "the number has more decimals than its type");
                    units += (*byte - b'0') as i128 * step;
                }
                _ => panic!("write a decimal as in -12.5"),
            }
            assert!(units <= 1 << 63, "the decimal overflows");
            rest = later;
        }
        Self::rounded(sign * units, 1)
    }

    /// The number that is this many units of the last place.
    ///
    /// ```
    /// # use gatefold_job::Decimal;
    /// assert_eq!(Decimal::<2>::from_units(5), Decimal::new("0.05"));
    /// ```
    pub const fn from_units(units: i64) -> Self {
        Decimal(units)
    }

    /// One integer or decimal divided by another, rounded half away from zero: an average or a share.
    ///
    /// ```
    /// # use gatefold_job::Decimal;
    /// let (total, count) = (20u64, 3u32);
    /// assert_eq!(Decimal::<2>::ratio(total, count), Decimal::new("6.67"));
    /// ```
    ///
    /// # Panics
    /// If the divisor is zero, or the result does not fit.
    #[track_caller]
    pub fn ratio<A: Number, B: Number>(dividend: A, divisor: B) -> Self {
        let scale = Self::ONE * B::ONE;
        let (up, down) = ((scale / A::ONE).max(1), (A::ONE / scale).max(1));
        let scaled = dividend.wide().checked_mul(up).expect("the decimal overflows");
        Self::rounded(scaled, divisor.wide() * down)
    }

    /// The exact product, which has the places of both factors together, as in SQL. They may add up
    /// to 18.
    ///
    /// ```
    /// # use gatefold_job::Decimal;
    /// let (price, rate) = (Decimal::<2>::new("19.99"), Decimal::<3>::new("0.075"));
    /// let tax: Decimal<5> = price.times(rate);
    /// assert_eq!(tax.to_string(), "1.49925");
    /// ```
    ///
    /// # Panics
    /// If the result does not fit.
    #[track_caller]
    pub fn times<const OTHER: usize>(
        self,
        factor: Decimal<OTHER>,
    ) -> <Self as Times<OTHER>>::Product
    where
        Self: Times<OTHER>,
    {
        Self::product(self.0.checked_mul(factor.0).expect("the decimal overflows"))
    }

    /// The number in units of its last place: cents, for two places.
    pub const fn units(self) -> i64 {
        self.0
    }

    /// The number without its sign.
    ///
    /// ```
    /// # use gatefold_job::Decimal;
    /// assert_eq!(Decimal::<1>::new("-0.5").abs(), Decimal::new("0.5"));
    /// ```
    #[track_caller]
    pub const fn abs(self) -> Self {
        Self::rounded((self.0 as i128).abs(), 1)
    }

    /// Converts to another number of places. If that is fewer, it rounds half away from zero.
    ///
    /// ```
    /// # use gatefold_job::Decimal;
    /// let loss = Decimal::<2>::new("-2.50");
    /// assert_eq!((loss.rescale::<0>().units(), loss.rescale::<3>().units()), (-3, -2500));
    /// ```
    ///
    /// # Panics
    /// If the result does not fit.
    #[track_caller]
    pub const fn rescale<const OTHER: usize>(self) -> Decimal<OTHER> {
        Decimal::rounded(self.0 as i128 * Decimal::<OTHER>::ONE, Self::ONE)
    }

    /// The decimal with `dividend / divisor` units.
    #[track_caller]
    const fn rounded(dividend: i128, divisor: i128) -> Self {
        let size = (dividend.unsigned_abs() + divisor.unsigned_abs() / 2) / divisor.unsigned_abs();
        let negative = (dividend < 0) != (divisor < 0);
        assert!(size <= i64::MAX as u128 + negative as u128, "the decimal overflows");
        Decimal(if negative { (size as i64).wrapping_neg() } else { size as i64 })
    }
}

/// Names the type of the exact product of a decimal and one with `OTHER` places. Stable Rust cannot
/// write `Decimal<{ PLACES + OTHER }>`, so each pair of places has an implementation.
#[diagnostic::on_unimplemented(message = "this product would have more than 18 places")]
pub trait Times<const OTHER: usize> {
    /// A decimal with the places of both factors.
    type Product;

    /// The product that has this many units.
    fn product(units: i64) -> Self::Product;
}

/// Pairs the first of the rising places with all of the falling ones, and goes on without the first of each.
macro_rules! products {
    ([] []) => {};
    ([$places:literal $($more:literal)*] [$most:literal $($fewer:literal)*]) => {
        products!($places, $most);
        $(products!($places, $fewer);)*
        products!([$($more)*] [$($fewer)*]);
    };
    ($places:literal, $other:literal) => {
        impl Times<$other> for Decimal<$places> {
            type Product = Decimal<{ $places + $other }>;

            fn product(units: i64) -> Self::Product {
                Decimal(units)
            }
        }
    };
}

products!(
    [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18]
    [18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0]
);

impl<const PLACES: usize> Add for Decimal<PLACES> {
    type Output = Self;

    #[track_caller]
    fn add(self, other: Self) -> Self {
        Decimal(self.0.checked_add(other.0).expect("attempt to add with overflow"))
    }
}

impl<const PLACES: usize> Sub for Decimal<PLACES> {
    type Output = Self;

    #[track_caller]
    fn sub(self, other: Self) -> Self {
        Decimal(self.0.checked_sub(other.0).expect("attempt to subtract with overflow"))
    }
}

impl<const PLACES: usize> Neg for Decimal<PLACES> {
    type Output = Self;

    #[track_caller]
    fn neg(self) -> Self {
        Decimal(self.0.checked_neg().expect("attempt to negate with overflow"))
    }
}

impl<const PLACES: usize, N: Number> Mul<N> for Decimal<PLACES> {
    type Output = Self;

    #[track_caller]
    fn mul(self, factor: N) -> Self {
        Self::rounded(i128::from(self.0) * factor.wide(), N::ONE)
    }
}

impl<const PLACES: usize, N: Number> Div<N> for Decimal<PLACES> {
    type Output = Self;

    #[track_caller]
    fn div(self, divisor: N) -> Self {
        Self::ratio(self, divisor)
    }
}

macro_rules! assigning {
    ($($name:ident $method:ident $op:tt $other:ident $(: $bound:ident)?;)*) => {$(
        impl<const PLACES: usize $(, $other: $bound)?> $name<$other> for Decimal<PLACES> {
            #[track_caller]
            fn $method(&mut self, other: $other) {
                *self = *self $op other;
            }
        }
    )*};
}

assigning! {
    AddAssign add_assign + Self;
    SubAssign sub_assign - Self;
    MulAssign mul_assign * N: Number;
    DivAssign div_assign / N: Number;
}

impl<const PLACES: usize> fmt::Display for Decimal<PLACES> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, size) = (if self.0 < 0 { "-" } else { "" }, i128::from(self.0).abs());
        write!(f, "{sign}{}", size / Self::ONE)?;
        if PLACES == 0 { Ok(()) } else { write!(f, ".{:0PLACES$}", size % Self::ONE) }
    }
}

impl<const PLACES: usize> fmt::Debug for Decimal<PLACES> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
