//! Markers that are planted in all that the owner has must show nowhere on the host.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{DEVICES, EXEC, OPEN};
use crate::{Folder, Ran};

const JOB: &str = r#"
//! quokka in a comment
use gatefold_job::*;

pub const QUOKKA_FACTOR: u64 = 0x5ec2_e7c0_ffee;

#[derive(Clone, Copy)]
pub struct Quokka { pub quokka_name: Text<16>, pub quokka_size: u16 }

pub fn map(row: Quokka, out: &mut Emit<Text<16>, u64>) {
    if row.quokka_name != "quokka text" {
        out.emit(row.quokka_name, row.quokka_size as u64 ^ QUOKKA_FACTOR);
    }
}

pub fn reduce(a: u64, b: u64) -> u64 { a.max(b) }
"#;

/// The markers, in each form that bytes, Rust and SystemVerilog would give them.
fn shows_a_marker(bytes: &[u8]) -> bool {
    let factor: u64 = 0x5ec2_e7c0_ffee;
    let (decimal, varint) = (factor.to_string(), [0xee, 0xff, 0x83, 0xbe, 0xae, 0xd8]);
    let raw = &factor.to_le_bytes()[..6];
    let forms =
        [&b"quokka"[..], b"5ec2e7c0ffee", b"616b6b6f7571", decimal.as_bytes(), raw, &varint];
    let lower = bytes.to_ascii_lowercase();
    forms
        .iter()
        .any(|form| [bytes, &lower].iter().any(|all| all.windows(form.len()).any(|at| at == *form)))
}

#[test]
fn no_marker_reaches_the_host() {
    let rows: String = (0..900).map(|at| format!("quokka {},{at}\n", at % 300)).collect();
    let table = format!("quokka_name,quokka_size\n{rows}");
    let folder = Folder::with_device(&[("quokka.rs", JOB), ("quokka.csv", &table)]);
    let on_host = |line: &str| {
        let mut command = folder.command(line);
        for (variable, name) in [("TMPDIR", "host/tmp"), ("GATEFOLD_CACHE", "host/cache")] {
            fs::create_dir_all(folder.path(name)).unwrap();
            command.env(variable, folder.path(name));
        }
        Ran::of(&mut command)
    };
    let leaks = || -> Vec<_> {
        let files = ["bundle", "results", "host"].into_iter().flat_map(|name| folder.files(name));
        let shows = |(path, bytes): &(std::path::PathBuf, Vec<u8>)| {
            shows_a_marker(path.as_os_str().as_encoded_bytes()) || shows_a_marker(bytes)
        };
        files.filter(shows).map(|(path, _)| path).collect()
    };
    let expected = folder.gatefold("run quokka.rs quokka.csv").ok();
    folder.seal("quokka.rs quokka.csv --split-size 8K");
    for on in DEVICES {
        folder.remove("results");
        for line in ["tasks bundle".to_owned(), format!("{EXEC} {on} --stats host/stats.json")] {
            let Ran { code, stdout, stderr } = on_host(&line);
            assert_eq!(code, Some(0), "{stderr}");
            assert!(!shows_a_marker((stdout + &stderr).as_bytes()));
        }
        assert_eq!(leaks(), [] as [std::path::PathBuf; 0]);
        assert_eq!(fs::read_dir(folder.path("host/tmp")).unwrap().count(), 0);
        assert!(folder.json("host/stats.json").get("records").is_none());
        assert_eq!(folder.gatefold(OPEN).ok(), expected);
    }
    on_host(&format!("{EXEC} --on sim --trace host/trace.vcd")).fails(2, &["--trace", "sealed"]);

    // The search does find what a clear run leaves.
    on_host("run quokka.rs quokka.csv").ok();
    assert!(!leaks().is_empty());
}

#[test]
fn patterns_show_in_no_file_and_no_size() {
    let sizes = |patterns: &str| {
        let folder = Folder::with_device(&[("text", "a quokka")]);
        folder.seal(&format!("match text {patterns}"));
        let files = folder.files("bundle");
        assert!(!files.values().any(|bytes| shows_a_marker(bytes)));
        ["designs/0", "tables/0-0"].map(|name| files[std::path::Path::new(name)].len())
    };
    assert_eq!(sizes("-e quokka -e quokkas -e q"), sizes("-e a -e b -e c -e d -e e"));
}

#[test]
fn a_cached_build_serves_its_own_job_and_cannot_be_replaced() {
    let folder = Folder::with_device(&[("text", "a b a"), ("broken/rustc", "#!/bin/sh\nexit 1")]);
    fs::set_permissions(folder.path("broken/rustc"), fs::Permissions::from_mode(0o755)).unwrap();
    let exec = |with_rustc: bool| {
        folder.remove("results");
        let mut command = folder.command(EXEC);
        command.env("GATEFOLD_CACHE", folder.path("cache"));
        let broken = (!with_rustc).then(|| ("GATEFOLD_TOOLS", folder.path("broken")));
        let ran = Ran::of(command.envs(broken));
        let is_native = !ran.stderr.contains("rustc` failed");
        assert!(!is_native || folder.gatefold(OPEN).ok() == "word\tcount\na\t2\nb\t1\n");
        is_native
    };
    folder.seal("wordcount text");
    assert!(!exec(false) && exec(true) && exec(false));

    let mut builds = folder.files("cache");
    // The other is the job's key.
    assert!(builds.len() == 2 && builds.values().all(|build| build.len() > 64 << 10));
    builds.values_mut().for_each(|build| build[100] ^= 1);
    folder.restore("cache", &builds);
    assert!(!exec(false) && exec(true) && exec(false));

    // The same design under another key finds nothing.
    ["bundle", "job.key"].iter().for_each(|name| folder.remove(name));
    folder.seal("wordcount text");
    assert!(!exec(false));

    // On the CPU `run` keeps nothing, as its next job would find this one's key.
    folder.remove("cache");
    let mut run = folder.command("run wordcount text --sealed --identity device/identity.key");
    Ran::of(run.env("GATEFOLD_CACHE", folder.path("cache"))).ok();
    assert!(!folder.path("cache/sealed").exists());
}
