//! Turns rows into Arrow record batches, from which every binary format is written.

use std::io;
use std::sync::Arc;

use arrow_array::builder::{BooleanBuilder, PrimitiveBuilder, StringBuilder};
use arrow_array::types::*;
use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions};
use arrow_buffer::i256;
use arrow_schema::{DataType, Field, Schema, SchemaRef, TimeUnit};
use gatefold_ir::MICROS_PER_SECOND;

use super::heading::distinct_names;
use super::{Cell, Heading, Kind};

/// A batch ends at either limit. Its rows alone decide where, so that every back end and every
/// number of threads gives the same file.
const MAX_ROWS: usize = 1 << 16;
const MAX_BYTES: usize = 16 << 20;
/// The digits of the largest `i64`, which holds a `Decimal`'s units, and of the largest `u128`.
const DECIMAL_DIGITS: u8 = 19;
const WIDE_DIGITS: u8 = 39;

/// Rows that are taken one at a time.
pub trait RowSource {
    /// Gives `each` the cells of the next row. False if no row is left.
    fn next_row(&mut self, each: &mut dyn FnMut(Cell)) -> io::Result<bool>;
}

/// Rows as record batches. Each is made when it is asked for, and no rows make no batch.
pub struct Batches {
    schema: SchemaRef,
    /// The type of each column, which says more than Arrow's.
    pub(super) kinds: Vec<Kind>,
    builders: Vec<Box<dyn Builder>>,
    rows: Box<dyn RowSource>,
    rows_left: usize,
}

impl Batches {
    /// Takes the first `top` rows.
    pub fn new(headings: &[Heading], rows: Box<dyn RowSource>, top: usize) -> Batches {
        let mut builders = Vec::from_iter(headings.iter().map(|heading| builder(heading.kind)));
        let columns = distinct_names(headings).into_iter().zip(headings).zip(&mut builders);
        let fields = columns.map(|((name, heading), builder)| {
            Field::new(name, builder.finish().data_type().clone(), heading.is_nullable)
        });
        let schema = Arc::new(Schema::new(Vec::from_iter(fields)));
        let kinds = headings.iter().map(|heading| heading.kind).collect();
        Batches { schema, kinds, builders, rows, rows_left: top }
    }

    pub fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn next_batch(&mut self) -> io::Result<Option<RecordBatch>> {
        let (mut rows, mut bytes) = (0, 0);
        while rows < self.rows_left.min(MAX_ROWS) && bytes < MAX_BYTES {
            let mut builders = self.builders.iter_mut();
            let mut push =
                |cell: Cell| bytes += builders.next().expect("a cell has a column").push(cell);
            if !self.rows.next_row(&mut push)? {
                break;
            }
            rows += 1;
        }
        if rows == 0 {
            return Ok(None);
        }
        self.rows_left -= rows;
        let columns = self.builders.iter_mut().map(|builder| builder.finish()).collect();
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        let batch = RecordBatch::try_new_with_options(self.schema(), columns, &options);
        batch.map(Some).map_err(io::Error::other)
    }
}

impl Iterator for Batches {
    type Item = io::Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_batch().transpose()
    }
}

/// Gathers the cells of one column.
trait Builder {
    /// Appends a cell, and returns how many bytes it takes.
    fn push(&mut self, cell: Cell) -> usize;

    /// Returns the cells so far, and starts afresh.
    fn finish(&mut self) -> ArrayRef;
}

fn builder(kind: Kind) -> Box<dyn Builder> {
    match kind {
        Kind::Bool => Box::new(BooleanBuilder::with_capacity(0)),
        Kind::Text => Box::new(Texts(StringBuilder::with_capacity(0, 0), Vec::new())),
        Kind::Single => numbers::<Float32Type>(DataType::Float32, |cell| match cell {
            Cell::Single(number) => Some(number),
            _ => None,
        }),
        Kind::Real => numbers::<Float64Type>(DataType::Float64, |cell| cell.number()),
        Kind::Int(ty) => match (ty.signed, ty.bits) {
            (true, ..=8) => integers::<Int8Type>(),
            (true, ..=16) => integers::<Int16Type>(),
            (true, ..=32) => integers::<Int32Type>(),
            (true, ..=64) => integers::<Int64Type>(),
            (false, ..=8) => integers::<UInt8Type>(),
            (false, ..=16) => integers::<UInt16Type>(),
            (false, ..=32) => integers::<UInt32Type>(),
            (false, ..=64) => integers::<UInt64Type>(),
            _ => {
                numbers::<Decimal256Type>(DataType::Decimal256(WIDE_DIGITS, 0), |cell| match cell {
                    Cell::Signed(number) => Some(i256::from_i128(number)),
                    Cell::Unsigned(number) => Some(i256::from_parts(number, 0)),
                    _ => None,
                })
            }
        },
        Kind::Decimal(places) => {
            let ty = DataType::Decimal128(DECIMAL_DIGITS, places as i8);
            numbers::<Decimal128Type>(ty, |cell| match cell {
                Cell::Decimal(units, _) => Some(units.into()),
                _ => None,
            })
        }
        // Parquet has no type for whole seconds.
        Kind::Time | Kind::TimeMicros => {
            let ty = DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into()));
            numbers::<TimestampMicrosecondType>(ty, |cell| match cell {
                Cell::Time(seconds) => Some(seconds.saturating_mul(MICROS_PER_SECOND)),
                Cell::TimeMicros(micros) => Some(micros),
                _ => None,
            })
        }
    }
}

fn integers<T: ArrowPrimitiveType<Native: TryFrom<i128> + TryFrom<u128>>>() -> Box<dyn Builder> {
    numbers::<T>(T::DATA_TYPE, |cell| match cell {
        Cell::Signed(number) => number.try_into().ok(),
        Cell::Unsigned(number) => number.try_into().ok(),
        _ => None,
    })
}

fn numbers<T: ArrowPrimitiveType>(
    ty: DataType,
    value: fn(Cell) -> Option<T::Native>,
) -> Box<dyn Builder> {
    Box::new(Numbers::<T> { builder: PrimitiveBuilder::with_capacity(0).with_data_type(ty), value })
}

struct Numbers<T: ArrowPrimitiveType> {
    builder: PrimitiveBuilder<T>,
    value: fn(Cell) -> Option<T::Native>,
}

impl<T: ArrowPrimitiveType> Builder for Numbers<T> {
    fn push(&mut self, cell: Cell) -> usize {
        match cell {
            Cell::Empty => self.builder.append_null(),
            _ => self.builder.append_value((self.value)(cell).expect("a cell fits its column")),
        }
        size_of::<T::Native>()
    }

    fn finish(&mut self) -> ArrayRef {
        Arc::new(self.builder.finish())
    }
}

impl Builder for BooleanBuilder {
    fn push(&mut self, cell: Cell) -> usize {
        self.append_option((cell != Cell::Empty).then_some(cell == Cell::Bool(true)));
        1
    }

    fn finish(&mut self) -> ArrayRef {
        Arc::new(BooleanBuilder::finish(self))
    }
}

/// A builder, and room to spell a cell in.
struct Texts(StringBuilder, Vec<u8>);

impl Builder for Texts {
    fn push(&mut self, cell: Cell) -> usize {
        let Texts(builder, bytes) = self;
        bytes.clear();
        cell.write(bytes, |text, out| out.extend_from_slice(text));
        match str::from_utf8(bytes) {
            _ if cell == Cell::Empty => builder.append_null(),
            Ok(text) => builder.append_value(text),
            Err(_) => builder.append_value(cell.plain()),
        }
        size_of::<i32>() + bytes.len()
    }

    fn finish(&mut self) -> ArrayRef {
        Arc::new(self.0.finish())
    }
}
