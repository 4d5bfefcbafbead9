//! Contiguous memory from `zocl`, the module with which a PYNQ image serves `pynq.allocate`.
//!
//! The requests are those of XRT's `zynq_ioctl.h`, which are the same from 2020.2 to 2024.1.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use super::mapping::Mapping;

/// With bank 0, which is the CPU's own memory.
const CACHEABLE: u32 = 1 << 24;

/// The argument of the driver's request with this number. It holds no pointer.
trait Request: Sized {
    const NUMBER: u32;
    /// `DRM_IOWR`: read and written, its size, the letter of DRM, and the driver's own numbers.
    const CODE: u32 =
        3 << 30 | (size_of::<Self>() as u32) << 16 | (b'd' as u32) << 8 | (0x40 + Self::NUMBER);

    fn ask(mut self, device: &File) -> io::Result<Self> {
        // SAFETY: the code tells the kernel the size of the argument, and it touches no more.
        match unsafe { libc::ioctl(device.as_raw_fd(), Self::CODE as _, &raw mut self) } {
            0.. => Ok(self),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

#[repr(C)]
struct Create {
    size: u64,
    handle: u32,
    flags: u32,
}

#[repr(C)]
struct Map {
    handle: u32,
    padding: u32,
    offset: u64,
}

#[repr(C)]
struct Synchronise {
    handle: u32,
    from_device: u32,
    offset: u64,
    size: u64,
}

#[repr(C)]
struct Describe {
    handle: u32,
    flags: u32,
    size: u64,
    address: u64,
}

impl Request for Create {
    const NUMBER: u32 = 0;
}

impl Request for Map {
    const NUMBER: u32 = 3;
}

impl Request for Synchronise {
    const NUMBER: u32 = 4;
}

impl Request for Describe {
    const NUMBER: u32 = 5;
}

/// It is freed when its device is closed.
pub(super) struct Buffer {
    device: File,
    handle: u32,
    _keeper: Child,
}

impl Buffer {
    /// Returns its mapping and its bus address too.
    pub fn new(device: File, bytes: usize) -> io::Result<(Buffer, Mapping, u64)> {
        let handle =
            Create { size: bytes as u64, handle: 0, flags: CACHEABLE }.ask(&device)?.handle;
        let address = Describe { handle, flags: 0, size: 0, address: 0 }.ask(&device)?.address;
        let offset = Map { handle, padding: 0, offset: 0 }.ask(&device)?.offset;
        let mapping = Mapping::new(&device, offset, bytes)?;
        let keeper = keep_open(&device).map_err(|cause| {
            io::Error::other(format!("/bin/sh, which would guard it, cannot start: {cause}"))
        })?;
        Ok((Buffer { _keeper: keeper, device, handle }, mapping, address))
    }

    /// Cleans the CPU's caches there, or else invalidates them.
    pub fn synchronise(&self, place: Range<usize>, from_device: bool) -> io::Result<()> {
        let (handle, offset, size) = (self.handle, place.start as u64, place.len() as u64);
        let request = Synchronise { handle, from_device: from_device.into(), offset, size };
        request.ask(&self.device).map(drop)
    }
}

/// If this process is killed, the fabric still finishes the buffers that it was given, and would
/// write into pages that the kernel has reused. So another process holds the device until two
/// seconds after the returned pipe closes.
///
/// That process ignores every request to end. systemd sends one to all of a service's processes at
/// once, whatever their process group, and then waits far longer than two seconds for them.
fn keep_open(device: &File) -> io::Result<Child> {
    let mut keeper = Command::new("/bin/sh");
    keeper.args(["-c", "read -r line; exec sleep 2"]).process_group(0).current_dir("/");
    // With our PATH, the shell might not find `sleep`, and would end at once.
    keeper.env_clear();
    keeper.stdin(Stdio::piped()).stdout(device.try_clone()?).stderr(Stdio::null());
    let ignore_requests = || {
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGABRT] {
            // SAFETY: ignoring a signal installs no handler.
            unsafe { libc::signal(signal, libc::SIG_IGN) };
        }
        Ok(())
    };
    // SAFETY: the closure calls only `signal`, which is safe between `fork` and `exec`.
    unsafe { keeper.pre_exec(ignore_requests) }.spawn()
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::os::fd::OwnedFd;
    use std::time::{Duration, Instant};

    use super::*;

    #[test]
    fn requests_have_the_codes_of_the_drivers_header() {
        let codes = [Create::CODE, Map::CODE, Synchronise::CODE, Describe::CODE];
        assert_eq!(codes, [0xc010_6440, 0xc010_6443, 0xc018_6444, 0xc018_6445]);
    }

    #[test]
    fn the_device_outlives_a_stopped_service_and_is_then_closed() {
        let (mut kernel, device) = io::pipe().unwrap();
        let holder = keep_open(&File::from(OwnedFd::from(device))).unwrap();
        let environment = std::fs::read(format!("/proc/{}/environ", holder.id())).unwrap();
        assert_eq!(environment, b"", "a PATH could hide `sleep` from it");
        let died = Instant::now();
        for signal in [libc::SIGTERM, libc::SIGHUP] {
            // SAFETY: the call touches no memory, and the process is this test's own child.
            assert_eq!(unsafe { libc::kill(holder.id() as i32, signal) }, 0);
        }
        drop(holder);
        assert_eq!(kernel.read(&mut [0]).unwrap(), 0);
        assert!(died.elapsed() >= Duration::from_secs(2));
    }
}
