//! The stock jobs, one module each. None depends on another.

mod dna;
mod histogram;
mod kmeans;
mod kmers;
mod matching;
mod matmul;
mod pca;
mod regress;
mod wordcount;

use crate::entry::JobEntry;

/// Every stock job, in the order in which help lists them.
pub const JOBS: &[JobEntry] = &[
    JobEntry::of::<wordcount::WordCount>(),
    JobEntry::of::<kmeans::Kmeans>(),
    JobEntry::of::<kmers::Kmers>(),
    JobEntry::of::<dna::Dna>(),
    JobEntry::of::<histogram::Histogram>(),
    JobEntry::of::<matching::Match>(),
    JobEntry::of::<regress::Regress>(),
    JobEntry::of::<pca::Pca>(),
    JobEntry::of::<matmul::Matmul>(),
];
