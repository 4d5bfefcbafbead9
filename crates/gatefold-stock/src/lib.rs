//! The stock jobs. This crate is internal to Gatefold: its interface may change in any release.
//!
//! All work on records is in the files in `jobs/`, which are compiled like a user's. The modules
//! here are the host's share: a job's start turns options into constants and loads its files into an
//! [`Engine`]. Whoever runs it then passes the [`Input`] through each [`Round`], and gives the totals
//! to a [`Tally`], which makes the next round or a [`Sheet`]. Between those steps all that the job
//! knows is a [`State`], so they may be taken in different processes.

mod dna;
mod engine;
mod files;
mod histogram;
mod job_file;
mod kmers;
mod matching;
mod numeric;
mod plot;
mod request;
mod sheet;
mod state;
mod tally;

use anyhow::Result;

pub use engine::{Engine, Feed, Input, Loaded, Round, Started, Usage};
pub use gatefold_ir::TableTooLarge;
pub use job_file::JobFile;
pub use plot::{Marks, Plot, Series};
pub use request::{Request, StockArgs};
pub use sheet::{Datum, DatumKind, Labels, Sheet};
pub use state::State;
pub use tally::{Step, Tally};

/// A job that comes with Gatefold.
pub struct StockJob {
    /// What the command line calls it.
    pub name: &'static str,
    /// What it does, in a line.
    pub summary: &'static str,
    /// Whether `--plot` has something to draw.
    pub has_plot: bool,
    /// Its job file, sized for the options.
    pub file: fn(&Request) -> Result<JobFile>,
    /// What the host does.
    pub host: Host,
}

/// The host's share of a stock job.
pub enum Host {
    /// Nothing: the file runs as a user's does.
    Plain {
        /// The headings of its results.
        columns: &'static [&'static str],
        /// The column that orders them, largest first.
        sort_by: &'static str,
    },
    /// It has its own rounds and finishing. This starts it, and loads every job that they need.
    Driver(fn(&mut dyn Engine, &Request) -> Result<Started>),
}

/// Every stock job.
pub const JOBS: &[StockJob] = &[
    StockJob {
        name: "wordcount",
        summary: "How often each word occurs in text, the commonest first",
        has_plot: true,
        file: |_| Ok(JobFile::new("wordcount", include_str!("../jobs/wordcount.rs"))),
        host: Host::Plain { columns: &["word", "count"], sort_by: "count" },
    },
    StockJob {
        name: "kmeans",
        summary: "Clusters the rows of a table around k centres",
        has_plot: true,
        file: |request| Ok(numeric::kmeans_file(&request.numeric())),
        host: Host::Driver(|engine, request| numeric::kmeans(engine, &request.numeric())),
    },
    StockJob {
        name: "kmers",
        summary: "Counts the k-mers in FASTA or FASTQ, or those shared with a reference",
        has_plot: true,
        file: kmers::file,
        host: Host::Driver(kmers::start),
    },
    StockJob {
        name: "dna",
        summary: "Scores each block of a sequence by how much it differs from a reference",
        has_plot: true,
        file: dna::file,
        host: Host::Driver(dna::start),
    },
    StockJob {
        name: "histogram",
        summary: "How many pixels of images have each value of red, green and blue",
        has_plot: true,
        file: |_| Ok(histogram::file()),
        host: Host::Driver(histogram::start),
    },
    StockJob {
        name: "match",
        summary: "How often each of some fixed strings occurs",
        has_plot: true,
        file: matching::file,
        host: Host::Driver(matching::start),
    },
    StockJob {
        name: "regress",
        summary: "Fits one column of a table to others by least squares",
        has_plot: false,
        file: |request| Ok(numeric::regress_file(&request.numeric())),
        host: Host::Driver(|engine, request| numeric::regress(engine, &request.numeric())),
    },
    StockJob {
        name: "pca",
        summary: "The principal components of a table's columns",
        has_plot: true,
        file: |request| Ok(numeric::pca_file(&request.numeric())),
        host: Host::Driver(|engine, request| numeric::pca(engine, &request.numeric())),
    },
    StockJob {
        name: "matmul",
        summary: "The product of two matrices",
        has_plot: false,
        file: |request| Ok(numeric::matmul_file(&request.numeric())),
        host: Host::Driver(|engine, request| numeric::matmul(engine, &request.numeric())),
    },
];
