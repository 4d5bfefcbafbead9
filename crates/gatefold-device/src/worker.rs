//! Runs tasks on a simulated clear worker, and decodes its output.

use std::path::PathBuf;

use crate::dma::{Dma, Sink};
use crate::stream::{Decoder, require};
use crate::{
    Counters, Design, Error, Fault, Model, Output, Port, Register, SourceFile, StreamFormat,
};

/// How to simulate.
#[derive(Clone, Debug, Default)]
pub struct SimOptions {
    /// A VCD file to write the waveform to.
    pub trace: Option<PathBuf>,
    /// If set, the seed of random idle cycles on the input and back-pressure on the output.
    pub jitter_seed: Option<u64>,
}

/// How a task went.
#[derive(Clone, Debug)]
pub struct TaskReport {
    /// Cycles from the first beat in to the last beat out, as the driver counted them.
    pub cycles: u64,
    /// The trailer.
    pub counters: Counters,
    /// The earliest mapped record's fault. If there is one, the task's pairs are meaningless.
    pub fault: Option<Fault>,
}

/// A worker that runs one task after another.
pub struct Worker {
    dma: Dma,
    fault: Port,
    receiver: Receiver,
}

struct Receiver {
    bus_bytes: usize,
    decoder: Decoder,
    trailer: Option<Counters>,
}

impl Receiver {
    fn sink(&mut self, out: &mut impl FnMut(Output<'_>)) -> impl Sink {
        move |beat: &[u8], last| {
            require(beat.len() == self.bus_bytes, "a beat is not full")?;
            self.trailer = self.decoder.beat(beat, last, out)?;
            Ok(())
        }
    }
}

impl Worker {
    /// Builds the module `gatefold_worker` with Verilator, or finds it in the cache, and resets it.
    pub fn simulate(
        sources: &[SourceFile],
        format: StreamFormat,
        options: &SimOptions,
    ) -> Result<Worker, Error> {
        let design = Design { sources, top: "gatefold_worker", parameters: &[] };
        let model = Model::new(&design, options.trace.as_deref())?;
        let (bus_bytes, decoder) = (format.bus_bytes, Decoder::new(format));
        Ok(Worker {
            fault: model.port("fault_o")?,
            dma: Dma::new(model, format, options.jitter_seed)?,
            receiver: Receiver { bus_bytes, decoder, trailer: None },
        })
    }

    /// Sends more of the task. No cycles pass between calls, and the lengths do not matter.
    pub fn feed(&mut self, bytes: &[u8], out: &mut impl FnMut(Output<'_>)) -> Result<(), Error> {
        let fed = self.dma.feed(bytes, &mut self.receiver.sink(out));
        fed.or_else(|error| self.explain(error))
    }

    /// Whether the task has already failed, so that there is no point in feeding it more.
    pub fn faulted(&self) -> bool {
        self.dma.model.get(self.fault) != 0
    }

    /// Ends the task and takes the rest of its output. The worker is then ready for the next.
    pub fn end_task(&mut self, out: &mut impl FnMut(Output<'_>)) -> Result<TaskReport, Error> {
        let cycles = self.drain(out).or_else(|error| self.explain(error))?;
        let counters = self.receiver.trailer.take().expect("the decoder ties TLAST to the trailer");
        Ok(TaskReport { cycles, fault: counters.fault()?, counters })
    }

    fn drain(&mut self, out: &mut impl FnMut(Output<'_>)) -> Result<u64, Error> {
        let mut sink = self.receiver.sink(out);
        self.dma.end_input(&mut sink)?;
        require(!self.dma.ended(), "the trailer came before the end of the input")?;
        self.dma.end_output(&mut sink)
    }

    /// Adds the live registers to the error of a worker that hung.
    fn explain<T>(&mut self, error: Error) -> Result<T, Error> {
        let Error::Silent(cycles) = error else { return Err(error) };
        let model = &mut self.dma.model;
        let (index, value) = (model.port("register_index_i")?, model.port("register_value_o")?);
        let mut counters = Box::<Counters>::default();
        for register in Register::ALL {
            model.set(index, register as u64);
            model.settle();
            model.tick();
            counters.set(register, model.get(value));
        }
        Err(Error::Hang { cycles, counters })
    }
}
