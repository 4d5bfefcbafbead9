//! Corrects the features that nextpnr writes wrongly, from the placed netlist and its routes.

use std::collections::{BTreeMap, HashMap};

use super::bitstream::Features;
use super::netlist::{Cell, LUT_INPUTS, NetId, Netlist, ORIGINAL_PORT, split_tile};
use super::primitives::TIED_DSP_PINS;
use super::routes::{lut_pins, sink_wire};
use super::xray::Database;
use crate::Error;

/// The entries of a look-up table that serve the output `O5`, when it holds two functions.
const LOWER_HALF: u64 = 0xffff_ffff;

pub(super) fn correct(
    features: &mut Features,
    netlist: &Netlist,
    database: &Database,
) -> Result<(), Error> {
    rewrite_truth_tables(features, netlist, database)?;
    let constants = netlist.constants();
    for cell in netlist.cells.values().filter(|cell| cell.primitive() == "DSP48E1") {
        let (name, tile) = database.tile_at(split_tile(cell.place().site)?.0)?;
        correct_dsp(features, cell, &constants, name, &tile.kind)?;
    }
    Ok(())
}

/// Where one net feeds two inputs of a look-up table, nextpnr writes another function than the
/// netlist has. So every table is worked out again, from the pins that the routes really reach.
fn rewrite_truth_tables(
    features: &mut Features,
    netlist: &Netlist,
    database: &Database,
) -> Result<(), Error> {
    let (pins, constants) = (lut_pins(netlist), netlist.constants());
    // For each quarter of a slice, the functions of its outputs O5 and O6.
    let mut tables = BTreeMap::<String, [Option<u64>; 2]>::new();
    for cell in netlist.cells.values().filter(|cell| cell.is_logic()) {
        let place = cell.place();
        let (name, tile) = database.tile_at(split_tile(place.site)?.0)?;
        let slice = match (place.is_second(), tile.kind.starts_with("CLBLM")) {
            (true, _) => "SLICEL_X1",
            (false, true) => "SLICEM_X0",
            (false, false) => "SLICEL_X0",
        };
        let table =
            tables.entry(format!("{name}.{slice}.{}LUT.INIT", place.quarter())).or_default();
        table[usize::from(place.bel.ends_with("6LUT"))] =
            Some(truth_table(cell, &pins, &constants)?);
    }
    for (feature, table) in tables {
        let entries = match table {
            [Some(o5), Some(o6)] => o5 & LOWER_HALF | o6 & !LOWER_HALF,
            [o5, o6] => o5.or(o6).unwrap_or(0),
        };
        features.replace(feature, (0..64).filter(|entry| entries >> entry & 1 == 1));
    }
    Ok(())
}

/// A cell's output for each value of the six pins, given the pin that reaches each of a site's wires.
fn truth_table(
    cell: &Cell,
    pins: &HashMap<&str, usize>,
    constants: &BTreeMap<NetId, bool>,
) -> Result<u64, Error> {
    // For each input of the function, its value in each of the 64 entries.
    let mut columns = Vec::<(u8, u64)>::new();
    for port in LUT_INPUTS {
        let inputs = cell.attributes.get(&format!("{ORIGINAL_PORT}{port}"));
        let (Some(inputs), Some(net)) = (inputs, cell.net(port)) else { continue };
        let wire = sink_wire(cell, port);
        let column: u64 = match (constants.get(&net), pins.get(wire.as_str())) {
            (Some(&value), _) => u64::from(value).wrapping_neg(),
            (None, Some(pin)) => (0..64).map(|entry| (entry >> (pin - 1) & 1) << entry).sum(),
            (None, None) => return Err(Error::Unexpected(format!("no route reaches {wire}"))),
        };
        for input in inputs.split_whitespace() {
            let number = input.strip_prefix('I').and_then(|digit| digit.parse::<u8>().ok());
            let unknown = || Error::Unexpected(format!("{wire} is said to be the input `{input}`"));
            columns.push((number.filter(|&number| number < 6).ok_or_else(unknown)?, column));
        }
    }
    let function = cell.number("INIT").unwrap_or(0);
    let row = |entry: u32| {
        columns.iter().fold(0_u64, |row, &(input, column)| row | (column >> entry & 1) << input)
    };
    Ok((0..64).map(|entry| (function >> row(entry) & 1) << entry).sum())
}

/// nextpnr leaves eight of a DSP's mode pins floating, with which the chip ignores the operand A.
/// Vivado ties each to the tile's own 0 or 1, and turns its inverter off.
fn correct_dsp(
    features: &mut Features,
    cell: &Cell,
    constants: &BTreeMap<NetId, bool>,
    tile: &str,
    tile_type: &str,
) -> Result<(), Error> {
    let dsp = format!("DSP_{}", u8::from(cell.place().is_second()));
    let side = tile_type.trim_start_matches("DSP_");
    for (bus, bit) in TIED_DSP_PINS {
        let level = cell.net(&format!("{bus}{bit}")).and_then(|net| constants.get(&net));
        let unknown =
            || Error::Unexpected(format!("{bus}[{bit}] of a DSP in {tile} is no constant"));
        // The packer turns a 0 into an inverted 1, which is easier to route.
        let is_inverted = cell.number(&format!("IS_{bus}[{bit}]_INVERTED")) == Some(1);
        let source = if *level.ok_or_else(unknown)? != is_inverted { "VCC" } else { "GND" };
        features.enable(format!("{tile}.{dsp}_{bus}{bit}.DSP_{source}_{side}"), 0);
        features.enable(format!("{tile}.DSP48.{dsp}.ZIS_{bus}_INVERTED"), bit);
    }
    Ok(())
}
