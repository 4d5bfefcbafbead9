//! Chooses a NumPy type that holds all of a column's values exactly, and encodes them in it.

use std::fmt;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use gatefold_ir::MICROS_PER_SECOND;

use crate::Kind;

/// A float holds every integer up to this size.
const MAX_WHOLE_FLOAT: i128 = 1 << 53;
/// A decimal of up to 15 digits is the shortest spelling of the float that is nearest to it.
const MAX_DECIMAL_UNITS: i128 = 10i128.pow(15) - 1;
/// NumPy's `NaT`.
const NOT_A_TIME: i64 = i64::MIN;

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    /// The units and the places of a decimal. Integers, booleans and microseconds have no places.
    Exact(i128, u32),
    Float(f64),
    Text(&'a str),
}

type Values<'a> = Box<dyn Iterator<Item = Option<Value<'a>>> + 'a>;

/// The values of any array that [`crate::Batches`] makes.
pub(super) fn values(array: &ArrayRef) -> Values<'_> {
    fn exact<'a, T: ArrowPrimitiveType>(
        array: &'a ArrayRef,
        places: u32,
        units: fn(T::Native) -> i128,
    ) -> Values<'a> {
        let cells = array.as_primitive::<T>().iter();
        Box::new(cells.map(move |cell| cell.map(|number| Value::Exact(units(number), places))))
    }
    match *array.data_type() {
        DataType::Int8 => exact::<Int8Type>(array, 0, i128::from),
        DataType::Int16 => exact::<Int16Type>(array, 0, i128::from),
        DataType::Int32 => exact::<Int32Type>(array, 0, i128::from),
        DataType::Int64 => exact::<Int64Type>(array, 0, i128::from),
        DataType::UInt8 => exact::<UInt8Type>(array, 0, i128::from),
        DataType::UInt16 => exact::<UInt16Type>(array, 0, i128::from),
        DataType::UInt32 => exact::<UInt32Type>(array, 0, i128::from),
        DataType::UInt64 => exact::<UInt64Type>(array, 0, i128::from),
        DataType::Decimal128(_, places) => exact::<Decimal128Type>(array, places as u32, |it| it),
        // A larger number is refused just as this one is.
        DataType::Decimal256(..) => {
            exact::<Decimal256Type>(array, 0, |it| it.to_i128().unwrap_or(i128::MAX))
        }
        DataType::Timestamp(..) => exact::<TimestampMicrosecondType>(array, 0, i128::from),
        DataType::Boolean => {
            Box::new(array.as_boolean().iter().map(|cell| Some(Value::Exact(cell?.into(), 0))))
        }
        DataType::Float32 => {
            let cells = array.as_primitive::<Float32Type>().iter();
            Box::new(cells.map(|cell| cell.map(|number| Value::Float(number.into()))))
        }
        DataType::Float64 => {
            Box::new(array.as_primitive::<Float64Type>().iter().map(|cell| cell.map(Value::Float)))
        }
        _ => Box::new(array.as_string::<i32>().iter().map(|cell| cell.map(Value::Text))),
    }
}

/// What a column's values ask of its type.
#[derive(Clone, Default)]
pub(super) struct Survey {
    has_none: bool,
    lowest: i128,
    highest: i128,
    most_characters: usize,
    /// NumPy pads strings with NUL, and so drops one at the end.
    has_final_nul: bool,
}

impl Survey {
    pub fn take(&mut self, array: &ArrayRef) {
        for value in values(array) {
            match value {
                None => self.has_none = true,
                Some(Value::Exact(units, _)) => {
                    (self.lowest, self.highest) = (self.lowest.min(units), self.highest.max(units));
                }
                Some(Value::Float(_)) => {}
                Some(Value::Text(text)) => {
                    self.most_characters = self.most_characters.max(text.chars().count());
                    self.has_final_nul |= text.ends_with('\0');
                }
            }
        }
    }

    /// The type for a column of this Arrow type, or else what no type holds.
    pub fn dtype(&self, ty: &DataType, kind: Kind) -> Result<Dtype, &'static str> {
        let within = |least: i128, most: i128| least <= self.lowest && self.highest <= most;
        match *ty {
            DataType::Float32 => Ok(Dtype::Single),
            DataType::Float64 => Ok(Dtype::Float),
            DataType::Timestamp(..) if matches!(kind, Kind::TimeMicros) => Ok(Dtype::TimeMicros),
            DataType::Timestamp(..) => Ok(Dtype::Time),
            DataType::Boolean if self.has_none => Err("booleans with `None` among them"),
            DataType::Boolean => Ok(Dtype::Bool),
            DataType::Utf8 if self.has_final_nul => Err("text that ends in NUL"),
            DataType::Utf8 if self.has_none => Err("text with `None` among it"),
            DataType::Utf8 => Ok(Dtype::Text(self.most_characters.max(1))),
            DataType::Decimal128(_, 1..) if within(-MAX_DECIMAL_UNITS, MAX_DECIMAL_UNITS) => {
                Ok(Dtype::Float)
            }
            DataType::Decimal128(_, 1..) => Err("a decimal of more than 15 digits"),
            _ if self.has_none && within(-MAX_WHOLE_FLOAT, MAX_WHOLE_FLOAT) => Ok(Dtype::Float),
            _ if self.has_none => Err("both `None` and an integer beyond 2^53"),
            _ if ty.is_integer() => Ok(Dtype::Int {
                signed: ty.is_signed_integer(),
                bytes: ty.primitive_width().expect("an integer has a width"),
            }),
            _ if within(i64::MIN.into(), i64::MAX.into()) => {
                Ok(Dtype::Int { signed: true, bytes: 8 })
            }
            _ if within(0, u64::MAX.into()) => Ok(Dtype::Int { signed: false, bytes: 8 }),
            _ => Err("integers of more than 64 bits"),
        }
    }
}

/// A NumPy type. It displays as a header names it.
#[derive(Clone, Copy)]
pub(super) enum Dtype {
    Bool,
    Int {
        signed: bool,
        bytes: usize,
    },
    Single,
    Float,
    Time,
    TimeMicros,
    /// Of so many characters.
    Text(usize),
}

impl Dtype {
    /// Appends a value of the column that this type was chosen for. `None` is NaN or NaT.
    pub fn append(self, value: Option<Value>, row: &mut Vec<u8>) {
        match (self, value) {
            (Dtype::Bool, Some(Value::Exact(truth, _))) => row.push(truth as u8),
            (Dtype::Int { bytes, .. }, Some(Value::Exact(number, _))) => {
                row.extend(&number.to_le_bytes()[..bytes]);
            }
            // Both operands are exact, so the quotient is the float that is nearest to the decimal.
            (Dtype::Float, Some(Value::Exact(units, places))) => {
                row.extend((units as f64 / 10u64.pow(places) as f64).to_le_bytes());
            }
            (Dtype::Float, Some(Value::Float(number))) => row.extend(number.to_le_bytes()),
            (Dtype::Float, None) => row.extend(f64::NAN.to_le_bytes()),
            (Dtype::Single, Some(Value::Float(number))) => {
                row.extend((number as f32).to_le_bytes())
            }
            (Dtype::Single, None) => row.extend(f32::NAN.to_le_bytes()),
            (Dtype::Time, Some(Value::Exact(micros, _))) => {
                row.extend((micros as i64 / MICROS_PER_SECOND).to_le_bytes());
            }
            (Dtype::TimeMicros, Some(Value::Exact(micros, _))) => {
                row.extend((micros as i64).to_le_bytes());
            }
            (Dtype::Time | Dtype::TimeMicros, None) => row.extend(NOT_A_TIME.to_le_bytes()),
            (Dtype::Text(characters), Some(Value::Text(text))) => {
                let end = row.len() + characters * size_of::<u32>();
                row.extend(text.chars().flat_map(|it| u32::from(it).to_le_bytes()));
                row.resize(end, 0);
            }
            _ => unreachable!("the survey chose a type that holds every value"),
        }
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Dtype::Bool => write!(f, "|b1"),
            Dtype::Int { signed, bytes } => {
                let order = if bytes == 1 { '|' } else { '<' };
                write!(f, "{order}{}{bytes}", if signed { 'i' } else { 'u' })
            }
            Dtype::Single => write!(f, "<f4"),
            Dtype::Float => write!(f, "<f8"),
            Dtype::Time => write!(f, "<M8[s]"),
            Dtype::TimeMicros => write!(f, "<M8[us]"),
            Dtype::Text(characters) => write!(f, "<U{characters}"),
        }
    }
}
