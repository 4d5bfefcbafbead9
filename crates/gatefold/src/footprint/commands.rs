//! The footprint of each command. Every flag that names a path is entered here.

use std::path::Path;

use super::{Footprint, Writing};
use crate::board::Project;
use crate::cli::{Command, DesignArgs, ExecArgs, OpenArgs, RunArgs, SealArgs};
use crate::options::{InputOptions, JobOptions, MachineOptions, OutputOptions, WorkerOptions};

impl Footprint {
    /// That of a command which has this process's standard streams.
    pub fn of_command(command: &Command) -> Footprint {
        let mut own = Footprint::default();
        match command {
            Command::Run(args) => {
                return Footprint::of_run(args).with_streams(args.output.prints());
            }
            Command::Seal(args) => return Footprint::of_seal(args).with_streams(false),
            Command::Exec(args) => return Footprint::of_exec(args).with_streams(false),
            Command::Open(args) => {
                return Footprint::of_open(args).with_streams(args.output.prints());
            }
            Command::Provision(args) => own = Footprint::of_folder(&args.output),
            Command::New { file } => own.add("the job file", Some(file), Writing::Sparing),
            Command::Check(args) => own.design(args),
            Command::Plan(args) => own.design(&args.design),
            Command::Build(args) => {
                own = Footprint::of_folder(&args.output);
                own.design(&args.design);
                own.read("the input", &args.inputs);
                own.read("--identity", &args.identity);
            }
            Command::Man(args) => own.add("-o", args.output.as_ref(), Writing::Sparing),
            Command::Load(args) => {
                own.read("the bitstream", args.bitstream.is_file().then_some(&args.bitstream))
            }
            Command::Tasks(args) => own.results.clone_from(&args.results),
            Command::Fingerprint { key } => own.read("the key", [key]),
            Command::Jobs | Command::Doctor | Command::Completions { .. } => {}
        }
        own.with_streams(true)
    }

    /// Adds standard output and standard error, which a shell may have sent to any file.
    pub fn with_streams(mut self, prints_results: bool) -> Footprint {
        let output = if prints_results { Writing::Printed } else { Writing::Messages };
        self.add("standard output", Some("/dev/stdout"), output);
        self.add("standard error", Some("/dev/stderr"), Writing::Messages);
        self
    }

    /// That of a command which only adds files to the folder of `-o`.
    pub fn of_folder(folder: &Path) -> Footprint {
        let mut own = Footprint::default();
        own.add("-o", Some(folder), Writing::Sparing);
        own
    }

    /// That of a job on its input, wherever it runs.
    pub fn of_input(args: &InputOptions, worker: &WorkerOptions) -> Footprint {
        let mut own = Footprint::default();
        own.job(&args.job, worker);
        own.read("the input", &args.inputs);
        own.read("--table", &args.table);
        args.job.stock.files_written().for_each(|(flag, path)| own.write(flag, Some(path)));
        own
    }

    pub fn of_run(args: &RunArgs) -> Footprint {
        let mut own = Footprint::of_input(&args.input, &args.worker);
        own.read("--identity", &args.identity);
        own.read("--to", &args.to);
        own.machine(&args.machine);
        own.output(&args.output);
        own.write("--report", args.report.as_ref());
        own.add("--work-dir", args.work_dir.as_ref(), Writing::Sparing);
        own
    }

    pub fn of_seal(args: &SealArgs) -> Footprint {
        let mut own = Footprint::of_input(&args.input, &args.worker);
        own.read("--to", &args.to);
        own.project(args.project.as_deref());
        own.add("--key", Some(&args.key), Writing::Sparing);
        own.add("-o", Some(&args.output), Writing::Sparing);
        Footprint { outgoing: Some(args.output.clone()), ..own }
    }

    /// A bundle's own files need no entry, as they are recognised wherever they are.
    pub fn of_exec(args: &ExecArgs) -> Footprint {
        let mut own = Footprint::of_folder(&args.output);
        own.read("--identity", &args.identity);
        own.read("--manifest", &args.manifest);
        own.machine(&args.machine);
        own.write("--stats", args.stats.as_ref());
        Footprint { results: Some(args.output.clone()), ..own }
    }

    /// The key file adds to it: the files that were sealed, and the paths of the side outputs.
    pub fn of_open(args: &OpenArgs) -> Footprint {
        let (results, outgoing) = (Some(args.results.clone()), args.next_round.clone());
        let mut own = Footprint { results, outgoing, ..Footprint::default() };
        own.read("--key", [&args.key]);
        args.redirects.options.files_written().for_each(|(flag, path)| own.write(flag, Some(path)));
        own.output(&args.output);
        own
    }

    fn design(&mut self, args: &DesignArgs) {
        self.job(&args.job, &args.worker);
    }

    fn job(&mut self, args: &JobOptions, worker: &WorkerOptions) {
        // A stock job's name has no ending.
        self.read("the job file", args.job.extension().map(|_| &args.job));
        args.stock.files_read().for_each(|(flag, path)| self.read(flag, [path]));
        self.read("--device", worker.device_file());
    }

    fn machine(&mut self, args: &MachineOptions) {
        self.project(args.project.as_deref());
        self.write("--trace", args.trace.as_ref());
    }

    fn project(&mut self, folder: Option<&Path>) {
        // One that does not open ends the command when it is needed.
        let project = folder.and_then(|folder| Project::open(folder).ok());
        self.read("the project's file", project.iter().flat_map(Project::paths));
    }

    fn output(&mut self, args: &OutputOptions) {
        self.write("-o", args.file());
        self.write("--stats", args.stats.as_ref());
        self.write("--plot", args.plot.as_ref());
    }
}
