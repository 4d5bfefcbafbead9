//! Files that are not the text that a job would take them for.

use std::sync::Arc;

use gatefold_input::{Format, Options, Spellings, TableFormat, Words, text};

use crate::files::gzip;
use crate::{at_every_size, chunks, encoded_as};

fn formats() -> [Format; 4] {
    let words = |ascii| Format::Words(Words::new(ascii, "").unwrap());
    [words(false), words(true), Format::Kmers(3), Format::Windows(1)]
}

fn read(file: &[u8], format: &Format, options: Options) -> Result<Vec<u8>, String> {
    Ok(chunks(&[file], format, options)?.concat())
}

/// No kind of job takes it, unless it is declared raw.
#[track_caller]
fn is_refused(file: &[u8], cause: &str) {
    for format in formats() {
        let error = read(file, &format, Options::default()).expect_err(cause);
        assert!(error.contains(cause) && error.contains("--input-format raw"), "{error}");
    }
    let mut raw = Options::default();
    raw.tables.format = Some(TableFormat::Raw);
    assert_eq!(read(file, &Format::Windows(1), raw).unwrap(), file);
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

#[test]
fn archives_and_documents_are_refused() {
    let mut tar = [&b"a.txt"[..], &[0; 507], b"one two"].concat();
    tar[148..154].copy_from_slice(b"001357");
    is_refused(&gzip(&tar), "an archive (tar)");
    is_refused(b"PK\x03\x04\x14\0word/document.xml", "an archive (zip)");
    is_refused(b"7z\xbc\xaf\x27\x1c\0\x04", "an archive (7z)");
    is_refused(b"\x04\x22\x4d\x18\x64\x40one two", "compressed (LZ4)");
    is_refused(b"\x1f\x9d\x90one", "compressed (`compress`)");
    is_refused(&gzip(&gzip(b"one")), "compressed twice");
    is_refused(b"%PDF-1.4\n1 0 obj\n", "a PDF");
    is_refused(b"PAR1\x15\x04\x15one", "a Parquet table");
}

#[test]
fn other_binary_files_have_windows_but_no_words() {
    let mut random = fastrand::Rng::with_seed(1);
    for length in [200, 5000].repeat(20) {
        let noise: Vec<u8> = (0..length).map(|_| random.u8(..)).collect();
        let [unicode, ascii, _, windows] =
            formats().map(|it| read(&noise, &it, Options::default()));
        assert!(
            [unicode, ascii].iter().all(|it| it.as_ref().unwrap_err().contains("a binary file"))
        );
        assert_eq!(windows.unwrap(), noise);
    }
    let bright = [&b"BM\x06\x10\0\0\0\0"[..], &b"\xe8ab".repeat(2000)].concat();
    assert!(
        read(&bright, &formats()[1], Options::default()).unwrap_err().contains("a binary file")
    );
}

#[test]
fn wide_text_without_a_mark_is_refused() {
    for text in [
        "cat and cat",
        "Онегин",
        "Мой дядя самых честных правил\n",
        "नमस्ते दुनिया",
        "你好。",
        "天地玄黄宇宙洪荒日月盈昃",
        "わたしはねこである",
        "안녕하세요 세계\r\n",
        ">a\nACGT\n",
    ] {
        is_refused(&utf16(text, u16::to_le_bytes), "UTF-16 without a byte-order mark");
        is_refused(&utf16(text, u16::to_be_bytes), "UTF-16 without a byte-order mark");
        for mark in ["", "\u{feff}"] {
            for order in [u32::to_le_bytes, u32::to_be_bytes] {
                let units = mark.chars().chain(text.chars()).map(u32::from);
                is_refused(&Vec::from_iter(units.flat_map(order)), "UTF-32");
            }
        }
    }
    is_refused(&utf16("a cat", u16::to_le_bytes), "`--encoding utf-16le`");
    is_refused(&utf16("a cat", u16::to_be_bytes), "`--encoding utf-16be`");
}

#[test]
fn text_with_odd_bytes_is_still_text() {
    for file in [
        &b"./one\0./two\0./three\0"[..],
        b"padded\n\0\0\0\0\0\0\0\0",
        b"one\x01two\x02three\n",
        b"\x1b[1mb\x08bold\x07\x1b[0m\x0c\x1a",
        b"d\xe9j\xe0 vu, na\xefve gar\xe7on\n",
        b"ORCHARD and PAR1 start like tables\n",
    ] {
        for format in [Format::Words(Words::new(true, "").unwrap()), Format::Windows(1)] {
            assert_eq!(read(file, &format, Options::default()).unwrap(), file);
        }
    }
}

#[test]
fn a_malformed_character_is_placed_in_every_encoding() {
    let long = [&b"\x82\xa0\n".repeat(30_000)[..], b"\xff"].concat();
    let cases: [(&str, &[u8], &str); 8] = [
        ("shift_jis", b"a\nb\xffc", "line 2, byte offset 3: invalid Shift_JIS"),
        ("shift_jis", &long, "line 30001, byte offset 90000:"),
        ("gbk", b"ab\x81", "line 1, byte offset 2: invalid GBK"),
        ("utf-16be", b"\0a\xd8\0\0b", "line 1, byte offset 2: invalid UTF-16BE"),
        ("latin1", b"\xff\xfea\0b", "line 1, byte offset 4: invalid UTF-16LE"),
        ("cp1252", b"\xe9\xa9\n\x81", "line 2, byte offset 3: invalid windows-1252"),
        ("iso-8859-8", b"a\xa1", "line 1, byte offset 1: invalid ISO-8859-8"),
        ("ascii", b"caf\xe9", "line 1, byte offset 3: invalid ASCII"),
    ];
    for (label, file, place) in cases {
        for format in [Format::Words(Words::default()), Format::Windows(4)] {
            let error = read(file, &format, encoded_as(label)).unwrap_err();
            assert!(error.starts_with(&format!("0: {place}")), "{error}");
        }
    }
}

#[test]
fn a_search_stops_where_it_would_miss_a_pattern() {
    let search = |patterns: &[&str], file: &[u8]| {
        let patterns: Vec<Vec<u8>> = patterns.iter().map(|&pattern| pattern.into()).collect();
        let options =
            Options { spellings: Spellings::of(&patterns).map(Arc::new), ..Options::default() };
        at_every_size(&options, |options| read(file, &Format::Windows(1), options).err())
    };
    let (composed, decomposed) = ("café", "cafe\u{301}");
    let both = format!("日本語😀 {composed} 😀😀 {decomposed}.");
    assert!(search(&[composed], both.as_bytes()).unwrap().starts_with("0, byte offset 29: `cafe"));
    assert!(search(&[decomposed], both.as_bytes()).unwrap().starts_with("0, byte offset 14: `caf"));
    assert_eq!(search(&[composed, decomposed, "語"], both.as_bytes()), None);
    let latin = b"un bon caf\xe9 noir";
    assert!(search(&[composed], latin).unwrap().starts_with("0, byte offset 10: invalid UTF-8"));
    assert_eq!(search(&["noir"], latin), None);
}

#[test]
fn a_file_of_patterns_is_decoded_as_the_inputs_are() {
    let read = |file: &[u8], options: Options| text("p", file.to_vec(), options.encoding).ok();
    for file in [b"caf\xe9", "café".as_bytes(), &utf16("\u{feff}café", u16::to_be_bytes)] {
        assert_eq!(read(file, encoded_as("latin1")).unwrap(), "café");
    }
    assert_eq!(read(&gzip(b"caf\xe9"), encoded_as("latin1")).unwrap(), "café");
    assert_eq!(read(b"caf\xe9", Options::default()), None);
    assert_eq!(read(&utf16("cat", u16::to_le_bytes), Options::default()), None);
}
