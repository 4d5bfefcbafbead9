//! Prepares text so that a splitter which knows only ASCII finds Unicode's words.

use std::ops::Range;
use std::sync::Arc;

use gatefold_ir::{WordRule, word};
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::Error;
use crate::character::{
    Class, ZERO_WIDTH_JOINER, ascii_length, blank_punctuation, class, first_char, lower_alphabet,
};
use crate::error::ENCODING_HINT;
use crate::source::Source;

/// The combining class of the sign that takes a consonant's vowel away.
const VIRAMA: u8 = 9;

/// What a word is: a longest run of letters and combining marks, in lower case and NFC. Invisible
/// characters do not end it, and of those only the joiners inside it are kept.
#[derive(Clone, Debug, Default)]
pub struct Words {
    rule: WordRule,
    /// The characters beyond ASCII that count besides the letters.
    extra: Vec<char>,
}

impl Words {
    /// Words that may also hold `word_chars`. With `ascii`, the only letters are `A-Z a-z`, and the
    /// text need not be valid UTF-8.
    pub fn new(ascii: bool, word_chars: &str) -> Result<Words, Error> {
        let mut words = Words { rule: WordRule { ascii, extra: 0 }, extra: Vec::new() };
        for extra in word_chars.chars() {
            let refuse =
                |why| Err(Error::Option(format!("`--word-chars` cannot hold {extra:?}: {why}")));
            if extra.is_whitespace() || extra.is_control() {
                return refuse("spaces and control characters always separate words");
            } else if extra.is_ascii() {
                words.rule.extra |= 1 << u32::from(extra);
            } else if ascii {
                return refuse("it is not ASCII, and `--ascii` was given");
            } else if class(extra) == Class::Other && extra.nfc().any(|normal| normal.is_ascii()) {
                return refuse("Unicode normalisation turns it into another character");
            } else {
                words.extra.push(extra);
            }
        }
        Ok(words)
    }

    /// What the splitter must do with the prepared text.
    pub fn rule(&self) -> WordRule {
        self.rule
    }

    #[inline]
    fn holds(&self, character: char) -> bool {
        if character.is_ascii() {
            self.rule.is_letter(character as u8)
        } else {
            class(character) != Class::Other || self.extra.contains(&character)
        }
    }

    /// The position after the last separator.
    fn last_cut(&self, text: &[u8]) -> Option<usize> {
        // This passes over an endless word many times as fast.
        let last = text.iter().rposition(|byte| !byte.is_ascii_alphabetic())?;
        (0..=last).rev().find_map(|at| {
            if self.rule.ascii {
                return (!self.rule.is_letter(text[at])).then_some(at + 1);
            }
            let separator = first_char(&text[at..]).filter(|&found| !self.holds(found))?;
            Some(at + separator.len_utf8())
        })
    }

    /// Blanks the separators beyond ASCII, and rewrites the words that reach beyond it. `text` ends
    /// in a separator. Fails with the position of invalid UTF-8.
    fn prepare(&self, mut text: Vec<u8>) -> Result<Prepared, usize> {
        let mut grown = Vec::new();
        let everything = std::iter::once(0..text.len());
        let parts =
            if self.extra.is_empty() { blank_punctuation(&mut text) } else { everything.collect() };
        let (mut parts, mut at) = (&parts[..], 0);
        while let [part, later @ ..] = parts {
            at = at.max(part.start);
            if text.get(at).is_some_and(u8::is_ascii) {
                at += ascii_length(text.get(at..part.end).unwrap_or_default());
            }
            if at >= part.end {
                parts = later;
                continue;
            }
            let found = first_char(&text[at..]).ok_or(at)?;
            if let Class::Plain(lower) = class(found) {
                at += lower.encode_utf8(&mut text[at..]).len();
                at += lower_alphabet(&mut text[at..]);
                continue;
            } else if !self.holds(found) {
                text[at..][..found.len_utf8()].fill(b' ');
                at += found.len_utf8();
                continue;
            }
            // All that is left beyond ASCII before it is part of words.
            let is_inside = text[..at].last().is_some_and(|&byte| self.rule.is_letter(byte));
            let after = at + found.len_utf8();
            let precedes_letter =
                || matches!(first_char(&text[after..]).map(class), Some(Class::Plain(_)));
            if !is_inside && (self.is(Class::Invisible, found) || self.is(Class::Joiner, found)) {
                text[at..after].fill(b' ');
                at = after;
                continue;
            } else if self.is(Class::Joiner, found) && precedes_letter() {
                at = after;
                continue;
            }
            let before = text[..at].iter().rev().take_while(|&&byte| self.rule.is_letter(byte));
            let start = at - before.count();
            while let Some(letter) = first_char(&text[at..]).filter(|&next| self.holds(next)) {
                at += letter.len_utf8();
            }
            let word = self.normalise(str::from_utf8(&text[start..at]).map_err(|_| start)?);
            if let Some((place, spare)) = text[start..at].split_at_mut_checked(word.len()) {
                place.copy_from_slice(word.as_bytes());
                spare.fill(b' ');
            } else {
                grown.push((start..at, word));
            }
        }
        Ok(Prepared { text, grown })
    }

    /// Whether a character has this class, and `--word-chars` has not made it a letter.
    fn is(&self, wanted: Class, character: char) -> bool {
        class(character) == wanted && !self.extra.contains(&character)
    }

    fn normalise(&self, word: &str) -> String {
        let mut lower = word.to_lowercase();
        if lower.contains(|character| matches!(class(character), Class::Invisible | Class::Joiner))
        {
            lower.retain(|character| !self.is(Class::Invisible, character));
            lower.truncate(self.length_without_last_joiners(&lower));
        }
        if is_nfc(&lower) { lower } else { lower.nfc().collect() }
    }

    /// A joiner at a word's end joins nothing, unless it follows a virama: Malayalam writes some
    /// final consonants so.
    fn length_without_last_joiners(&self, word: &str) -> usize {
        let letters = word.trim_end_matches(|last| self.is(Class::Joiner, last));
        let is_spelling = letters.ends_with(|last| canonical_combining_class(last) == VIRAMA)
            && word[letters.len()..].starts_with(ZERO_WIDTH_JOINER);
        letters.len() + if is_spelling { ZERO_WIDTH_JOINER.len_utf8() } else { 0 }
    }
}

/// Text in which every word still starts where it did.
pub(crate) struct Prepared {
    text: Vec<u8>,
    /// The words that no longer fit their places, as `İ` does not in lower case.
    grown: Vec<(Range<usize>, String)>,
}

impl Prepared {
    /// The text with every word in it, which moves those after one that has grown.
    pub(crate) fn whole(self) -> Vec<u8> {
        let Prepared { text, grown } = self;
        if grown.is_empty() {
            return text;
        }
        let mut spliced = Vec::with_capacity(text.capacity());
        let mut copied = 0;
        for (place, word) in grown {
            spliced.extend_from_slice(&text[copied..place.start]);
            spliced.extend_from_slice(word.as_bytes());
            copied = place.end;
        }
        spliced.extend_from_slice(&text[copied..]);
        spliced
    }

    /// The text in pieces that end after each word that has grown, so that no word moves within
    /// its piece. Each comes with the number of bytes that it stands for.
    pub(crate) fn pieces(self) -> Vec<(Vec<u8>, usize)> {
        let Prepared { mut text, grown } = self;
        let (mut pieces, mut copied) = (Vec::new(), 0);
        for (place, word) in grown {
            // It takes the separator that follows the word.
            let piece = [&text[copied..place.start], word.as_bytes(), b" "].concat();
            pieces.push((piece, place.end + 1 - copied));
            copied = place.end + 1;
        }
        text.drain(..copied);
        pieces.extend(Some(text.len()).filter(|&left| left > 0).map(|left| (text, left)));
        pieces
    }
}

/// A part of a file that holds whole words.
pub(crate) struct Text {
    pub(crate) bytes: Vec<u8>,
    words: Arc<Words>,
    file: Arc<str>,
    offset: u64,
    ends_file: bool,
}

impl Text {
    /// Takes about `step` bytes, unless none are left.
    pub(crate) fn cut(
        source: &mut Source,
        words: &Arc<Words>,
        step: usize,
    ) -> Result<Option<Text>, Error> {
        let offset = source.offset;
        let length = loop {
            source.grow(step, word::MAX_BYTES)?;
            if source.ended {
                break source.buffer.len();
            } else if let Some(length) = words.last_cut(&source.buffer) {
                break length;
            } else if source.buffer.len() > word::MAX_BYTES {
                let cause = format!("a word is longer than {} MiB", word::MAX_BYTES >> 20);
                return Err(Error::Text { file: source.name.to_string(), offset, cause });
            }
        };
        let (words, file) = (words.clone(), source.name.clone());
        Ok((length > 0).then(|| Text {
            ends_file: source.ended,
            bytes: source.take(length),
            words,
            file,
            offset,
        }))
    }

    pub(crate) fn prepare(self) -> Result<Prepared, Error> {
        let Text { mut bytes, words, file, offset, ends_file } = self;
        // Any other part ends in a separator already, and a second would shift the origins.
        if ends_file && bytes.last().is_some_and(|&last| words.rule.is_letter(last)) {
            bytes.push(b'\n');
        }
        if words.rule.ascii {
            return Ok(Prepared { text: bytes, grown: Vec::new() });
        }
        words.prepare(bytes).map_err(|at| Error::Text {
            file: file.to_string(),
            offset: offset + at as u64,
            cause: format!("invalid UTF-8; {ENCODING_HINT}"),
        })
    }
}
