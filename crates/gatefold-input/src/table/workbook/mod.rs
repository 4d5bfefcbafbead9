//! The workbooks of Excel and LibreOffice.
//!
//! People lay a sheet out as they do a CSV file, with titles, gaps and totals. So the sheet that
//! [`choice`] finds in the [`book`] becomes a [`grid`] of delimited text with a line for each row, and
//! gets every rule for such text. Its [`value`]s keep their types on the way.

mod book;
mod choice;
mod grid;
mod value;

use self::book::Book;
use self::grid::Grid;
pub(super) use self::value::{cell, explain_error};
use super::seekable::Seekable;
use super::wanted::Wanted;
use crate::error::quoted;
use crate::files::Input;
use crate::source::Source;
use crate::{Error, Options, Progress};

/// The signature of the container of `.xls` files, and of encrypted workbooks.
pub(super) const COMPOUND_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0";

/// What ends a row of a grid. A line break inside a cell is a line feed.
pub(super) const ROW_END: u8 = b'\r';

/// Reads the sheet that the job needs. The name of the text includes the sheet's.
pub(super) fn sheet_as_text(
    source: Source,
    input: &Input,
    wanted: &Wanted,
    options: &Options,
    progress: &Progress,
) -> Result<Source, Error> {
    let (file, mut share) = Seekable::open(source, "an Excel workbook", input, progress)?;
    let error = |cause| file.error(cause);
    let mut book = Book::open(&file).map_err(error)?;
    let sheet = choice::choose(&mut book, wanted, &options.tables).map_err(error)?;
    let name = format!("{}, sheet {}", file.name, quoted(sheet.as_bytes()));
    let grid = Grid::read(&mut book, &sheet, wanted, &options.tables.dropped_lines());
    share.reach(1.0);
    let text = grid.map_err(|cause| Error::of_file(&name, cause))?.into_text();
    Ok(Source::new(name.into(), text))
}
