//! Workbooks. A sheet is written as in `"name";"size"|"a";7`, with a bar between its rows.
//!
//! A bare cell is a number, `@45000.5` a date, `~1.5` a duration, and `#REF!` an error. `=7` is a formula
//! that was saved with its value, and `=` one without.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::headers::lookup;
use super::{read, refused};

#[derive(Default)]
struct Workbook<'a> {
    /// Each one's name and cells. A name that starts with a dot is that of a hidden sheet.
    sheets: &'a [(&'a str, &'a str)],
    /// The XML of the workbook's settings, and of what follows each sheet's cells.
    settings: &'a str,
    after_cells: &'a str,
}

fn cell(place: String, cell: &str) -> String {
    let (formula, cell) = cell.strip_prefix('=').map_or(("", cell), |it| ("<f>X()</f>", it));
    let (attribute, value) = match cell.split_at_checked(1) {
        Some(("\"", text)) => (r#"t="str""#, text.strip_suffix('"').unwrap()),
        Some(("@", days)) => (r#"s="1""#, days),
        Some(("~", days)) => (r#"s="2""#, days),
        Some(("#", _)) => (r#"t="e""#, cell),
        Some(("t" | "f", _)) => (r#"t="b""#, cell),
        _ => ("", cell),
    };
    format!(r#"<c r="{place}" {attribute}>{formula}<v>{value}</v></c>"#)
}

fn rows(sheet: &str) -> String {
    let row = |(number, row): (u32, &str)| {
        let cells = ('A'..).zip(row.split(';')).map(|(at, it)| cell(format!("{at}{number}"), it));
        format!(r#"<row r="{number}">{}</row>"#, String::from_iter(cells))
    };
    (1..).zip(sheet.split('|')).map(row).collect()
}

impl Workbook<'_> {
    fn bytes(&self) -> Vec<u8> {
        const TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let mut add = |name: &str, xml: &str| {
            archive.start_file(name, SimpleFileOptions::default()).unwrap();
            archive.write_all(xml.as_bytes()).unwrap();
        };
        let link = |id: usize, kind: &str, target: &str| {
            format!(r#"<Relationship Id="r{id}" Type="{TYPES}/{kind}" Target="{target}"/>"#)
        };
        let root = link(0, "officeDocument", "xl/workbook.xml");
        add("_rels/.rels", &format!("<Relationships>{root}</Relationships>"));
        let (mut list, mut links) = (String::new(), String::new());
        for (id, (name, cells)) in self.sheets.iter().enumerate() {
            let state = if name.starts_with('.') { "hidden" } else { "visible" };
            list += &format!(r#"<sheet name="{name}" state="{state}" r:id="r{id}"/>"#);
            links += &link(id, "worksheet", &format!("worksheets/{id}.xml"));
            let (rows, rest) = (rows(cells), self.after_cells);
            let sheet = format!("<worksheet><sheetData>{rows}</sheetData>{rest}</worksheet>");
            add(&format!("xl/worksheets/{id}.xml"), &sheet);
        }
        let settings = self.settings;
        add("xl/workbook.xml", &format!("<workbook>{settings}<sheets>{list}</sheets></workbook>"));
        add("xl/_rels/workbook.xml.rels", &format!("<Relationships>{links}</Relationships>"));
        let formats = r#"<xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="46"/>"#;
        add("xl/styles.xml", &format!("<styleSheet><cellXfs>{formats}</cellXfs></styleSheet>"));
        archive.finish().unwrap().into_inner()
    }
}

fn book(sheets: &[(&str, &str)]) -> Vec<u8> {
    Workbook { sheets, ..Workbook::default() }.bytes()
}

fn sheet(cells: &str) -> Vec<u8> {
    book(&[("Sales", cells)])
}

/// Reads these cells, which have bars between them, as a column of this type.
fn column(ty: &str, cells: &str, flags: &str) -> String {
    let rows = String::from_iter(cells.split('|').map(|cell| format!("|{cell};\"z\"")));
    read(&format!("x:{ty}"), sheet(&format!("\"x\";\"y\"{rows}")), flags)
}

#[test]
fn a_table_may_lie_anywhere_below_titles_and_have_gaps() {
    let cells = r#"|;"Sales in 2024"||;"Region";"Unit
Price"|;"North ";1.5||;"a,"b"
c";-2|||"#;
    let found = read("region:Text8 unit_price:Decimal2", sheet(cells), "");
    assert_eq!(found, "North,150|a,\"b\"\nc,-200");
    assert_eq!(read("a:u8 b:u8", sheet("|;;1;2|;;3;4"), ""), "1,2|3,4");
    assert_eq!(read("a:u8?", sheet(r#""a"|1||3||"#), ""), "1|None|3");
    assert_eq!(read("a:u8", sheet(""), ""), "");
}

#[test]
fn a_line_is_a_row_of_the_sheet() {
    let file = sheet("|\"n\";\"note\"|1;\"a\nb\nc\"|300;\"d\"|2;\"e\"");
    refused(read("n:u8", &file, ""), "sheet `Sales`, line 4, column `n`: `300` does not fit");
    assert_eq!(read("n:u8", &file, "--drop-lines 4"), "1|2");
    assert_eq!(read("n:u8", sheet(r#""n"|1|300|2"#), "--drop-lines 3"), "1|2");
}

#[test]
fn a_number_has_the_digits_that_a_spreadsheet_shows() {
    assert_eq!(column("Decimal2", "=0.30000000000000004|1.1000000000000001|-7", ""), "30|110|-700");
    assert_eq!(column("u64", "9007199254740991|1e18", ""), "9007199254740991|1000000000000000000");
    refused(column("u64", "1234567890123456789", ""), "store it as text");
    assert_eq!(column("Text8", "501|0.25|true", ""), "501|0.25|true");
    assert_eq!(column("bool", "true|false|\"yes\"", ""), "1|0|1");
}

#[test]
fn a_float_has_all_the_digits_that_are_stored() {
    let file = sheet(r#""x";"cost"|=0.30000000000000004;=0.30000000000000004"#);
    assert_eq!(read("x:f64 cost:Decimal1", file, ""), format!("{},3", (0.1f64 + 0.2).to_bits()));
}

#[test]
fn only_a_number_in_text_has_a_decimal_mark() {
    for flags in ["", "--decimal-mark comma"] {
        assert_eq!(column("Decimal3", r#"1.234|"12,5"|"1.000,5""#, flags), "1234|12500|1000500");
    }
    refused(column("Decimal3", r#"1.5|"1,234""#, ""), "--decimal-mark");
}

#[test]
fn dates_count_from_the_workbooks_epoch() {
    let days = "@45356|@45356.604166666664|@45356.99999999999|\"2024-03-05\"";
    assert_eq!(column("Timestamp", days, ""), "1709596800|1709649000|1709683200|1709596800");
    let found = column("Text24", "@45356|@45356.5|@0.75|~1.5", "");
    assert_eq!(found, "2024-03-05|2024-03-05T12:00:00Z|18:00:00|36:00:00");
    let (sheets, settings) = (&[("S", "\"t\"|@43894")], r#"<workbookPr date1904="1"/>"#);
    let file = Workbook { sheets, settings, ..Workbook::default() }.bytes();
    assert_eq!(read("t:Timestamp", file, ""), "1709596800");
    refused(column("Timestamp", "45356", ""), "should be formatted as dates");
    refused(column("Timestamp", "@0.75", ""), "`18:00:00` is not a time");
    refused(column("u32", "@45356", ""), "make the field `Timestamp`");
}

#[test]
fn an_error_is_refused_where_it_is_used() {
    for ty in ["u8", "u8?", "Text8", "Text8?", "bool", "Timestamp"] {
        refused(column(ty, "=#DIV/0!", "--missing skip"), "has the error `#DIV/0!`");
    }
    assert_eq!(column("Text8?", r##"=#N/A|=""|"#REF!""##, ""), "None|None|#REF!");
    assert_eq!(read("b:u8", sheet(r#""a";"b"|#REF!;1|2;5"#), ""), "1|5");
}

#[test]
fn a_formula_must_have_been_calculated() {
    refused(column("u8?", "1|=", ""), "line 3, column `x`: the formula has never been calculated");
    let sheets = &[("S", r#""a";"b";"c"|=0;=0;0|=0;=4;0"#)];
    assert_eq!(read("a:u8", book(sheets), ""), "0|0");
    let settings = r#"<calcPr calcId="124519" fullCalcOnLoad="1"/>"#;
    let file = Workbook { sheets, settings, ..Workbook::default() }.bytes();
    refused(read("a:u8", &file, ""), "never been calculated");
    assert_eq!(read("b:u8 c:u8", &file, ""), "0,0|4,0");
}

#[test]
fn a_merged_label_holds_for_its_rows_but_a_merged_number_is_refused() {
    let sheets = &[("S", r#""k";"n";"fee"|"a";1;9|;20;|;5;"#)];
    let after_cells =
        r#"<mergeCells><mergeCell ref="A2:A3"/><mergeCell ref="C2:C4"/></mergeCells>"#;
    let file = Workbook { sheets, after_cells, ..Workbook::default() }.bytes();
    assert_eq!(read("k:Text1? n:u8", &file, ""), "a,1|a,20|None,5");
    refused(read("fee:u8?", &file, ""), "line 3, column `fee`: the cell is merged");
}

#[test]
fn a_row_of_totals_is_refused() {
    let file = sheet(r#""k";"n"|"a";10.1|"b";20.2|"c";5|"Total";=35.299999999999997"#);
    refused(read("n:Decimal1", &file, ""), "`--drop-lines 5`");
    assert_eq!(read("n:Decimal1", &file, "--drop-label Total"), "101|202|50");
}

#[test]
fn the_sheet_is_the_only_one_that_can_be_meant() {
    let (orders, cities) = (r#""id";"day";"price"|1;2;7"#, r#""id";"city"|1;"Oslo""#);
    let sheets = [("Notes", "\"Hello\""), ("Jan", orders), ("Cities", cities), (".Old", orders)];
    let file = book(&sheets);
    assert_eq!(read("id:u8 price:u8", &file, ""), "1,7");
    assert_eq!(read("id:u8 city:Text4", &file, ""), "1,Oslo");
    refused(read("id:u8", &file, ""), "each of the sheets `Jan`, `Cities` could be meant");
    refused(
        read("size:u8", &file, ""),
        "`Notes`, `Jan`, `Cities` is meant; choose one with `--sheet",
    );
    assert_eq!(read("id:u8", &file, "--sheet cities"), "1");
    assert_eq!(read("price:u8", &file, "--sheet .Old"), "7");
    refused(read("id:u8", &file, "--sheet Feb"), "no sheet `Feb`; the sheets are `Notes`, `Jan`");
    assert_eq!(read("a:u8 b:u8", book(&[("Empty", ""), ("Data", "1;2")]), ""), "1,2");

    let misspelt = book(&[("Jan", orders), ("Feb", r#""id";"day";"prize"|1;2;9"#)]);
    let continued = book(&[("Jan", orders), ("Feb", "1;2;9|2;2;8")]);
    for file in [misspelt, continued] {
        refused(read("price:u8", file, ""), "each of the sheets `Jan`, `Feb`");
    }
}

#[test]
fn a_lookup_table_has_a_sheet_of_its_own() {
    let file = book(&[("Sales", r#""store";"n"|1;7"#), ("Stores", r#""store";"city"|1;"A""#)]);
    assert_eq!(lookup("key:u8 city:Text1", &file, "--sheet Sales"), "[1, 65]");
    refused(lookup("key:u8 value:Text1", &file, "--sheet Sales"), "`--table-sheet NAME`");
    assert_eq!(lookup("key:u8 value:Text1", &file, "--table-sheet Stores"), "[1, 65]");
    refused(lookup("value:u8", sheet(r#""value";"b"|1;1||2;2"#), ""), "line 3");
}

#[test]
fn a_damaged_workbook_is_an_error() {
    for start in
        [&b"PK\x03\x04\x14\0\0\0[Content_Types].xml"[..], b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"]
    {
        refused(read("a:u8", start, ""), "cannot be read as an Excel workbook");
    }
    let file = sheet(r#""a"|1|2"#);
    for length in (40..file.len()).step_by(61) {
        refused(read("a:u8", &file[..length], ""), "cannot be read as an Excel workbook");
    }
}
