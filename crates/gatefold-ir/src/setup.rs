//! The bytes that open a task: where its input starts, and the job's tables.
//!
//! They depend on the job alone, not on how a worker was built, because bundles store them.

use crate::{Contents, Entries, Layout, Origin, TableShape, Type, memories};

/// The size of the header, which is one beat of the widest bus. The tables are padded to a multiple of
/// it.
pub const HEADER_BYTES: usize = 32;

/// The header's leaves: the start's input, row and offset, and whether the task is a file's tail.
pub const HEADER: [Type; 4] = [Origin::LEAVES[0], Origin::LEAVES[1], Origin::LEAVES[2], Type::BOOL];

/// Encodes the header of a task whose input begins at `start`.
pub fn header(start: Origin, tail: bool) -> [u8; HEADER_BYTES] {
    let mut bytes = [0; HEADER_BYTES];
    let leaves = [start.input.into(), start.row.into(), start.offset.into(), tail.into()];
    Layout::packed(&HEADER).write(&mut bytes, leaves);
    bytes
}

/// Decodes what [`header`] encoded.
pub fn read_header(bytes: &[u8; HEADER_BYTES]) -> (Origin, bool) {
    let leaves: Vec<u128> = Layout::packed(&HEADER).read(bytes).collect();
    let (input, row, offset) = (leaves[0] as u32, leaves[1] as u64, leaves[2] as u64);
    (Origin { input, row, offset }, leaves[3] == 1)
}

/// The size of each entry of a job's tables.
pub fn entry_bytes(tables: &[TableShape]) -> usize {
    if memories(tables).iter().any(|memory| memory.ty.bits > 64) { 16 } else { 8 }
}

/// The size of a job's tables, with their padding.
pub fn table_bytes(tables: &[TableShape]) -> usize {
    let entries: usize = memories(tables).iter().map(|memory| memory.entries).sum();
    (entries * entry_bytes(tables)).next_multiple_of(HEADER_BYTES)
}

/// Encodes the contents of a job's tables, one memory after another.
pub fn table(tables: &[TableShape], contents: &Contents) -> Vec<u8> {
    let (mut bytes, size) = (vec![0; table_bytes(tables)], entry_bytes(tables));
    for (place, entry) in bytes.chunks_exact_mut(size).zip(contents.iter().flat_map(Entries::iter))
    {
        place.copy_from_slice(&entry.to_le_bytes()[..size]);
    }
    bytes
}

/// Decodes what [`table`] encoded.
pub fn read_table(tables: &[TableShape], bytes: &[u8]) -> Contents {
    let mut entries = bytes.chunks_exact(entry_bytes(tables));
    let column = |memory: crate::Memory| {
        let field = Layout::packed(&[memory.ty]).fields[0];
        Entries::of(memory.ty, entries.by_ref().take(memory.entries).map(|entry| field.read(entry)))
    };
    memories(tables).into_iter().map(column).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_its_columns_in_turn() {
        let shape = [TableShape { key: Vec::new(), value: vec![Type::U8; 2], capacity: 2 }];
        let contents = shape[0].fill(&[10, 11, 20, 21]).unwrap();
        let bytes = table(&shape, &contents);
        assert_eq!(bytes, [2, 10, 20, 11, 21, 0, 0, 0].map(u64::to_le_bytes).concat());
        assert_eq!(read_table(&shape, &bytes), contents);
    }

    #[test]
    fn a_header_reads_back() {
        let start = Origin { input: 7, row: 1 << 47, offset: 5 };
        assert_eq!(read_header(&header(start, true)), (start, true));
    }
}
