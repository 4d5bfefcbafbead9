//! All that a run is asked to do, as one typed value.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gatefold_seal::sha256;
use serde::Serialize;

use crate::backend::{Profile, Stats};
use crate::footprint::Footprint;
use crate::job;
use crate::options::{ClusterOptions, MachineOptions, serialize_paths};
use crate::prepared::Outcome;
use crate::workload::Workload;

/// What to compute, and where. How the results are shown is no part of it.
#[derive(Clone, Default, Serialize)]
pub struct RunPlan {
    /// The job and its input.
    pub workload: Workload,
    /// The back end.
    pub machine: MachineOptions,
    /// The devices' keys, if the run is sealed.
    pub sealing: Option<Sealing>,
    /// The cluster, if the tasks do not run in this process.
    pub cluster: ClusterOptions,
    /// A folder that the cluster's workers share, for the tasks and their results.
    #[serde(serialize_with = "serialize_paths")]
    pub work_dir: Option<PathBuf>,
}

/// The devices that a run is sealed to.
#[derive(Clone, Serialize)]
pub struct Sealing {
    /// The private key of a device on this computer. Without one, a new key is made if needed.
    #[serde(serialize_with = "serialize_paths")]
    pub identity: Option<PathBuf>,
    /// The public keys of a cluster's devices.
    #[serde(serialize_with = "serialize_paths")]
    pub recipients: Vec<PathBuf>,
}

/// What a run that has succeeded gives.
pub struct Finished {
    /// Its results.
    pub outcome: Outcome,
    /// Its counts.
    pub stats: Stats,
    /// Its workers, and what they did.
    pub profile: Profile,
}

impl RunPlan {
    /// Refuses options that do not suit the job or the back end.
    pub fn check(&self) -> Result<()> {
        job::stock(&self.workload.input.job)?;
        Ok(self.machine.check(self.sealing.is_some())?)
    }

    /// The paths that the run itself reads and writes.
    pub fn footprint(&self) -> Footprint {
        let mut footprint = self.workload.footprint();
        footprint.read("--identity", self.identity());
        footprint.read("--to", self.recipients());
        footprint.add_machine(&self.machine);
        footprint.create("--work-dir", self.work_dir.as_ref());
        footprint
    }

    /// Two plans have the same digest if a run of one can resume a run of the other. So it leaves out
    /// the scheduler's address, the timeout and the limit on memory, which change no task or result.
    pub(super) fn digest(&self) -> Result<[u8; 32]> {
        let mut fixed = RunPlan { cluster: ClusterOptions::default(), ..self.clone() };
        fixed.machine.resources.memory = None;
        Ok(sha256(&serde_json::to_vec(&(fixed, self.cluster.is_local()))?))
    }

    pub(super) fn identity(&self) -> Option<&Path> {
        self.sealing.as_ref()?.identity.as_deref()
    }

    pub(super) fn recipients(&self) -> &[PathBuf] {
        self.sealing.as_ref().map_or(&[], |sealing| &sealing.recipients)
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    use super::*;

    fn digest_after(change: fn(&mut RunPlan)) -> [u8; 32] {
        let mut plan = RunPlan::default();
        plan.cluster.address = Some("tcp://first:8786".to_owned());
        change(&mut plan);
        plan.digest().unwrap()
    }

    #[test]
    fn the_digest_changes_only_with_what_could_change_a_task() {
        let unchanged = digest_after(|_| {});
        let harmless: [fn(&mut RunPlan); 3] = [
            |plan| plan.cluster.address = Some("tcp://second:8786".to_owned()),
            |plan| plan.cluster.task_timeout = Some(5.0),
            |plan| plan.machine.resources.memory = Some(1 << 20),
        ];
        assert!(harmless.into_iter().all(|change| digest_after(change) == unchanged));
        let significant: [fn(&mut RunPlan); 4] = [
            |plan| plan.cluster.address = Some("local".to_owned()),
            |plan| plan.workload.input.split_size = 1,
            |plan| plan.workload.input.job.tables.header = Some(false),
            |plan| plan.workload.input.inputs.push(OsStr::from_bytes(b"\xff").into()),
        ];
        assert!(significant.into_iter().all(|change| digest_after(change) != unchanged));
    }
}
