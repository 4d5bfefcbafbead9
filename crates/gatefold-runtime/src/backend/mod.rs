//! Runs jobs over their input in the clear, in this process.

mod collector;
mod graph;
mod profile;
mod splits;
mod spool;
mod stats;

use std::rc::Rc;

use anyhow::{Result, anyhow};
use gatefold_cpu::{Allowance, Program, Totals};
use gatefold_device::{SimOptions, Worker};
use gatefold_hls::{Design, Target, shell_sources};
use gatefold_input::Chunk;
use gatefold_ir::Contents;
use gatefold_stock::Feed;
use gatefold_tools::BuildDir;

use crate::board::Prebuilt;
use crate::events::Meter;
use crate::executor::{Cpu, Device, Executor, compile};
use crate::job::Job;
use crate::options::{Backend, MachineOptions};
use crate::scheme::{Scheme, Workers};
pub use collector::Collector;
use graph::TaskGraph;
pub use profile::Profile;
pub use splits::{Piece, SplitCutter};
pub use stats::{Cycles, Stats};

const TOO_MANY_PAIRS: &str = "the job emits more pairs than one run can hold";

/// Runs one job after another, each for any number of passes over its input.
pub struct Runner<'a> {
    options: &'a MachineOptions,
    target: &'a Target,
    split_size: u64,
    allowance: Allowance,
    /// The job that ran last, which is kept for its next pass.
    loaded: Option<LoadedJob>,
    /// The worker to run on, in place of one that is planned and simulated for the job.
    pub prebuilt: Option<Prebuilt<'a>>,
    /// The sums over all passes so far.
    pub stats: Stats,
    pub profile: Profile,
}

struct LoadedJob {
    job: Rc<Job>,
    /// The whole job, for the collector or for a run in memory.
    program: Program,
    /// None for the combined scheme on the CPU. That is one task from memory to memory: its threads
    /// parse the chunks themselves and build the totals, with no stream of bytes in between.
    graph: Option<TaskGraph>,
    /// The profile's number for the job's hardware.
    hardware: Option<usize>,
}

impl<'a> Runner<'a> {
    pub fn new(options: &'a MachineOptions, target: &'a Target, split_size: u64) -> Self {
        Runner {
            options,
            target,
            split_size,
            allowance: options.resources.allowance(),
            loaded: None,
            prebuilt: None,
            stats: Stats::default(),
            profile: Profile::default(),
        }
    }

    pub fn threads(&self) -> usize {
        self.options.resources.threads()
    }

    /// Runs one pass of a job over the input.
    pub fn run(&mut self, job: &Rc<Job>, table: &Contents, feed: Feed) -> Result<Totals> {
        // Another job is dropped first, as its simulator must close the trace that the next opens.
        let loaded = match self.loaded.take().filter(|loaded| Rc::ptr_eq(&loaded.job, job)) {
            Some(loaded) => loaded,
            None if self.options.backend() == Backend::Cpu => self.load_on_cpu(job)?,
            None => self.load_on_devices(job)?,
        };
        let LoadedJob { program, graph, hardware, .. } = self.loaded.insert(loaded);
        let (pass, meter) = (job.pass(program, table, &self.allowance), Meter::new(feed.progress));
        let chunks = meter.follow(feed.chunks);
        if let Some(graph) = graph {
            let timings = hardware.and_then(|number| self.profile.timings(number));
            let mut collector = Collector::new(job, pass, &mut self.stats, timings);
            let pieces = SplitCutter::new(&job.compiled.job, self.split_size).pieces(chunks);
            graph.run(table, pieces, &mut collector)?;
            return collector.finish();
        }
        let (totals, counts) = pass.run(chunks, Chunk::records).map_err(|error| match error {
            gatefold_cpu::Error::Input(cause) => cause.into(),
            gatefold_cpu::Error::Fault(site) => job.compiled.fault(site, None).into(),
            gatefold_cpu::Error::TooManyPairs => anyhow!(TOO_MANY_PAIRS),
            gatefold_cpu::Error::Spill(cause) => cause.into(),
        })?;
        self.stats.add_counts(counts, totals.len());
        Ok(totals)
    }

    fn load_on_cpu(&self, job: &Rc<Job>) -> Result<LoadedJob> {
        let program = compile(&job.compiled.job, self.options.interpret, &BuildDir::Shared)?;
        let start = |blueprint| -> Result<Box<dyn Executor>> {
            Ok(Box::new(Cpu::new(blueprint, self.options, &BuildDir::Shared)?))
        };
        let graph = match Scheme::asked(job, self.target) {
            Scheme::Combined => None,
            scheme => {
                let executors = scheme.cpu_blueprints(job)?.into_iter().map(start);
                Some(TaskGraph::new(executors, scheme.partitioning())?)
            }
        };
        Ok(LoadedJob { job: job.clone(), program, graph, hardware: None })
    }

    fn load_on_devices(&mut self, job: &Rc<Job>) -> Result<LoadedJob> {
        let workers = match &self.prebuilt {
            Some(prebuilt) => prebuilt.project.workers(job)?,
            None => Workers::choose(job, self.target).inspect(Workers::warn)?,
        };
        // `--trace` records the design that takes splits.
        let mut options = self.options.sim_options();
        let start = |design: &Rc<Design>| -> Result<Box<dyn Executor>> {
            let worker = match &self.prebuilt {
                Some(prebuilt) => prebuilt.worker(design.format())?,
                None => {
                    let _meter = Meter::waiting_for("building the simulator");
                    let options = SimOptions { trace: options.trace.take(), ..options.clone() };
                    Worker::simulate(
                        &shell_sources(),
                        &job.sources(design),
                        design.format(),
                        &options,
                    )?
                }
            };
            Ok(Box::new(Device::new(design.clone(), worker)))
        };
        let designs = [&workers.first].into_iter().chain(&workers.reducer);
        let graph = Some(TaskGraph::new(designs.map(start), workers.scheme.partitioning())?);
        // A device leaves the collector so little to do that native code would gain nothing.
        let program = Program::interpreted(&job.compiled.job);
        Ok(LoadedJob {
            job: job.clone(),
            program,
            graph,
            hardware: Some(self.profile.add(workers)),
        })
    }
}
