//! A piece of input on its way from a reader to a back end.

use crate::Type;

/// Where a record comes from.
///
/// | Records | `row` | `offset` |
/// |---|---|---|
/// | Rows, lines and pixels | its number in the file | 0 |
/// | K-mers | its sequence's number in the file | its first base in the sequence |
/// | Words, windows and matches | 0 | its first byte in the file's text, as UTF-8 |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// The file's number among the inputs.
    pub input: u32,
    /// The record's row or sequence, as the table above defines it.
    pub row: u64,
    /// The record's offset, as the table above defines it.
    pub offset: u64,
}

impl Origin {
    /// The leaves that follow a record's own in a job that asks for its origin.
    pub const LEAVES: [Type; 3] = [Type::U32, Type::unsigned(48), Type::unsigned(48)];

    /// The start of a part of the input, for a job whose origins only put its rows in order. Each part
    /// counts as a file, so a reader need not know how many records came before it.
    pub fn of_part(number: u32) -> Origin {
        Origin { input: number, ..Origin::default() }
    }
}

/// Part of one file, as its job's [`crate::Splitter`] takes it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Records {
    /// The bytes, which can be split into records without seeing any other part.
    pub bytes: Vec<u8>,
    /// The origin of the first byte. Only `input` is set unless the job asks for origins.
    pub start: Origin,
    /// How many leading bytes repeat the end of the part before, because records overlap. They are
    /// too few to hold a whole record.
    pub repeated: usize,
    /// Whether this part repeats a file's last few bytes, to give the windows that the file's end
    /// cuts short. Each of its bytes starts one such window. All other parts give only whole
    /// windows.
    pub tail: bool,
}

impl Records {
    /// How many of its bytes start a window of this width.
    pub fn windows(&self, width: usize) -> usize {
        if self.tail { self.bytes.len() } else { (self.bytes.len() + 1).saturating_sub(width) }
    }
}
