//! Runs stock jobs on the interpreter, in one process or as if each step had its own.

use std::cell::RefCell;
use std::path::PathBuf;

use anyhow::Result;
use gatefold_cpu::{Allowance, Pass, Program};
use gatefold_input::{Chunk, Options};
use gatefold_ir::{Contents, Interpreter, Job, Layout, Records};
use gatefold_lang::{Override, Source};
use gatefold_stock::{
    Datum, Engine, Feed, JOBS, JobEntry, JobFile, Loaded, Request, Sheet, Started, State, Step,
    StockOptions, TableTooLarge, Tally, load_state,
};
use gatefold_tools::Notice;
use gatefold_tools::flags::Kind;
use serde::{Deserialize, Serialize};

/// A pass, and the leaves of a key and its value.
pub type Total = (usize, Vec<u128>, Vec<u128>);

/// A state as it was saved, and the totals of the round that it waited for.
#[derive(Clone, Deserialize, Serialize)]
pub struct Saved {
    pub state: serde_json::Value,
    pub totals: Vec<Total>,
}

impl Saved {
    pub fn load(&self, jobs: &[JobEntry]) -> Result<State> {
        load_state(jobs, &serde_json::from_str(&self.state.to_string())?)
    }

    pub fn finish(&self, notify: &dyn Fn(Notice)) -> Result<Step> {
        finish(self.load(JOBS)?, &self.totals, notify)
    }
}

pub fn stored(state: &State) -> serde_json::Value {
    serde_json::to_value(state.store().unwrap()).unwrap()
}

fn finish(state: State, totals: &[Total], notify: &dyn Fn(Notice)) -> Result<Step> {
    let k = stored(&state)["job"]["kmers"]["k"].as_u64();
    let mut tally = Tally::new(state)?;
    totals.iter().try_for_each(|(pass, key, value)| tally.take(*pass, key, value))?;
    let least = tally.min_listed_count();
    let mut step = tally.finish(notify)?;
    if let (Step::Done(sheet), Some((least, k))) = (&mut step, least.zip(k)) {
        let row = |(_, kmer, count): &Total| {
            let letter = |at: u64| ['A', 'C', 'G', 'T'][(kmer[0] >> (2 * at) & 3) as usize];
            vec![Datum::Text((0..k).rev().map(letter).collect()), Datum::Int(count[0] as i128)]
        };
        let listed = totals.iter().filter(|total| total.2[0] >= u128::from(least));
        sheet.rows = Box::new(Vec::from_iter(listed.map(row)).into_iter());
    }
    Ok(step)
}

/// Sorts the words that follow a job's name into its inputs and its options.
fn parse(job: &JobEntry, words: &[String]) -> (Vec<PathBuf>, StockOptions) {
    let (mut inputs, mut options) = (Vec::new(), StockOptions::default());
    let mut words = words.iter();
    while let Some(word) = words.next() {
        match (job.flags)().into_iter().find(|flag| flag.name == word) {
            Some(flag) if flag.kind == Kind::Switch => options.push(flag, ""),
            Some(flag) => options.push(flag, words.next().unwrap()),
            None => inputs.push(word.into()),
        }
    }
    (inputs, options)
}

#[derive(Default)]
pub struct Interpreted {
    /// The most rows in a table, if there is a limit.
    pub room: Option<usize>,
    pub told: RefCell<Vec<String>>,
    /// The passes of each round so far.
    pub passes: Vec<usize>,
    pub saved: Vec<Saved>,
    pub jobs: Vec<Job>,
    /// The stock jobs, if they are not those of Gatefold's own list.
    pub list: Option<&'static [JobEntry]>,
}

impl Interpreted {
    fn list(&self) -> &'static [JobEntry] {
        self.list.unwrap_or(JOBS)
    }

    pub fn start(&mut self, words: &[String]) -> Started {
        let job = JobEntry::find(self.list(), &words[0]).unwrap();
        let (inputs, own_options) = parse(job, &words[1..]);
        let options = Options { chunk_bytes: 64, ..Options::default() };
        (job.start)(&own_options, self, &Request { inputs: &inputs, options }).unwrap().unwrap()
    }

    /// Reads the input for every pass, and keeps the state in memory.
    pub fn in_one_go(&mut self, Started { mut input, mut state, mut round }: Started) -> Sheet {
        loop {
            let mut totals = Vec::new();
            for pass in 0..round.passes {
                let (job, table) = (&self.jobs[round.job], (round.table)(pass).unwrap());
                let mut take = |feed: Feed| {
                    totals.extend(run(job, pass, &table, &records(feed)));
                    Ok(())
                };
                input.read(&mut state, &mut take).unwrap();
            }
            self.passes.push(round.passes);
            match finish(state, &totals, &|message| self.notify(message)).unwrap() {
                Step::Next(next_state, next_round) => (state, round) = (next_state, next_round),
                Step::Done(sheet) => return sheet,
            }
        }
    }

    /// Reads the input once, calls `after_reading`, and keeps the state only as JSON.
    pub fn in_steps(&mut self, started: Started, after_reading: impl FnOnce()) -> Sheet {
        let (Started { mut input, mut state, mut round }, mut kept) = (started, Vec::new());
        let mut take = |feed: Feed| {
            kept = records(feed);
            Ok(())
        };
        input.read(&mut state, &mut take).unwrap();
        drop(input);
        after_reading();
        loop {
            let job = &self.jobs[round.job];
            let totals = (0..round.passes)
                .flat_map(|pass| run(job, pass, &(round.table)(pass).unwrap(), &kept));
            let saved = Saved { state: stored(&state), totals: totals.collect() };
            let loaded = saved.load(self.list()).unwrap();
            let step = finish(loaded, &saved.totals, &|message| self.notify(message)).unwrap();
            self.passes.push(round.passes);
            self.saved.push(saved);
            match step {
                Step::Next(next_state, next_round) => (state, round) = (next_state, next_round),
                Step::Done(sheet) => return sheet,
            }
        }
    }
}

impl Engine for Interpreted {
    fn load(&mut self, file: &JobFile) -> Result<Loaded> {
        let job = compile(file);
        if let Some((fits, table)) = self.room.zip(job.tables.first())
            && table.capacity > fits
        {
            return Err(TableTooLarge { fits }.into());
        }
        let loaded = Loaded { number: self.jobs.len(), table: job.tables.first().cloned() };
        self.jobs.push(job);
        Ok(loaded)
    }

    fn run_prepass(
        &mut self,
        file: &JobFile,
        feed: Feed<'_>,
        each: &mut dyn FnMut(&[u128], &[u128]),
    ) -> Result<()> {
        for (_, key, value) in run(&compile(file), 0, &Contents::new(), &records(feed)) {
            each(&key, &value);
        }
        Ok(())
    }

    fn notify(&self, notice: Notice) {
        self.told.borrow_mut().push(notice.to_string());
    }
}

fn compile(file: &JobFile) -> Job {
    let defines =
        file.defines.iter().map(|(name, value)| format!("{name}={value}").parse().unwrap());
    let defines: Vec<Override> = defines.collect();
    gatefold_lang::compile(Source::new(file.name, file.source), &defines).unwrap().job
}

fn records(feed: Feed) -> Vec<Records> {
    feed.chunks.map(|chunk| chunk.records().unwrap()).collect()
}

fn run(job: &Job, pass: usize, table: &Contents, records: &[Records]) -> Vec<Total> {
    let (program, chunks) = (Program::interpreted(job), records.iter().cloned().map(Chunk::from));
    let run = Pass { program: &program, key: &[], table, allowance: &Allowance::default() };
    let (totals, _) = run.run(chunks, Chunk::records).unwrap();
    let (key, accumulator) = (Layout::native(&job.key), Layout::native(&job.accumulator));
    let mut finalize = Interpreter::new(&job.finalize);
    let mut total = |entry: &[u8]| {
        let leaves: Vec<u128> = accumulator.read(&entry[key.bytes..]).collect();
        (pass, key.read(entry).collect(), finalize.call(&leaves).unwrap().to_vec())
    };
    totals
        .batches()
        .flat_map(|batch| Vec::from_iter(batch.unwrap().entries().map(&mut total)))
        .collect()
}
