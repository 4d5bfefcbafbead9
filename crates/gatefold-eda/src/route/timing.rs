//! Reads nextpnr's timing report, and gives its cells the names that they have in the RTL.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// How many registers and RAMs `slowest` lists.
const ENDPOINTS: usize = 200;

/// What `--report` writes.
#[derive(Deserialize)]
pub(super) struct Timing {
    fmax: BTreeMap<String, Clock>,
    critical_paths: Vec<Steps>,
    #[serde(default)]
    detailed_net_timings: Vec<Net>,
}

#[derive(Deserialize)]
struct Clock {
    achieved: f64,
}

#[derive(Deserialize)]
struct Steps {
    /// The clock's edges at the two ends, or `<async>` for a pin.
    from: String,
    to: String,
    path: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    delay: f64,
    from: Pin,
    to: Pin,
    /// Only a step of routing has one.
    net: Option<String>,
}

#[derive(Deserialize)]
struct Pin {
    cell: String,
}

#[derive(Deserialize)]
struct Net {
    endpoints: Vec<Arrival>,
}

#[derive(Deserialize)]
struct Arrival {
    cell: String,
    delay: Delay,
}

/// Newer releases give the least and the greatest.
#[derive(Deserialize)]
#[serde(untagged)]
enum Delay {
    One(f64),
    Range(f64, f64),
}

/// The slowest path from one register or RAM to another.
#[derive(Serialize)]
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
#[derive(Serialize)]
pub(crate) struct Endpoint {
    pub name: String,
    pub ns: f64,
}

impl Timing {
    pub fn fmax_mhz(&self) -> Option<f64> {
        self.fmax.values().next().map(|clock| hundredths(clock.achieved))
    }

    pub fn critical_path(&self) -> Option<Path> {
        let steps = &self.critical_paths.iter().find(|steps| steps.from == steps.to)?.path;
        let (routes, cells): (Vec<&Step>, Vec<&Step>) =
            steps.iter().partition(|step| step.net.is_some());
        let total = |steps: &[&Step]| hundredths(steps.iter().map(|step| step.delay).sum());
        let nets = routes[1.min(routes.len())..].iter().filter_map(|step| step.net.as_deref());
        let mut through: Vec<String> = nets.filter(|net| !net.contains('$')).map(name).collect();
        through.dedup();
        Some(Path {
            from: name(&routes.first()?.from.cell),
            to: name(&routes.last()?.to.cell),
            through,
            logic_ns: total(&cells),
            routing_ns: total(&routes),
        })
    }

    /// The latest first.
    pub fn slowest(&self) -> Vec<Endpoint> {
        let mut latest = BTreeMap::<String, f64>::new();
        for arrival in self.detailed_net_timings.iter().flat_map(|net| &net.endpoints) {
            let ns = match arrival.delay {
                Delay::One(ns) => ns,
                Delay::Range(least, most) => least.max(most),
            };
            let known = latest.entry(name(&arrival.cell)).or_default();
            *known = known.max(hundredths(ns));
        }
        let mut all = Vec::from_iter(latest.into_iter().map(|(name, ns)| Endpoint { name, ns }));
        all.sort_by(|a, b| b.ns.total_cmp(&a.ns));
        all.truncate(ENDPOINTS);
        all
    }
}

fn hundredths(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}

/// Leaves out the harness, the number of the bit or of a RAM's part, and what the tools append.
fn name(cell: &str) -> String {
    let cell = cell.strip_prefix("u_worker.").unwrap_or(cell);
    let mut name = cell.split('$').next().filter(|name| !name.is_empty()).unwrap_or(cell);
    while let Some((whole, part)) = name.rsplit_once(['.', '['])
        && part.trim_end_matches(']').parse::<u32>().is_ok()
    {
        name = whole;
    }
    name.to_owned()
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
            ("s_axis_tlast$q", "s_axis_tlast"),
            ("$abc$29$lut", "$abc$29$lut"),
        ] {
            assert_eq!(name(cell), expected);
        }
    }
}
