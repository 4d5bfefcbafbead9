//! Runs a job over its input, on the CPU or on the simulated worker.

mod sim;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use anyhow::{Result, anyhow};
use gatefold_cpu::{Program, Totals};
use gatefold_input::{Chunk, Reader};
use serde::Serialize;

use crate::cli::{Backend, RunArgs};
use crate::job::Job;
use crate::progress::Bar;

/// More threads than this would only cost memory.
const MOST_THREADS: usize = 1024;

/// What `--stats` writes.
#[derive(Default, Serialize)]
pub struct Stats {
    pub input_bytes: u64,
    records: u64,
    pairs_mapped: u64,
    pairs_out: u64,
    records_bypassed: u64,
    pub seconds: f64,
    #[serde(flatten)]
    hardware: Option<HardwareStats>,
}

#[derive(Serialize)]
struct HardwareStats {
    cycles: u64,
    /// A clear worker has no key to unwrap and no design to load.
    setup_cycles: u64,
    tasks: u64,
    evictions: u64,
    stalls: BTreeMap<&'static str, u64>,
}

pub fn run(job: &Job, reader: Reader, args: &RunArgs) -> Result<(Totals, Stats)> {
    let bar = Bar::new(reader.progress());
    let chunks = reader.inspect(|_| bar.update());
    match args.on {
        Backend::Cpu => on_cpu(job, chunks, args, &bar),
        Backend::Sim => sim::run(job, chunks, args, &bar),
    }
}

fn on_cpu(
    job: &Job,
    chunks: impl Iterator<Item = Chunk> + Send,
    args: &RunArgs,
    bar: &Bar,
) -> Result<(Totals, Stats)> {
    bar.waiting_for("compiling the job");
    let ir = &job.compiled.job;
    let program = match (!args.interpret).then(|| Program::compile(ir)) {
        Some(Err(missing @ gatefold_tools::Error::Missing(_))) => {
            bar.tell(format_args!(
                "warning: the interpreter runs this job, which is much slower: {missing}"
            ));
            Program::interpreted(ir)
        }
        Some(compiled) => compiled?,
        None => Program::interpreted(ir),
    };
    let threads = args.threads.or_else(|| std::thread::available_parallelism().ok());
    let threads = threads.map_or(1, NonZeroUsize::get).min(MOST_THREADS);
    bar.start_reading();
    let (totals, counts) =
        gatefold_cpu::run(&program, job.key_has_word(), threads, chunks, Chunk::records).map_err(
            |error| match error {
                gatefold_cpu::Error::Input(cause) => cause.into(),
                gatefold_cpu::Error::Fault(site) => job.compiled.fault(site, None).into(),
                gatefold_cpu::Error::TooManyPairs => too_many_pairs(),
            },
        )?;
    let gatefold_cpu::Counts { records, pairs_mapped, pairs_out } = counts;
    Ok((totals, Stats { records, pairs_mapped, pairs_out, ..Stats::default() }))
}

fn too_many_pairs() -> anyhow::Error {
    anyhow!("the job emits more pairs, or more distinct keys, than one run can hold")
}
