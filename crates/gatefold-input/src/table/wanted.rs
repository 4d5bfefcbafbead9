//! Finds the columns that a job reads among those that a file has.

use gatefold_ir::{Column, ColumnKind, Type};

use super::Lookup;
use super::headings::{Headings, are_alike};
use crate::TableOptions;
use crate::error::{ENCODING_HINT, listed, quoted};

const OPTION_HINT: &str = ", or make the field an `Option` if only some inputs have it";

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
    /// Whether `names` should be all the numeric columns, so that any other is an error.
    pub is_complete: bool,
}

impl Selection {
    /// Whether a row's number is part of its meaning.
    pub(super) fn needs_every_row(&self) -> bool {
        self.matrix || self.by_position
    }

    /// The columns that another table has.
    pub fn like(names: &[String]) -> Selection {
        Selection { names: names.to_vec(), by_position: true, ..Selection::default() }
    }
}

/// What a table is read for.
#[derive(Clone, Copy)]
pub(super) enum Role<'a> {
    /// A job's rows, with these fields.
    Rows(&'a [Column]),
    /// A job's `Table` or `Map`, whose fields have names such as `key` that files seldom use.
    Lookup(&'a [Column]),
    /// A job's arrays, with a number of each of these kinds.
    Array(&'a [ColumnKind]),
    /// A stock job's numbers.
    Numbers(&'a Selection),
}

#[derive(Clone)]
pub(super) struct Wanted<'a> {
    pub(super) role: Role<'a>,
    /// The heading or the number of each column that is asked for.
    pub(super) names: Vec<String>,
    /// Whether the file is that of `--table` or `--init`, and not an input.
    pub(super) is_side_table: bool,
    /// Whether the run has other inputs, which may have other columns.
    pub(super) is_one_of_several: bool,
    /// Whether a row's place is part of its meaning, so that none may be skipped.
    pub(super) needs_every_row: bool,
    /// What options call the lookup table, if it is one.
    pub(super) table_name: &'a str,
    /// For a lookup table, the names of the fields of the job's records.
    pub(super) record_names: Vec<String>,
    /// The columns that the file's folders give, and that its header may so lack.
    pub(super) in_path: Vec<String>,
}

impl<'a> Wanted<'a> {
    pub(super) fn new(role: Role<'a>, names: Vec<String>) -> Wanted<'a> {
        let (record_names, in_path) = Default::default();
        Wanted {
            role,
            names,
            table_name: Lookup::ONLY_TABLE,
            is_side_table: false,
            is_one_of_several: false,
            needs_every_row: false,
            record_names,
            in_path,
        }
    }

    pub(super) fn rows(columns: &'a [Column], options: &TableOptions) -> Wanted<'a> {
        let name =
            |column: &Column| renamed(&column.name, options).unwrap_or(&column.name).to_owned();
        Wanted::new(Role::Rows(columns), columns.iter().map(name).collect())
    }

    pub(super) fn lookup(
        table_names: &[&'a str],
        columns: &'a [Column],
        options: &TableOptions,
    ) -> Wanted<'a> {
        let shared = Wanted::rows(columns, options).names;
        let own = |column: &Column| {
            table_names
                .iter()
                .find_map(|table| renamed(&format!("{table}.{}", column.name), options))
        };
        let names =
            columns.iter().zip(shared).map(|(one, name)| own(one).map_or(name, str::to_owned));
        Wanted {
            table_name: table_names[0],
            is_side_table: true,
            ..Wanted::new(Role::Lookup(columns), names.collect())
        }
    }

    pub(super) fn numbers(selection: &'a Selection) -> Wanted<'a> {
        let names = selection.names.iter().chain(&selection.target).cloned().collect();
        Wanted::new(Role::Numbers(selection), names)
    }

    pub(super) fn fields(&self) -> &'a [Column] {
        if let Role::Rows(columns) | Role::Lookup(columns) = self.role { columns } else { &[] }
    }

    /// The kind of a field, unless it may be any number.
    pub(super) fn kind(&self, field: usize) -> Option<ColumnKind> {
        match self.role {
            Role::Array([float @ ColumnKind::Float(_), ..]) => Some(*float),
            Role::Array(_) => Some(ColumnKind::Int(Type::signed(128))),
            _ => self.fields().get(field).map(|field| field.kind),
        }
    }

    /// The kind of the field that takes a column by its number or by its place.
    pub(super) fn kind_by_position(&self, position: usize) -> Option<ColumnKind> {
        let numbered = self.names.iter().position(|name| name.parse() == Ok(position));
        self.kind(numbered.or((!self.is_by_number(usize::MAX)).then_some(position))?)
    }

    pub(super) fn is_matrix(&self) -> bool {
        matches!(self.role, Role::Numbers(selection) if selection.matrix)
    }

    /// The names that a header must have in a table this wide, as they cannot be numbers of columns.
    pub(super) fn headings(&self, width: usize) -> impl Iterator<Item = &str> + Clone {
        let is_heading = move |name: &&str| {
            !is_position(name, width) && !self.in_path.iter().any(|key| are_alike(key, name))
        };
        self.names.iter().map(String::as_str).filter(is_heading)
    }

    /// Whether an `Option` field asks for this name, so that a file may lack it.
    pub(super) fn is_optional(&self, name: &str) -> bool {
        let mut fields = self.names.iter().zip(self.fields());
        fields.any(|(own, field)| own == name && field.present.is_some())
    }

    /// Whether every column is asked for by its number.
    pub(super) fn is_by_number(&self, width: usize) -> bool {
        !self.names.is_empty() && self.names.iter().all(|name| is_position(name, width))
    }

    /// Whether any of these cells is a name that the job has, which makes their row a header.
    pub(super) fn knows_any(&self, cells: &[String]) -> bool {
        let mut names =
            self.headings(usize::MAX).chain(self.record_names.iter().map(String::as_str));
        names.any(|name| cells.iter().any(|cell| are_alike(cell, name)))
    }

    /// The lengths at which letters can only be a value of one of the fields.
    pub(super) fn kmer_lengths(&self) -> Vec<usize> {
        let length = |field: &Column| match field.kind {
            ColumnKind::Kmer(bases) => Some(bases as usize),
            _ => None,
        };
        self.fields().iter().filter_map(length).collect()
    }

    /// The flag that says whether the file has a header.
    pub(super) fn header_flag(&self) -> &'static str {
        if self.is_side_table { "--table-header" } else { "--header" }
    }

    /// The flag that chooses a workbook's sheet.
    pub(super) fn sheet_flag(&self) -> String {
        match self.table_name {
            _ if !self.is_side_table => "`--sheet NAME`".to_owned(),
            Lookup::ONLY_TABLE => "`--table-sheet NAME`".to_owned(),
            table => format!("`--table-sheet {table}=NAME`"),
        }
    }

    /// The headings by which a table is known for the one that is meant, and how many of them it
    /// must have. Names such as a `Map`'s `key` tell nothing, and an `Option` may lack its column.
    pub(super) fn telling_names(&self) -> (Vec<&str>, usize) {
        let is_generic = |name: &str| {
            matches!(self.role, Role::Lookup(_))
                && matches!(name.split('_').next(), Some("key" | "value"))
        };
        let (optional, required): (Vec<&str>, Vec<&str>) = self
            .headings(usize::MAX)
            .filter(|name| !is_generic(name))
            .partition(|name| self.is_optional(name));
        match required.len() {
            0 => (optional, 1),
            count => (required, count),
        }
    }

    /// How the user can be rid of lines that are no data.
    pub(super) fn advice_for_lines(&self) -> &'static str {
        match self.is_side_table {
            true => "remove what is no data from the file",
            false => "leave out what is no data with `--drop-lines`",
        }
    }

    /// The columns' positions. For every numeric column, these are the candidates, then any target.
    /// The [`Wanted::absent`] fields get no position.
    pub(super) fn positions(&self, headings: &Headings) -> Result<Vec<usize>, String> {
        let found = self.names.iter().enumerate().map(|(at, name)| {
            headings
                .find(name)
                .map_err(|cause| format!("{cause}; choose with {}", self.flag(at, "NUMBER")))
        });
        let found = found.collect::<Result<Vec<_>, _>>()?;
        let list = |at: usize| headings.find_list(&self.names[at]).filter(|_| self.takes_lists(at));
        let spans = found
            .iter()
            .enumerate()
            .map(|(at, own)| own.map(|own| own..own + 1).or_else(|| list(at)));
        let spans: Vec<_> = spans.collect();
        if spans.contains(&None) && self.goes_by_position(&found, headings) {
            return Ok((0..found.len()).collect());
        }
        let is_needed = |&at: &usize| spans[at].is_none() && !self.may_lack(at, &found, headings);
        if let Some(absent) = (0..found.len()).find(is_needed) {
            return Err(self.unknown(absent, headings));
        }
        self.check_arrays(&found, headings)?;
        let found = spans.into_iter().flatten().flatten().collect::<Vec<_>>();
        match self.role {
            Role::Array(kinds) if !found.is_empty() && found.len() != kinds.len() => Err(format!(
                "the job takes {} columns, but `--columns` names {}",
                kinds.len(),
                found.len()
            )),
            Role::Array(kinds) if found.is_empty() && headings.has_count(kinds.len()) => {
                Ok((0..kinds.len()).collect())
            }
            Role::Array(kinds) if found.is_empty() => Err(format!(
                "the job takes {} columns, but the file has {}: {}; choose with `--columns`",
                kinds.len(),
                headings.filled(),
                listed(&headings.names[..headings.filled()])
            )),
            Role::Numbers(selection) if selection.names.is_empty() => {
                let is_candidate = |at: &usize| !found.contains(at);
                Ok((0..headings.filled()).filter(is_candidate).chain(found.clone()).collect())
            }
            Role::Numbers(Selection { target: Some(_), .. })
                if found.split_last().is_some_and(|(target, others)| others.contains(target)) =>
            {
                Err("the target is also among `--columns`; leave it out there".to_owned())
            }
            _ => Ok(found),
        }
    }

    /// Whether one of the names may stand for all the items of a list.
    fn takes_lists(&self, at: usize) -> bool {
        match self.role {
            Role::Rows(_) | Role::Lookup(_) => false,
            Role::Array(_) => true,
            Role::Numbers(selection) => at < selection.names.len(),
        }
    }

    /// Whether a field is in an `Option` of which the file has no column at all.
    fn may_lack(&self, at: usize, found: &[Option<usize>], headings: &Headings) -> bool {
        let option = self.fields().get(at).and_then(|field| field.present);
        let mut fields = self.fields().iter().zip(found);
        option.is_some()
            && headings.has_header
            && headings.find_list(&self.names[at]).is_none()
            && fields.all(|(field, found)| field.present != option || found.is_none())
    }

    /// The fields that are `None` throughout a file, as it has no column for them.
    pub(super) fn absent(&self, headings: &Headings) -> Vec<usize> {
        let names = &self.names[..self.fields().len()];
        let found: Vec<_> = names.iter().map(|name| headings.find(name).ok().flatten()).collect();
        let is_by_name = !self.goes_by_position(&found, headings);
        (0..found.len()).filter(|&at| is_by_name && found[at].is_none()).collect()
    }

    /// Whether the columns are taken in order, given which of the names were found.
    fn goes_by_position(&self, found: &[Option<usize>], headings: &Headings) -> bool {
        let is_unnamed = found.iter().all(Option::is_none);
        let may_count = match self.role {
            Role::Lookup(columns) if headings.has_header => {
                // A `Map`'s key has no name of its own, though its value may have some.
                let agrees = |(at, name): (usize, &String)| match found[at] {
                    Some(position) => position == at,
                    None => {
                        *name == columns[at].name
                            && (is_unnamed || name.starts_with("key") || name.starts_with("value"))
                    }
                };
                self.names.iter().enumerate().all(agrees)
            }
            Role::Numbers(Selection { by_position: false, .. }) => false,
            _ => is_unnamed && !headings.has_header,
        };
        may_count && headings.has_count(found.len())
    }

    /// The flag that chooses the column of one of the names.
    pub(super) fn flag(&self, at: usize, value: &str) -> String {
        match self.role {
            Role::Rows(columns) => format!("`--column {}={value}`", columns[at].name),
            Role::Lookup(columns) => {
                format!("`--column {}.{}={value}`", self.table_name, columns[at].name)
            }
            Role::Numbers(selection) if at == selection.names.len() => {
                format!("`--target {value}`")
            }
            Role::Array(_) | Role::Numbers(_) => format!("`--columns {value},...`"),
        }
    }

    pub(super) fn unknown(&self, at: usize, headings: &Headings) -> String {
        let (name, count) = (quoted(self.names[at].as_bytes()), headings.filled());
        if headings.names.iter().any(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
            return format!("invalid UTF-8 in the header; {ENCODING_HINT}");
        }
        let list = listed(&headings.names[..count]);
        match self.role {
            Role::Numbers(Selection { by_position: true, .. }) => {
                format!("there is no column {name}, as the first input has; there are {list}")
            }
            _ if headings.has_header => format!(
                "there is no column {name}; the columns are {list}; choose one with {}{}",
                self.flag(at, "NAME"),
                if self.is_one_of_several && !self.is_optional(&self.names[at]) {
                    OPTION_HINT
                } else {
                    ""
                }
            ),
            _ => format!(
                "there is no header to find {name} in; the columns are {list}; choose one with {}",
                self.flag(at, "NUMBER")
            ),
        }
    }
}

fn is_position(name: &str, width: usize) -> bool {
    name.trim().parse().is_ok_and(|at: usize| at < width)
}

fn renamed<'a>(field: &str, options: &'a TableOptions) -> Option<&'a str> {
    options.renames.iter().find(|rename| rename.field == field).map(|rename| &*rename.heading)
}
