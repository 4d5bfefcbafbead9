//! Runs jobs over their input in the clear, on the CPU or on the simulated worker.

mod collector;
mod profile;
mod separate;
mod sim;
pub mod software;
mod stats;
mod tasks;

use std::rc::Rc;

use anyhow::{Result, anyhow};
use gatefold_cpu::{Allowance, Pass, Program, Totals};
use gatefold_device::StreamFormat;
use gatefold_hls::Target;
use gatefold_input::Chunk;
use gatefold_ir::{Contents, Layout};
use gatefold_stock::Feed;
use gatefold_tools::BuildDir;

use crate::board::Site;
use crate::job::Job;
use crate::options::{Backend, MachineOptions};
use crate::progress::Bar;
use crate::scheme::{Scheme, Workers};
pub use collector::Collector;
pub use profile::Profile;
use separate::Separate;
use sim::Simulator;
pub use stats::{Cycles, Stats};
pub use tasks::{Tasks, cut_into_tasks, cut_on_threads};

enum Machine {
    Cpu(Box<Program>),
    Sim(Box<Simulator>),
    Separate(Box<Separate>),
}

/// Runs one job after another, each for any number of rounds.
pub struct Runner<'a> {
    args: &'a MachineOptions,
    target: &'a Target,
    split_size: u64,
    allowance: Allowance,
    current: Option<(Rc<Job>, Machine)>,
    /// The profile's number for its hardware.
    planned: usize,
    /// Where the worker has been built already.
    pub site: Option<Site<'a>>,
    /// Those of all runs so far.
    pub stats: Stats,
    pub profile: Profile,
}

impl<'a> Runner<'a> {
    pub fn new(args: &'a MachineOptions, target: &'a Target, split_size: u64) -> Self {
        let ((stats, profile), allowance) = (Default::default(), args.resources.allowance());
        Runner {
            args,
            target,
            split_size,
            allowance,
            current: None,
            planned: 0,
            site: None,
            stats,
            profile,
        }
    }

    pub fn threads(&self) -> usize {
        self.args.resources.threads()
    }

    /// Runs a job once. Its native code or its simulator is kept until another job is run.
    pub fn run(&mut self, job: &Rc<Job>, table: &Contents, feed: Feed) -> Result<Totals> {
        // The last simulator must close its trace before the next opens it.
        let kept = self.current.take().filter(|(last, _)| Rc::ptr_eq(last, job));
        let machine = kept.map_or_else(|| self.build(job), |(_, machine)| Ok(machine))?;
        let (_, machine) = self.current.insert((job.clone(), machine));
        let (bar, stats) = (Bar::new(feed.progress), &mut self.stats);
        let (chunks, allowance) = (bar.follow(feed.chunks), &self.allowance);
        let totals = match machine {
            Machine::Cpu(program) => {
                on_cpu(job, job.pass(program, table, allowance), chunks, stats)
            }
            Machine::Sim(simulator) => {
                simulator.round(job, table, (self.split_size, allowance), chunks, stats)
            }
            Machine::Separate(devices) => {
                devices.round(job, table, (self.split_size, allowance), chunks, stats)
            }
        };
        self.profile.book(self.planned, stats);
        totals
    }

    fn build(&mut self, job: &Job) -> Result<Machine> {
        let (ir, args) = (&job.compiled.job, self.args);
        if args.backend() == Backend::Cpu {
            return Ok(match Scheme::asked(job, self.target) {
                Scheme::Combined => {
                    Machine::Cpu(Box::new(compile(ir, args.interpret, &BuildDir::Shared)?))
                }
                Scheme::Separate(mapping, reducers) => {
                    Machine::Separate(Box::new(Separate::on_cpu(job, mapping, reducers, args)?))
                }
            });
        }
        if let Some(site) = &self.site {
            let workers = site.project.workers(job)?;
            let (design, worker) = (workers.first.clone(), site.worker(workers.first.format())?);
            self.planned = self.profile.add(workers);
            return Ok(Machine::Sim(Box::new(Simulator { design, worker })));
        }
        let workers = Workers::choose(job, self.target)?;
        workers.warn();
        self.planned = self.profile.add(workers.clone());
        Ok(match (workers.scheme, workers.reducer) {
            (Scheme::Separate(_, reducers), Some(reducer)) => Machine::Separate(Box::new(
                Separate::simulated(job, [workers.first, reducer], reducers, args)?,
            )),
            _ => Machine::Sim(Box::new(Simulator::new(job, workers.first, args)?)),
        })
    }
}

/// Native code, unless the interpreter is asked for or there is no rustc.
pub fn compile(job: &gatefold_ir::Job, interpret: bool, build_dir: &BuildDir) -> Result<Program> {
    let bar = Bar::waiting_for("compiling the job");
    Ok(match (!interpret).then(|| Program::compile_in(job, build_dir)) {
        Some(Err(missing @ gatefold_tools::Error::Missing(_))) => {
            bar.tell(format_args!(
                "warning: the interpreter runs this job, which is much slower: {missing}"
            ));
            Program::interpreted(job)
        }
        Some(compiled) => compiled?,
        None => Program::interpreted(job),
    })
}

/// The format of a job's output where no worker is there to wait for.
pub fn stream_format(job: &gatefold_ir::Job, bus_bytes: usize) -> StreamFormat {
    let [key_bytes, accumulator_bytes] =
        [&job.key, &job.accumulator].map(|leaves| Layout::packed(leaves).bytes);
    StreamFormat { bus_bytes, key_bytes, accumulator_bytes, quiet_cycles: 0 }
}

/// Tells of the device's faults after which a task was run again.
pub fn warn_of_repeats(faults: &[String]) {
    for fault in faults {
        crate::tell(format_args!("warning: the device was reset and a task run again: {fault}"));
    }
}

fn on_cpu(
    job: &Job,
    pass: Pass,
    chunks: impl Iterator<Item = Chunk> + Send,
    stats: &mut Stats,
) -> Result<Totals> {
    let (totals, counts) = pass.run(chunks, Chunk::records).map_err(|error| match error {
        gatefold_cpu::Error::Input(cause) => cause.into(),
        gatefold_cpu::Error::Fault(site) => job.compiled.fault(site, None).into(),
        gatefold_cpu::Error::TooManyPairs => too_many_pairs(),
        gatefold_cpu::Error::Spill(cause) => cause.into(),
    })?;
    stats.add_counts(counts, totals.len());
    Ok(totals)
}

fn too_many_pairs() -> anyhow::Error {
    anyhow!("the job emits more pairs than one run can hold")
}
