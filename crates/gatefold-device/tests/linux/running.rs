//! Registers, memory and the lock.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::{Command, Stdio};
use std::sync::mpsc;

use gatefold_device::Platform;
use gatefold_device::linux::Zynq;
use tempfile::tempdir;

use crate::kernel::MANAGER;
use crate::{Kernel, says};

const MEMORY: u32 = 0x1804_0000;

#[test]
fn only_a_fabric_that_gatefold_configured_is_opened() {
    let root = tempdir().unwrap();
    let kernel = Kernel::pynq(root.path());
    kernel.add_u_dma_buf("udmabuf0", MEMORY.into(), 1 << 20);
    says(kernel.hold().open(), &["no Gatefold design", "gatefold load"]);
    kernel.load().unwrap();
    kernel.hold().open().unwrap();
    kernel.write(&format!("{MANAGER}/state"), "write error\n");
    says(kernel.hold().open(), &["another program", "gatefold load"]);
    kernel.load().unwrap();
    kernel.count_loads(7);
    says(kernel.hold().open(), &["another program"]);
}

#[test]
fn registers_and_memory_reach_their_devices() {
    let root = tempdir().unwrap();
    let kernel = Kernel::pynq(root.path());
    kernel.add_u_dma_buf("gatefold", MEMORY.into(), 8 << 20);
    kernel.load().unwrap();
    let mut board = kernel.hold().open().unwrap();

    kernel.poke("dev/uio1", 0xffc, 0x1234_5678);
    assert_eq!(board.read(0xffc).unwrap(), 0x1234_5678);
    board.write(8, 99).unwrap();
    assert_eq!(["dev/uio0", "dev/uio1"].map(|name| kernel.peek(name, 8)), [0, 99]);
    says(board.read(0x1000), &["no register at 0x1000"]);
    says(board.write(2, 0), &["no register"]);

    let synced = |side| kernel.read(&format!("sys/class/u-dma-buf/gatefold/sync_for_{side}"));
    assert_eq!(board.memory(), MEMORY..MEMORY + (2 << 20));
    board.put(MEMORY + 0x1000, &[7; 33]).unwrap();
    assert_eq!([0x101c, 0x1020].map(|at| kernel.peek("dev/gatefold", at)), [0x0707_0707, 7]);
    assert_eq!(synced("device"), "0x0000100000000045");
    board.sync_for_device(MEMORY + 0x2000..MEMORY + 0x3000).unwrap();
    assert_eq!([synced("device"), synced("cpu")], ["0x0000200000001009", ""]);
    kernel.poke("dev/gatefold", 0x2000, u32::from_ne_bytes(*b"pair"));
    let mut bytes = [0; 3];
    board.get(MEMORY + 0x2000, &mut bytes).unwrap();
    assert_eq!((&bytes, &*synced("cpu")), (b"pai", "0x0000200000000029"));

    for address in [0, MEMORY - 1, MEMORY + (2 << 20) - 2, u32::MAX] {
        says(board.put(address, &bytes), &["not DMA memory"]);
        says(board.get(address, &mut bytes), &["not DMA memory"]);
    }
}

const RESERVED: &str = "sys/firmware/devicetree/base/reserved-memory/gatefold@10000000";

impl Kernel {
    /// Declares so many bytes at 256 MiB, of which the kernel leaves 2 MiB alone.
    fn reserve(&self, bytes: u32) {
        self.write(&format!("{RESERVED}/reg"), [1 << 28, bytes].map(u32::to_be_bytes).concat());
        self.write(&format!("{RESERVED}/no-map"), "");
        let iomem = "00000000-0fffffff : System RAM\n  00008000-001fffff : Kernel code\n\
                     10200000-1fffffff : System RAM\n";
        self.write("proc/iomem", iomem);
    }
}

#[test]
fn reserved_memory_needs_no_module() {
    let root = tempdir().unwrap();
    let kernel = Kernel::mainline(root.path());
    kernel.reserve(2 << 20);
    kernel.load().unwrap();
    let mut board = kernel.hold().open().unwrap();
    assert_eq!(board.memory(), 0x1000_0000..0x1020_0000);
    board.put(0x1000_1000, b"word").unwrap();
    assert_eq!(kernel.peek("dev/mem", 0x1000_1000).to_ne_bytes(), *b"word");
    kernel.poke("dev/mem", 0x101f_f000, u32::from_ne_bytes(*b"pair"));
    let mut bytes = [0; 4];
    board.get(0x101f_f000, &mut bytes).unwrap();
    assert_eq!(bytes, *b"pair");
}

#[test]
fn memory_that_is_not_really_reserved_is_refused() {
    let root = tempdir().unwrap();
    let kernel = Kernel::mainline(root.path());
    kernel.load().unwrap();
    kernel.reserve(4096);
    says(kernel.hold().open(), &["only 4096 bytes"]);
    kernel.reserve((2 << 20) + 1);
    says(kernel.hold().open(), &["in use by the kernel", "not in an overlay"]);
    kernel.write("proc/iomem", "00000000-00000000 : System RAM\n");
    says(kernel.hold().open(), &["cannot be checked", "sudo"]);
    fs::remove_file(kernel.path(RESERVED).join("no-map")).unwrap();
    says(kernel.hold().open(), &["needs the property `no-map`"]);
    kernel.write(&format!("{RESERVED}/reg"), [0; 16]);
    says(kernel.hold().open(), &["gatefold@10000000", "two cells"]);
}

#[test]
fn each_missing_part_says_what_to_do() {
    let root = tempdir().unwrap();
    let kernel = Kernel::pynq(root.path());
    kernel.load().unwrap();
    // A file knows none of zocl's requests, so this is as far as a test gets with that module.
    says(kernel.hold().open(), &["cannot get contiguous memory from", "dri/renderD128", "dmesg"]);
    fs::remove_dir_all(kernel.path("sys/class/drm")).unwrap();
    says(kernel.hold().open(), &["modprobe zocl", "gatefold.dts", "insmod u-dma-buf.ko"]);
    kernel.add_u_dma_buf("udmabuf0", MEMORY.into(), 4096);
    says(kernel.hold().open(), &["only 4096 bytes"]);
    kernel.add_u_dma_buf("udmabuf0", 0xffff_0000, 1 << 20);
    says(kernel.hold().open(), &["cannot use memory at 0xffff0000"]);
    fs::remove_file(kernel.path("dev/uio1")).unwrap();
    says(kernel.hold().open(), &["dev/uio1", "devtmpfs"]);
    fs::remove_dir_all(kernel.path("sys/class/uio/uio1")).unwrap();
    says(kernel.hold().open(), &["no UIO device maps 0x40000000", "of_id=generic-uio"]);
}

#[test]
fn the_lock_is_waited_for_and_dies_with_its_holder() {
    let root = tempdir().unwrap();
    let kernel = Kernel::pynq(root.path());
    drop(kernel.hold());
    let lock = fs::File::open(kernel.path("run/gatefold/lock")).unwrap();
    // Any user who could open it could keep the board from everyone.
    assert_eq!(lock.metadata().unwrap().mode() & 0o077, 0);
    lock.lock().unwrap();
    // The other process now has the only copy of that descriptor.
    let mut holder = Command::new("sleep").arg("60").stdin(Stdio::from(lock)).spawn().unwrap();
    let zynq = Zynq::at(root.path()).unwrap();
    let mut has_waited = false;
    let first = zynq.hold(|| has_waited = holder.kill().is_ok()).unwrap();
    holder.wait().unwrap();
    assert!(has_waited);

    let (tell, told) = mpsc::channel();
    std::thread::scope(|scope| {
        let second = scope.spawn(|| zynq.hold(move || tell.send(()).unwrap()).is_ok());
        told.recv().unwrap();
        assert!(!second.is_finished());
        drop(first);
        assert!(second.join().unwrap());
    });
}
