//! The chips that a worker can be sized for.

use std::str::FromStr;

use crate::Area;

/// An FPGA.
#[derive(Clone, Debug)]
pub struct Device {
    /// Its part name.
    pub name: String,
    /// What it has.
    pub capacity: Area,
}

const KNOWN: [(&str, Area); 2] = [
    ("xc7z020", Area { lut: 53_200, ff: 106_400, bram36: 140.0, dsp: 220 }),
    ("xc7z045", Area { lut: 218_600, ff: 437_200, bram36: 545.0, dsp: 900 }),
];

impl Default for Device {
    /// The xc7z020.
    fn default() -> Device {
        let (name, capacity) = KNOWN[0];
        Device { name: name.to_owned(), capacity }
    }
}

impl FromStr for Device {
    type Err = String;

    fn from_str(name: &str) -> Result<Device, String> {
        let known = KNOWN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        known
            .map(|&(name, capacity)| Device { name: name.to_owned(), capacity })
            .ok_or_else(|| format!("the devices are {}", KNOWN.map(|(name, _)| name).join(", ")))
    }
}
