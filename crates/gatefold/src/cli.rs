//! The commands and their flags.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use gatefold_hls::{Device, Target};
use gatefold_input::Encoding;
use gatefold_lang::Override;

/// Flags that are wrong together, or wrong for the job.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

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
    Check(DesignArgs),
    /// Write a job's worker as SystemVerilog, with a report
    Build(BuildArgs),
    /// Say which outside tools were found, and how to get the others
    Doctor,
}

#[derive(Args)]
pub struct JobArgs {
    /// A stock job's name, or a .rs file
    pub job: PathBuf,
    /// Override a `const` or a `type` of the job
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    pub overrides: Vec<Override>,
    /// Words are runs of A-Z and a-z, upper-cased; any other byte separates
    #[arg(long, help_heading = "Input")]
    pub ascii: bool,
    /// Characters that count as letters too, such as the apostrophe
    #[arg(long, value_name = "CHARS", allow_hyphen_values = true, help_heading = "Input")]
    pub word_chars: Option<String>,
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
}

impl WorkerArgs {
    pub fn target(&self) -> Target {
        let WorkerArgs { ref device, bus_bits, clock, lanes, banks, bank_entries } = *self;
        Target { device: device.clone(), bus_bits, clock_mhz: clock, lanes, banks, bank_entries }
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
    #[arg(value_name = "INPUT", required = true)]
    pub inputs: Vec<PathBuf>,
    /// Where to run
    #[arg(long, default_value = "cpu")]
    pub on: Backend,
    /// CPU threads [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Input bytes in one task, such as 64K or 16M
    #[arg(long, value_name = "SIZE", default_value = "64M", value_parser = size)]
    pub split_size: u64,
    /// Use the reference interpreter in place of native code
    #[arg(long)]
    pub interpret: bool,

    /// The input's encoding, such as latin1 [default: UTF-8, or as a byte-order mark says]
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    pub encoding: Option<Encoding>,
    /// The character between a table's fields [default: comma, semicolon or tab, by the header]
    #[arg(long, value_name = "C", value_parser = delimiter, help_heading = "Input")]
    pub delimiter: Option<u8>,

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
