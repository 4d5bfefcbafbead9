//! No output replaces an input, another output or anything of a sealed job, or becomes an input.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use gatefold::{ErrorKind, Machine, Source};

use crate::sealed::{EXEC, OPEN, points};
use crate::{Folder, Ran};

const JOB: &str = "struct Row { x: u8 }
    fn map(row: Row, table: &Table<u8, 4>, out: &mut Emit<u8, u8>) { out.emit(row.x, table[0]); }
    fn reduce(a: u8, b: u8) -> u8 { a.max(b) }";
const SEAL: &str = "--on cpu --to device/identity.pub";

impl Folder {
    /// Checks that a command fails, says these things, and changes no file.
    #[track_caller]
    fn spares(&self, line: &str, code: i32, said: &[&str]) {
        let before = self.files("");
        self.gatefold(line).fails(code, said);
        assert!(self.files("") == before, "{line}");
    }

    fn appending(&self, name: &str) -> File {
        File::options().append(true).create(true).open(self.path(name)).unwrap()
    }
}

#[test]
fn no_output_replaces_a_file_that_is_read() {
    let names = ["in.csv", "table.csv", "start.csv", "ref.fa", "patterns", "chip.toml", "d/a"];
    let folder = Folder::with(&names.map(|name| (name, "x\n1\n")));
    folder.write("job.rs", JOB);
    symlink("in.csv", folder.path("soft")).unwrap();
    fs::hard_link(folder.path("in.csv"), folder.path("hard")).unwrap();
    fs::hard_link(folder.path("d/a"), folder.path("outside")).unwrap();
    for (line, said) in [
        ("job.rs in.csv --table table.csv -o in.csv", "the input in.csv"),
        ("job.rs in.csv --table table.csv --stats table.csv", "`--table table.csv`"),
        ("wordcount in.csv -o soft", "the input in.csv"),
        ("wordcount soft -o d/../in.csv", "the input soft"),
        ("wordcount in.csv --on sim --trace hard", "the input in.csv"),
        ("wordcount in.csv --on sim --report hard", "the input in.csv"),
        ("wordcount in.csv --plot hard", "the input in.csv"),
        ("wordcount in.csv -o in.csv/", "a folder that does not exist"),
        ("wordcount in.csv --stats in.csv/.", "a folder that does not exist"),
        ("wordcount in.csv -o nowhere/../in.csv", "a folder that does not exist"),
        ("wordcount d -o outside", "the input d/a"),
        ("wordcount in.csv --device chip.toml -o chip.toml", "`--device chip.toml`"),
        ("kmeans in.csv -k 1 --labels in.csv", "the input in.csv"),
        ("kmeans in.csv --init start.csv -o start.csv", "`--init start.csv`"),
        ("kmers in.csv --reference ref.fa -o ref.fa", "`--reference ref.fa`"),
        ("match in.csv -f patterns -o patterns", "`-f patterns`"),
    ] {
        folder.spares(&format!("run {line}"), 2, &[said]);
    }
    folder.spares("run wordcount in.csv -o job.rs", 1, &["job.rs", "a job file"]);

    let mut piped = folder.command("run wordcount - -o in.csv");
    Ran::of(piped.stdin(File::open(folder.path("hard")).unwrap())).fails(2, &["standard input"]);
    let mut appended = folder.command("run wordcount in.csv");
    Ran::of(appended.stdout(folder.appending("in.csv"))).fails(2, &["standard output", "in.csv"]);
    let job = Source::stock("kmeans").option("-k", "1").option("--labels", folder.path("soft"));
    let refused = Machine::cpu().run(&job.compile().unwrap(), [folder.path("in.csv")]).unwrap_err();
    assert_eq!(refused.kind(), ErrorKind::Usage);
    assert_eq!(folder.read("in.csv"), "x\n1\n");
}

#[test]
fn outputs_have_a_file_each_and_replace_their_own() {
    let folder = Folder::with(&[("text", "a"), ("log", "earlier\n")]);
    let run = "run wordcount text --interpret";
    symlink("out", folder.path("ahead")).unwrap();
    folder.spares(&format!("{run} -o ahead --stats ./out"), 2, &["`-o ahead`", "`--stats ./out`"]);
    let mut printed = folder.command(&format!("{run} --stats log"));
    Ran::of(printed.stdout(folder.appending("log"))).fails(2, &["standard output", "--stats log"]);
    for url in ["s3://bucket/out.tsv", "file:///out"] {
        for line in [run, "provision", "man", "build wordcount", "exec bundle"] {
            folder.spares(&format!("{line} -o {url}"), 2, &[url, "URL"]);
        }
    }
    for _ in 0..2 {
        folder.gatefold(&format!("{run} -o ahead --stats /dev/null --plot /dev/null")).ok();
        assert_eq!(folder.read("out"), "word\tcount\na\t1\n");
    }
    let mut appended = folder.command(&format!("{run} -o /dev/stdout"));
    Ran::of(appended.stdout(folder.appending("log"))).ok();
    assert_eq!(folder.read("log"), "earlier\nword\tcount\na\t1\n");
    folder.set_mode("out", 0o444);
    folder.spares(&format!("{run} -o out"), 1, &["out", "read-only"]);
}

#[test]
fn no_output_goes_into_an_input_folder() {
    let folder = Folder::with_device(&[("d/a", "cat"), ("linked/b", "cat")]);
    symlink("../linked", folder.path("d/more")).unwrap();
    symlink("d", folder.path("alias")).unwrap();
    for line in [
        "run wordcount d -o d/a",
        "run wordcount d -o d/new",
        "run wordcount d --stats alias/new",
        "run wordcount d -o linked/new",
        "build kmeans d -k 1 -o d/new/worker",
        &format!("seal wordcount d {SEAL} --key d/key -o bundle"),
        &format!("seal wordcount d {SEAL} --key key -o d/bundle"),
    ] {
        folder.spares(line, 2, &["inside the folder d,"]);
    }
    folder.prints("wordcount d --interpret -o d/.hidden", "");
    folder.prints("wordcount d --interpret", "word\tcount\ncat\t2\n");
    let mut printed = folder.command("run wordcount d");
    Ran::of(printed.stdout(folder.appending("d/out"))).fails(2, &["d/out", "inside the folder"]);
}

#[test]
fn nothing_of_a_sealed_job_is_replaced() {
    let folder = Folder::with_device(&[("in.csv", &points(1))]);
    let seal = format!("seal kmeans in.csv -k 1 --iterations 0 {SEAL}");
    folder.spares(&format!("{seal} --key same -o same"), 2, &["--key same", "-o same"]);
    folder.spares(&format!("{seal} --key k -o b --labels b/l"), 2, &["inside the bundle"]);
    folder.gatefold(&format!("{seal} --key job.key -o bundle --labels labels")).ok();
    folder.spares(&format!("{EXEC} --stats results/0-0"), 2, &["the name of a result"]);
    let exec = "exec bundle --identity device/identity.key";
    folder.spares(&format!("{exec} -o bundle/tasks"), 1, &["part of a bundle"]);
    folder.gatefold(&format!("{EXEC} --interpret --stats results/stats.json")).ok();
    for name in ["bundle/manifest.json", "bundle/splits/0", "results/0-0", "device/identity.pub"] {
        folder.spares(&format!("run wordcount in.csv -o {name}"), 1, &[name, "never overwritten"]);
    }
    let open = format!("{OPEN} --next-round bundle");
    folder.spares(&format!("{open} -o in.csv"), 2, &["the sealed input"]);
    folder.spares(&format!("{open} --labels in.csv"), 2, &["the sealed input"]);
    folder.spares(&format!("{open} -o labels"), 2, &["--labels", "-o labels"]);
    folder.spares(&format!("{open} -o bundle/centres"), 2, &["which the host gets"]);
}

#[test]
fn the_results_of_another_job_are_told_from_damaged_ones() {
    let folder = Folder::with_device(&[("a", &"cat ".repeat(40)), ("b", "dog")]);
    folder.seal("wordcount a --on cpu --split-size 64 --reducers 1");
    folder.gatefold(&format!("seal wordcount b {SEAL} --key b.key -o other")).ok();
    let exec = |bundle: &str, flags: &str| {
        format!("exec {bundle} --identity device/identity.key --interpret {flags}")
    };
    folder.gatefold(&exec("bundle", "-o results")).ok();
    // A copy has no extended attributes, and neither has a result of an earlier release.
    for (name, bytes) in folder.files("results") {
        folder.write(&format!("copy/{}", name.display()), bytes);
    }
    for results in ["results", "copy"] {
        for flags in ["", "--task 0-0", "--redo 0-0"] {
            folder.spares(&exec("other", &format!("-o {results} {flags}")), 1, &["another job"]);
        }
        folder.spares(&format!("tasks other --results {results}"), 1, &["another job"]);
    }
    let damage = |name: &str| {
        let mut bytes = fs::read(folder.path(name)).unwrap();
        bytes[40] ^= 1;
        folder.remove(name);
        folder.write(name, bytes);
    };
    damage("copy/0-0");
    folder.gatefold(&exec("bundle", "-o copy")).ok();
    assert_eq!(folder.gatefold("open copy --key job.key").ok(), "word\tcount\ncat\t40\n");

    // With no sound result beside it, only the user can say that one is damaged.
    folder.gatefold(&exec("other", "-o single")).ok();
    damage("single/0-0");
    folder.spares(&exec("other", "-o single"), 1, &["--redo 0-0"]);
    folder.gatefold(&exec("other", "-o single --redo 0-0")).ok();
    assert_eq!(folder.gatefold("open single --key b.key").ok(), "word\tcount\ndog\t1\n");
}

#[test]
fn generated_files_replace_only_generated_ones() {
    let folder = Folder::with(&[("out/report.html", "mine"), ("man/gatefold-run.1", "mine")]);
    folder.spares("build histogram -o out --synth", 1, &["report.html", "would be overwritten"]);
    folder.spares("man -o man", 1, &["gatefold-run.1", "would be overwritten"]);
    fs::rename(folder.path("out/report.html"), folder.path("out/notes")).unwrap();
    folder.remove("man");
    for line in ["build histogram -o out", "build wordcount -o ./out/", "man -o man", "man -o man"]
    {
        folder.gatefold(line).ok();
    }
    assert_eq!(folder.read("out/notes"), "mine");
    folder.write("out/shell/registers.json", "edited");
    folder.spares("build wordcount -o out", 1, &["registers.json", "was changed"]);
}
