//! The options that say how tables are read.

use std::ffi::OsStr;
use std::str::FromStr;

use gatefold_ir::Column;
use gatefold_tools::FlagValue::{Choice, Word};
use gatefold_tools::{Flag, FlagValue, choices, parse_flag};
use serde::Serialize;

use crate::error::listed;
use crate::{Label, LineNumbers};

/// Before a field's name, this means the field of the job's `Table` or `Map` only.
pub(crate) const TABLE_PREFIX: &str = "table.";

/// How to read tables. The default finds out everything from the files.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TableOptions {
    /// `--column`.
    pub renames: Vec<Rename>,
    /// `--missing`.
    pub missing: Option<Missing>,
    /// `--input-format`.
    pub format: Option<TableFormat>,
    /// `--decimal-mark`.
    pub decimal_mark: Option<DecimalMark>,
    /// `--date-order`.
    pub date_order: Option<DateOrder>,
    /// `--time-unit`.
    pub time_unit: Option<TimeUnit>,
    /// `--header`.
    pub header: Option<bool>,
    /// `--table-header`.
    pub table_header: Option<bool>,
    /// `--quotes`.
    pub quotes: Option<Quotes>,
    /// `--comments`.
    pub comments: Option<Treatment>,
    /// `--repeated-headers`.
    pub repeated_headers: Option<Treatment>,
    /// `--drop-lines`.
    pub drop_lines: Option<LineNumbers>,
    /// `--drop-label`.
    pub drop_labels: Vec<Label>,
    /// `--no-totals`.
    pub no_totals: bool,
    /// `--mixed-currencies`.
    pub mixed_currencies: bool,
    /// `--na`.
    pub na: Option<Na>,
}

const YES_OR_NO: FlagValue = Choice("WHETHER", &[("yes", ""), ("no", "")]);

fn is_yes(answer: &OsStr) -> Result<bool, String> {
    match answer.to_str() {
        Some("yes") => Ok(true),
        Some("no") => Ok(false),
        _ => Err("give yes or no".to_owned()),
    }
}

impl TableOptions {
    /// The flag that sets each field.
    pub const FLAGS: &[Flag<Self>] = &[
        Flag::new(
            "--column",
            Word("FIELD=NAME"),
            "The column for a field whose name differs: its heading, or its number from 0",
            |it: &mut Self, value| parse_flag(value).map(|value| it.renames.push(value)),
        )
        .repeated(),
        Flag::new(
            "--missing",
            Choice("WHAT", Missing::CHOICES),
            "What a missing value in a used column does [default: error]",
            |it, value| parse_flag(value).map(|value| it.missing = Some(value)),
        ),
        Flag::new(
            "--input-format",
            Choice("NAME", TableFormat::CHOICES),
            "The format of the input tables; for text, `raw` takes any bytes as they are \
             [default: by content, or by the endings .bin and .raw]",
            |it, value| parse_flag(value).map(|value| it.format = Some(value)),
        ),
        Flag::new(
            "--decimal-mark",
            Choice("MARK", DecimalMark::CHOICES),
            "What stands before a number's fraction [default: as the file's first rows show]",
            |it, value| parse_flag(value).map(|value| it.decimal_mark = Some(value)),
        ),
        Flag::new(
            "--date-order",
            Choice("ORDER", DateOrder::CHOICES),
            "The order in a date such as 03/05/2024 [default: as the file's first rows show]",
            |it, value| parse_flag(value).map(|value| it.date_order = Some(value)),
        ),
        Flag::new(
            "--time-unit",
            Choice("UNIT", TimeUnit::CHOICES),
            "What a time that is a number counts since 1970 [default: as the size of the first \
             numbers shows]",
            |it, value| parse_flag(value).map(|value| it.time_unit = Some(value)),
        ),
        Flag::new(
            "--header",
            YES_OR_NO,
            "Whether the input tables have a header [default: as each file's first rows show]",
            |it, value| is_yes(value).map(|value| it.header = Some(value)),
        ),
        Flag::new(
            "--table-header",
            YES_OR_NO,
            "The same for the file of --table or --init",
            |it, value| is_yes(value).map(|value| it.table_header = Some(value)),
        ),
        Flag::new(
            "--quotes",
            Choice("HOW", Quotes::CHOICES),
            "What a quote is in CSV and TSV [default: as the file's first rows show]",
            |it, value| parse_flag(value).map(|value| it.quotes = Some(value)),
        ),
        Flag::new(
            "--comments",
            Choice("WHAT", Treatment::CHOICES),
            "What the lines that start with # are [default: as their fields show]",
            |it, value| parse_flag(value).map(|value| it.comments = Some(value)),
        ),
        Flag::new(
            "--repeated-headers",
            Choice("WHAT", Treatment::CHOICES),
            "What the rows that repeat the header are [default: skipped, if they cannot be data]",
            |it, value| parse_flag(value).map(|value| it.repeated_headers = Some(value)),
        ),
        Flag::new(
            "--drop-lines",
            Word("LINES"),
            "Leave out these lines of each input table, such as 1-3,17",
            |it, value| parse_flag(value).map(|value| it.drop_lines = Some(value)),
        ),
        Flag::new(
            "--drop-label",
            Word("TEXT"),
            "Leave out the rows that have a cell with this text; a * at either end stands for \
             any text",
            |it: &mut Self, value| {
                parse_flag(value).map(|text: String| it.drop_labels.push(text.into()))
            },
        )
        .repeated(),
        Flag::new(
            "--no-totals",
            FlagValue::None,
            "Read rows that look like the totals of others as data",
            |it, _| {
                it.no_totals = true;
                Ok(())
            },
        ),
        Flag::new(
            "--mixed-currencies",
            FlagValue::None,
            "Allow several currency signs in one column",
            |it, _| {
                it.mixed_currencies = true;
                Ok(())
            },
        ),
        Flag::new(
            "--na",
            Choice("WHAT", Na::CHOICES),
            "What NA, NULL and their like are in a field that is an Option<Text> [default: missing]",
            |it, value| parse_flag(value).map(|value| it.na = Some(value)),
        ),
    ];

    /// One of the flags that were given.
    pub fn given(&self) -> Option<&'static str> {
        let flags = [
            ("--column", !self.renames.is_empty()),
            ("--missing", self.missing.is_some()),
            ("--input-format", self.format.is_some()),
            ("--decimal-mark", self.decimal_mark.is_some()),
            ("--date-order", self.date_order.is_some()),
            ("--time-unit", self.time_unit.is_some()),
            ("--header", self.header.is_some()),
            ("--table-header", self.table_header.is_some()),
            ("--quotes", self.quotes.is_some()),
            ("--comments", self.comments.is_some()),
            ("--repeated-headers", self.repeated_headers.is_some()),
            ("--drop-lines", self.drop_lines.is_some()),
            ("--drop-label", !self.drop_labels.is_empty()),
            ("--no-totals", self.no_totals),
            ("--mixed-currencies", self.mixed_currencies),
            ("--na", self.na.is_some()),
        ];
        flags.into_iter().find(|&(_, given)| given).map(|(flag, _)| flag)
    }

    /// Whether they are just `--input-format raw`, which applies to text too.
    pub fn are_only_raw(&self) -> bool {
        *self == TableOptions { format: Some(TableFormat::Raw), ..TableOptions::default() }
    }

    pub(crate) fn dropped_lines(&self) -> LineNumbers {
        self.drop_lines.clone().unwrap_or_default()
    }

    /// Those for the file of `--table` or `--init`, to which what is said of the inputs' lines does
    /// not apply.
    pub(crate) fn for_side_table(&self) -> TableOptions {
        let (header, drop_labels) = (self.table_header, Vec::new());
        TableOptions { header, drop_lines: None, drop_labels, no_totals: true, ..self.clone() }
    }

    /// Checks that each `--column` names, once, a field of the job's rows or of its table's.
    pub fn check_fields(&self, row: &[Column], table: &[Column]) -> Result<(), String> {
        for (at, Rename { field, .. }) in self.renames.iter().enumerate() {
            let has = |columns: &[Column], name: &str| columns.iter().any(|one| one.name == name);
            let named = format!("`--column` names the field `{}`", field.escape_debug());
            if self.renames[..at].iter().any(|earlier| earlier.field == *field) {
                return Err(format!("{named} twice"));
            }
            if !has(row, field) && !has(table, field.strip_prefix(TABLE_PREFIX).unwrap_or(field)) {
                let fields: Vec<&str> = row.iter().chain(table).map(|one| &*one.name).collect();
                return Err(match fields[..] {
                    [] => format!("{named}, but the job reads no fields by name"),
                    _ => format!("{named}, but the job's fields are {}", listed(&fields)),
                });
            }
        }
        Ok(())
    }
}

/// `FIELD=NAME`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rename {
    pub(crate) field: String,
    pub(crate) heading: String,
}

impl FromStr for Rename {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Rename, Self::Err> {
        let parts = text.split_once('=').map(|(field, heading)| (field.trim(), heading.trim()));
        let parts = parts.filter(|(field, heading)| !field.is_empty() && !heading.is_empty());
        let (field, heading) = parts.ok_or("give a field and its column, as in `price=Amount`")?;
        Ok(Rename { field: field.to_owned(), heading: heading.to_owned() })
    }
}

choices! {
    /// What a missing value does where the field is no `Option`.
    pub enum Missing {
        /// Ends the run
        Error = "error",
        /// Drops the row
        Skip = "skip",
    }
}

choices! {
    /// How a table is stored.
    pub enum TableFormat {
        /// Fields between commas, semicolons, tabs or bars
        Csv = "csv",
        /// Fields between tabs
        Tsv = "tsv",
        /// Fields between runs of blanks
        Whitespace = "whitespace",
        /// A JSON array of objects, or of arrays
        Json = "json",
        /// A JSON object or array on each line
        Jsonl = "jsonl" | "ndjson",
        /// Apache Parquet
        Parquet = "parquet",
        /// An Arrow file or stream, or Feather
        Arrow = "arrow" | "feather",
        /// A NumPy array
        Npy = "npy",
        /// The job's fields, packed and little-endian
        Raw = "raw",
    }
}

choices! {
    /// What stands before a number's fraction. The other mark may group thousands.
    pub enum DecimalMark {
        /// 1,234.5
        Point = "point" | ".",
        /// 1.234,5
        Comma = "comma" | ",",
    }
}

choices! {
    /// The order in a date that ends in its year.
    pub enum DateOrder {
        /// Day, month, year
        Dmy = "dmy",
        /// Month, day, year
        Mdy = "mdy",
    }
}

choices! {
    /// What a number that stands for a time counts since 1970.
    pub enum TimeUnit {
        /// Seconds
        Seconds = "s",
        /// Milliseconds
        Milliseconds = "ms",
        /// Microseconds
        Microseconds = "us",
        /// Nanoseconds
        Nanoseconds = "ns",
    }
}

impl TimeUnit {
    pub(crate) fn per_second(self) -> i64 {
        1000i64.pow(self as u32)
    }
}

choices! {
    /// What a quote is.
    pub enum Quotes {
        /// It encloses a field, and is doubled inside one
        Doubled = "doubled",
        /// It encloses a field, and follows a backslash inside one, as Spark writes it
        Backslash = "backslash",
        /// It is a character like any other
        None = "none",
    }
}

choices! {
    /// What becomes of lines that could be data or not.
    pub enum Treatment {
        /// They are left out
        Skip = "skip",
        /// They are rows like any other
        Data = "data",
    }
}

choices! {
    /// What `NA` and its like are to an `Option<Text>`.
    pub enum Na {
        /// They are None
        Missing = "missing",
        /// They are text, so that only an empty cell is None
        Text = "text",
    }
}
