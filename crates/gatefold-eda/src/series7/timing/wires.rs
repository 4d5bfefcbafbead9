//! The delay along a route: each switch's own, and the Elmore delay of what it has to charge.

use super::Delay;
use crate::Error;
use crate::series7::routes::{Branch, Pip, Tree};
use crate::series7::xray::{Interconnect, Load, Switch};

/// An ohm times a femtofarad, in nanoseconds.
const NS_PER_OHM_FEMTOFARAD: f64 = 1e-6;
/// The least and the greatest delay from each of a look-up table's six pins to the table itself.
const LUT_PINS_NS: [[f64; 2]; 6] =
    [[0.41, 0.54], [0.40, 0.52], [0.27, 0.38], [0.22, 0.31], [0.09, 0.14], [0.0, 0.03]];
/// The multiplexer in front of a slice's outputs `AMUX` to `DMUX`.
const OUTPUT_MUX_NS: [f64; 2] = [0.0, 0.22];
/// The weakest of a slice's output drivers.
const SITE_OUTPUT_OHMS: f64 = 1850.0;

/// A wire of a route, with the switch that drives it from an earlier one.
pub(in crate::series7) struct Segment {
    pub parent: Option<usize>,
    pub switch: Switch,
    pub load: Load,
}

/// The delay from the route's start to the end of each branch.
pub(super) fn delays(tree: &Tree, interconnect: &Interconnect) -> Result<Vec<Delay>, Error> {
    let segment = |&Branch { hop, parent, load }: &Branch| {
        let switch = hop.pip().map_or(Ok(Switch::default()), |pip| switch(pip, interconnect))?;
        Ok(Segment { parent, switch, load })
    };
    Ok(elmore(&tree.branches.iter().map(segment).collect::<Result<Vec<_>, Error>>()?))
}

/// The delay from the start of the first segment to the end of each.
pub(in crate::series7) fn elmore(segments: &[Segment]) -> Vec<Delay> {
    // What hangs on the far end of each wire.
    let mut beyond = vec![0.0; segments.len()];
    for (at, Segment { parent, switch, load }) in segments.iter().enumerate().rev() {
        let behind = f64::from(load.femtofarads) + beyond[at];
        let passed_on = if switch.is_buffered { 0.0 } else { behind };
        parent.inspect(|&parent| beyond[parent] += switch.femtofarads + passed_on);
    }
    let mut delays: Vec<Delay> = Vec::with_capacity(segments.len());
    for (Segment { parent, switch, load }, beyond) in segments.iter().zip(beyond) {
        let (ohms, femtofarads) = (f64::from(load.ohms), f64::from(load.femtofarads));
        let charging = switch.ohms * (femtofarads + beyond) + ohms * (femtofarads / 2.0 + beyond);
        let [least, most] = switch.ns.map(|ns| ns + charging * NS_PER_OHM_FEMTOFARAD);
        let before = parent.map_or(Delay::default(), |parent| delays[parent]);
        delays.push(before + Delay { least, most });
    }
    delays
}

/// The driver of a site's output, with a slice's output multiplexer if the signal passes one.
pub(in crate::series7) fn site_output(is_multiplexed: bool) -> Switch {
    let ns = if is_multiplexed { OUTPUT_MUX_NS } else { [0.0; 2] };
    Switch { is_buffered: true, ns, ohms: SITE_OUTPUT_OHMS, ..Switch::default() }
}

/// The delay from one of a look-up table's pins, numbered from 1 to 6, to the table itself.
pub(in crate::series7) fn lut_pin(pin: usize) -> Delay {
    let [least, most] = LUT_PINS_NS[pin - 1];
    Delay { least, most }
}

/// The database has the switches between a tile's wires. Those of a site have a dot in a wire's name.
fn switch(pip: Pip, interconnect: &Interconnect) -> Result<Switch, Error> {
    let mut switch = match (pip.from.contains('.'), pip.to.contains('.')) {
        (false, false) => interconnect.switch(pip.tile, pip.to, pip.from).ok_or_else(|| {
            Error::Unexpected(format!("the database has no switch from {} to {}", pip.from, pip.to))
        })?,
        (true, false) => site_output(false),
        (true, true) if pip.to.ends_with("MUX") => {
            Switch { ns: OUTPUT_MUX_NS, ..Switch::default() }
        }
        _ => Switch::default(),
    };
    if let Some((_, pin)) = pip.lut_pin() {
        switch.ns = [0, 1].map(|end| switch.ns[end] + LUT_PINS_NS[pin - 1][end]);
    }
    if pip.passes_through_lut() {
        switch = Switch { ns: switch.ns, ..site_output(false) };
    }
    Ok(switch)
}
