//! Raw bytes.

use gatefold_input::{Format, Options, TableFormat};

use crate::{CHUNK_SIZES, chunks, encoded_as, parts, with_origins};

#[test]
fn every_offset_starts_one_window() {
    let mut random = fastrand::Rng::with_seed(1);
    for width in [1, 2, 7, 40] {
        for length in [0, 1, width - 1, width, width + 1, 200] {
            let file: Vec<u8> = (0..length).map(|_| random.u8(..)).collect();
            let window = |bytes: &[u8], at: usize| bytes[at..bytes.len().min(at + width)].to_vec();
            let expected: Vec<_> = (0..length).map(|at| (at as u64, window(&file, at))).collect();
            for chunk_bytes in CHUNK_SIZES {
                let (mut options, mut found) =
                    (Options { chunk_bytes, ..with_origins() }, Vec::new());
                options.tables.format = Some(TableFormat::Raw);
                for part in parts(&[&file], &Format::Windows(width), options).unwrap() {
                    assert!(part.repeated < width && part.repeated < part.bytes.len());
                    let starts = (0..part.bytes.len()).map(|at| (at, window(&part.bytes, at)));
                    let whole = starts.filter(|(_, bytes)| part.tail || bytes.len() == width);
                    found.extend(whole.map(|(at, bytes)| (part.start.offset + at as u64, bytes)));
                }
                assert_eq!(found, expected, "{width} bytes at {chunk_bytes}");
            }
        }
    }
}

#[test]
fn bytes_are_decoded_only_by_mark_or_option() {
    let read =
        |file: &[u8], options| chunks(&[file], &Format::Windows(1), options).unwrap().concat();
    assert_eq!(read(b"\xfc\0\r\n", Options::default()), b"\xfc\0\r\n");
    assert_eq!(read(b"\xfc", encoded_as("latin1")), "ü".as_bytes());
    assert_eq!(read(b"\xff\xfe\xfc\0", Options::default()), "ü".as_bytes());
}
