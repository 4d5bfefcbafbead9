//! The stored form of the sample. Each field means what its namesake in [`Sample`] does.

use gatefold_format::stored;
use serde::{Deserialize, Serialize};

use super::sample::{Sample, SampleFile, Sequence};

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SampleV1 {
    bases_per_block: u64,
    files: Vec<SampleFileV1>,
}

stored!(struct Sample as SampleV1 { bases_per_block, files });

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SampleFileV1 {
    name: String,
    sequences: Vec<SequenceV1>,
}

stored!(struct SampleFile as SampleFileV1 { name, sequences });

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SequenceV1 {
    name: String,
    bases: u64,
}

stored!(struct Sequence as SequenceV1 { name, bases });
