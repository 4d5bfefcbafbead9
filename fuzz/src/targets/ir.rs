//! Decodes an arbitrary design, such as a stranger could seal, and passes it through every back
//! end's code generator.
//!
//! With `GATEFOLD_FUZZ_NATIVE` set it is also compiled by rustc, which is so slow that it suits
//! only replaying a corpus.

use std::convert::Infallible;

use gatefold_cpu::{Cutter, Program, Sink, Task, Worked};
use gatefold_hls::{Blueprint, Design};
use gatefold_ir::{Arrangement, BinaryOp, Job, Kernel, Layout, Op, Origin, ranges, setup};
use gatefold_tools::BuildDir;

use super::{Gatefold, kernels, stored};

/// Larger jobs are valid, and would only slow the fuzzer.
const MAX_STEPS: u64 = 1 << 12;
const MAX_TABLE_BYTES: usize = 1 << 20;
const RECORDS: usize = 4;

pub fn seeds() -> Vec<Vec<u8>> {
    let designs = stored::JOBS.iter().flat_map(|job| job.plain.iter());
    let designs = designs.filter(|(path, _)| path.starts_with("bundle/designs"));
    let mut seeds = Vec::from_iter(designs.map(|(_, design)| seed(design)));
    let mut random = fastrand::Rng::with_seed(1);
    for length in 1..=60 {
        seeds.push([1].into_iter().chain((0..10 * length).map(|_| random.u8(..))).collect());
    }
    seeds
}

/// The fuzz input that [`design`] turns into this design.
pub fn seed(design: &[u8]) -> Vec<u8> {
    [&[0], &design[..=design.iter().rposition(|&byte| byte != 0).unwrap()]].concat()
}

/// Turns a fuzz input into an encoded design. If its first byte is even, the rest is the design
/// without its padding. If it is odd, the rest are choices for generating one.
pub fn design(bytes: &[u8]) -> Vec<u8> {
    match bytes {
        [how, choices @ ..] if how % 2 == 1 => kernels::blueprint(choices).encode(),
        _ => {
            let mut design = bytes.get(1..).unwrap_or_default().to_vec();
            design.resize(design.len().next_power_of_two().max(4096), 0);
            design
        }
    }
}

pub fn run(bytes: &[u8], _: Gatefold) -> bool {
    Blueprint::decode(&design(bytes)).inspect(|blueprint| exercise(blueprint, bytes)).is_ok()
}

pub fn is_small(job: &Job) -> bool {
    job.map.steps() + job.map.max_pairs() * job.reduce.steps() <= MAX_STEPS
        && job.reduce.steps() <= MAX_STEPS
        && setup::table_bytes(&job.tables) <= MAX_TABLE_BYTES
}

/// Runs a valid design, with its table and its records made of `noise`.
pub fn exercise(blueprint: &Blueprint, noise: &[u8]) {
    let job = &blueprint.job;
    for kernel in [&job.map, &job.reduce, &job.finalize] {
        for (node, range) in kernel.nodes.iter().zip(ranges(kernel)) {
            assert!(range.low <= range.high && range.fits(node.ty), "{node:?} has {range:?}");
        }
    }
    if !is_small(job) {
        return;
    }
    let interpreted = Program::interpreted(job);
    assert!(interpreted.source().is_ascii());
    let expected = [None, Some(1 << 20)].map(|room| work(job, &interpreted, room, noise));
    if std::env::var_os("GATEFOLD_FUZZ_NATIVE").is_some() {
        let native =
            Program::compile_in(job, Arrangement::Packed, &BuildDir::private().unwrap()).unwrap();
        // Only the run without a table can be compared, because an arbitrary `reduce` obeys no law.
        let found = [None, Some(1 << 20)].map(|room| work(job, &native, room, noise));
        assert!(!is_specified(&job.map) || found[0] == expected[0]);
    }
    if let Ok(design) = Design::from_blueprint(blueprint) {
        assert_eq!(design.format().bus_bytes, blueprint.bus_bytes());
        assert!(!design.logic_sources().is_empty());
    }
}

fn is_specified(kernel: &Kernel) -> bool {
    use BinaryOp::{Div, Exact, Rem};
    let is_open = |op: &Op| matches!(op, Op::Load(..) | Op::Binary(Exact(_) | Div | Rem, ..));
    !kernel.nodes.iter().any(|node| is_open(&node.op))
}

/// Runs a task. Returns its outcome and, unless it faulted, its pairs in sorted order.
fn work(job: &Job, program: &Program, room: Option<usize>, noise: &[u8]) -> (Worked, Pairs) {
    let noise = |bytes| Vec::from_iter(noise.iter().rev().copied().cycle().take(bytes));
    let table = setup::read_table(&job.tables, &noise(setup::table_bytes(&job.tables)));
    let (table, start) = (&table, Origin::default());
    let mut cutter = Cutter::new(&job.splitter, start, false);
    cutter.waiting = noise(RECORDS * Layout::packed(&job.splitter.record()).bytes);
    let chunks = [cutter.cut(), cutter.finish()].into_iter().flatten();
    let (task, mut pairs) =
        (Task { program, table, start, threads: 1, table_bytes: room }, Pairs::default());
    let Ok(worked) = gatefold_cpu::work(&task, chunks, &mut pairs);
    pairs.0.sort();
    match worked.fault {
        Some(_) => (Worked { fault: worked.fault, ..Worked::default() }, Pairs::default()),
        None => (worked, pairs),
    }
}

#[derive(Default, PartialEq)]
struct Pairs(Vec<Vec<u8>>);

impl Sink for Pairs {
    type Error = Infallible;

    fn pair(&mut self, key: &[u8], accumulator: &[u8]) -> Result<(), Infallible> {
        self.0.push([key, accumulator].concat());
        Ok(())
    }

    fn long_word(&mut self, text: &[u8], _: u64) -> Result<(), Infallible> {
        self.pair(text, &[])
    }
}
