//! Both tokenisers against a naive one.

use gatefold_ir::{Layout, WordRule, word};

use super::Tokeniser;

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
    for mut tokeniser in [Tokeniser::new(rule), Tokeniser::portable(rule)] {
        for text in texts {
            let (mut folded, mut records) = (text.clone(), Vec::new());
            let take = |block: &[u8]| {
                records.extend_from_slice(block);
                Ok::<(), ()>(())
            };
            tokeniser.split(&mut folded, None, |word, _| handle(word), take).unwrap();
            assert!(records == naive(rule, text), "{rule:?} on {}", text.escape_ascii());
            assert!(folded.into_iter().eq(text.iter().map(|&byte| rule.fold_case(byte))));
        }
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
    for length in (1..=34).chain([63, 64, 65, 2047, 2048, 2049]) {
        for before in [0, 1, 47, 48, 63, 64, 2031, 2032, 2047, 2048] {
            let word = [vec![b'.'; before], vec![b'W'; length]].concat();
            texts.extend([[word.clone(), b" a".repeat(2048)].concat(), word]);
        }
    }
    check(WordRule::default(), &texts);
    check(WordRule { ascii: true, extra: 0 }, &texts);
}
