//! A stock job's finished results.

use std::fs::File;
use std::path::PathBuf;

use serde::Serialize;

use crate::plot::Plot;

/// One cell.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Datum {
    /// No value.
    Empty,
    /// A count or a position.
    Int(i128),
    /// A finite number, printed with all its digits.
    Real(f64),
    /// Text.
    Text(String),
}

/// What the cells of a column are, unless they are empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DatumKind {
    /// [`Datum::Int`], within 64 bits.
    Int,
    /// [`Datum::Real`].
    Real,
    /// [`Datum::Text`].
    Text,
}

/// A file that a job writes besides its result. It holds one column of integers.
pub struct SideOutput {
    /// The file to write. Its extension selects the format.
    pub path: PathBuf,
    /// A heading, and then a line for each row: a number, or `NA` if the row has none.
    pub text: File,
}

/// A stock job's result: the rows to print, with their statistics, plot and side outputs.
pub struct Sheet {
    /// The columns' names.
    pub columns: Vec<String>,
    /// What the first columns hold. Any others hold reals.
    pub kinds: Vec<DatumKind>,
    /// Whether TSV and CSV begin with those names.
    pub has_header: bool,
    /// The rows, made as they are printed. Without a header, their `size_hint` must be exact.
    pub rows: Box<dyn Iterator<Item = Vec<Datum>>>,
    /// Additions to `--stats`.
    pub stats: Vec<(&'static str, Datum)>,
    /// What `--plot` draws, for the jobs that have a picture.
    pub plot: Option<Plot>,
    /// The other files to write.
    pub side_outputs: Vec<SideOutput>,
}

impl Sheet {
    /// Makes a sheet with a header and no rows, for a run that read `input_bytes`.
    pub fn without_rows(columns: Vec<String>, input_bytes: u64) -> Sheet {
        let stats = vec![("input_bytes", Datum::Int(input_bytes.into()))];
        let (kinds, rows) = (Vec::new(), Box::new(std::iter::empty()));
        Sheet {
            columns,
            kinds,
            has_header: true,
            rows,
            stats,
            plot: None,
            side_outputs: Vec::new(),
        }
    }

    /// What the column of this number holds.
    pub fn kind(&self, column: usize) -> DatumKind {
        self.kinds.get(column).copied().unwrap_or(DatumKind::Real)
    }

    /// A sheet with a header and a plot.
    pub fn of(
        columns: &[&str],
        kinds: &[DatumKind],
        rows: impl Iterator<Item = Vec<Datum>> + 'static,
        input_bytes: u64,
        plot: Plot,
    ) -> Sheet {
        let columns = columns.iter().map(|&name| name.to_owned()).collect();
        Sheet {
            kinds: kinds.to_vec(),
            rows: Box::new(rows),
            plot: Some(plot),
            ..Sheet::without_rows(columns, input_bytes)
        }
    }
}
