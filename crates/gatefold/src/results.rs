//! Turns a run's totals into ordered rows.

use std::cmp::Ordering;

use anyhow::Result;
use gatefold_cpu::Totals;
use gatefold_ir::{Column, ColumnKind, Interpreter, Layout, Type};

use crate::job::Job;
use crate::listing::{Cell, Listing};

pub struct Results<'a> {
    job: &'a Job,
    totals: Totals,
    key_layout: Layout,
    value_layout: Layout,
    /// The settled values, in the order of the totals.
    values: Vec<u8>,
    /// The totals to print, in order.
    rows: Vec<usize>,
}

impl<'a> Results<'a> {
    /// Checks every total, and orders them by key. The first that overflows is the error.
    pub fn new(job: &'a Job, totals: Totals) -> Result<Self> {
        let ir = &job.compiled.job;
        let value_types: Vec<Type> =
            ir.settle.outputs.iter().map(|&leaf| ir.settle.ty(leaf)).collect();
        let (key_layout, value_layout) = (Layout::native(&ir.key), Layout::native(&value_types));
        let mut values = vec![0; totals.len() * value_layout.bytes];
        let (accumulator, mut settle) =
            (Layout::native(&ir.accumulator), Interpreter::new(&ir.settle));
        let (mut leaves, mut faults) = (Vec::new(), Vec::new());
        for (row, value) in values.chunks_exact_mut(value_layout.bytes).enumerate() {
            leaves.clear();
            leaves.extend(accumulator.read(totals.accumulator(row)));
            match settle.call(&leaves) {
                Ok(settled) => value_layout.write(value, settled.iter().copied()),
                Err(site) => faults.push((row, site)),
            }
        }
        let mut results =
            Results { job, totals, key_layout, value_layout, values, rows: Vec::new() };
        if let Some((row, site)) = faults.into_iter().min_by(|a, b| results.compare_keys(a.0, b.0))
        {
            let key: Vec<String> = results.key(row).map(|cell| cell.json()).collect();
            let note = format!("in the total for the key ({})", key.join(", "));
            return Err(job.compiled.fault(site, Some(note)).into());
        }
        results.rows = results.rows_by_key();
        Ok(results)
    }

    fn rows_by_key(&self) -> Vec<usize> {
        // The first cell decides nearly every comparison, so it is read only once.
        let mut rows: Vec<_> = (0..self.totals.len())
            .map(|row| (self.key(row).next().map_or(0, |cell| cell.rank()), row))
            .collect();
        rows.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| self.compare_keys(a.1, b.1)));
        rows.into_iter().map(|(_, row)| row).collect()
    }

    fn compare_keys(&self, a: usize, b: usize) -> Ordering {
        // `None` and `Some(None)` are different keys with the same cells.
        self.key(a).cmp(self.key(b)).then_with(|| self.totals.key(a).cmp(self.totals.key(b)))
    }

    /// Gives the leaves of each key and its value, in order.
    pub fn for_each(&self, each: &mut dyn FnMut(&[u128], &[u128])) {
        let (mut key, mut value) = (Vec::new(), Vec::new());
        for &row in &self.rows {
            key.clear();
            key.extend(self.key_layout.read(self.totals.key(row)));
            value.clear();
            value.extend(self.value_layout.read(&self.values[row * self.value_layout.bytes..]));
            each(&key, &value);
        }
    }

    pub fn listing(&self) -> Listing<'_> {
        Listing {
            columns: self.job.columns().map(|column| column.name.clone()).collect(),
            has_header: true,
            rows: Box::new(self.rows.iter().map(|&row| self.cells(row).collect())),
        }
    }

    fn key(&self, row: usize) -> impl Iterator<Item = Cell<'_>> {
        let key = self.totals.key(row);
        self.job
            .compiled
            .schema
            .key
            .iter()
            .map(move |column| self.cell(column, &self.key_layout, key))
    }

    fn cells(&self, row: usize) -> impl Iterator<Item = Cell<'_>> {
        let value = &self.values[row * self.value_layout.bytes..];
        let columns = self.job.compiled.schema.value.iter();
        self.key(row).chain(columns.map(move |column| self.cell(column, &self.value_layout, value)))
    }

    fn cell<'r>(&'r self, column: &Column, layout: &Layout, item: &'r [u8]) -> Cell<'r> {
        let field = layout.fields[column.leaf];
        match column.kind {
            _ if column.present.is_some_and(|leaf| layout.fields[leaf].read(item) == 0) => {
                Cell::Empty
            }
            ColumnKind::Bool => Cell::Bool(field.read(item) == 1),
            ColumnKind::Int(ty) if ty.signed => Cell::Signed(ty.sign_extend(field.read(item))),
            ColumnKind::Int(_) => Cell::Unsigned(field.read(item)),
            ColumnKind::Decimal(_) | ColumnKind::Timestamp => {
                Cell::Signed((field.read(item) as i64).into())
            }
            ColumnKind::Word => {
                Cell::Text(self.totals.word(&item[field.offset..][..field.bytes]).into())
            }
            ColumnKind::Kmer(bases) => Cell::Kmer(field.read(item) as u64, bases),
            ColumnKind::Text(bytes) => {
                let padded = &item[field.offset..][..bytes];
                Cell::Text(padded.split(|&byte| byte == 0).next().unwrap_or_default().into())
            }
        }
    }
}
