//! Counts the k-mers in which every base has a good quality.
//!
//! `gatefold run trusted_kmers.rs reads.fastq -D LEAST_QUALITY=30`
use gatefold_job::*;

/// The most bases in a read.
pub const N: usize = 320;
pub const K: usize = 21;
/// A Phred score. At 20, one base in a hundred is wrong.
pub const LEAST_QUALITY: u8 = 20;

pub fn map(read: Read<N>, out: &mut Emit<Kmer<K>, u64>) {
    let kmers = read.kmers::<K>();
    // How many bases in a row are good, from this one on.
    let mut good: usize = 0;
    for at in (0..N).rev() {
        good = if read.quality(at) >= LEAST_QUALITY { good + 1 } else { 0 };
        if let Some(kmer) = kmers[at]
            && good >= K
        {
            out.emit(kmer.canonical(), 1);
        }
    }
}

pub fn reduce(a: u64, b: u64) -> u64 {
    a + b
}

#[test]
fn one_poor_base_spoils_the_kmers_around_it() {
    let (mut out, qualities) = (Emit::new(), "I".repeat(K + 1) + "#" + &"I".repeat(K - 1));
    map(Read::new("r1", &"A".repeat(qualities.len()), &qualities), &mut out);
    assert_eq!(out.reduced(reduce), [(Kmer::new(&"A".repeat(K)), 2)]);
}
