use alloc::vec::Vec;

/// Where a function sends rows to print.
///
/// A job without a `reduce` gives `map` one in place of an [`Emit`](crate::Emit). Its rows are
/// printed in the input's order.
///
/// ```
/// # use gatefold_job::*;
/// pub fn map(word: Word, out: &mut Rows<usize>) {
///     if word.starts_with("b") {
///         out.emit(word.len());
///     }
/// }
///
/// let mut out = Rows::new();
/// for text in ["born", "to", "be"] {
///     map(Word::new(text), &mut out);
/// }
/// assert_eq!(out.rows(), [4, 2]);
/// ```
///
/// `finish` may take one as its third parameter. Each row is then printed after the key, and a key
/// for which it emits nothing is left out.
///
/// ```
/// # use gatefold_job::*;
/// pub fn finish(_word: Word, count: u64, out: &mut Rows<u64>) {
///     if count > 1 {
///         out.emit(count);
///     }
/// }
/// ```
#[derive(Debug)]
pub struct Rows<R> {
    rows: Vec<R>,
}

#[expect(clippy::new_without_default, reason = "only a test may make one, and never a job")]
impl<R> Rows<R> {
    /// Sends one row.
    pub fn emit(&mut self, row: R) {
        self.rows.push(row);
    }

    /// For tests: a place to collect what a function emits.
    pub fn new() -> Self {
        Rows { rows: Vec::new() }
    }

    /// For tests: the rows so far, in the order emitted.
    pub fn rows(&self) -> &[R] {
        &self.rows
    }
}
