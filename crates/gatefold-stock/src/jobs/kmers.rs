//! `kmers`, with and without a reference.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{iter, slice};

use anyhow::{Result, ensure};
use gatefold_format::stored;
use gatefold_input::{Format, Inputs};
use gatefold_ir::MAX_PAIRS;
use gatefold_ir::limits::KMER_BASES;
use gatefold_tools::flags::Flag;
use gatefold_tools::{Notice, flags};
use serde::{Deserialize, Serialize};

use crate::engine::{Engine, Started};
use crate::files::Files;
use crate::job_file::JobFile;
use crate::plot::{Marks, Plot};
use crate::request::Request;
use crate::round::Round;
use crate::sequences::{checked_reference, k_flag, kmer_bases, kmer_counter, reference_flag};
use crate::sheet::{Datum, DatumKind, Sheet};
use crate::state::{DAMAGED_STATE, Finisher, JobState, State, Step, StoredForm};
use crate::stock_job::{InputOption, StockJob};
use crate::stored::StoredState;
use crate::tally::{INCONSISTENT_TOTALS, numbers};

/// The spectrum ends where it has shown this share of the k-mers, as repeats give it a long tail.
const SPECTRUM_SHARE: f64 = 0.999;
const SPECTRUM_COUNTS: std::ops::RangeInclusive<u64> = 10..=10_000;
const MAX_BARS: u64 = 30;

flags! {
    /// The options of `kmers`.
    #[derive(Default)]
    pub(super) struct Kmers {
        k: Option<u32> = k_flag(),
        /// count a k-mer and its reverse complement apart
        stranded: bool = Flag::switch("--stranded"),
        /// leave out k-mers that the input has fewer times than this
        min_count: Option<u64> = Flag::new("--min-count", "N"),
        reference: Option<PathBuf> = reference_flag(),
    }
}

impl StockJob for Kmers {
    const NAME: &str = "kmers";
    const SUMMARY: &str = "Counts the k-mers in FASTA or FASTQ, or those shared with a reference";
    const INPUT_OPTIONS: &[InputOption] = &[InputOption::RawText];
    const HAS_PLOT: bool = true;
    const STORED_FORMS: &[StoredForm] = &[COUNTING, COMPARING];

    fn file(&self, request: &Request) -> Result<JobFile> {
        let (k, stranded) = (kmer_bases(self.k, KMER_BASES)?, self.stranded);
        let Some(reference) = checked_reference(&self.reference, request)? else {
            return Ok(kmer_counter(k, stranded));
        };
        Ok(JobFile::new("kmers", include_str!("../../jobs/kmers_shared.rs"))
            .with("K", k)
            .with("STRANDED", stranded)
            .with("REFERENCE_FILES", gatefold_input::list(slice::from_ref(reference))?.len()))
    }

    fn start(&self, engine: &mut dyn Engine, request: &Request) -> Result<Option<Started>> {
        let (reference, k) =
            (checked_reference(&self.reference, request)?, kmer_bases(self.k, KMER_BASES)?);
        let min_count = self.min_count.unwrap_or(1).max(1);
        let known = Inputs::list(reference.map(slice::from_ref).unwrap_or_default())?;
        let inputs = known.chain(Inputs::list(request.inputs)?);
        Ok(Some(Started {
            input: Box::new(Files::new(inputs, Format::Kmers(k), &request.options)),
            state: match reference {
                Some(_) => State::new(0, Comparing { min_count }),
                None => State::new(0, Counting { k, min_count }),
            },
            round: Round::plain(engine.load(&self.file(request)?)?.number),
        }))
    }
}

/// The state of `kmers` without a reference.
#[derive(Clone)]
struct Counting {
    k: u32,
    min_count: u64,
}

impl JobState for Counting {
    fn store(&self, input_bytes: u64) -> Result<StoredState> {
        COUNTING.store(input_bytes, self)
    }

    fn resume(self: Box<Self>, _: u64) -> Result<Box<dyn Finisher>> {
        ensure!((1..=KMER_BASES).contains(&self.k), DAMAGED_STATE);
        Ok(Box::new(Counts { state: *self, spectrum: BTreeMap::new() }))
    }
}

struct Counts {
    state: Counting,
    /// For each count, how many k-mers have it.
    spectrum: BTreeMap<u64, u64>,
}

impl Finisher for Counts {
    fn min_listed_count(&self) -> Option<u64> {
        Some(self.state.min_count)
    }

    fn take(&mut self, _: usize, key: &[u128], value: &[u128]) -> Result<()> {
        let ([kmer], [count]) = (numbers::<u128, 1>(key)?, numbers::<u64, 1>(value)?);
        ensure!(
            kmer.unbounded_shr(2 * self.state.k) == 0 && count <= MAX_PAIRS,
            INCONSISTENT_TOTALS
        );
        if count >= self.state.min_count {
            *self.spectrum.entry(count).or_default() += 1;
        }
        Ok(())
    }

    fn finish(self: Box<Self>, input_bytes: u64, _: &dyn Fn(Notice)) -> Result<Step> {
        let plot = spectrum(&self.spectrum, self.state.k);
        let kinds = [DatumKind::Text, DatumKind::Int];
        Ok(Step::Done(Sheet::of(&["kmer", "count"], &kinds, iter::empty(), input_bytes, plot)))
    }
}

/// How many k-mers occur once, how many twice, and so on.
fn spectrum(kmers_by_count: &BTreeMap<u64, u64>, k: u32) -> Plot {
    let (shown, mut passed) = (kmers_by_count.values().sum::<u64>() as f64 * SPECTRUM_SHARE, 0);
    let highest = kmers_by_count.iter().find_map(|(count, kmers)| {
        passed += kmers;
        (passed > shown as u64).then_some(count)
    });
    let highest = highest.map_or(0, |&count| count).max(*SPECTRUM_COUNTS.start());
    let step = highest.div_ceil(*SPECTRUM_COUNTS.end());
    let within = |count| kmers_by_count.range(count..count + step).map(|bin| bin.1).sum::<u64>();
    let bins = (1..=highest).step_by(step as usize);
    let bins = bins.map(|count| (count, within(count) as f64));
    let marks = if highest <= MAX_BARS {
        Marks::Bars(bins.map(|(count, kmers)| (count.to_string(), kmers)).collect())
    } else {
        Marks::Lines(vec![(String::new(), bins.map(|(count, y)| (count as f64, y)).collect())])
    };
    Plot::new(&format!("Spectrum of {k}-mers"), "times seen", "distinct k-mers", marks)
}

/// The state of `kmers` with a reference.
#[derive(Clone)]
struct Comparing {
    min_count: u64,
}

impl JobState for Comparing {
    fn store(&self, input_bytes: u64) -> Result<StoredState> {
        COMPARING.store(input_bytes, self)
    }

    fn resume(self: Box<Self>, _: u64) -> Result<Box<dyn Finisher>> {
        Ok(Box::new(Overlap { min_count: self.min_count, ours: 0, theirs: 0, shared: 0 }))
    }
}

struct Overlap {
    min_count: u64,
    ours: i128,
    theirs: i128,
    shared: i128,
}

impl Finisher for Overlap {
    fn take(&mut self, _: usize, _: &[u128], seen: &[u128]) -> Result<()> {
        let [count, known] = numbers::<u64, 2>(seen)?;
        let (in_sample, in_reference) = (count >= self.min_count, known == 1);
        self.ours += i128::from(in_sample);
        self.theirs += i128::from(in_reference);
        self.shared += i128::from(in_sample && in_reference);
        Ok(())
    }

    fn finish(self: Box<Self>, input_bytes: u64, notify: &dyn Fn(Notice)) -> Result<Step> {
        let Overlap { ours, theirs, shared, .. } = *self;
        for (side, _) in [("sample", ours), ("reference", theirs)].iter().filter(|side| side.1 == 0)
        {
            notify(Notice::Warning(format!("the {side} has no k-mers to compare")));
        }
        let share = |whole: i128| Datum::Real(shared as f64 / whole.max(1) as f64);
        let mut row = Vec::from([ours, theirs, shared].map(Datum::Int));
        row.extend([share(ours + theirs - shared), share(ours)]);
        let parts =
            [("sample only", ours - shared), ("both", shared), ("reference only", theirs - shared)];
        let bars = Marks::Bars(parts.map(|(part, kmers)| (part.to_owned(), kmers as f64)).into());
        let plot = Plot::new("Shared k-mers", "found in", "distinct k-mers", bars);
        let columns = ["distinct", "reference_distinct", "shared", "jaccard", "containment"];
        Ok(Step::Done(Sheet::of(
            &columns,
            &[DatumKind::Int; 3],
            [row].into_iter(),
            input_bytes,
            plot,
        )))
    }
}

const COUNTING: StoredForm = StoredForm::new::<Counting>("kmers", 1);

/// The stored form of [`Counting`].
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct CountingV1 {
    k: u32,
    min_count: u64,
}

stored!(struct Counting as CountingV1 { k, min_count });

const COMPARING: StoredForm = StoredForm::new::<Comparing>("shared_kmers", 1);

/// The stored form of [`Comparing`].
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct ComparingV1 {
    min_count: u64,
}

stored!(struct Comparing as ComparingV1 { min_count });
