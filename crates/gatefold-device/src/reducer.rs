//! Runs tasks on a simulated clear reducer.

use std::io::Read;

use crate::dma::no_output;
use crate::{Error, Output, SimOptions, SourceFile, StreamFormat, TaskReport, Worker, rejection};

/// A worker behind a barrier. After an error it has no task.
pub struct Reducer {
    worker: Worker,
}

impl Reducer {
    /// As [`Worker::simulate`].
    pub fn simulate(
        sources: &[SourceFile],
        format: StreamFormat,
        options: &SimOptions,
    ) -> Result<Reducer, Error> {
        Worker::simulate(sources, format, options).map(|worker| Reducer { worker })
    }

    /// Sets the barrier for a task with 1 to 32,768 inputs, in place of any that is under way.
    pub fn begin(&mut self, inputs: u32) -> Result<(), Error> {
        if self.worker.dma.in_task() {
            self.worker.reset();
        }
        let dma = &mut self.worker.dma;
        let sent = dma.transfer(&mut &inputs.to_le_bytes()[..], &mut no_output);
        sent.and_then(|()| rejection::check(dma)).inspect_err(|_| self.worker.reset())
    }

    /// Sends the input with this number, counted from 0. If that passes the barrier, it takes the
    /// rest of the output and returns the report.
    pub fn offer(
        &mut self,
        number: u32,
        shuffle: &mut dyn Read,
        out: &mut impl FnMut(Output<'_>),
    ) -> Result<Option<TaskReport>, Error> {
        if !self.worker.dma.in_task() {
            return Err(Error::NoTask);
        }
        let passed = self.worker.drive(None, out, |dma, sink| {
            dma.model.set(dma.model.port("s_axis_tid")?, number.into());
            dma.transfer(shuffle, sink)?;
            rejection::check(dma)?;
            (dma.read("left_o")? == 0).then(|| dma.end_output(sink)).transpose()
        });
        let cycles = passed.inspect_err(|_| self.worker.reset())?;
        cycles.map(|cycles| self.worker.report(cycles)).transpose()
    }
}
