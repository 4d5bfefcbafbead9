/// `K` bases in a row, from 1 to 32. As a key it prints as letters, and orders as they do.
///
/// ```
/// # use gatefold_job::Kmer;
/// let kmer = Kmer::<3>::new("TTC");
/// assert_eq!(kmer.canonical(), Kmer::new("GAA"));
/// assert_eq!(kmer.forward().bits(), 0b11_11_01);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Kmer<const K: usize>(u64);

impl<const K: usize> Kmer<K> {
    /// For tests: the k-mer with these letters.
    ///
    /// # Panics
    /// Unless they are `K` of `ACGT`.
    pub fn new(bases: &str) -> Self {
        assert_eq!(bases.len(), K, "a k-mer has K bases");
        let code = |base| "ACGT".find(base).expect("a base is one of ACGT") as u64;
        Kmer(bases.chars().fold(0, |bits, base| bits << 2 | code(base)))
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

    /// Two bits for each base, `ACGT` as 0 to 3, and the first base highest.
    pub fn bits(&self) -> u64 {
        self.0
    }
}
