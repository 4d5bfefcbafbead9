//! Reads NumPy's `.npy` arrays.

use std::fmt::LowerExp;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};

use super::select::numbered;
use super::{Decimal, Numbers, Selection, Sink, Stream};
use crate::Error;
use crate::source::Source;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

const MOST_COLUMNS: u64 = 1 << 20;

/// How many values of an array in Fortran order are turned into rows at a time.
const BLOCK_VALUES: u64 = 1 << 20;

pub(super) fn read(source: Source, selection: &Selection, each: Sink) -> Result<Numbers, Error> {
    let file = source.name.to_string();
    let failed = |cause: io::Error| match cause.kind() {
        io::ErrorKind::UnexpectedEof => {
            Error::at(&file)(io::Error::other("the array is truncated"))
        }
        _ => Error::at(&file)(cause),
    };
    let refused = |cause: String| failed(io::Error::other(cause));
    let array = NpyFile::new(Box::new(source.into_stream()) as Stream).map_err(failed)?;
    let (rows, columns) = match *array.shape() {
        [rows] => (rows, 1),
        [rows, columns @ 1..=MOST_COLUMNS] => (rows, columns),
        ref shape => {
            return Err(refused(format!(
                "the array has shape {shape:?}; a table has one or two dimensions, and from 1 to \
                 {MOST_COLUMNS} columns"
            )));
        }
    };
    let header = numbered(columns as usize);
    let chosen = selection.choose(&header, false, |_| true).map_err(refused)?;
    let by_column = array.order() == Order::Fortran;
    let (mut values, decode) = values(array).map_err(failed)?;
    if by_column {
        values = transposed(values, rows, columns).map_err(failed)?;
    }
    let (mut raw, mut numbers) = (Vec::new(), vec![Decimal::default(); chosen.len()]);
    for row in 0..rows {
        raw.clear();
        for value in values.by_ref().take(columns as usize) {
            raw.push(value.map_err(failed)?);
        }
        for (number, &at) in numbers.iter_mut().zip(&chosen) {
            let value = raw.get(at).ok_or_else(|| failed(io::ErrorKind::UnexpectedEof.into()))?;
            *number = decode(*value)
                .map_err(|cause| refused(format!("row {row}, column {at} (from 0): {cause}")))?;
        }
        each(&numbers)?;
    }
    let names = chosen.iter().map(usize::to_string).collect();
    Ok(Numbers { names, has_header: false, input_bytes: 0 })
}

/// Values widened to 64 bits.
type Values = Box<dyn Iterator<Item = io::Result<u64>>>;
type Decode = fn(u64) -> Result<Decimal, String>;

fn values(array: NpyFile<Stream>) -> io::Result<(Values, Decode)> {
    fn widen<T: Deserialize + 'static>(
        array: NpyFile<Stream>,
        wide: fn(T) -> u64,
    ) -> io::Result<Values> {
        Ok(Box::new(array.data().map_err(io::Error::other)?.map(move |value| value.map(wide))))
    }
    // The shortest digits that give a float back are those that a CSV of the array would hold.
    fn decimal(number: impl LowerExp) -> Result<Decimal, String> {
        Decimal::parse(format!("{number:e}").as_bytes())
    }
    let float: Decode = |bits| decimal(f64::from_bits(bits));
    let signed: Decode = |bits| decimal(bits as i64);
    let kind = match array.dtype() {
        DType::Plain(ty) => Some((ty.type_char(), ty.size_field())),
        _ => None,
    };
    Ok(match kind {
        Some((TypeChar::Float, 8)) => (widen(array, f64::to_bits)?, float),
        Some((TypeChar::Float, 4)) => (widen(array, |x: f32| f64::from(x).to_bits())?, float),
        Some((TypeChar::Int, 8)) => (widen(array, |x: i64| x as u64)?, signed),
        Some((TypeChar::Int, 4)) => (widen(array, |x: i32| x as u64)?, signed),
        Some((TypeChar::Int, 2)) => (widen(array, |x: i16| x as u64)?, signed),
        Some((TypeChar::Int, 1)) => (widen(array, |x: i8| x as u64)?, signed),
        Some((TypeChar::Uint, 8)) => (widen(array, |x: u64| x)?, decimal),
        Some((TypeChar::Uint, 4)) => (widen::<u32>(array, u64::from)?, decimal),
        Some((TypeChar::Uint, 2)) => (widen::<u16>(array, u64::from)?, decimal),
        Some((TypeChar::Uint, 1)) => (widen::<u8>(array, u64::from)?, decimal),
        Some((TypeChar::Bool, _)) => (widen::<bool>(array, u64::from)?, decimal),
        _ => {
            return Err(io::Error::other(format!(
                "the array's type is {}; save it as integers, `float32` or `float64`",
                array.dtype().descr().escape_debug()
            )));
        }
    })
}

/// Goes through a temporary file, because a stream cannot seek.
fn transposed(values: Values, rows: u64, columns: u64) -> io::Result<Values> {
    let mut writer = BufWriter::new(tempfile::tempfile()?);
    for value in values {
        writer.write_all(&value?.to_le_bytes())?;
    }
    let mut file = writer.into_inner()?;
    let step = BLOCK_VALUES / columns;
    let mut block = move |first: u64| {
        let mut bytes = vec![0; step.min(rows - first) as usize * 8];
        let mut block = vec![0; bytes.len() / 8 * columns as usize];
        for column in 0..columns {
            file.seek(SeekFrom::Start((column * rows + first) * 8))?;
            file.read_exact(&mut bytes)?;
            let places = block[column as usize..].iter_mut().step_by(columns as usize);
            places.zip(bytes.as_chunks().0).for_each(|(to, from)| *to = u64::from_le_bytes(*from));
        }
        Ok(block)
    };
    Ok(Box::new((0..rows).step_by(step as usize).flat_map(move |first| {
        let (values, error) = block(first).map_or_else(|e| (Vec::new(), Some(e)), |v| (v, None));
        values.into_iter().map(Ok).chain(error.map(Err))
    })))
}
