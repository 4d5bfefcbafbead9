//! Stands in for the cipher's and the root's files until they exist. The areas are guesses.

use gatefold_device::SourceFile;

use crate::Area;
use crate::assembly::Blocks;

pub const OPENER: Blocks = &[];
pub const SEALER: Blocks = &[];
pub const ROOT_AREA: Area = Area { lut: 6000, ff: 5000, bram36: 6.0, dsp: 16 };

pub fn root_sources() -> Vec<SourceFile> {
    Vec::new()
}

pub fn opener_area(units: u32) -> Area {
    Area { lut: 3000 + 1100 * u64::from(units), ff: 3000, bram36: 4.0, dsp: 0 }
}

pub fn sealer_area(units: u32) -> Area {
    opener_area(units)
}
