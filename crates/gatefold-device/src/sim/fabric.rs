//! The kinds of worker that can be connected to a simulated shell.

use std::any::Any;

use super::options::SimOptions;
use super::pin::Pin;
use super::streams::Streams;
use crate::{Error, Model};

pub trait Fabric: Any {
    /// Runs a cycle on the shell's outputs, and sets the shell's inputs for that same cycle.
    fn cycle(&mut self, shell: &mut Model) -> Result<(), Error>;

    /// The model that `--trace` records.
    fn traced<'a>(&'a mut self, top: &'a mut Model) -> &'a mut Model {
        top
    }
}

/// No separate model, because the worker is inside the top level's.
pub struct InsideTop;

impl Fabric for InsideTop {
    fn cycle(&mut self, _: &mut Model) -> Result<(), Error> {
        Ok(())
    }
}

/// A clear `gatefold_worker`.
pub struct Clear {
    worker: Model,
    streams: Streams,
    reset: Pin,
}

impl Clear {
    pub fn new(shell: &Model, worker: Model, options: &SimOptions) -> Result<Clear, Error> {
        let others = [
            "rst_i",
            "busy_o",
            "fault_o",
            "register_index_i",
            "register_value_o",
            "left_o",
            "rejected_o",
            "cause_o",
        ];
        let streams = Streams::new(shell, &worker, &others, options)?;
        Ok(Clear { worker, streams, reset: Pin::find(shell, "worker_rst_i")? })
    }
}

impl Fabric for Clear {
    fn cycle(&mut self, shell: &mut Model) -> Result<(), Error> {
        let resets = self.reset.is_high(shell);
        self.streams.cycle(shell, &mut self.worker, resets)
    }

    fn traced<'a>(&'a mut self, _: &'a mut Model) -> &'a mut Model {
        &mut self.worker
    }
}
