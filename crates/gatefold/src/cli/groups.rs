//! The groups of options that commands share, and where each stands in the help.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{Arg, ArgMatches, Command, Error, value_parser};
use gatefold_input::TableOptions;
use gatefold_results::Format;
use gatefold_runtime::options::{
    Backend, ClusterOptions, InputOptions, JobOptions, MachineOptions, OutputOptions, Resources,
    SchemeOptions, WorkerOptions, parse_path, parse_size,
};
use gatefold_stock::StockOptions;
use gatefold_tools::FlagValue::{Choice, InputFile, OutputFile, Word};
use gatefold_tools::{Flag, FlagValue, parse_flag};

use super::flags::{Group, apply, arguments};

impl Group for JobOptions {
    fn declare(command: Command) -> Command {
        let job = Arg::new("job").value_name("JOB").help("A stock job's name, or a .rs file");
        let command = command
            .arg(job.required(true).value_parser(value_parser!(PathBuf)))
            .args(arguments(None, &[JobOptions::DEFINE]))
            .args(arguments(Some("Input"), JobOptions::READING_FLAGS))
            .args(arguments(Some("Input"), TableOptions::FLAGS));
        StockOptions::declare(command)
    }

    fn read(matches: &ArgMatches) -> Result<JobOptions, Error> {
        let options = JobOptions {
            job: matches.get_one("job").cloned().unwrap_or_default(),
            tables: apply(matches, TableOptions::FLAGS, TableOptions::default()),
            stock: Group::read(matches)?,
            ..JobOptions::default()
        };
        let options = apply(matches, &[JobOptions::DEFINE], options);
        Ok(apply(matches, JobOptions::READING_FLAGS, options))
    }
}

impl Group for InputOptions {
    fn declare(command: Command) -> Command {
        let inputs = Arg::new("inputs")
            .value_name("INPUT")
            .help("Files, folders, or - for standard input; gzip and zstd too")
            .help_heading(None)
            .required(true)
            .num_args(1..)
            .action(clap::ArgAction::Append)
            .value_parser(value_parser!(PathBuf));
        JobOptions::declare(command)
            .arg(inputs)
            .args(arguments(Some("Input"), &[InputOptions::TABLE]))
            .args(arguments(None, &[InputOptions::SPLIT_SIZE]))
    }

    fn read(matches: &ArgMatches) -> Result<InputOptions, Error> {
        let inputs = matches.get_many("inputs").into_iter().flatten().cloned().collect();
        let options = InputOptions { job: Group::read(matches)?, inputs, ..Default::default() };
        Ok(apply(matches, &[InputOptions::TABLE, InputOptions::SPLIT_SIZE], options))
    }
}

impl Group for WorkerOptions {
    fn declare(command: Command) -> Command {
        command
            .args(arguments(Some("Worker"), WorkerOptions::FLAGS))
            .args(arguments(Some("Scheme"), SchemeOptions::FLAGS))
    }

    fn read(matches: &ArgMatches) -> Result<WorkerOptions, Error> {
        let mut options = apply(matches, WorkerOptions::FLAGS, WorkerOptions::default());
        options.scheme = apply(matches, SchemeOptions::FLAGS, options.scheme);
        Ok(options)
    }
}

const RESOURCES: &[Flag<Resources>] = &[
    Flag::new("--threads", Word("N"), "CPU threads [default: one for each core]", |it, value| {
        parse_flag(value).map(|value| it.threads = Some(value))
    }),
    Flag::new(
        "--memory",
        Word("SIZE"),
        "Memory for keys; beyond it they go to disk, or `exec` evicts them [default: 1G]",
        |it, value| parse_size(value).map(|value| it.memory = Some(value)),
    ),
];

impl Group for Resources {
    fn declare(command: Command) -> Command {
        command.args(arguments(None, RESOURCES))
    }

    fn read(matches: &ArgMatches) -> Result<Resources, Error> {
        Ok(apply(matches, RESOURCES, Resources::default()))
    }
}

const ON: Flag<MachineOptions> = Flag::new(
    "--on",
    Choice("ON", Backend::CHOICES),
    "Where to run",
    |it: &mut MachineOptions, value| parse_flag(value).map(|value| it.on = Some(value)),
)
.with_default("cpu");

const INTERPRET: Flag<MachineOptions> = Flag::new(
    "--interpret",
    FlagValue::None,
    "Use the reference interpreter in place of native code",
    |it, _| {
        it.interpret = true;
        Ok(())
    },
);

const SIMULATION: &[Flag<MachineOptions>] = &[
    Flag::new(
        "--trace",
        OutputFile("FILE"),
        "Write the simulation's waveform to this file, as VCD; never of a sealed job",
        |it, value| parse_path(value).map(|value| it.trace = Some(value)),
    ),
    Flag::new(
        "--project",
        InputFile("DIR"),
        "Simulate this project of `build --board`, as its board would run it",
        |it, value| parse_path(value).map(|value| it.project = Some(value)),
    ),
    Flag::new(
        "--jitter",
        Word("SEED"),
        "Add random idle cycles and back-pressure to the simulation",
        |it, value| parse_flag(value).map(|value| it.jitter = Some(value)),
    ),
    Flag::new(
        "--bus-error",
        Word("BURST"),
        "Make the simulated memory fail the read burst of this number, to try the driver's \
             recovery",
        |it: &mut MachineOptions, value| parse_flag(value).map(|value| it.bus_errors.push(value)),
    )
    .repeated(),
];

impl Group for MachineOptions {
    fn declare(command: Command) -> Command {
        Resources::declare(command.args(arguments(None, &[ON])))
            .args(arguments(None, &[INTERPRET]))
            .args(arguments(Some("Simulation"), SIMULATION))
    }

    fn read(matches: &ArgMatches) -> Result<MachineOptions, Error> {
        let options = MachineOptions { resources: Group::read(matches)?, ..Default::default() };
        Ok(apply(matches, SIMULATION, apply(matches, &[ON, INTERPRET], options)))
    }
}

const OUTPUT: &[Flag<OutputOptions>] = &[
    Flag::new(
        "--output",
        OutputFile("FILE"),
        "Write the results to this file, whose ending picks the format and any compression",
        |it, value| parse_path(value).map(|value| it.output = Some(value)),
    ),
    Flag::new(
        "--format",
        Choice("FORMAT", Format::CHOICES),
        "The format of the results [default: as the ending of -o says, or else tsv]",
        |it, value| parse_flag(value).map(|value| it.format = Some(value)),
    ),
    Flag::new("--top", Word("N"), "Keep only the first rows", |it, value| {
        parse_flag(value).map(|value| it.top = Some(value))
    }),
    Flag::new(
        "--sort",
        Word("A,B:asc"),
        "Order the rows by these columns, each largest first unless it ends in :asc",
        |it, value| parse_flag(value).map(|value| it.sort = Some(value)),
    ),
    Flag::new("--plot", OutputFile("FILE.svg"), "Draw a stock job's results", |it, value| {
        parse_path(value).map(|value| it.plot = Some(value))
    }),
    Flag::new(
        "--stats",
        OutputFile("FILE"),
        "Write counts and times to this file, as JSON",
        |it, value| parse_path(value).map(|value| it.stats = Some(value)),
    ),
];

impl Group for OutputOptions {
    fn declare(command: Command) -> Command {
        let with_short = |arg: Arg| if arg.get_id() == "output" { arg.short('o') } else { arg };
        command.args(arguments(Some("Output"), OUTPUT).map(with_short))
    }

    fn read(matches: &ArgMatches) -> Result<OutputOptions, Error> {
        Ok(apply(matches, OUTPUT, OutputOptions::default()))
    }
}

impl Group for ClusterOptions {
    fn declare(command: Command) -> Command {
        let address = Arg::new("cluster")
            .long("cluster")
            .value_name("ADDRESS")
            .help("Run the tasks on this Dask scheduler, or with `local` on one that starts on loopback")
            .value_parser(NonEmptyStringValueParser::new())
            .conflicts_with("trace");
        let timeout = Arg::new("task_timeout")
            .long("task-timeout")
            .value_name("SECONDS")
            .help("Stop a task that takes longer than this, and run it again [default: only if it hangs]")
            .value_parser(seconds)
            .requires("cluster");
        command.args([address, timeout].map(|arg| arg.help_heading("Cluster")))
    }

    fn read(matches: &ArgMatches) -> Result<ClusterOptions, Error> {
        let address = matches.get_one("cluster").cloned();
        Ok(ClusterOptions { address, task_timeout: matches.get_one("task_timeout").copied() })
    }
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.parse().ok().filter(|seconds: &f64| seconds.is_finite() && *seconds > 0.0);
    seconds.ok_or("give a number of seconds above 0")
}
