//! Why a device could not be used, or a task not finished.

use std::time::Duration;

use crate::{Counters, Rejection, TaskPart, WorkerId, map};

/// How many times a task is tried while its errors are [transient](Error::is_transient).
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
    /// These assertions in the RTL failed, each given by its instance's path and its name.
    #[error("an assertion failed in the simulated hardware: {}", .0.join(", "))]
    Assertions(Vec<String>),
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
    /// The device holds another worker than the one that is needed.
    #[error(
        "the device holds {found}, and this run needs {expected}: load the bitstream that was built for this job, with these options"
    )]
    OtherDesign {
        /// The worker that the device holds.
        found: WorkerId,
        /// The worker that the job needs.
        expected: WorkerId,
    },
    /// The registers can be read, but the interrupt does not arrive.
    #[error(
        "the device's interrupt does not arrive: check the interrupt in its device-tree overlay"
    )]
    NoInterrupt,
    /// The platform's DMA memory is misaligned or too small.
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
    /// The watchdog expired while memory had bursts to answer.
    #[error("memory stopped answering the device")]
    BusStalled,
    /// Memory left bursts unanswered throughout a reset.
    #[error(
        "memory does not answer the device, so it cannot be reset: restart the board, and check that its HP ports are on"
    )]
    ResetFailed,
    /// The shell refused a write to a register.
    #[error("the device refused a command: check that no other program uses it")]
    Misuse,
    /// No interrupt came, not even the watchdog's.
    #[error(
        "the device gave no sign for {0:?}: check that no other program has reset or reconfigured it"
    )]
    TimedOut(Duration),
    /// The watchdog expired because the worker neither accepted nor sent a beat.
    #[error("the worker hung ({counters})")]
    Hang {
        /// The registers at that time.
        counters: Box<Counters>,
    },
    /// Like [`Error::Hang`], but for a sealed worker, whose registers cannot be read.
    #[error("the worker hung")]
    SealedHang,
    /// A transient error came after the task had outgrown the buffer that keeps it for a retry.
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
    /// The root accepted a design, but it cannot be built.
    #[error("{0}")]
    BadDesign(String),
    /// A sealed worker refused a task and has wiped its job, or a clear reducer refused one.
    #[error("{0}")]
    TaskRejected(Rejection),
    /// A task came before any job.
    #[error("the device has no job loaded")]
    NotLoaded,
    /// A reducer was given an input before its task began, or after it ended.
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
    /// Whether this is a fault of the device, after which the task may succeed if the device is
    /// reset.
    pub fn is_transient(&self) -> bool {
        use Error::*;
        matches!(self, Bus { .. } | BusStalled | Misuse | TimedOut(_) | Hang { .. } | SealedHang)
    }

    /// Rewords a rejection for a reducer. The hardware reports a reducer's input with the code of a
    /// split.
    pub(crate) fn of_reducer(mut self) -> Error {
        if let Error::TaskRejected(Rejection { part: part @ TaskPart::Split, .. }) = &mut self {
            *part = TaskPart::Input;
        }
        self
    }
}
