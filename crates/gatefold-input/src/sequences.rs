//! Reads FASTA and FASTQ, and cuts their bases into overlapping parts.

use std::path::Path;
use std::sync::Arc;

use gatefold_ir::{Origin, Records};
use needletail::FastxReader;
use needletail::errors::{ParseError, ParseErrorKind};
use needletail::parser::FastqReader;

use crate::error::quoted;
use crate::fasta::Fasta;
use crate::sequence_lines::{
    Appended, Extras, NO_AT, TRUNCATED, append_line, as_dna, check_heading, name_of,
};
use crate::short_lines::ShortLines;
use crate::sniff::Expected;
use crate::source::Source;
use crate::tidied::Tidied;
use crate::wrapped::{Wrapped, is_unusual};
use crate::{Error, Options, Progress, files};

/// How much of a FASTQ file tells whether it is wrapped.
const SAMPLE_BYTES: usize = 1 << 20;

/// Gives `each` the name and bases of every sequence in a file or folder. Case is left as it is,
/// and U becomes T.
/// Returns how many bytes were read, as [`Progress::input_bytes`] counts them.
pub fn sequences(
    path: &Path,
    options: &Options,
    mut each: impl FnMut(&str, &[u8]),
) -> Result<u64, Error> {
    let progress = Progress::default();
    for input in files::inputs(&[path.to_owned()])? {
        let source = Source::open(&input, Expected::Text, options, &progress)?;
        let Some(mut parser) = Parser::open(source)? else { continue };
        let (mut name, mut bases) = (String::new(), Vec::new());
        loop {
            match parser.append(Extras { name: Some(&mut name), qualities: None }, &mut bases)? {
                Appended::Some => continue,
                Appended::Last => {
                    bases.iter_mut().for_each(|letter| *letter = as_dna(*letter));
                    each(&name, &bases);
                }
                Appended::Nothing => break,
            }
            bases.clear();
        }
    }
    Ok(progress.input_bytes())
}

pub(crate) enum Parser {
    Fasta(Fasta),
    Usual(Usual),
    Wrapped(Wrapped),
}

impl Parser {
    /// Tells the format from the first character, unless there is none.
    pub(crate) fn open(mut source: Source) -> Result<Option<Parser>, Error> {
        source.skip_byte_order_mark()?;
        let mut source = Tidied::source(source)?;
        let mut skipped_lines = 0;
        let first = loop {
            let blank = source.buffer.len() - source.buffer.trim_ascii_start().len();
            skipped_lines += memchr::memchr_iter(b'\n', &source.take(blank)).count() as u64;
            match source.buffer.first() {
                Some(&first) => break first,
                None if source.ended => return Ok(None),
                None => source.grow(1 << 10, 1 << 10)?,
            }
        };
        let file = source.name.clone();
        let records: Box<dyn FastxReader> = match first {
            b'>' => return Ok(Some(Parser::Fasta(Fasta::new(source, skipped_lines)))),
            b'@' => {
                source.grow(SAMPLE_BYTES, SAMPLE_BYTES)?;
                let is_wrapped = is_unusual(&source.buffer);
                let stream = ShortLines::new(source.into_stream());
                if is_wrapped {
                    return Ok(Some(Parser::Wrapped(Wrapped::new(file, stream, skipped_lines))));
                }
                Box::new(FastqReader::new(stream))
            }
            _ => {
                let found = quoted(&[first]);
                let cause =
                    format!("FASTA starts with `>` and FASTQ with `@`, but this has {found}");
                return Err(Error::Row { file: file.to_string(), line: skipped_lines + 1, cause });
            }
        };
        Ok(Some(Parser::Usual(Usual { file, records, skipped_lines })))
    }

    pub(crate) fn has_qualities(&self) -> bool {
        !matches!(self, Parser::Fasta(_))
    }

    /// Adds more of a sequence's bases.
    pub(crate) fn append(
        &mut self,
        extras: Extras,
        bases: &mut Vec<u8>,
    ) -> Result<Appended, Error> {
        match self {
            Parser::Fasta(fasta) => fasta.append(extras.name, bases),
            Parser::Usual(usual) => usual.append(extras, bases),
            Parser::Wrapped(wrapped) => wrapped.append(extras, bases),
        }
    }
}

/// FASTQ with four lines to a record.
pub(crate) struct Usual {
    file: Arc<str>,
    records: Box<dyn FastxReader>,
    /// The blank lines before the first record, which `records` never saw.
    skipped_lines: u64,
}

impl Usual {
    fn append(
        &mut self,
        Extras { name, qualities }: Extras,
        bases: &mut Vec<u8>,
    ) -> Result<Appended, Error> {
        let record = match self.records.next() {
            None => return Ok(Appended::Nothing),
            Some(Ok(record)) => record,
            Some(Err(error)) => return Err(self.explain(error)),
        };
        let first_line = record.start_line_number() + self.skipped_lines;
        let error = |line, cause| Error::Row { file: self.file.to_string(), line, cause };
        check_heading(record.id()).map_err(|cause| error(first_line, cause))?;
        if let Some(name) = name {
            *name = name_of(record.id()).map_err(|cause| error(first_line, cause))?;
        }
        append_line(record.raw_seq(), bases).map_err(|cause| error(first_line + 1, cause))?;
        if let Some(qualities) = qualities {
            qualities.extend_from_slice(record.qual().unwrap_or_default().trim_ascii_end());
        }
        Ok(Appended::Last)
    }

    fn explain(&self, ParseError { msg, kind, position, .. }: ParseError) -> Error {
        let file = self.file.to_string();
        let cause = match kind {
            ParseErrorKind::Io => return Error::Io { file, cause: std::io::Error::other(msg) },
            ParseErrorKind::UnexpectedEnd => TRUNCATED.to_owned(),
            ParseErrorKind::InvalidStart => NO_AT.to_owned(),
            ParseErrorKind::InvalidSeparator => "a line with `+` must follow the bases".to_owned(),
            _ => msg.to_lowercase(),
        };
        let record = position.id.map(|id| format!(" (record {})", quoted(id.as_bytes())));
        let cause = cause + &record.unwrap_or_default();
        Error::Row { file, line: position.line + self.skipped_lines, cause }
    }
}

/// A file's sequences, each ended by a line feed.
pub(crate) struct Bases {
    parser: Parser,
    overlap: usize,
    /// Where names are collected, if they are.
    names: Option<Progress>,
    /// The name of the sequence being read, and its length so far.
    sequence: (String, u64),
    buffer: Vec<u8>,
    /// Where the next part starts in the buffer, and its origin.
    next: usize,
    origin: Origin,
    repeated: usize,
}

impl Bases {
    /// Finds the first record, unless the file is empty.
    pub(crate) fn open(
        source: Source,
        k: u32,
        input: u32,
        names: Option<Progress>,
    ) -> Result<Option<Bases>, Error> {
        let (overlap, origin) = (k as usize - 1, Origin { input, ..Origin::default() });
        let bases = |parser| Bases {
            parser,
            overlap,
            names,
            sequence: Default::default(),
            buffer: vec![],
            next: 0,
            origin,
            repeated: 0,
        };
        Ok(Parser::open(source)?.map(bases))
    }

    /// Takes at most `step` new bytes, unless none are left.
    pub(crate) fn cut(&mut self, step: usize) -> Result<Option<Records>, Error> {
        let wanted = self.repeated.saturating_add(step.max(1));
        if self.buffer.len() - self.next < wanted {
            self.buffer.drain(..std::mem::take(&mut self.next));
            while self.buffer.len() < wanted && self.read_more()? {}
        }
        let rest = &self.buffer[self.next..];
        let bytes: Vec<u8> = rest[..wanted.min(rest.len())].iter().map(|&it| as_dna(it)).collect();
        let (start, repeated) = (self.origin, self.repeated);
        if bytes.len() == repeated {
            return Ok(None);
        }
        let line_start = memchr::memrchr(b'\n', &bytes).map_or(0, |end| end + 1);
        if line_start > 0 {
            self.origin.row += memchr::memchr_iter(b'\n', &bytes).count() as u64;
            self.origin.offset = 0;
        }
        self.repeated = self.overlap.min(bytes.len() - line_start);
        self.origin.offset += (bytes.len() - line_start - self.repeated) as u64;
        self.next += bytes.len() - self.repeated;
        Ok(Some(Records { bytes, start, repeated, tail: false }))
    }

    fn read_more(&mut self) -> Result<bool, Error> {
        let ((name, length), before) = (&mut self.sequence, self.buffer.len());
        let extras = Extras { name: self.names.is_some().then_some(name), qualities: None };
        let appended = self.parser.append(extras, &mut self.buffer)?;
        *length += (self.buffer.len() - before) as u64;
        if appended == Appended::Last {
            let (name, length) = std::mem::take(&mut self.sequence);
            if let Some(names) = &self.names {
                names.add_sequence(self.origin.input, name, length);
            }
            self.buffer.push(b'\n');
        }
        Ok(appended != Appended::Nothing)
    }
}
