//! How `regress` and `pca` make integers of a table's columns.

use anyhow::{Result, ensure};
use gatefold_input::Decimal;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::dataset::{Dataset, Extent};
use super::limbs::{self, FARTHEST_PLACE, Splitter, units};
use super::listed;
use super::sample::gap;
use super::spool::Spool;
use crate::state::DAMAGED;

/// More would pass the limit on pairs from one record.
pub(crate) const MOST_COLUMNS: usize = 255;

/// The bits of one of the job's columns. A longer number takes several of them.
pub(crate) const LIMB_BITS: u32 = 48;
const MOST_LIMBS: usize = 8;

/// All digits are kept if that takes at most so many limbs in a row, which hardware still allows,
const CHEAP_LIMBS: usize = 40;
/// and at most so many products in all.
const CHEAP_PRODUCTS: u64 = 1 << 24;

/// A rounded column must have so many units in its usual width.
const FEWEST_UNITS: f64 = 1e10;

/// The shape of a table, as the job sees it.
#[derive(Clone)]
pub(crate) struct ScaledTable {
    pub(crate) rows: u64,
    pub(crate) columns: Vec<Scale>,
    /// Whether digits were dropped for speed, which `--exact` would keep.
    pub(crate) can_be_refined: bool,
}

/// How a column becomes integers.
#[derive(Clone)]
pub(crate) struct Scale {
    pub(crate) name: String,
    /// They count units of ten to this power.
    pub(crate) place: i32,
    /// The least of them, which the job sees as zero.
    pub(crate) offset: BigInt,
    /// The last limb of the greatest less the least.
    pub(super) span: u64,
    pub(crate) rounded: bool,
    /// How many limbs they have besides the first.
    pub(crate) extra_limbs: usize,
}

impl ScaledTable {
    /// Keeps every digit if `exact` or if that costs little, and otherwise enough of them.
    pub(crate) fn of(data: &Dataset, exact: bool) -> Result<ScaledTable> {
        let extents = data.extents()?;
        let is_close = |at: usize, scale: &Scale| {
            let span = || gap(extents[at].least, extents[at].greatest);
            let width = || data.sample.spacing(at).usual_width().unwrap_or_else(span);
            !scale.rounded || Decimal::float(1, scale.place) * FEWEST_UNITS <= width()
        };
        let table = |can_be_refined: bool| {
            let shortest = |at: usize| {
                let scale = |limbs| Scale::new(&data.names[at], &extents[at], limbs);
                let suffices = |own: &Scale| !own.rounded || (can_be_refined && is_close(at, own));
                (1..MOST_LIMBS).map(scale).find(suffices).unwrap_or_else(|| scale(MOST_LIMBS))
            };
            let columns = (0..extents.len()).map(shortest).collect();
            ScaledTable { rows: data.rows, columns, can_be_refined }
        };
        let whole = table(false);
        let products = data.rows.saturating_mul(whole.limbs().pow(2) as u64 / 2);
        let is_cheap = whole.limbs() <= CHEAP_LIMBS && products <= CHEAP_PRODUCTS;
        let table = if exact || is_cheap { whole } else { table(true) };

        let columns = table.columns.iter().enumerate();
        let coarse = listed(columns.filter(|&(at, own)| !is_close(at, own)).map(|own| &own.1.name));
        ensure!(
            coarse.is_empty(),
            "the values of {coarse} differ in size by too many digits; remove the outliers"
        );
        ensure!(
            table.limbs() <= MOST_COLUMNS,
            "with all the digits that they need, these columns count as {}, and {MOST_COLUMNS} is \
             the most; choose fewer with `--columns`",
            table.limbs()
        );
        Ok(table)
    }

    /// How many columns the job sees.
    pub(crate) fn limbs(&self) -> usize {
        self.columns.iter().map(|scale| 1 + scale.extra_limbs).sum()
    }

    /// What the job sees of the table.
    pub(crate) fn spool(&self, data: &Dataset, chunk_bytes: usize) -> Result<Spool> {
        if self.limbs() == self.columns.len() {
            let low_bits = |scale: &Scale| (&scale.offset & BigInt::from(u64::MAX)).to_u64();
            let own = |scale: &Scale| (scale.place, low_bits(scale).unwrap_or_default() as i64);
            let (places, offsets): (Vec<_>, Vec<_>) = self.columns.iter().map(own).unzip();
            return Spool::of_units(data, &places, &offsets, chunk_bytes);
        }
        let splitters = Vec::from_iter(self.columns.iter().map(|own| {
            Splitter::new(own.place, own.offset.clone(), LIMB_BITS, 1 + own.extra_limbs)
        }));
        Spool::of_limbs(data, self.limbs(), chunk_bytes, |batch| limbs::of_batch(batch, &splitters))
    }

    /// Checks one that was saved.
    pub(crate) fn check(&self, least_rows: u64) -> Result<()> {
        let is_sound = |own: &Scale| {
            own.place.unsigned_abs() <= FARTHEST_PLACE && own.extra_limbs < MOST_LIMBS
        };
        ensure!(
            self.rows >= least_rows
                && self.columns.iter().all(is_sound)
                && (1..=MOST_COLUMNS).contains(&self.limbs()),
            DAMAGED
        );
        Ok(())
    }
}

impl Scale {
    /// The finest that fits so many limbs.
    fn new(name: &str, extent: &Extent, limbs: usize) -> Scale {
        let (bits, finest) = (LIMB_BITS as usize * limbs, extent.finest.unwrap_or(0));
        let place =
            extent.place(finest, |least, greatest| (greatest - least).bits() <= bits as u64);
        let offset = units(extent.least, place);
        let span = (units(extent.greatest, place) - &offset) >> (bits - LIMB_BITS as usize);
        let (span, rounded) = (span.to_u64().expect("it is one limb"), place > finest);
        Scale { name: name.to_owned(), place, offset, span, rounded, extra_limbs: limbs - 1 }
    }

    /// About the greatest of the integers less the least.
    pub(crate) fn span(&self) -> BigInt {
        BigInt::from(self.span) << (LIMB_BITS as usize * self.extra_limbs)
    }
}
