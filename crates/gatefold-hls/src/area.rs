//! Amounts of a chip's four resources.

use std::fmt;
use std::ops::{Add, Mul};

use serde::Serialize;

/// Resources of a 7-series FPGA.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Area {
    /// Look-up tables, those used as memory included.
    pub lut: u64,
    /// Flip-flops.
    pub ff: u64,
    /// Block RAMs of 36 kbit. One of 18 kbit counts as half.
    pub bram36: f64,
    /// DSP blocks, which are the chip's hardware multipliers.
    pub dsp: u64,
}

impl Area {
    /// Whether no resource exceeds the capacity.
    pub fn fits(self, capacity: Area) -> bool {
        self.exceeds(capacity).next().is_none()
    }

    /// The resources of which this area needs more than the capacity has.
    pub(crate) fn exceeds(self, capacity: Area) -> impl Iterator<Item = Resource> {
        Resource::ALL.into_iter().filter(move |it| it.of(self) > it.of(capacity))
    }
}

impl Add for Area {
    type Output = Area;

    fn add(self, other: Area) -> Area {
        Area {
            lut: self.lut + other.lut,
            ff: self.ff + other.ff,
            bram36: self.bram36 + other.bram36,
            dsp: self.dsp + other.dsp,
        }
    }
}

impl Mul<u64> for Area {
    type Output = Area;

    fn mul(self, n: u64) -> Area {
        Area {
            lut: self.lut * n,
            ff: self.ff * n,
            bram36: self.bram36 * n as f64,
            dsp: self.dsp * n,
        }
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} LUT, {} FF, {} BRAM36, {} DSP", self.lut, self.ff, self.bram36, self.dsp)
    }
}

/// One kind of resource.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Resource {
    Lut,
    Ff,
    Bram36,
    Dsp,
}

impl Resource {
    pub const ALL: [Resource; 4] = [Resource::Lut, Resource::Ff, Resource::Bram36, Resource::Dsp];

    pub fn of(self, area: Area) -> f64 {
        [area.lut as f64, area.ff as f64, area.bram36, area.dsp as f64][self as usize]
    }

    /// The fraction of the capacity that the area takes. Using none of an absent resource gives 0.
    pub fn share(self, area: Area, capacity: Area) -> f64 {
        self.of(area) / self.of(capacity).max(f64::EPSILON)
    }

    /// The resource of which the area takes the greatest share.
    pub fn fullest(area: Area, capacity: Area) -> Resource {
        let share = |resource: &Resource| resource.share(area, capacity);
        Resource::ALL
            .into_iter()
            .max_by(|a, b| share(a).total_cmp(&share(b)))
            .expect("there are four")
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["LUT", "FF", "BRAM36", "DSP"][*self as usize])
    }
}
