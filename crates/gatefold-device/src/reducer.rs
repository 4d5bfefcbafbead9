//! Runs tasks on a clear reducer.

use std::io::Read;

use crate::journal::Step;
use crate::{Delivery, Entry, Error, TaskReport, Worker};

/// A worker behind a barrier, which waits for all of a task's inputs. An error abandons the current
/// task.
pub struct Reducer {
    worker: Worker,
}

impl Reducer {
    /// Wraps a worker whose design is a reducer.
    pub fn new(worker: Worker) -> Reducer {
        Reducer { worker }
    }

    /// See [`Worker::set_delivery`].
    pub fn set_delivery(&mut self, delivery: Delivery) {
        self.worker.set_delivery(delivery);
    }

    /// Starts a task with 1 to 32,768 inputs, and abandons any task that is in progress.
    pub fn begin(&mut self, inputs: u32) -> Result<(), Error> {
        if self.worker.driver.in_task() {
            self.worker.reset()?;
        }
        self.worker.step(Step::Feed(&inputs.to_le_bytes()), None, &mut |_| ())?;
        self.worker.step(Step::EndTransfer, None, &mut |_| ())
    }

    /// Sends the input with this number, counted from 0. If it was the last one missing, this also
    /// takes the rest of the output and returns the report.
    pub fn offer(
        &mut self,
        number: u32,
        shuffle: &mut dyn Read,
        out: &mut impl FnMut(Entry<'_>),
    ) -> Result<Option<TaskReport>, Error> {
        let worker = &mut self.worker;
        if !worker.driver.in_task() {
            return Err(Error::NoTask);
        }
        worker.step(Step::SetInputNumber(number), None, out)?;
        worker
            .feed_from(shuffle, None, out)
            .and_then(|()| worker.step(Step::EndTransfer, None, out))
            .and_then(|()| worker.driver.control.inputs_left())
            .and_then(|left| (left == 0).then(|| worker.finish(None, out)).transpose())
            .map_err(|error| worker.abandon_task(error).of_reducer())
    }
}
