//! Where a job's table lies in a task's setup, and which parts of it a worker keeps.

use gatefold_ir::{Memory, TableShape, setup};

/// A run of consecutive entries in the setup, which is the data that opens each task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableRange {
    /// The index of the first entry, counting through all columns.
    pub first: usize,
    /// How many there are.
    pub entries: usize,
    /// The width of each.
    pub bits: u32,
}

/// The registers and RAMs in which a worker holds a job's tables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// Its size in the setup, with padding; 0 if the job has none.
    pub bytes: usize,
    /// The size of an entry there: 8 or 16.
    pub entry_bytes: usize,
    /// The single entries, held in registers, that make up the `entries_i` of `gatefold_map`.
    pub held: Vec<TableRange>,
    /// For each read through `addresses_o` and `loaded_i`, the column that its RAM holds.
    pub reads: Vec<TableRange>,
}

impl Default for Table {
    fn default() -> Table {
        Table { bytes: 0, entry_bytes: 8, held: Vec::new(), reads: Vec::new() }
    }
}

impl Table {
    /// `held` has the column and the index of each entry that is read at a constant index, and
    /// `reads` has the column of each other read. Any that `memories` lacks are left out, as a search
    /// among fewer patterns takes fewer steps.
    pub(crate) fn new(
        tables: &[TableShape],
        memories: &[Memory],
        held: &[(usize, usize)],
        reads: &[usize],
    ) -> Table {
        let (mut columns, mut first) = (Vec::new(), 0);
        for memory in memories {
            columns.push(TableRange { first, entries: memory.entries, bits: memory.ty.bits });
            first += memory.entries;
        }
        let entry = |&(column, at): &(usize, usize)| {
            let column = columns.get(column)?;
            Some(TableRange { first: column.first + at, entries: 1, ..*column })
        };
        Table {
            bytes: setup::table_bytes(tables),
            entry_bytes: setup::entry_bytes(tables),
            held: held.iter().filter_map(entry).collect(),
            reads: reads.iter().filter_map(|&column| columns.get(column).copied()).collect(),
        }
    }

    /// How many entries the setup has, with its padding.
    pub(crate) fn entries(&self) -> usize {
        self.bytes / self.entry_bytes
    }

    /// The width of all entries that are held in registers.
    pub fn held_bits(&self) -> u32 {
        self.held.iter().map(|entry| entry.bits).sum()
    }
}

/// The width of an address that reaches this many entries.
pub(crate) fn address_bits(entries: usize) -> u32 {
    entries.next_power_of_two().ilog2().max(1)
}
