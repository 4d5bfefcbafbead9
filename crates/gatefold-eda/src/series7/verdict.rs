//! Decides whether a routed design may become a bitstream, and otherwise says what would help.

use gatefold_hls::Design;

use crate::Error;
use crate::routing::{Path, Routing};

/// The share of the clock's period that a bitstream must leave unused. The clock's jitter takes 3%.
const SETUP_MARGIN: f64 = 0.05;
/// Another clock gives another placement, so the one that an error suggests is lower by this share.
const PLACEMENT_SPREAD: f64 = 0.05;

/// The fastest clock that leaves the margin.
pub(super) fn safe_mhz(routing: &Routing) -> f64 {
    routing.fmax_mhz * (1.0 - SETUP_MARGIN)
}

pub(super) fn is_met(routing: &Routing, clock_mhz: f64) -> bool {
    safe_mhz(routing) >= clock_mhz && routing.hold_violations == Some(0)
}

pub(super) fn require_timing(routing: &Routing, design: &Design) -> Result<(), Error> {
    let (clock_mhz, safe_mhz) = (design.sizing().clock_mhz(), safe_mhz(routing));
    let Routing { fmax_mhz, critical_path: path, .. } = routing;
    if is_met(routing, clock_mhz) {
        return Ok(());
    }
    let (complaint, remedy) = if safe_mhz < clock_mhz {
        let complaint = format!(
            "the routed design misses {clock_mhz} MHz: it reaches {fmax_mhz:.1} MHz, which is \
             {safe_mhz:.1} with the margin of {:.0}%\nits slowest path runs from {} to {}",
            100.0 * SETUP_MARGIN,
            path.from,
            path.to,
        );
        (complaint, Some(remedy(path, design, (safe_mhz * (1.0 - PLACEMENT_SPREAD)).floor())))
    } else {
        let count = routing.hold_violations.unwrap_or_default();
        (format!("hold violations are left after every repair: {count}"), None)
    };
    let remedies = remedy.into_iter().chain(smaller(design)).chain(["build it with Vivado".into()]);
    let remedies = Vec::from_iter(remedies).join(", or ");
    Err(Error::Unsound(format!("no bitstream was written, as {complaint}\n{remedies}")))
}

/// A lower clock does not help a path in a pipeline whose stages would get more work with it.
fn remedy(path: &Path, design: &Design, lower_mhz: f64) -> String {
    let is_in = |kernel: &str, name: &String| name.split('.').any(|part| part == kernel);
    let least_mhz = design.sizing().family.least_map_clock_mhz();
    if is_in("u_map", &path.to) && design.sizing().clock_mhz() > least_mhz {
        format!(
            "each stage of `map` gets more work as the clock falls to {least_mhz} MHz, and none below \
             that: give `--clock {}`, or narrow the integers of `map`",
            lower_mhz.min(least_mhz)
        )
    } else if design.reduce().latency > 0
        && [&path.from, &path.to].iter().any(|it| is_in("u_reduce", it))
    {
        "each stage of `reduce` gets more work as the clock falls, so a lower one may miss too: \
         simplify `reduce`, or narrow its value"
            .to_owned()
    } else {
        format!("give `--clock {lower_mhz}`")
    }
}

/// A smaller design has shorter wires. It names only the sizes that can still shrink.
fn smaller(design: &Design) -> Option<String> {
    let sizing = design.sizing();
    let sizes = [
        (sizing.lanes, "`--lanes`"),
        (if sizing.private_banks { 1 } else { sizing.banks }, "`--banks`"),
        (sizing.open_units, "`--open-units`"),
        (sizing.seal_units, "`--seal-units`"),
    ];
    let flags = Vec::from_iter(sizes.iter().filter(|(size, _)| *size > 1).map(|&(_, flag)| flag));
    (!flags.is_empty()).then(|| format!("lower {}", flags.join(" or ")))
}
