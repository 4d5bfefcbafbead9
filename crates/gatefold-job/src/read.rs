use crate::{Kmer, Text};

/// FASTQ writes a quality of 0 as this character.
const LOWEST_QUALITY: u8 = b'!';

/// One sequence of a FASTA or FASTQ file, of up to `N` bases.
///
/// ```
/// # use gatefold_job::*;
/// let read = Read::<8>::new("r1", "ACGNT", "II#!5");
/// assert_eq!((read.len(), read.seq.byte(1), read.quality(1)), (5, b'C', 40));
/// assert_eq!(read.kmers::<2>()[..3], [Some(Kmer::new("AC")), Some(Kmer::new("CG")), None]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Read<const N: usize> {
    /// The first word of its heading.
    pub name: Text<64>,
    /// Its letters in upper case, with T for U.
    pub seq: Text<N>,
    /// A character for each base, as FASTQ writes qualities. A job that uses them cannot read FASTA.
    pub qual: Text<N>,
}

impl<const N: usize> Read<N> {
    /// For tests: the read with these fields.
    ///
    /// # Panics
    /// If one of them is too long.
    pub const fn new(name: &str, seq: &str, qual: &str) -> Self {
        Read { name: Text::new(name), seq: Text::new(seq), qual: Text::new(qual) }
    }

    /// How many bases it has.
    pub fn len(&self) -> usize {
        self.seq.len()
    }

    /// Whether it has no bases.
    pub fn is_empty(&self) -> bool {
        self.seq.is_empty()
    }

    /// The Phred score of the base at `index`, or 0 past the end of the read.
    ///
    /// # Panics
    /// If `index` is `N` or more.
    #[track_caller]
    pub fn quality(&self, index: usize) -> u8 {
        self.qual.byte(index).saturating_sub(LOWEST_QUALITY)
    }

    /// The k-mer that starts at each base. There is none where it would run past the end of the read,
    /// or have a letter other than `ACGT` in either case.
    pub fn kmers<const K: usize>(&self) -> [Option<Kmer<K>>; N] {
        let letters: [u8; N] = core::array::from_fn(|at| self.seq.byte(at).to_ascii_uppercase());
        core::array::from_fn(|start| Kmer::from_letters(letters.get(start..start + K)?))
    }
}
