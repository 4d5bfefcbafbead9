//! What a file's quotes and apostrophes say about the text in its fields.

use super::fields::Fields;
use super::sample::SampleRow;
use super::split::Separator;
use crate::quoting::{is_formula, needs_quotes};
use crate::table::block::Cells;
use crate::table::cell::{Cell, Written};
use crate::table::workbook;

#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    /// Whether the writer leaves some fields bare, so that `"NA"` is text and no missing value.
    quotes_mark_text: bool,
    /// Whether it quotes only what needs that, so that `" a"` has its space.
    quotes_are_needed: bool,
    /// Whether `""` is an empty text. In a single column it is how an empty line is avoided.
    has_empty_text: bool,
    /// Whether an apostrophe before `=1` only keeps a spreadsheet from computing it.
    has_guards: bool,
    /// Whether a field of only spaces, in a row with more, is no padding. Nobody pads between tabs so.
    has_blank_text: bool,
    /// Whether the text stands for a workbook's sheet, whose bare fields are typed values.
    pub(super) is_sheet: bool,
}

impl Style {
    pub(super) fn of_sheet() -> Style {
        Style { is_sheet: true, ..Style::default() }
    }

    /// A header and the rows below it show how their writer quotes.
    pub(super) fn of(header: &SampleRow, rows: &[SampleRow], separator: Separator) -> Style {
        let Some(delimiter) = separator.delimiter() else { return Style::default() };
        let mut headings = header.cells.iter().zip(&header.quoted);
        let quotes_are_needed =
            headings.all(|(cell, &quoted)| !quoted || needs_quotes(cell.as_bytes(), delimiter));
        let mut cells = rows.iter().flat_map(|row| row.cells.iter().zip(&row.quoted));
        let is_single = header.cells.len() == 1;
        Style {
            quotes_mark_text: quotes_are_needed
                || cells.any(|(cell, quoted)| !quoted && !cell.is_empty()),
            quotes_are_needed,
            has_empty_text: quotes_are_needed && !is_single,
            has_blank_text: quotes_are_needed && delimiter == b'\t' && !is_single,
            has_guards: quotes_are_needed && (delimiter == b',' || is_single),
            is_sheet: false,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct StyledFields<'a> {
    pub(super) fields: Fields<'a>,
    pub(super) style: Style,
}

impl<'a> Cells<'a> for StyledFields<'a> {
    /// Tabs and line ends around it stay, as only quotes can have put them there.
    fn cell(self, position: usize) -> Cell<'a> {
        let mut field = self.fields.written(position).map_or(&[][..], Written::text);
        if self.style.is_sheet {
            return workbook::cell(field, self.fields.is_quoted(position));
        }
        if self.style.has_blank_text
            && field.iter().all(|&byte| byte == b' ')
            && !self.fields.is_quoted(position)
            && !self.fields.are_blank()
        {
            return Cell::Written(field);
        }
        let is_text = self.style.quotes_mark_text && self.fields.is_quoted(position);
        let is_exact = is_text && self.style.quotes_are_needed;
        while !is_exact && let [b' ', rest @ ..] | [rest @ .., b' '] = field {
            field = rest;
        }
        match field {
            // `'-'` is a dash between single quotes.
            [b'\'', guarded @ ..]
                if self.style.has_guards
                    && is_formula(guarded)
                    && (is_exact || !guarded.ends_with(b"'")) =>
            {
                Cell::String(guarded)
            }
            _ if is_text && (self.style.has_empty_text || !field.is_empty()) => Cell::String(field),
            _ => Cell::Written(field),
        }
    }

    #[inline(always)]
    fn written(self, position: usize) -> Option<Written<'a>> {
        self.fields.written(position).filter(|_| !self.style.is_sheet)
    }

    fn is_empty(self) -> bool {
        self.fields.are_blank()
    }
}
