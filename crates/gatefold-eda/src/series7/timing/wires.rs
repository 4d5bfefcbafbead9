//! The delay along a route: each switch's own, and the Elmore delay of what it has to charge.

use super::Delay;
use crate::Error;
use crate::series7::routes::{Pip, Tree};
use crate::series7::xray::{Interconnect, Switch};

/// An ohm times a femtofarad, in nanoseconds.
const NS_PER_OHM_FEMTOFARAD: f64 = 1e-6;
/// The least and the greatest delay from each of a look-up table's six pins to the table itself.
const LUT_PINS_NS: [[f64; 2]; 6] =
    [[0.41, 0.54], [0.40, 0.52], [0.27, 0.38], [0.22, 0.31], [0.09, 0.14], [0.0, 0.03]];
/// The multiplexer in front of a slice's outputs `AMUX` to `DMUX`.
const OUTPUT_MUX_NS: [f64; 2] = [0.0, 0.22];
/// The weakest of a slice's output drivers.
const SITE_OUTPUT_OHMS: f64 = 1850.0;

/// The delay from the route's start to the end of each branch.
pub(super) fn delays(tree: &Tree, interconnect: &Interconnect) -> Result<Vec<Delay>, Error> {
    let branches = &tree.branches;
    let switch =
        |pip: Option<Pip>| pip.map_or(Ok(Switch::default()), |it| switch(it, interconnect));
    let switches = branches.iter().map(|it| switch(it.hop.pip())).collect::<Result<Vec<_>, _>>()?;

    // What hangs on the far end of each wire.
    let mut loads = vec![0.0; branches.len()];
    for (at, (branch, switch)) in branches.iter().zip(&switches).enumerate().rev() {
        let passed_on = if switch.is_buffered { 0.0 } else { branch.femtofarads + loads[at] };
        branch.parent.inspect(|&parent| loads[parent] += switch.femtofarads + passed_on);
    }
    let mut delays: Vec<Delay> = Vec::new();
    for ((branch, switch), load) in branches.iter().zip(&switches).zip(loads) {
        let charging = switch.ohms * (branch.femtofarads + load)
            + branch.ohms * (branch.femtofarads / 2.0 + load);
        let [least, most] = switch.ns.map(|ns| ns + charging * NS_PER_OHM_FEMTOFARAD);
        let before = branch.parent.map_or(Delay::default(), |parent| delays[parent]);
        delays.push(before + Delay { least, most });
    }
    Ok(delays)
}

/// The database has the switches between a tile's wires. Those of a site have a dot in a wire's name.
fn switch(pip: Pip, interconnect: &Interconnect) -> Result<Switch, Error> {
    let site_output = Switch { is_buffered: true, ohms: SITE_OUTPUT_OHMS, ..Switch::default() };
    let mut switch = match (pip.from.contains('.'), pip.to.contains('.')) {
        (false, false) => interconnect.switch(pip.tile, pip.to, pip.from).ok_or_else(|| {
            Error::Unexpected(format!("the database has no switch from {} to {}", pip.from, pip.to))
        })?,
        (true, false) => site_output,
        (true, true) if pip.to.ends_with("MUX") => {
            Switch { ns: OUTPUT_MUX_NS, ..Switch::default() }
        }
        _ => Switch::default(),
    };
    if let Some((_, pin)) = pip.lut_pin() {
        switch.ns = [0, 1].map(|end| switch.ns[end] + LUT_PINS_NS[pin - 1][end]);
    }
    if pip.passes_through_lut() {
        switch = Switch { ns: switch.ns, ..site_output };
    }
    Ok(switch)
}
