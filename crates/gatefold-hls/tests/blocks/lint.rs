//! Verilator's `-Wall` finds nothing in any block, alone or in a worker.

use gatefold_device::SourceFile;
use gatefold_hls::{Records, Shape};
use gatefold_ir::WordRule;
use gatefold_tools::{Error, Tool, run};

use crate::bench::library;
use crate::kernels::{design, design_with, row_sums, word_count};

fn lint(sources: &[SourceFile], top: &str, options: &[&str]) -> Result<String, Error> {
    let folder = tempfile::tempdir().unwrap();
    for file in sources {
        std::fs::write(folder.path().join(&file.name), &file.text).unwrap();
    }
    run(Tool::VERILATOR
        .command()?
        .current_dir(&folder)
        .args(["--lint-only", "-Wall", "-y", "."])
        .args(options)
        .arg(top))
}

fn assert_clean(sources: &[SourceFile], top: &str) {
    for options in [&[][..], &["--assert", "-DGATEFOLD_ASSERTIONS"]] {
        if let Err(error) = lint(sources, top, options) {
            panic!("{error}");
        }
    }
}

#[test]
fn every_block_is_clean() {
    let library = library();
    let blocks = library.iter().filter(|file| file.name.ends_with(".sv"));
    blocks.for_each(|file| assert_clean(&library, &file.name));
}

#[test]
fn illegal_parameters_stop_elaboration() {
    for (block, option) in [
        ("gf_fifo", "-GDEPTH=3"),
        ("gf_shuffle", "-GBANKS=3"),
        ("gf_reduce_bank", "-GDEPTH=12"),
        ("gf_packer", "-GTEXT_BYTES=256"),
    ] {
        let error = lint(&library(), &format!("{block}.sv"), &[option]).unwrap_err();
        assert!(error.to_string().contains(&format!("{block}: ")), "{error}");
    }
}

#[test]
fn workers_are_clean() {
    let rule = WordRule::default();
    for shape in [
        word_count(rule, 64, 4, 4, 2048),
        word_count(rule, 256, 1, 1, 2),
        word_count(rule, 64, 16, 16, 65536),
        row_sums(64, 1, 1, 0),
        row_sums(128, 7, 2, 3),
        row_sums(256, 16, 16, 1),
    ] {
        assert_clean(&design(&shape), "gatefold_worker.sv");
    }
}

#[test]
fn workers_with_empty_pairs_and_odd_rows_are_clean() {
    for (bytes, lanes) in [(1, 1), (8, 1), (201, 16)] {
        let shape = Shape {
            records: Records::Rows { bytes },
            key: Vec::new(),
            accumulator: Vec::new(),
            emits: 1,
            fault_bits: 1,
            value_bits: 1,
            ..row_sums(64, lanes, 1, 0)
        };
        assert_clean(&design_with(&shape, 8 * bytes, "{4{^record_i}}"), "gatefold_worker.sv");
    }
}
