//! What the owner keeps in a job key file in order to finish the job: its `owner` field, and each
//! round's `state`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Stages;
use super::job::NamedJob;

/// The notes that apply to every round of the job.
#[derive(Serialize, Deserialize)]
pub struct JobNotes {
    /// A stock job's name, or a job file's path.
    pub name: String,
    /// An entry for each job that a round may run.
    pub designs: Vec<Design>,
    /// The canonical paths of the files that `seal` read, so that `open` never overwrites one.
    #[serde(default)]
    pub sources: Vec<String>,
}

/// One job, and the designs in the bundle that run it.
#[derive(Serialize, Deserialize)]
pub struct Design {
    /// The job.
    pub job: NamedJob,
    /// The bus width in bytes. The entries of results are padded to a multiple of it.
    pub bus_bytes: usize,
    /// The numbers of the job's designs in the bundle.
    pub stages: Stages,
    /// Whether the designs describe no hardware worker, and so run only on a CPU.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_for_cpu: bool,
}

/// The job's state at the start of a round. `State` is a stock job's own state, which each stock
/// job defines for itself and tags with its name.
#[derive(Serialize, Deserialize)]
pub struct RoundNotes<State> {
    /// What to do with the round's totals.
    pub finishing: Finishing<State>,
    /// The statistics of earlier rounds.
    pub stats: Stats,
}

/// What turns a round's totals into the result, or into the next round.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finishing<State> {
    /// The totals are the result.
    Plain(Plain),
    /// A stock job finishes the totals, starting from this state.
    Stock(State),
}

/// What is needed to print a job's totals as they are.
#[derive(Serialize, Deserialize)]
pub struct Plain {
    /// The column that orders the rows unless `--sort` says otherwise.
    pub sort_by: Option<String>,
    /// The size of the input.
    pub input_bytes: u64,
    /// The bit patterns in each column of the job's table, if there may be long words to map with it.
    pub table: Vec<Vec<u128>>,
}

/// Counts that are summed over rounds.
#[derive(Serialize, Deserialize)]
pub struct Stats {
    /// All records, including those that were bypassed.
    pub records: u64,
    /// Pairs that `map` emitted.
    pub pairs_mapped: u64,
    /// Pairs that left the workers.
    pub pairs_out: u64,
    /// Records that were too long for a worker to map.
    pub records_bypassed: u64,
    /// What hardware counted, if it ran any task.
    #[serde(flatten)]
    pub hardware: Option<HardwareStats>,
}

/// The counts that only hardware has.
#[derive(Serialize, Deserialize)]
pub struct HardwareStats {
    /// The cycles of all tasks.
    pub cycles: u64,
    /// The cycles of loading designs, which only the driver knows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup_cycles: Option<u64>,
    /// The reducers' share of `cycles`, in the separate scheme.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reducer_cycles: Option<u64>,
    /// What the planner predicted, where the worker's sizes were known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub predicted_cycles: Option<u64>,
    /// The tasks that hardware ran.
    pub tasks: u64,
    /// Pairs that left because another key took their slot.
    pub evictions: u64,
    /// The stalled cycles of each stage, by its name.
    pub stalls: BTreeMap<String, u64>,
}
