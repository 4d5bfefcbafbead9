//! What a stock job is asked to do.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::{Args, value_parser};
use gatefold_input::Options;

use crate::Usage;
use crate::matching::PatternArgs;
use crate::numeric::{NumericArgs, NumericRequest};

/// The options that only some jobs take.
#[derive(Args, Default)]
#[command(next_help_heading = "Stock jobs")]
pub struct StockArgs {
    /// kmeans: the number of clusters. kmers, dna: the bases in a k-mer, 1 to 32 [default: 21]
    #[arg(short, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub(crate) k: Option<u32>,
    /// kmers: count a k-mer and its reverse complement apart
    #[arg(long)]
    pub(crate) stranded: bool,
    /// kmers: leave out k-mers that the input has fewer times than this
    #[arg(long, value_name = "N")]
    pub(crate) min_count: Option<u64>,
    /// kmers, dna: the sequences to compare with
    #[arg(long, value_name = "FILE")]
    pub(crate) reference: Option<PathBuf>,
    /// dna: the bases in a block [default: 32]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub(crate) block: Option<u32>,
    /// dna: compare each block only with the reference's at the same position
    #[arg(long)]
    pub(crate) aligned: bool,
    #[command(flatten)]
    pub(crate) patterns: PatternArgs,
    #[command(flatten)]
    numeric: NumericArgs,
}

impl StockArgs {
    /// The files that these options name for reading, each with its flag.
    pub fn files_read(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let named = [("--reference", &self.reference), ("--init", &self.numeric.init)];
        let named = named.into_iter().filter_map(|(flag, path)| Some((flag, path.as_deref()?)));
        named.chain(self.patterns.files().map(|path| ("-f", path)))
    }

    /// The file of `--labels`.
    pub fn labels(&self) -> Option<&Path> {
        self.numeric.labels.as_deref()
    }

    /// A flag that was given and that the job does not take. `job` is empty for a user's.
    pub fn unused_by(&self, job: &str) -> Option<&str> {
        let flags: [(&str, bool, &[&str]); 8] = [
            ("-k", self.k.is_some(), &["kmeans", "kmers", "dna"]),
            ("--stranded", self.stranded, &["kmers"]),
            ("--min-count", self.min_count.is_some(), &["kmers"]),
            ("--reference", self.reference.is_some(), &["kmers", "dna"]),
            ("--block", self.block.is_some(), &["dna"]),
            ("--aligned", self.aligned, &["dna"]),
            ("-e", self.patterns.has_text(), &["match"]),
            ("-f", self.patterns.has_file(), &["match"]),
        ];
        let unused = flags.into_iter().find(|(_, given, jobs)| *given && !jobs.contains(&job));
        unused.map(|(flag, ..)| flag).or_else(|| self.numeric.unused_by(job))
    }
}

/// A stock job's inputs and options.
pub struct Request<'a> {
    /// Files, folders and `-`. There may be none when the job is only sized.
    pub inputs: &'a [PathBuf],
    /// How to read them.
    pub options: Options,
    /// The job's own options.
    pub args: &'a StockArgs,
}

impl Request<'_> {
    pub(crate) fn numeric(&self) -> NumericRequest<'_> {
        NumericRequest {
            inputs: self.inputs,
            options: &self.options,
            k: self.args.k,
            args: &self.args.numeric,
        }
    }

    /// The bases in a k-mer.
    pub(crate) fn kmer_bases(&self) -> Result<u32> {
        match self.args.k.unwrap_or(21) {
            k @ ..=32 => Ok(k),
            k => bail!(Usage(format!("a k-mer has 1 to 32 bases, and `-k` is {k}"))),
        }
    }

    pub(crate) fn reference(&self) -> Result<Option<&PathBuf>> {
        self.args.reference.as_ref().map(|path| self.beside_inputs(path).map(|()| path)).transpose()
    }

    /// Checks that another file can be read as well as the inputs.
    pub fn beside_inputs(&self, path: &Path) -> Result<()> {
        if path == "-" && self.inputs.iter().any(|input| input == path) {
            bail!(Usage("standard input is named twice, and can be read only once".to_owned()));
        }
        Ok(())
    }
}
