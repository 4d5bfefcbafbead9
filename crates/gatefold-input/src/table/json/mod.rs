//! JSON Lines, and JSON with an array of rows. A row is an object, whose nested members are columns
//! such as `user.id`; or an array, whose items are columns without a header.

mod block;
mod keys;
mod parse;
mod rows;

use std::sync::Arc;

use self::block::{JsonBlock, Shape};
use self::keys::{Census, Keys, Meaning, Meanings};
pub(super) use self::parse::push_with_nulls;
use self::parse::{items, members};
use self::rows::{RowTexts, Rows};
use super::block::{Block, Cutter, Described, MAX_COLUMNS, Place, too_many_columns};
use super::headings::Headings;
use super::lines::Lines;
use super::wanted::{Role, Wanted};
use crate::source::Source;
use crate::{Error, Missing, Options, TableFormat};

/// How far into a file its first bracket is looked for.
const OPENING_BYTES: usize = 4096;

/// Takes the columns from the rows in the file's head, unless there is none.
pub(super) fn open(
    mut source: Source,
    format: TableFormat,
    wanted: &Wanted,
    options: &Options,
) -> Result<Option<Described>, Error> {
    let mut rows = if format == TableFormat::Jsonl {
        Rows::Lines(Lines::new(source))
    } else {
        let is_array = !source.peek(OPENING_BYTES)?.trim_ascii_start().starts_with(b"{");
        Rows::bracketed(source, is_array)
    };
    let head = rows.head()?;
    let Some((start, first)) = head.rows().next() else {
        return rows.expect_no_rows().map(|()| None);
    };
    let error = |mark, cause| match (head.place(mark), rows.file().to_owned()) {
        (Place::Line(line), file) => Error::Row { file, line, cause },
        (Place::Row(row), file) => Error::Record { file, row, column: None, cause },
    };
    let (mut headings, keys) = if first.trim_ascii_start().starts_with(b"[") {
        (array_columns(first, wanted).map_err(|cause| error(start, cause))?, None)
    } else {
        let (mut census, mut path) = (Census::default(), String::new());
        for (mark, row) in head.rows() {
            members(row, &mut path, &mut |key, value| census.add(mark, key, value))
                .map_err(|cause| error(mark, cause))?;
        }
        let may_lack = options.tables.missing == Some(Missing::Skip);
        let (headings, keys) =
            census.columns(wanted, may_lack).map_err(|cause| error(start, cause))?;
        (headings, Some(Arc::new(keys)))
    };
    if head.rows().nth(1).is_none() && may_hold_columns(first, wanted) {
        let cause = "all the data is in one JSON value, but a table has an object or an array for \
                     each row; pandas writes that with `orient=\"records\"`";
        return Err(Error::of_file(rows.file(), cause));
    }
    if let Place::Line(line) = head.place(start) {
        headings.line = Some(line);
    }
    let awaited = keys.iter().flat_map(|keys| keys.awaited()).collect();
    let width = headings.names.len();
    Ok(Some((headings, Box::new(JsonCutter { rows, keys, width, shape: None, awaited }))))
}

fn array_columns(first: &[u8], wanted: &Wanted) -> Result<Headings, String> {
    let mut are_strings = true;
    let width = items(first, &mut |_, item| are_strings &= item.starts_with('"'))?;
    if width > MAX_COLUMNS {
        return Err(too_many_columns());
    } else if are_strings && !wanted.fields().is_empty() && !wanted.is_by_number(width) {
        return Err(format!(
            "arrays have no header, but this one could be meant as one; if so, write an object \
             for each row, and if it is data, give each field's number from 0 with {}",
            wanted.flag(0, "NUMBER")
        ));
    }
    Ok(Headings::numbered(width))
}

/// Whether a stock job would take a whole table for one row, if this is the only one: a bare list, or
/// an object that starts with a list or an object, as pandas writes its columns by default.
fn may_hold_columns(row: &[u8], wanted: &Wanted) -> bool {
    let Role::Numbers(selection) = wanted.role else { return false };
    let mut is_nested = None;
    let note =
        &mut |_: &str, value: &str| _ = is_nested.get_or_insert(value.starts_with(['[', '{']));
    match members(row, &mut String::new(), note) {
        Ok(()) => is_nested == Some(true) && !selection.by_position,
        Err(_) => !selection.matrix && !selection.by_position,
    }
}

struct JsonCutter {
    rows: Rows,
    keys: Option<Arc<Keys>>,
    width: usize,
    /// The shape that all blocks share. It is set when the first is cut.
    shape: Option<Arc<Shape>>,
    /// The positions of the columns whose key has not come yet.
    awaited: Vec<usize>,
}

impl JsonCutter {
    fn shape(&self, positions: &[usize]) -> Arc<Shape> {
        let mut used = vec![false; self.width];
        positions.iter().for_each(|&at| used[at] = true);
        Arc::new(Shape { keys: self.keys.clone(), used })
    }

    /// The reader must know by the end of the file, when other threads may not yet have parsed it.
    fn look_for_awaited(&mut self, texts: &RowTexts, shape: &Shape) {
        let Some(keys) = &shape.keys else { return };
        let (mut meanings, mut path) = (Meanings::new(keys, &shape.used), String::new());
        for (_, row) in texts.rows() {
            if self.awaited.is_empty() {
                break;
            }
            let mut number = 0;
            // The block reports any fault.
            _ = members(row, &mut path, &mut |key, _| {
                match meanings.of(number, key) {
                    Meaning::Value(found) => self.awaited.retain(|&at| at != found),
                    Meaning::Items(found) => self.awaited.retain(|at| !found.contains(at)),
                    _ => {}
                }
                number += 1;
            });
        }
    }
}

impl Cutter for JsonCutter {
    fn head(&mut self, positions: &[usize]) -> Result<Option<Box<dyn Block>>, Error> {
        Ok(Some(Box::new(JsonBlock { texts: self.rows.head()?, shape: self.shape(positions) })))
    }

    fn cut(&mut self, positions: &[usize], step: usize) -> Result<Option<Box<dyn Block>>, Error> {
        let Some(texts) = self.rows.cut(step)? else { return Ok(None) };
        let shape = self.shape.clone().unwrap_or_else(|| self.shape(positions));
        self.shape = Some(shape.clone());
        self.look_for_awaited(&texts, &shape);
        Ok(Some(Box::new(JsonBlock { texts, shape })))
    }

    fn awaits(&self, position: usize) -> bool {
        self.awaited.contains(&position)
    }
}
