//! Opens the columns of a row group, with the library's reader or as dictionary codes.

use std::cell::Cell;
use std::io::BufReader;
use std::iter;
use std::sync::Arc;

use bytes::Bytes;
use parquet::arrow::FieldLevels;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups};
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

use super::Parquet;
use super::claims::{check_pages, refuse};
use super::codes::CodeReader;
use super::dictionary_page::{as_array, as_data_page};
use super::schema::Schema;
use crate::table::arrow::Leaf;
use crate::table::seekable::Seekable;

/// A larger dictionary is left to the library, as its values are converted all at once.
const MAX_DICTIONARY_VALUES: u64 = 1 << 19;

/// Some columns that are decoded together.
pub(super) struct ColumnSet {
    numbers: Vec<usize>,
    levels: FieldLevels,
}

impl ColumnSet {
    pub(super) fn new(schema: &Schema, numbers: &[usize]) -> Result<ColumnSet> {
        Ok(ColumnSet { numbers: numbers.to_vec(), levels: schema.levels(numbers)? })
    }
}

#[derive(Clone)]
pub(super) struct RowGroup {
    pub(super) table: Parquet,
    pub(super) number: usize,
    pub(super) rows: usize,
    /// How many rows each piece has, but for the last.
    pub(super) piece_rows: usize,
}

/// Goes through some columns of a row group, one piece at a time.
pub(super) enum Reader {
    Arrays(ParquetRecordBatchReader),
    /// One column, and the rows in a piece.
    Codes(CodeReader, usize),
}

impl Reader {
    /// The next piece's count of rows, which is zero at the end, and its columns.
    pub(super) fn read(&mut self) -> Result<(usize, Vec<Leaf>)> {
        Ok(match self {
            Reader::Arrays(batches) => match batches.next().transpose()? {
                Some(batch) => (batch.num_rows(), Leaf::all(batch.columns())),
                None => (0, Vec::new()),
            },
            Reader::Codes(codes, rows) => {
                codes.read(*rows).map(|(rows, leaf)| (rows, vec![leaf]))?
            }
        })
    }
}

impl RowGroup {
    pub(super) fn reader(&self, columns: &ColumnSet) -> Result<Reader> {
        let Parquet { file, schema, .. } = &self.table;
        let leaves = columns.numbers.iter().flat_map(|&at| schema.leaves[at].clone());
        let checked =
            leaves.map(|leaf| Ok((leaf, check_pages(file, self.metadata().column(leaf))?)));
        match checked.collect::<Result<Vec<_>>>()?[..] {
            [(leaf, Some(..=MAX_DICTIONARY_VALUES))]
                if self.metadata().column(leaf).column_descr().max_rep_level() == 0 =>
            {
                self.code_reader(columns, leaf)
            }
            _ => Pages { group: self, rows: self.rows, given: Cell::new(None) }
                .reader(columns, self.piece_rows),
        }
    }

    fn code_reader(&self, columns: &ColumnSet, leaf: usize) -> Result<Reader> {
        let stored = self.metadata().column(leaf).column_descr();
        let column = &self.table.schema.columns[columns.numbers[0]];
        let full_level = stored.max_def_level().try_into()?;
        let codes = CodeReader::new(self.pages(leaf)?, full_level, |bytes, claimed| {
            let values = claimed as usize;
            let (count, leaves) =
                match as_array(&bytes, values, stored.physical_type(), column.field.data_type()) {
                    Some(array) => (values, Leaf::all(&[array])),
                    None => {
                        let given = Cell::new(Some(as_data_page(bytes, claimed, full_level)));
                        Pages { group: self, rows: values, given }
                            .reader(columns, values.max(1))?
                            .read()?
                    }
                };
            let Some(leaf) = leaves.first().filter(|_| count == values) else {
                return refuse("a dictionary has fewer values than it claims".to_owned());
            };
            let dictionary = leaf.to_dictionary(column, count, self.rows);
            dictionary.map_err(|what| ParquetError::General(format!("a dictionary holds {what}")))
        })?;
        Ok(Reader::Codes(codes, self.piece_rows))
    }

    fn metadata(&self) -> &RowGroupMetaData {
        self.table.metadata.row_group(self.number)
    }

    fn pages(&self, leaf: usize) -> Result<Box<dyn PageReader>> {
        let (file, chunk) = (Arc::new(self.table.file.clone()), self.metadata().column(leaf));
        Ok(Box::new(SerializedPageReader::new(file, chunk, self.rows, None)?))
    }
}

/// What the library is to decode: a row group's own pages, or else those that are given for one column.
struct Pages<'a> {
    group: &'a RowGroup,
    rows: usize,
    given: Cell<Option<Box<dyn PageReader>>>,
}

impl Pages<'_> {
    fn reader(&self, columns: &ColumnSet, piece_rows: usize) -> Result<Reader> {
        ParquetRecordBatchReader::try_new_with_row_groups(&columns.levels, self, piece_rows, None)
            .map(Reader::Arrays)
    }
}

impl RowGroups for Pages<'_> {
    fn num_rows(&self) -> usize {
        self.rows
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>> {
        let pages = self.given.take().map_or_else(|| self.group.pages(leaf), Ok)?;
        Ok(Box::new(OneChunk(Some(pages))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(iter::once(self.group.metadata()))
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.group.table.metadata
    }
}

struct OneChunk(Option<Box<dyn PageReader>>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageIterator for OneChunk {}

impl Length for Seekable {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for Seekable {
    type T = BufReader<Seekable>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(BufReader::new(self.at(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        Ok(self.bytes(start, length)?.into())
    }
}
