//! Drives a worker, on a board or under Verilator. This crate is internal to Gatefold: its interface
//! may change in any release.
//!
//! A [`Worker`] is fed a task's bytes, and returns each [`Entry`] of its output. It knows the
//! stream format, but nothing about the job. A [`Reducer`] adds a barrier. A [`SealedWorker`] moves
//! only sealed bytes, and sees no key. All three share one driver, which reaches the shell's
//! registers (the [`map`]) through a [`Platform`]: either a board under [`linux`], or a
//! [`Simulation`]. A [`Model`] simulates any design.

mod control;
mod cpu_time;
mod decoder;
mod driver;
mod error;
mod fault;
mod journal;
mod library;
pub mod linux;
mod model;
mod platform;
mod reducer;
mod rejection;
mod sealed_worker;
mod sim;
mod verilate;
mod worker;

pub use cpu_time::{as_simulator, host_time};
pub use decoder::OutputDecoder;
pub use error::{Error, MAX_ATTEMPTS};
pub use fault::Fault;
pub use gatefold_format::RsaNumbers;
pub use gatefold_format::stream::Entry;
pub use gatefold_format::{
    Counters, Register, ShellConfig, SourceFile, StreamFormat, WorkerId, design_id, map,
};
pub use model::{Model, Port};
pub use platform::{BuildLogic, Fill, Logic, Platform};
pub use reducer::Reducer;
pub use rejection::{Reason, Rejection, TaskPart};
pub use sealed_worker::{Barrier, SealedWorker};
pub use sim::{
    BurstFault, Cosimulation, DeviceMemory, Dram, InjectedFault, SimOptions, Simulation,
};
pub use verilate::Design;
pub use worker::{Delivery, TaskReport, Worker};
