//! The task graph, as the host sees it. Nothing in it is trusted.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Fingerprint, TaskId, json};
use crate::{JobId, MAX_INPUTS, MAX_PARTITIONS};

/// One task of the graph, and the files that it reads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "StoredTask", try_from = "StoredTask")]
pub struct Task {
    /// The task's identifier.
    pub id: TaskId,
    /// The number of the design that the task runs.
    pub design: u32,
    /// The number of the task's table within the round, if the job has a table.
    pub table: Option<u32>,
    /// The size of its split's file, or 0 for a reducer.
    pub bytes: u64,
    /// The tasks whose shuffles this one reads, and which must therefore finish first.
    pub after: Vec<TaskId>,
    /// Which part of the job it runs.
    pub role: TaskRole,
}

/// Which part of a job a task runs, and on what.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskRole {
    /// It maps and reduces a split.
    Combined {
        /// The split's number.
        split: u32,
    },
    /// It maps a split, and writes a shuffle for each partition.
    Mapper {
        /// The split's number.
        split: u32,
        /// How many partitions there are.
        partitions: u8,
    },
    /// It reduces one shuffle of each task that it comes after.
    Reducer {
        /// Which of those tasks' shuffles it reads, counted from 1.
        part: u8,
    },
}

impl Task {
    /// Whether it reads shuffles, and not a split.
    pub fn is_reducer(&self) -> bool {
        matches!(self.role, TaskRole::Reducer { .. })
    }

    /// The number of its split, unless it is a reducer.
    pub fn split(&self) -> Option<u32> {
        match self.role {
            TaskRole::Combined { split } | TaskRole::Mapper { split, .. } => Some(split),
            TaskRole::Reducer { .. } => None,
        }
    }

    /// How many shuffles it writes, if it is a mapper.
    pub fn partitions(&self) -> Option<u8> {
        if let TaskRole::Mapper { partitions, .. } = self.role { Some(partitions) } else { None }
    }
}

/// A task as the manifest holds it, where its role follows from which fields it has.
#[derive(Serialize, Deserialize)]
struct StoredTask {
    id: TaskId,
    design: u32,
    table: Option<u32>,
    split: Option<u32>,
    bytes: u64,
    after: Vec<TaskId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    partitions: Option<u8>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    part: Option<u8>,
}

impl From<Task> for StoredTask {
    fn from(task: Task) -> StoredTask {
        let (split, partitions) = (task.split(), task.partitions());
        let Task { id, design, table, bytes, after, role } = task;
        let part = if let TaskRole::Reducer { part } = role { Some(part) } else { None };
        StoredTask { id, design, table, split, bytes, after, partitions, part }
    }
}

impl TryFrom<StoredTask> for Task {
    type Error = String;

    fn try_from(stored: StoredTask) -> Result<Task, String> {
        let StoredTask { id, design, table, split, bytes, after, partitions, part } = stored;
        let role = match (split, partitions, part) {
            (Some(split), None, None) => TaskRole::Combined { split },
            (Some(split), Some(partitions @ 1..=MAX_PARTITIONS), None) => {
                TaskRole::Mapper { split, partitions }
            }
            (None, None, Some(part @ 1..=MAX_PARTITIONS)) => TaskRole::Reducer { part },
            _ => return Err(format!("task {id} has no role")),
        };
        Ok(Task { id, design, table, bytes, after, role })
    }
}

/// A bundle's `manifest.json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    /// The format's version.
    pub format: u32,
    /// The job's identifier.
    #[serde(with = "hex")]
    pub job: JobId,
    /// The current round.
    pub round: u16,
    /// The devices that the job's key is wrapped for.
    pub recipients: Vec<Fingerprint>,
    /// Whether the bundle has no key, so that any device can run it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub clear: bool,
    /// The tasks of that round.
    pub tasks: Vec<Task>,
}

impl Manifest {
    /// Parses and validates an untrusted manifest.
    pub fn parse(json: &[u8]) -> Result<Manifest, String> {
        let manifest: Manifest = json::parse(json)?;
        let ids: BTreeSet<TaskId> = manifest.tasks.iter().map(|task| task.id).collect();
        if ids.len() < manifest.tasks.len() {
            return Err("its tasks repeat".to_owned());
        }
        let is_crowded = |task: &&Task| task.after.len() > MAX_INPUTS as usize;
        if let Some(task) = manifest.tasks.iter().find(is_crowded) {
            return Err(format!("task {} has more than {MAX_INPUTS} inputs", task.id));
        }
        Ok(manifest)
    }
}
