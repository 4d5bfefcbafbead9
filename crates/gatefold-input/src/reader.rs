//! Goes through the inputs in order, and cuts them into chunks.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::vec;

use gatefold_ir::text::TextRows;
use gatefold_ir::{ColumnKind, Origin, Records};

use crate::bitmap::Bitmap;
use crate::chunk::Part;
use crate::files::Input;
use crate::lines::Lines;
use crate::pixels::Pixels;
use crate::sequences::Bases;
use crate::sniff::Expected;
use crate::source::Source;
use crate::table::{AlwaysAbsent, Table};
use crate::windows::Windows;
use crate::words::Text;
use crate::{Chunk, Error, Format, Inputs, Options, Progress, Words};

/// The chunks of a list of inputs. No chunk spans two files.
pub struct Reader {
    waiting: vec::IntoIter<Input>,
    opened: u32,
    open: Option<Open>,
    /// The name of the input that was opened last.
    name: Arc<str>,
    /// The next of the waiting inputs, if they are images that have been decoded already.
    decoded: VecDeque<Result<Pixels, Error>>,
    /// Chunks of text that have been prepared already.
    prepared: VecDeque<Chunk>,
    /// The origin of the open file's next word or row.
    next: Origin,
    always_absent: AlwaysAbsent,
    format: Format,
    options: Options,
    progress: Progress,
}

enum Open {
    Text(Source, Arc<Words>),
    Lines(Source, Arc<TextRows>),
    Table(Table, Input),
    Bases(Bases),
    Windows(Windows),
    Pixels(Pixels),
    Bitmap(Bitmap),
}

impl Reader {
    /// Lists the inputs: files, folders, and `-` for standard input. Each is opened in its turn.
    pub fn new(paths: &[PathBuf], format: Format, options: Options) -> Result<Reader, Error> {
        Reader::over(Inputs::list(paths)?, format, options)
    }

    /// Like [`Reader::new`], for inputs that have already been listed.
    pub fn over(Inputs(inputs): Inputs, format: Format, options: Options) -> Result<Reader, Error> {
        options.check()?;
        format.check(&options)?;
        let progress = Progress::new(&inputs);
        let (waiting, next) = (inputs.into_iter(), Origin::default());
        Ok(Reader {
            waiting,
            opened: 0,
            open: None,
            name: Arc::default(),
            decoded: VecDeque::new(),
            prepared: VecDeque::new(),
            next,
            always_absent: AlwaysAbsent::default(),
            format,
            options,
            progress,
        })
    }

    /// A view of how much has been read.
    pub fn progress(&self) -> Progress {
        self.progress.clone()
    }

    fn open(&mut self, input: &Input) -> Result<Option<Open>, Error> {
        let Reader { options, progress, .. } = &*self;
        let source = |expected| Source::open(input, expected, options, progress);
        let table = |table| Open::Table(table, input.clone());
        Ok(match &self.format {
            Format::Words(words) => {
                Some(Open::Text(source(Expected::Text)?, Arc::new(words.clone())))
            }
            Format::Rows { columns, leaves } => {
                Table::of_fields(input, columns, leaves, options, progress)?.map(table)
            }
            Format::TextRows(columns, texts) => {
                Table::of_fields(input, columns, &texts.rows.leaves, options, progress)?.map(table)
            }
            Format::Lines(texts) => {
                let mut source = source(Expected::Text)?;
                source.skip_byte_order_mark()?;
                Some(Open::Lines(source, texts.rows.clone()))
            }
            Format::Numbers(leaves) => {
                let kinds = Vec::from_iter(leaves.iter().copied().map(ColumnKind::Int));
                Table::of_numbers(input, &kinds, leaves, options, progress)?.map(table)
            }
            &Format::Floats(format, count) => {
                let (kinds, leaves) =
                    (vec![ColumnKind::Float(format); count], vec![format.leaf(); count]);
                Table::of_numbers(input, &kinds, &leaves, options, progress)?.map(table)
            }
            Format::Kmers(k) => {
                let names = options.origins.then(|| progress.clone());
                Bases::open(source(Expected::Text)?, *k, self.next.input, names)?.map(Open::Bases)
            }
            Format::Windows(width) => {
                let spellings = options.spellings.clone();
                Some(Open::Windows(Windows::new(source(Expected::Bytes)?, *width, spellings)))
            }
            Format::Pixels => Some(self.open_image(input)?),
        })
    }

    fn open_image(&mut self, input: &Input) -> Result<Open, Error> {
        if self.decoded.is_empty() {
            if let Some(bitmap) = Bitmap::open(input, &self.progress) {
                return Ok(Open::Bitmap(bitmap));
            }
            let (later, threads) = (self.waiting.as_slice(), self.options.threads);
            self.decoded = Pixels::open_several(input, later, threads, &self.progress);
        }
        self.decoded.pop_front().expect("one has been decoded").map(Open::Pixels)
    }

    fn cut(&mut self) -> Result<Option<Part>, Error> {
        let (step, origins) = (self.options.chunk_bytes, self.options.origins);
        loop {
            let input = self.next.input;
            let ready = |records: Records| {
                let start = if origins { records.start } else { Origin::default() };
                Part::Ready(Records { start: Origin { input, ..start }, ..records })
            };
            let part = match &mut self.open {
                Some(Open::Text(source, words)) => {
                    Text::cut(source, words, step)?.map(|text| Part::Text(text, input))
                }
                Some(Open::Lines(source, rows)) => {
                    Lines::cut(source, rows, step)?.map(|lines| Part::Lines(lines, input))
                }
                Some(Open::Table(table, file)) => {
                    let rows = table.cut(step);
                    // Not every format is read to its end, and a change explains any error.
                    if !matches!(rows, Ok(Some(_))) {
                        file.check_unchanged()?;
                    }
                    rows?.map(|rows| Part::Rows(rows, input))
                }
                Some(Open::Bases(bases)) => bases.cut(step)?.map(ready),
                Some(Open::Windows(windows)) => windows.cut(step, input, origins)?,
                Some(Open::Pixels(pixels)) => pixels.cut(step).map(ready),
                Some(Open::Bitmap(bitmap)) => bitmap.cut(step, input, origins),
                None => None,
            };
            if part.is_some() {
                return Ok(part);
            }
            if let Some(Open::Table(mut table, _)) = self.open.take() {
                self.always_absent.add(table.take_absent_fields());
            }
            let Some(input) = self.waiting.next() else {
                return self.always_absent.check().map(|()| None);
            };
            self.next = Origin { input: self.opened, ..Origin::default() };
            self.opened += 1;
            self.name = input.name().into();
            self.open = self.open(&input)?;
            // A misspelt field need not wait for the last file to be read.
            if let Some(Open::Table(table, _)) = &mut self.open
                && self.waiting.len() == 0
                && table.knows_its_columns()
            {
                self.always_absent.add(table.take_absent_fields());
                self.always_absent.check()?;
            }
        }
    }

    fn chunk(&mut self) -> Result<Option<Chunk>, Error> {
        if let Some(chunk) = self.prepared.pop_front() {
            return Ok(Some(chunk));
        }
        let Some(part) = self.cut()? else { return Ok(None) };
        let source_bytes = part.source_bytes();
        // Where the next text or rows start is known only once these are parsed.
        match (part, &self.open) {
            (Part::Text(text, _), _) if self.options.origins => {
                let mut left = source_bytes;
                for (bytes, length) in text.prepare()?.pieces() {
                    let records = Records { bytes, start: self.next, ..Records::default() };
                    // A file's last piece may have gained a separator.
                    let own = length.min(left);
                    self.prepared.push_back(Chunk::new(Part::Ready(records), own));
                    self.next.offset += length as u64;
                    left -= own;
                }
                Ok(self.prepared.pop_front())
            }
            (Part::Rows(rows, _), Some(Open::Table(table, _))) if self.options.origins => {
                let parsed = rows.parse(self.next)?;
                self.next.row += table.count(&parsed);
                Ok(Some(Chunk::new(parsed.into(), source_bytes)))
            }
            (Part::Lines(lines, _), _) if self.options.origins => {
                let batch = lines.parse(self.next)?;
                self.next.row += batch.rows() as u64;
                Ok(Some(Chunk::new(Part::Columns(batch), source_bytes)))
            }
            (part, _) => Ok(Some(Chunk::new(part, source_bytes))),
        }
    }
}

impl Iterator for Reader {
    type Item = Chunk;

    fn next(&mut self) -> Option<Chunk> {
        let mut chunk = self.chunk().unwrap_or_else(|error| {
            (self.open, self.waiting, self.always_absent) = Default::default();
            Some(error.into())
        })?;
        chunk.texts = self.format.texts().map(|texts| (texts.clone(), self.name.clone()));
        Some(chunk)
    }
}
