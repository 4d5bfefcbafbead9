//! The steps after routing, on a made-up chip of three tiles, so that they need neither nextpnr nor
//! the real database. `layouts` has a larger one to place and route on, and verification/bitstream tests
//! the whole flow.

mod layouts;
mod verdicts;

use std::fs;

use gatefold_device::linux::{Bitstream, Header};
use gatefold_tools::PrivateFolder;
use serde_json::{Value, json};

use super::*;

const PART: &str = "xc7z020clg400-1";
const SLICE: &str = "X0Y0/SLICE_X0Y0";
const RAM: &str = "X1Y0/RAMB18_X0Y1";

/// A switch as the database describes it.
fn pip(from: &str, to: &str) -> Value {
    let load = json!({"delay": ["0", "0", "0.1", "0.2"], "in_cap": "10", "res": "1000"});
    json!({"src_wire": from, "dst_wire": to, "is_directional": "1", "is_pseudo": "0", "src_to_dst": load, "dst_to_src": load})
}

/// A slice, a block RAM and a DSP in a row. The slice's output goes on into the RAM's tile.
fn chip() -> (PrivateFolder, Database) {
    let segment = |base: &str, offset: u32| json!({"baseaddr": base, "offset": offset});
    let tile = |kind: &str, x: i32, bits: Value| json!({"type": kind, "grid_x": x, "grid_y": 0, "bits": bits});
    let buses = |bus: &str| json!({"rows": {"0": {"configuration_buses": {bus: {"configuration_columns": {"0": {"frame_count": 2}}}}}}});
    let files = [
        (
            "xc7z020/tilegrid.json",
            json!({
                "CLB": tile("CLBLL_L", 0, json!({"CLB_IO_CLK": segment("0x00400000", 2)})),
                "BRAM": tile("BRAM_L", 1, json!({"BLOCK_RAM": segment("0x00800000", 0)})),
                "DSP": tile("DSP_R", 2, json!({})),
            }),
        ),
        (
            "xc7z020/tileconn.json",
            json!([
                {"grid_deltas": [1, 0], "tile_types": ["CLBLL_L", "BRAM_L"], "wire_pairs": [["OUT", "WEST"]]},
            ]),
        ),
        (
            "xc7z020clg400-1/part.json",
            json!({
                "idcode": 7, "global_clock_regions": {"top": buses("BLOCK_RAM"), "bottom": buses("CLB_IO_CLK")},
            }),
        ),
        ("tile_type_CLBLL_L.json", json!({"wires": {}, "pips": {"": pip("OUT", "CLBLL_L_B1")}})),
        (
            "tile_type_BRAM_L.json",
            json!({"wires": {"WEST": {"cap": "20", "res": "0"}}, "pips": {"": pip("WEST", "IN")}}),
        ),
        ("tile_type_DSP_R.json", json!({"wires": {}, "pips": {}})),
    ];
    let texts = [
        (
            "segbits_clbll_l.db",
            "T.MUX.A 01_33 !00_00\nT.MUX.B 00_00\nT.INIT[00] 00_01\nT.INIT[01] 00_02",
        ),
        ("segbits_bram_l.block_ram.db", "T.RAM.INIT_00[033] 00_04\nT.RAM.INIT_01[001] 01_05"),
        ("ppips_clbll_l.db", "T.OUT.Q always"),
    ];
    let files = files.map(|(name, value)| (name, value.to_string()));
    database(files.into_iter().chain(texts.map(|(name, text)| (name, text.to_owned()))))
}

/// A database of these files, each with its name, and the folder that keeps them.
fn database<'a>(files: impl Iterator<Item = (&'a str, String)>) -> (PrivateFolder, Database) {
    let folder = PrivateFolder::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }
    let database = Database::open(folder.path(), DEVICE).unwrap();
    (folder, database)
}

/// A placed cell with these inputs and outputs, each as a port and its net.
fn cell(kind: &str, bel: &str, inputs: &[(&str, u64)], outputs: &[(&str, u64)]) -> netlist::Cell {
    let mut cell = netlist::Cell { kind: kind.to_owned(), ..Default::default() };
    cell.attributes.insert(netlist::BEL.to_owned(), bel.to_owned());
    inputs.iter().for_each(|&(port, net)| cell.connect(port, netlist::Direction::Input, net));
    outputs.iter().for_each(|&(port, net)| cell.connect(port, netlist::Direction::Output, net));
    cell
}

/// A flip-flop drives a block RAM, and both inputs of a table whose output goes back to it. The router
/// has brought those two inputs to the table's first pin, which is its slowest.
fn design() -> Netlist {
    let mut table =
        cell("SLICE_LUTX", &format!("{SLICE}.B6LUT"), &[("A2", 1), ("A3", 1)], &[("O6", 2)]);
    let names = [("X_ORIG_TYPE", "LUT2"), ("X_ORIG_PORT_A2", "I0"), ("X_ORIG_PORT_A3", "I1")];
    table.attributes.extend(names.map(|(name, value)| (name.to_owned(), value.to_owned())));
    table.parameters.insert("INIT".to_owned(), "1000".to_owned());
    let cells = [
        ("table", table),
        ("state_q", cell("SLICE_FFX", &format!("{SLICE}.BFF"), &[("D", 2)], &[("Q", 1)])),
        ("ram", cell("RAMB18E1_RAMB18E1", &format!("{RAM}.RAMB18E1"), &[("DIADI0", 1)], &[])),
    ];
    let net = |id: u64, hops: &[(&str, &str)]| {
        let hop = |(wire, from): &(&str, &str)| match from.is_empty() {
            true => format!("{wire};;1"),
            false => format!("{wire};{wire}/{from};1"),
        };
        let routing = Vec::from_iter(hops.iter().map(hop)).join(";");
        serde_json::from_value(json!({"bits": [id], "attributes": {"ROUTING": routing}})).unwrap()
    };
    let state = [
        ("X1Y0/RAMB18_X0Y1.DIADI0", "IN"),
        ("X1Y0/IN", "WEST"),
        ("X0Y0/SLICE_X0Y0.BQ", ""),
        ("X0Y0/OUT", "SLICE_X0Y0.BQ"),
        ("X0Y0/CLBLL_L_B1", "OUT"),
        ("X0Y0/SLICE_X0Y0.B2", "CLBLL_L_B1"),
        ("X0Y0/SLICE_X0Y0.B3", "CLBLL_L_B1"),
    ];
    let next =
        [("X0Y0/SLICE_X0Y0.B6LUT_O6", ""), ("X0Y0/SLICE_X0Y0.BFFMUX_OUT", "SLICE_X0Y0.B6LUT_O6")];
    Netlist {
        cells: cells.map(|(name, cell)| (name.to_owned(), cell)).into(),
        nets: [("state".to_owned(), net(1, &state)), ("next".to_owned(), net(2, &next))].into(),
        ..Netlist::default()
    }
}

#[test]
fn fasm_is_read_as_it_is_written() {
    let features =
        Features::parse("# a net\nT.A\n\nT.B[5:2] = 4'b1010 # bits\nT.C[7]\nT.D[1:0] = 2'b00");
    let features = features.unwrap();
    let on = [("T.A", 0), ("T.B", 3), ("T.B", 5), ("T.C", 7)];
    assert_eq!(Vec::from_iter(features.iter()), on);
    assert_eq!(Vec::from_iter(Features::parse(&features.to_string()).unwrap().iter()), on);
    for line in ["T", "T.A[1:0] = 3'b101", "T.A[0:1]", "T.A[x]", "T.A = 1'b2", "T.A = 4'hf"] {
        assert!(Features::parse(line).is_err(), "{line}");
    }
}

#[test]
fn features_and_a_key_set_their_bits_and_each_frames_code() {
    let (_folder, database) = chip();
    let mut frames = Frames::new(&database, PART).unwrap();
    frames
        .enable_all(&Features::parse("CLB.MUX.A\nCLB.INIT[1:0] = 2'b10\nCLB.OUT.Q").unwrap())
        .unwrap();
    fill_block_ram(&mut frames, "BRAM.RAM", &[0, 2, 0, 0, 0, 0, 0, 0, 2]).unwrap();
    let words = frames.finish();
    let ones = words.iter().enumerate().filter(|(_, word)| **word != 0);
    let ones = Vec::from_iter(ones.map(|(at, &word)| (at / 101, at % 101, word)));
    // Two frames of logic come first, and two of padding follow each row.
    let logic = [(0, 2, 1 << 2), (0, 50, 0x0362), (1, 3, 1 << 1), (1, 50, 0x1381)];
    let ram = [(4, 0, 1 << 4), (4, 50, 0x1324), (5, 0, 1 << 5), (5, 50, 0x0325)];
    assert_eq!((words.len(), ones), (8 * 101, [logic, ram].concat()));
}

#[test]
fn features_that_are_unknown_or_at_odds_are_refused() {
    let (_folder, database) = chip();
    for (fasm, complaint) in [
        ("CLB.MUX.A\nCLB.MUX.B", "at odds"),
        ("CLB.MUX.C", "lacks the feature CLB.MUX.C"),
        ("CLB.INIT[2]", "lacks the feature CLB.INIT"),
        ("ELSEWHERE.MUX.A", "lacks the feature"),
    ] {
        let mut frames = Frames::new(&database, PART).unwrap();
        let error = frames.enable_all(&Features::parse(fasm).unwrap()).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn the_loader_takes_the_file_and_its_last_crc_is_vivados() {
    let data = packets(0x0372_7093, &[1; 101]);
    // Every bitstream of Vivado's that has the usual options ends with this check.
    assert!(data.windows(8).any(|bytes| bytes == b"\x30\0\0\x01\xe3\xad\x7e\xa5"));
    let header = Bitstream::parse(&open_flow_file(PART, 0xf00d, &data)).unwrap().header;
    let expected = Header { part: "7z020clg400".into(), user_id: Some(0xf00d), is_open_flow: true };
    assert_eq!(header, Some(expected));
}

#[test]
fn a_table_with_one_net_on_two_inputs_gets_its_function() {
    let (mut features, (_folder, database)) = (Features::default(), chip());
    corrections::correct(&mut features, &design(), &database).unwrap();
    assert_eq!(
        features.to_string(),
        format!("CLB.SLICEL_X0.BLUT.INIT[63:0] = 64'b{}\n", "10".repeat(32))
    );
}

#[test]
fn a_dsps_mode_pins_are_tied_as_vivado_ties_them() {
    let (mut features, (_folder, database)) = (Features::default(), chip());
    let pins = primitives::TIED_DSP_PINS.map(|(bus, bit)| format!("{bus}{bit}"));
    let mut dsp =
        cell("DSP48E1", "X2Y0/DSP48_X0Y1.DSP48E1", &pins.each_ref().map(|it| (&it[..], 9)), &[]);
    dsp.parameters.insert("IS_INMODE[1]_INVERTED".to_owned(), "1".to_owned());
    let mut netlist = Netlist { cells: [("dsp".to_owned(), dsp)].into(), ..Netlist::default() };
    netlist.nets.insert(
        "$PACKER_VCC_NET".to_owned(),
        serde_json::from_value(json!({"bits": [9]})).unwrap(),
    );
    corrections::correct(&mut features, &netlist, &database).unwrap();
    let fasm = features.to_string();
    for line in [
        "DSP_1_INMODE1.DSP_GND_R",
        "DSP_1_INMODE2.DSP_VCC_R",
        "ZIS_INMODE_INVERTED[4:0] = 5'b11111",
    ] {
        assert!(fasm.contains(line), "{line} is not in:\n{fasm}");
    }
}

#[test]
fn a_path_takes_its_cells_its_switches_its_load_and_its_pins() {
    let (netlist, (_folder, database)) = (design(), chip());
    let timing = Timing::new(&netlist, &Interconnect::read(&database).unwrap()).unwrap();
    // The slice's 1,850 ohms charge a wire of 20 fF and two switches of 10.
    let routing = 0.074 + 0.2 + 0.54;
    assert!((timing.period() - (0.52 + routing + 0.13 + 0.11)).abs() < 1e-9, "{}", timing.period());
    let path = timing.critical_path().unwrap();
    assert_eq!((&path.from[..], &path.to[..], path.routing_ns), ("state_q", "state_q", 0.81));
    let early = timing.sinks.iter().filter(|sink| sink.hold_slack < 0.0);
    assert_eq!(Vec::from_iter(early.map(|sink| sink.cell)), ["ram"]);
}

#[test]
fn shapes_that_the_open_tools_get_wrong_are_refused() {
    for (cell, complaint) in [
        (json!({"type": "RAMB36E1"}), Some("a RAMB36E1")),
        (json!({"type": "SRL16E"}), Some("a SRL16E")),
        (json!({"type": "RAM32M", "parameters": {"INIT_B": "0x10"}}), Some("start empty")),
        (json!({"type": "RAMB18E1", "connections": {"RSTRAMB": [4]}}), Some("has a reset")),
        (json!({"type": "RAMB18E1", "connections": {"WEA": [4, 5]}}), Some("single bytes")),
        (json!({"type": "DSP48E1", "connections": {"INMODE": ["0", 4]}}), Some("mode changes")),
        (
            json!({"type": "RAMB18E1", "parameters": {"INIT_00": "1"}, "connections": {"WEA": [4, 4]}}),
            None,
        ),
    ] {
        let netlist =
            serde_json::from_value(json!({"cells": {"u_worker.u_part.0": cell}})).unwrap();
        let error = primitives::require_sound(&netlist).err().map(|error| error.to_string());
        assert_eq!(error.is_some(), complaint.is_some(), "{error:?}");
        if let (Some(error), Some(complaint)) = (error, complaint) {
            assert!(error.contains(complaint) && error.contains("`u_part`"), "{error}");
        }
    }
}

#[test]
fn a_ram_with_a_byte_to_spare_is_not_taken_for_one_that_writes_single_bytes() {
    for (last_data, contents, is_sound) in
        [(json!("0"), "0", true), (json!(7), "0", false), (json!("0"), "1", false)]
    {
        let connections = json!({
            "WEBWE": [4, 4, 4, "0"], "DIADI": vec![5; 16], "DIPADIP": [5, 5],
            "DIBDI": vec![json!("0"); 16], "DIPBDIP": [5, last_data],
        });
        let parameters = json!({"RAM_MODE": "SDP", "WRITE_WIDTH_B": "100100", "INIT_00": contents});
        let ram = json!({"type": "RAMB18E1", "parameters": parameters, "connections": connections});
        let mut netlist = serde_json::from_value(json!({"cells": {"ram": ram}})).unwrap();
        primitives::enable_unused_bytes(&mut netlist);
        assert_eq!(primitives::require_sound(&netlist).is_ok(), is_sound);
    }
}
