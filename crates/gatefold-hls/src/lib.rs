//! Gatefold's hardware compiler. This crate is internal: its interface may change in any release.
//!
//! [`Design::new`] turns a job into a worker: `kernel` pipelines `map` and `reduce`, `plan`
//! chooses lanes and tables for a [`Device`], and `assembly` joins them with the fixed blocks in
//! `rtl/`. `sealed` puts a worker between a frame opener and a frame sealer; it travels as a
//! [`Blueprint`]. This crate only compiles and sizes: it runs no tool and drives no device.

mod area;
mod assembly;
mod blueprint;
mod costs;
mod design;
mod device;
mod draft;
mod family;
mod kernel;
mod library;
mod plan;
mod sealed;
mod separate;
mod shape;
mod shell;
mod table;
mod target;
#[cfg(test)]
mod test_job;
mod text;

pub use area::Area;
use area::Resource;
pub use assembly::sources;
pub use blueprint::{
    Blueprint, MAX_AES_UNITS, MAX_BANKS, MAX_LANES, MAX_PRF_UNITS, Mapping, Prf, PrfUnits, Role,
    Sizing,
};
pub use design::Design;
pub use device::Device;
pub use family::Family;
pub use kernel::{Operation, Pipeline, Stage};
pub use library::render;
pub use plan::{FixedCycles, Limit, Prediction, Reasons, SETUP_BYTES, Traffic, frame_cycles};
pub use sealed::root_sources;
pub use shape::{Features, LeafLayout, Partitioner, Records, Shape};
pub use shell::{axi, shell_sources};
pub use table::{Table, TableRange};
pub use target::{Planner, Target};
pub use text::Probes;

/// Why a worker could not be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A kernel is past a limit of the hardware compiler.
    #[error(
        "`{kernel}` is too large for hardware: with its loops unrolled it has over {limit} {of}"
    )]
    TooLarge {
        /// `map` or `reduce`.
        kernel: &'static str,
        /// The limit.
        limit: u64,
        /// What it counts.
        of: &'static str,
    },
    /// The job's table does not fit the chip's block RAM.
    #[error("{}", gatefold_ir::TableTooLarge { fits: *fits })]
    TableTooLarge {
        /// The greatest capacity that does.
        fits: usize,
    },
    /// The job's several tables do not fit it together.
    #[error(
        "the job's tables are too large for the device: they need {needed} block RAMs, and {room} are free"
    )]
    TablesTooLarge {
        /// How many blocks of 36 Kib they take.
        needed: f64,
        /// How many the rest of the worker leaves.
        room: f64,
    },
    /// The worker needs more of some resource than the chip has.
    #[error("the worker does not fit {device}:{complaints}")]
    DoesNotFit {
        /// The chip's name.
        device: String,
        /// A line for each such resource, with what to shrink.
        complaints: String,
    },
    /// One operation takes longer than the clock's period.
    #[error(
        "the worker cannot run at {asked_mhz} MHz, as one operation needs about {stage_ns:.1} ns: \
         give a `--clock` of at most {}", (1000.0 / stage_ns).floor()
    )]
    TooFast {
        /// The clock.
        asked_mhz: f64,
        /// The operation's estimated delay.
        stage_ns: f64,
    },
    /// The word splitter cannot have this many lanes.
    #[error("a job on words has 1, 2, 4, 8 or 16 lanes, not {0}")]
    WordLanes(u32),
    /// The splitter of rows with texts has one lane.
    #[error("a job with a `Str` or a `Line` has 1 lane, not {0}")]
    TextLanes(u32),
    /// The automata of a job's tests are past a limit of the hardware compiler.
    #[error(
        "the job's patterns are too large for hardware: they need {states} states, and no chip has \
         room for over {limit}; lower the counts in `{{..}}`, or use `--on cpu`"
    )]
    PatternsTooLarge {
        /// How many states they need.
        states: u64,
        /// The limit.
        limit: u64,
    },
    /// A blueprint breaks the format or a limit.
    #[error("the design is not valid: {0}")]
    BadBlueprint(&'static str),
    /// A blueprint's job is not well formed.
    #[error("the design is not valid: {0}")]
    BadJob(#[from] gatefold_ir::Invalid),
    /// A blueprint has no sizing.
    #[error("the design was sealed for the CPU alone")]
    CpuOnly,
}
