//! Opens a table of any format, and plans how its rows are read.

use std::any::Any;
use std::sync::Arc;

use super::block::{Block, Cutter, Fault, MAX_COLUMNS, Place, TakeRows, too_many_columns};
use super::cell::Spelling;
use super::headings::Headings;
use super::survey::Survey;
use super::wanted::{Role, Wanted};
use super::{arrow, choice, detect, json, npy, parquet, text};
use crate::error::ENCODING_HINT;
use crate::files::Input;
use crate::source::Source;
use crate::{Error, Options, Progress, TableFormat};

/// What holds for all of one file's rows.
pub(super) struct Plan {
    file: Arc<str>,
    pub(super) headings: Headings,
    /// The position of each column that is read.
    pub(super) positions: Vec<usize>,
    /// And how it is spelled.
    pub(super) spellings: Vec<Spelling>,
}

impl Plan {
    /// Says what is wrong with the file's columns.
    pub(super) fn error(&self, cause: String) -> Error {
        header_error(&self.file, &self.headings, cause)
    }

    /// Goes through a block's rows, and says where any fault is.
    pub(super) fn read(&self, block: &dyn Block, taker: &mut impl TakeRows) -> Result<(), Error> {
        // Only a text's cells can be had as they are written.
        let read = match (block as &dyn Any).downcast_ref::<text::TextBlock>() {
            Some(text) => text.give(taker),
            None => block.rows(&mut |row| taker.take(row)),
        };
        read.map_err(|(place, Fault { position, cause })| {
            let (file, column) =
                (self.file.to_string(), position.map(|at| self.headings.names[at].clone()));
            match (place, column) {
                (Place::Line(line), Some(column)) => Error::Cell { file, line, column, cause },
                (Place::Line(line), None) => Error::Row { file, line, cause },
                (Place::Row(row), column) => Error::Record { file, row, column, cause },
            }
        })
    }
}

pub(super) enum Opened {
    Empty,
    /// A file in a format that describes its columns, which have been found.
    Table(Box<dyn Cutter>, Plan),
    /// Only the job knows what its bytes mean.
    Raw(Source),
}

pub(super) fn open(
    input: &Input,
    wanted: &Wanted,
    options: &Options,
    progress: &Progress,
) -> Result<Opened, Error> {
    let mut format = options.tables.format;
    if options.is_raw() {
        return Source::raw(input, progress).map(Opened::Raw);
    }
    let mut source = Source::bytes(input, progress)?;
    let file = source.name.clone();
    if format.is_none() {
        format = detect::binary(&mut source)?;
    }
    let opened = match format {
        Some(TableFormat::Raw) => return Ok(Opened::Raw(source)),
        Some(TableFormat::Parquet) => parquet::open(source, input, wanted, progress)?,
        Some(TableFormat::Arrow) => arrow::ipc::open(source, input, wanted, progress)?,
        Some(TableFormat::Npy) => Some(npy::open(source)?),
        _ => {
            let mut source = source.decoded(options.encoding)?;
            source.skip_byte_order_mark()?;
            match format.map_or_else(|| detect::text(&mut source, options), |_| Ok(format))? {
                Some(format @ (TableFormat::Json | TableFormat::Jsonl)) => {
                    json::open(source, format, wanted, options)?
                }
                _ => text::open(source, wanted, options, progress)?,
            }
        }
    };
    let Some((headings, cutter)) = opened else { return Ok(Opened::Empty) };
    plan(file, headings, cutter, wanted, options)
}

fn header_error(file: &str, headings: &Headings, cause: String) -> Error {
    match headings.line {
        Some(line) => Error::Row { file: file.to_owned(), line, cause },
        None => Error::of_file(file, cause),
    }
}

fn plan(
    file: Arc<str>,
    headings: Headings,
    mut cutter: Box<dyn Cutter>,
    wanted: &Wanted,
    options: &Options,
) -> Result<Opened, Error> {
    let error = |cause| header_error(&file, &headings, cause);
    if headings.names.len() > MAX_COLUMNS {
        return Err(error(too_many_columns()));
    }
    let mut positions = wanted.positions(&headings).map_err(error)?;
    let survey = Survey::of(cutter.head(&positions)?.as_deref(), &headings, &positions);
    if let Role::Numbers(selection) = wanted.role {
        positions =
            choice::choose(selection, positions, &headings, &mut *cutter)?.map_err(error)?;
        // These headings are printed with the results.
        if positions.iter().any(|&at| headings.names[at].contains(char::REPLACEMENT_CHARACTER)) {
            return Err(error(format!("invalid UTF-8 in the header; {ENCODING_HINT}")));
        }
    }
    let spellings = positions.iter().map(|&at| survey.spelling(at, &options.tables)).collect();
    Ok(Opened::Table(cutter, Plan { file, headings, positions, spellings }))
}
