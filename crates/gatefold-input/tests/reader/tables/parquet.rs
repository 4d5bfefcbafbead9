//! Parquet.

use std::sync::Arc;

use gatefold_input::{Options, Reader};
use parquet::basic::Compression;
use parquet::column::writer::ColumnWriter;
use parquet::data_type::{ByteArray, Int96};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::{format, read, refused};
use crate::files::gzip;
use crate::folder_of;

/// A file with a row group for each two rows. Cells are the stored values, or `null`.
pub(super) fn table(columns: &str, rows: &[&[&str]], codec: Compression) -> Vec<u8> {
    let schema = Arc::new(parse_message_type(&format!("message m {{ {columns} }}")).unwrap());
    let properties = Arc::new(WriterProperties::builder().set_compression(codec).build());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, properties).unwrap();
    for rows in rows.chunks(2) {
        let mut group = file.next_row_group().unwrap();
        for at in 0..rows[0].len() {
            let mut column = group.next_column().unwrap().unwrap();
            let levels: Vec<i16> = rows.iter().map(|row| (row[at] != "null").into()).collect();
            let cells = rows.iter().map(|row| row[at]).filter(|&cell| cell != "null");
            macro_rules! write {
                ($writer:expr, $value:expr) => {
                    $writer.write_batch(
                        &cells.map($value).collect::<Vec<_>>(),
                        Some(&levels),
                        Some(&vec![0; levels.len()]),
                    )
                };
            }
            let wide = |cell: &str| {
                ByteArray::from(cell.parse::<i128>().unwrap().to_be_bytes().to_vec()).into()
            };
            let day = |cell: &str| Int96::from(vec![2_000_000_001, 0, cell.parse().unwrap()]);
            match column.untyped() {
                ColumnWriter::BoolColumnWriter(to) => write!(to, |cell| cell.parse().unwrap()),
                ColumnWriter::Int32ColumnWriter(to) => write!(to, |cell| cell.parse().unwrap()),
                ColumnWriter::Int64ColumnWriter(to) => write!(to, |cell| cell.parse().unwrap()),
                ColumnWriter::Int96ColumnWriter(to) => write!(to, day),
                ColumnWriter::FloatColumnWriter(to) => write!(to, |cell| cell.parse().unwrap()),
                ColumnWriter::DoubleColumnWriter(to) => write!(to, |cell| cell.parse().unwrap()),
                ColumnWriter::ByteArrayColumnWriter(to) => write!(to, ByteArray::from),
                ColumnWriter::FixedLenByteArrayColumnWriter(to) => write!(to, wide),
            }
            .unwrap();
            column.close().unwrap();
        }
        group.close().unwrap();
    }
    file.into_inner().unwrap()
}

fn sales(codec: Compression) -> Vec<u8> {
    let columns = "required binary Region (STRING); repeated int32 tags; optional int64 price (DECIMAL(9,2));";
    table(columns, &[&["N", "1", "150"], &["", "null", "null"], &["NA", "2", "-5"]], codec)
}

const SALES: &str = "price:Decimal3? region:Text2";

#[test]
fn every_codec_gives_the_same_rows() {
    use Compression::{BROTLI, GZIP, LZ4, LZ4_RAW, SNAPPY, UNCOMPRESSED, ZSTD};
    let levelled = [GZIP(Default::default()), ZSTD(Default::default()), BROTLI(Default::default())];
    for codec in [UNCOMPRESSED, SNAPPY, LZ4, LZ4_RAW].into_iter().chain(levelled) {
        assert_eq!(read(SALES, sales(codec), ""), "1500,N|None,|-50,NA", "{codec}");
    }
    assert_eq!(read(SALES, gzip(&sales(SNAPPY)), ""), "1500,N|None,|-50,NA");
}

#[test]
fn every_type_has_its_value() {
    for (column, stored, ty, expected) in [
        ("boolean x", "true", "bool", "1"),
        ("int32 x", "-7", "i8", "-7"),
        ("int32 x", "7", "Text2", "7"),
        ("int32 x (INTEGER(32,false))", "-1", "u32", "4294967295"),
        ("int64 x (UINT_64)", "-1", "u64", "18446744073709551615"),
        ("int32 x (DECIMAL(5,2))", "700", "u8", "7"),
        ("fixed_len_byte_array(16) x (DECIMAL(38,10))", "-15000000000", "Decimal1", "-15"),
        ("float x", "19.99", "Decimal2", "1999"),
        ("double x", "19.99", "Decimal2", "1999"),
        ("binary x (STRING)", "1.234,5", "Decimal1", "12345"),
        ("binary x (STRING)", "1970-01-02", "Timestamp", "86400"),
        ("int32 x (DATE)", "-1", "Timestamp", "-86400"),
        ("int64 x (TIMESTAMP_MILLIS)", "-1", "Timestamp", "-1"),
        ("int64 x (TIMESTAMP(MICROS,true))", "2500000", "Timestamp", "2"),
        ("int64 x (TIMESTAMP(NANOS,false))", "2500000000", "Timestamp", "2"),
        ("int96 x", "2440589", "Timestamp", "86402"),
        ("int96 x", "5373484", "Text32", "9999-12-31T00:00:02.000000001Z"),
        (
            "fixed_len_byte_array(16) x (UUID)",
            "255",
            "Text36",
            "00000000-0000-0000-0000-0000000000ff",
        ),
    ] {
        let file =
            table(&format!("optional {column};"), &[&["null"], &[stored]], Compression::SNAPPY);
        assert_eq!(read(&format!("x:{ty}?"), file, ""), format!("None|{expected}"), "{column}");
    }
}

#[test]
fn errors_name_the_row_and_the_column() {
    let file = sales(Compression::SNAPPY);
    refused(
        read("price:Decimal2", &file, ""),
        "row 1 (from 0), column `price`: the value is missing",
    );
    refused(
        read("price:Decimal1?", &file, ""),
        "row 2 (from 0), column `price`: `-0.05` has more places",
    );
    refused(read("tags:u8", &file, ""), "the value is a list");
    refused(read("cost:u8", &file, ""), "the columns are `Region`, `tags`, `price`");
    refused(read(SALES, &file[..file.len() - 1], ""), "may be truncated or damaged");
}

#[test]
fn damage_is_an_error_or_unseen_but_never_a_panic() {
    let whole = sales(Compression::UNCOMPRESSED);
    let mut refusals = 0;
    for (at, change) in (4..whole.len()).flat_map(|at| [(at, 1), (at, 0x82)]) {
        let mut file = whole.clone();
        file[at] ^= change;
        refusals +=
            usize::from(crate::chunks(&[&file], &format(SALES), Options::default()).is_err());
    }
    assert!(refusals > whole.len() / 4);
}

#[test]
fn progress_reaches_the_files_size() {
    let long = "x".repeat(9000);
    let file = table(
        "required binary a; required int32 b;",
        &[&[&long, "1"], &["", "2"], &["", "3"]],
        Compression::UNCOMPRESSED,
    );
    let folder = folder_of(&[&file]);
    let reader =
        Reader::new(&[folder.path().to_owned()], format("b:u8"), Options::default()).unwrap();
    let progress = reader.progress();
    assert_eq!(reader.count(), 2);
    assert_eq!((progress.done(), progress.input_bytes()), (file.len() as u64, file.len() as u64));
}

/// Two rows of an `int32` named `a`, with more fields in its page's header and in its chunk's.
fn by_hand(in_page: &[u8], in_chunk: &[u8]) -> Vec<u8> {
    let values = b"\x07\0\0\0\x09\0\0\0";
    let data = b"\x0c\x0a\x15\x04\x15\0\x15\x06\x15\x06\0\0";
    let page = [b"\x15\0\x15\x10\x15\x10", in_page, data, values].concat();
    let size = 2 * page.len() as u8;
    let schema = b"\x15\x02\x19\x2c\x48\x01m\x15\x02\0\x15\x02\x25\0\x18\x01a\0\x16\x04";
    let chunk = b"\x19\x1c\x19\x1c\x26\x08\x1c\x15\x02\x19\x15\0\x19\x18\x01a\x15\0\x16\x04";
    let sizes = [0x16, size, 0x16, size, 0x26, 8];
    let footer = [&schema[..], chunk, &sizes, in_chunk, b"\0\0\x16\x02\x16\x04\0\0"].concat();
    [&b"PAR1"[..], &page, &footer, &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat()
}

#[test]
fn a_writers_own_fields_in_the_footer_are_skipped() {
    // A list where the length of a Bloom filter belongs, a map, and a dictionary that starts at 0.
    for field in [&b""[..], b"\x69\x1c\x15\x02\0", b"\x5b\x01\x55\x02\x04", b"\x26\0"] {
        assert_eq!(read("a:u8", by_hand(b"", field), ""), "7|9", "{field:?}");
    }
}

#[test]
fn a_pages_checksum_is_checked() {
    refused(read("a:u8", by_hand(b"\x15\x02", b""), ""), "checksum");
}

#[test]
fn pieces_may_be_decoded_in_any_order() {
    let folder = folder_of(&[&by_hand(b"", b"")]);
    let options = Options { chunk_bytes: 1, ..Options::default() };
    let reader = Reader::new(&[folder.path().to_owned()], format("a:u8"), options).unwrap();
    let chunks = reader.collect::<Vec<_>>().into_iter().rev();
    assert!(chunks.map(|chunk| chunk.records().unwrap().bytes).eq([[9], [7]]));
}
