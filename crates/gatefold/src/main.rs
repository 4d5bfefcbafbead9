//! The `gatefold` command: MapReduce jobs in plain Rust, run as native code or as FPGA workers.
//!
//! `cli` defines the flags, and `commands` has a file for each command. A run loads a `job`, gives
//! the input to a back end in `backend`, reads its totals as `results`, and prints a `listing`. Most
//! stock jobs drive the back end themselves, and hand back the listing's rows.

mod backend;
mod cli;
mod commands;
mod files;
mod job;
mod listing;
mod progress;
mod results;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::Parser;
use gatefold_lang::Report;

use cli::{Cli, Command, Usage};

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Run(args) => commands::run(&args),
        Command::Jobs => commands::jobs(),
        Command::New { file } => commands::new(&file),
        Command::Check(args) => commands::check(&args),
        Command::Build(args) => commands::build(&args),
        Command::Doctor => commands::doctor(),
    };
    outcome.map_or_else(|error| fail(&error), |()| ExitCode::SUCCESS)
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
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}

/// Writes a line to standard error. If that is closed, there is nobody to tell.
fn tell(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{message}");
}
