//! The names of tasks and of identities.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{StreamKind, StreamName};

/// A task's round, and its number in that round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct TaskId {
    /// The round, counted from 0.
    pub round: u16,
    /// The task's number in its round, counted from 0.
    pub number: u32,
}

impl TaskId {
    /// The name of the task's descriptor or of its result, according to `kind`.
    pub fn name(self, kind: StreamKind) -> StreamName {
        StreamName { kind, part: 0, round: self.round, number: self.number }
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.round, self.number)
    }
}

impl FromStr for TaskId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<TaskId, Self::Err> {
        let parse = |(round, number): (&str, &str)| {
            Some(TaskId { round: round.parse().ok()?, number: number.parse().ok()? })
        };
        text.split_once('-').and_then(parse).ok_or("a task's id is its round and number, as in 0-3")
    }
}

impl From<TaskId> for String {
    fn from(id: TaskId) -> String {
        id.to_string()
    }
}

impl TryFrom<String> for TaskId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<TaskId, Self::Error> {
        text.parse()
    }
}

/// The SHA-256 digest of a device's public key, which identifies the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fingerprint(#[serde(with = "hex")] pub [u8; 32]);

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}
