//! Where a job runs, and how much of this computer it may use.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use gatefold_cpu::{Allowance, Memory};
use gatefold_device::{BurstFault, InjectedFault, SimOptions};
use gatefold_tools::flags::{Access, Flag, Group};
use gatefold_tools::{choices, flags};
use serde::Serialize;

use super::{Usage, parse_size};

/// More threads than this would only cost memory.
const MAX_THREADS: usize = 1024;
const SIMULATION: &str = "Simulation";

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

flags! {
    /// The back end and its settings.
    #[derive(Clone, Debug, Default, Serialize)]
    pub struct MachineOptions {
        /// Where to run
        pub on: Option<Backend> = Flag::choice("--on", "ON").default("cpu"),
        /// How much of this computer may be used.
        pub resources: Resources = Group(None),
        /// Interpret the job, and never compile it with rustc
        pub interpret: bool = Flag::switch("--interpret"),
        /// Write the simulation's waveform to this file, as VCD; never of a sealed job
        #[serde(serialize_with = "super::serialize_paths")]
        pub trace: Option<PathBuf> = Flag::path("--trace", "FILE", Access::Replace).under(SIMULATION),
        /// Simulate this project of `build --board`, as its board would run it
        #[serde(serialize_with = "super::serialize_paths")]
        pub project: Option<PathBuf> =
            Flag::path("--project", "DIR", Access::ReadProject).under(SIMULATION),
        /// Add random idle cycles and back-pressure to the simulation
        pub jitter: Option<u64> = Flag::new("--jitter", "SEED").under(SIMULATION),
        /// Make the simulated memory fail the read burst of this number, to try the driver's recovery
        pub bus_errors: Vec<u64> = Flag::new("--bus-error", "BURST").under(SIMULATION),
    }
}

impl MachineOptions {
    /// The back end for tasks that run in this process. On a cluster, no `--on` means any that is there.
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

flags! {
    /// Limits on threads and memory.
    #[derive(Clone, Debug, Default, Serialize)]
    pub struct Resources {
        /// CPU threads [default: one for each core]
        pub threads: Option<NonZeroUsize> = Flag::new("--threads", "N"),
        /// Memory for keys; beyond it they go to disk, or `exec` evicts them [default: 1G]
        pub memory: Option<u64> = Flag::parsed("--memory", "SIZE", parse_size),
    }
}

impl Resources {
    /// How many threads to use.
    pub fn threads(&self) -> usize {
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        threads.map_or(1, NonZeroUsize::get).min(MAX_THREADS)
    }

    /// The same limits, for the CPU back end.
    pub fn allowance(&self) -> Allowance {
        let memory = |bytes| Memory::new(usize::try_from(bytes).unwrap_or(usize::MAX));
        Allowance { threads: self.threads(), memory: self.memory.map(memory).unwrap_or_default() }
    }
}
