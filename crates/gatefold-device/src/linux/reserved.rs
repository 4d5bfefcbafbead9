//! Memory that the device tree reserves for Gatefold, which needs no kernel module.
//!
//! It is mapped through /dev/mem, as write-combining: writes are merged into bursts, and no cache
//! holds a copy that could go stale. A mainline kernel's other ways are worse. UIO maps memory as
//! strongly ordered, where each store waits for the last. `uio_dmem_genirq` does too, and frees its
//! memory when a killed run may still be writing it. A dma-buf heap tells no physical address, and
//! cleans the caches only for drivers inside the kernel.

use std::fs;
use std::ops::Range;

use super::system::System;
use crate::Error;

const NODES: &str = "sys/firmware/devicetree/base/reserved-memory";

/// The addresses of the node `gatefold`, if there is one and the kernel does leave them alone.
pub(super) fn find(system: &System) -> Result<Option<Range<u64>>, Error> {
    let is_ours = |name: &String| name.split('@').next() == Some("gatefold");
    let Some(name) = system.list(NODES).into_iter().find(is_ours) else { return Ok(None) };
    let refuse = |why: &str| Err(Error::Board(format!("the reserved memory `{name}` {why}")));

    let reg = fs::read(system.path(&format!("{NODES}/{name}/reg"))).unwrap_or_default();
    let (&[start, bytes], []) = reg.as_chunks() else {
        return refuse("needs a `reg` of two cells, its address and its size");
    };
    let [start, bytes] = [start, bytes].map(|cell| u64::from(u32::from_be_bytes(cell)));
    // Otherwise the kernel maps it too, with the caches on.
    if !system.has(&format!("{NODES}/{name}/no-map")) {
        return refuse("needs the property `no-map`");
    }

    // The tree also shows nodes that the kernel has not obeyed, and the fabric would overwrite
    // whatever lies there.
    let ram = system_ram(system);
    if ram.iter().all(|ram| ram.end <= 1) {
        return refuse("cannot be checked, as /proc/iomem shows no addresses; run this with sudo");
    } else if ram.iter().any(|ram| ram.start < start + bytes && start < ram.end) {
        return refuse(
            "is in use by the kernel: it must be in the tree that the board boots with, and not \
             in an overlay; see `dmesg`",
        );
    }
    Ok(Some(start..start + bytes))
}

/// The memory that the kernel uses. Only root sees its addresses, and other users see zeros.
fn system_ram(system: &System) -> Vec<Range<u64>> {
    let parse = |line: &str| {
        let (first, last) = line.strip_suffix(" : System RAM")?.trim().split_once('-')?;
        Some(u64::from_str_radix(first, 16).ok()?..u64::from_str_radix(last, 16).ok()? + 1)
    };
    system.text("proc/iomem").unwrap_or_default().lines().filter_map(parse).collect()
}
