//! The cluster that runs a job's tasks.

use std::ffi::OsStr;

use gatefold_tools::flags;
use gatefold_tools::flags::{Flag, parse};
use serde::Serialize;

flags! {
    /// A Dask cluster, if there is to be one.
    #[derive(Clone, Debug, Default, Serialize)]
    pub struct ClusterOptions {
        /// Run the tasks on this Dask scheduler, or with `local` on one that starts on loopback
        pub address: Option<String> =
            Flag::parsed("--cluster", "ADDRESS", address).conflicts(&["--trace"]),
        /// Stop a task that takes longer than this, and run it again [default: only if it hangs]
        pub task_timeout: Option<f64> =
            Flag::parsed("--task-timeout", "SECONDS", super::parse_seconds).requires(&["--cluster"]),
    }
}

impl ClusterOptions {
    /// Whether its workers start on this computer.
    pub fn is_local(&self) -> bool {
        self.address.as_deref() == Some("local")
    }
}

fn address(value: &OsStr) -> Result<String, String> {
    if value.is_empty() { Err("a value is required".to_owned()) } else { parse(value) }
}
