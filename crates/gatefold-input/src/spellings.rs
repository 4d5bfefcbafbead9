//! Notices text in which a search for bytes would miss what a reader takes for the pattern.
//!
//! Only a pattern beyond ASCII can be missed so: in text of another encoding, or in text whose
//! accents are composed otherwise.

use std::collections::HashSet;

use aho_corasick::{AhoCorasick, MatchKind};
use unicode_normalization::UnicodeNormalization;

use crate::error::{ENCODING_HINT, RAW_HINT, quoted};

/// The most bytes in a character.
const CHARACTER_BYTES: usize = 4;

/// What must not occur in text that is searched for some patterns.
#[derive(Debug)]
pub struct Spellings {
    /// Finds each pattern's other normal forms, unless they are patterns too.
    others: Option<AhoCorasick>,
    /// The name of each of those forms.
    names: Vec<&'static str>,
    reach: usize,
}

impl Spellings {
    /// None if no pattern is text beyond ASCII.
    pub fn of(patterns: &[Vec<u8>]) -> Option<Spellings> {
        let texts = patterns.iter().filter_map(|pattern| str::from_utf8(pattern).ok());
        let texts: Vec<&str> = texts.filter(|text| !text.is_ascii()).collect();
        if texts.is_empty() {
            return None;
        }
        let given: HashSet<&[u8]> = patterns.iter().map(Vec::as_slice).collect();
        let forms = texts.iter().flat_map(|text| -> [(String, _); 2] {
            [(text.nfc().collect(), "NFC"), (text.nfd().collect(), "NFD")]
        });
        let (forms, names): (Vec<String>, _) =
            forms.filter(|(form, _)| !given.contains(form.as_bytes())).unzip();
        let reach = forms.iter().map(String::len).fold(CHARACTER_BYTES, usize::max);
        let others = (!forms.is_empty()).then(|| {
            let built = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(forms);
            built.expect("patterns that fit in memory need fewer than 2^31 states")
        });
        Some(Spellings { others, names, reach })
    }

    /// How many of the bytes before a part [`Spellings::fault`] needs.
    pub(crate) fn reach(&self) -> usize {
        self.reach
    }

    /// The first fault that ends in `part`, with its position from the start of `before`.
    pub(crate) fn fault(&self, before: &[u8], part: &[u8]) -> Option<(usize, String)> {
        let seam = [before, &part[..self.reach.min(part.len())]].concat();
        let in_part = || {
            self.fault_in(part, !before.is_empty()).map(|(at, cause)| (before.len() + at, cause))
        };
        self.fault_in(&seam, before.len() == self.reach).or_else(in_part)
    }

    /// The text may end within a character, and if it `is_cut` start within one.
    fn fault_in(&self, text: &[u8], is_cut: bool) -> Option<(usize, String)> {
        let continuations = text.iter().take_while(|&&byte| is_cut && byte & 0xc0 == 0x80);
        let start = continuations.take(CHARACTER_BYTES - 1).count();
        let valid = start + encoding_rs::Encoding::utf8_valid_up_to(&text[start..]);
        if let Some(form) = self.others.as_ref().and_then(|others| others.find(&text[..valid])) {
            let (found, name) = (quoted(&text[form.range()]), self.names[form.pattern()]);
            return Some((
                form.start(),
                format!(
                    "{found} is a pattern in another Unicode form, {name}, and would not be counted; \
                 give it as a pattern too, or normalise the text; {RAW_HINT}"
                ),
            ));
        }
        str::from_utf8(&text[valid..]).err()?.error_len()?;
        Some((
            valid,
            format!(
                "invalid UTF-8, in which a pattern beyond ASCII would be missed; {ENCODING_HINT}; {RAW_HINT}"
            ),
        ))
    }
}
