//! Turns a key of several small integers into one number for the time of a sort.
//!
//! Each leaf gets only the bits that its spread in the batch needs. So a leaf that seldom varies, such as
//! the window of a float sum, does not keep close keys apart.

use gatefold_ir::Field;

use super::Batch;
use super::radix::{Word, bounds};

/// Numbers that order as the keys of one batch do.
pub(super) struct Numbering(Vec<Part>);

/// One leaf of the key.
struct Part {
    /// Its place and its bits in the key.
    shift: usize,
    mask: u64,
    sign: u64,
    /// Its least value, once its sign is flipped.
    low: u64,
    /// The place and the bits of its distance from that in the number.
    place: u32,
    spread: u64,
}

impl Numbering {
    /// There are several `leaves`, all in an entry's first word, and the first is the most significant.
    pub(super) fn new(leaves: &[Field], batch: &Batch) -> Numbering {
        let mut used_bits = 0;
        let part = |&Field { offset, ty, .. }: &Field| {
            let (shift, mask) = (8 * offset, ty.mask() as u64);
            let sign = u64::from(ty.signed) << (ty.bits - 1);
            let keys = batch.entries().map(|entry| u64::from_le_bytes(entry.as_chunks().0[0]));
            let (low, high) = bounds(keys.map(|key| key >> shift & mask ^ sign));
            let (place, bits) = (used_bits, u64::BITS - high.saturating_sub(low).leading_zeros());
            used_bits += bits;
            Part { shift, mask, sign, low, place, spread: (1 << bits) - 1 }
        };
        Numbering(leaves.iter().rev().map(part).collect())
    }

    /// Replaces each entry's key by its number.
    pub(super) fn apply(&self, batch: &mut Batch) {
        self.rewrite(batch, |part, key| {
            ((key >> part.shift & part.mask ^ part.sign) - part.low) << part.place
        });
    }

    /// Replaces each entry's number by its key.
    pub(super) fn undo(&self, batch: &mut Batch) {
        self.rewrite(batch, |part, number| {
            (((number >> part.place & part.spread) + part.low) ^ part.sign) << part.shift
        });
    }

    /// `bits` gives what one part adds to the new first word, given the old one.
    #[inline(always)]
    fn rewrite(&self, batch: &mut Batch, bits: impl Fn(&Part, u64) -> u64) {
        let words = batch.entry_bytes / size_of::<Word>();
        for word in batch.entries.as_chunks_mut().0.iter_mut().step_by(words) {
            let old = u64::from_le_bytes(*word);
            *word = self.0.iter().fold(0, |new, part| new | bits(part, old)).to_le_bytes();
        }
    }
}
