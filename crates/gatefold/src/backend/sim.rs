//! Streams the input through the simulated worker, and folds what comes out.
//!
//! The host's share is what it would be beside a board: it folds together the partial results that
//! the banks evict, and maps the words that are too long for the worker.

use anyhow::{Context, Result};
use gatefold_cpu::{Folder, Program, Totals};
use gatefold_device::{Counters, Output, Register, SimOptions, Worker};
use gatefold_hls::{Design, Report};
use gatefold_input::Chunk;
use gatefold_ir::{MAX_PAIRS, Site};

use super::{HardwareStats, Stats};
use crate::cli::RunArgs;
use crate::job::Job;
use crate::progress::Bar;

pub(super) fn run(
    job: &Job,
    chunks: impl Iterator<Item = Chunk>,
    args: &RunArgs,
    bar: &Bar,
) -> Result<(Totals, Stats)> {
    bar.waiting_for("building the simulator");
    let (design, sources) = job.worker(&args.worker.target())?;
    if !Report::new(&design, None).fits {
        bar.tell("warning: by its estimate this worker does not fit the device; `gatefold check` says more");
    }
    let options = SimOptions { trace: args.trace.clone(), jitter_seed: args.jitter };
    let mut worker = Worker::simulate(&sources, design.format(), &options)?;
    // The simulator is far slower than the interpreter, so native code would gain nothing.
    let program = Program::interpreted(&job.compiled.job);
    let mut host = Host { folder: Folder::new(&program, job.key_has_word()), fault: None };
    let (mut counters, mut cycles, mut tasks) = (Counters::default(), 0, 0);
    bar.start_reading();
    let mut chunks = chunks.peekable();
    while tasks == 0 || chunks.peek().is_some() {
        let fed = feed_split(&mut worker, &mut host, &mut chunks, args.split_size)?;
        let report = worker.end_task(&mut |output| host.take(output))?;
        // A fault comes before bad input, which lies later in the stream.
        if let Some(site) = host.earliest_fault(report.fault, &design)? {
            return Err(job.compiled.fault(site, None).into());
        }
        fed?;
        counters += report.counters;
        cycles += report.cycles;
        tasks += 1;
    }
    let pairs_mapped = counters.get(Register::PairsMapped) + host.folder.counts().pairs_mapped;
    if pairs_mapped > MAX_PAIRS {
        return Err(super::too_many_pairs());
    }
    let (evictions, stalls) =
        (counters.get(Register::Evictions), counters.stalls().into_iter().collect());
    let stats = Stats {
        records: counters.get(Register::Records),
        pairs_mapped,
        pairs_out: counters.get(Register::PairsOut),
        records_bypassed: counters.get(Register::RecordsBypassed),
        hardware: Some(HardwareStats { cycles, setup_cycles: 0, tasks, evictions, stalls }),
        ..Stats::default()
    };
    Ok((host.folder.finish(), stats))
}

/// Feeds one task's input, up to any fault. The inner error is that of bad input.
fn feed_split(
    worker: &mut Worker,
    host: &mut Host,
    chunks: &mut impl Iterator<Item = Chunk>,
    split_size: u64,
) -> Result<Result<(), gatefold_input::Error>> {
    let mut fed = 0;
    for chunk in chunks {
        fed += chunk.source_bytes() as u64;
        match chunk.records() {
            Ok(records) => worker.feed(&records, &mut |output| host.take(output))?,
            Err(bad_input) => return Ok(Err(bad_input)),
        }
        if fed >= split_size || worker.faulted() || host.fault.is_some() {
            break;
        }
    }
    Ok(Ok(()))
}

struct Host<'a> {
    folder: Folder<'a>,
    /// The position of the first long word that faulted, and its check.
    fault: Option<(u64, Site)>,
}

impl Host<'_> {
    fn take(&mut self, output: Output<'_>) {
        match output {
            Output::Pair { key, accumulator } => self.folder.fold_packed(key, accumulator),
            Output::LongWord { text, end } if self.fault.is_none() => {
                self.fault =
                    self.folder.map(&mut [text, b"\0"].concat()).err().map(|site| (end, site));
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
