//! The commands and their flags.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use gatefold_hls::{Device, Target};
use gatefold_input::{Encoding, Options, TableOptions};
use gatefold_lang::Override;
use gatefold_stock::StockArgs;
pub use gatefold_stock::Usage;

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
    /// Write a job's worker as SystemVerilog, with a report
    Build(Box<BuildArgs>),
    /// Say which outside tools were found, and how to get the others
    Doctor,
}

#[derive(Args)]
pub struct JobArgs {
    /// A stock job's name, or a .rs file
    pub job: PathBuf,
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
    /// The chip to fit: xc7z020 or xc7z045
    #[arg(long, default_value = "xc7z020")]
    device: Device,
    /// The width of the streams at the worker's edges: 64, 128 or 256
    #[arg(long, value_name = "BITS", default_value = "64", value_parser = power_of_two::<64, 256>)]
    bus_bits: u32,
    /// The clock to schedule for
    #[arg(long, value_name = "MHZ", default_value = "100", value_parser = megahertz)]
    clock: f64,
    /// Records mapped at once [default: enough for the bus]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=16))]
    lanes: Option<u32>,
    /// Reduce banks [default: enough for the lanes]
    #[arg(long, value_name = "N", value_parser = power_of_two::<1, 16>)]
    banks: Option<u32>,
    /// Entries in each bank's table [default: up to 2048]
    #[arg(long, value_name = "N", value_parser = power_of_two::<2, 65536>)]
    bank_entries: Option<u32>,
    /// Cycles that `map` takes for a record, sharing its multipliers [default: the fewest that fit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=64))]
    fold: Option<u32>,
}

impl WorkerArgs {
    pub fn target(&self) -> Target {
        let WorkerArgs { ref device, bus_bits, clock, lanes, banks, bank_entries, fold } = *self;
        let device = device.clone();
        Target {
            device,
            bus_bits,
            clock_mhz: clock,
            lanes,
            banks,
            bank_entries,
            fold,
            ..Target::default()
        }
    }
}

#[derive(Args)]
pub struct DesignArgs {
    #[command(flatten)]
    pub job: JobArgs,
    #[command(flatten)]
    pub worker: WorkerArgs,
}

#[derive(Args)]
pub struct BuildArgs {
    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Measure the area with Yosys
    #[arg(long)]
    pub synth: bool,
    #[command(flatten)]
    pub design: DesignArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Backend {
    /// Native code
    Cpu,
    /// The worker's RTL, under Verilator
    Sim,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Tsv,
    Csv,
    Json,
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub job: JobArgs,
    /// Files, folders, or - for standard input; gzip and zstd too
    #[arg(value_name = "INPUT", required = true, help_heading = None)]
    pub inputs: Vec<PathBuf>,
    /// The contents of the job's `Table` or `Map`
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    pub table: Option<PathBuf>,
    /// Where to run
    #[arg(long, default_value = "cpu", help_heading = None)]
    pub on: Backend,
    /// CPU threads [default: one for each core]
    #[arg(long, value_name = "N", help_heading = None)]
    pub threads: Option<NonZeroUsize>,
    /// Input bytes in one task, such as 64K or 16M
    #[arg(long, value_name = "SIZE", default_value = "64M", value_parser = size, help_heading = None)]
    pub split_size: u64,
    /// Use the reference interpreter in place of native code
    #[arg(long, help_heading = None)]
    pub interpret: bool,

    /// Write the results to this file
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// The format of the results
    #[arg(long, default_value = "tsv", help_heading = "Output")]
    pub format: Format,
    /// Keep only the first rows
    #[arg(long, value_name = "N", help_heading = "Output")]
    pub top: Option<usize>,
    /// Order the rows by a column, largest first
    #[arg(long, value_name = "COLUMN", help_heading = "Output")]
    pub sort: Option<String>,
    /// Draw a stock job's results
    #[arg(long, value_name = "FILE.svg", help_heading = "Output")]
    pub plot: Option<PathBuf>,
    /// Write counts and times to this file, as JSON
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub stats: Option<PathBuf>,

    /// Write the simulation's waveform to this file, as VCD
    #[arg(long, value_name = "FILE", help_heading = "Simulation")]
    pub trace: Option<PathBuf>,
    /// Add random idle cycles and back-pressure to the simulation
    #[arg(long, value_name = "SEED", help_heading = "Simulation")]
    pub jitter: Option<u64>,
    #[command(flatten)]
    pub worker: WorkerArgs,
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

fn size(text: &str) -> Result<u64, &'static str> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text);
    bytes.ok().filter(|&bytes| bytes > 0).ok_or("give a size above 0, such as 4096, 64K or 16M")
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        br"\t" | b"tab" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("give one ASCII character other than a quote or a line end, or `tab`"),
    }
}
