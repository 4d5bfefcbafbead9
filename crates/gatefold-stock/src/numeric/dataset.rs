//! The first pass over a table: it is measured, and kept for further passes.

use std::path::PathBuf;

use anyhow::{Result, bail};
use gatefold_input::{Batch, Decimal, Numbers, Options, Selection};
use num_bigint::BigInt;

use super::kept::Kept;
use super::limbs::units;
use super::sample::Sample;
use super::{NumericRequest, listed};
use crate::Engine;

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
    pub(super) fn place(self, start: i32, fit: impl Fn(BigInt, BigInt) -> bool) -> i32 {
        let fits = |&place: &i32| fit(units(self.least, place), units(self.greatest, place));
        (start..).find(fits).expect("in large enough units, both bounds are zero")
    }

    pub(super) fn is_rounded_at(self, place: i32) -> bool {
        self.finest.is_some_and(|finest| finest < place)
    }
}

/// A table with at least one row.
pub(super) struct Dataset {
    pub(super) names: Vec<String>,
    /// The least and the greatest number of each column.
    pub(super) bounds: Vec<[Decimal; 2]>,
    pub(super) rows: u64,
    pub(super) sample: Sample,
    pub(super) input_bytes: u64,
    /// For each row skipped for a missing value, how many rows were kept before it.
    pub(super) skipped: Vec<u64>,
    notes: Vec<String>,
    has_header: bool,
    pub(super) kept: Kept,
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
        let (mut bounds, mut rows, mut sample) = (Vec::<[Decimal; 2]>::new(), 0, Sample::new());
        let (kept, read) = Kept::read(paths, selection, options, Batch::bounds, |batch, own| {
            if rows == 0 {
                bounds.clone_from(&own);
            }
            for (all, [least, greatest]) in bounds.iter_mut().zip(own) {
                *all = [all[0].min(least), all[1].max(greatest)];
            }
            sample.add(batch);
            rows += batch.rows() as u64;
        })?;
        let Numbers { names, has_header, input_bytes, skipped, notes } = read;
        match paths {
            _ if rows == 0 && !skipped.is_empty() => bail!("every row has a missing value"),
            [path] if rows == 0 && path != "-" => bail!("{}: there are no rows", path.display()),
            _ if rows == 0 => bail!("the input has no rows"),
            _ => {}
        }
        Ok(Dataset { names, bounds, rows, sample, input_bytes, skipped, notes, has_header, kept })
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

    /// Those of the columns. This takes a pass.
    pub(super) fn extents(&self) -> Result<Vec<Extent>> {
        let extent = |&[least, greatest]: &[Decimal; 2]| Extent { least, greatest, finest: None };
        let mut extents: Vec<Extent> = self.bounds.iter().map(extent).collect();
        self.kept.pass(Batch::finest, |places| {
            for (extent, finest) in extents.iter_mut().zip(places) {
                *extent = extent.with(Extent { finest, ..*extent });
            }
            Ok(())
        })?;
        Ok(extents)
    }
}
