//! Turns an Arrow array into cells. This is where each of Arrow's types gets its meaning.

use std::io::Write;
use std::iter;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{
    Array, ArrowPrimitiveType, BinaryArray, BinaryViewArray, FixedSizeBinaryArray,
    GenericListArray, LargeBinaryArray, OffsetSizeTrait,
};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer, OffsetBuffer, ScalarBuffer, i256};
use arrow_schema::{DECIMAL128_MAX_SCALE, DataType, Field, TimeUnit};
use bytes::Bytes;
use gatefold_ir::Type;
use half::f16;

use super::dictionary::Dictionary;
use crate::table::array::{self, ArrayValues, Primitive, Primitives, Unit};
use crate::table::cell::{Cell, DAY};

/// The names of extension types. The second is ours, for Parquet's old times of twelve bytes, whose
/// range and fraction together fit none of Arrow's types.
pub(in crate::table) const UUID: &str = "arrow.uuid";
pub(in crate::table) const INT96: &str = "gatefold.int96";

/// Our names for Polars' integers of 128 bits. They are little-endian, in Parquet too.
pub(super) const INT128: &str = "gatefold.int128";
pub(super) const UINT128: &str = "gatefold.uint128";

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
    /// Numbers, dates or times, in the array's own buffer.
    Primitives(Primitive, Bytes),
    /// Numbers that are too wide for a cell's digits, written out.
    Literals(LargeBinaryArray),
    Half(ScalarBuffer<f16>),
    Bytes(BinaryArray),
    LargeBytes(LargeBinaryArray),
    Views(BinaryViewArray),
    FixedBytes(FixedSizeBinaryArray),
    Int96(FixedSizeBinaryArray),
    /// Each row's position among the distinct values.
    Dictionary(ScalarBuffer<u32>, Arc<Dictionary>),
    Lists {
        /// Where each row's list starts among the items, and where the last one ends.
        starts: Vec<usize>,
        /// The length of every list, if all are equally long.
        common_length: Option<usize>,
        items: Box<Cells>,
    },
    /// There are no values, as every row is null.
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

    /// The cells that these codes stand for.
    pub(super) fn coded(
        codes: ScalarBuffer<u32>,
        dictionary: Arc<Dictionary>,
        nulls: Option<NullBuffer>,
    ) -> Cells {
        let nulls = nulls.filter(|nulls| nulls.null_count() > 0);
        Cells { nulls, values: Values::Dictionary(codes, dictionary) }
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
            Values::Primitives(ty, bytes) => primitive_cell(*ty, bytes, row),
            Values::Literals(texts) => Cell::Literal(texts.value(row)),
            Values::Half(floats) => Cell::Half(floats[row]),
            Values::Bytes(texts) => Cell::String(texts.value(row)),
            Values::LargeBytes(texts) => Cell::String(texts.value(row)),
            Values::Views(texts) => Cell::String(texts.value(row)),
            Values::FixedBytes(texts) => Cell::String(texts.value(row)),
            Values::Int96(times) => int96(times.value(row)),
            Values::Dictionary(codes, dictionary) => dictionary.cell(codes[row]),
            Values::Lists { .. } => Cell::Other("a list"),
            Values::None => Cell::Null,
        }
    }

    /// The length of a row's list, unless it is null.
    pub(super) fn length(&self, row: usize) -> Option<usize> {
        let Values::Lists { starts, .. } = &self.values else { return None };
        (!self.is_null(row)).then(|| starts[row + 1] - starts[row])
    }

    /// An item of a row's list, which must have this length.
    #[inline]
    pub(super) fn item(&self, row: usize, item: usize, length: usize) -> Cell<'_> {
        match (self.length(row), &self.values) {
            (Some(own), _) if own != length => Cell::Ragged(own, length),
            (Some(_), Values::Lists { starts, items, .. }) => items.cell(starts[row] + item),
            _ => Cell::Null,
        }
    }

    /// All its values, if their type can be converted in bulk.
    pub(super) fn array(&self) -> Option<array::Array<'_>> {
        let values = match &self.values {
            _ if cfg!(target_endian = "big") => return None,
            &Values::Primitives(ty, ref buffer) => {
                ArrayValues::Primitives(Primitives { ty, buffer, offset: 0, stride: ty.bytes() })
            }
            Values::Bool(bools) => ArrayValues::Bools(bools),
            Values::Views(texts) => ArrayValues::Views(texts.views()),
            Values::Dictionary(codes, dictionary) => ArrayValues::Coded(dictionary.coded(codes)?),
            _ => return None,
        };
        Some(array::Array { values, nulls: self.nulls.as_ref() })
    }

    /// Like [`Cells::array`], for one item of each list, if all have this length and nothing is null.
    pub(super) fn item_array(&self, item: usize, length: usize) -> Option<array::Array<'_>> {
        let Values::Lists { common_length, items, .. } = &self.values else { return None };
        let ArrayValues::Primitives(all) = items.array()?.values else { return None };
        let own = Primitives { offset: item * all.stride, stride: length * all.stride, ..all };
        (*common_length == Some(length) && self.nulls.is_none() && items.nulls.is_none())
            .then_some(array::Array { values: ArrayValues::Primitives(own), nulls: None })
    }
}

#[inline(always)]
fn primitive_cell(ty: Primitive, bytes: &[u8], row: usize) -> Cell<'static> {
    macro_rules! read {
        ($native:ty) => {
            <$native>::from_ne_bytes(bytes.as_chunks().0[row])
        };
    }
    let (ty, unit) = match ty {
        Primitive::Single => return Cell::Single(read!(f32)),
        Primitive::Double => return Cell::Double(read!(f64)),
        Primitive::Integer(ty, unit) => (ty, unit),
    };
    let count: i128 = match (ty.bits, ty.signed) {
        (64, true) => read!(i64).into(),
        (64, false) => read!(u64).into(),
        (32, true) => read!(i32).into(),
        (32, false) => read!(u32).into(),
        (16, true) => read!(i16).into(),
        (16, false) => read!(u16).into(),
        (8, true) => read!(i8).into(),
        (8, false) => read!(u8).into(),
        _ => read!(i128),
    };
    match (unit, count as i64) {
        (Unit::Places(places), _) => Cell::Scaled(count, places),
        (Unit::Days, days) => Cell::Date(days.saturating_mul(DAY)),
        // DuckDB's infinities, which in nanoseconds would pass for the years 1677 and 2262.
        (Unit::Ticks(_), ticks) if ticks.unsigned_abs() >= i64::MAX as u64 => {
            Cell::Double(ticks as f64 * f64::INFINITY)
        }
        (Unit::Ticks(per_second), ticks) => Cell::of_ticks(ticks, per_second),
    }
}

impl Values {
    fn lists(starts: Vec<usize>, items: Cells) -> Values {
        let mut lengths = starts.windows(2).map(|row| row[1] - row[0]);
        let common_length = lengths.next().filter(|&first| lengths.all(|length| length == first));
        Values::Lists { starts, common_length, items: Box::new(items) }
    }

    fn of(field: &Field, array: &dyn Array) -> Result<Values, &'static str> {
        use DataType as T;
        let primitives = |ty: Primitive| {
            let (data, size) = (array.to_data(), ty.bytes());
            let own = data.buffers()[0].slice_with_length(data.offset() * size, data.len() * size);
            Values::Primitives(ty, own.into())
        };
        let integers = |ty, unit| primitives(Primitive::Integer(ty, unit));
        let decimals = |bits, places: i8| integers(Type::signed(bits), Unit::Places(places.into()));
        Ok(match (array.data_type(), field.extension_type_name()) {
            (T::FixedSizeBinary(16), Some(UUID)) => {
                let uuids = array.as_fixed_size_binary();
                Values::LargeBytes(spelled(array, |row, text| spell_uuid(uuids.value(row), text)))
            }
            (T::FixedSizeBinary(12), Some(INT96)) => {
                Values::Int96(array.as_fixed_size_binary().clone())
            }
            (T::FixedSizeBinary(16), Some(name @ (INT128 | UINT128))) => {
                let integers = array.as_fixed_size_binary();
                Values::Literals(spelled(array, |row, text| {
                    spell_wide_integer(integers.value(row), name == INT128, text)
                }))
            }
            (_, Some("pandas.period")) => return Err("a period of pandas"),
            (T::Null, _) => Values::None,
            (T::Boolean, _) => Values::Bool(array.as_boolean().values().clone()),
            (T::Int8, _) => primitives(Primitive::whole(Type::signed(8))),
            (T::Int16, _) => primitives(Primitive::whole(Type::signed(16))),
            (T::Int32, _) => primitives(Primitive::whole(Type::signed(32))),
            (T::Int64, _) => primitives(Primitive::whole(Type::signed(64))),
            (T::UInt8, _) => primitives(Primitive::whole(Type::unsigned(8))),
            (T::UInt16, _) => primitives(Primitive::whole(Type::unsigned(16))),
            (T::UInt32, _) => primitives(Primitive::whole(Type::unsigned(32))),
            (T::UInt64, _) => primitives(Primitive::whole(Type::unsigned(64))),
            (T::Float16, _) => Values::Half(stored::<Float16Type>(array)),
            (T::Float32, _) => primitives(Primitive::Single),
            (T::Float64, _) => primitives(Primitive::Double),
            (&T::Decimal32(_, places), _) => decimals(32, places),
            (&T::Decimal64(_, places), _) => decimals(64, places),
            (&T::Decimal128(_, places), _) => decimals(128, places),
            (&T::Decimal256(_, places), _) => {
                let digits = stored::<Decimal256Type>(array);
                let narrower: Option<Vec<i128>> =
                    digits.iter().map(|wide| wide.to_i128()).collect();
                match narrower.filter(|_| places <= DECIMAL128_MAX_SCALE) {
                    Some(digits) => {
                        let ty = Primitive::Integer(Type::signed(128), Unit::Places(places.into()));
                        Values::Primitives(ty, Buffer::from_vec(digits).into())
                    }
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
            (T::Date32, _) => integers(Type::signed(32), Unit::Days),
            (T::Date64, _) => {
                let milliseconds = stored::<Date64Type>(array);
                let days = milliseconds.iter().map(|time| time.div_euclid(1000 * DAY));
                let ty = Primitive::Integer(Type::signed(64), Unit::Days);
                Values::Primitives(ty, Buffer::from_vec(days.collect()).into())
            }
            // A zone says only how to show a time, which is stored in UTC.
            (T::Timestamp(unit, _), _) => {
                integers(Type::signed(64), Unit::Ticks(per_second(*unit)))
            }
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
                    let count = dictionary.values().len();
                    u32::try_from(count).map_err(|_| "a dictionary of over 2^32 values")?;
                    let codes = dictionary.normalized_keys().into_iter().map(|code| code as u32);
                    let dictionary = Dictionary::new(distinct, count, array.len());
                    Values::Dictionary(codes.collect(), Arc::new(dictionary))
                }
            },
            (T::List(item), _) => lists(item, array.as_list::<i32>())?,
            (T::LargeList(item), _) => lists(item, array.as_list::<i64>())?,
            (T::FixedSizeList(item, length), _) => {
                let items = Cells::of(item, array.as_fixed_size_list().values(), None)?;
                let starts = (0..=array.len()).map(|row| row * *length as usize);
                Values::lists(starts.collect(), items)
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
    Ok(Values::lists(starts, items))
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

fn spell_wide_integer(bytes: &[u8], is_signed: bool, text: &mut Vec<u8>) {
    let bits = u128::from_le_bytes(bytes.try_into().expect("there are sixteen bytes"));
    let digits = if is_signed { bits.cast_signed().to_string() } else { bits.to_string() };
    text.extend(digits.bytes());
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
