//! A task's descriptor, which tells a device which streams the task reads.

use gatefold_format::{Header, MAX_INPUTS, MAX_PARTITIONS, StreamKind, StreamName};

const COMBINED: u8 = 1;
const MAPPER: u8 = 2;
const REDUCER: u8 = 3;

/// All that a task's result depends on, besides its design.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptor {
    /// A task on one split.
    Map {
        /// How many shuffles the task writes, or `None` if it reduces the split itself.
        partitions: Option<u8>,
        /// The contents of the job's table, if it has one.
        table: Option<StreamName>,
        /// The records.
        split: StreamName,
        /// The split's position in the input.
        header: Header,
    },
    /// A task on the shuffles of mappers that are numbered one after another.
    Reduce {
        /// The name of the first mapper's shuffle.
        first: StreamName,
        /// How many shuffles the task reads.
        inputs: u32,
    },
}

impl Descriptor {
    /// The size of a descriptor's plaintext.
    pub const BYTES: usize = 64;

    /// Encodes the descriptor as plaintext.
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

    /// Decodes the descriptor of a task in this round, or returns `None` if the bytes are not a
    /// valid one.
    pub(crate) fn parse(bytes: &[u8], round: u16) -> Option<Descriptor> {
        let bytes: &[u8; Descriptor::BYTES] = bytes.try_into().ok()?;
        let field = |at: usize| bytes.as_chunks().0[at];
        let name = |at, kind| {
            let round = if kind == StreamKind::Split { 0 } else { round };
            StreamName::parse(field(at)).filter(|name| (name.kind, name.round) == (kind, round))
        };
        // After the origin, a header holds only the flag `tail`.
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
        // The parsing above ignores or clamps invalid fields, so encoding again and comparing
        // rejects them.
        (descriptor.bytes() == bytes).then_some(descriptor)
    }
}
