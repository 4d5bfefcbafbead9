//! What FASTA and FASTQ have in common: headings, and lines of bases.

use crate::error::{ENCODING_HINT, quoted};

pub(crate) const TRUNCATED: &str = "the file is truncated";
pub(crate) const NO_AT: &str = "a FASTQ record must start with `@`";

/// Which of a sequence's bases a parser has added.
#[derive(PartialEq)]
pub(crate) enum Appended {
    Some,
    /// Or all of them.
    Last,
    /// There is no further sequence.
    Nothing,
}

/// Where a parser puts what a sequence has besides its bases, if that is wanted.
pub(crate) struct Extras<'a> {
    /// It is set with the first bases.
    pub(crate) name: Option<&'a mut String>,
    /// They are added with the last bases.
    pub(crate) qualities: Option<&'a mut Vec<u8>>,
}

/// A file with lone carriage returns would pass for one heading without bases.
pub(crate) fn check_heading(heading: &[u8]) -> Result<(), String> {
    match memchr::memchr(b'\r', heading.trim_ascii_end()) {
        Some(_) => {
            Err("some lines end in a lone carriage return; convert them to line feeds".into())
        }
        None => Ok(()),
    }
}

/// A heading's first word.
pub(crate) fn name_of(heading: &[u8]) -> Result<String, String> {
    let name = heading.trim_ascii_start().split(u8::is_ascii_whitespace).next().unwrap_or_default();
    String::from_utf8(name.to_vec())
        .map_err(|_| format!("the name {} is invalid UTF-8; {ENCODING_HINT}", quoted(name)))
}

/// Whether this is one of the letters of which nearly all sequences consist, in either case. It has
/// no branches, so that many bytes can be tested at once.
#[inline(always)]
pub(crate) fn is_usual(byte: u8) -> bool {
    let small = byte | 0x20;
    (small | 2 == b'c') | (small == b'g') | (small | 1 == b'u') | (small == b'n')
}

/// RNA has U where DNA has T. Jobs see only the latter, so the two can be compared.
#[inline(always)]
pub(crate) fn as_dna(letter: u8) -> u8 {
    letter - u8::from(letter | 0x20 == b'u')
}

/// Adds a line's letters and gaps. White space is no part of a sequence.
pub(crate) fn append_line(line: &[u8], bases: &mut Vec<u8>) -> Result<(), String> {
    let line = line.trim_ascii_end();
    // Not stopping early lets the compiler check many bytes at once.
    if line.iter().fold(true, |all, &byte| all & is_usual(byte)) {
        bases.extend_from_slice(line);
        return Ok(());
    }
    let (mut letters, mut amino_acids) = (0, 0);
    for &byte in line.iter().filter(|byte| !matches!(byte, b' ' | b'\t')) {
        if !byte.is_ascii_alphabetic() && !b"-.*?".contains(&byte) {
            return Err(format!("{} is not a base", quoted(&[byte])));
        }
        letters += usize::from(byte.is_ascii_alphabetic());
        // These are a third of a protein, and stand for no base or choice of bases.
        amino_acids += usize::from(matches!(byte | 0x20, b'e' | b'f' | b'i' | b'l' | b'p' | b'q'));
        bases.push(byte);
    }
    if amino_acids > 1 && 8 * amino_acids > letters {
        return Err(format!("{} is a protein, and only DNA and RNA are read", quoted(line)));
    }
    Ok(())
}
