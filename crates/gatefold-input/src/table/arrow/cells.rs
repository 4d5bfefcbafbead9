//! Turns an Arrow array into cells. This is where each of Arrow's types gets its meaning.

use std::io::Write;
use std::iter;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{
    Array, ArrowPrimitiveType, BinaryArray, BinaryViewArray, FixedSizeBinaryArray,
    GenericListArray, LargeBinaryArray, OffsetSizeTrait,
};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer, ScalarBuffer, i256};
use arrow_schema::{DECIMAL128_MAX_SCALE, DataType, Field, TimeUnit};
use half::f16;

use crate::table::batch::Form;
use crate::table::cell::{Cell, DAY};

/// The names of extension types. The second is ours, for Parquet's old times of twelve bytes, whose
/// range and fraction together fit none of Arrow's types.
pub(in crate::table) const UUID: &str = "arrow.uuid";
pub(in crate::table) const INT96: &str = "gatefold.int96";

const NANOSECONDS: i64 = 1_000_000_000;

/// The Julian day of 1 January 1970.
const JULIAN_1970: i64 = 2_440_588;

/// Some rows of a column.
pub(in crate::table) struct Cells {
    nulls: Option<NullBuffer>,
    values: Values,
}

enum Values {
    Bool(BooleanBuffer),
    /// Digits, and how many of them are decimal places.
    Narrow(ScalarBuffer<i64>, i32),
    Wide(ScalarBuffer<i128>, i32),
    Unsigned(ScalarBuffer<u64>),
    /// Numbers that are too wide for a cell's digits, written out.
    Literals(LargeBinaryArray),
    Half(ScalarBuffer<f16>),
    Single(ScalarBuffer<f32>),
    Double(ScalarBuffer<f64>),
    Bytes(BinaryArray),
    LargeBytes(LargeBinaryArray),
    Views(BinaryViewArray),
    FixedBytes(FixedSizeBinaryArray),
    Days(ScalarBuffer<i64>),
    /// Times, with this many ticks to the second.
    Ticks(ScalarBuffer<i64>, i64),
    Int96(FixedSizeBinaryArray),
    /// Each row's position among the distinct values.
    Dictionary(Vec<usize>, Box<Cells>),
    /// Where each row's list starts among the items, and where the last one ends.
    Lists(Vec<usize>, Box<Cells>),
    /// Of a column whose rows are all null.
    None,
}

impl Cells {
    /// The cells of an array of this field, or what its values are if no job can read them. `around`
    /// has the rows in which a struct around it is null.
    pub(super) fn of(
        field: &Field,
        array: &dyn Array,
        around: Option<&NullBuffer>,
    ) -> Result<Cells, &'static str> {
        let nulls = NullBuffer::union(array.nulls(), around).filter(|nulls| nulls.null_count() > 0);
        Ok(Cells { nulls, values: Values::of(field, array)? })
    }

    #[inline(always)]
    fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }

    #[inline]
    pub(super) fn cell(&self, row: usize) -> Cell<'_> {
        if self.is_null(row) {
            return Cell::Null;
        }
        match &self.values {
            Values::Bool(truths) => Cell::Bool(truths.value(row)),
            Values::Narrow(digits, places) => Cell::Scaled(digits[row].into(), *places),
            Values::Wide(digits, places) => Cell::Scaled(digits[row], *places),
            Values::Unsigned(digits) => Cell::Scaled(digits[row].into(), 0),
            Values::Literals(texts) => Cell::Literal(texts.value(row)),
            Values::Half(floats) => Cell::Half(floats[row]),
            Values::Single(floats) => Cell::Single(floats[row]),
            Values::Double(floats) => Cell::Double(floats[row]),
            Values::Bytes(texts) => Cell::String(texts.value(row)),
            Values::LargeBytes(texts) => Cell::String(texts.value(row)),
            Values::Views(texts) => Cell::String(texts.value(row)),
            Values::FixedBytes(texts) => Cell::String(texts.value(row)),
            Values::Days(days) => Cell::Date(days[row].saturating_mul(DAY)),
            // DuckDB's infinities, which in nanoseconds would pass for the years 1677 and 2262.
            Values::Ticks(ticks, _) if ticks[row].unsigned_abs() >= i64::MAX as u64 => {
                Cell::Double(ticks[row] as f64 * f64::INFINITY)
            }
            Values::Ticks(ticks, per_second) => Cell::of_ticks(ticks[row], *per_second),
            Values::Int96(times) => int96(times.value(row)),
            Values::Dictionary(positions, distinct) => distinct.cell(positions[row]),
            Values::Lists(..) => Cell::Other("a list"),
            Values::None => Cell::Null,
        }
    }

    /// The length of a row's list, unless it is null.
    pub(super) fn length(&self, row: usize) -> Option<usize> {
        let Values::Lists(starts, _) = &self.values else { return None };
        (!self.is_null(row)).then(|| starts[row + 1] - starts[row])
    }

    /// An item of a row's list, which must have this length.
    #[inline]
    pub(super) fn item(&self, row: usize, item: usize, length: usize) -> Cell<'_> {
        match (self.length(row), &self.values) {
            (Some(own), _) if own != length => Cell::Ragged(own, length),
            (Some(_), Values::Lists(starts, items)) => items.cell(starts[row] + item),
            _ => Cell::Null,
        }
    }

    /// The bytes of its floats, if each row has this many and none is null.
    pub(super) fn floats(&self, length: usize) -> Option<(Form, &[u8])> {
        match &self.values {
            _ if self.nulls.is_some() || cfg!(target_endian = "big") => None,
            Values::Single(floats) => Some((Form::Single, floats.inner())),
            Values::Double(floats) => Some((Form::Double, floats.inner())),
            Values::Lists(starts, items) => {
                items.floats(1).filter(|_| starts.windows(2).all(|row| row[1] - row[0] == length))
            }
            _ => None,
        }
    }
}

impl Values {
    fn of(field: &Field, array: &dyn Array) -> Result<Values, &'static str> {
        use DataType as T;
        Ok(match (array.data_type(), field.extension_type_name()) {
            (T::FixedSizeBinary(16), Some(UUID)) => {
                let uuids = array.as_fixed_size_binary();
                Values::LargeBytes(spelled(array, |row, text| spell_uuid(uuids.value(row), text)))
            }
            (T::FixedSizeBinary(12), Some(INT96)) => {
                Values::Int96(array.as_fixed_size_binary().clone())
            }
            (_, Some("pandas.period")) => return Err("a period of pandas"),
            (T::Null, _) => Values::None,
            (T::Boolean, _) => Values::Bool(array.as_boolean().values().clone()),
            (T::Int8, _) => Values::Narrow(widened::<Int8Type>(array), 0),
            (T::Int16, _) => Values::Narrow(widened::<Int16Type>(array), 0),
            (T::Int32, _) => Values::Narrow(widened::<Int32Type>(array), 0),
            (T::Int64, _) => Values::Narrow(stored::<Int64Type>(array), 0),
            (T::UInt8, _) => Values::Narrow(widened::<UInt8Type>(array), 0),
            (T::UInt16, _) => Values::Narrow(widened::<UInt16Type>(array), 0),
            (T::UInt32, _) => Values::Narrow(widened::<UInt32Type>(array), 0),
            (T::UInt64, _) => Values::Unsigned(stored::<UInt64Type>(array)),
            (T::Float16, _) => Values::Half(stored::<Float16Type>(array)),
            (T::Float32, _) => Values::Single(stored::<Float32Type>(array)),
            (T::Float64, _) => Values::Double(stored::<Float64Type>(array)),
            (&T::Decimal32(_, places), _) => {
                Values::Narrow(widened::<Decimal32Type>(array), places.into())
            }
            (&T::Decimal64(_, places), _) => {
                Values::Narrow(stored::<Decimal64Type>(array), places.into())
            }
            (&T::Decimal128(_, places), _) => {
                Values::Wide(stored::<Decimal128Type>(array), places.into())
            }
            (&T::Decimal256(_, places), _) => {
                let digits = stored::<Decimal256Type>(array);
                let narrower: Option<Vec<i128>> =
                    digits.iter().map(|wide| wide.to_i128()).collect();
                match narrower.filter(|_| places <= DECIMAL128_MAX_SCALE) {
                    Some(digits) => Values::Wide(digits.into(), places.into()),
                    None => Values::Literals(spelled(array, |row, text| {
                        spell_decimal(digits[row], places, text)
                    })),
                }
            }
            (T::Utf8, _) => Values::Bytes(array.as_string::<i32>().clone().into()),
            (T::LargeUtf8, _) => Values::LargeBytes(array.as_string::<i64>().clone().into()),
            (T::Utf8View, _) => Values::Views(array.as_string_view().clone().to_binary_view()),
            (T::Binary, _) => Values::Bytes(array.as_binary().clone()),
            (T::LargeBinary, _) => Values::LargeBytes(array.as_binary().clone()),
            (T::BinaryView, _) => Values::Views(array.as_binary_view().clone()),
            (T::FixedSizeBinary(_), _) => Values::FixedBytes(array.as_fixed_size_binary().clone()),
            (T::Date32, _) => Values::Days(widened::<Date32Type>(array)),
            (T::Date64, _) => {
                let milliseconds = stored::<Date64Type>(array);
                Values::Days(milliseconds.iter().map(|time| time.div_euclid(1000 * DAY)).collect())
            }
            // A zone says only how to show a time, which is stored in UTC.
            (T::Timestamp(unit, _), _) => Values::Ticks(ticks(array), per_second(*unit)),
            (T::Time32(unit) | T::Time64(unit), _) => {
                let (ticks, per_second) = (ticks(array), per_second(*unit));
                Values::LargeBytes(spelled(array, |row, text| {
                    spell_clock(ticks[row], per_second, text)
                }))
            }
            (T::Dictionary(..), _) => match array.as_any_dictionary() {
                dictionary if dictionary.values().is_empty() => Values::None,
                dictionary => {
                    let distinct = Cells::of(field, dictionary.values(), None)?;
                    Values::Dictionary(dictionary.normalized_keys(), Box::new(distinct))
                }
            },
            (T::List(item), _) => lists(item, array.as_list::<i32>())?,
            (T::LargeList(item), _) => lists(item, array.as_list::<i64>())?,
            (T::FixedSizeList(item, length), _) => {
                let items = Cells::of(item, array.as_fixed_size_list().values(), None)?;
                let starts = (0..=array.len()).map(|row| row * *length as usize);
                Values::Lists(starts.collect(), Box::new(items))
            }
            // Its count means nothing without its unit, which writers choose as they like.
            (T::Duration(_), _) => return Err("a duration"),
            (T::Interval(_), _) => return Err("an interval"),
            (T::ListView(_) | T::LargeListView(_), _) => return Err("a list view"),
            (T::Struct(_), _) => return Err("a struct in a list or a dictionary"),
            (T::Map(..), _) => return Err("a map"),
            (T::Union(..), _) => return Err("a union"),
            (T::RunEndEncoded(..), _) => return Err("run-end encoded"),
        })
    }
}

fn stored<T: ArrowPrimitiveType>(array: &dyn Array) -> ScalarBuffer<T::Native> {
    array.as_primitive::<T>().values().clone()
}

fn widened<T: ArrowPrimitiveType<Native: Into<i64>>>(array: &dyn Array) -> ScalarBuffer<i64> {
    array.as_primitive::<T>().values().iter().map(|&number| number.into()).collect()
}

/// The integers that an array of times stores, whatever their unit.
fn ticks(array: &dyn Array) -> ScalarBuffer<i64> {
    let data = array.to_data();
    match array.data_type() {
        DataType::Time32(_) => {
            data.buffer::<i32>(0).iter().map(|&ticks| i64::from(ticks)).collect()
        }
        _ => ScalarBuffer::new(data.buffers()[0].clone(), data.offset(), data.len()),
    }
}

fn per_second(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1_000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => NANOSECONDS,
    }
}

/// A slice of lists still holds the items of all, so its own are cut out first.
fn lists<O: OffsetSizeTrait>(
    item: &Field,
    lists: &GenericListArray<O>,
) -> Result<Values, &'static str> {
    let first = lists.offsets()[0].as_usize();
    let starts: Vec<usize> = lists.offsets().iter().map(|start| start.as_usize() - first).collect();
    let items = Cells::of(item, &lists.values().slice(first, starts[lists.len()]), None)?;
    Ok(Values::Lists(starts, Box::new(items)))
}

/// The nanoseconds of a day, and then its Julian number.
fn int96(bytes: &[u8]) -> Cell<'static> {
    let (nanoseconds, day) = bytes.split_first_chunk().expect("there are twelve bytes");
    let day = i32::from_le_bytes(day.try_into().expect("four are left"));
    match Cell::of_ticks(i64::from_le_bytes(*nanoseconds), NANOSECONDS) {
        Cell::Time(seconds, fraction) => {
            Cell::Time((i64::from(day) - JULIAN_1970) * DAY + seconds, fraction)
        }
        other => other,
    }
}

/// The text that `spell` appends for each of an array's rows.
fn spelled(array: &dyn Array, spell: impl Fn(usize, &mut Vec<u8>)) -> LargeBinaryArray {
    let mut text = Vec::new();
    let lengths = (0..array.len()).map(|row| {
        let start = text.len();
        spell(row, &mut text);
        text.len() - start
    });
    let offsets = OffsetBuffer::from_lengths(lengths);
    LargeBinaryArray::new(offsets, text.into(), None)
}

fn spell_uuid(bytes: &[u8], text: &mut Vec<u8>) {
    for (at, byte) in bytes.iter().enumerate() {
        text.extend(matches!(at, 4 | 6 | 8 | 10).then_some(b'-'));
        text.extend([byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
    }
}

fn spell_decimal(digits: i256, places: i8, text: &mut Vec<u8>) {
    text.extend(digits.is_negative().then_some(b'-'));
    let (digits, count) = (digits.to_string(), usize::from(places.unsigned_abs()));
    let digits = digits.trim_start_matches('-');
    if places > 0 {
        text.extend(format!("{digits:0>width$}", width = count + 1).bytes());
        text.insert(text.len() - count, b'.');
    } else {
        text.extend(digits.bytes().chain(iter::repeat_n(b'0', count)));
    }
}

/// A time of day, as in `14:30:00` or `14:30:00.25`.
fn spell_clock(ticks: i64, per_second: i64, text: &mut Vec<u8>) {
    let (seconds, fraction) = (ticks.div_euclid(per_second), ticks.rem_euclid(per_second));
    let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
    let places = per_second.ilog10() as usize;
    write!(text, "{hour:02}:{minute:02}:{second:02}.{fraction:0places$}")
        .expect("a vector takes any text");
    while text.pop_if(|digit| *digit == b'0').is_some() {}
    text.pop_if(|point| *point == b'.');
}
