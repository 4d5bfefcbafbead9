//! Changes to nextpnr's packed netlist, which its own placer would otherwise make or could do without.

use std::collections::HashSet;

use super::netlist::{BEL, Cell, Direction, LUT_INPUTS, NetId, Netlist, ORIGINAL_PORT, split_tile};
use super::router::Graph;
use crate::Error;

const PROCESSOR: &str = "PS7_PS7";
/// The cells of which there is one, and their places. The buffer is the one that the processor's
/// first clock reaches.
const FIXED: [(&str, &str); 4] = [
    (PROCESSOR, "X32Y51/PS7_X0Y0.PS7"),
    ("BUFGCTRL", "X87Y103/BUFGCTRL_X0Y0.BUFGCTRL"),
    ("PSEUDO_GND", "X0Y0/PSEUDO_GND"),
    ("PSEUDO_VCC", "X0Y0/PSEUDO_VCC"),
];
/// How the names start of the processor's inputs that are for its maker, or that lead to the board.
const PRIVATE_INPUTS: [&str; 4] = ["TEST", "DEBUGSELECT", "MIO", "DDR"];

/// Places the fixed cells, ties the processor's unused inputs to 0, and takes the constants off the
/// pins that need none.
pub(super) fn before_placing(netlist: &mut Netlist, graph: &Graph) -> Result<(), Error> {
    let (zero, one) = (netlist.constant(false)?, netlist.constant(true)?);
    let outputs = netlist.cells.values().flat_map(|cell| cell.pins(Direction::Output));
    let driven = HashSet::<NetId>::from_iter(outputs.map(|(_, net)| net));
    for cell in netlist.cells.values_mut() {
        if let Some((_, place)) = FIXED.iter().find(|(kind, _)| *kind == cell.kind) {
            cell.attributes.insert(BEL.to_owned(), place.to_string());
        }
        if cell.kind == PROCESSOR {
            for port in graph.inputs(split_tile(cell.place().site)?.0, "PS7_") {
                let is_private = PRIVATE_INPUTS.iter().any(|start| port.starts_with(start));
                if !is_private && !cell.net(port).is_some_and(|net| driven.contains(&net)) {
                    cell.connect(port, Direction::Input, zero);
                }
            }
        } else if cell.kind == "SLICE_FFX" {
            // A slice has its own 1 for an enable, and its own 0 for a reset.
            for (port, idle) in [("CE", one), ("SR", zero)] {
                if cell.net(port) == Some(idle) {
                    cell.disconnect(port);
                }
            }
        } else if cell.is_logic() {
            fold_constants(cell, zero, one);
        }
    }
    Ok(())
}

/// Puts a table's constant inputs into its function. An input that has no pin reads as 0.
fn fold_constants(table: &mut Cell, zero: NetId, one: NetId) {
    let mut ones = 0;
    for (input, port) in LUT_INPUTS.into_iter().enumerate() {
        if let Some(net) = table.net(port).filter(|net| [zero, one].contains(net)) {
            table.disconnect(port);
            ones |= usize::from(net == one) << input;
        }
    }
    let function = table.number("INIT").unwrap_or(0);
    let folded: u64 = (0..64).map(|row| (function >> (row | ones) & 1) << row).sum();
    table.parameters.insert("INIT".to_owned(), format!("{folded:064b}"));
}

/// Where two tables share a quarter of a slice, one gets the output O5. The other's sixth input is then
/// 1, so that its output comes from the other half of the quarter's contents.
pub(super) fn after_placing(netlist: &mut Netlist) -> Result<(), Error> {
    let (one, mut shared) = (netlist.constant(true)?, HashSet::new());
    for cell in netlist.cells.values_mut().filter(|cell| cell.place().bel.ends_with("5LUT")) {
        shared.insert(cell.attributes[BEL].replace("5LUT", "6LUT"));
        if let Some(net) = cell.net("O6") {
            let original = cell.disconnect("O6");
            cell.connect("O5", Direction::Output, net);
            cell.attributes.extend(original.map(|name| (format!("{ORIGINAL_PORT}O5"), name)));
        }
    }
    for cell in netlist.cells.values_mut().filter(|cell| shared.contains(&cell.attributes[BEL])) {
        cell.connect("A6", Direction::Input, one);
    }
    Ok(())
}
