//! Streams the input through a worker, simulated or on a board.

use std::rc::Rc;

use anyhow::Result;
use gatefold_cpu::{Allowance, Program, Totals};
use gatefold_device::Worker;
use gatefold_hls::{Design, shell_sources};
use gatefold_input::Chunk;
use gatefold_ir::{Contents, Origin};

use super::{Collector, Cycles, Stats, Tasks, cut_into_tasks, warn_of_repeats};
use crate::job::Job;
use crate::options::MachineOptions;
use crate::progress::Bar;

/// A job's worker, which serves all of its rounds.
pub(super) struct Simulator {
    pub design: Rc<Design>,
    pub worker: Worker,
}

impl Simulator {
    pub fn new(job: &Job, design: Rc<Design>, args: &MachineOptions) -> Result<Simulator> {
        let sources = job.sources(&design);
        let _bar = Bar::waiting_for("building the simulator");
        let worker =
            Worker::simulate(&shell_sources(), &sources, design.format(), &args.sim_options())?;
        Ok(Simulator { design, worker })
    }

    pub fn round(
        &mut self,
        job: &Job,
        table: &Contents,
        (split_size, allowance): (u64, &Allowance),
        chunks: impl Iterator<Item = Chunk>,
        stats: &mut Stats,
    ) -> Result<Totals> {
        // The simulator is far slower than the interpreter, so native code would gain nothing.
        let (program, cycles) = (Program::interpreted(&job.compiled.job), stats.cycles().cycles);
        let collector = Collector::new(job, job.pass(&program, table, allowance), stats);
        let mut round = Round { simulator: self, table, collector, cycles };
        cut_into_tasks(&job.compiled.job, split_size, chunks, &mut round)?;
        let Round { collector, cycles, .. } = { round };
        let totals = collector.finish()?;
        // A clear worker has no key to unwrap and no design to load.
        stats.set_cycles(Cycles { cycles, setup_cycles: Some(0), ..stats.cycles() });
        Ok(totals)
    }
}

/// One pass over the input.
struct Round<'a> {
    simulator: &'a mut Simulator,
    table: &'a Contents,
    collector: Collector<'a>,
    cycles: u64,
}

impl Tasks for Round<'_> {
    fn begin(&mut self, start: Origin, tail: bool) -> Result<()> {
        self.collector.start = start;
        self.feed(&self.simulator.design.setup(start, tail, self.table))?;
        self.collector.traffic.input_bytes = 0;
        Ok(())
    }

    fn feed(&mut self, bytes: &[u8]) -> Result<bool> {
        self.collector.traffic.input_bytes += bytes.len() as u64;
        let Round { simulator: Simulator { worker, .. }, collector, .. } = self;
        worker.feed(bytes, &mut |output| collector.take(output))?;
        Ok(!worker.faulted() && !collector.has_fault())
    }

    fn end(&mut self) -> Result<()> {
        let report = self.simulator.worker.end_task(&mut |output| self.collector.take(output))?;
        warn_of_repeats(&report.survived);
        self.cycles += report.cycles;
        self.collector.end_task(&report.counters)
    }
}
