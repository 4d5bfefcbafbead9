//! What a stock job asks of whoever runs it, and what it hands over at the start.

use anyhow::{Context, Result};
use gatefold_input::{Chunk, Progress};
use gatefold_ir::{TableShape, TableTooLarge};
use gatefold_tools::Notice;

use crate::job_file::JobFile;
use crate::round::Round;
use crate::state::State;

/// Prepares a run on some back end.
pub trait Engine {
    /// Compiles a job file, checks that it fits, and adds it to the run's jobs. Nothing is built or
    /// run yet. The error may be a [`TableTooLarge`].
    fn load(&mut self, file: &JobFile) -> Result<Loaded>;

    /// Runs a job with no table that only prepares the run. A sealed run does it at the owner.
    /// `each` gets the leaves of every key and its value, in key order.
    fn run_prepass(
        &mut self,
        file: &JobFile,
        feed: Feed<'_>,
        each: &mut dyn FnMut(&[u128], &[u128]),
    ) -> Result<()>;

    /// Tells the user something.
    fn notify(&self, notice: Notice);
}

/// One of the run's jobs.
pub struct Loaded {
    /// How many loads succeeded before it.
    pub number: usize,
    /// The shape of its table.
    pub table: Option<TableShape>,
}

/// Records on their way to a job.
pub struct Feed<'a> {
    /// All of them, in order.
    pub chunks: &'a mut (dyn Iterator<Item = Chunk> + Send),
    /// How far their reader has come, if they come straight from the user's files.
    pub progress: Option<Progress>,
}

/// A stock job that is ready for its first round.
pub struct Started {
    /// The records, which every job of the run takes.
    pub input: Box<dyn Input>,
    /// What finishing needs. It is complete once the input has been read.
    pub state: State,
    /// The first round.
    pub round: Round,
}

/// A run's records.
pub trait Input {
    /// Gives `take` the whole input, and notes in the state what reading it showed. A clear run
    /// calls it for every pass, and a sealed one once.
    fn read(
        &mut self,
        state: &mut State,
        take: &mut dyn FnMut(Feed<'_>) -> Result<()>,
    ) -> Result<()>;
}

/// Loads the job that `file` makes for a table of `most` rows, or for as many as fit, down to
/// `least`. Returns its number and its table's shape.
pub(crate) fn load_largest(
    engine: &mut dyn Engine,
    least: usize,
    mut most: usize,
    file: impl Fn(usize) -> Result<JobFile>,
) -> Result<(usize, TableShape)> {
    loop {
        match engine.load(&file(most)?) {
            Ok(job) => return Ok((job.number, job.table.context("the job has no table")?)),
            Err(error) => match error.downcast_ref() {
                Some(&TableTooLarge { fits }) if (least..most).contains(&fits) => most = fits,
                _ => return Err(error),
            },
        }
    }
}
