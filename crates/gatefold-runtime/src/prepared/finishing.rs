//! Turns a round's totals into the next round, or into what is shown.

use std::path::Path;

use anyhow::Result;
use gatefold_cpu::Totals;
use gatefold_format::v1::notes;
use gatefold_ir::{Contents, Entries};
use gatefold_results::Results;
use gatefold_stock::{Ranking, Round, Sheet, State, Step, StoredState, Tally, catalogue};

use crate::events;
use crate::job::Job;

/// All that finishing needs, besides the job.
#[derive(Clone)]
pub enum Finishing {
    Plain(Plain),
    Stock(State),
}

/// What is known of a job whose totals are printed as they are.
#[derive(Clone)]
pub struct Plain {
    /// How a stock job orders and draws them.
    pub ranking: Option<Ranking>,
    /// How many bytes of input were read.
    pub input_bytes: u64,
    /// The job's table, if there may be long words to map with it.
    pub table: Contents,
}

pub enum Ending {
    Next(Finishing, Round),
    Done(Outcome),
}

/// What a run computed.
pub enum Outcome {
    /// Totals that are shown as they are.
    Rows(Box<Results>, Plain),
    /// A stock job's totals are its rows. Its tally makes the rest of the sheet.
    Listed(Box<Results>, Tally),
    /// Rows that a stock job made from its totals.
    Sheet(Sheet),
}

impl Finishing {
    /// Reads it from a job key file. `name` is what the job was called when it was sealed: a stock
    /// job's name, or a file's path.
    pub fn load(stored: notes::Finishing<StoredState>, name: &str) -> Result<Finishing> {
        Ok(match stored {
            notes::Finishing::Plain(notes::Plain { input_bytes, table, .. }) => {
                let ranking = catalogue::find(name).and_then(|job| job.ranking);
                let table = table.into_iter().map(Entries::from_iter).collect();
                Finishing::Plain(Plain { ranking, input_bytes, table })
            }
            notes::Finishing::Stock(state) => Finishing::Stock(catalogue::restore(&state)?),
        })
    }

    pub fn store(self) -> Result<notes::Finishing<StoredState>> {
        Ok(match self {
            Finishing::Plain(Plain { ranking, input_bytes, table }) => {
                let sort_by = ranking.map(|ranking| ranking.count.to_owned());
                let table = table.iter().map(|memory| memory.iter().collect()).collect();
                notes::Finishing::Plain(notes::Plain { sort_by, input_bytes, table })
            }
            Finishing::Stock(state) => notes::Finishing::Stock(state.store()?),
        })
    }

    /// What the owner maps long words with.
    pub fn table(&self) -> Contents {
        match self {
            Finishing::Plain(plain) => plain.table.clone(),
            Finishing::Stock(_) => Contents::new(),
        }
    }

    /// Sends the side output of this flag to another file. False if the run makes none.
    pub fn redirect(&mut self, flag: &str, path: &Path) -> bool {
        match self {
            Finishing::Plain(_) => false,
            Finishing::Stock(state) => state.redirect(flag, path),
        }
    }

    /// Takes the totals of each pass of a round, which has one at least.
    pub fn finish(
        self,
        job: &Job,
        mut passes: impl Iterator<Item = Result<Totals>>,
    ) -> Result<Ending> {
        let mut tally = match self {
            Finishing::Stock(state) => Tally::new(state)?,
            Finishing::Plain(plain) => {
                let results =
                    Results::new(&job.compiled, passes.next().expect("a round has a pass")?)?;
                return Ok(Ending::Done(Outcome::Rows(Box::new(results), plain)));
            }
        };
        if let Some(least) = tally.min_listed_count() {
            let mut results =
                Results::new(&job.compiled, passes.next().expect("a round has a pass")?)?;
            if least > 1 {
                results = results.at_least(least)?;
            }
            return Ok(Ending::Done(Outcome::Listed(Box::new(results), tally)));
        }
        for (pass, totals) in passes.enumerate() {
            Results::new(&job.compiled, totals?)?
                .for_each(|key, value| tally.take(pass, key, value))?;
        }
        Ok(match tally.finish(&events::notify)? {
            Step::Next(state, round) => Ending::Next(Finishing::Stock(state), round),
            Step::Done(sheet) => Ending::Done(Outcome::Sheet(sheet)),
        })
    }
}
