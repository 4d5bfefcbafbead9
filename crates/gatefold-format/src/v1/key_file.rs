//! The job key file: a job's secrets, and what its owner expects of the host.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use zeroize::Zeroize;

use super::{Fingerprint, Stages, json};
use crate::{Digest, Header, JobId, Tag};

/// The size of the largest key file, which has room for the maximum number of tasks and the largest
/// table.
pub const MAX_BYTES: u64 = 4 << 30;

/// The whole file.
#[derive(Serialize, Deserialize)]
pub struct KeyFile {
    /// The format's version.
    pub format: u32,
    /// The job's identifier.
    #[serde(with = "hex")]
    pub job: JobId,
    /// The job's secret.
    #[serde(flatten)]
    pub key: JobKey,
    /// The devices for which the key is wrapped.
    pub recipients: Vec<Fingerprint>,
    /// The digest of each design.
    pub digests: Vec<DesignDigest>,
    /// The splits of the input.
    pub splits: Vec<Split>,
    /// The previous round, if there was one, and then the current round.
    pub rounds: Vec<Round>,
    /// The [`JobNotes`](super::notes::JobNotes). They are kept as raw JSON, because the checksum
    /// covers their text.
    pub owner: Box<RawValue>,
    /// A checksum that detects accidental damage to the file.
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
    /// Whether the bundle is clear, in which case the key and the salt are unused.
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
    /// The split's position in the input.
    #[serde(with = "hex")]
    pub header: Header,
    /// The size of the split's file.
    pub bytes: u64,
}

/// A round that has been issued.
#[derive(Serialize, Deserialize)]
pub struct Round {
    /// The round's number, counted from 0.
    pub number: u16,
    /// The designs that the round's tasks run.
    #[serde(flatten)]
    pub stages: Stages,
    /// How many tables the round has, or 0 if the job has no table.
    pub tables: u32,
    /// The tag of each task's descriptor.
    pub tags: Vec<TaskTag>,
    /// The [`RoundNotes`](super::notes::RoundNotes). They are kept as raw JSON, because the
    /// checksum covers their text.
    pub state: Box<RawValue>,
}

impl KeyFile {
    /// Parses the file. An error never quotes the text, which holds a secret.
    pub fn parse(json: &[u8]) -> Result<KeyFile, String> {
        json::parse(json)
    }
}

impl Round {
    /// How many passes the round makes over the splits.
    pub fn passes(&self) -> u32 {
        self.tables.max(1)
    }

    /// Parses the notes that the owner stored when the round began, or returns `None` if they are
    /// not a `T`.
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
