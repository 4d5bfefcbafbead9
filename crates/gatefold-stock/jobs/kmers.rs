//! How often each k-mer occurs.
use gatefold_job::*;

/// The bases in a k-mer.
pub const K: usize = 21;
/// Whether a k-mer and its reverse complement are counted apart.
pub const STRANDED: bool = false;

/// Counts a k-mer once.
pub fn map(kmer: Kmer<K>, out: &mut Emit<Kmer<K>, u64>) {
    out.emit(if STRANDED { kmer } else { kmer.canonical() }, 1);
}

/// Adds up the counts of one k-mer.
pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}

#[test]
fn both_strands_are_counted_together() {
    let mut out = Emit::new();
    for base in ["A", "T"] {
        map(Kmer::new(&base.repeat(K)), &mut out);
    }
    assert_eq!(out.reduced(reduce), [(Kmer::new(&"A".repeat(K)), 2)]);
}
