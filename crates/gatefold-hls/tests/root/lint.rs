//! Verilator's `-Wall` finds nothing in the root.

use gatefold_hls::root_sources;
use gatefold_tools::{Tool, run};

#[test]
fn the_root_is_clean() {
    let folder = tempfile::tempdir().unwrap();
    for file in root_sources() {
        std::fs::write(folder.path().join(&file.name), &file.text).unwrap();
    }
    let mut verilator = Tool::VERILATOR.command().unwrap();
    verilator.current_dir(&folder).args(["--lint-only", "-Wall", "-y", ".", "gf_root.sv"]);
    if let Err(error) = run(&mut verilator) {
        panic!("{error}");
    }
}
