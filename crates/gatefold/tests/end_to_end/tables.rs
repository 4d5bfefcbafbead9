//! Jobs over rows.

use crate::DIAMONDS;
use crate::support::Folder;

const HEADER: &str = "key\tcount\ttotal\thighest\n";

fn diamonds(name: &str, table: &str) -> Folder {
    Folder::with(&[("diamonds.rs", DIAMONDS), (name, table)])
}

#[test]
fn columns_are_found_by_name_in_each_file() {
    let quoted = "\u{feff}price,note,\"cut\"\r\n5,\"a,\r\n\"\"b\"\"\",\"Very Good\"\r\n7,,Fair";
    let folder = diamonds("a.csv", quoted);
    folder.write("b.tsv", "cut\tprice\nFair\t4294967295\nsixteen bytes ..\t0\n");
    let rows = "Fair\t2\t4294967302\t4294967295\nVery Good\t1\t5\t5\nsixteen bytes ..\t1\t0\t0\n";
    for options in ["", "--split-size 16"] {
        let arguments = format!("diamonds.rs a.csv b.tsv {options}");
        folder.prints_everywhere(&arguments, &format!("{HEADER}{rows}"));
    }
}

#[test]
fn a_table_without_rows_gives_only_the_header() {
    diamonds("in.csv", "cut,price\n").prints_everywhere("diamonds.rs in.csv", HEADER);
}

#[test]
fn the_delimiter_and_constants_can_be_set() {
    let folder = diamonds("in.csv", "cut;price\nGood;499\nGood;500\nFair;1\n");
    let arguments = "diamonds.rs in.csv --delimiter ; -D MIN_PRICE=500";
    folder.prints(arguments, &format!("{HEADER}Good\t1\t500\t500\n"));
    folder.gatefold("run diamonds.rs in.csv -D MIN_PRIZE=1").fails(2, &["MIN_PRIZE", "MIN_PRICE"]);
    folder.gatefold("run diamonds.rs in.csv -D MIN_PRICE=1+").fails(2, &["not an expression"]);
}

#[test]
fn a_cell_that_does_not_fit_its_field_names_the_file_and_column() {
    let cases = [
        ("Good,4294967296", "price"),
        ("Good,-1", "price"),
        ("Good,1.5", "price"),
        ("Good,", "price"),
        ("seventeen bytes ..,1", "cut"),
    ];
    for (row, column) in cases {
        let folder = diamonds("in.csv", &format!("cut,price\nFair,1\n{row}\n"));
        folder.fails_everywhere("diamonds.rs in.csv", &["in.csv", column]);
    }
}

#[test]
fn a_missing_column_is_named() {
    let folder = diamonds("in.csv", "cut,cost\nFair,1\n");
    folder.fails_everywhere("diamonds.rs in.csv", &["in.csv", "price"]);
}

#[test]
fn a_field_can_take_another_column_and_skip_its_gaps() {
    let folder = diamonds("in.csv", "cut,cost\nFair,1\nGood,NA\n");
    let ran = folder.gatefold("run diamonds.rs in.csv --column price=cost --missing skip");
    assert!(ran.stderr.contains("note: skipped 1 row with a missing value in in.csv"), "{ran:?}");
    assert_eq!(ran.ok(), format!("{HEADER}Fair\t1\t1\t1\n"));
    folder.gatefold("run diamonds.rs in.csv --column prize=cost").fails(2, &["`cut`, `price`"]);
    folder
        .gatefold("run wordcount in.csv --missing skip")
        .fails(2, &["`--missing` is not an option"]);
}

#[test]
fn compound_keys_and_values_become_columns() {
    let job = "use gatefold_job::*;
        pub struct Row { pub n: i8 }
        #[derive(Clone, Copy)]
        pub struct Span { pub low: i8, pub high: i8 }
        #[derive(Clone, Copy)]
        pub struct Seen { pub span: Span, pub counts: [u64; 2] }
        pub fn map(row: Row, out: &mut Emit<(Option<i8>, bool), Seen>) {
            let span = Span { low: row.n, high: row.n };
            out.emit((row.n.checked_mul(100), row.n > 0), Seen { span, counts: [1, 2] });
        }
        pub fn reduce(a: Seen, b: Seen) -> Seen {
            let span = Span { low: a.span.low.min(b.span.low), high: a.span.high.max(b.span.high) };
            Seen { span, counts: [a.counts[0] + b.counts[0], a.counts[1] + b.counts[1]] }
        }";
    let folder = Folder::with(&[("job.rs", job), ("in.csv", "n\n1\n-1\n9\n2\n-5\n")]);
    let expected = "key_0,key_1,span_low,span_high,counts_0,counts_1\n\
        ,false,-5,-5,1,2\n,true,2,9,2,4\n-100,false,-1,-1,1,2\n100,true,1,1,1,2\n";
    folder.prints("job.rs in.csv --format csv", expected);
}

#[test]
fn rows_and_tables_hold_decimals_times_and_empty_cells() {
    let tariffs = "key,rate,since\nNO,0.125,1969-12-31\nPE,,2024-03-01 12:00\n";
    let parcels = "route,sent,worth\nhamburg-altona->no/x,1969-12-31,-0.20\nde->No,2024-02-29,10.04\n\
        de->no/free,2024-02-29,7\nde->no,,7\nde->pe,2024-03-01 11:59,7\nde->pe,2024-03-03,2.5\n\
        no,2024-03-03,7\n";
    let job = include_str!("jobs/tariffs.rs");
    let folder = Folder::with(&[("job.rs", job), ("in.csv", parcels), ("tariffs.csv", tariffs)]);
    let expected = "key_0,key_1,key_2,value\nNO,1969,3,-0.03\nNO,2024,4,1.26\nPE,2024,0,2.50\n";
    folder.prints_everywhere("job.rs in.csv --table tariffs.csv --format csv", expected);
    folder.lint("job.rs");
}
