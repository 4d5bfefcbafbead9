//! FASTA and FASTQ as a table, with a row for each sequence.

use std::sync::Arc;

use gatefold_ir::{Column, ColumnKind};

use super::block::{Block, Cutter, Described, EachRow, Fault, MAX_ROW_BYTES, Place, Row};
use super::cell::Cell;
use super::headings::Headings;
use super::scan::filled_lines;
use super::wanted::Wanted;
use crate::Error;
use crate::qualities::QualityCheck;
use crate::sequence_lines::{Appended, Extras, as_dna, is_usual};
use crate::sequences::Parser;
use crate::source::Source;

/// FASTA lacks the last.
const COLUMNS: [&str; 3] = ["name", "seq", "qual"];
const NAME: usize = 0;
const BASES: usize = 1;
const QUALITIES: usize = 2;

/// A line of so many letters is a sequence, whichever they are.
const LONG_LINE: usize = 30;

/// Whether a text starts as FASTA or FASTQ does. A table's first heading may start with `>` or `@` too,
/// so the lines below decide. `is_cut` says that the text goes on.
pub(super) fn is_start(start: &[u8], is_cut: bool) -> bool {
    let mut lines = filled_lines(start).map(|(_, line)| line.trim_ascii());
    let is_letters = |line: &[u8]| {
        line.iter().all(|&byte| byte.is_ascii_alphabetic() || b"-.*? ".contains(&byte))
    };
    let is_bases = |line: &[u8]| line.len() >= LONG_LINE || line.iter().copied().all(is_usual);
    match lines.next().map(|heading| heading[0]) {
        Some(b'>') => {
            let body = Vec::from_iter(lines.filter(|line| line[0] != b'>'));
            body.first().is_some_and(|line| is_letters(line)) && body.into_iter().any(is_bases)
        }
        Some(b'@') => lines.find(|line| !is_letters(line)).map_or(is_cut, |line| line[0] == b'+'),
        _ => false,
    }
}

/// Finds the first sequence, unless the file is empty.
pub(super) fn open(source: Source, wanted: &Wanted) -> Result<Option<Described>, Error> {
    let file = source.name.clone();
    let Some(parser) = Parser::open(source)? else { return Ok(None) };
    let needs_qualities =
        |(field, name): (&Column, &String)| name == COLUMNS[QUALITIES] && field.present.is_none();
    if !parser.has_qualities() && wanted.fields().iter().zip(&wanted.names).any(needs_qualities) {
        return Err(Error::of_file(
            file,
            "the job uses qualities, which FASTA does not have; give it FASTQ",
        ));
    }
    let count = if parser.has_qualities() { COLUMNS.len() } else { QUALITIES };
    let headings = Headings::named(COLUMNS[..count].iter().map(|&name| name.to_owned()).collect());
    let mut room = [None; COLUMNS.len()];
    for (field, name) in wanted.fields().iter().zip(&wanted.names) {
        if let (Ok(Some(position)), ColumnKind::Text(bytes)) = (headings.find(name), field.kind) {
            room[position] = Some(bytes);
        }
    }
    let cutter = SequenceCutter { file, parser, room, rows: 0, check: QualityCheck::default() };
    Ok(Some((headings, Box::new(cutter))))
}

struct SequenceCutter {
    file: Arc<str>,
    parser: Parser,
    /// For each column that fills a `Text`, the size of that.
    room: [Option<usize>; COLUMNS.len()],
    rows: u64,
    check: QualityCheck,
}

impl SequenceCutter {
    /// Adds a sequence to the block, with only the columns that are read. Returns false at the end of the file.
    fn read(&mut self, block: &mut SequenceBlock, positions: &[usize]) -> Result<bool, Error> {
        let is_read = |column| positions.contains(&column);
        let [names, bases, qualities] = &mut block.texts;
        let (mut name, mut length) = (String::new(), 0);
        let most = self.room[BASES].or(self.room[QUALITIES]).unwrap_or(MAX_ROW_BYTES);
        let (start, first_quality) = (bases.len(), qualities.len());
        loop {
            let before = bases.len();
            let extras = Extras {
                name: is_read(NAME).then_some(&mut name),
                qualities: is_read(QUALITIES).then_some(&mut *qualities),
            };
            let appended = self.parser.append(extras, bases)?;
            length += bases.len() - before;
            // A chromosome is measured without being held.
            if length > most || !is_read(BASES) {
                bases.truncate(start);
            }
            match appended {
                Appended::Some => {}
                Appended::Last => break,
                Appended::Nothing => return Ok(false),
            }
        }
        if length > most && (is_read(BASES) || is_read(QUALITIES)) {
            return Err(self.error(format!(
                "the sequence has {length} bases, and the job takes at most {most}; for short reads raise the \
                 `N` of its `Read<N>`, and for long sequences take `Kmer<K>` or a `Str`"
            )));
        }
        if is_read(QUALITIES) {
            let checked = self.check.add(&qualities[first_quality..], length);
            checked.map_err(|cause| self.error(cause))?;
        }
        names.extend_from_slice(name.as_bytes());
        block.bytes += name.len() + length + qualities.len() - first_quality + 1;
        block.ends.push(block.texts.each_ref().map(Vec::len));
        self.rows += 1;
        Ok(true)
    }

    fn error(&self, cause: String) -> Error {
        Error::Record { file: self.file.to_string(), row: self.rows, column: None, cause }
    }
}

impl Cutter for SequenceCutter {
    /// Every cell is a string, so there is no spelling to learn from the first rows.
    fn head(&mut self, _: &[usize]) -> Result<Option<Box<dyn Block>>, Error> {
        Ok(None)
    }

    fn cut(&mut self, positions: &[usize], step: usize) -> Result<Option<Box<dyn Block>>, Error> {
        let mut block = SequenceBlock { first_row: self.rows, ..SequenceBlock::default() };
        // Short reads still fill whole records.
        let record_bytes: usize = self.room.iter().flatten().sum();
        let mut has_more = true;
        while has_more && block.bytes.max(block.ends.len() * record_bytes) < step.max(1) {
            has_more = self.read(&mut block, positions)?;
        }
        self.check.verdict(!has_more).map_err(|cause| Error::of_file(&self.file, cause))?;
        // Lower case only marks repeats, and a job that compares letters must not miss those.
        block.texts[BASES].iter_mut().for_each(|base| *base = as_dna(base.to_ascii_uppercase()));
        Ok((!block.ends.is_empty()).then(|| Box::new(block) as Box<dyn Block>))
    }
}

#[derive(Default)]
struct SequenceBlock {
    first_row: u64,
    bytes: usize,
    /// Each column's cells, one after another.
    texts: [Vec<u8>; COLUMNS.len()],
    /// For each row, where its cells end.
    ends: Vec<[usize; COLUMNS.len()]>,
}

impl Block for SequenceBlock {
    fn bytes(&self) -> usize {
        self.bytes
    }

    fn max_rows(&self) -> usize {
        self.ends.len()
    }

    fn rows(&self, each: EachRow) -> Result<(), (Place, Fault)> {
        let mut starts = [0; COLUMNS.len()];
        for (row, &ends) in (self.first_row..).zip(&self.ends) {
            let cell = |at: usize| Cell::String(&self.texts[at][starts[at]..ends[at]]);
            each(Row::of(&cell)).map_err(|fault| (Place::Row(row), fault))?;
            starts = ends;
        }
        Ok(())
    }
}
