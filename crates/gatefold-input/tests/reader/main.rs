//! The reader, on real files and at many chunk sizes.

mod compression;
mod contents;
mod files;
mod pixels;
mod sequences;
mod tables;
mod windows;
mod words;

use std::fs;

use gatefold_input::{Chunk, Format, Options, Reader};
use gatefold_ir::Records;
use tempfile::TempDir;

const CHUNK_SIZES: [usize; 8] = [0, 1, 2, 3, 5, 16, 61, 1 << 16];

/// The files are called `0`, `1` and so on.
fn folder_of(files: &[&[u8]]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (number, contents) in files.iter().enumerate() {
        fs::write(folder.path().join(number.to_string()), contents).unwrap();
    }
    folder
}

/// The bytes of each chunk, or the first error.
fn chunks(files: &[&[u8]], format: &Format, options: Options) -> Result<Vec<Vec<u8>>, String> {
    Ok(parts(files, format, options)?.into_iter().map(|part| part.bytes).collect())
}

/// The records of each chunk, or the first error.
fn parts(files: &[&[u8]], format: &Format, options: Options) -> Result<Vec<Records>, String> {
    let folder = folder_of(files);
    let records = Reader::new(&[folder.path().to_owned()], format.clone(), options)
        .and_then(|reader| reader.map(Chunk::records).collect());
    records.map_err(|error| error.to_string().replace(&format!("{}/", folder.path().display()), ""))
}

/// What `read` gives, which must not depend on the size of a chunk.
fn at_every_size<T: PartialEq + std::fmt::Debug>(
    options: &Options,
    read: impl Fn(Options) -> T,
) -> T {
    let expected = read(options.clone());
    for chunk_bytes in CHUNK_SIZES {
        assert_eq!(read(Options { chunk_bytes, ..options.clone() }), expected, "at {chunk_bytes}");
    }
    expected
}

fn with_origins() -> Options {
    Options { origins: true, ..Options::default() }
}

fn encoded_as(label: &str) -> Options {
    Options { encoding: Some(label.parse().unwrap()), ..Options::default() }
}
