//! Where a job runs, and how much of this computer it may use.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use gatefold_cpu::{Allowance, Memory};
use gatefold_device::{BurstFault, InjectedFault, SimOptions};
use gatefold_tools::choices;
use serde::Serialize;

use super::Usage;

/// More threads than this would only cost memory.
const MOST_THREADS: usize = 1024;

choices! {
    /// What runs a job's tasks.
    pub enum Backend {
        /// Native code
        Cpu = "cpu",
        /// The worker's RTL, under Verilator
        Sim = "sim",
        /// The design that `load` put into this Zynq
        Board = "board",
    }
}

/// The back end and its settings.
#[derive(Clone, Debug, Default, Serialize)]
pub struct MachineOptions {
    /// The back end, if one was chosen. Otherwise it is the CPU, or on a cluster any that is there.
    pub on: Option<Backend>,
    /// How much of this computer may be used.
    pub resources: Resources,
    /// Whether the reference interpreter takes the place of native code.
    pub interpret: bool,
    /// The file for a simulation's waveform.
    #[serde(serialize_with = "super::serialize_paths")]
    pub trace: Option<PathBuf>,
    /// A project of `build --board` to simulate.
    #[serde(serialize_with = "super::serialize_paths")]
    pub project: Option<PathBuf>,
    /// The seed of a simulation's random idle cycles and back-pressure.
    pub jitter: Option<u64>,
    /// The numbers of the read bursts that the simulated memory fails.
    pub bus_errors: Vec<u64>,
}

impl MachineOptions {
    /// The reference interpreter, on the CPU.
    pub fn interpreter() -> MachineOptions {
        MachineOptions { interpret: true, ..MachineOptions::default() }
    }

    /// This board, or else the simulation of that project.
    pub fn built(on: Backend, project: &Path) -> MachineOptions {
        let project = (on == Backend::Sim).then(|| project.to_owned());
        MachineOptions { on: Some(on), project, ..MachineOptions::default() }
    }

    /// The back end for tasks that run in this process.
    pub fn backend(&self) -> Backend {
        self.on.unwrap_or(Backend::Cpu)
    }

    /// What the simulator needs of them.
    pub fn sim_options(&self) -> SimOptions {
        let fault = |&burst: &u64| InjectedFault::Read(burst, BurstFault::SlaveError);
        let faults = self.bus_errors.iter().map(fault).collect();
        SimOptions { trace: self.trace.clone(), jitter_seed: self.jitter, faults }
    }

    /// Refuses settings that do not apply to the back end, or that would expose a sealed job.
    pub fn check(&self, sealed: bool) -> Result<(), Usage> {
        let is_simulated = self.backend() == Backend::Sim;
        let complaint = if sealed && self.trace.is_some() {
            "`--trace` is refused for a sealed job, as a waveform would hold its keys and data"
        } else if !is_simulated && (self.trace.is_some() || self.jitter.is_some()) {
            "`--trace` and `--jitter` need `--on sim`"
        } else if !is_simulated && !self.bus_errors.is_empty() {
            "`--bus-error` needs `--on sim`"
        } else {
            return Ok(());
        };
        Err(Usage(complaint.to_owned()))
    }
}

/// Limits on threads and memory.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Resources {
    /// CPU threads. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
    /// Bytes of memory for keys and their totals.
    pub memory: Option<u64>,
}

impl Resources {
    /// How many threads to use.
    pub fn threads(&self) -> usize {
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        threads.map_or(1, NonZeroUsize::get).min(MOST_THREADS)
    }

    /// The same limits, for the CPU back end.
    pub fn allowance(&self) -> Allowance {
        let memory = |bytes| Memory::new(usize::try_from(bytes).unwrap_or(usize::MAX));
        Allowance { threads: self.threads(), memory: self.memory.map(memory).unwrap_or_default() }
    }
}
