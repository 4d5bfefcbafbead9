//! The hardware that a job's worker is sized for.

use std::ffi::OsStr;
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use gatefold_eda::Board;
use gatefold_hls::{Device, Planner, Target};
use gatefold_tools::flags;
use gatefold_tools::flags::{Access, Flag, Group, parse, parse_in_range};
use serde::Serialize;

use super::device::DeviceName;
use super::{SchemeOptions, Usage};

flags! {
    /// The chip, and any sizes that are not left to the planner.
    #[derive(Clone, Debug, Default, Serialize)]
    pub struct WorkerOptions {
        /// The chip to fit: xc7z020, xc7z045, ecp5-85k, or a .toml file that describes another
        /// [default: xc7z020]
        device: Option<DeviceName> =
            Flag::new("--device", "DEVICE").file(Access::Read, DeviceName::file),
        /// pynq-z2, zedboard or zc706: fit its chip; `build` also writes its Vivado project
        pub board: Option<Board> = Flag::new("--board", "NAME"),
        /// How to choose the sizes that are not given: best (a search) or published
        planner: Option<Planner> = Flag::new("--planner", "PLANNER").default("best"),
        /// The width of the streams at the worker's edges: 64, 128 or 256
        bus_bits: Option<u32> =
            Flag::parsed("--bus-bits", "BITS", |it| power_of_two(it, 64..=256)).default("64"),
        /// The clock to schedule for
        clock_mhz: Option<f64> = Flag::parsed("--clock", "MHZ", megahertz).default("100"),
        /// Records mapped at once [default: as planned]
        lanes: Option<u32> = Flag::parsed("--lanes", "N", |it| parse_in_range(it, 1..=16)),
        /// Reduce banks [default: as planned]
        banks: Option<u32> = Flag::parsed("--banks", "N", |it| power_of_two(it, 1..=16)),
        /// Entries in each bank's table [default: as planned]
        bank_entries: Option<u32> =
            Flag::parsed("--bank-entries", "N", |it| power_of_two(it, 2..=65536)),
        /// Cycles that `map` takes for a record, sharing its multipliers [default: as planned]
        initiation_interval: Option<u32> =
            Flag::parsed("--fold", "N", |it| parse_in_range(it, 1..=64)),
        /// AES units that open a sealed worker's input [default: as planned]
        open_units: Option<u32> = Flag::parsed("--open-units", "N", |it| parse_in_range(it, 1..=14)),
        /// AES units that seal its output [default: as planned]
        seal_units: Option<u32> = Flag::parsed("--seal-units", "N", |it| parse_in_range(it, 1..=14)),
        scheme: SchemeOptions = Group(Some("Scheme")),
    }
}

impl WorkerOptions {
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
            planner: self.planner.unwrap_or_default(),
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
    let number = parse(value).ok().filter(|n: &u32| n.is_power_of_two() && range.contains(n));
    number.ok_or_else(|| format!("give a power of two from {} to {}", range.start(), range.end()))
}

fn megahertz(value: &OsStr) -> Result<f64, String> {
    let clock = parse(value).ok().filter(|clock| (1.0..=1000.0).contains(clock));
    Ok(clock.ok_or("give a number from 1 to 1000")?)
}
