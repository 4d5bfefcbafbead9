//! The job language's types, and how each flattens into leaves.
//!
//! Shared references are erased: nothing can change while it is borrowed, so a copy is the same.

use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use gatefold_ir::float::FloatFormat;
use gatefold_ir::{MICROS_PER_SECOND, PatternShape, Splitter, Type, text_leaves, word};

use crate::enums::Enum;

/// The one leaf of a `Decimal` or a `Timestamp`.
pub(crate) const UNITS: Type = Type::signed(64);
/// The one leaf of a `Table` or a `Map`. No other value has this type, so the number shares no
/// constant with the job's own code, whose nodes then keep the order that a board project stores.
const TABLE_NUMBER: Type = Type::signed(7);
/// The first and last `Timestamp`: the years 0 to 9999.
pub(crate) const SECONDS: [i64; 2] = [-62_167_219_200, 253_402_300_799];
/// The first and last `TimestampMicros`.
pub(crate) const MICROS: [i64; 2] =
    [SECONDS[0] * MICROS_PER_SECOND, (SECONDS[1] + 1) * MICROS_PER_SECOND - 1];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ty {
    Int(Type),
    /// `usize` or `isize`: 64 bits on every back end.
    Size(Type),
    Float(FloatFormat),
    Bool,
    Array(Rc<Ty>, usize),
    Tuple(Rc<[Ty]>),
    Struct(Rc<Struct>),
    Enum(Rc<Enum>),
    /// A truth value, then the payload, which is all zeros in `None`.
    Option(Rc<Ty>),
    /// `Text<N>`, whose argument is a [`Ty::Length`].
    Text(Rc<Ty>),
    /// `Decimal<PLACES>`, whose argument is a [`Ty::Length`].
    Decimal(Rc<Ty>),
    Length(usize),
    Timestamp,
    TimestampMicros,
    Word,
    /// `Str` or `Line`. Its leaf says which text it is: see [`crate::probes`].
    LongText,
    /// `Emit<K, V>`, whose argument is the tuple `(K, V)`.
    Emit(Rc<Ty>),
    /// `Rows<R>`.
    Rows(Rc<Ty>),
    Kmer(u32),
    /// `Window<N>`, whose leaves are its bytes and then their number.
    Window(usize),
    /// `Match<WIDTH, N>`, whose leaves are its pattern's number and length, and then its window's.
    Match(PatternShape),
    /// A `Map` if it has a key type, or else a `Table`, with its row type and any capacity. Its
    /// leaf is its number among the job's tables, whose contents are read by loads.
    Table(Option<Rc<Ty>>, Rc<Ty>, Option<usize>),
    /// A string literal, held as its number among the program's strings.
    Str,
    /// Not yet inferred.
    Unknown(usize),
}

#[derive(Debug, PartialEq)]
pub(crate) struct Struct {
    pub name: String,
    pub field_names: Vec<String>,
    pub fields: Vec<Ty>,
    /// Distinguishes the prelude's `Pixel`, `Origin` or `Read` from a job's own struct of that name.
    pub in_prelude: bool,
}

impl Ty {
    pub const U8: Ty = Ty::Int(Type::U8);
    pub const U32: Ty = Ty::Int(Type::U32);
    pub const U64: Ty = Ty::Int(Type::unsigned(64));
    pub const I64: Ty = Ty::Int(UNITS);
    pub const USIZE: Ty = Ty::Size(Type::unsigned(64));

    pub fn unit() -> Ty {
        Ty::Tuple(Rc::new([]))
    }

    pub fn text(bytes: usize) -> Ty {
        Ty::Text(Rc::new(Ty::Length(bytes)))
    }

    pub fn pixel() -> Ty {
        Ty::prelude_struct("Pixel", [("red", Ty::U8), ("green", Ty::U8), ("blue", Ty::U8)])
    }

    pub fn origin() -> Ty {
        Ty::prelude_struct("Origin", [("input", Ty::U32), ("row", Ty::U64), ("offset", Ty::U64)])
    }

    pub fn prelude_struct(name: &str, fields: [(&str, Ty); 3]) -> Ty {
        let (field_names, fields) =
            fields.into_iter().map(|(name, ty)| (name.to_owned(), ty)).unzip();
        Ty::Struct(Rc::new(Struct { name: name.to_owned(), field_names, fields, in_prelude: true }))
    }

    /// Whether the type is a scalar that a column can hold.
    pub fn is_scalar(&self) -> bool {
        matches!(self, Ty::Int(_) | Ty::Size(_) | Ty::Bool | Ty::Text(_) | Ty::Kmer(_))
            || matches!(self, Ty::Float(_) | Ty::Decimal(_) | Ty::Timestamp | Ty::Enum(_))
            || matches!(self, Ty::TimestampMicros | Ty::LongText)
    }

    /// Whether it is a float, or has one inside.
    pub fn has_float(&self) -> bool {
        match self {
            Ty::Array(element, _) => element.has_float(),
            _ => matches!(self, Ty::Float(_)) || self.parts().into_iter().any(Ty::has_float),
        }
    }

    /// Whether one column of an input can hold the type: a scalar, or an `Option` of one.
    pub fn is_cell(&self) -> bool {
        self.is_scalar() || matches!(self, Ty::Option(payload) if payload.is_scalar())
    }

    /// The leaves of the `Str`s in it.
    pub fn long_texts(&self) -> Vec<usize> {
        let texts = self.atoms().into_iter().filter(|(atom, _)| **atom == Ty::LongText);
        texts.map(|(_, at)| at.start).collect()
    }

    /// A `Decimal`'s places, once they are known.
    pub fn places(&self) -> Option<u32> {
        let Ty::Decimal(places) = self else { return None };
        let Ty::Length(places) = **places else { return None };
        Some(places as u32)
    }

    /// A `Table`'s row, or a `Map`'s key and value.
    pub fn table_row(&self) -> Option<Ty> {
        match self {
            Ty::Table(Some(key), value, _) => {
                Some(Ty::Tuple([key, value].map(|ty| Ty::clone(ty)).into()))
            }
            Ty::Table(None, row, _) => Some(Ty::clone(row)),
            _ => None,
        }
    }

    /// The integer type with a name such as `u32`.
    pub fn integer_named(name: &str) -> Option<Ty> {
        let (sign, width) =
            name.split_at_checked(1).filter(|(sign, _)| ["u", "i"].contains(sign))?;
        let of = |bits| Type { bits, signed: sign == "i" };
        match width {
            "size" => Some(Ty::Size(of(64))),
            "8" | "16" | "32" | "64" | "128" => Some(Ty::Int(of(width.parse().ok()?))),
            _ => None,
        }
    }

    /// The type with the name `f32` or `f64`.
    pub fn float_named(name: &str) -> Option<Ty> {
        match name {
            "f32" => Some(Ty::Float(FloatFormat::Single)),
            "f64" => Some(Ty::Float(FloatFormat::Double)),
            _ => None,
        }
    }

    pub fn integer(&self) -> Option<Type> {
        match *self {
            Ty::Int(ty) | Ty::Size(ty) => Some(ty),
            _ => None,
        }
    }

    /// How many bytes of a `Text` or a `Word` a job can see.
    pub fn visible_bytes(&self) -> Option<usize> {
        match self {
            Ty::Word => Some(word::HEAD_BYTES),
            Ty::Text(length) => match **length {
                Ty::Length(bytes) => Some(bytes),
                _ => Some(0),
            },
            _ => None,
        }
    }

    /// The types of its fields or elements, or of its payload, in order.
    pub fn parts(&self) -> Vec<&Ty> {
        match self {
            Ty::Array(element, count) => vec![element; *count],
            Ty::Tuple(fields) => fields.iter().collect(),
            Ty::Struct(item) => item.fields.iter().collect(),
            Ty::Option(payload) => vec![&Ty::Bool, payload],
            _ => Vec::new(),
        }
    }

    /// Each part's type, and where its leaves lie.
    pub fn placed_parts(&self) -> Vec<(&Ty, Range<usize>)> {
        let mut end = 0;
        let place = |part| {
            let start = end;
            end += Ty::leaves(part).len();
            (part, start..end)
        };
        self.parts().into_iter().map(place).collect()
    }

    /// The integers, truth values, texts, words and strings in it, each with its leaves.
    pub fn atoms(&self) -> Vec<(&Ty, Range<usize>)> {
        if !matches!(self, Ty::Array(..) | Ty::Tuple(_) | Ty::Struct(_) | Ty::Option(_)) {
            return vec![(self, 0..self.leaves().len())];
        }
        let mut atoms = Vec::new();
        for (part, Range { start, .. }) in self.placed_parts() {
            atoms.extend(
                part.atoms().into_iter().map(|(ty, at)| (ty, start + at.start..start + at.end)),
            );
        }
        atoms
    }

    /// The type and all those inside it, each with its leaves.
    pub fn nested(&self) -> Vec<(&Ty, Range<usize>)> {
        let (mut all, mut next) = (vec![(self, 0..self.leaves().len())], 0);
        while let Some((ty, Range { start, .. })) = all.get(next).cloned() {
            let parts = ty.placed_parts().into_iter();
            all.extend(parts.map(|(part, at)| (part, start + at.start..start + at.end)));
            next += 1;
        }
        all
    }

    pub fn leaves(&self) -> Vec<Type> {
        match self {
            Ty::Int(ty) | Ty::Size(ty) => vec![*ty],
            Ty::Float(format) => vec![format.leaf()],
            Ty::Bool => vec![Type::BOOL],
            Ty::Str | Ty::LongText => vec![Type::U32],
            Ty::Enum(item) => vec![item.leaf],
            Ty::Table(..) => vec![TABLE_NUMBER],
            Ty::Decimal(_) | Ty::Timestamp | Ty::TimestampMicros => vec![UNITS],
            Ty::Word => word::RECORD.to_vec(),
            Ty::Kmer(k) => Splitter::Kmers(*k).record(),
            Ty::Window(bytes) => Splitter::Windows(*bytes).record(),
            Ty::Match(shape) => Splitter::Matches(*shape).record(),
            Ty::Text(_) => text_leaves(self.visible_bytes().unwrap_or(0)),
            Ty::Array(element, count) => element.leaves().repeat(*count),
            _ => self.parts().into_iter().flat_map(Ty::leaves).collect(),
        }
    }

    /// The leaves of its default value, which are zeros but for enums.
    pub fn default_patterns(&self) -> Vec<u128> {
        match self {
            Ty::Enum(item) => vec![item.default],
            Ty::Array(element, count) => element.default_patterns().repeat(*count),
            Ty::Tuple(_) | Ty::Struct(_) => {
                self.parts().into_iter().flat_map(Ty::default_patterns).collect()
            }
            _ => vec![0; self.leaves().len()],
        }
    }

    /// How deeply types are nested in this one.
    pub fn depth(&self) -> usize {
        1 + match self {
            Ty::Array(inner, _) | Ty::Emit(inner) | Ty::Table(_, inner, _) => inner.depth(),
            Ty::Rows(row) => row.depth(),
            _ => self.parts().into_iter().map(Ty::depth).max().unwrap_or(0),
        }
    }

    /// An estimate of the number of leaves, which is never zero and is computed without listing
    /// them.
    pub fn weight(&self) -> usize {
        match self {
            Ty::Array(element, count) => element.weight().saturating_mul((*count).max(1)),
            Ty::Emit(inner) | Ty::Rows(inner) => inner.weight(),
            Ty::Window(bytes) => *bytes,
            Ty::Match(shape) => shape.width + PatternShape::LEAVES.len(),
            _ => self.parts().into_iter().map(Ty::weight).fold(0, usize::saturating_add).max(1),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list =
            |ty: &Ty| ty.parts().iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Ty::Int(ty) => write!(f, "{ty}"),
            Ty::Size(ty) => f.write_str(if ty.signed { "isize" } else { "usize" }),
            Ty::Float(format) => write!(f, "{format}"),
            Ty::Bool => f.write_str("bool"),
            Ty::Array(element, count) => write!(f, "[{element}; {count}]"),
            Ty::Tuple(fields) if fields.len() == 1 => write!(f, "({},)", fields[0]),
            Ty::Tuple(_) => write!(f, "({})", list(self)),
            Ty::Struct(item) => f.write_str(&item.name),
            Ty::Enum(item) => f.write_str(&item.names.name),
            Ty::Option(payload) => write!(f, "Option<{payload}>"),
            Ty::Text(length) => write!(f, "Text<{length}>"),
            Ty::Decimal(places) => write!(f, "Decimal<{places}>"),
            Ty::Timestamp => f.write_str("Timestamp"),
            Ty::TimestampMicros => f.write_str("TimestampMicros"),
            Ty::Length(bytes) => write!(f, "{bytes}"),
            Ty::LongText => f.write_str("Str"),
            Ty::Word => f.write_str("Word"),
            Ty::Emit(pair) => write!(f, "Emit<{}>", list(pair)),
            Ty::Rows(row) => write!(f, "Rows<{row}>"),
            Ty::Kmer(k) => write!(f, "Kmer<{k}>"),
            Ty::Window(bytes) => write!(f, "Window<{bytes}>"),
            Ty::Match(PatternShape { width, capacity }) => write!(f, "Match<{width}, {capacity}>"),
            Ty::Table(key, row, capacity) => {
                let capacity = capacity.map(|rows| format!(", {rows}")).unwrap_or_default();
                match key {
                    None => write!(f, "Table<{row}{capacity}>"),
                    Some(key) => write!(f, "Map<{key}, {row}{capacity}>"),
                }
            }
            Ty::Str => f.write_str("&str"),
            Ty::Unknown(_) => f.write_str("_"),
        }
    }
}
