//! A borrowed run of records, which is what one call of `map` takes.

use gatefold_ir::{Arrangement, LeafColumn};

use crate::shape::Shape;

#[derive(Clone, Copy)]
pub(crate) struct Span<'a> {
    pub(crate) leaves: Leaves<'a>,
    pub(crate) count: usize,
    /// What `map` gets for any input that the record lacks: the length of a window.
    pub(crate) window: u16,
}

/// Where a span's records are.
#[derive(Clone, Copy)]
pub(crate) enum Leaves<'a> {
    /// In these bytes, [`Shape::stride`] apart.
    Packed(&'a [u8]),
    /// In these columns, from the row `first` on.
    Columns { columns: &'a [LeafColumn], first: usize },
}

impl<'a> Span<'a> {
    /// All the whole records in these bytes.
    pub(crate) fn packed(bytes: &'a [u8], shape: &Shape) -> Span<'a> {
        let count =
            bytes.len().checked_sub(shape.record.bytes).map_or(0, |rest| rest / shape.stride + 1);
        Span { leaves: Leaves::Packed(bytes), count, window: shape.record.bytes as u16 }
    }

    /// The first `count` rows of these columns.
    pub(crate) fn columns(columns: &'a [LeafColumn], count: usize) -> Span<'a> {
        Span { leaves: Leaves::Columns { columns, first: 0 }, count, window: 0 }
    }

    pub(crate) fn arrangement(&self) -> Arrangement {
        match self.leaves {
            Leaves::Packed(_) => Arrangement::Packed,
            Leaves::Columns { .. } => Arrangement::Columns,
        }
    }

    /// Cuts it into spans of at most `max_count` records.
    pub(crate) fn blocks(self, max_count: usize, shape: &Shape) -> impl Iterator<Item = Span<'a>> {
        (0..self.count).step_by(max_count).map(move |skipped| {
            let leaves = match self.leaves {
                Leaves::Packed(bytes) => Leaves::Packed(&bytes[skipped * shape.stride..]),
                Leaves::Columns { columns, first } => {
                    Leaves::Columns { columns, first: first + skipped }
                }
            };
            Span { leaves, count: max_count.min(self.count - skipped), ..self }
        })
    }
}
