//! Decodes and classifies single characters, quickly.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use gatefold_tools::vectors::with_byte_vectors;
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, is_nfc_quick};
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

pub(crate) const ZERO_WIDTH_JOINER: char = '\u{200d}';

/// What a character asks of a word that holds it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    /// A letter or mark that always becomes this one, of as many bytes, which NFC leaves alone.
    Plain(char),
    /// A letter or mark for which the whole word must be rewritten.
    Complex,
    /// A character that only guides layout, such as a soft hyphen. A word goes on without it.
    Invisible,
    /// A joiner or non-joiner. Persian and the scripts of India spell with them, inside a word.
    Joiner,
    /// Anything else.
    Other,
}

#[inline]
pub(crate) fn class(character: char) -> Class {
    // Looking up takes several searches, so the alphabets and common punctuation get a table.
    // A text uses few of its blocks, and each is filled when it is first needed.
    const BLOCK: usize = 128;
    static COMMON: [OnceLock<[Class; BLOCK]>; 0x2100 / BLOCK] = [const { OnceLock::new() }; _];
    let (number, within) = (character as usize / BLOCK, character as usize % BLOCK);
    let Some(block) = COMMON.get(number) else { return look_up(character) };
    let class_at = |at| char::from_u32((number * BLOCK + at) as u32).map_or(Class::Other, look_up);
    block.get_or_init(|| std::array::from_fn(class_at))[within]
}

fn look_up(character: char) -> Class {
    use GeneralCategoryGroup::{Letter, Mark};
    match character {
        // The soft hyphen, the word joiner, and the byte-order mark, which once served as that.
        '\u{ad}' | '\u{2060}' | '\u{feff}' => return Class::Invisible,
        // The marks of direction.
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            return Class::Invisible;
        }
        // These choose how an emoji is drawn. As marks, they would make words of their own.
        '\u{fe0e}' | '\u{fe0f}' => return Class::Invisible,
        // The first is Mongolian's vowel separator.
        '\u{180e}' | '\u{200c}' | ZERO_WIDTH_JOINER => return Class::Joiner,
        _ if !matches!(character.general_category_group(), Letter | Mark) => return Class::Other,
        _ => {}
    }
    let mut lowered = character.to_lowercase();
    match (lowered.next(), lowered.next()) {
        // Sigma has another lower case at the end of a word.
        (Some(lower), None)
            if character != 'Σ'
                && lower.len_utf8() == character.len_utf8()
                && canonical_combining_class(lower) == 0
                && is_nfc_quick([lower].into_iter()) == IsNormalized::Yes =>
        {
            Class::Plain(lower)
        }
        _ => Class::Complex,
    }
}

/// The character that `text` starts with, if that is whole and valid UTF-8.
#[inline(always)]
pub(crate) fn first_char(text: &[u8]) -> Option<char> {
    let bits = |byte: u8, count: u32| u32::from(byte) & ((1 << count) - 1);
    match *text {
        [a @ ..0x80, ..] => Some(a.into()),
        [a @ 0xc2..0xe0, b @ 0x80..0xc0, ..] => char::from_u32(bits(a, 5) << 6 | bits(b, 6)),
        [a @ 0xe1..0xf0, b @ 0x80..0xc0, c @ 0x80..0xc0, ..] => {
            char::from_u32(bits(a, 4) << 12 | bits(b, 6) << 6 | bits(c, 6))
        }
        // These can be overlong.
        [0xe0, ..] => str::from_utf8(text.get(..3)?).ok()?.chars().next(),
        _ => str::from_utf8(text.get(..4)?).ok()?.chars().next(),
    }
}

/// Lowers the [`Class::Plain`] letters of two bytes that `text` starts with, going on over any single
/// byte of ASCII after one. Returns how far it got. Most alphabets have such letters, and so this loop
/// need not leave at each space.
pub(crate) fn lower_alphabet(text: &mut [u8]) -> usize {
    static LOWER: LazyLock<[[u8; 2]; 0x800]> = LazyLock::new(|| {
        std::array::from_fn(|code| {
            let mut bytes = [0; 2];
            if let Some(Class::Plain(lower @ '\u{80}'..)) = char::from_u32(code as u32).map(class) {
                lower.encode_utf8(&mut bytes);
            }
            bytes
        })
    });
    let (table, mut at) = (&*LOWER, 0);
    while let Some([first @ 0xc0..0xe0, second @ 0x80..0xc0, next, ..]) = text.get_mut(at..) {
        match table[usize::from(*first & 0x1f) << 6 | usize::from(*second & 0x3f)] {
            [0, _] => break,
            lower => [*first, *second] = lower,
        }
        at += 2 + usize::from(next.is_ascii());
    }
    at
}

/// How many bytes of ASCII `text` starts with.
#[inline]
pub(crate) fn ascii_length(text: &[u8]) -> usize {
    const HIGH_BITS: u128 = u128::from_le_bytes([0x80; 16]);
    let (blocks, rest) = text.as_chunks();
    for (number, &block) in blocks.iter().enumerate() {
        let high = u128::from_le_bytes(block) & HIGH_BITS;
        if high != 0 {
            return number * block.len() + high.trailing_zeros() as usize / 8;
        }
    }
    text.len() - rest.len() + rest.iter().take_while(|byte| byte.is_ascii()).count()
}

/// Puts spaces for U+2010 to U+2029. These hold the dashes and curly quotes, which are nearly all
/// that English has beyond ASCII. Returns the parts that still need a closer look: those with any
/// character beyond ASCII other than a small letter of Latin-1, which stays as it is.
pub(crate) fn blank_punctuation(text: &mut [u8]) -> Vec<Range<usize>> {
    const PART: usize = 1024;
    const MARK: u8 = 0x80;
    const LETTER: u8 = 0x40;
    let mut others = Vec::new();
    // What starts at each byte: at the two before the part, and then in the part.
    let mut starts = [0u8; 2 + PART];
    with_byte_vectors(
        #[inline(always)]
        |_| {
            for first in (0..text.len()).step_by(PART) {
                let (rest, end) = (&text[first..], text.len().min(first + PART));
                (starts[0], starts[1]) = (starts[PART], starts[PART + 1]);
                if (starts[0] | starts[1]) == 0
                    && rest[..end - first].iter().fold(0, |a, b| a | b) < 0x80
                {
                    continue;
                }
                if rest.len() < 2 + PART {
                    starts[2..].fill(0);
                }
                let from = |skipped: usize| rest.get(skipped..).unwrap_or_default();
                for (((start, &a), &b), &c) in
                    starts[2..].iter_mut().zip(rest).zip(from(1)).zip(from(2))
                {
                    // A signed comparison tests a range in two instructions: 0x90 to 0xa9 for a
                    // mark's last byte, and 0x9f to 0xbf for a letter's, but for the sign ÷.
                    let is_mark =
                        (a == 0xe2) & (b == 0x80) & ((c.wrapping_sub(0x10) as i8) < 0x9a_u8 as i8);
                    let is_letter =
                        (a == 0xc3) & ((b.wrapping_sub(0x1f) as i8) < 0xa1_u8 as i8) & (b != 0xb7);
                    *start = if is_mark { MARK } else { 0 } | if is_letter { LETTER } else { 0 };
                }
                let mut seen = 0;
                let part = text[first..end].iter_mut();
                for (((byte, a), b), c) in part.zip(&starts).zip(&starts[1..]).zip(&starts[2..]) {
                    *byte = if (a | b | c) & MARK != 0 { b' ' } else { *byte };
                    seen |= if (b | c) != 0 { 0 } else { *byte };
                }
                if !seen.is_ascii() {
                    // The closer look must not begin in the middle of a letter.
                    others.push(first - usize::from(starts[1] == LETTER)..end);
                }
            }
        },
    );
    others
}
