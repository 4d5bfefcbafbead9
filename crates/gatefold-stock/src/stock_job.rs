//! The trait that every stock job implements.

use anyhow::Result;
use gatefold_tools::flags::Flags;

use crate::engine::{Engine, Started};
use crate::job_file::JobFile;
use crate::plot::Plot;
use crate::request::Request;
use crate::state::StoredForm;

/// A job that comes with Gatefold. The type that implements it holds the job's own options.
///
/// Jobs that share a flag's name must agree on the kind of its value. A flag that names an output
/// file asks for a side output, and `open` takes it too.
pub trait StockJob: Flags {
    /// The job's name on the command line.
    const NAME: &'static str;
    /// A one-line description, for help.
    const SUMMARY: &'static str;
    /// The shared input options that apply to it, besides `--encoding` and `--delimiter`.
    const INPUT_OPTIONS: &'static [InputOption] = &[];
    /// Whether `--plot` has something to draw.
    const HAS_PLOT: bool = false;
    /// How its totals are named, ordered and drawn, if it has no [`StockJob::start`].
    const RANKING: Option<Ranking> = None;
    /// Every form in which this release or an earlier one stores the job's state.
    const STORED_FORMS: &'static [StoredForm] = &[];

    /// Its job file, sized for the options alone. `check`, `plan` and `build` compile this.
    fn file(&self, request: &Request) -> Result<JobFile>;

    /// Loads every job file that its rounds need, and prepares the first round. By default it
    /// returns `None`, and [`StockJob::file`] runs just as a user's job file does.
    fn start(&self, _engine: &mut dyn Engine, _request: &Request) -> Result<Option<Started>> {
        Ok(None)
    }
}

/// A group of the options that say how input is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InputOption {
    /// `--ascii` and `--word-chars`.
    Words,
    /// `--input-format raw`.
    RawText,
    /// `--columns` and the options for reading tables, except `--column` and `--table`.
    NumericTables,
}

/// How to present totals that are a key and a count, with the largest count first.
#[derive(Clone, Copy)]
pub struct Ranking {
    /// The heading of the keys.
    pub key: &'static str,
    /// The heading of the counts.
    pub count: &'static str,
    /// How many rows are plotted when `--top` is not given.
    pub plotted_rows: usize,
    /// Draws those rows.
    pub plot: fn(Vec<(String, f64)>) -> Plot,
}
