//! What a reader does for a job whose records have texts of any length.

use std::sync::Arc;

use foldhash::HashMap;
use gatefold_ir::text::{TextColumn, TextRows};
use gatefold_ir::{Column, ColumnBatch, ColumnKind, LeafColumn, Splitter, Type};

use crate::Error;

/// Numbers the `Str`s in a job's `Map`s, so that every back end can look one up as an integer.
#[derive(Debug, Default, PartialEq)]
pub struct TextCodes(HashMap<Box<[u8]>, u32>);

impl TextCodes {
    /// Starts with the job's own strings, whose codes its `map` knows.
    pub fn new(splitter: &Splitter) -> TextCodes {
        let mut codes = TextCodes::default();
        if let Splitter::TextRows(rows) = splitter {
            rows.looked_up_literals.iter().for_each(|text| _ = codes.add(text.as_bytes()));
        }
        codes
    }

    fn add(&mut self, text: &[u8]) -> u32 {
        let next = self.0.len() as u32 + 1;
        self.0.get(text).copied().unwrap_or_else(|| *self.0.entry(text.into()).or_insert(next))
    }

    /// Replaces the texts in a batch of a table's rows by their codes.
    pub(crate) fn encode(&mut self, batch: &mut ColumnBatch, fields: &[Column]) {
        for field in fields.iter().filter(|field| field.kind == ColumnKind::Str) {
            let codes = column_of(&batch.columns()[field.leaf], |text| self.add(text));
            batch.set_column(field.leaf, codes);
        }
    }
}

/// The code of each row's text.
fn column_of(texts: &LeafColumn, code: impl FnMut(&[u8]) -> u32) -> LeafColumn {
    let codes = TextColumn::of(texts).texts().map(code).map(u32::to_le_bytes);
    LeafColumn::new(Type::U32, Vec::from_iter(codes).into_flattened())
}

/// The `Str` fields of a job's records.
#[derive(Clone, Debug)]
pub struct Texts {
    pub(crate) rows: Arc<TextRows>,
    codes: Arc<TextCodes>,
}

impl Texts {
    /// Describes the texts of these rows, once the job's tables have been given their codes.
    pub fn new(rows: &TextRows, codes: TextCodes) -> Texts {
        Texts { rows: Arc::new(rows.clone()), codes: Arc::new(codes) }
    }

    /// Makes a batch of the fields' columns into one of the job's rows.
    pub(crate) fn complete(&self, batch: &mut ColumnBatch, file: &str) -> Result<(), Error> {
        let columns = self.rows.texts.iter().map(|it| TextColumn::of(&batch.columns()[it.leaf]));
        let columns = Vec::from_iter(columns);
        let is_too_long = |row| {
            let bytes = columns.iter().map(|column| column.get(row).len());
            bytes.sum::<usize>() > TextRows::MAX_TEXT_BYTES
        };
        let all_bytes: usize = columns.iter().map(|column| column.list.bytes().len()).sum();
        if all_bytes > TextRows::MAX_TEXT_BYTES && (0..batch.rows()).any(is_too_long) {
            let cause = format!("a row has over {} MiB of text", TextRows::MAX_TEXT_BYTES >> 20);
            return Err(Error::of_file(file, cause));
        }
        for field in &self.rows.texts {
            if let Some(leaf) = field.code {
                let code = |text: &[u8]| self.codes.0.get(text).copied().unwrap_or(0);
                batch.set_column(leaf, column_of(&batch.columns()[field.leaf], code));
            }
        }
        batch.text_rows = Some(self.rows.clone());
        Ok(())
    }
}
