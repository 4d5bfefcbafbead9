//! All that a run is asked to do, as one typed value.

use std::path::PathBuf;

use anyhow::Result;
use gatefold_seal::sha256;
use gatefold_tools::flags;
use gatefold_tools::flags::{Access, Flag, Group};
use serde::Serialize;

use crate::job;
use crate::options::{ClusterOptions, MachineOptions, serialize_paths};
use crate::workload::Workload;

flags! {
    /// What to compute, and where. How the results are shown is no part of it.
    #[derive(Clone, Default, Serialize)]
    pub struct RunPlan {
        /// The job and its input.
        pub workload: Workload = Group(None),
        /// The back end.
        pub machine: MachineOptions = Group(None),
        /// Seal, exec and open in one go
        pub sealed: bool = Flag::switch("--sealed"),
        /// The device's private key for --sealed [default: a new one]
        #[serde(serialize_with = "serialize_paths")]
        pub identity: Option<PathBuf> =
            Flag::path("--identity", "FILE", Access::Read).requires(&["--sealed"]),
        /// The cluster, if the tasks do not run in this process.
        pub cluster: ClusterOptions = Group(Some("Cluster")),
        /// With --sealed: the public keys of the cluster's devices that may run the job
        #[serde(serialize_with = "serialize_paths")]
        pub recipients: Vec<PathBuf> = Flag::path("--to", "PUB", Access::Read)
            .many()
            .requires(&["--sealed", "--cluster"])
            .under("Cluster"),
        /// Keep the tasks and their results in this folder, which the workers share
        #[serde(serialize_with = "serialize_paths")]
        pub work_dir: Option<PathBuf> =
            Flag::path("--work-dir", "DIR", Access::Create).requires(&["--cluster"]).under("Cluster"),
    }
}

impl RunPlan {
    /// Refuses options that do not suit the job or the back end.
    pub fn check(&self) -> Result<()> {
        job::stock(&self.workload.job)?;
        Ok(self.machine.check(self.sealed)?)
    }

    /// Two plans have the same digest if a run of one can resume a run of the other. So it leaves out
    /// the scheduler's address, the timeout and the limit on memory, which change no task or result.
    pub(super) fn digest(&self) -> Result<[u8; 32]> {
        let mut fixed = RunPlan { cluster: ClusterOptions::default(), ..self.clone() };
        fixed.machine.resources.memory = None;
        Ok(sha256(&serde_json::to_vec(&(fixed, self.cluster.is_local()))?))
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
            |plan| plan.workload.split_size = Some(1),
            |plan| plan.workload.job.reading.tables.header = Some(false),
            |plan| plan.workload.inputs.push(OsStr::from_bytes(b"\xff").into()),
        ];
        assert!(significant.into_iter().all(|change| digest_after(change) != unchanged));
    }
}
