//! Finds the sheet of a workbook that is meant.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use calamine::Data;

use super::book::Book;
use crate::TableOptions;
use crate::error::{listed, quoted};
use crate::table::headings::are_alike;
use crate::table::text::SAMPLE_LINES;
use crate::table::wanted::Wanted;

/// The first rows of a sheet that is not empty.
struct Head {
    sheet: String,
    /// The texts in each row.
    rows: Vec<Vec<String>>,
    /// How many cells the first row has, texts or not.
    first_cells: usize,
}

impl Head {
    fn read(book: &mut Book, sheet: &str) -> Result<Option<Head>, String> {
        let mut rows = BTreeMap::<u32, Vec<String>>::new();
        let mut first_cells = 0;
        _ = book.for_each_cell(sheet, |cell| {
            let is_filled = !matches!(cell.value, Data::Empty) || cell.is_formula;
            match cell.value {
                _ if !is_filled => {}
                Data::String(text) => rows.entry(cell.row).or_default().push(text),
                _ => _ = rows.entry(cell.row).or_default(),
            }
            first_cells += usize::from(is_filled && rows.len() == 1);
            if rows.len() > SAMPLE_LINES {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        let rows = Vec::from_iter(rows.into_values());
        Ok((!rows.is_empty()).then(|| Head { sheet: sheet.to_owned(), rows, first_cells }))
    }

    /// The first row that has at least this many of the names, which must be 1 or more.
    fn row_with(&self, names: &[impl AsRef<str>], least: usize) -> Option<&Vec<String>> {
        self.rows.iter().find(|row| {
            let has = |name: &&_| row.iter().any(|cell| are_alike(cell, AsRef::as_ref(*name)));
            names.iter().filter(has).count() >= least
        })
    }
}

/// The sheet that the user names, the only one with cells, or the only one with the job's columns.
pub(super) fn choose(
    book: &mut Book,
    wanted: &Wanted,
    options: &TableOptions,
) -> Result<String, String> {
    let sheets = book.sheets();
    if let Some(asked) = &options.sheet {
        let names = Vec::from_iter(sheets.into_iter().map(|(name, _)| name));
        let is_asked = |name: &&String| name.trim().to_lowercase() == asked.trim().to_lowercase();
        let found = names.iter().find(|name| *name == asked).or(names.iter().find(is_asked));
        return found.cloned().ok_or_else(|| {
            let (asked, names) = (quoted(asked.as_bytes()), listed(&names));
            format!("there is no sheet {asked}; the sheets are {names}")
        });
    }
    let (mut heads, flag) = (Vec::new(), wanted.sheet_flag());
    for (sheet, _) in sheets.iter().filter(|(_, is_visible)| *is_visible) {
        heads.extend(Head::read(book, sheet)?);
    }
    let names = |heads: &[&Head]| listed(&Vec::from_iter(heads.iter().map(|head| &head.sheet)));
    match (&heads[..], &sheets[..]) {
        ([only], _) => Ok(only.sheet.clone()),
        ([], []) => Err("this is a document without any sheet of cells".to_owned()),
        ([], [(first, _), ..]) if sheets.iter().all(|(_, is_visible)| *is_visible) => {
            Ok(first.clone())
        }
        ([], _) => Err(format!("every sheet is empty or hidden; choose one with {flag}")),
        _ => match likely(&heads, wanted)[..] {
            [only] => Ok(only.sheet.clone()),
            [] => Err(format!(
                "no heading shows which of the sheets {} is meant; choose one with {flag}",
                names(&Vec::from_iter(&heads))
            )),
            ref several => Err(format!(
                "each of the sheets {} could be meant; choose one with {flag}",
                names(several)
            )),
        },
    }
}

/// The sheets that have the job's columns, and those that may be another part of the same table: with
/// most of the same headings, or with as many columns and no header.
fn likely<'a>(heads: &'a [Head], wanted: &Wanted) -> Vec<&'a Head> {
    let (names, least) = wanted.telling_names();
    let Some(header) = heads.iter().find_map(|head| head.row_with(&names, least)) else {
        return Vec::new();
    };
    let is_likely = |head: &&Head| {
        let goes_on = head.first_cells == header.len() && head.rows[0].len() < header.len();
        goes_on
            || head
                .row_with(&names, least)
                .or(head.row_with(header, header.len() / 2 + 1))
                .is_some()
    };
    heads.iter().filter(is_likely).collect()
}
