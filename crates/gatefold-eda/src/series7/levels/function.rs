//! A Boolean function of up to six nets, as one look-up table holds it.

use crate::series7::netlist::{Bit, Cell, Direction, NetId};

const MOST_INPUTS: usize = 6;

/// It depends on every one of its inputs, and no net is among them twice.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Function {
    pub inputs: Vec<NetId>,
    table: u64,
}

/// The level of each net.
type Levels<'a> = &'a dyn Fn(NetId) -> bool;

impl Function {
    /// Tabulates a rule that reads only these nets, unless they are more than a table takes.
    fn new(mut inputs: Vec<NetId>, rule: &dyn Fn(Levels) -> bool) -> Option<Function> {
        inputs.sort_unstable();
        inputs.dedup();
        if inputs.len() > MOST_INPUTS {
            return None;
        }
        let rows = 0..1_u32 << inputs.len();
        let level = |row: u32, net| inputs.binary_search(&net).is_ok_and(|at| row >> at & 1 == 1);
        let table: u64 =
            rows.clone().map(|row| u64::from(rule(&|net| level(row, net))) << row).sum();
        let matters = |&(at, _): &(usize, &NetId)| {
            rows.clone().any(|row| (table >> row ^ table >> (row ^ 1 << at)) & 1 == 1)
        };
        let needed = Vec::from_iter(inputs.iter().enumerate().filter(matters).map(|(_, &net)| net));
        match needed.len() == inputs.len() {
            true => Some(Function { inputs, table }),
            false => Function::new(needed, rule),
        }
    }

    /// The function of a `LUT1` to `LUT6`, or of an `INV`.
    pub fn of_cell(cell: &Cell) -> Option<Function> {
        let (ports, table) = match cell.kind.strip_prefix("LUT") {
            Some(size) => {
                let ports = (0..size.parse().ok()?).map(|at: usize| format!("I{at}"));
                (Vec::from_iter(ports), cell.number("INIT")?)
            }
            None if cell.kind == "INV" => (vec!["I".to_owned()], 0b01),
            None => return None,
        };
        let nets = ports.iter().filter_map(|port| cell.net(port)).collect();
        Function::new(nets, &|levels| {
            let is_one =
                |port: &String| cell.connections.get(port) == Some(&vec![Bit::Constant('1')]);
            let level = |port: &String| cell.net(port).map_or_else(|| is_one(port), levels);
            table >> ports.iter().rev().fold(0_u32, |row, port| row << 1 | u32::from(level(port)))
                & 1
                == 1
        })
    }

    pub fn wire(net: NetId) -> Function {
        Function { inputs: vec![net], table: 0b10 }
    }

    /// The second function where the net is 1, and else the first.
    pub fn choice(net: NetId, [low, high]: [&Function; 2]) -> Option<Function> {
        let inputs = [&[net][..], &low.inputs, &high.inputs].concat();
        Function::new(inputs, &|levels| if levels(net) { high } else { low }.value(levels))
    }

    pub fn value(&self, levels: Levels) -> bool {
        let row = self.inputs.iter().rev().fold(0, |row, &net| row << 1 | u32::from(levels(net)));
        self.table >> row & 1 == 1
    }

    /// The function with another in place of one of its inputs, if a table takes that.
    pub fn with(&self, input: NetId, inner: &Function) -> Option<Function> {
        let others = self.inputs.iter().filter(|&&net| net != input);
        Function::new(others.chain(&inner.inputs).copied().collect(), &|levels| {
            self.value(&|net| if net == input { inner.value(levels) } else { levels(net) })
        })
    }

    /// The function where one of its inputs has this level.
    pub fn given(&self, input: NetId, level: bool) -> Function {
        let constant = Function { inputs: Vec::new(), table: level.into() };
        self.with(input, &constant).expect("it has no more inputs than before")
    }

    /// The table that drives a net with this function. That of a constant has one input, tied to 0.
    pub fn cell(&self, output: NetId) -> Cell {
        let size = self.inputs.len().max(1);
        let mut cell = Cell { kind: format!("LUT{size}"), ..Cell::default() };
        cell.parameters.insert("INIT".to_owned(), format!("{:01$b}", self.table, 1 << size));
        cell.port_directions.insert("I0".to_owned(), Direction::Input);
        cell.connections.insert("I0".to_owned(), vec![Bit::Constant('0')]);
        for (at, &net) in self.inputs.iter().enumerate() {
            cell.connect(&format!("I{at}"), Direction::Input, net);
        }
        cell.connect("O", Direction::Output, output);
        cell
    }
}
