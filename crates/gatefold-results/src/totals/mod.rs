//! A run's totals as ordered rows.

mod finish;
mod key_argument;
mod plain;
mod row_source;

use std::io;

use anyhow::Result;
use gatefold_cpu::{Batch, SortKey, StoredBatch, Totals};
use gatefold_ir::float::FloatFormat;
use gatefold_ir::text::KEY_BYTES;
use gatefold_ir::{Column, ColumnKind, Field, Layout};
use gatefold_lang::Compiled;
use gatefold_tools::in_order;

use self::plain::PlainRows;
use crate::print::PageWriter;
use crate::{Cell, Heading};

/// A job's finished totals. Each entry is a key, and then the value to print.
pub struct Results {
    totals: Totals,
    layout: RowLayout,
    /// Whether a key may have several rows, which the first leaf of the value numbers.
    has_ordinals: bool,
}

/// Where the cells lie in an entry.
struct RowLayout {
    leaves: Vec<Field>,
    key_leaves: usize,
    entry_bytes: usize,
    /// Their leaves are numbered through the whole entry, the key's first.
    columns: Vec<Column>,
}

impl Results {
    /// Checks and finishes every total. The first key's fault is the error.
    pub fn new(compiled: &Compiled, totals: Totals) -> Result<Results> {
        let totals = totals.with_rounded_sums(&compiled.job, &compiled.float_sums)?;
        let (totals, layout) = finish::finished(compiled, totals, RowLayout::new(compiled))?;
        Ok(Results { totals, layout, has_ordinals: compiled.schema.finish_emits_rows() })
    }

    /// The names of the key's columns, and then of the value's.
    pub fn column_names(&self) -> Vec<String> {
        self.layout.columns.iter().map(|column| column.name.clone()).collect()
    }

    /// The name and the type of a column.
    pub fn heading(&self, column: usize) -> Heading {
        Heading::of_column(&self.layout.columns[column])
    }

    /// Keeps the rows whose value begins with a number of at least this size.
    pub fn at_least(self, least: u64) -> Result<Results> {
        let (number, bytes) = (self.layout.leaves[self.layout.key_leaves], self.layout.entry_bytes);
        let keep = |batch: &Batch| {
            let kept = batch.entries().filter(|entry| number.read(entry) >= u128::from(least));
            io::Result::Ok(Vec::from_iter(kept).concat())
        };
        Ok(Results { totals: self.totals.rewritten(bytes, keep)?, ..self })
    }

    /// Orders the rows by these columns, with empty cells last, and equal rows by key. Any after
    /// the first `top` may be left out.
    pub fn sorted_by(self, keys: &[SortKey], top: usize) -> Result<Results> {
        let mut order =
            self.totals.order().by_columns(&self.layout.leaves, &self.layout.columns, keys);
        if self.has_ordinals {
            order = order.then_by(self.layout.leaves[self.layout.key_leaves]);
        }
        Ok(Results { totals: self.totals.sorted(order, top)?, ..self })
    }

    /// Gives the leaves of each key and its value, in order.
    pub fn for_each(&self, mut each: impl FnMut(&[u128], &[u128]) -> Result<()>) -> Result<()> {
        let mut leaves = vec![0; self.layout.leaves.len()];
        for batch in self.totals.batches() {
            for entry in batch?.entries() {
                for (leaf, field) in leaves.iter_mut().zip(&self.layout.leaves) {
                    *leaf = field.read(entry);
                }
                let (key, value) = leaves.split_at(self.layout.key_leaves);
                each(key, value)?;
            }
        }
        Ok(())
    }

    /// Converts each of the first `top` rows with `make`.
    pub fn first_rows<T>(&self, top: usize, make: impl Fn(Vec<Cell>) -> T) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        for (batch, length) in self.pages(top as u64) {
            let batch = batch.read()?;
            let cells = |entry| self.layout.cells(entry, &batch).collect();
            rows.extend(batch.entries().take(length).map(cells).map(&make));
        }
        Ok(rows)
    }

    /// Prints the first rows.
    pub(crate) fn print(&self, top: u64, output: &mut PageWriter) -> io::Result<()> {
        let (printer, layout) = (output.printer, &self.layout);
        let plain = printer.delimiter().and_then(|delimiter| PlainRows::new(layout, delimiter));
        let page = |room: &mut usize, (batch, length): (&StoredBatch, usize)| {
            let batch = batch.read()?;
            let rows = batch.entries().take(length).map(|entry| layout.cells(entry, &batch));
            let page = match &plain {
                Some(plain) => plain.page(&batch, length, *room),
                None => printer.page(rows, *room)?,
            };
            *room = page.len() + page.len() / 8;
            io::Result::Ok(page)
        };
        let threads = if top < self.totals.len() { 1 } else { self.totals.threads() };
        in_order(threads, self.pages(top), || 0, page, |page| output.write(&page?))
    }

    /// The batches that hold the first rows, each with how many of those it has.
    fn pages(&self, mut top: u64) -> impl Iterator<Item = (&StoredBatch, usize)> {
        self.totals.stored_batches().iter().map_while(move |batch| {
            let length = top.min(batch.entries() as u64);
            top -= length;
            (length > 0).then_some((batch, length as usize))
        })
    }
}

impl RowLayout {
    fn new(compiled: &Compiled) -> RowLayout {
        let schema = &compiled.schema;
        let last = compiled.finish.as_ref().unwrap_or(&compiled.job.finalize);
        let value = Vec::from_iter(last.outputs.iter().map(|&leaf| last.ty(leaf)));
        let entry = Layout::native(&compiled.job.key).followed_by(&Layout::native(&value));
        let key_leaves = compiled.job.key.len();
        let after_key = |column: &Column| column.after(key_leaves);
        let columns = schema.key.iter().cloned().chain(schema.value.iter().map(after_key));
        RowLayout {
            leaves: entry.fields,
            key_leaves,
            entry_bytes: entry.bytes,
            columns: columns.filter(Column::is_printed).collect(),
        }
    }

    /// Unless all this is inlined, each cell goes through memory, which doubles the time to print.
    #[inline(always)]
    fn cells<'a>(&'a self, entry: &'a [u8], batch: &'a Batch) -> impl Iterator<Item = Cell<'a>> {
        self.columns.iter().map(
            #[inline(always)]
            move |column| self.cell(column, entry, batch),
        )
    }

    #[inline(always)]
    fn cell<'a>(&self, column: &'a Column, entry: &'a [u8], batch: &'a Batch) -> Cell<'a> {
        let field = &self.leaves[column.leaf];
        match column.kind {
            _ if column.present.is_some_and(|leaf| self.leaves[leaf].read(entry) == 0) => {
                Cell::Empty
            }
            ColumnKind::Bool => Cell::Bool(field.read(entry) == 1),
            ColumnKind::Int(ty) if ty.signed => Cell::Signed(ty.sign_extend(field.read(entry))),
            ColumnKind::Int(_) | ColumnKind::Position(_) => Cell::Unsigned(field.read(entry)),
            ColumnKind::Decimal(places) => Cell::Decimal(field.read(entry) as i64, places),
            // Going through `pattern` gives every NaN the same bits.
            ColumnKind::Float(format) => {
                match (format, format.pattern(format.number(field.read(entry) as u64))) {
                    (FloatFormat::Single, bits) => Cell::Single(f32::from_bits(bits as u32)),
                    (FloatFormat::Double, bits) => Cell::Double(f64::from_bits(bits)),
                }
            }
            ColumnKind::Timestamp => Cell::Time(field.read(entry) as i64),
            ColumnKind::TimestampMicros => Cell::TimeMicros(field.read(entry) as i64),
            ColumnKind::Enum(_) => {
                let names = column.enum_type.as_ref();
                let variant = names.and_then(|names| names.with_pattern(field.read(entry)));
                Cell::Text(variant.map_or(b"", |variant| variant.name.as_bytes()))
            }
            ColumnKind::Word => Cell::Text(batch.word(&entry[field.offset..][..field.bytes])),
            ColumnKind::Str => Cell::Text(batch.word(&entry[field.offset..][..KEY_BYTES])),
            ColumnKind::Kmer(bases) => Cell::Kmer(field.read(entry), bases),
            ColumnKind::Text(bytes) => {
                let padded = &entry[field.offset..][..bytes];
                Cell::Text(padded.split(|&byte| byte == 0).next().unwrap_or_default())
            }
        }
    }
}
