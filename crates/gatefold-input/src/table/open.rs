//! Opens a table of any format.

use super::block::Cutter;
use super::plan::Plan;
use super::wanted::Wanted;
use super::{arrow, detect, json, npy, parquet, partitions, sequences, text, workbook};
use crate::TableFormat::{Arrow, Excel, Json, Jsonl, Npy, Parquet, Raw, Sequences};
use crate::error::RAW_HINT;
use crate::files::Input;
use crate::source::Source;
use crate::{Error, Options, Progress, TableFormat};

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
    // Raw records can start like a file of any other kind.
    let may_be_raw = input.file().is_some_and(detect::is_named_raw) && !options.is_raw();
    open_as_found(input, wanted, options, progress).map_err(|error| match error {
        Error::Io { file, cause } if may_be_raw && cause.raw_os_error().is_none() => {
            Error::of_file(file, format!("{cause}; {RAW_HINT}"))
        }
        other => other,
    })
}

fn open_as_found(
    input: &Input,
    wanted: &Wanted,
    options: &Options,
    progress: &Progress,
) -> Result<Opened, Error> {
    let (mut source, format) = identify(input, options, progress)?;
    if format == Some(Excel) {
        source = workbook::sheet_as_text(source, input, wanted, options, progress)?;
    }
    let file = source.name.clone();
    let has_lines = !matches!(format, Some(Raw | Parquet | Arrow | Npy | Json | Jsonl | Sequences));
    let tables = &options.tables;
    // Reading the whole file would give a wrong result to a user who means to leave rows out.
    if !has_lines && (tables.drop_lines.is_some() || !tables.drop_labels.is_empty()) {
        let cause = "`--drop-lines` and `--drop-label` apply only to CSV, TSV and their relatives, \
             and to workbooks";
        return Err(Error::of_file(file, cause));
    }
    let partitions = partitions::asked(input.file(), wanted);
    let opened = match format {
        Some(Raw) => return Ok(Opened::Raw(source)),
        Some(Parquet) => parquet::open(source, input, wanted, options.threads, progress)?,
        Some(Arrow) => arrow::ipc::open(source, input, wanted, progress)?,
        Some(Npy) => Some(npy::open(source)?),
        Some(Sequences) => sequences::open(source, wanted)?,
        Some(format @ (Json | Jsonl)) => json::open(source, format, wanted, options)?,
        _ => {
            let in_path = partitions.iter().map(|folder| folder.key.clone()).collect();
            let wanted = Wanted { in_path, ..wanted.clone() };
            match format {
                Some(Excel) => text::open_sheet(source, &wanted, tables)?,
                _ => text::open(source, &wanted, options)?,
            }
        }
    };
    let Some(described) = opened else { return Ok(Opened::Empty) };
    let (headings, mut cutter) = partitions::add(described, partitions, wanted);
    let plan = Plan::new(file, headings, &mut *cutter, wanted, tables, &progress.conventions)?;
    Ok(Opened::Table(cutter, plan))
}

/// Opens the input, decoded if it is text, and finds its format. Delimited text may have none.
fn identify(
    input: &Input,
    options: &Options,
    progress: &Progress,
) -> Result<(Source, Option<TableFormat>), Error> {
    if options.is_raw() {
        return Ok((Source::raw(input, progress)?, Some(Raw)));
    }
    let (mut source, mut format) = (Source::bytes(input, progress)?, options.tables.format);
    if format.is_none() {
        format = detect::binary(&mut source)?;
    }
    if !matches!(format, Some(Raw | Parquet | Arrow | Npy | Excel)) {
        source = source.decoded(options.encoding)?;
        source.skip_byte_order_mark()?;
    }
    if format.is_none() {
        format = detect::text(&mut source, options)?;
    }
    Ok((source, format))
}
