//! The files in a board project's folder `board`, which go with its bitstream.

use serde::{Deserialize, Serialize};

use super::Reducers;
use super::design::{Blueprint, Family};
use super::job::NamedJob;

/// The version that a project's manifest states.
pub const VERSION: u32 = 1;

/// `gatefold.json`: what a host must know about a bitstream. For a sealed job it reveals no more
/// than the worker's ports do.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    /// The format's version.
    pub format: u32,
    /// The board's name, as `--board` takes it.
    pub board: String,
    /// The clock that the worker was built for.
    pub clock_khz: u32,
    /// The bitstream's user ID.
    pub stamp: u32,
    /// A clear worker's [`design_id`](crate::design_id). For a sealed worker this is stored as 0.
    pub identifier: u64,
    /// Whether the worker is sealed.
    pub sealed: bool,
    /// Which of the job's designs is in the bitstream.
    pub part: Part,
}

/// One of a job's designs.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// The combined scheme's only design, which maps and reduces.
    Combined,
    /// The separate scheme's mapper.
    Mapper,
    /// The separate scheme's reducer.
    Reducer,
}

/// `gatefold.design`: the job, and its designs as they were built.
#[derive(Serialize, Deserialize)]
pub struct Built {
    /// The job.
    pub job: NamedJob,
    /// Its designs, in the order that pairs pass through them.
    pub blueprints: Vec<Blueprint>,
    /// The family that they were scheduled for, which a blueprint stores only in its binary form.
    #[serde(default)]
    pub family: Family,
    /// Its reducers, in the separate scheme.
    pub reducers: Option<Reducers>,
}
