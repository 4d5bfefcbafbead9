//! Verilator's `-Wall` finds nothing in any block at any size, and Yosys reads them all.

use gatefold_tools::{Error, Tool, run};

use crate::bench::{RTL, files};

fn lint(arguments: &[&str]) -> Result<String, Error> {
    let options = ["--lint-only", "-Wall", "-y", "."];
    run(Tool::VERILATOR.command()?.current_dir(RTL).args(options).args(arguments))
}

#[test]
fn every_block_is_clean() {
    for file in files(RTL) {
        lint(&[&file.name]).unwrap();
    }
    // One for each width of POLYVAL's multiplier that the defaults leave out.
    for units in [2, 4, 7, 14] {
        lint(&["gf_gcm_siv.sv", &format!("-GAES_UNITS={units}")]).unwrap();
    }
}

#[test]
fn too_many_units_stop_elaboration() {
    let error = lint(&["gf_aes_counter.sv", "-GUNITS=15"]).unwrap_err();
    assert!(error.to_string().contains("UNITS must be 1 to 14"), "{error}");
}

#[test]
fn yosys_reads_every_block() {
    let names: Vec<_> = files(RTL).into_iter().map(|file| file.name).collect();
    let script = format!("read_verilog -sv {}; hierarchy -check", names.join(" "));
    run(Tool::YOSYS.command().unwrap().current_dir(RTL).args(["-q", "-p", &script])).unwrap();
}
