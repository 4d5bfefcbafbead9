//! Tables.

use gatefold_input::{Format, Options, table_rows};
use gatefold_ir::{Column, ColumnKind, Type, text_leaves};

use crate::{at_every_size, chunks, encoded_as, folder_of, parts, with_origins};

fn format(fields: &[(&str, ColumnKind)]) -> Format {
    let (mut columns, mut leaves) = (Vec::new(), Vec::new());
    for &(name, kind) in fields {
        columns.push(Column { name: name.to_owned(), kind, leaf: leaves.len(), present: None });
        leaves.extend(match kind {
            ColumnKind::Int(ty) => vec![ty],
            ColumnKind::Text(bytes) => text_leaves(bytes),
            _ => vec![Type::BOOL],
        });
    }
    Format::Rows { columns, leaves }
}

fn read_as(files: &[&[u8]], format: &Format, options: &Options) -> Result<Vec<u8>, String> {
    at_every_size(options, |options| Ok(chunks(files, format, options)?.concat()))
}

fn name_and_size() -> Format {
    format(&[("name", ColumnKind::Text(4)), ("size", ColumnKind::Int(Type::U8))])
}

fn read(file: impl AsRef<[u8]>) -> Result<Vec<u8>, String> {
    read_as(&[file.as_ref()], &name_and_size(), &Options::default())
}

fn cell(kind: ColumnKind, text: &str) -> Result<Vec<u8>, String> {
    let file = format!("x\n{text}\n");
    let read = read_as(&[file.as_bytes()], &format(&[("x", kind)]), &Options::default());
    read.map_err(|error| error.replace("0, line 2, column `x`: ", ""))
}

#[test]
fn dialects_give_the_same_rows() {
    for file in [
        "name,size\nab,1\nc,2",
        "\u{feff}\"name\",size\r\nab,1\r\n\r\nc,2\r\n\r\n",
        "\r\n\n Size ;x,y;NAME\n 1 ;1,5;ab\n+2;;\"c\"\n",
        "name\t\"a,b,c\n\"\tsize\rab\t5\" nail\t1\rc\t\"\"\"\n\"\t02\r",
        "Name,name,size,x,x\n\u{feff},ab,1,,\n\u{feff},c,2,,\n",
    ] {
        assert_eq!(read(file).unwrap(), b"ab\0\0\x01c\0\0\0\x02", "{file:?}");
    }
    for file in ["", "\u{feff}", "\n\r\n", "name,size", "name,size\n\n"] {
        assert_eq!(read(file).unwrap(), b"", "{file:?}");
    }
    assert_eq!(read("name,size\n\u{feff}a,1").unwrap(), "\u{feff}a\x01".as_bytes());
}

#[test]
fn each_file_has_its_own_header() {
    let files: [&[u8]; 3] = [b"name,size\na,1", b"", b"size\tname\n2\t\xfc"];
    let rows = read_as(&files, &name_and_size(), &encoded_as("latin1"));
    assert_eq!(rows.unwrap(), "a\0\0\0\x01ü\0\0\x02".as_bytes());
}

#[test]
fn a_delimiter_can_be_given() {
    let read = |delimiter| {
        let options = Options { delimiter: Some(delimiter), ..Options::default() };
        read_as(&[b"name|size|a,b,c,d\n,|7|"], &name_and_size(), &options)
    };
    assert_eq!(read(b'|').unwrap(), b",\0\0\0\x07");
    assert!(read(b'"').unwrap_err().starts_with("the delimiter must be"));
}

#[test]
fn chunks_are_cut_where_the_parser_ends_a_row() {
    let mut random = fastrand::Rng::with_seed(1);
    let cells = ["a", "a\"", "\"\n\"", "\"\"\"\"", "\",\"\"\r\"", "\"a\"b\"", " \"", "\"\r\n\""];
    let format = format(&[("a", ColumnKind::Text(4)), ("b", ColumnKind::Text(4))]);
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
        assert_eq!(read_as(&[file.as_bytes()], &format, &Options::default()), Ok(expected));
    }
}

#[test]
fn errors_name_the_place_and_the_cause() {
    let cases: [(&[u8], &str); 12] = [
        (b"\nname,weight\n", "line 2: there is no column `size`; the header has `name`, `weight`"),
        (b"name,Size,SIZE\n", "line 1: `size` could be column 2 or column 3; rename one of them"),
        (b"name,size,name\n", "line 1: `name` could be column 1 or column 3"),
        (b"n\xe4me,size\n", "line 1: invalid UTF-8 in the header; if the file has another"),
        (b"name,size\r\n\"a\r\nb\",1\r\n\r\nc,\r\n", "line 5, column `size`: the value is missing"),
        (b"name,size\ra,1\r,1\r", "line 3, column `name`: the value is missing"),
        (b"name,size\na\0,1\n", "line 2, column `name`: `a\\0` holds a NUL byte"),
        (b"name,size\na,1\n\xfc,1\n", "line 3, column `name`: invalid UTF-8 at byte offset 14; if"),
        (b"name,size\na,1\nb\n", "line 3: the row has 1 field, but the header has 2"),
        (b"name,size\na,1,\n", "line 2: the row has 3 fields, but the header has 2"),
        (b"name,size\na,1\nb,\"2\nc,3\n", "line 3: a quote is never closed"),
        (b"name,size\na,x\nb,\"2\n", "line 2, column `size`: `x` is not an integer"),
    ];
    for (file, expected) in cases {
        let error = read(file).unwrap_err();
        assert!(error.starts_with(&format!("0, {expected}")), "{error}");
    }
}

#[test]
fn a_row_has_a_limit() {
    let compress = |text: &[u8]| zstd::encode_all(text, 1).unwrap();
    let filler = compress(&b"b".repeat(1 << 20)).repeat(65);
    for (start, cause) in [("\"", "a quote is not closed within"), ("", "the row is longer than")] {
        let file = [compress(format!("name,size\n{start}").as_bytes()), filler.clone()].concat();
        let error = chunks(&[&file], &name_and_size(), Options::default()).unwrap_err();
        assert_eq!(error, format!("0, line 2: {cause} 64 MiB"));
    }
}

#[test]
fn values_reach_the_ends_of_their_types() {
    let [small, signed, unsigned] =
        [Type::signed(8), Type::signed(128), Type::unsigned(128)].map(ColumnKind::Int);
    assert_eq!(cell(small, "-128\n127\n-0").unwrap(), [0x80, 0x7f, 0]);
    assert_eq!(cell(signed, &i128::MIN.to_string()).unwrap(), i128::MIN.to_le_bytes());
    assert_eq!(cell(unsigned, &u128::MAX.to_string()).unwrap(), [0xff; 16]);
    assert_eq!(cell(ColumnKind::Bool, "true\nFALSE\n1\n0").unwrap(), [1, 0, 1, 0]);
    assert_eq!(
        cell(ColumnKind::Text(20), " across two leaves").unwrap(),
        b" across two leaves\0\0"
    );
}

#[test]
fn a_value_that_does_not_fit_suggests_a_type() {
    let byte = ColumnKind::Int(Type::U8);
    for (kind, text, expected) in [
        (byte, "256", "does not fit `u8`; make the field `u16`"),
        (byte, "5000000000", "does not fit `u8`; make the field `u64`"),
        (byte, "-1", "does not fit `u8`; make the field `i16`"),
        (byte, &"9".repeat(40), "does not fit `u8` or any other integer type"),
        (byte, "1.5", "is not an integer"),
        (byte, "-", "is not an integer"),
        (ColumnKind::Bool, "maybe", "is not `true`, `false`, `1` or `0`"),
        (
            ColumnKind::Text(4),
            "Grüße",
            "has 7 bytes and does not fit `Text<4>`; make the field `Text<7>` or longer",
        ),
    ] {
        assert_eq!(cell(kind, text).unwrap_err(), format!("`{text}` {expected}"));
    }
}

#[test]
fn an_optional_cell_may_be_empty() {
    let kind = ColumnKind::Int(Type::U8);
    let columns = vec![Column { name: "a".to_owned(), kind, leaf: 1, present: Some(0) }];
    let format = Format::Rows { columns, leaves: vec![Type::BOOL, Type::U8] };
    assert_eq!(read_as(&[b"a,b\n,x\n9,y"], &format, &Options::default()).unwrap(), [0, 0, 1, 9]);
}

#[test]
fn blank_rows_are_skipped_and_not_numbered() {
    let file = b" \n,\nname,size\n,\na,1\n \t\n , ,\n\"\",\nb,2.00\nc,30.\n";
    let numbered = at_every_size(&with_origins(), |options| {
        let mut rows = Vec::new();
        for part in parts(&[file, file], &name_and_size(), options).unwrap() {
            let numbered = part.bytes.chunks(5).zip(part.start.row..);
            rows.extend(numbered.map(|(row, number)| (part.start.input, number, row[4])));
        }
        rows
    });
    assert_eq!(numbered, [(0, 0, 1), (0, 1, 2), (0, 2, 30), (1, 0, 1), (1, 1, 2), (1, 2, 30)]);
    for text in [".0", "1.01", "1.0.0", "1.50"] {
        assert!(cell(ColumnKind::Int(Type::U8), text).unwrap_err().ends_with("not an integer"));
    }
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
fn a_jobs_table_is_read_by_name_or_by_position() {
    let column = |name: &str, kind, leaf| Column { name: name.into(), kind, leaf, present: None };
    let columns = [column("key", ColumnKind::Kmer(3), 0), column("n", ColumnKind::Bool, 1)];
    let read = |file: &str| {
        let (folder, leaves) = (folder_of(&[file.as_bytes()]), [Type::unsigned(6), Type::BOOL]);
        let rows = table_rows(&folder.path().join("0"), &columns, &leaves, &Options::default());
        rows.map_err(|error| error.to_string())
    };
    for file in ["n,x,key\n1,,CGT\n0,,aac\n", "kmer\tseen\nCGT\t1\nAAC\t0"] {
        assert_eq!(read(file).unwrap(), [0b01_10_11, 1, 1, 0]);
    }
    assert!(read("").unwrap().is_empty());
    assert!(read("n,other\n").unwrap_err().contains("there is no column `key`"));
    assert!(read("a,b,c\n").unwrap_err().contains("there is no column `key`"));
    for kmer in ["AC", "ACN", &"A".repeat(70)] {
        assert!(read(&format!("key,n\n{kmer},1")).unwrap_err().ends_with("3 letters of `ACGT`"));
    }
}
