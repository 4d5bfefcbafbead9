//! Stands in for the root's files until they exist. The areas are guesses.

use gatefold_device::SourceFile;

use crate::Area;

pub const ROOT_AREA: Area = Area { lut: 6000, ff: 5000, bram36: 6.0, dsp: 16 };

pub fn root_sources() -> Vec<SourceFile> {
    Vec::new()
}
