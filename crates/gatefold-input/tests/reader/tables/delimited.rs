//! Delimiters, quotes, blanks and line ends.

use gatefold_input::{Format, Options};
use gatefold_ir::Type;

use super::{column, format, read, refused, with_flags};
use crate::{at_every_size, chunks, encoded_as, parts, with_origins};

const FIELDS: &str = "name:Text4 size:u8";

fn read_as(files: &[&[u8]], format: &Format, options: &Options) -> Result<Vec<u8>, String> {
    at_every_size(options, |options| Ok(chunks(files, format, options)?.concat()))
}

#[test]
fn dialects_give_the_same_rows() {
    for file in [
        "name,size\nab,1\nc,2",
        "\u{feff}\"name\",size\r\nab,1\r\n\r\nc,2\r\n\r\n",
        "\r\n\n Size ;x,y;NAME\n 1 ;1,5;ab\n+2;;\"c\"\n",
        "name\t\"a,b,c\n\"\tsize\rab\t5\" nail\t1\rc\t\"\"\"\n\"\t02\r",
        "Name,name,size,x,x\n\u{feff},ab,1,,\n\u{feff},c,2,,\n",
        "sep=;\r\nname;size;a,b,c\r\nab;1;,,\r\nc;2;,,",
        "name,size\nab,1\n# a remark\nc,2\n# the end",
        "\"name\" \"size\"\n\"1\" \"ab\" 1\n\"2\" \"c\" 2\n",
        "name|size\nab|1\nc|2",
        "name,size,\nab,1,\nc,2\n,,\n",
        "name,size\nab,1,\nc,2,,\n",
        "\"x\", \"name\", size\n\"a, b\", \"ab\", 1\n, c , 2\n",
        "name   size\n ab \t 1\n\n\"c\"  2  \n",
    ] {
        assert_eq!(read(FIELDS, file, ""), "ab,1|c,2", "{file:?}");
    }
    for file in ["", "\u{feff}", "\n\r\n", "name,size", "name,size\n\n"] {
        assert_eq!(read(FIELDS, file, ""), "", "{file:?}");
    }
    assert_eq!(read(FIELDS, "name,size\n\u{feff}a,1", ""), "\u{feff}a,1");
}

#[test]
fn each_file_has_its_own_header() {
    let files: [&[u8]; 3] = [b"name,size\na,1", b"", b"size\tname\n2\t\xfc"];
    let rows = read_as(&files, &format(FIELDS), &encoded_as("latin1"));
    assert_eq!(rows.unwrap(), "a\0\0\0\x01ü\0\0\x02".as_bytes());
}

#[test]
fn a_delimiter_can_be_given() {
    let read = |delimiter| {
        let options = Options { delimiter: Some(delimiter), ..Options::default() };
        read_as(&[b"name|size|a,b,c,d\n,|7|"], &format(FIELDS), &options)
    };
    assert_eq!(read(b'|').unwrap(), b",\0\0\0\x07");
    assert!(read(b'"').unwrap_err().starts_with("the delimiter must be"));
}

#[test]
fn chunks_are_cut_where_the_parser_ends_a_row() {
    let mut random = fastrand::Rng::with_seed(1);
    let cells = ["a", "a\"", "\"\na\"", "\"\"\"\"", "\",\"\"\r\"", "a \"", "\"\r\n,\""];
    let (format, options) = (format("a:Text4 b:Text4"), with_flags("--quotes doubled"));
    for _ in 0..30 {
        let mut file = String::from("a,b");
        for _ in 0..30 {
            let [a, b] = [(); 2].map(|()| random.choice(cells).unwrap());
            file += &format!("{}{a},{b}", random.choice(["\n", "\r\n", "\r", "\n\n"]).unwrap());
        }
        let mut expected = Vec::new();
        for row in csv::Reader::from_reader(file.as_bytes()).records() {
            let row = row.unwrap();
            if !row.as_slice().trim().is_empty() {
                expected.extend(row.iter().flat_map(|cell| format!("{cell:\0<4}").into_bytes()));
            }
        }
        assert_eq!(read_as(&[file.as_bytes()], &format, &options), Ok(expected));
    }
}

#[test]
fn errors_name_the_place_and_the_cause() {
    let cases: [(&[u8], &str); 13] = [
        (
            b"\nname,weight\n",
            "line 2: there is no column `size`; the columns are `name`, `weight`; choose one with `--column size=NAME`",
        ),
        (
            b"name,Size,SIZE\n",
            "line 1: `size` could be column 1 or 2, from 0; choose with `--column size=NUMBER`",
        ),
        (b"name,size,name\n", "line 1: `name` could be column 0 or 2"),
        (b"n\xe4me,size\n", "line 1: invalid UTF-8 in the header; if the file has another"),
        (b"name,size\r\n\"a\r\nb\",1\r\n\r\nc,\r\n", "line 5, column `size`: the value is missing"),
        (b"name,size\ra,1\r,1\r", "line 3, column `name`: the value is missing"),
        (b"name,size\na\0,1\n", "line 2, column `name`: `a\\0` holds a NUL byte"),
        (b"name,size\na,1\n\xfc,1\n", "line 3, column `name`: `\u{fffd}` is invalid UTF-8; if"),
        (b"name,size\na,1\nb\n", "line 3: the row has 1 field, but the header has 2: `b`"),
        (b"name,size\na,1,5\n", "line 2: the row has 3 fields, but the header has 2"),
        (b"name,size\na,1\nb,\"2\nc,3\n", "line 3: a quote is not closed"),
        (b"\"name,size\na,1\n", "line 1: a quote is not closed"),
        (b"name,size\na,x\nb,\"2\n", "line 2, column `size`: `x` is not a number"),
    ];
    for (file, expected) in cases {
        refused(read(FIELDS, file, ""), &format!("0, {expected}"));
    }
}

#[test]
fn a_row_has_a_limit() {
    let compress = |text: &[u8]| zstd::encode_all(text, 1).unwrap();
    let filler = compress(&b"b".repeat(1 << 20)).repeat(65);
    for (start, cause) in [("\"", "a quote is not closed within"), ("", "the row is longer than")] {
        let file = [compress(format!("name,size\n{start}").as_bytes()), filler.clone()].concat();
        let error = chunks(&[&file], &format(FIELDS), Options::default()).unwrap_err();
        assert_eq!(error, format!("0, line 2: {cause} 64 MiB"));
    }
}

#[test]
fn blank_rows_are_skipped_and_not_numbered() {
    let file = b" \n,\nname,size\n,\na,1\n \t\n , ,\n\"\",\nb,2.00\nc,30.\n";
    let numbered = at_every_size(&with_origins(), |options| {
        let mut rows = Vec::new();
        for part in parts(&[file, file], &format(FIELDS), options).unwrap() {
            let numbered = part.bytes.chunks(5).zip(part.start.row..);
            rows.extend(numbered.map(|(row, number)| (part.start.input, number, row[4])));
        }
        rows
    });
    assert_eq!(numbered, [(0, 0, 1), (0, 1, 2), (0, 2, 30), (1, 0, 1), (1, 1, 2), (1, 2, 30)]);
}

#[test]
fn numbers_come_from_the_named_columns_or_from_all() {
    let read = |file: &[u8], columns: &[&str]| {
        let columns = columns.iter().map(|&name| name.to_owned()).collect();
        let options = Options { columns, ..Options::default() };
        read_as(&[file], &Format::Numbers(vec![Type::signed(8); 2]), &options)
    };
    assert_eq!(read(b"x\tx\n1\t-2\n", &[]).unwrap(), [1, 0xfe]);
    assert_eq!(read(b"a,b,c\n1,no,3\n", &["C", "a"]).unwrap(), [3, 1]);
    assert!(read(b"a,b,c\n", &[]).unwrap_err().ends_with("`a`, `b`, `c`; choose with `--columns`"));
    assert!(read(b"a,b,c\n", &["a"]).unwrap_err().ends_with("2 columns, but `--columns` names 1"));
    assert!(read(b"a,b\n", &["a", "z"]).unwrap_err().contains("there is no column `z`"));
}

#[test]
fn utf16_and_other_encodings_of_unused_columns_are_read() {
    let units = "\u{feff}name\tsize\r\nü\t1\r\n".encode_utf16();
    assert_eq!(
        read(FIELDS, units.clone().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), ""),
        "ü,1"
    );
    assert_eq!(
        read(FIELDS, units.clone().flat_map(u16::to_be_bytes).collect::<Vec<_>>(), ""),
        "ü,1"
    );
    let unmarked: Vec<u8> = units.skip(1).flat_map(u16::to_le_bytes).collect();
    refused(read(FIELDS, unmarked, ""), "`--encoding utf-16le`");
    assert_eq!(read(FIELDS, b"\xdcbersicht\nname;size;Stra\xdfe\na;1;\xfc\n", ""), "a,1");
}

#[test]
fn bare_text_loses_its_spaces_and_joins_its_accents() {
    assert_eq!(
        column("Text20", &[" a b ", "\" across two leaves\n\""], ""),
        "a b| across two leaves\n"
    );
    assert_eq!(column("Text2", &["e\u{301}", "é"], ""), "é|é");
    refused(
        column("Text4", &["Grüße"], ""),
        "has 7 bytes and does not fit `Text<4>`; make the field `Text<7>`",
    );
}

#[test]
fn na_is_text_unless_the_text_is_optional() {
    let cells = ["NA", "null", "None", "Nan", "-"];
    assert_eq!(column("Text4", &cells, ""), "NA|null|None|Nan|-");
    assert_eq!(column("Text4?", &["NA", "null", "", "Nan", "-"], ""), "None|None|None|Nan|-");
    let codes = ["NO", "NA", "IT"];
    refused(column("Text4?", &codes, ""), "give `--na missing` or `--na text`");
    assert_eq!(column("Text4?", &codes, "--na text"), "NO|NA|IT");
    assert_eq!(column("Text4?", &codes, "--na missing"), "NO|None|IT");
    assert_eq!(column("Text4", &["  "], ""), "  ");
    assert_eq!(column("Text4?", &["  "], ""), "None");
    refused(
        read("x:Text4", "x,y\n ,1\n", ""),
        "missing; make the field `Option<Text<4>>`, or drop",
    );
}

#[test]
fn a_message_may_follow_the_numbered_fields_between_blanks() {
    let log = "1 [a b] one word\n2 [c] many more words here\n3 [d] it's \"open\n";
    assert_eq!(read("n:u8 tag:Text3", log, "--column n=0 --column tag=1"), "1,a b|2,c|3,d");
    refused(read(FIELDS, "name size\na 1\nb c 2\n", ""), "line 3: the row has 3 fields");
}

#[test]
fn a_format_can_be_named() {
    let file = "name,x\tsize\na,b\t1\n";
    assert_eq!(read("name_x:Text4 size:u8", file, "--input-format tsv"), "a,b,1");
    assert_eq!(read(FIELDS, "name\t\tsize\na \t1\n", "--input-format whitespace"), "a,1");
    refused(read(FIELDS, "name size\na 1\n", "--input-format csv"), "there is no column `name`");
}

#[test]
fn other_kinds_of_file_are_named() {
    refused(read(FIELDS, [1, 0, 0, 0, 2, 0, 0, 0], ""), "`--input-format raw`");
    refused(read(FIELDS, b"PK\x03\x04\x14\0", ""), "a zip archive");
    assert_eq!(read(FIELDS, "PAR1,name,size\n0,a,1", ""), "a,1");
}

#[test]
fn any_text_gives_rows_or_an_error_whatever_the_size_of_a_chunk() {
    let pieces = "a b a,b 1 25 1,5 1.234 -0 1e9 NA # ## // sep= \"1\" \" \" , , , ; \t | \n \n \n \r \r\n [ ] { } : \\ \
        {\"a\":1} $ é \u{a0} \u{feff} 2024 03/05/2024 2024-03-05 Mar 10:30 T Z PM +01 Total";
    let pieces: Vec<&str> = pieces.split(' ').chain([" "; 4]).collect();
    let (mut random, mut with_rows) = (fastrand::Rng::with_seed(2), 0);
    for _ in 0..1500 {
        let start = random.choice(["", "", "a,b\n", "a b\n", "a\n"]).unwrap();
        let rest = (0..random.usize(..14)).map(|_| *random.choice(&pieces).unwrap());
        let file = start.to_owned() + &rest.collect::<String>();
        let format =
            format(random.choice(["a:Text32? b:Decimal3?", "a:Timestamp?", "a:Text64"]).unwrap());
        let read = |chunk_bytes| {
            let options = Options { chunk_bytes, ..Options::default() };
            chunks(&[file.as_bytes()], &format, options).map(|parts| parts.concat())
        };
        let rows = read(1 << 10);
        assert_eq!(rows, read(1), "{file:?}");
        with_rows += usize::from(rows.is_ok_and(|rows| !rows.is_empty()));
    }
    assert!(with_rows > 50, "{with_rows}");
}
