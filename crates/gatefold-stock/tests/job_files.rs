//! rustc must accept the job files too, and runs their tests.
#![allow(dead_code, reason = "only Gatefold reads `LOCAL_KEYS`")]
#![allow(clippy::needless_range_loop, reason = "the job language has few iterators")]

#[path = "../jobs/dna.rs"]
mod dna;
#[path = "../jobs/dna_aligned.rs"]
mod dna_aligned;
#[path = "../jobs/histogram.rs"]
mod histogram;
#[path = "../jobs/kmeans.rs"]
mod kmeans;
#[path = "../jobs/kmeans_exact.rs"]
mod kmeans_exact;
#[path = "../jobs/kmers.rs"]
mod kmers;
#[path = "../jobs/kmers_shared.rs"]
mod kmers_shared;
#[path = "../jobs/match.rs"]
mod matching;
#[path = "../jobs/matmul.rs"]
mod matmul;
#[path = "../jobs/moments.rs"]
mod moments;
#[path = "../jobs/wordcount.rs"]
mod wordcount;
