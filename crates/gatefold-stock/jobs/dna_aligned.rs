//! For each block of an aligned sample, how many k-mers lie within it, and how many of them the
//! reference's block at the same position has.
use gatefold_job::*;

/// The bases in a k-mer.
pub const K: usize = 21;
/// The bases in a block: `K` at least.
pub const BLOCK: usize = 32;
/// Each key comes once, so a shuffle would gain nothing.
pub const LOCAL_KEYS: bool = true;

const STARTS: usize = BLOCK - K + 1;
const MASK: u64 = u64::MAX >> (64 - 2 * K);

/// The letters of the sample's block, then those of the reference's.
pub type Pair = [u8; 2 * BLOCK];
/// The k-mers, and those that were found.
pub type Tally = (u16, u16);

/// The k-mer at each start in one of the blocks, and whether all its letters are bases.
fn kmers(pair: &Pair, first: usize) -> [(u64, bool); STARTS] {
    let mut kmers = [(0, false); STARTS];
    let (mut bits, mut gaps) = (0u64, 0u64);
    for at in 0..BLOCK {
        let letter = pair[first + at] & !0x20;
        let is_base = letter == b'A' || letter == b'C' || letter == b'G' || letter == b'T';
        // Bits 1 and 2 of the letters tell the four bases apart.
        bits = (bits << 2 | (letter >> 1 & 3) as u64) & MASK;
        gaps = (gaps << 2 | !is_base as u64) & MASK;
        kmers[at.saturating_sub(K - 1)] = (bits, gaps == 0);
    }
    kmers
}

/// Compares each k-mer of one block with each of the other.
pub fn map(pair: Pair, origin: Origin, out: &mut Emit<u64, Tally>) {
    let reference = kmers(&pair, BLOCK);
    let mut tally: Tally = (0, 0);
    for (kmer, is_whole) in kmers(&pair, 0) {
        let mut found = false;
        for (other, other_is_whole) in reference {
            found |= other_is_whole && other == kmer;
        }
        tally = (tally.0 + is_whole as u16, tally.1 + (is_whole && found) as u16);
    }
    out.emit(origin.row, tally);
}

/// Never runs in practice, because each block is emitted only once.
pub fn reduce(a: Tally, b: Tally) -> Tally {
    (a.0.max(b.0), a.1.max(b.1))
}

#[test]
fn a_changed_base_is_missed_and_a_gap_is_not_counted() {
    let (mut out, mut pair) = (Emit::new(), [b'a'; 2 * BLOCK]);
    (pair[1], pair[BLOCK - 1]) = (b'C', b'-');
    map(pair, Origin::default(), &mut out);
    assert_eq!(out.reduced(reduce), [(0, (11, 9))]);
}
