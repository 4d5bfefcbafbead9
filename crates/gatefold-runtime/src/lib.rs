//! Runs Gatefold's jobs: in the clear or sealed, on the CPU, a simulator, a board or a cluster. It
//! parses no command line and prints nothing. This crate is internal to Gatefold: its interface may
//! change in any release.
//!
//! A caller fills in typed [`options`], puts them in a plan such as a [`RunPlan`], and checks the
//! plan's [`Footprint`], so that no file is destroyed. While the plan is carried out, the caller
//! hears of it through [`events`].

// A run compiles its `job` and is `prepared`: the input, the first round and how to finish. Its
// `placement` gives the job any hardware. Its `rounds` go to a `backend` in this process, or are
// `sealed` into a bundle for a host, which may be a `cluster`. Either way, an `executor` of this
// `machine` runs each task.
mod backend;
mod board;
mod build_cache;
mod cluster;
mod commands;
mod error;
pub mod events;
mod executor;
mod files;
mod footprint;
mod forecast;
mod job;
mod machine;
pub mod options;
mod placement;
mod prepared;
mod rounds;
mod scheme;
mod sealed;
mod self_test;
mod tables;
mod verdicts;
mod workload;

pub use backend::{Profile, Stats};
pub use board::zynq;
pub use commands::{
    BuildPlan, DesignPlan, ExecPlan, LoadPlan, OpenPlan, Planned, ProvisionPlan, RunPlan, SealPlan,
    ServePlan, SizingPlan, TasksPlan, Timing,
};
pub use error::is_rejection;
pub use files::json;
pub use footprint::Footprint;
pub use gatefold_device::host_time;
pub use gatefold_eda::xray_database;
pub use job::Job;
pub use prepared::{Outcome, Plain};
pub use rounds::Finished;
pub use scheme::Workers;
pub use workload::Workload;
