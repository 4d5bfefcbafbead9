//! What `build --board` writes.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use gatefold_device::{Design, Model, SourceFile};
use gatefold_seal::Identity;
use gatefold_tools::Tool;

use super::{SEALED, has, with_identity};
use crate::support::{Folder, Ran};

const TCLSH: Tool =
    Tool { name: "tclsh", purpose: "the tests", install: "run scripts/install-tools" };

impl Folder {
    /// Runs a project's script from another folder, with stand-ins for Vivado's commands.
    fn vivado(&self, project: &str, arguments: &str, routed: &[(&str, &str)]) -> Ran {
        let stand_in = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/end_to_end/board");
        let mut tclsh = TCLSH.command().unwrap();
        tclsh.arg(stand_in.join("vivado.tcl")).arg(self.path(project).join("vivado.tcl"));
        tclsh.args(arguments.split_whitespace()).envs(routed.iter().copied());
        Ran::of(tclsh.current_dir(self.path("")))
    }

    /// Its sources must be complete, and its wrapper must have every port of the shell.
    fn lint_project(&self, project: &str) {
        let mut verilator = Tool::VERILATOR.command().unwrap();
        verilator.args([
            "--lint-only",
            "-Wall",
            "+1364-2005ext+v",
            "--top-module",
            "gatefold_zynq",
        ]);
        Ran::of(verilator.args(["-f", "sources.txt"]).current_dir(self.path(project))).ok();
    }

    fn mode(&self, name: &str) -> u32 {
        self.path(name).metadata().unwrap().permissions().mode() & 0o777
    }
}

#[test]
fn the_script_connects_every_port_on_each_board() {
    let folder = Folder::new();
    for (board, bits, part, last_port) in [
        ("pynq-z2", 64, "xc7z020clg400-1", "m0_axi ps/S_AXI_HP0"),
        ("zedboard", 128, "xc7z020clg484-1", "m1_axi ps/S_AXI_HP2"),
        ("zc706", 256, "xc7z045ffg900-2", "m3_axi ps/S_AXI_HP3"),
    ] {
        folder.gatefold(&format!("build histogram --board {board} --bus-bits {bits} -o out")).ok();
        assert_eq!(folder.json("out/report.json")["device"], part[..7]);
        // The folder's name is no part of the script.
        let project = format!("{board} [$x] {{");
        std::fs::rename(folder.path("out"), folder.path(&project)).unwrap();
        let stamp = folder.json(&format!("{project}/board/gatefold.json"))["stamp"].as_u64();
        let user_id = format!("USERID 0x{:08x}", stamp.unwrap());
        has(&folder.vivado(&project, "", &[]).ok(), &[part, last_port, "0x40000000", &user_id]);
        assert!(folder.path(&project).join("board/gatefold.bit").exists());
    }
    folder.lint_project("zedboard [$x] {");
    let mut dtc = Tool::DTC.command().unwrap();
    let compiled = Ran::of(dtc.args(["-O", "dts"]).arg(folder.path("zc706 [$x] {/gatefold.dts")));
    assert_eq!(compiled.stderr, "");
    has(&compiled.ok(), &["generic-uio"]);
}

#[test]
fn no_bitstream_is_left_unless_timing_is_met() {
    let folder = Folder::new();
    folder.gatefold("build histogram --board pynq-z2 --clock 150 -o out").ok();
    has(&folder.vivado("out", "", &[]).ok(), &["jitter 0.200 of 6.666"]);
    for (routed, said) in [
        (("SLACK", "-0.001"), "lower --clock"),
        (("PERIOD", "7.000"), "was not applied"),
        (("PROGRESS", "40%"), "synth_1 failed"),
    ] {
        folder.vivado("out", "", &[]).ok();
        let ran = folder.vivado("out", "", &[routed]);
        has(&ran.stderr, &[said]);
        assert!(ran.code == Some(1) && !folder.path("out/board/gatefold.bit").exists());
    }
}

#[test]
fn the_separate_scheme_has_a_project_for_each_design() {
    let folder = Folder::new();
    folder.gatefold("build wordcount --board zedboard --reducers 2 -o out").ok();
    for part in ["mapper", "reducer"] {
        folder.vivado(&format!("out/{part}"), "", &[]).ok();
        assert_eq!(folder.json(&format!("out/{part}/board/gatefold.json"))["part"], part);
    }
}

#[test]
fn the_identity_is_only_in_secret_files() {
    let folder = with_identity();
    // What is left from before may be open to all.
    folder.gatefold(&format!("build wordcount {SEALED} -o out")).ok();
    folder.set_mode("out/secret", 0o755);
    folder.set_mode("out/secret/gatefold_identity.sv", 0o644);
    folder.gatefold(&format!("build wordcount {SEALED} -o out")).ok();
    folder.lint_project("out");
    folder.vivado("out", "", &[]).ok();
    let modes = ["secret", "board", "secret/gatefold_identity.sv", "board/gatefold.bit"];
    assert_eq!(modes.map(|name| folder.mode(&format!("out/{name}"))), [0o700, 0o700, 0o600, 0o600]);
    assert_eq!((folder.mode(".Xil"), &*folder.read(".Xil/.gitignore")), (0o700, "*\n"));
    assert!(folder.path("out/secret/.Xil/netlist").exists());
    assert!(folder.read("out/secret/gatefold_identity.sv").starts_with("// SECRET"));
    assert_eq!(folder.read("out/board/gatefold.pub"), folder.read("device/identity.pub"));

    let identity = Identity::read(&folder.path("device/identity.key")).unwrap();
    let prime = hex::encode(&identity.numbers().p[..4]);
    let git = |arguments: &[&str]| {
        Ran::of(Command::new("git").args(arguments).current_dir(folder.path("out"))).stdout
    };
    git(&["init"]);
    let holders = |scope| git(&["grep", "--untracked", scope, "-l", &prime]);
    assert_eq!(holders("--no-exclude-standard"), "secret/gatefold_identity.sv\n");
    assert_eq!(holders("--exclude-standard"), "");
    let seen = git(&["status", "--short"]);
    assert!(seen.contains("vivado.tcl") && !seen.contains("secret/") && !seen.contains("board/"));

    folder.write("aes.nky", "");
    has(&folder.vivado("out", "fuse aes.nky", &[]).stderr, &["bbram|efuse KEY.nky"]);
    has(&folder.vivado("out", "bbram typo.nky", &[]).stderr, &["no key file"]);
    let said = folder.vivado("out", "efuse aes.nky", &[]).ok();
    has(&said, &["bootgen -arch zynq", "-encrypt efuse", "[encryption=aes] gatefold.bit"]);
    for gone in ["out/board/gatefold.bit", "out/secret/vivado/key.nky"] {
        assert!(!folder.path(gone).exists(), "{gone}");
    }
}

#[test]
fn the_key_store_is_filled_once_whatever_the_reset_does() {
    let folder = with_identity();
    folder.gatefold(&format!("build wordcount {SEALED} -o out")).ok();
    let (name, text) = ("gatefold_identity.sv", folder.read("out/secret/gatefold_identity.sv"));
    let sources = &[SourceFile { name: name.to_owned(), text }];
    let design = Design { sources, top: "gatefold_identity", parameters: &[] };
    let mut model = Model::new(&design, None).unwrap();
    let [run, valid, data, last] =
        ["run_i", "valid_o", "data_o", "last_o"].map(|name| model.port(name).unwrap());
    let (mut rng, mut given) = (fastrand::Rng::with_seed(1), Vec::new());
    for cycle in 0..3000 {
        model.set(run, (cycle > 20 && rng.bool()).into());
        model.settle();
        if model.get(valid) == 1 {
            assert!(cycle > 20);
            given.push((model.get(data) as u32, model.get(last) == 1));
        }
        model.tick().unwrap();
    }
    let identity = Identity::read(&folder.path("device/identity.key")).unwrap();
    let words = identity.numbers().key_store_words();
    let expected = (1..).zip(&*words).map(|(count, &word)| (word, count == words.len()));
    assert_eq!(given, expected.collect::<Vec<_>>());
}

#[test]
fn flags_that_make_no_project_are_explained() {
    let folder = with_identity();
    for (flags, said) in [
        ("--board arty", "pynq-z2, zedboard, zc706"),
        ("--board zc706 --device xc7z020", "has the xc7z045"),
        ("--board zc706 --clock 300", "250 MHz"),
        ("--board zc706 --sealed", "--identity FILE"),
        ("--identity device/identity.key", "--board"),
    ] {
        folder.gatefold(&format!("build wordcount {flags} -o out")).fails(2, &[said]);
    }
    folder.write("README.md", "mine");
    folder.gatefold("build wordcount --board zc706 -o .").fails(1, &["would be overwritten"]);
    assert!(!folder.path("out").exists() && !folder.path("report.json").exists());
}
