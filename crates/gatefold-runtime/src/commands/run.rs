//! Runs a job from its input to its results, in the clear or sealed.

use anyhow::Result;
use gatefold_results::Heading;
use gatefold_seal::{Identity, NewBundle};
use gatefold_tools::PrivateFolder;

use super::RunPlan;
use crate::backend::Runner;
use crate::build_cache::BuildCaching;
use crate::machine::Machine;
use crate::options::{DEFAULT_KEY_BITS, Usage};
use crate::placement::Placement;
use crate::prepared::PreparedRun;
use crate::rounds::{Finished, RunFiles, run_from_bundle, run_in_memory};
use crate::sealed::{self, Host};

impl RunPlan {
    /// Carries the plan out. If the result's columns are known beforehand, it gives them to
    /// `check_columns` before it reads any input, so that a bad `--sort` fails fast.
    ///
    /// `deliver` gets the results while a run on a cluster can still be resumed, in case it fails.
    pub fn run<T>(
        &self,
        check_columns: impl FnOnce(&[Heading]) -> Result<(), Usage>,
        deliver: impl FnOnce(Finished) -> Result<T>,
    ) -> Result<T> {
        let check = |run: &PreparedRun| run.headings().as_deref().map_or(Ok(()), check_columns);
        if self.cluster.address.is_some() {
            return super::run_on_cluster::run(self, check, deliver);
        }
        let machine = Machine::open(&self.machine)?;
        if let Some(project) = &machine.project {
            project.require_whole_job()?;
            project.check_keys(self.sealed, self.identity.as_deref())?;
        }
        if self.sealed {
            return deliver(self.run_sealed(machine, check)?);
        }
        let placement = Placement::new(machine.reach(), self.workload.worker.target(false)?)?;
        let mut runner = Runner::new(machine, placement.clone(), self.workload.split_size());
        let prepared = PreparedRun::new(&self.workload, &placement, &mut runner)?;
        check(&prepared)?;
        deliver(run_in_memory(prepared, runner)?)
    }

    /// Plays the owner and the host in turn, through the same files as they would.
    fn run_sealed(
        &self,
        machine: Machine,
        check: impl FnOnce(&PreparedRun) -> Result<(), Usage>,
    ) -> Result<Finished> {
        let (identity, caching) = match (&machine.project, &self.identity) {
            (Some(_), _) => (None, BuildCaching::Off),
            (None, Some(path)) => (Some(Identity::read(path)?), BuildCaching::PerIdentity),
            (None, None) => (Some(Identity::generate(DEFAULT_KEY_BITS)?), BuildCaching::Off),
        };
        let (reach, resources) = (machine.reach(), &self.machine.resources);
        let mut host = Host::new(machine, identity.as_ref(), caching)?;
        let folder = PrivateFolder::new()?;
        let files = RunFiles::new(folder.path(), folder.path());
        let bundle =
            NewBundle::new(&files.bundle, &files.key, Vec::from_iter(host.recipient.clone()))?;
        let (_, profile) = sealed::seal(&self.workload, resources, reach, bundle, check)?;
        let mut finished =
            run_from_bundle(&files, resources.allowance(), profile, |_, bundle, results| {
                host.run(bundle, &bundle.manifest.tasks, results)
            })?;
        host.cycles.into_iter().for_each(|cycles| finished.stats.set_cycles(cycles));
        Ok(finished)
    }
}
