use alloc::collections::BTreeMap;
use alloc::string::String;

use regex_automata::meta::Regex;
use regex_automata::util::lazy::Lazy;
use regex_automata::util::pool::Pool;

use crate::Text;

/// The patterns that have been compiled, as a test may match one against many texts.
static COMPILED: Lazy<Pool<BTreeMap<String, Regex>>> = Lazy::new(|| Pool::new(BTreeMap::new));

/// UTF-8 text of any length, in NFC and without NUL. It can be a row's field or part of a key.
///
/// ```
/// # use gatefold_job::Str;
/// let agent = Str::new("Mozilla/5.0 (X11; Linux x86_64)");
/// assert!(agent.starts_with("Mozilla") && agent.contains("Linux") && agent != "curl");
/// assert_eq!(agent.len(), 31);
/// assert_eq!(agent.prefix::<16>().before("/"), "Mozilla");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Str(&'static str);

/// The record of a job on lines: one line of a text file, without its line end.
pub type Line = Str;

impl Str {
    /// The text of a string. In a job, the string must be a literal or a `const` of at most 32 bytes.
    pub const fn new(text: &'static str) -> Str {
        Str(text)
    }

    /// Its length in bytes.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has no bytes.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it begins with `prefix`.
    pub fn starts_with(&self, prefix: &str) -> bool {
        self.0.starts_with(prefix)
    }

    /// Whether it ends with `suffix`.
    pub fn ends_with(&self, suffix: &str) -> bool {
        self.0.ends_with(suffix)
    }

    /// Whether `part` occurs in it.
    pub fn contains(&self, part: &str) -> bool {
        self.0.contains(part)
    }

    /// Whether a regular expression matches any part of it. The pattern has the
    /// [syntax of the `regex` crate](https://docs.rs/regex/latest/regex/#syntax).
    ///
    /// ```
    /// # use gatefold_job::Line;
    /// let line = Line::new("GET /cart 503");
    /// assert!(line.matches(r" 5\d\d$") && !line.matches("^POST"));
    /// ```
    ///
    /// # Panics
    /// If the pattern is not valid. Gatefold finds that when it compiles the job.
    #[track_caller]
    pub fn matches(&self, pattern: &str) -> bool {
        let mut compiled = COMPILED.get();
        if !compiled.contains_key(pattern) {
            compiled.insert(pattern.into(), Regex::new(pattern).expect("the pattern is not valid"));
        }
        compiled[pattern].is_match(self.0)
    }

    /// Its first `M` bytes. See [`Text::prefix`].
    pub fn prefix<const M: usize>(&self) -> Text<M> {
        Text::leading(self.0.as_bytes())
    }
}

impl PartialEq<&str> for Str {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}
