//! Writes record batches as Parquet, or as an Arrow IPC file.

use std::io::{self, Write};

use arrow_ipc::writer::FileWriter;
use arrow_schema::ArrowError;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;

use super::batches::Batches;

/// The writer holds a row group in memory until it is whole.
const ROW_GROUP_BYTES: usize = 64 << 20;

pub fn write_parquet(batches: Batches, out: &mut (dyn Write + Send)) -> io::Result<()> {
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_max_row_group_bytes(Some(ROW_GROUP_BYTES))
        .build();
    let mut writer =
        ArrowWriter::try_new(out, batches.schema(), Some(properties)).map_err(parquet_error)?;
    for batch in batches {
        writer.write(&batch?).map_err(parquet_error)?;
    }
    writer.close().map(drop).map_err(parquet_error)
}

pub fn write_arrow(batches: Batches, out: &mut (dyn Write + Send)) -> io::Result<()> {
    let mut writer = FileWriter::try_new(out, &batches.schema()).map_err(arrow_error)?;
    for batch in batches {
        writer.write(&batch?).map_err(arrow_error)?;
    }
    writer.finish().map_err(arrow_error)
}

/// Keeps the kind of an I/O error, by which callers know a closed pipe.
fn parquet_error(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |io| *io),
        other => other.into(),
    }
}

/// Keeps the kind of an I/O error, as [`parquet_error`] does.
pub(super) fn arrow_error(error: ArrowError) -> io::Error {
    match error {
        ArrowError::IoError(_, cause) => cause,
        other => io::Error::other(other),
    }
}
