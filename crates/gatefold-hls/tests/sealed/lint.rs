//! Verilator's `-Wall` finds nothing in a sealed worker.

use gatefold_device::SourceFile;
use gatefold_hls::{Design, Target};
use gatefold_tools::{Tool, run};

use crate::jobs::{KMERS, ROWS, WINDOWS, WORDS, design, sealed};

pub fn assert_clean(design: &Design) {
    lint(&design.sources(|_| String::new()), &["--top", "gatefold_worker"]);
}

pub fn lint(sources: &[SourceFile], options: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    for file in sources {
        std::fs::write(folder.path().join(&file.name), &file.text).unwrap();
    }
    let mut verilator = Tool::VERILATOR.command().unwrap();
    verilator.current_dir(&folder).args(["--lint-only", "-Wall"]).args(options);
    if let Err(error) = run(verilator.args(sources.iter().map(|file| &file.name))) {
        panic!("{error}");
    }
}

#[test]
fn sealed_workers_are_clean_at_every_bus_width() {
    for (map, bus_bits) in [(WORDS, 64), (KMERS, 128), (ROWS, 256), (WINDOWS, 64)] {
        assert_clean(&design(map, &Target { bus_bits, ..sealed() }));
    }
}
