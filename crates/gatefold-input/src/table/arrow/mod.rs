//! Tables that come as Arrow arrays. A format provides [`Batches`], and gets all the rest from here.

mod block;
mod cells;
mod columns;
mod dictionary;
pub(super) mod ipc;
pub(super) mod schema;

use std::sync::Arc;

use self::block::{ArrowBlock, Head, Projection, Slot};
pub(super) use self::cells::{INT96, UUID};
pub(super) use self::columns::{Column, Leaf};
pub(super) use self::dictionary::Dictionary;
use super::block::{Block, Cutter, Described, Fault, HEAD_BYTES, Place};
use super::guard::guarded;
use super::headings::Headings;
use super::seekable::{Seekable, Share};
use super::summary::{SkipRule, Summary};
use super::wanted::Wanted;
use crate::Error;

/// The size that is assumed for each value, in order to give a block about the size asked for.
pub(super) const VALUE_BYTES: usize = 8;

/// How much of the head is decoded at a time.
const PROBE_BYTES: usize = 64 << 10;

/// How many rows are decoded at a time to find a column's first list.
const PROBE_ROWS: usize = 256;

/// A table that can be gone through more than once.
pub(super) trait Batches: Send {
    /// Goes through some [`Column`]s, which are given by their rising numbers, in pieces of at
    /// most so many rows.
    fn scan(&self, columns: &[usize], rows: usize) -> Scan;

    /// Lets later scans leave out the parts whose summaries, by column, satisfy a rule.
    fn skip_where(&mut self, _rule: SkipRule) {}
}

pub(super) type Scan = Box<dyn Iterator<Item = Result<Piece, Error>> + Send>;

/// At least one row, of which nothing need be decoded yet.
pub(super) struct Piece {
    /// The number of its first row.
    pub(super) first: u64,
    pub(super) rows: usize,
    /// What share of the table ends with it.
    pub(super) done: f64,
    /// See [`Block::is_continued`].
    pub(super) is_continued: bool,
    /// Gives the arrays of the scan's columns, on any thread.
    pub(super) decode: Box<dyn FnOnce() -> Decoded<Leaf> + Send>,
}

pub(super) type Decoded<T> = Result<Vec<T>, (Place, Fault)>;

/// The pieces that `next` finds in a file. One may be decoded after the reader has gone on to the next
/// file, so each checks for itself that its own has not changed.
pub(super) fn scan_file<E: ToString>(
    file: Seekable,
    mut next: impl FnMut() -> Result<Option<Piece>, E> + Send + 'static,
) -> Scan {
    Box::new(std::iter::from_fn(move || {
        let piece = file.decode(&mut next).map_err(|cause| file.error(cause)).transpose()?;
        let file = file.clone();
        Some(piece.map(|Piece { first, rows, done, is_continued, decode }| {
            let decode = Box::new(move || {
                let leaves = decode();
                let changed = |cause| (Place::Row(first), Fault::of_row(cause));
                file.check_unchanged().map_err(changed).and(leaves)
            });
            Piece { first, rows, done, is_continued, decode }
        }))
    }))
}

/// Names the table's columns, unless it has no row to show the length of a list that is needed.
pub(super) fn describe(
    file: &str,
    batches: Box<dyn Batches>,
    columns: Arc<[Column]>,
    wanted: &Wanted,
    mut share: Share,
) -> Result<Option<Described>, Error> {
    let (mut headings, mut slots) = (Headings::named(Vec::new()), Vec::new());
    for (at, column) in columns.iter().enumerate() {
        let mut length = None;
        if column.is_list_of_numbers() && wanted.may_take_items(&column.name) {
            if batches.scan(&[], 1).next().is_none() {
                share.reach(1.0);
                return Ok(None);
            }
            length = first_length(file, &*batches, at, column)?;
        }
        if let Some(length) = length {
            headings
                .push_list(&column.name, length)
                .map_err(|cause| Error::of_file(file, cause))?;
            slots.extend((0..length).map(|item| Slot::Item { column: at, item, length }));
        } else {
            headings.names.push(column.name.clone());
            slots.push(Slot::Whole(at));
        }
    }
    let cutter = ArrowCutter { batches, columns, slots, open: None, share };
    Ok(Some((headings, Box::new(cutter))))
}

/// The length of a column's first list that has any item.
fn first_length(
    file: &str,
    batches: &dyn Batches,
    at: usize,
    column: &Column,
) -> Result<Option<usize>, Error> {
    for piece in batches.scan(&[at], PROBE_ROWS) {
        let Piece { rows, decode, .. } = piece?;
        let leaves = decode().map_err(|(_, fault)| Error::of_file(file, fault.cause))?;
        let Ok(cells) = leaves[0].cells(column) else { break };
        if let Some(length) = (0..rows).filter_map(|row| cells.length(row)).find(|&items| items > 0)
        {
            return Ok(Some(length));
        }
    }
    Ok(None)
}

/// What a column's values are, if they cannot be read as single cells.
fn unreadable(column: &Column) -> Option<&'static str> {
    match guarded(|| column.unreadable()) {
        Ok(None) if column.is_list() => Some("a list"),
        Ok(what) => what,
        Err(_) => Some("damaged"),
    }
}

struct ArrowCutter {
    batches: Box<dyn Batches>,
    columns: Arc<[Column]>,
    /// What stands at each position.
    slots: Vec<Slot>,
    open: Option<(Scan, Arc<Projection>)>,
    share: Share,
}

impl ArrowCutter {
    fn start(&self, positions: &[usize], step: usize) -> (Scan, Arc<Projection>) {
        let mut slots = vec![Slot::Unused; self.slots.len()];
        for &at in positions {
            slots[at] = match self.slots[at] {
                Slot::Whole(column) if let Some(what) = unreadable(&self.columns[column]) => {
                    Slot::Unreadable(what)
                }
                slot => slot,
            };
        }
        let projection = Projection::new(self.columns.clone(), slots, positions);
        let rows = (step / VALUE_BYTES / positions.len().max(1)).max(1);
        (self.batches.scan(&projection.decoded, rows), Arc::new(projection))
    }
}

impl Cutter for ArrowCutter {
    fn head(&mut self, positions: &[usize]) -> Result<Option<Box<dyn Block>>, Error> {
        let (mut scan, projection) = self.start(positions, PROBE_BYTES);
        let (mut blocks, mut bytes) = (Vec::new(), 0);
        // An error waits for `cut`, as an earlier row may hold another.
        while bytes < HEAD_BYTES
            && let Some(Ok(piece)) = scan.next()
        {
            let block = ArrowBlock::new(piece, projection.clone());
            // Each holds on to a batch, and so counts for something however few its rows.
            bytes += block.bytes().max(HEAD_BYTES >> 10);
            blocks.push(block);
        }
        Ok(Some(Box::new(Head(blocks))))
    }

    fn skip_where(&mut self, rule: SkipRule) {
        let ArrowCutter { batches, columns, slots, .. } = self;
        batches.skip_where(&|by_column| {
            rule(&|position| match slots[position] {
                Slot::Whole(column) if unreadable(&columns[column]).is_none() => by_column(column),
                Slot::Item { .. } => Some(Summary::UNKNOWN),
                _ => None,
            })
        });
    }

    fn cut(&mut self, positions: &[usize], step: usize) -> Result<Option<Box<dyn Block>>, Error> {
        if self.open.is_none() {
            self.open = Some(self.start(positions, step));
        }
        let (scan, projection) = self.open.as_mut().expect("it has been started");
        let piece = scan.next().transpose()?;
        self.share.reach(piece.as_ref().map_or(1.0, |piece| piece.done));
        Ok(piece.map(|piece| Box::new(ArrowBlock::new(piece, projection.clone())) as _))
    }
}
