//! Plans how an open table's rows are read: which columns, and how each is spelled.

use std::any::Any;
use std::sync::Arc;

use gatefold_ir::ColumnKind;

use super::block::{Block, Cutter, Fault, MAX_COLUMNS, Place, TakeRows, too_many_columns};
use super::cell::Spelling;
use super::headings::Headings;
use super::renamed::Header;
use super::wanted::{Role, Wanted};
use super::{choice, interchange, survey, text};
use crate::conventions::Conventions;
use crate::error::ENCODING_HINT;
use crate::{Error, TableOptions};

/// What holds for all of one file's rows.
pub(super) struct Plan {
    file: Arc<str>,
    pub(super) headings: Headings,
    /// The position of each column that is read.
    pub(super) positions: Vec<usize>,
    /// How each of those columns is spelled.
    pub(super) spellings: Vec<Spelling>,
    /// The `Option` fields for which the file has no column, and which so have no position.
    pub(super) absent: Vec<usize>,
}

impl Plan {
    pub(super) fn new(
        file: Arc<str>,
        headings: Headings,
        cutter: &mut dyn Cutter,
        wanted: &Wanted,
        options: &TableOptions,
        conventions: &Conventions,
    ) -> Result<Plan, Error> {
        let (positions, spellings, absent) = Default::default();
        let mut plan = Plan { file, headings, positions, spellings, absent };
        plan.positions = plan.choose(cutter, wanted)?;
        plan.absent = wanted.absent(&plan.headings);
        let (headings, absent) = (&plan.headings, &plan.absent);
        let head = cutter.head(&plan.positions)?;
        if let Role::Lookup(_) = wanted.role
            && headings.has_header
            && absent.is_empty()
        {
            interchange::check(head.as_deref(), headings, wanted).map_err(|it| plan.error(it))?;
        }
        plan.check_order(wanted, conventions).map_err(|cause| plan.error(cause))?;
        if matches!(wanted.role, Role::Rows(_)) && headings.has_header {
            let has_field = (0..wanted.fields().len()).map(|field| !absent.contains(&field));
            let header = Header::new(&plan.file, headings, &plan.positions, has_field.collect());
            conventions.headers.add(header, &wanted.names).map_err(|cause| plan.error(cause))?;
        }

        let fields = (0..).filter(|field| !absent.contains(field));
        let used = plan.positions.iter().zip(fields.clone());
        let used: Vec<survey::Used> = used.map(|(&at, field)| (at, wanted.kind(field))).collect();
        let surveyed = survey::spellings(head.as_deref(), headings, &used, options);
        for ((spelling, sign), field) in surveyed.into_iter().zip(fields) {
            let is_amount = !wanted.kind(field).is_some_and(ColumnKind::is_text);
            let currency = is_amount && !options.mixed_currencies;
            let currency = currency.then(|| conventions.currency(field));
            // Whichever block is read first, the head's sign is the column's.
            currency.iter().zip(sign).for_each(|(column, sign)| _ = column.set(sign));
            plan.spellings.push(Spelling { currency, ..spelling });
        }
        Ok(plan)
    }

    /// The positions of the columns to read.
    fn choose(&self, cutter: &mut dyn Cutter, wanted: &Wanted) -> Result<Vec<usize>, Error> {
        let (headings, error) = (&self.headings, |cause| self.error(cause));
        if headings.names.len() > MAX_COLUMNS {
            return Err(error(too_many_columns()));
        }
        let positions = wanted.positions(headings).map_err(error)?;
        let Role::Numbers(selection) = wanted.role else { return Ok(positions) };
        let positions = choice::choose(selection, positions, headings, cutter)?.map_err(error)?;
        // These headings are printed with the results.
        if positions.iter().any(|&at| headings.names[at].contains(char::REPLACEMENT_CHARACTER)) {
            return Err(error(format!("invalid UTF-8 in the header; {ENCODING_HINT}")));
        }
        Ok(positions)
    }

    /// Checks that no file is read by position where another's header shows that to be wrong.
    fn check_order(&self, wanted: &Wanted, conventions: &Conventions) -> Result<(), String> {
        let Plan { file, headings, positions, .. } = self;
        let is_unnamed = |name: &String| headings.find(name) == Ok(None);
        match headings.has_header {
            true if headings.filled() == positions.len() && !positions.is_sorted() => {
                conventions.add_reordered(file)
            }
            false if wanted.names.first().is_some_and(is_unnamed) => conventions.add_unnamed(file),
            _ => Ok(()),
        }
    }

    /// Says what is wrong with the file's columns.
    pub(super) fn error(&self, cause: String) -> Error {
        match self.headings.line {
            Some(line) => Error::Row { file: self.file.to_string(), line, cause },
            None => Error::of_file(&self.file, cause),
        }
    }

    /// Goes through a block's rows, and says where any fault is.
    pub(super) fn read(&self, block: &dyn Block, taker: &mut impl TakeRows) -> Result<(), Error> {
        // Only a text's cells can be had as they are written.
        let read = match (block as &dyn Any).downcast_ref::<text::TextBlock>() {
            Some(text) => text.give(taker),
            None => block.rows(&mut |row| taker.take(row)),
        };
        read.map_err(|fault| self.locate(fault))
    }

    /// Names a fault's file, row and column.
    pub(super) fn locate(&self, (place, Fault { position, cause }): (Place, Fault)) -> Error {
        let (file, column) =
            (self.file.to_string(), position.map(|at| self.headings.names[at].clone()));
        match (place, column) {
            (Place::Line(line), Some(column)) => Error::Cell { file, line, column, cause },
            (Place::Line(line), None) => Error::Row { file, line, cause },
            (Place::Row(row), column) => Error::Record { file, row, column, cause },
        }
    }
}
