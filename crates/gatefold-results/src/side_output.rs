//! Writes a stock job's side output, in the format that its file's ending picks.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Write};
use std::rc::Rc;

use anyhow::Result;
use gatefold_stock::{Datum, DatumKind, SideOutput};
use gatefold_store::Outputs;

use crate::{FileType, Format, Heading, Rows, Table};

/// Adds its file to the outputs.
pub fn write_side_output(
    SideOutput { path, text }: SideOutput,
    outputs: &mut Outputs,
) -> Result<()> {
    let (file_type, mut text) = (FileType::of(None, Some(&path)), BufReader::new(text));
    let fill = |out: &mut (dyn Write + Send)| match file_type.format {
        Format::Tsv | Format::Csv => io::copy(&mut text, out).map(drop),
        format => convert(text.lines(), format, out),
    };
    Ok(outputs.write(&path, |out| file_type.compressed(out, fill))?)
}

fn convert(
    mut lines: impl Iterator<Item = io::Result<String>> + 'static,
    format: Format,
    out: &mut (dyn Write + Send),
) -> io::Result<()> {
    let name = lines.next().transpose()?.unwrap_or_default();
    // Rows cannot carry an error, so one ends them and is reported afterwards.
    let failure = Rc::new(Cell::new(Ok(())));
    let noted = failure.clone();
    let rows = lines
        .map_while(move |line| line.map_err(|cause| noted.set(Err(cause))).ok())
        .map(|line| vec![line.parse().map_or(Datum::Empty, Datum::Int)]);
    let (headings, rows) =
        (vec![Heading::of_data(name, DatumKind::Int)], Rows::Made(Box::new(rows)));
    Table { headings, is_matrix: false, rows, top: usize::MAX }.write(format, out)?;
    failure.replace(Ok(()))
}
