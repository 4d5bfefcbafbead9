use alloc::vec::Vec;
use core::ops::Index;

/// Up to `N` rows that every call of `map` can read. They are loaded when the job runs, from
/// `--table NAME=FILE` for the parameter `NAME`, so new contents need no new hardware. Without `N`,
/// the table is as large as its file needs.
///
/// ```
/// # use gatefold_job::Table;
/// let limits = Table::<u32, 8>::new(&[10, 100]);
/// assert_eq!((limits.len(), limits[1], limits.get(2)), (2, 100, None));
/// assert!(Table::<u32>::new(&[]).is_empty());
/// ```
#[derive(Debug)]
pub struct Table<Row, const N: usize = { usize::MAX }>(Vec<Row>);

impl<Row: Copy, const N: usize> Table<Row, N> {
    /// For tests: the table with these rows.
    ///
    /// # Panics
    /// If there are more than `N`.
    pub fn new(rows: &[Row]) -> Self {
        assert!(rows.len() <= N, "the table holds at most N rows");
        Table(rows.to_vec())
    }

    /// How many rows were loaded.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether no rows were loaded.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The row at `index`, if there is one.
    pub fn get(&self, index: usize) -> Option<Row> {
        self.0.get(index).copied()
    }
}

impl<Row, const N: usize> Index<usize> for Table<Row, N> {
    type Output = Row;

    #[track_caller]
    fn index(&self, index: usize) -> &Row {
        &self.0[index]
    }
}

/// Up to `N` keys with their values, loaded like a [`Table`]. A key has at most 128 bits.
///
/// ```
/// # use gatefold_job::Map;
/// let rates = Map::<u16, u32, 8>::new(&[(200, 1), (404, 5)]);
/// assert_eq!((rates.get(404), rates.contains(500)), (Some(5), false));
/// ```
#[derive(Debug)]
pub struct Map<K, V, const N: usize = { usize::MAX }>(Table<(K, V), N>);

impl<K: Copy + PartialEq, V: Copy, const N: usize> Map<K, V, N> {
    /// For tests: the map with these entries.
    ///
    /// # Panics
    /// If there are more than `N`.
    pub fn new(entries: &[(K, V)]) -> Self {
        Map(Table::new(entries))
    }

    /// The key's value, if it has one.
    pub fn get(&self, key: K) -> Option<V> {
        self.0.0.iter().find(|(candidate, _)| *candidate == key).map(|&(_, value)| value)
    }

    /// Whether it has the key.
    pub fn contains(&self, key: K) -> bool {
        self.get(key).is_some()
    }
}
