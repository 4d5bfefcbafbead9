//! A run that is ready to start, whoever runs its rounds: its jobs, its input, and how totals are finished.

mod finishing;

use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Result, bail};
use gatefold_eda::Report;
use gatefold_hls::{Design, Error, Target};
use gatefold_input::{Chunk, Inputs, Options};
use gatefold_ir::{Contents, Records};
use gatefold_lang::VerdictCache;
use gatefold_results::{Heading, Results};
use gatefold_stock::{
    Engine, Feed, Files, JobFile, Loaded, Ranking, Request, Round, Started, TableTooLarge,
};
use gatefold_tools::Notice;

use crate::backend::Runner;
use crate::job::{self, Job};
use crate::options::{JobOptions, Resources};
use crate::placement::{Placement, Reach};
use crate::verdicts::Verdicts;
use crate::workload::Workload;
use crate::{board, events, tables};
pub use finishing::{Ending, Finishing, Outcome, Plain};

/// A run that is ready for its first round.
pub struct PreparedRun {
    /// Every job that a round may name.
    pub jobs: Vec<Rc<Job>>,
    pub input: Input,
    /// What turns a round's totals into results. It is complete once the input has been read.
    pub finishing: Finishing,
    pub round: Round,
}

pub enum Input {
    Files(Box<Files>),
    Stock(Box<dyn gatefold_stock::Input>),
    /// Made up by a self-test.
    Made(Vec<Records>),
}

/// The jobs that a run on these inputs would load, if its inputs shape them. Otherwise none.
pub fn jobs_for(args: &JobOptions, inputs: &[PathBuf], chip: &Target) -> Result<Vec<Rc<Job>>> {
    let Some(stock) = job::stock(args)?.filter(|_| !inputs.is_empty()) else {
        return Ok(Vec::new());
    };
    let runner = &mut Runner::on_cpu(&Resources::default(), u64::MAX);
    let mut loader = Loader { args, chip: Some(chip), runner, jobs: Vec::new() };
    let request = Request { inputs, options: args.reading.for_readers() };
    (stock.start)(&args.stock, &mut loader, &request)?;
    Ok(loader.jobs)
}

impl PreparedRun {
    /// Compiles the job and opens its input. `runner` runs a stock job's prepasses.
    pub fn new(workload: &Workload, placement: &Placement, runner: &mut Runner) -> Result<Self> {
        let Workload { job: args, inputs, tables: files, compiled, .. } = workload;
        let stock = job::stock(args)?;
        tables::refuse_for_stock(args, files)?;
        let mut options = args.reading.for_readers();
        options.chunk_bytes = workload.split_size().min(options.chunk_bytes as u64) as usize;
        options.threads = runner.allowance.threads;
        let request = Request { inputs, options };
        if let Some(stock) = stock {
            let mut loader = Loader { args, chip: placement.chip(), runner, jobs: Vec::new() };
            let started =
                match ((stock.start)(&args.stock, &mut loader, &request), &placement.reach) {
                    (Err(error), Reach::Anywhere) if error.is::<TableTooLarge>() => {
                        Err(error.context("this needs `--on cpu`"))
                    }
                    (started, _) => started,
                }?;
            if let Some(Started { input, state, round }) = started {
                if let Reach::Project(_) = placement.reach {
                    board::require_one_design(loader.jobs.len(), &args.stock)?;
                }
                let (input, finishing) = (Input::Stock(input), Finishing::Stock(state));
                return Ok(PreparedRun { jobs: loader.jobs, input, finishing, round });
            }
        }
        let verdicts = (!placement.target.sealed).then_some(&Verdicts as &dyn VerdictCache);
        let job = match compiled {
            Some(compiled) => Job::clone(compiled),
            None => Job::without_input(args, verdicts)?.0,
        };

        request.check_extra_inputs(files.iter().map(|file| &*file.path))?;
        let (job, table, codes) =
            tables::fill(job, files, &request.options, &placement.reach, verdicts)?;
        // The size of a sealed input must not tell its host which rows the job asks for.
        let map = (!placement.target.sealed).then(|| job.compiled.job.map.clone().into());
        let mut options =
            Options { origins: job.compiled.needs_true_origins(), map, ..request.options };
        if let Some(shape) = job.compiled.job.splitter.patterns() {
            let patterns = Vec::from_iter(shape.read(&table).iter().map(|it| it.bytes.clone()));
            options = gatefold_stock::checking_spellings(&patterns, &options);
        }
        let input = Input::Files(Box::new(Files::new(
            Inputs::list(inputs)?,
            job.input_format(codes),
            &options,
        )));
        Ok(PreparedRun::plain(Rc::new(job), table, input, stock.and_then(|stock| stock.ranking)))
    }

    /// A run of one pass, whose totals are its result.
    pub fn plain(
        job: Rc<Job>,
        mut table: Contents,
        input: Input,
        ranking: Option<Ranking>,
    ) -> Self {
        let has_long_words = job.compiled.job.may_pass_records();
        let for_long_words = if has_long_words { table.clone() } else { Contents::new() };
        let finishing = Finishing::Plain(Plain { ranking, input_bytes: 0, table: for_long_words });
        let round =
            Round { job: 0, passes: 1, table: Box::new(move |_| Ok(std::mem::take(&mut table))) };
        PreparedRun { jobs: vec![job], input, finishing, round }
    }

    /// The columns of its results, unless a stock job makes them at the end.
    pub fn headings(&self) -> Option<Vec<Heading>> {
        let columns = self.jobs[0].compiled.schema.printed().map(Heading::of_column);
        matches!(self.finishing, Finishing::Plain(_)).then(|| columns.collect())
    }
}

impl Input {
    /// Gives `take` all of the records, and notes in `finishing` what reading them showed.
    pub fn read(
        &mut self,
        finishing: &mut Finishing,
        take: &mut dyn FnMut(Feed<'_>) -> Result<()>,
    ) -> Result<()> {
        match (self, finishing) {
            (Input::Stock(input), Finishing::Stock(state)) => input.read(state, take),
            (Input::Files(files), Finishing::Plain(plain)) => {
                let progress = files.feed(take)?;
                plain.input_bytes = progress.input_bytes();
                progress.notes().into_iter().for_each(events::notify);
                Ok(())
            }
            (Input::Made(pieces), _) => {
                let chunks = &mut pieces.drain(..).map(Chunk::from);
                take(Feed { chunks, progress: None, is_repeatable: false })
            }
            _ => unreachable!("an input and its finishing are of one kind"),
        }
    }
}

/// Compiles and runs the job files that a stock job asks for while it starts.
struct Loader<'a> {
    args: &'a JobOptions,
    chip: Option<&'a Target>,
    runner: &'a mut Runner,
    jobs: Vec<Rc<Job>>,
}

impl Engine for Loader<'_> {
    fn load(&mut self, file: &JobFile) -> Result<Loaded> {
        let job = Job::for_driver(file, self.args)?;
        if let Some(fits) = self.chip.and_then(|chip| smaller_table(&job, file, chip)) {
            bail!(TableTooLarge { fits });
        }
        let loaded =
            Loaded { number: self.jobs.len(), table: job.compiled.job.tables.first().cloned() };
        self.jobs.push(Rc::new(job));
        Ok(loaded)
    }

    fn run_prepass(
        &mut self,
        file: &JobFile,
        feed: Feed<'_>,
        each: &mut dyn FnMut(&[u128], &[u128]),
    ) -> Result<()> {
        let job = Rc::new(Job::for_driver(file, self.args)?);
        let totals = self.runner.run_prepass(&job, feed)?;
        Results::new(&job.compiled, totals)?.for_each(|key, value| {
            each(key, value);
            Ok(())
        })
    }

    fn notify(&self, notice: Notice) {
        events::notify(notice);
    }
}

/// The capacity to try next, if the job's table is too large for the chip.
pub(crate) fn smaller_table(job: &Job, file: &JobFile, chip: &Target) -> Option<usize> {
    let half = Some(job.compiled.job.tables.first()?.capacity / 2)
        .filter(|&half| half > 0 && file.can_be_halved);
    match Design::new(&job.compiled.job, &job.name, chip) {
        Ok(design) => half.filter(|_| !Report::new(&design, None).fits),
        Err(Error::TableTooLarge { fits }) => Some(fits),
        Err(Error::TooLarge { .. }) => half,
        Err(_) => None,
    }
}
