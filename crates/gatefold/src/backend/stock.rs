//! Takes a stock job through its rounds, in the clear.

use std::rc::Rc;

use anyhow::{Context, Result};
use gatefold_ir::Contents;
use gatefold_stock::{
    Engine, Feed, Input, JobFile, Loaded, Request, Round, Sheet, Started, State, Step, Tally,
};

use super::Runner;
use crate::cli::Backend;
use crate::job::Job;
use crate::results::Results;

/// Starts a stock job, and runs it to its result.
pub fn drive(
    runner: &mut Runner,
    start: fn(&mut dyn Engine, &Request) -> Result<Started>,
    request: &Request,
) -> Result<Sheet> {
    let mut run = StockRun { runner, jobs: Vec::new() };
    let Started { mut input, mut state, mut round } = start(&mut run, request)?;
    loop {
        match run.round(&mut *input, state, round)?.finish(&|message| crate::tell(message))? {
            Step::Next(next_state, next_round) => (state, round) = (next_state, next_round),
            Step::Done(sheet) => return Ok(sheet),
        }
    }
}

struct StockRun<'r, 'a> {
    runner: &'r mut Runner<'a>,
    jobs: Vec<Rc<Job>>,
}

impl StockRun<'_, '_> {
    fn round(
        &mut self,
        input: &mut dyn Input,
        mut state: State,
        mut round: Round,
    ) -> Result<Tally> {
        let job = &self.jobs[round.job];
        let mut run = |pass, state: &mut State| {
            let (table, mut totals) = ((round.table)(pass)?, None);
            input.read(state, &mut |feed| {
                totals = Some(self.runner.run(job, &table, feed)?);
                Ok(())
            })?;
            Results::new(job, totals.context("the job was given no input")?)
        };
        // The first pass completes the state. What the others note is the same, and is dropped.
        let mut spare = state.clone();
        let first = run(0, &mut state)?;
        let mut tally = state.resume()?;
        take(&mut tally, 0, first)?;
        for pass in 1..round.passes {
            take(&mut tally, pass, run(pass, &mut spare)?)?;
        }
        Ok(tally)
    }
}

fn take(tally: &mut Tally, pass: usize, results: Results) -> Result<()> {
    let mut outcome = Ok(());
    results.for_each(&mut |key, value| {
        if outcome.is_ok() {
            outcome = tally.take(pass, key, value);
        }
    });
    outcome
}

impl Engine for StockRun<'_, '_> {
    fn load(&mut self, file: &JobFile) -> Result<Loaded> {
        let args = self.runner.args;
        let job = Job::for_driver(file, &args.job)?;
        if args.on == Backend::Sim {
            job.check_fit(&args.worker.target())?;
        }
        let loaded = Loaded { number: self.jobs.len(), table: job.compiled.job.table.clone() };
        self.jobs.push(Rc::new(job));
        Ok(loaded)
    }

    fn survey(
        &mut self,
        file: &JobFile,
        feed: Feed<'_>,
        each: &mut dyn FnMut(&[u128], &[u128]),
    ) -> Result<()> {
        let job = Rc::new(Job::for_driver(file, &self.runner.args.job)?);
        Results::new(&job, self.runner.run(&job, &Contents::new(), feed)?)?.for_each(each);
        Ok(())
    }

    fn tell(&self, message: &str) {
        crate::tell(message);
    }
}
