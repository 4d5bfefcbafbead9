//! What runs jobs: in the clear, or as a sealed job's host.

use std::num::NonZeroUsize;
use std::path::Path;

use super::job::Flags;
use super::{Job, Rows};
use crate::cli::{ExecArgs, Parsed, ProvisionArgs};
use crate::footprint::Footprint;
use crate::options::{Backend, DEFAULT_KEY_BITS, MachineOptions, Resources};
use crate::{Error, commands};

/// Where jobs run, and how much of this computer they may use. Every machine gives the same rows.
#[derive(Clone, Debug)]
#[must_use]
pub struct Machine {
    on: Backend,
    resources: Resources,
}

impl Machine {
    /// Native code. Where there is no rustc, a much slower interpreter stands in, with a warning.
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
        let Flags { input, worker } = job.flags(inputs)?;
        Footprint::of_input(&input, &worker).check().map_err(Error::new)?;
        let ran = commands::run_clear(&input, &worker, &self.args(), None, |_| Ok(()));
        ran.and_then(|(outcome, stats, _)| Rows::new(outcome, &stats)).map_err(Error::new)
    }

    /// Runs a bundle's tasks that have no result yet in the folder `results`, as `gatefold exec`
    /// does. `identity` is the device's private key, so this process could read the job and its data.
    pub fn exec(
        &self,
        bundle: impl AsRef<Path>,
        identity: impl AsRef<Path>,
        results: impl AsRef<Path>,
    ) -> Result<(), Error> {
        let args = ExecArgs {
            bundle: bundle.as_ref().to_owned(),
            identity: Some(identity.as_ref().to_owned()),
            output: results.as_ref().to_owned(),
            machine: Parsed(self.args()),
            ..ExecArgs::default()
        };
        Footprint::of_exec(&args).check().and_then(|()| commands::exec(&args)).map_err(Error::new)
    }

    fn args(&self) -> MachineOptions {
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
    let args = ProvisionArgs { output: folder.as_ref().to_owned(), bits: DEFAULT_KEY_BITS };
    Footprint::of_folder(&args.output).check().map_err(Error::new)?;
    commands::provision(&args).map_err(Error::new)
}
