//! Turns the results of tasks into totals: it reduces the partial results of each key, maps the
//! words and rows that a worker passed through, and reports the earliest fault.

use std::mem::take;

use anyhow::{Context, Result, ensure};
use gatefold_cpu::{Gathering, Pass, Totals};
use gatefold_device::{Entry, Fault, Register, StreamFormat};
use gatefold_hls::Traffic;
use gatefold_ir::text::{END, TextRows};
use gatefold_ir::{MAX_PAIRS, Origin, Records, Site, Splitter};

use super::Stats;
use super::profile::Timings;
use crate::executor::Report;
use crate::job::Job;

/// Passed rows are mapped together once they have about this many bytes.
const PASSED_BYTES: usize = 256 << 10;

/// Collects the tasks of one pass over the input, in their order.
pub struct Collector<'a> {
    job: &'a Job,
    gathering: Gathering<'a>,
    stats: &'a mut Stats,
    /// Those of the job's hardware, if its design is known here.
    timings: Option<&'a mut Timings>,
    /// Where in the input the current split starts.
    start: Origin,
    long_word_bytes: u64,
    /// The passed rows that are not yet mapped, and the number of each in its task.
    passed: (Vec<u8>, Vec<u64>),
    /// How many rows the current task has at least, by the numbers of its passed rows.
    rows_seen: u64,
    /// The size of a pair in the workers' output.
    pair_bytes: usize,
    /// Whether the whole pass starts again if a device has a fault.
    pub can_restart: bool,
    /// The position of the earliest long word or passed row that faulted, and the check that it failed.
    fault: Option<(u64, Site)>,
    mapped_by_tasks: u64,
}

impl<'a> Collector<'a> {
    pub fn new(
        job: &'a Job,
        pass: Pass<'a>,
        format: StreamFormat,
        stats: &'a mut Stats,
        timings: Option<&'a mut Timings>,
    ) -> Self {
        Collector {
            job,
            gathering: pass.gather(),
            stats,
            timings,
            start: Origin::default(),
            long_word_bytes: 0,
            passed: Default::default(),
            rows_seen: 0,
            pair_bytes: format.pair_bytes(),
            can_restart: false,
            fault: None,
            mapped_by_tasks: 0,
        }
    }

    pub fn begin_split(&mut self, start: Origin) {
        self.start = start;
    }

    pub fn take(&mut self, entry: Entry<'_>) {
        match entry {
            Entry::Pair { key, accumulator } => self.gathering.fold_packed(key, accumulator),
            // The first byte of each is its tag.
            Entry::Pairs(run) => self.gathering.fold_packed_run(&run[1..], self.pair_bytes),
            Entry::LongWord { text, end } => {
                self.long_word_bytes += text.len() as u64;
                match self.job.compiled.job.splitter {
                    Splitter::TextRows(_) => self.take_row(text, end - text.len() as u64),
                    _ => self.map_long_word(text, end),
                }
            }
        }
    }

    fn take_row(&mut self, text: &[u8], number: u64) {
        self.rows_seen = self.rows_seen.max(number + 1);
        // A row beyond any origin is left out here, and `end_split` refuses its task.
        if !self.can_be_origin(number) {
            return;
        }
        let (bytes, numbers) = &mut self.passed;
        bytes.extend_from_slice(text);
        bytes.push(END);
        numbers.push(number);
        if bytes.len() >= PASSED_BYTES {
            self.map_passed_rows();
        }
    }

    fn can_be_origin(&self, row: u64) -> bool {
        u128::from(self.start.row) + u128::from(row) <= Origin::LEAVES[1].mask()
    }

    fn map_passed_rows(&mut self) {
        let (bytes, numbers) = take(&mut self.passed);
        let rows = Vec::from_iter(numbers.into_iter().zip(TextRows::rows(&bytes)));
        if let Err((site, row)) = self.gathering.map_passed(&rows, self.start) {
            self.fault = self.fault.into_iter().chain([(row, site)]).min();
        }
    }

    fn map_long_word(&mut self, text: &[u8], end: u64) {
        if self.fault.is_none_or(|(first, _)| end < first) {
            let offset = self.start.offset.wrapping_add(end).wrapping_sub(text.len() as u64);
            let (bytes, start) = ([text, b"\0"].concat(), Origin { offset, ..self.start });
            if let Err(site) =
                self.gathering.map(&mut Records { bytes, start, ..Records::default() })
            {
                self.fault = Some((end, site));
            }
        }
    }

    /// Ends a task on a split. The error is the fault of the earliest record.
    pub fn end_split(&mut self, report: &Report, traffic: Traffic) -> Result<()> {
        self.map_passed_rows();
        let mut faults = Vec::from_iter(self.fault);
        if let Some(fault) = Fault::of(&report.trailer)? {
            let site = self.job.compiled.job.map.sites().find(|site| site.0 + 1 == fault.code);
            faults.push((fault.position, site.context("the worker reported an unknown fault")?));
        }
        if let Some((_, site)) = faults.into_iter().min() {
            return Err(self.job.compiled.fault(site, None).into());
        }
        let rows = take(&mut self.rows_seen);
        ensure!(
            rows <= report.trailer.get(Register::Records) && self.can_be_origin(rows),
            "the worker passed on a row that its task does not have"
        );
        let mapped = report.trailer.get(Register::PairsMapped);
        self.mapped_by_tasks = self.mapped_by_tasks.saturating_add(mapped);
        let traffic = Traffic { long_word_bytes: take(&mut self.long_word_bytes), ..traffic };
        self.stats.add_split(report, self.timings.as_deref_mut(), traffic);
        Ok(())
    }

    /// Ends a reducer's task, in which nothing can fault.
    pub fn end_reducer(&mut self, report: &Report, traffic: Traffic) -> Result<()> {
        ensure!(Fault::of(&report.trailer)?.is_none(), "a reducer reported a fault");
        ensure!(self.rows_seen == 0, "a reducer passed on a row");
        self.stats.add_reducer(report, self.timings.as_deref(), traffic);
        Ok(())
    }

    pub fn finish(mut self) -> Result<Totals> {
        let mapped_here = self.gathering.counts().pairs_mapped;
        self.stats.pairs_mapped = self.stats.pairs_mapped.saturating_add(mapped_here);
        ensure!(
            self.mapped_by_tasks.saturating_add(mapped_here) <= MAX_PAIRS,
            super::TOO_MANY_PAIRS
        );
        Ok(self.gathering.finish()?)
    }
}
