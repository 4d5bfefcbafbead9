//! Counts a synthesised netlist's primitives, and keeps out those that nextpnr gets wrong.
//!
//! `memories.txt` already steers Yosys away from most of them. This check does not rely on it.

use gatefold_hls::Area;

use super::netlist::{Bit, Cell, Netlist};
use crate::Error;
use crate::routing::{Cells, rtl_name};
use crate::synthesis::cell_area;

/// The inputs of a DSP that no wire reaches, and that only the tile's own constants can set.
pub(super) const TIED_DSP_PINS: [(&str, usize); 8] = [
    ("INMODE", 0),
    ("INMODE", 1),
    ("INMODE", 2),
    ("INMODE", 3),
    ("INMODE", 4),
    ("ALUMODE", 2),
    ("ALUMODE", 3),
    ("OPMODE", 6),
];

/// How much of a chip of this capacity the netlist takes.
pub(super) fn count(netlist: &Netlist, capacity: Area) -> Vec<Cells> {
    let used = netlist.cells.values().fold(Area::default(), |sum, it| sum + cell_area(&it.kind));
    let units = |area: Area| [area.lut, area.ff, (2.0 * area.bram36) as u64, area.dsp];
    let kinds = ["LUT", "FF", "BRAM18", "DSP"].into_iter().zip(units(used)).zip(units(capacity));
    kinds
        .map(|((kind, used), available)| Cells { kind: kind.to_owned(), used, available })
        .collect()
}

/// Yosys never writes the bytes that a block RAM has to spare, which looks like a RAM that writes
/// single bytes. They start as zeros and are given zeros, so they may as well be written too.
pub(super) fn enable_unused_bytes(netlist: &mut Netlist) {
    for cell in netlist.cells.values_mut().filter(|cell| cell.text("RAM_MODE") == "SDP") {
        let has_contents = cell
            .parameters
            .iter()
            .any(|(name, bits)| name.starts_with("INIT") && bits.contains('1'));
        let bits = |ports: [&str; 2]| {
            Vec::from_iter(
                ports.iter().filter_map(|&it| cell.connections.get(it)).flatten().copied(),
            )
        };
        let (data, ninths) = (bits(["DIADI", "DIBDI"]), bits(["DIPADIP", "DIPBDIP"]));
        let Some(enables) = cell.connections.get_mut("WEBWE") else { continue };
        let (first, zero) = (enables[0], Bit::Constant('0'));
        for ((enable, byte), ninth) in enables.iter_mut().zip(data.chunks(8)).zip(&ninths) {
            if !has_contents && *enable == zero && byte.iter().chain([ninth]).all(|&it| it == zero)
            {
                *enable = first;
            }
        }
    }
}

/// Fails at the first cell that would not work on the chip as it does in the netlist.
pub(super) fn require_sound(netlist: &Netlist) -> Result<(), Error> {
    match netlist.cells.iter().find_map(|(name, cell)| Some((name, flaw(cell)?))) {
        None => Ok(()),
        Some((name, flaw)) => Err(Error::Unsound(format!(
            "the open tools cannot build `{}`, which is {flaw}; build this design with Vivado",
            rtl_name(name)
        ))),
    }
}

fn flaw(cell: &Cell) -> Option<String> {
    let is_set = |name: &str| cell.parameters.get(name).is_some_and(|bits| bits.contains('1'));
    let any_set = |names: &[&str]| names.iter().any(|name| is_set(name));
    let is_wired = |&(port, bit): &(&str, usize)| {
        matches!(cell.connections.get(port).and_then(|bits| bits.get(bit)), Some(Bit::Net(_)))
    };
    // nextpnr joins the byte enables of ports A and B to the chip's pins in two different orders.
    let writes_bytes = |(port, width): (&str, &str)| {
        let bytes = cell.number(width).map_or(usize::MAX, |bits| (bits as usize / 9).max(1));
        let enables = cell.connections.get(port).map_or(&[][..], Vec::as_slice);
        enables.iter().take(bytes).any(|enable| *enable != enables[0])
    };
    let write_ports = [("WEA", "WRITE_WIDTH_A"), ("WEBWE", "WRITE_WIDTH_B")];
    let flaw = match cell.kind.as_str() {
        _ if cell.parameters.keys().any(|name| name.ends_with("_INVERTED") && is_set(name)) => {
            "a cell with an inverted pin"
        }
        "RAM32M" | "RAM64M" if any_set(&["INIT_A", "INIT_B", "INIT_C", "INIT_D"]) => {
            "a LUT RAM that does not start empty"
        }
        "RAMB18E1" if any_set(&["INIT_A", "INIT_B"]) => {
            "a block RAM whose output does not start at zero"
        }
        "RAMB18E1" if [("RSTRAMARSTRAM", 0), ("RSTRAMB", 0)].iter().any(is_wired) => {
            "a block RAM whose output has a reset"
        }
        "RAMB18E1" if any_set(&["DOA_REG", "DOB_REG"]) => "a block RAM with an output register",
        "RAMB18E1" if write_ports.into_iter().any(writes_bytes) => {
            "a block RAM that writes single bytes"
        }
        "DSP48E1" if TIED_DSP_PINS.iter().any(is_wired) => "a DSP whose mode changes",
        "DSP48E1" if [cell.text("A_INPUT"), cell.text("B_INPUT")].contains(&"CASCADE") => {
            "a DSP that takes an operand from its neighbour"
        }
        "LUT1" | "LUT2" | "LUT3" | "LUT4" | "LUT5" | "LUT6" | "INV" | "CARRY4" | "FDRE"
        | "FDSE" | "RAM32M" | "RAM64M" | "RAMB18E1" | "DSP48E1" | "BUFG" | "PS7" => return None,
        other => return Some(format!("a {other}")),
    };
    Some(flaw.to_owned())
}
