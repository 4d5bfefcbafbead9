//! Tables as the stock jobs read them.

use gatefold_input::{Numbers, Options, Selection};
use npyz::Order;
use parquet::basic::Compression;

use super::npy::array;
use super::parquet::table;
use super::{refused, with_flags};
use crate::{at_every_size, folder_of};

/// The headings, the rows, and the places of any skipped ones.
pub(super) fn read(files: &[&[u8]], selection: &Selection, flags: &str) -> String {
    let folder = folder_of(files);
    at_every_size(&with_flags(flags), |options| {
        let options = Options { threads: 1 + options.chunk_bytes % 3, ..options };
        let mut rows = String::new();
        let read = Numbers::read(&[folder.path().to_owned()], selection, &options, &mut |row| {
            rows += &format!(" {:?}", row.iter().map(|number| number.to_f64()).collect::<Vec<_>>());
            Ok(())
        });
        match read {
            Ok(read) if read.skipped.is_empty() => format!("{}{rows}", read.names.join(",")),
            Ok(read) => format!("{}{rows} skipped {:?}", read.names.join(","), read.skipped),
            Err(error) => format!("error: {error}"),
        }
    })
}

fn numeric(file: impl AsRef<[u8]>) -> String {
    read(&[file.as_ref()], &Selection::default(), "")
}

const ROWS: &str = "[1.5, 2.0] [3.25, -4.0]";

#[test]
fn the_numeric_columns_are_found_in_any_dress() {
    for file in [
        "x,name,y\n1.5,a,2\n3.25,b,-4\n",
        "x;y;day\r\n1,5;2;05.03.2024\r\n3,25;-4;06.03.2024\r\n",
        "x,y\n\"1,5\",2\n\"3,25\",-4\n",
        "x y\n1,5 2\n3,25 -4\n",
        "Results, final\n\nx,y,\n1.5,2,\n3.25,-4,\n",
        "Results,\n,\nx,y\n1.5,2\n3.25,-4\n",
        "Source:,a lab\nRows:,2\n\nx,y,ok\n1.5,2,good\n3.25,-4,bad\n",
        "Source:,a lab\n\nx,y\n1.5,2\n3.25,-4\n",
        "Place,Place,Kind\nx,y,name\n1.5,2,a\n3.25,-4,b\n",
        "The results of 5 March\n  x     y\n  1.5   2\n  3.25 -4\n",
        "# made by a script\n# x y\n1.5e+00 2e+00\n3.25e+00 -4e+00\n",
        ",x,y\n0,1.5,2\n1,3.25,-4\n",
        "{\"x\": 1.5, \"y\": 2, \"name\": \"a\"}\n{\"y\": -4, \"x\": 3.25}\n",
    ] {
        assert_eq!(numeric(file), format!("x,y {ROWS}"), "{file:?}");
    }
    let columns = "required float x; required binary name; required int32 y; required int32 __index_level_0__;";
    let file =
        table(columns, &[&["1.5", "a", "2", "0"], &["3.25", "b", "-4", "1"]], Compression::SNAPPY);
    assert_eq!(numeric(file), format!("x,y {ROWS}"));
    assert_eq!(numeric("x\n1,5\n2\n3,25\n"), "x [1.5] [2.0] [3.25]");
    assert_eq!(numeric("land,2023,2024\na,1.5,2\nb,3.25,-4\n"), format!("2023,2024 {ROWS}"));
    refused(numeric("x,y\nmm,kg\n1.5,2\n3.25,-4\n"), "line 2: the row `mm`, `kg` has words where");
}

#[test]
fn without_a_header_every_row_is_data() {
    for file in [
        "1.5,2,setosa\n3.25,-4,virginica\n",
        "1,5;2\n3,25;-4",
        "Points\n1.5\t2\n3.25\t-4",
        ",0,1\n0,1.5,2\n1,3.25,-4",
    ] {
        assert_eq!(numeric(file), format!("0,1 {ROWS}"), "{file:?}");
    }
    assert_eq!(
        numeric(array("'<f8'", &[2, 2], Order::C, &[1.5, 2.0, 3.25, -4.0])),
        format!("0,1 {ROWS}")
    );
    assert_eq!(numeric("0,1,2\n3,4,5\n"), "0,1,2 [0.0, 1.0, 2.0] [3.0, 4.0, 5.0]");
    for file in ["0,1,2\n3,7,5\n", "id,400,410\na,0.25,0.5\nb,0.75,1\n", "s,1,2,3\na,9,4,6\n"] {
        refused(numeric(file), "could be the header or data; give `--header yes` or `--header no`");
    }
    refused(numeric("probe,400,410\nA1,512,230\nB2,300,122\n"), "could be the header or data");
    assert_eq!(numeric("\"7\",\"3\"\n1.5,2\n3.25,-4\n"), format!("7,3 {ROWS}"));
    assert!(numeric("1,2,3\n4,0,6\n2,2,9\n").starts_with("0,1,2 [1.0, 2.0, 3.0]"));
    refused(numeric("0,1\n2,3\n4,5\n"), "could be the header or data");
    refused(numeric("Ann,1850,2100\nBob,1500,2700\n"), "could be the header or data");
    let with_header =
        read(&[b"s,400,410\na,1.5,2\nb,3.25,-4\n"], &Selection::default(), "--header yes");
    assert_eq!(with_header, format!("400,410 {ROWS}"));
    assert_eq!(numeric("0,1,2\n3.0,4.0,5.0\n"), "0,1,2 [3.0, 4.0, 5.0]");
    refused(numeric("x y\n0 1.5 2\n1 3 4\n"), "line 1");
    refused(numeric("1,oops,3\n4,5,6\n7,8,9\n"), "line 1: `1`, `oops`, `3` could be the header");
}

#[test]
fn later_files_give_the_first_ones_columns() {
    let read = |second: &[u8]| read(&[b"x,y\n1.5,2\n", b"", second], &Selection::default(), "");
    for second in [&b"z;Y;X\na;-4;3,25"[..], b"3.25,-4", b"{\"y\": -4, \"x\": 3.25}"] {
        assert_eq!(read(second), format!("x,y {ROWS}"));
    }
    refused(read(b"x,z\n1,2"), "2, line 1: there is no column `y`");
    refused(read(b"x,y,z\n1,2,3"), "2, line 1: `z` is not among the first input's numeric columns");
}

/// A table of 24 rows with this first column, and then `u` and `v`.
fn beside(heading: &str, cell: impl Fn(usize) -> String) -> String {
    let rows = (0..24).map(|row| format!("{},{}.5,{}\n", cell(row), row % 5, row % 3));
    format!("{heading},u,v\n{}", rows.collect::<String>())
}

#[test]
fn a_column_in_doubt_is_neither_taken_nor_dropped() {
    let repeating = |row: usize| (row % 4 + 7).to_string();
    for heading in ["id", "customer_id", "PassengerId", "ZIP", "Order No.", "Unnamed: 0.1"] {
        refused(numeric(beside(heading, repeating)), "looks like an identifier");
    }
    let doubts: [(&dyn Fn(usize) -> String, &str); 8] = [
        (&|row| (1001 + row).to_string(), "count the rows"),
        (&|row| (row * 7 % 24).to_string(), "count the rows"),
        (&|row| (row * row + 3).to_string(), "count the rows"),
        (&|row| format!("0{}", 2100 + row % 2), "leading zeros"),
        (&|row| (row % 2 == 0).to_string(), "truth values"),
        (&|row| if row < 20 { "low".to_owned() } else { "3".to_owned() }, "numbers and text"),
        (&|row| format!("{row} kg"), "text attached"),
        (&|_| "NA".to_owned(), "no value"),
    ];
    for (cell, sign) in doubts {
        let said = numeric(beside("customer", cell));
        refused(said.clone(), sign);
        refused(said, "with `--columns` (plainly numeric: `u`, `v`)");
    }
    refused(numeric(beside("", |row| format!("{row}.5"))), "no name of its own");
    refused(numeric(r#"{"u": 1.5, "v": [[1], [2]]}"#), "holds values that cannot be read");
    let fit = Selection { target: Some("v".to_owned()), ..Selection::default() };
    let text = beside("colour", |_| "red".to_owned());
    refused(read(&[text.as_bytes()], &fit, ""), "`colour` is not numeric");
}

#[test]
fn measurements_are_not_taken_for_identifiers() {
    let counting = |row: usize| (row + 1).to_string();
    for heading in ["x", "x1", "Year", "time_s"] {
        assert!(numeric(beside(heading, counting)).starts_with(&format!("{heading},u,v [")));
    }
    for heading in ["citric acid", "humid", "refractive index", "number of rooms"] {
        let said = numeric(beside(heading, |row| (row % 4).to_string()));
        assert!(said.starts_with(&format!("{heading},u,v [")), "{said}");
    }
    assert!(numeric(beside("Unnamed: 0", counting)).starts_with("u,v ["));
    assert_eq!(numeric("id\n1\n2\n"), "id [1.0] [2.0]");
}

#[test]
fn an_array_is_checked_only_in_the_columns_taken() {
    let file = array(
        "'<f8'",
        &[3, 3],
        Order::C,
        &[2.0, f64::INFINITY, 1.5, 7.0, 0.0, f64::NAN, -4.0, 0.0, 3.25],
    );
    let selection = Selection { names: vec!["2".into(), "0".into()], ..Selection::default() };
    assert_eq!(read(&[&file], &selection, "--missing skip"), format!("2,0 {ROWS} skipped [1]"));
    refused(numeric(&file), "`inf` is not a finite number");
}

#[test]
fn rows_are_skipped_only_where_their_numbers_mean_nothing() {
    let file: &[u8] = b"x,y\nNA,1\n1.5,2\n,7\n3.25,-4\n1,\n";
    let skipping = |selection| read(&[file], &selection, "--missing skip");
    assert_eq!(skipping(Selection::default()), format!("x,y {ROWS} skipped [0, 1, 2]"));
    assert_eq!(numeric("x,y\n1.5,2\n,\n3.25,-4\n"), format!("x,y {ROWS} skipped [1]"));
    refused(numeric(file), "line 2, column `x`: the value is missing (`NA`); drop such rows with");
    refused(skipping(Selection { matrix: true, ..Selection::default() }), "none can be skipped");
    refused(skipping(Selection::like(&["x".to_owned()])), "none can be skipped");
}
