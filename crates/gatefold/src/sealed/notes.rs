//! What the owner keeps in a job key file. Every later release must read it, so no name or meaning
//! here or in the types below may change, and a new field needs a default.

use std::rc::Rc;

use anyhow::Result;
use gatefold_ir::setup;
use gatefold_seal::Stages;
use gatefold_stock::Round;
use serde::{Deserialize, Serialize};

use crate::backend::Stats;
use crate::job::Job;
use crate::prepared::StoredFinishing;

#[derive(Serialize, Deserialize)]
pub(super) struct JobNotes {
    /// A stock job's name, or a job file's path.
    pub name: String,
    /// One for each job that a round may name.
    pub designs: Vec<Design>,
    /// The real paths of what `seal` read, so that `open` writes over none of it.
    #[serde(default)]
    pub sources: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Design {
    pub job: Rc<Job>,
    /// What the entries of its results are padded to.
    pub bus_bytes: usize,
    pub stages: Stages,
    /// Whether it has no worker.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_for_cpu: bool,
}

/// How things stand as a round begins.
#[derive(Serialize, Deserialize)]
pub(super) struct RoundNotes {
    pub finishing: StoredFinishing,
    pub stats: Stats,
}

impl JobNotes {
    /// A round's tables as devices take them; none if its job has no table.
    pub fn tables(&self, mut round: Round) -> impl Iterator<Item = Result<Vec<u8>>> {
        let shape = self.designs[round.job].job.compiled.job.table.as_ref();
        (0..round.passes).map_while(move |pass| {
            shape.map(|shape| Ok(setup::table(shape, &(round.table)(pass)?)))
        })
    }
}
