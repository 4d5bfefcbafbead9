//! Reads numbers from CSV and its relatives, with or without a header.

use std::io::{self, Chain, Read};

use csv::{ByteRecord, ReaderBuilder, Terminator};

use super::decimal::{is_missing, is_number};
use super::select::numbered;
use super::{Decimal, Numbers, Selection, Sink, Stream};
use crate::header::{DELIMITERS, Header};
use crate::source::Source;
use crate::{Error, Options};

/// How many rows decide whether a column is numeric.
const SAMPLE_ROWS: usize = 1000;

/// The longest row. Without a limit, one stray quote would pull a whole file into memory.
const MAX_ROW_BYTES: usize = 64 << 20;

/// Returns nothing for an empty file.
pub(super) fn read(
    source: Source,
    selection: &Selection,
    options: &Options,
    each: Sink,
) -> Result<Option<Numbers>, Error> {
    let file = source.name.to_string();
    let mut lines = Lines::new(source, options)?;
    let mut sample = Vec::new();
    let mut record = ByteRecord::new();
    while sample.len() < SAMPLE_ROWS
        && let Some(line) = lines.next(&mut record)?
    {
        sample.push((line, record.clone()));
    }
    let Some((line, first)) = sample.first() else { return Ok(None) };
    let headings = first.iter().map(|name| String::from_utf8_lossy(name).trim().to_owned());
    let headings: Vec<String> = headings.collect();
    let has_header = is_header(&headings, selection);
    let header = numbered(headings.len());
    let header = if has_header { Header { headings, ..header } } else { header };
    let rows = &sample[usize::from(has_header)..];
    // A stray word in a column of numbers is an error to report, not a reason to drop the column.
    let is_numeric = |at| {
        let cells = rows.iter().filter_map(|(_, row)| row.get(at)).filter(|cell| !is_missing(cell));
        let numbers = cells.clone().filter(|cell| is_number(cell)).count();
        !has_header || rows.is_empty() || (numbers > 0 && 2 * numbers >= cells.count())
    };
    let row_error = |line, cause| Error::Row { file: file.clone(), line, cause };
    let chosen = selection.choose(&header, has_header, is_numeric);
    let chosen = chosen.map_err(|cause| row_error(*line, cause))?;

    let mut numbers = vec![Decimal::default(); chosen.len()];
    let mut take = |line, row: &ByteRecord| {
        let (found, expected) = (row.len(), header.headings.len());
        if found != expected {
            let first = if has_header { "header" } else { "first row" };
            let cause = format!("the row has {found} fields, but the {first} has {expected}");
            return Err(row_error(line, cause));
        }
        for (number, &at) in numbers.iter_mut().zip(&chosen) {
            *number = Decimal::parse(&row[at]).map_err(|cause| Error::Cell {
                file: file.clone(),
                line,
                column: header.headings[at].clone(),
                cause,
            })?;
        }
        each(&numbers)
    };
    rows.iter().try_for_each(|(line, row)| take(*line, row))?;
    while let Some(line) = lines.next(&mut record)? {
        take(line, &record)?;
    }
    let names = chosen.iter().map(|&at| header.headings[at].clone()).collect();
    Ok(Some(Numbers { names, has_header, input_bytes: 0 }))
}

fn is_header(first: &[String], selection: &Selection) -> bool {
    let positions = numbered(first.len()).headings;
    let is_word = |cell: &String| cell.parse::<f64>().is_err() && !is_missing(cell.as_bytes());
    let has_number = first.iter().any(|cell| is_number(cell.as_bytes()));
    let from_pandas = first.len() > 1 && first[0].is_empty() && positions.starts_with(&first[1..]);
    // Headings may be years, say.
    let is_asked_for = selection.named().all(|name| first.contains(name))
        && selection.named().any(|name| !positions.contains(name));
    from_pandas || is_asked_for || !has_number || (!selection.matrix && first.iter().any(is_word))
}

/// Rows, with the lines on which they start.
struct Lines {
    file: String,
    parser: csv::Reader<Text>,
}

impl Lines {
    fn new(mut source: Source, options: &Options) -> Result<Lines, Error> {
        source.skip_byte_order_mark()?;
        let file = source.name.to_string();
        let mut lines = source.buffer.trim_ascii_start().split(|byte| b"\r\n".contains(byte));
        let first = lines.next().unwrap_or_default();
        let header = Header::parse(first, DELIMITERS);
        let header = header.map_err(|cause| Error::Row { file: file.clone(), line: 1, cause })?;
        // `numpy.savetxt` writes spaces.
        let spaced = first.contains(&b' ') && first.split(|&byte| byte == b' ').all(is_number);
        let delimiter = options.delimiter.unwrap_or(if spaced { b' ' } else { header.delimiter });
        let bare_returns = source.buffer.contains(&b'\r') && !source.buffer.contains(&b'\n');
        let stream = (Box::new(source.into_stream()) as Stream).chain(&b"\n"[..]);
        // The parser counts line feeds, so its count is only right if every row ends in one.
        let parser = ReaderBuilder::new()
            .delimiter(delimiter)
            .terminator(Terminator::Any(b'\n'))
            .has_headers(false)
            .flexible(true)
            .from_reader(Text { stream, bare_returns, row_bytes: 0, ended: false });
        Ok(Lines { file, parser })
    }

    fn next(&mut self, record: &mut ByteRecord) -> Result<Option<u64>, Error> {
        loop {
            self.parser.get_mut().row_bytes = 0;
            let read = self.parser.read_byte_record(record);
            if !read.map_err(|error| Error::at(&self.file)(error.into()))? {
                return Ok(None);
            }
            let inside = memchr::memchr_iter(b'\n', record.as_slice()).count() as u64;
            let line = self.parser.position().line().saturating_sub(inside);
            if self.parser.get_ref().ended {
                let cause = "a quote is not closed, or the row is too long".to_owned();
                return Err(Error::Row { file: self.file.clone(), line, cause });
            }
            if !record.as_slice().trim_ascii().is_empty() {
                return Ok(Some(line - 1));
            }
        }
    }
}

/// A text in which every row ends in a line feed. It ends early in a row that is too long.
struct Text {
    stream: Chain<Stream, &'static [u8]>,
    bare_returns: bool,
    row_bytes: usize,
    ended: bool,
}

impl Read for Text {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = if self.row_bytes > MAX_ROW_BYTES { 0 } else { self.stream.read(buffer)? };
        if self.bare_returns {
            buffer[..count].iter_mut().filter(|byte| **byte == b'\r').for_each(|end| *end = b'\n');
        }
        self.row_bytes += count;
        self.ended = count == 0;
        Ok(count)
    }
}
