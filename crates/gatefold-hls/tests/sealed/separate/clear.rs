//! Clear mappers and reducers, through their drivers.

use fastrand::Rng;
use gatefold_device::{
    Error, Reason, Reducer, Register, Rejection, SimOptions, Simulation, TaskPart, Worker,
};
use gatefold_format::{FRAME_BYTES, MAX_INPUTS};
use gatefold_hls::PrfUnits::{Auto, Count};
use gatefold_hls::{Design, Prf, Target, shell_sources};
use gatefold_tools::BuildDir;

use super::designs::{NO_KEY, clear, mapper, reducer};
use super::shuffles;
use crate::jobs::{Sums, WORDS, count_words, small, text};
use crate::owner::add;

fn simulate(design: &Design) -> Worker {
    let options = SimOptions { jitter_seed: Some(1), ..SimOptions::default() };
    let sources = design.sources(|_| String::new());
    Worker::simulate(&shell_sources(), &sources, design.format(), &options).unwrap()
}

fn word_reducer() -> (Reducer, Design) {
    let design = reducer(WORDS, &Target { sealed: false, ..small(64) });
    (Reducer::new(simulate(&design)), design)
}

/// Returns the shuffles, and adds the long words to `sums`.
fn map(worker: &mut Worker, input: &[u8], partitions: usize, sums: &mut Sums) -> Vec<Vec<u8>> {
    let mut shuffles = vec![Vec::new(); partitions];
    let mut shuffle = |partition: u32, beat: &[u8]| shuffles[partition as usize].extend(beat);
    worker.feed_mapper(input, &mut shuffle, &mut |output| add(sums, output)).unwrap();
    worker.end_mapper(&mut shuffle, &mut |output| add(sums, output)).unwrap();
    shuffles
}

/// Whether that passed the barrier.
fn offer(reducer: &mut Reducer, number: u32, mut shuffle: &[u8], sums: &mut Sums) -> bool {
    reducer.offer(number, &mut shuffle, &mut |output| add(sums, output)).unwrap().is_some()
}

#[test]
fn one_reducer_finishes_while_another_still_waits() {
    let mut worker = simulate(&clear(WORDS, mapper(2, Prf::Cmac, Auto, true)));
    let (mut random, mut sums) = (Rng::with_seed(1), Sums::new());
    let texts = [9000, 0, 5000].map(|bytes| text(&mut random, bytes));
    let shuffles = texts.each_ref().map(|text| map(&mut worker, text, 2, &mut sums));
    let mut reducers = [word_reducer().0, word_reducer().0];
    reducers.iter_mut().for_each(|reducer| reducer.begin(3).unwrap());
    let arrivals = [(1, 2), (0, 1), (0, 2), (1, 0), (0, 2), (0, 0), (1, 0), (1, 1)];
    let passed = arrivals.map(|(partition, mapper): (usize, usize)| {
        offer(&mut reducers[partition], mapper as u32, &shuffles[mapper][partition], &mut sums)
    });
    assert_eq!(passed, [false, false, false, false, false, true, false, true]);
    assert_eq!(sums, count_words(&texts.join(&b' ')));
}

#[test]
#[ignore = "it builds two more simulators; scripts/long-tests runs it"]
fn the_top_level_joins_a_mapper_and_a_reducer_to_their_shells() {
    let whole = |design: &Design| {
        let sources = &design.board_sources(design.sources(|_| String::new()));
        let top = gatefold_device::Design { sources, top: "gatefold_board", parameters: &[] };
        let board = Simulation::from_top(&top, &BuildDir::Shared, &SimOptions::default()).unwrap();
        Worker::new(Box::new(board), design.format(), design.identifier()).unwrap()
    };
    let mut worker = whole(&clear(WORDS, mapper(2, Prf::Cmac, Auto, true)));
    let mut reducer = Reducer::new(whole(&word_reducer().1));
    let (text, mut sums) = (text(&mut Rng::with_seed(1), 9000), Sums::new());
    let shuffles = map(&mut worker, &text, 2, &mut sums);
    reducer.begin(2).unwrap();
    let passed = [1, 1, 0].map(|at| offer(&mut reducer, at, &shuffles[at as usize], &mut sums));
    assert_eq!((passed, sums), ([false, false, true], count_words(&text)));
}

#[test]
fn one_hot_key_makes_every_shuffle_as_long() {
    // The key is empty, so there is only one.
    for (partitions, prf) in [(1, Prf::Cmac), (4, Prf::Hmac)] {
        let (design, mut sums) =
            (clear(NO_KEY, mapper(partitions, prf, Count(1), false)), Sums::new());
        let shuffles = map(&mut simulate(&design), &[7; 1200], partitions as usize, &mut sums);
        let prf = gatefold_seal::Prf::hmac(&[0; 32]);
        assert_eq!(shuffles::reduce(&shuffles, design.format(), &prf, &mut sums), 1200);
        assert_eq!(sums, Sums::from([(Vec::new(), 7 * 1200)]));
        assert!(shuffles[0].len() > 2 * FRAME_BYTES);
    }
}

#[test]
fn the_barrier_tells_the_most_inputs_apart_task_after_task() {
    let ((mut reducer, design), mut random) = (word_reducer(), Rng::with_seed(1));
    for inputs in [MAX_INPUTS, 33, MAX_INPUTS] {
        let (mut order, mut sums): (Vec<u32>, _) = ((0..inputs).collect(), Sums::new());
        random.shuffle(&mut order);
        let pairs = shuffles::random(design.format(), &mut random, 9, &mut Sums::new());
        reducer.begin(inputs).unwrap();
        let (last, others) = order.split_last().unwrap();
        for &number in others {
            assert!(!offer(&mut reducer, number, &[], &mut sums));
        }
        for &number in &others[..30] {
            assert!(!offer(&mut reducer, number, &pairs, &mut sums));
        }
        let report = reducer.offer(*last, &mut &pairs[..], &mut |_| ()).unwrap().unwrap();
        assert_eq!(report.counters.get(Register::Records), 9);
    }
}

#[test]
fn a_reducer_rejects_what_is_at_fault_and_takes_the_next_task() {
    let (mut reducer, design) = word_reducer();
    let cause = |error| match error {
        Error::TaskRejected(Rejection { part, reason }) => (part, reason),
        other => panic!("{other}"),
    };
    for inputs in [0, MAX_INPUTS + 1, 0x1_0001] {
        assert_eq!(
            cause(reducer.begin(inputs).unwrap_err()),
            (TaskPart::Descriptor, Reason::Format)
        );
    }
    let (mut sums, mut expected) = (Sums::new(), Sums::new());
    let shuffle = shuffles::random(design.format(), &mut Rng::with_seed(1), 100, &mut expected);
    for (number, mut input, reason) in [
        (2, &shuffle[..], Reason::WrongStream),
        (0x1_0001, &shuffle, Reason::WrongStream),
        (1, &shuffle[..8], Reason::Length),
        (1, &[0; 11], Reason::Length),
        (1, &[3; 8], Reason::Format),
    ] {
        reducer.begin(2).unwrap();
        assert!(!offer(&mut reducer, 0, &shuffle, &mut Sums::new()));
        let error = reducer.offer(number, &mut input, &mut |_| ()).unwrap_err();
        assert_eq!(cause(error), (TaskPart::Input, reason));
        assert!(matches!(reducer.offer(1, &mut &shuffle[..], &mut |_| ()), Err(Error::NoTask)));
    }
    reducer.begin(2).unwrap();
    assert!(!offer(&mut reducer, 0, &shuffle, &mut Sums::new()));
    reducer.begin(1).unwrap();
    assert!(offer(&mut reducer, 0, &shuffle, &mut sums));
    assert_eq!(sums, expected);
}
