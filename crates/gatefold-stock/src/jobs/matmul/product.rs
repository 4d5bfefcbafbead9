//! Puts the slices of a matrix product together, in a temporary file.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, SeekFrom, Write};

use anyhow::{Context, Result, ensure};
use gatefold_input::Decimal;
use gatefold_tools::Notice;
use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

use super::factors::LIMB_BITS;
use crate::numeric::limbs::{FARTHEST_PLACE, join, quotient};
use crate::numeric::real;
use crate::numeric::scratch::{TEMPORARY, draft, written};
use crate::sheet::{Datum, Sheet};
use crate::state::{DAMAGED, Finisher, JobState, Step, StoredForm};
use crate::stored::StoredState;
use crate::tally::{UNEXPECTED, numbers};

const SUM_BYTES: u64 = size_of::<i128>() as u64;

/// Well beyond the limbs that the range of 64-bit floats can fill.
const MOST_LIMBS: usize = 256;

/// The state of `matmul`.
#[derive(Clone)]
pub(super) struct Product {
    pub(super) rows: u64,
    pub(super) columns: Vec<Column>,
    /// Of the job's columns, of which B has one for each limb.
    pub(super) columns_per_pass: usize,
    /// How many limbs an entry of A and one of B have besides the first.
    pub(super) extra_limbs: [usize; 2],
}

#[derive(Clone)]
pub(super) struct Column {
    pub(super) name: String,
    /// Its totals count units of ten to this power.
    pub(super) place: i32,
}

impl JobState for Product {
    fn store(&self, input_bytes: u64) -> Result<StoredState> {
        FORM.store(input_bytes, ProductV1::from(self))
    }

    fn resume(self: Box<Self>, _: u64) -> Result<Box<dyn Finisher>> {
        let is_near = |column: &Column| column.place.unsigned_abs() <= 3 * FARTHEST_PLACE;
        ensure!(self.extra_limbs.iter().all(|&limbs| limbs < MOST_LIMBS), DAMAGED);
        let (rows, width) = self.shape();
        let missing = rows.saturating_mul(width as u64);
        ensure!(
            (1..u64::MAX / SUM_BYTES).contains(&missing)
                && (1..=width).contains(&self.columns_per_pass)
                && self.columns.iter().all(is_near),
            DAMAGED
        );
        Ok(Box::new(Sums { product: *self, writer: draft()?, next: 0, missing }))
    }
}

impl Product {
    /// The rows and the columns of the job's product, in which each limb has its own.
    fn shape(&self) -> (u64, usize) {
        let [a_limbs, b_limbs] = self.extra_limbs.map(|extra| extra + 1);
        (self.rows.saturating_mul(a_limbs as u64), self.columns.len() * b_limbs)
    }

    /// An entry, from the job's sums for all limbs of its row.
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

    /// Makes a file of the product's floats from one of the job's sums. Both go row by row.
    fn floats(&self, sums: File) -> Result<File> {
        let (mut reader, mut writer) = (BufReader::new(sums), draft()?);
        let mut bytes = vec![[0; SUM_BYTES as usize]; self.shape().1 * (self.extra_limbs[0] + 1)];
        let mut sums = Vec::new();
        for _ in 0..self.rows {
            reader.read_exact(bytes.as_flattened_mut()).context(TEMPORARY)?;
            sums.splice(.., bytes.iter().map(|&sum| i128::from_le_bytes(sum)));
            for column in 0..self.columns.len() {
                let entry = self.entry(&sums, column);
                real(entry)?;
                writer.write_all(&entry.to_le_bytes()).context(TEMPORARY)?;
            }
        }
        written(writer)
    }
}

struct Sums {
    product: Product,
    /// The job's sums, row by row.
    writer: BufWriter<File>,
    /// The sum that the writer is at.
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
        ensure!(row < rows && within < columns_per_pass as u64, UNEXPECTED);
        let column = pass * columns_per_pass + within as usize;
        if column >= width {
            return Ok(());
        }
        let at = row * width as u64 + column as u64;
        if at != self.next {
            self.writer.seek(SeekFrom::Start(at * SUM_BYTES)).context(TEMPORARY)?;
        }
        (self.next, self.missing) = (at + 1, self.missing - 1);
        self.writer.write_all(&sum.to_le_bytes()).context(TEMPORARY)
    }

    fn finish(self: Box<Self>, input_bytes: u64, _: &dyn Fn(Notice)) -> Result<Step> {
        ensure!(self.missing == 0, UNEXPECTED);
        let mut reader = BufReader::new(self.product.floats(written(self.writer)?)?);
        let mut bytes = vec![[0; size_of::<f64>()]; self.product.columns.len()];
        let rows = (0..self.product.rows).map(move |_| {
            // Rows cannot carry an error, and stopping short would pass for a smaller product.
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

pub(super) const FORM: StoredForm = StoredForm::new::<ProductV1, Product>("matmul", 1);

/// The stored form of [`Product`].
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct ProductV1 {
    rows: u64,
    columns: Vec<ColumnV1>,
    columns_per_pass: usize,
    #[serde(default)]
    extra_limbs: [usize; 2],
}

impl From<&Product> for ProductV1 {
    fn from(own: &Product) -> Self {
        Self {
            rows: own.rows,
            columns: own.columns.iter().map(Into::into).collect(),
            columns_per_pass: own.columns_per_pass,
            extra_limbs: own.extra_limbs,
        }
    }
}

impl From<ProductV1> for Product {
    fn from(stored: ProductV1) -> Self {
        Self {
            rows: stored.rows,
            columns: stored.columns.into_iter().map(Into::into).collect(),
            columns_per_pass: stored.columns_per_pass,
            extra_limbs: stored.extra_limbs,
        }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct ColumnV1 {
    name: String,
    place: i32,
}

impl From<&Column> for ColumnV1 {
    fn from(own: &Column) -> Self {
        Self { name: own.name.clone(), place: own.place }
    }
}

impl From<ColumnV1> for Column {
    fn from(stored: ColumnV1) -> Self {
        Self { name: stored.name, place: stored.place }
    }
}
