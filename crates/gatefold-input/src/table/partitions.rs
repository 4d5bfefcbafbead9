//! The columns that Hive, Spark and others keep in folders' names, as in `year=2024/city=Oslo/`.

use std::path::Path;
use std::sync::Arc;

use percent_encoding::percent_decode;

use super::array::{Array, ArrayValues, Columns};
use super::block::{Block, Cells, Cutter, Described, EachRow, Fault, Place, Row};
use super::cell::Cell;
use super::headings::{Headings, are_alike};
use super::summary::{SkipRule, Summary};
use super::wanted::Wanted;
use crate::Error;

/// What Hive and DuckDB write for a null.
const NULLS: [&[u8]; 2] = [b"__HIVE_DEFAULT_PARTITION__", b"NULL"];

/// One folder's key, and its value unless that is null.
pub(super) struct Partition {
    pub(super) key: String,
    value: Option<Vec<u8>>,
}

/// Finds the partitions in a file's path that a job asks for. If two have one key, the inner counts.
pub(super) fn asked(path: Option<&Path>, wanted: &Wanted) -> Vec<Partition> {
    let folders = path.and_then(Path::parent).into_iter().flatten().rev();
    let mut partitions: Vec<Partition> = Vec::new();
    for folder in folders.map(|name| name.as_encoded_bytes()) {
        let Some(sign) = memchr::memchr(b'=', folder) else { continue };
        let key = percent_decode(&folder[..sign]).decode_utf8_lossy().into_owned();
        let value = Some(&folder[sign + 1..]).filter(|value| !NULLS.contains(value));
        if wanted.names.iter().any(|name| are_alike(name, &key))
            && partitions.iter().all(|known| known.key != key)
        {
            partitions
                .push(Partition { key, value: value.map(|own| percent_decode(own).collect()) });
        }
    }
    partitions
}

/// Adds a column for each partition that the file has none for itself.
pub(super) fn add(described: Described, partitions: Vec<Partition>, wanted: &Wanted) -> Described {
    let (mut headings, inner) = described;
    let (width, mut constants) = (headings.names.len(), Vec::new());
    name_by_position(&mut headings, &partitions, wanted);
    for Partition { key, value } in partitions {
        match headings.find(&key) {
            Ok(None) => {
                constants.push((headings.names.len(), value));
                headings.names.push(key);
                headings.spare = 0;
            }
            Ok(Some(at)) if inner.awaits(at) => constants.push((at, value)),
            _ => {}
        }
    }
    if constants.is_empty() {
        return (headings, inner);
    }
    (headings, Box::new(Partitioned { inner, width, constants: constants.into() }))
}

/// In a file without a header, the fields that no folder gives take the columns in order.
fn name_by_position(headings: &mut Headings, partitions: &[Partition], wanted: &Wanted) {
    let is_own = |name: &&String| !partitions.iter().any(|folder| are_alike(name, &folder.key));
    let own: Vec<&String> = wanted.names.iter().filter(is_own).collect();
    let is_unknown = |name: &&String| headings.find(name) == Ok(None);
    if !partitions.is_empty()
        && !headings.has_header
        && headings.has_count(own.len())
        && own.iter().all(is_unknown)
    {
        headings.names.iter_mut().zip(own).for_each(|(heading, name)| name.clone_into(heading));
    }
}

/// The position and the value of each column that is the same in all rows.
type Constants = Arc<[(usize, Option<Vec<u8>>)]>;

/// The cell at a position, if a folder's name gives it.
fn constant(constants: &Constants, position: usize) -> Option<Cell<'_>> {
    let (_, value) = constants.iter().find(|(at, _)| *at == position)?;
    Some(value.as_deref().map_or(Cell::Null, Cell::String))
}

struct Partitioned<T: ?Sized> {
    inner: Box<T>,
    /// How many columns the file itself has.
    width: usize,
    constants: Constants,
}

impl Partitioned<dyn Cutter> {
    fn own(&self, positions: &[usize]) -> Vec<usize> {
        positions.iter().copied().filter(|&at| at < self.width).collect()
    }

    fn block(&self, inner: Box<dyn Block>) -> Box<dyn Block> {
        Box::new(Partitioned { inner, width: self.width, constants: self.constants.clone() })
    }
}

impl Cutter for Partitioned<dyn Cutter> {
    fn head(&mut self, positions: &[usize]) -> Result<Option<Box<dyn Block>>, Error> {
        Ok(self.inner.head(&self.own(positions))?.map(|block| self.block(block)))
    }

    fn cut(&mut self, positions: &[usize], step: usize) -> Result<Option<Box<dyn Block>>, Error> {
        Ok(self.inner.cut(&self.own(positions), step)?.map(|block| self.block(block)))
    }

    fn skip_where(&mut self, rule: SkipRule) {
        let constants = &self.constants;
        self.inner.skip_where(&|own| {
            rule(&|at| constant(constants, at).map(Summary::Constant).or_else(|| own(at)))
        });
    }

    fn awaits(&self, position: usize) -> bool {
        self.constants.iter().all(|(at, _)| *at != position) && self.inner.awaits(position)
    }
}

impl Partitioned<dyn Block> {
    fn inner_columns(&self) -> &dyn Columns {
        self.inner.columns().expect("it has columns only if the file's own block does")
    }
}

impl Block for Partitioned<dyn Block> {
    fn bytes(&self) -> usize {
        self.inner.bytes()
    }

    fn max_rows(&self) -> usize {
        self.inner.max_rows()
    }

    fn rows(&self, each: EachRow) -> Result<(), (Place, Fault)> {
        self.inner.rows(&mut |row| {
            let cell = |at| constant(&self.constants, at).unwrap_or_else(|| row.cell(at));
            each(Row { cell: &cell, is_empty: row.is_empty })
        })
    }

    fn is_continued(&self) -> bool {
        self.inner.is_continued()
    }

    fn columns(&self) -> Option<&dyn Columns> {
        self.inner.columns().and(Some(self))
    }
}

impl Columns for Partitioned<dyn Block> {
    fn cell(&self, position: usize, row: usize) -> Cell<'_> {
        constant(&self.constants, position)
            .unwrap_or_else(|| self.inner_columns().cell(position, row))
    }

    fn array(&self, position: usize) -> Option<Array<'_>> {
        match constant(&self.constants, position) {
            Some(_) => Some(Array { values: ArrayValues::Constant, nulls: None }),
            None => self.inner_columns().array(position),
        }
    }
}
