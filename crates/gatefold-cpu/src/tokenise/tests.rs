//! The tokeniser against a naive one.

use gatefold_ir::{Layout, WordRule, word};

use super::{Tally, Tokeniser, short_record};

/// A handle that depends on the whole word.
fn handle(word: &[u8]) -> u32 {
    word.iter().fold(0u32, |sum, &byte| sum.wrapping_mul(31).wrapping_add(byte.into())) | 1
}

fn naive(rule: WordRule, text: &[u8]) -> Vec<u8> {
    let layout = Layout::packed(&word::RECORD);
    let mut records = Vec::new();
    for word in text.split(|&byte| !rule.is_letter(byte)).filter(|word| !word.is_empty()) {
        let word: Vec<u8> = word.iter().map(|&byte| rule.fold_case(byte)).collect();
        let head = word.iter().take(16).rev().fold(0, |head, &byte| head << 8 | u128::from(byte));
        let handle = if word.len() > 16 { handle(&word) } else { 0 };
        let mut record = vec![0; layout.bytes];
        layout.write(&mut record, [head, word.len() as u128, handle.into()]);
        records.extend(record);
    }
    records
}

fn check(rule: WordRule, texts: &[Vec<u8>]) {
    let mut tokeniser = Tokeniser::new(rule);
    for text in texts {
        let (mut folded, mut records) = (text.clone(), Vec::new());
        let take = |block: &[u8]| {
            records.extend_from_slice(block);
            Ok::<(), ()>(())
        };
        tokeniser.split(&mut folded, None, None, |word, _| handle(word), take).unwrap();
        assert!(records == naive(rule, text), "{rule:?} on {}", text.escape_ascii());
        assert!(folded.into_iter().eq(text.iter().map(|&byte| rule.fold_case(byte))));
    }
}

#[test]
fn any_rule_on_any_bytes() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..200 {
        let extra = [0, u128::MAX, random.u128(..), random.u128(..) & random.u128(..)][round % 4];
        let rule = WordRule { ascii: random.bool(), extra };
        let text = |_| (0..random.usize(..5000)).map(|_| random.u8(..)).collect();
        check(rule, &(0..3).map(text).collect::<Vec<_>>());
    }
}

#[test]
fn words_of_every_length_across_groups_and_windows() {
    let mut texts = vec![Vec::new(), b"a ".repeat(5000), b" a".repeat(5000), vec![b'Q'; 10_000]];
    for length in (1..=34).chain([63, 64, 65, 4095, 4096, 4097]) {
        for before in [0, 1, 47, 48, 63, 64, 4079, 4080, 4095, 4096] {
            let word = [vec![b'.'; before], vec![b'W'; length]].concat();
            texts.extend([[word.clone(), b" a".repeat(2048)].concat(), word]);
        }
    }
    check(WordRule::default(), &texts);
    check(WordRule { ascii: true, extra: 0 }, &texts);
}

#[test]
fn a_tally_loses_no_word_and_lets_each_through_where_it_first_stands() {
    let (mut random, rule) = (fastrand::Rng::with_seed(2), WordRule::default());
    // Long words share their heads with each other and with a short one. Many words share slots.
    let mut words =
        Vec::from_iter((1..=20).chain([256, 257, 272]).map(|length| vec![b'a'; length]));
    let letters = |_| (0..random.usize(1..=18)).map(|_| random.u8(b'a'..=b'z')).collect();
    words.extend((0..30_000).map(letters));
    let mut text = Vec::new();
    for _ in 0..100_000 {
        let common = (words.len() as f64).powf(random.f64()) as usize;
        text.extend([&words[random.usize(..common)][..], b" "].concat());
    }
    let records = |bytes: &[u8]| bytes.as_chunks::<24>().0.to_vec();
    let firsts =
        |records: &[_]| Vec::from_iter(indexmap::IndexSet::<_>::from_iter(records.to_vec()));
    let mut expected = records(&naive(rule, &text));
    let expected_firsts = firsts(&expected);
    expected.sort_unstable();
    for mut tally in [Tally::new(), Tally::portable()] {
        let mut mapped = Vec::new();
        let take = |block: &[u8]| {
            mapped.extend(records(block));
            Ok::<(), ()>(())
        };
        let mut tokeniser = Tokeniser::new(rule);
        tokeniser.split(&mut text, None, Some(&mut tally), |word, _| handle(word), take).unwrap();
        assert!(mapped.len() < expected.len() / 2, "{} were mapped", mapped.len());
        assert!(firsts(&mapped) == expected_firsts);
        for (times, word) in tally.into_repeats() {
            mapped.extend(std::iter::repeat_n(short_record(word), times as usize));
        }
        mapped.sort_unstable();
        assert!(mapped == expected);
    }
}
