//! A mapper and a reducer under Verilator. The host only carries shuffles from one to the other.

use std::io::Read;
use std::rc::Rc;

use anyhow::{Context, Result};
use gatefold_device::{Reducer, SimOptions, Worker};
use gatefold_hls::{Design, shell_sources};
use gatefold_ir::Origin;

use super::{Devices, Outlets};
use crate::backend::warn_of_repeats;
use crate::job::Job;
use crate::options::MachineOptions;
use crate::progress::Bar;

pub struct Simulated {
    design: Rc<Design>,
    mapper: Worker,
    reducer: Reducer,
}

impl Simulated {
    /// `--trace` records the mapper.
    pub fn new(
        job: &Job,
        [design, second]: [Rc<Design>; 2],
        args: &MachineOptions,
    ) -> Result<Simulated> {
        let _bar = Bar::waiting_for("building the simulators");
        let simulate = |design: &Design, options| {
            Worker::simulate(&shell_sources(), &job.sources(design), design.format(), &options)
        };
        let mapper = simulate(&design, args.sim_options())?;
        let reducer =
            Reducer::new(simulate(&second, SimOptions { trace: None, ..args.sim_options() })?);
        Ok(Simulated { design, mapper, reducer })
    }
}

impl Devices for Simulated {
    fn begin(&mut self, start: Origin, tail: bool, outlets: &mut Outlets) -> Result<()> {
        self.feed(&self.design.setup(start, tail, outlets.table), outlets).map(drop)
    }

    fn feed(
        &mut self,
        bytes: &[u8],
        Outlets { spool, collector, .. }: &mut Outlets,
    ) -> Result<bool> {
        let mut shuffle = |partition, beat: &[u8]| spool.add(partition as usize, beat);
        self.mapper.feed_mapper(bytes, &mut shuffle, &mut |output| collector.take(output))?;
        Ok(!self.mapper.faulted())
    }

    fn end(&mut self, Outlets { spool, collector, cycles, .. }: &mut Outlets) -> Result<()> {
        let mut shuffle = |partition, beat: &[u8]| spool.add(partition as usize, beat);
        let report = self.mapper.end_mapper(&mut shuffle, &mut |output| collector.take(output))?;
        warn_of_repeats(&report.survived);
        cycles.cycles += report.cycles;
        collector.traffic.shuffle_bytes = spool.latest_bytes();
        collector.end_task(&report.counters)
    }

    fn reduce(&mut self, shuffles: Vec<Box<dyn Read + Send>>, outlets: &mut Outlets) -> Result<()> {
        self.reducer.begin(u32::try_from(shuffles.len())?)?;
        let mut passed = None;
        for (number, mut shuffle) in (0..).zip(shuffles) {
            passed = self
                .reducer
                .offer(number, &mut shuffle, &mut |output| outlets.collector.take(output))?;
        }
        let report = passed.context("the reducer's barrier still waits after its last input")?;
        warn_of_repeats(&report.survived);
        outlets.cycles.add_reducer(report.cycles);
        outlets.collector.end_reducer(&report.counters)
    }
}
