//! Runs tasks on a simulated clear worker, and decodes its output.

use std::path::PathBuf;

use crate::dma::{Beat, Dma, Sink};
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
    pub(crate) dma: Dma,
    fault: Port,
    receiver: Receiver,
}

struct Receiver {
    bus_bytes: usize,
    decoder: Decoder,
    trailer: Option<Counters>,
}

/// Takes a beat of the shuffle of a partition.
type Shuffle<'a> = Option<&'a mut dyn FnMut(u32, &[u8])>;

impl Receiver {
    fn sink(&mut self, mut shuffle: Shuffle<'_>, out: &mut impl FnMut(Output<'_>)) -> impl Sink {
        move |Beat { bytes, part, last }: Beat<'_>| {
            require(bytes.len() == self.bus_bytes, "a beat is not full")?;
            match (part.checked_sub(1), &mut shuffle) {
                (None, _) => self.trailer = self.decoder.beat(bytes, last, out)?,
                (Some(partition), Some(shuffle)) if !last => shuffle(partition, bytes),
                _ => return Err(Error::Malformed("a shuffle's beat is out of place")),
            }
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
        self.drive(None, out, |dma, sink| dma.feed(bytes, sink))
    }

    /// As [`Worker::feed`], for a mapper. `shuffle` gets each beat of a partition's shuffle.
    pub fn feed_mapper(
        &mut self,
        bytes: &[u8],
        shuffle: &mut impl FnMut(u32, &[u8]),
        out: &mut impl FnMut(Output<'_>),
    ) -> Result<(), Error> {
        self.drive(Some(shuffle), out, |dma, sink| dma.feed(bytes, sink))
    }

    /// Whether the task has already failed, so that there is no point in feeding it more.
    pub fn faulted(&self) -> bool {
        self.dma.model.get(self.fault) != 0
    }

    /// Ends the task and takes the rest of its output. The worker is then ready for the next.
    pub fn end_task(&mut self, out: &mut impl FnMut(Output<'_>)) -> Result<TaskReport, Error> {
        self.end(None, out)
    }

    /// As [`Worker::end_task`], for a mapper.
    pub fn end_mapper(
        &mut self,
        shuffle: &mut impl FnMut(u32, &[u8]),
        out: &mut impl FnMut(Output<'_>),
    ) -> Result<TaskReport, Error> {
        self.end(Some(shuffle), out)
    }

    fn end(
        &mut self,
        shuffle: Shuffle<'_>,
        out: &mut impl FnMut(Output<'_>),
    ) -> Result<TaskReport, Error> {
        let cycles = self.drive(shuffle, out, |dma, sink| {
            dma.end_input(sink)?;
            require(!dma.ended(), "the trailer came before the end of the input")?;
            dma.end_output(sink)
        })?;
        self.report(cycles)
    }

    /// Takes a step of a task, and decodes what comes out meanwhile.
    pub(crate) fn drive<T>(
        &mut self,
        shuffle: Shuffle<'_>,
        out: &mut impl FnMut(Output<'_>),
        step: impl FnOnce(&mut Dma, &mut dyn Sink) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let done = step(&mut self.dma, &mut self.receiver.sink(shuffle, out));
        done.or_else(|error| self.explain(error))
    }

    /// The report of a task whose output has ended.
    pub(crate) fn report(&mut self, cycles: u64) -> Result<TaskReport, Error> {
        let counters = self.receiver.trailer.take().expect("the decoder ties TLAST to the trailer");
        Ok(TaskReport { cycles, fault: counters.fault()?, counters })
    }

    /// Resets the worker, and forgets any task under way.
    pub(crate) fn reset(&mut self) {
        self.dma.reset();
        self.receiver.decoder.restart();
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
