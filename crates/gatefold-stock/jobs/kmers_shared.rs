//! Joins a sample's k-mers with a reference's. The reference is input too, so it may be of any size.
use gatefold_job::*;

/// The bases in a k-mer.
pub const K: usize = 21;
/// Whether a k-mer and its reverse complement are counted apart.
pub const STRANDED: bool = false;
/// How many of the inputs, from the first, are the reference.
pub const REFERENCE_FILES: u32 = 1;

/// How often the sample has a k-mer, and whether the reference has it.
pub type Seen = (u64, bool);

/// Notes which side a k-mer comes from.
pub fn map(kmer: Kmer<K>, origin: Origin, out: &mut Emit<Kmer<K>, Seen>) {
    let in_reference = origin.input < REFERENCE_FILES;
    let key = if STRANDED { kmer } else { kmer.canonical() };
    out.emit(key, (!in_reference as u64, in_reference));
}

/// Brings the two sides together.
pub fn reduce(a: Seen, b: Seen) -> Seen {
    (a.0 + b.0, a.1 || b.1)
}

#[test]
fn the_sides_meet_in_reduce() {
    let (mut out, kmer) = (Emit::new(), Kmer::new(&"A".repeat(K)));
    for input in 0..3 {
        map(kmer, Origin { input, ..Origin::default() }, &mut out);
    }
    assert_eq!(out.reduced(reduce), [(kmer, (2, true))]);
}
