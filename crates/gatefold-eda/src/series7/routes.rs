//! A net's route, as nextpnr lists it: wires, each with the switch that drives it.

use std::collections::HashMap;

use super::netlist::{Cell, Netlist, Position, split_tile};
use super::xray::Interconnect;
use crate::Error;

/// One wire of a route.
#[derive(Clone, Copy)]
pub(super) struct Hop<'a> {
    /// Such as `X64Y20/SLICE_X1Y0.D6`, which is a wire inside a site.
    pub wire: &'a str,
    /// The switch, as its tile, the wire that it drives and the wire that it reads. The first wire
    /// of a route has none.
    pip: &'a str,
    strength: &'a str,
}

/// A switch, with its two wires as its own tile names them.
#[derive(Clone, Copy)]
pub(super) struct Pip<'a> {
    pub tile: Position,
    pub to: &'a str,
    pub from: &'a str,
}

/// The hops of a net's `ROUTING` attribute, in no order.
pub(super) fn hops(routing: &str) -> impl Iterator<Item = Hop<'_>> {
    let mut parts = routing.split(';');
    std::iter::from_fn(move || {
        Some(Hop { wire: parts.next()?, pip: parts.next()?, strength: parts.next()? })
    })
}

/// For the wire of each input of a look-up table, the number of the pin by which its route comes in.
pub(super) fn lut_pins(netlist: &Netlist) -> HashMap<&str, usize> {
    let all = netlist.nets.values().flat_map(|net| hops(net.routing()));
    all.filter_map(|hop| Some((hop.wire, hop.pip()?.lut_pin()?.1))).collect()
}

/// A constant's route without the hops next to the sources of that constant. nextpnr aborts if it is
/// given a whole one, and can fail to find it again if it is given none.
pub(super) fn without_sources(routing: &str) -> String {
    let leads_on =
        |hop: &Hop| hop.pip().is_some_and(|pip| !["GND_WIRE", "VCC_WIRE"].contains(&pip.from));
    Vec::from_iter(hops(routing).filter(leads_on).flat_map(|it| [it.wire, it.pip, it.strength]))
        .join(";")
}

impl<'a> Hop<'a> {
    pub fn pip(&self) -> Option<Pip<'a>> {
        let (tile, wires) = split_tile(self.pip).ok()?;
        wires.split_once('/').map(|(to, from)| Pip { tile, to, from })
    }
}

impl Pip<'_> {
    /// If it reads an input pin of a look-up table, that pin's quarter of the slice and its number
    /// from 1 to 6. The router may bring any of a table's first five inputs to any of those five pins.
    pub fn lut_pin(&self) -> Option<(char, usize)> {
        match (self.from.starts_with("CLBL"), self.from.as_bytes()) {
            (true, &[.., b'_', quarter @ b'A'..=b'D', pin @ b'1'..=b'6']) => {
                Some((char::from(quarter), usize::from(pin - b'0')))
            }
            _ => None,
        }
    }

    /// Whether it uses a spare look-up table as a wire.
    pub fn passes_through_lut(&self) -> bool {
        self.lut_pin().is_some() && !self.to.contains('.')
    }
}

/// A route as a tree, in which every branch comes after its parent.
pub(super) struct Tree<'a> {
    pub branches: Vec<Branch<'a>>,
}

pub(super) struct Branch<'a> {
    pub hop: Hop<'a>,
    pub parent: Option<usize>,
    pub ohms: f64,
    pub femtofarads: f64,
}

impl<'a> Tree<'a> {
    pub fn new(routing: &'a str, interconnect: &'a Interconnect) -> Result<Tree<'a>, Error> {
        let (mut unordered, mut owners) = (Vec::new(), HashMap::new());
        for hop in hops(routing) {
            let (tile, wire) = split_tile(hop.wire)?;
            let node = interconnect.node(tile, wire);
            owners.extend(node.pieces.iter().map(|&piece| (piece, unordered.len())));
            unordered.push((hop, node.ohms, node.femtofarads));
        }
        let (mut children, mut order) = (vec![Vec::new(); unordered.len()], Vec::new());
        for (at, (hop, ..)) in unordered.iter().enumerate() {
            match hop.pip().map(|pip| owners.get(&(pip.tile, pip.from))) {
                None => order.push((at, None)),
                Some(Some(&parent)) => children[parent].push(at),
                Some(None) => return Err(Error::Unexpected(format!("nothing drives {}", hop.pip))),
            }
        }
        let mut branches = Vec::new();
        while let Some(&(at, parent)) = order.get(branches.len()) {
            order.extend(children[at].iter().map(|&child| (child, Some(branches.len()))));
            let (hop, ohms, femtofarads) = unordered[at];
            branches.push(Branch { hop, parent, ohms, femtofarads });
        }
        Ok(Tree { branches })
    }

    /// The `ROUTING` attribute for the part of the tree that leads to the wanted wires.
    pub fn pruned(&self, is_wanted: impl Fn(&str) -> bool) -> String {
        let (mut leads_on, mut kept) = (vec![false; self.branches.len()], Vec::new());
        for (at, Branch { hop, parent, .. }) in self.branches.iter().enumerate().rev() {
            if leads_on[at] || is_wanted(hop.wire) {
                parent.inspect(|&parent| leads_on[parent] = true);
                kept.extend([hop.wire, hop.pip, hop.strength]);
            }
        }
        kept.join(";")
    }
}

/// The wire at which a route ends, for an input of a placed cell.
pub(super) fn sink_wire(cell: &Cell, port: &str) -> String {
    let place = cell.place();
    let quarter = place.quarter();
    let nth_quarter = |digit: &str| ["A", "B", "C", "D"][digit.parse().unwrap_or(0) % 4];
    let wire = match (cell.kind.as_str(), port) {
        ("SLICE_FFX" | "SLICE_LUTX", "CK" | "CLK") => "CLKINV_OUT".to_owned(),
        ("SLICE_FFX", "D") => format!("{}MUX_OUT", place.bel),
        ("SLICE_FFX", _) => format!("{port}USEDMUX_OUT"),
        ("SLICE_LUTX", "WE") => "WEMUX_OUT".to_owned(),
        ("SLICE_LUTX", "DI1") if quarter == "D" => "DI".to_owned(),
        ("SLICE_LUTX", "DI1") => format!("{quarter}DI1MUX_OUT"),
        ("SLICE_LUTX", "DI2") => format!("{quarter}X"),
        ("SLICE_LUTX", _) if port.starts_with("WA") => format!("D{}", &port[2..]),
        ("SLICE_LUTX", _) => format!("{quarter}{}", &port[1..]),
        ("CARRY4", "CYINIT") => "PRECYINIT_OUT".to_owned(),
        ("CARRY4", _) if port.starts_with("DI") => format!("{}CY0_OUT", nth_quarter(&port[2..])),
        ("CARRY4", _) if port.starts_with('S') => format!("{}6LUT_O6", nth_quarter(&port[1..])),
        _ => port.to_owned(),
    };
    format!("{}.{wire}", place.site)
}
