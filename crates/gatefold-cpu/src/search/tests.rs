//! Checks each method against a naive search, as a run uses whichever happens to be fastest.

use fastrand::Rng;

use super::*;

fn check(patterns: Vec<Vec<u8>>, text: &[u8], offsets: usize) -> usize {
    let list = Arc::new(PatternList::new(patterns.into_iter().zip(0..)));
    let longest = |offset: usize| {
        // Of two patterns that start at one offset, the longer sorts later.
        let pattern = list.iter().rposition(|it| text[offset..].starts_with(&it.bytes))?;
        Some(Found { offset: offset as u32, pattern: pattern as u32 })
    };
    let expected = Vec::from_iter((0..offsets).filter_map(longest));
    let (automaton, dictionary) = (Automaton::new(&list).unwrap(), Dictionary::new(list.clone()));
    let skipper = Skipper::new(&list);
    let mut methods: Vec<&dyn Method> = vec![&automaton, &dictionary];
    methods.extend(skipper.iter().map(|it| it as &dyn Method));
    for (number, method) in methods.into_iter().enumerate() {
        let mut found = vec![Found::default(); BLOCK_OFFSETS];
        let count = method.find(text, offsets, &mut found);
        assert!(found[..count] == expected, "method {number} with {list:?}");
    }
    expected.len()
}

#[test]
fn every_method_finds_the_longest_pattern_at_each_offset() {
    let (mut rng, mut matches) = (Rng::with_seed(1), 0);
    for round in 0..200 {
        let (letters, width) = ([1, 2, 4, 255][rng.usize(..4)], [1, 3, 8, 20, 256][rng.usize(..5)]);
        // A whole block is read in lanes, and a shorter one is not.
        let offsets = if round % 10 == 0 { BLOCK_OFFSETS } else { rng.usize(1..400) };
        let length = offsets + if rng.u8(..4) > 0 { width - 1 } else { rng.usize(..width) };
        let text = Vec::from_iter((0..length).map(|_| rng.u8(..=letters).wrapping_neg()));
        let (count, shortest) = ([0, 1, 5, 80][rng.usize(..4)], rng.usize(1..=width));
        let pattern = |_| {
            // Many start just before the seam between two lanes, or near the end.
            let near =
                [rng.usize(..length), length, BLOCK_OFFSETS / 2][rng.usize(..3)].min(length - 1);
            let rest = &text[near.saturating_sub(rng.usize(..4))..];
            let mut pattern = rest[..rng.usize(shortest..=width).min(rest.len())].to_vec();
            if rng.u8(..4) == 0 {
                pattern.resize(rng.usize(pattern.len()..=width), 0);
            }
            pattern
        };
        matches += check((0..count).map(pattern).collect(), &text, offsets);
    }
    assert!(matches > 10_000, "{matches}");
}

#[test]
fn a_run_of_one_letter_has_one_match_at_each_offset() {
    let text = [b'a'; BLOCK_OFFSETS + 255];
    let nested = Vec::from_iter((1..=256).map(|length| text[..length].to_vec()));
    assert_eq!(check(nested.clone(), &text, BLOCK_OFFSETS), BLOCK_OFFSETS);
    assert_eq!(check(nested, &text[..300], 300), 300);
}

#[test]
fn patterns_too_many_for_an_automaton_still_have_a_method() {
    let mut rng = Rng::with_seed(2);
    for count in [300, 1100] {
        let pattern = |number| (Vec::from_iter((0..256).map(|_| rng.u8(..))), number);
        let search = Search::new(PatternList::new((0..count).map(pattern)), 256);
        let [method] = search.methods() else { panic!("an automaton would take over 64 MiB") };
        let mut found = vec![Found::default(); BLOCK_OFFSETS];
        assert_eq!(method.find(&search.patterns[7].bytes, 1, &mut found), 1);
        assert_eq!(found[0], Found { offset: 0, pattern: 7 });
    }
}
