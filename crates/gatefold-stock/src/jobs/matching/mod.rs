//! `match`: counts the occurrences of fixed strings.

mod counts;
mod sources;

use anyhow::{Result, bail};
use gatefold_input::{Format, Inputs};
use gatefold_ir::PatternShape;
use gatefold_tools::flags;
use gatefold_tools::flags::{Access, Flag, Kind};

use self::counts::{FORM, Patterns};
use self::sources::{Source, patterns};
use crate::engine::{Engine, Started, load_largest};
use crate::files::Files;
use crate::job_file::JobFile;
use crate::patterns::checking_spellings;
use crate::request::{Request, Usage};
use crate::round::Round;
use crate::state::{State, StoredForm};
use crate::stock_job::{InputOption, StockJob};

/// The table's size is one of these or a larger power of two, so that one worker serves many lists
/// of patterns.
const SMALL_TABLE: usize = 2;
const USUAL_TABLE: usize = 8;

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
        let sorted = distinct(patterns(&self.sources, request)?);
        Ok(JobFile { rows: Some(sorted.len()), ..sized(shape(&sorted)) })
    }

    fn start(&self, engine: &mut dyn Engine, request: &Request) -> Result<Option<Started>> {
        let listed = patterns(&self.sources, request)?;
        if listed.is_empty() {
            bail!(Usage("`match` needs patterns: give `-e TEXT` or `-f FILE`".to_owned()));
        }
        let sorted = distinct(listed.clone());
        let PatternShape { width, capacity } = shape(&sorted);
        let file = |capacity| Ok(sized(PatternShape { width, capacity }));
        let (job, table) = load_largest(engine, 1, capacity, file)?;
        let shape = PatternShape { width, capacity: table.capacity };
        let state = State::new(0, Patterns::new(&listed, &sorted, shape.capacity));
        let (passes, options) =
            (sorted.len().div_ceil(shape.capacity), checking_spellings(&sorted, &request.options));
        let table = move |pass| {
            Ok(shape.fill(sorted.chunks(shape.capacity).nth(pass).unwrap_or_default())?)
        };
        let files = Files::new(Inputs::list(request.inputs)?, Format::Windows(width), &options);
        let input = Box::new(files.for_passes(passes)?);
        Ok(Some(Started { input, state, round: Round { job, passes, table: Box::new(table) } }))
    }
}

/// Sorts the patterns, and keeps one copy of each.
fn distinct(mut patterns: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    patterns.sort_unstable();
    patterns.dedup();
    patterns
}

/// The room for all of the patterns, or for as many as a job can have.
fn shape(patterns: &[Vec<u8>]) -> PatternShape {
    let width = patterns.iter().map(Vec::len).max().unwrap_or(16).next_power_of_two().max(8);
    let capacity = match patterns.len() {
        1..=SMALL_TABLE => SMALL_TABLE,
        count => count.next_power_of_two().clamp(USUAL_TABLE, PatternShape::max_capacity(width)),
    };
    PatternShape { width, capacity }
}

fn sized(shape: PatternShape) -> JobFile {
    let file = JobFile::new("match", include_str!("../../../jobs/match.rs"));
    let file = file.with("WIDTH", shape.width).sliced(shape.capacity);
    JobFile { can_be_sliced: true, can_be_halved: true, ..file }
}
