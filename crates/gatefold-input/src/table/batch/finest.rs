//! Finds the last decimal place that each column of a batch uses.

use gatefold_tools::with_widest_vectors;

use super::{Batch, Form, STRIPE, decimal};
use crate::Decimal;
use crate::table::cell::{Float, POWERS_OF_TEN};
use crate::table::widen::ROUNDER;

/// With more places, rounding a quotient to 64 bits and then to 32 could differ from rounding it once.
const MAX_PLACES: usize = 10;

impl Batch {
    /// Lowers each column's entry to the last decimal place that the column uses here. An entry stays
    /// `None` while all numbers are zero. The lower the entries start, the less work this takes.
    pub fn note_finest(&self, finest: &mut [Option<i32>]) {
        match self.form {
            Form::Single => self.note_finest_floats(finest, |&x| f32::from_le_bytes(x)),
            Form::Double => self.note_finest_floats(finest, |&x| f64::from_le_bytes(x)),
            Form::Decimal => {
                for row in self.bytes.as_chunks().0.chunks(self.columns) {
                    row.iter().zip(&mut *finest).for_each(|(x, finest)| note(finest, decimal(x)));
                }
            }
        }
    }

    fn note_finest_floats<const BYTES: usize, T: Float>(
        &self,
        finest: &mut [Option<i32>],
        read: impl Fn(&[u8; BYTES]) -> T,
    ) {
        // For each number of a stripe, the finest place of its column so far, and that place's scale.
        let mut places = Vec::from_iter(finest.iter().map(|place| place.unwrap_or(i32::MAX)));
        places = places.repeat(STRIPE.div_ceil(self.columns));
        let mut scales = Vec::from_iter(places.iter().map(|&place| scale(place)));
        with_widest_vectors(
            &mut places,
            #[inline(always)]
            |places| {
                for stripe in self.bytes.as_chunks().0.chunks(places.len()) {
                    // Most floats are too large to have a finer digit, or else were rounded to a few places.
                    let (mut may_be_finer, mut is_finer) = (false, false);
                    for (x, &place) in stripe.iter().zip(&*places) {
                        may_be_finer |= read(x).may_be_finer(place);
                    }
                    if !may_be_finer {
                        continue;
                    }
                    for ((x, &place), &scale) in stripe.iter().zip(&*places).zip(&scales) {
                        is_finer |= read(x).may_be_finer(place) & !is_multiple(read(x), scale);
                    }
                    if !is_finer {
                        continue;
                    }
                    for (at, x) in stripe.iter().enumerate() {
                        if read(x).may_be_finer(places[at]) {
                            let finest = &mut finest[at % self.columns];
                            note(finest, Decimal::of_float(read(x)));
                            places[at] = finest.unwrap_or(i32::MAX);
                            scales[at] = scale(places[at]);
                        }
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn note(finest: &mut Option<i32>, number: Decimal) {
    if number.digits != 0 {
        *finest = Some(finest.unwrap_or(i32::MAX).min(number.exponent.into()));
    }
}

/// How many units of this place make one, or NaN if [`is_multiple`] cannot use that.
fn scale(place: i32) -> f64 {
    POWERS_OF_TEN[..=MAX_PLACES].get(-place as usize).map_or(f64::NAN, |&power| power as f64)
}

/// Whether a whole number of units is found that gives the float back. Its shortest decimal then has no
/// finer digit.
#[inline(always)]
fn is_multiple<T: Float>(float: T, scale: f64) -> bool {
    let size = float.into().abs();
    T::narrowed((size * scale + ROUNDER - ROUNDER) / scale).into() == size
}
