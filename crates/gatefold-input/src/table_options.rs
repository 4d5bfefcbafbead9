//! The options that say how tables are read.

use std::collections::HashSet;
use std::str::FromStr;

use gatefold_ir::Column;
use gatefold_tools::flags::{Flag, Kind, parse};
use gatefold_tools::{choices, flags};
use serde::Serialize;

use crate::error::listed;
use crate::{Label, LineNumbers};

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
        /// The same for the files of --table or --init
        pub table_header: Option<bool> = yes_or_no("--table-header"),
        /// The sheet of each input that is a workbook [default: the only one with the job's columns]
        pub sheet: Option<String> = Flag::new("--sheet", "NAME").kind(Kind::Text),
        /// The same for the files of --table or --init, or for one TABLE's
        pub table_sheets: Vec<String> = Flag::new("--table-sheet", "[TABLE=]NAME").kind(Kind::Text),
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

    /// The options for the file of `--init`, or of the `--table` that has these names. The flags that
    /// drop the inputs' lines do not apply to it.
    pub(crate) fn for_side_table(&self, names: &[&str]) -> TableOptions {
        let (header, drop_labels) = (self.table_header, Vec::new());
        let named = self.table_sheets.iter().filter_map(|sheet| sheet.split_once('='));
        let own = named.filter(|(table, _)| names.contains(table)).map(|(_, sheet)| sheet);
        let shared = self.table_sheets.iter().map(String::as_str).filter(|it| !it.contains('='));
        let sheet = own.chain(shared).next().map(str::to_owned);
        TableOptions {
            header,
            sheet,
            drop_lines: None,
            drop_labels,
            no_totals: true,
            ..self.clone()
        }
    }

    /// Checks that each `--column` names, once, a field of the job's rows or of its tables', and each
    /// `--table-sheet` a table. A table is given as the names that it may be called, and its fields.
    pub fn check_names(
        &self,
        row: &[Column],
        tables: &[(Vec<&str>, &[Column])],
    ) -> Result<(), String> {
        let has = |columns: &[Column], name: &str| columns.iter().any(|one| one.name == name);
        let table = |name: &str| tables.iter().position(|(names, _)| names.contains(&name));
        let mut seen = HashSet::new();
        for Rename { field, .. } in &self.renames {
            let named = format!("`--column` names the field `{}`", field.escape_debug());
            let own = field.split_once('.').and_then(|(name, field)| Some((table(name)?, field)));
            let is_known = match own {
                Some((number, field)) => has(tables[number].1, field),
                None => has(row, field) || tables.iter().any(|(_, fields)| has(fields, field)),
            };
            if !seen.insert(own.ok_or(field)) {
                return Err(format!("{named} twice"));
            }
            if !is_known {
                let mut fields = Vec::from_iter(row.iter().map(|one| one.name.clone()));
                for (names, columns) in tables {
                    let prefix =
                        if tables.len() > 1 { format!("{}.", names[0]) } else { String::new() };
                    fields.extend(columns.iter().map(|one| format!("{prefix}{}", one.name)));
                }
                return Err(match fields[..] {
                    [] => format!("{named}, but the job reads no fields by name"),
                    _ => format!("{named}, but the job's fields are {}", listed(&fields)),
                });
            }
        }
        let mut seen = HashSet::new();
        for sheet in &self.table_sheets {
            let unknown = |name: &str| {
                format!(
                    "`--table-sheet` names the table `{}`, which the job lacks",
                    name.escape_debug()
                )
            };
            let number =
                sheet.split_once('=').map(|(name, _)| table(name).ok_or_else(|| unknown(name)));
            if !seen.insert(number.transpose()?) {
                return Err(
                    "`--table-sheet` gives one table two sheets; give `TABLE=NAME` for each"
                        .to_owned(),
                );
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
        /// FASTA or FASTQ, with the columns name, seq and qual
        Sequences = "fasta" | "fastq",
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
