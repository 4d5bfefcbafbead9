//! The owner's share beside a worker: it folds together the partial results that the banks evict,
//! and maps the words that are too long for the worker.

use std::mem::take;

use anyhow::{Context, Result, ensure};
use gatefold_cpu::{Gathering, Pass, Totals};
use gatefold_device::{Counters, Entry, Register};
use gatefold_hls::Traffic;
use gatefold_ir::{MAX_PAIRS, Origin, Records, Site};

use super::Stats;
use crate::job::Job;

/// Collects the tasks of one pass over the input, in their order.
pub struct Collector<'a> {
    job: &'a Job,
    gathering: Gathering<'a>,
    stats: &'a mut Stats,
    /// The origin of the task's first byte.
    pub start: Origin,
    /// That of the task under way, if it runs in hardware.
    pub traffic: Traffic,
    long_word_bytes: u64,
    /// The position of the earliest long word that faulted, and its check.
    fault: Option<(u64, Site)>,
    mapped_by_workers: u64,
}

impl<'a> Collector<'a> {
    pub fn new(job: &'a Job, pass: Pass<'a>, stats: &'a mut Stats) -> Self {
        Collector {
            job,
            gathering: pass.gather(),
            stats,
            start: Origin::default(),
            traffic: Traffic::default(),
            long_word_bytes: 0,
            fault: None,
            mapped_by_workers: 0,
        }
    }

    pub fn take(&mut self, output: Entry<'_>) {
        if let Entry::LongWord { text, .. } = output {
            self.long_word_bytes += text.len() as u64;
        }
        match output {
            Entry::Pair { key, accumulator } => self.gathering.fold_packed(key, accumulator),
            Entry::LongWord { text, end } if self.fault.is_none_or(|(first, _)| end < first) => {
                let offset = self.start.offset.wrapping_add(end).wrapping_sub(text.len() as u64);
                let (bytes, start) = ([text, b"\0"].concat(), Origin { offset, ..self.start });
                let mut word = Records { bytes, start, ..Records::default() };
                self.fault =
                    self.gathering.map(&mut word).err().map(|site| (end, site)).or(self.fault);
            }
            Entry::LongWord { .. } => {}
        }
    }

    pub fn has_fault(&self) -> bool {
        self.fault.is_some()
    }

    /// Takes a task's trailer. The error is the earliest record's fault.
    pub fn end_task(&mut self, trailer: &Counters) -> Result<()> {
        let mut faults = Vec::from_iter(self.fault);
        if let Some(fault) = trailer.fault()? {
            let site = self.job.compiled.job.map.sites().find(|site| site.0 + 1 == fault.code);
            faults.push((fault.position, site.context("the worker reported an unknown fault")?));
        }
        if let Some((_, site)) = faults.into_iter().min() {
            return Err(self.job.compiled.fault(site, None).into());
        }
        self.mapped_by_workers =
            self.mapped_by_workers.saturating_add(trailer.get(Register::PairsMapped));
        self.traffic.long_word_bytes = take(&mut self.long_word_bytes);
        self.stats.add_trailer(trailer, take(&mut self.traffic));
        Ok(())
    }

    /// Takes a reducer's trailer. Nothing in a reducer can fault.
    pub fn end_reducer(&mut self, trailer: &Counters) -> Result<()> {
        ensure!(trailer.fault()?.is_none(), "a reducer reported a fault");
        self.stats.add_reducer(trailer, take(&mut self.traffic));
        Ok(())
    }

    pub fn finish(self) -> Result<Totals> {
        let mapped_here = self.gathering.counts().pairs_mapped;
        self.stats.add_mapped(mapped_here);
        if self.mapped_by_workers.saturating_add(mapped_here) > MAX_PAIRS {
            return Err(super::too_many_pairs());
        }
        Ok(self.gathering.finish()?)
    }
}
