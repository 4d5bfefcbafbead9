//! Turns the results of tasks into totals: it reduces the partial results of each key, maps the
//! words that were too long for a worker, and reports the earliest fault.

use std::mem::take;

use anyhow::{Context, Result, ensure};
use gatefold_cpu::{Gathering, Pass, Totals};
use gatefold_device::{Entry, Fault, Register, StreamFormat};
use gatefold_hls::Traffic;
use gatefold_ir::{MAX_PAIRS, Origin, Records, Site};

use super::Stats;
use super::profile::Timings;
use crate::executor::Report;
use crate::job::Job;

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
    /// The size of a pair in the workers' output.
    pair_bytes: usize,
    /// Whether the whole pass starts again if a device has a fault.
    pub can_restart: bool,
    /// The position of the earliest long word that faulted, and the check that it failed.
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
            Entry::LongWord { text, end } => self.map_long_word(text, end),
        }
    }

    fn map_long_word(&mut self, text: &[u8], end: u64) {
        self.long_word_bytes += text.len() as u64;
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
        let mut faults = Vec::from_iter(self.fault);
        if let Some(fault) = Fault::of(&report.trailer)? {
            let site = self.job.compiled.job.map.sites().find(|site| site.0 + 1 == fault.code);
            faults.push((fault.position, site.context("the worker reported an unknown fault")?));
        }
        if let Some((_, site)) = faults.into_iter().min() {
            return Err(self.job.compiled.fault(site, None).into());
        }
        let mapped = report.trailer.get(Register::PairsMapped);
        self.mapped_by_tasks = self.mapped_by_tasks.saturating_add(mapped);
        let traffic = Traffic { long_word_bytes: take(&mut self.long_word_bytes), ..traffic };
        self.stats.add_split(report, self.timings.as_deref_mut(), traffic);
        Ok(())
    }

    /// Ends a reducer's task, in which nothing can fault.
    pub fn end_reducer(&mut self, report: &Report, traffic: Traffic) -> Result<()> {
        ensure!(Fault::of(&report.trailer)?.is_none(), "a reducer reported a fault");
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
