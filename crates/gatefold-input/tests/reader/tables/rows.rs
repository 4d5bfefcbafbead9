//! Which lines are rows: none vanishes, and no header counts as one.

use super::{format, read, refused, shown, with_flags};
use crate::chunks;

const FIELDS: &str = "city:Text12 units:u8";

#[test]
fn a_row_above_the_header_is_never_dropped() {
    for file in ["Oslo,1\ncity,units\nRome,2\n", "Oslo,1\n\ncity,units\nRome,2\n"] {
        refused(read(FIELDS, file, ""), "line 1: the row `Oslo`, `1` could be data");
        assert_eq!(read(FIELDS, file, "--drop-lines 1"), "Rome,2");
    }
    for file in ["a,\ncity,units\nb,\n", "a,\ncity,units\na,1\n", "a,b\n\ncity,land\nc,d\n"] {
        refused(read("city:Text4", file, ""), "line 1: the row `a`");
    }
    refused(read(FIELDS, "a\nb,2\na,3\n", ""), "line 1");
    refused(read(FIELDS, "city,2024\na,3000\nb,2\n", ""), "if this row is the header");
    let by_number = "--column city=0";
    assert_eq!(read("city:Text4", "a 1\nb 2\nc d\ne 3\nf 4\n", by_number), "a|b|c|e|f");
    assert_eq!(read("city:Text4", "a,1\nb,\nc,x,\ne,3\nf,4\n", by_number), "a|b|c|e|f");
    assert_eq!(read("city:Text4", "a,unknown\nb,2\nc,3\n", by_number), "a|b|c");
    refused(read("city:Text4", "X,a\n1,b\n2,c\n", by_number), "`--header yes` or `--header no`");
    assert_eq!(read("city:Text4", "X,a\n1,b\n2,c\n", "--column city=0 --header no"), "X|1|2");
    assert_eq!(read("city:Text4", "X,a\n1,b\n2,c\n", "--column city=0 --header yes"), "1|2");
}

#[test]
fn a_second_row_of_headings_is_no_data() {
    let file = "city,area,height\nname,km2,m\nOslo,454,23\nRome,1285,21\n";
    refused(read("city:Text4", file, ""), "line 2: the row `name`, `km2`, `m` has words where");
    assert_eq!(read("city:Text4", file, "--drop-lines 2"), "Oslo|Rome");
    let joined = "a,1,2\nb,3,5\ntown,x,y\nc,1,1\nd,2,7\ne,3,3\n";
    refused(read("city:Text4", joined, "--column city=0"), "line 3: the row `town`");
}

#[test]
fn a_row_may_start_with_a_hash() {
    assert_eq!(read(FIELDS, "city,units\n# of cats,5\n# a remark\n#1,2\n", ""), "# of cats,5|#1,2");
    for file in ["# of cats,5\nOslo,1\n", "# a remark\ncity,units\n# of cats,5\nOslo,1\n"] {
        refused(read(FIELDS, file, ""), "`--comments skip` or `--comments data`");
        assert_eq!(read(FIELDS, file, "--comments skip"), "Oslo,1");
        assert_eq!(read(FIELDS, file, "--comments data"), "# of cats,5|Oslo,1");
    }
    refused(read(FIELDS, "city units\na 1\n# 5\n", ""), "line 3: the line could be a comment");
    assert_eq!(read("x:u8 y:u8", "# 7 7\n1 2\n# 7\n3 4\n", ""), "1,2|3,4");
}

#[test]
fn a_repeated_header_is_skipped_or_refused() {
    for header in ["city,units", "\u{feff}\"city\",\"units\"", "City, Units", "city,units,"] {
        assert_eq!(read("city:Text4", format!("city,units\na,1\n{header}\nb,2\n"), ""), "a|b");
    }
    assert_eq!(read("city:Text4", "city,units\na,1\ncity,5\n", ""), "a|city");
    for header in ["units,city", "city,amount"] {
        let file = format!("city,units\na,1\na,5\n{header}\n2,9\n7,3\n");
        refused(read("city:Text4", file, ""), "line 4: the row");
    }
    let words = "city,land\na,b\ncity,land\n";
    refused(read("city:Text4", words, ""), "line 3: the row repeats the header");
    assert_eq!(read("city:Text4", words, "--repeated-headers skip"), "a");
    assert_eq!(read("city:Text4", words, "--repeated-headers data"), "a|city");
}

#[test]
fn a_row_of_missing_values_is_a_row_where_it_can_be_one() {
    assert_eq!(read("a:u8? b:u8?", "a,b\n1,2\n,\n\n\"\",\n", ""), "1,2|None,None|None,None");
    for end in ["\n", "\r\n", "\r"] {
        let file = "a\n\nx\n\"\"\n\n \ny\n\n\n".replace('\n', end);
        assert_eq!(read("a:Text1?", &file, ""), "None|x|None|None|None|y");
        assert_eq!(read("a:Text1?", &file, "--drop-lines 2-3,5"), "None|None|y");
        assert_eq!(read("a:Text1", &file, ""), "x|y");
    }
    assert_eq!(read("a:u8?", "\n\n1\n\n2\n", ""), "1|None|2");
}

#[test]
fn names_that_r_gives_its_rows_are_passed_over() {
    for file in [
        "city\tunits\ngeneA\tRome\t84\ngeneB\tRome\t70\n",
        "city\tunits\n4\tRome\t84\n9\tRome\t70\n",
        "city,units\ngeneA,Rome,84\ngeneB,Rome,70\n",
        "\"city\" \"units\"\n\"gene A\" \"Rome\" 84\n\"gene B\" \"Rome\" 70\n",
    ] {
        assert_eq!(read(FIELDS, file, ""), "Rome,84|Rome,70", "{file:?}");
    }
    for file in [
        "city,units\nOslo,1,5\nRome,2,5\n",
        "city\tunits\nOslo\t1\t5\nRome\t2\t5\n",
        "city,units\nRome, NY,84\nRome2, GA,70\n",
        "city units\nNew York 5\nSan Jose 3\n",
    ] {
        refused(read(FIELDS, file, ""), "line 2: the row has 3 fields");
    }
}

#[test]
fn a_part_without_a_header_must_have_the_order_of_those_with_one() {
    let read = |files: &[&[u8]]| {
        chunks(files, &format("a:u8 b:u8"), with_flags(""))
            .map(|rows| shown(&rows.concat(), "a:u8 b:u8"))
    };
    assert_eq!(read(&[b"a,b\n1,2\n", b"3,4\n"]).unwrap(), "1,2|3,4");
    assert!(read(&[b"b,a\n1,2\n", b"3,4\n"]).unwrap_err().contains("1 has no header"));
}
