//! The types of random jobs, and numbers for them.

use std::fmt;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub struct Int {
    pub name: &'static str,
    pub bits: u32,
    pub signed: bool,
}

const fn int(name: &'static str, bits: u32) -> Int {
    Int { name, bits, signed: name.as_bytes()[0] == b'i' }
}

pub const U8: Int = int("u8", 8);
pub const U32: Int = int("u32", 32);
pub const USIZE: Int = int("usize", 64);
pub const INTS: [Int; 12] = [
    U8,
    int("i8", 8),
    int("u16", 16),
    int("i16", 16),
    U32,
    int("i32", 32),
    int("u64", 64),
    int("i64", 64),
    USIZE,
    int("isize", 64),
    int("u128", 128),
    int("i128", 128),
];

impl Int {
    /// The type of the same width and the other signedness.
    pub fn twin(self) -> Int {
        INTS[INTS.iter().position(|&int| int == self).unwrap() ^ 1]
    }

    /// The low bits of `pattern` as a number of this type.
    pub fn show(self, pattern: u128) -> String {
        let spare = 128 - self.bits;
        match self.signed {
            true => (((pattern << spare) as i128) >> spare).to_string(),
            false => ((pattern << spare) >> spare).to_string(),
        }
    }

    /// A number that is small, or with chance `wild` is anything, most often at some edge.
    pub fn number(self, rng: &mut Rng, wild: f32) -> String {
        let near = rng.i8(-1..=1) as u128;
        self.show(match rng.u8(..7) {
            _ if rng.f32() >= wild => rng.i8(if self.signed { -5..9 } else { 0..12 }) as u128,
            0 => near,
            1 | 2 => (1u128 << (self.bits - 1)).wrapping_add(near),
            3 => (1u128 << rng.u32(..self.bits)).wrapping_add(near),
            4 => (rng.i128(..) >> (128 - rng.u32(1..=self.bits))) as u128,
            _ => rng.u128(..),
        })
    }

    /// Two small or extreme numbers, the first below the second.
    pub fn ordered_pair(self, rng: &mut Rng) -> (String, String) {
        let low = rng.i128(if self.signed { -20..20 } else { 0..20 });
        let highest = u128::MAX >> (128 - self.bits + u32::from(self.signed));
        let high = if rng.u8(..4) == 0 { highest - 1 } else { (low + rng.i128(1..90)) as u128 };
        (self.show(low as u128), self.show(high))
    }
}

#[derive(Clone, PartialEq)]
pub enum Ty {
    Int(Int),
    /// Of this many bits. It is never inside a struct, which derives `Ord`.
    Float(u32),
    Bool,
    /// The name of an enum, whose variants are `A`, `B` and `C`.
    Enum(String),
    Text(usize),
    Array(Box<Ty>, usize),
    Tuple(Vec<Ty>),
    Option(Box<Ty>),
    /// A name, and the types of the fields `f0`, `f1` and so on.
    Struct(String, Vec<Ty>),
}

impl Ty {
    /// The names of the columns that a key or value of this type prints as.
    pub fn columns(&self, name: &str) -> Vec<String> {
        let nested = |parts: &[Ty], prefix: &str| -> Vec<String> {
            let named = |(at, part): (usize, &Ty)| part.columns(&format!("{name}_{prefix}{at}"));
            parts.iter().enumerate().flat_map(named).collect()
        };
        match self {
            Ty::Int(_) | Ty::Float(_) | Ty::Bool | Ty::Enum(_) | Ty::Text(_) => {
                vec![name.to_owned()]
            }
            Ty::Option(payload) => payload.columns(name),
            Ty::Array(element, length) => nested(&vec![(**element).clone(); *length], ""),
            Ty::Tuple(parts) => nested(parts, ""),
            Ty::Struct(_, fields) => nested(fields, "f"),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Ty::Int(int) => f.write_str(int.name),
            Ty::Float(bits) => write!(f, "f{bits}"),
            Ty::Bool => f.write_str("bool"),
            Ty::Text(bytes) => write!(f, "Text<{bytes}>"),
            Ty::Array(element, length) => write!(f, "[{element}; {length}]"),
            Ty::Tuple(parts) => write!(f, "({})", list(parts, Ty::to_string)),
            Ty::Option(payload) => write!(f, "Option<{payload}>"),
            Ty::Enum(name) | Ty::Struct(name, _) => f.write_str(name),
        }
    }
}

/// Each item as text, with commas between.
pub fn list<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

/// Lower-case ASCII of at most `bytes` bytes. Samples often share a prefix, and lengths crowd 16.
pub fn text(rng: &mut Rng, bytes: usize) -> String {
    const STEMS: [&str; 4] = ["the", "a", "abcdefghijklmnopqrstuvwxyzabcdefghijklmn", "zzzzzzzzz"];
    let length = [1, 2, 3, 3, 4, 7, 8, 9, 15, 16, 17, 32, 33, 300][rng.usize(..14)].min(bytes);
    let mut text: String = STEMS[rng.usize(..4)].chars().cycle().take(length).collect();
    if rng.u8(..3) == 0 {
        text.pop();
        text.push(rng.lowercase());
    }
    text
}
