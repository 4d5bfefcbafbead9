//! Reads nextpnr's timing report, and gives its cells the names that they have in the RTL.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::routing::{Endpoint, Path, hundredths, rtl_name};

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
        Some(Path {
            from: rtl_name(&routes.first()?.from.cell),
            to: rtl_name(&routes.last()?.to.cell),
            through: Path::named(nets),
            logic_ns: total(&cells),
            routing_ns: total(&routes),
        })
    }

    /// The latest first.
    pub fn slowest(&self) -> Vec<Endpoint> {
        let arrivals = self.detailed_net_timings.iter().flat_map(|net| &net.endpoints);
        Endpoint::slowest(arrivals.map(|arrival| match arrival.delay {
            Delay::One(ns) => (arrival.cell.as_str(), ns),
            Delay::Range(least, most) => (arrival.cell.as_str(), least.max(most)),
        }))
    }
}
