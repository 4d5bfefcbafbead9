//! The cluster that runs a job's tasks.

use serde::Serialize;

/// A Dask cluster, if there is to be one.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ClusterOptions {
    /// Its scheduler's address, or `local` for one that starts on loopback.
    pub address: Option<String>,
    /// The seconds after which a task is stopped and run again.
    pub task_timeout: Option<f64>,
}

impl ClusterOptions {
    /// Whether its workers start on this computer.
    pub fn is_local(&self) -> bool {
        self.address.as_deref() == Some("local")
    }
}
