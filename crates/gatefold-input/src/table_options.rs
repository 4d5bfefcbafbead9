//! The options that say how tables are read.

use std::str::FromStr;

use gatefold_ir::Column;
use gatefold_tools::flags::{Flag, Kind, parse};
use gatefold_tools::{choices, flags};
use serde::Serialize;

use crate::error::listed;
use crate::{Label, LineNumbers};

/// Before a field's name, this means the field of the job's `Table` or `Map` only.
pub(crate) const TABLE_PREFIX: &str = "table.";

flags! {
    /// How to read tables. The default finds out everything from the files.
    #[derive(Clone, Debug, Default, PartialEq, Serialize)]
    pub struct TableOptions {
        /// The column for a field whose name differs: its heading, or its number from 0
        pub renames: Vec<Rename> = Flag::new("--column", "FIELD=NAME"),
        /// What a missing value in a used column does [default: error]
        pub missing: Option<Missing> = Flag::choice("--missing", "WHAT"),
        /// The format of the input tables; for text, `raw` takes any bytes as they are
        /// [default: by content, or by the endings .bin and .raw]
        pub format: Option<TableFormat> = Flag::choice("--input-format", "NAME"),
        /// What stands before a number's fraction [default: as the file's first rows show]
        pub decimal_mark: Option<DecimalMark> = Flag::choice("--decimal-mark", "MARK"),
        /// The order in a date such as 03/05/2024 [default: as the file's first rows show]
        pub date_order: Option<DateOrder> = Flag::choice("--date-order", "ORDER"),
        /// What a time that is a number counts since 1970 [default: as the size of the first
        /// numbers shows]
        pub time_unit: Option<TimeUnit> = Flag::choice("--time-unit", "UNIT"),
        /// Whether the input tables have a header [default: as each file's first rows show]
        pub header: Option<bool> = yes_or_no("--header"),
        /// The same for the file of --table or --init
        pub table_header: Option<bool> = yes_or_no("--table-header"),
        /// The sheet of each input that is a workbook [default: the only one with the job's columns]
        pub sheet: Option<String> = Flag::new("--sheet", "NAME").kind(Kind::Text),
        /// The same for the file of --table or --init
        pub table_sheet: Option<String> = Flag::new("--table-sheet", "NAME").kind(Kind::Text),
        /// What a quote is in CSV and TSV [default: as the file's first rows show]
        pub quotes: Option<Quotes> = Flag::choice("--quotes", "HOW"),
        /// What the lines that start with # are [default: as their fields show]
        pub comments: Option<Treatment> = Flag::choice("--comments", "WHAT"),
        /// What the rows that repeat the header are [default: skipped, if they cannot be data]
        pub repeated_headers: Option<Treatment> = Flag::choice("--repeated-headers", "WHAT"),
        /// Leave out these lines of each input table, such as 1-3,17
        pub drop_lines: Option<LineNumbers> = Flag::new("--drop-lines", "LINES"),
        /// Leave out the rows that have a cell with this text; a * at either end stands for any text
        pub drop_labels: Vec<Label> =
            Flag::parsed("--drop-label", "TEXT", |text| parse::<String>(text).map(Label::from)),
        /// Read rows that look like the totals of others as data
        pub no_totals: bool = Flag::switch("--no-totals"),
        /// Allow several currency signs in one column
        pub mixed_currencies: bool = Flag::switch("--mixed-currencies"),
        /// What NA, NULL and their like are in a field that is an `Option<Text>` [default: missing]
        pub na: Option<Na> = Flag::choice("--na", "WHAT"),
    }
}

fn yes_or_no(name: &'static str) -> Flag<bool> {
    let flag = Flag::parsed(name, "WHETHER", |answer| match answer.to_str() {
        Some("yes") => Ok(true),
        Some("no") => Ok(false),
        _ => Err("give yes or no".to_owned()),
    });
    flag.kind(Kind::Choice(&[("yes", ""), ("no", "")]))
}

impl TableOptions {
    /// Whether they are just `--input-format raw`, which applies to text too.
    pub fn are_only_raw(&self) -> bool {
        *self == TableOptions { format: Some(TableFormat::Raw), ..TableOptions::default() }
    }

    pub(crate) fn dropped_lines(&self) -> LineNumbers {
        self.drop_lines.clone().unwrap_or_default()
    }

    /// The options for the file of `--table` or `--init`. The flags that drop the inputs' lines do
    /// not apply to it.
    pub(crate) fn for_side_table(&self) -> TableOptions {
        let (header, drop_labels) = (self.table_header, Vec::new());
        let sheet = self.table_sheet.clone();
        TableOptions {
            header,
            sheet,
            drop_lines: None,
            drop_labels,
            no_totals: true,
            ..self.clone()
        }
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
        /// A workbook of Excel or LibreOffice
        Excel = "excel" | "xlsx",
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
