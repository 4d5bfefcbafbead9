//! The flags that say how tables are read.

use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use gatefold_ir::Column;

use crate::error::listed;
use crate::{Label, LineNumbers};

/// Before a field's name, this means the field of the job's `Table` or `Map` only.
pub(crate) const TABLE_PREFIX: &str = "table.";

/// How to read tables. The default finds out everything from the files.
#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct TableOptions {
    /// The column for a field whose name differs: its heading, or its number from 0
    #[arg(long = "column", value_name = "FIELD=NAME", help_heading = "Input")]
    pub renames: Vec<Rename>,
    /// What a missing value in a used column does [default: error]
    #[arg(long, value_name = "WHAT", help_heading = "Input")]
    pub missing: Option<Missing>,
    /// The format of the input tables; for text, `raw` takes any bytes as they are [default: by content, or by the endings .bin and .raw]
    #[arg(long = "input-format", id = "input_format", value_name = "NAME", help_heading = "Input")]
    pub format: Option<TableFormat>,
    /// What stands before a number's fraction [default: as the file's first rows show]
    #[arg(long, value_name = "MARK", help_heading = "Input")]
    pub decimal_mark: Option<DecimalMark>,
    /// The order in a date such as 03/05/2024 [default: as the file's first rows show]
    #[arg(long, value_name = "ORDER", help_heading = "Input")]
    pub date_order: Option<DateOrder>,
    /// What a time that is a number counts since 1970 [default: as the size of the first numbers shows]
    #[arg(long, value_name = "UNIT", help_heading = "Input")]
    pub time_unit: Option<TimeUnit>,
    /// Whether the input tables have a header [default: as each file's first rows show]
    #[arg(long, value_name = "WHETHER", value_parser = yes_or_no(), help_heading = "Input")]
    pub header: Option<bool>,
    /// The same for the file of --table or --init
    #[arg(long, value_name = "WHETHER", value_parser = yes_or_no(), help_heading = "Input")]
    pub table_header: Option<bool>,
    /// What a quote is in CSV and TSV [default: as the file's first rows show]
    #[arg(long, value_name = "HOW", help_heading = "Input")]
    pub quotes: Option<Quotes>,
    /// What the lines that start with # are [default: as their fields show]
    #[arg(long, value_name = "WHAT", help_heading = "Input")]
    pub comments: Option<Treatment>,
    /// What the rows that repeat the header are [default: skipped, if they cannot be data]
    #[arg(long, value_name = "WHAT", help_heading = "Input")]
    pub repeated_headers: Option<Treatment>,
    /// Leave out these lines of each input table, such as 1-3,17
    #[arg(long, value_name = "LINES", help_heading = "Input")]
    pub drop_lines: Option<LineNumbers>,
    /// Leave out the rows that have a cell with this text; a * at either end stands for any text
    #[arg(long = "drop-label", value_name = "TEXT", help_heading = "Input")]
    pub drop_labels: Vec<Label>,
    /// Read rows that look like the totals of others as data
    #[arg(long, help_heading = "Input")]
    pub no_totals: bool,
    /// Allow several currency signs in one column
    #[arg(long, help_heading = "Input")]
    pub mixed_currencies: bool,
    /// What NA, NULL and their like are in a field that is an Option<Text> [default: missing]
    #[arg(long, value_name = "WHAT", help_heading = "Input")]
    pub na: Option<Na>,
}

fn yes_or_no() -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new(["yes", "no"]).map(|answer| answer == "yes")
}

impl TableOptions {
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
#[derive(Clone, Debug, PartialEq)]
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

/// What a missing value does where the field is no `Option`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Missing {
    /// Ends the run
    Error,
    /// Drops the row
    Skip,
}

/// How a table is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum TableFormat {
    /// Fields between commas, semicolons, tabs or bars
    Csv,
    /// Fields between tabs
    Tsv,
    /// Fields between runs of blanks
    Whitespace,
    /// A JSON array of objects, or of arrays
    Json,
    /// A JSON object or array on each line
    #[value(alias = "ndjson")]
    Jsonl,
    /// Apache Parquet
    Parquet,
    /// An Arrow file or stream, or Feather
    #[value(alias = "feather")]
    Arrow,
    /// A NumPy array
    Npy,
    /// The job's fields, packed and little-endian
    Raw,
}

/// What stands before a number's fraction. The other mark may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum DecimalMark {
    /// 1,234.5
    #[value(alias = ".")]
    Point,
    /// 1.234,5
    #[value(alias = ",")]
    Comma,
}

/// The order in a date that ends in its year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum DateOrder {
    /// Day, month, year
    Dmy,
    /// Month, day, year
    Mdy,
}

/// What a number that stands for a time counts since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum TimeUnit {
    /// Seconds
    #[value(name = "s")]
    Seconds,
    /// Milliseconds
    #[value(name = "ms")]
    Milliseconds,
    /// Microseconds
    #[value(name = "us")]
    Microseconds,
    /// Nanoseconds
    #[value(name = "ns")]
    Nanoseconds,
}

impl TimeUnit {
    pub(crate) fn per_second(self) -> i64 {
        1000i64.pow(self as u32)
    }
}

/// What a quote is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Quotes {
    /// It encloses a field, and is doubled inside one
    Doubled,
    /// It encloses a field, and follows a backslash inside one, as Spark writes it
    Backslash,
    /// It is a character like any other
    None,
}

/// What becomes of lines that could be data or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Treatment {
    /// They are left out
    Skip,
    /// They are rows like any other
    Data,
}

/// What `NA` and its like are to an `Option<Text>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Na {
    /// They are None
    Missing,
    /// They are text, so that only an empty cell is None
    Text,
}
