//! What a device is told about a task.

use gatefold_format::{Header, MAX_INPUTS, MAX_PARTITIONS, StreamKind, StreamName};

const COMBINED: u8 = 1;
const MAPPER: u8 = 2;
const REDUCER: u8 = 3;

/// All that a task's result depends on, besides its design.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptor {
    /// A task on one split.
    Map {
        /// How many shuffles it writes. Without any, it reduces the split itself.
        partitions: Option<u8>,
        /// The contents of the job's table, if it has one.
        table: Option<StreamName>,
        /// The records.
        split: StreamName,
        /// Where in the input they start.
        header: Header,
    },
    /// A task on the shuffles of mappers that are numbered one after another.
    Reduce {
        /// The first mapper's.
        first: StreamName,
        /// How many there are.
        inputs: u32,
    },
}

impl Descriptor {
    /// The size of its plaintext.
    pub const BYTES: usize = 64;

    /// Its plaintext.
    pub fn bytes(&self) -> Vec<u8> {
        let (role, partitions, table, source, inputs, header) = match *self {
            Descriptor::Map { partitions, table, split, header } => {
                let role = partitions.map_or(COMBINED, |_| MAPPER);
                (role, partitions.unwrap_or(0), table, split, 0, header)
            }
            Descriptor::Reduce { first, inputs } => (REDUCER, 0, None, first, inputs, [0; 32]),
        };
        let (role, table) =
            ([role, partitions, 0, 0, 0, 0, 0, 0], table.map_or([0; 8], StreamName::bytes));
        let fields = [role, table, source.bytes(), u64::from(inputs).to_le_bytes()];
        [fields.as_flattened(), &header].concat()
    }

    /// The descriptor of a task of this round that these bytes are, if any.
    pub(crate) fn parse(bytes: &[u8], round: u16) -> Option<Descriptor> {
        let bytes: &[u8; Descriptor::BYTES] = bytes.try_into().ok()?;
        let field = |at: usize| bytes.as_chunks().0[at];
        let name = |at, kind| {
            let round = if kind == StreamKind::Split { 0 } else { round };
            StreamName::parse(field(at)).filter(|name| (name.kind, name.round) == (kind, round))
        };
        // After its origin, a header has only the flag `tail`.
        let is_header = |header: &Header| u128::from_le_bytes(header.as_chunks().0[1]) <= 1;
        let descriptor = if bytes[0] == REDUCER {
            let inputs = u64::from_le_bytes(field(3)).clamp(1, MAX_INPUTS.into()) as u32;
            Descriptor::Reduce {
                first: name(2, StreamKind::Result).filter(|name| name.part > 0)?,
                inputs,
            }
        } else {
            Descriptor::Map {
                partitions: Some(bytes[1]).filter(|count| (1..=MAX_PARTITIONS).contains(count)),
                table: name(1, StreamKind::Table),
                split: name(2, StreamKind::Split)?,
                header: bytes.last_chunk().copied().filter(is_header)?,
            }
        };
        // Whatever was left out or cut short above makes them differ.
        (descriptor.bytes() == bytes).then_some(descriptor)
    }
}
