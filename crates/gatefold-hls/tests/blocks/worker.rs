//! Whole workers with tiny tables, under the driver, one task after another.

use std::collections::BTreeMap;

use fastrand::Rng;
use gatefold_device::{Entry, Error, Fault, Register, SimOptions, TaskReport, Worker};
use gatefold_hls::{Shape, shell_sources};
use gatefold_ir::WordRule;

use crate::kernels::{design, row_sums, word_count};
use crate::split::{text, words};

#[derive(Debug, Default, PartialEq)]
pub struct Results {
    sums: BTreeMap<Vec<u8>, u64>,
    long_words: Vec<(Vec<u8>, u64)>,
}

pub fn simulate(shape: &Shape, options: &SimOptions) -> Worker {
    Worker::simulate(&shell_sources(), &design(shape), shape.format(), options)
        .unwrap_or_else(|error| panic!("{error}"))
}

fn start(shape: &Shape, jitter_seed: Option<u64>) -> Worker {
    simulate(shape, &SimOptions { jitter_seed, ..SimOptions::default() })
}

pub fn task(worker: &mut Worker, bytes: &[u8]) -> Result<(Results, TaskReport), Error> {
    let (mut results, mut outputs) = (Results::default(), 0);
    let mut out = |output: Entry<'_>| {
        outputs += 1;
        match output {
            Entry::Pair { key, accumulator } => {
                let sum = accumulator.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
                *results.sums.entry(key.to_vec()).or_default() += sum;
            }
            Entry::Pairs(_) => unreachable!("no runs were asked for"),
            Entry::LongWord { text, end } => results.long_words.push((text.to_vec(), end)),
        }
    };
    bytes.chunks(37).try_for_each(|chunk| worker.feed(chunk, &mut out))?;
    let report = worker.end_task(&mut out)?;
    assert_eq!(report.counters.get(Register::PairsOut), outputs);
    assert!(report.counters.get(Register::Cycles) < report.cycles);
    Ok((results, report))
}

pub fn count_words(worker: &mut Worker, text: &[u8], rule: WordRule) -> TaskReport {
    let words = words(text, rule);
    let mut expected = Results::default();
    for (mut word, end) in words.clone() {
        if word.len() > 16 {
            expected.long_words.push((word, end));
        } else {
            word.resize(16, 0);
            *expected.sums.entry(word).or_default() += 1;
        }
    }
    let (results, report) = task(worker, text).unwrap();
    assert_eq!(results, expected);
    let (all, long) = (words.len() as u64, expected.long_words.len() as u64);
    let counts = [Register::Records, Register::RecordsBypassed, Register::PairsMapped];
    assert_eq!(counts.map(|register| report.counters.get(register)), [all, long, all - long]);
    report
}

pub fn small_word_count() -> Shape {
    word_count(WordRule::default(), 64, 4, 4, 4)
}

#[test]
fn words_are_counted_exactly() {
    let ascii = WordRule { ascii: true, extra: 1 << b'\'' | 1 << b'7' };
    for (rule, shape) in [
        (WordRule::default(), small_word_count()),
        (ascii, word_count(ascii, 128, 2, 1, 2)),
        (ascii, word_count(ascii, 64, 16, 2, 8)),
    ] {
        let (mut worker, mut random) = (start(&shape, Some(1)), Rng::with_seed(2));
        for length in 0..70 {
            count_words(&mut worker, &vec![b'W'; length], rule);
            count_words(&mut worker, &text(&mut random, length), rule);
        }
        let report = count_words(&mut worker, &text(&mut random, 50_000), rule);
        assert!(report.counters.get(Register::Evictions) > 1000);
    }
}

#[test]
fn one_word_repeated_takes_a_cycle_each() {
    let mut worker = start(&small_word_count(), None);
    let report = count_words(&mut worker, &b"the ".repeat(10_000), WordRule::default());
    assert!(report.cycles < 10_300, "{} cycles", report.cycles);
    assert!(report.counters.get(Register::StallInput) < 100, "{}", report.counters);
}

#[test]
fn the_earliest_faulty_word_is_reported() {
    let mut worker = start(&small_word_count(), Some(3));
    for lead in 0..20 {
        let text = " ".repeat(lead) + &"Questionnaire ".repeat(3);
        let (_, report) = task(&mut worker, text.as_bytes()).unwrap();
        let position = (lead as u64 + 13) & !1;
        assert_eq!(report.fault, Some(Fault { code: b'q'.into(), position }));
        assert_eq!(count_words(&mut worker, b"all is well", WordRule::default()).fault, None);
        assert!(!worker.faulted());
    }
    // More than the ring holds, so that the driver has to wait for the worker.
    worker.feed(&b"Questionnaire ".repeat(80_000), &mut |_| ()).unwrap();
    assert!(worker.faulted());
}

#[test]
fn rows_are_summed_exactly() {
    for shape in [row_sums(64, 1, 1, 0), row_sums(256, 5, 4, 2)] {
        let (mut worker, mut random) = (start(&shape, Some(4)), Rng::with_seed(5));
        for count in (0..40).chain([10_000]) {
            let mut rows: Vec<[u8; 3]> =
                (0..count).map(|_| [random.u8(..4), random.u8(..), random.u8(..8)]).collect();
            let mut expected = Results::default();
            for &[flags, a, b] in &rows {
                for (_, key, value) in [(1, a, b), (2, b, a)].iter().filter(|e| flags & e.0 != 0) {
                    let [low, high] = i16::from((key << 3).cast_signed() >> 3).to_le_bytes();
                    *expected.sums.entry(vec![low, high, key >> 5]).or_default() +=
                        u64::from(*value);
                }
            }
            let (results, report) = task(&mut worker, rows.as_flattened()).unwrap();
            assert_eq!((results, report.fault), (expected, None));
            assert_eq!(report.counters.get(Register::Records), count);

            rows.extend([[255, 9, 0], [255, 5, 0]]);
            let bytes = rows.as_flattened();
            let (_, report) = task(&mut worker, bytes).unwrap();
            assert_eq!(report.fault, Some(Fault { code: 9, position: count }));
            assert!(matches!(task(&mut worker, &bytes[1..]), Err(Error::TruncatedRow)));
        }
    }
}

#[test]
fn a_waveform_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("worker.vcd");
    let shape = row_sums(64, 1, 1, 0);
    let mut worker =
        simulate(&shape, &SimOptions { trace: Some(path.clone()), ..SimOptions::default() });
    task(&mut worker, &[1, 2, 3]).unwrap();
    drop(worker);
    let waveform = std::fs::read_to_string(path).unwrap();
    assert!(waveform.contains("s_axis_tdata") && waveform.contains("\n#300\n"));
}
