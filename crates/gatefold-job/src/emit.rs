use alloc::collections::BTreeMap;
use alloc::vec::Vec;

/// Where `map` sends its pairs of key and value.
///
/// ```
/// # use gatefold_job::Emit;
/// let mut out = Emit::new();
/// out.emit(7, 1);
/// out.emit(7, 2);
/// assert_eq!(out.pairs(), [(7, 1), (7, 2)]);
/// assert_eq!(out.reduced(|a, b| a + b), [(7, 3)]);
/// ```
#[derive(Debug)]
pub struct Emit<K, V> {
    pairs: Vec<(K, V)>,
}

impl<K, V> Emit<K, V> {
    /// Sends one pair. `reduce` folds together the values of equal keys.
    pub fn emit(&mut self, key: K, value: V) {
        self.pairs.push((key, value));
    }

    /// For tests: a place to collect what `map` emits.
    pub fn new() -> Self {
        Emit { pairs: Vec::new() }
    }

    /// For tests: the pairs so far, in the order emitted.
    pub fn pairs(&self) -> &[(K, V)] {
        &self.pairs
    }

    /// For tests: the result of the job, ordered by key.
    pub fn reduced(self, reduce: impl Fn(V, V) -> V) -> Vec<(K, V)>
    where
        K: Ord,
    {
        let mut totals = BTreeMap::new();
        for (key, value) in self.pairs {
            let total = match totals.remove(&key) {
                Some(earlier) => reduce(earlier, value),
                None => value,
            };
            totals.insert(key, total);
        }
        totals.into_iter().collect()
    }
}

impl<K, V> Default for Emit<K, V> {
    fn default() -> Self {
        Self::new()
    }
}
