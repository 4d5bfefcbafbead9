//! What placing and routing showed of a worker, on any chip.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Error;

/// How many registers and RAMs a report lists.
const ENDPOINTS: usize = 200;

/// What routing a worker showed.
#[derive(Serialize, Deserialize)]
pub struct Routing {
    pub(crate) fmax_mhz: f64,
    /// How many inputs change too soon after the clock's edge. It is not measured on the ECP5.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) hold_violations: Option<usize>,
    pub(crate) critical_path: Path,
    pub(crate) slowest_endpoints: Vec<Endpoint>,
    /// The cells that it takes, with those that surround it.
    pub(crate) cells: Vec<Cells>,
    pub(crate) router: String,
    pub(crate) speed_grade: i32,
}

/// The slowest path from one register or RAM to another.
#[derive(Serialize, Deserialize)]
pub(crate) struct Path {
    pub from: String,
    pub to: String,
    /// The signals on the way that still have a name.
    pub through: Vec<String>,
    /// In cells, those at its ends included.
    pub logic_ns: f64,
    pub routing_ns: f64,
}

/// When the latest input of a register or RAM settles.
#[derive(Serialize, Deserialize)]
pub(crate) struct Endpoint {
    pub name: String,
    pub ns: f64,
}

/// The use of one kind of cell.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cells {
    pub kind: String,
    pub used: u64,
    pub available: u64,
}

impl Path {
    /// The names for [`Path::through`] of the nets along a path.
    pub fn named<'a>(nets: impl Iterator<Item = &'a str>) -> Vec<String> {
        let mut names: Vec<String> = nets.filter(|net| !net.contains('$')).map(rtl_name).collect();
        names.dedup();
        names
    }
}

impl Endpoint {
    /// The registers and RAMs whose cells' inputs settle last, the latest first.
    pub fn slowest<'a>(arrivals: impl Iterator<Item = (&'a str, f64)>) -> Vec<Endpoint> {
        let mut latest = std::collections::BTreeMap::<String, f64>::new();
        for (cell, ns) in arrivals {
            let known = latest.entry(rtl_name(cell)).or_default();
            *known = known.max(hundredths(ns));
        }
        let mut all = Vec::from_iter(latest.into_iter().map(|(name, ns)| Endpoint { name, ns }));
        all.sort_by(|a, b| b.ns.total_cmp(&a.ns));
        all.truncate(ENDPOINTS);
        all
    }
}

impl Cells {
    /// A line for each kind of which the chip has too few.
    pub fn shortages(all: &[Cells]) -> String {
        let complain = |Cells { kind, used, available }: &Cells| {
            let remedy = match kind.as_str() {
                "BRAM18" => "lower `--bank-entries`, `--banks` or the table's capacity",
                "MULT18" | "DSP" => "lower `--lanes`, or raise `--fold`",
                _ => "lower `--lanes` or `--banks`",
            };
            format!("\n  synthesised, it needs {used} {kind} of {available}; {remedy}")
        };
        all.iter().filter(|cells| cells.used > cells.available).map(complain).collect()
    }

    /// Fails if the device has too few of any kind.
    pub fn require_room(all: &[Cells], device: &str) -> Result<(), Error> {
        let complaints = Cells::shortages(all);
        if complaints.is_empty() {
            return Ok(());
        }
        Err(gatefold_hls::Error::DoesNotFit { device: device.to_owned(), complaints }.into())
    }
}

pub(crate) fn hundredths(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}

/// A cell's or a net's name in the RTL: without the modules around the worker, the number of the bit
/// or of a RAM's part, and what the tools append.
pub(crate) fn rtl_name(cell: &str) -> String {
    // Yosys names a cell that it has made up for its module, as in `$flatten\u_map.$mul$1`.
    let cell = cell.trim_start_matches("$flatten").replace('\\', "").replace(".$", "$");
    let outer = ["u_zynq.", "u_board.", "u_worker."];
    let cell = outer.iter().fold(&cell[..], |name, outer| name.strip_prefix(outer).unwrap_or(name));
    let mut name = cell.split(['$', '/']).next().filter(|name| !name.is_empty()).unwrap_or(cell);
    while let Some((whole, part)) = name.rsplit_once(['.', '['])
        && part.trim_end_matches(']').parse::<u32>().is_ok()
    {
        name = whole;
    }
    name.to_owned()
}

impl fmt::Display for Routing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Routing { fmax_mhz, speed_grade, .. } = self;
        let Path { from, to, logic_ns, routing_ns, .. } = &self.critical_path;
        let cells = self.cells.iter().map(|cells| format!("{} {}", cells.used, cells.kind));
        let cells = cells.collect::<Vec<_>>().join(", ");
        writeln!(f, "routed    {fmax_mhz:.1} MHz at speed grade {speed_grade}; {cells}")?;
        if let Some(count) = self.hold_violations {
            writeln!(f, "          hold violations: {count}")?;
        }
        writeln!(f, "critical  from {from}\n          to   {to}")?;
        writeln!(f, "          {logic_ns:.2} ns of logic, {routing_ns:.2} ns of routing")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_get_the_names_of_the_rtl() {
        for (cell, expected) in [
            ("u_worker.g_lane[2].u_map.price_s1[17]$q", "g_lane[2].u_map.price_s1"),
            ("u_worker.g_bank[0].u_bank.key_ram.0.12", "g_bank[0].u_bank.key_ram"),
            ("u_worker.u_input.items.0.4$RAMW_SLICE", "u_input.items"),
            ("u_zynq.u_board.u_worker.u_text.items.0.9/DPR2_1", "u_text.items"),
            (
                r"$flatten\u_zynq.\u_board.\u_worker.\g_lane[0].u_map.$mul$a.sv:8$7",
                "g_lane[0].u_map",
            ),
            ("s_axis_tlast$q", "s_axis_tlast"),
            ("$abc$29$lut", "$abc$29$lut"),
        ] {
            assert_eq!(rtl_name(cell), expected);
        }
    }
}
