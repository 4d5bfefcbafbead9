//! Folders, compression and progress.

use std::fs;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::fs::symlink;
use std::path::Path;

use flate2::write::GzEncoder;
use gatefold_input::{Format, Options, Reader, Spooled, Words, list};

use crate::{at_every_size, chunks, folder_of};

pub(crate) fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

fn zstd(text: &[u8]) -> Vec<u8> {
    zstd::encode_all(text, 1).unwrap()
}

fn read(file: &[u8]) -> Result<Vec<u8>, String> {
    let format = Format::Words(Words::default());
    at_every_size(&Options::default(), |options| Ok(chunks(&[file], &format, options)?.concat()))
}

fn open(paths: &[&Path]) -> Result<Reader, String> {
    let paths: Vec<_> = paths.iter().map(|&path| path.to_owned()).collect();
    let reader = Reader::new(&paths, Format::Words(Words::default()), Options::default());
    reader.map_err(|error| error.to_string())
}

#[test]
fn every_member_is_decompressed() {
    for compress in [gzip, zstd] {
        assert_eq!(read(&[compress(b"one t"), compress(b"wo\n")].concat()).unwrap(), b"one two\n");
    }
    assert_eq!(read(&[b"P*M\x18\x01\0\0\0x", &zstd(b"one\n")[..]].concat()).unwrap(), b"one\n");
}

#[test]
fn truncation_and_damage_are_errors() {
    let text = b"some words and some more words\n";
    for whole in [gzip(text), zstd(text)] {
        for length in 4..whole.len() {
            assert_eq!(read(&whole[..length]).unwrap_err(), "0: the compressed data is truncated");
        }
    }
    let mut damaged = gzip(text);
    *damaged.iter_mut().nth_back(5).unwrap() ^= 1;
    assert!(read(&damaged).unwrap_err().contains("checksum"));
}

#[test]
fn folders_are_read_in_order_without_hidden_files() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    for name in ["c", "b/y", "b/x", "a", ".hidden", ".git/z", "b/.swap"] {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), name).unwrap();
    }
    symlink("a", root.join("d")).unwrap();
    symlink("nowhere", root.join(".#lock")).unwrap();
    let reader = open(&[root, &root.join(".hidden")]).unwrap();
    let text: Vec<u8> = reader.flat_map(|chunk| chunk.records().unwrap().bytes).collect();
    assert_eq!(text, b"a\nb/x\nb/y\nc\na\n.hidden\n");

    symlink(root, root.join("e")).unwrap();
    assert!(open(&[root]).err().unwrap().ends_with("e: this link leads to a folder that holds it"));
    assert!(open(&[&root.join("absent")]).err().unwrap().contains("absent: No such file"));
}

#[test]
fn a_read_error_is_the_last_chunk() {
    let folder = tempfile::tempdir().unwrap();
    ["a", "b", "c"].into_iter().for_each(|name| fs::write(folder.path().join(name), name).unwrap());
    let reader = open(&[folder.path()]).unwrap();
    fs::remove_file(folder.path().join("b")).unwrap();
    assert_eq!(reader.map(|chunk| chunk.records().is_ok()).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn progress_counts_stored_and_decompressed_bytes() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let stored = gzip(&[&b"\xff\xfe"[..], &b"a\0 \0".repeat(1000)].concat());
    fs::write(&file, &stored).unwrap();
    let reader = open(&[file.path()]).unwrap();
    let (progress, size) = (reader.progress(), stored.len() as u64);
    assert_eq!((progress.total(), progress.done()), (Some(size), 0));
    assert_eq!(reader.map(|chunk| chunk.source_bytes()).sum::<usize>(), 2000);
    assert_eq!((progress.done(), progress.input_bytes()), (size, 4002));
    assert_eq!(open(&[file.path(), Path::new("-")]).unwrap().progress().total(), None);
}

#[test]
fn a_spooled_pipe_can_be_read_twice() {
    let folder = folder_of(&[b"b", b"c"]);
    let (pipe, mut writer) = std::io::pipe().unwrap();
    writer.write_all(&gzip(b"a")).unwrap();
    drop(writer);
    let paths = [format!("/dev/fd/{}", pipe.as_raw_fd()).into(), folder.path().to_owned()];
    let spooled = Spooled::new(&paths).unwrap();
    let copy = spooled.paths()[0].clone();
    for _ in 0..2 {
        let records =
            open(&[&copy, &spooled.paths()[1]]).unwrap().map(|one| one.records().unwrap());
        let found: Vec<_> = records.map(|part| (part.start.input, part.bytes[0])).collect();
        assert_eq!(found, [(0, b'a'), (1, b'b'), (2, b'c')]);
    }
    drop(spooled);
    assert!(!copy.exists());
    let listed = list(&["-".into(), folder.path().to_owned()]).unwrap();
    assert_eq!(listed, ["-".into(), folder.path().join("0"), folder.path().join("1")]);
}
