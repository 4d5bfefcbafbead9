//! What a stock job remembers from its start, and from one round to the next.
//!
//! States are kept as JSON in users' job key files, and every later release must open them. So in
//! the types that a state holds no name or meaning may change, and a new field needs a default.
//! Their floats are finite, and their integers have at most 64 bits.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::tally::{Finisher, Tally};
use crate::{dna, histogram, kmers, matching, numeric};

/// The error for a state that no start could have made.
pub(crate) const DAMAGED: &str = "the job's saved state is damaged";

/// All that turns a round's totals into the result or the next round, without the input.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    pub(crate) input_bytes: u64,
    pub(crate) job: JobState,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum JobState {
    Histogram,
    Match(matching::Patterns),
    Kmers(kmers::Counting),
    SharedKmers(kmers::Comparing),
    Dna(dna::Searching),
    AlignedDna(dna::Pairing),
    Kmeans(Box<numeric::Clustering>),
    Regress(numeric::Regression),
    Pca(numeric::Analysis),
    Matmul(numeric::Product),
}

impl State {
    /// The state of a job whose input is still to be read.
    pub(crate) fn unread(job: JobState) -> State {
        State { input_bytes: 0, job }
    }

    /// Gets ready for the current round's totals. The input must have been read once.
    pub fn resume(self) -> Result<Tally> {
        let finisher: Box<dyn Finisher> = match self.job {
            JobState::Histogram => histogram::resume(),
            JobState::Match(state) => state.resume()?,
            JobState::Kmers(state) => state.resume()?,
            JobState::SharedKmers(state) => state.resume(),
            JobState::Dna(state) => state.resume(self.input_bytes)?,
            JobState::AlignedDna(state) => state.resume(self.input_bytes)?,
            JobState::Kmeans(state) => state.resume()?,
            JobState::Regress(state) => state.resume()?,
            JobState::Pca(state) => state.resume()?,
            JobState::Matmul(state) => state.resume()?,
        };
        Ok(Tally::new(finisher, self.input_bytes))
    }

    /// Where the labels of `kmeans` go, if the run makes any.
    pub fn labels_path(&self) -> Option<&Path> {
        match &self.job {
            JobState::Kmeans(state) => state.labels_path(),
            _ => None,
        }
    }

    /// Sends the labels of `kmeans` to another file. False if the run makes none.
    pub fn redirect_labels(&mut self, path: &Path) -> bool {
        match &mut self.job {
            JobState::Kmeans(state) => state.redirect_labels(path),
            _ => false,
        }
    }
}
