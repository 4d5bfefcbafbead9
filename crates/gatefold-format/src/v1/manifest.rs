//! The task graph, as the host sees it. Nothing in it is trusted.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Fingerprint, TaskId, json};
use crate::{JobId, MOST_INPUTS, MOST_PARTITIONS};

/// What a task reads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    /// Its name.
    pub id: TaskId,
    /// The number of its design.
    pub design: u32,
    /// The number of its table in the round, if the job has one.
    pub table: Option<u32>,
    /// The number of its split. A reducer has none.
    pub split: Option<u32>,
    /// The size of that split's file, or 0.
    pub bytes: u64,
    /// The tasks whose shuffles it reads.
    pub after: Vec<TaskId>,
    /// For a mapper, how many shuffles it writes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partitions: Option<u8>,
    /// For a reducer, the part of the shuffles that it reads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<u8>,
}

/// A bundle's `manifest.json`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    /// The format's version.
    pub format: u32,
    /// Tells jobs apart.
    #[serde(with = "hex")]
    pub job: JobId,
    /// The current round.
    pub round: u16,
    /// The devices that the job's key is wrapped for.
    pub recipients: Vec<Fingerprint>,
    /// Whether it has no key, so that any device can run it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub clear: bool,
    /// The tasks of that round.
    pub tasks: Vec<Task>,
}

impl Manifest {
    /// Reads a manifest, which may be anyone's, or says what is wrong with it.
    pub fn parse(json: &[u8]) -> Result<Manifest, String> {
        let manifest: Manifest = json::parse(json)?;
        let ids: BTreeSet<TaskId> = manifest.tasks.iter().map(|task| task.id).collect();
        if ids.len() < manifest.tasks.len() {
            return Err("its tasks repeat".to_owned());
        }
        let is_crowded = |task: &&Task| task.after.len() > MOST_INPUTS as usize;
        if let Some(task) = manifest.tasks.iter().find(is_crowded) {
            return Err(format!("task {} has more than {MOST_INPUTS} inputs", task.id));
        }
        let is_sound = |task: &Task| {
            let counts = [task.partitions, task.part].into_iter().flatten();
            counts.clone().all(|count| (1..=MOST_PARTITIONS).contains(&count))
                && task.split.is_some() != task.part.is_some()
                && counts.count() < 2
        };
        match manifest.tasks.iter().find(|task| !is_sound(task)) {
            Some(task) => Err(format!("task {} has no role", task.id)),
            None => Ok(manifest),
        }
    }
}
