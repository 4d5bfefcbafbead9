//! What a run counted, and which part of the worker limited it.

use std::ops::AddAssign;

use gatefold_format::{Counters, Register};
use gatefold_hls::{Design, SETUP_BYTES, Shape, frame_cycles};
use serde::Serialize;

/// A stall in fewer of the cycles than this limits nothing.
pub(super) const NOTABLE: f64 = 0.1;

/// The trailers of one design's tasks, added up.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// How many there were.
    pub tasks: u64,
    /// Their sums.
    pub counters: Counters,
}

/// What can take a run's cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Limit {
    Bus,
    Table,
    Input,
    Split,
    Map,
    Shuffle,
    Reduce,
    Merge,
    Output,
    Flush,
}

impl AddAssign for Run {
    fn add_assign(&mut self, other: Run) {
        self.tasks += other.tasks;
        self.counters += other.counters;
    }
}

impl Run {
    /// The cycles that the worker counted.
    pub fn cycles(&self) -> u64 {
        self.counters.get(Register::Cycles)
    }

    /// The cycles that something took. No register counts the bus's or the table's, so for those
    /// it is the least that the sizes allow.
    pub(super) fn spent(&self, shape: &Shape, on: Limit) -> u64 {
        let count = |register| self.counters.get(register);
        match on {
            Limit::Bus => {
                count(Register::Records) * shape.lane_bytes() as u64 / u64::from(shape.bus_bits / 8)
            }
            Limit::Table => self.tasks * (shape.features.table.bytes / SETUP_BYTES) as u64,
            Limit::Input => count(Register::StallInput),
            Limit::Split => count(Register::StallSplit),
            Limit::Map => count(Register::StallMap),
            Limit::Shuffle => count(Register::StallShuffle),
            Limit::Reduce => count(Register::StallReduce),
            Limit::Merge => count(Register::StallMerge),
            Limit::Output => count(Register::StallOutput),
            Limit::Flush => count(Register::StallFlush),
        }
    }

    pub(super) fn share(&self, shape: &Shape, of: Limit) -> f64 {
        self.spent(shape, of) as f64 / self.cycles().max(1) as f64
    }

    /// Finds where the stream lost most cycles, and follows that stall to where it began.
    pub(super) fn bottleneck(&self, design: &Design) -> Limit {
        use Limit::{Bus, Flush, Input, Map, Merge, Output, Reduce, Shuffle, Split, Table};
        let shape = design.shape();
        let share = |limit| self.share(shape, limit);
        let streaming = 1.0 - share(Flush) - share(Table);
        if streaming <= 0.5 && share(Input) < share(Flush).max(share(Table)) {
            return if share(Table) > share(Flush) { Table } else { Flush };
        }
        // The flush stalls the merge and the output, and a table stalls a bus wider than the setup.
        let lost = |limit| match limit {
            Merge | Output => share(limit) - share(Flush),
            Split => {
                let taken = SETUP_BYTES as f64 / f64::from(shape.bus_bits / 8);
                share(Split) - share(Table) * (1.0 - taken)
            }
            _ => share(limit),
        };
        // A shuffle's queues hide the banks' stalls until they fill. Private banks stop the lanes.
        let banks: &[Limit] =
            if shape.features.private_banks { &[Reduce, Merge] } else { &[Shuffle] };
        let felt = [Input, Split, Map].iter().chain(banks).copied();
        let mut limit = felt.max_by(|&a, &b| lost(a).total_cmp(&lost(b))).unwrap_or(Bus);
        // A `map` that shares its multipliers also waits for its turn when it has time to spare.
        if lost(limit) < NOTABLE || share(Bus) > (1.0 - NOTABLE) * streaming {
            return Bus;
        }
        // An opener gives a frame in a burst, which stalls the core even if that is the faster. But
        // a slower core would wait only for each task's first frame.
        let first_frames = self.tasks as f64 * frame_cycles(design.sizing().open_units);
        if shape.features.sealed && share(Input) - first_frames / self.cycles() as f64 >= NOTABLE {
            return Input;
        }
        let has_long_words = self.counters.get(Register::RecordsBypassed) > 0;
        loop {
            let causes: &[Limit] = match limit {
                Shuffle => &[Merge, Reduce],
                Merge => &[Output],
                Split if has_long_words => &[Output],
                _ => &[],
            };
            match causes.iter().find(|&&cause| lost(cause) >= lost(limit) / 2.0) {
                Some(&cause) => limit = cause,
                None => return limit,
            }
        }
    }
}
