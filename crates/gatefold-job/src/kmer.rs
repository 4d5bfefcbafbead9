/// `K` bases in a row, from 1 to 64. As a key it prints as letters, and orders as they do.
///
/// ```
/// # use gatefold_job::Kmer;
/// let kmer = Kmer::<3>::new("TTC");
/// assert_eq!(kmer.canonical(), Kmer::new("GAA"));
/// assert_eq!(kmer.forward().bits(), 0b11_11_01);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Kmer<const K: usize>(u128);

impl<const K: usize> Kmer<K> {
    /// For tests: the k-mer with these letters.
    ///
    /// # Panics
    /// Unless they are `K` of `ACGT`.
    pub fn new(bases: &str) -> Self {
        assert_eq!(bases.len(), K, "a k-mer has K bases");
        Kmer::from_letters(bases.as_bytes()).expect("a base is one of ACGT")
    }

    pub(crate) fn from_letters(letters: &[u8]) -> Option<Self> {
        let code = |letter| b"ACGT".iter().position(|base| base == letter);
        letters.iter().try_fold(0, |bits, letter| Some(bits << 2 | code(letter)? as u128)).map(Kmer)
    }

    /// The bases as they were read.
    pub fn forward(&self) -> Self {
        *self
    }

    /// The bases as the other strand reads them.
    pub fn reverse_complement(&self) -> Self {
        Kmer((0..K).fold(0, |bits, at| bits << 2 | (!self.0 >> (2 * at) & 3)))
    }

    /// The lesser of the two strands' readings.
    pub fn canonical(&self) -> Self {
        self.forward().min(self.reverse_complement())
    }

    /// Two bits for each base, `ACGT` as 0 to 3, and the first base highest. `K` must be at most 32.
    pub fn bits(&self) -> u64 {
        const { assert!(K <= 32, "a `u64` holds 32 bases; use `wide_bits`") };
        self.0 as u64
    }

    /// Like [`Kmer::bits`], for any `K`.
    pub fn wide_bits(&self) -> u128 {
        self.0
    }
}
