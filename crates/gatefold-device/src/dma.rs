//! Plays the DMA engine on both of a simulated worker's streams, and checks that it keeps
//! AXI4-Stream's rules.

use std::io::{self, BufRead, BufReader, Read};

use crate::stream::require;
use crate::{Error, Model, Port, StreamFormat};

/// What null bytes carry. It is a letter, so a worker that ignored TKEEP would miscount.
const FILLER: u8 = b'x';

/// An output beat.
pub(crate) struct Beat<'a> {
    /// Its kept bytes.
    pub bytes: &'a [u8],
    /// Its TDEST, which only a clear mapper has.
    pub part: u32,
    pub last: bool,
}

/// Takes each output beat.
pub(crate) trait Sink: FnMut(Beat<'_>) -> Result<(), Error> {}

impl<F: FnMut(Beat<'_>) -> Result<(), Error>> Sink for F {}

/// The sink for times when no beat is due.
pub(crate) fn no_output(_: Beat<'_>) -> Result<(), Error> {
    Err(Error::Malformed("a beat came outside a task"))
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

pub(crate) struct Dma {
    pub model: Model,
    format: StreamFormat,
    input: Stream,
    output: Stream,
    destination: Option<Port>,
    input_jitter: Option<Jitter>,
    output_jitter: Option<Jitter>,
    /// Bytes that do not yet fill a beat.
    partial: Vec<u8>,
    /// The data, TKEEP, TDEST and TLAST of a beat that was offered and not taken.
    stalled: Option<(Vec<u8>, u64, u32, bool)>,
    /// Whether the task's output has had its TLAST.
    ended: bool,
    task_cycles: u64,
    quiet_cycles: u64,
}

impl Dma {
    /// With a seed, it idles on the input and pushes back on the output at random.
    pub fn new(model: Model, format: StreamFormat, jitter_seed: Option<u64>) -> Result<Dma, Error> {
        let jitter = |seed| Jitter { random: fastrand::Rng::with_seed(seed), pauses_in_16: 8 };
        Ok(Dma {
            input: Stream::find(&model, "s")?,
            output: Stream::find(&model, "m")?,
            destination: model.port("m_axis_tdest").ok(),
            model,
            format,
            input_jitter: jitter_seed.map(jitter),
            output_jitter: jitter_seed.map(|seed| jitter(!seed)),
            partial: Vec::new(),
            stalled: None,
            ended: false,
            task_cycles: 0,
            quiet_cycles: 0,
        })
    }

    /// Sends more of the task. No cycles pass between calls, and the lengths do not matter.
    pub fn feed(&mut self, mut bytes: &[u8], sink: &mut dyn Sink) -> Result<(), Error> {
        while !bytes.is_empty() {
            // A full beat waits for the next byte, because it may be the one to carry TLAST.
            if self.partial.len() == self.format.bus_bytes {
                self.send(false, sink)?;
            }
            let room = self.format.bus_bytes - self.partial.len();
            let (now, later) = bytes.split_at(room.min(bytes.len()));
            self.partial.extend_from_slice(now);
            bytes = later;
        }
        Ok(())
    }

    /// Sends all that `input` holds, and TLAST.
    pub fn transfer(&mut self, input: &mut dyn Read, sink: &mut dyn Sink) -> Result<(), Error> {
        let mut input = BufReader::new(input);
        // Only a rejection ends the output early, and then the rest of the input would be dropped.
        while !self.ended {
            let bytes = match input.fill_buf() {
                Ok([]) => break,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                bytes => bytes.map_err(Error::Io)?,
            };
            let count = bytes.len();
            self.feed(bytes, sink)?;
            input.consume(count);
        }
        self.end_input(sink)
    }

    /// The value of a port.
    pub fn read(&self, port: &str) -> Result<u64, Error> {
        Ok(self.model.get(self.model.port(port)?))
    }

    /// Runs cycles until a port is high, or the task's output has ended.
    pub fn await_port(&mut self, port: &str, sink: &mut dyn Sink) -> Result<(), Error> {
        let port = self.model.port(port)?;
        while !self.ended && self.model.get(port) == 0 {
            self.cycle(sink)?;
        }
        Ok(())
    }

    /// Whether a task has begun, and its output has not been taken to its end.
    pub fn in_task(&self) -> bool {
        self.task_cycles > 0 || !self.partial.is_empty()
    }

    /// Whether the task's output has ended.
    pub fn ended(&self) -> bool {
        self.ended
    }

    /// Sends the task's last beat.
    pub fn end_input(&mut self, sink: &mut dyn Sink) -> Result<(), Error> {
        self.send(true, sink)
    }

    /// Takes the rest of the output. Returns the cycles since the first beat went in.
    pub fn end_output(&mut self, sink: &mut dyn Sink) -> Result<u64, Error> {
        while !self.ended {
            self.cycle(sink)?;
        }
        self.ended = false;
        Ok(std::mem::take(&mut self.task_cycles))
    }

    /// Resets the worker, and forgets any task under way.
    pub fn reset(&mut self) {
        self.model.reset();
        self.partial.clear();
        (self.stalled, self.ended, self.task_cycles, self.quiet_cycles) = (None, false, 0, 0);
    }

    /// Runs cycles until `busy_o` is low. No task may be under way.
    pub fn await_idle(&mut self) -> Result<(), Error> {
        let busy = self.model.port("busy_o")?;
        loop {
            self.cycle(&mut no_output)?;
            if self.model.get(busy) == 0 {
                self.quiet_cycles = 0;
                return Ok(());
            }
        }
    }

    /// Offers `partial` as a beat until it is taken.
    fn send(&mut self, last: bool, sink: &mut dyn Sink) -> Result<(), Error> {
        while self.input_jitter.as_mut().is_some_and(Jitter::pauses) {
            self.cycle(sink)?;
        }
        self.model.set(self.input.keep, (1 << self.partial.len()) - 1);
        self.partial.resize(self.format.bus_bytes, FILLER);
        self.model.set_bytes(self.input.data, &self.partial);
        self.partial.clear();
        self.model.set(self.input.last, last.into());
        self.model.set(self.input.valid, 1);
        while !self.cycle(sink)? {}
        self.model.set(self.input.valid, 0);
        Ok(())
    }

    /// Runs one cycle, and tells whether the worker took a beat in it.
    fn cycle(&mut self, sink: &mut dyn Sink) -> Result<bool, Error> {
        let ready = !self.output_jitter.as_mut().is_some_and(Jitter::pauses);
        self.model.set(self.output.ready, ready.into());
        self.model.settle();
        let took = self.model.get(self.input.valid) & self.model.get(self.input.ready) != 0;
        let gave = self.receive(ready, sink)?;
        self.model.tick();

        self.task_cycles += u64::from(took || self.task_cycles > 0);
        self.quiet_cycles = if took || gave { 0 } else { self.quiet_cycles + 1 };
        if self.quiet_cycles > self.format.quiet_cycles {
            return Err(Error::Silent(self.quiet_cycles));
        }
        Ok(took)
    }

    /// Checks the output port, and tells whether a beat leaves it in this cycle.
    fn receive(&mut self, ready: bool, sink: &mut dyn Sink) -> Result<bool, Error> {
        let valid = self.model.get(self.output.valid) != 0;
        let last = self.model.get(self.output.last) != 0;
        let (data, keep) = (self.model.bytes(self.output.data), self.model.get(self.output.keep));
        let part = self.destination.map_or(0, |port| self.model.get(port) as u32);
        if let Some(old) = self.stalled.take() {
            let same = (data, keep, part, last) == (&old.0[..], old.1, old.2, old.3);
            require(valid && same, "a stalled beat changed")?;
        }
        if valid && ready {
            let kept = keep.trailing_ones() as usize;
            require(!self.ended, "a beat follows TLAST")?;
            require(kept == data.len() || last && keep >> kept == 0, "a beat is not full")?;
            sink(Beat { bytes: &data[..kept], part, last })?;
            self.ended = last;
        } else if valid {
            self.stalled = Some((data.to_vec(), keep, part, last));
        }
        Ok(valid && ready)
    }
}
