//! Memory for DMA. The fabric's HP ports bypass the CPU's caches, so either a kernel module cleans
//! and invalidates them on request, or the memory is mapped without them.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use super::mapping::{Mapping, PAGE_BYTES, barrier};
use super::system::System;
use super::{reserved, zocl};
use crate::Error;

/// As much as the driver uses.
pub(super) const MOST_BYTES: usize = 2 << 20;
const LEAST_BYTES: usize = 32 << 10;
/// The size of a cache line, at both levels.
const LINE_BYTES: usize = 32;

/// Where it comes from.
pub(super) enum Source {
    /// The module u-dma-buf, with the buffer's name.
    UDmaBuf(&'static str),
    /// The device tree's reserved memory, with its addresses. Any kernel can give this.
    Reserved(Range<u64>),
    /// PYNQ's module, with the name of its render node.
    Zocl(String),
}

/// Why memory passes between the CPU and the device.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Handover {
    ToRead,
    ToWrite,
    Written,
}

enum Caches {
    UDmaBuf { for_cpu: File, for_device: File },
    Zocl(zocl::Buffer),
    Bypassed,
}

pub(super) struct Memory {
    pub addresses: Range<u32>,
    pub mapping: Mapping,
    caches: Caches,
}

impl Source {
    pub fn find(system: &System) -> Result<Source, Error> {
        // The overlay makes the first, and the module's own parameter the second.
        let exists = |name: &&str| system.has(&format!("sys/class/u-dma-buf/{name}"));
        let is_zocl = |name: &String| {
            let driver = system.path(&format!("sys/class/drm/{name}/device/driver")).read_link();
            name.starts_with("renderD") && driver.is_ok_and(|driver| driver.ends_with("zocl-drm"))
        };
        let zocl = || system.list("sys/class/drm").into_iter().find(is_zocl).map(Source::Zocl);
        if let Some(name) = ["gatefold", "udmabuf0"].into_iter().find(exists) {
            return Ok(Source::UDmaBuf(name));
        }
        reserved::find(system)?.map(Source::Reserved).or_else(zocl).ok_or_else(|| {
            Error::Board(format!(
                "the kernel gives no memory for DMA: on a PYNQ image run `sudo modprobe zocl`; \
                 elsewhere reserve some in the device tree, as the project's gatefold.dts shows, \
                 or build u-dma-buf and run `sudo insmod u-dma-buf.ko udmabuf0={MOST_BYTES}`"
            ))
        })
    }

    pub fn node(&self) -> String {
        match self {
            Source::UDmaBuf(name) => format!("dev/{name}"),
            Source::Reserved(_) => "dev/mem".to_owned(),
            Source::Zocl(name) => format!("dev/dri/{name}"),
        }
    }
}

impl Memory {
    pub fn open(system: &System) -> Result<Memory, Error> {
        let source = Source::find(system)?;
        let node = source.node();
        let (caches, mapping, start, bytes) = match source {
            Source::UDmaBuf(name) => {
                let own = |attribute| format!("sys/class/u-dma-buf/{name}/{attribute}");
                let size = system.number(&own("size"))?;
                let bytes = usable_bytes(&format!("u-dma-buf's `{name}`"), size)?;
                let mapping = Mapping::new(&system.open(&node)?, 0, bytes)
                    .map_err(system.failure("map", &node))?;
                let caches = Caches::UDmaBuf {
                    for_cpu: system.attribute(&own("sync_for_cpu"))?,
                    for_device: system.attribute(&own("sync_for_device"))?,
                };
                (caches, mapping, system.number(&own("phys_addr"))?, bytes)
            }
            Source::Reserved(Range { start, end }) => {
                let bytes = usable_bytes("the reserved memory `gatefold`", end - start)?;
                (Caches::Bypassed, system.map_physical(start, bytes)?, start, bytes)
            }
            Source::Zocl(_) => {
                let (buffer, mapping, start) =
                    zocl::Buffer::new(system.open(&node)?, MOST_BYTES)
                        .map_err(system.failure("get contiguous memory from", &node))?;
                (Caches::Zocl(buffer), mapping, start, MOST_BYTES)
            }
        };
        let addresses = u32::try_from(start).ok().and_then(|start| {
            let end = start.checked_add(bytes as u32)?;
            (start as usize).is_multiple_of(PAGE_BYTES).then_some(start..end)
        });
        let beyond = || Error::Board(format!("the fabric cannot use memory at {start:#x}"));
        Ok(Memory { addresses: addresses.ok_or_else(beyond)?, mapping, caches })
    }

    /// Where in the mapping these bytes lie.
    pub fn place(&self, address: u32, bytes: usize) -> Result<Range<usize>, Error> {
        let Range { start, end } = self.addresses;
        if !(start..=end).contains(&address) || bytes > (end - address) as usize {
            return Err(Error::Board(format!("{bytes} bytes at {address:#x} are not DMA memory")));
        }
        let offset = (address - start) as usize;
        Ok(offset..offset + bytes)
    }

    pub fn hand_over(&self, place: Range<usize>, why: Handover) -> Result<(), Error> {
        if place.is_empty() {
            return Ok(());
        }
        // No line stays dirty between calls, so neighbours in a line come to no harm.
        let lines = place.start - place.start % LINE_BYTES..place.end.next_multiple_of(LINE_BYTES);
        let done = match &self.caches {
            Caches::Bypassed => {
                barrier();
                Ok(())
            }
            Caches::Zocl(buffer) => buffer.synchronise(lines, why == Handover::Written),
            Caches::UDmaBuf { for_cpu, .. } if why == Handover::Written => ask(for_cpu, lines, why),
            Caches::UDmaBuf { for_device, .. } => ask(for_device, lines, why),
        };
        done.map_err(|cause| Error::Board(format!("cannot synchronise the caches: {cause}")))
    }
}

/// How much to use of a buffer of this size.
fn usable_bytes(buffer: &str, size: u64) -> Result<usize, Error> {
    let size = size.min(MOST_BYTES as u64) as usize;
    if size < LEAST_BYTES {
        return Err(Error::Board(format!("{buffer} has only {size} bytes; give it {MOST_BYTES}")));
    }
    Ok(size - size % PAGE_BYTES)
}

/// u-dma-buf takes the offset, the size and the direction as one number, whose lowest bit is set.
fn ask(attribute: &File, lines: Range<usize>, why: Handover) -> io::Result<()> {
    let direction = if why == Handover::ToRead { 1 } else { 2 };
    let command = format!("0x{:08x}{:08x}", lines.start, lines.len() | direction << 2 | 1);
    attribute.write_all_at(command.as_bytes(), 0)
}
