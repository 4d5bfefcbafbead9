//! Mends hold violations in a routed netlist, so that only the changes need routing.
//!
//! An input that changes too soon after the clock's edge gets a spare look-up table in front of it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::netlist::{BEL, Bit, Cell, Direction, Net, NetId, Netlist, Position, split_tile};
use super::routes::{Tree, hops, sink_wire, without_sources};
use super::timing::{Timing, clock_net};
use super::xray::{Database, Interconnect};
use crate::Error;

/// How far a delay may be from the input that needs it, in tiles.
const MOST_DISTANCE: i32 = 40;

/// Each net that reaches a site too soon, with that site.
pub(super) struct Delays(BTreeSet<(NetId, String)>);

impl Delays {
    pub fn plan(netlist: &Netlist, timing: &Timing) -> Delays {
        let early = timing.sinks.iter().filter(|sink| sink.violates_hold);
        let site = |cell: &str| netlist.cells[cell].place().site.to_owned();
        Delays(early.map(|sink| (sink.net, site(sink.cell))).collect())
    }

    /// Changes the netlist, and takes out the parts of routes that no longer lead anywhere.
    pub fn insert(
        self,
        netlist: &mut Netlist,
        database: &Database,
        interconnect: &Interconnect,
    ) -> Result<(), Error> {
        let mut spares = Spares::new(netlist);
        for (net, site) in &self.0 {
            insert_delay(netlist, *net, site, spares.take_near(split_tile(site)?.0, database)?);
        }
        prune(netlist, &self.0.iter().map(|(net, _)| *net).collect(), interconnect)
    }
}

/// All of a site's inputs on the net move behind the delay, as some of them share a pin.
fn insert_delay(netlist: &mut Netlist, net: NetId, site: &str, bel: String) {
    let delayed = netlist.nets.values().filter_map(Net::id).max().unwrap_or(0) + 1;
    for cell in netlist.cells.values_mut().filter(|cell| cell.place().site == site) {
        let on_net = cell.pins(Direction::Input).filter(|&(_, it)| it == net);
        for port in Vec::from_iter(on_net.map(|(port, _)| port.to_owned())) {
            cell.connect(&port, Direction::Input, delayed);
        }
    }
    let attributes = [(BEL, bel.as_str()), ("X_ORIG_TYPE", "LUT1"), ("X_ORIG_PORT_A1", "I0")];
    let mut delay = Cell {
        kind: "SLICE_LUTX".to_owned(),
        parameters: BTreeMap::from([("INIT".to_owned(), "10".to_owned())]),
        attributes: attributes.map(|(name, value)| (name.to_owned(), value.to_owned())).into(),
        ..Cell::default()
    };
    delay.connect("A1", Direction::Input, net);
    delay.connect("O6", Direction::Output, delayed);
    netlist.cells.insert(format!("$hold${delayed}"), delay);
    let bits = vec![Bit::Net(delayed)];
    netlist.nets.insert(format!("$held${delayed}"), Net { bits, ..Net::default() });
}

/// Keeps of each changed net the routes to its inputs.
fn prune(
    netlist: &mut Netlist,
    changed: &HashSet<NetId>,
    interconnect: &Interconnect,
) -> Result<(), Error> {
    let mut wanted = HashMap::<NetId, HashSet<String>>::new();
    for cell in netlist.cells.values() {
        for (port, net) in cell.pins(Direction::Input).filter(|(_, net)| changed.contains(net)) {
            wanted.entry(net).or_default().insert(sink_wire(cell, port));
        }
    }
    let (clock, constants) = (clock_net(netlist), netlist.constants());
    for net in netlist.nets.values_mut() {
        let routing = match net.id().and_then(|id| wanted.get(&id)) {
            Some(wires) => Tree::new(net.routing(), interconnect)?.pruned(|it| wires.contains(it)),
            // nextpnr always routes the clock afresh, and stops if it finds it routed.
            None if net.id() == clock => String::new(),
            None if net.id().is_some_and(|id| constants.contains_key(&id)) => {
                without_sources(net.routing())
            }
            None => continue,
        };
        net.set_routing(&routing);
    }
    Ok(())
}

/// The look-up tables that neither a cell nor a route uses.
struct Spares {
    /// Quarters of slices, such as `X57Y30/SLICE_X1Y0.D`.
    taken: HashSet<String>,
}

impl Spares {
    /// nextpnr keeps quarter A for a source of zeros.
    const QUARTERS: [&str; 3] = ["B", "C", "D"];

    fn new(netlist: &Netlist) -> Spares {
        let mut taken = HashSet::new();
        for cell in netlist.cells.values().filter(|cell| cell.kind != "SLICE_FFX") {
            let place = cell.place();
            // A RAM or a carry chain has claims on its whole slice.
            let quarters = if cell.is_logic() { &[place.quarter()][..] } else { &Spares::QUARTERS };
            taken.extend(quarters.iter().map(|quarter| format!("{}.{quarter}", place.site)));
        }
        let pips =
            netlist.nets.values().flat_map(|net| hops(net.routing())).filter_map(|it| it.pip());
        for pip in pips.filter(|pip| pip.passes_through_lut()) {
            let quarter = pip.lut_pin().map_or('A', |(quarter, _)| quarter);
            taken.extend(Spares::slices(pip.tile).map(|slice| format!("{slice}.{quarter}")));
        }
        Spares { taken }
    }

    fn slices((x, y): Position) -> [String; 2] {
        [0, 1].map(|slice| format!("X{x}Y{y}/SLICE_X{slice}Y0"))
    }

    /// The name of the nearest one, which is then no longer spare.
    fn take_near(&mut self, (x, y): Position, database: &Database) -> Result<String, Error> {
        let ring = |distance: i32| {
            let offsets = (-distance..=distance).map(move |dx| (dx, distance - dx.abs()));
            offsets.flat_map(move |(dx, dy)| [(x + dx, y + dy), (x + dx, y - dy)])
        };
        let has_slices =
            |&at: &Position| database.tile_at(at).is_ok_and(|(_, it)| it.kind.starts_with("CLBL"));
        let slices = (1..=MOST_DISTANCE).flat_map(ring).filter(has_slices).flat_map(Spares::slices);
        let mut quarters = slices.flat_map(|it| Spares::QUARTERS.map(|at| format!("{it}.{at}")));
        let spare = quarters.find(|quarter| self.taken.insert(quarter.clone()));
        let crowded = "the chip is too full to mend a hold violation; lower `--lanes` or `--banks`";
        spare.map(|quarter| quarter + "6LUT").ok_or_else(|| Error::Unsound(crowded.to_owned()))
    }
}
