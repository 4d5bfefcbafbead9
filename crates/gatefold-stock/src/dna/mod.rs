//! `dna`: looks each k-mer of the sample up among all of the reference's.

mod aligned;
mod pairs;
mod reference;
mod sample;
mod scores;
mod search;

use std::path::PathBuf;
use std::slice;

use anyhow::{Result, bail};
use gatefold_input::{Format, Inputs, Options};
use gatefold_ir::{TableShape, Type};

use crate::engine::load_largest;
use crate::files::Files;
use crate::job_file::CAPACITY;
use crate::state::JobState;
use crate::{Engine, JobFile, Request, Round, Started, State, Usage, kmers};
pub(crate) use pairs::Pairing;
use sample::Sample;
pub(crate) use search::Searching;
use search::Sequences;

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
    let file = JobFile::new("dna", include_str!("../../jobs/dna.rs"))
        .with("K", request.kmer_bases()?)
        .with("BLOCK", block(request))
        // One design serves any usual number of files.
        .with("File", type_for(files.max(u16::MAX.into())))
        .with("Count", type_for(block(request)))
        .with(CAPACITY, capacity);
    Ok(JobFile { can_be_sliced: true, ..file })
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

pub(crate) fn start(engine: &mut dyn Engine, request: &Request) -> Result<Started> {
    let Some(reference) = request.reference()? else {
        bail!(Usage("`dna` needs `--reference FILE`".to_owned()));
    };
    if request.args.aligned {
        return aligned::start(engine, request, reference);
    }
    let k = request.kmer_bases()?;
    // A misspelt input should not wait for the reference to be read.
    let inputs = Inputs::list(request.inputs)?;
    let (known, reference_bytes) = reference_kmers(engine, request, reference)?;
    let (job, shape) =
        load_largest(engine, 1, room_for(known.len(), k), |capacity| sized(request, capacity))?;
    let round = Round::sliced(job, shape, known);
    let slices = round.passes;
    if slices > 1 {
        engine.tell(&format!("note: the reference goes in {slices} slices, one round each"));
    }
    let options = Options { origins: true, ..request.options.clone() };
    let files = Files::new(inputs, Format::Kmers(k), &options).for_passes(slices)?;
    let state = JobState::Dna(Searching { slices, sample: Sample::unread(block(request)) });
    let input = Box::new(Sequences { files, reference_bytes });
    Ok(Started { input, state: State::unread(state), round })
}

/// The reference's distinct k-mers, and its size.
fn reference_kmers(
    engine: &mut dyn Engine,
    request: &Request,
    reference: &PathBuf,
) -> Result<(Vec<u64>, u64)> {
    let (k, mut known) = (request.kmer_bases()?, Vec::new());
    let files =
        Files::new(Inputs::list(slice::from_ref(reference))?, Format::Kmers(k), &request.options);
    let read = files.feed(&mut |feed| {
        engine.survey(&kmers::counter(k, false), feed, &mut |key, _| known.push(key[0] as u64))
    })?;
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
