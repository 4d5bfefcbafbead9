//! The flags that say how tables are read.

use std::str::FromStr;

use clap::{Args, ValueEnum};
use gatefold_ir::Column;

use crate::error::listed;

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
        ];
        flags.into_iter().find(|&(_, given)| given).map(|(flag, _)| flag)
    }

    /// Whether they are just `--input-format raw`, which applies to text too.
    pub fn are_only_raw(&self) -> bool {
        *self == TableOptions { format: Some(TableFormat::Raw), ..TableOptions::default() }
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
