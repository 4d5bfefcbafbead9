//! Word count on awkward inputs, on every back end.

use std::fs::File;
use std::io::Write;

use crate::support::{Folder, Ran};
use crate::{BACK_ENDS, naive_wordcount, prose};

#[track_caller]
fn counts(input: impl AsRef<[u8]>, options: &str, rows: &str) {
    let folder = Folder::new();
    folder.write("in.txt", input);
    let expected = format!("word\tcount\n{}", rows.replace(' ', "\t"));
    folder.prints_everywhere(&format!("wordcount in.txt {options}"), &expected);
}

#[track_caller]
fn counts_as_the_reference_does(text: &str, options: &str) {
    let folder = Folder::with(&[("in.txt", text)]);
    folder.prints_everywhere(&format!("wordcount in.txt {options}"), &naive_wordcount(text));
}

#[test]
fn input_without_words_gives_only_the_header() {
    for text in ["", "\n", "\u{feff}", " 12, 13 ... \0\r\n"] {
        counts(text, "", "");
    }
}

#[test]
fn the_last_word_needs_no_newline() {
    counts("to be or not to be", "", "be 2\nto 2\nnot 1\nor 1\n");
    for length in [1, 7, 8, 9, 15, 16, 17, 32, 33] {
        counts_as_the_reference_does(&"x".repeat(length), "");
    }
}

#[test]
fn a_byte_order_mark_and_crlf_are_not_part_of_words() {
    counts("\u{feff}One\r\ntwo\r\nONE\r\n", "", "one 2\ntwo 1\n");
}

#[test]
fn utf16_is_known_by_its_byte_order_mark() {
    let units = || "\u{feff}Über über 😀 мир\r\n".encode_utf16();
    let expected = "über 2\nмир 1\n";
    counts(units().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(), "", expected);
    counts(units().flat_map(u16::to_be_bytes).collect::<Vec<u8>>(), "", expected);
    let unmarked: Vec<u8> = units().skip(1).flat_map(u16::to_le_bytes).collect();
    counts(unmarked, "--encoding utf-16le", expected);
}

#[test]
fn german_is_lower_cased_and_composed() {
    let text = "„Größe“ – GRÖẞE, Gro\u{308}ße; Donaudampfschifffahrtsgesellschaft\u{a0}Äpfel";
    counts(text, "", "größe 3\ndonaudampfschifffahrtsgesellschaft 1\näpfel 1\n");
    counts(b"Gr\xf6\xdfe GR\xd6\xdfE", "--encoding latin1", "größe 2\n");
}

#[test]
fn russian_words_are_often_too_long_for_the_datapath() {
    let text = "«Мир» — МИР, и\u{306}од Йод… Достопримечательность достопримечательность ёж";
    counts(text, "", "достопримечательность 2\nйод 2\nмир 2\nёж 1\n");
}

#[test]
fn with_ascii_any_other_byte_separates() {
    counts(b"caf\xc3\xa9s Caf\xff@[`{z", "--ascii", "CAF 2\nS 1\nZ 1\n");
}

#[test]
fn word_chars_join_words() {
    counts("Don't stop, don't r2d2", "--word-chars '2", "don't 2\nr2d2 1\nstop 1\n");
}

#[test]
fn a_ten_megabyte_word_is_one_word() {
    let long = "Abcdefghij".repeat(1_000_000);
    counts_as_the_reference_does(&format!("a {long} b a"), "--split-size 1000000");
}

#[test]
fn a_million_distinct_words_are_all_kept() {
    let spell =
        |n: u32| (0..5).map(move |place| (b'a' + (n / 26u32.pow(place) % 26) as u8) as char);
    let text: String = (0..1_000_000).flat_map(|n| spell(n).chain([' '])).collect();
    counts_as_the_reference_does(&text, "");
}

#[test]
fn words_of_every_length_at_every_offset_differ_by_their_last_letter() {
    let mut text = String::new();
    for (length, gap) in (0..70).flat_map(|length| (1..=33).map(move |gap| (length, gap))) {
        text += &format!("{}{}{}", "w".repeat(length), ["a", "B"][gap % 2], " ".repeat(gap));
    }
    counts_as_the_reference_does(&text, "");
}

#[test]
fn splits_and_threads_do_not_change_the_answer() {
    let text = prose(1, 60_000);
    for options in ["--split-size 61 --threads 3", "--split-size 4096 --threads 1"] {
        counts_as_the_reference_does(&text, options);
    }
}

#[test]
fn words_do_not_run_on_from_one_file_to_the_next() {
    let folder = Folder::with(&[("a.txt", "fire"), ("more/b.txt", "fly"), ("more/c/d.txt", "fly")]);
    folder.prints_everywhere("wordcount a.txt more", "word\tcount\nfly\t2\nfire\t1\n");
}

#[test]
fn compressed_files_and_standard_input_are_read() {
    let text = prose(2, 30_000);
    let (folder, expected) = (Folder::with(&[("in.txt", &text)]), naive_wordcount(&text));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    let gzip = gzip.finish().unwrap();
    folder.write("in.txt.gz", &gzip);
    folder.write("cut.txt.gz", &gzip[..gzip.len() / 2]);
    folder.write("in.txt.zst", zstd::encode_all(text.as_bytes(), 1).unwrap());
    folder.prints_everywhere("wordcount in.txt.gz", &expected);
    folder.prints_everywhere("wordcount in.txt.zst", &expected);
    folder.fails_everywhere("wordcount cut.txt.gz", &["cut.txt.gz"]);
    for back_end in BACK_ENDS {
        let mut command = folder.command(&format!("run wordcount - {back_end}"));
        command.stdin(File::open(folder.path("in.txt")).unwrap());
        assert_eq!(Ran::of(&mut command).ok(), expected);
    }
}

#[test]
fn invalid_utf8_names_the_file_the_offset_and_the_way_out() {
    let folder = Folder::with(&[("good.txt", "fine")]);
    folder.write("bad.txt", ["é ".repeat(257).as_bytes(), b"\xe4 rest"].concat());
    folder.write("cut.txt", ["ab ".repeat(257).as_bytes(), b"\xc3"].concat());
    for name in ["bad.txt", "cut.txt"] {
        let arguments = format!("wordcount good.txt {name} --split-size 100");
        folder.fails_everywhere(&arguments, &[name, "771", "--encoding"]);
    }
}
