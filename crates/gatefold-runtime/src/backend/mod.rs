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
use gatefold_input::Chunk;
use gatefold_ir::{Arrangement, Contents};
use gatefold_stock::Feed;
use gatefold_tools::BuildDir;

use crate::events::Meter;
use crate::executor::{Cpu, Executor, compile};
use crate::job::Job;
use crate::machine::Machine;
use crate::options::Resources;
use crate::placement::Placement;
use crate::scheme::{Scheme, Workers};
pub use collector::Collector;
use graph::TaskGraph;
pub use profile::Profile;
pub use splits::{Piece, SplitCutter};
pub use stats::{Cycles, Stats};

const TOO_MANY_PAIRS: &str = "the job emits more pairs than one run can hold";

/// Runs one job after another, each for any number of passes over its input.
pub struct Runner {
    machine: Machine,
    placement: Placement,
    pub split_size: u64,
    pub allowance: Allowance,
    /// The job that ran last, which is kept for its next pass.
    loaded: Option<LoadedJob>,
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

impl Runner {
    pub fn new(machine: Machine, placement: Placement, split_size: u64) -> Runner {
        let allowance = machine.options.resources.allowance();
        let (stats, profile) = Default::default();
        Runner { machine, placement, split_size, allowance, loaded: None, stats, profile }
    }

    /// For the prepasses of a run whose rounds are run elsewhere.
    pub fn on_cpu(resources: &Resources, split_size: u64) -> Runner {
        let runner = Runner::new(Machine::default(), Placement::default(), split_size);
        Runner { allowance: resources.allowance(), ..runner }
    }

    /// Runs a job that only prepares the run. A bitstream holds another design, so beside one this
    /// falls to the CPU.
    pub fn run_prepass(&mut self, job: &Rc<Job>, feed: Feed) -> Result<Totals> {
        if self.machine.project.is_some() {
            self.loaded = Some(self.load_on_cpu(job, Scheme::Combined, Arrangement::Packed)?);
        }
        self.run(job, &Contents::new(), feed)
    }

    /// Runs one pass of a job over the input.
    pub fn run(&mut self, job: &Rc<Job>, table: &Contents, feed: Feed) -> Result<Totals> {
        let mut chunks = feed.chunks.peekable();
        // Another job is dropped first, as its simulator must close the trace that the next opens.
        let loaded = match self.loaded.take().filter(|loaded| Rc::ptr_eq(&loaded.job, job)) {
            Some(loaded) => loaded,
            None => match self.placement.workers(job)? {
                Some(workers) => self.load_on_devices(job, workers)?,
                None => {
                    let scheme = Scheme::asked(job, &self.placement.target);
                    // Only a run in memory maps chunks as they are decoded. Tasks take packed streams.
                    let first = chunks.peek().filter(|_| scheme.partitioning().is_none());
                    let arrangement = first.map_or(Arrangement::Packed, Chunk::arrangement);
                    self.load_on_cpu(job, scheme, arrangement)?
                }
            },
        };
        let LoadedJob { program, graph, hardware, .. } = self.loaded.insert(loaded);
        let (pass, meter) = (job.pass(program, table, &self.allowance), Meter::new(feed.progress));
        let chunks = meter.follow(chunks);
        if let Some(graph) = graph {
            let timings = hardware.and_then(|number| self.profile.timings(number));
            let mut collector = Collector::new(job, pass, &mut self.stats, timings);
            let pieces = SplitCutter::new(&job.compiled.job, self.split_size).pieces(chunks);
            graph.run(table, pieces, &mut collector)?;
            return collector.finish();
        }
        let (totals, counts) = pass.run(chunks, Chunk::decode).map_err(|error| match error {
            gatefold_cpu::Error::Input(cause) => cause.into(),
            gatefold_cpu::Error::Fault(site) => job.compiled.fault(site, None).into(),
            gatefold_cpu::Error::TooManyPairs => anyhow!(TOO_MANY_PAIRS),
            gatefold_cpu::Error::Spill(cause) => cause.into(),
        })?;
        self.stats.add_counts(counts, totals.len());
        Ok(totals)
    }

    fn load_on_cpu(
        &self,
        job: &Rc<Job>,
        scheme: Scheme,
        arrangement: Arrangement,
    ) -> Result<LoadedJob> {
        let options = &self.machine.options;
        let program =
            compile(&job.compiled.job, arrangement, options.interpret, &BuildDir::Shared)?;
        let start =
            |it| Ok(Box::new(Cpu::new(it, options, &BuildDir::Shared)?) as Box<dyn Executor>);
        let graph = scheme.partitioning().map(|partitioning| {
            TaskGraph::new(scheme.cpu_blueprints(job)?.into_iter().map(start), Some(partitioning))
        });
        Ok(LoadedJob { job: job.clone(), program, graph: graph.transpose()?, hardware: None })
    }

    fn load_on_devices(&mut self, job: &Rc<Job>, workers: Workers) -> Result<LoadedJob> {
        let devices = workers.designs.iter().map(|design| {
            let device = self.machine.device(design.clone(), |design| job.sources(design))?;
            Ok(Box::new(device) as Box<dyn Executor>)
        });
        let graph = Some(TaskGraph::new(devices, workers.scheme.partitioning())?);
        // A device leaves the collector so little to do that native code would gain nothing.
        let program = Program::interpreted(&job.compiled.job);
        let hardware = Some(self.profile.add(workers));
        Ok(LoadedJob { job: job.clone(), program, graph, hardware })
    }
}
