//! Takes a run through its rounds. In a round, one job makes one or more passes over the input, and
//! their totals give either the result or the next round.

use std::iter;
use std::mem::take;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatefold_cpu::Allowance;
use gatefold_seal::{Bundle, Results};
use gatefold_stock::{Round, StockOptions};

use crate::backend::{Profile, Runner, Stats};
use crate::prepared::{Ending, Finishing, Outcome, PreparedRun};
use crate::sealed::Owner;

/// What a run that has succeeded gives.
pub struct Finished {
    /// Its results.
    pub outcome: Outcome,
    /// Its counts.
    pub stats: Stats,
    /// Its workers, and what they did.
    pub profile: Profile,
}

/// Calls `run_round` until the run ends. It gets `None` for the round that is already under way.
fn run_all_rounds(
    mut run_round: impl FnMut(Option<(Finishing, Round)>) -> Result<Ending>,
) -> Result<Outcome> {
    let mut next = None;
    loop {
        match run_round(next)? {
            Ending::Next(finishing, round) => next = Some((finishing, round)),
            Ending::Done(outcome) => return Ok(outcome),
        }
    }
}

/// Runs a clear job in this process. Every pass reads the input again.
pub fn run_in_memory(prepared: PreparedRun, mut runner: Runner) -> Result<Finished> {
    let PreparedRun { jobs, mut input, finishing, round } = prepared;
    let mut first = Some((finishing, round));
    let outcome = run_all_rounds(|next| {
        let (mut finishing, mut round) = next.or(first.take()).expect("there is one first round");
        let (job, passes) = (&jobs[round.job], round.passes);
        let mut run_pass = |pass, finishing: &mut Finishing| {
            runner.run_pass(job, &(round.table)(pass)?, |take| input.read(finishing, take))
        };
        // Reading records facts about the input in `finishing`. Later passes would record the same,
        // so they get a copy that is dropped.
        let mut spare = finishing.clone();
        let first = run_pass(0, &mut finishing)?;
        let others = (1..passes).map(|pass| run_pass(pass, &mut spare));
        finishing.finish(job, iter::once(Ok(first)).chain(others))
    })?;
    Ok(Finished { outcome, stats: runner.stats, profile: runner.profile })
}

/// The files of a run in which this process plays the owner from start to end.
pub struct RunFiles {
    pub key: PathBuf,
    pub bundle: PathBuf,
    pub results: PathBuf,
}

impl RunFiles {
    /// The key goes into the folder `private`, and what the host needs into `shared`.
    pub fn new(private: &Path, shared: &Path) -> RunFiles {
        let (bundle, results) = (shared.join("bundle"), shared.join("results"));
        RunFiles { key: private.join("job.key"), bundle, results }
    }
}

/// Runs a job whose tasks are in a bundle: a sealed one, or any on a cluster. `host` is called for
/// each round, and must leave the results of the bundle's tasks in the folder that it is given.
pub fn run_from_bundle(
    files: &RunFiles,
    allowance: Allowance,
    mut profile: Profile,
    mut host: impl FnMut(&mut Owner, &Bundle, &Results) -> Result<()>,
) -> Result<Finished> {
    let (mut owner, mut stats) = (Owner::read(&files.key, allowance)?, Stats::default());
    let (mut bundle, results) = (Bundle::open(&files.bundle)?, Results::create(&files.results)?);
    let outcome = run_all_rounds(|next| {
        if let Some((finishing, round)) = next {
            let after = owner.key_file.round().number;
            owner.issue(after, finishing, take(&mut stats), round, &mut bundle)?;
        }
        host(&mut owner, &bundle, &results)?;
        let (round, redirects) = (owner.key_file.round(), StockOptions::default());
        let (ending, sums) = owner.open(round, &results, &redirects, &mut profile)?;
        stats = sums;
        Ok(ending)
    })?;
    Ok(Finished { outcome, stats, profile })
}
