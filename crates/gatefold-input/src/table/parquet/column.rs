//! One column of a Parquet row group, and what its values mean.

use half::f16;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType, FixedLenByteArray, Int96};
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::ColumnDescriptor;

use crate::table::cell::{Cell, DAY};

/// A member of a struct is named after both, and a list after itself alone.
pub(super) fn heading(column: &ColumnDescriptor) -> String {
    match column.path().parts() {
        [list, ..] if column.max_rep_level() > 0 => list.clone(),
        parts => parts.join("."),
    }
}

/// What the stored values stand for.
#[derive(Clone, Copy)]
enum Meaning {
    Plain,
    Unsigned,
    /// Decimals with this many places.
    Scaled(i32),
    Days,
    /// Times, with this many to the second.
    Ticks(i64),
    Half,
    Other(&'static str),
}

impl Meaning {
    /// Older writers give only the converted type, and newer ones that too where there is one.
    fn of(column: &ColumnDescriptor) -> Meaning {
        use ConvertedType as Old;
        match (column.logical_type_ref(), column.converted_type()) {
            _ if column.max_rep_level() > 0 => Meaning::Other("a list"),
            (Some(LogicalType::Timestamp(time)), _) => Meaning::Ticks(match time.unit {
                TimeUnit::MILLIS => 1_000,
                TimeUnit::MICROS => 1_000_000,
                TimeUnit::NANOS => 1_000_000_000,
            }),
            (_, Old::TIMESTAMP_MILLIS) => Meaning::Ticks(1_000),
            (_, Old::TIMESTAMP_MICROS) => Meaning::Ticks(1_000_000),
            (_, Old::DATE) => Meaning::Days,
            (_, Old::DECIMAL) => Meaning::Scaled(column.type_scale()),
            (_, Old::UINT_8 | Old::UINT_16 | Old::UINT_32 | Old::UINT_64) => Meaning::Unsigned,
            (Some(LogicalType::Float16), _) => Meaning::Half,
            (Some(LogicalType::Uuid), _) => Meaning::Other("a binary UUID"),
            (Some(LogicalType::Time(_)), _) | (_, Old::TIME_MILLIS | Old::TIME_MICROS) => {
                Meaning::Other("a time of day")
            }
            (_, Old::INTERVAL) => Meaning::Other("an interval"),
            _ => Meaning::Plain,
        }
    }

    /// The stored bits are given both with a sign and without.
    fn integer(self, signed: i64, unsigned: u64) -> Cell<'static> {
        match self {
            Meaning::Unsigned => Cell::Scaled(unsigned.into(), 0),
            Meaning::Scaled(places) => Cell::Scaled(signed.into(), places),
            Meaning::Days => Cell::Date(signed.saturating_mul(DAY)),
            // DuckDB's infinities, which in nanoseconds would pass for the years 1677 and 2262.
            Meaning::Ticks(_) if signed.unsigned_abs() >= i64::MAX as u64 => {
                Cell::Double(signed as f64 * f64::INFINITY)
            }
            Meaning::Ticks(per_second) => Cell::of_ticks(signed, per_second),
            _ => Cell::Scaled(signed.into(), 0),
        }
    }

    fn bytes(self, bytes: &[u8]) -> Cell<'_> {
        match (self, bytes) {
            (Meaning::Half, &[low, high]) => Cell::Half(f16::from_le_bytes([low, high])),
            (Meaning::Scaled(places), [first, rest @ ..]) => {
                let append = |high: i128, &byte| Some(high.checked_mul(256)? + i128::from(byte));
                let digits = rest.iter().try_fold((*first as i8).into(), append);
                digits.map_or(Cell::Other("a decimal of over 38 digits"), |digits| {
                    Cell::Scaled(digits, places)
                })
            }
            _ => Cell::String(bytes),
        }
    }
}

pub(super) struct Column {
    reader: ColumnReader,
    meaning: Meaning,
    /// The definition level of a value that is not null.
    defined: i16,
}

impl Column {
    pub(super) fn open(group: &dyn RowGroupReader, position: usize) -> Result<Column> {
        let column = group.metadata().schema_descr().column(position);
        let (meaning, defined) = (Meaning::of(&column), column.max_def_level());
        Ok(Column { reader: group.get_column_reader(position)?, meaning, defined })
    }

    pub(super) fn read(&mut self, rows: usize) -> Result<Batch> {
        let mut levels = Vec::new();
        let values = match (&mut self.reader, self.meaning) {
            (_, Meaning::Other(what)) => Values::Unread(what),
            (ColumnReader::BoolColumnReader(from), _) => {
                Values::Bool(read(from, rows, &mut levels)?)
            }
            (ColumnReader::Int32ColumnReader(from), _) => {
                Values::Int32(read(from, rows, &mut levels)?)
            }
            (ColumnReader::Int64ColumnReader(from), _) => {
                Values::Int64(read(from, rows, &mut levels)?)
            }
            (ColumnReader::Int96ColumnReader(from), _) => {
                Values::Int96(read(from, rows, &mut levels)?)
            }
            (ColumnReader::FloatColumnReader(from), _) => {
                Values::Single(read(from, rows, &mut levels)?)
            }
            (ColumnReader::DoubleColumnReader(from), _) => {
                Values::Double(read(from, rows, &mut levels)?)
            }
            (ColumnReader::ByteArrayColumnReader(from), _) => {
                Values::Bytes(read(from, rows, &mut levels)?)
            }
            (ColumnReader::FixedLenByteArrayColumnReader(from), _) => {
                Values::Fixed(read(from, rows, &mut levels)?)
            }
        };
        Ok(Batch { values, levels, meaning: self.meaning, defined: self.defined })
    }
}

fn read<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    rows: usize,
    levels: &mut Vec<i16>,
) -> Result<Vec<T::T>> {
    let mut values = Vec::new();
    if reader.read_records(rows, Some(levels), None, &mut values)?.0 != rows {
        return Err(ParquetError::EOF("a column has fewer values than there are rows".to_owned()));
    }
    Ok(values)
}

/// The values that are not null.
enum Values {
    Bool(Vec<bool>),
    Int32(Vec<i32>),
    Int64(Vec<i64>),
    Int96(Vec<Int96>),
    Single(Vec<f32>),
    Double(Vec<f64>),
    Bytes(Vec<ByteArray>),
    Fixed(Vec<FixedLenByteArray>),
    Unread(&'static str),
}

/// Some rows of a column.
pub(super) struct Batch {
    values: Values,
    /// Each row's definition level, or none if the column has no nulls.
    levels: Vec<i16>,
    meaning: Meaning,
    defined: i16,
}

impl Batch {
    /// The cell of each row in turn. `taken` counts the values before it.
    #[inline]
    pub(super) fn cell(&self, row: usize, taken: &mut usize) -> Cell<'_> {
        if self.levels.get(row).is_some_and(|&level| level != self.defined) {
            return Cell::Null;
        }
        let at = *taken;
        *taken += 1;
        match &self.values {
            Values::Bool(values) => Cell::Bool(values[at]),
            Values::Int32(values) => {
                self.meaning.integer(values[at].into(), (values[at] as u32).into())
            }
            Values::Int64(values) => self.meaning.integer(values[at], values[at] as u64),
            Values::Int96(values) => Cell::Time(values[at].to_seconds(), 0),
            Values::Single(values) => Cell::Single(values[at]),
            Values::Double(values) => Cell::Double(values[at]),
            Values::Bytes(values) => self.meaning.bytes(values[at].data()),
            Values::Fixed(values) => self.meaning.bytes(values[at].data()),
            Values::Unread(what) => Cell::Other(what),
        }
    }
}
