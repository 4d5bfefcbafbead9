//! NumPy's `.npy` arrays: vectors, matrices, and vectors of records.

mod bands;
mod block;
mod header;
mod item;

use std::io;
use std::sync::Arc;

use npyz::{DType, NpyHeader};

use self::bands::{Band, Bands};
use self::block::{NpyBlock, Order};
pub(super) use self::header::MAGIC;
use self::item::Item;
use super::block::{
    Block, Cutter, Described, HEAD_BYTES, MAX_COLUMNS, MAX_ROW_BYTES, too_many_columns,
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
    let values = if header.order() == npyz::Order::Fortran && header.shape().len() == 2 {
        let file = source.into_file()?;
        let size = u128::from(file.metadata().map_err(Error::at(&name))?.len());
        match size.cmp(&(u128::from(rows) * row_bytes as u128)) {
            std::cmp::Ordering::Less => return Err(refused(TRUNCATED)),
            std::cmp::Ordering::Greater => return Err(refused(OVERLONG)),
            std::cmp::Ordering::Equal => {}
        }
        Values::ByColumn(Bands::new(file, rows, items.len(), row_bytes))
    } else {
        Values::ByRow(source)
    };
    let cutter = NpyCutter { name, values, items: items.into(), row_bytes, rows, taken: 0 };
    Ok((headings, Box::new(cutter)))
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
    name: Arc<str>,
    values: Values,
    items: Arc<[Item]>,
    row_bytes: usize,
    rows: u64,
    /// How many rows have been cut.
    taken: u64,
}

/// What follows the header.
enum Values {
    ByRow(Source),
    ByColumn(Bands),
}

impl NpyCutter {
    /// The next rows, of about `size` bytes. `read` gets so many of them from a file that is in rows.
    fn block(
        &mut self,
        positions: &[usize],
        size: usize,
        read: impl FnOnce(&mut Source, usize) -> Result<Vec<u8>, Error>,
    ) -> Result<NpyBlock, Error> {
        let (first, row_bytes) = (self.taken, self.row_bytes);
        let wanted = (self.rows - first).min((size / row_bytes).max(1) as u64) as usize;
        let (rows, order, bytes) = match &mut self.values {
            Values::ByRow(source) => {
                let bytes = read(source, wanted)?;
                (bytes.len() / row_bytes, Order::Rows, bytes.into())
            }
            Values::ByColumn(bands) => {
                let Band { rows, bytes } = bands.with_row(first).map_err(Error::at(&self.name))?;
                let [length, skipped] = [rows.end, first].map(|row| (row - rows.start) as usize);
                (wanted.min(length - skipped), Order::Columns { length, skipped }, bytes.clone())
            }
        };
        let (items, positions) = (self.items.clone(), positions.to_vec());
        Ok(NpyBlock { bytes, order, first, rows, row_bytes, items, positions })
    }
}

impl Cutter for NpyCutter {
    fn head(&mut self, positions: &[usize]) -> Result<Option<Box<dyn Block>>, Error> {
        let row_bytes = self.row_bytes;
        let block =
            self.block(positions, HEAD_BYTES, |source, rows| source.peek(rows * row_bytes))?;
        Ok(Some(Box::new(block)))
    }

    fn cut(&mut self, positions: &[usize], step: usize) -> Result<Option<Box<dyn Block>>, Error> {
        if self.taken == self.rows {
            if let Values::ByRow(source) = &mut self.values
                && !source.peek(1)?.is_empty()
            {
                return Err(Error::of_file(&self.name, OVERLONG));
            }
            return Ok(None);
        }
        let row_bytes = self.row_bytes;
        let block =
            self.block(positions, step, |source, rows| source.take_items(row_bytes, rows))?;
        if block.rows == 0 {
            return Err(Error::of_file(&self.name, TRUNCATED));
        }
        self.taken += block.rows as u64;
        Ok(Some(Box::new(block)))
    }
}
