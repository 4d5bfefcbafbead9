//! The exact sums of products behind `regress` and `pca`.

use anyhow::{Result, ensure};
use gatefold_tools::Notice;
use num_bigint::BigInt;

use super::dataset::{Dataset, Measure};
use super::scales::{LIMB_BITS, MAX_COLUMNS, ScaledTable};
use crate::engine::{Engine, Started};
use crate::job_file::JobFile;
use crate::round::Round;
use crate::sheet::{Datum, Sheet};
use crate::state::{Finisher, JobState, State, Step};
use crate::tally::{INCONSISTENT_TOTALS, numbers};

/// What [`start`] needs to know of its table.
pub(crate) const MEASURE: Measure = Measure { finest: true, sample: true };

pub(crate) fn file(name: &'static str, columns: Option<usize>) -> JobFile {
    JobFile::new(name, include_str!("../../jobs/moments.rs")).with_optional("COLUMNS", columns)
}

/// Starts `regress` or `pca`. `state` makes the job's state from the scaled table.
pub(crate) fn start<S: JobState + 'static>(
    engine: &mut dyn Engine,
    name: &'static str,
    data: Dataset,
    exact: bool,
    state: impl FnOnce(ScaledTable) -> S,
) -> Result<Started> {
    ensure!(
        data.names.len() <= MAX_COLUMNS,
        "`{name}` takes at most {MAX_COLUMNS} columns; choose some with `--columns`"
    );
    let table = ScaledTable::of(&data, exact)?;
    Ok(Started {
        input: Box::new(data.batches.into_input(table.scaler())),
        round: Round::plain(engine.load(&file(name, Some(table.limbs())))?.number),
        state: State::new(data.input_bytes, state(table)),
    })
}

/// Returns a finisher that collects the job's sums, and then calls `sheet` to make the result.
pub(crate) fn resume(
    table: ScaledTable,
    sheet: impl FnOnce(Moments, &dyn Fn(Notice)) -> Result<Sheet> + 'static,
) -> Box<dyn Finisher> {
    let size = table.limbs() + 1;
    let mut sums = vec![vec![BigInt::ZERO; size]; size];
    sums[0][0] = table.rows.into();
    Box::new(Sums { table, sums, missing: size * (size + 1) / 2 - 1, sheet })
}

struct Sums<F> {
    table: ScaledTable,
    /// The sums of products, laid out as in [`Moments`], but of the limbs that the job sees.
    sums: Vec<Vec<BigInt>>,
    missing: usize,
    sheet: F,
}

impl<F: FnOnce(Moments, &dyn Fn(Notice)) -> Result<Sheet>> Finisher for Sums<F> {
    fn take(&mut self, _: usize, key: &[u128], value: &[u128]) -> Result<()> {
        let ([key], [sum]) = (numbers::<usize, 1>(key)?, numbers::<u128, 1>(value)?);
        let size = self.sums.len();
        let (row, column) = (key / size, key % size);
        ensure!(row < size - 1 && row <= column, INCONSISTENT_TOTALS);
        let (i, j) = (row + 1, (column + 1) % size);
        (self.sums[i][j], self.sums[j][i]) = (sum.into(), sum.into());
        self.missing -= 1;
        Ok(())
    }

    fn finish(self: Box<Self>, input_bytes: u64, notify: &dyn Fn(Notice)) -> Result<Step> {
        let Sums { table, sums, missing, sheet } = *self;
        ensure!(missing == 0, INCONSISTENT_TOTALS);
        let mut sheet = sheet(Moments::new(table, &sums), notify)?;
        sheet.stats.push(("input_bytes", Datum::Int(input_bytes.into())));
        Ok(Step::Done(sheet))
    }
}

/// A table's exact sums of products.
pub(crate) struct Moments {
    pub(crate) table: ScaledTable,
    /// A symmetric matrix, for a column of ones, at index 0, and the table's columns, each in its own
    /// units.
    pub(crate) sums: Vec<Vec<BigInt>>,
}

impl Moments {
    /// Joins each column's limbs, and puts the offsets back: (x + a)(y + b) = xy + bx + ay + ab.
    fn new(table: ScaledTable, of_limbs: &[Vec<BigInt>]) -> Moments {
        // For each limb, the index of its column and the place of its lowest bit.
        let mut owners = vec![(0, 0)];
        for (scale, at) in table.columns.iter().zip(1..) {
            owners.extend((0..=scale.extra_limbs as u32).map(|limb| (at, limb * LIMB_BITS)));
        }
        let size = table.columns.len() + 1;
        let mut sums = vec![vec![BigInt::ZERO; size]; size];
        for (line, &(i, shift)) in of_limbs.iter().zip(&owners) {
            for (sum, &(j, other_shift)) in line.iter().zip(&owners) {
                sums[i][j] += sum << (shift + other_shift);
            }
        }
        let zero = BigInt::ZERO;
        let offset = |at: usize| at.checked_sub(1).map_or(&zero, |at| &table.columns[at].offset);
        let entry = |i: usize, j: usize| {
            let (a, b) = (offset(i), offset(j));
            &sums[i][j] + b * &sums[i][0] + a * &sums[0][j] + a * b * table.rows
        };
        let line = |i| (0..size).map(|j| entry(i, j)).collect();
        Moments { sums: (0..size).map(line).collect(), table }
    }

    /// The sum of products of two columns' deviations from their means, times the number of rows.
    pub(crate) fn centred(&self, i: usize, j: usize) -> BigInt {
        &self.sums[i][j] * self.table.rows - &self.sums[0][i] * &self.sums[0][j]
    }
}
