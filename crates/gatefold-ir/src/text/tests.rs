use std::sync::Arc;

use fastrand::Rng;

use super::*;
use crate::{ColumnBatch, LeafColumn};

fn random_text(rng: &mut Rng, letters: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| letters[rng.usize(..letters.len())]).collect()
}

fn column_of(texts: &[String]) -> LeafColumn {
    let mut list = TextList::default();
    texts.iter().for_each(|text| _ = list.push(text.as_bytes()));
    list.into_column(1)
}

fn column_with_crlf(lines: &[String]) -> LeafColumn {
    let (mut bytes, mut starts) = (Vec::new(), vec![0]);
    for line in lines {
        bytes.extend(line.bytes().chain(*b"\r\n"));
        starts.push(bytes.len() as u32);
    }
    TextList::of_lines(bytes, starts, true).into_column(0)
}

#[test]
fn a_search_through_a_list_finds_the_texts_that_match_alone() {
    let patterns = [
        "",
        "a",
        "ab|é",
        r"a\s",
        "a[^x]b",
        "(?s)a.*b",
        "^$",
        "b$",
        r"(\Aa|b\z)",
        r"\ba\b",
        r"\B",
        r"(?-u:\B)",
        "x*",
        "a\nb",
        "(?m)a$",
        "(?m)^b",
        r"(?Rm)\r$",
        r"(?-u)[\n-a]b",
        "$^",
        "b.",
    ];
    let mut rng = Rng::with_seed(1);
    for pattern in patterns {
        let matcher = Matcher::new(&Test::Matches(pattern.to_owned()));
        let kinds = [
            (&["a", "b", " ", "é", "\r"][..], false),
            (&["a", "b", "\n"], false),
            (&["a", "b", " ", "é"], true),
        ];
        for (letters, has_crlf) in kinds {
            let texts = Vec::from_iter((0..300).map(|_| random_text(&mut rng, letters, 4)));
            let alone = texts.iter().map(|text| u8::from(matcher.is_match(text.as_bytes())));
            let column = if has_crlf { column_with_crlf(&texts) } else { column_of(&texts) };
            let found = matcher.apply(TextColumn::of(&column));
            assert_eq!(found, Vec::from_iter(alone), "{pattern}");
        }
    }
}

#[test]
fn only_unicode_tables_need_ascii() {
    let needs_ascii = |pattern: &str| Test::Matches(pattern.to_owned()).needs_ascii();
    assert!([r"\w", r"a\b", r"(x|\d+)", r"\S", r"\pL"].into_iter().all(needs_ascii));
    assert!(![".*", "[^\"]", "(?i)[a-z]é", "[а-я]", r"(?-u)\w\b"].into_iter().any(needs_ascii));
}

#[test]
fn patterns_are_bounded_together() {
    let check = |pattern: &str, copies| {
        Test::check_all(vec![Test::Matches(pattern.to_owned()); copies].iter())
    };
    assert!(check("a{20000}", 1).is_ok());
    assert!(matches!(check("a{20000}", 100), Err(PatternError::TooLarge)));
    assert!(matches!(check("((a{999}){999}){999}", 1), Err(PatternError::TooLarge)));
    assert!(matches!(check("abcd", 1 << 15), Err(PatternError::TooLong)));
    assert!(matches!(check(&"(".repeat(9999), 1), Err(PatternError::Syntax { .. })));
}

fn shape() -> TextRows {
    let keyed = TextField { leaf: 1, probes: vec![Probe::Key], ..TextField::default() };
    let ascii = TextField { leaf: 3, needs_ascii: true, ..TextField::default() };
    let leaves = vec![Type::unsigned(64), Type::U32, Type::U8, Type::U32];
    TextRows { leaves, texts: vec![keyed, ascii], ..TextRows::default() }
}

#[test]
fn a_row_is_whole_words_with_one_zero() {
    let numbers = [0x81_u64.to_le_bytes().to_vec(), vec![1]];
    let [wide, narrow] =
        [0, 1].map(|at| LeafColumn::new(shape().leaves[2 * at], numbers[at].clone()));
    let [first, second] = ["eight by", "é"].map(|text| column_of(&[text.to_owned()]));
    let batch = ColumnBatch::new(1, vec![wide, first, narrow, second]);
    let words: [&[u8; 8]; 6] = [
        &[PASS; 8],
        b"\x03\x03\x01\x01\x01\x01\x01\x01",
        b"\x01\x05\x01\x01\x01\x01\x01\x01",
        b"eight by",
        &[PADDING; 8],
        b"\xc3\xa9\xff\xff\xff\xff\xff\0",
    ];
    assert_eq!(shape().pack(&batch).bytes, words.map(|word| *word).concat());
}

#[test]
fn unpacking_undoes_packing_and_takes_any_bytes() {
    let (mut rng, shape, rows) = (Rng::with_seed(2), Arc::new(shape()), 500);
    let texts = [40, 9].map(|most| {
        Vec::from_iter((0..rows).map(|_| random_text(&mut rng, &["a", "b", "\n", "c", "é"], most)))
    });
    let mut numbers = |ty: Type| {
        LeafColumn::new(
            ty,
            Vec::from_iter((0..rows * ty.native_bytes()).map(|_| rng.u8(..) & 0xfe)),
        )
    };
    let (wide, narrow) = (numbers(shape.leaves[0]), numbers(Type::U8));
    let columns = vec![wide, column_of(&texts[0]), narrow, column_of(&texts[1])];
    let mut batch = ColumnBatch::new(rows, columns);
    batch.text_rows = Some(shape.clone());
    let stream = batch.pack().bytes;
    assert_eq!(shape.unpack(TextRows::rows(&stream)).columns(), batch.columns());
    for ((row, key), tested) in TextRows::rows(&stream).zip(&texts[0]).zip(&texts[1]) {
        assert_eq!(is_passed(row), key.len() > KEY_BYTES || !tested.is_ascii());
    }

    let noise = Vec::from_iter((0..9999).map(|_| [END, PASS, PADDING, 1, 2, 3, 4][rng.usize(..7)]));
    assert_eq!(shape.unpack(TextRows::rows(&noise)).rows(), TextRows::rows(&noise).count());
}
