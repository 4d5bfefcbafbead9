//! Boards, and the projects that `build --board` writes for them.

mod project;
mod writing;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use gatefold_device::linux::{Fabric, Zynq};
use gatefold_stock::StockOptions;

use crate::events;
use crate::scheme::Workers;
pub use project::{Part, Project};
pub use writing::ProjectWriter;

/// This machine, if it is a Zynq. Tests give it a /sys and a /dev of their own.
pub fn zynq() -> Result<Zynq> {
    let root = std::env::var_os("GATEFOLD_SYSROOT").map_or(PathBuf::from("/"), PathBuf::from);
    Ok(Zynq::at(&root)?)
}

pub fn lock_fabric(zynq: &Zynq) -> Result<Fabric> {
    Ok(zynq.hold(|| events::note("waiting for another process to finish with the board"))?)
}

/// Refuses a run that takes several job files in turn, as a stock job may for a side output.
pub fn require_one_design(jobs: usize, options: &StockOptions) -> Result<()> {
    let advice = options.files_written().map(|(flag, _)| format!(": leave out `{flag}`")).next();
    let advice = advice.unwrap_or_default();
    ensure!(jobs <= 1, "this run takes {jobs} designs, and a bitstream holds one{advice}");
    Ok(())
}

/// Shows each design's digest, so that an owner can compare those of `seal` and of `build`.
pub fn tell_digests(workers: &Workers) {
    for design in workers.designs() {
        events::status(format_args!("design    {}", hex::encode(design.blueprint().digest())));
    }
}
