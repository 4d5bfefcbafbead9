//! Plays the DMA engine on both of a simulated worker's streams.

use std::path::PathBuf;

use crate::stream::{Decoder, require};
use crate::{
    Counters, Design, Error, Fault, Model, Output, Port, Register, SourceFile, StreamFormat,
};

/// What null bytes carry. It is a letter, so a worker that ignored TKEEP would miscount.
const FILLER: u8 = b'x';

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

/// The ports of one AXI4-Stream.
struct Stream {
    data: Port,
    keep: Port,
    last: Port,
    valid: Port,
    ready: Port,
}

impl Stream {
    fn find(model: &Model, prefix: &str) -> Result<Stream, Error> {
        let port = |name| model.port(&format!("{prefix}_axis_t{name}"));
        Ok(Stream {
            data: port("data")?,
            keep: port("keep")?,
            last: port("last")?,
            valid: port("valid")?,
            ready: port("ready")?,
        })
    }
}

/// Pauses on one stream. Their density changes in spells, so that queues both fill and run dry.
struct Jitter {
    random: fastrand::Rng,
    pauses_in_16: u8,
}

impl Jitter {
    fn pauses(&mut self) -> bool {
        if self.random.u8(..) == 0 {
            self.pauses_in_16 = [0, 0, 4, 8, 15][self.random.usize(..5)];
        }
        self.random.u8(..16) < self.pauses_in_16
    }
}

/// A worker that runs one task after another.
pub struct Worker {
    model: Model,
    format: StreamFormat,
    input: Stream,
    output: Stream,
    fault: Port,
    input_jitter: Option<Jitter>,
    output_jitter: Option<Jitter>,
    decoder: Decoder,
    /// Bytes that do not yet fill a beat.
    partial: Vec<u8>,
    /// The data and TLAST of a beat that was offered and not taken.
    stalled: Option<(Vec<u8>, bool)>,
    trailer: Option<Counters>,
    task_cycles: u64,
    quiet_cycles: u64,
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
        let jitter = |seed| Jitter { random: fastrand::Rng::with_seed(seed), pauses_in_16: 8 };
        Ok(Worker {
            input: Stream::find(&model, "s")?,
            output: Stream::find(&model, "m")?,
            fault: model.port("fault_o")?,
            model,
            format,
            input_jitter: options.jitter_seed.map(jitter),
            output_jitter: options.jitter_seed.map(|seed| jitter(!seed)),
            decoder: Decoder::new(format),
            partial: Vec::new(),
            stalled: None,
            trailer: None,
            task_cycles: 0,
            quiet_cycles: 0,
        })
    }

    /// Sends more of the task. No cycles pass between calls, and the lengths do not matter.
    pub fn feed(
        &mut self,
        mut bytes: &[u8],
        out: &mut impl FnMut(Output<'_>),
    ) -> Result<(), Error> {
        while !bytes.is_empty() {
            // A full beat waits for the next byte, because it may be the one to carry TLAST.
            if self.partial.len() == self.format.bus_bytes {
                self.send(false, out)?;
            }
            let room = self.format.bus_bytes - self.partial.len();
            let (now, later) = bytes.split_at(room.min(bytes.len()));
            self.partial.extend_from_slice(now);
            bytes = later;
        }
        Ok(())
    }

    /// Whether the task has already failed, so that there is no point in feeding it more.
    pub fn faulted(&self) -> bool {
        self.model.get(self.fault) != 0
    }

    /// Ends the task and takes the rest of its output. The worker is then ready for the next.
    pub fn end_task(&mut self, out: &mut impl FnMut(Output<'_>)) -> Result<TaskReport, Error> {
        self.send(true, out)?;
        let counters = loop {
            self.cycle(out)?;
            if let Some(trailer) = self.trailer.take() {
                break trailer;
            }
        };
        let cycles = std::mem::take(&mut self.task_cycles);
        Ok(TaskReport { cycles, fault: counters.fault()?, counters })
    }

    /// Offers `partial` as a beat until it is taken.
    fn send(&mut self, last: bool, out: &mut impl FnMut(Output<'_>)) -> Result<(), Error> {
        while self.input_jitter.as_mut().is_some_and(Jitter::pauses) {
            self.cycle(out)?;
        }
        self.model.set(self.input.keep, (1 << self.partial.len()) - 1);
        self.partial.resize(self.format.bus_bytes, FILLER);
        self.model.set_bytes(self.input.data, &self.partial);
        self.partial.clear();
        self.model.set(self.input.last, last.into());
        self.model.set(self.input.valid, 1);
        while !self.cycle(out)? {}
        self.model.set(self.input.valid, 0);
        require(self.trailer.is_none(), "the trailer came before the end of the input")
    }

    /// Runs one cycle, and tells whether the worker took a beat in it.
    fn cycle(&mut self, out: &mut impl FnMut(Output<'_>)) -> Result<bool, Error> {
        let ready = !self.output_jitter.as_mut().is_some_and(Jitter::pauses);
        self.model.set(self.output.ready, ready.into());
        self.model.settle();
        let took = self.model.get(self.input.valid) & self.model.get(self.input.ready) != 0;
        let gave = self.receive(ready, out)?;
        self.model.tick();

        self.task_cycles += u64::from(took || self.task_cycles > 0);
        self.quiet_cycles = if took || gave { 0 } else { self.quiet_cycles + 1 };
        if self.quiet_cycles > self.format.quiet_cycles {
            let counters = Box::new(self.read_registers()?);
            return Err(Error::Hang { cycles: self.quiet_cycles, counters });
        }
        Ok(took)
    }

    /// Checks the output port, and tells whether a beat leaves it in this cycle.
    fn receive(&mut self, ready: bool, out: &mut impl FnMut(Output<'_>)) -> Result<bool, Error> {
        let valid = self.model.get(self.output.valid) != 0;
        let last = self.model.get(self.output.last) != 0;
        let data = self.model.bytes(self.output.data);
        if let Some((old_data, old_last)) = self.stalled.take() {
            require(valid && data == old_data && last == old_last, "a stalled beat changed")?;
        }
        if valid && ready {
            let kept = self.model.get(self.output.keep).count_ones() as usize;
            require(kept == self.format.bus_bytes, "a beat is not full")?;
            self.trailer = self.decoder.beat(data, last, out)?;
        } else if valid {
            self.stalled = Some((data.to_vec(), last));
        }
        Ok(valid && ready)
    }

    /// Reads the live registers. Cycles pass unwatched, so this is only for a worker that hung.
    fn read_registers(&mut self) -> Result<Counters, Error> {
        let index = self.model.port("register_index_i")?;
        let value = self.model.port("register_value_o")?;
        let mut counters = Counters::default();
        for register in Register::ALL {
            self.model.set(index, register as u64);
            self.model.settle();
            self.model.tick();
            counters.set(register, self.model.get(value));
        }
        Ok(counters)
    }
}
