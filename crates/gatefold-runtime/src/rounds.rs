//! The loop over a run's rounds. In a round, one job makes one or more passes over the input, and
//! their totals give either the result or the next round.

use std::iter;
use std::rc::Rc;

use anyhow::{Context, Result};
use gatefold_stock::Round;

use crate::backend::Runner;
use crate::job::Job;
use crate::prepared::{Ending, Finishing, Input, Outcome, PreparedRun};

/// Holds a run's current round: in memory, or in a bundle and its job key file.
pub trait Rounds {
    /// Runs the tasks of the current round, and finishes their totals.
    fn run_round(&mut self) -> Result<Ending>;

    /// Makes this round the current one.
    fn issue(&mut self, finishing: Finishing, round: Round) -> Result<()>;
}

/// Takes a run from its current round to its end.
pub fn run_all_rounds(mut rounds: impl Rounds) -> Result<Outcome> {
    loop {
        match rounds.run_round()? {
            Ending::Next(finishing, round) => rounds.issue(finishing, round)?,
            Ending::Done(outcome) => return Ok(outcome),
        }
    }
}

/// The rounds of a clear run in this process, in which every pass reads the input again.
pub struct ClearRounds<'a, 'r> {
    runner: &'a mut Runner<'r>,
    jobs: Vec<Rc<Job>>,
    input: Input,
    /// Running the round takes it.
    current: Option<(Finishing, Round)>,
}

impl<'a, 'r> ClearRounds<'a, 'r> {
    pub fn new(prepared: PreparedRun, runner: &'a mut Runner<'r>) -> Self {
        let PreparedRun { jobs, input, finishing, round } = prepared;
        ClearRounds { runner, jobs, input, current: Some((finishing, round)) }
    }
}

impl Rounds for ClearRounds<'_, '_> {
    fn run_round(&mut self) -> Result<Ending> {
        let (mut finishing, mut round) = self.current.take().expect("a round has been issued");
        let (job, passes) = (&self.jobs[round.job], round.passes);
        let mut run_pass = |pass, finishing: &mut Finishing| {
            let (table, mut totals) = ((round.table)(pass)?, None);
            self.input.read(finishing, &mut |feed| {
                totals = Some(self.runner.run(job, &table, feed)?);
                Ok(())
            })?;
            totals.context("the job was given no input")
        };
        // Reading records facts about the input in `finishing`. Later passes would record the same,
        // so they get a copy that is dropped.
        let mut spare = finishing.clone();
        let first = run_pass(0, &mut finishing)?;
        let others = (1..passes).map(|pass| run_pass(pass, &mut spare));
        finishing.finish(job, iter::once(Ok(first)).chain(others))
    }

    fn issue(&mut self, finishing: Finishing, round: Round) -> Result<()> {
        self.current = Some((finishing, round));
        Ok(())
    }
}
