//! Estimates area from a bill of materials: a count of each cost unit, such as one bit of an adder,
//! times that unit's cost in `units.toml`.
//!
//! This code counts the units, and `scripts/fit-costs` measures their costs with Yosys. `blocks`
//! counts those of the worker's fixed blocks, and `memory` those of its RAMs.

mod blocks;
mod memory;

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Serialize;

use crate::Area;
pub(crate) use blocks::{BitsRead, core, fifo_slices};
pub(crate) use memory::{bank_ram, table_ram};

/// The tables of `units.toml`: one for each resource, and the ECP5's factors.
static TABLES: LazyLock<BTreeMap<String, HashMap<String, f64>>> = LazyLock::new(|| {
    toml::from_str(include_str!("units.toml")).expect("the built-in costs are sound")
});
const RESOURCES: [&str; 4] = ["lut", "ff", "bram36", "dsp"];

/// How many LUT4s, flip-flops and 18-kbit RAMs an ECP5 needs for each LUT, flip-flop and BRAM36 of
/// the 7 series.
pub(crate) fn ecp5_factors() -> [f64; 3] {
    ["lut", "ff", "bram36"].map(|resource| TABLES["ecp5"][resource])
}

/// A bill of materials: how many of each cost unit a piece of logic has.
#[derive(Clone, Default)]
pub(crate) struct Bill {
    /// Each item is an index into `RESOURCES`, the name of a unit, and its count.
    items: Vec<(usize, &'static str, f64)>,
}

impl Bill {
    fn with(mut self, resource: usize, unit: &'static str, count: f64) -> Bill {
        self.items.push((resource, unit, count));
        self
    }

    pub fn lut(self, unit: &'static str, count: impl Into<f64>) -> Bill {
        self.with(0, unit, count.into())
    }

    pub fn ff(self, unit: &'static str, count: impl Into<f64>) -> Bill {
        self.with(1, unit, count.into())
    }

    /// Adds units that take both LUTs and flip-flops.
    pub fn logic(self, unit: &'static str, count: impl Into<f64> + Copy) -> Bill {
        self.lut(unit, count).ff(unit, count)
    }

    /// One block that may take some of every resource.
    pub fn whole(unit: &'static str) -> Bill {
        Bill { items: (0..RESOURCES.len()).map(|resource| (resource, unit, 1.0)).collect() }
    }

    pub fn and(mut self, other: Bill) -> Bill {
        self.items.extend(other.items);
        self
    }

    pub fn total(blocks: Vec<(&'static str, Bill)>) -> Bill {
        blocks.into_iter().map(|(_, bill)| bill).fold(Bill::default(), Bill::and)
    }

    pub fn times(mut self, copies: impl Into<f64>) -> Bill {
        let copies = copies.into();
        self.items.iter_mut().for_each(|(_, _, count)| *count *= copies);
        self
    }

    /// A unit that has not been measured yet costs nothing, so that it can be built and measured.
    pub fn area(&self) -> Area {
        let (costs, mut totals) = (RESOURCES.map(|resource| &TABLES[resource]), [0.0; 4]);
        for &(resource, unit, count) in &self.items {
            totals[resource] += count * costs[resource].get(unit).unwrap_or(&0.0);
        }
        let [lut, ff, bram36, dsp] = totals;
        let whole = |amount: f64| amount.round() as u64;
        Area {
            lut: whole(lut),
            ff: whole(ff),
            bram36: (2.0 * bram36).round() / 2.0,
            dsp: whole(dsp),
        }
    }
}

impl Serialize for Bill {
    /// Writes a table of unit counts for each resource, in the layout of `units.toml`.
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut counts: BTreeMap<&str, BTreeMap<&str, f64>> = BTreeMap::new();
        for &(resource, unit, count) in self.items.iter().filter(|item| item.2 != 0.0) {
            *counts.entry(RESOURCES[resource]).or_default().entry(unit).or_default() += count;
        }
        counts.serialize(serializer)
    }
}

/// A multiplexer, in which each LUT chooses among four inputs.
fn select(inputs: u32, bits: u32) -> Bill {
    let luts = if inputs > 1 { inputs.div_ceil(4) } else { 0 };
    Bill::default().lut("select", f64::from(luts) * f64::from(bits))
}
