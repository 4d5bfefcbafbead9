//! Scales a table's columns to integers for `regress` and `pca`.

use anyhow::{Result, ensure};
use gatefold_input::{Batch, Decimal};
use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::dataset::{Dataset, Extent};
use super::limbs::{self, LimbSplitter, MAX_PLACE, units};
use super::quoted_list;
use super::sample::gap;
use crate::state::DAMAGED_STATE;

/// With more columns than this, the job would exceed the limit on pairs from one record.
pub(crate) const MAX_COLUMNS: usize = 255;

/// The bits of one of the job's columns. A longer number takes several of them.
pub(crate) const LIMB_BITS: u32 = 48;
const MAX_LIMBS: usize = 8;

/// All digits are kept only if a row then has at most this many limbs, which still fits in
/// hardware.
const CHEAP_LIMBS: usize = 40;
/// All digits are kept only if the whole table then takes at most this many products.
const CHEAP_PRODUCTS: u64 = 1 << 24;

/// A column that is rounded must have at least this many units in its `usual_width`.
const MIN_UNITS: f64 = 1e10;

/// A table's size, and how each of its columns is scaled.
#[derive(Clone)]
pub(crate) struct ScaledTable {
    pub(crate) rows: u64,
    pub(crate) columns: Vec<Scale>,
    /// Whether digits were dropped for speed, which `--exact` would keep.
    pub(crate) can_be_refined: bool,
}

/// How one column's numbers are converted to integers.
#[derive(Clone)]
pub(crate) struct Scale {
    pub(crate) name: String,
    /// The integers count units of ten to this power.
    pub(crate) place: i32,
    /// The least integer, which is subtracted so that the job sees zero for it.
    pub(crate) offset: BigInt,
    /// The most significant limb of the greatest integer minus the least.
    pub(super) span: u64,
    pub(crate) rounded: bool,
    /// How many limbs an integer has besides the first.
    pub(crate) extra_limbs: usize,
}

impl ScaledTable {
    /// Chooses the scales. Every digit is kept if `exact` is set or that costs little, and
    /// otherwise enough digits for an accurate result.
    pub(crate) fn of(data: &Dataset, exact: bool) -> Result<ScaledTable> {
        let extents = data.extents();
        let is_close = |at: usize, scale: &Scale| {
            let span = || gap(extents[at].least, extents[at].greatest);
            let width = || data.sample.spacing(at).usual_width().unwrap_or_else(span);
            !scale.rounded || Decimal::float(1, scale.place) * MIN_UNITS <= width()
        };
        let table = |can_be_refined: bool| {
            let shortest = |at: usize| {
                let scale = |limbs| Scale::new(&data.names[at], &extents[at], limbs);
                let suffices =
                    |scale: &Scale| !scale.rounded || (can_be_refined && is_close(at, scale));
                (1..MAX_LIMBS).map(scale).find(suffices).unwrap_or_else(|| scale(MAX_LIMBS))
            };
            let columns = (0..extents.len()).map(shortest).collect();
            ScaledTable { rows: data.rows, columns, can_be_refined }
        };
        let whole = table(false);
        let products = data.rows.saturating_mul(whole.limbs().pow(2) as u64 / 2);
        let is_cheap = whole.limbs() <= CHEAP_LIMBS && products <= CHEAP_PRODUCTS;
        let table = if exact || is_cheap { whole } else { table(true) };

        let columns = table.columns.iter().enumerate();
        let coarse = quoted_list(
            columns.filter(|&(at, column)| !is_close(at, column)).map(|column| &column.1.name),
        );
        ensure!(
            coarse.is_empty(),
            "the values of {coarse} differ in size by too many digits; remove the outliers"
        );
        ensure!(
            table.limbs() <= MAX_COLUMNS,
            "with all the digits that they need, these columns count as {}, and {MAX_COLUMNS} is \
             the most; choose fewer with `--columns`",
            table.limbs()
        );
        Ok(table)
    }

    /// How many columns the job sees.
    pub(crate) fn limbs(&self) -> usize {
        self.columns.iter().map(|scale| 1 + scale.extra_limbs).sum()
    }

    /// Returns the function that scales a batch's rows to the job's records.
    pub(crate) fn scaler(&self) -> impl Fn(&Batch) -> Vec<u8> + use<> {
        let splitters = Vec::from_iter(self.columns.iter().map(|scale| {
            LimbSplitter::new(scale.place, scale.offset.clone(), LIMB_BITS, 1 + scale.extra_limbs)
        }));
        move |batch| limbs::of_batch(batch, &splitters).into_flattened()
    }

    /// Validates a table that was loaded from a key file.
    pub(crate) fn check(&self, min_rows: u64) -> Result<()> {
        let is_valid = |scale: &Scale| {
            scale.place.unsigned_abs() <= MAX_PLACE && scale.extra_limbs < MAX_LIMBS
        };
        ensure!(
            self.rows >= min_rows
                && self.columns.iter().all(is_valid)
                && (1..=MAX_COLUMNS).contains(&self.limbs()),
            DAMAGED_STATE
        );
        Ok(())
    }
}

impl Scale {
    /// Chooses the finest scale at which the column fits in `limbs` limbs.
    fn new(name: &str, extent: &Extent, limbs: usize) -> Scale {
        let (bits, finest) = (LIMB_BITS as usize * limbs, extent.finest.unwrap_or(0));
        let place =
            extent.place(finest, |least, greatest| (greatest - least).bits() <= bits as u64);
        let offset = units(extent.least, place);
        let span = (units(extent.greatest, place) - &offset) >> (bits - LIMB_BITS as usize);
        let (span, rounded) = (span.to_u64().expect("it is one limb"), place > finest);
        Scale { name: name.to_owned(), place, offset, span, rounded, extra_limbs: limbs - 1 }
    }

    /// The greatest integer minus the least, to the precision of one limb.
    pub(crate) fn span(&self) -> BigInt {
        BigInt::from(self.span) << (LIMB_BITS as usize * self.extra_limbs)
    }
}
