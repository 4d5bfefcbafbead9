//! Cuts a table between its rows, and parses the parts into packed records.

use std::sync::Arc;

use csv::ByteRecord;
use gatefold_ir::{Column, ColumnKind, Layout, Type};

use crate::error::ENCODING_HINT;
use crate::header::{self, DELIMITERS, Header};
use crate::scan::{RowEnds, count_lines, is_line_end};
use crate::source::Source;
use crate::{Error, Options, cell};

/// The longest row. Without a limit, one stray quote would pull a whole file into memory.
const MAX_ROW_BYTES: usize = 64 << 20;

/// Which of a table's columns to read.
#[derive(Clone, Copy)]
pub(crate) enum Wanted<'a> {
    Named(&'a [Column]),
    /// By position instead, if no name matches and the file has as many.
    NamedOrAll(&'a [Column]),
    /// An integer for each leaf: from the columns with these names, or else from all.
    Numbers(&'a [String]),
}

impl Wanted<'_> {
    /// The columns, each with its position in the file.
    fn find(self, header: &Header, leaves: &[Type]) -> Result<Vec<(usize, Column)>, String> {
        let count = header.headings.len();
        match self {
            Wanted::NamedOrAll(columns)
                if columns.len() == count && !columns.iter().any(|one| header.has(&one.name)) =>
            {
                Ok(columns.iter().cloned().enumerate().collect())
            }
            Wanted::Named(columns) | Wanted::NamedOrAll(columns) => {
                columns.iter().map(|one| Ok((header.find(&one.name)?, one.clone()))).collect()
            }
            Wanted::Numbers([]) if count != leaves.len() => Err(format!(
                "the job takes {} columns, but the header has {count}: {}; choose with `--columns`",
                leaves.len(),
                header.list()
            )),
            Wanted::Numbers(names) => {
                let column = |(leaf, &ty)| {
                    let at = names.get(leaf).map_or(Ok(leaf), |name: &String| header.find(name))?;
                    let (name, kind) = (header.headings[at].clone(), ColumnKind::Int(ty));
                    Ok((at, Column { name, kind, leaf, present: None }))
                };
                leaves.iter().enumerate().map(column).collect()
            }
        }
    }
}

/// How one file's rows become records.
struct Plan {
    file: Arc<str>,
    header: Header,
    /// The job's columns, each with its position in the file.
    columns: Vec<(usize, Column)>,
    layout: Layout,
}

/// A table whose header has been read.
pub(crate) struct Table {
    lines: Lines,
    plan: Arc<Plan>,
}

impl Table {
    /// Reads the header, unless the file is empty.
    pub(crate) fn open(
        source: Source,
        wanted: Wanted,
        leaves: &[Type],
        options: &Options,
    ) -> Result<Option<Table>, Error> {
        let mut lines = Lines { source, line: 1 };
        lines.source.skip_byte_order_mark()?;
        let file = lines.source.name.clone();
        let delimiters = options.delimiter.as_ref().map_or(DELIMITERS, std::slice::from_ref);
        let error = |line, cause| Error::Row { file: file.to_string(), line, cause };
        let (header, line) = loop {
            lines.skip_line_ends(options.chunk_bytes)?;
            let line = lines.line;
            let text = lines.take(options.chunk_bytes, delimiters, |ends| ends.next())?;
            if text.is_empty() {
                return Ok(None);
            }
            let header = Header::parse(&text, delimiters).map_err(|cause| error(line, cause))?;
            if !header.headings.iter().all(String::is_empty) {
                break (header, line);
            }
        };
        let columns = wanted.find(&header, leaves).map_err(|cause| error(line, cause))?;
        let plan = Plan { file, header, columns, layout: Layout::packed(leaves) };
        Ok(Some(Table { lines, plan: Arc::new(plan) }))
    }

    /// How many of its parsed rows these bytes hold.
    pub(crate) fn count(&self, records: &[u8]) -> u64 {
        (records.len() / self.plan.layout.bytes.max(1)) as u64
    }

    /// Takes about `step` bytes, unless none are left.
    pub(crate) fn cut(&mut self, step: usize) -> Result<Option<Rows>, Error> {
        let (line, offset) = (self.lines.line, self.lines.source.offset);
        let delimiter = [self.plan.header.delimiter];
        let bytes = self.lines.take(step, &delimiter, |ends| ends.filter(|&end| end > 0).last())?;
        Ok((!bytes.is_empty()).then(|| Rows { bytes, plan: self.plan.clone(), line, offset }))
    }
}

/// A source, and the number of the line at which its buffer starts.
struct Lines {
    source: Source,
    line: u64,
}

impl Lines {
    fn advance(&mut self, length: usize) -> Vec<u8> {
        self.line += count_lines(&self.source.buffer[..length]);
        self.source.take(length)
    }

    fn skip_line_ends(&mut self, step: usize) -> Result<(), Error> {
        loop {
            let held = self.source.buffer.len();
            let blank = self.source.buffer.iter().take_while(|&&byte| is_line_end(byte)).count();
            if blank < held || self.source.ended {
                self.advance(blank);
                return Ok(());
            }
            // A last CR stays, as its LF may follow.
            self.advance(held - usize::from(self.source.buffer.ends_with(b"\r")));
            self.source.grow(step, MAX_ROW_BYTES)?;
        }
    }

    /// Takes the text before the row end that `choose` picks, or else the last row. The line end
    /// stays for the next part, which so never starts with what could pass for a byte-order mark.
    fn take(
        &mut self,
        step: usize,
        delimiters: &[u8],
        choose: impl Fn(&mut RowEnds) -> Option<usize>,
    ) -> Result<Vec<u8>, Error> {
        if self.source.buffer.len() < step {
            self.source.grow(step - self.source.buffer.len(), MAX_ROW_BYTES)?;
        }
        loop {
            let text = &self.source.buffer;
            let mut ends = RowEnds::new(text, delimiters);
            let (end, too_long) = (choose(&mut ends), text.len() > MAX_ROW_BYTES);
            let (at, cause) = match (end, ends.open_quote) {
                (Some(end), _) => return Ok(self.advance(end)),
                (None, None) if self.source.ended => return Ok(self.advance(text.len())),
                (None, Some(at)) if self.source.ended => (at, "a quote is never closed".to_owned()),
                (None, Some(at)) if too_long => {
                    (at, format!("a quote is not closed within {} MiB", MAX_ROW_BYTES >> 20))
                }
                (None, None) if too_long => {
                    (text.len(), format!("the row is longer than {} MiB", MAX_ROW_BYTES >> 20))
                }
                (None, _) => {
                    self.source.grow(step, MAX_ROW_BYTES)?;
                    continue;
                }
            };
            let line = self.line + count_lines(&text[..at]);
            return Err(Error::Row { file: self.source.name.to_string(), line, cause });
        }
    }
}

/// A part of a table that holds whole rows.
pub(crate) struct Rows {
    pub(crate) bytes: Vec<u8>,
    plan: Arc<Plan>,
    line: u64,
    offset: u64,
}

impl Rows {
    pub(crate) fn parse(self) -> Result<Vec<u8>, Error> {
        let Plan { header, columns, layout, .. } = &*self.plan;
        let valid = encoding_rs::Encoding::utf8_valid_up_to(&self.bytes);
        let mut parser = header::parser(&self.bytes, header.delimiter);
        let (mut cells, mut records) = (ByteRecord::new(), Vec::new());
        loop {
            let start = parser.position().byte() as usize;
            match parser.read_byte_record(&mut cells) {
                Ok(true) => {}
                Ok(false) => return Ok(records),
                Err(cause) => return Err(self.error(start, None, cause.to_string())),
            }
            if parser.position().byte() as usize > valid {
                let column = cells.iter().position(|cell| str::from_utf8(cell).is_err());
                let offset = self.offset + valid as u64;
                let cause = format!("invalid UTF-8 at byte offset {offset}; {ENCODING_HINT}");
                return Err(self.error(start, column, cause));
            }
            if cells.as_slice().trim_ascii().is_empty() {
                continue;
            }
            let (found, expected) = (cells.len(), header.headings.len());
            if found != expected {
                let fields = if found == 1 { "field" } else { "fields" };
                let cause = format!("the row has {found} {fields}, but the header has {expected}");
                return Err(self.error(start, None, cause));
            }
            let filled = records.len();
            records.resize(filled + layout.bytes, 0);
            for (position, column) in columns {
                cell::write(&cells[*position], column, layout, &mut records[filled..])
                    .map_err(|cause| self.error(start, Some(*position), cause))?;
            }
        }
    }

    /// An error in the first row from `start` on.
    fn error(&self, start: usize, column: Option<usize>, cause: String) -> Error {
        let blank = self.bytes[start..].iter().take_while(|&&byte| is_line_end(byte)).count();
        let line = self.line + count_lines(&self.bytes[..start + blank]);
        let file = self.plan.file.to_string();
        match column.and_then(|position| self.plan.header.headings.get(position)) {
            Some(heading) => Error::Cell { file, line, column: heading.clone(), cause },
            None => Error::Row { file, line, cause },
        }
    }
}
