//! Turns a round's totals into the next round, or into what is shown.

use std::path::Path;

use anyhow::Result;
use gatefold_cpu::Totals;
use gatefold_ir::Contents;
use gatefold_stock::{Round, Sheet, State, Step, Tally};
use serde::{Deserialize, Serialize};

use crate::job::Job;
use crate::results::Results;

/// All that finishing needs, besides the job. Key files hold it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finishing {
    Plain(Plain),
    Stock(State),
}

/// For a job whose totals are printed as they are.
#[derive(Clone, Serialize, Deserialize)]
pub struct Plain {
    /// The column that orders the rows unless `--sort` says otherwise.
    pub sort_by: Option<String>,
    pub input_bytes: u64,
    /// The job's table, if there may be long words to map with it.
    pub table: Contents,
}

pub enum Ending {
    Next(Finishing, Round),
    Done(Outcome),
}

pub enum Outcome {
    Rows(Box<Results>, Plain),
    /// A stock job's totals are its rows. Its tally makes the rest of the sheet.
    Listed(Box<Results>, Tally),
    Sheet(Sheet),
}

impl Finishing {
    /// What the owner maps long words with.
    pub fn table(&self) -> Contents {
        match self {
            Finishing::Plain(plain) => plain.table.clone(),
            Finishing::Stock(_) => Contents::new(),
        }
    }

    /// Sends the labels of `kmeans` to another file. False if the run makes none.
    pub fn redirect_labels(&mut self, path: &Path) -> bool {
        match self {
            Finishing::Plain(_) => false,
            Finishing::Stock(state) => state.redirect_labels(path),
        }
    }

    /// Takes the totals of each pass of a round, which has one at least.
    pub fn finish(
        self,
        job: &Job,
        mut passes: impl Iterator<Item = Result<Totals>>,
    ) -> Result<Ending> {
        let mut tally = match self {
            Finishing::Stock(state) => state.resume()?,
            Finishing::Plain(plain) => {
                let results = Results::new(job, passes.next().expect("a round has a pass")?)?;
                return Ok(Ending::Done(Outcome::Rows(Box::new(results), plain)));
            }
        };
        if let Some(least) = tally.least_listed() {
            let mut results = Results::new(job, passes.next().expect("a round has a pass")?)?;
            if least > 1 {
                results = results.at_least(least)?;
            }
            return Ok(Ending::Done(Outcome::Listed(Box::new(results), tally)));
        }
        for (pass, totals) in passes.enumerate() {
            Results::new(job, totals?)?.for_each(|key, value| tally.take(pass, key, value))?;
        }
        Ok(match tally.finish(&|message| crate::tell(message))? {
            Step::Next(state, round) => Ending::Next(Finishing::Stock(state), round),
            Step::Done(sheet) => Ending::Done(Outcome::Sheet(sheet)),
        })
    }
}
