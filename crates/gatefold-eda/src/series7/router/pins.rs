//! The ways between a cell's ports and the pins of its site, by nextpnr's names for the wires.

use crate::series7::netlist::{Cell, split_tile};
use crate::series7::routes::quarter_of_bit;
use crate::series7::xray::Interconnect;

/// The tile's wire at a pin of a cell's site. Only the sites that data passes have one.
pub(super) fn tile_wire(chip: &Interconnect, cell: &Cell, pin: &str) -> Option<String> {
    let (tile, site) = split_tile(cell.place().site).ok()?;
    let has_memory = chip.type_at(tile)?.name.starts_with("CLBLM");
    let prefix = match site {
        "SLICE_X0Y0" if has_memory => "CLBLM_M",
        "SLICE_X1Y0" if has_memory => "CLBLM_L",
        "SLICE_X0Y0" => "CLBLL_LL",
        "SLICE_X1Y0" => "CLBLL_L",
        "RAMB18_X0Y0" => "BRAM_FIFO18",
        "RAMB18_X0Y1" => "BRAM_RAMB18",
        "DSP48_X0Y0" => "DSP_0",
        "DSP48_X0Y1" => "DSP_1",
        "PS7_X0Y0" => "PS7",
        _ => return None,
    };
    Some(format!("{prefix}_{pin}"))
}

/// The wire that an output drives, and the pin by which its signal can leave the site.
pub(super) fn output(cell: &Cell, port: &str) -> (String, String) {
    let (bel, quarter) = (cell.place().bel, cell.place().quarter().to_owned());
    match (cell.kind.as_str(), port) {
        ("SLICE_LUTX", "O6") => (format!("{bel}_O6"), quarter),
        ("SLICE_LUTX", _) => (format!("{bel}_O5"), quarter + "MUX"),
        ("SLICE_FFX", _) if bel.ends_with("5FF") => (format!("{bel}_Q"), quarter + "MUX"),
        ("SLICE_FFX", _) => (format!("{quarter}Q"), quarter + "Q"),
        ("CARRY4", "CO3") => ("CARRY4_CO3".to_owned(), "COUT".to_owned()),
        ("CARRY4", _) => (format!("CARRY4_{port}"), format!("{}MUX", quarter_of_bit(port))),
        _ => (port.to_owned(), port.to_owned()),
    }
}

/// The pin by which a signal from outside the site reaches an input.
pub(super) fn input(cell: &Cell, port: &str) -> String {
    let quarter = cell.place().quarter().to_owned();
    match (cell.kind.as_str(), port) {
        ("SLICE_FFX", "D") | ("SLICE_LUTX", "DI2") => quarter + "X",
        ("SLICE_LUTX", "DI1") => quarter + "I",
        ("SLICE_LUTX", _) if port.starts_with("WA") => format!("D{}", &port[2..]),
        ("SLICE_LUTX", _) if port.starts_with('A') => quarter + &port[1..],
        ("CARRY4", "CYINIT") => "AX".to_owned(),
        _ => port.to_owned(),
    }
}

/// Whether an output reaches an input without leaving their slice.
pub(super) fn is_direct((driver, output): (&Cell, &str), (reader, input): (&Cell, &str)) -> bool {
    let (from, to) = (driver.place(), reader.place());
    from.site == to.site
        && match (driver.kind.as_str(), reader.kind.as_str(), input) {
            (_, "CARRY4", _) => input.starts_with('S') || input.starts_with("DI"),
            ("SLICE_LUTX", "SLICE_FFX", "D") => to.bel == format!("{}FF", from.quarter()),
            ("CARRY4", "SLICE_FFX", "D") => to.bel == format!("{}FF", quarter_of_bit(output)),
            _ => false,
        }
}
