//! The hardware that a job's worker is sized for.

use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Result, ensure};
use gatefold_eda::Board;
use gatefold_hls::{Device, Planner, Target};
use gatefold_tools::FlagValue::Word;
use gatefold_tools::{Flag, parse_flag, parse_in_range};
use serde::Serialize;

use super::device::DeviceName;
use super::{SchemeOptions, Usage};

/// The chip, and any sizes that are not left to the planner.
#[derive(Clone, Debug, Default, Serialize)]
pub struct WorkerOptions {
    device: Option<DeviceName>,
    /// The board whose chip it must fit.
    pub board: Option<Board>,
    planner: Planner,
    bus_bits: Option<u32>,
    clock_mhz: Option<f64>,
    lanes: Option<u32>,
    banks: Option<u32>,
    bank_entries: Option<u32>,
    initiation_interval: Option<u32>,
    open_units: Option<u32>,
    seal_units: Option<u32>,
    /// How map and reduce are spread over devices.
    pub scheme: SchemeOptions,
}

impl WorkerOptions {
    /// The flag that sets each field, apart from the scheme's.
    pub const FLAGS: &[Flag<Self>] = &[
        Flag::new(
            "--device",
            Word("DEVICE"),
            "The chip to fit: xc7z020, xc7z045, ecp5-85k, or a .toml file that describes another \
             [default: xc7z020]",
            |it, value| parse_flag(value).map(|value| it.device = Some(value)),
        ),
        Flag::new(
            "--board",
            Word("NAME"),
            "pynq-z2, zedboard or zc706: fit its chip; `build` also writes its Vivado project",
            |it, value| parse_flag(value).map(|value| it.board = Some(value)),
        ),
        Flag::new(
            "--planner",
            Word("PLANNER"),
            "How to choose the sizes that are not given: best (a search) or published",
            |it: &mut Self, value| parse_flag(value).map(|value| it.planner = value),
        )
        .with_default("best"),
        Flag::new(
            "--bus-bits",
            Word("BITS"),
            "The width of the streams at the worker's edges: 64, 128 or 256",
            |it: &mut Self, value| {
                power_of_two(value, 64..=256).map(|value| it.bus_bits = Some(value))
            },
        )
        .with_default("64"),
        Flag::new("--clock", Word("MHZ"), "The clock to schedule for", |it: &mut Self, value| {
            megahertz(value).map(|value| it.clock_mhz = Some(value))
        })
        .with_default("100"),
        Flag::new(
            "--lanes",
            Word("N"),
            "Records mapped at once [default: as planned]",
            |it, value| parse_in_range(value, 1..=16).map(|value| it.lanes = Some(value)),
        ),
        Flag::new("--banks", Word("N"), "Reduce banks [default: as planned]", |it, value| {
            power_of_two(value, 1..=16).map(|value| it.banks = Some(value))
        }),
        Flag::new(
            "--bank-entries",
            Word("N"),
            "Entries in each bank's table [default: as planned]",
            |it, value| power_of_two(value, 2..=65536).map(|value| it.bank_entries = Some(value)),
        ),
        Flag::new(
            "--fold",
            Word("N"),
            "Cycles that `map` takes for a record, sharing its multipliers [default: as planned]",
            |it, value| {
                parse_in_range(value, 1..=64).map(|value| it.initiation_interval = Some(value))
            },
        ),
        Flag::new(
            "--open-units",
            Word("N"),
            "AES units that open a sealed worker's input [default: as planned]",
            |it, value| parse_in_range(value, 1..=14).map(|value| it.open_units = Some(value)),
        ),
        Flag::new(
            "--seal-units",
            Word("N"),
            "AES units that seal its output [default: as planned]",
            |it, value| parse_in_range(value, 1..=14).map(|value| it.seal_units = Some(value)),
        ),
    ];

    /// The file that describes the chip, unless it is a built-in one.
    pub fn device_file(&self) -> Option<&Path> {
        self.device.as_ref()?.file()
    }

    /// What the compiler of hardware is to aim for.
    pub fn target(&self, sealed: bool) -> Result<Target> {
        ensure!(
            sealed || self.open_units.or(self.seal_units).is_none(),
            Usage("`--open-units` and `--seal-units` need `--sealed`".to_owned())
        );
        let defaults = Target::default();
        let clock_mhz = self.clock_mhz.unwrap_or(defaults.clock_mhz);
        Ok(Target {
            device: self.chip(clock_mhz)?,
            planner: self.planner,
            bus_bits: self.bus_bits.unwrap_or(defaults.bus_bits),
            clock_mhz,
            lanes: self.lanes,
            banks: self.banks,
            bank_entries: self.bank_entries,
            initiation_interval: self.initiation_interval,
            sealed,
            open_units: self.open_units,
            seal_units: self.seal_units,
            role: self.scheme.role()?,
            is_auto: self.scheme.is_auto(),
        })
    }

    fn chip(&self, clock_mhz: f64) -> Result<Device> {
        let asked = self.device.as_ref().map(DeviceName::read).transpose()?;
        let Some(board) = self.board else { return Ok(asked.unwrap_or_default()) };
        let (own, most) = (board.device(), Board::MOST_MHZ);
        ensure!(
            asked.as_ref().is_none_or(|asked| asked.name == own.name),
            Usage(format!("the {} has the {}, so leave out `--device`", board.name(), own.name))
        );
        ensure!(clock_mhz <= most, Usage(format!("a Zynq gives its fabric at most {most} MHz")));
        Ok(asked.unwrap_or(own))
    }
}

fn power_of_two(value: &OsStr, range: RangeInclusive<u32>) -> Result<u32, String> {
    let number = parse_flag(value).ok().filter(|n: &u32| n.is_power_of_two() && range.contains(n));
    number.ok_or_else(|| format!("give a power of two from {} to {}", range.start(), range.end()))
}

fn megahertz(value: &OsStr) -> Result<f64, String> {
    let clock = parse_flag(value).ok().filter(|clock| (1.0..=1000.0).contains(clock));
    Ok(clock.ok_or("give a number from 1 to 1000")?)
}
