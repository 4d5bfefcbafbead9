//! A flat netlist, in the JSON that Yosys writes and that nextpnr reads and writes.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::synthesis::read_json;

/// nextpnr's attribute for where a cell is.
pub(super) const BEL: &str = "NEXTPNR_BEL";
/// With a port's name after it, the attribute for that port's name before packing.
pub(super) const ORIGINAL_PORT: &str = "X_ORIG_PORT_";
/// The four parts of a slice, from the bottom up.
pub(super) const QUARTERS: [&str; 4] = ["A", "B", "C", "D"];
/// The inputs of a packed look-up table.
pub(super) const LUT_INPUTS: [&str; 6] = ["A1", "A2", "A3", "A4", "A5", "A6"];
/// The attribute for the wires of a net.
const ROUTING: &str = "ROUTING";
/// nextpnr's nets for 0 and for 1.
const CONSTANT_NETS: [&str; 2] = ["$PACKER_GND_NET", "$PACKER_VCC_NET"];

pub(super) type NetId = u64;
/// Numbers are binary digits, the highest first.
type Properties = BTreeMap<String, String>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Netlist {
    pub attributes: Properties,
    pub settings: Properties,
    pub cells: BTreeMap<String, Cell>,
    #[serde(rename = "netnames")]
    pub nets: BTreeMap<String, Net>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Cell {
    #[serde(rename = "type")]
    pub kind: String,
    pub parameters: Properties,
    pub attributes: Properties,
    pub port_directions: BTreeMap<String, Direction>,
    pub connections: BTreeMap<String, Vec<Bit>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Net {
    pub hide_name: u8,
    pub bits: Vec<Bit>,
    pub attributes: Properties,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Direction {
    Input,
    Output,
    Inout,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Bit {
    Net(NetId),
    Constant(char),
}

/// Where a placed cell is, from a name such as `X57Y30/SLICE_X1Y0.D6LUT`.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    /// The tile and the site in it: `X57Y30/SLICE_X1Y0`.
    pub site: &'a str,
    /// The element in that site: `D6LUT`.
    pub bel: &'a str,
}

/// A tile's column and row in the chip's grid.
pub(super) type Position = (i32, i32);

#[derive(Serialize, Deserialize)]
struct File<M> {
    modules: BTreeMap<String, M>,
}

impl Netlist {
    /// Reads the top module of a file, without the attributes that only point into the sources.
    pub fn read(path: &Path) -> Result<Netlist, Error> {
        let modules = read_json::<File<Netlist>>(path)?.modules;
        let top = modules.into_values().find(|module| module.attributes.contains_key("top"));
        let mut top = top.ok_or_else(|| Error::Unexpected("a netlist has no top module".into()))?;
        let of_cells = top.cells.values_mut().map(|cell| &mut cell.attributes);
        for attributes in of_cells.chain(top.nets.values_mut().map(|net| &mut net.attributes)) {
            attributes.retain(|name, _| !name.starts_with(char::is_lowercase));
        }
        Ok(top)
    }

    pub fn json(&self) -> String {
        let file = File { modules: BTreeMap::from([("top".to_owned(), self)]) };
        serde_json::to_string(&file).expect("a netlist's keys are all text")
    }

    /// A packed netlist's net for a constant.
    pub fn constant(&self, value: bool) -> Result<NetId, Error> {
        let name = CONSTANT_NETS[usize::from(value)];
        let missing = || Error::Unexpected(format!("the packed netlist has no {name}"));
        self.nets.get(name).and_then(Net::id).ok_or_else(missing)
    }

    /// The value of each of a packed netlist's constant nets.
    pub fn constants(&self) -> BTreeMap<NetId, bool> {
        let net = |(name, value)| Some((self.nets.get(name)?.id()?, value));
        CONSTANT_NETS.into_iter().zip([false, true]).filter_map(net).collect()
    }
}

impl Net {
    /// After packing, each net is a single bit.
    pub fn id(&self) -> Option<NetId> {
        single(&self.bits)
    }

    pub fn routing(&self) -> &str {
        self.attributes.get(ROUTING).map_or("", |routing| routing.trim())
    }

    /// nextpnr would take an empty text for a number.
    pub fn set_routing(&mut self, routing: &str) {
        self.attributes
            .insert(ROUTING.to_owned(), if routing.is_empty() { " " } else { routing }.to_owned());
    }
}

impl Cell {
    /// The net at a port of one bit.
    pub fn net(&self, port: &str) -> Option<NetId> {
        single(self.connections.get(port)?)
    }

    /// Each connected port of one bit that has this direction, with its net.
    pub fn pins(&self, direction: Direction) -> impl Iterator<Item = (&str, NetId)> {
        let ports = self.port_directions.iter().filter(move |(_, it)| **it == direction);
        ports.filter_map(|(port, _)| Some((port.as_str(), self.net(port)?)))
    }

    pub fn connect(&mut self, port: &str, direction: Direction, net: NetId) {
        self.port_directions.insert(port.to_owned(), direction);
        self.connections.insert(port.to_owned(), vec![Bit::Net(net)]);
    }

    /// Removes a port. Returns what it was called before packing, if the packer has noted that.
    pub fn disconnect(&mut self, port: &str) -> Option<String> {
        self.port_directions.remove(port);
        self.connections.remove(port);
        self.attributes.remove(&format!("{ORIGINAL_PORT}{port}"))
    }

    /// A parameter that is a number. Undefined bits count as 0.
    pub fn number(&self, parameter: &str) -> Option<u64> {
        let digits = self.parameters.get(parameter)?.bytes();
        Some(digits.fold(0, |high, digit| high << 1 | u64::from(digit == b'1')))
    }

    /// A parameter that is text.
    pub fn text(&self, parameter: &str) -> &str {
        self.parameters.get(parameter).map_or("", |text| text.trim_end())
    }

    /// The primitive that it was before packing, such as `LUT4`.
    pub fn primitive(&self) -> &str {
        self.attributes.get("X_ORIG_TYPE").unwrap_or(&self.kind)
    }

    /// Whether it is a look-up table that is neither a RAM nor a shift register.
    pub fn is_logic(&self) -> bool {
        self.primitive().starts_with("LUT")
    }

    pub fn place(&self) -> Place<'_> {
        let name = self.attributes.get(BEL).map_or("", String::as_str);
        let (site, bel) = name.split_once('.').unwrap_or((name, ""));
        Place { site, bel }
    }
}

impl<'a> Place<'a> {
    /// Which of a slice's four quarters, `A` to `D`, a look-up table or a flip-flop is in.
    pub fn quarter(&self) -> &'a str {
        self.bel.get(..1).unwrap_or_default()
    }

    /// Whether the site is the second of its kind in its tile.
    pub fn is_second(&self) -> bool {
        !self.site.ends_with("_X0Y0")
    }
}

/// The position of the tile in a name that starts as `X57Y30/` does, and the rest of that name.
pub(super) fn split_tile(name: &str) -> Result<(Position, &str), Error> {
    let split = || {
        let (tile, rest) = name.split_once('/')?;
        let (x, y) = tile.strip_prefix('X')?.split_once('Y')?;
        Some(((x.parse().ok()?, y.parse().ok()?), rest))
    };
    split().ok_or_else(|| Error::Unexpected(format!("`{name}` names no tile")))
}

fn single(bits: &[Bit]) -> Option<NetId> {
    match bits {
        &[Bit::Net(net)] => Some(net),
        _ => None,
    }
}
