//! Puts the slices of a matrix product together, in a temporary file.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, SeekFrom, Write};

use anyhow::{Context, Result, ensure};
use gatefold_format::stored;
use gatefold_input::Decimal;
use gatefold_tools::Notice;
use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

use super::factors::LIMB_BITS;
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
        let missing = rows.saturating_mul(width as u64);
        ensure!(
            (1..u64::MAX / SUM_BYTES).contains(&missing)
                && (1..=width).contains(&self.columns_per_pass)
                && self.columns.iter().all(is_near),
            DAMAGED_STATE
        );
        Ok(Box::new(Sums { product: *self, writer: temporary_writer()?, next: 0, missing }))
    }
}

impl Product {
    /// The numbers of rows and columns in the job's product, which has a row or a column for each
    /// limb.
    fn shape(&self) -> (u64, usize) {
        let [a_limbs, b_limbs] = self.extra_limbs.map(|extra| extra + 1);
        (self.rows.saturating_mul(a_limbs as u64), self.columns.len() * b_limbs)
    }

    /// Computes one entry of the product, from the job's sums for all limbs of its row.
    fn entry(&self, sums: &[i128], column: usize) -> f64 {
        let place = self.columns[column].place;
        if self.extra_limbs == [0, 0] {
            return Decimal::float(sums[column], place);
        }
        let b_limbs = self.extra_limbs[1] + 1;
        let of_limb = |sums: &[i128]| join(&sums[column * b_limbs..][..b_limbs], LIMB_BITS);
        let limbs = sums.chunks(self.shape().1).map(of_limb);
        quotient(
            &limbs.rfold(BigInt::ZERO, |high, limb| (high << LIMB_BITS) + limb),
            &1.into(),
            place,
        )
    }

    /// Converts a file of the job's sums to a file of the product's floats. Both are in row-major
    /// order.
    fn floats(&self, sums: File) -> Result<File> {
        let (mut reader, mut writer) = (BufReader::new(sums), temporary_writer()?);
        let mut bytes = vec![[0; SUM_BYTES as usize]; self.shape().1 * (self.extra_limbs[0] + 1)];
        let mut sums = Vec::new();
        for _ in 0..self.rows {
            reader.read_exact(bytes.as_flattened_mut()).context(TEMPORARY_FILE)?;
            sums.splice(.., bytes.iter().map(|&sum| i128::from_le_bytes(sum)));
            for column in 0..self.columns.len() {
                let entry = self.entry(&sums, column);
                real(entry)?;
                writer.write_all(&entry.to_le_bytes()).context(TEMPORARY_FILE)?;
            }
        }
        into_reader(writer)
    }
}

/// Writes the job's sums to a temporary file as the passes deliver them.
struct Sums {
    product: Product,
    /// The job's sums, row by row.
    writer: BufWriter<File>,
    /// The index of the sum at the writer's position.
    next: u64,
    missing: u64,
}

impl Finisher for Sums {
    fn passes(&self) -> usize {
        self.product.shape().1.div_ceil(self.product.columns_per_pass)
    }

    fn take(&mut self, pass: usize, key: &[u128], value: &[u128]) -> Result<()> {
        let ((rows, width), columns_per_pass) =
            (self.product.shape(), self.product.columns_per_pass);
        let ([row, within], [sum]) = (numbers::<u64, 2>(key)?, numbers::<u128, 1>(value)?);
        ensure!(row < rows && within < columns_per_pass as u64, INCONSISTENT_TOTALS);
        let column = pass * columns_per_pass + within as usize;
        if column >= width {
            return Ok(());
        }
        let at = row * width as u64 + column as u64;
        if at != self.next {
            self.writer.seek(SeekFrom::Start(at * SUM_BYTES)).context(TEMPORARY_FILE)?;
        }
        (self.next, self.missing) = (at + 1, self.missing - 1);
        self.writer.write_all(&sum.to_le_bytes()).context(TEMPORARY_FILE)
    }

    fn finish(self: Box<Self>, input_bytes: u64, _: &dyn Fn(Notice)) -> Result<Step> {
        ensure!(self.missing == 0, INCONSISTENT_TOTALS);
        let mut reader = BufReader::new(self.product.floats(into_reader(self.writer)?)?);
        let mut bytes = vec![[0; size_of::<f64>()]; self.product.columns.len()];
        let rows = (0..self.product.rows).map(move |_| {
            // The iterator cannot return an error, and ending it early would look like a smaller
            // product.
            reader.read_exact(bytes.as_flattened_mut()).expect("the product was just written");
            bytes.iter().map(|&entry| Datum::Real(f64::from_le_bytes(entry))).collect()
        });
        Ok(Step::Done(Sheet {
            columns: self.product.columns.into_iter().map(|column| column.name).collect(),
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
