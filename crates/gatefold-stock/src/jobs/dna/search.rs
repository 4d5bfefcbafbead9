//! The input and the totals of `dna`, which has a pass for each slice of the reference.

use anyhow::{Context, Result, ensure};
use gatefold_format::stored;
use gatefold_tools::Notice;
use serde::{Deserialize, Serialize};

use super::sample::{Sample, Sequence};
use super::scores::{Hits, Scores};
use super::stored::SampleV1;
use crate::engine::{Feed, Input};
use crate::files::Files;
use crate::state::{DAMAGED_STATE, Finisher, JobState, State, Step, StoredForm};
use crate::stored::StoredState;
use crate::tally::{INCONSISTENT_TOTALS, numbers};

pub(super) struct Sequences {
    pub files: Files,
    pub reference_bytes: u64,
    pub slices: usize,
    pub block: u64,
}

impl Input for Sequences {
    fn read(
        &mut self,
        state: &mut State,
        take: &mut dyn FnMut(Feed<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut sample = Sample::empty(self.block);
        let read = self.files.feed(take)?;
        for (input, path) in (0..).zip(self.files.paths()) {
            let sequences = read.sequence_names(input).into_iter();
            sample.add(path, sequences.map(|(name, bases)| Sequence { name, bases }).collect())?;
        }
        let input_bytes = self.reference_bytes + read.input_bytes();
        *state = State::new(input_bytes, Searching { slices: self.slices, sample });
        Ok(())
    }
}

/// The state of `dna`.
#[derive(Clone)]
pub(super) struct Searching {
    pub(super) slices: usize,
    pub(super) sample: Sample,
}

impl JobState for Searching {
    fn store(&self, input_bytes: u64) -> Result<StoredState> {
        FORM.store(input_bytes, self)
    }

    fn resume(self: Box<Self>, input_bytes: u64) -> Result<Box<dyn Finisher>> {
        self.sample.check(input_bytes)?;
        ensure!(self.slices > 0, DAMAGED_STATE);
        let scores = Scores { sample: self.sample, hits: Vec::new() };
        Ok(Box::new(Search { scores, slices: self.slices, taken: 0 }))
    }
}

/// Adds up each block's hits over the slices of the reference.
struct Search {
    scores: Scores,
    slices: usize,
    /// How many keys have been taken, over all passes so far. Every pass has the same keys.
    taken: usize,
}

impl Finisher for Search {
    fn passes(&self) -> usize {
        self.slices
    }

    fn take(&mut self, pass: usize, key: &[u128], value: &[u128]) -> Result<()> {
        let ([input, row, block], [kmers, found]) = (numbers::<u32, 3>(key)?, numbers(value)?);
        let (sequence, block) = ((input, row), u64::from(block));
        let Scores { sample, hits } = &mut self.scores;
        if pass == 0 {
            let exists =
                sample.sequence(sequence).is_some_and(|entry| block < sample.blocks(entry));
            ensure!(exists, INCONSISTENT_TOTALS);
            hits.push(Hits { sequence, block, kmers, found: 0 });
        }
        let at = self.taken.checked_sub(pass.saturating_mul(hits.len()));
        let entry = at.and_then(|at| hits.get_mut(at)).context(INCONSISTENT_TOTALS)?;
        let same = (entry.sequence, entry.block, entry.kmers) == (sequence, block, kmers);
        ensure!(same && found <= kmers - entry.found, INCONSISTENT_TOTALS);
        entry.found += found;
        self.taken += 1;
        Ok(())
    }

    fn finish(self: Box<Self>, input_bytes: u64, _: &dyn Fn(Notice)) -> Result<Step> {
        ensure!(
            self.taken == self.slices.saturating_mul(self.scores.hits.len()),
            INCONSISTENT_TOTALS
        );
        Ok(Step::Done(self.scores.sheet(input_bytes)))
    }
}

pub(super) const FORM: StoredForm = StoredForm::new::<Searching>("dna", 1);

/// The stored form of [`Searching`].
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SearchingV1 {
    slices: usize,
    sample: SampleV1,
}

stored!(struct Searching as SearchingV1 { slices, sample });
