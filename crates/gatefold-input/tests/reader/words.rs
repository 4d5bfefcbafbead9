//! Text.

use gatefold_input::{Encoding, Format, Options, Words};
use gatefold_ir::word::MAX_BYTES;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::{at_every_size, chunks, encoded_as, parts, with_origins};

/// The words that a splitter finds, with a space between them.
fn split(files: &[&[u8]], words: &Words, options: &Options) -> Result<String, String> {
    let (rule, format) = (words.rule(), Format::Words(words.clone()));
    at_every_size(options, |options| {
        let chunks = chunks(files, &format, options)?;
        assert!(chunks.iter().all(|chunk| !rule.is_letter(*chunk.last().unwrap())));
        let text: Vec<u8> = chunks.concat().into_iter().map(|byte| rule.fold_case(byte)).collect();
        let found = text.split(|&byte| !rule.is_letter(byte)).filter(|word| !word.is_empty());
        Ok(found.map(|word| str::from_utf8(word).unwrap()).collect::<Vec<_>>().join(" "))
    })
}

fn words(file: impl AsRef<[u8]>) -> Result<String, String> {
    split(&[file.as_ref()], &Words::default(), &Options::default())
}

#[test]
fn words_are_lower_case_and_composed() {
    assert_eq!(words("").unwrap(), "");
    assert_eq!(words("\u{feff}“Don’t”—GO\r\nx2y").unwrap(), "don t go x y");
    assert_eq!(words("GRÜSSE Cafe\u{301} Онегин ΟΔΟΣ").unwrap(), "grüsse café онегин οδος");
    assert_eq!(words("a İȺ b \u{212a}m 日本、語😀𐐀").unwrap(), "a i\u{307}ⱥ b km 日本 語 𐐨");
}

#[test]
fn invisible_characters_do_not_split_a_word() {
    for hidden in
        "\u{ad}\u{2060}\u{feff}\u{200e}\u{200f}\u{61c}\u{202a}\u{202e}\u{2069}\u{fe0f}".chars()
    {
        let text =
            "_Dampf_schiff_ _ __Fluß__ufer—e_\u{301} ❤_ ΟΔΟΣ_".replace('_', &hidden.to_string());
        assert_eq!(words(text).unwrap(), "dampfschiff flußufer é οδος", "{hidden:?}");
    }
    assert_eq!(words("a\u{200b}b\u{2009}c\u{202f}d\u{2029}e\u{2010}f").unwrap(), "a b c d e f");
    let kept = Words::new(false, "\u{ad}").unwrap();
    let found = split(&["A\u{ad}b\u{2060}c".as_bytes()], &kept, &Options::default());
    assert_eq!(found.unwrap(), "a\u{ad}bc");
}

#[test]
fn a_joiner_is_kept_only_inside_a_word() {
    for joiner in ["\u{200c}", "\u{200d}"] {
        let found = words("_می_روم_ _ 👩_🔬 A_\u{ad}B_\u{ad}_".replace('_', joiner));
        assert_eq!(found.unwrap(), "می_روم a_b".replace('_', joiner));
    }
    assert_eq!(words("അവന്\u{200d} അവന്\u{200c}").unwrap(), "അവന്\u{200d} അവന്");
}

#[test]
fn only_text_beyond_ascii_changes() {
    let format = Format::Words(Words::default());
    let prepared = chunks(&["The “End”, Ärger".as_bytes()], &format, Options::default());
    assert_eq!(prepared.unwrap(), ["The    End   , ärger\n".as_bytes()]);
}

#[test]
fn random_text_matches_the_definition() {
    let alphabet: Vec<char> =
        "aeAZ  \n.'7\0ß÷×ÞÄİȺΣσя’—\u{301}\u{323}\u{212a}\u{958}語😀".chars().collect();
    let mut random = fastrand::Rng::with_seed(1);
    // Long stretches of only these are passed over, a thousand bytes at a time.
    let usual: [&[char]; 3] = [&alphabet, &['a', ' ', 'ß', 'à', 'ÿ', '’'], &['a', 'b', ' ']];
    for (extra, usual) in ["", "", "'7", "’😀"].repeat(30).into_iter().zip(usual.iter().cycle())
    {
        let mut choose = |_| {
            let from = if random.u16(..700) == 0 { &alphabet[..] } else { usual };
            random.choice(from).unwrap()
        };
        let text: String = (0..3000).map(&mut choose).collect();
        let separates = |found: char| {
            use GeneralCategoryGroup::{Letter, Mark};
            !matches!(found.general_category_group(), Letter | Mark) && !extra.contains(found)
        };
        let expected = text.split(separates).filter(|word| !word.is_empty());
        let expected: Vec<String> = expected.map(|w| w.to_lowercase().nfc().collect()).collect();
        let words = Words::new(false, extra).unwrap();
        assert_eq!(split(&[text.as_bytes()], &words, &Options::default()), Ok(expected.join(" ")));
    }
}

#[test]
fn a_word_never_spans_files() {
    let found = split(&[b"ab", b"", b"cd"], &Words::default(), &Options::default());
    assert_eq!(found.unwrap(), "ab cd");
}

#[test]
fn ascii_takes_any_bytes() {
    let words = Words::new(true, "-").unwrap();
    let found = split(&[b"na\xefve well-known\xff"], &words, &Options::default());
    assert_eq!(found.unwrap(), "NA VE WELL-KNOWN");
}

#[test]
fn other_encodings_are_decoded() {
    let wide = |order: fn(u16) -> [u8; 2]| "\u{feff}Für 𐐀".encode_utf16().flat_map(order).collect();
    let [little, big]: [Vec<u8>; 2] = [wide(u16::to_le_bytes), wide(u16::to_be_bytes)];
    assert_eq!(words(&big).unwrap(), "für 𐐨");
    // A byte-order mark overrules the option.
    let files = [b"F\xfcr", &little[..], "\u{feff}Für".as_bytes()];
    assert_eq!(split(&files, &Words::default(), &encoded_as("latin1")).unwrap(), "für für 𐐨 für");
    let found = split(&[&little[2..]], &Words::default(), &encoded_as("UTF-16LE"));
    assert_eq!(found.unwrap(), "für 𐐨");
    let error = "klingon".parse::<Encoding>().unwrap_err().to_string();
    assert!(error.starts_with("`klingon` is not a known encoding; some are utf-8"), "{error}");
}

#[test]
fn invalid_utf8_is_placed_exactly() {
    let cases: [(&[u8], u32); 6] = [
        (b"one tw\xfc three", 6),
        (b"\xef\xbb\xbfone \xc4\xb0\x80", 9),
        (b"cut \xe2\x80", 4),
        (b"\xc0\xaf", 0),
        (b"a \xed\xa0\x80 b", 2),
        (b"a\xff\xff\xff\xff\xff\xff\xff\xff\xff", 1),
    ];
    for (file, offset) in cases {
        for options in [Options::default(), encoded_as("utf-8")] {
            let error = split(&[b"fine", file], &Words::default(), &options).unwrap_err();
            assert!(
                error.starts_with(&format!("1, byte offset {offset}: invalid UTF-8")),
                "{error}"
            );
            assert!(error.contains("`--encoding`"));
        }
    }
}

#[test]
fn a_chunk_grows_for_a_long_word_up_to_the_limit() {
    let format = Format::Words(Words::default());
    let long = [&b"a "[..], &b"b".repeat(10 << 20), b" c\n"].concat();
    assert!(chunks(&[&long], &format, Options::default()).unwrap() == [&long[..2], &long[2..]]);

    let block = zstd::encode_all(&b"b".repeat(1 << 20)[..], 1).unwrap();
    let endless = block.repeat((MAX_BYTES >> 20) + 1);
    let format = Format::Words(Words::new(true, "").unwrap());
    let error = chunks(&[&endless], &format, Options::default()).unwrap_err();
    assert_eq!(error, "0, byte offset 0: a word is longer than 256 MiB");
}

#[test]
fn unusable_word_characters_are_refused() {
    for (ascii, extra, why) in [(true, "’", "not ASCII"), (false, "a\n", "always separate")] {
        assert!(Words::new(ascii, extra).unwrap_err().to_string().contains(why));
    }
    assert!(Words::new(false, "\u{37e}").unwrap_err().to_string().contains("normalisation"));
}

#[test]
fn every_character_matches_the_definition() {
    use GeneralCategoryGroup::{Letter, Mark};
    let (mut text, mut expected) = (String::new(), Vec::new());
    for found in '\u{80}'..'\u{20000}' {
        let word = format!("a{found}{found}");
        text += &format!("{word} ");
        expected.push(match found.general_category_group() {
            _ if matches!(found, '\u{fe0e}' | '\u{fe0f}') => "a".to_owned(),
            Letter | Mark => word.to_lowercase().nfc().collect(),
            _ => "a".to_owned(),
        });
    }
    let format = Format::Words(Words::default());
    let prepared = chunks(&[text.as_bytes()], &format, Options::default()).unwrap().concat();
    assert!(str::from_utf8(&prepared).unwrap().split_ascii_whitespace().eq(&expected));
}

#[test]
fn a_word_that_grows_moves_no_other() {
    let offsets = at_every_size(&with_origins(), |options| {
        let (mut offsets, format) = (Vec::new(), Format::Words(Words::default()));
        for part in parts(&["a—İ—b İİ İ c—dİ".as_bytes()], &format, options).unwrap() {
            let mut offset = part.start.offset;
            for word in part.bytes.split(u8::is_ascii_whitespace) {
                offsets.extend((!word.is_empty()).then_some(offset));
                offset += word.len() as u64 + 1;
            }
        }
        offsets
    });
    assert_eq!(offsets, [0, 4, 9, 11, 16, 19, 23]);
}
