//! A stock job's state as job key files hold it. Every later release must open what this one stores.
//!
//! It is a JSON object with these members:
//!
//! | Member | Value |
//! |---|---|
//! | `input_bytes` | The size of the input |
//! | `job` | `{"TAG": FIELDS}`, or just `"TAG"` for a form that has no fields |
//! | `version` | The version of that tag's fields. It is left out when it is 1 |
//!
//! Each job defines its tags, and the fields of each version, in types that serve only for storage.
//! Once a version is released, no name or meaning in it may change, and a new field needs a default.
//! Any other change takes a new version, and the job goes on reading the old one. Floats are finite,
//! and integers have at most 64 bits.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A [`crate::State`] in the form in which it is stored.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct StoredState {
    pub(crate) input_bytes: u64,
    job: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    version: Option<u32>,
}

impl StoredState {
    pub(crate) fn new(
        input_bytes: u64,
        tag: &str,
        version: u32,
        fields: impl Serialize,
    ) -> Result<StoredState> {
        let job = match serde_json::to_value(fields)? {
            Value::Null => json!(tag),
            fields => Value::from_iter([(tag, fields)]),
        };
        Ok(StoredState { input_bytes, job, version: (version != 1).then_some(version) })
    }

    /// The job's fields, if they have this tag and version.
    pub(crate) fn fields(&self, tag: &str, version: u32) -> Option<&Value> {
        match &self.job {
            _ if self.version.unwrap_or(1) != version => None,
            Value::String(stored_tag) if stored_tag == tag => Some(&Value::Null),
            Value::Object(members) if members.len() == 1 => members.get(tag),
            _ => None,
        }
    }
}
