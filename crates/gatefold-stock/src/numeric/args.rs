//! The numeric jobs' own options.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// The options of `kmeans`, `regress`, `pca` and `matmul`.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct NumericArgs {
    /// kmeans: start from the centres in this table, not from k-means++
    #[arg(long, value_name = "FILE", help_heading = "Stock jobs")]
    pub init: Option<PathBuf>,
    /// kmeans: the seed of k-means++ (default 0)
    #[arg(long, value_name = "N", help_heading = "Stock jobs")]
    pub seed: Option<u64>,
    /// kmeans: the most rounds (default 300)
    #[arg(long, value_name = "N", help_heading = "Stock jobs")]
    pub iterations: Option<u32>,
    /// kmeans: stop when the centres' squared moves add up to this share of the columns' mean
    /// variance (default 0.0001)
    #[arg(long, value_name = "X", value_parser = tolerance, help_heading = "Stock jobs")]
    pub tolerance: Option<f64>,
    /// kmeans, pca: divide each column by its standard deviation
    #[arg(long, help_heading = "Stock jobs")]
    pub standardize: bool,
    /// kmeans: round each coordinate to so many bits (default: as many as the data needs)
    #[arg(long, value_name = "N", help_heading = "Stock jobs")]
    #[arg(value_parser = PossibleValuesParser::new(["16", "24", "32"]).try_map(|n| n.parse::<u32>()))]
    pub bits: Option<u32>,
    /// kmeans, regress, pca, matmul: keep a large table's digits as a small one's, though it takes
    /// longer
    #[arg(long, conflicts_with = "bits", help_heading = "Stock jobs")]
    pub exact: bool,
    /// kmeans: write each row's cluster to this file
    #[arg(long, value_name = "FILE", help_heading = "Stock jobs")]
    pub labels: Option<PathBuf>,
    /// regress: the column to predict
    #[arg(long, value_name = "COLUMN", help_heading = "Stock jobs")]
    pub target: Option<String>,
}

impl NumericArgs {
    /// An option that was given, but is not this job's.
    pub fn unused_by(&self, job: &str) -> Option<&'static str> {
        let kmeans = job == "kmeans";
        let options = [
            ("--init", self.init.is_some(), kmeans),
            ("--seed", self.seed.is_some(), kmeans),
            ("--iterations", self.iterations.is_some(), kmeans),
            ("--tolerance", self.tolerance.is_some(), kmeans),
            ("--standardize", self.standardize, kmeans || job == "pca"),
            ("--bits", self.bits.is_some(), kmeans),
            ("--exact", self.exact, ["kmeans", "regress", "pca", "matmul"].contains(&job)),
            ("--labels", self.labels.is_some(), kmeans),
            ("--target", self.target.is_some(), job == "regress"),
        ];
        options.into_iter().find(|&(_, given, own)| given && !own).map(|(flag, ..)| flag)
    }
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|x| (0.0..f64::INFINITY).contains(x)).ok_or("give a number from 0 up")
}
