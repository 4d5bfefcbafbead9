//! `dna`: looks each k-mer of the sample up among all of the reference's.

mod aligned;
mod scores;

use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use gatefold_input::{Format, Options, Progress, Reader, Spooled};
use gatefold_ir::{TableShape, Type};

use crate::request::round;
use crate::{Engine, JobFile, Request, Sheet, TableTooLarge, Usage, kmers};
use scores::{Scores, Sequence, Tally};

/// The job's constant for the size of its map.
pub(crate) const CAPACITY: &str = "CAPACITY";
/// The most rows that the job language allows a map.
const LARGEST_SLICE: usize = 1 << 26;
/// The k-mers to make room for when no reference is named: those of a phage.
const USUAL_KMERS: usize = 50_000;
/// With this share of all k-mers in the reference, many differences are hidden by chance.
const CROWDED: f64 = 0.1;

fn block(request: &Request) -> u64 {
    request.args.block.unwrap_or(32).into()
}

/// Room for this many k-mers and whatever more is free, so that similar references share a design.
fn room_for(kmers: usize, k: u32) -> usize {
    let (key, capacity) = (vec![Type::unsigned(2 * k)], kmers.clamp(1, LARGEST_SLICE));
    TableShape { key, value: Vec::new(), capacity }.roomiest().min(LARGEST_SLICE)
}

/// The narrowest type that holds a number of up to 32 bits.
fn type_for(number: u64) -> &'static str {
    match number {
        0..=0xff => "u8",
        0x100..=0xffff => "u16",
        _ => "u32",
    }
}

fn sized(request: &Request, capacity: usize) -> Result<JobFile> {
    let files = gatefold_input::list(request.inputs)?.len() as u64;
    Ok(JobFile::new("dna", include_str!("../../jobs/dna.rs"))
        .with("K", request.kmer_bases()?)
        .with("BLOCK", block(request))
        // One design serves any usual number of files.
        .with("File", type_for(files.max(u16::MAX.into())))
        .with("Count", type_for(block(request)))
        .with(CAPACITY, capacity))
}

/// How many canonical k-mers there are. Only an even length has palindromes.
fn all_kmers(k: u32) -> f64 {
    let palindromes = if k.is_multiple_of(2) { f64::from(k).exp2() } else { 0.0 };
    (f64::from(2 * k).exp2() + palindromes) / 2.0
}

pub(crate) fn file(request: &Request) -> Result<JobFile> {
    if request.args.aligned {
        return aligned::file(request);
    }
    let (k, mut kmers) = (request.kmer_bases()?, USUAL_KMERS);
    if let Some(reference) = request.reference()? {
        kmers = 0;
        gatefold_input::sequences(reference, &request.options, |_, bases| {
            kmers += bases.len().saturating_sub(k as usize - 1);
        })?;
    }
    sized(request, room_for(kmers.min(all_kmers(k) as usize), k))
}

pub(crate) fn run(engine: &mut dyn Engine, request: &Request) -> Result<Sheet> {
    let Some(reference) = request.reference()? else {
        bail!(Usage("`dna` needs `--reference FILE`".to_owned()));
    };
    if request.args.aligned {
        return aligned::run(engine, request, reference);
    }
    let k = request.kmer_bases()?;
    // A misspelt input should not wait for the reference to be read.
    let inputs = gatefold_input::list(request.inputs)?;
    let (known, reference_bytes) = reference_kmers(engine, request, reference)?;
    let shape = load(engine, request, room_for(known.len(), k))?;
    let rounds = known.len().div_ceil(shape.capacity).max(1);
    if rounds > 1 {
        engine.tell(&format!("note: the reference goes in {rounds} slices, one round each"));
    }
    let spooled = (rounds > 1).then(|| Spooled::new(&inputs)).transpose()?;
    let paths = spooled.as_ref().map_or(&inputs[..], |spooled| spooled.paths());
    let (mut tallies, mut read) = (Vec::<Tally>::new(), Progress::default());
    let mut slices = known.chunks(shape.capacity);
    for _ in 0..rounds {
        let table = shape.fill(slices.next().unwrap_or_default())?;
        let options = Options { origins: true, ..request.options.clone() };
        let mut at = 0;
        // Every round gives the same blocks in the same order.
        read =
            round(engine, &table, Reader::new(paths, Format::Kmers(k), options)?, |key, value| {
                let (kmers, found) = (value[0] as u32, value[1] as u32);
                match tallies.get_mut(at) {
                    Some(tally) => tally.found += found,
                    None => {
                        let (sequence, block) = ((key[0] as u32, key[1] as u32), key[2] as u64);
                        tallies.push(Tally { sequence, block, kmers, found });
                    }
                }
                at += 1;
            })?;
    }
    let sequences = sequences_read(&inputs, &read, block(request))?;
    let scores = Scores { block: block(request), sequences, tallies };
    Ok(scores.sheet(reference_bytes + read.input_bytes()))
}

/// The reference's distinct k-mers, and its size.
fn reference_kmers(
    engine: &mut dyn Engine,
    request: &Request,
    reference: &PathBuf,
) -> Result<(Vec<u128>, u64)> {
    let (k, mut known) = (request.kmer_bases()?, Vec::new());
    let reader = request.reader(slice::from_ref(reference), Format::Kmers(k))?;
    kmers::counter(k, false).load(engine)?;
    let read = round(engine, &Vec::new(), reader, |key, _| known.push(key[0]))?;
    let share = known.len() as f64 / all_kmers(k);
    if known.is_empty() {
        engine.tell(&format!("warning: the reference has no {k}-mers, so everything differs"));
    } else if share >= CROWDED {
        engine.tell(&format!(
            "warning: the reference has {:.0}% of all {k}-mers, so scores mean little; raise `-k`",
            100.0 * share
        ));
    }
    Ok((known, read.input_bytes()))
}

/// Loads the job with as much of this capacity as fits.
fn load(engine: &mut dyn Engine, request: &Request, capacity: usize) -> Result<TableShape> {
    match sized(request, capacity)?.load(engine) {
        Ok(shape) => shape.context("the job has no table"),
        Err(error) => match error.downcast_ref() {
            Some(&TableTooLarge { fits }) if (1..capacity).contains(&fits) => {
                load(engine, request, fits)
            }
            _ => Err(error),
        },
    }
}

/// What the `file` column says: the path as it was given, or `-`.
fn file_name(path: &Path) -> Arc<str> {
    path.to_string_lossy().into()
}

fn sequences_read(inputs: &[PathBuf], read: &Progress, block: u64) -> Result<Vec<Sequence>> {
    let mut sequences = Vec::new();
    for (input, file) in (0..).zip(inputs.iter().map(|path| file_name(path))) {
        for (row, (name, bases)) in read.sequence_names(input).into_iter().enumerate() {
            // The job's keys have 32 bits for each.
            let row = u32::try_from(row).with_context(|| format!("{file}: too many sequences"))?;
            if bases.div_ceil(block) > 1 << 32 {
                bail!("{file}: a sequence has over 2^32 blocks; raise `--block`");
            }
            sequences.push(Sequence { id: (input, row), file: file.clone(), name, bases });
        }
    }
    Ok(sequences)
}
