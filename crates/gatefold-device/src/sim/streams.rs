//! The two AXI4-Streams between a shell's model and a worker's. Both are checked, and with jitter
//! throttled.

use super::options::{InjectedFault, SimOptions};
use super::pauses::RandomPauses;
use super::pin::{Pin, StabilityCheck, require_protocol};
use super::wires::Wires;
use crate::{Error, Model, Port};

/// What must stay stable while a beat is stalled: its data, and its TKEEP, TLAST and TID or TDEST.
type Beat = ([u64; 4], [u64; 3]);

/// The signals of a stream that its sender drives.
struct Sender {
    data: Port,
    words: usize,
    keep: Pin,
    last: Pin,
    label: Option<Pin>,
    valid: Pin,
    stability: StabilityCheck<Beat>,
}

impl Sender {
    fn find(model: &Model, prefix: &str, label: &str, name: &'static str) -> Result<Sender, Error> {
        let pin = |signal: &str| Pin::find(model, &format!("{prefix}{signal}"));
        let data = model.port(&format!("{prefix}data"))?;
        Ok(Sender {
            data,
            words: model.bits(data) / 64,
            keep: pin("keep")?,
            last: pin("last")?,
            label: pin(label).ok(),
            valid: pin("valid")?,
            stability: StabilityCheck::new(name),
        })
    }

    /// Checks one cycle. If a beat is transferred in it, returns how many of its bytes are kept.
    fn observe(&mut self, model: &Model, ready: bool) -> Result<Option<u32>, Error> {
        let offer = self.valid.is_high(model).then(|| {
            let mut data = [0; 4];
            (0..self.words).for_each(|index| data[index] = model.word(self.data, index));
            let label = self.label.map_or(0, |pin| pin.get(model));
            (data, [self.keep.get(model), self.last.get(model), label])
        });
        let Some((_, [keep, last, _])) = self.stability.observe(offer, ready)? else {
            return Ok(None);
        };
        let kept = keep.trailing_ones();
        let is_full = kept as usize == 8 * self.words;
        require_protocol(
            is_full || last != 0 && keep >> kept == 0,
            "a null byte comes before a transfer's end",
        )?;
        Ok(Some(kept))
    }
}

pub struct Streams {
    input: Sender,
    output: Sender,
    forward: Wires,
    backward: Wires,
    /// TVALID of the input, and TREADY of the output and of the input, at the worker.
    at_worker: [Pin; 3],
    /// TREADY of the output and of the input, and TVALID of the output, at the shell.
    at_shell: [Pin; 3],
    jitter: Option<[RandomPauses; 2]>,
    /// Whether the worker has seen TVALID for the current beat, which must then stay high.
    offered: bool,
    /// Whether the shell has seen TVALID for the worker's output, which must stay high likewise.
    shown: bool,
    beats: u64,
    max_beats: u64,
}

impl Streams {
    /// Connects the two streams, and also the worker's ports that are named in `others`.
    pub fn new(
        shell: &Model,
        worker: &Model,
        others: &[&str],
        options: &SimOptions,
    ) -> Result<Streams, Error> {
        let payload = ["data", "keep", "last", "id", "dest"];
        let payload = payload.map(|name| [format!("s_axis_t{name}"), format!("m_axis_t{name}")]);
        let names = payload.iter().flatten().map(String::as_str).chain(others.iter().copied());
        let (forward, backward) = Wires::between(shell, worker, names);
        let hang = |fault: &InjectedFault| {
            if let InjectedFault::Hang(beats) = *fault { Some(beats) } else { None }
        };
        Ok(Streams {
            input: Sender::find(shell, "worker_s_axis_t", "id", "the worker's input")?,
            output: Sender::find(worker, "m_axis_t", "dest", "the worker's output")?,
            forward,
            backward,
            at_worker: Pin::all(worker, "", ["s_axis_tvalid", "m_axis_tready", "s_axis_tready"])?,
            at_shell: Pin::all(
                shell,
                "worker_",
                ["m_axis_tready", "s_axis_tready", "m_axis_tvalid"],
            )?,
            jitter: options
                .jitter_seed
                .map(|_| [100, 101].map(|channel| RandomPauses::new(options, channel))),
            offered: false,
            shown: false,
            beats: 0,
            max_beats: options.faults.iter().find_map(hang).unwrap_or(u64::MAX),
        })
    }

    pub fn has_input(&self, shell: &Model) -> bool {
        self.input.valid.is_high(shell)
    }

    /// Runs the worker for a cycle, and sets the shell's inputs to the worker's outputs from before
    /// the clock edge.
    pub fn cycle(
        &mut self,
        shell: &mut Model,
        worker: &mut Model,
        resets: bool,
    ) -> Result<(), Error> {
        let ([in_valid, out_ready, in_ready], [shell_ready, taken, given]) =
            (self.at_worker, self.at_shell);
        let [idles, blocks] =
            self.jitter.as_mut().map_or([false; 2], |both| both.each_mut().map(RandomPauses::now));
        self.offered |= self.has_input(shell) && !idles && self.beats < self.max_beats;
        let blocks = blocks && !self.shown;
        let accepts = shell_ready.is_high(shell) && !blocks;
        self.forward.propagate(shell, worker);
        in_valid.set(worker, self.offered);
        out_ready.set(worker, accepts);
        worker.settle();

        let takes = self.offered && in_ready.is_high(worker);
        self.input.observe(shell, takes)?;
        let kept = self.output.observe(worker, accepts)?;
        require_protocol(
            kept.is_none_or(|bytes| bytes.is_multiple_of(8)),
            "the output ends within a word",
        )?;
        self.backward.propagate(worker, shell);
        taken.set(shell, takes);
        let shows = self.output.valid.is_high(worker) && !blocks;
        given.set(shell, shows);
        worker.tick()?;

        self.offered &= !takes && !resets;
        self.shown = shows && !accepts && !resets;
        self.beats = if resets { 0 } else { self.beats + u64::from(takes) };
        if resets {
            self.input.stability.reset();
            self.output.stability.reset();
        }
        Ok(())
    }
}
