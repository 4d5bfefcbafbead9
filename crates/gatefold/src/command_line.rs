//! Runs the command that this process was given, and reports how it ended.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use gatefold_lang::Report;
use rustix::process::{Resource, Rlimit, setrlimit};

use crate::cli::{Cli, Command};
use crate::footprint::Footprint;
use crate::{ErrorKind, commands, progress, tell};

/// All of the `gatefold` command, which alone may call it, but for its fuzzer: it takes over the process.
#[doc(hidden)]
pub fn command_line(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    progress::use_standard_error();
    let outcome = run(Cli::parse_from(words).command);
    gatefold_store::interruption::stop_if_interrupted();
    outcome.map_or_else(|error| fail(&error), |()| ExitCode::SUCCESS)
}

fn run(command: Command) -> Result<()> {
    if command.may_hold_keys() {
        forbid_core_dumps()?;
    }
    Footprint::of_command(&command).check()?;
    match command {
        Command::Run(args) => commands::run(&args),
        Command::Jobs => commands::jobs(),
        Command::New { file } => commands::new(&file),
        Command::Check(args) => commands::check(&args),
        Command::Plan(args) => commands::plan(&args),
        Command::Build(args) => commands::build(&args),
        Command::Load(args) => commands::load(&args),
        Command::Provision(args) => commands::provision(&args),
        Command::Seal(args) => commands::seal(&args),
        Command::Exec(args) => commands::exec(&args),
        Command::Open(args) => commands::open(&args),
        Command::Tasks(args) => commands::tasks(&args),
        Command::Fingerprint { key } => commands::fingerprint(&key),
        Command::Doctor => commands::doctor(),
        Command::Completions { shell } => commands::completions(shell),
        Command::Man(args) => commands::man(&args),
    }
}

/// Keeps keys and plaintext out of the dumps of this process and of its tools.
fn forbid_core_dumps() -> Result<()> {
    let forbidden = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    // A dump that is piped to a program ignores that limit.
    #[cfg(target_os = "linux")]
    let forbidden = forbidden.and_then(|()| {
        rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)
    });
    forbidden.context("cannot turn core dumps off")
}

fn fail(error: &anyhow::Error) -> ExitCode {
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    let in_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    match error.downcast_ref::<Report>() {
        Some(report) if in_colour => tell(report.coloured()),
        Some(report) => tell(report),
        None => tell(format_args!("error: {error:#}")),
    }
    ExitCode::from(match ErrorKind::of(error) {
        ErrorKind::Job | ErrorKind::Failed => 1,
        ErrorKind::Usage => 2,
        ErrorKind::Verification => 3,
    })
}
