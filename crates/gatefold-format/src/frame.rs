//! The sizes and limits of sealed frames and bundles, and the names of streams.

use std::fmt;

/// The version of bundles and key files.
pub const VERSION: u32 = 1;
/// The bytes of plaintext in every frame but a stream's last.
pub const FRAME_BYTES: usize = 4096;
/// The most frames in a stream.
pub const MAX_FRAMES: u32 = 1 << 24;
/// The size of a frame's header and of its tag. Ciphertext is padded to a multiple of this.
pub const BLOCK_BYTES: usize = 16;
/// The size of the largest design.
pub const MAX_DESIGN_BYTES: usize = 16 << 20;
/// The most tasks in a round.
pub const MAX_TASKS: usize = 1 << 20;
/// The size of the largest manifest, which has room for [`MAX_TASKS`] tasks.
pub const MAX_MANIFEST_BYTES: u64 = 256 << 20;
/// The most partitions of a mapper.
pub const MAX_PARTITIONS: u8 = 16;
/// The most inputs of a reducer.
pub const MAX_INPUTS: u32 = 1 << 15;
/// The label of RSA-OAEP.
pub const LABEL: &[u8] = b"gatefold 1";

/// A frame's authentication tag.
pub type Tag = [u8; BLOCK_BYTES];
/// A design's salted digest.
pub type Digest = [u8; 32];
/// The worker's header, which says where in the input a split starts.
pub type Header = [u8; 32];
/// A job's identifier, which is random and public.
pub type JobId = [u8; 16];

/// What a stream contains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the format describes them")]
pub enum StreamKind {
    Design = 1,
    Task = 2,
    Table = 3,
    Split = 4,
    Result = 5,
}

/// A stream's name, which is unique among the streams under one key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamName {
    /// What the stream contains.
    pub kind: StreamKind,
    /// For a mapper's shuffle, the partition's index plus 1. For any other stream, 0.
    pub part: u8,
    /// The stream's round, or 0 for designs and splits, which belong to no round.
    pub round: u16,
    /// The stream's number among those of its kind.
    pub number: u32,
}

impl StreamName {
    /// The name of every design. Designs need no numbers, because each has a key of its own.
    pub const DESIGN: StreamName =
        StreamName { kind: StreamKind::Design, part: 0, round: 0, number: 0 };

    /// The name of a split.
    pub fn split(number: u32) -> StreamName {
        StreamName { kind: StreamKind::Split, part: 0, round: 0, number }
    }

    /// The name of a round's table.
    pub fn table(round: u16, number: u32) -> StreamName {
        StreamName { kind: StreamKind::Table, part: 0, round, number }
    }

    /// Encodes the name as frames and descriptors hold it.
    pub fn bytes(self) -> [u8; 8] {
        let (round, number) = (u64::from(self.round), u64::from(self.number));
        (self.kind as u64 | u64::from(self.part) << 8 | round << 16 | number << 32).to_le_bytes()
    }

    /// Decodes a name, or returns `None` if the bytes are not a valid one.
    pub fn parse(bytes: [u8; 8]) -> Option<StreamName> {
        let kind = StreamKind::ALL.into_iter().find(|&kind| kind as u8 == bytes[0])?;
        let (whole, part) = (u64::from_le_bytes(bytes), bytes[1]);
        let name =
            StreamName { kind, part, round: (whole >> 16) as u16, number: (whole >> 32) as u32 };
        (part == 0 || kind == StreamKind::Result && part <= MAX_PARTITIONS).then_some(name)
    }
}

impl StreamKind {
    const ALL: [StreamKind; 5] = [
        StreamKind::Design,
        StreamKind::Task,
        StreamKind::Table,
        StreamKind::Split,
        StreamKind::Result,
    ];
}

impl fmt::Display for StreamName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let StreamName { kind, part, round, number } = *self;
        match kind {
            StreamKind::Design => write!(f, "the design"),
            StreamKind::Task => write!(f, "descriptor {round}-{number}"),
            StreamKind::Table => write!(f, "table {round}-{number}"),
            StreamKind::Split => write!(f, "split {number}"),
            StreamKind::Result if part > 0 => write!(f, "shuffle {round}-{number}.{part}"),
            StreamKind::Result => write!(f, "result {round}-{number}"),
        }
    }
}
