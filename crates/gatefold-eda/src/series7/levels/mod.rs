//! Shortens the chains of look-up tables that would be too slow once they are routed.
//!
//! Yosys maps each module alone, and takes wires for faster than they are. So a handshake that crosses
//! a few modules becomes a table in each. Where such a path is late, this pass merges a table into the
//! next. If the two have too many inputs, it computes the result for both levels of the latest input,
//! and lets that input only choose:
//!
//! ```text
//! g(f(late, a), b)   becomes   late ? g(f(1, a), b) : g(f(0, a), b)
//! ```

mod function;

use std::collections::{BTreeMap, HashMap, HashSet};

use super::netlist::{Bit, Cell, Direction, NetId, Netlist};
use function::Function;

/// Rough delays in nanoseconds, each with the route that leads to the cell.
const TABLE: f64 = 1.2;
const INTO_CARRY_CHAIN: f64 = 0.8;
const ALONG_CARRY_CHAIN: f64 = 0.15;
/// A path is late if it takes more than this share of the period by those delays.
const SHARE_OF_PERIOD: f64 = 0.75;

#[derive(Default)]
struct Network {
    /// The look-up tables, by the net that each drives.
    tables: BTreeMap<NetId, Function>,
    /// For the outputs of other cells: when each starts by itself, and the nets that it follows.
    others: BTreeMap<NetId, (f64, Vec<(NetId, f64)>)>,
    /// The longest time from each net to the clock's edge that takes it.
    remaining: HashMap<NetId, f64>,
    arrivals: HashMap<NetId, f64>,
    last_net: NetId,
}

/// Rewrites the look-up tables of a synthesised netlist for a period in nanoseconds.
pub(super) fn shorten(netlist: &mut Netlist, period: f64) {
    let (mut network, mut names) = (Network::default(), HashMap::new());
    let named = netlist.nets.values().flat_map(|net| &net.bits);
    let connected = netlist.cells.values().flat_map(|cell| cell.connections.values().flatten());
    network.last_net = nets(named.chain(connected)).max().unwrap_or(0);
    netlist.cells.retain(|name, cell| match Function::of_cell(cell).zip(cell.net("O")) {
        Some((function, output)) => {
            network.tables.insert(output, function);
            names.insert(output, name.clone());
            false
        }
        None => {
            network.add_other(cell);
            true
        }
    });

    let (mut order, mut seen) = (Vec::new(), HashSet::new());
    for &net in network.tables.keys().chain(network.others.keys()) {
        network.sort(net, &mut seen, &mut order);
    }
    for &net in order.iter().rev() {
        let after = network.remaining.get(&net).copied().unwrap_or(0.0);
        network.arcs(net).into_iter().for_each(|(input, ns)| network.precedes(input, after + ns));
    }
    for net in order {
        network.settle(net, SHARE_OF_PERIOD * period);
    }

    // Only the tables that some other cell still depends on go back.
    let mut needed = Vec::from_iter(
        netlist
            .cells
            .values()
            .flat_map(|it| ports(it, Direction::Input))
            .flat_map(|(_, bits)| nets(bits)),
    );
    while let Some(net) = needed.pop() {
        if let Some(function) = network.tables.remove(&net) {
            let name = names.remove(&net).unwrap_or_else(|| format!("$shortened${net}"));
            netlist.cells.insert(name, function.cell(net));
            needed.extend(function.inputs);
        }
    }
}

fn ports(cell: &Cell, direction: Direction) -> impl Iterator<Item = (&str, &Vec<Bit>)> {
    let all = cell.connections.iter().map(|(port, bits)| (port.as_str(), bits));
    all.filter(move |(port, _)| cell.port_directions.get(*port) == Some(&direction))
}

fn nets<'a>(bits: impl IntoIterator<Item = &'a Bit>) -> impl Iterator<Item = NetId> {
    bits.into_iter().filter_map(|bit| if let Bit::Net(net) = bit { Some(*net) } else { None })
}

impl Network {
    fn add_other(&mut self, cell: &Cell) {
        // When its outputs start, and how long before the clock's edge its inputs must leave their drivers.
        let (start, lead) = match cell.kind.as_str() {
            "CARRY4" | "BUFG" => (0.0, 0.0),
            "RAMB18E1" => (3.0, 1.8),
            "PS7" => (2.8, 2.2),
            "DSP48E1" => (3.0, 2.0),
            "RAM32M" | "RAM64M" => (1.2, 1.4),
            _ => (0.5, 1.0),
        };
        for net in ports(cell, Direction::Input).flat_map(|(_, bits)| nets(bits)) {
            self.precedes(net, lead);
        }
        let inputs = |port: &str, bits: usize, ns: f64| {
            let connected = cell.connections.get(port).into_iter().flatten();
            Vec::from_iter(nets(connected.take(bits)).map(|net| (net, ns)))
        };
        for (port, bits) in ports(cell, Direction::Output) {
            for (at, bit) in bits.iter().enumerate() {
                let arcs = match cell.kind.as_str() {
                    "CARRY4" => {
                        let entries =
                            ["S", "DI", "CYINIT"].map(|it| inputs(it, at + 1, INTO_CARRY_CHAIN));
                        [entries.concat(), inputs("CI", 1, ALONG_CARRY_CHAIN)].concat()
                    }
                    "RAM32M" | "RAM64M" => inputs(&port.replace("DO", "ADDR"), usize::MAX, TABLE),
                    _ => Vec::new(),
                };
                self.others.extend(nets([bit]).map(|net| (net, (start, arcs.clone()))));
            }
        }
    }

    fn precedes(&mut self, net: NetId, ns: f64) {
        let known = self.remaining.entry(net).or_default();
        *known = known.max(ns);
    }

    /// The nets that a net follows, each with its delay.
    fn arcs(&self, net: NetId) -> Vec<(NetId, f64)> {
        match self.tables.get(&net) {
            Some(function) => function.inputs.iter().map(|&input| (input, TABLE)).collect(),
            None => self.others.get(&net).map_or(Vec::new(), |(_, arcs)| arcs.clone()),
        }
    }

    /// Adds a net to `order`, after all those that it follows.
    fn sort(&self, net: NetId, seen: &mut HashSet<NetId>, order: &mut Vec<NetId>) {
        if seen.insert(net) {
            self.arcs(net).into_iter().for_each(|(input, _)| self.sort(input, seen, order));
            order.push(net);
        }
    }

    fn arrival(&self, net: NetId) -> f64 {
        self.arrivals.get(&net).copied().unwrap_or(0.0)
    }

    /// A function's inputs, the latest first.
    fn by_arrival(&self, function: &Function) -> Vec<NetId> {
        let mut inputs = function.inputs.clone();
        inputs.sort_by(|&a, &b| self.arrival(b).total_cmp(&self.arrival(a)));
        inputs
    }

    /// When a table of this function would settle.
    fn ready(&self, function: &Function) -> f64 {
        TABLE + function.inputs.iter().map(|&net| self.arrival(net)).fold(0.0, f64::max)
    }

    /// Finds when a net arrives, once its table is as fast as it needs to be, or as it can get.
    fn settle(&mut self, net: NetId, deadline: f64) {
        let Some(mut function) = self.tables.get(&net).cloned() else {
            let start = self.others.get(&net).map_or(0.0, |(start, _)| *start);
            let arcs = self.arcs(net).into_iter().map(|(input, ns)| self.arrival(input) + ns);
            self.arrivals.insert(net, arcs.fold(start, f64::max));
            return;
        };
        // A constant, a buffer or an inverter costs nothing to take in.
        for input in function.inputs.clone() {
            let trivial = self.tables.get(&input).filter(|inner| inner.inputs.len() <= 1);
            function = trivial.and_then(|inner| function.with(input, inner)).unwrap_or(function);
        }
        let deadline = deadline - self.remaining.get(&net).copied().unwrap_or(0.0);
        while self.ready(&function) > deadline
            && let Some(faster) = self.merged(&function).or_else(|| self.split(&function))
        {
            function = faster;
        }
        self.arrivals.insert(net, self.ready(&function));
        self.tables.insert(net, function);
    }

    /// The function with the table of its latest input merged in, if one table takes both.
    fn merged(&self, function: &Function) -> Option<Function> {
        let latest = *self.by_arrival(function).first()?;
        function.with(latest, self.tables.get(&latest)?)
    }

    /// The function as a choice by the latest input of its latest input's table, if that is faster.
    fn split(&mut self, outer: &Function) -> Option<Function> {
        let middle = *self.by_arrival(outer).first()?;
        let inner = self.tables.get(&middle)?.clone();
        let late = *self.by_arrival(&inner).first()?;
        let [low, high] = [false, true].map(|level| {
            let (outer, inner) = (outer.given(late, level), inner.given(late, level));
            let whole = outer.with(middle, &inner);
            let whole = whole.or_else(|| outer.with(middle, &self.as_one_net(inner)));
            self.as_one_net(whole.expect("one net takes the place of another"))
        });
        Function::choice(late, [&low, &high])
            .filter(|it| self.ready(it) + TABLE / 2.0 < self.ready(outer))
    }

    /// An equal function of at most one net, for which it adds a table if need be.
    fn as_one_net(&mut self, function: Function) -> Function {
        if function.inputs.len() <= 1 {
            return function;
        }
        self.last_net += 1;
        self.arrivals.insert(self.last_net, self.ready(&function));
        self.tables.insert(self.last_net, function);
        Function::wire(self.last_net)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The nets below this one come from flip-flops.
    const FIRST_TABLE: u64 = 8;

    /// A chain of random tables, each of which also reads other nets, some twice, and constants.
    fn chain(rng: &mut fastrand::Rng, length: u64) -> Netlist {
        let mut cells = json!({"end": {
            "type": "FDRE", "port_directions": {"D": "input"}, "connections": {"D": [FIRST_TABLE + length - 1]},
        }});
        for net in FIRST_TABLE..FIRST_TABLE + length {
            let (size, mut ports) = (rng.usize(2..=6), json!({"I0": [net - 1], "O": [net]}));
            for at in 1..size {
                let choices = [json!("1"), json!("0"), json!(rng.u64(..net))];
                let source = choices.get(rng.usize(..12)).cloned();
                ports[format!("I{at}")] = json!([source.unwrap_or(rng.u64(..FIRST_TABLE).into())]);
            }
            let table = String::from_iter((0..1 << size).map(|_| rng.digit(2)));
            cells[net.to_string()] = json!({"type": format!("LUT{size}"), "parameters": {"INIT": table}, "connections": ports});
        }
        serde_json::from_value(json!({"cells": cells})).unwrap()
    }

    /// A net's level where the flip-flops hold these bits, and how many tables lie before it.
    fn evaluate(netlist: &Netlist, bit: Bit, state: u64) -> (bool, u32) {
        let net = match bit {
            Bit::Constant(level) => return (level == '1', 0),
            Bit::Net(net @ ..FIRST_TABLE) => return (state >> net & 1 == 1, 0),
            Bit::Net(net) => net,
        };
        let cell = netlist.cells.values().find(|cell| cell.net("O") == Some(net)).unwrap();
        let inputs = cell.connections.iter().filter(|(port, _)| port.starts_with('I')).rev();
        let inputs = inputs.map(|(_, bits)| evaluate(netlist, bits[0], state));
        let (row, depth) =
            inputs.fold((0, 0), |(row, depth), it| (row << 1 | u32::from(it.0), depth.max(it.1)));
        (cell.number("INIT").unwrap() >> row & 1 == 1, depth + 1)
    }

    #[test]
    fn late_chains_get_shorter_and_keep_their_function() {
        let (mut rng, length, mut depths) = (fastrand::Rng::with_seed(1), 8, Vec::new());
        for _ in 0..30 {
            let (before, end) = (chain(&mut rng, length), Bit::Net(FIRST_TABLE + length - 1));
            let mut after = before.clone();
            shorten(&mut after, 8.0);
            for state in 0..1 << FIRST_TABLE {
                assert_eq!(evaluate(&after, end, state).0, evaluate(&before, end, state).0);
            }
            depths.push(evaluate(&after, end, 0).1);
        }
        assert!(depths.iter().sum::<u32>() <= 30 * 5, "{depths:?}");
    }
}
