//! Runs jobs over their input, on the CPU or on the simulated worker.

mod sim;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use anyhow::{Context, Result, anyhow, bail};
use gatefold_cpu::{Program, Totals};
use gatefold_input::{Chunk, Progress};
use gatefold_ir::{Contents, TableShape};
use gatefold_stock::{Engine, JOBS, TableTooLarge};
use serde::Serialize;

use crate::cli::{Backend, RunArgs, Usage};
use crate::job::Job;
use crate::progress::Bar;
use crate::results::Results;
use sim::Simulator;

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
    current: Option<(Job, Machine)>,
    /// The reader of the next round.
    progress: Option<Progress>,
    stats: Stats,
}

impl<'a> Runner<'a> {
    pub fn new(args: &'a RunArgs) -> Self {
        Runner { args, current: None, progress: None, stats: Stats::default() }
    }

    /// Builds the job's native code or its simulator, and makes it the current one.
    pub fn install(&mut self, job: Job) -> Result<()> {
        // The last simulator must close its trace before the next opens it.
        self.current = None;
        let bar = Bar::new(None);
        let machine = match self.args.on {
            Backend::Cpu => Machine::Cpu(Box::new(compile(&job, self.args, &bar)?)),
            Backend::Sim => Machine::Sim(Box::new(Simulator::new(&job, self.args, &bar)?)),
        };
        self.current = Some((job, machine));
        Ok(())
    }

    /// Runs the current job once. The statistics are those of all rounds so far.
    pub fn run(
        &mut self,
        table: &Contents,
        chunks: impl Iterator<Item = Chunk> + Send,
    ) -> Result<(Results<'_>, &Stats)> {
        let (job, machine) = self.current.as_mut().context("no job is loaded")?;
        let bar = Bar::new(self.progress.take());
        bar.start_reading();
        let chunks = chunks.inspect(|chunk| bar.update(chunk.source_bytes()));
        let stats = &mut self.stats;
        let totals = match machine {
            Machine::Cpu(program) => on_cpu(job, program, table, chunks, self.args, stats)?,
            Machine::Sim(simulator) => simulator.round(job, table, chunks, stats)?,
        };
        Ok((Results::new(job, totals)?, stats))
    }

    pub fn stats(&self) -> &Stats {
        &self.stats
    }
}

impl Engine for Runner<'_> {
    fn load(
        &mut self,
        name: &str,
        source: &str,
        defines: &[(&str, String)],
    ) -> Result<Option<TableShape>> {
        let args = &self.args.job;
        // `-D` is meant for the job that was named, not for another that it calls on.
        let is_called_on = args.job != *name && JOBS.iter().any(|stock| stock.name == name);
        let overrides = if is_called_on { &[][..] } else { &args.overrides };
        if let Some((set, _)) =
            overrides.iter().find(|(set, _)| defines.iter().any(|own| own.0 == set))
        {
            // The host would read the results wrongly.
            bail!(Usage(format!(
                "`{set}` follows the job's options and input, so `-D` cannot set it"
            )));
        }
        let job = Job::from_text(name, source, defines, overrides, args)?;
        let shape = job.compiled.job.table.clone();
        self.install(job).map_err(|error| match error.downcast_ref() {
            Some(&gatefold_hls::Error::TableTooLarge { fits }) => TableTooLarge { fits }.into(),
            _ => error,
        })?;
        Ok(shape)
    }

    fn round(
        &mut self,
        table: &Contents,
        chunks: &mut (dyn Iterator<Item = Chunk> + Send),
        each: &mut dyn FnMut(&[u128], &[u128]),
    ) -> Result<()> {
        self.run(table, chunks)?.0.for_each(each);
        Ok(())
    }

    fn watch(&mut self, progress: Progress) {
        self.progress = Some(progress);
    }

    fn tell(&self, message: &str) {
        crate::tell(message);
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
