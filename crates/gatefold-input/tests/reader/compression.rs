//! gzip, zstd, bzip2 and xz.

use std::io::{Read, Write};

use gatefold_input::{Format, Options, Words};

use crate::files::gzip;
use crate::{at_every_size, chunks};

fn zstd(text: &[u8]) -> Vec<u8> {
    zstd::encode_all(text, 1).unwrap()
}

fn bzip2(text: &[u8]) -> Vec<u8> {
    all_of(bzip2::read::BzEncoder::new(text, bzip2::Compression::fast()))
}

fn xz(text: &[u8]) -> Vec<u8> {
    all_of(liblzma::read::XzEncoder::new(text, 0))
}

fn all_of(mut stream: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).unwrap();
    bytes
}

fn read(file: &[u8]) -> Result<Vec<u8>, String> {
    let format = Format::Words(Words::default());
    at_every_size(&Options::default(), |options| Ok(chunks(&[file], &format, options)?.concat()))
}

#[test]
fn every_member_is_decompressed() {
    for compress in [gzip, zstd, bzip2, xz] {
        let members = [&b""[..], b"one t", b"", b"wo\n"].map(compress);
        assert_eq!(read(&members.concat()).unwrap(), b"one two\n");
        assert!(read(&[&members[1][..], b"and more words than a header has"].concat()).is_err());
    }
    assert_eq!(read(&[b"P*M\x18\x01\0\0\0x", &zstd(b"one\n")[..]].concat()).unwrap(), b"one\n");
    assert_eq!(read(b"BZh9 is text\n").unwrap(), b"BZh9 is text\n");
}

#[test]
fn truncation_and_damage_are_errors() {
    let text = b"some words and some more words\n";
    for whole in [gzip(text), zstd(text), bzip2(text), xz(text)] {
        for length in 4..whole.len() {
            assert_eq!(read(&whole[..length]).unwrap_err(), "0: the compressed data is truncated");
        }
    }
    let mut damaged = gzip(text);
    *damaged.iter_mut().nth_back(5).unwrap() ^= 1;
    assert!(read(&damaged).unwrap_err().contains("checksum"));
}

#[test]
fn only_zeros_may_pad_gzip() {
    let padded = [gzip(b"one "), vec![0; 40_000], gzip(b"two\n"), vec![0; 3]].concat();
    assert_eq!(read(&padded).unwrap(), b"one two\n");
    let error = read(&[&padded[..], b"x"].concat()).unwrap_err();
    assert_eq!(error, "0: other bytes follow the compressed data");
}

#[test]
fn bgzip_must_reach_its_last_block() {
    let block = |text: &[u8]| {
        let header = flate2::GzBuilder::new().extra(*b"BC\x02\0\0\0");
        all_of(header.read(text, flate2::Compression::fast()))
    };
    assert_eq!(read(&[block(b"one\n"), block(b"")].concat()).unwrap(), b"one\n");
    assert_eq!(read(&block(b"one\n")).unwrap_err(), "0: the compressed data is truncated");
}

#[test]
fn zstd_may_have_a_long_window() {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(28).unwrap();
    encoder.write_all(b"one\n").unwrap();
    let file = encoder.finish().unwrap();
    assert!(zstd::decode_all(&file[..]).is_err());
    assert_eq!(read(&file).unwrap(), b"one\n");
}
