//! Users' data. Most of it here is a small file that expands to gigabytes.

use std::io::Write;

use super::chain;
use crate::Folder;

const ROWS: &str = "
    pub struct Row { pub a: u8 }
    fn map(row: Row, out: &mut Emit<u8, u64>) { out.emit(row.a, 1); }
    fn reduce(a: u64, b: u64) -> u64 { a + b }";

/// zstd of a start, and then of about so many MiB of a piece.
fn expanding(start: &[u8], piece: &str, mebibytes: usize) -> Vec<u8> {
    let packed = |bytes: &[u8]| zstd::encode_all(bytes, 1).unwrap();
    let block = packed(piece.repeat((1 << 20) / piece.len()).as_bytes());
    [packed(start), block.repeat(mebibytes)].concat()
}

fn endless(start: &str, piece: &str) -> Vec<u8> {
    expanding(start.as_bytes(), piece, 4096)
}

/// Runs a job on a file `in`. As many threads as a server has must fit the cap too.
#[track_caller]
fn refused(job: &str, input: impl AsRef<[u8]>, said: &str) {
    let folder = Folder::with(&[("rows.rs", ROWS)]);
    folder.write("in", input);
    folder.capped(&format!("run {job} in --interpret --threads 32")).fails(1, &[said]);
}

#[test]
fn words_and_sequences() {
    refused("wordcount", endless("", "a"), "a word is longer than 256 MiB");
    refused("kmers", endless(">", "a"), "longer than 64 MiB");
    refused("kmers", endless(">one\nACGT", " "), "longer than 64 MiB");
    refused("kmers", endless("@", "a"), "a line of FASTQ is longer than 256 MiB");
    refused("kmers", endless("@one\nAC\nGT\n", "A"), "a line of FASTQ is longer than 256 MiB");
    let folder = Folder::with(&[("in", "text")]);
    folder.write_huge("patterns", "a\n");
    folder.capped("run match in -f patterns").fails(1, &["at most 256 MiB"]);
}

#[test]
fn rows() {
    let gzip = |bytes: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
    };
    refused("rows.rs", gzip(&[b'a'; 1 << 20]).repeat(2048), "the row is longer than 64 MiB");
    refused("rows.rs", endless("a\n1\n\"", "x\n"), "a quote is not closed within 64 MiB");
    refused("rows.rs", endless("{\"a\": 1}\n{\"a\": ", "["), "the row is longer than 64 MiB");
    refused("rows.rs", endless("[{\"a\": 1}, ", "["), "the row is longer than 64 MiB");
    let deep = format!("{{\"a\": {}1{}}}\n", "{\"a\":".repeat(200_000), "}".repeat(200_000));
    refused("rows.rs", deep, "an object");
}

#[test]
fn columns() {
    let too_many = "a table has at most 1048576 columns";
    refused("rows.rs", expanding(b"a", ",", 60), too_many);
    refused("rows.rs", expanding(b"a,b\n1,2\n3,x\"", ",", 60), too_many);
    let numbers = |count| chain(count, |n| format!("{n},")) + "0\n";
    refused("kmeans -k 1", numbers(2000).repeat(2), "at most 2000 columns");
    refused("pca", numbers(255).repeat(2), "at most 255 columns");
}

#[test]
fn a_job_s_table() {
    let job = ROWS.replace("row: Row,", "row: Row, table: &Table<Row, 1000>,");
    let folder = Folder::with(&[("job.rs", &job), ("in", "a\n1\n")]);
    folder.write("table", endless("a\n", "1\n"));
    folder.capped("run job.rs in --table table").fails(1, &["more rows than the 1000"]);
}

#[test]
fn images() {
    let chunk = |body: &[u8]| {
        let mut crc = flate2::Crc::new();
        crc.update(body);
        [&(body.len() as u32 - 4).to_be_bytes(), body, &crc.sum().to_be_bytes()].concat()
    };
    let png = |side: u32| {
        let header = [&b"IHDR"[..], &side.to_be_bytes(), &side.to_be_bytes(), &[8, 2, 0, 0, 0]];
        let chunks = [chunk(&header.concat()), chunk(b"IDAT"), chunk(b"IEND")];
        [&b"\x89PNG\r\n\x1a\n"[..], &chunks.concat()].concat()
    };
    refused("histogram", png(16_385), "16385 x 16385 pixels; the limit is 268435456");
    refused("histogram", png(2_000_000_000), "the image");
    let fields: [u32; 13] = [54, 0, 54, 40, 60_000, 60_000, 1 | 24 << 16, 0, 0, 0, 0, 0, 0];
    let bitmap = [&b"BM"[..], fields.map(u32::to_le_bytes).as_flattened()].concat();
    refused("histogram", bitmap, "the limit is 268435456");
    refused("histogram", endless("", "\0"), "not a PNG, JPEG or BMP");
    let folder = Folder::new();
    folder.write_huge("in.png", png(1));
    folder.capped("run histogram in.png --interpret").fails(1, &["at most 2304 MiB"]);
}

#[test]
fn numpy_headers() {
    let npy = |descr: &str, shape: &str| {
        let header = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}\n");
        [&b"\x93NUMPY\x02\0"[..], &(header.len() as u32).to_le_bytes(), header.as_bytes()].concat()
    };
    refused("rows.rs", b"\x93NUMPY\x02\0\xff\xff\xff\xff{", "header is longer than 1 MiB");
    refused("rows.rs", npy(&"[".repeat(100_000), "(1,)"), "more than 12 deep");
    refused("rows.rs", npy("'|u1'", "(1, 1048577)"), "at most 1048576 columns");
    refused("rows.rs", npy("'<f8'", "(1, 1000000000000)"), "to 64 MiB");
    refused("rows.rs", npy("[('a', '|u1')]", "(1000000000000000,)"), "truncated");
    let long_name = format!("[('{}', '|u1', (1000000,))]", "a".repeat(10_000));
    refused("rows.rs", npy(&long_name, "(1,)"), "names must fit");
}

/// An integer as Thrift's compact protocol writes it, after the byte that numbers its field.
fn field(header: u8, number: u64) -> Vec<u8> {
    [vec![header], varint(2 * number)].concat()
}

fn varint(number: u64) -> Vec<u8> {
    match number {
        ..0x80 => vec![number as u8],
        _ => [vec![number as u8 | 0x80], varint(number >> 7)].concat(),
    }
}

/// One row of an `int32` named `a`, inside so many groups. It is a dictionary page, which claims to
/// have these many bytes and values once Snappy has expanded it.
fn parquet(groups: u64, bytes: u64, values: u64) -> Vec<u8> {
    let dictionary = [vec![0x4c], field(0x15, values), field(0x15, 0), vec![0, 0]].concat();
    let snappy = b"\x04\x0c\x07\0\0\0".to_vec();
    let page = [field(0x15, 2), field(0x15, bytes), field(0x15, 6), dictionary, snappy].concat();
    let size = page.len() as u64;
    let group = b"\x35\0\x18\x01a\x15\x02\0".repeat(groups as usize + 1);
    let schema = [vec![0x19, 0xfc], varint(groups + 2), group, b"\x15\x02\x25\0\x18\x01a\0".into()];
    let column = b"\x26\x08\x1c\x15\x02\x19\x15\0\x19\x18\x01a\x15\x02\x16\x02".to_vec();
    let chunk = [column, field(0x16, size), field(0x16, size), field(0x26, 4), vec![0, 0]];
    let rows = [b"\x16\x02\x19\x1c\x19\x1c".into(), chunk.concat(), b"\x16\x02\x16\x02\0\0".into()];
    let footer = [field(0x15, 1), schema.concat(), rows.concat()].concat();
    [&b"PAR1"[..], &page, &footer, &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat()
}

#[test]
fn parquet_headers() {
    refused("rows.rs", parquet(0, 4, 1), "fewer values than there are rows");
    refused("rows.rs", parquet(0, 2_000_000_000, 1), "a page is larger than 1 GiB");
    refused("rows.rs", parquet(0, 4, 2_000_000_000), "more values than it has bytes");
    refused("rows.rs", parquet(200_000, 4, 1), "nests more than 100 deep");
    refused("rows.rs", b"PAR1\0\0\0\0\xff\xff\xff\xffPAR1", "cannot be read as Parquet");
}
