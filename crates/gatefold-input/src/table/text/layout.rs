//! A text's columns and the rules for its rows, as its first lines and the user's options give them.

use super::column_types::ColumnTypes;
use super::directives::FieldList;
use super::header::Start;
use super::rows::Rules;
use super::sample::{Sample, SampleRow};
use super::screen::{Hashes, Screen};
use super::split::Separator;
use super::style::Style;
use crate::table::headings::{Headings, Locale};
use crate::table::wanted::{Role, Wanted};
use crate::{TableOptions, Treatment};

pub(super) struct Layout {
    pub(super) headings: Headings,
    pub(super) rules: Rules,
}

impl Layout {
    /// The layout of a log that lists its fields. Every other line with a `#` is a directive too.
    pub(super) fn of_list(list: FieldList, wanted: &Wanted, options: &TableOptions) -> Layout {
        let headings = Headings { locale: Locale::Specified, ..Headings::named(list.names) };
        let types = ColumnTypes::of(&[], headings.names.len(), wanted);
        let screen = screen(list.separator, &headings, types, wanted, options);
        let screen = Screen { hashes: Hashes::Comments, ..screen };
        Layout { headings, rules: Rules::new(screen, Style::default(), options.dropped_lines()) }
    }

    pub(super) fn of_sample(
        sample: &Sample,
        start: &Start,
        style: Option<Style>,
        wanted: &Wanted,
        options: &TableOptions,
    ) -> Layout {
        let (headings, rows) = (headings(sample, start), start.data(sample));
        let screen = screen(sample.separator, &headings, start.types.clone(), wanted, options);
        let has_comments = sample.rows[..=start.row].iter().any(|row| row.is_comment);
        let screen = Screen { hashes: hashes(&screen, has_comments, options), ..screen };
        let style = style.unwrap_or_else(|| match start.has_header {
            true => Style::of(&sample.rows[start.row], rows, sample.separator),
            false => Style::default(),
        });
        let rules = Rules::new(screen, style, options.dropped_lines());
        Layout {
            headings,
            rules: if wanted.needs_every_row { rules.with_padding() } else { rules },
        }
    }
}

fn headings(sample: &Sample, start: &Start) -> Headings {
    let (cells, rows) = (&sample.rows[start.row].cells, &sample.rows[start.row..]);
    if let Separator::AccessLog(format) = sample.separator {
        let mut headings = Headings::numbered(start.types.width());
        let named = headings.names.iter_mut().zip(format.names());
        named.for_each(|(name, known)| known.clone_into(name));
        return Headings { locale: Locale::Specified, ..headings };
    }
    let mut headings = match start.has_header {
        true => Headings::named(cells.clone()),
        false => Headings::numbered(cells.len()),
    };
    let extent = rows.iter().map(SampleRow::extent).max().unwrap_or(0);
    headings.spare = cells.len().saturating_sub(extent);
    headings.locale = match sample.separator.delimiter().filter(|_| cells.len() > 1) {
        Some(b',') => Locale::Point,
        Some(b';') => Locale::Comma,
        _ => Locale::Either,
    };
    headings
}

/// The rules for a table whose columns have these types, if it has no comments.
fn screen(
    separator: Separator,
    headings: &Headings,
    types: ColumnTypes,
    wanted: &Wanted,
    options: &TableOptions,
) -> Screen {
    let width = headings.names.len();
    let is_by_number = wanted.is_by_number(width) && matches!(wanted.role, Role::Rows(_));
    let (least, most) = match separator {
        Separator::AccessLog(format) => (format.least_fields(), usize::MAX),
        // Other logs end in a message of any number of words.
        Separator::Blanks if !headings.has_header && is_by_number => {
            let numbers = wanted.names.iter().filter_map(|name| name.parse::<usize>().ok());
            (numbers.max().unwrap_or(0) + 1, usize::MAX)
        }
        _ => (headings.filled(), width),
    };
    Screen {
        separator,
        least,
        most,
        header: if headings.has_header { headings.names.clone() } else { Vec::new() },
        types,
        hashes: Hashes::Data,
        repeated_headers: options.repeated_headers,
        dropped_labels: options.drop_labels.clone(),
        trusts_quotes: options.quotes.is_some(),
        advice_for_lines: wanted.advice_for_lines(),
    }
}

fn hashes(screen: &Screen, has_comments: bool, options: &TableOptions) -> Hashes {
    let is_label = screen.types.column(0).is_none();
    let is_delimited = screen.separator.delimiter().is_some();
    match options.comments {
        Some(Treatment::Skip) => Hashes::Comments,
        Some(Treatment::Data) => Hashes::Data,
        // `#` is no number, and so cannot be such a row's first field.
        None if !is_label && (!is_delimited || screen.most == 1) => {
            Hashes::ByShape(Some(Treatment::Skip))
        }
        None if is_label && is_delimited && !has_comments => Hashes::ByShape(Some(Treatment::Data)),
        None => Hashes::ByShape(None),
    }
}
