//! Synthesised workers give what their RTL gives, in the same cycles.

mod cells;
mod sealed;

use fastrand::Rng;
use gatefold_device::{Entry, Register, SimOptions, SourceFile, Worker};
use gatefold_hls::{Design, Target, shell_sources};
use gatefold_ir::{Job, Origin, setup};
use gatefold_lang::Source;

use crate::jobs::{ROWS, Rows, Sums, WORDS, count_words, job, small, text};
use crate::owner::add;
use cells::synthesised;

/// What two tasks in a row gave.
#[derive(Debug, Default, PartialEq)]
struct Outcome {
    /// Each pair's key and accumulator, and each long word with a count of 1, as they came.
    entries: Vec<(Vec<u8>, Vec<u8>)>,
    long_word_ends: Vec<u64>,
    registers: Vec<u64>,
    cycles: u64,
}

fn jitter() -> SimOptions {
    SimOptions { jitter_seed: Some(1), ..SimOptions::default() }
}

fn run(shell: &[SourceFile], worker: &[SourceFile], design: &Design, input: &[u8]) -> Outcome {
    let mut worker = Worker::simulate(shell, worker, design.format(), &jitter()).unwrap();
    let mut outcome = Outcome::default();
    for _ in 0..2 {
        let mut keep = |output: Entry<'_>| {
            outcome.entries.push(match output {
                Entry::Pair { key, accumulator } => (key.to_vec(), accumulator.to_vec()),
                Entry::Pairs(_) => unreachable!("no runs were asked for"),
                Entry::LongWord { text, end } => {
                    outcome.long_word_ends.push(end);
                    (text.to_vec(), vec![1])
                }
            })
        };
        worker.feed(input, &mut keep).unwrap();
        let report = worker.end_task(&mut keep).unwrap();
        outcome.registers = Register::ALL.map(|register| report.counters.get(register)).into();
        outcome.cycles += report.cycles;
    }
    outcome
}

/// The netlist of the shell for a 64-bit bus, with the parameter that the simulation sets.
fn shell() -> Vec<SourceFile> {
    let mut files = synthesised(&shell_sources(), "gf_shell", &["RAMB"]);
    files[0].text = files[0].text.replace("module gf_shell(", "module gf_shell #(PORTS = 1) (");
    files
}

/// Runs the RTL and the netlist of a clear worker in its shell, which must agree in everything.
fn agreed(job: &Job, target: Target, cells: &[&str], input: &[u8]) -> Outcome {
    let design = Design::new(job, "job", &target).unwrap();
    let rtl = design.sources(|_| String::new());
    let expected = run(&shell_sources(), &rtl, &design, input);
    let found = run(&shell(), &synthesised(&rtl, "gatefold_worker", cells), &design, input);
    assert!(found == expected, "the netlist differs from the RTL");
    found
}

impl Outcome {
    /// One task's sums of the first `bytes` bytes of the accumulators.
    fn sums(&self, bytes: usize) -> Sums {
        let mut sums = Sums::new();
        for (key, whole) in &self.entries {
            add(&mut sums, Entry::Pair { key, accumulator: &whole[..bytes.min(whole.len())] });
        }
        sums.into_iter().map(|(key, twice)| (key, twice / 2)).collect()
    }
}

fn sized(lanes: u32, banks: u32, entries: u32) -> Target {
    let (lanes, banks, bank_entries) = (Some(lanes), Some(banks), Some(entries));
    Target { lanes, banks, bank_entries, ..Target::default() }
}

#[test]
#[ignore = "a netlist's simulator takes a minute or more to build"]
fn one_lane_counts_words() {
    let text = text(&mut Rng::with_seed(1), 4000);
    let outcome = agreed(&job(WORDS), sized(1, 1, 512), &["RAMB", "RAM32M", "CARRY4"], &text);
    assert_eq!(outcome.sums(6), count_words(&text));
    for register in [Register::Evictions, Register::RecordsBypassed] {
        assert!(outcome.registers[register as usize] > 0, "{register:?}");
    }
}

#[test]
#[ignore = "a netlist's simulator takes a minute or more to build"]
fn k_means_finds_the_nearest_centres() {
    let file = Source::new("kmeans.rs", include_str!("../../../../gatefold-stock/jobs/kmeans.rs"));
    let sizes = ["K=3", "DIMENSIONS=2"].map(|size| size.parse().unwrap());
    let job = gatefold_lang::compile(file, &sizes).unwrap_or_else(|report| panic!("{report}")).job;
    let mut random = Rng::with_seed(1);
    let points: Vec<[u32; 2]> = (0..500).map(|_| [(); 2].map(|_| random.u32(..1 << 24))).collect();
    let centres = &points[..3];

    let shape = &job.tables[0];
    let leaves: Vec<u128> = centres.as_flattened().iter().map(|&leaf| leaf.into()).collect();
    let header = Design::new(&job, "job", &sized(1, 1, 4)).unwrap();
    let mut input = header.setup(Origin::default(), false, &shape.fill(&leaves).unwrap());
    input.extend(points.as_flattened().iter().flat_map(|axis| axis.to_le_bytes()));

    let mut counts = Sums::new();
    for point in &points {
        let gap =
            |centre: usize, axis: usize| u64::from(point[axis].abs_diff(centres[centre][axis]));
        let nearest = (0..3).min_by_key(|&at| gap(at, 0).pow(2) + gap(at, 1).pow(2)).unwrap();
        *counts.entry(vec![nearest as u8]).or_default() += 1;
    }
    assert_eq!(agreed(&job, sized(1, 1, 4), &["DSP48E1"], &input).sums(6), counts);
}

fn shared_multiplier_case() -> (Target, Rows, Vec<u8>) {
    let rows = Rows::new(&mut Rng::with_seed(1), 300);
    let input =
        [&setup::header(Origin::default(), false)[..], &rows.table(), &rows.split()].concat();
    (
        Target { initiation_interval: Some(4), lanes: Some(1), sealed: false, ..small(64) },
        rows,
        input,
    )
}

#[test]
#[ignore = "a netlist's simulator takes a minute or more to build"]
fn shared_multipliers_read_a_table() {
    let (target, rows, input) = shared_multiplier_case();
    assert_eq!(agreed(&job(ROWS), target, &["DSP48E1"], &input).sums(16), rows.sums(0));
}

/// As if Yosys had made one multiplier that subtracts where it should add.
#[test]
#[ignore = "a netlist's simulator takes a minute or more to build"]
fn one_wrong_cell_is_noticed() {
    let (target, _, input) = shared_multiplier_case();
    let design = Design::new(&job(ROWS), "job", &target).unwrap();
    let rtl = design.sources(|_| String::new());
    let mut netlist = synthesised(&rtl, "gatefold_worker", &[]);
    let broken = netlist[0].text.replacen(".ALUMODE(4'h0)", ".ALUMODE(4'h3)", 1);
    assert!(std::mem::replace(&mut netlist[0].text, broken) != netlist[0].text);
    let [found, expected] =
        [netlist, rtl].map(|files| run(&shell_sources(), &files, &design, &input));
    assert!(found != expected);
}
