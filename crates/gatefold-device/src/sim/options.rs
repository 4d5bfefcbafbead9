//! The options of a simulation: its trace, its jitter and the faults to inject.

use std::path::PathBuf;

/// How to simulate.
#[derive(Clone, Debug, Default)]
pub struct SimOptions {
    /// A VCD file to write a clear worker's waveform to.
    pub trace: Option<PathBuf>,
    /// If set, the seed of long random pauses on every channel and on both of the worker's streams.
    pub jitter_seed: Option<u64>,
    /// The faults to inject.
    pub faults: Vec<InjectedFault>,
}

/// A fault to inject. Bursts are counted from 0, over all ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InjectedFault {
    /// Memory fails the read burst with this number.
    Read(u64, BurstFault),
    /// Memory fails the write burst with this number.
    Write(u64, BurstFault),
    /// After each reset, the worker accepts only this many beats.
    Hang(u64),
}

/// How memory fails a burst.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BurstFault {
    /// It answers with SLVERR.
    SlaveError,
    /// It answers with DECERR.
    DecodeError,
    /// It answers this many cycles late, and the port's later bursts wait behind this one.
    Late(u32),
}
