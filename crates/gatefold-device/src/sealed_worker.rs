//! Loads jobs into a simulated sealed worker and runs their tasks. It moves only sealed bytes.
//!
//! The root and the job's logic are two simulations, so that an unwrap does not clock the logic.

use std::io::{self, Read, Write};

use gatefold_tools::Workshop;

use crate::dma::{Beat, Dma, Sink};
use crate::{Design, Error, Model, Root, RsaNumbers, SourceFile, StreamFormat, rejection};

/// The module `gatefold_logic` of one design.
#[derive(PartialEq, Eq)]
pub struct Logic {
    /// Its SystemVerilog.
    pub sources: Vec<SourceFile>,
    /// Its streams.
    pub format: StreamFormat,
}

/// Where a reducer's barrier stands after an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Barrier {
    /// So many inputs are still to come.
    Waiting(u32),
    /// None is, and the whole result has been written.
    Passed {
        /// From the descriptor's first beat in to the last beat out.
        cycles: u64,
    },
}

/// A device with an identity, which runs one job at a time.
pub struct SealedWorker {
    root: Root,
    /// The logic that was configured last, and its simulation.
    fabric: Option<(Logic, Dma)>,
    jitter_seed: Option<u64>,
}

impl SealedWorker {
    /// Builds the root, or finds it in the cache. With a seed, both streams pause at random.
    pub fn simulate(
        root_sources: &[SourceFile],
        identity: &RsaNumbers,
        jitter_seed: Option<u64>,
    ) -> Result<SealedWorker, Error> {
        Ok(SealedWorker {
            root: Root::simulate(root_sources, identity)?,
            fabric: None,
            jitter_seed,
        })
    }

    /// Replaces the job by another, and returns the cycles that took. `build` gets what left the
    /// root's configuration port, and is built in the workshop. After an error the worker has no job.
    pub fn load(
        &mut self,
        wrapped_key: &[u8],
        design: &mut dyn Read,
        build: &mut dyn FnMut(&[u8]) -> Result<Logic, String>,
        workshop: &Workshop,
    ) -> Result<u64, Error> {
        self.wipe()?;
        let loaded = self.root.load(wrapped_key, design)?;
        let logic = build(&loaded.configuration).map_err(Error::BadDesign);
        logic
            .and_then(|logic| self.configure(logic, workshop))
            .inspect_err(|_| self.root.wipe())?;
        Ok(loaded.cycles)
    }

    fn configure(&mut self, logic: Logic, workshop: &Workshop) -> Result<(), Error> {
        // Each round of a job loads its design again, and a build takes seconds.
        let mut dma = match self.fabric.take() {
            Some((old, dma)) if old == logic => dma,
            _ => {
                let design =
                    Design { sources: &logic.sources, top: "gatefold_logic", parameters: &[] };
                let model = Model::build(&design, None, workshop)?;
                Dma::new(model, logic.format, self.jitter_seed)?
            }
        };
        connect(&self.root, &mut dma, true)?;
        self.fabric = Some((logic, dma));
        Ok(())
    }

    /// Runs the task `descriptor ‖ table ‖ split`, and writes its sealed result. Returns the cycles
    /// from the first beat in to the last beat out. After an error the worker has no job.
    pub fn task(&mut self, input: &mut dyn Read, output: &mut dyn Write) -> Result<u64, Error> {
        self.drive(|dma| {
            let mut sink = writer(output);
            dma.transfer(input, &mut sink)?;
            finish(dma, &mut sink)
        })
    }

    /// Begins a reducer's task, which sets its barrier. After an error the worker has no job.
    pub fn begin(&mut self, descriptor: &mut dyn Read) -> Result<(), Error> {
        // No frame of the result comes before an input.
        self.offer(descriptor, &mut io::sink()).map(drop)
    }

    /// Gives a reducer one input, `its mapper's descriptor tag ‖ shuffle`. Any call may write more
    /// of the sealed result, which is all of them joined. After an error the worker has no job.
    pub fn offer(
        &mut self,
        input: &mut dyn Read,
        output: &mut dyn Write,
    ) -> Result<Barrier, Error> {
        self.drive(|dma| {
            let mut sink = writer(output);
            dma.transfer(input, &mut sink)?;
            dma.await_port("waiting_o", &mut sink)?;
            Ok(match dma.ended() {
                true => Barrier::Passed { cycles: finish(dma, &mut sink)? },
                false => Barrier::Waiting(dma.read("left_o")? as u32),
            })
        })
    }

    /// Takes a step of a task, and wipes the job if it fails.
    fn drive<T>(&mut self, step: impl FnOnce(&mut Dma) -> Result<T, Error>) -> Result<T, Error> {
        let (_, dma) = self.fabric.as_mut().ok_or(Error::NotLoaded)?;
        step(dma).or_else(|error| self.wipe().and(Err(error)))
    }

    /// Makes the root forget its job, and clocks the logic through the wipe that follows.
    fn wipe(&mut self) -> Result<(), Error> {
        self.root.wipe();
        let Some((_, dma)) = &mut self.fabric else { return Ok(()) };
        if dma.in_task() {
            dma.reset();
        }
        connect(&self.root, dma, false)
    }
}

/// Gives the logic the root's outputs, and waits until it is ready for a task.
fn connect(root: &Root, dma: &mut Dma, loaded: bool) -> Result<(), Error> {
    root.wire(&mut dma.model);
    dma.model.set(dma.model.port("loaded_i")?, loaded.into());
    dma.await_idle()
}

fn writer(output: &mut dyn Write) -> impl Sink {
    |beat: Beat<'_>| output.write_all(beat.bytes).map_err(Error::Io)
}

/// Takes the rest of a task's output, and returns its cycles unless it was rejected.
fn finish(dma: &mut Dma, sink: &mut dyn Sink) -> Result<u64, Error> {
    let cycles = dma.end_output(sink)?;
    rejection::check(dma).map(|()| cycles)
}
