//! Tests of texts, and the software that applies them.

use std::ops::Range;
use std::sync::OnceLock;

use regex_automata::Input;
use regex_automata::meta::{Cache, Regex};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::pool::Pool;
use regex_syntax::hir::{self, Class, Hir, HirKind, Look, Repetition};

use super::{TextColumn, TextList};
use crate::limits;

/// A class with more ranges beyond ASCII than this is costly in hardware.
const MAX_CHEAP_RANGES: usize = 4;
/// Fewer rows than this do not repay the compiling of a search through all of their texts.
const MIN_SEARCHED_ROWS: usize = 16;

/// A question about a text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Test {
    /// Whether it is this string.
    Equals(String),
    /// Whether it begins with this string.
    StartsWith(String),
    /// Whether it ends with this string.
    EndsWith(String),
    /// Whether this regular expression, in the syntax of the `regex` crate, matches any part of it.
    Matches(String),
}

/// Why a job cannot have some tests.
#[derive(Debug, thiserror::Error)]
pub enum PatternError {
    /// A regular expression is not well formed.
    #[error("{cause}")]
    Syntax {
        /// What is wrong.
        cause: String,
        /// The bytes of the pattern at which it is wrong.
        span: Range<usize>,
    },
    /// The strings pass [`limits::TEST_BYTES`].
    #[error("a job's patterns have at most {} KiB in all", limits::TEST_BYTES >> 10)]
    TooLong,
    /// The regular expressions pass [`limits::COMPILED_TEST_BYTES`].
    #[error("a job's patterns compile to at most {} MiB in all", limits::COMPILED_TEST_BYTES >> 20)]
    TooLarge,
}

impl Test {
    /// The test of whether a string occurs in a text.
    pub fn contains(part: &str) -> Test {
        Test::Matches(regex_syntax::escape(part))
    }

    /// Its string or its pattern.
    pub fn string(&self) -> &str {
        let (Test::Equals(string)
        | Test::StartsWith(string)
        | Test::EndsWith(string)
        | Test::Matches(string)) = self;
        string
    }

    /// Checks that tests are well formed and together within the limits. They may be untrusted.
    pub fn check_all<'a>(
        tests: impl Iterator<Item = &'a Test> + Clone,
    ) -> Result<(), PatternError> {
        if tests.clone().map(|test| test.string().len()).sum::<usize>() > limits::TEST_BYTES {
            return Err(PatternError::TooLong);
        }
        let mut room = limits::COMPILED_TEST_BYTES;
        for test in tests.filter(|test| matches!(test, Test::Matches(_))) {
            let config = thompson::Config::new().which_captures(WhichCaptures::None);
            let automaton = (thompson::Compiler::new()
                .configure(config.nfa_size_limit(Some(room))))
            .build_from_hir(&test.parse()?);
            let rest = automaton.ok().and_then(|it| room.checked_sub(it.memory_usage()));
            room = rest.ok_or(PatternError::TooLarge)?;
        }
        Ok(())
    }

    /// A valid test as a regular expression.
    pub fn expression(&self) -> Hir {
        self.parse().expect("the test has been checked")
    }

    fn parse(&self) -> Result<Hir, PatternError> {
        let literal = Hir::literal(self.string().as_bytes());
        let [start, end] = [Look::Start, Look::End].map(Hir::look);
        Ok(match self {
            Test::Equals(_) => Hir::concat(vec![start, literal, end]),
            Test::StartsWith(_) => Hir::concat(vec![start, literal]),
            Test::EndsWith(_) => Hir::concat(vec![literal, end]),
            Test::Matches(pattern) => regex_syntax::parse(pattern).map_err(|error| {
                let (cause, span) = match &error {
                    regex_syntax::Error::Parse(it) => (it.kind().to_string(), Some(it.span())),
                    regex_syntax::Error::Translate(it) => (it.kind().to_string(), Some(it.span())),
                    other => (other.to_string(), None),
                };
                let span = span.map_or(0..0, |span| span.start.offset..span.end.offset);
                PatternError::Syntax { cause, span }
            })?,
        })
    }

    /// Whether hardware would need Unicode's tables for a valid test, as it would for `\w` or `\b`. Its
    /// automaton then takes only ASCII, and the host maps the rows that have any other text.
    pub fn needs_ascii(&self) -> bool {
        fn has_costly_class(expression: &Hir) -> bool {
            match expression.kind() {
                HirKind::Class(Class::Unicode(class)) => {
                    class.iter().filter(|range| !range.end().is_ascii()).count() > MAX_CHEAP_RANGES
                }
                kind => kind.subs().iter().any(has_costly_class),
            }
        }
        let expression = self.expression();
        expression.properties().look_set().contains_word_unicode() || has_costly_class(&expression)
    }
}

/// A test that is ready to be applied, by any number of threads. It is compiled when it is first needed.
pub struct Matcher {
    test: Test,
    in_one: OnceLock<Search>,
    /// The searches through a whole list with LF and with CRLF, if the pattern allows them.
    in_list: [OnceLock<Option<Search>>; 2],
}

impl Matcher {
    pub(super) fn new(test: &Test) -> Matcher {
        Matcher { test: test.clone(), in_one: OnceLock::new(), in_list: Default::default() }
    }

    /// Whether one text passes.
    pub fn is_match(&self, text: &[u8]) -> bool {
        self.of_each([text].into_iter()) == [1]
    }

    /// A byte for each row, which is 1 if its text passes.
    pub fn apply(&self, column: TextColumn) -> Vec<u8> {
        let (list, rows) = (column.list, column.numbers().len());
        // A dictionary may have far more texts than these rows use.
        if rows < MIN_SEARCHED_ROWS || list.len() > 2 * rows {
            return self.of_each(column.texts());
        }
        let search = &self.in_list[usize::from(list.has_crlf())];
        let passed = match search.get_or_init(|| self.list_search(list.has_crlf())) {
            Some(search) if list.has_only_lines() => search.through(list),
            _ => self.of_each((0..list.len()).map(|number| list.get(number))),
        };
        column.numbers().map(|number| passed[number]).collect()
    }

    fn of_each<'t>(&self, texts: impl Iterator<Item = &'t [u8]>) -> Vec<u8> {
        // Most texts differ in their first byte, which is cheaper to see than to call `memcmp`.
        let is = |text: &[u8], string: &str| {
            text.first() == string.as_bytes().first() && text == string.as_bytes()
        };
        match &self.test {
            Test::Equals(string) => texts.map(|text| is(text, string).into()).collect(),
            Test::StartsWith(string) => {
                texts.map(|text| is(&text[..text.len().min(string.len())], string).into()).collect()
            }
            Test::EndsWith(string) => texts
                .map(|text| is(&text[text.len().saturating_sub(string.len())..], string).into())
                .collect(),
            test => {
                let search = self.in_one.get_or_init(|| Search::new(&test.expression()));
                let mut cache = search.caches.get();
                texts
                    .map(|text| search.end(&mut cache, Input::new(text)).is_some().into())
                    .collect()
            }
        }
    }

    fn list_search(&self, has_crlf: bool) -> Option<Search> {
        let Test::Matches(_) = self.test else { return None };
        let expression = self.test.expression();
        let properties = expression.properties();
        // A pattern that is tied to a text's start needs only a glance at each. And a list's line feed
        // would join a text's last carriage return into one line end.
        let is_unsuited = properties.look_set_prefix().contains(Look::Start)
            || properties.look_set().contains_anchor_crlf();
        (!is_unsuited).then(|| Search::new(&within_lines(&expression, has_crlf)))
    }
}

/// A compiled regular expression.
struct Search {
    regex: Regex,
    /// A thread takes one for a whole batch. The regex's own pool would be locked for each text.
    caches: Pool<Cache, Box<dyn Fn() -> Cache + Send + Sync>>,
}

impl Search {
    fn new(expression: &Hir) -> Search {
        let config = Regex::config().which_captures(WhichCaptures::Implicit).nfa_size_limit(None);
        let regex = Regex::builder().configure(config).build_from_hir(expression);
        let regex = regex.expect("the test has been checked");
        Search { regex: regex.clone(), caches: Pool::new(Box::new(move || regex.create_cache())) }
    }

    /// Where some match ends that starts as early as any.
    #[inline]
    fn end(&self, cache: &mut Cache, input: Input) -> Option<usize> {
        self.regex.search_half_with(cache, &input.earliest(true)).map(|found| found.offset())
    }

    /// Finds the texts that match, by searching all of them at once. That lets the search skip to the
    /// pattern's rare literals. The pattern must be [`within_lines`].
    fn through(&self, list: &TextList) -> Vec<u8> {
        let (mut passed, mut next, mut cache) = (vec![0; list.len()], 0, self.caches.get());
        while next < list.len() {
            let rest = list.span(next).start..list.bytes().len() - 1;
            let Some(found) = self.end(&mut cache, Input::new(list.bytes()).span(rest)) else {
                break;
            };
            next += list.ends()[next..].iter().take_while(|&&end| end as usize <= found).count();
            // An empty match between a carriage return and its line feed is in no text.
            passed[next] = (found <= list.span(next).end).into();
            next += 1;
        }
        passed
    }
}

/// Rewrites an expression so that it treats each line as a whole text, and so never matches across two.
fn within_lines(expression: &Hir, has_crlf: bool) -> Hir {
    let all = |parts: &[Hir]| parts.iter().map(|part| within_lines(part, has_crlf)).collect();
    let (line_end, at_end): (&[u8], _) =
        if has_crlf { (b"\r\n", Look::EndCRLF) } else { (b"\n", Look::EndLF) };
    match expression.kind() {
        HirKind::Literal(hir::Literal(bytes)) if bytes.iter().any(|it| line_end.contains(it)) => {
            Hir::fail()
        }
        HirKind::Class(Class::Unicode(class)) => {
            let mut class = class.clone();
            let ends = line_end.iter().map(|&it| hir::ClassUnicodeRange::new(it.into(), it.into()));
            class.difference(&hir::ClassUnicode::new(ends));
            Hir::class(Class::Unicode(class))
        }
        HirKind::Class(Class::Bytes(class)) => {
            let mut class = class.clone();
            let ends = line_end.iter().map(|&it| hir::ClassBytesRange::new(it, it));
            class.difference(&hir::ClassBytes::new(ends));
            Hir::class(Class::Bytes(class))
        }
        HirKind::Look(Look::Start) => Hir::look(Look::StartLF),
        HirKind::Look(Look::End | Look::EndLF) => Hir::look(at_end),
        HirKind::Repetition(repetition) => Hir::repetition(Repetition {
            sub: Box::new(within_lines(&repetition.sub, has_crlf)),
            ..*repetition
        }),
        HirKind::Capture(group) => within_lines(&group.sub, has_crlf),
        HirKind::Concat(parts) => Hir::concat(all(parts)),
        HirKind::Alternation(parts) => Hir::alternation(all(parts)),
        HirKind::Empty | HirKind::Literal(_) | HirKind::Look(_) => expression.clone(),
    }
}
