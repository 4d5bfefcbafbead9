use core::fmt;

/// Up to `N` bytes of UTF-8 text, without NUL. Texts order by their bytes.
///
/// ```
/// # use gatefold_job::Text;
/// let cut = Text::<16>::new("Very Good");
/// assert!(cut == "Very Good" && cut.starts_with("Very"));
/// assert_eq!((cut.len(), cut.byte(0)), (9, b'V'));
/// assert_eq!(cut.prefix::<4>(), "Very");
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text<const N: usize>([u8; N]);

impl<const N: usize> Text<N> {
    /// The text of a string. In a job, the string must be a literal or a `const`.
    ///
    /// # Panics
    /// If it is longer than `N` bytes.
    pub const fn new(text: &str) -> Self {
        assert!(text.len() <= N, "the text is longer than its type holds");
        Self::leading(text.as_bytes())
    }

    pub(crate) const fn leading(bytes: &[u8]) -> Self {
        let mut padded = [0; N];
        let mut at = 0;
        while at < N && at < bytes.len() {
            padded[at] = bytes[at];
            at += 1;
        }
        Text(padded)
    }

    /// Its length in bytes.
    pub fn len(&self) -> usize {
        self.0.iter().take_while(|&&byte| byte != 0).count()
    }

    /// Whether it has no bytes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The byte at `index`, or 0 past the end of the text.
    ///
    /// # Panics
    /// If `index` is `N` or more.
    #[track_caller]
    pub fn byte(&self, index: usize) -> u8 {
        self.0[index]
    }

    /// Whether it begins with `prefix`.
    pub fn starts_with(&self, prefix: &str) -> bool {
        self.bytes().starts_with(prefix.as_bytes())
    }

    /// Its first `M` bytes. The cut may fall inside a character.
    pub fn prefix<const M: usize>(&self) -> Text<M> {
        Text::leading(&self.0)
    }

    fn bytes(&self) -> &[u8] {
        &self.0[..self.len()]
    }
}

impl<const N: usize> Default for Text<N> {
    fn default() -> Self {
        Text([0; N])
    }
}

impl<const N: usize> PartialEq<&str> for Text<N> {
    fn eq(&self, other: &&str) -> bool {
        self.bytes() == other.as_bytes()
    }
}

impl<const N: usize> fmt::Debug for Text<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        alloc::string::String::from_utf8_lossy(self.bytes()).fmt(f)
    }
}
