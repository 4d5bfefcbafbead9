//! Quotes in CSV and in TSV.

use super::{read, refused};

const FIELDS: &str = "name:Text24 size:u8";

/// More rows than a file's head has, which settles its dialect.
fn filler(delimiter: char) -> String {
    format!("x{delimiter}1{delimiter}{}\n", "y".repeat(2000)).repeat(600)
}

/// The rows after the filler, read at one size of chunk.
fn read_late(file: &str) -> String {
    let read = crate::chunks(&[file.as_bytes()], &super::format(FIELDS), Default::default());
    read.map_or_else(
        |error| format!("error: {error}"),
        |rows| super::shown(&rows.concat(), FIELDS).replace("x,1|", ""),
    )
}

#[test]
fn a_quote_that_opens_a_field_must_end_it() {
    let stray = "name,size,note\na,1,\"big order\nb,2,ok\nc,3,\"fine\"\n";
    refused(read(FIELDS, stray, ""), "line 2: a quote opens a field but does not end it");
    assert_eq!(read(FIELDS, stray, "--quotes none"), "a,1|b,2|c,3");
    refused(read(FIELDS, "name,size\n\"a\" b,1\n", ""), "line 2: a quote opens");
    refused(read(FIELDS, "\"a\" b,1\nc,2\n", ""), "line 1: a quote opens");
    assert_eq!(read(FIELDS, "name,size\n5\" nail,1\n \"a\" ,2\n", ""), "5\" nail,1|a,2");
    assert_eq!(read(FIELDS, "\"Sales\" report\nname,size\na,1\n", ""), "a,1");
}

#[test]
fn two_stray_quotes_do_not_hide_the_rows_between_them() {
    let paired = "name,size,note\na,1,\"big\nb,2,ok\nc,3,12\"\nd,4,\n";
    refused(read(FIELDS, paired, ""), "line 2: a quoted field runs on over lines");
    assert_eq!(read(FIELDS, paired, "--quotes none"), "a,1|b,2|c,3|d,4");
    assert_eq!(read(FIELDS, paired, "--quotes doubled"), "a,1|d,4");
    let prose = "name,size,note\na,1,\"Dear Ann,\n\nyes, 2, or 3\"\nb,2,\"x\ny, 7, z\"\n";
    assert_eq!(read(FIELDS, prose, ""), "a,1|b,2");
}

#[test]
fn backslashes_escape_where_nothing_else_explains_the_quotes() {
    let spark = "name,size\n\"The \\\"Big\\\" A\",1\n\"C:\\\\a,\\\\\",2\nb\\\\c,3\n";
    assert_eq!(read(FIELDS, spark, ""), "The \"Big\" A,1|C:\\a,\\,2|b\\\\c,3");
    assert_eq!(read(FIELDS, "name,size\n\"9\\\"\",1\n", ""), "9\",1");
    assert_eq!(read(FIELDS, "name,size\n\"C:\\a,\\\",1\n", ""), "C:\\a,\\,1");
    let late = format!("name,size,note\n{}\"a \\\"b\\\" c\",2,\n", filler(','));
    refused(read_late(&late), "`--quotes backslash`");
}

#[test]
fn a_quote_in_tsv_never_takes_a_line_or_a_field() {
    let rows = "\"Blue Hour\t1\t\nb\t2\t\"open\nThe Long 12\"\t3\t\n\"c\t4\td\"\n";
    let expected = "\"Blue Hour,1|b,2|The Long 12\",3|\"c,4";
    assert_eq!(read(FIELDS, format!("name\tsize\tnote\n{rows}"), ""), expected);
    assert_eq!(read_late(&format!("name\tsize\tnote\n{}{rows}", filler('\t'))), expected);
    assert_eq!(read(FIELDS, "name\tsize\n\"a\"\t1\n\"b\" c\t2\n", ""), "\"a\",1|\"b\" c,2");
}

#[test]
fn tsv_that_is_quoted_as_csv_is_read_so() {
    let rows = "\"a\nb\"\t1\t\n\"c\td\"\t2\t\"x\n\ny\"\n\"\"\"e\"\t3\t\n";
    let expected = "a\nb,1|c\td,2|\"e,3";
    assert_eq!(read(FIELDS, format!("name\tsize\tnote\n{rows}"), ""), expected);
    assert_eq!(read_late(&format!("name\tsize\tnote\n{}{rows}", filler('\t'))), expected);
}

#[test]
fn quoted_tabs_in_every_row_make_no_column() {
    assert_eq!(read(FIELDS, "name\tsize\n\"a\tb\"\t5\n\"c\td\"\t7\n", ""), "a\tb,5|c\td,7");
}

#[test]
fn quotes_keep_a_text_as_it_is_unless_everything_has_them() {
    let read = |file| read("name:Text4? size:u8", file, "");
    assert_eq!(
        read("name,size\n\" a\",1\n\"NA\",5\nNA,2\n\"\",9\n,3\n"),
        " a,1|NA,5|None,2|,9|None,3"
    );
    assert_eq!(
        read("\"name\",\"size\"\n\" a\",1\n\"NA\",5\nNA,2\n\"\",9\n"),
        "a,1|NA,5|None,2|None,9"
    );
    assert_eq!(read("\"name\",\"size\"\n\" a\",\"1\"\n\"NA\",\"5\"\n"), "a,1|None,5");
}

#[test]
fn the_guard_against_formulas_is_no_part_of_a_text() {
    let file = "name,size\n'=a,1\n''+,5\n'tis,2\n'-',9\n\"'-'\",3\n";
    assert_eq!(read(FIELDS, file, ""), "=a,1|'+,5|'tis,2|'-',9|-',3");
    assert_eq!(read(FIELDS, "name\tsize\n'=a\t1\n", ""), "'=a,1");
}
