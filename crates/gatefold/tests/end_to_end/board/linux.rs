//! The commands on a Zynq whose kernel is a folder of files. Its registers compute nothing.

use gatefold_device::linux::open_flow_file;

use super::kernel::{Kernel, SLCR, bit_file};
use super::{SEALED, has, with_identity};
use crate::support::{Folder, Ran};

const LOAD: &str = "load out/board/gatefold.bit";

impl Folder {
    /// Builds a project, and stands in for Vivado.
    fn make(&self, job_and_flags: &str) {
        self.gatefold(&format!("build {job_and_flags} -o out")).ok();
        self.write("out/board/gatefold.bit", bit_file("7z020clg400", self.stamp()));
    }

    fn stamp(&self) -> u32 {
        self.json("out/board/gatefold.json")["stamp"].as_u64().unwrap() as u32
    }

    fn pynq(&self) -> Kernel {
        let kernel = Kernel::pynq(&self.path("zynq"));
        kernel.add_u_dma_buf("udmabuf0", 0x1800_0000, 1 << 20);
        kernel
    }

    fn load(&self, kernel: &Kernel, flags: &str) -> Ran {
        kernel.loading(|| self.gatefold(&format!("{LOAD} {flags}"))).0
    }
}

#[test]
fn a_laptop_is_told_that_it_is_no_board() {
    let folder = Folder::with(&[("in.txt", "a")]);
    folder.make("wordcount --board pynq-z2");
    folder.gatefold(LOAD).fails(1, &["not a Zynq-7000", "--on sim"]);
    folder.gatefold("run wordcount in.txt --on board").fails(1, &["not a Zynq-7000"]);
    folder.gatefold("run wordcount in.txt --project out").fails(2, &["needs `--on sim`"]);
    has(&folder.gatefold("doctor").ok(), &["board         none"]);
}

#[test]
fn only_the_projects_own_bitstream_is_loaded_and_only_into_its_chip() {
    let folder = Folder::new();
    let kernel = folder.pynq();
    folder.make("wordcount --board pynq-z2 --clock 50");
    let own = bit_file("7z020clg400", folder.stamp());
    for (file, said) in [
        (&bit_file("7z045ffg900", folder.stamp())[..], "for the part xc7z045ffg900"),
        (&bit_file("7z020clg400", !0), "run vivado.tcl again"),
        (&own[..100], "cut short"),
    ] {
        folder.write("out/board/gatefold.bit", file);
        folder.gatefold(LOAD).fails(1, &[said]);
    }
    folder.write("alone.bit", &own);
    folder.gatefold("load alone.bit").fails(1, &["no gatefold.json"]);
    folder.write("out/board/gatefold.bit", &own);
    kernel.write("sys/bus/soc/devices/soc0/soc_id", "0x11\n");
    folder.gatefold(LOAD).fails(1, &["this board has the xc7z045"]);
    assert_eq!(kernel.peek("dev/mem", SLCR + 0x170), 0);

    kernel.write("sys/bus/soc/devices/soc0/soc_id", "0x7\n");
    has(&folder.gatefold("doctor").ok(), &["found: xc7z020", "missing: no Gatefold design"]);
    has(&folder.load(&kernel, "--no-test").stderr, &["loaded the worker", "50.0 MHz"]);
    assert_eq!(kernel.peek("dev/mem", SLCR + 0x170), 0x0010_1400);
    has(&folder.gatefold("doctor").ok(), &["fabric        found", "dev/uio1", "dev/udmabuf0"]);
    folder.load(&kernel, "").fails(1, &["the self-test failed"]);
}

#[test]
fn a_bitstream_from_open_tools_is_not_loaded_without_its_self_test() {
    let folder = Folder::new();
    let kernel = folder.pynq();
    folder.make("wordcount --board pynq-z2");
    let file = open_flow_file("xc7z020clg400-1", folder.stamp(), b"\xaa\x99\x55\x66");
    folder.write("out/board/gatefold.bit", &file[..]);
    folder.gatefold(&format!("{LOAD} --no-test")).fails(2, &["always self-tested"]);
    let design = folder.read("out/board/gatefold.design");
    std::fs::remove_file(folder.path("out/board/gatefold.design")).unwrap();
    folder.gatefold(LOAD).fails(1, &["always self-tested", "gatefold.design"]);
    assert_eq!(kernel.peek("dev/mem", SLCR + 0x170), 0);

    folder.write("out/board/gatefold.design", design);
    folder.load(&kernel, "").fails(1, &["loaded the worker", "the self-test failed"]);
}

#[test]
fn a_job_that_is_not_the_loaded_one_is_told_how_it_differs() {
    let folder = Folder::with(&[("in.txt", "a"), ("in.csv", "x,y\n1,2\n3,5\n8,1\n")]);
    let kernel = folder.pynq();
    let run = |arguments: &str| folder.gatefold(&format!("run {arguments} --on board"));
    run("wordcount in.txt").fails(1, &["no Gatefold design", "gatefold load"]);
    folder.make("kmeans in.csv -k 2 --board pynq-z2");
    folder.load(&kernel, "--no-test").ok();
    run("wordcount in.txt").fails(1, &["built for the job `kmeans`", "this job is `wordcount`"]);
    run("kmeans in.csv -k 3").fails(1, &["room for 2 rows, not 3"]);
    run("kmeans in.csv -k 2 --columns x").fails(1, &["its records were others"]);
    run("kmeans in.csv -k 2 --labels l.tsv").fails(1, &["2 designs", "--labels"]);
    run("kmeans in.csv -k 2 --sealed").fails(1, &["is not sealed"]);
    // The right job gets as far as the registers, which are a file of zeros.
    run("kmeans in.csv -k 2").fails(1, &["no Gatefold worker"]);
}

#[test]
fn a_sealed_board_needs_no_identity_and_its_host_no_design() {
    let folder = with_identity();
    let kernel = folder.pynq();
    folder.write("in.txt", "a");
    folder.make(&format!("wordcount {SEALED}"));
    folder.gatefold("provision --bits 2048 -o other").ok();
    for to in ["device", "other"] {
        let seal = format!("seal wordcount in.txt --to {to}/identity.pub --key {to}.key");
        folder.gatefold(&format!("{seal} -o for_{to}")).ok();
    }
    std::fs::remove_file(folder.path("out/board/gatefold.design")).unwrap();
    has(&folder.load(&kernel, "").stderr, &["no self-test ran"]);
    let exec = |arguments: &str| folder.gatefold(&format!("exec {arguments} -o r --on board"));
    exec("for_device --identity device/identity.key").fails(2, &["leave out `--identity`"]);
    exec("for_other").fails(3, &["not addressed to this device"]);
    exec("for_device").fails(1, &["no Gatefold worker"]);
    folder.gatefold("run wordcount in.txt --on board").fails(1, &["is sealed"]);
}
