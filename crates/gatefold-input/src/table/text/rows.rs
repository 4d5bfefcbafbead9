//! Cuts and reads the rows below the header.

use std::ops::Range;
use std::sync::Arc;

use gatefold_tools::with_wide_vectors;

use super::columns::TextColumns;
use super::fields::{FieldQuotes, Fields};
use super::quoted::last_tabbed_border;
use super::screen::{Filter, Screen};
use super::split::{Separator, Syntax, split_indexed};
use super::style::{Style, StyledFields};
use super::totals::FileSums;
use crate::table::block::{
    Block, Cells, ColumnSum, Cutter, EachRow, Fault, Place, Row, TakeRows, too_many_columns,
};
use crate::table::lines::{Lines, Passage};
use crate::table::scan::too_wide;
use crate::{Error, LineNumbers};

/// How all of one file's rows are read.
pub(super) struct Rules {
    pub(super) screen: Screen,
    filter: Filter,
    style: Style,
    /// With one column, an empty line is a missing value, unless it is among these dropped ones.
    single_column: Option<LineNumbers>,
    /// What besides blanks may fill the lines at the file's end, if they would count as rows elsewhere.
    padding: Option<u8>,
}

impl Rules {
    pub(super) fn new(screen: Screen, style: Style, dropped: LineNumbers) -> Rules {
        let is_single = screen.most == 1 && screen.separator.delimiter().is_some();
        Rules {
            filter: screen.filter(),
            screen,
            style,
            single_column: is_single.then_some(dropped),
            padding: is_single.then_some(b' '),
        }
    }

    /// Lets a table in which no row may be skipped end in a spreadsheet's `,,,`, which moves no row.
    pub(super) fn with_padding(self) -> Rules {
        Rules { padding: self.padding.or(self.screen.separator.delimiter()), ..self }
    }
}

pub(super) struct TextCutter {
    lines: Lines,
    rules: Arc<Rules>,
    /// Until the file ends.
    sums: Option<Arc<FileSums>>,
    /// The padding after the last block. Its lines are rows only if more follow.
    blank: Option<Passage>,
}

impl TextCutter {
    pub(super) fn new(lines: Lines, rules: Rules, sums: Option<FileSums>) -> TextCutter {
        TextCutter { lines, rules: Arc::new(rules), sums: sums.map(Arc::new), blank: None }
    }

    fn next_passage(&mut self, step: usize) -> Result<Option<Passage>, Error> {
        match self.rules.screen.separator {
            Separator::Quoted(delimiter) => self.lines.cut(step, Some(delimiter)),
            Separator::Tabs(width) => {
                self.lines.cut_leniently(step, b'\t', |text| last_tabbed_border(text, width))
            }
            _ => self.lines.cut(step, None),
        }
    }

    /// The next rows, up to the last that has more than blanks and `filler`.
    fn next_filled(&mut self, step: usize, filler: u8) -> Result<Option<Passage>, Error> {
        while let Some(next) = self.next_passage(step)? {
            let is_blank =
                next.text.iter().all(|&byte| byte.is_ascii_whitespace() || byte == filler);
            let mut passage = match self.blank.take() {
                Some(blank) => blank.followed_by(next),
                None => next,
            };
            if is_blank {
                self.blank = Some(passage);
            } else {
                self.blank = Some(passage.split_off_blank_lines(filler));
                return Ok(Some(passage));
            }
        }
        Ok(None)
    }
}

impl Cutter for TextCutter {
    fn head(&mut self, _: &[usize]) -> Result<Option<Box<dyn Block>>, Error> {
        // A last row that ends inside quotes can only end the survey a row early.
        let (passage, rules) = (self.lines.head()?, self.rules.clone());
        Ok(Some(Box::new(TextBlock { passage, rules, sums: None })))
    }

    fn cut(&mut self, _: &[usize], step: usize) -> Result<Option<Box<dyn Block>>, Error> {
        let passage = match self.rules.padding {
            Some(filler) => self.next_filled(step, filler)?,
            None => self.next_passage(step)?,
        };
        let Some(passage) = passage else {
            return self.sums.take().map_or(Ok(()), |sums| sums.end()).map(|()| None);
        };
        let sums = self.sums.clone().inspect(|sums| sums.expect_block());
        Ok(Some(Box::new(TextBlock { passage, rules: self.rules.clone(), sums })))
    }
}

pub(in crate::table) struct TextBlock {
    passage: Passage,
    rules: Arc<Rules>,
    sums: Option<Arc<FileSums>>,
}

impl TextBlock {
    /// Works like [`Block::rows`]. The file's last block to be read may report a fault in another.
    pub(in crate::table) fn give(&self, taker: &mut impl TakeRows) -> Result<(), (Place, Fault)> {
        let separator = self.rules.screen.separator;
        let text = &self.passage.text;
        if let Some(row) = separator.delimiter().and_then(|delimiter| too_wide(text, delimiter)) {
            return Err((self.passage.place(row.start), Fault::of_row(too_many_columns())));
        }
        with_wide_vectors(
            #[inline(always)]
            || {
                separator.split(
                    text,
                    #[inline(always)]
                    |span, fields, syntax| self.give_row(span, fields, syntax, taker),
                )
            },
        )?;
        self.watch_for_totals(|position, large| taker.sum(position, large))
    }

    /// Finds the rows of data, so that the fields at these positions can be read by column. Returns
    /// none if a row has a fault, or if the fields cannot be read where they lie.
    pub(in crate::table) fn index_columns(&self, positions: &[usize]) -> Option<TextColumns<'_>> {
        let (text, separator) = (&self.passage.text[..], self.rules.screen.separator);
        if self.rules.style.is_sheet || too_wide(text, separator.delimiter()?).is_some() {
            return None;
        }
        let (index, last) = (separator.index(text)?, *positions.iter().max()?);
        let mut rows = Vec::with_capacity(index.lines.len());
        let has_quote =
            |fields: Fields, at| fields.written(at).is_some_and(|it| it.text().contains(&b'"'));
        split_indexed(
            text,
            &index,
            #[inline(always)]
            |first, span, fields, syntax| {
                if self.is_data(span, fields, syntax).map_err(drop)? {
                    let is_copy = fields.quotes == FieldQuotes::Removed;
                    if fields.len() <= last
                        || is_copy && positions.iter().any(|&at| has_quote(fields, at))
                    {
                        return Err(());
                    }
                    rows.push([first, first + fields.len() as u32]);
                }
                Ok(())
            },
        )
        .ok()?;
        Some(TextColumns { text, starts: index.starts, rows, style: self.rules.style })
    }

    /// Must be called once, after the rows have been read. `sum` works like [`TakeRows::sum`]. The
    /// file's last block to get here may report a fault in another.
    pub(in crate::table) fn watch_for_totals(
        &self,
        sum: impl FnOnce(usize, f64) -> Option<ColumnSum>,
    ) -> Result<(), (Place, Fault)> {
        self.sums.as_ref().map_or(Ok(()), |file| file.add(&self.passage, &self.rules.screen, sum))
    }

    #[inline(always)]
    fn give_row(
        &self,
        span: Range<usize>,
        fields: Fields,
        syntax: Syntax,
        taker: &mut impl TakeRows,
    ) -> Result<(), (Place, Fault)> {
        let fault = |fault| (self.passage.place(span.start), fault);
        if self
            .is_data(span.clone(), fields, syntax)
            .map_err(|cause| fault(Fault::of_row(cause)))?
        {
            taker.take(StyledFields { fields, style: self.rules.style }).map_err(fault)?;
        }
        Ok(())
    }

    /// Works like [`Screen::is_data`], but lets a usual row through at once.
    #[inline(always)]
    fn is_data(&self, span: Range<usize>, fields: Fields, syntax: Syntax) -> Result<bool, String> {
        let Rules { screen, filter, single_column, .. } = &*self.rules;
        let row = &self.passage.text[span.clone()];
        match row.first() {
            None => {
                Ok(single_column.as_ref().is_some_and(|dropped| self.is_value(span.start, dropped)))
            }
            Some(&first)
                if (first != b'#') & (syntax == Syntax::OneLine)
                    && screen.fits(fields)
                    && filter.passes(fields) =>
            {
                Ok(true)
            }
            _ => screen.is_data(row, fields, syntax),
        }
    }

    /// Whether the empty row at a position is a line of its own. A passage starts with the end of the
    /// line before it, and a CRLF is one line end.
    fn is_value(&self, at: usize, dropped: &LineNumbers) -> bool {
        let text = &self.passage.text;
        (1..text.len()).contains(&at)
            && text[at - 1..=at] != *b"\r\n"
            && (dropped.is_empty() || !dropped.contains(self.passage.line_at(at)))
    }
}

impl TakeRows for EachRow<'_> {
    fn take<'a>(&mut self, row: impl Cells<'a>) -> Result<(), Fault> {
        self(Row { cell: &|position| row.cell(position), is_empty: row.is_empty() })
    }
}

impl Block for TextBlock {
    fn bytes(&self) -> usize {
        self.passage.text.len()
    }

    fn max_rows(&self) -> usize {
        self.passage.max_lines()
    }

    fn rows(&self, mut each: EachRow) -> Result<(), (Place, Fault)> {
        self.give(&mut each)
    }
}
