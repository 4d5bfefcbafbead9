//! Places and routes random netlists on a made-up chip of a few rows of slices.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::*;
use crate::series7::netlist::{Cell, Direction, LUT_INPUTS, QUARTERS};

const SIDE: i32 = 6;
const ZERO: u64 = 0;
const ONE: u64 = 1;

/// A square of switch boxes, each with two slices, and this many wires to each neighbour. A box can
/// join any wire that ends there to any that starts there.
fn square_chip(tracks: usize) -> (PrivateFolder, Database) {
    let pins = |ends: &[&str], shared: &[&str]| {
        let own = QUARTERS.iter().flat_map(|it| ends.iter().map(move |end| format!("{it}{end}")));
        let pins = Vec::from_iter(own.chain(shared.iter().map(|pin| pin.to_string())));
        Vec::from_iter(
            ["M", "L"]
                .iter()
                .flat_map(|it| pins.iter().map(move |pin| format!("CLBLM_{it}_{pin}"))),
        )
    };
    let inputs = pins(&["1", "2", "3", "4", "5", "6", "X", "I"], &["CE", "SR", "WE"]);
    let outputs = pins(&["", "Q", "MUX"], &[]);
    let named = |prefix: &str, pins: &[String]| {
        Vec::from_iter(pins.iter().map(|it| format!("{prefix}{it}")))
    };
    let joint = |deltas: [i32; 2], types: [&str; 2], near: &[String], far: &[String]| json!({"grid_deltas": deltas, "tile_types": types, "wire_pairs": Vec::from_iter(near.iter().zip(far))});
    let (mut ends, mut starts) = (named("OUT_", &outputs), named("IMUX_", &inputs));
    let mut joints = vec![
        joint([1, 0], ["INT_L", "CLBLM_L"], &starts, &named("TO_", &inputs)),
        joint([1, 0], ["INT_L", "CLBLM_L"], &ends, &outputs),
    ];
    let mut slice = Vec::from_iter(named("TO_", &inputs).into_iter().zip(inputs));
    let carries = |pin: &str| ["M", "L"].map(|it| format!("CLBLM_{it}_{pin}"));
    slice.extend(carries("COUT").into_iter().zip(carries("COUT_N")));
    joints.push(joint([0, -1], ["CLBLM_L"; 2], &carries("COUT_N"), &carries("CIN")));
    let constants = ["GND_WIRE", "VCC_WIRE"].map(String::from);
    let mut switch_box =
        Vec::from_iter(starts.iter().flat_map(|to| constants.clone().map(|it| (it, to.clone()))));
    for (way, deltas) in [("E", [2, 0]), ("W", [-2, 0]), ("N", [0, -1]), ("S", [0, 1])] {
        let wires = |end: &str| Vec::from_iter((0..tracks).map(|it| format!("{way}{end}{it}")));
        joints.push(joint(deltas, ["INT_L"; 2], &wires("BEG"), &wires("END")));
        starts.extend(wires("BEG"));
        ends.extend(wires("END"));
    }
    switch_box
        .extend(ends.iter().flat_map(|from| starts.iter().map(|to| (from.clone(), to.clone()))));

    let tile_type = |pips: &[(String, String)], wires: &[String]| {
        let pips = pips.iter().map(|(from, to)| (format!("{to}.{from}"), pip(from, to)));
        let wires = BTreeMap::from_iter(wires.iter().map(|name| (name, ())));
        json!({"wires": wires, "pips": BTreeMap::from_iter(pips)}).to_string()
    };
    let known = |pips: &[(String, String)]| {
        String::from_iter(pips.iter().map(|(from, to)| format!("T.{to}.{from} always\n")))
    };
    let mut tiles = BTreeMap::new();
    for (x, y) in (0..SIDE * SIDE).map(|at| (at % SIDE, at / SIDE)) {
        for (kind, offset) in [("INT_L", 0), ("CLBLM_L", 1)] {
            let tile = json!({"type": kind, "grid_x": 2 * x + offset, "grid_y": SIDE - y});
            tiles.insert(format!("{kind}_X{x}Y{y}"), tile);
        }
    }
    let files = [
        ("xc7z020/tilegrid.json", json!(tiles).to_string()),
        ("xc7z020/tileconn.json", json!(joints).to_string()),
        ("tile_type_INT_L.json", tile_type(&switch_box, &[])),
        ("tile_type_CLBLM_L.json", tile_type(&slice, &[&outputs[..], &carries("CIN")].concat())),
        ("ppips_int_l.db", known(&switch_box)),
        ("ppips_clblm_l.db", known(&slice)),
    ];
    database(files.into_iter())
}

/// Builds a netlist as the packer would leave it.
struct Builder {
    netlist: Netlist,
    nets: u64,
    rng: fastrand::Rng,
}

impl Builder {
    /// The nets below this one are the constants, and then those of the flip-flops.
    const REGISTERS_END: u64 = 62;

    fn add(&mut self, name: &str, kind: &str, inputs: &[(&str, u64)], outputs: &[&str]) -> u64 {
        let outputs = Vec::from_iter(outputs.iter().copied().zip(self.nets..));
        self.netlist.cells.insert(name.to_owned(), cell(kind, "", inputs, &outputs));
        self.nets += outputs.len() as u64;
        self.nets - outputs.len() as u64
    }

    /// A table of random contents, whose inputs are constants or nets below `end`.
    fn table(&mut self, inputs: usize, end: u64) -> u64 {
        let name = format!("table{}", self.nets);
        let pins = Vec::from_iter(LUT_INPUTS[..inputs].iter().map(|&it| (it, self.rng.u64(..end))));
        let output = self.add(&name, "SLICE_LUTX", &pins, &["O6"]);
        let table = self.netlist.cells.get_mut(&name).unwrap();
        table.attributes.insert("X_ORIG_TYPE".to_owned(), format!("LUT{inputs}"));
        table
            .attributes
            .extend((0..inputs).map(|at| (format!("X_ORIG_PORT_A{}", at + 1), format!("I{at}"))));
        table.parameters.insert("INIT".to_owned(), format!("{:b}", self.rng.u64(..)));
        output
    }

    /// Random tables and flip-flops with three enables, a chain of carry logic, and a LUT RAM.
    fn netlist(seed: u64) -> Netlist {
        let (netlist, rng) = (Netlist::default(), fastrand::Rng::with_seed(seed));
        let mut it = Builder { netlist, nets: Builder::REGISTERS_END, rng };
        for _ in 0..50 {
            let inputs = it.rng.usize(1..=6);
            it.table(inputs, it.nets);
        }
        let mut results = Vec::from_iter(ONE + 1..it.nets);
        let mut carry = ("CYINIT", ONE);
        for slice in 0..3 {
            let ports = ["S0", "S1", "S2", "S3", "DI0", "DI1", "DI2", "DI3"];
            let mut inputs =
                Vec::from(ports.map(|port| (port, it.table(2, Builder::REGISTERS_END))));
            inputs.push(carry);
            let first = it.add(
                &format!("carry{slice}"),
                "CARRY4",
                &inputs,
                &["O0", "O1", "O2", "O3", "CO3"],
            );
            results.extend(first..first + 4);
            carry = ("CIN", first + 4);
        }
        // Data that comes straight from a flip-flop next door would change too soon for these.
        let ram = [
            ("WA1", 2),
            ("WA2", 3),
            ("WA3", 4),
            ("WA4", 5),
            ("WA5", ZERO),
            ("WE", 6),
            ("DI1", 7),
            ("A1", 8),
        ];
        results.push(it.add("ram/DPR0", "SLICE_LUTX", &ram, &["O6"]));
        for net in ONE + 1..Builder::REGISTERS_END {
            let data = *it.rng.choice(&results).unwrap();
            let inputs = [("D", data), ("CE", it.rng.u64(ONE..4)), ("SR", ZERO)];
            it.netlist
                .cells
                .insert(format!("register{net}"), cell("SLICE_FFX", "", &inputs, &[("Q", net)]));
        }
        let constants = ["$PACKER_GND_NET", "$PACKER_VCC_NET"].map(String::from);
        let names = constants.into_iter().chain((2..it.nets).map(|net| format!("net{net}")));
        let net = |id: u64| serde_json::from_value(json!({"bits": [id]})).unwrap();
        it.netlist.nets = names.zip((0..).map(net)).collect();
        it.netlist
    }
}

fn lay_out(netlist: &Netlist, database: &Database, chip: &Interconnect) -> Result<Netlist, Error> {
    let (graph, mut netlist) = (Graph::new(database, chip)?, netlist.clone());
    packing::before_placing(&mut netlist, &graph)?;
    place_and_route(&netlist, database, &graph, 1)
}

/// A table's output where the nets have the levels of these bits.
fn output(table: &Cell, levels: u128) -> bool {
    let mut row = 0;
    for (port, net) in table.pins(Direction::Input) {
        let inputs = table.attributes.get(&format!("X_ORIG_PORT_{port}"));
        for input in inputs.iter().flat_map(|names| names.split(' ')) {
            row |= (levels >> (net % 128) & 1) << input[1..].parse::<u32>().unwrap();
        }
    }
    table.number("INIT").unwrap() >> row & 1 == 1
}

#[test]
fn random_netlists_get_sound_places_and_routes() {
    let (_folder, database) = square_chip(8);
    let chip = Interconnect::read(&database).unwrap();
    for seed in 0..4 {
        let packed = Builder::netlist(seed);
        let routed = lay_out(&packed, &database, &chip).unwrap();
        let (mut places, mut enables) = (HashSet::new(), HashMap::new());
        for (name, cell) in &routed.cells {
            let place = cell.place();
            assert!(places.insert((place.site, place.bel)), "{name} shares its place");
            if cell.kind == "SLICE_FFX" {
                assert_eq!(*enables.entry(place.site).or_insert(cell.net("CE")), cell.net("CE"));
            }
            let mut rng = fastrand::Rng::with_seed(seed);
            for levels in (0..50).filter(|_| cell.is_logic()).map(|_| rng.u128(..) & !1 | 2) {
                assert_eq!(output(cell, levels), output(&packed.cells[name], levels), "{name}");
            }
        }
        assert!(!routed.cells["ram/DPR0"].place().is_second());

        let mut nodes = HashSet::new();
        for hop in routed.nets.values().flat_map(|net| routes::hops(net.routing())) {
            let (tile, wire) = split_tile(hop.wire).unwrap();
            assert!(nodes.insert(chip.node(tile, wire).ok_or(hop.wire)), "{} is shared", hop.wire);
        }
        // The analysis fails unless an unbroken route reaches every input, the carries' too.
        assert_eq!(Timing::new(&routed, &chip).unwrap().hold_violations(), 0);
        assert_eq!(lay_out(&packed, &database, &chip).unwrap().json(), routed.json());
    }
}

#[test]
fn a_design_that_needs_more_wires_or_slices_than_there_are_is_refused() {
    let (_folder, database) = square_chip(1);
    let (chip, mut netlist) = (Interconnect::read(&database).unwrap(), Builder::netlist(1));
    let error = |netlist: &Netlist| lay_out(netlist, &database, &chip).err().unwrap().to_string();
    assert!(error(&netlist).contains("too few wires"), "{}", error(&netlist));
    let table = netlist.cells[&format!("table{}", Builder::REGISTERS_END)].clone();
    netlist.cells.extend((0..8 * SIDE * SIDE).map(|copy| (format!("copy{copy}"), table.clone())));
    assert!(error(&netlist).contains("does not fit"), "{}", error(&netlist));
}
