//! Configuring the fabric.

use std::fs;
use std::process::Command;

use gatefold_device::linux::{Bitstream, Setup, Zynq};
use gatefold_tools::Tool;
use tempfile::tempdir;

use crate::bitstreams::encrypted_file;
use crate::kernel::{MANAGER, OVERLAY, SLCR};
use crate::{Kernel, bit_file, says};

#[test]
fn another_machine_is_left_alone() {
    let root = tempdir().unwrap();
    says(Zynq::at(root.path()), &["not a Zynq-7000", "--on sim"]);
    let kernel = Kernel::mainline(root.path());
    assert_eq!(Zynq::at(root.path()).unwrap().chip, "xc7z020");
    kernel.write("sys/bus/soc/devices/soc0/soc_id", "0x11\n");
    assert_eq!(Zynq::at(root.path()).unwrap().chip, "xc7z045");
    kernel.write("sys/bus/soc/devices/soc0/family", "Freescale i.MX\n");
    says(Zynq::at(root.path()), &["not a Zynq-7000"]);
}

#[test]
fn a_pynq_image_takes_swapped_words_and_no_overlay() {
    let root = tempdir().unwrap();
    let kernel = Kernel::pynq(root.path());
    let (clock, image) = kernel.configure(&bit_file("7z020clg400", 1), 100_000_000);
    assert_eq!(clock.unwrap(), 100_000_000);
    assert_eq!(image.unwrap()[48..], *b"\x66\x55\x99\xaa\0\0\0\x20\x01\x80\0\x30\x0d\0\0\0");
    assert_eq!(kernel.read(&format!("{MANAGER}/flags")), "0");
    assert_eq!(fs::read(kernel.hold().kept().unwrap().join("note")).unwrap(), b"kept");
    for gone in [OVERLAY, "lib/firmware/gatefold.bin", "run/gatefold/gatefold.bin"] {
        assert!(kernel.path(gone).symlink_metadata().is_err(), "{gone}");
    }

    let (clock, image) = kernel.configure(&encrypted_file(), 100_000_000);
    assert_eq!((clock.is_ok(), image), (true, Some(encrypted_file())));
    assert_eq!(kernel.read(&format!("{MANAGER}/flags")), "4");
}

#[test]
fn the_clock_runs_and_is_never_too_fast() {
    let root = tempdir().unwrap();
    let (kernel, file) = (Kernel::pynq(root.path()), bit_file("7z020clg400", 1));
    for (asked, divisors, found) in [
        (100_000_000, 0x0010_0a00, 100_000_000),
        (150_000_000, 0x0010_0700, 142_857_142),
        (10_000_000, 0x0020_3200, 10_000_000),
    ] {
        assert_eq!(kernel.configure(&file, asked).0.unwrap(), found);
        assert_eq!([0x170, 0x178].map(|at| kernel.peek("dev/mem", SLCR + at)), [divisors, 0]);
    }
    says(kernel.configure(&file, 1000).0, &["1000 Hz cannot be made"]);
    fs::remove_file(kernel.path("dev/mem")).unwrap();
    says(kernel.load(), &["dev/mem", "CONFIG_DEVMEM"]);
}

/// As much of a Zynq's tree as the overlay touches.
const BASE_TREE: &str = "/dts-v1/; / {
    #address-cells = <1>; #size-cells = <1>;
    fpga_full: fpga-region { #address-cells = <1>; #size-cells = <1>; ranges; };
    intc: interrupt-controller { phandle = <7>; interrupt-controller; #interrupt-cells = <3>; };
};";

#[test]
fn another_kernel_gets_an_overlay_that_fits_its_tree() {
    for (file, is_encrypted) in [(bit_file("7z020clg484", 1), false), (encrypted_file(), true)] {
        let root = tempdir().unwrap();
        let kernel = Kernel::mainline(root.path());
        assert_eq!(kernel.configure(&file, 100_000_000).0.unwrap(), 99_999_999);
        kernel.write("base.dts", BASE_TREE);
        let run = |tool: &str, arguments: &str| {
            let mut command = Command::new(Tool::DTC.find().unwrap().with_file_name(tool));
            gatefold_tools::run(command.current_dir(&root).args(arguments.split(' '))).unwrap()
        };
        run("dtc", "-@ -o base.dtb base.dts");
        run("fdtoverlay", &format!("-i base.dtb -o all.dtb {OVERLAY}"));
        let get = |what: &str| run("fdtget", &format!("all.dtb /fpga-region{what}"));
        assert_eq!(get(" firmware-name"), "gatefold.bin\n");
        assert_eq!(get(" -p").contains("encrypted-fpga-config"), is_encrypted);
        let uio = ["reg", "interrupt-parent", "interrupts"].map(|p| get(&format!("/gatefold {p}")));
        assert_eq!(uio, ["1073741824 4096\n", "7\n", "0 29 4\n"]);
        assert_eq!(get("/gatefold-memory size"), format!("{}\n", 2 << 20));
    }
}

#[test]
fn the_flags_of_xilinxs_kernel_are_set_for_an_overlay_too() {
    for (file, flags) in [(bit_file("7z020clg484", 1), "0"), (encrypted_file(), "4")] {
        let root = tempdir().unwrap();
        let kernel = Kernel::mainline(root.path());
        // As after a partial reconfiguration, which resets nothing.
        kernel.write(&format!("{MANAGER}/flags"), "1\n");
        kernel.configure(&file, 100_000_000).0.unwrap();
        assert!(kernel.path(OVERLAY).exists());
        assert_eq!(kernel.read(&format!("{MANAGER}/flags")), flags);
    }
}

#[test]
fn a_load_that_fails_in_silence_is_noticed() {
    let root = tempdir().unwrap();
    let kernel = Kernel::pynq(root.path());
    kernel.load().unwrap();
    // Nobody plays the manager, whose state stays that of the last design.
    fs::remove_file(kernel.path(MANAGER).join("firmware")).unwrap();
    kernel.write(&format!("{MANAGER}/firmware"), "");
    let bitstream = &Bitstream::parse(&encrypted_file()).unwrap();
    let setup = Setup { bitstream, clock_hz: 100_000_000, kept: &[] };
    says(kernel.hold().configure(&setup), &["did not take", "dmesg", "booted securely"]);
    says(kernel.hold().open(), &["no Gatefold design"]);
    assert!(!kernel.path("run/gatefold/gatefold.bin").exists());
}

#[test]
fn a_load_that_fails_aloud_is_explained_alike() {
    let root = tempdir().unwrap();
    let kernel = Kernel::pynq(root.path());
    // Every write to this fails, as the manager's does when the chip refuses a bitstream.
    let firmware = kernel.path(MANAGER).join("firmware");
    fs::remove_file(&firmware).unwrap();
    std::os::unix::fs::symlink("/dev/full", firmware).unwrap();
    let bitstream = &Bitstream::parse(&encrypted_file()).unwrap();
    let setup = Setup { bitstream, clock_hz: 100_000_000, kept: &[] };
    says(kernel.hold().configure(&setup), &["did not take", "dmesg", "booted securely"]);
}

#[test]
fn a_kernel_that_cannot_load_says_what_it_needs() {
    let root = tempdir().unwrap();
    let kernel = Kernel::mainline(root.path());
    fs::remove_dir_all(kernel.path("sys/kernel")).unwrap();
    says(kernel.load(), &["mount -t configfs", "dtbocfg"]);
    fs::remove_dir_all(kernel.path(MANAGER)).unwrap();
    says(kernel.load(), &["CONFIG_FPGA_MGR_ZYNQ_FPGA"]);
}
