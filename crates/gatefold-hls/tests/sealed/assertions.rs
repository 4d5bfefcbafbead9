//! Every module with a handshake has assertions, and they pass Verilator's lint.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use gatefold_device::SourceFile;
use gatefold_hls::{Design, Prf, PrfUnits, Target};

use crate::jobs::{KMERS, WINDOWS, WORDS, design, small};
use crate::lint::lint;
use crate::separate::designs::{clear, mapper, reducer, row_mapper};

/// Workers in their shells, which between them use every template.
fn boards() -> [Vec<SourceFile>; 4] {
    let designs: [Design; 4] = [
        row_mapper(),
        clear(KMERS, mapper(2, Prf::Cmac, PrfUnits::Count(1), true)),
        reducer(WORDS, &Target { sealed: false, ..small(128) }),
        design(WINDOWS, &small(64)),
    ];
    designs.map(|design| design.board_sources(design.sources(|_| String::new())))
}

/// The files in a folder and in those under it.
fn files_under(folder: &Path) -> Vec<SourceFile> {
    let read = |entry: fs::DirEntry| match entry.path().is_dir() {
        true => files_under(&entry.path()),
        false => vec![SourceFile {
            name: entry.file_name().into_string().unwrap(),
            text: fs::read_to_string(entry.path()).unwrap(),
        }],
    };
    fs::read_dir(folder).unwrap().map(Result::unwrap).flat_map(read).collect()
}

fn code(file: &SourceFile) -> impl Iterator<Item = &str> {
    file.text.lines().map(|line| line.split("//").next().unwrap().trim())
}

fn has_handshake(file: &SourceFile) -> bool {
    let is_port = |line: &&str| line.starts_with("input ") || line.starts_with("output ");
    code(file).filter(is_port).any(|port| port.contains("valid") || port.contains("ready"))
}

fn has_assertion(file: &SourceFile) -> bool {
    code(file).any(|line| line.starts_with("`GF_ASSERT") && !line.contains("OUTSIDE_RESET"))
}

#[test]
fn every_module_with_a_handshake_has_an_assertion() {
    let blocks = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("rtl"));
    let files = [blocks, boards().concat()].concat();
    let (checked, unchecked): (Vec<_>, Vec<_>) =
        files.iter().filter(|file| has_handshake(file)).partition(|file| has_assertion(file));
    let names =
        |files: Vec<&SourceFile>| BTreeSet::from_iter(files.iter().map(|it| it.name.clone()));
    assert_eq!(names(unchecked), BTreeSet::new(), "these modules need assertions");

    let checked = names(checked);
    for name in ["gf_fifo.sv", "gf_lite_slave.sv", "gatefold_logic.sv", "gatefold_board.sv"] {
        assert!(checked.contains(name), "the search missed {name}");
    }
}

#[test]
fn the_assertions_are_clean() {
    for sources in boards() {
        lint(&sources, &["--assert", "-DGATEFOLD_ASSERTIONS", "--top", "gatefold_board"]);
    }
}
