//! Static timing analysis of a packed netlist with one clock.
//!
//! nextpnr's own leaves out the processor's ports, DSPs, the clock's way through a LUT RAM, the pins
//! of look-up tables and the load on wires, and so can be too hopeful by half. This one has them all:
//! `wires` times each route, and `cells` each cell. The placer and the router run it again and again,
//! with their own delays for the wires.

mod cells;
pub(super) mod wires;

use std::collections::HashMap;
use std::ops::{Add, Range};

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
pub(super) struct Delay {
    pub least: f64,
    pub most: f64,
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
    pub port: &'a str,
    /// Its signal's index in [`Timing::signals`].
    pub signal: usize,
    pub wire: Delay,
    check: Option<Check>,
    /// When the clock's edge reaches the cell.
    clock: f64,
    /// The period that the slowest path through it needs.
    pub period: f64,
    /// By how much it changes later than its hold time and the margin ask for.
    pub hold_slack: f64,
}

/// A net that is neither a constant nor the clock, with the output that drives it.
pub(super) struct Signal<'a> {
    pub net: NetId,
    pub cell: &'a str,
    pub port: &'a str,
    pub sinks: Vec<usize>,
    /// The delay from the clock's edge, if a register or a RAM drives it.
    launch: Option<Delay>,
    clock: f64,
    /// The part of [`Timing::arcs`] that leads to it.
    arcs: Range<usize>,
}

/// When a signal's driver settles, and the sink in front of it that is last to.
#[derive(Clone, Copy)]
struct Arrival {
    time: Delay,
    latest: Option<usize>,
}

pub(super) struct Timing<'a> {
    pub sinks: Vec<Sink<'a>>,
    pub signals: Vec<Signal<'a>>,
    netlist: &'a Netlist,
    /// The ways through cells, each from a sink.
    arcs: Vec<(usize, Delay)>,
    /// The signals, each after those that it follows.
    order: Vec<usize>,
    arrivals: Vec<Option<Arrival>>,
    /// The shortest period that the cells allow by themselves.
    least_period: f64,
}

/// The net that the clock's buffer drives.
fn clock_net(netlist: &Netlist) -> Option<NetId> {
    netlist.cells.values().find(|cell| cell.kind == "BUFGCTRL")?.net("O")
}

impl<'a> Timing<'a> {
    /// The analysis of a routed netlist.
    pub fn new(netlist: &'a Netlist, interconnect: &Interconnect) -> Result<Timing<'a>, Error> {
        let (mut timing, constants) = (Timing::unrouted(netlist)?, netlist.constants());
        let mut wire_delays = HashMap::new();
        for net in netlist.nets.values() {
            let Some(id) = net.id().filter(|id| !constants.contains_key(id)) else { continue };
            let tree = Tree::new(net.routing(), interconnect)?;
            let delays = tree.branches.iter().zip(wires::delays(&tree, interconnect)?);
            let in_sites = delays.filter(|(branch, _)| branch.hop.wire.contains('.'));
            wire_delays.extend(in_sites.map(|(it, delay)| ((id, it.hop.wire.to_owned()), delay)));
        }
        let wire = |cell: &str, port: &str, net: NetId| {
            let unrouted = || Error::Unexpected(format!("no route reaches {cell}.{port}"));
            let end = sink_wire(&netlist.cells[cell], port);
            wire_delays.get(&(net, end)).copied().ok_or_else(unrouted)
        };
        let clock_net = clock_net(netlist);
        let clock = |cell: &str| {
            let pin = netlist.cells[cell].pins(Direction::Input).find(|it| Some(it.1) == clock_net);
            pin.map_or(Ok(0.0), |(port, net)| wire(cell, port, net).map(|delay| delay.most))
        };
        for sink in &mut timing.sinks {
            sink.wire = wire(sink.cell, sink.port, timing.signals[sink.signal].net)?;
            sink.clock = clock(sink.cell)?;
        }
        for signal in &mut timing.signals {
            signal.clock = clock(signal.cell)?;
        }
        timing.analyse();
        Ok(timing)
    }

    /// The graph of signals and sinks, whose wires have no delays yet.
    pub fn unrouted(netlist: &'a Netlist) -> Result<Timing<'a>, Error> {
        let (constants, clock_net) = (netlist.constants(), clock_net(netlist));
        let is_signal = |net: NetId| !constants.contains_key(&net) && Some(net) != clock_net;
        let (mut signals, mut numbers) = (Vec::new(), HashMap::new());
        for (cell, it) in &netlist.cells {
            for (port, net) in it.pins(Direction::Output).filter(|&(_, net)| is_signal(net)) {
                let (sinks, launch) = (Vec::new(), Model::of(it)?.launch(port));
                numbers.insert(net, signals.len());
                signals.push(Signal { net, cell, port, sinks, launch, clock: 0.0, arcs: 0..0 });
            }
        }
        let (mut sinks, mut arcs, mut least_period) = (Vec::new(), Vec::new(), 0.0_f64);
        for (name, cell) in &netlist.cells {
            let (model, first) = (Model::of(cell)?, sinks.len());
            let signal = |(port, net)| Some((port, *numbers.get(&net)?));
            for (port, signal) in cell.pins(Direction::Input).filter_map(signal) {
                signals[signal].sinks.push(sinks.len());
                sinks.push(Sink {
                    cell: name,
                    port,
                    signal,
                    wire: Delay::default(),
                    check: model.check(port),
                    clock: 0.0,
                    period: 0.0,
                    hold_slack: f64::INFINITY,
                });
            }
            for (output, signal) in cell.pins(Direction::Output).filter_map(signal) {
                let arc = |at: usize| Some((at, model.through(sinks[at].port, output)?));
                let first_arc = arcs.len();
                arcs.extend((first..sinks.len()).filter_map(arc));
                signals[signal].arcs = first_arc..arcs.len();
            }
            least_period = least_period.max(model.least_period());
        }
        let (order, arrivals) = (Vec::new(), vec![None; signals.len()]);
        let mut timing = Timing { sinks, signals, netlist, arcs, order, arrivals, least_period };
        let mut seen = vec![false; timing.signals.len()];
        (0..seen.len()).for_each(|signal| timing.sort(signal, &mut seen));
        Ok(timing)
    }

    /// Adds a signal to the order, after all those that it follows.
    fn sort(&mut self, signal: usize, seen: &mut [bool]) {
        if !std::mem::replace(&mut seen[signal], true) {
            for arc in self.signals[signal].arcs.clone() {
                self.sort(self.sinks[self.arcs[arc].0].signal, seen);
            }
            self.order.push(signal);
        }
    }

    /// Works out every sink's period and hold slack, from the delays of the wires.
    pub fn analyse(&mut self) {
        for &signal in &self.order {
            self.arrivals[signal] = self.arrival(&self.signals[signal]);
        }
        // For each sink, the longest time from there to the clock's edge that takes the result.
        let mut remaining = Vec::from_iter(
            self.sinks.iter().map(|it| it.check.map_or(f64::MIN, |check| check.setup - it.clock)),
        );
        for signal in self.order.iter().rev().map(|&at| &self.signals[at]) {
            let onwards = signal.sinks.iter().map(|&at| self.sinks[at].wire.most + remaining[at]);
            let onwards = onwards.fold(f64::MIN, f64::max);
            for &(at, delay) in &self.arcs[signal.arcs.clone()] {
                remaining[at] = remaining[at].max(delay.most + onwards);
            }
        }
        for (sink, remaining) in self.sinks.iter_mut().zip(remaining) {
            let Some(arrival) = self.arrivals[sink.signal] else { continue };
            let Delay { least, most } = arrival.time + sink.wire;
            sink.period = (most + remaining).max(0.0);
            if let Some(check) = sink.check {
                sink.hold_slack = least - (sink.clock + check.hold + HOLD_MARGIN);
            }
        }
    }

    /// When a signal's driver settles, if the clock causes it to change.
    fn arrival(&self, signal: &Signal) -> Option<Arrival> {
        let clock = Delay { least: signal.clock, most: signal.clock };
        let mut arrival = signal.launch.map(|delay| Arrival { time: clock + delay, latest: None });
        for &(at, delay) in &self.arcs[signal.arcs.clone()] {
            let Some(before) = self.arrivals[self.sinks[at].signal] else { continue };
            let time = before.time + self.sinks[at].wire + delay;
            let known = arrival.get_or_insert(Arrival { time, latest: Some(at) });
            known.time.least = known.time.least.min(time.least);
            if time.most > known.time.most {
                (known.time.most, known.latest) = (time.most, Some(at));
            }
        }
        arrival
    }

    /// The inputs of registers and RAMs, each with the period that the paths that end there need.
    fn endpoints(&self) -> impl Iterator<Item = (&Sink<'a>, f64)> {
        self.sinks.iter().filter_map(|sink| {
            let (check, arrival) = sink.check.zip(self.arrivals[sink.signal])?;
            Some((sink, arrival.time.most + sink.wire.most + check.setup - sink.clock))
        })
    }

    /// The shortest period of the clock, in nanoseconds, at which every setup time is met.
    pub fn period(&self) -> f64 {
        self.endpoints().map(|(_, period)| period).fold(self.least_period, f64::max)
    }

    pub fn hold_violations(&self) -> usize {
        self.sinks.iter().filter(|sink| sink.hold_slack < 0.0).count()
    }

    pub fn slowest(&self) -> Vec<Endpoint> {
        Endpoint::slowest(self.endpoints().map(|(sink, period)| (sink.cell, period)))
    }

    pub fn critical_path(&self) -> Option<Path> {
        let (end, period) = self.endpoints().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let before = |sink: &&Sink| Some(&self.sinks[self.arrivals[sink.signal]?.latest?]);
        let mut steps = Vec::from_iter(std::iter::successors(Some(end), before));
        steps.reverse();
        let routing_ns: f64 = steps.iter().map(|sink| sink.wire.most).sum();
        let name = |sink: &&Sink| {
            let id = Some(self.signals[sink.signal].net);
            self.netlist.nets.iter().find(|(_, net)| net.id() == id).map(|(name, _)| name.as_str())
        };
        Some(Path {
            from: rtl_name(self.signals[steps[0].signal].cell),
            to: rtl_name(end.cell),
            through: Path::named(steps[1..].iter().filter_map(name)),
            logic_ns: hundredths(period - routing_ns),
            routing_ns: hundredths(routing_ns),
        })
    }
}
