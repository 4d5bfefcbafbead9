//! The footprint of each command. Every flag that names a path is entered here or in a plan.

use gatefold_runtime::Footprint;

use super::command::Command;

/// It includes this process's standard streams.
pub fn of_command(command: &Command) -> Footprint {
    let (mut footprint, mut prints) = (Footprint::default(), true);
    match command {
        Command::Run(args) => {
            (footprint, prints) = (args.plan().footprint(), args.output.prints());
            footprint.add_output(&args.output);
            footprint.write("--report", args.report.as_ref());
        }
        Command::Seal(args) => (footprint, prints) = (args.plan().footprint(), false),
        Command::Exec(args) => {
            (footprint, prints) = (args.plan().footprint(), false);
            footprint.write("--stats", args.stats.as_ref());
        }
        Command::Open(args) => return args.footprint(),
        Command::Provision(args) => footprint.create("-o", Some(&args.output)),
        Command::New { file } => footprint.create("the job file", Some(file)),
        Command::Check(args) => footprint.add_job(&args.job, &args.worker),
        Command::Plan(args) => footprint.add_job(&args.design.job, &args.design.worker),
        Command::Build(args) => {
            footprint.create("-o", Some(&args.output));
            footprint.add_job(&args.design.job, &args.design.worker);
            footprint.read("the input", &args.inputs);
            footprint.read("--identity", &args.identity);
        }
        Command::Man(args) => footprint.create("-o", args.output.as_ref()),
        Command::Load(args) => {
            footprint.read("the bitstream", args.bitstream.is_file().then_some(&args.bitstream))
        }
        Command::Tasks(args) => footprint.results.clone_from(&args.results),
        Command::Fingerprint { key } => footprint.read("the key", [key]),
        Command::Jobs | Command::Doctor | Command::Completions { .. } => {}
    }
    footprint.with_streams(prints)
}
