//! One cell, and how it is formatted.

use std::fmt::{Display, LowerExp};
use std::io::Write;

use gatefold_ir::MICROS_PER_SECOND;
use gatefold_stock::Datum;

use crate::spelling::{write_decimal, write_time};

/// The letters of the four bases in each byte.
const BASES: [[u8; 4]; 256] = {
    let (mut table, mut at) = ([[0; 4]; 256], 0);
    while at < 256 * 4 {
        table[at / 4][at % 4] = b"ACGT"[(at / 4) >> (6 - at % 4 * 2) & 3];
        at += 1;
    }
    table
};

/// The digits of each number below 1,000, and in the last byte how many they are.
static SMALL_NUMBERS: [[u8; 4]; 1000] = {
    let (mut table, mut number) = ([[0; 4]; 1000], 0);
    while number < table.len() {
        let (mut digits, last) =
            (if number < 10 { [0; 4] } else { table[number / 10] }, number % 10);
        digits[digits[3] as usize] = b'0' + last as u8;
        digits[3] += 1;
        table[number] = digits;
        number += 1;
    }
    table
};

/// The room that a k-mer or a number of 64 bits is spelled in.
pub(super) const SPELLING_BYTES: usize = 32;

/// One value of a row.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Cell<'a> {
    /// A `None`, or a figure that is not defined.
    Empty,
    /// A `bool`.
    Bool(bool),
    /// A signed integer.
    Signed(i128),
    /// An unsigned integer.
    Unsigned(u128),
    /// A number that a stock job computed.
    Real(f64),
    /// A job's `f32`.
    Single(f32),
    /// A job's `f64`.
    Double(f64),
    /// Its units, and its places.
    Decimal(i64, u32),
    /// Seconds since 1970.
    Time(i64),
    /// Microseconds since 1970.
    TimeMicros(i64),
    /// Its bits, and how many bases they are.
    Kmer(u128, u32),
    /// Text, in which a job may have cut a character.
    Text(&'a [u8]),
}

impl<'a> From<&'a Datum> for Cell<'a> {
    fn from(datum: &'a Datum) -> Self {
        match datum {
            Datum::Empty => Cell::Empty,
            Datum::Int(number) => Cell::Signed(*number),
            Datum::Real(number) => Cell::Real(*number),
            Datum::Text(text) => Cell::Text(text.as_bytes()),
        }
    }
}

impl Cell<'_> {
    /// Its value, if it is an integer or a real number.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Cell::Signed(number) => Some(number as f64),
            Cell::Unsigned(number) => Some(number as f64),
            Cell::Real(number) | Cell::Double(number) => Some(number),
            Cell::Single(number) => Some(number.into()),
            _ => None,
        }
    }

    /// The cell as text, with nothing quoted or escaped.
    pub fn plain(&self) -> String {
        let mut text = Vec::new();
        self.write(&mut text, |bytes, out| out.extend_from_slice(bytes));
        decode(&text)
    }

    /// The cell as a JSON value.
    pub fn json(&self) -> String {
        let mut text = Vec::new();
        self.write_json(&mut text);
        decode(&text)
    }

    /// Appends the cell as a JSON value. Numbers are formatted here, so that 128 bits stay whole.
    pub(super) fn write_json(self, out: &mut Vec<u8>) {
        match self {
            Cell::Empty => out.extend_from_slice(b"null"),
            // JSON has no number for an infinity or a NaN.
            _ if matches!(self, Cell::Time(_) | Cell::TimeMicros(_) | Cell::Kmer(..))
                || self.number().is_some_and(|it| !it.is_finite()) =>
            {
                out.push(b'"');
                self.write(out, json_text);
                out.push(b'"');
            }
            _ => self.write(out, json_text),
        }
    }

    /// Appends the cell. Only users' text can need quotes or escapes, so it goes to `write_text`.
    #[inline(always)]
    pub(super) fn write(self, out: &mut Vec<u8>, write_text: impl FnOnce(&[u8], &mut Vec<u8>)) {
        match self {
            Cell::Unsigned(digit @ ..10) => out.push(b'0' + digit as u8),
            Cell::Kmer(bits, bases @ ..=32) => write_bases(bits as u64, bases, out),
            Cell::Kmer(bits, bases) => {
                write_bases((bits >> u64::BITS) as u64, bases - 32, out);
                write_bases(bits as u64, 32, out);
            }
            Cell::Decimal(units, places) => write_decimal(units, places, out),
            Cell::Time(seconds) => write_time(seconds, None, out),
            Cell::TimeMicros(micros) => {
                let fraction = micros.rem_euclid(MICROS_PER_SECOND) as u32;
                write_time(micros.div_euclid(MICROS_PER_SECOND), Some(fraction), out);
            }
            Cell::Text(bytes) => write_text(bytes, out),
            _ => self.write_value(out).expect("a vector takes every byte"),
        }
    }

    fn write_value(&self, out: &mut Vec<u8>) -> std::io::Result<()> {
        match *self {
            Cell::Empty => Ok(()),
            Cell::Bool(truth) => write!(out, "{truth}"),
            Cell::Signed(number) => out.write_all(itoa::Buffer::new().format(number).as_bytes()),
            Cell::Unsigned(number) => out.write_all(itoa::Buffer::new().format(number).as_bytes()),
            Cell::Real(0.0) => write!(out, "0"),
            Cell::Real(number) | Cell::Double(number) => write_float(number, out),
            Cell::Single(number) => write_float(number, out),
            Cell::Decimal(..)
            | Cell::Time(_)
            | Cell::TimeMicros(_)
            | Cell::Kmer(..)
            | Cell::Text(_) => {
                unreachable!("`write` spells these itself")
            }
        }
    }
}

/// Writes the fewest digits that give the float back, with an exponent if it is very large or small.
fn write_float(
    number: impl Display + LowerExp + Into<f64> + Copy,
    out: &mut Vec<u8>,
) -> std::io::Result<()> {
    let size = number.into().abs();
    if size == 0.0 || (1e-5..1e16).contains(&size) {
        write!(out, "{number}")
    } else {
        write!(out, "{number:e}")
    }
}

fn write_bases(bits: u64, bases: u32, out: &mut Vec<u8>) {
    let mut letters = [0; SPELLING_BYTES];
    let length = spell_bases(bits, bases, &mut letters);
    out.extend_from_slice(&letters[..length]);
}

/// Writes a k-mer's letters, and returns how many they are. Any more room may be overwritten.
#[inline(always)]
pub(super) fn spell_bases(bits: u64, bases: u32, room: &mut [u8; SPELLING_BYTES]) -> usize {
    let bytes = (bits << (64 - 2 * bases)).to_be_bytes();
    for (at, letters) in room.as_chunks_mut().0.iter_mut().enumerate() {
        if at.is_multiple_of(2) && 4 * at >= bases as usize {
            break;
        }
        *letters = BASES[usize::from(bytes[at])];
    }
    bases as usize
}

/// The same for a number's digits.
#[inline(always)]
pub(super) fn spell_digits(number: u64, room: &mut [u8; SPELLING_BYTES]) -> usize {
    // Counts are mostly small, and a branch on how many digits they have would often be mispredicted.
    if let Some(small) = usize::try_from(number).ok().and_then(|at| SMALL_NUMBERS.get(at)) {
        room[..small.len()].copy_from_slice(small);
        return small[3].into();
    }
    let mut digits = itoa::Buffer::new();
    let digits = digits.format(number).as_bytes();
    room[..digits.len()].copy_from_slice(digits);
    digits.len()
}

fn json_text(bytes: &[u8], out: &mut Vec<u8>) {
    serde_json::to_writer(out, &decode(bytes)).expect("a vector takes every byte");
}

/// The text, with escapes for the bytes of a character that a job has cut.
pub fn decode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    text
}
