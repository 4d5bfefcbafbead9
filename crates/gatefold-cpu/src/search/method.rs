//! What all methods of searching have in common.

/// The most offsets that a method is given at a time.
pub(super) const BLOCK_OFFSETS: usize = 16_000;
/// So many offsets are skipped at once if no pattern starts at any of them.
pub(super) const GROUP: usize = 16;

/// The longest pattern that starts at some offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Found {
    pub(super) offset: u32,
    /// The pattern's place in its list.
    pub(super) pattern: u32,
}

/// One way to search for a list of patterns. All give the same matches.
pub(super) trait Method: Send + Sync {
    /// Finds the matches that start at the first `offsets` bytes of `text`, in order. It writes them
    /// to `found`, which has room for [`BLOCK_OFFSETS`] of them, and returns their number.
    fn find(&self, text: &[u8], offsets: usize, found: &mut [Found]) -> usize;
}
