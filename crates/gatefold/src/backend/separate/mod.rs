//! The separate scheme in the clear: a mapper takes each split, and then each reducer its shuffles.

mod cpu;
mod sim;
mod spool;

use std::io::Read;
use std::rc::Rc;

use anyhow::{Result, ensure};
use gatefold_cpu::{Allowance, Program, Totals};
use gatefold_hls::{Design, Mapping, Traffic};
use gatefold_input::Chunk;
use gatefold_ir::{Contents, Origin};
use gatefold_seal::Reducers;
use gatefold_seal::format::MOST_INPUTS;

use super::{Collector, Cycles, Stats, Tasks, cut_into_tasks};
use crate::job::Job;
use crate::options::MachineOptions;
use spool::Spool;

/// Where a mapper's task sends its pairs, and all else.
struct Outlets<'a> {
    table: &'a Contents,
    spool: Spool,
    collector: Collector<'a>,
    cycles: Cycles,
}

/// A mapper and a reducer. Each hands its trailers to the collector.
trait Devices {
    fn begin(&mut self, start: Origin, tail: bool, outlets: &mut Outlets) -> Result<()>;

    /// Returns whether more records would be of use.
    fn feed(&mut self, bytes: &[u8], outlets: &mut Outlets) -> Result<bool>;

    fn end(&mut self, outlets: &mut Outlets) -> Result<()>;

    fn reduce(&mut self, shuffles: Vec<Box<dyn Read + Send>>, outlets: &mut Outlets) -> Result<()>;
}

pub(super) struct Separate {
    devices: Box<dyn Devices>,
    reducers: Reducers,
    /// What the owner folds with.
    program: Program,
}

impl Separate {
    pub fn on_cpu(
        job: &Job,
        mapping: Mapping,
        reducers: Reducers,
        args: &MachineOptions,
    ) -> Result<Separate> {
        let program =
            super::compile(&job.compiled.job, args.interpret, &gatefold_tools::BuildDir::Shared)?;
        Ok(Separate { devices: Box::new(cpu::Native::new(job, mapping, args)?), reducers, program })
    }

    pub fn simulated(
        job: &Job,
        designs: [Rc<Design>; 2],
        reducers: Reducers,
        args: &MachineOptions,
    ) -> Result<Separate> {
        let (devices, program) =
            (sim::Simulated::new(job, designs, args)?, Program::interpreted(&job.compiled.job));
        Ok(Separate { devices: Box::new(devices), reducers, program })
    }

    pub fn round(
        &mut self,
        job: &Job,
        table: &Contents,
        (split_size, allowance): (u64, &Allowance),
        chunks: impl Iterator<Item = Chunk>,
        stats: &mut Stats,
    ) -> Result<Totals> {
        let (spool, cycles) = (Spool::new(self.reducers.partitions())?, stats.cycles());
        let collector = Collector::new(job, job.pass(&self.program, table, allowance), stats);
        let mut round = Round {
            devices: &mut *self.devices,
            outlets: Outlets { table, spool, collector, cycles },
        };
        cut_into_tasks(&job.compiled.job, split_size, chunks, &mut round)?;
        let Round { devices, mut outlets } = { round };
        for (partition, mappers) in self.reducers.inputs(outlets.spool.mappers()?) {
            ensure!(mappers.len() <= MOST_INPUTS as usize, gatefold_seal::Error::TooManyInputs);
            let (input_bytes, inputs) =
                (outlets.spool.bytes(partition, &mappers), mappers.len() as u64);
            outlets.collector.traffic = Traffic { input_bytes, inputs, ..Traffic::default() };
            devices.reduce(outlets.spool.shuffles(partition, mappers), &mut outlets)?;
        }
        let Outlets { collector, cycles, .. } = { outlets };
        let totals = collector.finish()?;
        if cycles.cycles > 0 {
            stats.set_cycles(Cycles { setup_cycles: Some(0), ..cycles });
        }
        Ok(totals)
    }
}

struct Round<'a, 'b> {
    devices: &'b mut dyn Devices,
    outlets: Outlets<'a>,
}

impl Tasks for Round<'_, '_> {
    fn begin(&mut self, start: Origin, tail: bool) -> Result<()> {
        self.outlets.collector.start = start;
        self.devices.begin(start, tail, &mut self.outlets)
    }

    fn feed(&mut self, bytes: &[u8]) -> Result<bool> {
        self.outlets.collector.traffic.input_bytes += bytes.len() as u64;
        Ok(self.devices.feed(bytes, &mut self.outlets)? && !self.outlets.collector.has_fault())
    }

    fn end(&mut self) -> Result<()> {
        self.devices.end(&mut self.outlets)?;
        self.outlets.spool.end_mapper();
        Ok(())
    }
}
