//! Writes rows as a NumPy array: one of records, or a plain matrix.
//!
//! The header gives the number of rows and the width of each string, which only the last row
//! settles. So records wait in a temporary file while they are surveyed.

mod column;

use std::io::{self, Seek, Write};

use arrow_array::RecordBatch;
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use gatefold_stock::Datum;

use super::Cell;
use super::batches::Batches;
use super::columnar::arrow_error;
use column::{Dtype, Survey, Value, values};

/// The data begins at a multiple of this.
const ALIGNMENT: usize = 64;

/// About how many bytes of a matrix are written at a time.
const PAGE_BYTES: usize = 256 << 10;

/// Writes a matrix of floats, from rows whose `size_hint` is exact.
pub fn write_matrix(
    rows: impl Iterator<Item = Vec<Datum>>,
    columns: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (length, most) = rows.size_hint();
    assert_eq!(Some(length), most, "a matrix knows its number of rows");
    write_header(&format!("'{}'", Dtype::Float), &format!("{length}, {columns}"), out)?;
    let mut page = Vec::new();
    for row in rows {
        let float = |datum| Cell::from(datum).number().unwrap_or(f64::NAN).to_le_bytes();
        page.extend(row.iter().map(float));
        if size_of_val(&page[..]) >= PAGE_BYTES {
            out.write_all(page.as_flattened())?;
            page.clear();
        }
    }
    out.write_all(page.as_flattened())
}

/// Writes an array of records. Nothing is written unless every value reads back the same.
pub fn write_npy(batches: Batches, out: &mut dyn Write) -> io::Result<()> {
    let (schema, kinds) = (batches.schema(), batches.kinds.clone());
    let mut surveys = vec![Survey::default(); schema.fields().len()];
    let (mut spool, mut rows) = (tempfile::tempfile().map_err(temporary)?, 0u64);
    let spooling = |error| temporary(arrow_error(error));
    let mut writer = StreamWriter::try_new_buffered(&spool, &schema).map_err(spooling)?;
    for batch in batches {
        let batch = batch?;
        surveys.iter_mut().zip(batch.columns()).for_each(|(survey, array)| survey.take(array));
        rows += batch.num_rows() as u64;
        writer.write(&batch).map_err(spooling)?;
    }
    writer.finish().map_err(spooling)?;
    drop(writer);

    let dtypes = surveys.iter().zip(schema.fields()).zip(kinds).map(|((survey, field), kind)| {
        survey.dtype(field.data_type(), kind).map_err(|what| {
            io::Error::other(format!(
                "the column `{}` has {what}, which .npy cannot hold exactly; Parquet and Arrow \
                 can, as with `--format parquet`",
                field.name()
            ))
        })
    });
    let dtypes: Vec<Dtype> = dtypes.collect::<io::Result<_>>()?;
    let fields = schema.fields().iter().zip(&dtypes);
    let fields = fields.map(|(field, dtype)| format!("('{}', '{dtype}')", escaped(field.name())));
    write_header(&format!("[{}]", Vec::from_iter(fields).join(", ")), &format!("{rows},"), out)?;

    spool.rewind().map_err(temporary)?;
    for batch in StreamReader::try_new_buffered(spool, None).map_err(spooling)? {
        write_rows(&batch.map_err(spooling)?, &dtypes, out)?;
    }
    Ok(())
}

fn temporary(cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("a temporary file (`TMPDIR` sets their folder): {cause}"))
}

/// The inside of a Python string literal, in ASCII, which every version of the format allows.
fn escaped(name: &str) -> String {
    let formatted = |character: char| match character {
        ' '..='~' if !"'\\".contains(character) => character.to_string(),
        _ => format!("\\U{:08x}", u32::from(character)),
    };
    name.chars().map(formatted).collect()
}

fn write_header(descr: &str, shape: &str, out: &mut dyn Write) -> io::Result<()> {
    let dictionary = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': ({shape}), }}");
    // Version 2 differs only in having four bytes for the header's length, and not two.
    let (version, length_bytes) = if dictionary.len() < 65_000 { (1, 2) } else { (2, 4) };
    let magic = [&b"\x93NUMPY"[..], &[version, 0]].concat();
    let start = magic.len() + length_bytes;
    let length = (start + dictionary.len() + 1).next_multiple_of(ALIGNMENT) - start;
    out.write_all(&magic)?;
    out.write_all(&length.to_le_bytes()[..length_bytes])?;
    writeln!(out, "{dictionary}{}", " ".repeat(length - dictionary.len() - 1))
}

fn write_rows(batch: &RecordBatch, dtypes: &[Dtype], out: &mut dyn Write) -> io::Result<()> {
    let mut columns = Vec::from_iter(batch.columns().iter().map(values));
    let mut row = Vec::new();
    for _ in 0..batch.num_rows() {
        row.clear();
        for (column, dtype) in columns.iter_mut().zip(dtypes) {
            let value: Option<Value> = column.next().expect("columns are of one length");
            dtype.append(value, &mut row);
        }
        out.write_all(&row)?;
    }
    Ok(())
}
