//! What the owner keeps in a job key file in order to finish the job.

use std::rc::Rc;

use anyhow::Result;
use gatefold_format::stored;
use gatefold_format::v1::notes;
use gatefold_ir::setup;
use gatefold_seal::Stages;
use gatefold_stock::{Round, StoredState};

use crate::job::Job;

pub(super) struct JobNotes {
    /// A stock job's name, or a job file's path.
    pub name: String,
    /// One for each job that a round may name.
    pub designs: Vec<Design>,
    /// The real paths of what `seal` read, so that `open` writes over none of it.
    pub sources: Vec<String>,
}

pub(super) struct Design {
    pub job: Rc<Job>,
    /// What the entries of its results are padded to.
    pub bus_bytes: usize,
    pub stages: Stages,
    /// Whether it has no worker.
    pub is_for_cpu: bool,
}

stored!(struct JobNotes as notes::JobNotes { name, designs, sources });
stored!(struct Design as notes::Design { job, bus_bytes, stages, is_for_cpu });

/// The state of the job as a round begins.
pub(super) type RoundNotes = notes::RoundNotes<StoredState>;

impl JobNotes {
    /// A round's tables as devices take them; none if its job has no table.
    pub fn tables(&self, mut round: Round) -> impl Iterator<Item = Result<Vec<u8>>> {
        let tables = &self.designs[round.job].job.compiled.job.tables;
        let passes = if tables.is_empty() { 0 } else { round.passes };
        (0..passes).map(move |pass| Ok(setup::table(tables, &(round.table)(pass)?)))
    }
}
