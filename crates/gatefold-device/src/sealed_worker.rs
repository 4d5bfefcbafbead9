//! Loads jobs into a simulated sealed worker and runs their tasks. It moves only sealed bytes.
//!
//! The root and the job's logic are two simulations, so that an unwrap does not clock the logic.

use std::io::{self, BufRead, BufReader, Read, Write};

use gatefold_tools::Workshop;

use crate::dma::Dma;
use crate::{Design, Error, Model, Rejection, Root, RsaNumbers, SourceFile, StreamFormat};

/// The module `gatefold_logic` of one design.
#[derive(PartialEq, Eq)]
pub struct Logic {
    /// Its SystemVerilog.
    pub sources: Vec<SourceFile>,
    /// Its streams.
    pub format: StreamFormat,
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
        let (_, dma) = self.fabric.as_mut().ok_or(Error::NotLoaded)?;
        match run(dma, input, output) {
            Ok(cycles) => Ok(cycles),
            Err(error) => {
                if !matches!(error, Error::TaskRejected(_)) {
                    dma.reset();
                }
                self.wipe().and(Err(error))
            }
        }
    }

    /// Makes the root forget its job, and clocks the logic through the wipe that follows.
    fn wipe(&mut self) -> Result<(), Error> {
        self.root.wipe();
        self.fabric.as_mut().map_or(Ok(()), |(_, dma)| connect(&self.root, dma, false))
    }
}

/// Gives the logic the root's outputs, and waits until it is ready for a task.
fn connect(root: &Root, dma: &mut Dma, loaded: bool) -> Result<(), Error> {
    root.wire(&mut dma.model);
    dma.model.set(dma.model.port("loaded_i")?, loaded.into());
    dma.await_idle()
}

fn run(dma: &mut Dma, input: &mut dyn Read, output: &mut dyn Write) -> Result<u64, Error> {
    let mut input = BufReader::new(input);
    let mut sink = |bytes: &[u8], _| output.write_all(bytes).map_err(Error::Io);
    // Only a rejection ends the output early, and then the rest of the input would be dropped.
    while !dma.ended() {
        let bytes = match input.fill_buf() {
            Ok([]) => break,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            bytes => bytes.map_err(Error::Io)?,
        };
        let count = bytes.len();
        dma.feed(bytes, &mut sink)?;
        input.consume(count);
    }
    dma.end_input(&mut sink)?;
    let cycles = dma.end_output(&mut sink)?;
    if dma.model.get(dma.model.port("rejected_o")?) == 0 {
        return Ok(cycles);
    }
    let cause = Rejection::from_code(dma.model.get(dma.model.port("cause_o")?));
    Err(cause.map_or(Error::Malformed("a rejection has no known cause"), Error::TaskRejected))
}
