//! NumPy's `.npy` arrays: vectors, matrices, and vectors of records.

mod header;
mod item;
mod transposed;

use std::io;
use std::sync::Arc;

use npyz::{DType, NpyHeader, Order};

pub(super) use self::header::MAGIC;
use self::item::Item;
use self::transposed::Transposed;
use super::batch::{Batch, Form};
use super::block::{
    Block, Cutter, Described, EachRow, Fault, HEAD_BYTES, MAX_COLUMNS, MAX_ROW_BYTES, Place,
    too_many_columns,
};
use super::guard::guarded;
use crate::Error;
use crate::source::Source;

const TRUNCATED: &str = "the array is truncated";
const OVERLONG: &str = "more follows the array; save each array to a file of its own";

pub(super) fn open(mut source: Source) -> Result<Described, Error> {
    let name = source.name.clone();
    let refused = |cause: &str| Error::of_file(&name, cause);
    let header = header::take(&mut source)?;
    let header = guarded(|| NpyHeader::from_reader(&header[..])).map_err(io::Error::other);
    let header = header.flatten().map_err(|cause| match cause.kind() {
        io::ErrorKind::UnexpectedEof => refused(TRUNCATED),
        _ => refused(&format!("cannot be read as .npy: {}", cause.to_string().escape_debug())),
    })?;
    let (rows, row_type) = shape(&header).map_err(|cause| refused(&cause))?;
    let row_bytes = row_type.num_bytes().filter(|bytes| (1..=MAX_ROW_BYTES).contains(bytes));
    let row_bytes = row_bytes.ok_or_else(|| {
        refused(&format!("a row must have from 1 byte to {} MiB", MAX_ROW_BYTES >> 20))
    })?;
    let (headings, items) = Item::all(&row_type, MAX_COLUMNS)
        .ok_or_else(|| refused(&format!("{}, whose names must fit a row", too_many_columns())))?;
    if header.order() == Order::Fortran && header.shape().len() == 2 {
        let file = source.into_file()?;
        let size = u128::from(file.metadata().map_err(Error::at(&name))?.len());
        match size.cmp(&(u128::from(rows) * row_bytes as u128)) {
            std::cmp::Ordering::Less => return Err(refused(TRUNCATED)),
            std::cmp::Ordering::Greater => return Err(refused(OVERLONG)),
            std::cmp::Ordering::Equal => {}
        }
        source = Source::new(name, Transposed::new(file, rows, items.len(), row_bytes));
    }
    Ok((headings, Box::new(NpyCutter { source, items: items.into(), row_bytes, rows, taken: 0 })))
}

/// The number of rows, and the type of one.
fn shape(header: &NpyHeader) -> Result<(u64, DType), String> {
    match (header.shape(), header.dtype()) {
        _ if header.uses_pickled_array() => Err("the array holds Python objects; save it with a \
             type of numbers, strings or times, or as Parquet"
            .to_owned()),
        (&[rows], record @ DType::Record(_)) => Ok((rows, record)),
        (&[rows], value) => Ok((rows, DType::Array(1, Box::new(value)))),
        (&[rows, columns @ (1..)], value @ DType::Plain(_)) => {
            Ok((rows, DType::Array(columns, Box::new(value))))
        }
        (shape, _) => Err(format!(
            "the array has shape {shape:?}; a table has one or two dimensions and at least one \
             column, or one dimension of records"
        )),
    }
}

struct NpyCutter {
    source: Source,
    items: Arc<[Item]>,
    row_bytes: usize,
    rows: u64,
    taken: u64,
}

impl NpyCutter {
    /// How many of the rows left make about this many bytes.
    fn rows_in(&self, bytes: usize) -> usize {
        (self.rows - self.taken).min((bytes / self.row_bytes).max(1) as u64) as usize
    }

    fn block(&self, bytes: Vec<u8>, positions: &[usize]) -> Option<Box<dyn Block>> {
        let (items, positions) = (self.items.clone(), positions.to_vec());
        Some(Box::new(NpyBlock {
            bytes,
            first: self.taken,
            row_bytes: self.row_bytes,
            items,
            positions,
        }))
    }
}

impl Cutter for NpyCutter {
    fn head(&mut self, positions: &[usize]) -> Result<Option<Box<dyn Block>>, Error> {
        let bytes = self.source.peek(self.rows_in(HEAD_BYTES) * self.row_bytes)?;
        Ok(self.block(bytes, positions))
    }

    fn cut(&mut self, positions: &[usize], step: usize) -> Result<Option<Box<dyn Block>>, Error> {
        if self.taken == self.rows {
            let is_all = self.source.peek(1)?.is_empty();
            return if is_all {
                Ok(None)
            } else {
                Err(Error::of_file(&self.source.name, OVERLONG))
            };
        }
        let bytes = self.source.take_items(self.row_bytes, self.rows_in(step))?;
        let rows = (bytes.len() / self.row_bytes) as u64;
        if rows == 0 {
            return Err(Error::of_file(&self.source.name, TRUNCATED));
        }
        let block = self.block(bytes, positions);
        self.taken += rows;
        Ok(block)
    }
}

struct NpyBlock {
    bytes: Vec<u8>,
    first: u64,
    row_bytes: usize,
    items: Arc<[Item]>,
    positions: Vec<usize>,
}

impl NpyBlock {
    /// The values of one size at these places in each row.
    fn gathered<const BYTES: usize>(&self, offsets: &[usize]) -> Vec<u8> {
        let mut values = Vec::with_capacity(self.bytes.len());
        for row in self.bytes.chunks_exact(self.row_bytes) {
            offsets.iter().for_each(|&at| values.extend_from_slice(&row[at..][..BYTES]));
        }
        values
    }
}

impl Block for NpyBlock {
    fn take_floats(&mut self) -> Option<Batch> {
        let floats = self.positions.iter().map(|&at| self.items[at].float());
        let (forms, offsets): (Vec<Form>, Vec<usize>) = floats.collect::<Option<_>>()?;
        let form = *forms.first().filter(|&first| forms.iter().all(|form| form == first))?;
        let is_all = offsets.iter().copied().eq((0..self.row_bytes).step_by(form.bytes()));
        let values = match form {
            _ if is_all => &mut self.bytes,
            Form::Single => &mut self.gathered::<4>(&offsets),
            _ => &mut self.gathered::<8>(&offsets),
        };
        Batch::of_floats(form, offsets.len(), values)
    }

    fn bytes(&self) -> usize {
        self.bytes.len()
    }

    fn rows(&self, each: EachRow) -> Result<(), (Place, Fault)> {
        let wide: Vec<usize> =
            self.positions.iter().copied().filter(|&at| self.items[at].is_wide_text()).collect();
        let mut texts = vec![String::new(); wide.iter().max().map_or(0, |last| last + 1)];
        (self.first..).zip(self.bytes.chunks_exact(self.row_bytes)).try_for_each(|(number, row)| {
            for &at in &wide {
                self.items[at]
                    .decode_text(row, &mut texts[at])
                    .map_err(|cause| (Place::Row(number), Fault::at(at, cause)))?;
            }
            let cell =
                |at: usize| self.items[at].cell(row, texts.get(at).map_or("", String::as_str));
            each(&cell).map_err(|fault| (Place::Row(number), fault))
        })
    }
}
