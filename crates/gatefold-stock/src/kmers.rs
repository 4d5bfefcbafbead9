//! `kmers`, with and without a reference.

use std::path::PathBuf;
use std::slice;

use anyhow::Result;
use gatefold_input::Format;

use crate::request::round;
use crate::{Datum, Engine, JobFile, Marks, Plot, Request, Sheet};

/// The spectrum ends where it has shown this share of the k-mers, as repeats give it a long tail.
const SPECTRUM_SHARE: f64 = 0.999;
const SPECTRUM_COUNTS: std::ops::RangeInclusive<u64> = 10..=10_000;
const MOST_BARS: u64 = 30;

/// The letters of a k-mer's leaf.
pub fn letters(bits: u64, k: u32) -> String {
    (0..k).rev().map(|at| ['A', 'C', 'G', 'T'][(bits >> (2 * at) & 3) as usize]).collect()
}

/// The job file that counts.
pub(crate) fn counter(k: u32, stranded: bool) -> JobFile {
    JobFile::new("kmers", include_str!("../jobs/kmers.rs")).with("K", k).with("STRANDED", stranded)
}

pub(crate) fn file(request: &Request) -> Result<JobFile> {
    let (k, stranded) = (request.kmer_bases()?, request.args.stranded);
    let Some(reference) = request.reference()? else { return Ok(counter(k, stranded)) };
    Ok(JobFile::new("kmers", include_str!("../jobs/kmers_shared.rs"))
        .with("K", k)
        .with("STRANDED", stranded)
        .with("REFERENCE_FILES", gatefold_input::list(slice::from_ref(reference))?.len()))
}

pub(crate) fn run(engine: &mut dyn Engine, request: &Request) -> Result<Sheet> {
    match request.reference()? {
        Some(reference) => compare(engine, request, reference),
        None => count(engine, request),
    }
}

fn least_count(request: &Request) -> u128 {
    request.args.min_count.unwrap_or(1).max(1).into()
}

fn count(engine: &mut dyn Engine, request: &Request) -> Result<Sheet> {
    let (k, least) = (request.kmer_bases()?, least_count(request));
    let reader = request.reader(request.inputs, Format::Kmers(k))?;
    file(request)?.load(engine)?;
    let mut counts = Vec::new();
    let read = round(engine, &Vec::new(), reader, |key, value| {
        if value[0] >= least {
            counts.push((key[0] as u64, value[0] as u64));
        }
    })?;
    let plot = spectrum(&counts, k);
    let row = move |(kmer, count): (u64, u64)| {
        vec![Datum::Text(letters(kmer, k)), Datum::Int(count.into())]
    };
    Ok(Sheet::of(&["kmer", "count"], counts.into_iter().map(row), read.input_bytes(), plot))
}

/// How many k-mers occur once, how many twice, and so on.
fn spectrum(counts: &[(u64, u64)], k: u32) -> Plot {
    let mut sorted: Vec<u64> = counts.iter().map(|&(_, count)| count).collect();
    sorted.sort_unstable();
    let highest = sorted.get((sorted.len() as f64 * SPECTRUM_SHARE) as usize);
    let highest = highest.map_or(0, |&count| count).max(*SPECTRUM_COUNTS.start());
    let step = highest.div_ceil(*SPECTRUM_COUNTS.end());
    let below = |limit| sorted.partition_point(|&count| count < limit);
    let bins = (1..=highest).step_by(step as usize);
    let bins = bins.map(|count| (count, (below(count + step) - below(count)) as f64));
    let marks = if highest <= MOST_BARS {
        Marks::Bars(bins.map(|(count, kmers)| (count.to_string(), kmers)).collect())
    } else {
        Marks::Lines(vec![(String::new(), bins.map(|(count, y)| (count as f64, y)).collect())])
    };
    Plot::new(&format!("Spectrum of {k}-mers"), "times seen", "distinct k-mers", marks)
}

fn compare(engine: &mut dyn Engine, request: &Request, reference: &PathBuf) -> Result<Sheet> {
    let paths = [slice::from_ref(reference), request.inputs].concat();
    let reader = request.reader(&paths, Format::Kmers(request.kmer_bases()?))?;
    file(request)?.load(engine)?;
    let (least, mut ours, mut theirs, mut shared) = (least_count(request), 0, 0, 0);
    let read = round(engine, &Vec::new(), reader, |_, seen| {
        let (in_sample, in_reference) = (seen[0] >= least, seen[1] == 1);
        ours += i128::from(in_sample);
        theirs += i128::from(in_reference);
        shared += i128::from(in_sample && in_reference);
    })?;
    for (side, _) in [("sample", ours), ("reference", theirs)].iter().filter(|side| side.1 == 0) {
        engine.tell(&format!("warning: the {side} has no k-mers to compare"));
    }
    let share = |whole: i128| Datum::Real(shared as f64 / whole.max(1) as f64);
    let mut row = Vec::from([ours, theirs, shared].map(Datum::Int));
    row.extend([share(ours + theirs - shared), share(ours)]);
    let parts =
        [("sample only", ours - shared), ("both", shared), ("reference only", theirs - shared)];
    let bars = Marks::Bars(parts.map(|(part, kmers)| (part.to_owned(), kmers as f64)).into());
    let plot = Plot::new("Shared k-mers", "found in", "distinct k-mers", bars);
    let columns = ["distinct", "reference_distinct", "shared", "jaccard", "containment"];
    Ok(Sheet::of(&columns, [row].into_iter(), read.input_bytes(), plot))
}
