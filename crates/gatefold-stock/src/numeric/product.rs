//! Puts the slices of a matrix product together, in a temporary file.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, SeekFrom, Write};

use anyhow::{Context, Result, ensure};
use gatefold_input::Decimal;
use serde::{Deserialize, Serialize};

use super::real;
use super::scratch::{TEMPORARY, draft, written};
use crate::state::DAMAGED;
use crate::tally::{Finisher, UNEXPECTED, numbers};
use crate::{Datum, Sheet, Step};

const ENTRY_BYTES: u64 = 8;

/// The state of `matmul`.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Product {
    pub(super) rows: u64,
    pub(super) columns: Vec<Column>,
    pub(super) columns_per_pass: usize,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Column {
    pub(super) name: String,
    /// Its totals count units of ten to this power.
    pub(super) place: i32,
}

impl Product {
    pub(crate) fn resume(self) -> Result<Box<dyn Finisher>> {
        let missing = self.rows.saturating_mul(self.columns.len() as u64);
        ensure!(
            (1..u64::MAX / ENTRY_BYTES).contains(&missing)
                && (1..=self.columns.len()).contains(&self.columns_per_pass),
            DAMAGED
        );
        Ok(Box::new(Entries { product: self, writer: draft()?, next: 0, missing }))
    }
}

struct Entries {
    product: Product,
    /// The product's floats, row by row.
    writer: BufWriter<File>,
    /// The entry that the writer is at.
    next: u64,
    missing: u64,
}

impl Finisher for Entries {
    fn passes(&self) -> usize {
        self.product.columns.len().div_ceil(self.product.columns_per_pass)
    }

    fn take(&mut self, pass: usize, key: &[u128], value: &[u128]) -> Result<()> {
        let Product { rows, ref columns, columns_per_pass } = self.product;
        let ([row, within], [sum]) = (numbers::<u64, 2>(key)?, numbers::<u128, 1>(value)?);
        ensure!(row < rows && within < columns_per_pass as u64, UNEXPECTED);
        let column = pass * columns_per_pass + within as usize;
        let Some(&Column { place, .. }) = columns.get(column) else { return Ok(()) };
        let entry = Decimal::float(sum as i128, place);
        real(entry)?;
        let at = row * columns.len() as u64 + column as u64;
        if at != self.next {
            self.writer.seek(SeekFrom::Start(at * ENTRY_BYTES)).context(TEMPORARY)?;
        }
        (self.next, self.missing) = (at + 1, self.missing - 1);
        self.writer.write_all(&entry.to_le_bytes()).context(TEMPORARY)
    }

    fn finish(self: Box<Self>, input_bytes: u64, _: &dyn Fn(&str)) -> Result<Step> {
        ensure!(self.missing == 0, UNEXPECTED);
        let mut reader = BufReader::new(written(self.writer)?);
        let mut bytes = vec![[0; ENTRY_BYTES as usize]; self.product.columns.len()];
        let rows = (0..self.product.rows).map(move |_| {
            // Rows cannot carry an error, and stopping short would pass for a smaller product.
            reader.read_exact(bytes.as_flattened_mut()).expect("the product was just written");
            bytes.iter().map(|&entry| Datum::Real(f64::from_le_bytes(entry))).collect()
        });
        Ok(Step::Done(Sheet {
            columns: self.product.columns.into_iter().map(|column| column.name).collect(),
            has_header: false,
            kinds: Vec::new(),
            labels: None,
            rows: Box::new(rows),
            stats: vec![("input_bytes", Datum::Int(input_bytes.into()))],
            plot: None,
        }))
    }
}
