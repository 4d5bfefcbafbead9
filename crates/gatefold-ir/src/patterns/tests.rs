//! Checks the layout and the binary search against a naive search.

use fastrand::Rng;

use super::*;
use crate::{Builder, Interpreter, Job, Op, Splitter, assemble, setup};

/// A job that emits each match's number and length.
fn job(shape: PatternShape) -> Job {
    let (splitter, mut map) = (Splitter::Matches(shape), Builder::default());
    let (record, always) = (map.inputs(&splitter.record()), map.truth(true));
    map.add(Op::Emit(always, record[..2].to_vec()), Type::BOOL);
    let (map, reduce) = (map.finish(Vec::new()), Builder::default().finish(Vec::new()));
    Job {
        tables: vec![shape.table()],
        ..assemble(splitter, &PatternShape::LEAVES, &map, &reduce).0
    }
}

/// Few letters make patterns nest, and these two are what boundaries are padded with.
fn text(rng: &mut Rng, most: usize) -> Vec<u8> {
    let (common, length) = ([0, 0xff, b'a'][rng.usize(..3)], rng.usize(1..=most));
    let mut text = vec![common; length];
    for _ in 0..rng.usize(..3) {
        text[rng.usize(..length)] = [0, 1, 0xfe, 0xff][rng.usize(..4)];
    }
    text
}

#[test]
fn the_search_finds_the_longest_pattern_and_the_table_reads_back() {
    let (mut rng, mut matches) = (Rng::with_seed(1), [0; 2]);
    for _ in 0..300 {
        let width = [1, 2, 3, 7, 8, 9, 16, 30][rng.usize(..8)];
        let shape = PatternShape { width, capacity: rng.usize(1..=33) };
        let count = if rng.bool() { shape.capacity } else { rng.usize(..=shape.capacity) };
        let patterns = Vec::from_iter((0..count).map(|_| text(&mut rng, width)));
        let sent = setup::table(&[shape.table()], &shape.fill(&patterns).unwrap());
        let contents = setup::read_table(&[shape.table()], &sent);
        assert_eq!(shape.read(&contents), PatternList::new(patterns.iter().cloned().zip(0..)));

        let mut entries = contents.iter().flat_map(Entries::iter);
        let memory = |memory: Memory| Entries::from_iter(entries.by_ref().take(memory.entries));
        let memories = Vec::from_iter(shape.memories().into_iter().map(memory));
        assert_eq!(entries.next(), None);
        job(shape).validate().unwrap();
        let map = job(shape).searching_in_map().unwrap().map;
        map.validate().unwrap();
        let mut interpreter = Interpreter::new(&map).with_table(&memories);
        for text in (0..40).map(|_| text(&mut rng, width)).chain(patterns.clone()) {
            let starting = (0..).zip(&patterns).filter(|(_, it)| text.starts_with(it));
            let longest = starting.min_by_key(|(_, it)| std::cmp::Reverse(it.len()));
            let mut window = Vec::from_iter(text.iter().map(|&byte| u128::from(byte)));
            window.resize(width, 0);
            window.push(text.len() as u128);
            let mut found = None;
            interpreter.run(&window, |pair| found = Some((pair[0], pair[1] as usize))).unwrap();
            assert_eq!(
                found,
                longest.map(|(number, it)| (number, it.len())),
                "{text:?} in {patterns:?}"
            );
            matches[usize::from(found.is_some())] += 1;
        }
    }
    assert!(matches.iter().all(|&count| count > 1000), "{matches:?}");
}

#[test]
fn patterns_that_do_not_fit_are_refused() {
    let fill = |patterns: &[&str]| {
        let patterns = Vec::from_iter(patterns.iter().map(|it| it.as_bytes().to_vec()));
        PatternShape { width: 3, capacity: 2 }.fill(&patterns)
    };
    assert_eq!(fill(&["a", "b", "c"]), Err(FillError::TooMany(2)));
    assert_eq!(fill(&["a", "long"]), Err(FillError::PatternSize(2, 3)));
    assert_eq!(fill(&[""]), Err(FillError::PatternSize(1, 3)));
}

#[test]
fn any_contents_give_patterns_that_fit_the_width() {
    let (mut rng, shape) = (Rng::with_seed(2), PatternShape { width: 11, capacity: 50 });
    let noise = Vec::from_iter((0..setup::table_bytes(&[shape.table()])).map(|_| rng.u8(..)));
    let patterns = shape.read(&setup::read_table(&[shape.table()], &noise));
    assert!(patterns.len() > 10 && patterns.lengths().all(|length| (1..=11).contains(&length)));
    assert!(shape.read(&Contents::new()).is_empty());
}

#[test]
fn a_job_with_too_many_patterns_or_another_table_is_invalid() {
    let valid = job(PatternShape { width: 32, capacity: PatternShape::max_capacity(32) });
    valid.validate().unwrap();
    for (width, capacity) in [(32, (1 << 19) + 1), (1, 1 << 21), (1, 0), (0, 1), (257, 1)] {
        let shape = PatternShape { width, capacity };
        assert!(Job { tables: vec![shape.table()], ..job(shape) }.validate().is_err(), "{shape:?}");
    }
    let huge = Splitter::Matches(PatternShape { width: usize::MAX, capacity: usize::MAX });
    assert!(Job { splitter: huge, ..valid.clone() }.validate().is_err());
    for table in [None, Some(PatternShape { width: 32, capacity: 5 }.table())] {
        assert!(Job { tables: Vec::from_iter(table), ..valid.clone() }.validate().is_err());
    }
    let mut loading = valid;
    loading.map.nodes.push(crate::Node { op: Op::Load(0, crate::Value(0)), ty: Type::U32 });
    assert!(loading.validate().unwrap_err().to_string().contains("only map loads"));
}
