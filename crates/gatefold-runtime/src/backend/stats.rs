//! The back ends' part of `--stats`, summed over all rounds.

use std::collections::BTreeMap;

use gatefold_cpu::Counts;
use gatefold_device::Register;
use gatefold_eda::Run;
use gatefold_format::v1::notes;
use gatefold_format::{Stored, stored};
use gatefold_hls::{Prediction, Traffic};
use serde::{Deserialize, Serialize};

use super::profile::Timings;
use crate::executor::Report;

/// The counts of a run.
#[derive(Clone, Default, Serialize)]
pub struct Stats {
    pub(crate) records: u64,
    pub(crate) pairs_mapped: u64,
    pairs_out: u64,
    records_bypassed: u64,
    #[serde(flatten)]
    hardware: Option<Hardware>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cluster: Option<serde_json::Value>,
}

#[derive(Clone, Default, Serialize)]
struct Hardware {
    #[serde(flatten)]
    cycles: Cycles,
    /// Only `run` can predict them, as a job key file holds no sizes.
    #[serde(skip_serializing_if = "Option::is_none")]
    predicted_cycles: Option<u64>,
    tasks: u64,
    evictions: u64,
    stalls: BTreeMap<String, u64>,
}

/// How long hardware took.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Cycles {
    pub(crate) cycles: u64,
    /// The cycles for unwrapping keys and loading designs, which only the driver knows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) setup_cycles: Option<u64>,
    /// The reducers' share of `cycles`, in the separate scheme.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reducer_cycles: Option<u64>,
}

stored!(struct Stats as notes::Stats {
    records, pairs_mapped, pairs_out, records_bypassed, hardware,
} unstored { cluster });

impl Stored for Hardware {
    type Format = notes::HardwareStats;

    fn to_stored(&self) -> notes::HardwareStats {
        let Hardware { cycles, predicted_cycles, tasks, evictions, stalls } = self.clone();
        let Cycles { cycles, setup_cycles, reducer_cycles } = cycles;
        notes::HardwareStats {
            cycles,
            setup_cycles,
            reducer_cycles,
            predicted_cycles,
            tasks,
            evictions,
            stalls,
        }
    }

    fn from_stored(stored: notes::HardwareStats) -> Hardware {
        let notes::HardwareStats { cycles, setup_cycles, reducer_cycles, .. } = stored;
        let notes::HardwareStats { predicted_cycles, tasks, evictions, stalls, .. } = stored;
        let cycles = Cycles { cycles, setup_cycles, reducer_cycles };
        Hardware { cycles, predicted_cycles, tasks, evictions, stalls }
    }
}

impl Cycles {
    pub(crate) fn plus(self, other: Cycles) -> Cycles {
        let sum = |a: Option<u64>, b| a.into_iter().chain(b).reduce(u64::saturating_add);
        Cycles {
            cycles: self.cycles.saturating_add(other.cycles),
            setup_cycles: sum(self.setup_cycles, other.setup_cycles),
            reducer_cycles: sum(self.reducer_cycles, other.reducer_cycles),
        }
    }

    pub(crate) fn add_setup(&mut self, cycles: u64) {
        add(self.setup_cycles.get_or_insert(0), cycles);
    }

    pub(crate) fn add_task(&mut self, cycles: u64, is_reducer: bool) {
        add(&mut self.cycles, cycles);
        if is_reducer {
            add(self.reducer_cycles.get_or_insert(0), cycles);
        }
    }
}

impl Stats {
    /// Whether this process itself drove hardware. Only a driver knows the cycles for setting up.
    pub fn drove_hardware(&self) -> bool {
        let hardware = self.hardware.as_ref().filter(|_| self.cluster.is_none());
        hardware.is_some_and(|hardware| hardware.cycles.setup_cycles.is_some())
    }

    /// How many tasks have run in hardware.
    pub(super) fn tasks(&self) -> u64 {
        self.hardware.as_ref().map_or(0, |hardware| hardware.tasks)
    }

    pub(super) fn add_counts(&mut self, counts: Counts, keys: u64) {
        add(&mut self.records, counts.records);
        add(&mut self.pairs_mapped, counts.pairs_mapped);
        add(&mut self.pairs_out, keys);
    }

    /// Adds a task on a split.
    pub(super) fn add_split(
        &mut self,
        report: &Report,
        timings: Option<&mut Timings>,
        traffic: Traffic,
    ) {
        let trailer = &report.trailer;
        add(&mut self.records, trailer.get(Register::Records));
        add(&mut self.pairs_mapped, trailer.get(Register::PairsMapped));
        add(&mut self.pairs_out, trailer.get(Register::PairsOut));
        add(&mut self.records_bypassed, trailer.get(Register::RecordsBypassed));
        let Some(hardware) = self.add_hardware_task(report, false) else { return };
        add(&mut hardware.evictions, trailer.get(Register::Evictions));
        for (stage, cycles) in trailer.stalls() {
            add(hardware.stalls.entry(stage.to_owned()).or_default(), cycles);
        }
        if let Some(timings) = timings {
            hardware.predict(&timings.predictions[0], report, traffic);
            timings.measured += Run { tasks: 1, counters: trailer.clone() };
        }
    }

    /// Adds a reducer's task. Its records are pairs, which have been counted already.
    pub(super) fn add_reducer(
        &mut self,
        report: &Report,
        timings: Option<&Timings>,
        traffic: Traffic,
    ) {
        if let Some(hardware) = self.add_hardware_task(report, true)
            && let Some(prediction) = timings.and_then(|timings| timings.predictions.get(1))
        {
            hardware.predict(prediction, report, traffic);
        }
    }

    /// Counts a task and its cycles, unless the CPU ran it.
    fn add_hardware_task(&mut self, report: &Report, is_reducer: bool) -> Option<&mut Hardware> {
        let own_cycles = Some(report.trailer.get(Register::Cycles)).filter(|&cycles| cycles > 0)?;
        let hardware = self.hardware.get_or_insert_default();
        add(&mut hardware.tasks, 1);
        hardware.cycles.add_task(report.cycles.unwrap_or(own_cycles), is_reducer);
        if report.cycles.is_some() {
            // The device is driven from here, so it is clear, and has no key or design to load.
            hardware.cycles.add_setup(0);
        }
        Some(hardware)
    }

    /// Takes the driver's count in place of the worker's own, which leaves out waiting for memory
    /// at the start and the end of a task.
    pub(crate) fn set_cycles(&mut self, cycles: Cycles) {
        self.hardware.get_or_insert_default().cycles = cycles;
    }
}

impl Hardware {
    fn predict(&mut self, speed: &Prediction, report: &Report, traffic: Traffic) {
        add(self.predicted_cycles.get_or_insert(0), speed.cycles(traffic, &report.trailer));
    }
}

/// Counts come from key files and results, which may hold any number.
fn add(total: &mut u64, count: u64) {
    *total = total.saturating_add(count);
}
