//! What Yosys makes of a design for the 7 series, in a form that Verilator can run.

use std::fs;

use gatefold_device::SourceFile;
use gatefold_eda::netlists;
use gatefold_tools::{Tool, run};

/// Optimising a netlist's C++ takes far longer than it saves.
const UNOPTIMISED: &str = "\n`systemc_header\n#pragma GCC optimize(\"O0\")\n`verilog\nendmodule";

/// The netlist that `build --synth` counts, and models of its cells. It must use all of `cells`.
pub fn synthesised(sources: &[SourceFile], top: &str, cells: &[&str]) -> Vec<SourceFile> {
    let folder = tempfile::tempdir().unwrap();
    // Verilator takes the bits of one vector for one signal, and would see loops.
    let script = format!(
        "read_verilog -lib +/xilinx/cells_sim.v; hierarchy -check -top {top}; splitnets; \
         opt_clean -purge; write_verilog -noattr netlist.v; \
         write_file cells.v +/xilinx/cells_sim.v"
    );
    let mut yosys = Tool::YOSYS.command().unwrap();
    yosys.current_dir(&folder).args(["-q", "-p", &script]).args(netlists(sources, top).unwrap());
    run(&mut yosys).unwrap_or_else(|error| panic!("{error}"));
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    let netlist = read("netlist.v");
    for cell in cells {
        assert!(netlist.contains(&format!("\n  {cell}")), "the netlist has no {cell}");
    }
    // For a non-blocking initial value, Verilator would write all the logic out once more.
    let models = read("cells.v").replace("initial Q <=", "initial Q =");
    let primitives = minijinja::Environment::new().render_str(include_str!("primitives.sv"), ());
    [
        ("netlist.v", netlist.replacen("\nendmodule", UNOPTIMISED, 1)),
        ("cells.v", models.replace("module RAMB", "module hollow_RAMB")),
        ("primitives.sv", primitives.unwrap()),
        ("block_ram.sv", include_str!("block_ram.sv").to_owned()),
    ]
    .map(|(name, text)| SourceFile { name: name.to_owned(), text })
    .into()
}
