//! Whole columns of a block, in the forms that can be converted in bulk.

use std::collections::HashMap;
use std::sync::Mutex;

use arrow_buffer::{BooleanBuffer, NullBuffer};
use bytes::Bytes;
use gatefold_ir::{LeafColumn, Type};

use super::cell::Cell;

/// A block that can be read one column at a time.
pub(super) trait Columns {
    /// The cell that [`Block::rows`](super::block::Block::rows) gives at this position and row.
    fn cell(&self, position: usize, row: usize) -> Cell<'_>;

    /// All the values at a position, if their type can be converted in bulk.
    fn array(&self, position: usize) -> Option<Array<'_>>;
}

#[derive(Clone, Copy)]
pub(super) struct Array<'a> {
    pub(super) values: ArrayValues<'a>,
    /// Which rows are null, if any is. Their values mean nothing.
    pub(super) nulls: Option<&'a NullBuffer>,
}

#[derive(Clone, Copy)]
pub(super) enum ArrayValues<'a> {
    Primitives(Primitives<'a>),
    Bools(&'a BooleanBuffer),
    /// Arrow's string views. One of up to 12 bytes has its length in 32 bits, and then its text.
    Views(&'a [u128]),
    /// Every row has the same cell.
    Constant,
    Coded(Coded<'a>),
    Written(WrittenColumn<'a>),
}

/// Each row's position in a dictionary of distinct values, which other blocks may share.
#[derive(Clone, Copy)]
pub(super) struct Coded<'a> {
    /// All lie within the dictionary, even those of nulls.
    pub(super) codes: &'a [u32],
    /// The dictionary, as the one column of a block.
    pub(super) distinct: &'a dyn Columns,
    pub(super) distinct_count: usize,
    pub(super) converted: &'a Conversions,
}

/// What a dictionary has been converted to for each field, by the field's first leaf; or none if it
/// could not be.
pub(super) type Conversions = Mutex<HashMap<usize, Option<Converted>>>;

/// The leaves of one field, and the rows in which it has no value, if any. Their leaves are zeros.
#[derive(Clone)]
pub(super) struct Converted {
    pub(super) leaves: Vec<LeafColumn>,
    pub(super) nulls: Option<NullBuffer>,
}

/// The fields at one position in the rows of a delimited text.
#[derive(Clone, Copy)]
pub(super) struct WrittenColumn<'a> {
    pub(super) text: &'a [u8],
    /// Where the text's fields start, from this column's first on.
    pub(super) starts: &'a [u32],
    /// For each row, the index in `starts` of its field, and the same for the line after it.
    pub(super) rows: &'a [[u32; 2]],
}

/// Little-endian numbers at equal distances in a buffer.
#[derive(Clone, Copy)]
pub(super) struct Primitives<'a> {
    pub(super) ty: Primitive,
    pub(super) buffer: &'a Bytes,
    /// Where the first one starts.
    pub(super) offset: usize,
    /// How far one starts after another.
    pub(super) stride: usize,
}

/// The type of a number of fixed size.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Primitive {
    /// One of Rust's integer types.
    Integer(Type, Unit),
    Single,
    Double,
}

/// What an integer counts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    /// The last of this many decimal places.
    Places(i32),
    /// Days since 1970.
    Days,
    /// Ticks since 1970, with this many in a second.
    Ticks(i64),
}

impl Primitive {
    /// A whole number of this type.
    pub(super) fn whole(ty: Type) -> Primitive {
        Primitive::Integer(ty, Unit::Places(0))
    }

    pub(super) fn bytes(self) -> usize {
        match self {
            Primitive::Integer(ty, _) => ty.native_bytes(),
            Primitive::Single => size_of::<f32>(),
            Primitive::Double => size_of::<f64>(),
        }
    }
}

impl Primitives<'_> {
    /// Gives `each` the bytes of one number for each of the `places`, with that place.
    #[inline(always)]
    pub(super) fn for_each<const BYTES: usize, T>(
        self,
        places: impl Iterator<Item = T>,
        each: impl Fn(T, [u8; BYTES]),
    ) {
        let bytes = &self.buffer[self.offset..];
        // The compiler can vectorise only the loop whose stride it knows.
        if self.stride == BYTES {
            for (place, &number) in places.zip(bytes.as_chunks().0) {
                each(place, number);
            }
        } else {
            for (place, rest) in places.zip(bytes.chunks(self.stride)) {
                each(place, *rest.first_chunk().expect("the buffer holds every row"));
            }
        }
    }
}
