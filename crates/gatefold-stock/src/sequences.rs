//! What the jobs on DNA sequences share.

use std::path::PathBuf;

use anyhow::{Result, bail};
use gatefold_tools::flags::{Access, Flag};

use crate::job_file::JobFile;
use crate::request::{Request, Usage, positive};

/// `-k`, which the jobs on sequences share.
pub(crate) fn k_flag() -> Flag<u32> {
    Flag::parsed("-k", "N", positive)
        .help("the bases in a k-mer, 1 to 64, or to 32 for dna [default: 21]")
}

/// `--reference`, which they share too.
pub(crate) fn reference_flag() -> Flag<PathBuf> {
    Flag::path("--reference", "FILE", Access::Read).help("the sequences to compare with")
}

/// The bases in a k-mer, given the value of `-k` and the most that the job takes.
pub(crate) fn kmer_bases(k: Option<u32>, most: u32) -> Result<u32> {
    match k.unwrap_or(21) {
        k if k <= most => Ok(k),
        k => bail!(Usage(format!("this job takes k-mers of 1 to {most} bases, and `-k` is {k}"))),
    }
}

/// The path of `--reference`, after a check that it can be read as well as the inputs.
pub(crate) fn checked_reference<'a>(
    path: &'a Option<PathBuf>,
    request: &Request,
) -> Result<Option<&'a PathBuf>> {
    path.as_ref()
        .map(|path| request.check_extra_inputs([path.as_path()]).map(|()| path))
        .transpose()
}

/// The job file that counts k-mers.
pub(crate) fn kmer_counter(k: u32, stranded: bool) -> JobFile {
    JobFile::new("kmers", include_str!("../jobs/kmers.rs")).with("K", k).with("STRANDED", stranded)
}
