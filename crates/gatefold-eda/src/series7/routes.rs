//! A net's route, as nextpnr lists it: wires, each with the switch that drives it.

use std::collections::HashMap;

use super::netlist::{Cell, Netlist, Position, QUARTERS, split_tile};
use super::xray::{Interconnect, Load, NodeId};
use crate::Error;

/// One wire of a route.
#[derive(Clone, Copy)]
pub(super) struct Hop<'a> {
    /// Such as `X64Y20/SLICE_X1Y0.D6`, which is a wire inside a site.
    pub wire: &'a str,
    /// The switch, as its tile, the wire that it drives and the wire that it reads. The first wire
    /// of a route has none.
    pip: &'a str,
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
        let (wire, pip, _strength) = (parts.next()?, parts.next()?, parts.next()?);
        Some(Hop { wire, pip })
    })
}

/// For the wire of each input of a look-up table, the number of the pin by which its route comes in.
pub(super) fn lut_pins(netlist: &Netlist) -> HashMap<&str, usize> {
    let all = netlist.nets.values().flat_map(|net| hops(net.routing()));
    all.filter_map(|hop| Some((hop.wire, hop.pip()?.lut_pin()?.1))).collect()
}

impl<'a> Hop<'a> {
    pub fn pip(&self) -> Option<Pip<'a>> {
        let (tile, wires) = split_tile(self.pip).ok()?;
        wires.split_once('/').map(|(to, from)| Pip { tile, to, from })
    }
}

impl Pip<'_> {
    /// If it reads an input pin of a look-up table, that pin's quarter of the slice and its number
    /// from 1 to 6.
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
    pub load: Load,
}

/// What a switch reads: a node, or a wire inside a site.
#[derive(PartialEq, Eq, Hash)]
enum Metal<'a> {
    Node(NodeId),
    InSite(Position, &'a str),
}

impl<'a> Tree<'a> {
    pub fn new(routing: &'a str, interconnect: &Interconnect) -> Result<Tree<'a>, Error> {
        let metal = |tile, wire| {
            interconnect.node(tile, wire).map_or(Metal::InSite(tile, wire), Metal::Node)
        };
        let (mut unordered, mut owners) = (Vec::new(), HashMap::new());
        for hop in hops(routing) {
            let (tile, wire) = split_tile(hop.wire)?;
            let metal = metal(tile, wire);
            let load = match metal {
                Metal::Node(node) => interconnect.loads[node as usize],
                Metal::InSite(..) => Load::default(),
            };
            owners.insert(metal, unordered.len());
            unordered.push((hop, load));
        }
        let (mut children, mut order) = (vec![Vec::new(); unordered.len()], Vec::new());
        for (at, (hop, _)) in unordered.iter().enumerate() {
            match hop.pip().map(|pip| owners.get(&metal(pip.tile, pip.from))) {
                None => order.push((at, None)),
                Some(Some(&parent)) => children[parent].push(at),
                Some(None) => return Err(Error::Unexpected(format!("nothing drives {}", hop.pip))),
            }
        }
        let mut branches = Vec::new();
        while let Some(&(at, parent)) = order.get(branches.len()) {
            order.extend(children[at].iter().map(|&child| (child, Some(branches.len()))));
            let (hop, load) = unordered[at];
            branches.push(Branch { hop, parent, load });
        }
        Ok(Tree { branches })
    }
}

/// The quarter of a slice that a port of its carry logic is in, such as `C` for `DI2`.
pub(super) fn quarter_of_bit(port: &str) -> &'static str {
    QUARTERS[port.trim_start_matches(char::is_alphabetic).parse().unwrap_or(0) % QUARTERS.len()]
}

/// The wire at which a route ends, for an input of a placed cell.
pub(super) fn sink_wire(cell: &Cell, port: &str) -> String {
    let place = cell.place();
    let quarter = place.quarter();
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
        ("CARRY4", _) if port.starts_with("DI") => format!("{}CY0_OUT", quarter_of_bit(port)),
        ("CARRY4", _) if port.starts_with('S') => format!("{}6LUT_O6", quarter_of_bit(port)),
        _ => port.to_owned(),
    };
    format!("{}.{wire}", place.site)
}
