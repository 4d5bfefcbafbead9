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

    /// Whether it ends with `suffix`.
    ///
    /// ```
    /// # use gatefold_job::Text;
    /// assert!(Text::<16>::new("logo.png").ends_with(".png"));
    /// ```
    pub fn ends_with(&self, suffix: &str) -> bool {
        self.bytes().ends_with(suffix.as_bytes())
    }

    /// Whether `part` occurs in it.
    ///
    /// ```
    /// # use gatefold_job::Text;
    /// assert!(Text::<16>::new("/api/v2/users").contains("/v2/"));
    /// ```
    pub fn contains(&self, part: &str) -> bool {
        self.find(part).is_some()
    }

    /// What stands before the first `mark`, or all of it if there is none.
    ///
    /// ```
    /// # use gatefold_job::Text;
    /// let request = Text::<32>::new("GET /shop?page=2 HTTP/1.1");
    /// assert_eq!(request.before(" "), "GET");
    /// assert_eq!(request.after(" ").before(" ").before("?"), "/shop");
    /// ```
    pub fn before(&self, mark: &str) -> Self {
        self.find(mark).map_or(*self, |at| Self::leading(&self.0[..at]))
    }

    /// What follows the first `mark`, or nothing if there is none.
    ///
    /// ```
    /// # use gatefold_job::Text;
    /// assert_eq!(Text::<32>::new("ada@example.org").after("@"), "example.org");
    /// ```
    pub fn after(&self, mark: &str) -> Self {
        self.find(mark).map_or_else(Self::default, |at| Self::leading(&self.0[at + mark.len()..]))
    }

    /// The text with `A` to `Z` in lower case.
    ///
    /// ```
    /// # use gatefold_job::Text;
    /// let city = Text::<8>::new("ZÜRICH");
    /// assert_eq!(city.to_ascii_lowercase(), "zÜrich");
    /// assert_eq!(city.to_ascii_lowercase().to_ascii_uppercase(), city);
    /// assert!(city.eq_ignore_ascii_case("ZÜrich"));
    /// ```
    pub fn to_ascii_lowercase(&self) -> Self {
        Text(self.0.map(|byte| byte.to_ascii_lowercase()))
    }

    /// The text with `a` to `z` in upper case.
    pub fn to_ascii_uppercase(&self) -> Self {
        Text(self.0.map(|byte| byte.to_ascii_uppercase()))
    }

    /// Whether it equals `other` but for the case of `A` to `Z`.
    pub fn eq_ignore_ascii_case(&self, other: &str) -> bool {
        self.bytes().eq_ignore_ascii_case(other.as_bytes())
    }

    /// The text as a string, which a job can only use in a `match`. A text that was cut inside a
    /// character gives `"\0"`, and so matches no pattern but `_`.
    ///
    /// ```
    /// # use gatefold_job::Text;
    /// assert!(matches!(Text::<8>::new("PUT").as_str(), "POST" | "PUT"));
    /// ```
    pub fn as_str(&self) -> &str {
        str::from_utf8(self.bytes()).unwrap_or("\0")
    }

    /// Its first `M` bytes. If the cut falls inside a character, that character's bytes print as
    /// in `\xC3`.
    pub fn prefix<const M: usize>(&self) -> Text<M> {
        Text::leading(&self.0)
    }

    fn find(&self, part: &str) -> Option<usize> {
        let bytes = self.bytes();
        (0..=bytes.len()).find(|&at| bytes[at..].starts_with(part.as_bytes()))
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
        match str::from_utf8(self.bytes()) {
            Ok(text) => text.fmt(f),
            Err(_) => write!(f, "\"{}\"", self.bytes().escape_ascii()),
        }
    }
}
