//! Notices text in which a search for bytes would miss what a reader takes for the pattern.
//!
//! Only a pattern beyond ASCII can be missed so: in text of another encoding, or in text whose
//! accents are composed otherwise.

use std::collections::HashSet;

use memchr::memmem::Finder;
use unicode_normalization::UnicodeNormalization;

use crate::error::{ENCODING_HINT, RAW_HINT, quoted};

/// The most bytes in a character.
const CHARACTER_BYTES: usize = 4;

/// What must not occur in text that is searched for some patterns.
#[derive(Debug)]
pub struct Spellings {
    /// Each pattern's other normal forms, unless they are patterns too, each with the form's name.
    others: Vec<(Finder<'static>, &'static str)>,
    reach: usize,
}

impl Spellings {
    /// None if no pattern is text beyond ASCII.
    pub fn of(patterns: &[Vec<u8>]) -> Option<Spellings> {
        let texts = patterns.iter().filter_map(|pattern| str::from_utf8(pattern).ok());
        let texts: Vec<&str> = texts.filter(|text| !text.is_ascii()).collect();
        let given: HashSet<&[u8]> = patterns.iter().map(Vec::as_slice).collect();
        let forms = texts.iter().flat_map(|text| -> [(String, _); 2] {
            [(text.nfc().collect(), "NFC"), (text.nfd().collect(), "NFD")]
        });
        let others: Vec<_> = forms
            .filter(|(form, _)| !given.contains(form.as_bytes()))
            .map(|(form, name)| (Finder::new(&form).into_owned(), name))
            .collect();
        let reach =
            others.iter().map(|(form, _)| form.needle().len()).fold(CHARACTER_BYTES, usize::max);
        (!texts.is_empty()).then_some(Spellings { others, reach })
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
        let find = |(form, name): &(Finder, &'static str)| {
            Some((form.find(&text[..valid])?, form.needle().len(), *name))
        };
        if let Some((at, length, name)) = self.others.iter().filter_map(find).min() {
            let found = quoted(&text[at..][..length]);
            return Some((
                at,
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
