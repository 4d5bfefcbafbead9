//! Reads the rows of a job's `Table` or `Map`.

use std::path::Path;

use gatefold_ir::{Column, Layout, Type};

use crate::rows::{Table, Wanted};
use crate::source::Source;
use crate::{Error, Options, Progress, files};

/// The leaves of every row in a file, as [`gatefold_ir::TableShape::fill`] takes them.
///
/// Columns are found by name; or by position, if no name matches and the file has exactly as many.
/// Either way the first line is a header.
pub fn table_rows(
    path: &Path,
    columns: &[Column],
    leaves: &[Type],
    options: &Options,
) -> Result<Vec<u128>, Error> {
    options.check()?;
    let (layout, mut found) = (Layout::packed(leaves), Vec::new());
    for input in files::inputs(&[path.to_owned()])? {
        let source = Source::open(&input, options.encoding, &Progress::default())?;
        let wanted = Wanted::NamedOrAll(columns);
        let Some(mut table) = Table::open(source, wanted, leaves, options)? else { continue };
        while let Some(rows) = table.cut(options.chunk_bytes)? {
            for row in rows.parse()?.chunks_exact(layout.bytes.max(1)) {
                found.extend(layout.read(row));
            }
        }
    }
    Ok(found)
}
