//! Raw records.

use std::fs;
use std::io::Read;

use gatefold_input::{Options, Reader};

use super::{format, read, refused, shown};
use crate::files::gzip;

const FIELDS: &str = "n:i16 on:bool tag:Text3 at:Timestamp level:u8?";

fn record(n: i16, on: u8, tag: &[u8; 3], at: i64, level: [u8; 2]) -> Vec<u8> {
    [&n.to_le_bytes()[..], &[on], tag, &at.to_le_bytes(), &level].concat()
}

#[test]
fn the_ending_says_that_a_file_is_raw() {
    // It starts with the byte-order mark of UTF-16.
    let records = [record(-257, 1, b"ab\0", 5, [1, 9]), record(2, 0, b"xyz", -5, [0, 9])].concat();
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in [
        ("a.bin", records.clone()),
        ("a.RAW", records.clone()),
        ("a.bin.gz", gzip(&records)),
        ("a.raw.zst", zstd::encode_all(&records[..], 1).unwrap()),
    ] {
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        let reader = Reader::new(&[path], format(FIELDS), Options::default()).unwrap();
        let found: Vec<u8> = reader.flat_map(|chunk| chunk.records().unwrap().bytes).collect();
        assert_eq!(shown(&found, FIELDS), "-257,1,ab,5,9|2,0,xyz,-5,None", "{name}");
    }
}

#[test]
fn plain_numbers_stay_in_their_file_until_they_are_asked_for() {
    let (folder, records) = (tempfile::tempdir().unwrap(), Vec::from_iter(0..=251));
    let open = |name: &str, bytes: &[u8], fields| {
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        let options = Options { chunk_bytes: 100, ..Options::default() };
        Reader::new(&[path], format(fields), options).unwrap()
    };
    let (reader, mut found) = (open("a.bin", &records, "a:u16 b:i32"), Vec::new());
    let progress = reader.progress();
    reader.for_each(|chunk| _ = chunk.extent().unwrap().0.read_to_end(&mut found).unwrap());
    assert_eq!((found, progress.done(), progress.input_bytes()), (records.clone(), 252, 252));

    // These must be decompressed, checked, and refused at their end.
    for mut reader in [
        open("b.bin", &gzip(&records), "a:u8"),
        open("c.bin", &[0, 1], "a:bool"),
        open("d.bin", &records, "a:u64"),
    ] {
        assert!(reader.all(|chunk| chunk.extent().is_none()));
    }

    for size in [5, 253] {
        let chunk = open("e.bin", &records, "a:u8").next().unwrap();
        fs::write(folder.path().join("e.bin"), vec![0; size]).unwrap();
        let streamed = chunk.extent().unwrap().0.read_to_end(&mut Vec::new()).unwrap_err();
        for error in [streamed.to_string(), chunk.records().unwrap_err().to_string()] {
            assert!(error.contains("e.bin: the file changed while it was being read"), "{error}");
        }
    }
}

#[test]
fn records_that_start_like_another_format_are_refused_with_the_flag_that_reads_them() {
    let folder = tempfile::tempdir().unwrap();
    for start in [&b"\x1f\x8b\x08\0"[..], b"\x28\xb5\x2f\xfd", b"PAR1"] {
        let path = folder.path().join("a.bin");
        fs::write(&path, [start, &[1; 96]].concat()).unwrap();
        let mut reader = Reader::new(&[path], format("a:u32"), Options::default()).unwrap();
        let error = reader.next().unwrap().records().unwrap_err().to_string();
        assert!(error.contains("--input-format raw"), "{error}");
    }
}

#[test]
fn the_flag_takes_bytes_as_they_are() {
    assert_eq!(read("a:u8 b:u8", [0x1f, 0x8b, 8, 0], "--input-format raw"), "31,139|8,0");
    assert_eq!(read("a:u8", [], "--input-format raw"), "");
}

#[test]
fn bytes_that_no_value_has_are_refused() {
    for (second, cause) in [
        (
            record(0, 2, b"a\0\0", 0, [0, 0]),
            "row 1 (from 0), column `on`: a `bool` is 0 or 1, not 2",
        ),
        (record(0, 0, b"a\0b", 0, [0, 0]), "column `tag`: `a\\0b` is not UTF-8 followed by zeros"),
        (record(0, 0, b"\xff\0\0", 0, [0, 0]), "is not UTF-8"),
        (record(0, 0, b"a\0\0", 1 << 40, [0, 0]), "are not in the years 0 to 9999"),
        (record(0, 0, b"a\0\0", 0, [2, 0]), "an `Option` starts with a byte of 0 or 1, not 2"),
        (vec![0; 5], "its 21 bytes are no multiple of the record's 16"),
    ] {
        refused(read(FIELDS, [vec![0; 16], second].concat(), "--input-format raw"), cause);
    }
    refused(read("k:Kmer3", [63, 64], "--input-format raw"), "row 1 (from 0), column `k`");
}
