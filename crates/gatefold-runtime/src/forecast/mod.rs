//! Predicts a run on a worker from its files to its totals, with the host's share, from a sample.
//!
//! The fabric's time comes from the planner's model, and from the pairs that the sample's own keys
//! would evict. The host's time, and that of the CPU alone, are measured on this computer.

mod sample;
mod table;

use std::fmt;
use std::hint::black_box;

use anyhow::Result;
use gatefold_cpu::{Allowance, Program, Task, Worked};
use gatefold_device::{Counters, Register, host_time};
use gatefold_hls::{Design, Traffic};
use gatefold_ir::{Arrangement, Contents, Origin};
use gatefold_tools::BuildDir;
use serde::Serialize;

use crate::backend::SplitCutter;
use crate::executor::compile_first;
use crate::job::Job;
use crate::options::Resources;
use crate::prepared::PreparedRun;
use sample::Sample;
use table::TableModel;

/// What one round of a run would take. It leaves out building, printing and any encryption.
#[derive(Serialize)]
pub struct Forecast {
    input_bytes: u64,
    sampled_bytes: u64,
    passes: usize,
    /// The share of the pairs that leave the worker, for the host to reduce.
    pairs_out_share: f64,
    cycles: u64,
    fabric_seconds: f64,
    /// The host's CPU time, to read and parse the input and to reduce what comes back.
    host_seconds: f64,
    /// The CPU time of running the job without a worker.
    cpu_seconds: f64,
    threads: usize,
    /// The wall time with the worker, as fabric and host work at the same time.
    seconds: f64,
    cpu_is_faster: bool,
}

impl Forecast {
    /// For the first round of this run, whose job has this worker in the combined scheme.
    pub(crate) fn of(mut run: PreparedRun, design: &Design, split_size: u64) -> Result<Forecast> {
        let (job, passes, table) =
            (&run.jobs[run.round.job], run.round.passes, (run.round.table)(0)?);
        let cutter = SplitCutter::new(&job.compiled, split_size);
        let sample = Sample::of(&mut run.input, &mut run.finishing, cutter)?;
        let program = compile_first(&job.compiled.job, Arrangement::Packed, &BuildDir::private()?)?;
        let (tables, worked) = follow_pairs(job, &program, &table, design, &sample)?;

        let allowance = Allowance::default();
        let gather = || job.pass(&program, &table, &allowance).gather();
        let (mut native, mut host, mut pieces) = (
            gather(),
            gather(),
            Vec::from_iter(sample.pieces.iter().map(|piece| piece.records.clone())),
        );
        let (_, native_seconds) = timed(|| pieces.iter_mut().try_for_each(|it| native.map(it)));
        let (_, host_seconds) = timed(|| {
            // The host copies each piece once, into a buffer for DMA.
            let mut buffer = Vec::new();
            pieces.iter().for_each(|piece| black_box(&mut buffer).clone_from(&piece.bytes));
            let pairs = tables.evicted.get(1..).unwrap_or_default();
            host.fold_packed_run(pairs, design.format().pair_bytes());
        });

        let input_bytes = sample.source_bytes as f64 * sample.scale;
        // Some jobs start a task with each file, and the sample shows how often that happens.
        let full_tasks = (input_bytes / split_size as f64).ceil().max(1.0);
        let cuts = sample.pieces.iter().skip(1).filter(|piece| piece.is_first).count();
        let tasks = full_tasks + cuts as f64 * sample.scale;
        let per_task = |count: u64| (count as f64 * sample.scale / tasks) as u64;
        let (pairs, mut counters) = (per_task(worked.counts.pairs_mapped), Counters::default());
        let flushed = (tables.occupied() as f64 * full_tasks / tasks) as u64;
        let pairs_out = per_task(tables.evictions()) + flushed;
        counters.set(Register::Records, per_task(worked.counts.records));
        counters.set(Register::RecordsBypassed, per_task(worked.bypassed));
        counters.set(Register::PairsMapped, pairs);
        counters.set(Register::PairsOut, pairs_out + per_task(worked.bypassed));
        let traffic = Traffic {
            input_bytes: per_task(pieces.iter().map(|piece| piece.bytes.len() as u64).sum()),
            long_word_bytes: per_task(tables.long_word_bytes),
            ..Traffic::default()
        };
        let cycles = design.prediction().cycles(traffic, &counters) as f64 * tasks * passes as f64;

        let whole = |seconds: f64| (sample.seconds + seconds) * sample.scale * passes as f64;
        let (host_seconds, cpu_seconds) = (whole(host_seconds), whole(native_seconds));
        let fabric_seconds = cycles / (design.sizing().clock_mhz() * 1e6);
        let threads = Resources::default().threads();
        let seconds = fabric_seconds.max(host_seconds / threads as f64);
        Ok(Forecast {
            input_bytes: input_bytes as u64,
            sampled_bytes: sample.source_bytes,
            passes,
            pairs_out_share: (pairs_out as f64 / pairs.max(1) as f64).min(1.0),
            cycles: cycles as u64,
            fabric_seconds,
            host_seconds,
            cpu_seconds,
            threads,
            seconds,
            cpu_is_faster: cpu_seconds / (threads as f64) < seconds,
        })
    }
}

/// Maps the sample, and passes each of its pairs through a model of the design's tables.
fn follow_pairs(
    job: &Job,
    program: &Program,
    table: &Contents,
    design: &Design,
    sample: &Sample,
) -> Result<(TableModel, Worked)> {
    let sizing = design.sizing();
    let slots = sizing.bank_entries * if sizing.private_banks { 1 } else { sizing.banks };
    let mut tables = TableModel::new(&job.compiled.job.key, design.format(), slots as usize);
    let task = Task { program, table, start: Origin::default(), threads: 1, table_bytes: None };
    let mut all = Worked::default();
    for split in sample.pieces.chunk_by(|_, next| !next.is_first) {
        tables.flush();
        let records = split.iter().map(|piece| piece.records.clone());
        let Ok(worked) = gatefold_cpu::work(&task, records, &mut tables);
        if let Some((site, _)) = worked.fault {
            return Err(job.compiled.fault(site, None).into());
        }
        all.counts = [all.counts, worked.counts].into_iter().sum();
        all.bypassed += worked.bypassed;
    }
    Ok((tables, all))
}

/// Returns the work's result, and its CPU time in seconds.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let before = host_time();
    (work(), (host_time() - before).as_secs_f64())
}

impl fmt::Display for Forecast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Forecast { fabric_seconds, host_seconds, cpu_seconds, threads, seconds, .. } = self;
        let [input, sampled] = [self.input_bytes, self.sampled_bytes].map(|it| it as f64 / 1e6);
        let (leaving, alone) = (100.0 * self.pairs_out_share, cpu_seconds / *threads as f64);
        writeln!(
            f,
            "input     {input:.3} MB; in its first {sampled:.3} MB, {leaving:.1}% of pairs leave the worker"
        )?;
        writeln!(
            f,
            "forecast  {seconds:.4} s: the fabric takes {fabric_seconds:.4} s, and this computer as its host {host_seconds:.4} CPU s"
        )?;
        let verdict = if self.cpu_is_faster { "faster" } else { "slower" };
        writeln!(
            f,
            "cpu       `--on cpu` would be {verdict} here: {alone:.4} s on {threads} threads"
        )
    }
}
