//! Turns a placed netlist's nets into routes to find, and the routes found into nextpnr's form.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use super::graph::Graph;
use super::pins;
use super::tree::{Pin, Route, Terminal};
use crate::Error;
use crate::series7::netlist::{Cell, Direction, NetId, Netlist, ORIGINAL_PORT, split_tile};
use crate::series7::routes::sink_wire;
use crate::series7::timing::{Signal, Timing, wires};
use crate::series7::xray::Switch;

/// nextpnr's strength for a route that it may change. Given routes that it must keep, it can loop for
/// ever among the few wires that are left.
const WEAK: u8 = 1;

/// A net that the router routes. A constant has one of these in each switch box that needs it.
pub(super) struct Net<'a> {
    id: NetId,
    /// The cell and its output. A constant has none.
    driver: Option<(&'a Cell, &'a str)>,
    /// The inputs that the driver reaches inside its own slice.
    direct: Vec<(&'a str, &'a str)>,
    /// The inputs behind each terminal of the route, each as a cell's name and a port.
    inputs: Vec<Vec<(&'a str, &'a str)>>,
}

/// What routing changes in a netlist.
#[derive(Default)]
pub(super) struct Changes {
    routings: HashMap<NetId, String>,
    /// For each look-up table, the ports whose nets arrive at other pins, with those pins' numbers.
    moved_inputs: HashMap<String, Vec<(String, usize)>>,
}

/// Every signal that has a site at both ends, and every constant.
pub(super) fn all<'a>(
    netlist: &'a Netlist,
    timing: &Timing<'a>,
    graph: &Graph,
) -> Result<(Vec<Net<'a>>, Vec<Route>), Error> {
    let shared = netlist.cells.values().map(Cell::place).filter(|it| it.bel.ends_with("5LUT"));
    let shared = BTreeSet::from_iter(shared.map(|it| (it.site, it.quarter())));
    let builder = Builder { netlist, graph, shared };
    let mut all = Vec::new();
    for signal in timing.signals.iter().filter(|signal| !signal.sinks.is_empty()) {
        all.extend(builder.signal(signal, timing)?);
    }
    all.extend(builder.constants());
    Ok(all.into_iter().unzip())
}

struct Builder<'a, 'b> {
    netlist: &'a Netlist,
    graph: &'b Graph<'b>,
    /// The quarters of slices that hold two tables, which leaves them five pins.
    shared: BTreeSet<(&'a str, &'a str)>,
}

impl<'a> Builder<'a, '_> {
    /// It leaves to nextpnr the net from the processor to the clock's buffer.
    fn signal(
        &self,
        signal: &Signal<'a>,
        timing: &Timing<'a>,
    ) -> Result<Option<(Net<'a>, Route)>, Error> {
        let cells = &self.netlist.cells;
        if signal.sinks.iter().any(|&at| cells[timing.sinks[at].cell].kind == "BUFGCTRL") {
            return Ok(None);
        }
        let no_pin =
            |cell, port| Error::Unexpected(format!("the chip has no pin for {cell}.{port}"));
        let driver = (&cells[signal.cell], signal.port);
        let (_, pin) = pins::output(driver.0, driver.1);
        let source =
            self.graph.pin(driver.0, &pin).ok_or_else(|| no_pin(signal.cell, signal.port))?;
        let mut route = Route::new(source, wires::site_output(pin.ends_with("MUX")));
        let mut net =
            Net { id: signal.net, driver: Some(driver), direct: Vec::new(), inputs: Vec::new() };
        let mut numbers = HashMap::new();
        for &at in &signal.sinks {
            let (name, port) = (timing.sinks[at].cell, timing.sinks[at].port);
            if pins::is_direct(driver, (&cells[name], port)) {
                net.direct.push((name, port));
                continue;
            }
            let terminal = self.terminal(&cells[name], port).ok_or_else(|| no_pin(name, port))?;
            let number = *numbers.entry(terminal.pins[0].node).or_insert(net.inputs.len());
            if number == net.inputs.len() {
                route.terminals.push(terminal);
                net.inputs.push(Vec::new());
            }
            route.terminals[number].sinks.push(at);
            net.inputs[number].push((name, port));
        }
        Ok(Some((net, route)))
    }

    /// Each switch box has its own source of 0 and of 1.
    fn constants(&self) -> impl Iterator<Item = (Net<'a>, Route)> + use<'a> {
        let (constants, mut by_source) = (self.netlist.constants(), BTreeMap::new());
        for (name, cell) in &self.netlist.cells {
            for (port, id) in cell.pins(Direction::Input) {
                let Some(&value) = constants.get(&id) else { continue };
                let Some(pin) = self.pin(cell, &pins::input(cell, port)) else { continue };
                let Some((point, _)) = self.graph.nodes[pin.entry as usize].span else { continue };
                let wire = if value { "VCC_WIRE" } else { "GND_WIRE" };
                let Some(source) = self.graph.chip.node(self.graph.switch_boxes[&point], wire)
                else {
                    continue;
                };
                let (net, route) = by_source.entry(source).or_insert_with(|| {
                    let net = Net { id, driver: None, direct: Vec::new(), inputs: Vec::new() };
                    (net, Route::new(source, Switch::default()))
                });
                net.inputs.push(vec![(name.as_str(), port)]);
                route.terminals.push(Terminal { pins: vec![pin], point, ..Terminal::default() });
            }
        }
        by_source.into_values()
    }

    fn terminal(&self, cell: &Cell, port: &str) -> Option<Terminal> {
        let place = cell.place();
        let names = match cell.is_logic() {
            true => {
                let count =
                    if self.shared.contains(&(place.site, place.quarter())) { 5 } else { 6 };
                Vec::from_iter((1..=count).map(|pin| format!("{}{pin}", place.quarter())))
            }
            false => vec![pins::input(cell, port)],
        };
        let pins = names.iter().map(|name| self.pin(cell, name)).collect::<Option<Vec<_>>>()?;
        // A carry or a cascade passes no switch box.
        let span = self.graph.nodes[pins[0].entry as usize].span;
        Some(Terminal { pins, point: span.unwrap_or_default().0, ..Terminal::default() })
    }

    fn pin(&self, cell: &Cell, name: &str) -> Option<Pin> {
        let node = self.graph.pin(cell, name)?;
        let number = name.get(1..).and_then(|digit| digit.parse().ok());
        let lut_pin = number.filter(|_| cell.kind == "SLICE_LUTX");
        Some(Pin { node, entry: self.graph.entry(node), lut_pin })
    }
}

impl Changes {
    pub fn add(
        &mut self,
        net: &Net,
        route: &Route,
        netlist: &Netlist,
        graph: &Graph,
    ) -> Result<(), Error> {
        // Each is a tile, a wire, and the wire that drives it.
        let mut hops = BTreeSet::new();
        let in_site = |cell: &Cell, wire: &str| {
            split_tile(cell.place().site).map(|(tile, site)| (tile, format!("{site}.{wire}")))
        };
        let end = |cell: &Cell, port| split_tile(&sink_wire(cell, port)).map(|it| it.1.to_owned());
        let outside =
            |cell: &Cell, pin: &str| pins::tile_wire(graph.chip, cell, pin).unwrap_or_default();
        if let Some((cell, port)) = net.driver {
            let (wire, pin) = pins::output(cell, port);
            let ((tile, wire), (_, site_pin)) = (in_site(cell, &wire)?, in_site(cell, &pin)?);
            for &(reader, port) in &net.direct {
                hops.insert((tile, end(&netlist.cells[reader], port)?, wire.clone()));
            }
            if !net.inputs.is_empty() {
                hops.insert((tile, site_pin.clone(), wire.clone()));
                hops.insert((tile, outside(cell, &pin), site_pin));
            }
            hops.insert((tile, wire, String::new()));
        }
        // nextpnr aborts if it is given all of a constant's route, so it has to find the first switch.
        let is_given = |parent: u32| net.driver.is_some() || parent > 0;
        for branch in route.branches[1..].iter().filter(|branch| is_given(branch.parent)) {
            let (tile, [from, to]) = graph.names(branch.step);
            hops.insert((tile, to.to_owned(), from.to_owned()));
        }
        for (terminal, inputs) in route.terminals.iter().zip(&net.inputs) {
            for &(name, port) in inputs {
                let cell = &netlist.cells[name];
                let moved_to =
                    terminal.end.and_then(|(pin, _)| pin.lut_pin).filter(|_| cell.is_logic());
                let moved = moved_to.map(|pin| (port.to_owned(), pin));
                self.moved_inputs.entry(name.to_owned()).or_default().extend(moved);
                let port = moved_to.map_or(port.to_owned(), |pin| format!("A{pin}"));
                let pin = pins::input(cell, &port);
                let (tile, site_pin) = in_site(cell, &pin)?;
                hops.insert((
                    tile,
                    split_tile(&sink_wire(cell, &port))?.1.to_owned(),
                    site_pin.clone(),
                ));
                hops.insert((tile, site_pin, outside(cell, &pin)));
            }
        }
        let text = self.routings.entry(net.id).or_default();
        for ((x, y), wire, from) in hops.into_iter().filter(|(_, wire, from)| wire != from) {
            let pip = if from.is_empty() { from } else { format!("X{x}Y{y}/{wire}/{from}") };
            write!(text, "X{x}Y{y}/{wire};{pip};{WEAK};").expect("a string takes any text");
        }
        Ok(())
    }

    pub fn apply(mut self, netlist: &mut Netlist) {
        for net in netlist.nets.values_mut() {
            if let Some(routing) = net.id().and_then(|id| self.routings.remove(&id)) {
                net.set_routing(routing.trim_end_matches(';'));
            }
        }
        for (name, cell) in &mut netlist.cells {
            let mut by_pin = BTreeMap::<usize, (Option<NetId>, Vec<String>)>::new();
            for (port, pin) in self.moved_inputs.remove(name).unwrap_or_default() {
                let (net, inputs) = by_pin.entry(pin).or_default();
                *net = cell.net(&port);
                inputs.extend(cell.disconnect(&port));
            }
            for (pin, (net, inputs)) in by_pin {
                net.inspect(|&net| cell.connect(&format!("A{pin}"), Direction::Input, net));
                if !inputs.is_empty() {
                    cell.attributes.insert(format!("{ORIGINAL_PORT}A{pin}"), inputs.join(" "));
                }
            }
        }
    }
}
