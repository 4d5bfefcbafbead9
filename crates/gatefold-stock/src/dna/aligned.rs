//! `dna --aligned`: the host pairs the blocks, and the job compares each pair.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::pairs::{Pairing, Pairs};
use super::reference::Reference;
use super::sample::Sample;
use super::scores::{Hits, Scores};
use crate::state::JobState;
use crate::tally::{Finisher, UNEXPECTED, numbers};
use crate::{Engine, JobFile, Request, Round, Started, State, Step, Usage};

/// The work for a pair grows with the square of its length.
const LONGEST_BLOCK: u64 = 128;

pub(super) fn file(request: &Request) -> Result<JobFile> {
    let (k, block) = (request.kmer_bases()?, super::block(request));
    if !(k.into()..=LONGEST_BLOCK).contains(&block) {
        bail!(Usage(format!(
            "with `--aligned`, `--block` is from `-k` ({k}) to {LONGEST_BLOCK}, not {block}"
        )));
    }
    let source = include_str!("../../jobs/dna_aligned.rs");
    Ok(JobFile::new("dna", source).with("K", k).with("BLOCK", block))
}

pub(super) fn start(engine: &mut dyn Engine, request: &Request, path: &Path) -> Result<Started> {
    let (file, block, options) = (file(request)?, super::block(request), request.options.clone());
    let inputs = gatefold_input::list(request.inputs)?;
    let reference = Reference::read(path, &options)?;
    let state = Pairing { uneven_sequences: 0, sample: Sample::unread(block) };
    Ok(Started {
        input: Box::new(Pairs { inputs, reference, options, block }),
        state: State::unread(JobState::AlignedDna(state)),
        round: Round::plain(engine.load(&file)?.number),
    })
}

impl Pairing {
    pub(crate) fn resume(self, input_bytes: u64) -> Result<Box<dyn Finisher>> {
        self.sample.check(input_bytes)?;
        Ok(Box::new(Comparison { state: self, totals: Vec::new() }))
    }
}

struct Comparison {
    state: Pairing,
    /// Each block's k-mers, and those that were found.
    totals: Vec<[u32; 2]>,
}

impl Finisher for Comparison {
    fn take(&mut self, _: usize, key: &[u128], value: &[u128]) -> Result<()> {
        let [kmers, found] = numbers(value)?;
        ensure!(key == [self.totals.len() as u128] && found <= kmers, UNEXPECTED);
        self.totals.push([kmers, found]);
        Ok(())
    }

    fn finish(self: Box<Self>, input_bytes: u64, tell: &dyn Fn(&str)) -> Result<Step> {
        let Pairing { uneven_sequences, sample } = self.state;
        let count: u64 = sample.sequences().map(|(_, sequence)| sample.blocks(sequence)).sum();
        ensure!(count == self.totals.len() as u64, UNEXPECTED);
        if uneven_sequences > 0 {
            tell(&format!(
                "warning: {uneven_sequences} of {} sequences differ in length from the reference's, \
                 so they may not be aligned; without `--aligned` they need not be",
                sample.sequences().count()
            ));
        }
        let blocks = sample.sequences().flat_map(|(id, sequence)| {
            (0..sample.blocks(sequence)).map(move |number| (id, number))
        });
        let own = |((sequence, block), [kmers, found]): (_, [u32; 2])| Hits {
            sequence,
            block,
            kmers,
            found,
        };
        let hits = blocks.zip(self.totals).map(own).collect();
        Ok(Step::Done(Scores { sample, hits }.sheet(input_bytes)))
    }
}
