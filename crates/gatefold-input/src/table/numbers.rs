//! Streams the rows of tables as exact numbers, for the stock jobs.

use std::path::PathBuf;
use std::sync::Arc;
use std::{iter, slice};

use gatefold_tools::Notice;
use gatefold_tools::in_order;

use super::block::{Block, Cells, ColumnSum, Cutter, Fault, TakeRows};
use super::cell::{Cell, Number};
use super::open::{Opened, open};
use super::plan::Plan;
use super::wanted::{Selection, Wanted};
use super::{Batch, Decimal, floats};
use crate::error::quoted;
use crate::files::{self, Input};
use crate::{Error, Missing, Options, Progress};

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
    pub notes: Vec<Notice>,
}

/// Receives one row of numbers.
type Sink<'a> = &'a mut (dyn FnMut(&[Decimal]) -> Result<(), Error> + Send);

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
        let take = |batch: Batch| batch.decimals().chunks(batch.columns()).try_for_each(&mut *each);
        Numbers::read_batches(paths, selection, options, |batch| batch, take)
    }

    /// Like [`Numbers::read`], in batches. Any of [`Options::threads`] parses one and gives it to
    /// `work`. `take` gets the results in order.
    pub fn read_batches<T>(
        paths: &[PathBuf],
        selection: &Selection,
        options: &Options,
        work: impl Fn(Batch) -> T + Sync,
        mut take: impl FnMut(T) -> Result<(), Error> + Send,
    ) -> Result<Numbers, Error> {
        let parse = |(): &mut (), block: Result<NumberBlock, Error>| {
            let (batch, skipped) = block?.parse()?;
            Ok((batch.rows() as u64, skipped, work(batch)))
        };
        let mut given = 0;
        Numbers::read_skipping(paths, selection, options, |blocks, skipped| {
            in_order(
                options.threads,
                blocks,
                || (),
                parse,
                |parsed: Result<_, Error>| {
                    let (rows, own_skipped, result) = parsed?;
                    skipped.extend(own_skipped.into_iter().map(|before: u64| given + before));
                    given += rows;
                    take(result)
                },
            )
        })
    }

    /// Lends `take` the blocks, to parse on any thread. An error is the last of them.
    pub fn read_blocks<E: From<Error>>(
        paths: &[PathBuf],
        selection: &Selection,
        options: &Options,
        take: impl FnOnce(NumberBlocks) -> Result<(), E>,
    ) -> Result<(), E> {
        Numbers::read_skipping(paths, selection, options, |blocks, _| take(blocks)).map(drop)
    }

    /// The same, where `take` also fills [`Numbers::skipped`].
    fn read_skipping<E: From<Error>>(
        paths: &[PathBuf],
        selection: &Selection,
        options: &Options,
        take: impl FnOnce(NumberBlocks, &mut Vec<u64>) -> Result<(), E>,
    ) -> Result<Numbers, E> {
        options.check()?;
        let inputs = files::inputs(paths)?;
        let missing = options.tables.missing.unwrap_or(Missing::Error);
        let missing = Some(missing).filter(|_| !selection.needs_every_row());
        let tables = match selection.by_position {
            true => options.tables.for_side_table(&[super::Lookup::ONLY_TABLE]),
            false => options.tables.clone(),
        };
        let options = &Options { tables, ..options.clone() };
        let (progress, numbers) = (Progress::new(&inputs), Numbers::default());
        let mut blocks = Blocks {
            waiting: inputs.iter(),
            open: None,
            selection,
            options,
            progress,
            numbers,
            lengths: Vec::new(),
        };
        // An error waits for its turn, as an earlier block may hold another.
        let mut has_failed = false;
        let next = || {
            let next = if has_failed { None } else { blocks.cut().transpose() }?;
            has_failed = next.is_err();
            Some(next.map(|(block, plan)| NumberBlock { block, plan, missing }))
        };
        let mut skipped = Vec::new();
        take(&mut iter::from_fn(next), &mut skipped)?;
        inputs.iter().try_for_each(Input::check_unchanged)?;
        let Blocks { progress, numbers, .. } = blocks;
        progress.skipped.add(skipped.len() as u64);
        let (input_bytes, notes) = (progress.input_bytes(), progress.notes());
        Ok(Numbers { input_bytes, skipped, notes, ..numbers })
    }
}

/// Some rows of a numeric table that are not yet parsed.
pub struct NumberBlock {
    block: Box<dyn Block>,
    plan: Arc<Plan>,
    missing: Option<Missing>,
}

type NumberBlocks<'a> = &'a mut (dyn Iterator<Item = Result<NumberBlock, Error>> + Send);

impl NumberBlock {
    /// Its size in the input.
    pub fn bytes(&self) -> usize {
        self.block.bytes()
    }

    /// The rows that are kept, and for each skipped row how many of them come before it.
    pub fn parse(self) -> Result<(Batch, Vec<u64>), Error> {
        let NumberBlock { block, ref plan, missing } = self;
        let block = match floats::take(block, &plan.positions) {
            Ok(batch) => return Ok((batch, Vec::new())),
            Err(block) => block,
        };
        let batch = Batch::new(plan.positions.len());
        let mut parsing = Parsing { plan, missing, batch, kept: 0, skipped: Vec::new() };
        plan.read(&*block, &mut parsing)?;
        Ok((parsing.batch, parsing.skipped))
    }
}

type Planned = (Box<dyn Block>, Arc<Plan>);

/// Cuts one file after another.
struct Blocks<'a> {
    waiting: slice::Iter<'a, Input>,
    open: Option<(Box<dyn Cutter>, Arc<Plan>)>,
    selection: &'a Selection,
    options: &'a Options,
    progress: Progress,
    /// The columns of the first file.
    numbers: Numbers,
    /// The name and the length of each of its lists that is read.
    lengths: Vec<(String, usize)>,
}

impl Blocks<'_> {
    fn cut(&mut self) -> Result<Option<Planned>, Error> {
        loop {
            if let Some((cutter, plan)) = &mut self.open
                && let Some(block) = cutter.cut(&plan.positions, self.options.chunk_bytes)?
            {
                return Ok(Some((block, plan.clone())));
            }
            self.open = None;
            let Some(input) = self.waiting.next() else { return Ok(None) };
            self.open(input)?;
        }
    }

    fn open(&mut self, input: &Input) -> Result<(), Error> {
        let (Numbers { names, has_header, .. }, selection) = (&mut self.numbers, self.selection);
        let (matrix, is_complete) = (selection.matrix, selection.names.is_empty());
        let later = Selection { matrix, is_complete, ..Selection::like(names) };
        let wanted = Wanted::numbers(if names.is_empty() { selection } else { &later });
        let (is_side_table, needs_every_row) = (selection.by_position, selection.needs_every_row());
        let wanted = Wanted { is_side_table, needs_every_row, ..wanted };
        match open(input, &wanted, self.options, &self.progress)? {
            Opened::Empty => {}
            Opened::Raw(source) => {
                let cause = "raw records need a job file to give their types; save them as .npy";
                return Err(Error::of_file(source.name, cause));
            }
            Opened::Table(cutter, plan) => {
                let lengths = plan.headings.lengths(&plan.positions);
                if let Some(((name, own), (_, first))) = lengths
                    .iter()
                    .zip(&self.lengths)
                    .find(|(own, first)| own.0 == first.0 && own.1 != first.1)
                {
                    let name = quoted(name.as_bytes());
                    return Err(plan.error(format!(
                        "the list {name} has {own} items, but {first} in the first input"
                    )));
                }
                if names.is_empty() {
                    self.lengths = lengths;
                    names.extend(plan.positions.iter().map(|&at| plan.headings.names[at].clone()));
                    *has_header = plan.headings.has_header;
                }
                self.open = Some((cutter, Arc::new(plan)));
            }
        }
        Ok(())
    }
}

/// The numbers of a block so far.
struct Parsing<'a> {
    plan: &'a Plan,
    /// What a missing value does, unless every row is needed.
    missing: Option<Missing>,
    batch: Batch,
    kept: usize,
    skipped: Vec<u64>,
}

impl TakeRows for Parsing<'_> {
    #[inline(always)]
    fn take<'a>(&mut self, row: impl Cells<'a>) -> Result<(), Fault> {
        let mut is_whole = true;
        for (&position, spelling) in self.plan.positions.iter().zip(&self.plan.spellings) {
            if let Some(written) = row.written(position)
                && let Some(number) = written.number(spelling.mark)
                && let Some(number) = Decimal::near(number)
            {
                self.batch.push(number);
                continue;
            }
            let (cell, fault) = (row.cell(position), |cause| Fault::at(position, cause));
            // A short cut for the integers and decimals of binary formats.
            if let Cell::Scaled(digits, places) = cell
                && let Some(number) = Decimal::near(Number::scaled(digits, places))
            {
                self.batch.push(number);
                continue;
            }
            match (Decimal::of(cell, spelling).map_err(fault)?, self.missing) {
                (Some(number), _) => self.batch.push(number),
                (None, Some(Missing::Skip)) => is_whole = false,
                // A spreadsheet's empty row is no point, but keeps its place among the labels.
                (None, Some(Missing::Error)) if row.is_empty() => is_whole = false,
                (None, missing) => {
                    let advice = match missing {
                        Some(_) => "drop such rows with `--missing skip`",
                        None => "every row of this table is needed, so none can be skipped",
                    };
                    return Err(fault(format!("{}; {advice}", cell.absence())));
                }
            }
        }
        if is_whole {
            self.kept += 1;
        } else {
            self.batch.truncate(self.kept);
            self.skipped.push(self.kept as u64);
        }
        Ok(())
    }

    fn sum(&self, position: usize, large: f64) -> Option<ColumnSum> {
        /// Enough for any amount that has a row of totals.
        const PLACES: i32 = 6;
        let column = self.plan.positions.iter().position(|&at| at == position)?;
        let decimals = self.batch.decimals();
        let numbers = decimals.iter().skip(column).step_by(self.batch.columns());
        let units = numbers.map(|number| number.units(-PLACES).and_then(|it| it.try_into().ok()));
        Some(ColumnSum::of(PLACES as u32, large, units.map(Option::unwrap_or_default)))
    }
}
