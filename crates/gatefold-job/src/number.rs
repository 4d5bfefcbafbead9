use core::ops::Mul;

use crate::Decimal;

/// What can multiply or divide a [`Decimal`]: any decimal, or an integer of up to 64 bits.
pub trait Number: Scaled {}

/// Seals [`Number`]: no other crate can implement this trait, since its module is private.
pub trait Scaled: Copy {
    /// The number of units in 1.
    const ONE: i128;

    /// The value in units.
    fn wide(self) -> i128;
}

impl<const PLACES: usize> Number for Decimal<PLACES> {}

impl<const PLACES: usize> Scaled for Decimal<PLACES> {
    const ONE: i128 = Decimal::<PLACES>::ONE;

    fn wide(self) -> i128 {
        self.units().into()
    }
}

macro_rules! integers {
    ($($int:ty)*) => {$(
        impl Number for $int {}

        impl Scaled for $int {
            const ONE: i128 = 1;

            fn wide(self) -> i128 {
                self as i128
            }
        }

        impl<const PLACES: usize> Mul<Decimal<PLACES>> for $int {
            type Output = Decimal<PLACES>;

            #[track_caller]
            fn mul(self, decimal: Decimal<PLACES>) -> Decimal<PLACES> {
                decimal * self
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
