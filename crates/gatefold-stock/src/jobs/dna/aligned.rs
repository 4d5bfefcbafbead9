//! `dna --aligned`: the host pairs the blocks, and the job compares each pair.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use gatefold_format::stored;
use gatefold_tools::Notice;
use serde::{Deserialize, Serialize};

use super::pairs::Pairs;
use super::reference::Reference;
use super::sample::Sample;
use super::scores::{Hits, Scores};
use super::stored::SampleV1;
use crate::engine::{Engine, Feed, Input, Started};
use crate::job_file::JobFile;
use crate::request::{Request, Usage};
use crate::round::Round;
use crate::state::{Finisher, JobState, State, Step, StoredForm};
use crate::stored::StoredState;
use crate::tally::{INCONSISTENT_TOTALS, numbers};

/// The longest block that is accepted, because the work for a pair grows with the square of its
/// length.
const MAX_BLOCK: u64 = 128;

pub(super) fn file(k: u32, block: u64) -> Result<JobFile> {
    if !(k.into()..=MAX_BLOCK).contains(&block) {
        bail!(Usage(format!(
            "with `--aligned`, `--block` is from `-k` ({k}) to {MAX_BLOCK}, not {block}"
        )));
    }
    let source = include_str!("../../../jobs/dna_aligned.rs");
    Ok(JobFile::new("dna", source).with("K", k).with("BLOCK", block))
}

pub(super) fn start(
    engine: &mut dyn Engine,
    request: &Request,
    path: &Path,
    k: u32,
    block: u64,
) -> Result<Started> {
    let (file, options) = (file(k, block)?, request.options.clone());
    let inputs = gatefold_input::list(request.inputs)?;
    let reference = Reference::read(path, &options)?;
    let state = Pairing { uneven_sequences: 0, sample: Sample::empty(block) };
    Ok(Started {
        input: Box::new(Pairs { inputs, reference, options, block }),
        state: State::new(0, state),
        round: Round::plain(engine.load(&file)?.number),
    })
}

impl Input for Pairs {
    fn read(
        &mut self,
        state: &mut State,
        take: &mut dyn FnMut(Feed<'_>) -> Result<()>,
    ) -> Result<()> {
        let (input_bytes, sample) = self.feed(take)?;
        *state = State::new(input_bytes, Pairing { uneven_sequences: 0, sample });
        Ok(())
    }
}

/// The state of `dna --aligned`.
#[derive(Clone)]
struct Pairing {
    /// How many sequences differ in length from their partners in the reference. That is now an
    /// error, so this is nonzero only in key files of the first release.
    uneven_sequences: u64,
    sample: Sample,
}

impl JobState for Pairing {
    fn store(&self, input_bytes: u64) -> Result<StoredState> {
        FORM.store(input_bytes, self)
    }

    fn resume(self: Box<Self>, input_bytes: u64) -> Result<Box<dyn Finisher>> {
        self.sample.check(input_bytes)?;
        Ok(Box::new(Comparison { state: *self, totals: Vec::new() }))
    }
}

/// Collects the totals of `dna --aligned`, which arrive in block order.
struct Comparison {
    state: Pairing,
    /// For each block, how many k-mers it has and how many of them were found.
    totals: Vec<[u32; 2]>,
}

impl Finisher for Comparison {
    fn take(&mut self, _: usize, key: &[u128], value: &[u128]) -> Result<()> {
        let [kmers, found] = numbers(value)?;
        ensure!(key == [self.totals.len() as u128] && found <= kmers, INCONSISTENT_TOTALS);
        self.totals.push([kmers, found]);
        Ok(())
    }

    fn finish(self: Box<Self>, input_bytes: u64, notify: &dyn Fn(Notice)) -> Result<Step> {
        let Pairing { uneven_sequences, sample } = self.state;
        let count: u64 = sample.sequences().map(|(_, sequence)| sample.blocks(sequence)).sum();
        ensure!(count == self.totals.len() as u64, INCONSISTENT_TOTALS);
        if uneven_sequences > 0 {
            notify(Notice::Warning(format!(
                "{uneven_sequences} of {} sequences differ in length from the reference's, \
                 so they may not be aligned; without `--aligned` they need not be",
                sample.sequences().count()
            )));
        }
        let blocks = sample.sequences().flat_map(|(id, sequence)| {
            (0..sample.blocks(sequence)).map(move |number| (id, number))
        });
        let block_hits = |((sequence, block), [kmers, found]): (_, [u32; 2])| Hits {
            sequence,
            block,
            kmers,
            found,
        };
        let hits = blocks.zip(self.totals).map(block_hits).collect();
        Ok(Step::Done(Scores { sample, hits }.sheet(input_bytes)))
    }
}

pub(super) const FORM: StoredForm = StoredForm::new::<Pairing>("aligned_dna", 1);

/// The stored form of [`Pairing`].
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct PairingV1 {
    uneven_sequences: u64,
    sample: SampleV1,
}

stored!(struct Pairing as PairingV1 { uneven_sequences, sample });
