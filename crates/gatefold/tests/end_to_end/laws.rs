//! A `reduce` whose laws are neither proved nor refuted is checked as it runs.

use std::fs;

use crate::support::{Folder, Ran};

/// Keeps the price in the first row of each city. Rows of two files can tie.
const FIRST_ROW: &str = "use gatefold_job::*;
    pub struct Row { pub city: Text<8>, pub price: u32 }
    pub fn map(row: Row, origin: Origin, out: &mut Emit<Text<8>, (u64, (u64, u32))>) {
        out.emit(row.city, (1, (origin.row, row.price)));
    }
    pub fn reduce(a: (u64, (u64, u32)), b: (u64, (u64, u32))) -> (u64, (u64, u32)) {
        (a.0 + b.0, if a.1.0 < b.1.0 { a.1 } else { b.1 })
    }";

fn folder() -> Folder {
    let (one, two) = ("city,price\nOslo,7\nRome,5\nOslo,2\nOslo,9\n", "city,price\nOslo,8\n");
    Folder::with(&[("job.rs", FIRST_ROW), ("one.csv", one), ("two.csv", two)])
}

#[test]
fn a_violation_ends_the_run_and_names_the_key() {
    let folder = folder();
    let expected = "key\tvalue_0\tvalue_1_0\tvalue_1_1\nOslo\t3\t0\t7\nRome\t1\t1\t5\n";
    for options in ["", "--interpret", "--interpret --sealed", "--interpret --scheme separate"] {
        folder.prints(&format!("job.rs one.csv {options}"), expected);
        let said = ["error: `reduce` depends on the order of folding", "job.rs:6:", "(\"Oslo\")"];
        folder.gatefold(&format!("run job.rs one.csv two.csv {options}")).fails(1, &said);
    }
}

#[test]
fn a_verdict_is_cached_unless_the_job_is_sealed() {
    let folder = folder();
    let run = |arguments: &str| {
        Ran::of(folder.command(arguments).env("GATEFOLD_CACHE", folder.path("cache"))).ok()
    };
    let kept = || fs::read_dir(folder.path("cache/verdicts")).map_or(0, Iterator::count);
    run("run job.rs one.csv --interpret --sealed");
    assert_eq!(kept(), 0);
    for _ in 0..2 {
        assert!(run("check job.rs").contains("laws      `reduce` is neither proved nor refuted"));
        assert_eq!(kept(), 1);
    }
}
