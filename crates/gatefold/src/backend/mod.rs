//! Runs jobs over their input, on the CPU or on the simulated worker.

mod sim;
mod stock;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::rc::Rc;

use anyhow::{Result, anyhow};
use gatefold_cpu::{Program, Totals};
use gatefold_input::Chunk;
use gatefold_ir::Contents;
use gatefold_stock::Feed;
use serde::Serialize;

use crate::cli::{Backend, RunArgs};
use crate::job::Job;
use crate::progress::Bar;
use sim::Simulator;
pub use stock::drive;

/// More threads than this would only cost memory.
const MOST_THREADS: usize = 1024;

/// The back ends' part of `--stats`, summed over all rounds.
#[derive(Default, Serialize)]
pub struct Stats {
    records: u64,
    pairs_mapped: u64,
    pairs_out: u64,
    records_bypassed: u64,
    #[serde(flatten)]
    hardware: Option<HardwareStats>,
}

#[derive(Default, Serialize)]
struct HardwareStats {
    cycles: u64,
    /// A clear worker has no key to unwrap and no design to load.
    setup_cycles: u64,
    tasks: u64,
    evictions: u64,
    stalls: BTreeMap<&'static str, u64>,
}

enum Machine {
    Cpu(Box<Program>),
    Sim(Box<Simulator>),
}

/// Runs one job after another, each for any number of rounds.
pub struct Runner<'a> {
    args: &'a RunArgs,
    current: Option<(Rc<Job>, Machine)>,
    stats: Stats,
}

impl<'a> Runner<'a> {
    pub fn new(args: &'a RunArgs) -> Self {
        Runner { args, current: None, stats: Stats::default() }
    }

    /// Runs a job once. Its native code or its simulator is kept until another job is run.
    pub fn run(&mut self, job: &Rc<Job>, table: &Contents, feed: Feed) -> Result<Totals> {
        // The last simulator must close its trace before the next opens it.
        let kept = self.current.take().filter(|(last, _)| Rc::ptr_eq(last, job));
        let machine = kept.map_or_else(|| self.build(job), |(_, machine)| Ok(machine))?;
        let (_, machine) = self.current.insert((job.clone(), machine));
        let bar = Bar::new(feed.progress);
        bar.start_reading();
        let chunks = feed.chunks.inspect(|chunk| bar.update(chunk.source_bytes()));
        let stats = &mut self.stats;
        match machine {
            Machine::Cpu(program) => on_cpu(job, program, table, chunks, self.args, stats),
            Machine::Sim(simulator) => simulator.round(job, table, chunks, stats),
        }
    }

    fn build(&self, job: &Job) -> Result<Machine> {
        let bar = Bar::new(None);
        Ok(match self.args.on {
            Backend::Cpu => Machine::Cpu(Box::new(compile(job, self.args, &bar)?)),
            Backend::Sim => Machine::Sim(Box::new(Simulator::new(job, self.args, &bar)?)),
        })
    }

    /// Those of all runs so far.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }
}

fn compile(job: &Job, args: &RunArgs, bar: &Bar) -> Result<Program> {
    bar.waiting_for("compiling the job");
    let ir = &job.compiled.job;
    Ok(match (!args.interpret).then(|| Program::compile(ir)) {
        Some(Err(missing @ gatefold_tools::Error::Missing(_))) => {
            bar.tell(format_args!(
                "warning: the interpreter runs this job, which is much slower: {missing}"
            ));
            Program::interpreted(ir)
        }
        Some(compiled) => compiled?,
        None => Program::interpreted(ir),
    })
}

fn on_cpu(
    job: &Job,
    program: &Program,
    table: &Contents,
    chunks: impl Iterator<Item = Chunk> + Send,
    args: &RunArgs,
    stats: &mut Stats,
) -> Result<Totals> {
    let threads = args.threads.or_else(|| std::thread::available_parallelism().ok());
    let threads = threads.map_or(1, NonZeroUsize::get).min(MOST_THREADS);
    let ran =
        gatefold_cpu::run(program, job.key_has_word(), threads, table, chunks, Chunk::records);
    let (totals, counts) = ran.map_err(|error| match error {
        gatefold_cpu::Error::Input(cause) => cause.into(),
        gatefold_cpu::Error::Fault(site) => job.compiled.fault(site, None).into(),
        gatefold_cpu::Error::TooManyPairs => too_many_pairs(),
    })?;
    stats.records += counts.records;
    stats.pairs_mapped += counts.pairs_mapped;
    stats.pairs_out += counts.pairs_out;
    Ok(totals)
}

fn too_many_pairs() -> anyhow::Error {
    anyhow!("the job emits more pairs, or more distinct keys, than one run can hold")
}
