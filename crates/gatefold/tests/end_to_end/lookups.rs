//! Jobs with several lookup tables, and with capacities that are left to the files.

use crate::Folder;
use crate::sealed::{EXEC, OPEN};

const JOB: &str = "use gatefold_job::*;
pub struct Sale { pub store: u16, pub units: u32 }
pub fn map(sale: Sale, stores: &Map<u16, u8>, weights: &Table<u32>, out: &mut Emit<u8, u32>) {
    if let Some(zone) = stores.get(sale.store) {
        out.emit(zone, sale.units * weights[zone as usize]);
    }
}
pub fn reduce(a: u32, b: u32) -> u32 { a + b }";

const TABLES: &str = "--table weights=w.csv --table stores=s.csv";
const TOTALS: &str = "key\tvalue\n0\t50\n2\t3000\n";

const FILES: [(&str, &str); 4] = [
    ("job.rs", JOB),
    ("in.csv", "store,units\n7,1\n300,5\n7,2\n9,1000\n"),
    ("s.csv", "key,value\n7,2\n300,0\n"),
    ("w.csv", "value\n10\n100\n1000\n"),
];

/// A table of stores that has so many rows, with the same totals.
fn more_stores(rows: u16) -> String {
    FILES[2].1.to_owned() + &String::from_iter((2..rows).map(|it| format!("{},1\n", 1000 + it)))
}

#[test]
fn several_tables_serve_every_back_end_sealed_or_not() {
    let folder = Folder::with_device(&FILES);
    folder.prints_everywhere(&format!("job.rs in.csv {TABLES}"), TOTALS);
    folder.prints(&format!("job.rs in.csv {TABLES} --scheme separate"), TOTALS);
    folder.seal(&format!("job.rs in.csv {TABLES}"));
    folder.gatefold(EXEC).ok();
    assert_eq!(folder.gatefold(OPEN).ok(), TOTALS);
}

#[test]
fn a_capacity_follows_the_file() {
    let folder = Folder::with(&FILES);
    folder.write("s.csv", more_stores(50_000));
    folder.prints(&format!("job.rs in.csv {TABLES} --interpret"), TOTALS);
    let on_chip = format!("run job.rs in.csv {TABLES} --on sim --device small.toml");
    folder.write("small.toml", "lut = 20000\nff = 40000\nbram36 = 12\ndsp = 40\n");
    folder.gatefold(&on_chip).fails(1, &["tables are too large for the device", "block RAMs"]);
    folder.write("s.csv", "key,value\n");
    folder.prints(&format!("job.rs in.csv {TABLES} --interpret"), "key\tvalue\n");
}

#[test]
fn only_the_cpu_takes_a_table_of_a_hundred_million_rows() {
    let folder = Folder::with_device(&FILES);
    folder.write("job.rs", JOB.replace("Table<u32>", "Table<u32, 100_000_000>"));
    folder.prints(&format!("job.rs in.csv {TABLES} --interpret"), TOTALS);
    let seal =
        format!("seal job.rs in.csv {TABLES} --to device/identity.pub --key job.key -o bundle");
    folder.gatefold(&seal).fails(1, &["too large for a bundle", "67108864 integers"]);
}

#[test]
fn hardware_takes_its_capacities_from_the_files_and_then_serves_any_that_fit() {
    let folder = Folder::with(&FILES);
    let checked = folder.gatefold("check job.rs").ok();
    assert!(checked.contains("table     `stores` has key: u16, value: u8\n"), "{checked}");
    assert!(
        checked.contains("none: hardware needs the capacity of the table `stores`"),
        "{checked}"
    );
    folder.gatefold("build job.rs -o out").fails(2, &["the table `stores`", "`--table`"]);

    folder.write("many.csv", more_stores(100));
    let sizes = "--table stores=many.csv --table weights=w.csv --lanes 1 --banks 1";
    folder.gatefold(&format!("build job.rs {sizes} --board pynq-z2 -o out")).ok();
    let on_project = format!("job.rs in.csv {TABLES} --on sim --project out");
    folder.prints(&on_project, TOTALS);
    folder.write("s.csv", more_stores(300));
    folder.gatefold(&format!("run {on_project}")).fails(1, &["s.csv", "more rows than the 115"]);
}

#[test]
fn each_table_needs_one_file() {
    let folder = Folder::with(&FILES);
    for (flags, said) in [
        ("", "give `--table stores=FILE --table weights=FILE`"),
        ("--table stores=s.csv", "give `--table weights=FILE`"),
        ("--table s.csv", "as in `--table stores=s.csv`"),
        ("--table store=s.csv", "no table `store` for `--table` to fill, only `stores`, `weights`"),
        ("--table stores=s.csv --table stores=w.csv", "fills `stores` twice"),
        ("--table stores=- --table weights=-", "standard input is named twice"),
        ("--column table.key=id", "`stores.key`, `stores.value`, `weights.value`"),
        ("--table-sheet shops=A", "the table `shops`, which the job lacks"),
    ] {
        folder.gatefold(&format!("run job.rs in.csv {flags}")).fails(2, &[said]);
    }
    folder.gatefold(&format!("run job.rs in.csv {TABLES} -o w.csv")).fails(2, &["w.csv"]);
}

#[test]
fn a_column_is_chosen_for_one_table() {
    let folder = Folder::with(&FILES);
    folder.write("s.csv", "zone,id,value\n2,7,1\n0,300,1\n");
    let run = format!("job.rs in.csv {TABLES} --interpret");
    folder.gatefold(&format!("run {run}")).fails(1, &["`--column stores.key=NAME`"]);
    folder.prints(&format!("{run} --column stores.key=id --column stores.value=zone"), TOTALS);
}

#[test]
fn a_path_may_hold_an_equals_sign() {
    let folder = Folder::with(&FILES);
    let only_stores =
        JOB.replace("weights: &Table<u32>, ", "").replace("weights[", "[10, 0, 1000][");
    folder.write("job.rs", only_stores);
    folder.write("year=2024/s.csv", FILES[2].1);
    for table in ["s.csv", "stores=s.csv", "year=2024/s.csv", "stores=year=2024/s.csv"] {
        folder.prints(&format!("job.rs in.csv --table {table} --interpret"), TOTALS);
    }
    folder.write("stores=s.csv", "");
    folder.gatefold("run job.rs in.csv --table stores=s.csv").fails(2, &["put `./` before"]);
}

#[test]
fn a_job_that_is_sized_by_its_file_keeps_its_options() {
    let job = "use gatefold_job::*;
        const N: u8 = 1;
        pub fn map(word: Word, known: &Map<Text<8>, ()>, out: &mut Emit<Word, u8>) {
            if known.contains(word.prefix()) { out.emit(word, N); }
        }
        pub fn reduce(a: u8, b: u8) -> u8 { a + b }";
    let folder = Folder::with(&[("job.rs", job), ("in.txt", "it's it"), ("t.csv", "key\nIT'S\n")]);
    let flags = "--table t.csv --ascii --word-chars ' -D N=7 --interpret";
    folder.prints(&format!("job.rs in.txt {flags}"), "key\tvalue\nIT'S\t7\n");
}

#[test]
fn the_library_names_tables_too() {
    let folder = Folder::with(&FILES);
    let source = gatefold::Source::text("job", JOB).named_table("stores", folder.path("s.csv"));
    let job = source.named_table("weights", folder.path("w.csv")).compile().unwrap();
    let rows = gatefold::Machine::cpu().run(&job, [folder.path("in.csv")]).unwrap();
    assert_eq!(rows.count(), 2);
}
