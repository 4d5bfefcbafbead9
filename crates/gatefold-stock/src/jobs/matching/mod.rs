//! `match`: counts the occurrences of fixed strings.

mod patterns;

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use gatefold_format::stored;
use gatefold_input::{Format, Inputs, Options, Spellings};
use gatefold_tools::flags::{Access, Flag, Kind};
use gatefold_tools::{Notice, flags};
use serde::{Deserialize, Serialize};

use self::patterns::{Source, patterns};
use crate::engine::{Engine, Started};
use crate::files::Files;
use crate::job_file::JobFile;
use crate::plot::{Marks, Plot};
use crate::request::{Request, Usage};
use crate::round::Round;
use crate::sheet::{Datum, DatumKind, Sheet};
use crate::state::{DAMAGED_STATE, Finisher, JobState, State, Step, StoredForm};
use crate::stock_job::{InputOption, StockJob};
use crate::stored::StoredState;
use crate::tally::INCONSISTENT_TOTALS;

/// The table has one of only two sizes, so that most runs find their job already compiled.
const SMALL_TABLE: usize = 2;
const LARGE_TABLE: usize = 8;

flags! {
    /// The options of `match`.
    #[derive(Default)]
    pub(super) struct Match {
        sources: Vec<Source> = (
            Flag::parsed("-e", "TEXT", |text| Ok(Source::Text(text.into())))
                .kind(Kind::Text)
                .help("a pattern; give it once for each"),
            Flag::parsed("-f", "FILE", |path| Ok(Source::File(path.into())))
                .file(Access::Read, |it| if let Source::File(path) = it { Some(path) } else { None })
                .help("a file with a pattern on each line"),
        ),
    }
}

impl StockJob for Match {
    const NAME: &str = "match";
    const SUMMARY: &str = "How often each of some fixed strings occurs";
    const INPUT_OPTIONS: &[InputOption] = &[InputOption::RawText];
    const HAS_PLOT: bool = true;
    const STORED_FORMS: &[StoredForm] = &[FORM];

    fn file(&self, request: &Request) -> Result<JobFile> {
        Ok(sized(&patterns(&self.sources, request)?))
    }

    fn start(&self, engine: &mut dyn Engine, request: &Request) -> Result<Option<Started>> {
        let patterns = patterns(&self.sources, request)?;
        if patterns.is_empty() {
            bail!(Usage("`match` needs patterns: give `-e TEXT` or `-f FILE`".to_owned()));
        }
        let (job, width) = (engine.load(&sized(&patterns))?, width(&patterns));
        let shape = job.table.context("the job has no table")?;
        let texts = patterns.iter().map(|pattern| String::from_utf8_lossy(pattern).into_owned());
        let state = Patterns { patterns: texts.collect(), patterns_per_pass: shape.capacity };
        let rows = patterns.iter().flat_map(|pattern| leaves(pattern, width));
        let round = Round::sliced(job.number, shape, rows.collect());
        let spellings =
            Spellings::of(&patterns).filter(|_| !request.options.is_raw()).map(Arc::new);
        let options = Options { spellings, ..request.options.clone() };
        let files = Files::new(Inputs::list(request.inputs)?, Format::Windows(width), &options);
        let input = Box::new(files.for_passes(round.passes)?);
        Ok(Some(Started { input, state: State::new(0, state), round }))
    }
}

/// The size of a window in bytes: the longest pattern, rounded up to a power of two.
fn width(patterns: &[Vec<u8>]) -> usize {
    patterns.iter().map(Vec::len).max().unwrap_or(16).next_power_of_two().max(8)
}

fn sized(patterns: &[Vec<u8>]) -> JobFile {
    let capacity =
        if (1..=SMALL_TABLE).contains(&patterns.len()) { SMALL_TABLE } else { LARGE_TABLE };
    let file = JobFile::new("match", include_str!("../../../jobs/match.rs"))
        .with("WIDTH", width(patterns))
        .with("PATTERNS", capacity);
    JobFile { passes: patterns.len().div_ceil(capacity).max(1), ..file }
}

/// The leaves of the job's `Pattern`.
fn leaves(pattern: &[u8], width: usize) -> Vec<u128> {
    let mut bytes = vec![0; 2 * width];
    bytes[..pattern.len()].copy_from_slice(pattern);
    bytes[width..][..pattern.len()].fill(0xff);
    let words = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word).into());
    words.chain([pattern.len() as u128]).collect()
}

/// The state of `match`.
#[derive(Clone)]
struct Patterns {
    /// The patterns as they are printed.
    patterns: Vec<String>,
    patterns_per_pass: usize,
}

impl JobState for Patterns {
    fn store(&self, input_bytes: u64) -> Result<StoredState> {
        FORM.store(input_bytes, self)
    }

    fn resume(self: Box<Self>, _: u64) -> Result<Box<dyn Finisher>> {
        ensure!(self.patterns_per_pass > 0, DAMAGED_STATE);
        let found = self.patterns.into_iter().map(|text| (text, 0)).collect();
        Ok(Box::new(Matches { found, per_pass: self.patterns_per_pass }))
    }
}

struct Matches {
    found: Vec<(String, u64)>,
    per_pass: usize,
}

impl Finisher for Matches {
    fn passes(&self) -> usize {
        self.found.len().div_ceil(self.per_pass)
    }

    fn take(&mut self, pass: usize, _: &[u128], counts: &[u128]) -> Result<()> {
        ensure!(counts.len() == self.per_pass, INCONSISTENT_TOTALS);
        for (found, &count) in self.found[pass * self.per_pass..].iter_mut().zip(counts) {
            found.1 = count.try_into().ok().context(INCONSISTENT_TOTALS)?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>, input_bytes: u64, _: &dyn Fn(Notice)) -> Result<Step> {
        let bars = self.found.iter().map(|(text, count)| (text.clone(), *count as f64)).collect();
        let plot = Plot::new("Matches", "pattern", "count", Marks::Bars(bars));
        let row = |(text, count): (String, u64)| vec![Datum::Text(text), Datum::Int(count.into())];
        let rows = self.found.into_iter().map(row);
        let kinds = [DatumKind::Text, DatumKind::Int];
        Ok(Step::Done(Sheet::of(&["pattern", "count"], &kinds, rows, input_bytes, plot)))
    }
}

const FORM: StoredForm = StoredForm::new::<Patterns>("match", 1);

/// The stored form of [`Patterns`].
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct PatternsV1 {
    patterns: Vec<String>,
    patterns_per_pass: usize,
}

stored!(struct Patterns as PatternsV1 { patterns, patterns_per_pass });
