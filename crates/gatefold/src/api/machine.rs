//! What runs jobs: in the clear, or as a sealed job's host.

use std::num::NonZeroUsize;
use std::path::Path;

use gatefold_runtime::options::{Backend, MachineOptions, Resources};
use gatefold_runtime::{ExecPlan, Finished, Footprint, ProvisionPlan, RunPlan};

use super::{Job, Rows};
use crate::Error;

/// Where jobs run, and how much of this computer they may use. Every machine gives the same rows.
#[derive(Clone, Debug)]
#[must_use]
pub struct Machine {
    on: Backend,
    resources: Resources,
}

impl Machine {
    /// This computer. A job starts in the interpreter, and a long run turns to native code if there is rustc.
    pub fn cpu() -> Machine {
        Machine { on: Backend::Cpu, resources: Resources::default() }
    }

    /// The job's FPGA worker, simulated by Verilator.
    pub fn sim() -> Machine {
        Machine { on: Backend::Sim, ..Machine::cpu() }
    }

    /// Uses this many threads. The default, 0, is one for each core.
    pub fn threads(mut self, threads: usize) -> Machine {
        self.resources.threads = NonZeroUsize::new(threads);
        self
    }

    /// Keeps keys and their totals within this many bytes, as `--memory` does.
    pub fn memory(mut self, bytes: u64) -> Machine {
        self.resources.memory = Some(bytes.max(1));
        self
    }

    /// Runs a job in the clear, as `gatefold run` does. An input is a file, a folder, or `-` for
    /// standard input.
    pub fn run(
        &self,
        job: &Job,
        inputs: impl IntoIterator<Item: AsRef<Path>>,
    ) -> Result<Rows, Error> {
        let (workload, machine) = (job.with_inputs(inputs)?, self.options());
        let plan = RunPlan { workload, machine, ..RunPlan::default() };
        Footprint::of(&plan).check().map_err(Error::new)?;
        let rows = |Finished { outcome, stats, .. }| Rows::new(outcome, &stats);
        plan.run(|_| Ok(()), rows).map_err(Error::new)
    }

    /// Runs a bundle's tasks that have no result yet in the folder `results`, as `gatefold exec`
    /// does. `identity` is the device's private key, so this process could read the job and its data.
    pub fn exec(
        &self,
        bundle: impl AsRef<Path>,
        identity: impl AsRef<Path>,
        results: impl AsRef<Path>,
    ) -> Result<(), Error> {
        let plan = ExecPlan {
            bundle: bundle.as_ref().to_owned(),
            identity: Some(identity.as_ref().to_owned()),
            results: results.as_ref().to_owned(),
            machine: self.options(),
            ..ExecPlan::default()
        };
        Footprint::of(&plan).check().and_then(|()| plan.exec()).map(drop).map_err(Error::new)
    }

    fn options(&self) -> MachineOptions {
        super::keep_chunks();
        MachineOptions {
            on: Some(self.on),
            resources: self.resources.clone(),
            ..Default::default()
        }
    }
}

/// Makes a device's identity, as `gatefold provision` does: the private `identity.key` and the
/// public `identity.pub`, in this folder. It never overwrites one.
pub fn provision(folder: impl AsRef<Path>) -> Result<(), Error> {
    let plan = ProvisionPlan { folder: folder.as_ref().to_owned(), bits: None };
    Footprint::of(&plan).check().and_then(|()| plan.provision()).map_err(Error::new)
}
