//! The commands and their flags.

mod board;
mod cluster;
mod device;
mod run;
mod scheme;
mod sealed;
mod share;

use std::path::{Path, PathBuf};

use anyhow::bail;
pub use board::LoadArgs;
use clap::{Args, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
pub use cluster::{ClusterArgs, Given};
use device::DeviceArg;
use gatefold_hls::{Board, Planner, Target};
use gatefold_input::{Encoding, Options, TableOptions};
use gatefold_lang::Override;
use gatefold_stock::StockArgs;
pub use gatefold_stock::Usage;
pub use run::{Backend, Format, InputArgs, MachineArgs, OutputArgs, RunArgs};
use scheme::SchemeArgs;
pub use scheme::USUAL_MAPPING;
pub use sealed::{ExecArgs, OpenArgs, ProvisionArgs, SealArgs, TasksArgs, USUAL_KEY_BITS};
pub use share::ShareArgs;

/// MapReduce jobs in plain Rust, run as native code or as streaming FPGA workers.
#[derive(Parser)]
#[command(name = "gatefold", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a job and print its results
    Run(Box<RunArgs>),
    /// List the stock jobs
    Jobs,
    /// Start a job file
    New {
        /// The file to create
        #[arg(value_name = "FILE.rs")]
        file: PathBuf,
    },
    /// Check a job and show its pipeline
    Check(Box<DesignArgs>),
    /// Show how a job's worker would be sized for a device, and why
    Plan(Box<PlanArgs>),
    /// Write a job's worker as SystemVerilog, with a report
    Build(Box<BuildArgs>),
    /// Put a project's bitstream into this Zynq board, and test it against the interpreter
    Load(LoadArgs),
    /// Make a device's identity
    Provision(ProvisionArgs),
    /// Owner: seal a job and its input into a bundle that only the named devices can run
    Seal(Box<SealArgs>),
    /// Host: run a bundle's unfinished tasks
    Exec(Box<ExecArgs>),
    /// Owner: verify a bundle's results, and print them
    Open(OpenArgs),
    /// Print a bundle's task graph as JSON
    Tasks(TasksArgs),
    /// Print the fingerprint of an identity
    Fingerprint {
        /// Its private or its public key
        key: PathBuf,
    },
    /// Say which outside tools were found, and how to get the others
    Doctor,
    /// Print a script that completes commands and options in a shell
    Completions {
        /// The shell that is to read it
        shell: Shell,
    },
    /// Print a manual page, or write them all
    Man(ManArgs),
}

impl Command {
    /// Whether it may come to hold a job's key or a device's.
    pub fn may_hold_keys(&self) -> bool {
        use Command::*;
        match self {
            Run(args) => args.sealed,
            Build(args) => args.identity.is_some(),
            Load(_) | Provision(_) | Seal(_) | Exec(_) | Open(_) | Fingerprint { .. } => true,
            Jobs | New { .. } | Check(_) | Plan(_) | Tasks(_) | Doctor => false,
            Completions { .. } | Man(_) => false,
        }
    }
}

#[derive(Args)]
pub struct ManArgs {
    /// The command whose page to print [default: the overview]
    pub command: Option<String>,
    /// Write every page into this folder, such as ~/.local/share/man/man1
    #[arg(short, long, value_name = "DIR", conflicts_with = "command")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct JobArgs {
    /// A stock job's name, or a .rs file
    pub job: PathBuf,
    /// What stands for that file's contents.
    #[arg(skip)]
    pub text: Option<String>,
    /// Override a `const` or a `type` of the job
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = define)]
    pub overrides: Vec<(String, Override)>,
    /// Words are runs of A-Z and a-z, upper-cased; any other byte separates
    #[arg(long, help_heading = "Input")]
    pub ascii: bool,
    /// Characters that count as letters too, such as the apostrophe
    #[arg(long, value_name = "CHARS", allow_hyphen_values = true, help_heading = "Input")]
    pub word_chars: Option<String>,
    /// The input's encoding, such as latin1 [default: UTF-8, or as a byte-order mark says]
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    pub encoding: Option<Encoding>,
    /// The character between a table's fields [default: as the first rows show]
    #[arg(long, value_name = "C", value_parser = delimiter, help_heading = "Input")]
    pub delimiter: Option<u8>,
    /// The columns to take from a table of numbers [default: every numeric one]
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Input")]
    pub columns: Vec<String>,
    #[command(flatten)]
    pub tables: TableOptions,
    #[command(flatten)]
    pub stock: StockArgs,
}

impl JobArgs {
    pub fn options(&self) -> Options {
        let (encoding, delimiter, columns) = (self.encoding, self.delimiter, self.columns.clone());
        Options { encoding, delimiter, columns, tables: self.tables.clone(), ..Options::default() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Worker")]
pub struct WorkerArgs {
    /// The chip to fit: xc7z020, xc7z045, ecp5-85k, or a .toml file that describes another [default: xc7z020]
    #[arg(long)]
    device: Option<DeviceArg>,
    /// pynq-z2, zedboard or zc706: fit its chip; `build` also writes its Vivado project
    #[arg(long, value_name = "NAME")]
    pub board: Option<Board>,
    /// How to choose the sizes that are not given: best (a search) or published
    #[arg(long, default_value = "best")]
    planner: Planner,
    /// The width of the streams at the worker's edges: 64, 128 or 256
    #[arg(long, value_name = "BITS", default_value = "64", value_parser = power_of_two::<64, 256>)]
    bus_bits: u32,
    /// The clock to schedule for
    #[arg(long, value_name = "MHZ", default_value = "100", value_parser = megahertz)]
    clock: f64,
    /// Records mapped at once [default: as planned]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=16))]
    lanes: Option<u32>,
    /// Reduce banks [default: as planned]
    #[arg(long, value_name = "N", value_parser = power_of_two::<1, 16>)]
    banks: Option<u32>,
    /// Entries in each bank's table [default: as planned]
    #[arg(long, value_name = "N", value_parser = power_of_two::<2, 65536>)]
    bank_entries: Option<u32>,
    /// Cycles that `map` takes for a record, sharing its multipliers [default: as planned]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=64))]
    fold: Option<u32>,
    /// AES units that open a sealed worker's input [default: as planned]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=14))]
    open_units: Option<u32>,
    /// AES units that seal its output [default: as planned]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=14))]
    seal_units: Option<u32>,
    #[command(flatten)]
    scheme: SchemeArgs,
}

impl WorkerArgs {
    pub fn device_file(&self) -> Option<&Path> {
        self.device.as_ref()?.file()
    }

    pub fn target(&self, sealed: bool) -> anyhow::Result<Target> {
        let WorkerArgs {
            bus_bits, lanes, banks, bank_entries, fold, open_units, seal_units, ..
        } = *self;
        if !sealed && open_units.or(seal_units).is_some() {
            bail!(Usage("`--open-units` and `--seal-units` need `--sealed`".to_owned()));
        }
        let (device, clock_mhz) =
            (board::chip(self.board, self.device.as_ref(), self.clock)?, self.clock);
        Ok(Target {
            device,
            planner: self.planner,
            bus_bits,
            clock_mhz,
            lanes,
            banks,
            bank_entries,
            fold,
            sealed,
            open_units,
            seal_units,
            role: self.scheme.role()?,
            is_auto: self.scheme.is_auto(),
        })
    }
}

#[derive(Args)]
pub struct DesignArgs {
    #[command(flatten)]
    pub job: JobArgs,
    /// Include the root and the ciphers
    #[arg(long, help_heading = "Worker")]
    sealed: bool,
    #[command(flatten)]
    pub worker: WorkerArgs,
}

impl DesignArgs {
    pub fn target(&self) -> anyhow::Result<Target> {
        self.worker.target(self.sealed)
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PlanFormat {
    Text,
    Json,
}

#[derive(Args)]
pub struct PlanArgs {
    /// A few lines of text, or the object that `build` writes as report.json
    #[arg(long, default_value = "text")]
    pub format: PlanFormat,
    #[command(flatten)]
    pub design: DesignArgs,
}

#[derive(Args)]
pub struct BuildArgs {
    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Measure the area with Yosys
    #[arg(long)]
    pub synth: bool,
    /// Measure the clock by placing and routing with nextpnr; needs `--device ecp5-85k`
    #[arg(long)]
    pub route: bool,
    /// Also write bill.json, which scripts/fit-costs reads
    #[arg(long, hide = true)]
    pub bill: bool,
    /// The device's private key, which a sealed worker's bitstream holds
    #[arg(long, value_name = "FILE", requires_all = ["board", "sealed"])]
    pub identity: Option<PathBuf>,
    #[command(flatten)]
    pub design: DesignArgs,
    /// Input like a run's, for a stock job whose hardware depends on it
    #[arg(value_name = "INPUT", help_heading = None)]
    pub inputs: Vec<PathBuf>,
}

/// An override, with the name that it sets.
fn define(text: &str) -> Result<(String, Override), &'static str> {
    Ok((text.split('=').next().unwrap_or_default().trim().to_owned(), text.parse()?))
}

fn power_of_two<const LEAST: u32, const MOST: u32>(text: &str) -> Result<u32, String> {
    let number =
        text.parse().ok().filter(|n: &u32| n.is_power_of_two() && (LEAST..=MOST).contains(n));
    number.ok_or_else(|| format!("give a power of two from {LEAST} to {MOST}"))
}

fn megahertz(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|clock| (1.0..=1000.0).contains(clock))
        .ok_or("give a number from 1 to 1000")
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        br"\t" | b"tab" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("give one ASCII character other than a quote or a line end, or `tab`"),
    }
}
