//! The command line: it parses the arguments, calls the runtime, prints, and sets the exit status.

mod command;
mod completions;
mod console;
mod design;
mod host;
mod manual;
mod owner;
mod parser;
mod run;
mod start;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use gatefold_lang::Report;
use gatefold_runtime::{
    BuildPlan, DesignPlan, LoadPlan, ProvisionPlan, SealPlan, TasksPlan, events,
};

use crate::ErrorKind;
use command::{Entry, entry};
use console::print_line;

const COMMANDS: &[Entry] = &[
    entry::<run::Run>("run", "Run a job and print its results"),
    entry::<start::Jobs>("jobs", "List the stock jobs"),
    entry::<start::New>("new", "Start a job file"),
    entry::<DesignPlan>("check", "Check a job and show its pipeline"),
    entry::<design::Plan>("plan", "Show how a job's worker would be sized for a device, and why"),
    entry::<BuildPlan>("build", "Write a job's worker as SystemVerilog, with a report"),
    entry::<LoadPlan>(
        "load",
        "Put a project's bitstream into this Zynq board, and test it against the interpreter",
    ),
    entry::<ProvisionPlan>("provision", "Make a device's identity"),
    entry::<SealPlan>(
        "seal",
        "Owner: seal a job and its input into a bundle that only the named devices can run",
    ),
    entry::<host::Exec>("exec", "Host: run a bundle's unfinished tasks"),
    entry::<host::Serve>(
        "serve",
        "Device: hold an identity or a board, and run the sealed tasks that come to a socket",
    ),
    entry::<owner::Open>("open", "Owner: verify a bundle's results, and print them"),
    entry::<TasksPlan>("tasks", "Print a bundle's task graph as JSON"),
    entry::<host::Fingerprint>("fingerprint", "Print the fingerprint of an identity"),
    entry::<start::Doctor>(
        "doctor",
        "Say which outside tools were found, and how to get the others",
    ),
    entry::<completions::Completions>(
        "completions",
        "Print a script that completes commands and options in a shell",
    ),
    entry::<manual::Man>("man", "Print a manual page, or write them all"),
];

/// The parser. A command's arguments are made only when they are needed.
fn cli() -> clap::Command {
    let command = |it: &Entry| clap::Command::new(it.name).about(it.about).defer(it.declare);
    clap::Command::new("gatefold")
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .version(env!("CARGO_PKG_VERSION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(COMMANDS.iter().map(command))
}

/// Runs the `gatefold` command. It takes over the process, so only the binary and its fuzzer call it.
#[doc(hidden)]
pub fn command_line(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    events::observe(console::show_event);
    let matches = cli().get_matches_from(words);
    let (name, matches) = matches.subcommand().expect("a command is required");
    let entry = COMMANDS.iter().find(|entry| entry.name == name).expect("it is one of the list");
    let outcome = (entry.run)(matches);
    gatefold_store::interruption::stop_if_interrupted();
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
        Some(report) if in_colour => print_line(report.coloured()),
        Some(report) => print_line(report),
        None => print_line(format_args!("error: {error:#}")),
    }
    ExitCode::from(match ErrorKind::of(error) {
        ErrorKind::Job | ErrorKind::Failed => 1,
        ErrorKind::Usage => 2,
        ErrorKind::Verification => 3,
    })
}
