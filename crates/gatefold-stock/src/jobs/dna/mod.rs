//! `dna`: looks each k-mer of the sample up among all of the reference's.

mod aligned;
mod pairs;
mod reference;
mod sample;
mod scores;
mod search;
mod stored;

use std::path::PathBuf;
use std::slice;

use anyhow::{Result, bail};
use gatefold_input::{Format, Inputs, Options};
use gatefold_ir::{TableShape, Type};
use gatefold_tools::flags::Flag;
use gatefold_tools::{Notice, flags};

use self::sample::Sample;
use self::search::{Searching, Sequences};
use crate::engine::{Engine, Started, load_largest};
use crate::files::Files;
use crate::job_file::{CAPACITY, JobFile};
use crate::request::{Request, Usage, positive};
use crate::round::Round;
use crate::sequences::{checked_reference, k_flag, kmer_bases, kmer_counter, reference_flag};
use crate::state::{State, StoredForm};
use crate::stock_job::{InputOption, StockJob};

/// The longest k-mer, as the reference's are held in 64 bits each.
const MAX_BASES: u32 = 32;
/// The most rows that the job language allows a map.
const MAX_SLICE_ROWS: usize = 1 << 26;
/// How many k-mers to size the map for when no reference is named. This is about a phage's genome.
const DEFAULT_KMERS: usize = 50_000;
/// Once the reference holds this share of all possible k-mers, chance matches hide many
/// differences.
const SATURATED_SHARE: f64 = 0.1;

flags! {
    /// The options of `dna`.
    #[derive(Default)]
    pub(super) struct Dna {
        k: Option<u32> = k_flag(),
        reference: Option<PathBuf> = reference_flag(),
        /// the bases in a block [default: 32]
        block: Option<u32> = Flag::parsed("--block", "N", positive),
        /// compare each block only with the reference's at the same position
        aligned: bool = Flag::switch("--aligned"),
    }
}

impl StockJob for Dna {
    const NAME: &str = "dna";
    const SUMMARY: &str = "Scores each block of a sequence by how much it differs from a reference";
    const INPUT_OPTIONS: &[InputOption] = &[InputOption::RawText];
    const HAS_PLOT: bool = true;
    const STORED_FORMS: &[StoredForm] = &[search::FORM, aligned::FORM];

    fn file(&self, request: &Request) -> Result<JobFile> {
        if self.aligned {
            return aligned::file(kmer_bases(self.k, MAX_BASES)?, self.block());
        }
        let (k, mut kmers) = (kmer_bases(self.k, MAX_BASES)?, DEFAULT_KMERS);
        if let Some(reference) = checked_reference(&self.reference, request)? {
            kmers = 0;
            gatefold_input::sequences(reference, &request.options, |_, bases| {
                kmers += bases.len().saturating_sub(k as usize - 1);
            })?;
        }
        self.sized(request, capacity_for(kmers.min(all_kmers(k) as usize), k))
    }

    fn start(&self, engine: &mut dyn Engine, request: &Request) -> Result<Option<Started>> {
        let Some(reference) = checked_reference(&self.reference, request)? else {
            bail!(Usage("`dna` needs `--reference FILE`".to_owned()));
        };
        let k = kmer_bases(self.k, MAX_BASES)?;
        if self.aligned {
            return aligned::start(engine, request, reference, k, self.block()).map(Some);
        }
        // The inputs are listed first, so that a misspelt path fails before the reference is read.
        let inputs = Inputs::list(request.inputs)?;
        let (known, reference_bytes) = reference_kmers(engine, request, reference, k)?;
        let (job, shape) = load_largest(engine, 1, capacity_for(known.len(), k), |capacity| {
            self.sized(request, capacity)
        })?;
        let round = Round::sliced(job, shape, known);
        let slices = round.passes;
        if slices > 1 {
            engine.notify(Notice::Note(format!(
                "the reference goes in {slices} slices, one round each"
            )));
        }
        let options = Options { origins: true, ..request.options.clone() };
        let files = Files::new(inputs, Format::Kmers(k), &options).for_passes(slices)?;
        let state = State::new(0, Searching { slices, sample: Sample::empty(self.block()) });
        let input = Box::new(Sequences { files, reference_bytes, slices, block: self.block() });
        Ok(Some(Started { input, state, round }))
    }
}

impl Dna {
    fn block(&self) -> u64 {
        self.block.unwrap_or(32).into()
    }

    /// The job file for a map of this capacity.
    fn sized(&self, request: &Request, capacity: usize) -> Result<JobFile> {
        let files = gatefold_input::list(request.inputs)?.len() as u64;
        let file = JobFile::new("dna", include_str!("../../../jobs/dna.rs"))
            .with("K", kmer_bases(self.k, MAX_BASES)?)
            .with("BLOCK", self.block())
            // The type is at least `u16`, so that one design serves any usual number of files.
            .with("File", type_for(files.max(u16::MAX.into())))
            .with("Count", type_for(self.block()))
            .with(CAPACITY, capacity);
        Ok(JobFile { can_be_sliced: true, ..file })
    }
}

/// The map's capacity for this many k-mers, rounded up to all that fits in the same memory, so that
/// references of similar size share a design.
fn capacity_for(kmers: usize, k: u32) -> usize {
    let (key, capacity) = (vec![Type::unsigned(2 * k)], kmers.clamp(1, MAX_SLICE_ROWS));
    TableShape { key, value: Vec::new(), capacity }.max_capacity_at_same_size().min(MAX_SLICE_ROWS)
}

/// The narrowest type that holds a number of up to 32 bits.
fn type_for(number: u64) -> &'static str {
    match number {
        0..=0xff => "u8",
        0x100..=0xffff => "u16",
        _ => "u32",
    }
}

/// How many canonical k-mers there are. Only an even length has palindromes.
fn all_kmers(k: u32) -> f64 {
    let palindromes = if k.is_multiple_of(2) { f64::from(k).exp2() } else { 0.0 };
    (f64::from(2 * k).exp2() + palindromes) / 2.0
}

/// Returns the reference's distinct k-mers, and its size in bytes.
fn reference_kmers(
    engine: &mut dyn Engine,
    request: &Request,
    reference: &PathBuf,
    k: u32,
) -> Result<(Vec<u64>, u64)> {
    let mut known = Vec::new();
    let files =
        Files::new(Inputs::list(slice::from_ref(reference))?, Format::Kmers(k), &request.options);
    let read = files.feed(&mut |feed| {
        engine.run_prepass(&kmer_counter(k, false), feed, &mut |key, _| known.push(key[0] as u64))
    })?;
    let share = known.len() as f64 / all_kmers(k);
    if known.is_empty() {
        engine.notify(Notice::Warning(format!(
            "the reference has no {k}-mers, so everything differs"
        )));
    } else if share >= SATURATED_SHARE {
        engine.notify(Notice::Warning(format!(
            "the reference has {:.0}% of all {k}-mers, so scores mean little; raise `-k`",
            100.0 * share
        )));
    }
    Ok((known, read.input_bytes()))
}
