//! Runs the `gatefold` binary and the outside tools, for every test that needs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use gatefold_tools::Tool;
use tempfile::TempDir;

/// What a finished command left behind.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        Ran { code: output.status.code(), stdout, stderr }
    }

    /// The output of a command that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self.stdout
    }
}

/// A folder for one test's files. It is kept if the test fails.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `gatefold`, in this folder, with the words of `arguments`.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gatefold"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).stdin(Stdio::null());
        // These inputs are so small that native code would else go untested.
        command.env("GATEFOLD_COMPILE", "first");
        // No test sees this machine's own /sys and /dev.
        command.env("GATEFOLD_SYSROOT", self.path("zynq"));
        command
    }

    pub fn gatefold(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Compiles a file with rustc against `gatefold-job`, with overflow checks on.
    #[track_caller]
    pub fn rustc(&self, arguments: &str) {
        let rustc = || {
            let mut command = Tool::RUSTC.command().unwrap();
            command.current_dir(self.0.path()).args(["--edition=2024", "-Coverflow-checks"]);
            command.arg(format!("-Ldependency={}", libraries().display()));
            command
        };
        let prelude = Path::new(env!("CARGO_MANIFEST_DIR")).join("../gatefold-job/src/lib.rs");
        let regex = format!("--extern=regex_automata={}", library("regex_automata").display());
        Ran::of(
            rustc().args(["--crate-type=rlib", "--crate-name=gatefold_job", &regex]).arg(prelude),
        )
        .ok();
        let mut command = rustc();
        command.arg("--extern=gatefold_job=libgatefold_job.rlib");
        Ran::of(command.args(arguments.split_whitespace())).ok();
    }

    /// Builds a worker, which must draw no warning from Verilator.
    #[track_caller]
    pub fn lint(&self, job_and_options: &str) {
        let design = self.path("linted");
        self.gatefold(&format!("build {job_and_options} -o linted")).ok();
        let entries = [design.clone(), design.join("shell")].map(|it| fs::read_dir(it).unwrap());
        let files = entries.into_iter().flatten().map(|entry| entry.unwrap().path());
        let mut files: Vec<_> = files.filter(|f| f.extension() == Some("sv".as_ref())).collect();
        files.sort();
        let mut verilator = Tool::VERILATOR.command().unwrap();
        verilator.args(["--lint-only", "-Wall", "--top-module", "gatefold_board"]).args(files);
        let linted = Ran::of(&mut verilator);
        assert_eq!(linted.code, Some(0), "{job_and_options}:\n{}", linted.stderr);
        fs::remove_dir_all(design).unwrap();
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.disable_cleanup(true);
            eprintln!("the test's files are kept in {}", self.0.path().display());
        }
    }
}

/// The folder of this test, in which cargo has also left the libraries that it built.
fn libraries() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().to_owned()
}

/// The latest build of one of those libraries.
fn library(name: &str) -> PathBuf {
    let files = fs::read_dir(libraries()).unwrap().map(Result::unwrap).filter(|file| {
        let file = file.file_name().into_string().unwrap();
        file.starts_with(&format!("lib{name}-")) && file.ends_with(".rlib")
    });
    files.max_by_key(|file| file.metadata().unwrap().modified().unwrap()).unwrap().path()
}

/// The first line at which two outputs differ, since whole outputs can be too long to show.
pub fn difference(found: &str, expected: &str) -> Option<String> {
    let (mut left, mut right) = (found.split('\n'), expected.split('\n'));
    for line in 1.. {
        match (left.next(), right.next()) {
            (None, None) => break,
            (a, b) if a == b => {}
            (a, b) => {
                let [a, b] = [a, b].map(|text| text.unwrap_or("(nothing)"));
                return Some(format!("line {line}:\n   found {a:.600}\nexpected {b:.600}"));
            }
        }
    }
    None
}
