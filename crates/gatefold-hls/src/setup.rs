//! The bytes that open each task: where its input starts, and the job's table.
//!
//! First come the registers: the header if the job needs one, then the table's entries that `map`
//! reads at a constant index, all packed, and padded to a beat. Then, for each memory that it reads
//! at a computed index, every entry in one or two beats of its own.

use gatefold_ir::{Contents, Layout, Origin, Type};

use crate::assembly::Shape;

/// The start's input, row and offset, and whether the task is a file's tail.
pub(crate) const HEADER: [Type; 4] =
    [Origin::LEAVES[0], Origin::LEAVES[1], Origin::LEAVES[2], Type::BOOL];

#[derive(Clone, Default)]
pub(crate) struct Setup {
    pub has_header: bool,
    /// The memory, index and type of each entry that is held in a register.
    pub entries: Vec<(usize, usize, Type)>,
    /// The memories that are held in RAM, in the order of [`crate::Features::rams`].
    pub rams: Vec<usize>,
}

impl Setup {
    pub fn registers(&self) -> Layout {
        let header = if self.has_header { &HEADER[..] } else { &[] };
        let types = header.iter().copied().chain(self.entries.iter().map(|&(.., ty)| ty));
        Layout::packed(&types.collect::<Vec<_>>())
    }

    pub fn bytes(&self, shape: &Shape, start: Origin, tail: bool, table: &Contents) -> Vec<u8> {
        let beat_bytes = shape.bus_bits as usize / 8;
        let header = [start.input.into(), start.row.into(), start.offset.into(), tail.into()];
        let header = header.into_iter().filter(|_| self.has_header);
        let mut bytes = vec![0; shape.register_beats() * beat_bytes];
        self.registers().write(
            &mut bytes,
            header.chain(self.entries.iter().map(|&(memory, at, _)| table[memory][at])),
        );
        let entry_bytes = shape.entry_beats() * beat_bytes;
        for entry in self.rams.iter().flat_map(|&memory| &table[memory]) {
            bytes.extend(entry.to_le_bytes().into_iter().chain([0; 16]).take(entry_bytes));
        }
        bytes
    }
}
