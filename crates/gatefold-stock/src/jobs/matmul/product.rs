//! Puts the slices of a matrix product together, in a temporary file.

use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::{Context, Result, ensure};
use gatefold_format::stored;
use gatefold_input::Decimal;
use gatefold_tools::Notice;
use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

use super::factors::LIMB_BITS;
use super::sliced::SlicedMatrix;
use crate::numeric::limbs::{MAX_PLACE, join, quotient};
use crate::numeric::real;
use crate::numeric::scratch::{TEMPORARY_FILE, into_reader, temporary_writer};
use crate::sheet::{Datum, Sheet};
use crate::state::{DAMAGED_STATE, Finisher, JobState, Step, StoredForm};
use crate::stored::StoredState;
use crate::tally::{INCONSISTENT_TOTALS, numbers};

const SUM_BYTES: u64 = size_of::<i128>() as u64;

/// A bound for validating a stored state. It is well above the limbs that any 64-bit floats need.
const MAX_LIMBS: usize = 256;

/// The state of `matmul`.
#[derive(Clone)]
pub(super) struct Product {
    pub(super) rows: u64,
    pub(super) columns: Vec<Column>,
    /// How many of the job's columns one pass computes. A column of B is one of those for each of
    /// its limbs.
    pub(super) columns_per_pass: usize,
    /// How many limbs an entry of A and one of B have besides the first.
    pub(super) extra_limbs: [usize; 2],
}

#[derive(Clone)]
pub(super) struct Column {
    pub(super) name: String,
    /// The column's totals count units of ten to this power.
    pub(super) place: i32,
}

impl JobState for Product {
    fn store(&self, input_bytes: u64) -> Result<StoredState> {
        FORM.store(input_bytes, self)
    }

    fn resume(self: Box<Self>, _: u64) -> Result<Box<dyn Finisher>> {
        let is_near = |column: &Column| column.place.unsigned_abs() <= 3 * MAX_PLACE;
        ensure!(self.extra_limbs.iter().all(|&limbs| limbs < MAX_LIMBS), DAMAGED_STATE);
        let (rows, width) = self.shape();
        let sums = rows.saturating_mul(width as u64);
        ensure!(
            (1..u64::MAX / SUM_BYTES).contains(&sums)
                && (1..=width).contains(&self.columns_per_pass)
                && self.columns.iter().all(is_near),
            DAMAGED_STATE
        );
        Ok(Box::new(Sums { product: *self, writer: temporary_writer()?, next: 0 }))
    }
}

impl Product {
    /// The numbers of rows and columns in the job's product, which has a row or a column for each
    /// limb.
    fn shape(&self) -> (u64, usize) {
        let [a_limbs, b_limbs] = self.extra_limbs.map(|extra| extra + 1);
        (self.rows.saturating_mul(a_limbs as u64), self.columns.len() * b_limbs)
    }

    /// Whether each of the job's sums is a whole entry of the product.
    fn has_one_limb(&self) -> bool {
        self.extra_limbs == [0, 0]
    }

    /// Converts a file of the job's sums to a file of the product's floats, row by row.
    fn join_limbs(&self, sums: File) -> Result<File> {
        let ((rows, width), [a_limbs, b_limbs]) =
            (self.shape(), self.extra_limbs.map(|extra| extra + 1));
        let mut sums = SlicedMatrix::new(sums, rows, width, self.columns_per_pass);
        let mut writer = temporary_writer()?;
        for _ in 0..self.rows {
            let mut entries = vec![BigInt::ZERO; self.columns.len()];
            for limb in 0..a_limbs as u32 {
                let row = sums.next_row().context(TEMPORARY_FILE)?;
                let row = Vec::from_iter(row.iter().map(|&sum| i128::from_le_bytes(sum)));
                for (entry, limbs) in entries.iter_mut().zip(row.chunks(b_limbs)) {
                    *entry += join(limbs, LIMB_BITS) << (limb * LIMB_BITS);
                }
            }
            for (entry, column) in entries.iter().zip(&self.columns) {
                write_float(&mut writer, quotient(entry, &1.into(), column.place))?;
            }
        }
        into_reader(writer)
    }
}

#[inline]
fn write_float(writer: &mut BufWriter<File>, entry: f64) -> Result<()> {
    real(entry)?;
    writer.write_all(&entry.to_le_bytes()).context(TEMPORARY_FILE)
}

/// Writes the job's sums to a temporary file, in the order in which the passes deliver them.
struct Sums {
    product: Product,
    /// It gets floats if [`Product::has_one_limb`], and otherwise the sums themselves.
    writer: BufWriter<File>,
    /// How many it has got.
    next: u64,
}

impl Finisher for Sums {
    fn passes(&self) -> usize {
        self.product.shape().1.div_ceil(self.product.columns_per_pass)
    }

    fn take(&mut self, pass: usize, key: &[u128], value: &[u128]) -> Result<()> {
        let (product, (rows, width)) = (&self.product, self.product.shape());
        let ([row, within], [sum]) = (numbers::<u64, 2>(key)?, numbers::<u128, 1>(value)?);
        ensure!(row < rows && within < product.columns_per_pass as u64, INCONSISTENT_TOTALS);
        let first = pass * product.columns_per_pass;
        let (column, own_width) =
            (first + within as usize, product.columns_per_pass.min(width - first));
        if column >= width {
            return Ok(());
        }
        ensure!(
            self.next == first as u64 * rows + row * own_width as u64 + within,
            INCONSISTENT_TOTALS
        );
        self.next += 1;
        if product.has_one_limb() {
            write_float(
                &mut self.writer,
                Decimal::float(sum as i128, product.columns[column].place),
            )
        } else {
            self.writer.write_all(&sum.to_le_bytes()).context(TEMPORARY_FILE)
        }
    }

    fn finish(self: Box<Self>, input_bytes: u64, _: &dyn Fn(Notice)) -> Result<Step> {
        let Sums { product, writer, next, .. } = *self;
        ensure!(next == product.shape().0 * product.shape().1 as u64, INCONSISTENT_TOTALS);
        let (file, rows, width) = (into_reader(writer)?, product.rows, product.columns.len());
        let mut floats = match product.has_one_limb() {
            true => SlicedMatrix::new(file, rows, width, product.columns_per_pass),
            false => SlicedMatrix::new(product.join_limbs(file)?, rows, width, width),
        };
        let rows = (0..rows).map(move |_| {
            // The iterator cannot return an error, and ending it early would look like a smaller
            // product.
            let row = floats.next_row().expect("the product was just written");
            row.iter().map(|&entry| Datum::Real(f64::from_le_bytes(entry))).collect()
        });
        Ok(Step::Done(Sheet {
            columns: product.columns.into_iter().map(|column| column.name).collect(),
            has_header: false,
            kinds: Vec::new(),
            side_outputs: Vec::new(),
            rows: Box::new(rows),
            stats: vec![("input_bytes", Datum::Int(input_bytes.into()))],
            plot: None,
        }))
    }
}

pub(super) const FORM: StoredForm = StoredForm::new::<Product>("matmul", 1);

/// The stored form of [`Product`].
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ProductV1 {
    rows: u64,
    columns: Vec<ColumnV1>,
    columns_per_pass: usize,
    #[serde(default)]
    extra_limbs: [usize; 2],
}

stored!(struct Product as ProductV1 { rows, columns, columns_per_pass, extra_limbs });

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ColumnV1 {
    name: String,
    place: i32,
}

stored!(struct Column as ColumnV1 { name, place });
