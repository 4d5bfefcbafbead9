//! Puts text in Unicode's NFC, so that an accent which is stored apart from its letter makes no other key.

use std::borrow::Cow;
use std::sync::OnceLock;

use gatefold_tools::vectors::with_byte_vectors;
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc, is_nfc_quick};

/// The first byte of U+0300. No character before that one changes, nor changes another.
const FIRST_COMBINING: u8 = 0xcc;
const BLOCK_BYTES: usize = 64;
const PAGE_CHARACTERS: u32 = u64::BITS;

/// A text in NFC.
pub(crate) fn composed(text: &str) -> Cow<'_, [u8]> {
    if is_nfc(text) {
        text.as_bytes().into()
    } else {
        String::from_iter(text.nfc()).into_bytes().into()
    }
}

/// Whether some valid UTF-8 has no character that NFC could change, wherever it stands. That holds for
/// most texts, and is many times as fast to find as whether one is in NFC.
pub(crate) fn is_plainly_composed(text: &[u8]) -> bool {
    with_byte_vectors(
        #[inline(always)]
        |vectors| {
            let (blocks, rest) = text.as_chunks::<BLOCK_BYTES>();
            for (number, block) in blocks.iter().enumerate() {
                let capped = std::array::from_fn(|at| block[at].min(FIRST_COMBINING));
                let mut firsts = vectors.places_of(FIRST_COMBINING, &capped);
                while firsts != 0 {
                    if !is_inert(&text[number * BLOCK_BYTES + firsts.trailing_zeros() as usize..]) {
                        return false;
                    }
                    firsts &= firsts - 1;
                }
            }
            (0..rest.len()).all(|at| rest[at] < FIRST_COMBINING || is_inert(&rest[at..]))
        },
    )
}

/// Whether NFC always leaves the first character, which is beyond ASCII, and those around it as they are.
#[inline(always)]
fn is_inert(text: &[u8]) -> bool {
    /// A bit for each character, by the 64 that differ only in their last byte. Few pages are ever needed.
    static PAGES: [OnceLock<u64>; 1 << 11] = [const { OnceLock::new() }; _];
    let low = |byte: u8| u32::from(byte & 0x3f);
    let (page, last) = match *text {
        [first @ ..0xe0, last, ..] => (low(first), last),
        [first @ ..0xf0, second, last, ..] => (low(first & 0xf) << 6 | low(second), last),
        [first, second, third, last, ..] => {
            (low(first & 7) << 12 | low(second) << 6 | low(third), last)
        }
        _ => return false,
    };
    let inert = PAGES.get(page as usize).map_or(0, |bits| *bits.get_or_init(|| inert_in(page)));
    inert >> low(last) & 1 == 1
}

#[cold]
fn inert_in(page: u32) -> u64 {
    let is_inert = |character| {
        canonical_combining_class(character) == 0
            && is_nfc_quick([character].into_iter()) == IsNormalized::Yes
    };
    let characters = (0..PAGE_CHARACTERS).map(|at| char::from_u32(page * PAGE_CHARACTERS + at));
    characters.rfold(0, |high, it| high << 1 | u64::from(it.is_some_and(is_inert)))
}

#[test]
fn only_text_in_nfc_is_plainly_so() {
    for padding in [0, 62, 63, 64].map(|bytes| "a".repeat(bytes)) {
        let is_plain = |text| is_plainly_composed(format!("{padding}{text}").as_bytes());
        assert!(["", "é", "“й” — 語", "한", "😀"].into_iter().all(is_plain));
        let changed =
            ["e\u{301}", "и\u{306}", "\u{2001}", "\u{1112}\u{1161}", "\u{1d15e}", "\u{2f800}"];
        assert!(!changed.into_iter().any(is_plain));
    }
}
