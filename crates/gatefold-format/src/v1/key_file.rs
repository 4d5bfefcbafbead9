//! The job key file: a job's secrets, and what its owner expects of the host.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use zeroize::Zeroize;

use super::{Fingerprint, Stages, json};
use crate::{Digest, Header, JobId, Tag};

/// The size of the largest key file, which has room for the most tasks and a job's largest table.
pub const MOST_BYTES: u64 = 4 << 30;

/// The whole file.
#[derive(Serialize, Deserialize)]
pub struct KeyFile {
    /// The format's version.
    pub format: u32,
    /// Tells jobs apart.
    #[serde(with = "hex")]
    pub job: JobId,
    /// The job's secret.
    #[serde(flatten)]
    pub key: JobKey,
    /// The devices that it is wrapped for.
    pub recipients: Vec<Fingerprint>,
    /// The digest of each design.
    pub digests: Vec<DesignDigest>,
    /// The splits of the input.
    pub splits: Vec<Split>,
    /// The current round, after the one before it if there was one.
    pub rounds: Vec<Round>,
    /// The [`JobNotes`](super::notes::JobNotes), as text, which the checksum covers.
    pub owner: Box<RawValue>,
    /// Shows accidental damage.
    #[serde(with = "hex")]
    pub checksum: [u8; 32],
}

/// The secret from which a job's subkeys are derived. It is wiped when it is dropped.
#[derive(Clone, Serialize, Deserialize)]
pub struct JobKey {
    /// The input key material of HKDF.
    #[serde(with = "hex")]
    pub key: [u8; 32],
    /// The salt of HKDF and of the designs' digests.
    #[serde(with = "hex")]
    pub salt: [u8; 32],
    /// Whether the bundle is clear, so that this stands for no key at all.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub clear: bool,
}

/// A design's salted digest.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct DesignDigest(#[serde(with = "hex")] pub Digest);

/// The tag of a task's descriptor, to which its result is bound.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct TaskTag(#[serde(with = "hex")] pub Tag);

/// One split of the input.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Split {
    /// Where in the input it starts.
    #[serde(with = "hex")]
    pub header: Header,
    /// The size of its file.
    pub bytes: u64,
}

/// A round that has been issued.
#[derive(Serialize, Deserialize)]
pub struct Round {
    /// Counted from 0.
    pub number: u16,
    /// What its tasks run.
    #[serde(flatten)]
    pub stages: Stages,
    /// How many tables it has; 0 if the job has none.
    pub tables: u32,
    /// One for each task.
    pub tags: Vec<TaskTag>,
    /// The [`RoundNotes`](super::notes::RoundNotes), as text, which the checksum covers.
    pub state: Box<RawValue>,
}

impl KeyFile {
    /// Reads the JSON, or says what is wrong with it without quoting it.
    pub fn parse(json: &[u8]) -> Result<KeyFile, String> {
        json::parse(json)
    }
}

impl Round {
    /// How many times it goes through the splits.
    pub fn passes(&self) -> u32 {
        self.tables.max(1)
    }

    /// What the owner noted as it began, if it is a `T`.
    pub fn state<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.state.get()).ok()
    }
}

impl Drop for JobKey {
    fn drop(&mut self) {
        self.key.zeroize();
        self.salt.zeroize();
    }
}
