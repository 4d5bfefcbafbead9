//! Static timing analysis of a routed netlist with one clock.
//!
//! nextpnr's own leaves out the processor's ports, DSPs, the clock's way through a LUT RAM, the pins
//! of look-up tables and the load on wires, and so can be too hopeful by half. This one has them all:
//! `wires` times each route, and `cells` each cell.

mod cells;
mod wires;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Add;

use super::netlist::{Direction, NetId, Netlist};
use super::routes::{Tree, sink_wire};
use super::xray::Interconnect;
use crate::Error;
use crate::routing::{Endpoint, Path, hundredths, rtl_name};
use cells::{Check, Model};

/// What every hold check keeps in hand, in nanoseconds, for skew that the delays do not show.
const HOLD_MARGIN: f64 = 0.05;

/// The least and the greatest time that something takes, in nanoseconds.
#[derive(Clone, Copy, Default)]
struct Delay {
    least: f64,
    most: f64,
}

impl Add for Delay {
    type Output = Delay;

    fn add(self, other: Delay) -> Delay {
        Delay { least: self.least + other.least, most: self.most + other.most }
    }
}

/// An input of a cell that a signal drives.
pub(super) struct Sink<'a> {
    pub cell: &'a str,
    port: &'a str,
    pub net: NetId,
    wire: Delay,
    check: Option<Check>,
    /// When the clock's edge reaches the cell.
    clock: f64,
    /// The period that the slowest path to it needs, if a register or a RAM takes it, and else 0.
    period: f64,
    /// Whether it changes too soon after the clock's edge.
    pub violates_hold: bool,
}

/// What drives a net: a register or a RAM, the inputs of the same cell, or both.
#[derive(Default)]
struct Driver<'a> {
    cell: &'a str,
    /// The delay from the clock's source to the cell, and from there to the net.
    launch: Option<(f64, Delay)>,
    arcs: Vec<(usize, Delay)>,
}

/// When a net's driver settles, and the sink in front of it that is last to.
#[derive(Clone, Copy)]
struct Arrival {
    time: Delay,
    latest: Option<usize>,
}

pub(super) struct Timing<'a> {
    pub sinks: Vec<Sink<'a>>,
    drivers: BTreeMap<NetId, Driver<'a>>,
    arrivals: HashMap<NetId, Option<Arrival>>,
    names: HashMap<NetId, &'a str>,
    /// The shortest period that the cells allow by themselves.
    least_period: f64,
}

/// The net that the clock's buffer drives.
pub(super) fn clock_net(netlist: &Netlist) -> Option<NetId> {
    netlist.cells.values().find(|cell| cell.kind == "BUFGCTRL")?.net("O")
}

impl<'a> Timing<'a> {
    pub fn new(netlist: &'a Netlist, interconnect: &Interconnect) -> Result<Timing<'a>, Error> {
        let mut timing = Timing::connect(netlist, interconnect)?;
        for net in Vec::from_iter(timing.drivers.keys().copied()) {
            timing.arrive(net);
        }
        timing.check_endpoints();
        Ok(timing)
    }

    /// Builds the graph of sinks and drivers.
    fn connect(netlist: &'a Netlist, interconnect: &Interconnect) -> Result<Timing<'a>, Error> {
        let (constants, clock_net) = (netlist.constants(), clock_net(netlist));
        let (mut wire_delays, mut names) = (HashMap::new(), HashMap::new());
        for (name, net) in &netlist.nets {
            let Some(id) = net.id().filter(|id| !constants.contains_key(id)) else { continue };
            let tree = Tree::new(net.routing(), interconnect)?;
            let delays = tree.branches.iter().zip(wires::delays(&tree, interconnect)?);
            let in_sites = delays.filter(|(branch, _)| branch.hop.wire.contains('.'));
            wire_delays.extend(in_sites.map(|(it, delay)| ((id, it.hop.wire.to_owned()), delay)));
            names.insert(id, name.as_str());
        }
        let driven: HashSet<NetId> = (netlist.cells.values())
            .flat_map(|cell| cell.pins(Direction::Output).map(|(_, net)| net))
            .filter(|net| !constants.contains_key(net))
            .collect();

        let (mut sinks, mut drivers, mut least_period) = (Vec::new(), BTreeMap::new(), 0.0_f64);
        for (name, cell) in &netlist.cells {
            let (model, first) = (Model::of(cell)?, sinks.len());
            let wire = |port, net| {
                let unrouted = || Error::Unexpected(format!("no route reaches {name}.{port}"));
                wire_delays.get(&(net, sink_wire(cell, port))).copied().ok_or_else(unrouted)
            };
            let inputs = || cell.pins(Direction::Input).filter(|(_, net)| driven.contains(net));
            let clock_pin = inputs().find(|&(_, net)| Some(net) == clock_net);
            let clock =
                clock_pin.map_or(Ok(0.0), |(port, net)| wire(port, net).map(|it| it.most))?;
            for (port, net) in inputs().filter(|&(_, net)| Some(net) != clock_net) {
                let (wire, check) = (wire(port, net)?, model.check(port));
                let (period, violates_hold) = (0.0, false);
                sinks.push(Sink {
                    cell: name,
                    port,
                    net,
                    wire,
                    check,
                    clock,
                    period,
                    violates_hold,
                });
            }
            for (output, net) in cell.pins(Direction::Output) {
                let arc = |at: usize| Some((at, model.through(sinks[at].port, output)?));
                let arcs = (first..sinks.len()).filter_map(arc).collect();
                let launch = model.launch(output).map(|delay| (clock, delay));
                drivers.insert(net, Driver { cell: name, launch, arcs });
            }
            least_period = least_period.max(model.least_period());
        }
        Ok(Timing { sinks, drivers, arrivals: HashMap::new(), names, least_period })
    }

    /// When a net's driver settles, if the clock causes it to change.
    fn arrive(&mut self, net: NetId) -> Option<Arrival> {
        if let Some(&known) = self.arrivals.get(&net) {
            return known;
        }
        // Yosys has refused any loop of logic, but this keeps one from recursing for ever.
        self.arrivals.insert(net, None);
        let mut arrival = self.drivers[&net].launch.map(|(clock, delay)| Arrival {
            time: Delay { least: clock, most: clock } + delay,
            latest: None,
        });
        for (at, delay) in self.drivers[&net].arcs.clone() {
            let Some(before) = self.arrive(self.sinks[at].net) else { continue };
            let time = before.time + self.sinks[at].wire + delay;
            let known = arrival.get_or_insert(Arrival { time, latest: Some(at) });
            known.time.least = known.time.least.min(time.least);
            if time.most > known.time.most {
                (known.time.most, known.latest) = (time.most, Some(at));
            }
        }
        self.arrivals.insert(net, arrival);
        arrival
    }

    /// Compares each input of a register or a RAM with its setup time and its hold time.
    fn check_endpoints(&mut self) {
        for sink in &mut self.sinks {
            let Some((check, arrival)) = sink.check.zip(self.arrivals[&sink.net]) else { continue };
            let Delay { least, most } = arrival.time + sink.wire;
            sink.period = most + check.setup - sink.clock;
            sink.violates_hold = least < sink.clock + check.hold + HOLD_MARGIN;
        }
    }

    fn endpoints(&self) -> impl Iterator<Item = &Sink<'a>> {
        self.sinks.iter().filter(|sink| sink.check.is_some())
    }

    /// The shortest period of the clock, in nanoseconds, at which every setup time is met.
    pub fn period(&self) -> f64 {
        self.endpoints().map(|sink| sink.period).fold(self.least_period, f64::max)
    }

    pub fn hold_violations(&self) -> usize {
        self.sinks.iter().filter(|sink| sink.violates_hold).count()
    }

    pub fn slowest(&self) -> Vec<Endpoint> {
        Endpoint::slowest(self.endpoints().map(|sink| (sink.cell, sink.period)))
    }

    pub fn critical_path(&self) -> Option<Path> {
        let end = self.endpoints().max_by(|a, b| a.period.total_cmp(&b.period))?;
        let before = |sink: &&Sink| Some(&self.sinks[self.arrivals[&sink.net]?.latest?]);
        let mut steps = Vec::from_iter(std::iter::successors(Some(end), before));
        steps.reverse();
        let routing_ns: f64 = steps.iter().map(|sink| sink.wire.most).sum();
        Some(Path {
            from: rtl_name(self.drivers[&steps[0].net].cell),
            to: rtl_name(end.cell),
            through: Path::named(steps[1..].iter().map(|sink| self.names[&sink.net])),
            logic_ns: hundredths(end.period - routing_ns),
            routing_ns: hundredths(routing_ns),
        })
    }
}
