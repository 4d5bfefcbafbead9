//! For each block of a sample, how many k-mers start in it, and how many of them a reference has.
use gatefold_job::*;

/// The bases in a k-mer.
pub const K: usize = 21;
/// The bases in a block.
pub const BLOCK: u64 = 32;
/// The most k-mers of the reference that one round holds.
pub const CAPACITY: usize = 58982;
/// A block's k-mers come one after another, so each lane can sum its own.
pub const LOCAL_KEYS: bool = true;

/// Holds the number of any input.
pub type File = u16;
/// Holds `BLOCK`. Output limits the rate, and with these types a pair takes two 64-bit beats.
pub type Count = u8;

/// The numbers of a file, of a sequence in it, and of a block in that.
pub type Block = (File, u32, u32);
/// The k-mers, and those that were found. Unlike misses, finds add up over a reference's slices.
pub type Tally = (Count, Count);

/// Looks a k-mer up.
pub fn map(
    kmer: Kmer<K>,
    origin: Origin,
    reference: &Map<Kmer<K>, (), CAPACITY>,
    out: &mut Emit<Block, Tally>,
) {
    let block = (origin.input as File, origin.row as u32, (origin.offset / BLOCK) as u32);
    out.emit(block, (1, reference.contains(kmer.canonical()) as Count));
}

/// Adds up a block's tallies.
pub fn reduce(a: Tally, b: Tally) -> Tally {
    (a.0 + b.0, a.1 + b.1)
}

#[test]
fn a_kmer_is_found_on_either_strand() {
    let kmer = |base: &str| Kmer::new(&base.repeat(K));
    let (mut out, reference) = (Emit::new(), Map::new(&[(kmer("A"), ())]));
    for (offset, base) in [(31, "A"), (32, "T"), (33, "C")] {
        map(kmer(base), Origin { offset, ..Origin::default() }, &reference, &mut out);
    }
    assert_eq!(out.reduced(reduce), [((0, 0, 0), (1, 1)), ((0, 0, 1), (2, 1))]);
}
