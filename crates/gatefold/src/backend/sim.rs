//! Streams the input through the simulated worker, and folds what comes out.
//!
//! The host's share is what it would be beside a board: it folds together the partial results that
//! the banks evict, and maps the words that are too long for the worker.

use anyhow::{Context, Result};
use gatefold_cpu::{Folder, Program, Totals};
use gatefold_device::{Output, Register, SimOptions, Worker};
use gatefold_hls::{Design, Report};
use gatefold_input::Chunk;
use gatefold_ir::{Contents, MAX_PAIRS, Origin, Records, Site, Splitter};

use super::Stats;
use crate::cli::RunArgs;
use crate::job::Job;
use crate::progress::Bar;

/// A job's worker, which serves all of its rounds.
pub(super) struct Simulator {
    design: Design,
    worker: Worker,
    split_size: u64,
}

impl Simulator {
    pub fn new(job: &Job, args: &RunArgs, bar: &Bar) -> Result<Simulator> {
        bar.waiting_for("building the simulator");
        let (design, sources) = job.worker(&args.worker.target())?;
        if !Report::new(&design, None).fits {
            bar.tell("warning: by its estimate this worker does not fit the device; `gatefold check` says more");
        }
        let options = SimOptions { trace: args.trace.clone(), jitter_seed: args.jitter };
        let worker = Worker::simulate(&sources, design.format(), &options)?;
        Ok(Simulator { design, worker, split_size: args.split_size })
    }

    pub fn round(
        &mut self,
        job: &Job,
        table: &Contents,
        chunks: impl Iterator<Item = Chunk>,
        stats: &mut Stats,
    ) -> Result<Totals> {
        // The simulator is far slower than the interpreter, so native code would gain nothing.
        let program = Program::interpreted(&job.compiled.job);
        let folder = Folder::new(&program, job.key_has_word(), table);
        let host = Host { folder, start: Origin::default(), fault: None };
        let mapped_before = stats.pairs_mapped;
        let mut round = Round { simulator: self, job, table, host, fed: None, stats };
        let mut chunks = chunks.peekable();
        if chunks.peek().is_none() {
            round.feed(&Records::default(), 0)?;
        }
        for chunk in chunks {
            let source_bytes = chunk.source_bytes() as u64;
            match chunk.records() {
                Ok(records) => round.feed(&records, source_bytes)?,
                // A fault comes before bad input, which lies later in the stream.
                Err(bad_input) => return round.end_task().and(Err(bad_input.into())),
            }
        }
        round.end_task()?;
        let folder = round.host.folder;
        stats.pairs_mapped += folder.counts().pairs_mapped;
        if stats.pairs_mapped - mapped_before > MAX_PAIRS || folder.has_too_many_pairs() {
            return Err(super::too_many_pairs());
        }
        Ok(folder.finish())
    }
}

/// One pass over the input, cut into tasks.
struct Round<'a, 'p> {
    simulator: &'a mut Simulator,
    job: &'a Job,
    table: &'a Contents,
    host: Host<'p>,
    /// The input bytes in the task under way, if one is.
    fed: Option<u64>,
    stats: &'a mut Stats,
}

impl Round<'_, '_> {
    fn feed(&mut self, records: &Records, source_bytes: u64) -> Result<()> {
        // The worker counts origins on from a task's start, and no window may span two files.
        let ir = &self.job.compiled.job;
        let by_file = ir.wants_origin || matches!(ir.splitter, Splitter::Windows(_));
        if records.tail || by_file && records.start.input != self.host.start.input {
            self.end_task()?;
        }
        let (Simulator { design, worker, split_size }, host) =
            (&mut *self.simulator, &mut self.host);
        if self.fed.is_none() {
            host.start = records.start;
            let setup = design.setup(records.start, records.tail, self.table);
            worker.feed(&setup, &mut |output| host.take(output))?;
        }
        let seen = if self.fed.is_some() { records.repeated } else { 0 };
        worker.feed(&records.bytes[seen..], &mut |output| host.take(output))?;
        let fed = *self.fed.insert(self.fed.unwrap_or(0) + source_bytes);
        if fed >= *split_size || records.tail || worker.faulted() || host.fault.is_some() {
            self.end_task()?;
        }
        Ok(())
    }

    fn end_task(&mut self) -> Result<()> {
        if self.fed.take().is_none() {
            return Ok(());
        }
        let report = self.simulator.worker.end_task(&mut |output| self.host.take(output))?;
        if let Some(site) = self.host.earliest_fault(report.fault, &self.simulator.design)? {
            return Err(self.job.compiled.fault(site, None).into());
        }
        let (stats, counters) = (&mut *self.stats, report.counters);
        stats.records += counters.get(Register::Records);
        stats.pairs_mapped += counters.get(Register::PairsMapped);
        stats.pairs_out += counters.get(Register::PairsOut);
        stats.records_bypassed += counters.get(Register::RecordsBypassed);
        let hardware = stats.hardware.get_or_insert_default();
        hardware.cycles += report.cycles;
        hardware.tasks += 1;
        hardware.evictions += counters.get(Register::Evictions);
        for (stage, cycles) in counters.stalls() {
            *hardware.stalls.entry(stage).or_default() += cycles;
        }
        Ok(())
    }
}

struct Host<'a> {
    folder: Folder<'a>,
    /// The origin of the task's first byte.
    start: Origin,
    /// The position of the first long word that faulted, and its check.
    fault: Option<(u64, Site)>,
}

impl Host<'_> {
    fn take(&mut self, output: Output<'_>) {
        match output {
            Output::Pair { key, accumulator } => self.folder.fold_packed(key, accumulator),
            Output::LongWord { text, end } if self.fault.is_none() => {
                let offset = self.start.offset + end - text.len() as u64;
                let (bytes, start) = ([text, b"\0"].concat(), Origin { offset, ..self.start });
                let mut word = Records { bytes, start, ..Records::default() };
                self.fault = self.folder.map(&mut word).err().map(|site| (end, site));
            }
            Output::LongWord { .. } => {}
        }
    }

    fn earliest_fault(
        &self,
        in_worker: Option<gatefold_device::Fault>,
        design: &Design,
    ) -> Result<Option<Site>> {
        let mut faults = Vec::from_iter(self.fault);
        if let Some(fault) = in_worker {
            let site =
                design.fault_site(fault.code).context("the worker reported an unknown fault")?;
            faults.push((fault.position, site));
        }
        Ok(faults.into_iter().min().map(|(_, site)| site))
    }
}
