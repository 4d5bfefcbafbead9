//! The input and the totals of `dna`, which has a pass for each slice of the reference.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::sample::{Sample, Sequence};
use super::scores::{Hits, Scores};
use crate::files::Files;
use crate::state::{DAMAGED, JobState};
use crate::tally::{Finisher, UNEXPECTED, numbers};
use crate::{Feed, Input, State, Step};

pub(super) struct Sequences {
    pub files: Files,
    pub reference_bytes: u64,
}

impl Input for Sequences {
    fn read(
        &mut self,
        state: &mut State,
        take: &mut dyn FnMut(Feed<'_>) -> Result<()>,
    ) -> Result<()> {
        let JobState::Dna(Searching { sample, .. }) = &mut state.job else { bail!(DAMAGED) };
        sample.files.clear();
        let read = self.files.feed(take)?;
        for (input, path) in (0..).zip(self.files.paths()) {
            let sequences = read.sequence_names(input).into_iter();
            sample.add(path, sequences.map(|(name, bases)| Sequence { name, bases }).collect())?;
        }
        state.input_bytes = self.reference_bytes + read.input_bytes();
        Ok(())
    }
}

/// The state of `dna`.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Searching {
    pub(super) slices: usize,
    pub(super) sample: Sample,
}

impl Searching {
    pub(crate) fn resume(self, input_bytes: u64) -> Result<Box<dyn Finisher>> {
        self.sample.check(input_bytes)?;
        ensure!(self.slices > 0, DAMAGED);
        let scores = Scores { sample: self.sample, hits: Vec::new() };
        Ok(Box::new(Search { scores, slices: self.slices, taken: 0 }))
    }
}

struct Search {
    scores: Scores,
    slices: usize,
    /// The keys of all passes so far. Every pass has the same.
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
            let exists = sample.sequence(sequence).is_some_and(|own| block < sample.blocks(own));
            ensure!(exists, UNEXPECTED);
            hits.push(Hits { sequence, block, kmers, found: 0 });
        }
        let at = self.taken.checked_sub(pass.saturating_mul(hits.len()));
        let own = at.and_then(|at| hits.get_mut(at)).context(UNEXPECTED)?;
        let same = (own.sequence, own.block, own.kmers) == (sequence, block, kmers);
        ensure!(same && found <= kmers - own.found, UNEXPECTED);
        own.found += found;
        self.taken += 1;
        Ok(())
    }

    fn finish(self: Box<Self>, input_bytes: u64, _: &dyn Fn(&str)) -> Result<Step> {
        ensure!(self.taken == self.slices.saturating_mul(self.scores.hits.len()), UNEXPECTED);
        Ok(Step::Done(self.scores.sheet(input_bytes)))
    }
}
