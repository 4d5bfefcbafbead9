//! `dna --aligned`: the host pairs the blocks, and the job compares each pair.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, SyncSender};
use std::{mem, panic, thread};

use anyhow::{Result, bail};
use gatefold_input::{Chunk, Options};
use gatefold_ir::{Origin, Records};

use super::scores::{Scores, Sequence, Tally};
use crate::{Engine, JobFile, Request, Sheet, Usage};

/// The work for a pair grows with the square of its length.
const LONGEST_BLOCK: u64 = 128;
/// Fills a block past the end of its sequence.
const NO_BASE: u8 = b'N';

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

pub(super) fn run(engine: &mut dyn Engine, request: &Request, path: &Path) -> Result<Sheet> {
    let (file, block) = (file(request)?, super::block(request));
    let inputs = gatefold_input::list(request.inputs)?;
    let reference = Reference::read(path, &request.options)?;
    file.load(engine)?;
    let mut totals = Vec::new();
    // The reader pushes sequences and the engine pulls chunks, so each needs a thread.
    let sample = thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel(4);
        let (block, chunk_bytes) = (block as usize, request.options.chunk_bytes);
        let rows = Rows { block, chunk_bytes, waiting: Vec::new(), sent: 0, sender };
        let reading = || pair_up(&inputs, &request.options, &reference, rows);
        let reader = thread::Builder::new().spawn_scoped(scope, reading)?;
        let ran = engine.round(&Vec::new(), &mut receiver.into_iter(), &mut |_, tally| {
            totals.push((tally[0] as u32, tally[1] as u32));
        });
        let sample = reader.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
        ran.and(sample)
    })?;
    if sample.uneven > 0 {
        engine.tell(&format!(
            "warning: {} of {} sequences differ in length from the reference's, so they may not be \
             aligned; without `--aligned` they need not be",
            sample.uneven,
            sample.sequences.len()
        ));
    }
    let blocks = sample.sequences.iter().flat_map(|sequence| {
        (0..sequence.bases.div_ceil(block)).map(|number| (sequence.id, number))
    });
    let tally = |((sequence, block), (kmers, found))| Tally { sequence, block, kmers, found };
    let tallies = blocks.zip(totals).map(tally).collect();
    let sample_bases: u64 = sample.sequences.iter().map(|sequence| sequence.bases).sum();
    let input_bytes = sample_bases + reference.sequences.iter().map(Vec::len).sum::<usize>() as u64;
    Ok(Scores { block, sequences: sample.sequences, tallies }.sheet(input_bytes))
}

#[derive(Default)]
struct Reference {
    sequences: Vec<Vec<u8>>,
    /// The number of each name that only one sequence has.
    by_name: HashMap<String, Option<usize>>,
}

impl Reference {
    fn read(path: &Path, options: &Options) -> Result<Reference> {
        let mut reference = Reference::default();
        gatefold_input::sequences(path, options, |name, bases| {
            let known = reference.by_name.entry(name.to_owned());
            known.and_modify(|number| *number = None).or_insert(Some(reference.sequences.len()));
            reference.sequences.push(bases.to_vec());
        })?;
        if reference.sequences.is_empty() {
            bail!("{}: the reference has no sequences", path.display());
        }
        Ok(reference)
    }

    /// Its only sequence, or else the one with this name, or else the one with this number.
    fn partner(&self, name: &str, number: usize) -> Option<&[u8]> {
        let named = self.by_name.get(name).copied().flatten();
        let number = if self.sequences.len() == 1 { 0 } else { named.unwrap_or(number) };
        self.sequences.get(number).map(Vec::as_slice)
    }
}

#[derive(Default)]
struct Sample {
    sequences: Vec<Sequence>,
    /// How many are not as long as their partners.
    uneven: usize,
}

fn pair_up(
    inputs: &[PathBuf],
    options: &Options,
    reference: &Reference,
    mut rows: Rows,
) -> Result<Sample> {
    let mut sample = Sample::default();
    for (input, path) in (0..).zip(inputs) {
        let file = super::file_name(path);
        let (mut row, mut unpaired) = (0, None);
        gatefold_input::sequences(path, options, |name, bases| {
            if let Some(partner) = reference.partner(name, row as usize) {
                sample.uneven += usize::from(partner.len() != bases.len());
                rows.add(bases, partner);
            } else {
                unpaired.get_or_insert_with(|| name.to_owned());
            }
            let (id, name, bases) = ((input, row), name.to_owned(), bases.len() as u64);
            sample.sequences.push(Sequence { id, file: file.clone(), name, bases });
            row += 1;
        })?;
        if let Some(name) = unpaired {
            bail!("{file}: the reference has no sequence with the name or the number of {name:?}");
        }
    }
    rows.send();
    Ok(sample)
}

/// Makes the job's records, numbered through all the files.
struct Rows {
    block: usize,
    chunk_bytes: usize,
    waiting: Vec<u8>,
    sent: u64,
    sender: SyncSender<Chunk>,
}

impl Rows {
    fn add(&mut self, sample: &[u8], reference: &[u8]) {
        let mut partners = reference.chunks(self.block);
        for ours in sample.chunks(self.block) {
            for bases in [ours, partners.next().unwrap_or_default()] {
                self.waiting.extend(bases);
                self.waiting.extend(std::iter::repeat_n(NO_BASE, self.block - bases.len()));
            }
            if self.waiting.len() >= self.chunk_bytes {
                self.send();
            }
        }
    }

    fn send(&mut self) {
        let (bytes, row) = (mem::take(&mut self.waiting), self.sent);
        self.sent += (bytes.len() / (2 * self.block)) as u64;
        if !bytes.is_empty() {
            let start = Origin { row, ..Origin::default() };
            // The engine hangs up only when it has an error of its own to report.
            let _ = self.sender.send(Records { bytes, start, ..Records::default() }.into());
        }
    }
}
