//! Streams the rows of tables as exact numbers, for the stock jobs.

use std::path::PathBuf;

use super::Decimal;
use super::block::{Cutter, Fault};
use super::open::{Opened, Plan, open};
use super::wanted::Wanted;
use crate::{Error, Missing, Options, Progress, files};

/// Which columns to read.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Their headings, or none for every numeric column.
    pub names: Vec<String>,
    /// One more, which comes last.
    pub target: Option<String>,
    /// Whether a header is the exception, so that a first row with any number in it is data.
    pub matrix: bool,
    /// Whether a file without a header matches `names` by having as many columns.
    pub by_position: bool,
}

impl Selection {
    /// The columns that another table has.
    pub fn like(names: &[String]) -> Selection {
        Selection { names: names.to_vec(), by_position: true, ..Selection::default() }
    }
}

/// What reading a numeric table found out about it.
#[derive(Clone, Debug, Default)]
pub struct Numbers {
    /// The headings of the columns read. Those of a file without a header count from `0`.
    pub names: Vec<String>,
    /// Whether the first file has a header.
    pub has_header: bool,
    /// The inputs' size after decompression.
    pub input_bytes: u64,
    /// For each row that was skipped for a missing value, how many rows were given before it.
    pub skipped: Vec<u64>,
    /// What to tell the user, as [`Progress::notes`] gives it.
    pub notes: Vec<String>,
}

/// Takes a row.
type Sink<'a> = &'a mut dyn FnMut(&[Decimal]) -> Result<(), Error>;

impl Numbers {
    /// Gives every row to `each`. The first file decides the columns, which the others must have.
    ///
    /// A row of a matrix, or of a table [like](Selection::like) another, is never skipped: its
    /// number is part of its meaning.
    pub fn read(
        paths: &[PathBuf],
        selection: &Selection,
        options: &Options,
        each: Sink,
    ) -> Result<Numbers, Error> {
        options.check()?;
        let inputs = files::inputs(paths)?;
        let (progress, mut numbers) = (Progress::new(&inputs), Numbers::default());
        let advice = if selection.matrix || selection.by_position {
            Some("every row of this table is needed, so none can be skipped")
        } else {
            (options.tables.missing != Some(Missing::Skip))
                .then_some("drop such rows with `--missing skip`")
        };
        let mut rows = Rows { each, advice, given: 0, skipped: Vec::new() };
        for input in &inputs {
            let is_first = numbers.names.is_empty();
            let later = Selection { matrix: selection.matrix, ..Selection::like(&numbers.names) };
            let wanted = Wanted::numbers(if is_first { selection } else { &later });
            match open(input, &wanted, options, &progress)? {
                Opened::Empty => {}
                Opened::Raw(source) => {
                    let cause =
                        "raw records need a job file to give their types; save them as .npy";
                    return Err(Error::of_file(source.name, cause));
                }
                Opened::Table(cutter, plan) => {
                    if is_first {
                        numbers.names = plan
                            .positions
                            .iter()
                            .map(|&at| plan.headings.names[at].clone())
                            .collect();
                        numbers.has_header = plan.headings.has_header;
                    }
                    rows.read(cutter, &plan, options.chunk_bytes)?;
                }
            }
        }
        progress.skipped.add(rows.skipped.len() as u64);
        let (input_bytes, notes) = (progress.input_bytes(), progress.notes());
        Ok(Numbers { input_bytes, skipped: rows.skipped, notes, ..numbers })
    }
}

/// Where the rows go.
struct Rows<'a> {
    each: Sink<'a>,
    /// What to say about a missing value, unless its row is skipped.
    advice: Option<&'static str>,
    given: u64,
    skipped: Vec<u64>,
}

impl Rows<'_> {
    fn read(&mut self, mut cutter: Box<dyn Cutter>, plan: &Plan, step: usize) -> Result<(), Error> {
        let mut numbers = Vec::new();
        while let Some(block) = cutter.cut(&plan.positions, step)? {
            let mut taken = Ok(());
            let read = plan.read(&*block, &mut |row| {
                numbers.clear();
                for (&position, spelling) in plan.positions.iter().zip(&plan.spellings) {
                    let (cell, fault) = (row(position), |cause| Fault::at(position, cause));
                    match (Decimal::of(cell, spelling).map_err(fault)?, self.advice) {
                        (None, Some(advice)) => {
                            return Err(fault(format!("{}; {advice}", cell.absence())));
                        }
                        (number, _) => numbers.extend(number),
                    }
                }
                if numbers.len() < plan.positions.len() {
                    self.skipped.push(self.given);
                } else {
                    (self.given, taken) = (self.given + 1, (self.each)(&numbers));
                }
                taken.as_ref().copied().map_err(|_| Fault::default())
            });
            taken.and(read)?;
        }
        Ok(())
    }
}
