//! The first pass over a table: it is parsed once, measured, and kept in a temporary file.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use gatefold_input::{Decimal, Numbers, Options, Selection};

use super::spool::{TEMPORARY, temporary};
use super::{NumericRequest, listed};
use crate::Engine;

const CELL_BYTES: usize = 10;

/// The bounds of some numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub(super) least: Decimal,
    pub(super) greatest: Decimal,
    /// The last decimal place that any of them uses, unless all are zero.
    pub(super) finest: Option<i32>,
}

impl Extent {
    pub(super) fn of(number: Decimal) -> Extent {
        let finest = (number.digits != 0).then_some(number.exponent.into());
        Extent { least: number, greatest: number, finest }
    }

    pub(super) fn with(self, other: Extent) -> Extent {
        Extent {
            least: self.least.min(other.least),
            greatest: self.greatest.max(other.greatest),
            finest: self.finest.into_iter().chain(other.finest).min(),
        }
    }

    /// The first decimal place from `start` up, in units of which the bounds pass the test.
    pub(super) fn place(self, start: i32, fit: impl Fn(i128, i128) -> bool) -> i32 {
        let fits = |&place: &i32| {
            let bounds = self.least.units(place).zip(self.greatest.units(place));
            bounds.is_some_and(|(least, greatest)| fit(least, greatest))
        };
        (start..).find(fits).expect("in large enough units, both bounds are zero")
    }
}

/// A table with at least one row.
pub(super) struct Dataset {
    pub(super) names: Vec<String>,
    pub(super) extents: Vec<Extent>,
    pub(super) rows: u64,
    pub(super) input_bytes: u64,
    /// For each row skipped for a missing value, how many rows were kept before it.
    pub(super) skipped: Vec<u64>,
    notes: Vec<String>,
    has_header: bool,
    file: File,
}

impl Dataset {
    /// Reads a job's inputs, and says which columns it took if the user did not.
    pub(super) fn of(engine: &dyn Engine, request: &NumericRequest) -> Result<Dataset> {
        let (names, target) = (request.options.columns.clone(), request.args.target.clone());
        let selection = Selection { names, target, ..Selection::default() };
        let data = Dataset::read(request.inputs, &selection, request.options)?;
        if selection.names.is_empty() {
            data.announce(engine, usize::from(selection.target.is_some()));
        }
        data.tell_notes(engine);
        Ok(data)
    }

    pub(super) fn read(
        paths: &[PathBuf],
        selection: &Selection,
        options: &Options,
    ) -> Result<Dataset> {
        let mut writer = BufWriter::new(tempfile::tempfile().context(TEMPORARY)?);
        let (mut extents, mut rows) = (Vec::new(), 0);
        let read = Numbers::read(paths, selection, options, &mut |row| {
            if rows == 0 {
                extents.extend(row.iter().copied().map(Extent::of));
            }
            rows += 1;
            for (extent, &number) in extents.iter_mut().zip(row) {
                *extent = extent.with(Extent::of(number));
                writer.write_all(&number.digits.to_le_bytes()).map_err(temporary)?;
                writer.write_all(&number.exponent.to_le_bytes()).map_err(temporary)?;
            }
            Ok(())
        });
        let Numbers { names, has_header, input_bytes, skipped, notes } = read?;
        match paths {
            _ if rows == 0 && !skipped.is_empty() => bail!("every row has a missing value"),
            [path] if rows == 0 && path != "-" => bail!("{}: there are no rows", path.display()),
            _ if rows == 0 => bail!("the input has no rows"),
            _ => {}
        }
        let file = writer.into_inner().context(TEMPORARY)?;
        Ok(Dataset { names, extents, rows, input_bytes, skipped, notes, has_header, file })
    }

    pub(super) fn has_header(&self) -> bool {
        self.has_header
    }

    pub(super) fn tell_notes(&self, engine: &dyn Engine) {
        self.notes.iter().for_each(|note| engine.tell(note));
    }

    /// Names the columns, except the last `targets`.
    pub(super) fn announce(&self, engine: &dyn Engine, targets: usize) {
        let names = listed(&self.names[..self.names.len() - targets]);
        let why = if self.has_header { "" } else { " (there is no header, so they count from 0)" };
        engine.tell(&format!("note: using the numeric columns {names}{why}"));
    }

    pub(super) fn scan(&self, mut each: impl FnMut(&[Decimal]) -> Result<()>) -> Result<()> {
        let mut reader = BufReader::new(&self.file);
        reader.rewind().context(TEMPORARY)?;
        let mut bytes = vec![[0; CELL_BYTES]; self.names.len()];
        let mut row = Vec::new();
        for _ in 0..self.rows {
            reader.read_exact(bytes.as_flattened_mut()).context(TEMPORARY)?;
            row.clear();
            row.extend(bytes.iter().map(|&[digits @ .., low, high]| Decimal {
                digits: i64::from_le_bytes(digits),
                exponent: i16::from_le_bytes([low, high]),
            }));
            each(&row)?;
        }
        Ok(())
    }
}
