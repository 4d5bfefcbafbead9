//! Reads a numeric table for the first time, measures it, and keeps it for further passes.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail};
use gatefold_input::{Batch, Decimal, Numbers, Options, Selection};
use gatefold_tools::Notice;
use num_bigint::BigInt;

use super::limbs::units;
use super::quoted_list;
use super::replay::ReplayableTable;
use super::sample::Sample;
use crate::engine::Engine;
use crate::request::Request;

/// The range and the precision of a set of decimal numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub(crate) least: Decimal,
    pub(crate) greatest: Decimal,
    /// The exponent of the last decimal place that any of the numbers uses, or `None` if all are
    /// zero.
    pub(crate) finest: Option<i32>,
}

impl Extent {
    pub(crate) fn of(number: Decimal) -> Extent {
        let finest = (number.digits != 0).then_some(number.exponent.into());
        Extent { least: number, greatest: number, finest }
    }

    pub(crate) fn with(self, other: Extent) -> Extent {
        Extent {
            least: self.least.min(other.least),
            greatest: self.greatest.max(other.greatest),
            finest: self.finest.into_iter().chain(other.finest).min(),
        }
    }

    /// The first decimal place from `start` up in whose units the two bounds satisfy `fit`.
    pub(crate) fn place(self, start: i32, fit: impl Fn(BigInt, BigInt) -> bool) -> i32 {
        let fits = |&place: &i32| fit(units(self.least, place), units(self.greatest, place));
        (start..).find(fits).expect("in large enough units, both bounds are zero")
    }

    pub(crate) fn is_rounded_at(self, place: i32) -> bool {
        self.finest.is_some_and(|finest| finest < place)
    }
}

/// What the first pass finds out, besides each column's bounds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Measure {
    /// Whether it finds each column's last decimal place, for [`Dataset::extents`].
    pub(crate) finest: bool,
    /// Whether it fills [`Dataset::sample`].
    pub(crate) sample: bool,
}

/// A table with at least one row.
pub(crate) struct Dataset {
    pub(crate) names: Vec<String>,
    /// The least and the greatest number of each column.
    pub(crate) bounds: Vec<[Decimal; 2]>,
    /// Each column's [`Extent::finest`], if that was measured.
    finest: Vec<Option<i32>>,
    pub(crate) rows: u64,
    pub(crate) sample: Sample,
    pub(crate) input_bytes: u64,
    /// For each row skipped for a missing value, how many rows were kept before it.
    pub(crate) skipped: Vec<u64>,
    notes: Vec<Notice>,
    has_header: bool,
    pub(crate) batches: ReplayableTable,
}

impl Dataset {
    /// Reads a job's inputs. If the user named no columns, reports which ones were chosen.
    pub(crate) fn of(
        engine: &dyn Engine,
        request: &Request,
        target: Option<&str>,
        measure: Measure,
    ) -> Result<Dataset> {
        let (names, target) = (request.options.columns.clone(), target.map(str::to_owned));
        let selection = Selection { names, target, ..Selection::default() };
        let data = Dataset::read(request.inputs, &selection, &request.options, measure)?;
        if selection.names.is_empty() {
            data.report_columns(engine, usize::from(selection.target.is_some()));
        }
        data.report_notes(engine);
        Ok(data)
    }

    pub(crate) fn read(
        paths: &[PathBuf],
        selection: &Selection,
        options: &Options,
        measure: Measure,
    ) -> Result<Dataset> {
        let (mut bounds, mut rows, mut sample) = (Vec::<[Decimal; 2]>::new(), 0, Sample::new());
        let finest = Mutex::new(Vec::new());
        let work = |batch: &Batch| {
            if measure.finest {
                note_finest(batch, &finest);
            }
            batch.bounds()
        };
        let (batches, read) =
            ReplayableTable::read(paths, selection, options, work, |batch, batch_bounds| {
                if rows == 0 {
                    bounds.clone_from(&batch_bounds);
                }
                for (all, [least, greatest]) in bounds.iter_mut().zip(batch_bounds) {
                    *all = [all[0].min(least), all[1].max(greatest)];
                }
                if measure.sample {
                    sample.add(batch);
                }
                rows += batch.rows() as u64;
            })?;
        let Numbers { names, has_header, input_bytes, skipped, notes } = read;
        match paths {
            _ if rows == 0 && !skipped.is_empty() => bail!("every row has a missing value"),
            [path] if rows == 0 && path != "-" => bail!("{}: there are no rows", path.display()),
            _ if rows == 0 => bail!("the input has no rows"),
            _ => {}
        }
        Ok(Dataset {
            names,
            bounds,
            finest: finest.into_inner().unwrap_or_else(PoisonError::into_inner),
            rows,
            sample,
            input_bytes,
            skipped,
            notes,
            has_header,
            batches,
        })
    }

    pub(crate) fn has_header(&self) -> bool {
        self.has_header
    }

    pub(crate) fn report_notes(&self, engine: &dyn Engine) {
        self.notes.iter().cloned().for_each(|note| engine.notify(note));
    }

    /// Tells the user which columns are used, leaving out the last `targets` of them.
    pub(crate) fn report_columns(&self, engine: &dyn Engine, targets: usize) {
        let names = quoted_list(&self.names[..self.names.len() - targets]);
        let why = if self.has_header { "" } else { " (there is no header, so they count from 0)" };
        engine.notify(Notice::Note(format!("using the numeric columns {names}{why}")));
    }

    /// Each column's extent, which must have been measured.
    pub(crate) fn extents(&self) -> Vec<Extent> {
        let extent = |(at, &[least, greatest]): (usize, &[Decimal; 2])| Extent {
            least,
            greatest,
            finest: self.finest[at],
        };
        self.bounds.iter().enumerate().map(extent).collect()
    }
}

/// Adds a batch to the finest places that all threads have found. Starting from those, it can pass over
/// nearly all of its numbers.
fn note_finest(batch: &Batch, all: &Mutex<Vec<Option<i32>>>) {
    let lock = || all.lock().unwrap_or_else(PoisonError::into_inner);
    lock().resize(batch.columns(), None);
    let mut own = lock().clone();
    batch.note_finest(&mut own);
    for (finest, own) in lock().iter_mut().zip(own) {
        *finest = finest.iter().copied().chain(own).min();
    }
}
