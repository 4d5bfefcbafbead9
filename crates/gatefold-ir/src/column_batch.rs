//! A table's rows held by column, and their conversion to and from packed rows.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

use crate::text::{TextList, TextRows};
use crate::{Field, Layout, Origin, Records, Type};

/// How the leaves of a run of records lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    /// One record after another, as in [`Records`].
    Packed,
    /// One leaf after another, as in a [`ColumnBatch`].
    Columns,
}

/// Part of one file, in the arrangement that cost its reader least.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MapInput {
    /// Text, bases, bytes or packed rows.
    Packed(Records),
    /// Rows of a table.
    Columns(ColumnBatch),
}

impl MapInput {
    /// The origin of its first record.
    pub fn start_mut(&mut self) -> &mut Origin {
        match self {
            MapInput::Packed(records) => &mut records.start,
            MapInput::Columns(batch) => &mut batch.start,
        }
    }

    /// The stream that a worker takes.
    pub fn into_records(self) -> Records {
        match self {
            MapInput::Packed(records) => records,
            MapInput::Columns(batch) => batch.pack(),
        }
    }
}

impl From<Records> for MapInput {
    fn from(records: Records) -> MapInput {
        MapInput::Packed(records)
    }
}

/// Some rows of a table, usually a few thousand, with one column for each leaf of the job's record.
///
/// So an `Option` has a column for its flag, and a long `Text` one for each 16 bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnBatch {
    /// The origin of the first row. Only `input` is set unless the job asks for origins.
    pub start: Origin,
    /// Set if its rows have texts of any length. Its columns are then those of [`TextRows::leaves`].
    pub text_rows: Option<Arc<TextRows>>,
    rows: usize,
    columns: Vec<LeafColumn>,
}

/// The values of one leaf.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeafColumn {
    /// The leaf's type.
    pub ty: Type,
    /// A little-endian bit pattern of [`Type::native_bytes`] for each row, at any alignment. Bits
    /// beyond the type's width are zero. The memory is shared, and may be a decoder's own buffer.
    pub bytes: Bytes,
    /// For a `Str` field, the texts that its values number.
    pub texts: Option<Arc<TextList>>,
}

impl LeafColumn {
    /// A column of plain integers.
    pub fn new(ty: Type, bytes: impl Into<Bytes>) -> LeafColumn {
        LeafColumn { ty, bytes: bytes.into(), texts: None }
    }

    /// The bit pattern in one row.
    #[inline]
    pub fn get(&self, row: usize) -> u128 {
        let bytes = self.ty.native_bytes();
        Field { offset: row * bytes, bytes, ty: self.ty }.read(&self.bytes)
    }
}

impl ColumnBatch {
    /// Joins columns, which must each have exactly this many rows.
    pub fn new(rows: usize, columns: Vec<LeafColumn>) -> ColumnBatch {
        let is_whole = |column: &LeafColumn| column.bytes.len() == rows * column.ty.native_bytes();
        assert!(columns.iter().all(is_whole), "a column does not have {rows} rows");
        ColumnBatch { start: Origin::default(), text_rows: None, rows, columns }
    }

    /// How many rows it has.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Its columns, in the order of the record's leaves.
    pub fn columns(&self) -> &[LeafColumn] {
        &self.columns
    }

    /// Replaces a column by another of as many rows.
    pub fn set_column(&mut self, leaf: usize, column: LeafColumn) {
        assert_eq!(column.bytes.len(), self.rows * column.ty.native_bytes());
        self.columns[leaf] = column;
    }

    /// The same rows for a consumer that takes a stream: in the packed layout of their leaves, or as
    /// [`TextRows`] are sent.
    pub fn pack(&self) -> Records {
        if let Some(text_rows) = &self.text_rows {
            return text_rows.pack(self);
        }
        let layout = Layout::packed(&Vec::from_iter(self.columns.iter().map(|column| column.ty)));
        let mut bytes = vec![0; self.rows * layout.bytes];
        for tile in tiles(self.rows, &layout) {
            for (column, field) in self.columns.iter().zip(&layout.fields) {
                let size = column.ty.native_bytes();
                let from = (&column.bytes[tile.start * size..], size);
                let to = (&mut bytes[tile.start * layout.bytes + field.offset..], layout.bytes);
                copy_values(tile.len(), field.bytes, from, to);
            }
        }
        Records { bytes, start: self.start, ..Records::default() }
    }

    /// The columns of packed rows that have these leaves.
    pub fn unpack(records: &Records, leaves: &[Type]) -> ColumnBatch {
        let layout = Layout::packed(leaves);
        let rows = records.bytes.len().checked_div(layout.bytes).unwrap_or(0);
        let mut columns = Vec::from_iter(leaves.iter().map(|ty| vec![0; rows * ty.native_bytes()]));
        for tile in tiles(rows, &layout) {
            for (column, field) in columns.iter_mut().zip(&layout.fields) {
                let size = field.ty.native_bytes();
                let from =
                    (&records.bytes[tile.start * layout.bytes + field.offset..], layout.bytes);
                copy_values(
                    tile.len(),
                    field.bytes,
                    from,
                    (&mut column[tile.start * size..], size),
                );
            }
        }
        let column = |(&ty, bytes): (_, Vec<u8>)| LeafColumn::new(ty, bytes);
        let columns = leaves.iter().zip(columns).map(column).collect();
        ColumnBatch { start: records.start, text_rows: None, rows, columns }
    }
}

/// Divides rows into groups whose packed bytes stay in the nearest cache while each column visits them.
fn tiles(rows: usize, layout: &Layout) -> impl Iterator<Item = Range<usize>> {
    const TILE_BYTES: usize = 16 << 10;
    /// Long rows can all fall in one set of the cache, which holds about this many lines.
    const MIN_TILE_ROWS: usize = 8;
    let step = (TILE_BYTES / layout.bytes.max(1)).max(MIN_TILE_ROWS);
    (0..rows).step_by(step).map(move |first| first..rows.min(first + step))
}

/// Copies `count` values of `size` bytes. Each side comes with the distance from one value to the next.
#[inline]
fn copy_values(count: usize, size: usize, from: (&[u8], usize), to: (&mut [u8], usize)) {
    #[inline]
    fn copy<const SIZE: usize>(count: usize, from: (&[u8], usize), to: (&mut [u8], usize)) {
        for at in 0..count {
            let (source, target) = (at * from.1, at * to.1);
            to.0[target..target + SIZE].copy_from_slice(&from.0[source..source + SIZE]);
        }
    }
    // A copy of constant size is a move or two, where any other is a call.
    macro_rules! by_size {
        ($($size:literal)*) => {
            match size {
                $($size => copy::<$size>(count, from, to),)*
                _ => unreachable!("a leaf has 1 to 16 bytes"),
            }
        };
    }
    by_size!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16)
}

#[test]
fn packing_gives_the_stream_layout_and_unpacking_undoes_it() {
    let mut random = fastrand::Rng::with_seed(1);
    let leaves = Vec::from_iter((1..=128).map(|bits| Type { bits, signed: bits % 3 == 0 }));
    let layout = Layout::packed(&leaves);
    for rows in [0, 1, 40] {
        let mut row = |_| Vec::from_iter(leaves.iter().map(|ty| random.u128(..) & ty.mask()));
        let patterns = Vec::from_iter((0..rows).map(&mut row));
        let mut bytes = vec![0; rows * layout.bytes];
        for (record, row) in bytes.chunks_mut(layout.bytes).zip(&patterns) {
            layout.write(record, row.iter().copied());
        }
        let start = Origin { input: 2, row: 9, offset: 0 };
        let records = Records { bytes, start, ..Records::default() };

        let batch = ColumnBatch::unpack(&records, &leaves);
        let row = |at| Vec::from_iter(batch.columns().iter().map(|column| column.get(at)));
        assert_eq!(Vec::from_iter((0..batch.rows()).map(row)), patterns);
        assert_eq!(batch.pack(), records);
    }
}
