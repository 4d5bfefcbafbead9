//! The interface between a stock job and the runtime that runs it.

use anyhow::{Context, Result};
use gatefold_input::{Chunk, Progress};
use gatefold_ir::{TableShape, TableTooLarge};
use gatefold_tools::Notice;

use crate::job_file::JobFile;
use crate::round::Round;
use crate::state::State;

/// The runtime as a stock job sees it while it prepares a run.
pub trait Engine {
    /// Compiles a job file, checks that it fits, and adds it to the run's jobs. Nothing is built or
    /// run yet. The error may be a [`TableTooLarge`].
    fn load(&mut self, file: &JobFile) -> Result<Loaded>;

    /// Runs a preparatory job, which has no table, to completion. In a sealed run this happens on
    /// the owner's machine. `each` gets the leaves of every key and of its value, in key order.
    fn run_prepass(
        &mut self,
        file: &JobFile,
        feed: Feed<'_>,
        each: &mut dyn FnMut(&[u128], &[u128]),
    ) -> Result<()>;

    /// Shows a notice to the user.
    fn notify(&self, notice: Notice);
}

/// A job file that [`Engine::load`] has added to the run.
pub struct Loaded {
    /// The job's index among the run's jobs, by which a [`Round`] refers to it.
    pub number: usize,
    /// The shape of the job's table, if it has one.
    pub table: Option<TableShape>,
}

/// Records on their way to a job.
pub struct Feed<'a> {
    /// All the records, in input order.
    pub chunks: &'a mut (dyn Iterator<Item = Chunk> + Send),
    /// How far their reader has come, if they come straight from the user's files.
    pub progress: Option<Progress>,
    /// Whether another [`Input::read`] would give the same records, which a pipe does not.
    pub is_repeatable: bool,
}

/// A stock job that is ready for its first round.
pub struct Started {
    /// The records, which every job of the run takes.
    pub input: Box<dyn Input>,
    /// The state that finishing needs. It is complete once the input has been read.
    pub state: State,
    /// The first round.
    pub round: Round,
}

/// The source of a run's records.
pub trait Input {
    /// Passes the whole input to `take`, and records in `state` what was learnt by reading it, such
    /// as its size. A clear run calls this for every pass, and a sealed run only once.
    fn read(
        &mut self,
        state: &mut State,
        take: &mut dyn FnMut(Feed<'_>) -> Result<()>,
    ) -> Result<()>;
}

/// Loads the job that `file` makes for a table of `max_rows` rows. If that does not fit the device,
/// retries with as many rows as fit, down to `min_rows`. Returns the job's number and its table's
/// shape.
pub(crate) fn load_largest(
    engine: &mut dyn Engine,
    min_rows: usize,
    mut max_rows: usize,
    file: impl Fn(usize) -> Result<JobFile>,
) -> Result<(usize, TableShape)> {
    loop {
        match engine.load(&file(max_rows)?) {
            Ok(job) => return Ok((job.number, job.table.context("the job has no table")?)),
            Err(error) => match error.downcast_ref() {
                Some(&TableTooLarge { fits }) if (min_rows..max_rows).contains(&fits) => {
                    max_rows = fits
                }
                _ => return Err(error),
            },
        }
    }
}
