//! Opens a table of any format.

use super::block::Cutter;
use super::plan::Plan;
use super::wanted::Wanted;
use super::{arrow, detect, json, npy, parquet, partitions, text};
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
    let mut format = options.tables.format;
    if options.is_raw() {
        check_nothing_dropped(&input.name(), options)?;
        return Source::raw(input, progress).map(Opened::Raw);
    }
    let mut source = Source::bytes(input, progress)?;
    let file = source.name.clone();
    if format.is_none() {
        format = detect::binary(&mut source)?;
    }
    if let Some(TableFormat::Raw | TableFormat::Parquet | TableFormat::Arrow | TableFormat::Npy) =
        format
    {
        check_nothing_dropped(&file, options)?;
    }
    let partitions = partitions::asked(input.file(), wanted);
    let opened = match format {
        Some(TableFormat::Raw) => return Ok(Opened::Raw(source)),
        Some(TableFormat::Parquet) => parquet::open(source, input, wanted, progress)?,
        Some(TableFormat::Arrow) => arrow::ipc::open(source, input, wanted, progress)?,
        Some(TableFormat::Npy) => Some(npy::open(source)?),
        _ => {
            let mut source = source.decoded(options.encoding)?;
            source.skip_byte_order_mark()?;
            match format.map_or_else(|| detect::text(&mut source, options), |_| Ok(format))? {
                Some(format @ (TableFormat::Json | TableFormat::Jsonl)) => {
                    check_nothing_dropped(&file, options)?;
                    json::open(source, format, wanted, options)?
                }
                _ => {
                    let in_path = partitions.iter().map(|folder| folder.key.clone()).collect();
                    text::open(source, &Wanted { in_path, ..wanted.clone() }, options)?
                }
            }
        }
    };
    let Some(described) = opened else { return Ok(Opened::Empty) };
    let (headings, mut cutter) = partitions::add(described, partitions, wanted);
    let (tables, conventions) = (&options.tables, &progress.conventions);
    let plan = Plan::new(file, headings, &mut *cutter, wanted, tables, conventions)?;
    Ok(Opened::Table(cutter, plan))
}

/// Refuses to read a typed format whole where the user means to leave rows out.
fn check_nothing_dropped(file: &str, options: &Options) -> Result<(), Error> {
    if options.tables.drop_lines.is_none() && options.tables.drop_labels.is_empty() {
        return Ok(());
    }
    let cause = "`--drop-lines` and `--drop-label` apply only to CSV, TSV and their relatives";
    Err(Error::of_file(file, cause))
}
