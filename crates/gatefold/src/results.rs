//! Turns a run's totals into ordered rows.

use std::cmp::Ordering;

use anyhow::Result;
use gatefold_cpu::Totals;
use gatefold_ir::{Column, ColumnKind, Interpreter, Layout, Site, Type, word};

use crate::job::Job;
use crate::listing::{Cell, Listing};

pub struct Results<'a> {
    job: &'a Job,
    totals: Totals,
    key_layout: Layout,
    value_layout: Layout,
    /// The values to print, in the order of the totals.
    values: Vec<u8>,
    /// The totals to print, in order.
    rows: Vec<usize>,
}

impl<'a> Results<'a> {
    /// Checks and finishes every total, and orders them by key. The first key's fault is the error.
    pub fn new(job: &'a Job, totals: Totals) -> Result<Self> {
        let (ir, finish) = (&job.compiled.job, job.compiled.finish.as_ref());
        let last = finish.unwrap_or(&ir.settle);
        let value_types: Vec<Type> = last.outputs.iter().map(|&leaf| last.ty(leaf)).collect();
        let (key_layout, value_layout) = (Layout::native(&ir.key), Layout::native(&value_types));
        let mut values = vec![0; totals.len() * value_layout.bytes];
        let results =
            Results { job, totals, key_layout, value_layout, values: Vec::new(), rows: Vec::new() };
        let faults = results.compute(&mut values);
        if let Some((row, site, stage)) =
            faults.into_iter().min_by(|a, b| results.compare_keys(a.0, b.0))
        {
            let key: Vec<String> = results.key(row).map(|cell| cell.json()).collect();
            let note = format!("in {stage} for the key ({})", key.join(", "));
            return Err(job.compiled.fault(site, Some(note)).into());
        }
        Ok(Results { values, rows: results.rows_by_key(), ..results })
    }

    /// Writes the value of each total. Returns those that have none, with where and in what they fail.
    fn compute(&self, values: &mut [u8]) -> Vec<(usize, Site, &'static str)> {
        let compiled = &self.job.compiled;
        let accumulator = Layout::native(&compiled.job.accumulator);
        let mut settle = Interpreter::new(&compiled.job.settle);
        let mut finish = compiled.finish.as_ref().map(Interpreter::new);
        let (mut leaves, mut faults) = (Vec::new(), Vec::new());
        for (row, value) in values.chunks_exact_mut(self.value_layout.bytes).enumerate() {
            leaves.clear();
            leaves.extend(accumulator.read(self.totals.accumulator(row)));
            let mut outcome = settle.call(&leaves).map_err(|site| (row, site, "the total"));
            if let (Some(finish), Ok(settled)) = (&mut finish, outcome) {
                leaves = self.key_argument(row);
                leaves.extend(settled);
                outcome = finish.call(&leaves).map_err(|site| (row, site, "`finish`"));
            }
            match outcome {
                Ok(computed) => self.value_layout.write(value, computed.iter().copied()),
                Err(fault) => faults.push(fault),
            }
        }
        faults
    }

    /// A key as `finish` takes it: each word is the record that `map` saw.
    fn key_argument(&self, row: usize) -> Vec<u128> {
        let mut leaves: Vec<u128> = self.key_layout.read(self.totals.key(row)).collect();
        let columns = self.job.compiled.schema.key.iter().rev();
        for column in columns.filter(|column| column.kind == ColumnKind::Word) {
            let key = leaves[column.leaf].to_le_bytes();
            let text = self.totals.word(&key);
            let head = u128::from_le_bytes(std::array::from_fn(|at| *text.get(at).unwrap_or(&0)));
            let record = [head, text.len() as u128, word::handle(&key).unwrap_or(0).into()];
            leaves.splice(column.leaf..=column.leaf, record);
        }
        leaves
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
            ColumnKind::Decimal(places) => Cell::Decimal(field.read(item) as i64, places),
            ColumnKind::Timestamp => Cell::Time(field.read(item) as i64),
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
