//! Why a device could not be used, or a task not finished.

use std::time::Duration;

use crate::{Counters, Rejection, TaskPart, WorkerId, map};

/// How often a task is run, as long as its faults [may pass](Error::may_pass).
pub const MAX_ATTEMPTS: usize = 3;

/// Why a device could not be used, or a task not finished.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The simulator could not be built.
    #[error(transparent)]
    Tool(#[from] gatefold_tools::Error),
    /// The simulator was built, but could not be loaded.
    #[error("the simulator could not be loaded: {0}")]
    Load(String),
    /// A board cannot be used. The text says what to do.
    #[error("{0}")]
    Board(String),
    /// The design lacks a port.
    #[error("the design has no port `{0}`")]
    NoPort(String),
    /// The simulated hardware broke a rule of AXI3, AXI4-Lite or AXI4-Stream.
    #[error("the simulated hardware broke a rule of AXI: {0}")]
    Protocol(String),
    /// The first register has this value, which is not a shell's.
    #[error(
        "the device is no Gatefold worker (its first register is {0:#010x}): load the job's bitstream"
    )]
    NoShell(u32),
    /// The shell has this version of the interface.
    #[error(
        "the device has interface version {0}, and this Gatefold drives version {ours}: build the bitstream again",
        ours = map::VERSION
    )]
    OtherVersion(u32),
    /// The device holds another worker. A sealed one has no identifier.
    #[error(
        "the device holds {found}, and this run needs {expected}: load the bitstream that was built for this job, with these options"
    )]
    OtherDesign {
        /// The device's identifier.
        found: WorkerId,
        /// The job's.
        expected: WorkerId,
    },
    /// The registers answer, and the interrupt does not come.
    #[error(
        "the device's interrupt does not arrive: check the interrupt in its device-tree overlay"
    )]
    NoInterrupt,
    /// The platform's memory is of no use.
    #[error(
        "the DMA memory, {bytes} bytes at {start:#x}, must start on a page and hold 32 KiB at least"
    )]
    BadMemory {
        /// Its address.
        start: u32,
        /// Its size.
        bytes: usize,
    },
    /// Memory answered with an error.
    #[error(
        "memory answered a {access} of the device with {response}: check that its HP ports reach the DMA memory"
    )]
    Bus {
        /// `read` or `write`.
        access: &'static str,
        /// `SLVERR` or `DECERR`.
        response: &'static str,
    },
    /// The watchdog found bursts unanswered.
    #[error("memory stopped answering the device")]
    BusStalled,
    /// They stayed so through a reset.
    #[error(
        "memory does not answer the device, so it cannot be reset: restart the board, and check that its HP ports are on"
    )]
    ResetFailed,
    /// The shell refused a write to a register.
    #[error("the device refused a command: check that no other program uses it")]
    Misuse,
    /// Not even the watchdog woke the driver.
    #[error(
        "the device gave no sign for {0:?}: check that no other program has reset or reconfigured it"
    )]
    TimedOut(Duration),
    /// The watchdog found a worker that neither took nor gave a beat.
    #[error("the worker hung ({counters})")]
    Hang {
        /// The registers at that time.
        counters: Box<Counters>,
    },
    /// As [`Error::Hang`], of a worker whose registers cannot be read.
    #[error("the worker hung")]
    SealedHang,
    /// A fault that may pass came when the task's input was no longer at hand.
    #[error(
        "{0}; the task was too long to keep for another attempt, which a smaller `--split-size` would allow"
    )]
    TooLongToRetry(Box<Error>),
    /// The root refused a load. It gives no cause, since that would help to forge one.
    #[error("the device rejected the design or its key: one was changed, or is for another device")]
    LoadRejected,
    /// The sealed design could not be read.
    #[error("cannot read the design: {0}")]
    ReadDesign(std::io::Error),
    /// What the root let through is no design that can be built.
    #[error("{0}")]
    BadDesign(String),
    /// A sealed worker refused a task and has wiped its job, or a clear reducer refused one.
    #[error("{0}")]
    TaskRejected(Rejection),
    /// A task came before any job.
    #[error("the device has no job loaded")]
    NotLoaded,
    /// An input came to a reducer before its task had begun, or after it had ended.
    #[error("the reducer waits for no input")]
    NoTask,
    /// A task's input could not be read, or its result written.
    #[error(transparent)]
    Io(std::io::Error),
    /// The worker's output broke the rules of the stream format.
    #[error("the worker's output is malformed: {0}")]
    Malformed(&'static str),
    /// The task's length was no multiple of the row's.
    #[error("the input ended in the middle of a row")]
    TruncatedRow,
    /// The worker saw a null byte before the end of the task.
    #[error("the input had a null byte (TKEEP low) before its end")]
    KeepGap,
}

impl Error {
    /// Whether it is a fault of the device, so that the task may succeed after a reset.
    pub fn is_transient(&self) -> bool {
        use Error::*;
        matches!(self, Bus { .. } | BusStalled | Misuse | TimedOut(_) | Hang { .. } | SealedHang)
    }

    /// This error as it applies to a reducer, whose inputs have the code of a split.
    pub(crate) fn of_reducer(mut self) -> Error {
        if let Error::TaskRejected(Rejection { part: part @ TaskPart::Split, .. }) = &mut self {
            *part = TaskPart::Input;
        }
        self
    }
}
