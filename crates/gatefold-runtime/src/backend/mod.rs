//! Runs jobs over their input in the clear, in this process.

mod collector;
mod graph;
mod profile;
mod splits;
mod spool;
mod stats;

use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use gatefold_cpu::{Allowance, Program, Totals};
use gatefold_device::{MAX_ATTEMPTS, StreamFormat};
use gatefold_hls::Blueprint;
use gatefold_input::Chunk;
use gatefold_ir::{self as ir, Arrangement, Contents};
use gatefold_stock::Feed;
use gatefold_tools::BuildDir;

use crate::error::is_device_fault;
use crate::events::Meter;
use crate::executor::{Cpu, Executor, start_program, stream_format, warn_of_retry};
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
    /// The format of the results of the graph's tasks.
    format: StreamFormat,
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
        self.run(job, &Contents::new(), Feed { is_repeatable: false, ..feed })
    }

    /// Runs one pass of a job over the input, which `read` feeds to its argument. After a fault of a
    /// device, the pass starts again if its input can be read again. That spares the device's driver
    /// from keeping a copy of each task, and from holding back its output.
    pub fn run_pass(
        &mut self,
        job: &Rc<Job>,
        table: &Contents,
        mut read: impl FnMut(&mut dyn FnMut(Feed) -> Result<()>) -> Result<()>,
    ) -> Result<Totals> {
        let (stats, mut furthest, mut attempts) = (self.stats.clone(), 0, 0);
        loop {
            let (mut totals, mut is_repeatable) = (None, false);
            let outcome = read(&mut |feed| {
                is_repeatable = feed.is_repeatable;
                self.run(job, table, feed).map(|found| totals = Some(found))
            });
            // The attempts are counted for each task, as far as the pass gets further each time.
            let reached = self.stats.tasks();
            attempts = if reached > furthest { 1 } else { attempts + 1 };
            furthest = furthest.max(reached);
            match outcome {
                Err(fault)
                    if is_repeatable && is_device_fault(&fault) && attempts < MAX_ATTEMPTS =>
                {
                    warn_of_retry(fault);
                    self.stats = stats.clone();
                }
                outcome => return outcome.and(totals.context("the job was given no input")),
            }
        }
    }

    fn run(&mut self, job: &Rc<Job>, table: &Contents, feed: Feed) -> Result<Totals> {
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
        let LoadedJob { program, graph, format, hardware, .. } = self.loaded.insert(loaded);
        let (pass, meter) = (job.pass(program, table, &self.allowance), Meter::new(feed.progress));
        let chunks = meter.follow(chunks);
        if let Some(graph) = graph {
            // A pass that fails must leave the timings as they were.
            let kept = hardware.and_then(|number| self.profile.timings(number));
            let mut timings = kept.as_deref().cloned();
            let mut collector =
                Collector::new(job, pass, *format, &mut self.stats, timings.as_mut());
            collector.can_restart = feed.is_repeatable;
            let cutter = SplitCutter::new(&job.compiled, self.split_size);
            let run = |pieces: &mut (dyn Iterator<Item = _> + Send)| {
                graph.run(table, pieces, &mut collector)
            };
            cutter.with_pieces(self.allowance.threads, chunks, run)?;
            let totals = collector.finish()?;
            kept.into_iter().zip(timings).for_each(|(kept, timings)| *kept = timings);
            return Ok(totals);
        }
        let series = Chunk::series(chunks);
        let ran = if job.compiled.schema.map_emits_rows() {
            pass.run_in_order(series, Chunk::decode, job.compiled.only_orders_by_origin())
        } else {
            pass.run_series(series, Chunk::decode)
        };
        let (totals, counts) = ran.map_err(|error| match error {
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
        let program = self.start_program(&job.compiled.job, arrangement)?;
        let start = |blueprint: Blueprint| {
            let program = self.start_program(&blueprint.job, Arrangement::Packed)?;
            Ok(Box::new(Cpu::new(blueprint, program, &self.machine.options)) as Box<dyn Executor>)
        };
        let graph = scheme.partitioning().map(|partitioning| {
            TaskGraph::new(scheme.cpu_blueprints(job)?.into_iter().map(start), Some(partitioning))
        });
        let format = stream_format(&job.compiled.job, Blueprint::CPU_BUS_BYTES);
        Ok(LoadedJob {
            job: job.clone(),
            program,
            graph: graph.transpose()?,
            format,
            hardware: None,
        })
    }

    fn start_program(&self, job: &ir::Job, arrangement: Arrangement) -> Result<Program> {
        start_program(job, arrangement, self.machine.options.interpret, Arc::new(BuildDir::Shared))
    }

    fn load_on_devices(&mut self, job: &Rc<Job>, workers: Workers) -> Result<LoadedJob> {
        let devices = workers.designs.iter().map(|design| {
            let device = self.machine.device(design.clone(), |design| job.sources(design))?;
            Ok(Box::new(device) as Box<dyn Executor>)
        });
        let graph = Some(TaskGraph::new(devices, workers.scheme.partitioning())?);
        let program = self.start_program(&job.compiled.job, Arrangement::Packed)?;
        let (format, hardware) = (workers.designs[0].format(), Some(self.profile.add(workers)));
        Ok(LoadedJob { job: job.clone(), program, graph, format, hardware })
    }
}
