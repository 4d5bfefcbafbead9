//! What a device is told about a task.

use crate::format::{Header, Kind, Name};

/// The role of a task that maps and reduces one split.
const COMBINED: u8 = 1;

/// All that a task's result depends on, besides its design.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor {
    /// The contents of the job's table, if it has one.
    pub table: Option<Name>,
    /// The records.
    pub split: Name,
    /// Where in the input they start.
    pub header: Header,
}

impl Descriptor {
    /// The size of its plaintext.
    pub const BYTES: usize = 64;

    /// Its plaintext.
    pub fn bytes(&self) -> Vec<u8> {
        let (role, table) = (u64::from(COMBINED), self.table.map_or([0; 8], Name::bytes));
        [[role.to_le_bytes(), table, self.split.bytes(), [0; 8]].as_flattened(), &self.header]
            .concat()
    }

    pub(crate) fn parse(bytes: &[u8]) -> Option<Descriptor> {
        let name = |at: usize, kind| {
            Name::parse(*bytes.get(at..)?.first_chunk()?).filter(|name| name.kind == kind)
        };
        let (table, split) = (name(8, Kind::Table), name(16, Kind::Split)?);
        let descriptor = Descriptor { table, split, header: *bytes.last_chunk()? };
        (descriptor.bytes() == bytes).then_some(descriptor)
    }
}
