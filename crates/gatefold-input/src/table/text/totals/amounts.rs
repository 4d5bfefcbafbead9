//! A column's numbers as integers, so that sums are exact.

use crate::DecimalMark;
use crate::table::cell::{Number, WrittenNumber};
use crate::table::text::sample::SampleRow;

/// A number with more places has the noise of binary floats in them, and is rounded. The zeros with
/// which all of a column's fractions start do not count.
const MAX_PLACES: i32 = 6;

/// So many digits always fit an `i64`, with one to spare for rounding.
const MAX_DIGITS: i32 = 17;

/// How a column's cells become integers.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub(super) position: usize,
    mark: DecimalMark,
    /// Negative if the numbers are so large that their last digits are left out.
    places: i32,
}

impl Scale {
    pub(super) fn with(self, places: u32) -> Scale {
        Scale { places: places as i32, ..self }
    }

    /// What this many units come to.
    pub(super) fn value(self, units: u64) -> f64 {
        units as f64 / 10f64.powi(self.places)
    }

    /// A cell's number in units of the last place.
    pub(super) fn units(self, text: &[u8]) -> Option<i64> {
        let number = WrittenNumber::parse(text)?.with(self.mark)?;
        // Rounds half up, by way of one more place.
        let tenths = number.times_ten_to(self.places + 1).floor();
        (tenths.unsigned_abs() < i64::MAX as u64 - 5).then(|| (tenths + 5).div_euclid(10))
    }
}

/// A column's numbers in the first rows.
pub(super) struct Amounts {
    pub(super) scale: Scale,
    /// For each row.
    pub(super) units: Vec<Option<i64>>,
    pub(super) is_used: bool,
    /// Whether most have so many places that their sums cannot be told exactly.
    pub(super) are_rounded: bool,
}

impl Amounts {
    pub(super) fn of(
        rows: &[&SampleRow],
        position: usize,
        is_used: bool,
        mark: Option<DecimalMark>,
    ) -> Amounts {
        let cells = rows.iter().map(|row| row.cell(position).as_bytes());
        let numbers: Vec<WrittenNumber> = cells.clone().filter_map(WrittenNumber::parse).collect();
        let mark = mark.or_else(|| numbers.iter().find_map(WrittenNumber::mark));
        let mark = mark.unwrap_or(DecimalMark::Point);
        let values = numbers.iter().filter_map(|number| number.with(mark));
        let mut magnitudes = Vec::from_iter(values.clone().filter_map(magnitude));
        magnitudes.sort_unstable();
        let max_places = MAX_PLACES - magnitudes.last().map_or(0, |&largest| largest.min(0));
        let short = values.map(|number| number.places() as i32).filter(|&it| it <= max_places);
        let are_rounded = 2 * short.clone().count() < numbers.len();
        let places = if are_rounded { max_places } else { short.max().unwrap_or(0) };
        // The median decides, so that one outlier costs the others no digits. A total is a few digits longer.
        let places = match magnitudes.get(magnitudes.len() / 2) {
            Some(&usual) if usual > MAX_DIGITS - 3 => MAX_DIGITS - 3 - usual,
            _ => places,
        };
        let scale = Scale { position, mark, places };
        let units = cells.map(|cell| scale.units(cell)).collect();
        Amounts { scale, units, is_used, are_rounded }
    }
}

/// How many digits a number has before its mark, or minus the zeros that follow the mark. Zero has none.
fn magnitude(number: Number) -> Option<i32> {
    let digits = number.digits.checked_ilog10()? as i32 + 1;
    Some(
        digits.saturating_add(number.exponent).clamp(f64::MIN_10_EXP + MAX_PLACES, f64::MAX_10_EXP),
    )
}

/// A number without its trailing zeros, as round numbers are equal by chance far more often.
pub(super) fn significant(number: i64) -> u64 {
    let mut size = number.unsigned_abs();
    while size > 0 && size.is_multiple_of(10) {
        size /= 10;
    }
    size
}

/// Whether a total is within a hundredth of a sum, as one of rounded numbers is.
pub(super) fn is_near(total: i64, sum: i128) -> bool {
    total != 0 && 100 * (i128::from(total) - sum).abs() <= i128::from(total).abs()
}

/// By how many units a total may miss the sum of this many rounded numbers.
pub(super) fn rounding(terms: u64) -> u64 {
    terms.isqrt().max(1)
}
