use crate::Text;

/// How many leading bytes of a word a job can look at.
const HEAD_BYTES: usize = 16;

/// A word of the input: a longest run of letters and combining marks, lower-cased, in NFC.
///
/// A word of any length is a key as a whole. A job can look at its length and its first 16 bytes.
///
/// ```
/// # use gatefold_job::Word;
/// let word = Word::new("uncharacteristically");
/// assert_eq!((word.len(), word.byte(0)), (20, b'u'));
/// assert!(word.starts_with("un") && word != "the");
/// assert_eq!(word.prefix::<6>(), "unchar");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(&'static str);

#[expect(clippy::len_without_is_empty, reason = "a word is never empty")]
impl Word {
    /// For tests: the word with exactly this text.
    pub const fn new(text: &'static str) -> Word {
        Word(text)
    }

    /// Its length in bytes.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The byte at `index`, or 0 past the end of the word.
    ///
    /// # Panics
    /// If `index` is 16 or more.
    #[track_caller]
    pub fn byte(&self, index: usize) -> u8 {
        self.prefix::<HEAD_BYTES>().byte(index)
    }

    /// Whether it begins with `prefix`, which has at most 16 bytes.
    pub fn starts_with(&self, prefix: &str) -> bool {
        self.0.starts_with(prefix)
    }

    /// The word as a string, which a job can only `match`, against strings of at most 16 bytes.
    ///
    /// ```
    /// # use gatefold_job::Word;
    /// assert!(matches!(Word::new("an").as_str(), "a" | "an" | "the"));
    /// ```
    pub fn as_str(&self) -> &str {
        self.0
    }

    /// Its first `M` bytes, 16 at most. See [`Text::prefix`].
    pub fn prefix<const M: usize>(&self) -> Text<M> {
        const { assert!(M <= HEAD_BYTES, "a job sees only the first 16 bytes of a word") };
        Text::leading(self.0.as_bytes())
    }
}

/// Compares with a string of at most 16 bytes.
impl PartialEq<&str> for Word {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}
