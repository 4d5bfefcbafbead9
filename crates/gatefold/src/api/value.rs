//! One cell of a job's results.

use std::fmt;

use gatefold_results::{Cell, decode};

/// One cell of a row. It displays as the command prints it, but with text unescaped.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A job's `None`, or a figure that is not defined.
    Empty,
    /// A `bool`.
    Bool(bool),
    /// An integer of any type.
    Int(i128),
    /// A `u128` that is too large for [`Value::Int`].
    Huge(u128),
    /// A finite number that a stock job computed.
    Real(f64),
    /// A job's `f32`.
    F32(f32),
    /// A job's `f64`.
    F64(f64),
    /// A `Decimal`.
    Decimal {
        /// The number without its point: 1250 for 12.50.
        units: i64,
        /// The digits after the point.
        places: u8,
    },
    /// A `Timestamp`, in seconds since 1970 in UTC.
    Timestamp(i64),
    /// A `TimestampMicros`, in microseconds since 1970 in UTC.
    TimestampMicros(i64),
    /// A `Text`, a `Word`, a `Kmer` or an enum. The bytes of a character that a job has cut are written as
    /// in `\xC3`.
    Text(String),
}

impl Value {
    pub(super) fn of(cell: Cell) -> Value {
        match cell {
            Cell::Empty => Value::Empty,
            Cell::Bool(truth) => Value::Bool(truth),
            Cell::Signed(number) => Value::Int(number),
            Cell::Unsigned(number) => number.try_into().map_or(Value::Huge(number), Value::Int),
            Cell::Real(number) => Value::Real(number),
            Cell::Single(number) => Value::F32(number),
            Cell::Double(number) => Value::F64(number),
            Cell::Decimal(units, places) => Value::Decimal { units, places: places as u8 },
            Cell::Time(seconds) => Value::Timestamp(seconds),
            Cell::TimeMicros(micros) => Value::TimestampMicros(micros),
            Cell::Kmer(..) => Value::Text(cell.plain()),
            Cell::Text(bytes) => Value::Text(decode(bytes)),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cell = match *self {
            Value::Empty => Cell::Empty,
            Value::Bool(truth) => Cell::Bool(truth),
            Value::Int(number) => Cell::Signed(number),
            Value::Huge(number) => Cell::Unsigned(number),
            Value::Real(number) => Cell::Real(number),
            Value::F32(number) => Cell::Single(number),
            Value::F64(number) => Cell::Double(number),
            // No job has so many places, but a caller may make any value.
            Value::Decimal { units, places: places @ 20.. } => {
                return f.pad(&format!("{units}e-{places}"));
            }
            Value::Decimal { units, places } => Cell::Decimal(units, places.into()),
            Value::Timestamp(seconds) => Cell::Time(seconds),
            Value::TimestampMicros(micros) => Cell::TimeMicros(micros),
            Value::Text(ref text) => return f.pad(text),
        };
        f.pad(&cell.plain())
    }
}
