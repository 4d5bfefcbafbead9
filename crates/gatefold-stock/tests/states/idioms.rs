//! The CPU back end must recognise these jobs by their form. Otherwise they would be right, but slow.

use std::fs;

use gatefold_cpu::Program;

use crate::engine::Interpreted;

#[test]
fn the_numeric_jobs_and_the_histogram_run_as_idioms() {
    let folder = tempfile::tempdir().unwrap();
    let table = folder.path().join("table.csv");
    let row = |row: usize| {
        Vec::from_iter((0..40).map(|at| (row * (at + 3) * 7 % 41).to_string())).join(",")
    };
    fs::write(&table, Vec::from_iter((1..=40).map(row)).join("\n")).unwrap();
    let table = table.to_str().unwrap();
    for (words, idiom) in [
        (&["kmeans", table, "-k", "5", "--bits", "16"][..], "nearest"),
        (&["kmeans", table, "-k", "20", "--bits", "24"], "nearest"),
        (&["kmeans", table, "-k", "3", "--bits", "32"], "nearest"),
        (&["pca", table], "gram"),
        (&["matmul", table, table], "linear"),
        (&["histogram", table], "counts"),
    ] {
        let mut engine = Interpreted::default();
        let mut round = engine.start(&Vec::from_iter(words.iter().map(|&it| it.to_owned()))).round;
        let program = Program::interpreted(&engine.jobs[round.job]);
        assert_eq!(program.idiom(&(round.table)(0).unwrap()), Some(idiom), "{words:?}");
    }
}
