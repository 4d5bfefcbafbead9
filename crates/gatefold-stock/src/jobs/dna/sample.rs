//! The names and lengths of the sample's sequences. The job's totals identify them only by number.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::state::DAMAGED_STATE;

/// The job's keys have 32 bits for a sequence's number, and for a block's.
const MAX_KEYS: u64 = 1 << 32;

#[derive(Clone)]
pub(super) struct Sample {
    pub bases_per_block: u64,
    pub files: Vec<SampleFile>,
}

#[derive(Clone)]
pub(super) struct SampleFile {
    /// The path as it was given, or `-`. It is only printed.
    pub name: String,
    pub sequences: Vec<Sequence>,
}

#[derive(Clone)]
pub(super) struct Sequence {
    pub name: String,
    pub bases: u64,
}

impl Sample {
    pub fn empty(bases_per_block: u64) -> Sample {
        Sample { bases_per_block, files: Vec::new() }
    }

    pub fn add(&mut self, path: &Path, sequences: Vec<Sequence>) -> Result<()> {
        let name = path.to_string_lossy().into_owned();
        ensure!(sequences.len() as u64 <= MAX_KEYS, "{name}: too many sequences");
        ensure!(
            sequences.iter().all(|sequence| self.blocks(sequence) <= MAX_KEYS),
            "{name}: a sequence has over 2^32 blocks; raise `--block`"
        );
        self.files.push(SampleFile { name, sequences });
        Ok(())
    }

    /// Validates a sample that was loaded from a key file. It cannot have more bases than the input
    /// had bytes.
    pub fn check(&self, input_bytes: u64) -> Result<()> {
        let bases: u128 = self.sequences().map(|(_, sequence)| u128::from(sequence.bases)).sum();
        ensure!(
            (1..MAX_KEYS).contains(&self.bases_per_block)
                && bases <= u128::from(input_bytes)
                && self.sequences().all(|(_, sequence)| self.blocks(sequence) <= MAX_KEYS),
            DAMAGED_STATE
        );
        Ok(())
    }

    /// Lists every sequence with its identifier: the index of its file, and its index in that file.
    pub fn sequences(&self) -> impl Iterator<Item = ((u32, u32), &Sequence)> {
        self.files.iter().zip(0..).flat_map(|(file, input)| {
            file.sequences.iter().zip(0..).map(move |(sequence, row)| ((input, row), sequence))
        })
    }

    pub fn sequence(&self, (input, row): (u32, u32)) -> Option<&Sequence> {
        self.files.get(input as usize)?.sequences.get(row as usize)
    }

    pub fn blocks(&self, sequence: &Sequence) -> u64 {
        sequence.bases.div_ceil(self.bases_per_block)
    }
}
