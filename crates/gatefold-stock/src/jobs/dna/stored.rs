//! The stored form of the sample. Each field means what its namesake in [`Sample`] does.

use serde::{Deserialize, Serialize};

use super::sample::{Sample, SampleFile, Sequence};

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SampleV1 {
    bases_per_block: u64,
    files: Vec<SampleFileV1>,
}

impl From<&Sample> for SampleV1 {
    fn from(own: &Sample) -> Self {
        Self {
            bases_per_block: own.bases_per_block,
            files: own.files.iter().map(Into::into).collect(),
        }
    }
}

impl From<SampleV1> for Sample {
    fn from(stored: SampleV1) -> Self {
        Self {
            bases_per_block: stored.bases_per_block,
            files: stored.files.into_iter().map(Into::into).collect(),
        }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct SampleFileV1 {
    name: String,
    sequences: Vec<SequenceV1>,
}

impl From<&SampleFile> for SampleFileV1 {
    fn from(own: &SampleFile) -> Self {
        Self { name: own.name.clone(), sequences: own.sequences.iter().map(Into::into).collect() }
    }
}

impl From<SampleFileV1> for SampleFile {
    fn from(stored: SampleFileV1) -> Self {
        Self {
            name: stored.name,
            sequences: stored.sequences.into_iter().map(Into::into).collect(),
        }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct SequenceV1 {
    name: String,
    bases: u64,
}

impl From<&Sequence> for SequenceV1 {
    fn from(own: &Sequence) -> Self {
        Self { name: own.name.clone(), bases: own.bases }
    }
}

impl From<SequenceV1> for Sequence {
    fn from(stored: SequenceV1) -> Self {
        Self { name: stored.name, bases: stored.bases }
    }
}
