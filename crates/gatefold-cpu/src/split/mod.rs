//! Cuts bases, bytes and rows into packed records, and adds their origins.

mod kmers;

use gatefold_ir::{ColumnBatch, LeafColumn, Origin, Records};

pub(crate) use kmers::{kmer_bytes, kmers};

/// About how many bytes of records are made at a time: few enough to stay in the nearest cache.
const BLOCK_BYTES: usize = 8 << 10;

/// The size of [`Origin::LEAVES`], packed.
const ORIGIN_BYTES: usize = 16;

/// An origin's leaves, packed.
pub(crate) fn packed(Origin { input, row, offset }: Origin) -> [u8; ORIGIN_BYTES] {
    let row = row & ((1 << 48) - 1);
    (u128::from(input) | u128::from(row) << 32 | u128::from(offset) << 80).to_le_bytes()
}

/// The origins of a batch's rows, as a column for each of [`Origin::LEAVES`].
pub(crate) fn origin_columns(batch: &ColumnBatch) -> [LeafColumn; 3] {
    let (Origin { input, row, offset }, rows) = (batch.start, batch.rows());
    let [input_type, row_type, offset_type] = Origin::LEAVES;
    let number = |at| ((row + at as u64) & row_type.mask() as u64).to_le_bytes();
    [
        (input_type, input.to_le_bytes().repeat(rows)),
        (row_type, Vec::from_iter((0..rows).map(number)).into_flattened()),
        (offset_type, (offset & offset_type.mask() as u64).to_le_bytes().repeat(rows)),
    ]
    .map(|(ty, bytes)| LeafColumn::new(ty, bytes))
}

/// Writes the window at the start of `text` as a packed record, and may overwrite bytes after it.
#[inline]
pub(crate) fn write_window(text: &[u8], width: usize, record: &mut [u8]) {
    /// A copy of constant size is much faster than one of just the right size.
    const SHORT: usize = 32;
    let length = text.len().min(width);
    match (text.first_chunk::<SHORT>(), record.first_chunk_mut()) {
        (Some(short), Some(place)) if width <= SHORT => *place = *short,
        _ => {
            record[..length].copy_from_slice(&text[..length]);
            record[length..width].fill(0);
        }
    }
    record[width..][..2].copy_from_slice(&(length as u16).to_le_bytes());
}

/// Gives `take` the windows of `width` bytes, each followed by its origin, a block at a time.
pub(crate) fn placed_windows<E>(
    width: usize,
    records @ Records { bytes, start, .. }: &Records,
    mut take: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let count = records.windows(width);
    let record_bytes = width + 2 + ORIGIN_BYTES;
    let block_records = (BLOCK_BYTES / record_bytes).max(1);
    let mut block = vec![0; block_records * record_bytes];
    for first in (0..count).step_by(block_records) {
        let mut filled = 0;
        for at in first..count.min(first + block_records) {
            let record = &mut block[filled..];
            write_window(&bytes[at..], width, record);
            let origin = Origin { offset: start.offset + at as u64, ..*start };
            record[width + 2..][..ORIGIN_BYTES].copy_from_slice(&packed(origin));
            filled += record_bytes;
        }
        take(&block[..filled])?;
    }
    Ok(())
}

/// Gives `take` the rows, each followed by its origin, a block at a time.
pub(crate) fn numbered_rows<E>(
    row_bytes: usize,
    records: &Records,
    mut take: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let (mut block, mut origin) = (Vec::new(), records.start);
    for row in records.bytes.chunks_exact(row_bytes.max(1)) {
        block.extend_from_slice(&row[..row_bytes]);
        block.extend_from_slice(&packed(origin));
        origin.row += 1;
        if block.len() >= BLOCK_BYTES {
            take(&block)?;
            block.clear();
        }
    }
    take(&block)
}
