//! The outside programs that Gatefold runs.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::Error;

/// How many lines of a failed tool's output an error keeps.
const OUTPUT_LINES: usize = 40;

/// An outside program. It is looked for in the folder `GATEFOLD_TOOLS`, then on the `PATH`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tool {
    /// The program's name.
    pub name: &'static str,
    /// What needs it.
    pub purpose: &'static str,
    /// How to get it.
    pub install: &'static str,
}

impl Tool {
    /// Compiles jobs for the CPU.
    pub const RUSTC: Tool = Tool {
        name: "rustc",
        purpose: "native speed with `--on cpu`",
        install: "install Rust with rustup, or `micromamba install -c conda-forge rust`",
    };
    /// Compiles RTL for simulation.
    pub const VERILATOR: Tool = Tool {
        name: "verilator",
        purpose: "`--on sim`",
        install: "install it with `micromamba install -c conda-forge verilator` or \
                  `sudo apt-get install verilator g++ make`, or set GATEFOLD_TOOLS to its folder",
    };
    /// Synthesises RTL.
    pub const YOSYS: Tool = Tool {
        name: "yosys",
        purpose: "`build --synth`",
        install: "install it with `micromamba install -c conda-forge yosys` or \
                  `sudo apt-get install yosys`, or set GATEFOLD_TOOLS to its folder",
    };
    /// Builds Verilator's output.
    pub const MAKE: Tool = Tool {
        name: "make",
        purpose: "`--on sim`",
        install: "install it with `micromamba install -c conda-forge make` or \
                  `sudo apt-get install make`",
    };
    /// Every tool.
    pub const ALL: [Tool; 4] = [Tool::RUSTC, Tool::VERILATOR, Tool::MAKE, Tool::YOSYS];

    /// Where the program is.
    pub fn find(self) -> Result<PathBuf, Error> {
        which::which_in(self.name, search_path(), ".").map_err(|_| Error::Missing(self))
    }

    /// A command that runs the program. Its own helpers are looked for in the same places.
    pub fn command(self) -> Result<Command, Error> {
        let mut command = Command::new(self.find()?);
        command.envs(search_path().map(|path| ("PATH", path))).stdin(Stdio::null());
        Ok(command)
    }

    /// The first line that `--version` prints.
    pub fn version(self) -> Result<String, Error> {
        let output = run(self.command()?.arg("--version"))?;
        Ok(output.lines().next().unwrap_or_default().to_owned())
    }
}

fn search_path() -> Option<OsString> {
    let own = env::var_os("GATEFOLD_TOOLS").and_then(|folder| std::path::absolute(folder).ok());
    let path = env::var_os("PATH").unwrap_or_default();
    env::join_paths(own.into_iter().chain(env::split_paths(&path))).ok()
}

/// Runs a command to its end, and returns its standard output.
pub fn run(command: &mut Command) -> Result<String, Error> {
    let program = PathBuf::from(command.get_program());
    let output = command.output().map_err(Error::at(&program))?;
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    if output.status.success() {
        return Ok(stdout.into_owned());
    }
    let lines: Vec<&str> = stdout.lines().chain(stderr.lines()).collect();
    let output = lines[lines.len().saturating_sub(OUTPUT_LINES)..].join("\n");
    Err(Error::Failed { program: program.display().to_string(), output })
}
